"""Word boundaries alone: our tokenizer beside pyvi and underthesea, in F1 and speed.

Each gets one sentence at a time, typed as people type. Run it with OMP_NUM_THREADS=1.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise

from measure import timed
from public_data import asset
from pyvi import ViTokenizer
from underthesea import word_tokenize

import spacy_biaffine
from spacy_biaffine.text.normalize import normalize_word
from spacy_biaffine.text.sentences.typing_style import typed_spaces
from spacy_biaffine.training.raw_text import read_segmented

SYSTEMS: dict[str, Callable[[str], list[str]]] = {
    "Ours": lambda text: sum(spacy_biaffine.segment(text), []),
    "pyvi": lambda text: ViTokenizer.tokenize(text).split(),
    "underthesea": lambda text: word_tokenize(text, use_token_normalize=False),
}


def spans(words: list[str]) -> set[tuple[int, int]]:
    sizes = (len(word.replace(" ", "").replace("_", "")) for word in words)
    return set(pairwise(accumulate(sizes, initial=0)))


def f1(segment: Callable[[str], list[str]], sentences: list[list[str]]) -> float:
    right = total = 0
    for words in sentences:
        text = "".join(w + " " * space for w, space in zip(words, typed_spaces(words), strict=True))
        gold, found = spans(words), spans(segment(text))
        right, total = right + 2 * len(gold & found), total + len(gold) + len(found)
    return 100 * right / total


def main() -> None:
    blocks = asset("data_vie-token").read_text(encoding="utf-8-sig").split("<EOS>")[:-1]
    sets = {
        "VTB test": list(read_segmented(asset("ud-test"))),
        "Everyday": list(read_segmented(asset("NewTest"))),
        # Each block is a number, then a word on each line.
        "TALPCo": [list(map(normalize_word, block.strip().split("\n")[1:])) for block in blocks],
    }
    lines = asset("newstest").read_text(encoding="utf-8").splitlines()
    texts = [" ".join(lines[start : start + 10]) for start in range(0, len(lines), 10)]
    words = sum(len(SYSTEMS["pyvi"](text)) for text in texts)
    print(f"| System | {' | '.join(sets)} | Words/s |\n" + "| --- " * 5 + "|")
    for name, segment in SYSTEMS.items():
        segment("Xin chào các bạn.")
        seconds, _ = timed(list, map(segment, texts))
        scores = " | ".join(f"{f1(segment, sentences):.2f}" for sentences in sets.values())
        print(f"| {name} | {scores} | {words / seconds:,.0f} |")


if __name__ == "__main__":
    main()
