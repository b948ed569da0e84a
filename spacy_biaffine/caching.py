"""Caches of bounded size that threads may share. Pickles and copies of them are empty."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count, filterfalse
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict, Generic[Key, Value]):
    """A function with a cache: `memo[key]` for one argument, and `memo(keys)` for many.

    A full cache starts afresh. Keys that are longer than `longest` are not kept.
    """

    def __init__(self, compute: Callable[[Key], Value], size: int, longest: int = 0) -> None:
        self.compute, self.size, self.longest = compute, size, longest

    def __reduce__(self) -> tuple[Any, ...]:
        # As state, since the function may be a method of what holds this.
        return dict.__new__, (type(self),), vars(self)

    def __missing__(self, key: Any) -> Value:
        value = self.compute(key)
        if not self.longest or len(key) <= self.longest:
            if len(self) >= self.size:
                self.clear()
            self[key] = value
        return value

    def __call__(self, keys: Iterable[Key]) -> list[Value]:
        return list(map(self.__getitem__, keys))


class Cache(Generic[Key, Value]):
    """For values that are computed together. A full cache starts afresh."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._entries: dict[Key, Value] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.size,)

    def __len__(self) -> int:
        return len(self._entries)

    def clear(self) -> None:
        self._entries = {}

    def look_up(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Value]]
    ) -> list[Value]:
        """The values of `keys`. `compute` gets those that are missing, each once."""
        with suppress(KeyError):
            return list(map(self._entries.__getitem__, keys))
        return self.look_up_at(keys, lambda places: compute([keys[place] for place in places]))

    def look_up_at(
        self, keys: Sequence[Key], compute: Callable[[list[int]], Iterable[Value]]
    ) -> list[Value]:
        """The same, but `compute` gets a place in `keys` for each that is missing."""
        # Another thread may replace the entries, but never empties them.
        entries = self._entries = self._entries if len(self._entries) < self.size else {}
        places = dict(zip(keys, count()))
        if missing := list(filterfalse(entries.__contains__, places)):
            found = compute(list(map(places.__getitem__, missing)))
            entries.update(list(zip(missing, found, strict=True)))
        return list(map(entries.__getitem__, keys))
