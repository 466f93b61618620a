"""Changes for particular students: more time, an excusal, new data, or a mark by hand."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from autograder.bank.archive import as_issued
from autograder.core.errors import InputError, StaffError
from autograder.course.building import load_entry, refresh_grades
from autograder.course.issued import IssuedAssignment
from autograder.course.people.students import Person
from autograder.release.changes.hand_marks import HandMark
from autograder.release.manifest import Seat
from autograder.release.records import Outcome
from autograder.release.records.book import Outdated
from autograder.release.records.history import TOTAL, Change, History
from autograder.release.use_cases.reissuing import reissue_variant
from autograder.release.workers import Progress, Workers, no_progress


class Extension(NamedTuple):
    until: datetime | None
    days: int  # from the class's due date
    attempts: int


class Seen(NamedTuple):
    """What a marker's page showed, so that they overwrite nothing unseen."""

    changes: int  # how many the log had
    attempt: int  # the one that counted, or 0
    variant: str


def seat_for(assignment: IssuedAssignment, person: Person) -> Seat:
    if seat := assignment.seat_of(person):
        return seat
    raise StaffError(f"{person.name} has no sheet for {assignment.title}.")


def extend(
    assignment: IssuedAssignment,
    students: Sequence[str],
    extension: Extension,
    who: str,
    why: str,
    *,
    preview: bool = False,
    progress: Progress = no_progress,
) -> Outcome | None:
    """Give more time or attempts. A new due date is printed on the students' pages."""
    until, days, attempts = extension
    if until and days:
        raise StaffError("Give either a number of days or a new due date, not both.")
    if not (until or days or attempts):
        raise StaffError("Say what to give: more days, a new due date or more attempts.")
    editor = replace(assignment.editor(who, why, preview=preview), workers=Workers(1, progress))
    if preview:
        return editor.extend(students, until.isoformat() if until else None, days, attempts)
    with assignment.course.changing():
        return editor.extend(students, until.isoformat() if until else None, days, attempts)


def reissue(assignment: IssuedAssignment, person: Person, variant: str, who: str, why: str) -> Sequence[str]:
    """Give a student new data in place of `variant`. Returns warnings."""
    course = assignment.course
    with course.changing():
        seat, folders = seat_for(assignment, person), assignment.records.release.folders
        if seat.variant != variant:
            raise Outdated(f"{person.name} has been given a new sheet since you opened the page, so nothing was done.")
        issued = None  # the release's own copy, which serves where the course's file has been edited since
        with suppress(InputError):
            entry = load_entry(course, course.file.entries[assignment.name])
            issued = entry if as_issued(entry, assignment.records.release.digest, folders.private) else None
        has_pdf = (folders.handout(seat) / "worksheet.pdf").exists()
        warnings = reissue_variant(folders.root, seat.student.id, issued, pdf=has_pdf, by=who, why=why).warnings
    refresh_grades(assignment)
    return warnings


def override(
    assignment: IssuedAssignment, seat: Seat, mark: HandMark, seen: Seen, who: str, why: str
) -> Outcome | None:
    """Set the mark of a part, given by its id, or the total. It is refused if the marker's page was out of date."""
    records, student = assignment.records, seat.student.id
    with records.writing():
        history, grade = records.history(), assignment.grade(seat)
        if (grade.attempt.number if grade.attempt else 0, grade.variant) != (seen.attempt, seen.variant):
            raise Outdated("Other work counts now than when you opened the page, so nothing was saved. Look again.")
        for change in reversed(history.changes[seen.changes :]):
            edit = history.subject(change.edit)
            parts = edit.details.get(student, ()) if edit.action == "override" else ()
            if parts and (mark.part == TOTAL or mark.part in parts or TOTAL in parts):
                raise Outdated(
                    f"{change.who} changed this mark after you opened the page, so yours was not saved. "
                    "The page now shows theirs. Save yours again to replace it."
                )
        return mark_by_hand(assignment, seat, mark, who, why)


def mark_by_hand(assignment: IssuedAssignment, seat: Seat, mark: HandMark, who: str, why: str) -> Outcome | None:
    """Mark the attempt that counts. Where the best does, the student's free late days can decide which that is."""
    free_days = {seat.student.id: assignment.free_days(seat)}
    return replace(assignment.editor(who, why), free_days=free_days).override([mark])


def changes_for(history: History, student: str) -> list[Change]:
    """The changes that name this student, newest first."""
    named = (each for each in reversed(history.changes) if not each.edit.reaches_all and each.edit.action != "undo")
    return [each for each in named if student in each.edit.details]


def why_due(history: History, student: str, *, with_reason: bool) -> str:
    """Why a student's due date is what it is, in a sentence. Empty where there is none. A reason may be private."""
    own, policy = history.policy_for(student).due, history.policy
    if own is None or own == policy.due:
        return "The same as the class's." if own else ""
    if not with_reason:
        return "They have been given more time."
    allowance = history.allowances.get(student)
    if allowance and own == policy.due_after(allowance.days):
        return "By their standing accommodation."
    extensions = (each for each in changes_for(history, student) if each.edit.action == "extend")
    given = next(
        each for each in extensions if each.number not in history.undone and each.edit.details[student]["until"]
    )
    return f"Extended by {given.who}: {given.why}"
