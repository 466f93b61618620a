"""Marks that a person gives to whole problems, with or without any work on record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from autograder.core.errors import StaffError
from autograder.core.formula.text import counted
from autograder.release.changes.given_points import read_points, refusal_of
from autograder.release.records import Grade, Records
from autograder.release.records.history import Edit, History
from autograder.release.records.typed import ProblemPoints
from autograder.render.points import points_text


@dataclass(frozen=True)
class ProblemMark:
    """One problem's mark, as a person typed it."""

    student: str  # their id in the release
    problem: int
    points: str  # empty to take a typed mark away
    was: str | None = None  # the typed mark that they were shown, if they were shown any cell
    has_seen_work: bool = True  # whether they could know what the student's answers earn
    is_restated: bool = False  # it is meant even if it is on record, to settle a dispute with the answers
    place: str = ""


class Checked(NamedTuple):
    """What a mark would do."""

    mark: ProblemMark
    grade: Grade
    now: ProblemPoints | None = None
    points: Fraction | None = None
    fault: str = ""
    is_clash: bool = False  # the fault is that somebody else has changed it

    @property
    def is_change(self) -> bool:
        if self.fault or self.now is None:
            return False
        return typed_text(self.points) != typed_text(self.now.typed) or (self.mark.is_restated and self.now.is_disputed)


def typed_text(points: Fraction | None) -> str:
    return "" if points is None else points_text(points)


def check_marks(records: Records, marks: Sequence[ProblemMark]) -> Iterator[Checked]:
    seats = [records.release.seat_by_id[student] for student in dict.fromkeys(mark.student for mark in marks)]
    history, grades = records.history(), {each.seat.student.id: each for each in records.grades_of(seats)}
    given: dict[tuple[str, int], Fraction | None] = {}
    for mark in marks:
        grade = grades[mark.student]
        try:
            now = _problem(records.problems_of(grade, history), mark.problem)
            points = read_points(mark.points, now.out_of) if mark.points else None
            if given.setdefault((mark.student, mark.problem), points) != points:
                raise StaffError("it has another mark further up. Keep one.")
        except StaffError as error:
            yield Checked(mark, grade, fault=str(error))
            continue
        stands = typed_text(now.typed)
        if mark.was in (None, stands) or typed_text(points) == stands:
            yield Checked(mark, grade, now, points)
        else:
            did = f"has given {stands}" if stands else "has taken the mark away"
            yield Checked(mark, grade, now, points, f"{_last_to_change(history, mark)} {did} in the meantime.", True)


def plan_typed_marks(records: Records, marks: Sequence[ProblemMark]) -> Edit | None:
    """Plan marks for whole problems. One fault refuses them all. Gives None where every mark is on record already."""
    checked = list(check_marks(records, marks))
    refuse_faults(checked)
    return edit_of(records.history(), checked)


def refuse_faults(checked: Sequence[Checked]) -> None:
    faults = (each for each in checked if each.fault)
    if said := [
        f"{each.mark.place}problem {each.mark.problem} of {each.mark.student}: {each.fault}" for each in faults
    ]:
        raise refusal_of(said)


def edit_of(history: History, checked: Sequence[Checked]) -> Edit | None:
    """The log's entry for those of the marks that change anything."""
    details: dict[str, dict[str, Any]] = defaultdict(dict)
    replacing = set()
    for mark, _, now, points, _, _ in (each for each in checked if each.is_change):
        assert now
        seen = "" if now.parts is None or not mark.has_seen_work else str(now.parts / now.out_of)
        entry = None if points is None else [str(points / now.out_of), seen, points_text(points)]
        details[mark.student][str(mark.problem)] = entry
        if entry and now.typed is None and now.parts is not None:
            replacing.add(mark.student)
    warnings = []
    if replacing:
        whom = counted(len(replacing), "student")
        warnings.append(f"For {whom}, a typed mark now counts in place of what their answers earn.")
    if settled := details.keys() & history.totals:
        whom = counted(len(settled), "student")
        warnings.append(f"For {whom}, a total that was set by hand still counts in place of these marks.")
    what = typed_in_words(details, ", ".join(list(details)[:1]))
    return Edit("type", what, dict(details), warnings=tuple(warnings)) if details else None


def typed_in_words(details: dict[str, Any], first: str) -> str:
    """What such an entry does. `first` is what to call its first student."""
    if len(details) != 1:
        return f"Type {counted(sum(map(len, details.values())), 'mark')} by problem for {len(details):,} students"
    (marks,) = details.values()
    given = (f"{entry[2] if entry else 'no typed mark'} for problem {number}" for number, entry in marks.items())
    return f"Mark {first}: {', '.join(given)}"


def _problem(problems: Sequence[ProblemPoints], number: int) -> ProblemPoints:
    if not 1 <= number <= len(problems):
        raise StaffError(f"the assignment has only {counted(len(problems), 'problem')}.")
    if not problems[number - 1].out_of:
        raise StaffError("it is worth no points, or was dropped. Leave it out.")
    return problems[number - 1]


def _last_to_change(history: History, mark: ProblemMark) -> str:
    for change in reversed(history.changes):
        edit = history.subject(change.edit)
        if edit.action == "type" and str(mark.problem) in edit.details.get(mark.student, ()):
            return change.who.partition(" <")[0]
    return "Someone"
