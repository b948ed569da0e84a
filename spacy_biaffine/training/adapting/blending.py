"""Take tuned weights part of the way back to their source's, so that less is forgotten."""

import numpy as np
from spacy.language import Language

from ...layers.entity_head import EntityShim
from ...pipeline.loading import clear_caches, weight_shims

# Of the change that fine-tuning made, the shares that are tried.
SHARES = (0.25, 0.5, 0.75, 1.0)
# A smaller share is preferred if it keeps this much of the best share's gain on dev.
_GAIN_TO_KEEP = 0.75


class Blender:
    def __init__(self, nlp: Language, source: Language, *, heads_only: bool = False) -> None:
        self._nlp = nlp
        self._weights = [
            (shim, shim.arrays(), old.arrays())
            for name in set(nlp.pipe_names) & set(source.pipe_names)
            for shim, old in zip(weight_shims(nlp, name), weight_shims(source, name), strict=True)
            if old.is_built and (isinstance(shim, EntityShim) or not heads_only)
        ]

    def keep(self, share: float) -> None:
        """Give the pipeline this share of the change."""
        for shim, tuned, old in self._weights:
            arrays = {name: array.astype(np.float32) for name, array in tuned.items()}
            # A component's weights grow along their first axis when it learns a label.
            for name, start in old.items():
                shared = arrays[name][: len(start)]
                shared[:] = share * shared + (1 - share) * start
            shim.hold(shim.cfg, arrays)
        clear_caches(self._nlp)


def by_preference(gains: dict[float, float]) -> list[float]:
    """The smallest share that keeps enough of the gain, then the others by their gain."""
    best = max(gains.values())
    first = min(share for share, gain in gains.items() if gain >= min(best, _GAIN_TO_KEEP * best))
    return sorted(gains, key=lambda share: (share != first, -gains[share]))
