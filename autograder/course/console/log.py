"""One log of a course's own events and its releases' changes, and undoing a change."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from autograder.core.errors import StaffError
from autograder.course.console.log_words import in_words
from autograder.course.course import Course
from autograder.course.gradebook.scores import class_free_days
from autograder.course.issued import IssuedAssignment
from autograder.release.records import Outcome
from autograder.release.records.history import Change, Edit, History
from autograder.release.workers import Progress, Workers, no_progress

_FINAL = {
    "undo": "An undo cannot be undone. Make the first change again instead.",
    "reissue": "A reissue cannot be undone, since the new sheet may have been seen.",
    "withdraw": "This followed from a correction to a scanned script. Correct the script again, under Scans.",
    "accommodate": "This follows from a standing accommodation. Change that on the student's page instead.",
}


class Entry(NamedTuple):
    at: datetime
    who: str
    what: str
    kind: str = "course"  # or else the action of a release's change
    why: str = ""
    assignment: IssuedAssignment | None = None
    number: int = 0  # in the release's log
    undone_by: int = 0
    edit: Edit | None = None

    @property
    def words(self) -> str:
        """What was done, as the site says it. For a mark by hand, this reads the student's sheet."""
        return in_words(self.assignment, self.edit) if self.assignment and self.edit else self.what

    @property
    def students(self) -> tuple[str, ...]:
        """The ids in the release of those whom it names."""
        return tuple(self.edit.details) if self.edit and not self.edit.reaches_all and self.kind != "undo" else ()

    @property
    def can_be_undone(self) -> bool:
        return bool(self.assignment) and not self.undone_by and self.kind not in _FINAL


def entry_of(assignment: IssuedAssignment, history: History, change: Change) -> Entry:
    edit, undone_by = change.edit, history.undone.get(change.number, 0)
    return Entry(change.at, change.who, edit.what, edit.action, change.why, assignment, change.number, undone_by, edit)


def assignment_log(assignment: IssuedAssignment) -> Iterator[Entry]:
    """Newest first."""
    history = assignment.records.history()
    return (entry_of(assignment, history, change) for change in reversed(history.changes))


def course_log(course: Course) -> list[Entry]:
    """Newest first."""
    changes = (entry for each in course.assignments.values() for entry in assignment_log(each))
    events = (Entry(*event) for event in reversed(course.events()))
    return sorted((*changes, *events), key=lambda entry: entry.at, reverse=True)


def undo(
    assignment: IssuedAssignment,
    number: int,
    who: str,
    why: str,
    previewed: str | None,
    progress: Progress = no_progress,
) -> Outcome:
    """Undo a change, if it still does what the preview with this digest showed. With no digest, only preview it."""
    edit, preview = assignment.records.history().changes[number - 1].edit, previewed is None
    if edit.action in _FINAL:
        raise StaffError(_FINAL[edit.action])
    editor = replace(assignment.editor(who, why, preview=preview), previewed=previewed, workers=Workers(1, progress))
    with assignment.course.changing() if edit.moves_due and not preview else nullcontext():
        outcome = replace(editor, free_days=class_free_days(assignment)).undo(number)
    assert outcome
    return outcome
