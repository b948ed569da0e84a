"""The output formats of `parse`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from . import html_page, sdp
from .conllu import Sentence
from .json_lines import dump_line, format_document
from .parsed import NUMBER, Parsed
from .penn import COMMENT
from .terminal_tree import draw_tree


@dataclass(frozen=True)
class OutputFormat:
    suffix: str
    # One text for each sentence or document. NUMBER in it stands for its place in the output.
    render: Callable[[Parsed], Iterator[str]]
    header: str = ""
    footer: str = ""


def _each(render: Callable[[Sentence], str]) -> Callable[[Parsed], Iterator[str]]:
    return lambda parsed: map(render, parsed.sentences)


def _conllu(parsed: Parsed) -> Iterator[str]:
    passage = parsed.passage
    for index, sentence in enumerate(parsed.sentences):
        if passage and not index and passage.fields is not None:
            others = {key: value for key, value in passage.fields.items() if value != passage.text}
            sentence.comments[:0] = ["# newdoc", f"# fields = {dump_line(others)}"]
        elif passage and not index and passage.document:
            sentence.comments.insert(0, f"# newdoc id = {' '.join(passage.document.split())}")
        if sentence.metadata("sent_id") is None:
            sentence.comments.append(f"# sent_id = {NUMBER}")
        if sentence.metadata("text") is None:
            sentence.comments.append(f"# text = {sentence.text()}")
        yield str(sentence)


def _sdp(frames: bool) -> Callable[[Parsed], Iterator[str]]:
    return _each(lambda s: sdp.format_sdp(s, s.metadata("sent_id") or NUMBER, frames=frames))


OUTPUT_FORMATS = {
    "conllu": OutputFormat(".conllu", _conllu),
    "json": OutputFormat(".jsonl", lambda parsed: iter([format_document(parsed)])),
    "tree": OutputFormat(".txt", _each(draw_tree)),
    "html": OutputFormat(".html", _each(html_page.draw_figure), html_page.HEADER, html_page.FOOTER),
    "sdp": OutputFormat(".sdp", _sdp(frames=True), f"{sdp.HEADER}\n"),
    "sdp2014": OutputFormat(".sdp", _sdp(frames=False)),
    "brackets": OutputFormat(".ptb", _each(lambda sentence: f"{sentence.metadata(COMMENT)}\n")),
}
