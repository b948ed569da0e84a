"""Turn the answers to a sheet of sentences into a stand-off file, which holds no text.

sheet     17<tab>news<tab>Ông Lê Văn Tư về tỉnh Long An.
answers   17 PER=Lê Văn Tư; LOC=tỉnh Long An
          18 -
"""

import re
from pathlib import Path

from entity_labels import LABELS, Span, format_row
from entity_sources import normalise

from spacy_biaffine.cli.commands import tell
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.errors import InputError
from spacy_biaffine.io.reading import read_lines
from spacy_biaffine.io.writing import check_outputs, open_output

_SKIP = "SKIP"


def _occurrences(string: str, text: str) -> list[tuple[int, int]]:
    """Those that neither start nor end inside a syllable."""
    before = r"(?<![^\W_])" if string[0].isalnum() else ""
    after = r"(?![^\W_])" if string[-1].isalnum() else ""
    return [
        match.span(1) for match in re.finditer(f"{before}(?=({re.escape(string)}){after})", text)
    ]


def find_spans(text: str, answer: str) -> list[Span]:
    """Each string is sought after the one before it. Those marked SKIP are among the results."""
    spans: list[Span] = []
    for item in [] if answer == "-" else re.split(r";\s*(?=\w+\s*=)", answer.rstrip(";")):
        label, _, string = map(str.strip, item.partition("="))
        if not string:
            raise InputError(f"expected LABEL=string or -, not {item!r}.")
        if label not in (*LABELS, _SKIP):
            raise InputError(f"the label {label!r} is not one of {', '.join(LABELS)}.")
        if not (found := _occurrences(string, text)):
            raise InputError(f"{string!r} is not found as whole syllables in: {text}")
        if not (later := [span for span in found if not spans or span[0] >= spans[-1][1]]):
            raise InputError(f"{string!r} overlaps or precedes the string before it in: {text}")
        spans.append((*later[0], label))
    return spans


def unlabelled_repeats(text: str, spans: list[Span]) -> list[str]:
    strings = dict.fromkeys(text[start:end] for start, end, label in spans if label != _SKIP)
    return [
        string
        for string in strings
        for start, end in _occurrences(string, text)
        if not any(start < span[1] and span[0] < end for span in spans)
    ]


def _read_numbered(path: Path) -> dict[int, str]:
    lines: dict[int, str] = {}
    for place, line in enumerate(map(normalise, read_lines(path)), 1):
        if not line:
            continue
        number, _, rest = line.partition(" ")
        if not number.isdecimal():
            raise InputError(f"{path}:{place}: the line must start with a sentence's number.")
        if int(number) in lines:
            raise InputError(f"{path}:{place}: sentence {number} is given twice.")
        lines[int(number)] = rest
    return lines


def main(sheet: Path, answers: Path, output: Path) -> None:
    check_outputs([output], inputs=[sheet, answers], make_folders=True)
    sentences, given = _read_numbered(sheet), _read_numbered(answers)
    rows, faults = [], []
    if missing := sorted(sentences.keys() - given.keys()):
        faults.append(f"no answer for {', '.join(map(str, missing))}.")
    for number, answer in sorted(given.items()):
        if number not in sentences:
            faults.append(f"{number}: the sheet has no such sentence.")
            continue
        source, _, text = sentences[number].partition(" ")
        try:
            spans = find_spans(text, answer)
        except InputError as error:
            faults.append(f"{number}: {error}")
            continue
        for string in unlabelled_repeats(text, spans):
            tell(f"Warning: {number}: {string!r} also occurs without a label in: {text}")
        rows.append(format_row(source, text, [span for span in spans if span[2] != _SKIP]))
    for fault in faults:
        tell(f"Error: {fault}")
    if faults:
        raise InputError(f"{answers}: nothing was written. Correct the errors, and run again.")
    with open_output(output, make_folders=True) as file:
        file.writelines(rows)


if __name__ == "__main__":
    run_script(main)
