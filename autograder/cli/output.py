"""What commands print. Results go to standard output; warnings and progress go to standard error."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console

_WARNINGS_SHOWN = 20
_REFRESH_SECONDS = 0.1
_CONTROLS = dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)), "?")


def printable(text: str) -> str:
    """Replace control characters, so that a student's words or file name cannot steer the terminal."""
    return text.translate(_CONTROLS)


def console() -> Console:
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def json_line(value: Any) -> str:
    return json.dumps(value, allow_nan=False) + "\n"


def print_json(value: Any) -> None:
    sys.stdout.write(json_line(value))


def print_lines(values: Iterable[Any]) -> None:
    """Print each value as a line of JSON."""
    sys.stdout.writelines(map(json_line, values))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[str] = ()) -> None:
    """Print a line for each row, never wrapped or cut, so that a name can be copied or found with grep."""
    from rich.cells import cell_len

    lines = [[printable(" ".join(cell.split())) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        padding = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            pad + cell if name in right else cell + pad for name, cell, pad in zip(header, line, padding, strict=True)
        )
        click.secho("  " + "  ".join(cells).rstrip(), bold=True if number == 0 else None)


def print_places(places: Sequence[tuple[object, str]]) -> None:
    """Print paths or commands, each with what it is for."""
    width = max(len(str(place)) for place, _ in places)
    for place, purpose in places:
        click.echo(f"  {click.style(str(place).ljust(width), fg='cyan')}  {purpose}")


def heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def section(title: str, lines: Sequence[str]) -> None:
    """Print lines under a heading, or nothing if there are none."""
    if lines:
        heading(title)
        for line in lines:
            click.echo(f"  {printable(line)}")


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings[:_WARNINGS_SHOWN]:
        click.echo(f"{click.style('Warning:', fg='yellow')} {printable(warning)}", err=True)
    if len(warnings) > _WARNINGS_SHOWN:
        click.echo(f"... and {len(warnings) - _WARNINGS_SHOWN} more warnings.", err=True)


def command_line(*words: object) -> str:
    """An autograder command that can be pasted into this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["autograder", *map(str, words)])


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each task, shown only on a terminal and cleared at the end."""
    if not sys.stderr.isatty():
        yield lambda task, done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    tasks: dict[str, progress.TaskID] = {}
    drawn_at = 0.0
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bars:

        def report(task: str, done: int, total: int) -> None:
            nonlocal drawn_at
            if task not in tasks:
                tasks[task] = bars.add_task(task)
            bars.update(tasks[task], completed=done, total=total)
            if done in (0, total) or time.monotonic() - drawn_at > _REFRESH_SECONDS:
                bars.refresh()
                drawn_at = time.monotonic()

        yield report
