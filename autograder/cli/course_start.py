"""The `course` commands that begin one: `demo`, `init`, `adopt` and `copy`."""

from datetime import datetime
from pathlib import Path

import click

from autograder.cli import options, output
from autograder.cli.course import print_built
from autograder.core.formula.text import counted

_ZONE_HELP = "The course's time zone, such as America/New_York."


@click.command()
@click.argument("folder", type=options.PATH, required=False, metavar="[DIR]")
@click.option("--students", type=click.IntRange(1, 1000), default=8, metavar="N", show_default=True, help="How many.")
@click.option("--timezone", default="America/New_York", metavar="ZONE", show_default=True, help=_ZONE_HELP)
@click.option("--pdf", is_flag=True, help="Also typeset every sheet, which takes longer.")
@options.jobs
def demo(folder: Path | None, students: int, timezone: str, pdf: bool, jobs: int) -> None:
    """Make the ready term, with a sample class.

    The course is in its fourth week: three homeworks have been handed in by simulated students, one is open, and the
    rest open later. DIR must be new or empty.
    """
    from autograder.course.building import build_course
    from autograder.course.course import open_course
    from autograder.course.people import links
    from autograder.course.starting.sample_term import simulate_class, write_sample_course
    from autograder.release.records.history import current_user
    from autograder.release.samples.sample_class import unused_demo_folder
    from autograder.release.workers import collect_garbage_rarely

    collect_garbage_rarely()
    folder = folder or unused_demo_folder()
    write_sample_course(folder, students, timezone)
    with open_course(folder) as course:
        with output.progress_bars() as progress:
            done = build_course(course, current_user(), pdf=pdf, jobs=jobs, progress=progress)
        done.raise_faults()
        hand_ins = simulate_class(course)
        (token,) = links.tokens(course, course.people.enrolled[:1]).values()
    click.echo(
        f"Issued {counted(len(done.built), 'assignment')} to {counted(students, 'sample student')}, "
        f"and simulated {counted(hand_ins, 'hand-in')}."
    )
    output.heading("Try these")
    output.print_places(
        [
            (output.command_line("course", "grades", folder), "every student's total so far"),
            (output.command_line("serve", folder), "the site; it prints a link that makes your account"),
            (f"http://127.0.0.1:8000{links.home_path(token)}", "one student's page, while that runs"),
        ]
    )


@click.command()
@options.course
@click.option("--timezone", metavar="ZONE", help=_ZONE_HELP)
@click.option(
    "--ready-term",
    "first_day",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="FIRST-DAY",
    help="Also write the bank's 14 homeworks, midterm and final, dated from this day, such as 2027-01-11.",
)
def init(folder: Path, timezone: str | None, first_day: datetime | None) -> None:
    """Start your own course.

    \b
    Example:
      autograder course init ml101 --timezone America/New_York
    """
    from autograder.course.starting.starters import write_course

    write_course(folder, timezone, first_day.date() if first_day else None)
    output.print_places([(folder / "course.toml", "its groups, weights, late days and letters")])
    _next_steps(folder)


@click.command()
@options.course
@options.release
@click.option("--group", metavar="NAME", help="The group of course.toml that it counts in, if there are several.")
@click.option("--name", metavar="NAME", help="Its name in the course.  [default: its folder's]")
@click.option(
    "--assignment", type=options.EXISTING_FILE, metavar="FILE", help="What it was built from, if that uses other files."
)
@options.no_pdf
@options.jobs
def adopt(
    folder: Path, release: Path, group: str | None, name: str | None, assignment: Path | None, no_pdf: bool, jobs: int
) -> None:
    """Take in a release that is already issued.

    Its folder is moved to DIR/releases, so stop any service of it first. Its sheets, marks and log are kept, and its
    private links work on the course's site. If DIR is new or empty, a course is started there, with the release's own
    students.

    \b
    Example:
      autograder course adopt ml101 homework1/release --group Homework --name hw1
    """
    from autograder.course.building import build_course
    from autograder.course.starting import adopting
    from autograder.release.records.history import current_user

    name = release.resolve().name if name is None else name
    with adopting.course_for(folder, release, group) as course, output.progress_bars() as progress, course.changing():
        adopting.adopt(course, release, group, name, assignment, current_user())
        click.echo(f"{release} is now {course.release_folder(name)}.")
        done = build_course(course, current_user(), only=[name], pdf=not no_pdf, jobs=jobs, progress=progress)
    print_built(course, done)


@click.command()
@options.course
@click.argument("new", type=options.PATH)
@click.option(
    "--weeks-later", type=click.IntRange(0, 520), required=True, metavar="N", help="How far to move every date."
)
def copy(folder: Path, new: Path, weeks_later: int) -> None:
    """Copy a course for another term.

    NEW gets the settings and the assignments, and none of the students, staff, sheets, links or marks.

    \b
    Example:
      autograder course copy ml101 ml101-spring --weeks-later 21
    """
    from autograder.course.course import read_course
    from autograder.course.starting.copying import copy_course

    with read_course(folder) as course:
        output.warn(copy_course(course, new, weeks_later))
    click.echo(f"Copied {counted(len(course.file.entries), 'assignment')} to {new}.")
    _next_steps(new)


def _next_steps(folder: Path) -> None:
    output.heading("Next, either")
    output.print_places(
        [
            (output.command_line("serve", folder), "do the rest in your browser"),
            (output.command_line("course", "build", folder), f"once your class is in {folder / 'roster.csv'}"),
        ]
    )
