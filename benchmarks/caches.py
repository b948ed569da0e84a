"""What each cache saves, as a share of the time that `parse` takes on newstest2019.

A hit is taken to save what a miss of the same cache costs. A cache stays if it saves 1%, on the
text as it is written or without its diacritics.
"""

import functools
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

asked, misses, seconds = Counter[str](), Counter[str](), Counter[str]()
_lru_cache = functools.lru_cache


def _caller() -> str:
    frame = sys._getframe(2)
    return f"{frame.f_globals['__name__']}:{frame.f_lineno}"


def _timed(name: str, compute: Callable[..., Any], size: Callable[..., int]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = compute(*arguments)
        result = list(result) if size is len else result
        seconds[name] += time.perf_counter() - start
        misses[name] += size(*arguments)
        return result

    return call


def _watched_lru_cache(*options: Any, **named: Any) -> Any:
    if not (name := _caller()).startswith("spacy_biaffine"):
        return _lru_cache(*options, **named)

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        cached = _lru_cache(*options, **named)(_timed(name, function, lambda *_: 1))

        def call(*arguments: Any) -> Any:
            asked[name] += 1
            return cached(*arguments)

        return call

    return decorate


def _watch() -> None:
    functools.lru_cache = _watched_lru_cache
    from spacy_biaffine import caching

    class Memo(caching.Memo):
        def __init__(self, compute: Callable[..., Any], *sizes: int) -> None:
            self.name = _caller()
            super().__init__(_timed(self.name, compute, lambda _: 1), *sizes)

        def __getitem__(self, key: Any) -> Any:
            asked[self.name] += 1
            return super().__getitem__(key)

    class Cache(caching.Cache[caching.Key, caching.Value]):
        def __init__(self, size: int) -> None:
            self.name = _caller()
            super().__init__(size)

        def look_up(self, keys: Sequence[Any], compute: Callable[..., Any]) -> Any:
            return self.look_up_at(keys, lambda places: compute([keys[p] for p in places]))

        def look_up_at(self, keys: Sequence[Any], compute: Callable[..., Any]) -> Any:
            asked[self.name] += len(keys)
            return super().look_up_at(keys, _timed(self.name, compute, len))

    caching.Memo, caching.Cache = Memo, Cache


def _parse(path: Path, habit: str) -> float:
    import spacy_biaffine
    from spacy_biaffine.pipeline.annotating import doc_sentences
    from spacy_biaffine.text.spelling.spoiling import HABITS

    nlp = spacy_biaffine.load()
    lines = list(map(HABITS[habit], path.read_text(encoding="utf-8").splitlines()))
    nlp("Xin chào")
    for counts in (asked, misses, seconds):
        counts.clear()
    start = time.perf_counter()
    for doc in nlp.pipe(lines):
        list(doc_sentences(doc))
    return time.perf_counter() - start


def main(*arguments: str) -> None:
    if arguments:
        path, habit, *total = arguments
        if not total:
            return print(_parse(Path(path), habit))
        _watch()
        _parse(Path(path), habit)
        for name in sorted(misses):
            saved = (asked[name] - misses[name]) * seconds[name] / misses[name]
            print(f"| {habit} | {name} | {asked[name]:,} | {saved / float(total[0]):.1%} |")
        return
    from public_data import asset

    print("| Habit | Cache | Look-ups | Saves |\n" + "| --- " * 4 + "|", flush=True)
    for habit in ("none", "no-diacritics"):
        # Each in a process of its own, so that the caches start empty.
        command = [sys.executable, __file__, asset("newstest"), habit]
        subprocess.run([*command, subprocess.check_output(command, text=True)], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
