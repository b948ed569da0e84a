"""Memory zones that threads can share.

spaCy's zone belongs to the vocabulary: while it is open every new word is transient, whichever
thread adds it, and its end frees them all. So threads share one zone, and the last one ends it.
"""

import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any
from weakref import WeakSet, WeakValueDictionary

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .batch_pipe import tokenized
from .retokenizing import as_vietnamese

# Under steady load some thread is always inside. Past so many new strings, newcomers wait.
MOST_STRINGS = 50_000
# They do not wait for good, since a thread inside may be waiting for them.
_FIRST_PATIENCE, _LAST_PATIENCE = 1.0, 32.0


class _Pin:
    """Stands for Docs that cannot be named, such as those inside `nlp.pipe`."""


class SharedZone:
    def __init__(self, vocab: Vocab) -> None:
        self._vocab = vocab
        self._changed = threading.Condition()
        self._stack: ExitStack | None = None
        self._pool: object = None
        # By thread: how many zones it has entered.
        self._inside: Counter[int] = Counter()
        # Calls outside any zone that are running, and what such calls made while it was open.
        self._calls = 0
        self._pins: WeakSet[Doc | _Pin] = WeakSet()
        self._drain_at, self._patience = 0, _FIRST_PATIENCE

    def __reduce__(self) -> tuple[Any, ...]:
        return zone_of, (self._vocab,)

    def _close_if_unused(self) -> None:
        if self._stack and not (self._inside or self._calls or self._pins):
            self._stack.close()
            self._stack = None
            self._changed.notify_all()

    def _drain(self) -> None:
        stack, size = self._stack, len(self._vocab.strings)
        if stack and size > self._drain_at and not self._pins:
            if not self._changed.wait_for(lambda: self._stack is not stack, self._patience):
                self._drain_at = size + MOST_STRINGS
                self._patience = min(2 * self._patience, _LAST_PATIENCE)

    @contextmanager
    def enter(self, nlp: Language, pool: object) -> Iterator[object]:
        thread = threading.get_ident()
        with self._changed:
            self._close_if_unused()
            if thread not in self._inside:
                self._drain()
            if not self._stack:
                self._stack = ExitStack()
                self._pool = self._stack.enter_context(Language.memory_zone(nlp, pool))  # type: ignore[arg-type]
                self._drain_at = len(self._vocab.strings) + MOST_STRINGS
                self._patience = _FIRST_PATIENCE
            self._inside[thread] += 1
        try:
            yield self._pool
        finally:
            with self._changed:
                self._inside -= Counter([thread])
                self._close_if_unused()

    @contextmanager
    def call(self) -> Iterator[list[Doc | _Pin]]:
        """Give a list for what the call makes. Outside a zone, that stays valid while it lives."""
        made: list[Doc | _Pin] = []
        if threading.get_ident() in self._inside:
            yield made
            return
        with self._changed:
            self._close_if_unused()
            self._calls += 1
        try:
            yield made
        finally:
            with self._changed:
                self._calls -= 1
                if self._stack:
                    self._pins.update(made)
                    self._close_if_unused()


_zones: WeakValueDictionary[int, SharedZone] = WeakValueDictionary()


def zone_of(vocab: Vocab) -> SharedZone:
    """Pipelines that share a vocabulary share its zone."""
    return _zones.setdefault(id(vocab), SharedZone(vocab))


def _renew_locks() -> None:
    """Another thread may have held one when the process forked."""
    for zone in _zones.values():
        zone._changed = threading.Condition()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)


class _SharesZones(Language):
    _zone: SharedZone

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (type(self).__bases__[1],), vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # spaCy leaves an unpickled vocabulary's vectors with another store of strings.
        self.vocab.vectors.strings = self.vocab.strings

    def memory_zone(self, mem: Any = None) -> Any:
        return self._zone.enter(self, mem)

    def make_doc(self, text: str) -> Doc:
        with self._zone.call() as made:
            made.append(doc := super().make_doc(text))
        return doc

    def __call__(self, text: str | Doc, **options: Any) -> Doc:  # type: ignore[override]
        with self._zone.call() as made:
            made.append(doc := super().__call__(text, **options))
        return doc

    def _tokenizes_batches(self) -> bool:
        """Not if the user has changed how a Doc is made."""
        is_plain = type(self).__bases__[-1].make_doc is Language.make_doc  # type: ignore[attr-defined]
        is_plain &= "make_doc" not in vars(self)
        return is_plain and "takes_batches" in vars(type(self.tokenizer))

    def pipe(self, texts: Iterable[Any], **options: Any) -> Iterator[Any]:  # type: ignore[override]
        if options.get("n_process", 1) == 1 and self._tokenizes_batches():
            size = options.get("batch_size") or self.batch_size
            texts = tokenized(self, texts, size, bool(options.get("as_tuples")))
        results, waiting = super().pipe(texts, **options), _Pin()
        while True:
            with self._zone.call() as made:
                if (result := next(results, None)) is None:
                    return
                if type(result) is Doc and options.get("n_process", 1) != 1:
                    result = as_vietnamese(result)
                made += waiting, result[0] if isinstance(result, tuple) else result
            yield result


@cache
def _sharing(language: type) -> type[Language]:
    return type(language.__name__, (_SharesZones, language), {})


def _blank(language: type) -> Language:
    return object.__new__(_sharing(language))


def share_zones(nlp: Language) -> None:
    """A `before_creation` callback could choose the class, but saved pipelines name none."""
    if not isinstance(nlp, _SharesZones):
        language: type = type(nlp)
        nlp.__class__ = _sharing(language)
        nlp._zone = zone_of(nlp.vocab)  # type: ignore[attr-defined]
