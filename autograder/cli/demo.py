"""The `demo` command, which builds and grades a sample class."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.cli.build import run_build, summary
from autograder.cli.grade import list_unusable

if TYPE_CHECKING:
    from autograder.release.manifest import Folders, Seat
    from autograder.release.use_cases.grading import Mark


@click.command()
@click.argument("folder", type=options.PATH, required=False, metavar="[DIR]")
@options.no_pdf
def demo(folder: Path | None, no_pdf: bool) -> None:
    """Run the whole job on a sample class.

    This writes an assignment and a roster, builds the worksheets, simulates the students' answers, marks them and
    says what to open. DIR must be new or empty; by default it is the first free name of demo, demo-2 and so on.
    """
    from autograder.release.report import write_report
    from autograder.release.samples import sample_class
    from autograder.release.use_cases.grading import grade_release
    from autograder.render.points import points_text

    folder = folder or sample_class.unused_demo_folder()
    assignment, roster = sample_class.write_class(folder)
    root, submissions = folder / "release", folder / "submissions"

    _step("1. Issue a different worksheet to each student", "build", assignment, "--roster", roster, "--out", root)
    built = run_build(assignment, [roster], root, pdf=not no_pdf, jobs=1)
    click.echo(summary(built))
    cast = sample_class.write_submissions(built.release, submissions)

    _step("2. Mark their simulated answers", "grade", root, submissions)
    marks: list[Mark] = []
    list_unusable(grade_release(root, [submissions], marks.append))
    scores = {mark.seat: f"{points_text(mark.result.score)} / {points_text(mark.result.max_score)}" for mark in marks}
    rows = [(seat.student.name, scores.get(seat, "missing"), character.story) for seat, character in cast.items()]
    click.echo()
    output.print_table(("Student", "Score", "What they did"), rows, right=("Score",))

    _step("3. See what the class found hard", "report", root)
    report = (write_report(root), "the class report, for staff only")

    output.heading("4. Open these")
    example = next(seat for seat, character in cast.items() if character is sample_class.MISTAKEN)
    output.print_places(
        [(assignment, "all that the instructor wrote"), *_worth_opening(built.release.folders, example), report]
    )
    click.echo(f"\nStart your own with: {output.command_line('init', 'homework1')}")


def _step(title: str, *command: object) -> None:
    output.heading(title)
    click.secho(f"$ {output.command_line(*command)}", dim=True)


def _worth_opening(folders: Folders, seat: Seat) -> list[tuple[Path, str]]:
    suffix = ".pdf" if (folders.handout(seat) / "worksheet.pdf").exists() else ".html"
    return [
        (folders.handout(seat) / f"worksheet{suffix}", "one student's worksheet"),
        (folders.solution(seat) / f"solution{suffix}", "its worked solution"),
        (folders.feedback(seat), "their mistakes, explained"),
        (folders.grades, "the class's marks"),
    ]
