"""Sentences of words, without a parse and without spaCy."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from .normalize import normalize_word
from .segmenter import Segmenter
from .sentences.splitting import split_tokens


def segment_text(segmenter: Segmenter, text: str, run_ons: bool = True) -> Iterator[list[str]]:
    """Sentences of normalised words. Without `run_ons`, only marks and blocks end them."""
    tokens = segmenter(text)
    norms = list(map(normalize_word, tokens.words))
    meant = [tokens.readings.get(token, norm) for token, norm in enumerate(norms)]
    blocks = [0, *tokens.block_starts]
    whitespace = {token: tokens.words[token] for token, norm in enumerate(norms) if not norm}
    breaker = segmenter.breaker if run_ons else None
    found = split_tokens(meant, tokens.spaces, whitespace, blocks=blocks, breaker=breaker)
    for start, end in pairwise([*sorted({*blocks, *found}), len(norms)]):
        if words := list(filter(None, norms[start:end])):
            yield words


def format_segmented(words: Iterable[str]) -> str:
    """A line as word segmenters write it: `Sinh_viên đang học`."""
    return " ".join(word.replace(" ", "_") for word in words)
