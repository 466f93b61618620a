"""Write the grade files that Canvas's and Moodle's gradebooks import."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Literal

from autograder.core.answers.part_names import fold
from autograder.core.errors import StaffError
from autograder.files.grid import from_headings, parse_grid
from autograder.files.tables import write_csv
from autograder.files.text import read_bytes
from autograder.release.destinations import check_destination
from autograder.release.records import Records
from autograder.release.records.grade import Grade
from autograder.release.roster import Roster, Student
from autograder.release.roster.students import name_key, without_zeros
from autograder.render.points import points_text

MoodleKey = Literal["email", "sid", "login"]
_MOODLE_COLUMNS = {"email": "Email address", "sid": "ID number", "login": "Username"}
_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)", re.DOTALL)
_COMPUTED = re.compile(r"(Current|Final) (Score|Points|Grade)", re.IGNORECASE)


@dataclass
class Exported:
    """What a gradebook export did. Each list holds students, as they should be named to the instructor."""

    column: str
    out_of: Fraction
    is_new_column: bool = False
    written: int = 0
    unmatched: list[str] = field(default_factory=list)  # in the release, but not in the other system
    strangers: list[str] = field(default_factory=list)  # the reverse
    by_name: list[str] = field(default_factory=list)  # matched by nothing surer
    missing: list[str] = field(default_factory=list)  # left out
    excused: list[str] = field(default_factory=list)  # left out, where the format cannot say so
    dropped: list[str] = field(default_factory=list)  # left out
    above_maximum: list[str] = field(default_factory=list)  # left out, where one would abort the import
    to_review: list[str] = field(default_factory=list)

    def add(self, grade: Grade) -> None:
        self.written += 1
        if grade.status == "review":
            self.to_review.append(grade.seat.student.id)


def _grades(records: Records, missing_as_zero: bool) -> list[Grade]:
    return [
        replace(each, score=Fraction(0)) if missing_as_zero and each.status == "missing" else each
        for each in records.grades()
    ]


def _scaled(grade: Grade, most: Fraction) -> str:
    return points_text((grade.score or 0) * most / grade.max_score if grade.max_score else Fraction(0))


def write_moodle(
    records: Records,
    out: Path,
    *,
    key: MoodleKey = "email",
    participants: Roster | None = None,
    out_of: Fraction | None = None,
    missing_as_zero: bool = False,
) -> Exported:
    """Write Moodle's grade file. One unknown user aborts its import, so a student it could not find is left out."""
    check_destination(records.release.folders, out, "the class's marks")
    scores, title = _grades(records, missing_as_zero), records.release.title
    most = out_of or max(each.max_score for each in scores)
    exported = Exported(title, most)
    same = without_zeros if key == "sid" else fold
    theirs = {same(getattr(each, key)): each for each in participants.students} if participants else {}
    if participants and not any(theirs):
        raise StaffError(f"The participants have no {_MOODLE_COLUMNS[key]} column. Choose another with --match.")
    rows = [[_MOODLE_COLUMNS[key], "Name", title, f"{title} feedback"]]
    for each in scores:
        student, handle = each.seat.student, getattr(each.seat.student, key)
        known = theirs.pop(same(handle), None) if handle else None
        if each.seat.dropped:
            exported.dropped.append(student.id)
        elif not handle or (participants and not known):
            exported.unmatched.append(student.id)
        elif each.score is None:
            (exported.excused if each.status == "excused" else exported.missing).append(student.id)
        elif each.score > each.max_score:
            exported.above_maximum.append(student.id)
        else:
            rows.append([getattr(known or student, key), student.name, _scaled(each, most), " ".join(each.explanation)])
            exported.add(each)
    if exported.unmatched and len(exported.unmatched) == len(records.release.enrolled):
        raise StaffError(f"No student could be matched by {_MOODLE_COLUMNS[key]}. Choose another with --match.")
    exported.strangers = [each.id for each in theirs.values()]
    write_csv(out, rows)
    return exported


@dataclass(frozen=True)
class _CanvasFile:
    header: list[str]
    identity: int  # how many columns say who a row is
    points_possible: list[str]
    students: list[list[str]]
    separator: str

    def cell(self, row: Sequence[str], name: str) -> str:
        return row[self.header.index(name)] if name in self.header[: self.identity] else ""

    def name(self, row: Sequence[str]) -> str:
        return ", ".join(row[: self.header.index("ID")])


