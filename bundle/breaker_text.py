"""The sentences that the breaker learns from, by genre."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from breaker import Source
from run_ons import Sentence

from spacy_biaffine.io.reading import read_lines
from spacy_biaffine.text.normalize import normalize_word
from spacy_biaffine.text.segmenter import Segmenter
from spacy_biaffine.text.sentences.boundaries import ends_with_mark, find_sentence_starts
from spacy_biaffine.training.raw_text import read_all, read_except

# A longer part of a comment probably runs on, and nobody has marked where.
_LONGEST_COMMENT = 12
_NEIGHBOURS = 8


def _read(segmenter: Segmenter, text: str) -> Sentence:
    """As the sentencizer sees it: with what the restorer made of it."""
    tokens = segmenter(text)
    meant = (tokens.readings.get(i) or normalize_word(w) for i, w in enumerate(tokens.words))
    return list(filter(None, meant))


def _comments(segmenter: Segmenter, path: Path) -> Iterator[list[Sentence]]:
    for words in (_read(segmenter, line) for line in read_lines(path)):
        edges = [0, *find_sentence_starts(words, [True] * len(words)), len(words)]
        parts = (words[start:end] for start, end in pairwise(edges))
        if short := [p for p in parts if 1 < len(p) <= _LONGEST_COMMENT and p[0][0].isalpha()]:
            yield short


def _in_order(sentences: list[Sentence]) -> list[list[Sentence]]:
    whole = [words for words in sentences if len(words) > 2 and ends_with_mark(words)]
    return [whole[start : start + _NEIGHBOURS] for start in range(0, len(whole), _NEIGHBOURS)]


def _alone(sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    return [[words] for words in sentences if len(words) > 1]


def read_sources(
    segmenter: Segmenter, plain: Path, texts: Path, gold: Path, written: Path, exclude: list[Path]
) -> list[Source]:
    remarks = [
        [_read(segmenter, remark) for remark in line.split(" | ")]
        for path in sorted(written.glob("remarks/*.txt"))
        for line in filter(str.strip, read_lines(path))
    ]
    commands = (_read(segmenter, line) for line in read_lines(texts / "commands.txt"))
    return [
        Source(_in_order(read_except([plain / "text.txt"], exclude)), 0.39, is_informal=False),
        Source(_in_order(read_except([plain / "law.txt"], exclude)), 0.01, is_informal=False),
        Source(_in_order(read_except([gold], exclude)), 0.14, is_informal=False),
        Source(_alone(read_except([plain / "everyday.txt"], exclude)), 0.26, is_informal=True),
        Source(_alone(read_all(sorted(written.glob("*.txt")))), 0.01, is_informal=True),
        Source(_alone(commands), 0.03, is_informal=True),
        Source(
            list(_comments(segmenter, texts / "comments.txt")),
            0.04,
            is_informal=True,
            is_review=True,
        ),
        Source(remarks, 0.12, is_informal=True, is_review=True),
    ]
