"""What raw text and word lists say of runs of one to four syllables."""

import zlib

import numpy as np

LONGEST = 4
# Each is stored in a byte. The shares are of the run's occurrences in text that pyvi segmented.
COUNT, STARTS_WORD, ENDS_WORD, IS_WORD, CAPITALISED, NAME_COUNT, IN_PYVI, IN_LIST = range(8)
COLUMNS = 8
_MIXER = np.uint32(0x9E3779B1)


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
    """[length - 1, start], for the runs that start at each syllable and the three before."""
    size = len(syllables) + LONGEST - 1
    # Zeros would give a run that starts outside the key of its shorter part inside.
    padded = np.ones(size + LONGEST - 1, np.uint32)
    padded[LONGEST - 1 : size] = syllables
    keys = np.empty((LONGEST, size), np.uint32)
    keys[0] = padded[:size]
    for length in range(1, LONGEST):
        keys[length] = extend_keys(keys[length - 1], padded[length : size + length])
    return keys
