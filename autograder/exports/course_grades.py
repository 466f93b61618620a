"""A course's whole gradebook as a file: a table in CSV or xlsx, or what Canvas or Moodle imports."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from autograder.core.errors import StaffError
from autograder.course.console.hand_ins import needing_a_look
from autograder.course.course import Course
from autograder.course.gradebook.book import Row, class_rows, has_unmarked
from autograder.course.gradebook.summary import Column, columns_of
from autograder.course.issued import IssuedAssignment
from autograder.exports.gradebooks.canvas import IGNORED_BY_CANVAS, CanvasFile, match_canvas, read_canvas
from autograder.exports.gradebooks.moodle import MOODLE_COLUMNS, MoodleKey, match_moodle
from autograder.files.safe_csv import csv_bytes
from autograder.release.roster import Roster, Student
from autograder.render.points import points_text

TOTAL = "Course total"
_UNSHOWN = "Students cannot see these marks here yet, so hide them and the total in the LMS too"
_HUNDRED = Fraction(100)
Value = str | Fraction | None


class Export(NamedTuple):
    content: bytes
    students: int  # how many it has
    notes: dict[str, list[str]]  # whom or what to check, under a heading that says why


class _Item(NamedTuple):
    """A column of an LMS's gradebook."""

    title: str
    out_of: Fraction
    name: str | None  # of its assignment; None for the total

    def value(self, row: Row, out_of: Fraction) -> Fraction | None:
        if self.name is None:
            return None if row.total.percent is None else row.total.percent * out_of / 100
        mark = row.cells[self.name].mark if self.name in row.cells else None
        return mark and (mark.points * out_of / mark.out_of if mark.out_of else Fraction(0))

    def is_excused(self, row: Row) -> bool:
        return self.name in row.cells and row.cells[self.name].state == "excused"


def table_csv(course: Course, *, final: bool = False) -> Export:
    rows = list(class_rows(course, final=final))
    lines = (
        [points_text(each) if isinstance(each, Fraction) else each for each in line] for line in _table(course, rows)
    )
    return _export(course, csv_bytes(lines), rows, {})


def table_xlsx(course: Course, *, final: bool = False) -> Export:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    rows, workbook, content = list(class_rows(course, final=final)), Workbook(write_only=True), io.BytesIO()
    sheet, lines = workbook.create_sheet("Gradebook"), _table(course, rows)

    def cell(value: Value) -> Any:
        if not isinstance(value, str):
            return None if value is None else float(points_text(value))
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value.encode("utf-8", "replace").decode()))
        text.data_type = "s"  # or else text that begins with = would be a formula
        return text

    sheet.freeze_panes, headings = "C2", list(map(cell, next(lines)))
    for number, heading in enumerate(headings, 1):
        heading.font, heading.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="top")
        sheet.column_dimensions[get_column_letter(number)].width = 28 if number <= 3 else 15
    sheet.append(headings)
    for line in lines:
        sheet.append(list(map(cell, line)))
    workbook.save(content)
    return _export(course, content.getvalue(), rows, {})


def _table(course: Course, rows: Sequence[Row]) -> Iterator[list[Value]]:
    items, to_look_at = list(map(_item, columns_of(course, rows))), needing_a_look(course, rows)
    yield [
        *("Student", "Name", "Email", "Student number", "Section", "Total (%)", "Letter"),
        *(f"{group.name} (%)" for group in course.file.groups),
        *(f"{item.title} (out of {points_text(item.out_of)})" for item in items),
        *("Dropped", "Missing", "Late", "Needs a look", "Free late days left"),
    ]
    for row in rows:
        student, total, cells = row.person.student, row.total, row.cells.items()
        dropped = {name for group in total.groups for name in group.dropped}
        yield [
            *(student.id, student.name, student.email, student.sid, student.section, total.percent, total.letter),
            *(group.percent for group in total.groups),
            *("excused" if item.is_excused(row) else item.value(row, item.out_of) for item in items),
            ", ".join(name for name, _ in cells if name in dropped),
            ", ".join(name for name, cell in cells if cell.state == "missing"),
            ", ".join(name for name, cell in cells if cell.mark and cell.score.days_late),
            ", ".join(name for name, _ in cells if name in to_look_at.get(row.person.number, ())),
            Fraction(row.free_days_left),
        ]


