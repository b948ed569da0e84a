"""Show how far long work is and how long it still needs: a bar on a terminal, lines in a log."""

import sys
from collections.abc import Iterable, Iterator, Sized
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 10.0
_KNOWN = "{desc}: {percentage:.0f}% in {elapsed}, about {remaining} left"
_UNKNOWN = "{desc}: {n_fmt}{unit} in {elapsed}"


class _Lines(tqdm):
    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        # tqdm passes an empty message to wipe a bar.
        if msg is None:
            self.bar_format = _KNOWN if self.total else _UNKNOWN
            print(self, file=sys.stderr, flush=True)
        return False


def progress(
    label: str, total: float | None = None, *, unit: str, done: int = 0, shares_screen: bool = False
) -> Any:
    """A tqdm, for `with` and `update`. Short work shows nothing.

    With `shares_screen`, the work's output goes to standard output, where a bar would run into it.
    """
    options = dict(desc=label, total=total, initial=done, unit=f" {unit}", unit_scale=True)
    options |= dict(leave=False, miniters=0, disable=shares_screen and sys.stdout.isatty())
    if sys.stderr.isatty():
        return tqdm(delay=1, smoothing=0.02, **options)
    return _Lines(delay=SECONDS_BETWEEN_LINES, mininterval=SECONDS_BETWEEN_LINES, **options)


def tracked(
    label: str, items: Iterable[Item], *, unit: str, total: int | None = None
) -> Iterator[Item]:
    """The items, with their progress."""
    with progress(label, len(items) if isinstance(items, Sized) else total, unit=unit) as shown:
        for item in items:
            yield item
            shown.update()
