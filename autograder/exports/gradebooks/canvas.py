"""Read a gradebook that Canvas exported, match students to its rows, and fill it in."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from autograder.core.answers.part_names import fold
from autograder.core.errors import StaffError
from autograder.exports.gradebooks.shared import Exported, class_grades, scaled_score
from autograder.files.grid import from_headings, parse_grid
from autograder.files.paths import write_atomically
from autograder.files.safe_csv import csv_bytes
from autograder.files.text import read_bytes
from autograder.release.destinations import check_destination
from autograder.release.records import Records
from autograder.release.roster import Student
from autograder.release.roster.students import name_key, without_zeros
from autograder.render.points import points_text

_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)", re.DOTALL)
IGNORED_BY_CANVAS = re.compile(r"(Current|Final) (Score|Points|Grade)", re.IGNORECASE)


@dataclass(frozen=True)
class CanvasFile:
    """A gradebook as Canvas exports it."""

    header: list[str]
    identity: int  # how many columns say who a row is
    points_possible: list[str]
    students: list[list[str]]
    separator: str

    def cell(self, row: Sequence[str], name: str) -> str:
        return row[self.header.index(name)] if name in self.header[: self.identity] else ""

    def name(self, row: Sequence[str]) -> str:
        return ", ".join(row[: self.header.index("ID")])

    def strangers(self, matched: Container[int]) -> list[str]:
        """The names in the other rows, but for Canvas's own test student."""
        names = (self.name(row) for position, row in enumerate(self.students) if position not in matched)
        return [name for name in names if name != "Student, Test"]

    def columns_named(self, wanted: str) -> list[int]:
        """The assignments that have this title, number or whole heading."""
        return [
            index
            for index, heading in enumerate(self.header)
            if (named := _ASSIGNMENT.fullmatch(heading)) and fold(wanted) in map(fold, (heading, *named.groups()))
        ]

    def out_of(self, index: int | None) -> Fraction | None:
        """A column's points possible, if it has any."""
        text = "" if index is None else re.sub(r"[.,\s](?=\d{3})", "", self.points_possible[index])  # as in 1,000.00
        return Fraction(text.replace(",", ".")) or None if re.fullmatch(r"\d+([.,]\d{1,2})?", text) else None

    @cached_property
    def point(self) -> str:
        """The decimal separator."""
        return "," if any(re.fullmatch(r"[\d.\s]+,\d\d", cell) for cell in self.points_possible) else "."

    def filled(self, columns: Sequence[tuple[str, Fraction]], rows: Iterable[Sequence[str]]) -> bytes:
        """A file to import. Each column is a heading and its points, and each row begins as one of `students` does."""
        headings = [*self.header[: self.identity], *(heading for heading, _ in columns)]
        points = (points_text(most).replace(".", self.point) for _, most in columns)
        possible = ["    Points Possible", *[""] * (self.identity - 1), *points]
        # Canvas would take a byte order mark for part of the first heading.
        return csv_bytes([headings, possible, *rows], self.separator, bom=False)


def read_canvas(data: bytes, name: str) -> CanvasFile:
    table = from_headings(parse_grid(data, name), lambda row: "ID" in row.cells[1:3] and "Section" in row.cells)
    if not table:
        raise StaffError(
            f"{name} is not a Canvas gradebook: it should begin with the columns Student and ID, and have Section. "
            "In Canvas, choose Grades, then Export."
        )
    header, *rows = (row.cells for row in table)
    possible = next((row for row in rows if row[0] == "Points Possible"), [""] * len(header))
    students = [row for row in rows if row[header.index("ID")]]
    separator = ";" if re.search(rb'(?m)^[^,\n]*;"?ID"?;', data) else ","
    return CanvasFile(header, header.index("Section") + 1, possible, students, separator)


