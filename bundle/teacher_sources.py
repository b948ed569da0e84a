"""The texts that the teacher's labels may stand on.

Labels find their text by its checksum, so a change to what a source yields loses them. For that
reason nothing here uses the package's tokenizer or sentence splitter.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from entity_sources import split_paragraph
from tree_notation import tidy

from spacy_biaffine.annotations.sentence import FORM, STYLE
from spacy_biaffine.io.inputs import Reader
from spacy_biaffine.io.reading import list_files, read_lines
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.text.segmenting import format_segmented
from spacy_biaffine.training.raw_text import read_passages

SOURCES = "text", "everyday", "commands", "comments", "law", "written", "marked", "restyled"
# Each text of these is one sentence, with a space between words and `_` between syllables.
SEGMENTED = "marked", "restyled"


def _lines(paths: Iterable[Path]) -> Iterator[str]:
    return (line for path in sorted(paths) for line in read_lines(path))


@dataclass
class Texts:
    # Much raw text, the folder of smaller texts, the model-written ones, and the gold trees.
    text: Path
    smaller: Path
    written: Path
    gold: Path

    def read(self, source: str) -> Iterator[str]:
        return filter(None, map(tidy, self._read(source)))

    def _read(self, source: str) -> Iterable[str]:
        match source:
            case "text":
                files, reader = list_files(self.text), Reader()
                passages = (
                    p for file in files for p in read_passages(file, reader, lambda _: None)
                )
                return (part for passage in passages for part in split_paragraph(passage.text))
            case "written":
                lines = _lines(self.written.glob("*/*.txt"))
                return (remark for line in lines for remark in line.split(" | "))
            case "marked":
                return _lines(self.written.glob("*.txt"))
            case "restyled":
                # The small pipeline reads no style, so the teacher redoes the gold of the others.
                others = (s for s in read_treebank(self.gold) if s.metadata(STYLE))
                return (format_segmented(row[FORM] for row in s.words) for s in others)
            case _:
                return _lines([self.smaller / f"{source}.txt"])
