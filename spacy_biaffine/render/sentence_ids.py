"""Keep the `sent_id`s of one CoNLL-U output apart, as UD requires."""

import re
from collections import Counter

_COMMENT = re.compile(r"^#\s*sent_id\s*=\s*(.*)$", re.MULTILINE)


class SentenceIds:
    def __init__(self) -> None:
        # By sentence, from 1: whether its id is its number. Parsed text then costs a byte each.
        self._is_number = bytearray(1)
        self._others: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def _is_taken(self, name: str) -> bool:
        is_number = name.isdecimal() and len(name) < 19 and str(int(name)) == name
        return name in self._others or (
            is_number and any(self._is_number[int(name) : int(name) + 1])
        )

    def note(self, name: str | None) -> None:
        """The id of the next sentence."""
        self._is_number.append(name == str(len(self._is_number)))
        if name is not None and not self._is_number[-1]:
            self._others.add(name)

    def distinct(self, sentence: str) -> str:
        """The next sentence's text. An id that was used gets a number after it."""
        if not (comment := _COMMENT.search(sentence)):
            self.note(None)
            return sentence
        name = given = comment[1]
        while self._is_taken(name):
            self._repeats[given] += 1
            name = f"{given}-{self._repeats[given] + 1}"
        self.note(name)
        if name == given:
            return sentence
        return sentence[: comment.start(1)] + name + sentence[comment.end(1) :]
