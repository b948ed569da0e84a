"""The scores that `spacy train` and `nlp.evaluate` report for the parser."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.pipeline.dep_parser import parser_score
from spacy.training import Example

from ..nn.tree_parser import UNKNOWN
from ..pipeline.gold import aligned_heads, aligned_values, matching_tokens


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
