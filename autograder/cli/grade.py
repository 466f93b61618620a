"""The `grade` command, which marks a class's files and summarises the marks."""

from __future__ import annotations

import shutil
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted
from autograder.course.sharing.releases import free_days_in

if TYPE_CHECKING:
    from autograder.release.use_cases.grading import Graded, Mark

_MOST_LISTED = 30


@click.command()
@options.release
@click.argument("paths", type=options.PATH, nargs=-1, required=True, metavar="PATH...")
@options.as_json
@click.option("--replace", is_flag=True, help="Count these files even where a later submission is on record.")
@click.option("--dry-run", is_flag=True, help="Mark, but record and write nothing.")
@click.option(
    "--feedback/--no-feedback", default=None, help="Write a page for each student.  [default: yes, except with --json]"
)
@options.jobs
def grade(
    release: Path,
    paths: tuple[Path, ...],
    as_json: bool,
    replace: bool,
    dry_run: bool,
    feedback: bool | None,
    jobs: int,
) -> None:
    """Mark the class, and write grades and feedback.

    Each PATH is an answer file, or a folder or zip of them. This writes RELEASE/grades.csv, with a row for every
    student, and a page for each in RELEASE/feedback. Files that could not be used are listed on standard error.

    The release keeps every submission, and a student's latest counts unless `settings` says otherwise.
    So a late file can be graded by itself.

    \b
    Examples:
      autograder grade release submissions.zip
      autograder grade release late/answers.txt
    """
    from autograder.release.workers import collect_garbage_rarely

    collect_garbage_rarely()  # before the slow imports, which would start it a hundred times
    from autograder.release.results.gradebook import joined_notes
    from autograder.release.use_cases.grading import EARLIER_UPLOAD, grade_release

    rows, warnings = [], []
    pages = not as_json if feedback is None else feedback
    # Lines wait in a file, so that a reader who stops early cannot leave the class half graded.
    with tempfile.TemporaryFile("w+", encoding="ascii") as lines:

        def on_mark(mark: Mark) -> None:
            notes = joined_notes([*mark.review, *([] if mark.counts else ["this file does not count"])])
            rows.append(_Row(mark.seat.student.id, mark.final_score, mark.result.max_score, notes))
            if not mark.counts and mark.superseded_by != EARLIER_UPLOAD:
                warnings.append(_why_uncounted(mark))
            if as_json:
                lines.write(output.json_line(mark.to_json()))

        with output.progress_bars() as progress:
            graded = grade_release(
                release,
                paths,
                on_mark,
                replace=replace,
                dry_run=dry_run,
                feedback=pages,
                jobs=jobs,
                progress=progress,
                free_days=free_days_in(release),
            )
        output.warn(warnings)
        list_unusable(graded)
        lines.seek(0)
        shutil.copyfileobj(lines, sys.stdout)
    if not as_json:
        _summarise(rows, graded, dry_run)


class _Row(NamedTuple):
    """What the summary needs of a mark."""

    student: str
    score: Fraction | None  # the mark that counts
    out_of: Fraction  # less than was issued, once a whole problem is dropped
    notes: str


def _why_uncounted(mark: Mark) -> str:
    cause = "it came after the assignment closed. To count it, give them an extension with `autograder extend`."
    if mark.superseded_by:
        cause = (
            f"their submission {mark.superseded_by} is on record, and stands. "
            "To count this one instead, grade it with --replace."
        )
    return f"{mark.source} does not count for {mark.seat.student.id}: {cause}"


def list_unusable(graded: Graded) -> None:
    if graded.unusable:
        click.secho(f"Could not use {counted(len(graded.unusable), 'file')}:", fg="yellow", err=True)
    for source, reason in graded.unusable:
        name = Path(source).name
        said = source + reason.removeprefix(name) if reason.startswith(name) else f"{source}: {reason}"
        click.echo(f"  {output.printable(said)}", err=True)


def _summarise(rows: list[_Row], graded: Graded, dry_run: bool) -> None:
    from statistics import mean, median

    from autograder.render.points import points_text

    release, scores = graded.release, [row.score for row in rows if row.score is not None]
    sentence = f"Marked {len(rows):,} of {counted(len(release.enrolled), 'student')}"
    if len(scores) > 1:
        sentence += f": mean {points_text(mean(scores))}, median {points_text(median(scores))}"
    click.echo(f"{sentence}, out of {points_text(rows[-1].out_of)} points." if scores else f"{sentence}.")

    listed = rows if len(rows) <= _MOST_LISTED else [row for row in rows if row.notes]
    if listed:
        shown = listed[:_MOST_LISTED]
        cells = [(row.student, "" if row.score is None else points_text(row.score), row.notes) for row in shown]
        output.print_table(("Student", "Score", "To review"), cells, right=("Score",))
    if len(listed) > _MOST_LISTED:
        click.echo(f"  ... and {len(listed) - _MOST_LISTED:,} more to review.")
    told = {*(row.student for row in rows), *(seat.student.id for seat in graded.missing)}
    if others := sum(seat.student.id not in told for seat in release.enrolled):
        click.echo(f"What is on record stands for {counted(others, 'other student')}.")
    if graded.missing:
        named = ", ".join(seat.student.id for seat in graded.missing[:5]) + (", ..." if graded.missing[5:] else "")
        click.echo(output.printable(f"Nothing yet from {counted(len(graded.missing), 'student')}: {named}"))
    click.echo()
    if dry_run:
        click.echo("This was a dry run: nothing was recorded.")
        return
    feedback = release.folders.root / "feedback"
    places = [(release.folders.grades, "every student's mark"), (feedback, "a page to return to each student")]
    output.print_places([place for place in places if place[0].exists()])
