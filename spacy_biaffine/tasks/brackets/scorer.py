"""Brackets are scored as by evalb with COLLINS.prm."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

from ...annotations.constituents import LabelledSpan, without_function_tags
from ...annotations.extensions import get_constituents
from ...annotations.sentence import Sentence, tag_of
from ...errors import InputError
from ...io.penn import COMMENT, sentence_spans
from ..scoring import PUNCTUATION_TAGS, Pair, Scoring, character_spans, score_doc_pairs

if TYPE_CHECKING:
    from spacy.tokens import Doc

_SAME_LABELS = {"PRT": "ADVP"}


def bracket_pairs(spans: Iterable[LabelledSpan], is_counted: Sequence[bool]) -> list[Pair]:
    """Each phrase by its first and last word that counts. One without any is left out."""
    words = [str(number) for number, counts in enumerate(is_counted, start=1) if counts]
    before = [0, *accumulate(is_counted)]
    return [
        (words[before[start]], words[before[end] - 1], _SAME_LABELS.get(label, label))
        for start, end, full_label in spans
        if before[start] < before[end] and (label := without_function_tags(full_label)) != "TOP"
    ]


class BracketScoring(Scoring):
    def is_in(self, sentences: Sequence[Sentence]) -> bool:
        return any(sentence.metadata(COMMENT) for sentence in sentences)

    def pairs(
        self, sentence: Sentence, gold: Sentence, *, subtypes: bool, ignored_tags: Sequence[str]
    ) -> list[Pair]:
        if (spans := sentence_spans(sentence, function_tags=False)) is None:
            raise InputError(
                f"{sentence.source}:{sentence.first_line}: the sentence has no brackets."
            )
        return bracket_pairs(spans, [tag_of(r, own=True) not in ignored_tags for r in gold.words])


def _doc_pairs(doc: "Doc", gold: "Doc") -> Counter[Pair] | None:
    if (spans := get_constituents(doc)) is None:
        return None
    places = character_spans(doc)
    is_counted = [t.tag_ not in PUNCTUATION_TAGS for t in gold for _ in "".join(t.text.split())]
    is_counted += [True] * (places[-1][1] - len(is_counted) if places else 0)
    spans = [LabelledSpan(places[s][0], places[e - 1][1], label) for s, e, label in spans]
    return Counter(bracket_pairs(spans, is_counted))


def make_bracket_scorer() -> Callable:
    return partial(score_doc_pairs, "bracket", BracketScoring(), _doc_pairs)
