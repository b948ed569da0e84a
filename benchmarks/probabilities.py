"""The share of the bundled pipeline's time that goes to `token._.arc_prob`.

The work is timed where it happens, since whole runs differ by more than it costs. Run it with
OMP_NUM_THREADS=1.
"""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from measure import timed
from public_data import asset

import spacy_biaffine
from spacy_biaffine.tasks.trees import decoding, task

# The softmax of the labels is counted too, though UD's rules would need it anyway.
PARTS = [(decoding, "softmax_rows"), (task, "calibrate"), (task, "set_probabilities")]


def main() -> None:
    news = asset("news")
    lines = news.read_text(encoding="utf-8").splitlines()
    texts = [" ".join(lines[i : i + 10]) for i in range(0, len(lines), 10)]
    nlp = spacy_biaffine.load()
    nlp("Xin chào các bạn.")
    seconds = {name: 0.0 for _, name in PARTS}

    def watched(owner: Any, name: str) -> Any:
        function = getattr(owner, name)

        def call(*arguments: Any, **options: Any) -> Any:
            elapsed, result = timed(lambda: function(*arguments, **options))
            seconds[name] += elapsed
            return result

        return patch.object(owner, name, call)

    with ExitStack() as stack:
        for part in PARTS:
            stack.enter_context(watched(*part))
        total, _ = timed(list, nlp.pipe(texts))
    for name, part_seconds in [*seconds.items(), ("all", sum(seconds.values()))]:
        print(f"{name}: {part_seconds / total:.1%}")


if __name__ == "__main__":
    main()
