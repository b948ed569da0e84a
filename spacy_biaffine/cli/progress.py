"""A progress bar on a terminal, and nothing anywhere else."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress_bar(
    items: Iterable[Any] | None = None, *, output_on_screen: bool = False, **options: Any
) -> Any:
    """Short work shows none, and neither does work whose output would run into it."""
    is_hidden = not sys.stderr.isatty() or (output_on_screen and sys.stdout.isatty())
    return tqdm(items, disable=is_hidden, delay=1, leave=False, unit_scale=True, **options)