def fill_canvas(
    records: Records,
    gradebook: Path,
    out: Path,
    *,
    column: str | None = None,
    scale: bool = False,
    missing_as_zero: bool = False,
) -> Exported:
    """Write Canvas's grade file, with only this assignment's column and the students who have a mark."""
    check_destination(records.release.folders, out, "the class's marks")
    if out.resolve() == gradebook.resolve():
        raise StaffError(f"{out} is Canvas's own export. Give -o another name.")
    file, scores = read_canvas(read_bytes(gradebook), str(gradebook)), class_grades(records, missing_as_zero)
    title = column or records.release.title
    index = _column(file, title, gradebook)
    most = _points_possible(file, index, max(each.max_score for each in scores), scale)
    exported = Exported(title if index is None else file.header[index], most, is_new_column=index is None)
    grades = {each.seat.student.id: each for each in scores}
    matched, by_name = match_canvas(file, [each.seat.student for each in scores])
    if not matched:
        raise StaffError(f"No student in {gradebook} is in this release. Check that it is this course's gradebook.")
    found, rows = {student.id for student in matched.values()}, []
    exported.unmatched = [student for student, each in grades.items() if not (student in found or each.seat.dropped)]
    exported.strangers, exported.by_name = file.strangers(matched), [student.id for student in by_name]
    for position, student in sorted(matched.items()):
        each = grades[student.id]
        if each.seat.dropped:
            exported.dropped.append(student.id)
        elif each.status == "pending":
            exported.pending.append(student.id)
        elif each.status == "missing" and each.score is None:
            exported.missing.append(student.id)  # a blank cell would erase a grade that Canvas has
        else:
            grade = "EX" if each.score is None else scaled_score(each, most).replace(".", file.point)
            rows.append([*file.students[position][: file.identity], grade])
            exported.add(each)
    write_atomically(out, file.filled([(exported.column, most)], rows))
    return exported


def _column(file: CanvasFile, wanted: str, path: Path) -> int | None:
    found = file.columns_named(wanted)
    if len(found) > 1:
        choices = " and ".join(file.header[index] for index in found)
        raise StaffError(f"{path} has both {choices}. Choose one by its number, with --column.")
    if IGNORED_BY_CANVAS.search(heading := file.header[found[0]] if found else wanted):
        advice = "Rename the assignment in Canvas, and export again." if found else "Give another name with --column."
        raise StaffError(f"Canvas ignores a column named {heading!r}. {advice}")
    return found[0] if found else None


def _points_possible(file: CanvasFile, index: int | None, ours: Fraction, scale: bool) -> Fraction:
    theirs = file.out_of(index) or ours
    if points_text(theirs) != points_text(ours) and not scale:
        raise StaffError(
            f"Canvas has this assignment out of {points_text(theirs)}, and the release out of {points_text(ours)}. "
            "Add --scale to convert the scores, or change the points in Canvas and export again."
        )
    return theirs


def match_canvas(file: CanvasFile, students: Iterable[Student]) -> tuple[dict[int, Student], list[Student]]:
    """The student of each row, by its position, and those of them who are matched by name alone.

    The surest way is tried first. A key that two students or two rows share matches nobody.
    """
    ways: list[tuple[str, Callable[[Student], Iterable[str]], Callable[[str], str]]] = [
        ("ID", lambda student: [student.lms_id], fold),
        ("SIS User ID", lambda student: [student.sid], without_zeros),
        ("SIS Login ID", lambda student: [student.login, student.email, student.id], fold),
        ("SIS Login ID", lambda student: [student.email.partition("@")[0]], fold),
        ("name", lambda student: [student.name], name_key),
    ]
    matched: dict[int, Student] = {}
    left, by_name = {student.id: student for student in students}, []
    for column, keys, same in ways:
        ours, theirs = defaultdict(list), defaultdict(list)
        for student in left.values():
            for key in set(map(same, keys(student))) - {""}:
                ours[key].append(student)
        for position, row in enumerate(file.students):
            if position not in matched:
                theirs[same(file.name(row) if column == "name" else file.cell(row, column))].append(position)
        for key, (student, *rivals) in ours.items():
            if rivals or len(theirs[key]) != 1 or student.id not in left:
                continue
            (position,) = theirs[key]
            if column == "name":
                if student.lms_id or (student.sid and file.cell(file.students[position], "SIS User ID")):
                    continue  # a namesake: both sides have an id, and they differ
                by_name.append(student)
            matched[position] = left.pop(student.id)
    return matched, by_name
