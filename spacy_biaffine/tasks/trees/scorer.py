"""Scores of trees: as pairs, and as `spacy train` and `nlp.evaluate` report them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...annotations.sentence import DEPREL, HEAD, ID, UNKNOWN, Sentence
from ...runtime.backend import NO_GOLD
from ..alignment import aligned_heads, aligned_values, matching_tokens
from ..scoring import Pair, Scoring

if TYPE_CHECKING:
    from spacy.training import Example


def score_examples(examples: Iterable["Example"], **kwargs: Any) -> dict[str, Any]:
    """spaCy's `dep_*` scores, which drop punctuation and keep subtypes, and `conll_*` scores,
    which do the opposite. Words without a gold head or tag do not count."""
    from spacy.pipeline.dep_parser import parser_score
    from spacy.scorer import get_ner_prf

    examples = list(examples)
    counts: Counter[str] = Counter()
    for example in examples:
        matches = matching_tokens(example)
        heads = aligned_heads(example, matches)
        gold = aligned_values(example, matches, ["DEP", "POS"]).tolist()
        strings = example.reference.vocab.strings
        for token, match, head, (label, tag) in zip(
            example.predicted, matches, heads, gold, strict=True
        ):
            if token.is_space:
                continue
            is_attached = token.has_head() and token.head.i == head
            is_labelled = head == token.i or strings[label].split(":")[0] in (
                "_",
                token.dep_.split(":")[0],
            )
            counts["words"] += bool(label) or match == NO_GOLD
            counts["tags"] += bool(tag) or match == NO_GOLD
            counts["uas"] += is_attached
            counts["las"] += is_attached and is_labelled
            counts["upos"] += bool(tag) and tag == token.pos
        known = example.reference.to_array(["DEP", "POS", "IS_SPACE"])
        counts["words"] += int(np.count_nonzero(known[known[:, 2] == 0, 0]))
        counts["tags"] += int(np.count_nonzero(known[known[:, 2] == 0, 1]))
    totals = {"uas": counts["words"], "las": counts["words"], "upos": counts["tags"]}
    scores = {f"conll_{k}": float(2 * counts[k] / n) if n else None for k, n in totals.items()}
    if any(example.predicted.has_annotation("ENT_IOB") for example in examples):
        scores |= get_ner_prf(examples)
    return {**parser_score(examples, **kwargs), **scores}


def make_scorer() -> Callable:
    return score_examples


class TreeScoring(Scoring):
    score_name = "LAS"
    aligns_words = counts_root = True

    def is_in(self, sentences: Sequence[Sentence]) -> bool:
        return any(row[HEAD] != UNKNOWN for sentence in sentences for row in sentence.words)

    def pairs(
        self, sentence: Sentence, gold: Sentence, *, subtypes: bool, ignored_tags: Sequence[str]
    ) -> list[Pair]:
        pairs = []
        for row, gold_row in zip(sentence.words, gold.words, strict=True):
            if UNKNOWN not in (row[HEAD], gold_row[HEAD]):
                label = row[DEPREL] if subtypes else row[DEPREL].partition(":")[0]
                label = "root" if label == "ROOT" else label
                pairs.append(
                    (
                        str(int(row[HEAD])),
                        row[ID],
                        UNKNOWN if gold_row[DEPREL] == UNKNOWN else label,
                    )
                )
        return pairs
