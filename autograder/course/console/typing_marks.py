"""Marks by problem that staff type into the grid, or upload as a table."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.course.console.hand_ins import HandIn, grades_of
from autograder.course.issued import IssuedAssignment
from autograder.course.people.students import Person
from autograder.release.changes.typed_marks import Checked, ProblemMark, check_marks, edit_of, refuse_faults, typed_text
from autograder.release.records import Grade
from autograder.release.records.typed import ProblemPoints


class GridRow(NamedTuple):
    person: Person
    grade: Grade
    problems: tuple[ProblemPoints, ...]
    has_total: bool  # that was set by hand, and counts whatever is typed


class PreviewRow(NamedTuple):
    """A student whose marks a table would change."""

    grade: Grade
    problems: tuple[ProblemPoints, ...]  # as they are now
    cells: dict[int, Checked]  # the changes, by the problem's number

    @property
    def overwrites(self) -> bool:
        return any(self.problems[number - 1].points is not None for number in self.cells)

    @property
    def total(self) -> Fraction | None:
        """Afterwards. None while some problem would still lack a mark."""
        after = [self.cells[each.number].points if each.number in self.cells else each.points for each in self.problems]
        return None if None in after else sum(filter(None, after), Fraction(0))

    @property
    def to_save(self) -> list[tuple[int, str, str]]:
        """Each change's problem and points, with the typed mark that it replaces."""
        return [(n, each.mark.points, typed_text(self.problems[n - 1].typed)) for n, each in self.cells.items()]


class TablePreview(NamedTuple):
    rows: list[PreviewRow]  # those that overwrite a mark come first
    unchanged: int  # how many of the table's marks are on record already
    warnings: list[str]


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


def preview_table(assignment: IssuedAssignment, marks: Sequence[ProblemMark]) -> TablePreview:
    """What `save_table` would do. A mark with a fault is refused here too."""
    records, history = assignment.records, assignment.records.history()
    checked = list(check_marks(records, marks))
    refuse_faults(checked)
    rows: dict[str, PreviewRow] = {}
    for each in (each for each in checked if each.is_change):
        if each.mark.student not in rows:
            rows[each.mark.student] = PreviewRow(each.grade, records.problems_of(each.grade, history), {})
        rows[each.mark.student].cells[each.mark.problem] = each
    edit = edit_of(history, checked)
    return TablePreview(
        sorted(rows.values(), key=lambda row: not row.overwrites),
        sum(not each.is_change for each in checked),
        [each.replace("now counts", "would count") for each in (edit.warnings if edit else ())],
    )


def save_table(assignment: IssuedAssignment, marks: Sequence[ProblemMark], who: str, file: str) -> list[Checked]:
    """Save all of a table's marks as one change, or else none."""
    records = assignment.records
    with records.writing():
        checked = list(check_marks(records, marks))
        refuse_faults(checked)
        if edit := edit_of(records.history(), checked):
            records.change(edit, who, f"From {file}")
    return checked
