"""Caches of bounded size that threads may share. Pickles and copies of them are empty."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import filterfalse
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class _Entries(dict):
    compute: Callable[[Any], Any]
    keeps: Callable[[Any], bool] | None

    def __missing__(self, key: Any) -> Any:
        value = self.compute(key)
        if self.keeps is None or self.keeps(key):
            self[key] = value
        return value


class Memo(Generic[Key, Value]):
    """A function with a cache, for many arguments at a time. A full cache starts afresh."""

    def __init__(
        self,
        compute: Callable[[Key], Value],
        size: int,
        keeps: Callable[[Key], bool] | None = None,
    ) -> None:
        self._settings = compute, size, keeps
        self.size = size
        self.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        # As state, since the function may be a method of what holds this.
        return object.__new__, (type(self),), self._settings

    def __setstate__(self, settings: tuple[Any, ...]) -> None:
        Memo.__init__(self, *settings)

    def clear(self) -> None:
        entries = _Entries()
        entries.compute, _, entries.keeps = self._settings
        self._entries = entries

    def __call__(self, keys: Iterable[Key]) -> list[Value]:
        if len(self._entries) >= self.size:
            self.clear()
        return list(map(self._entries.__getitem__, keys))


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
        # Another thread may replace the entries, but never empties them.
        entries = self._entries = self._entries if len(self._entries) < self.size else {}
        with suppress(KeyError):
            return list(map(entries.__getitem__, keys))
        missing = list(dict.fromkeys(filterfalse(entries.__contains__, keys)))
        entries.update(list(zip(missing, compute(missing), strict=True)))
        return list(map(entries.__getitem__, keys))
