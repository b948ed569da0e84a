"""Sentence boundaries over normalised words."""

import re
from collections.abc import Iterator, Sequence

from ..markup import is_line_tag, is_tag
from ..syllables import is_vietnamese_syllable

_STOPS = frozenset(".!?")
_CLOSERS = frozenset(")]}")
_OPENERS = frozenset("([{")
_QUOTES = frozenset("\"'")
_CONTINUING = frozenset(",;:")
_LIST_NUMBER = re.compile(r"[0-9]{1,3}(\.[0-9]{1,2}){0,4}|[a-eđg]|[IVX]{1,5}")
_LONGEST_NOTE = 5
_HEADINGS = frozenset("điều chương mục phần khoản bài câu bước hình bảng".split())
_LOOKAHEAD = 8
_CLAUSE_WORDS = 4
# How good a place for a forced cut it is after, or before, a word.
_CUT_AFTER = {".": 5, "!": 5, "?": 5, "...": 4, ";": 4, ":": 3, ",": 2, "-": 1, ")": 1}
_CUT_BEFORE = dict.fromkeys("nhưng và rồi còn nên vì nếu khi mà thì hoặc hay".split(), 1)


def _is_stop(word: str) -> bool:
    return word in _STOPS or word.startswith("..") and not word.strip(".")


def ends_with_mark(words: Sequence[str]) -> bool:
    """Whether a sentence has its final mark, which quotes and brackets may follow."""
    last = next((w for w in reversed(words) if w not in _QUOTES and w not in _CLOSERS), "")
    return _is_stop(last) or last in (":", ";")


def find_sentence_starts(words: Sequence[str], spaced: Sequence[int]) -> Iterator[int]:
    """Indices past 0 where a sentence starts in one block.

    `spaced[i]` says whether whitespace follows word i, which shows the side a quote belongs to.
    """
    start = end = 0
    in_quote = False
    is_caseless = not any(word[0].isupper() for word in words)
    for index in [index for index, word in enumerate(words) if word[0] in '.!?"<']:
        if index < end:
            continue
        if is_line_tag(words[index]):
            end = index + 1
            while end < len(words) and (is_tag(words[end]) or _is_stop(words[end])):
                end += 1
            if _first_word(words[start:index]) and _first_word(words[end : end + _LOOKAHEAD]):
                yield (start := end)
            continue
        if (word := words[index]) == '"':
            in_quote = not _closes(words, spaced, index, in_quote)
        if not _is_stop(word):
            continue
        end = index + 1
        while end < len(words):
            if words[end] in _QUOTES and _closes(words, spaced, end, in_quote):
                in_quote = False
            elif not (_is_stop(words[end]) or words[end] in _CLOSERS):
                break
            end += 1
        if end < len(words) and is_line_tag(words[end]):
            continue
        marks = end
        while (note := _note_length(words, spaced, end)) > 0:
            end += note
        if _ends_sentence(words, spaced, start, index, marks, end, is_caseless):
            yield end
            start = end


def _note_length(words: Sequence[str], spaced: Sequence[int], index: int) -> int:
    """Of a mark such as `[12]` or `[cần dẫn nguồn]` that is attached to what precedes it."""
    ahead = words[index : index + _LONGEST_NOTE]
    if not ahead or ahead[0] != "[" or "]" not in ahead or spaced[index - 1]:
        return 0
    return ahead.index("]") + 1


def _closes(words: Sequence[str], spaced: Sequence[int], index: int, in_quote: bool) -> bool:
    before = index == 0 or bool(spaced[index - 1])
    after = index + 1 == len(words) or bool(spaced[index])
    if before != after:
        return after or _is_followed_by_stop(words, index)
    if _is_followed_by_stop(words, index):
        return True
    if words[index + 1 : index + 2] == ["-"] and index and _is_stop(words[index - 1]):
        return True  # The speaker's name follows.
    # Text that spaces its punctuation puts the full stop outside the quote.
    if index == 0 or words[index - 1] == ":" or before and words[index - 1] == ".":
        return False
    return in_quote


def _is_followed_by_stop(words: Sequence[str], index: int) -> bool:
    return index + 1 < len(words) and (words[index + 1] in _STOPS or words[index + 1] == ",")


def _ends_sentence(
    words: Sequence[str],
    spaced: Sequence[int],
    start: int,
    stop: int,
    marks: int,
    end: int,
    is_caseless: bool,
) -> bool:
    """Whether the punctuation `words[stop:marks]` and the notes up to `end` end a sentence."""
    following = _first_word(words[end : end + _LOOKAHEAD])
    has_words = stop - start > _LOOKAHEAD or _first_word(words[start:stop])
    if not has_words or not following or words[end] in _CONTINUING:
        return False
    is_label = stop == start + 1 or stop == start + 2 and words[start].lower() in _HEADINGS
    if is_label and words[stop] == "." and _LIST_NUMBER.fullmatch(words[stop - 1]):
        return False
    last = words[marks - 1]
    if last == ".":
        # "25 . 000" is a number that was spaced like punctuation.
        is_number = words[stop - 1].isdigit() and words[end].isdigit() and len(words[end]) == 3
        if is_number and spaced[stop - 1]:
            return False
        is_apart = bool(spaced[end - 1]) or not following[0].islower()
        return is_apart or _are_vietnamese(words[stop - 1], following)
    if last in _STOPS:
        return not (words[end] == "-" and following[0].islower())
    # An ellipsis, a quote or a bracket also occurs inside sentences.
    if words[stop] == "." and last in _QUOTES:
        return words[end] != "-" or not following[0].islower()
    if words[stop - 1] in _OPENERS or words[end] == "-" and last in _QUOTES:
        return False
    if is_caseless and last.startswith("..") and spaced[end - 1] and words[end] == following:
        # With no capital to tell, an ellipsis ends a sentence if a clause stands on each side.
        ahead = words[end : end + _CLAUSE_WORDS]
        return min(stop - start, len(ahead)) >= _CLAUSE_WORDS and not any(map(_is_stop, ahead))
    return following[0].isupper() or words[end] == '"'


def _are_vietnamese(before: str, after: str) -> bool:
    """Unlike the parts of `os.path`."""
    sides = before.rpartition(" ")[2], after.partition(" ")[0]
    return not "".join(sides).isascii() and any(map(is_vietnamese_syllable, sides))


def _first_word(words: Sequence[str]) -> str:
    return next((word for word in words if word[0].isalnum()), "")


def find_cuts(words: Sequence[str], max_length: int) -> Iterator[int]:
    """Where to cut `words` so that no part is longer than `max_length`.

    Each cut is the best boundary in the later two thirds of what fits, the last among equals.
    """

    def quality(cut: int) -> tuple[int, int]:
        return max(_CUT_AFTER.get(words[cut - 1], 0), _CUT_BEFORE.get(words[cut], 0)), cut

    shortest = max(1, max_length // 3)
    start = 0
    while len(words) - start > max_length:
        last = min(start + max_length, len(words) - shortest)
        start = max(range(start + shortest, last + 1), key=quality)
        yield start
