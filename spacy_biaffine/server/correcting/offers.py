"""Which sentence a tab gets next."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

from .drafts import Draft
from .passages import Candidate, ParsedPassage
from .saved import SavedSentences

# For so long, other tabs are offered other sentences. A tab that closes says nothing.
_HELD_SECONDS = 600


class Offers:
    def __init__(self, candidates: list[Candidate], saved: SavedSentences) -> None:
        self._candidates, self._saved = candidates, saved
        self._texts = {candidate.text for candidate in candidates}
        self._by_passage: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            self._by_passage[candidate.passage.key].append(candidate)
        # By tab: the passage that it works on, where in it, and until when.
        self._held: dict[str, tuple[str, tuple[int, int], float]] = {}

    def passage(self, key: str) -> ParsedPassage | None:
        return self._by_passage[key][0].passage if key in self._by_passage else None

    def _first_open(self, candidate: Candidate) -> int | None:
        if candidate.text in self._saved.texts:
            return None
        is_open = partial(self._saved.is_open, candidate.passage.key)
        return candidate.passage.first_open(candidate.sentence, is_open)

    def count_left(self) -> int:
        touched = (found for key in self._saved.spans for found in self._by_passage.get(key, ()))
        done = {candidate.text for candidate in touched if self._first_open(candidate) is None}
        return len(self._texts) - len(done | (self._texts & self._saved.texts))

    def hold(self, tab: str, draft: Draft) -> None:
        now = time.monotonic()
        self._held = {name: held for name, held in self._held.items() if held[2] > now}
        self._held[tab] = draft.passage, draft.span, now + _HELD_SECONDS

    def _is_held(self, draft: Draft, tab: str) -> bool:
        (start, end), now = draft.span, time.monotonic()
        return any(
            name != tab and passage == draft.passage and first < end and start < last
            for name, (passage, (first, last), until) in self._held.items()
            if until > now
        )

    def _open_drafts(self, skipped: Collection[str]) -> Iterator[tuple[str, Draft]]:
        for candidate in self._candidates:
            if candidate.name not in skipped and (first := self._first_open(candidate)) is not None:
                passage = candidate.passage
                words = passage.words_from(first, partial(self._saved.is_open, passage.key))
                starts = {word.start for word in words}
                for word in (w for w in words if w.head is not None and w.head not in starts):
                    word.free_arc()
                yield candidate.name, Draft(passage=passage.key, words=words)

    def next_for(self, tab: str, skipped: Collection[str]) -> tuple[str, Draft] | None:
        """The sentence's name and its draft. One that another tab has comes last."""
        fallback = None
        for name, draft in self._open_drafts(skipped):
            if not self._is_held(draft, tab):
                return name, draft
            fallback = fallback or (name, draft)
        return fallback
