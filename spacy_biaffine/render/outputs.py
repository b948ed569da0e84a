"""The output formats of `parse` and `convert`."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from ..annotations.items import NUMBER, Parsed
from ..annotations.sentence import Sentence
from ..errors import InputError
from ..io import sdp
from ..io.penn import COMMENT
from ..io.treebanks import recognise
from ..io.writing import check_outputs, open_output
from . import html_page
from .json_lines import dump_line, format_document
from .rows import OTHER_ROWS, WORD_ROWS, row_lines
from .sentence_ids import SentenceIds
from .spreadsheets import dump_cells, write_delimited
from .suffixes import check_suffix
from .terminal_tree import draw_tree
from .xlsx import write_xlsx

Render = Callable[[Parsed], Iterator[str]]


def _write_texts(output: IO[str], texts: Iterable[str]) -> None:
    for text in texts:
        output.write(text)


@dataclass(frozen=True)
class OutputFormat:
    suffix: str
    # One text for each sentence or document. NUMBER in it stands for its place in the output.
    render: Render
    header: str = ""
    footer: str = ""
    write_texts: Callable[[Any, Iterable[str]], None] = _write_texts
    needs_probabilities: bool = False
    # Whether a record without words still shows in it.
    keeps_empty_records: bool = False
    has_ids: bool = False
    # What it renders for each `--rows` but words.
    render_rows: dict[str, Render] = field(default_factory=dict)

    def write(
        self,
        output: IO[str],
        texts: Iterable[str],
        first_number: int = 1,
        ids: SentenceIds | None = None,
    ) -> None:
        """`ids` has those of the files before this one."""
        numbered: Iterable[str]
        numbered = (t.replace(NUMBER, str(n)) for n, t in enumerate(texts, start=first_number))
        if self.has_ids:
            numbered = map((ids or SentenceIds()).distinct, numbered)
        self.write_texts(output, itertools.chain([self.header], numbered, [self.footer]))


def _each(render: Callable[[Sentence], str]) -> Render:
    return lambda parsed: map(render, parsed.sentences)


def _conllu(parsed: Parsed) -> Iterator[str]:
    passage = parsed.passage
    for index, sentence in enumerate(parsed.sentences):
        if passage and not index and passage.fields is not None:
            sentence.comments[:0] = ["# newdoc", f"# fields = {dump_line(passage.other_fields)}"]
        elif passage and not index and passage.document:
            sentence.comments.insert(0, f"# newdoc id = {' '.join(passage.document.split())}")
        if sentence.metadata("sent_id") is None:
            sentence.comments.append(f"# sent_id = {NUMBER}")
        if sentence.metadata("text") is None:
            sentence.comments.append(f"# text = {sentence.text()}")
        yield str(sentence)


def _sdp(frames: bool) -> Render:
    return _each(lambda s: sdp.format_sdp(s, s.metadata("sent_id") or NUMBER, frames=frames))


def _brackets(sentence: Sentence) -> str:
    if (brackets := sentence.metadata(COMMENT)) is None:
        raise InputError(f"{sentence.source}:{sentence.first_line}: the sentence has no brackets.")
    return f"{brackets}\n"


_of_rows = partial(OutputFormat, needs_probabilities=True, keeps_empty_records=True)
_lines: dict[str, Render] = {
    name: partial(row_lines, kind, dump_line) for name, kind in OTHER_ROWS.items()
}
_table = partial(
    _of_rows,
    render=partial(row_lines, WORD_ROWS, dump_cells),
    render_rows={name: partial(row_lines, kind, dump_cells) for name, kind in OTHER_ROWS.items()},
)
OUTPUT_FORMATS = {
    "conllu": OutputFormat(".conllu", _conllu, has_ids=True),
    "json": OutputFormat(".jsonl", lambda p: iter([format_document(p)]), keeps_empty_records=True),
    "tree": OutputFormat(".txt", _each(draw_tree), needs_probabilities=True),
    "html": OutputFormat(
        ".html",
        _each(html_page.draw_figure),
        html_page.HEADER,
        html_page.FOOTER,
        needs_probabilities=True,
    ),
    **{
        name: _of_rows(".jsonl", lines, render_rows={name: lines}) for name, lines in _lines.items()
    },
    "csv": _table(".csv", write_texts=partial(write_delimited, ",")),
    "tsv": _table(".tsv", write_texts=partial(write_delimited, "\t")),
    "xlsx": _table(".xlsx", write_texts=write_xlsx),
    "sdp": OutputFormat(".sdp", _sdp(frames=True), f"{sdp.HEADER}\n"),
    "sdp2014": OutputFormat(".sdp", _sdp(frames=False)),
    "brackets": OutputFormat(".ptb", _each(_brackets)),
}


def write_treebanks(parts: Sequence[tuple[Path, list[Sentence]]]) -> None:
    """Each in the format that its suffix names, or else as CoNLL-U. All are written, or none."""
    check_outputs([path for path, _ in parts], make_folders=True)
    with ExitStack() as stack:
        for path, sentences in parts:
            check_suffix(str(path), ["conllu", "sdp", "brackets"], "a treebank")
            name = recognise(path.name, "", is_treebank=True)
            if name == "sdp" and all(sentence.format == "sdp2014" for sentence in sentences):
                name = "sdp2014"
            output_format = OUTPUT_FORMATS[name or "conllu"]
            # `parse` adds comments to CoNLL-U, but a treebank stays as it is.
            render = _each(str) if name in (None, "conllu") else output_format.render
            file = stack.enter_context(open_output(path, make_folders=True))
            output_format.write(file, render(Parsed(None, sentences, None)))
