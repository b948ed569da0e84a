"""Split a run of tokens into sentences. `segment` and `vi_sentencizer` both come here."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise

from .blocks import has_line_end
from .boundaries import find_cuts, find_sentence_starts
from .breaker import LINE_END, SPACE, Breaker, Run
from .run_ons import find_breaks


def split_tokens(
    words: Sequence[str],
    spaces: Sequence[bool],
    whitespace: Mapping[int, str],
    *,
    blocks: Sequence[int],
    texts: Sequence[int] = (0,),
    breaker: Breaker | None,
    max_length: int | None = None,
) -> list[int]:
    """The tokens that start a sentence inside a block.

    `words` are normalised and restored, and `whitespace` has the text of each token that is none.
    `blocks` and `texts` have each one's first token. Without a `max_length`, no sentence is cut.
    """
    tokens: Sequence[int] = range(len(words))
    gaps: list[int] = list(spaces)
    if whitespace:
        for token, text in sorted(whitespace.items(), reverse=True):
            gaps[token] = max(gaps[token], LINE_END if has_line_end(text) else SPACE)
            if token:
                gaps[token - 1] = max(gaps[token - 1], gaps[token])
        tokens = [token for token in tokens if token not in whitespace]
        words, gaps = [words[token] for token in tokens], [gaps[token] for token in tokens]
    given = {bisect_left(tokens, token) for token in blocks}
    edges = [
        start + offset
        for start, end in pairwise(sorted(given | {len(words)}))
        for offset in (0, *find_sentence_starts(words[start:end], gaps[start:end]))
    ]
    if breaker:
        runs = [Run(words[a:b], gaps[a:b]) for a, b in pairwise([*edges, len(words)])]
        firsts = [bisect_left(edges, bisect_left(tokens, token)) for token in texts]
        breaks = find_breaks(breaker, [runs[a:b] for a, b in pairwise([*firsts, len(runs)])])
        edges = [edge + at for edge, new in zip(edges, breaks, strict=True) for at in (0, *new)]
    for start, end in pairwise([*edges, len(words)]):
        if max_length and end - start > max_length:
            edges += (start + cut for cut in find_cuts(words[start:end], max_length))
    return [tokens[edge] for edge in edges if edge not in given]
