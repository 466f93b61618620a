"""The gradebook: a row for each student, as staff see it or as that student may."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

from autograder.core.rules.counting import counted_attempt
from autograder.course.course_file import CourseFile
from autograder.course.gradebook.scores import Ladder, Score, in_spending_order, ladder_of, with_free_days
from autograder.course.gradebook.totals import Mark, Total, total_of
from autograder.course.people.students import Person
from autograder.release.manifest import Seat
from autograder.release.records.store import now

if TYPE_CHECKING:
    from autograder.course.course import Course
    from autograder.course.issued import IssuedAssignment

# Only the first three count. "review" is a mark that a person should look at. The last two are only in a
# student's view: a mark that is not yet shown, and one with written answers that nobody has marked yet.
State = Literal["marked", "review", "missing", "excused", "pending", "hidden", "unfinished"]


class Cell(NamedTuple):
    state: State
    score: Score  # in a student's view, a "hidden" one has no points
    is_unmarked: bool = False  # paper that should be with the staff by now, and is neither marked nor missing

    @property
    def mark(self) -> Mark | None:
        counts = self.state in ("marked", "review", "missing")
        return Mark(self.score.points or Fraction(0), self.score.out_of) if counts else None


class Row(NamedTuple):
    person: Person
    cells: dict[str, Cell]  # by assignment name, for those of which they have a sheet
    total: Total
    free_days_left: int

    def to_json(self) -> dict[str, Any]:
        student, total = self.person.student, self.total
        dropped = {name for group in total.groups for name in group.dropped}
        assignments = {
            name: {
                "status": cell.state,
                "score": _number(cell.mark and cell.mark.points),
                "max_score": float(cell.score.out_of),
                "dropped": name in dropped,
                "days_late": cell.score.days_late,
                "free_late_days": cell.score.free_days,
            }
            for name, cell in self.cells.items()
        }
        return {
            "student": student.id,
            "name": student.name or None,
            "email": student.email or None,
            "total": _number(total.percent),
            "letter": total.letter or None,
            "groups": {each.group.name: _number(each.percent) for each in total.groups},
            "assignments": assignments,
            "free_late_days_left": self.free_days_left,
        }


# Each row as it was last added up, with the settings that it was under, by the person's number and `final`.
_known_rows: WeakKeyDictionary[Course, dict[tuple[int, bool], tuple[CourseFile, Row]]] = WeakKeyDictionary()


def class_rows(course: Course, people: Sequence[Person] | None = None, *, final: bool = False) -> Iterator[Row]:
    """The staff's rows for these people, or all who are enrolled. With `final`, work not yet due counts as missing.

    Paper that is not marked yet never does.
    """
    at = now()
    columns = [(each, each.has_opened, each.scores.of_class(each.records)) for each in in_spending_order(course)]
    file, known = course.file, _known_rows.setdefault(course, {})
    for person in course.people.enrolled if people is None else people:
        ladders = ((each, opened, scores.get(each.student_id(person) or "")) for each, opened, scores in columns)
        cells, left = _cells(course, ladders, at, final)
        under, row = known.get((person.number, final), (None, None))
        if not (row and under is file and (row.person, row.cells, row.free_days_left) == (person, cells, left)):
            row = _row(course, person, cells, left)
            known[person.number, final] = file, row
        yield row


def has_unmarked(row: Row) -> bool:
    """Whether a row's total leaves out paper that is waiting to be marked."""
    return any(cell.is_unmarked for cell in row.cells.values())


def staff_row(course: Course, person: Person) -> Row:
    """One row, without working out the class's."""
    ladders = ((each, each.has_opened, ladder_of(each, person)) for each in in_spending_order(course))
    return _row(course, person, *_cells(course, ladders, now(), final=False))


def own_row(course: Course, person: Person) -> Row:
    """A student's row as they may see it: only what has opened, and a total of the marks that are shown and whole."""
    row, at, cells = staff_row(course, person), now(), {}
    left = row.free_days_left
    for name, cell in row.cells.items():
        assignment, score = course.assignments[name], cell.score
        if not (assignment.has_opened and (seat := assignment.seat_of(person))):
            continue
        if not assignment.disclosure_of_marks(seat, assignment.records.history(), score.attempts_left, at).shown:
            if score.points is not None:
                cell = Cell("hidden", _hidden(assignment, seat, score))
                left -= cell.score.free_days - score.free_days
            elif cell.state == "missing" and (score.closes is None or assignment.records.release.in_class):
                cell = Cell("pending", score)
        elif score.is_unfinished:
            cell = Cell("unfinished", score)  # or handing in an essay would lower their total
        cells[name] = cell
    return _row(course, person, cells, max(0, left))


def free_days_to_show(assignment: IssuedAssignment, seat: Seat, free_days: int) -> int:
    """How many of their `free_days` for an assignment a student is told that they have, going by their `own_row`.

    While an earlier assignment's marks are hidden, the true count could tell which of its attempts is the best.
    """
    course, person = assignment.course, assignment.person_of(seat)
    if not (person and free_days):
        return free_days
    earlier = list(takewhile(lambda each: each is not assignment, in_spending_order(course)))
    if not any(each.records.policy().counts == "best" for each in earlier):
        return free_days
    cells = own_row(course, person).cells
    spent = sum(cells[each.name].score.free_days for each in earlier if each.name in cells)
    return max(0, min(free_days, course.file.free_late_days - spent))


def _hidden(assignment: IssuedAssignment, seat: Seat, score: Score) -> Score:
    """A score without its points. Which attempt is the best is a mark too, so the latest stands in for it."""
    score, student = score._replace(status="marked", points=None), seat.student.id
    history = assignment.records.history()
    if score.attempts < 2 or history.policy.counts != "best" or student in history.totals:
        return score
    policy = history.with_free_days(assignment.free_days(seat)).policy_for(student)
    attempts = history.standing(student, assignment.records.attempts(student))
    latest = counted_attempt(attempts, replace(policy, counts="last"), lambda _: Fraction())
    at = latest.submitted_at if latest else None
    return score._replace(submitted_at=at, days_late=policy.days_late(at), free_days=policy.free_days_used(at))


def _cells(
    course: Course, ladders: Iterable[tuple[IssuedAssignment, bool, Ladder | None]], at: datetime, final: bool
) -> tuple[dict[str, Cell], int]:
    cells, left = {}, course.file.free_late_days
    for assignment, has_opened, ladder in ladders:
        if ladder is None:
            continue
        score = with_free_days(ladder, left)
        left -= score.free_days
        is_awaited = not has_opened or score.is_open(at)
        if score.status == "dropped" or (score.status == "missing" and is_awaited and not final):
            cells[assignment.name] = Cell("pending", score)
        elif score.status == "pending" and has_opened:
            is_at_home = is_awaited and not (final or assignment.records.release.in_class)
            cells[assignment.name] = Cell("pending", score, is_unmarked=not is_at_home)
        else:
            cells[assignment.name] = Cell(score.status, score)
    return cells, left


def _row(course: Course, person: Person, cells: dict[str, Cell], free_days_left: int) -> Row:
    marks = {name: mark for name, cell in cells.items() if (mark := cell.mark)}
    ordered = {name: cells[name] for name in course.assignments if name in cells}
    return Row(person, ordered, total_of(course.file, marks), free_days_left)


def _number(value: Fraction | None) -> float | None:
    return None if value is None else float(value)
