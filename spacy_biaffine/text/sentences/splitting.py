"""Split a run of tokens into sentences. `segment` and `vi_sentencizer` both come here."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .boundaries import find_cuts, find_sentence_starts


def split_tokens(
    words: Sequence[str], spaces: Sequence[bool], blocks: Sequence[int], max_length: int | None
) -> list[int]:
    """The tokens that start a sentence inside a block. `blocks` has each one's first token.

    `words` are normalised and restored, and empty for whitespace. Without a `max_length`, no
    sentence is cut.
    """
    tokens: Sequence[int] = range(len(words))
    if "" in words:
        tokens = [token for token in tokens if words[token]]
        spaces = [spaces[token] or not any(words[token + 1 : token + 2]) for token in tokens]
        words = [words[token] for token in tokens]
    edges = [*(bisect_left(tokens, token) for token in blocks), len(words)]
    return [
        tokens[start + offset]
        for start, end in pairwise(edges)
        for offset in _split_block(words[start:end], spaces[start:end], max_length)
    ]


def _split_block(
    words: Sequence[str], spaced: Sequence[bool], max_length: int | None
) -> Iterator[int]:
    for start, end in pairwise([0, *find_sentence_starts(words, spaced), len(words)]):
        if start:
            yield start
        if max_length and end - start > max_length:
            yield from (start + cut for cut in find_cuts(words[start:end], max_length))
