"""What an output's name promises about its format."""

import mimetypes
from collections.abc import Collection

from ..errors import InputError
from ..io.markup import FOREIGN_SUFFIXES
from ..io.treebanks import suffix_of

# The formats that a suffix may hold. The first is the one that it chooses.
FORMATS = {
    **dict.fromkeys([".conllu", ".conll", ".conllx"], ("conllu",)),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], ("json", "clauses", "entities")),
    **dict.fromkeys([".html", ".htm"], ("html",)),
    **dict.fromkeys([".ptb", ".mrg", ".penn", ".fid"], ("brackets",)),
    **dict.fromkeys([".tsv", ".tab"], ("tsv",)),
    ".csv": ("csv",),
    ".xlsx": ("xlsx",),
    ".sdp": ("sdp", "sdp2014"),
}
# These promise nothing but text.
_PLAIN = ("", ".txt", ".text", ".out")
_ARCHIVES = (".7z", ".rar", ".tgz", ".lz4", ".lzma", ".br", ".xlsm", ".spacy")


def check_suffix(output: str, formats: Collection[str], content: str) -> None:
    """Refuse a name that promises something else than one of these `formats`."""
    suffix = suffix_of(output)
    is_known = suffix in (
        *FORMATS,
        *FOREIGN_SUFFIXES,
        *_ARCHIVES,
        *mimetypes.MimeTypes().types_map[1],
    )
    if is_known and suffix not in _PLAIN and not set(FORMATS.get(suffix, ())) & set(formats):
        raise InputError(
            f"{output}: this would hold {content}, not {suffix}. Give it another name."
        )


def choose_format(output: str, asked: str | None) -> str | None:
    """None leaves the choice to the input and the model."""
    suffix = suffix_of(output)
    if asked:
        check_suffix(output, [asked], f"--format {asked}")
        return asked
    if suffix not in (*FORMATS, *_PLAIN):
        raise InputError(
            f"{output}: no format has the suffix {suffix}. Use one of {' '.join(FORMATS)}."
        )
    return FORMATS.get(suffix, [None])[0]
