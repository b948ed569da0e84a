"""Turn raw text into segmented sentences, for vectors, ELMo and distillation."""

import tarfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from ..formats.files import list_files, read_text, split_lines
from ..formats.running_text import split_passages
from ..text.normalize import normalize_word
from ..text.segmenter import Segmenter
from ..text.sentences import find_sentence_starts
from .assets import read_articles


def read_passages(path: Path) -> Iterator[str]:
    """Read a text file, a folder of them, or the Wikipedia archive."""
    for file in list_files(path):
        if ".tar" in file.suffixes and file.is_file() and tarfile.is_tarfile(file):
            for _, article in read_articles(file):
                lines = article.decode("utf-8").splitlines()
                yield from (line for line in lines if not line.startswith("=="))
        else:
            yield from split_passages(read_text(file))


def segment_passages(passages: Iterable[str]) -> Iterator[list[str]]:
    """Sentences of normalised words."""
    segmenter = Segmenter()
    for passage in passages:
        tokens = segmenter(passage)
        norms = [normalize_word(word) for word in tokens.words]
        for start, end in pairwise([0, *tokens.block_starts, len(norms)]):
            visible = [i for i in range(start, end) if norms[i]]
            words = [norms[i] for i in visible]
            spaced = [tokens.spaces[i] or i + 1 == end or not norms[i + 1] for i in visible]
            cuts = [0, *find_sentence_starts(words, spaced), len(words)]
            yield from (words[first:last] for first, last in pairwise(cuts) if words)


def format_segmented(words: Iterable[str]) -> str:
    """A line as word segmenters write it: `Sinh_viên đang học`."""
    return " ".join(word.replace(" ", "_") for word in words)


def read_segmented(path: Path) -> Iterator[list[str]]:
    normalize = lru_cache(maxsize=200_000)(normalize_word)
    for line in split_lines(read_text(path)):
        if words := list(filter(None, map(normalize, line.split()))):
            yield words
