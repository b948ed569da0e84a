"""Learned corrections that move pyvi's word boundaries toward a treebank's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .joining import Syllable


@dataclass
class Corrections:
    # Added to the score for joining. The keys are made by `features`.
    weights: dict[str, float] = field(default_factory=dict)
    # How often each syllable is capitalised inside a sentence, from 1 (at times) to 3 (mostly).
    capitals: dict[str, int] = field(default_factory=dict)
    # Pairs of syllables that are mostly both capitalised. They stand in for missing capitals.
    names: set[str] = field(default_factory=set)

    def to_json(self) -> dict[str, Any]:
        return {"weights": self.weights, "capitals": self.capitals, "names": sorted(self.names)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Corrections":
        return cls(saved["weights"], saved["capitals"], set(saved["names"]))

    def features(
        self, syllables: Sequence[Syllable], lexicon: frozenset[str]
    ) -> Iterator[tuple[str, ...]]:
        """The features of the join before each syllable but the first."""
        shapes = self._shapes(syllables)
        names = self.names
        for index in range(1, len(syllables)):
            left, right = syllables[index - 1], syllables[index]
            if not (left.can_join and right.can_join):
                yield ()
                continue
            pair = f"{left.lower} {right.lower}"
            before, first, second = shapes[index - 1 : index + 2]
            known = "name" if pair in names else "word" if pair in lexicon else "new"
            yield pair, f"{first}|{second}|{known}", f"{before}|{first}|{second}"

    def _shapes(self, syllables: Sequence[Syllable]) -> list[str]:
        """After a "." for the start: each syllable's case, and how usual a capital is for it."""
        has_case = any(syllable.is_capitalised for syllable in syllables)
        capitals = self.capitals
        shapes = ["."]
        for syllable in syllables:
            if not syllable.can_join:
                shapes.append(".")
            elif not syllable.is_capitalised:
                shapes.append("a" if has_case else f"?{capitals.get(syllable.lower, 0)}")
            elif syllable.norm.isupper():
                shapes.append("AA")
            else:
                shapes.append(f"^{capitals.get(syllable.lower, 0)}" if shapes[-1] == "." else "A")
        return shapes

    def apply(
        self, scores: list[float], syllables: Sequence[Syllable], lexicon: frozenset[str]
    ) -> None:
        weight = self.weights.get
        for index, features in enumerate(self.features(syllables, lexicon), start=1):
            if features:
                pair, known, context = features
                scores[index] += weight(pair, 0.0) + weight(known, 0.0) + weight(context, 0.0)
