"""`course`: the commands that span a whole term."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.cli.lazy import LazyGroup
from autograder.core.errors import StaffError
from autograder.core.formula.text import counted

if TYPE_CHECKING:
    from autograder.course.building import BuiltCourse
    from autograder.course.course import Course

# A command's name, and its module and function.
COMMANDS = {
    "demo": "course_start:demo",
    "init": "course_start:init",
    "build": "course:build",
    "links": "course_links:links",
    "revoke": "course_links:revoke",
    "invite": "course_links:invite",
    "grades": "course:grades",
    "export": "course_export:export",
    "adopt": "course_start:adopt",
    "copy": "course_start:copy",
    "database": "course_database:database",
    "join": "course_database:join",
}


@click.group(cls=LazyGroup, places=COMMANDS)
def course() -> None:
    """Run a term: one roster, one gradebook, one site."""


@click.command()
@options.course
@options.no_pdf
@options.jobs
@options.database
def build(folder: Path, no_pdf: bool, jobs: int, database: str | None) -> None:
    """Issue whatever is missing, and follow the roster.

    Each assignment of DIR/course.toml becomes a release in DIR/releases. Run it again after any change: students who
    have joined get sheets, and those whom the roster no longer lists are dropped, with their work kept.

    \b
    Example:
      autograder course build ml101
    """
    from autograder.course.building import build_course
    from autograder.course.course import open_course
    from autograder.release.records.history import current_user
    from autograder.release.workers import collect_garbage_rarely

    collect_garbage_rarely()
    with open_course(folder, database) as opened, output.progress_bars() as progress:
        done = build_course(opened, current_user(), pdf=not no_pdf, jobs=jobs, progress=progress)
    print_built(opened, done)
    output.heading("To open the course's site:")
    click.echo("  " + output.command_line("serve", folder))


def print_built(opened: Course, done: BuiltCourse) -> None:
    from autograder.cli.build import summary

    output.warn(done.warnings)
    changes = f" ({done.enrolment.summary})" if done.enrolment.summary else ""
    click.echo(f"{output.printable(opened.file.title)} has {counted(len(opened.people.enrolled), 'student')}{changes}.")
    if done.built:
        output.print_places([(opened.release_folder(name), summary(each)) for name, each in done.built.items()])
    done.raise_faults()


@click.command()
@options.course
@options.final
@options.as_json
def grades(folder: Path, final: bool, as_json: bool) -> None:
    """Show every student's total, out of 100.

    \b
    Example:
      autograder course grades ml101
    """
    from autograder.course.course import open_course
    from autograder.course.gradebook.book import class_rows, has_unmarked
    from autograder.render.points import points_text

    with open_course(folder) as opened:
        if not opened.people.by_number:
            raise no_students(folder)
        rows = list(class_rows(opened, final=final))
        unmarked = sum(map(has_unmarked, rows))
    if unmarked:
        output.warn([f"Paper that is not marked yet is left out of the totals of {counted(unmarked, 'student')}."])
    warn_of_unbuilt(opened)
    if as_json:
        output.print_lines(row.to_json() for row in rows)
        return
    numbers = [*(group.name for group in opened.file.groups), "total"]
    lines = []
    for row in rows:
        percents = (*(group.percent for group in row.total.groups), row.total.percent)
        shown = ("-" if each is None else points_text(each) for each in percents)
        lines.append([row.person.student.id, row.person.student.name, *shown, row.total.letter])
    output.print_table(["student", "name", *numbers, "letter" if opened.file.letters else ""], lines, right=numbers)


def no_students(folder: Path) -> StaffError:
    return StaffError(f"{folder} has no students yet. Run `{output.command_line('course', 'build', folder)}`.")


def warn_of_unbuilt(opened: Course) -> None:
    output.warn([f"{name} has not been built, so it is not counted." for name in opened.unbuilt])
