"""The `parse` command."""

import errno
import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..formats.files import STANDARD_STREAM, open_output
from ..formats.inputs import INPUT_FORMATS, read_input
from .options import add_command, add_encoding_option, add_model_options, load_model


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "parse", parse)
    parser.add_argument("files", nargs="*", metavar="FILE", help="default: standard input")
    parser.add_argument("--output", "-o", default=STANDARD_STREAM, metavar="PATH")
    parser.add_argument(
        "--input-format",
        choices=INPUT_FORMATS,
        help="running text, a sentence a line, pre-segmented lines, or CoNLL-U "
        "(default: CoNLL-U if it looks so, else text)",
    )
    parser.add_argument("--keep-tags", action="store_true", help="use a CoNLL-U file's own tags")
    add_encoding_option(parser)
    add_model_options(parser)


def parse(arguments: Namespace) -> None:
    """Parse text and write CoNLL-U."""
    files = arguments.files or [STANDARD_STREAM]
    for file in files:
        if file != STANDARD_STREAM and not Path(file).exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), file)
    items = (
        item
        for file in files
        for item in read_input(file, arguments.input_format, arguments.encoding)
    )
    with open_output(arguments.output) as output:
        from ..pipeline.annotating import annotate

        sentences = annotate(load_model(arguments), items, keep_tags=arguments.keep_tags)
        for number, sentence in enumerate(sentences, start=1):
            if sentence.metadata("sent_id") is None:
                sentence.comments.append(f"# sent_id = {number}")
            if sentence.metadata("text") is None:
                sentence.comments.append(f"# text = {sentence.text()}")
            output.write(str(sentence))
