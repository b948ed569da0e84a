"""Clauses, sentence breaks and restoring on real reviews and comments.

Two of the sets may be measured on, but not trained on or passed on. Get their dev files yourself:
`data/dev.jsonl` of kimkim00/UIT-ViSD4SA, and `data/dev.csv` of ngxtnhi/ViLexNorm, on GitHub.
"""

import argparse
import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from informal_cases import faults
from public_data import asset
from spacy.language import Language
from spacy.tokens import Token

import spacy_biaffine
from spacy_biaffine.annotations.sentence import FORM
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.text.normalize import compose, normalize_word
from spacy_biaffine.text.sentences.typing_style import typed_spaces

REVIEWS = 800
NEGATOR = re.compile(r"\b(không|ko|k|kh|chưa|chẳng)\b(?! (chỉ|những|gian|khí|dây)\b)")
MAY_NEGATE = re.compile(
    r"\b(kh?[oôó0]ng|k[oô0hg]?|kh?og|khg|h[oôổ]ng|hok|hk|hem|ch[ưu]a|ch[ẳa]ng|ch[ảa]|đừng|chớ|đâu)\b"
)
CASES = Path(__file__).parent.parent / "tests/inputs/informal.jsonl"


def share(counts: Counter[str], name: str, scale: int = 100) -> str:
    return f"{scale * counts[name] / counts[f'of {name}']:.1f}"


def opinion_scores(nlp: Language, path: Path) -> dict[str, str]:
    """A phrase lies in the span that holds the first character of its head."""
    reviews = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))[:REVIEWS]
    counts: Counter[str] = Counter()
    for review, doc in zip(reviews, nlp.pipe(r["text"] for r in reviews), strict=True):
        spans = [(range(start, end), label) for start, end, label in review["labels"]]
        clauses = [
            (doc[c.predicate.head].idx, c.subject and doc[c.subject.head].idx, c.negated)
            for c in doc._.clauses
        ]
        for span, label in spans:
            inside = [clause for clause in clauses if clause[0] in span]
            text = compose(doc.text[span.start : span.stop]).lower()
            counts["of paired"] += 1
            counts["paired"] += any(subject in span for _, subject, _ in inside)
            if label.endswith("NEGATIVE") and NEGATOR.search(text):
                counts["of negated"] += 1
                counts["negated"] += any(is_negated for _, _, is_negated in inside)
            if not MAY_NEGATE.search(text):
                counts["of false"] += len(inside)
                counts["false"] += sum(is_negated for _, _, is_negated in inside)
        for *places, _ in clauses:
            aspects = [
                next((label.split("#")[0] for span, label in spans if place in span), None)
                for place in places
            ]
            if None not in aspects:
                counts["of crossed"] += 1
                counts["crossed"] += aspects[0] != aspects[1]
    return {f"{name}, %": share(counts, name) for name in ("paired", "crossed", "negated", "false")}


def _syllables(text: str) -> list[str]:
    return re.findall(r"\w+", normalize_word(text).lower())


def _readings(token: Token) -> Iterator[tuple[str, str]]:
    own, read = _syllables(token.text), _syllables(token.norm_)
    if len(own) != len(read):
        read = [syllable if syllable in read else " ".join(read) for syllable in own]
    return zip(own, read, strict=True)


def restored_syllables(nlp: Language, path: Path) -> Iterator[tuple[str, str, str]]:
    """As typed, as meant and as read, in the pairs whose two sides have as many syllables."""
    with path.open(encoding="utf-8", newline="") as file:
        pairs = [(row["original"], row["normalized"]) for row in csv.DictReader(file)]
    for original, normal in pairs:
        typed, meant = _syllables(original), _syllables(normal)
        if len(typed) != len(meant):
            continue
        pieces = (pair for token in nlp.make_doc(original) for pair in _readings(token))
        for syllable, wanted in zip(typed, meant, strict=True):
            # The tokenizer may have cut a syllable in parts.
            own, read = "", []
            while len(own) < len(syllable):
                piece, reading = next(pieces)
                own, read = own + piece, [*read, reading]
            yield syllable, wanted, syllable if "".join(read) == syllable else " ".join(read)


def restoring_scores(nlp: Language, path: Path) -> dict[str, str]:
    counts: Counter[str] = Counter()
    for typed, meant, read in restored_syllables(nlp, path):
        if typed == meant:
            counts.update({"of damaged": 1, "damaged": read != typed})
        else:
            counts.update({"of mended": 1, "mended": read == meant})
            counts.update({"of misread": 1, "misread": read not in (typed, meant)})
    scores = {f"{name}, %": share(counts, name) for name in ("mended", "misread")}
    return scores | {"damaged, in 10,000": share(counts, "damaged", 10_000)}


def run_on_score(nlp: Language, path: Path, capitals: bool) -> str:
    """F1 of the two inner breaks, of three sentences that are joined without their final marks."""
    texts = []
    for sentence in read_treebank(path):
        words = [normalize_word(row[FORM]) for row in sentence.words]
        while len(words) > 1 and not words[-1].strip(".!?"):
            words.pop()
        text = "".join(w + " " * s for w, s in zip(words, typed_spaces(words), strict=True)).strip()
        texts.append((text[0].upper() if capitals else text[0].lower()) + text[1:])
    triples = [texts[start : start + 3] for start in range(0, len(texts) - 2, 3)]
    right = found = 0
    for triple, doc in zip(triples, nlp.pipe(map(" ".join, triples)), strict=True):
        starts = {sentence.start_char for sentence in doc.sents} - {0}
        right += len(starts & set(accumulate(len(text) + 1 for text in triple)))
        found += len(starts)
    return f"{200 * right / (found + 2 * len(triples)):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=Path)
    parser.add_argument("--comments", type=Path)
    parser.add_argument("--sentences", type=Path, nargs="*", help="Default: the two test sets")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    nlp, scores = spacy_biaffine.load(arguments.model), {}
    if arguments.reviews:
        scores |= opinion_scores(nlp, arguments.reviews)
    if arguments.comments:
        scores |= restoring_scores(nlp, arguments.comments)
    tests = arguments.sentences
    for path in map(asset, ["NewTest", "ud-test"]) if tests is None else tests:
        pair = (run_on_score(nlp, path, capitals) for capitals in (True, False))
        scores[f"run-on F1 of {path.name}, with and without capitals"] = "; ".join(pair)
    cases = list(map(json.loads, CASES.read_text(encoding="utf-8").splitlines()))
    scores[f"right of {len(cases)} cases"] = sum(not faults(c, nlp(c["text"])) for c in cases)
    print("\n".join(f"| {name} | {value} |" for name, value in scores.items()))


if __name__ == "__main__":
    main()
