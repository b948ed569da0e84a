"""How a function becomes a command."""

import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import typer
from typer.core import TyperCommand

from ..errors import InputWarning
from ..io.reading import STANDARD_STREAM
from ..text.controls import visible


def say(*lines: object) -> None:
    for line in lines:
        print(visible(str(line)), flush=True)


def tell(message: str) -> None:
    """One line on standard error."""
    print(visible(message).replace("\n", "\\n"), file=sys.stderr)


def without_quotes(arguments: Iterable[str]) -> list[str]:
    """On Windows, weasel leaves a workflow's quotes on its arguments. No path there has any."""
    if sys.platform != "win32":
        return list(arguments)
    return [re.sub(r'^"([^"]*)"$', r"\1", argument) for argument in arguments]


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Read `--by a b` as `--by a --by b`, which is the only way that typer has."""
        flags = {flag for option in self.params if option.multiple for flag in option.opts}
        spread: list[str] = []
        flag, is_first = None, False
        for index, argument in enumerate(args):
            if argument.startswith("-") and argument != STANDARD_STREAM:
                spread += [""] * is_first
                flag, is_first = (argument, True) if argument in flags else (None, False)
                if argument == "--":
                    return super().parse_args(ctx, spread + args[index:])
            else:
                spread += [flag] if flag and not is_first else []
                is_first = False
            spread.append(argument)
        return super().parse_args(ctx, spread + [""] * is_first)

    def invoke(self, ctx: Any) -> None:
        try:
            with warnings.catch_warnings(action="always", category=InputWarning):
                warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
                status = super().invoke(ctx)
        except KeyboardInterrupt:
            status = 128 + signal.SIGINT
        except BrokenPipeError:
            # Python flushes standard output once more when it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status = 141
        raise typer.Exit(status or 0)


def new_app(**options: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        **options,
    )


def add_command(app: typer.Typer, name: str, function: Callable, **settings: bool) -> None:
    app.command(name, cls=_Command, context_settings=settings)(function)
