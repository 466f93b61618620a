"""Commands for paper that is marked by hand: `marks-table` and `all-in`."""

from pathlib import Path
from typing import Any

import click

from autograder.cli import changing, options, output
from autograder.core.formula.text import counted
from autograder.course.sharing.releases import graded_records


@click.command("marks-table")
@options.release
@click.option("-o", "--out", type=options.PATH, required=True, help="The new CSV file.")
def marks_table(release: Path, out: Path) -> None:
    """Write a blank table for marks by problem.

    It has a row for each student and a column for each problem. Fill it in, and give it to `override --from`.
    """
    from autograder.files.safe_csv import write_csv
    from autograder.release.changes.marks_table import blank_table
    from autograder.release.destinations import check_destination

    if out.exists():
        raise click.ClickException(f"{out} already exists, and may hold marks. Give another name, or remove it.")
    if out.suffix.lower() == ".xlsx":
        raise click.ClickException("The table is a CSV file, which a spreadsheet opens. Give a name that ends in .csv.")
    with graded_records(release) as records:
        check_destination(records.release.folders, out, "the class list")
        seats = records.release.enrolled
        write_csv(out, blank_table(records.release, seats))
    click.echo(output.printable(f"Wrote a row for each of {counted(len(seats), 'student')} to {out}."))
    click.echo("Fill in the marks, leaving empty what is not marked yet, and then run:")
    click.echo(f"  {output.command_line('override', release, '--from', out, '--why', 'REASON')}")


@click.command("all-in")
@options.release
@changing.logged
def all_in(release: Path, **logged: Any) -> None:
    """Say that all of the paper is in.

    Until then, a student with no mark is pending. Afterwards, one with no script and no mark is missing, which a course
    counts as 0. `undo` takes this back.
    """
    changing.run_change(release, lambda editor: editor.collect(True), **logged)
