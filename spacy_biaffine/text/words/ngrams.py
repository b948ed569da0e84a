"""What raw text and word lists say of runs of one to four syllables."""

import zlib

import numpy as np

from ..convolution import windows

LONGEST = 4
# Each is stored in a byte. The shares are of the run's occurrences in text that pyvi segmented.
COUNT, STARTS_WORD, ENDS_WORD, IS_WORD, CAPITALISED, NAME_COUNT, IN_PYVI, IN_LIST = range(8)
COLUMNS = 8
# The value of the last two for a run that the list has.
LISTED = 128
_MIXER = np.uint32(0x9E3779B1)
# [syllable, length - 1]: what `extend_keys` multiplies a syllable's key by in a run.
_POWERS = np.array(
    [
        [pow(int(_MIXER), last - place, 2**32) if place <= last else 0 for last in range(LONGEST)]
        for place in range(LONGEST)
    ],
    np.uint32,
)


def syllable_key(lower: str) -> int:
    return zlib.crc32(lower.encode(errors="surrogatepass"))


def extend_keys(keys: np.ndarray, following: np.ndarray) -> np.ndarray:
    """The keys of runs that are one syllable longer. All are uint32."""
    return keys * _MIXER + following


def run_key(*lowers: str) -> int:
    key = 0
    for lower in lowers:
        key = (key * int(_MIXER) + syllable_key(lower)) % 2**32
    return key


def run_keys(syllables: np.ndarray) -> np.ndarray:
    """[start, length - 1], for each start that has the longest run after it."""
    return windows(syllables, LONGEST).dot(_POWERS)
