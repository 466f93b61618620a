"""The grid in which staff type marks by problem: its rows, and saving what was typed."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.course.console.hand_ins import HandIn, grades_of
from autograder.course.issued import IssuedAssignment
from autograder.course.people.students import Person
from autograder.release.changes.typed_marks import Checked, ProblemMark, check_marks, edit_of, refuse_faults
from autograder.release.records import Grade
from autograder.release.records.typed import ProblemPoints


class GridRow(NamedTuple):
    person: Person
    grade: Grade
    problems: tuple[ProblemPoints, ...]
    has_total: bool  # that was set by hand, and counts whatever is typed


def grid_rows(assignment: IssuedAssignment, rows: Sequence[HandIn]) -> list[GridRow]:
    records = assignment.records
    history = records.history()
    return [
        GridRow(row.person, grade, records.problems_of(grade, history), row.student in history.totals)
        for row, grade in zip(rows, grades_of(assignment, rows), strict=True)
    ]


def save_cells(assignment: IssuedAssignment, marks: Sequence[ProblemMark], who: str) -> list[Checked]:
    """Save each mark that has no fault, so that one bad cell holds up no other."""
    records = assignment.records
    with records.writing():
        checked = list(check_marks(records, marks))
        if edit := edit_of(records.history(), checked):
            records.change(edit, who, "Typed in the grid")
    return checked


def save_table(assignment: IssuedAssignment, marks: Sequence[ProblemMark], who: str, file: str) -> list[Checked]:
    """Save all of a table's marks as one change, or else none."""
    records = assignment.records
    with records.writing():
        checked = list(check_marks(records, marks))
        refuse_faults(checked)
        if edit := edit_of(records.history(), checked):
            records.change(edit, who, f"From {file}")
    return checked
