"""`course export`: the term's gradebook as a file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.cli.course import no_students, warn_of_unbuilt
from autograder.core.errors import StaffError
from autograder.core.formula.text import counted

if TYPE_CHECKING:
    from autograder.exports.gradebooks.moodle import MoodleKey


@click.command()
@options.course
@options.out("The file to write: a .csv, or for the full table an .xlsx too.", required=True)
@click.option("--canvas", type=options.EXISTING_FILE, help="Canvas's own export, to fill in for its import.")
@click.option("--moodle", is_flag=True, help="Write the file that Moodle's gradebook imports.")
@click.option(
    "--match",
    "key",
    type=click.Choice(["email", "sid", "login"]),
    help="What Moodle finds students by.  [default: email]",
)
@click.option("--participants", type=options.EXISTING_FILE, help="Moodle's list, to leave out whoever is not on it.")
@options.final
def export(
    folder: Path,
    out: Path,
    canvas: Path | None,
    moodle: bool,
    key: MoodleKey | None,
    participants: Path | None,
    final: bool,
) -> None:
    """Write the gradebook for a spreadsheet, Canvas or Moodle.

    \b
    Examples:
      autograder course export ml101 -o grades.xlsx
      autograder course export ml101 --canvas canvas.csv -o import.csv
    """
    from autograder.course.course import open_course
    from autograder.exports import course_grades
    from autograder.files.paths import write_atomically
    from autograder.files.text import read_bytes
    from autograder.release.destinations import check_destination
    from autograder.release.roster import read_roster

    if canvas and moodle:
        raise click.UsageError("Give either --canvas or --moodle.")
    if (key or participants) and not moodle:
        raise click.UsageError("--match and --participants are for --moodle.")
    endings = (".csv",) if canvas or moodle else (".csv", ".xlsx")
    if out.suffix.lower() not in endings:
        raise StaffError(f"{out}: give -o a file name that ends in {' or '.join(endings)}.")
    with open_course(folder) as course:
        if not course.people.enrolled:
            raise no_students(folder)
        inputs = filter(None, (canvas, participants, *course.roster_files))
        if out.resolve() in (each.resolve() for each in inputs):
            raise StaffError(f"{out} is a file that the grades are made from. Give -o another name.")
        for assignment in course.assignments.values():
            check_destination(assignment.records.release.folders, out, "the class's marks")
        if canvas:
            made = course_grades.for_canvas(course, read_bytes(canvas), str(canvas), final=final)
        elif moodle:
            roster = read_roster([participants]) if participants else None
            made = course_grades.for_moodle(course, key or "email", roster, final=final)
        else:
            table = course_grades.table_xlsx if out.suffix.lower() == ".xlsx" else course_grades.table_csv
            made = table(course, final=final)
    write_atomically(out, made.content)
    warn_of_unbuilt(course)
    click.echo(output.printable(f"Wrote the grades of {counted(made.students, 'student')} to {out}."))
    for heading, lines in made.notes.items():
        output.section(f"{heading}: {len(lines):,}", lines)
    if canvas or moodle:
        click.echo(f'\nKeep "{course_grades.TOTAL}" out of the LMS\'s own total, or the work will be counted twice.')
