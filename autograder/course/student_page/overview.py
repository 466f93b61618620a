"""One student's assignments, with no more than they may be shown."""

from dataclasses import dataclass
from datetime import datetime

from autograder.core.rules.disclosure import Disclosure
from autograder.core.rules.policy import Policy
from autograder.course.course import Course
from autograder.course.gradebook.book import Cell, Row, own_row
from autograder.course.issued import IssuedAssignment
from autograder.course.people.students import Person
from autograder.release.records import Attempt
from autograder.release.records.grade import counted_for
from autograder.release.records.history import History
from autograder.release.records.store import now


@dataclass(frozen=True)
class OwnAssignment:
    """An assignment that has opened, as it stands for one student."""

    assignment: IssuedAssignment
    history: History
    policy: Policy  # with their extensions
    cell: Cell
    marks: Disclosure
    latest: Attempt | None  # the last that they handed in; its marks may not be shown yet
    counted: Attempt | None  # None until marks are shown, since which one counts can depend on them
    takes_work: bool
    days_late: int  # that work handed in now would be

    @property
    def is_handed_in(self) -> bool:
        return bool(self.latest and not self.latest.reissued)

    @property
    def awaits_return(self) -> bool:
        """Whether it is in-class work that is still to be written, or whose marks are still to come."""
        has_none = not self.marks.shown or self.cell.state == "pending"
        return self.assignment.records.release.in_class and self.cell.state != "excused" and has_none

    @property
    def has_marked_parts(self) -> bool:
        return any(part.status != "manual" for part in self.counted.result.parts) if self.counted else False

    @property
    def written_due(self) -> str:
        """A due date in the instructor's own words, such as "Friday", which is not enforced."""
        return str(self.history.settings.get("due") or "")

    @property
    def is_current(self) -> bool:
        """Whether it belongs among what is open. Once it is due, it stays there only if it is still to be done."""
        return self.takes_work and self.cell.state != "excused" and not (self.days_late and self.is_handed_in)


@dataclass(frozen=True)
class Overview:
    row: Row
    assignments: list[OwnAssignment]  # soonest due first

    @property
    def current(self) -> list[OwnAssignment]:
        return [each for each in self.assignments if each.is_current]

    @property
    def in_class(self) -> list[OwnAssignment]:
        return [each for each in self.assignments if each.awaits_return]

    @property
    def past(self) -> list[OwnAssignment]:
        """Those that are over or have a mark to show, the latest first."""
        over = (each for each in reversed(self.assignments) if each.counted or not each.is_current)
        return [each for each in over if not each.awaits_return]


def overview_of(course: Course, person: Person) -> Overview:
    row, at = own_row(course, person), now()
    own = (_own(course.assignments[name], person, cell, at) for name, cell in row.cells.items())
    return Overview(row, sorted(own, key=lambda each: each.policy.due.timestamp() if each.policy.due else float("inf")))


def _own(assignment: IssuedAssignment, person: Person, cell: Cell, at: datetime) -> OwnAssignment:
    records, seat = assignment.records, assignment.seat_of(person)
    assert seat  # they have a cell only where they have a sheet
    student = seat.student.id
    history = records.history().with_free_days(cell.score.free_days)
    attempts = history.standing(student, records.attempts(student))
    policy, marks = (
        history.policy_for(student),
        assignment.disclosure_of_marks(seat, history, cell.score.attempts_left, at),
    )
    latest = next((each for each in reversed(attempts) if not each.is_blank), None)
    counted = counted_for(student, attempts, history) if marks.shown else None
    takes_work = not assignment.why_no_hand_in(seat, attempts, policy, at)
    return OwnAssignment(assignment, history, policy, cell, marks, latest, counted, takes_work, policy.days_late(at))