def for_canvas(course: Course, data: bytes, name: str, *, final: bool = False) -> Export:
    """Fill in the gradebook that Canvas exported. Where nothing counts yet, a student keeps what Canvas has."""
    file, rows = read_canvas(data, name), list(class_rows(course, final=final))
    matched, by_name = match_canvas(file, (each.student for each in course.people.by_number.values()))
    by_id = {row.person.student.id: row for row in rows}
    theirs = [(file.students[at], by_id[each.id]) for at, each in sorted(matched.items()) if each.id in by_id]
    if not theirs:
        raise StaffError(f"No student in {name} is in this course. Check that it is this course's gradebook.")
    columns, unusable = _canvas_columns(file, _items(course, rows))

    def grade(item: _Item, index: int | None, out_of: Fraction, line: list[str], row: Row) -> str:
        if (value := item.value(row, out_of)) is not None:
            return points_text(value).replace(".", file.point)
        return "EX" if item.is_excused(row) else "" if index is None else line[index]  # a blank would erase a grade

    content = file.filled(
        [(item.title if index is None else file.header[index], out_of) for item, index, out_of in columns],
        ([*line[: file.identity], *(grade(*each, line, row) for each in columns)] for line, row in theirs),
    )
    found = set(matched.values())
    notes = {
        _UNSHOWN: _unshown(course, (item for item, _, _ in columns)),
        "Not found in Canvas, so left out": _named(rows, lambda row: row.person.student not in found),
        "In Canvas, but not in this course": file.strangers(matched),
        "Matched by name alone, so check them": list(map(_name, by_name)),
        "Dropped from this course, so left out": [_name(each) for each in matched.values() if each.id not in by_id],
        "Left out, since Canvas would not take the column": unusable,
        "New columns, which Canvas will offer to add": [item.title for item, index, _ in columns if index is None],
        "Converted to the points that Canvas has": [
            f"{item.title}: from {points_text(item.out_of)} to {points_text(out_of)}"
            for item, _, out_of in columns
            if points_text(out_of) != points_text(item.out_of)
        ],
    }
    return _export(course, content, [row for _, row in theirs], notes)


def _canvas_columns(
    file: CanvasFile, items: Iterable[_Item]
) -> tuple[list[tuple[_Item, int | None, Fraction]], list[str]]:
    """Each item with its column in Canvas, if it has one, and its points there. Then why the others are left out."""
    columns, unusable = [], []
    for item in items:
        index, *rivals = file.columns_named(item.title) or (None,)
        if rivals:
            unusable.append(f"{item.title}: Canvas has more than one of this name. Rename the others there.")
        elif ignored := IGNORED_BY_CANVAS.search(item.title):
            unusable.append(f"{item.title}: Canvas ignores a column whose name has “{ignored[0]}”.")
        else:
            columns.append((item, index, file.out_of(index) or item.out_of))
    return columns, unusable


def for_moodle(
    course: Course, key: MoodleKey = "email", participants: Roster | None = None, *, final: bool = False
) -> Export:
    """Every mark is out of 100, as a grade item that Moodle's import makes is. What would abort it is left out."""
    rows, heading = list(class_rows(course, final=final)), MOODLE_COLUMNS[key]
    advice = "Choose another way to match students."
    handles, strangers = match_moodle((row.person.student for row in rows), key, participants, advice)
    if not handles:
        raise StaffError(f"No student could be matched by {heading}. {advice}")
    items, known = _items(course, rows), [row for row in rows if row.person.student.id in handles]
    lines, above, excused = [[heading, "Name", *(item.title for item in items)]], [], []
    for row in known:
        student, values = row.person.student, {item: item.value(row, _HUNDRED) for item in items}
        above += [f"{_name(student)}: {item.title}" for item, value in values.items() if value and value > 100]
        excused += [f"{_name(student)}: {item.title}" for item in items if item.is_excused(row)]
        grades = ("" if value is None or value > 100 else points_text(value) for value in values.values())
        lines.append([handles[student.id], student.name, *grades])
    notes = {
        _UNSHOWN: _unshown(course, items),
        "Not found in Moodle, so left out": _named(rows, lambda row: row.person.student.id not in handles),
        "In Moodle, but not in this course": list(map(_name, strangers)),
        "Excused, so left empty; exclude these grades in Moodle": excused,
        "Above the maximum, so left empty; enter these in Moodle by hand": above,
    }
    return _export(course, csv_bytes(lines), known, notes)


def _item(column: Column) -> _Item:
    return _Item(column.title, column.out_of, column.name)


def _items(course: Course, rows: Sequence[Row]) -> list[_Item]:
    """The assignments in which anyone has a mark that counts, and the total."""
    return [*(_item(each) for each in columns_of(course, rows) if each.mean is not None), _Item(TOTAL, _HUNDRED, None)]


def _unshown(course: Course, items: Iterable[_Item]) -> list[str]:
    def is_shown(assignment: IssuedAssignment) -> bool:
        when = assignment.records.policy().show_marks
        return when == "now" or (when == "after-due" and assignment.has_ended_for_all())

    return [item.title for item in items if item.name and not is_shown(course.assignments[item.name])]


def _export(course: Course, content: bytes, rows: Sequence[Row], notes: dict[str, list[str]]) -> Export:
    to_look_at = needing_a_look(course, rows)
    unsure = _named(rows, lambda row: row.person.number in to_look_at)
    notes = notes | {"Included, but with a mark that needs a look": unsure}
    notes["Has paper that is not marked yet, which their total leaves out"] = _named(rows, has_unmarked)
    return Export(content, len(rows), {heading: each for heading, each in notes.items() if each})


def _named(rows: Iterable[Row], is_meant: Callable[[Row], bool]) -> list[str]:
    return [_name(row.person.student) for row in rows if is_meant(row)]


def _name(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.name and student.name != student.id else student.id
