"""The `practice` command, with which a student checks their own work in the terminal."""

import io
import sys
from contextlib import suppress

import click

from autograder.cli.output import console, printable, warn


@click.command()
@click.argument("problem", required=False)
@click.option("--seed", type=int, metavar="N", help="Which variant to start with.  [default: a fresh one]")
def practice(problem: str | None, seed: int | None) -> None:
    """Practise here in the terminal, a step at a time, with hints.

    PROBLEM is a bank name, or a family in this folder's `families`; without one you choose a topic.

    \b
      autograder practice
      autograder practice split-table --seed 7
    """
    from autograder.practice.library import Library
    from autograder.practice.progress import usual_file
    from autograder.practice.screen import Screen
    from autograder.practice.session import Session

    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  # gives `input` arrow keys and history, where there is one
    elif isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # piped answers are a file, whatever the locale
    library = Library()
    warn(library.warnings)
    try:
        Session(library, Screen(console()), usual_file(), _ask).run(problem, seed)
    except (EOFError, KeyboardInterrupt):
        click.echo()


def _ask(prompt: str) -> str:
    typed = printable(input(prompt))
    if not sys.stdin.isatty():
        click.echo(typed)
    return typed