def _read_canvas(path: Path) -> _CanvasFile:
    data = read_bytes(path)
    table = from_headings(parse_grid(data, str(path)), lambda row: "ID" in row.cells[1:3] and "Section" in row.cells)
    if not table:
        raise StaffError(
            f"{path} is not a Canvas gradebook: it should begin with the columns Student and ID, and have Section. "
            "In Canvas, choose Grades, then Export."
        )
    header, *rows = (row.cells for row in table)
    possible = next((row for row in rows if row[0] == "Points Possible"), [""] * len(header))
    students = [row for row in rows if row[header.index("ID")]]
    separator = ";" if re.search(rb'(?m)^[^,\n]*;"?ID"?;', data) else ","
    return _CanvasFile(header, header.index("Section") + 1, possible, students, separator)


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
    file, scores = _read_canvas(gradebook), _grades(records, missing_as_zero)
    title = column or records.release.title
    index = _column(file, title, gradebook)
    most = _points_possible(file, index, max(each.max_score for each in scores), scale)
    exported = Exported(title if index is None else file.header[index], most, is_new_column=index is None)
    point = "," if any(re.fullmatch(r"[\d.\s]+,\d\d", cell) for cell in file.points_possible) else "."
    rows = [
        [*file.header[: file.identity], exported.column],
        ["    Points Possible", *[""] * (file.identity - 1), points_text(most).replace(".", point)],
    ]
    matched = _match(file, scores, exported)
    if not matched:
        raise StaffError(f"No student in {gradebook} is in this release. Check that it is this course's gradebook.")
    for position, row in enumerate(file.students):
        each = matched.get(position)
        if each is None:
            if file.name(row) != "Student, Test":
                exported.strangers.append(file.name(row))
        elif each.seat.dropped:
            exported.dropped.append(each.seat.student.id)
        elif each.status == "missing" and each.score is None:
            exported.missing.append(each.seat.student.id)  # a blank cell would erase a grade that Canvas has
        else:
            grade = "EX" if each.score is None else _scaled(each, most).replace(".", point)
            rows.append([*row[: file.identity], grade])
            exported.add(each)
    write_csv(out, rows, file.separator, bom=False)  # Canvas would take the mark for part of the first heading
    return exported


def _column(file: _CanvasFile, wanted: str, path: Path) -> int | None:
    found = [
        index
        for index, heading in enumerate(file.header)
        if (named := _ASSIGNMENT.fullmatch(heading)) and fold(wanted) in map(fold, (heading, *named.groups()))
    ]
    if len(found) > 1:
        choices = " and ".join(file.header[index] for index in found)
        raise StaffError(f"{path} has both {choices}. Choose one by its number, with --column.")
    if _COMPUTED.search(heading := file.header[found[0]] if found else wanted):
        advice = "Rename the assignment in Canvas, and export again." if found else "Give another name with --column."
        raise StaffError(f"Canvas ignores a column named {heading!r}. {advice}")
    return found[0] if found else None


def _points_possible(file: _CanvasFile, index: int | None, ours: Fraction, scale: bool) -> Fraction:
    text = "" if index is None else re.sub(r"[.,\s](?=\d{3})", "", file.points_possible[index])  # as in 1,000.00
    if not re.fullmatch(r"\d+([.,]\d{1,2})?", text) or (theirs := Fraction(text.replace(",", "."))) == 0:
        return ours
    if points_text(theirs) != points_text(ours) and not scale:
        raise StaffError(
            f"Canvas has this assignment out of {points_text(theirs)}, and the release out of {points_text(ours)}. "
            "Add --scale to convert the scores, or change the points in Canvas and export again."
        )
    return theirs


def _match(file: _CanvasFile, scores: Sequence[Grade], exported: Exported) -> dict[int, Grade]:
    """Match rows to students, the surest way first. A key that two students or two rows share matches nobody."""
    ways: list[tuple[str, Callable[[Student], Iterable[str]], Callable[[str], str]]] = [
        ("ID", lambda student: [student.lms_id], fold),
        ("SIS User ID", lambda student: [student.sid], without_zeros),
        ("SIS Login ID", lambda student: [student.login, student.email, student.id], fold),
        ("SIS Login ID", lambda student: [student.email.partition("@")[0]], fold),
        ("name", lambda student: [student.name], name_key),
    ]
    matched: dict[int, Grade] = {}
    left = {score.seat.student.id: score for score in scores}
    for column, keys, same in ways:
        ours, theirs = defaultdict(list), defaultdict(list)
        for score in left.values():
            for key in set(map(same, keys(score.seat.student))) - {""}:
                ours[key].append(score)
        for position, row in enumerate(file.students):
            if position not in matched:
                theirs[same(file.name(row) if column == "name" else file.cell(row, column))].append(position)
        for key, (score, *rivals) in ours.items():
            if rivals or len(theirs[key]) != 1 or score.seat.student.id not in left:
                continue
            (position,) = theirs[key]
            if column == "name":
                student = score.seat.student
                if student.lms_id or (student.sid and file.cell(file.students[position], "SIS User ID")):
                    continue  # a namesake: both sides have an id, and they differ
                exported.by_name.append(student.id)
            matched[position] = left.pop(score.seat.student.id)
    exported.unmatched = [student for student, each in left.items() if not each.seat.dropped]
    return matched
