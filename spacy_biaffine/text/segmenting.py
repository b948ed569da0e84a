"""Sentences of words, without a parse and without spaCy."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..caching import Memo
from .normalize import normalize_word
from .segmenter import Segmenter
from .sentence_boundaries import find_sentence_starts

_forms = Memo(normalize_word, 100_000)


def segment_text(segmenter: Segmenter, text: str) -> Iterator[list[str]]:
    """Sentences of normalised words."""
    tokens = segmenter(text)
    norms = _forms(tokens.words)
    for start, end in pairwise([0, *tokens.block_starts, len(norms)]):
        visible = [i for i in range(start, end) if norms[i]]
        words = [norms[i] for i in visible]
        meant = [tokens.readings.get(i, norms[i]) for i in visible] if tokens.readings else words
        spaced = [tokens.spaces[i] or i + 1 == end or not norms[i + 1] for i in visible]
        cuts = [0, *find_sentence_starts(meant, spaced), len(words)]
        yield from (words[first:last] for first, last in pairwise(cuts) if words)


def format_segmented(words: Iterable[str]) -> str:
    """A line as word segmenters write it: `Sinh_viên đang học`."""
    return " ".join(word.replace(" ", "_") for word in words)
