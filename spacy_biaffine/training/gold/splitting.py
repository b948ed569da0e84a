"""Split a treebank the same way every time."""

import random
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ...annotations.sentence import Sentence


def split_at_random(sentences: list[Sentence], shares: Sequence[int]) -> list[list[Sentence]]:
    """Each part keeps the order of its sentences."""
    order = random.Random(0).sample(range(len(sentences)), len(sentences))
    ends = [len(order) * end // sum(shares) for end in accumulate(shares, initial=0)]
    return [[sentences[i] for i in sorted(order[start:end])] for start, end in pairwise(ends)]
