"""Measure autograder beside its baselines, and print Markdown tables. docs/performance.md has the method.

python benchmarks/run.py                          every row, at full size
python benchmarks/run.py grade --students 100     one row, on a small class
python benchmarks/run.py scale --only print       a part of `scale`; --only may be repeated
"""

from __future__ import annotations

import compileall
import getpass
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import click
from classes import Setting
from commands import grade, gradescope, start_up
from first_version import first_version
from issuing import MOST_SECONDS, issuing_rows
from measuring import duration, hardware
from one_answer import one_answer
from rush import rush
from scale import scale
from scanning import scanning
from term import term
from typesetting import rebuild, typesetting

import autograder

ROWS = {
    "answer": one_answer,
    "grade": grade,
    "first-version": first_version,
    "gradescope": gradescope,
    "typeset": typesetting,
    "rebuild": rebuild,
    "start-up": start_up,
    "scale": scale,
    "term": term,
    "rush": rush,
    "scanning": scanning,
}
NAMES = (*ROWS, "issuing")
_CACHE = Path(tempfile.gettempdir()) / f"autograder-bench-{getpass.getuser()}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    click.echo(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")
    click.echo()


@click.command(help=__doc__.splitlines()[0], context_settings={"show_default": True})
@click.argument("rows", nargs=-1, type=click.Choice(NAMES))
@click.option("--students", type=click.IntRange(5), default=1000, help="`scale` also has ten times as many.")
@click.option("--worksheets", type=click.IntRange(1), default=100, help="How many to typeset.")
@click.option("--pages", type=click.IntRange(10, 2000), default=2000, help="How many to scan, after a tenth as many.")
@click.option("--variants", type=click.IntRange(1), default=20, help="How many to issue of each bank entry.")
@click.option("--repeats", type=click.IntRange(1), default=15, help="Runs of a quick command; `grade` has up to 3.")
@click.option(
    "--only", multiple=True, metavar="TEXT", help="In `scale`, only the commands and pages with this in their names."
)
@click.option("--fresh", is_flag=True, help=f"Build the shared class again. It is kept in {_CACHE}.")
def main(
    rows: Sequence[str],
    students: int,
    worksheets: int,
    pages: int,
    variants: int,
    repeats: int,
    only: tuple[str, ...],
    fresh: bool,
) -> None:
    rows, start, load = rows or NAMES, time.perf_counter(), os.getloadavg()[0]
    if fresh:
        shutil.rmtree(_CACHE, ignore_errors=True)
    compileall.compile_dir(Path(autograder.__file__).parent, quiet=1)  # as pip has done for sympy
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(students, worksheets, pages, repeats, _CACHE, Path(scratch), only)
        if chosen := [row for name, row in ROWS.items() if name in rows]:
            cells = (
                (
                    line.work,
                    line.ours,
                    line.beside,
                    line.result,
                    line.reach,
                    line.reach and ("yes" if line.met else "**no**"),
                )
                for row in chosen
                for line in row(setting)
            )
            print_table(("work", "autograder", "beside", "result", "aim", "met"), cells)
    if "issuing" in rows:
        header = ("bank entry", f"processor time a variant, mean of {variants}", f"under {duration(MOST_SECONDS)}")
        print_table(header, issuing_rows(variants))
    click.echo(
        f"{hardware()}, sympy {version('sympy')}. The load average was {load:.2f} before the run and "
        f"{os.getloadavg()[0]:.2f} at its end. It took {duration(time.perf_counter() - start)}."
    )


if __name__ == "__main__":
    main()
