"""Punctuation as people type it, for treebanks that put spaces around all of theirs."""

from collections.abc import Sequence

_ATTACHED_LEFT = frozenset([*".,;:!?)]}%”’", "...", "…"])
_ATTACHED_RIGHT = frozenset("([{“‘")


def find_opening_quotes(words: Sequence[str]) -> set[int]:
    """Which straight quotes open. One that is left unpaired is judged by what follows it."""
    opening = set()
    is_open = False
    for index, word in enumerate(words):
        if word == '"':
            is_last = index + 1 == len(words) or words[index + 1] in (".", ",", "?", "!")
            is_open = not is_open and not is_last
            if is_open:
                opening.add(index)
    return opening


def typed_spaces(words: Sequence[str]) -> list[bool]:
    """Whether a typist leaves a space after each word of a sentence."""
    opening = find_opening_quotes(words)
    spaces = [word not in _ATTACHED_RIGHT and i not in opening for i, word in enumerate(words)]
    for index, word in enumerate(words[1:], start=1):
        if word in _ATTACHED_LEFT or word == '"' and index not in opening:
            # "... ." would read as one token.
            spaces[index - 1] = word[0] == "." and words[index - 1][-1] == "."
    return spaces
