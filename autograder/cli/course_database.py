"""`course database` and `course join`: keep a course on PostgreSQL, and serve it from several machines."""

from pathlib import Path

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted


@click.command()
@options.course
@click.argument("url", required=False)
def database(folder: Path, url: str | None) -> None:
    """Show the course's database, or move to another.

    A course starts in a SQLite file inside DIR, whose URL is `built-in`. On PostgreSQL, several machines can serve
    it. Stop the service before moving. The URL is remembered without its password: put that in
    AUTOGRADER_DATABASE_PASSWORD.

    \b
    Example:
      autograder course database ml101 postgresql://grader@db.example.edu/courses
    """
    from autograder.course.course import check_is_course
    from autograder.course.sharing.moving import move_course
    from autograder.release.manifest import Folders
    from autograder.release.records import location

    check_is_course(folder)
    if url:
        move_course(folder, url)
    known = location.remembered(Folders(folder)) or location.BUILT_IN
    click.echo(f"The records are in {location.own_file(Folders(folder)) if known == location.BUILT_IN else known}")
    if location.is_postgres(known):
        output.heading("To serve the course from another machine too, run this there:")
        click.echo("  " + output.command_line("course", "join", folder.resolve().name, known))


@click.command()
@options.course
@click.argument("url")
@click.option("--course", "name", metavar="NAME", help="Its title or code, if the database has several.")
def join(folder: Path, url: str, name: str | None) -> None:
    """Serve a course on PostgreSQL from this machine too.

    DIR is a new or empty folder, which is filled from the database and follows it from then on. It may also be the
    course's own folder, after that was moved or restored.

    \b
    Example:
      autograder course join ml101 postgresql://grader@db.example.edu/courses
    """
    from autograder.course.course import open_course
    from autograder.course.sharing.moving import join_course

    join_course(folder, url, name)
    with open_course(folder, url) as course:
        output.warn(course.conflicts())
    size = f"{counted(len(course.people.enrolled), 'student')} and {counted(len(course.assignments), 'assignment')}"
    click.echo(f"{folder} now follows {output.printable(course.file.title)}, which has {size}.")
    output.heading("To serve it:")
    click.echo("  " + output.command_line("serve", folder))
