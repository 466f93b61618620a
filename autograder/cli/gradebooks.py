"""Commands that write files for an LMS's gradebook: `export canvas-grades` and `export moodle-grades`."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted
from autograder.course.sharing.releases import graded_records

if TYPE_CHECKING:
    from autograder.exports.gradebooks.moodle import MoodleKey
    from autograder.exports.gradebooks.shared import Exported

_NEW_ITEM_MAXIMUM = 100  # of a grade item that Moodle's import makes

out = options.out("The CSV to write.", required=True)
missing_as_zero = click.option("--missing-as-zero", is_flag=True, help="Give 0 for missing work, not nothing.")


@click.command()
@options.release
@click.argument("gradebook", type=options.EXISTING_FILE)
@out
@click.option("--column", metavar="NAME", help="The assignment's name or number in Canvas.  [default: its title]")
@click.option("--scale", is_flag=True, help="Convert the scores to Canvas's points possible.")
@missing_as_zero
def canvas_grades(
    release: Path, gradebook: Path, out: Path, column: str | None, scale: bool, missing_as_zero: bool
) -> None:
    """Fill in Canvas's gradebook.

    GRADEBOOK is the CSV from Grades, Export. Give the new file to Grades, Import. It holds this assignment's column
    alone, so no other grade can change.
    """
    from autograder.exports.gradebooks.canvas import fill_canvas

    with graded_records(release) as records:
        exported = fill_canvas(records, gradebook, out, column=column, scale=scale, missing_as_zero=missing_as_zero)
    if exported.is_new_column:
        output.warn(
            [f'{gradebook} has no "{exported.column}", so Canvas will offer to add it. --column picks another.']
        )
    _report(exported, out, "Canvas")


@click.command()
@options.release
@out
@click.option(
    "--match",
    "key",
    type=click.Choice(["email", "sid", "login"]),
    default="email",
    show_default=True,
    help="What Moodle should find students by.",
)
@click.option("--participants", type=options.EXISTING_FILE, help="Moodle's list, to leave out whoever is not on it.")
@click.option(
    "--out-of",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="Convert the scores to this maximum. A new grade item's is 100.  [default: the assignment's points]",
)
@missing_as_zero
def moodle_grades(
    release: Path, out: Path, key: MoodleKey, participants: Path | None, out_of: int | None, missing_as_zero: bool
) -> None:
    """Write the scores for Moodle's gradebook.

    Give the file to Grades, Import. One unknown student makes Moodle refuse it all, which --participants prevents.
    """
    from autograder.exports.gradebooks.moodle import write_moodle
    from autograder.release.roster import read_roster
    from autograder.render.points import points_text

    if participants and out.resolve() == participants.resolve():
        raise click.ClickException(f"{out} is the list of participants. Give -o another name.")
    most = Fraction(out_of) if out_of else None
    roster = read_roster([participants]) if participants else None
    with graded_records(release) as records:
        exported = write_moodle(
            records, out, key=key, participants=roster, out_of=most, missing_as_zero=missing_as_zero
        )
    _report(exported, out, "Moodle")
    output.heading("In Moodle")
    click.echo(f"  Import into a grade item whose maximum grade is {points_text(exported.out_of)}.")
    if exported.out_of != _NEW_ITEM_MAXIMUM:
        click.echo(
            f'  Add that item first: "New grade item" in the import is always out of {_NEW_ITEM_MAXIMUM}. '
            f"To use that, export with --out-of {_NEW_ITEM_MAXIMUM}."
        )


def _report(exported: Exported, out: Path, system: str) -> None:
    click.echo(output.printable(f'Wrote {counted(exported.written, "grade")} for "{exported.column}" to {out}.'))
    lists = {
        f"Not matched in {system}, so left out": exported.unmatched,
        f"In {system}, but not in the release": exported.strangers,
        "Matched by name alone, so check them": exported.by_name,
        "Handed in nothing, so left out (see --missing-as-zero)": exported.missing,
        "Not marked yet, so left out": exported.pending,
        f"Excused, so left out; exclude their grade in {system}": exported.excused,
        "Dropped from the class, so left out": exported.dropped,
        f"Above the maximum, so left out; enter them in {system} by hand": exported.above_maximum,
        "Written, but still to review (see grades.csv)": exported.to_review,
    }
    for heading, students in lists.items():
        output.section(f"{heading}: {len(students):,}", students)
