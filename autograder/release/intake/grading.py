"""Grade a class's submissions against a release."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from autograder.core.errors import InputError
from autograder.core.marking.result import Result
from autograder.core.rules.policy import days_late
from autograder.release.intake import Submission, collect
from autograder.release.intake.unusable import record_unusable
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.records import Records, open_records
from autograder.release.records.attempts import Attempt, Pile, last_of, mark_pile
from autograder.release.records.book import batches
from autograder.release.records.history import Change, Edit, History, current_user
from autograder.release.records.standing import counted_attempt, review_notes
from autograder.release.records.store import now
from autograder.release.results.gradebook import write_grades
from autograder.release.staging import locked
from autograder.release.workers import Progress, Workers, no_progress


@dataclass(frozen=True)
class Mark:
    """A student's result for the files just graded."""

    seat: Seat
    result: Result  # before any late penalty
    source: str
    review: tuple[str, ...]
    counts: bool
    superseded_by: str | None  # the file on record that counts in its place
    days_late: int
    late_penalty: Fraction  # in points

    def to_json(self) -> dict[str, Any]:
        score = self.result.score
        return {
            "student": self.seat.student.id,
            "name": self.seat.student.name or None,
            "variant": self.seat.variant,
            "file": self.source,
            "counts": self.counts,
            "review": list(self.review),
            "days_late": self.days_late,
            "score_before_penalty": float(score),
            "late_penalty": float(self.late_penalty),
            "score_after_penalty": float(score - self.late_penalty),
            **self.result.to_json(),
        }


@dataclass(frozen=True)
class Graded:
    release: Release
    unusable: tuple[tuple[str, str], ...]  # each file, and why
    missing: tuple[Seat, ...]  # who has no submission, now or on record


def grade_release(
    root: Path,
    paths: Sequence[Path],
    on_mark: Callable[[Mark], None],
    *,
    replace: bool = False,
    dry_run: bool = False,
    feedback: bool = True,
    jobs: int = 1,
    progress: Progress = no_progress,
) -> Graded:
    """Mark and record the submissions, and write the gradebook. Marks go to `on_mark`, so none need stay in memory.

    Without `feedback` no new page is made, but one that exists is kept true.
    """
    Release.open(root)  # so that no lock file is left in a folder that is not a release
    with nullcontext() if dry_run else locked(root), Workers(jobs, progress) as workers:
        release = Release.open(root)
        _check_paths(release.folders, paths, dry_run)
        variants = {seat.student.id: seat.variant for seat in release.seats}
        collected = collect(paths, release.roster, variants, release.other_variants)
        by_student: dict[str, list[Submission]] = {}
        for submission in collected.submissions:
            by_student.setdefault(submission.student.id, []).append(submission)

        with open_records(release) as records:
            history = records.history()
            piles = [_pile(records, history, submissions) for submissions in by_student.values()]
            marked = workers.map("Marking", partial(mark_pile, release.folders), piles)
            for batch in batches(zip(piles, marked, strict=True)):
                with nullcontext() if dry_run else records.writing():
                    marks = _record(records, history, batch, replace, dry_run)
                for mark in marks:
                    on_mark(mark)
            if dry_run:
                absent = (each.seat for each in records.standings() if each.status == "missing")
                missing = [seat for seat in absent if seat.student.id not in by_student]
            else:
                record_unusable(records, collected, paths)
                missing = write_grades(records, workers, pages_for=by_student if feedback else ())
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


def _pile(records: Records, history: History, submissions: Sequence[Submission]) -> Pile:
    solved = {each.variant: records.solved(each.variant, history.regrades) for each in submissions}
    return Pile(submissions, history.awards(submissions[0].student.id), history.regrades, solved)


def _record(
    records: Records, marked_under: History, batch: list[tuple[Pile, list[Attempt]]], insist: bool, dry_run: bool
) -> list[Mark]:
    history = records.history()
    students = [pile.submissions[0].student.id for pile, _ in batch]
    stored = records.store.attempts(students)
    added: list[tuple[str, Attempt, bytes]] = []
    offered: dict[str, list[Attempt]] = {}
    for student, (pile, fresh) in zip(students, batch, strict=True):
        if any(each.edit.action != "count" for each in history.changes[len(marked_under.changes) :]):
            fresh = mark_pile(records.release.folders, _pile(records, history, pile.submissions))
        attempts, offered[student] = stored[student], []
        last = last_of(fresh)
        has_last = any(each.is_same_file(last) for each in attempts)
        for submission, attempt in zip(pile.submissions, fresh, strict=True):
            known = next((each for each in attempts if each.is_same_file(attempt)), None)
            if known is None:
                known = replace(attempt, number=len(attempts) + 1, passed_over=has_last)
                attempts.append(known)
                added.append((student, known, submission.raw))
            offered[student].append(known)
    if not dry_run:
        records.store.add_attempts(added, len(history.changes))
    if insist and (change := _insisting(history, stored, offered)):
        history = history.then(change)
        if not dry_run:
            records.store.add_change(change)
    return [_mark(records.release.seat_by_id[each], stored[each], offered[each], history) for each in students]


def _insisting(history: History, stored: dict[str, list[Attempt]], offered: dict[str, list[Attempt]]) -> Change | None:
    """The change that makes these files count, where they would not."""
    choices = {
        student: [last_of(attempts).number, len(stored[student])]
        for student, attempts in offered.items()
        if counted_attempt(student, stored[student], history) is not last_of(attempts)
    }
    what = "Count " + ", ".join(f"attempt {number} of {student}" for student, (number, _) in choices.items())
    change = Change(len(history.changes) + 1, now(), current_user(), "grade --replace", Edit("count", what, choices))
    return change if choices else None


def _mark(seat: Seat, attempts: list[Attempt], offered: list[Attempt], history: History) -> Mark:
    counted = counted_attempt(seat.student.id, attempts, history)
    shown = next((each for each in offered if each is counted), None) or last_of(offered)
    late = days_late(history.due(seat.student.id), shown.submitted_at)
    penalty = shown.result.score * (1 - history.policy.share_kept(late)) if late else Fraction(0)
    instead = counted.source if counted and counted is not shown else None
    review = review_notes(shown)
    if seat.student.id in history.excused:
        review.append("excused, so grades.csv has no score")
    elif seat.student.id in history.totals:
        review.append("grades.csv has the total that was set by hand")
    return Mark(seat, shown.result, shown.source, tuple(review), shown is counted, instead, late, penalty)
