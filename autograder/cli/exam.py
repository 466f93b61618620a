"""The `exam` command, which prints versions of a paper exam."""

from pathlib import Path
from typing import Literal

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted


@click.command()
@click.argument("assignment")
@click.option("--out", type=options.PATH, required=True, metavar="FOLDER", help="The folder to make, or to add to.")
@click.option(
    "--versions", type=click.IntRange(1, 6), metavar="N", help="How many; 1 is a common sheet.  [default: 4, A to D]"
)
@click.option("--paper", type=click.Choice(["letter", "a4"], case_sensitive=False), help="In place of the file's own.")
@click.option("--large-print", is_flag=True, help="17 point type, with larger figures and boxes.")
@options.no_pdf
def exam(
    assignment: str,
    out: Path,
    versions: int | None,
    paper: Literal["letter", "a4"] | None,
    large_print: bool,
    no_pdf: bool,
) -> None:
    """Make an exam's versions, key and rubric, with no roster.

    The versions have the same parts and pages, and different answers. FOLDER/handouts is for the students; the key,
    the rubric and the worked solutions are in FOLDER/private.

    The versions are drawn once. Run the command again to set the same ones on other paper or in large print.

    \b
    Examples:
      autograder exam assignment.toml --out midterm
      autograder exam assignment.toml --out midterm --large-print
      autograder exam assignment.toml --out recitation --versions 1
    """
    from autograder.bank import load_assignment
    from autograder.release.paper.exams import make_exam
    from autograder.render.pages import Layout

    loaded = load_assignment(assignment)
    layout = Layout(paper or loaded.paper, large_print or loaded.large_print)
    with output.progress_bars() as progress:
        made = make_exam(loaded, out, versions, layout, pdf=not no_pdf, progress=progress)
    output.warn(made.warnings)
    what = "one common sheet" if made.versions == 1 else f"{made.versions} versions"
    length = f", of {counted(made.pages, 'page')}{' each' * (made.versions > 1)}" if made.pages else ""
    click.echo(f'{"Drew" if made.is_new else "Kept"} {what} of "{output.printable(loaded.title)}"{length}.')
    output.print_places(made.places)
