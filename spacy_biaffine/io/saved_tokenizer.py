"""Read a saved pipeline's tokenizer alone, without spaCy."""

from functools import cache
from pathlib import Path

from ..errors import InputError
from ..text.segmenter import Segmenter

BUNDLED = Path(__file__).parent.parent / "bundled"


def read_segmenter(pipeline: Path) -> Segmenter:
    try:
        return Segmenter.from_bytes((pipeline / "tokenizer").read_bytes())
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{pipeline}: not a pipeline with the Vietnamese tokenizer.") from None


@cache
def bundled_segmenter() -> Segmenter:
    return read_segmenter(BUNDLED)
