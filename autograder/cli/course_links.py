"""The `course` commands that give someone a way in: `links`, `revoke` and `invite`."""

from pathlib import Path

import click

from autograder.cli import options, output
from autograder.cli.course import no_students
from autograder.core.errors import StaffError
from autograder.core.formula.text import counted


@click.command()
@options.course
@options.students
@options.url
@options.as_json
def links(folder: Path, students: tuple[str, ...], url: str, as_json: bool) -> None:
    """List each student's one private link, as CSV.

    The file is DIR/private/links.csv. With --json no file is written.

    \b
    Example:
      autograder course links ml101 --url https://ml.example.edu
    """
    from autograder.course.course import open_course
    from autograder.course.people.link_list import link_rows
    from autograder.files.safe_csv import write_csv
    from autograder.release.records.links import site_of

    with open_course(folder) as course:
        people = list(dict.fromkeys(map(course.people.find, students))) or course.people.enrolled
        if not people:
            raise no_students(folder)
        if gone := [person.name for person in people if person.dropped]:
            raise StaffError(f"{gone[0]} has dropped the course. If they are back, add them to the roster and build.")
        heading, *rows = link_rows(course, people, site_of(url))
    if as_json:
        output.print_lines(dict(zip(heading, row, strict=True)) for row in rows)
        return
    write_csv(path := course.folders.private / "links.csv", [heading, *rows])
    output.print_places([(path, f"{counted(len(rows), 'link')}: send each student only their own")])


@click.command()
@options.course
@options.students
@click.option("--all", "everyone", is_flag=True, help="Every student's link.")
@options.url
def revoke(folder: Path, students: tuple[str, ...], everyone: bool, url: str) -> None:
    """Stop a student's links, and print a new one.

    \b
    Example:
      autograder course revoke ml101 student01@example.edu --url https://ml.example.edu
    """
    from autograder.course.course import open_course
    from autograder.course.people import links
    from autograder.course.people.link_list import link_rows
    from autograder.release.records.history import current_user
    from autograder.release.records.links import site_of

    if not (students or everyone):
        raise click.UsageError("Name the students whose links to revoke, or give --all.")
    site = site_of(url)
    with open_course(folder) as course:
        named = dict.fromkeys(map(course.people.find, students))
        people = list(course.people.by_number.values() if everyone else named)
        whose = "every student" if everyone else ", ".join(person.name for person in people)
        links.replace_links(course, people, current_user(), whose)
        _, *rows = link_rows(course, [person for person in people if not person.dropped], site)
    click.echo(f"Revoked the links of {counted(len(people), 'student')}. Any list made earlier is out of date.")
    if rows:
        output.print_places([(link, output.printable(student)) for _, _, student, _, link in rows])


@click.command()
@options.course
@click.argument("email", required=False)
@click.option("--assistant", is_flag=True, help="Invite an assistant, and not an instructor.")
@options.url
def invite(folder: Path, email: str | None, assistant: bool, url: str) -> None:
    """Print a link that makes a staff account.

    With the EMAIL of an account that exists, the link sets a new password for it. A link works once, for a week.

    \b
    Example:
      autograder course invite ml101 --assistant --url https://ml.example.edu
    """
    from autograder.course.course import open_course
    from autograder.course.people import staff
    from autograder.release.records.links import site_of

    site = site_of(url)
    with open_course(folder) as course:
        known = {member.email.casefold(): member for member in staff.members(course) if member.active}
        member = known.get(email.strip().casefold()) if email else None
        if email and not member:
            raise StaffError(f"No active account has the address {email}. Leave it out to invite someone new.")
        role: staff.Role = member.role if member else "assistant" if assistant else "instructor"
        token = staff.invite(course, role, member)
    click.echo(f"{site}/teach/join/{token}")
