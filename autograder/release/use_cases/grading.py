"""Grade a class's submissions against a release."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from autograder.core.errors import StaffError
from autograder.core.marking.result import Result
from autograder.core.rules.admission import FILES, admit
from autograder.core.rules.counting import last_of
from autograder.release.changes.regrade import Regrade, Solved, corrected
from autograder.release.intake import Submission, collect
from autograder.release.intake.unusable import record_unusable
from autograder.release.intake.walking import Upload
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.records import Records, open_records
from autograder.release.records.attempts import Attempt, attempt_of
from autograder.release.records.database import batches
from autograder.release.records.grade import counted_for, grade_of, review_notes
from autograder.release.records.history import Award, Change, Edit, History, current_user
from autograder.release.records.reported import Squared, square_with_gradescope
from autograder.release.records.store import now
from autograder.release.results.gradebook import write_grades
from autograder.release.staging import locked
from autograder.release.workers import Progress, Workers, no_progress
from autograder.render.points import points_text

EARLIER_UPLOAD = "an earlier upload to Gradescope"  # what supersedes a file, where it has no file of its own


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
    final_score: (
        Fraction | None
    )  # the student's mark that counts, whichever file or person gave it; None if they have none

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
            "final_score": None if self.final_score is None else float(self.final_score),
            **self.result.to_json(),
        }


@dataclass(frozen=True)
class Graded:
    release: Release
    unusable: tuple[tuple[str, str], ...]  # each file, and why
    missing: tuple[Seat, ...]  # who has no submission, now or on record


@dataclass(frozen=True)
class _StudentFiles:
    """One student's files, and all that a worker process needs to mark them."""

    submissions: Sequence[Submission]
    awards: Mapping[str, Sequence[Award]]
    regrades: Mapping[int, Regrade]
    solved: Mapping[str, Solved]  # for each variant that the files answer


def grade_release(
    root: Path,
    paths: Sequence[Path | Upload],
    on_mark: Callable[[Mark], None],
    *,
    replace: bool = False,
    dry_run: bool = False,
    feedback: bool = True,
    jobs: int = 1,
    progress: Progress = no_progress,
    free_days: Mapping[str, int] | None = None,
) -> Graded:
    """Mark and record the submissions, and write the gradebook. Marks go to `on_mark`, so none need stay in memory.

    Without `feedback` no new page is made, but one that exists is kept true.
    """
    Release.open(root)  # so that no lock file is left in a folder that is not a release
    with nullcontext() if dry_run else locked(root), Workers(jobs, progress) as workers:
        release = Release.open(root)
        _check_paths(release.folders, [path for path in paths if isinstance(path, Path)], dry_run)
        variants = {seat.student.id: seat.variant for seat in release.seats}
        with open_records(release) as records:
            policy = records.policy()
        zone = policy.zone if policy.rules >= 2 else None  # or a file graded again would be a new attempt
        collected = collect(paths, release.roster, variants, release.other_variants, zone)
        by_student: dict[str, list[Submission]] = {}
        for submission in collected.submissions:
            by_student.setdefault(submission.student.id, []).append(submission)

        with open_records(release) as opened:
            records, history = opened.with_free_days(free_days), opened.history()
            to_mark = [_student_files(records, history, submissions) for submissions in by_student.values()]
            marked = workers.map("Marking", partial(_mark_files, release.folders), to_mark)
            for batch in batches(zip(to_mark, marked, strict=True)):
                with nullcontext() if dry_run else records.writing():
                    marks = _record(records, history, batch, replace, dry_run)
                for mark in marks:
                    on_mark(mark)
            if dry_run:
                absent = (each.seat for each in records.grades() if each.status == "missing")
                missing = [seat for seat in absent if seat.student.id not in by_student]
            else:
                record_unusable(records, collected, paths)
                missing = write_grades(records, workers, pages_for=by_student if feedback else ())
    return Graded(release, tuple(collected.unusable), tuple(missing))


def _check_paths(folders: Folders, paths: Sequence[Path], dry_run: bool) -> None:
    private = folders.private.resolve()
    for path in paths:
        if not path.exists():
            raise StaffError(f"{path} does not exist. Give the files, folders or zips that hold the submissions.")
        if not dry_run and (private.is_relative_to(path.resolve()) or path.resolve().is_relative_to(private)):
            raise StaffError(
                f"{path} holds the release's private files, and its keys would be recorded as the students' work. "
                "Give a folder that holds only submissions, or add --dry-run to mark without recording."
            )


