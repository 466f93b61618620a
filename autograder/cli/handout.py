"""The `handout` command, which prints one teaching sheet for the whole class."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import click

from autograder.cli import options, output


@click.command()
@click.argument("assignment", shell_complete=options.bank_names)
@click.option("--out", type=options.PATH, required=True, metavar="FOLDER", help="The folder to write in.")
@options.seed
@click.option(
    "--room", type=click.Choice(["none", "some", "ample"]), help="Space to write in, in place of the file's own."
)
@click.option("--paper", type=click.Choice(["letter", "a4"], case_sensitive=False), help="In place of the file's own.")
@click.option("--large-print", is_flag=True, help="17 point type, with larger figures.")
@options.no_pdf
def handout(
    assignment: str,
    out: Path,
    seed: int,
    room: Literal["none", "some", "ample"] | None,
    paper: Literal["letter", "a4"] | None,
    large_print: bool,
    no_pdf: bool,
) -> None:
    """Make a recitation's notes and their solution, with no marks.

    The whole class gets the same sheet: the assignment's sections and text, with its problems between them. Run the
    command again after an edit, or with another --seed for fresh numbers.

    \b
    Examples:
      autograder handout cmu-recitation --out week3
      autograder handout assignment.toml --out week4 --seed 2 --room none
    """
    from autograder.bank import load_assignment
    from autograder.release.build.handouts import write_handout

    loaded = load_assignment(assignment)
    large_print = large_print or loaded.large_print
    loaded = replace(loaded, room=room or loaded.room, paper=paper or loaded.paper, large_print=large_print)
    written = write_handout(loaded, out, seed, pdf=not no_pdf)
    output.warn(written.warnings)
    click.echo(f'Made the handout "{output.printable(loaded.title)}".')
    output.print_places([(written.handout, "for the students"), (written.solution, "the same, with the working")])
