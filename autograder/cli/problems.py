"""Commands for one problem at a time: `list`, `solve` and `generate`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.core.errors import InputError

if TYPE_CHECKING:
    from autograder.bank import Source
    from autograder.core.problem.model import Problem

_PAGES = (".html", ".pdf", ".tex", ".txt")


def _files(help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    repeated = f"{help} May be repeated."
    return click.option("-o", "--out", "files", type=options.PATH, multiple=True, metavar="FILE", help=repeated)


@click.command("list")
@click.argument("words", nargs=-1)
@options.as_json
def list_problems(words: tuple[str, ...], as_json: bool) -> None:
    """List the bank's problems and ready assignments, or search them.

    With WORDS, list only the entries that match them all, by name, title, topic or subject. Use a name in an
    assignment, or with solve, generate and check. A random entry gives each student their own data, and a fixed
    one is the same for everyone. The ready assignments come last; --json lists only the problems.

    \b
    Examples:
      autograder list
      autograder list svm kernel
      autograder list homework
    """
    from autograder import api
    from autograder.bank.assignment import ready_assignments
    from autograder.bank.source import bank_sources
    from autograder.files.text import read_toml
    from autograder.practice.topics import matches, search, topics_of

    sought = " ".join(words)
    if as_json:
        output.print_lines(api.list_problems(sought))
        return
    topics = search(topics_of(bank_sources()), sought)
    titles = {name: read_toml(path)["title"] for name, path in ready_assignments().items()}
    ready = [name for name, title in titles.items() if matches(sought, name, title, "ready assignment")]
    if not topics and not ready:
        click.echo(f"No problem matches {sought!r}. Try other words, or run `autograder list` to see them all.")
        return
    width = max(map(len, [*ready, *(entry.name for topic in topics for entry in topic.entries)]))
    for subject, its_topics in groupby(topics, lambda topic: topic.subject):
        click.secho(subject, bold=True)
        for entry in (entry for topic in its_topics for entry in topic.entries):
            click.echo(f"  {entry.name:{width}}  {'random' if entry.random else 'fixed':6}  {entry.title}")
        click.echo()
    if ready:
        click.secho("Ready assignments, for handout, build and exam", bold=True)
    for name in sorted(ready, key=lambda name: not name[-1].isdigit()):  # the weekly series first
        click.echo(f"  {name:{width}}  {titles[name]}")


@click.command()
@options.problem
@options.seed
@click.option("--count", type=click.IntRange(min=1), default=1, metavar="K", help="Solve K seeds, from N up.")
@options.as_json
@_files("Write the solution as .html, .pdf or .tex, or the key as .txt.")
def solve(problem: str, seed: int, count: int, as_json: bool, files: tuple[Path, ...]) -> None:
    """Show a problem's worked solution.

    PROBLEM is a name from `autograder list`, or a problem file.

    \b
    Examples:
      autograder solve split-table --seed 7
      autograder solve my-problem.toml -o solution.pdf
      autograder solve gradient-step --count 100 --json
    """
    from autograder.bank import load_problem
    from autograder.core.marking.key import solution_json

    if files and count > 1:
        raise click.UsageError("-o writes one variant. Choose it with --seed, and leave out --count.")
    _check_outputs(files, _PAGES)
    source = load_problem(problem)
    # A bar would be drawn over the results if both went to the terminal.
    with output.progress_bars() if count > 1 and not sys.stdout.isatty() else nullcontext() as progress:
        for done, each in enumerate(range(seed, seed + count), 1):
            issued = source.issue(each)
            _write(files, source, issued, each, solution=True)
            if as_json:
                output.print_json(solution_json(issued, each))
            else:
                if not files:
                    _show_solution(issued, f"Seed {each}" if count > 1 else "")
                output.warn(issued.warnings)
            if progress:
                progress("Solving", done, count)


@click.command()
@options.problem
@options.seed
@_files("Write the problem file as .toml, a worksheet as .html, .pdf or .tex, or a blank answer file as .txt.")
def generate(problem: str, seed: int, files: tuple[Path, ...]) -> None:
    """Draw one variant, as a problem file or a worksheet.

    PROBLEM is a name from `autograder list`, or a problem file. The problem file that this prints has fixed data:
    edit it to set a problem of your own.

    \b
    Examples:
      autograder generate svm-alphas --seed 3 > my-problem.toml
      autograder generate split-table --seed 7 -o worksheet.html -o answers.txt
    """
    from autograder.bank import load_problem

    _check_outputs(files, (".toml", *_PAGES))
    source = load_problem(problem)
    issued = source.issue(seed)
    _write(files, source, issued, seed, solution=False)
    if not files:
        click.echo(source.problem_file(issued), nl=False)
    output.warn(issued.warnings)


def _show_solution(problem: Problem, rule: str) -> None:
    from autograder.render.terminal import show_problem

    console = output.console()
    if rule:
        console.rule(rule)
    show_problem(problem, console, solution=True)


def _check_outputs(files: Sequence[Path], suffixes: Sequence[str]) -> None:
    for path in files:
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: the name says what to write, so end it with one of {', '.join(suffixes)}.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}. Make it first.")
        # These two kinds are edited by hand.
        if path.suffix.lower() in (".toml", ".txt") and path.exists():
            raise InputError(f"{path} already exists, and may hold someone's work. Remove it, or give another name.")


def _write(files: Sequence[Path], source: Source, problem: Problem, seed: int, *, solution: bool) -> None:
    from autograder.practice.lone_problem import as_sheet, write_page

    for path in files:
        if path.suffix.lower() == ".toml":
            path.write_text(source.problem_file(problem), encoding="utf-8")
        else:
            output.warn(write_page(as_sheet(problem, seed if source.random else None), path, solution=solution))
        click.echo(f"Wrote {path}", err=True)
