"""A cache of bounded size that threads may share."""

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Cache(Generic[Key, Value]):
    """A full cache starts afresh. Pickles and copies of it are empty."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._entries: dict[Key, Value] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.size,)

    def __len__(self) -> int:
        return len(self._entries)

    def clear(self) -> None:
        self._entries = {}

    def table(self) -> dict[Key, Value]:
        """The entries, for one piece of work. Another thread may replace but never empties them."""
        entries = self._entries = self._entries if len(self._entries) < self.size else {}
        return entries

    def look_up(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Value]]
    ) -> list[Value]:
        """The values of `keys`. `compute` gets those that are missing, each once."""
        entries = self.table()
        if missing := list(dict.fromkeys(filterfalse(entries.__contains__, keys))):
            entries.update(list(zip(missing, compute(missing), strict=True)))
        return list(map(entries.__getitem__, keys))