def _student_files(records: Records, history: History, submissions: Sequence[Submission]) -> _StudentFiles:
    solved = {each.variant: records.solved(each.variant, history.regrades) for each in submissions}
    return _StudentFiles(submissions, history.awards(submissions[0].student.id), history.regrades, solved)


def _mark_files(folders: Folders, files: _StudentFiles) -> list[Attempt]:
    sheets = {
        code: corrected(folders.sheet(code, pages=False), files.regrades, solved)
        for code, solved in files.solved.items()
    }
    answered = ((each, sheets[each.variant]) for each in files.submissions)
    return [attempt_of(each, each.answers.match(sheet), sheet, files.awards) for each, sheet in answered]


def _record(
    records: Records,
    marked_under: History,
    batch: list[tuple[_StudentFiles, list[Attempt]]],
    insist: bool,
    dry_run: bool,
) -> list[Mark]:
    history = records.history()
    students = [files.submissions[0].student.id for files, _ in batch]
    stored = records.store.attempts(students)
    added: list[tuple[str, Attempt, bytes]] = []
    offered: dict[str, list[Attempt]] = {}
    for student, (files, fresh) in zip(students, batch, strict=True):
        if any(each.edit.action != "count" for each in history.changes[len(marked_under.changes) :]):
            fresh = _mark_files(records.release.folders, _student_files(records, history, files.submissions))
        attempts, offered[student], policy = stored[student], [], history.policy_for(student)
        has_last = admit(last_of(fresh), attempts, policy, FILES).verdict == "duplicate"
        for submission, attempt in zip(files.submissions, fresh, strict=True):
            admitted = admit(replace(attempt, passed_over=has_last), attempts, policy, FILES)
            if admitted.is_kept:
                attempts.append(admitted.attempt)
                added.append((student, admitted.attempt, submission.raw))
            offered[student].append(admitted.attempt)
    if not dry_run:
        records.store.add_attempts(added, len(history.changes))
    if insist and (change := _insisting(records, history, stored, offered)):
        history = history.then(change)
        if not dry_run:
            records.store.add_change(change)
    return [_mark(records, each, stored[each], offered[each], records.history_for(each, history)) for each in students]


def _insisting(
    records: Records, history: History, stored: dict[str, list[Attempt]], offered: dict[str, list[Attempt]]
) -> Change | None:
    """The change that makes these files count, where they would not."""
    choices = {}
    for student, attempts in offered.items():
        last, on_record = last_of(attempts), stored[student]
        if last.is_blank and last.reported:  # it only carries Gradescope's mark for an earlier upload
            continue
        is_overruled = _squared(records, student, on_record, history).score is not None
        if is_overruled or counted_for(student, on_record, records.history_for(student, history)) is not last:
            choices[student] = [last.number, len(on_record)]
    what = "Count " + ", ".join(f"attempt {number} of {student}" for student, (number, _) in choices.items())
    change = Change(len(history.changes) + 1, now(), current_user(), "grade --replace", Edit("count", what, choices))
    return change if choices else None


def _squared(records: Records, student: str, attempts: list[Attempt], history: History) -> Squared:
    seat, counted = records.release.seat_by_id[student], counted_for(student, attempts, history)
    return square_with_gradescope(records.release, seat, attempts, counted, history, records.sheet)


def _mark(records: Records, student: str, attempts: list[Attempt], offered: list[Attempt], history: History) -> Mark:
    seat, squared = records.release.seat_by_id[student], _squared(records, student, attempts, history)
    grade = grade_of(records.release, seat, attempts, (), history, records.sheet)
    counted = grade.attempt
    shown = next((each for each in offered if each is counted), None) or last_of(offered)
    policy = history.policy_for(seat.student.id)
    late = policy.days_late(shown.submitted_at)
    penalty = shown.result.score * (1 - policy.share_kept(shown.submitted_at)) if late else Fraction(0)
    instead = counted.source if counted and counted is not shown else None
    review = [*review_notes(shown), *squared.review]
    if squared.score is not None:
        counted, instead = None, EARLIER_UPLOAD
        review = [*squared.review, f"Gradescope's mark of {points_text(squared.score)} for an earlier upload stands"]
    if seat.dropped:
        review = ["has dropped the course, so grades.csv has no score"]
    elif seat.student.id in history.excused:
        review = ["excused, so grades.csv has no score"]
    elif seat.student.id in history.totals:
        review = ["the total was set by hand"]
    return Mark(seat, shown.result, shown.source, tuple(review), shown is counted, instead, late, penalty, grade.score)
