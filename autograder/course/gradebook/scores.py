"""Each student's score on one assignment, and how their free late days are spent across the term."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from autograder.core.rules.policy import Policy
from autograder.course.course_file import MOST_FREE_DAYS
from autograder.course.people.students import Person
from autograder.release.manifest import Seat
from autograder.release.records import Grade, Records
from autograder.release.records.database import batches
from autograder.release.records.grade import Status, grade_of
from autograder.release.records.history import History
from autograder.release.scans.sorting.pile import Absent

if TYPE_CHECKING:
    from autograder.course.course import Course
    from autograder.course.issued import IssuedAssignment


class Score(NamedTuple):
    """As much of a `Grade` as a gradebook needs."""

    status: Status
    points: Fraction | None  # after any late penalty
    out_of: Fraction
    attempts: int
    attempts_left: int | None
    submitted_at: datetime | None
    days_late: int
    free_days: int  # that it uses
    is_unfinished: bool  # it has written answers that nobody has marked yet
    due: datetime | None  # the student's own
    closes: datetime | None  # after which nothing more is expected: the last chance, or else the due date

    def is_open(self, at: datetime) -> bool:
        """Whether it has a last day, which has not passed."""
        return self.closes is not None and at <= self.closes


# A student's score with no free late day, with one, and so on, for as long as another could change it.
Ladder = tuple[Score, ...]


def with_free_days(ladder: Ladder, days: int) -> Score:
    return ladder[min(days, len(ladder) - 1)]


def dates_of(policy: Policy) -> tuple[datetime | None, datetime | None]:
    """A score's `due` and `closes`."""
    return policy.due, policy.last_chance or policy.due


def ladders(
    records: Records, history: History, seats: Sequence[Seat], absent: Container[str]
) -> Iterator[tuple[str, Ladder]]:
    sheet = partial(records.sheet, history=history)
    for batch in batches(seats):
        stored = records.store.attempts([seat.student.id for seat in batch])
        for seat in batch:
            student = seat.student.id
            attempts, policy = history.standing(student, stored[student]), history.policy_for(student)
            latest = max((policy.days_late(each.submitted_at) for each in attempts), default=0)
            useful = min(latest, MOST_FREE_DAYS) if policy.late_penalty and student not in history.totals else 0
            histories = (history.with_free_days(days) if days else history for days in range(useful + 1))
            grades = (grade_of(records.release, seat, attempts, (), each, sheet, absent) for each in histories)
            dates = dates_of(policy)
            yield student, tuple(_score(grade, len(attempts), days, *dates) for days, grade in enumerate(grades))


def _score(grade: Grade, attempts: int, days: int, due: datetime | None, closes: datetime | None) -> Score:
    used = 0 if grade.score is None else min(days, grade.days_late)
    work = attempts, grade.attempts_left, grade.submitted_at, grade.days_late
    return Score(grade.status, grade.score, grade.max_score, *work, used, bool(grade.awaiting), due, closes)


def ladder_of(assignment: IssuedAssignment, person: Person) -> Ladder | None:
    """One student's ladder, without working out the class's. None if they have no sheet."""
    records, seat = assignment.records, assignment.seat_of(person)
    history = records.history()
    return next(ladders(records, history, [seat], Absent(records, history)))[1] if seat else None


def in_spending_order(course: Course) -> list[IssuedAssignment]:
    """The assignments by the class's due dates, which is how free late days are spent. Those with none come last."""

    def due(assignment: IssuedAssignment) -> float:
        moment = assignment.records.policy().due
        return moment.timestamp() if moment else float("inf")

    return sorted(course.assignments.values(), key=due)


def free_days_left(course: Course, person: Person, before: IssuedAssignment) -> int:
    """What the student's earlier assignments have left of their free late days."""
    left = course.file.free_late_days
    for assignment in in_spending_order(course) if left and before.records.policy().late_penalty else ():
        if assignment is before or not left:
            break
        if ladder := ladder_of(assignment, person):
            left -= with_free_days(ladder, left).free_days
    return left


def class_free_days(assignment: IssuedAssignment) -> dict[str, int]:
    """`free_days_left` for every student, by their id in this release."""
    course = assignment.course
    left = dict.fromkeys(course.people.by_number, course.file.free_late_days)
    for earlier in in_spending_order(course) if course.file.free_late_days else ():
        if earlier is assignment:
            break
        ladders, seats = earlier.scores.of_class(earlier.records), earlier.records.release.seat_by_id
        for student, ladder in ladders.items():
            if len(ladder) > 1 and (person := earlier.person_of(seats[student])):
                left[person.number] -= with_free_days(ladder, left[person.number]).free_days
    people = course.people.by_number
    return {own: days for number, days in left.items() if (own := assignment.student_id(people[number]))}
