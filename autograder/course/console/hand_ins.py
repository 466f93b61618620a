"""Who has handed in an assignment, with scores as the course counts them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple

from autograder.core.formula.values import exact_sum
from autograder.course.course import Course
from autograder.course.gradebook.book import Row
from autograder.course.gradebook.scores import Score, class_free_days, with_free_days
from autograder.course.issued import IssuedAssignment
from autograder.course.people.students import Person
from autograder.release.records import Grade
from autograder.release.records.database import batches
from autograder.release.records.grade import grade_of
from autograder.release.records.store import now
from autograder.release.scans.sorting.pile import Absent

State = Literal["scheduled", "open", "late", "closed"]  # "late" is past its due date, and still taking work


class HandIn(NamedTuple):
    """Where one enrolled student stands."""

    person: Person
    student: str  # their id in the release
    score: Score
    free_days: int  # what their earlier assignments have left
    has_unusable: bool  # whether they sent a file that could not be used
    is_in: bool  # they have an attempt, or on paper a score

    @property
    def needs_look(self) -> bool:
        return _needs_look(self.score, self.has_unusable)


def _needs_look(score: Score, has_unusable: bool) -> bool:
    return score.status == "review" or (score.status in ("missing", "pending") and has_unusable)


def needing_a_look(course: Course, rows: Sequence[Row]) -> dict[int, set[str]]:
    """The names of the assignments that need a look in each gradebook row that has any, by the person's number."""
    found = defaultdict(set)
    for name, assignment in course.assignments.items():
        senders = {file.student for file in assignment.records.store.refused_files()}
        for row in rows:
            has_unusable = bool(senders) and assignment.student_id(row.person) in senders
            if name in row.cells and _needs_look(row.cells[name].score, has_unusable):
                found[row.person.number].add(name)
    return dict(found)


VIEWS: dict[str, Callable[[HandIn], bool]] = {
    "": lambda each: True,
    "in": lambda each: each.is_in and each.score.status != "excused",
    "pending": lambda each: each.score.status == "pending",
    "missing": lambda each: each.score.status == "missing",
    "late": lambda each: each.score.days_late > 0,
    "look": lambda each: each.needs_look,
    "excused": lambda each: each.score.status == "excused",
}


class Summary(NamedTuple):
    state: State
    due: datetime | None
    closes: datetime | None
    handed_in: int
    pending: int  # the students whose paper, or some of whose problems, are not marked yet
    is_at_home: bool  # it is take-home paper, and somebody's last day is still to come
    expected: int  # the students who have a sheet and are not excused
    to_look_at: int
    without_sheet: int
    mean: Fraction | None  # of those who have a score
    out_of: Fraction


def hand_ins(assignment: IssuedAssignment) -> list[HandIn]:
    """Every enrolled student who has a sheet."""
    records, free = assignment.records, class_free_days(assignment)
    ladders, senders = assignment.scores.of_class(records), {file.student for file in records.store.refused_files()}
    seated = ((person, assignment.student_id(person) or "") for person in assignment.course.people.enrolled)
    rows, is_paper = [], records.release.on_paper
    for person, student in seated:
        if student in ladders and (days := free.get(student)) is not None:
            score = with_free_days(ladders[student], days)
            is_in = score.attempts > 0 or (is_paper and score.points is not None)
            rows.append(HandIn(person, student, score, days, student in senders, is_in))
    return rows


def summary_of(assignment: IssuedAssignment, rows: Sequence[HandIn]) -> Summary:
    release, policy, at = assignment.records.release, assignment.records.policy(), now()
    state: State = "closed" if policy.has_ended(at) else "late" if policy.days_late(at) else "open"
    expected = [each.score for each in rows if each.score.status != "excused"]
    scores = [each.points for each in expected if each.points is not None]
    return Summary(
        state if assignment.has_opened else "scheduled",
        policy.due,
        policy.last_chance,
        handed_in=sum(map(VIEWS["in"], rows)),
        pending=sum(map(VIEWS["pending"], rows)),
        is_at_home=release.on_paper and not release.in_class and any(each.is_open(at) for each in expected),
        expected=len(expected),
        to_look_at=sum(each.needs_look for each in rows),
        without_sheet=len(assignment.course.people.enrolled) - len(rows),
        mean=exact_sum(scores) / len(scores) if scores else None,
        out_of=max((each.score.out_of for each in rows), default=exact_sum(release.points)),
    )


def grades_of(assignment: IssuedAssignment, rows: Sequence[HandIn]) -> Iterator[Grade]:
    """These students' whole grades, with their notes, in the same order."""
    records = assignment.records
    history, release = records.history(), records.release
    absent, sheet = Absent(records, history), partial(assignment.sheet, history=history)
    for batch in batches(rows):
        students = [each.student for each in batch]
        attempts, unusable = records.store.attempts(students), records.store.refusals(students)
        for row, student in zip(batch, students, strict=True):
            seat, own = release.seat_by_id[student], history.with_free_days(row.free_days)
            yield grade_of(release, seat, attempts[student], unusable[student], own, sheet, absent)
