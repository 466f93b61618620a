"""Commands for private links: `links` and `revoke`."""

from pathlib import Path

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted


@click.command()
@options.release
@options.students
@options.url
@options.out("The CSV.  [default: RELEASE/private/links.csv]")
@options.database
@options.as_json
def links(
    release: Path, students: tuple[str, ...], url: str, out: Path | None, database: str | None, as_json: bool
) -> None:
    """List each student's private link, as CSV.

    A link opens that student's sheet in `autograder serve RELEASE`, and stays the same until it is revoked. The
    instructor's link, to the live report, is printed and is not in the file. With --json no file is written.

    \b
    Example:
      autograder links release --url https://ml.example.edu
    """
    from autograder.release.build.handing_out import chosen_seats, write_links
    from autograder.release.records import records_at
    from autograder.release.records.links import staff_link, student_links

    with records_at(release, database) as records:
        seats = chosen_seats(records.release, students)
        found, staff = student_links(records, seats, url), staff_link(records, url)
        output.warn(records.due_warnings())
    if as_json:
        output.print_lines({"student": student, "link": link} for student, link in found.items())
        return
    path = write_links(records.release, seats, found, out)
    listed = f"{counted(len(seats), 'link')}: send each student only their own"
    output.print_places([(path, listed), (staff, "the live report, for staff only")])


@click.command()
@options.release
@options.students
@click.option("--all", "everyone", is_flag=True, help="Every student's link.")
@click.option("--staff", is_flag=True, help="The instructor's link.")
@options.url
@options.database
def revoke(
    release: Path, students: tuple[str, ...], everyone: bool, staff: bool, url: str, database: str | None
) -> None:
    """Stop a private link, and print a new one.

    It takes effect at once, on every worker. Work that was handed in stays, and so does the count of attempts.

    \b
    Example:
      autograder revoke release student01@example.edu --url https://ml.example.edu
    """
    from autograder.release.records import records_at
    from autograder.release.records.links import staff_link, student_links

    if not (students or everyone or staff):
        raise click.UsageError("Name the students whose links to revoke, or give --all or --staff.")
    with records_at(release, database) as records:
        seats = records.release.seats if everyone else [records.release.find(student) for student in students]
        fresh = student_links(records, seats, url, revoke=True)
        places = [(link, output.printable(student)) for student, link in fresh.items()]
        places += [(staff_link(records, url, revoke=True), "the live report")] if staff else []
    click.echo(f"Revoked {counted(len(places), 'link')}. Any list made earlier is out of date. From now on:")
    if places:
        output.print_places(places)
