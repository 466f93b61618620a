"""The `demo` command, which builds and grades a sample class."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.cli.build import run_build, summary
from autograder.cli.grade import list_unusable

if TYPE_CHECKING:
    from fractions import Fraction

    from autograder.release.manifest import Folders, Seat
    from autograder.release.use_cases.grading import Mark


@click.command()
@click.argument("folder", type=options.PATH, required=False, metavar="[DIR]")
@click.option("--paper", is_flag=True, help="A quiz that is printed, written on and scanned. It needs pdflatex.")
@options.no_pdf
def demo(folder: Path | None, paper: bool, no_pdf: bool) -> None:
    """Run the whole job on a sample class.

    This writes an assignment and a roster, builds the worksheets, simulates the students' answers, marks them and
    says what to open. DIR must be new or empty; by default it is the first free name of demo, demo-2 and so on.
    """
    from autograder.release.report import write_report
    from autograder.release.samples import sample_class
    from autograder.release.use_cases.grading import grade_release

    folder = folder or sample_class.unused_demo_folder()
    if paper:
        if no_pdf:
            raise click.UsageError("Only a PDF can be scanned, so --paper cannot go with --no-pdf.")
        _on_paper(folder)
        return
    assignment, roster = sample_class.write_class(folder)
    root, submissions = folder / "release", folder / "submissions"

    _step("1. Issue a different worksheet to each student", "build", assignment, "--roster", roster, "--out", root)
    built = run_build(assignment, [roster], root, pdf=not no_pdf, jobs=1)
    click.echo(summary(built))
    cast = sample_class.write_submissions(built.release, submissions)

    _step("2. Mark their simulated answers", "grade", root, submissions)
    marks: list[Mark] = []
    list_unusable(grade_release(root, [submissions], marks.append))
    scores = {mark.seat: (mark.result.score, mark.result.max_score) for mark in marks}
    click.echo()
    _print_scores({seat: character.story for seat, character in cast.items()}, scores, otherwise="missing")

    _step("3. See what the class found hard", "report", root)
    report = (write_report(root), "the class report, for staff only")

    output.heading("4. Open these")
    example = next(seat for seat, character in cast.items() if character is sample_class.MISTAKEN)
    output.print_places(
        [(assignment, "all that the instructor wrote"), *_worth_opening(built.release.folders, example), report]
    )
    click.echo(f"\nStart your own with: {output.command_line('init', 'homework1')}")


def _on_paper(folder: Path) -> None:
    from autograder.cli.scan import print_outcome
    from autograder.course.building import build_course
    from autograder.course.course import open_course
    from autograder.course.starting import sample_paper
    from autograder.release.records.history import current_user
    from autograder.release.results.gradebook import write_grades
    from autograder.release.scans.reading.files import ScanFile
    from autograder.release.use_cases.printing import PRINT_FILE, print_class
    from autograder.release.use_cases.scanning import take_in
    from autograder.release.workers import Workers

    sample_paper.write_paper_course(folder)
    with open_course(folder) as course:
        _step("1. Issue a different quiz to each student", "course", "build", folder)
        build_course(course, current_user()).raise_faults()
        records = course.assignments[sample_paper.QUIZ].records
        release, root, stack = records.release, course.release_folder(sample_paper.QUIZ), folder / "stack.pdf"

        _step("2. Print the class, with spares", "print", root)
        with (root / PRINT_FILE).open("wb") as pdf:
            print_class(release, pdf)

        _step("3. Scan what the simulated students wrote", "scan", root, stack)
        sample_paper.write_stack(release, stack)
        with output.progress_bars() as progress, Workers(1, progress) as workers:
            pages = list(take_in(records, [ScanFile(stack, stack.name)], current_user(), workers))
        print_outcome(records, pages, 1)

        output.heading("4. Confirm the readings. A simulated assistant has done two scripts, and the rest are yours")
        sample_paper.confirm_some(records)
        cast = sample_paper.cast_of(release)
        write_grades(records, pages_for=release.seat_by_id)
        scores = {each.seat: (each.score, each.max_score) for each in records.grades() if each.score is not None}
        _print_scores({seat: writer.story for seat, writer in cast.items()}, scores, otherwise="waiting")

    output.heading("5. Open these")
    returned = next(seat for seat, writer in cast.items() if writer is sample_paper.RETURNED)
    output.print_places(
        [
            (root / PRINT_FILE, "what went to the printer"),
            (stack, "what came back from the copier"),
            (release.folders.feedback(returned), "a script, as its student gets it back"),
        ]
    )
    click.echo(f"\nTo sort out what waits and confirm the rest, run: {output.command_line('serve', folder)}")


def _print_scores(stories: dict[Seat, str], scores: dict[Seat, tuple[Fraction, Fraction]], otherwise: str) -> None:
    """List what each simulated student did, beside their score and its maximum."""
    from autograder.render.points import points_text

    shown = {seat: " / ".join(map(points_text, score)) for seat, score in scores.items()}
    rows = [(seat.student.name, shown.get(seat, otherwise), story) for seat, story in stories.items()]
    output.print_table(("Student", "Score", "What they did"), rows, right=("Score",))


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
