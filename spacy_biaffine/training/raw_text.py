"""Turn raw text into segmented sentences, for vectors, ELMo and distillation."""

import tarfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from ..annotations.items import Passage, Rejected
from ..annotations.sentence import FORM
from ..errors import InputError
from ..io.inputs import Reader
from ..io.reading import OnRead, list_files, read_lines, total_size
from ..io.treebanks import read_treebank, suffix_of
from ..packaging.assets import read_articles
from ..progress import progress
from ..text.normalize import normalize_word, strip_diacritics


def read_passages(file: Path, reader: Reader, on_read: OnRead) -> Iterator[Passage]:
    """Read a file that `parse` would, or the Wikipedia archive."""
    if ".tar" in file.suffixes and file.is_file() and tarfile.is_tarfile(file):
        for name, article in read_articles(file, on_read):
            lines = article.decode("utf-8").splitlines()
            yield from (Passage(line, "text", name) for line in lines if line[:2] != "==")
        return
    for item in reader.read(file, on_read=on_read):
        if isinstance(item, Rejected):
            raise InputError(item.reason)
        yield item if isinstance(item, Passage) else Passage(item.text(), "lines", item.source)


def read_segmented(path: Path) -> Iterator[list[str]]:
    """The normalised words of each line, or of each sentence of a CoNLL-U file."""
    normalize = lru_cache(maxsize=200_000)(normalize_word)
    with progress(f"Reading {path.name}", total_size([path]), unit="bytes") as shown:
        lines = read_lines(path, on_read=shown.update)
        sentences: Iterable[list[str]] = map(str.split, lines)
        if suffix_of(str(path)) == ".conllu":
            sentences = ([row[FORM] for row in sentence.words] for sentence in read_treebank(path))
        for sentence in sentences:
            if words := list(filter(None, map(normalize, sentence))):
                yield words


@lru_cache(maxsize=200_000)
def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, strip_diacritics(normalize_word(word)).lower()))


def match_key(words: Iterable[str]) -> str:
    """Equal for sentences that differ only in spacing, punctuation, case or diacritics."""
    return "".join(map(_letters, words))


def read_all(paths: Iterable[Path]) -> list[list[str]]:
    """The sentences of segmented files or treebanks, or of folders of them."""
    return [words for path in paths for file in list_files(path) for words in read_segmented(file)]


def read_except(paths: Iterable[Path], held_out: Iterable[Path]) -> list[list[str]]:
    """The sentences of the segmented files that match none of those held out."""
    keys = set(map(match_key, read_all(held_out)))
    files = [file for path in paths for file in list_files(path)]
    sentences = [w for file in files for w in read_segmented(file) if match_key(w) not in keys]
    if files and not sentences:
        raise InputError(f"{files[0]}: no sentences to learn from.")
    return sentences
