"""Grade a class's submissions against a release."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course.documents import Style, addressee_of, renderer_for
from autograder.course.gradebook import review_notes, write_gradebook
from autograder.course.records import Attempt, Record, supersedes
from autograder.course.release import Folders, Release, Seat
from autograder.course.staging import locked
from autograder.course.submissions import Submission, collect
from autograder.course.workers import Progress, Workers, no_progress
from autograder.errors import InputError
from autograder.files.paths import write_atomically
from autograder.grading.marking import mark_sheet
from autograder.grading.result import Result
from autograder.problem.model import Sheet


@dataclass(frozen=True)
class Mark:
    """A student's result for the files just graded."""

    seat: Seat
    result: Result
    source: str
    review: tuple[str, ...]
    superseded_by: str | None  # the file on record that counts in its place

    def to_json(self) -> dict[str, Any]:
        return {
            "student": self.seat.student.id,
            "name": self.seat.student.name or None,
            "variant": self.seat.variant,
            "file": self.source,
            "counts": self.superseded_by is None,
            "review": list(self.review),
            **self.result.to_json(),
        }


@dataclass(frozen=True)
class Graded:
    release: Release
    unusable: tuple[tuple[str, str], ...]  # each file, and why
    missing: tuple[Seat, ...]  # who has no submission, now or on record


class _Marked(NamedTuple):
    attempt: Attempt
    sheet: Sheet
    result: Result


def grade_release(
    root: Path,
    paths: Sequence[Path],
    on_mark: Callable[[Mark], None],
    *,
    replace: bool = False,
    dry_run: bool = False,
    jobs: int = 1,
    progress: Progress = no_progress,
) -> Graded:
    """Mark and record the submissions, and write the gradebook. Marks go to `on_mark`, so none need stay in memory."""
    Release.open(root)  # so that no lock file is left in a folder that is not a release
    with nullcontext() if dry_run else locked(root), Workers(jobs, progress) as workers:
        release = Release.open(root)
        _check_paths(release.folders, paths, dry_run)
        collected = collect(paths, release.roster, {seat.student.id: seat.variant for seat in release.seats})
        by_student: dict[str, list[Submission]] = {}
        for submission in collected.submissions:
            by_student.setdefault(submission.student.id, []).append(submission)
        work = [(seat, by_student[seat.student.id]) for seat in release.seats if seat.student.id in by_student]

        job = partial(_grade_student, release.folders, Style.of(release), replace, dry_run)
        for mark in workers.map("Marking", job, work):
            on_mark(mark)
        if dry_run:
            silent = (seat for seat in release.seats if seat.student.id not in by_student)
            missing = [seat for seat in silent if Record(release.folders, seat).counted is None]
        else:
            missing = write_gradebook(release)
    return Graded(release, tuple(collected.unusable), tuple(missing))


def _check_paths(folders: Folders, paths: Sequence[Path], dry_run: bool) -> None:
    private = folders.private.resolve()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Give the files, folders or zips that hold the submissions.")
        if not dry_run and (private.is_relative_to(path.resolve()) or path.resolve().is_relative_to(private)):
            raise InputError(
                f"{path} holds the release's private files, and its keys would be recorded as the students' work. "
                "Give a folder that holds only submissions, or add --dry-run to mark without recording."
            )


def _grade_student(
    folders: Folders, style: Style, replace: bool, dry_run: bool, work: tuple[Seat, list[Submission]]
) -> Mark:
    seat, submissions = work
    record = Record(folders, seat)
    marked = [_mark(folders.sheet(submission.variant), submission, record) for submission in submissions]
    latest = reduce(lambda old, new: new if supersedes(new.attempt, old.attempt) else old, marked)
    record.offer(latest.attempt, insist=replace)
    attempt, sheet, result = next((each for each in marked if each.attempt.counts), latest)
    if not dry_run:
        record.save()
        if attempt.counts:
            page = renderer_for(style).feedback(sheet, addressee_of(seat), result)
            write_atomically(folders.feedback(seat), page.encode("utf-8"))
    counted = record.counted or attempt
    return Mark(seat, result, attempt.source, tuple(review_notes(attempt)), None if attempt.counts else counted.source)


def _mark(sheet: Sheet, submission: Submission, record: Record) -> _Marked:
    matched = submission.answers.match(sheet)
    result = mark_sheet(sheet, matched.answers, matched.refused, matched.notes)
    attempt = record.add(submission, is_blank=not matched.answers and not matched.refused)
    attempt.set_marks(result)
    return _Marked(attempt, sheet, result)
