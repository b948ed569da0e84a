"""The scores that `spacy train` and `nlp.evaluate` report for the parsers."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.pipeline.dep_parser import parser_score
from spacy.tokens import Doc
from spacy.training import Example

from ..formats.constituents import LabelledSpan
from ..formats.edges import TOP_LABEL
from ..formats.extensions import get_constituents, get_graph
from ..nn.network import UNKNOWN
from ..pipeline.gold import aligned_heads, aligned_values, matching_tokens
from .pairs import PUNCTUATION_TAGS, Pair, bracket_pairs, pair_scores


def score_examples(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """spaCy's `dep_*` scores, which drop punctuation and keep subtypes, and `conll_*` scores,
    which do the opposite. Words without a gold head or tag do not count."""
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
            counts["words"] += bool(label) or match == UNKNOWN
            counts["tags"] += bool(tag) or match == UNKNOWN
            counts["uas"] += is_attached
            counts["las"] += is_attached and is_labelled
            counts["upos"] += bool(tag) and tag == token.pos
        known = example.reference.to_array(["DEP", "POS", "IS_SPACE"])
        counts["words"] += int(np.count_nonzero(known[known[:, 2] == 0, 0]))
        counts["tags"] += int(np.count_nonzero(known[known[:, 2] == 0, 1]))
    totals = {"uas": counts["words"], "las": counts["words"], "upos": counts["tags"]}
    scores = {f"conll_{k}": float(2 * counts[k] / n) if n else None for k, n in totals.items()}
    return {**parser_score(examples, **kwargs), **scores}


def make_scorer() -> Callable:
    return score_examples


def _score_pairs(task: str, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Nodes and phrases are matched by their characters, so the tokens may differ."""
    comparisons = []
    for example in examples:
        gold = example.reference
        if (expected := _doc_pairs(gold, gold, task)) is not None:
            comparisons.append((expected, _doc_pairs(example.predicted, gold, task) or Counter()))
    scores = pair_scores(comparisons, task)
    return {
        f"{task[:-1]}_{name.lower()}": value / 100 if comparisons else None
        for name, value in scores.items()
    }


def _characters(doc: Doc) -> list[tuple[int, int]]:
    """Each token's start and end, counted without whitespace."""
    return list(pairwise(accumulate((len("".join(t.text.split())) for t in doc), initial=0)))


def _doc_pairs(doc: Doc, gold: Doc, task: str) -> Counter[Pair] | None:
    places = _characters(doc)
    if task == "graphs":
        if (edges := get_graph(doc)) is None:
            return None
        return Counter(
            ("0", str(places[word]), TOP_LABEL)
            if head is None
            else (str(places[head]), str(places[word]), label)
            for head, word, label in edges
        )
    if (spans := get_constituents(doc)) is None:
        return None
    is_counted = [t.tag_ not in PUNCTUATION_TAGS for t in gold for _ in "".join(t.text.split())]
    is_counted += [True] * (places[-1][1] - len(is_counted) if places else 0)
    spans = [LabelledSpan(places[s][0], places[e - 1][1], label) for s, e, label in spans]
    return Counter(bracket_pairs(spans, is_counted))


def make_graph_scorer() -> Callable:
    return partial(_score_pairs, "graphs")


def make_bracket_scorer() -> Callable:
    return partial(_score_pairs, "brackets")
