"""Printing results and errors. Users' text stays text: a terminal obeys none of it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from kegcl._runtime.messages import shown_messages
from kegcl.errors import KegclError, printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")]


def show_lines(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(printable(line))


def show_json(content: Mapping[str, Any]) -> None:
    typer.echo(json.dumps(content, indent=2))


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Around a command's work, whose messages are also shown."""
    try:
        with shown_messages():
            yield
    except (KegclError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1) from None
