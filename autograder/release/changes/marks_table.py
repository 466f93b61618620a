"""The table of marks by problem, with a row for each student and a column for each problem: writing and reading it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.core.errors import StaffError
from autograder.core.formula.text import counted
from autograder.files.grid import Row, from_headings
from autograder.release.changes.given_points import refusal_of
from autograder.release.changes.typed_marks import ProblemMark
from autograder.release.manifest import Release, Seat
from autograder.release.roster import Student
from autograder.release.roster.students import name_words
from autograder.render.points import points_text

_PROBLEM = re.compile(
    r"(?:problem|question|exercise|[pq])? ?#?(?P<number>[0-9]{1,3})"
    r"(?: ?[(\[]? ?(?:(?:out of|of|max|/) ?|(?<=[(\[]))(?P<most>[0-9]{1,6}(?:[.,][0-9]{1,6})?)(?: ?p[a-z]*)? ?[)\]]?)?"
)
_IDS = ("student", "email", "email address", "student id", "student number", "sid", "id", "login", "username")
_NAMES = ("name", "student name", "full name")
_UNUSED = ("section", "total", "score")  # nobody expects these to be read


class MarksTable(NamedTuple):
    marks: list[ProblemMark]
    warnings: list[str]


def blank_table(release: Release, seats: Iterable[Seat]) -> Iterator[list[str]]:
    problems = {number: most for number, most in enumerate(release.points, 1) if most}
    yield ["student", "name", "section", *(f"problem {n} (out of {points_text(most)})" for n, most in problems.items())]
    for seat in seats:
        yield [seat.student.id, seat.student.name, seat.student.section, *[""] * len(problems)]


def is_marks_table(grid: Sequence[Row]) -> bool:
    return bool(from_headings(grid, _fit))


def read_marks_table(release: Release, grid: Sequence[Row], name: str) -> MarksTable:
    """Read the cells that have a mark. A blank cell says nothing, so it is not a zero and takes no mark away."""
    rows = from_headings(grid, _fit)
    if not rows:
        raise StaffError(
            f"{name} has no row of headings with a column named student and one for each problem, such as "
            "problem 1. Start from the blank table."
        )
    headings = [_plain(cell) for cell in rows[0].cells]
    problems = _problem_columns(release, rows[0], name)
    who = [at for wanted in (*_IDS, *_NAMES) for at, heading in enumerate(headings) if heading == wanted]
    marks, faults = list[ProblemMark](), []
    for row in rows[1:]:
        filled = {number: row.cells[at] for number, at in problems.items() if row.cells[at]}
        if not filled or row.cells == rows[0].cells:
            continue
        place = f"{name}, line {row.line}: "
        try:
            student = _student(release, [row.cells[at] for at in who if row.cells[at]])
        except StaffError as error:
            faults.append(f"{place}{error}")
            continue
        marks += (ProblemMark(student.id, number, points, place=place) for number, points in filled.items())
    if faults:
        raise refusal_of(faults)
    if not marks:
        raise StaffError(f"{name} has no marks in it. Fill in the problems' columns, and save it.")
    others = (
        at for at, heading in enumerate(headings) if at not in (*who, *problems.values()) and heading not in _UNUSED
    )
    unread = [repr(rows[0].cells[at][:40]) for at in others if any(row.cells[at] for row in rows[1:])]
    return MarksTable(marks, [f"These columns of {name} were not read: {', '.join(unread[:10])}."] if unread else [])


def _plain(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", heading).lower().replace("_", " ").split())


def _fit(row: Row) -> int:
    headings = [_plain(cell) for cell in row.cells]
    names_students = any(heading in (*_IDS, *_NAMES) for heading in headings)
    return names_students and sum(bool(_PROBLEM.fullmatch(heading)) for heading in headings)


def _problem_columns(release: Release, headings: Row, name: str) -> dict[int, int]:
    """The place of each problem's column, by the problem's number."""
    found: dict[int, int] = {}
    for at, heading in enumerate(headings.cells):
        if not (match := _PROBLEM.fullmatch(_plain(heading))):
            continue
        number, place = int(match["number"]), f"{name}, line {headings.line}: the column {heading!r}"
        if not 1 <= number <= len(release.points):
            raise StaffError(
                f"{place} fits nothing, since the assignment has {counted(len(release.points), 'problem')}."
            )
        if found.setdefault(number, at) != at:
            raise StaffError(f"{place} is the second for problem {number}. Keep one.")
        most = points_text(release.points[number - 1])
        if match["most"] and points_text(Fraction(match["most"].replace(",", "."))) != most:
            raise StaffError(f"{place} does not fit problem {number}, which is out of {most}. Is this the right table?")
    return found


def _student(release: Release, cells: Sequence[str]) -> Student:
    """Whom a row's cells name, the surest first. They disagree where one column was sorted without the others."""
    if not cells:
        raise StaffError("this row has marks, but no student. Say whose they are, or remove it.")
    student = release.roster.find(cells[0])
    if student is None:
        raise StaffError(f"no student, or more than one, is known as {cells[0][:80]!r}. Give their email or id.")
    own = {*student.identifiers, student.name}
    for cell in (each for each in cells[1:] if each not in own and name_words(each)):
        if (other := release.roster.find(cell)) and other.id != student.id:
            raise StaffError(f"{cells[0]!r} and {cell!r} are two students. Was one column sorted without the others?")
    return student
