"""What a command prints: words for people and, with --json, JSON Lines for scripts."""

import sys
from collections.abc import Callable
from typing import Any, TextIO, TypeVar

import click
import msgspec

from couchlink.system.text import printable

F = TypeVar("F", bound=Callable[..., Any])


class Output:
    def __init__(self, json: bool) -> None:
        self.json = json
        self.words: TextIO = sys.stderr if json else sys.stdout

    def say(self, text: str) -> None:
        """One line for people. Nothing in it can act on the terminal, or fail on its code page."""
        encoding = self.words.encoding or "utf-8"
        print(printable(text).encode(encoding, "replace").decode(encoding), file=self.words, flush=True)

    def data(self, record: object) -> None:
        """One line for scripts, if they asked for it."""
        if self.json:
            sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")
            sys.stdout.buffer.flush()


def with_output(command: F) -> F:
    """Adds --json, and passes the command an `output`."""
    return click.option(
        "--json",
        "output",
        is_flag=True,
        callback=lambda _context, _option, json: Output(json),
        help="Print JSON Lines; words for people go to standard error.",
    )(command)
