"""Accuracy on each kind of text, and the share of sentences that UD's validator accepts."""

import argparse

from public_data import asset
from spacy.language import Language
from validator import validator_faults

import spacy_biaffine
from spacy_biaffine.annotations.sentence import Sentence
from spacy_biaffine.evaluation.protocols import paragraphs, parse_gold_words, parse_text, respell
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.pipeline.annotating import doc_sentences
from spacy_biaffine.tasks.trees.conll18 import percentages, score_sentences
from spacy_biaffine.text.normalize import compose, normalize_word, strip_diacritics

SETS = {"News": "ud-test", "Everyday": "NewTest"}
SPELLINGS = {
    "as written": [],
    "lower case": ["lowercase"],
    "no diacritics": ["no-diacritics"],
    "both": ["lowercase", "no-diacritics"],
}


def parse_each(nlp: Language, texts: list[str]) -> list[Sentence]:
    return [sentence for doc in nlp.pipe(texts) for sentence in doc_sentences(doc)]


def restored_share(nlp: Language, texts: list[str]) -> float:
    """Of the syllables of letters alone, how many are read right without their diacritics."""
    right = total = 0
    for text in texts:
        for token in nlp.make_doc(strip_diacritics(text)):
            written = normalize_word(text[token.idx : token.idx + len(token)]).lower().split()
            pairs = zip(written, token.norm_.split(), strict=False)
            right += sum(meant == read for meant, read in pairs if meant.isalpha())
            total += sum(map(str.isalpha, written))
    return right / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    nlp = spacy_biaffine.load(parser.parse_args().model)
    print("| Text | Spelling | LAS, gold words | Words | LAS from text |\n" + "| --- " * 5 + "|")
    for name, file in SETS.items():
        for spelling, changes in SPELLINGS.items():
            gold = read_treebank(asset(file))
            for change in changes:
                gold = respell(gold, change)
            if name == "News":
                parsed = parse_text(nlp, gold, typed=True)
            else:
                parsed = parse_each(nlp, [paragraphs([s], typed=False)[0] for s in gold])
            words, text = (
                percentages(score_sentences(gold, system))
                for system in (parse_gold_words(nlp, gold, keep_tags=False), parsed)
            )
            cells = (f"{score:.2f}" for score in (words["LAS"], text["Words"], text["LAS"]))
            print(f"| {name} | {spelling} | {' | '.join(cells)} |", flush=True)
    for name, file in SETS.items():
        texts = list(map(compose, paragraphs(read_treebank(asset(file)), typed=True)))
        print(f"\n{name}: {restored_share(nlp, texts):.1%} of syllables are restored.")
    faults = validator_faults(nlp, asset("newstest").read_text(encoding="utf-8").splitlines())
    print(
        f"\n{faults.count([]) / len(faults):.1%} of {len(faults):,} sentences are valid at level 3."
    )


if __name__ == "__main__":
    main()
