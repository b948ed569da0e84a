"""Recognise documents whose markup would be parsed as if it were words."""

import re

from ..errors import InputError
from .treebanks import suffix_of

_SAVE = "Save it as plain text"
# The kind, its suffixes, how it starts, and the remedy.
_KINDS = [
    ("a Word document", ".docx .doc .odt", None, _SAVE),
    (
        "a spreadsheet that is not .xlsx",
        ".xls .ods .xlsb .numbers",
        None,
        "Save it as .xlsx or CSV",
    ),
    ("a presentation or an e-book", ".pptx .ppt .odp .epub", None, _SAVE),
    ("a Parquet table", ".parquet", None, "Save it as CSV"),
    ("RTF", ".rtf", r"\{\\rtf", _SAVE),
    (
        "HTML",
        ".html .htm .xhtml .mht .mhtml",
        r"(<!--.{0,2000}?-->\s*)?<(!doctype html|html|head|body|meta)\b",
        "Extract its text, for example with `pandoc -t plain`",
    ),
    ("XML", ".xml .tei .tmx .rss", r"<\?xml|<!doctype ", "Extract its text first"),
    (
        "a subtitle file",
        ".srt .vtt .ass .ssa .sbv",
        r"WEBVTT|\[Script Info\]|(\d+\s*\n)?\d+:\d\d:\d\d[.,]\d+ ?(-->|,\d)",
        "Export its text without the times",
    ),
    ("LaTeX", ".tex", r"\\documentclass", "Extract its text, for example with `pandoc -t plain`"),
    ("an e-mail message", ".eml .mbox", None, _SAVE),
]
FOREIGN_SUFFIXES = [suffix for _, suffixes, _, _ in _KINDS for suffix in suffixes.split()]
_OPENING_TAG = re.compile(r"<[a-z][\w:-]*(\s[^<>]*)?>", re.IGNORECASE)


def _refusal(name: str, kind: str, remedy: str) -> InputError:
    return InputError(f"{name}: this is {kind}. {remedy}.")


def refuse_by_suffix(name: str) -> None:
    for kind, suffixes, start, remedy in _KINDS:
        if suffix_of(name) in suffixes.split():
            raise _refusal(name, kind, _or_force(remedy) if start else remedy)


def refuse_by_content(name: str, head: str) -> None:
    head = head.strip()
    for kind, _, start, remedy in _KINDS:
        if start and re.match(start, head, re.IGNORECASE | re.DOTALL):
            raise _refusal(name, kind, _or_force(remedy))
    if _OPENING_TAG.match(head) and head.count("</") > (0 if head.endswith(">") else 2):
        raise _refusal(name, "HTML or XML", _or_force("Extract its text first"))


def _or_force(remedy: str) -> str:
    return f"{remedy}, or parse it as it is with --input-format text"
