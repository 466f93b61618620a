"""Scores as files that Canvas's and Moodle's gradebooks import."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

from autograder.core.answers.part_names import fold
from autograder.core.errors import StaffError
from autograder.files.grid import parse_grid
from autograder.files.tables import write_csv
from autograder.files.text import read_bytes
from autograder.release.records import Records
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
    is_new_column: bool = False
    written: int = 0
    unmatched: list[str] = field(default_factory=list)  # in the release, but not in the other system
    strangers: list[str] = field(default_factory=list)  # the reverse
    by_name: list[str] = field(default_factory=list)  # matched by nothing surer
    missing: list[str] = field(default_factory=list)  # left out
    excused: list[str] = field(default_factory=list)  # left out, where the format cannot say so
    to_review: list[str] = field(default_factory=list)


class _Score(NamedTuple):
    student: Student
    status: str
    points: Fraction | None
    most: Fraction
    remarks: str


def _scores(records: Records, missing_as_zero: bool) -> list[_Score]:
    return [
        _Score(
            each.seat.student,
            each.status,
            Fraction(0) if missing_as_zero and each.status == "missing" else each.score,
            each.max_score,
            " ".join(each.remarks),
        )
        for each in records.standings()
    ]


def _tally(exported: Exported, score: _Score) -> None:
    exported.written += 1
    if score.status == "review":
        exported.to_review.append(score.student.id)


def _scaled(score: _Score, most: Fraction) -> str:
    return points_text((score.points or 0) * most / score.most if score.most else Fraction(0))


def write_moodle(
    records: Records,
    out: Path,
    *,
    key: MoodleKey = "email",
    participants: Roster | None = None,
    missing_as_zero: bool = False,
) -> Exported:
    """Write Moodle's grade file. One unknown user aborts its import, so a student it could not find is left out."""
    scores, title = _scores(records, missing_as_zero), records.release.title
    exported, most = Exported(title), max(score.most for score in scores)
    same = without_zeros if key == "sid" else fold
    theirs = {same(getattr(each, key)): each for each in participants.students} if participants else {}
    if participants and not any(theirs):
        raise StaffError(f"The participants have no {_MOODLE_COLUMNS[key]} column. Choose another with --match.")
    rows = [[_MOODLE_COLUMNS[key], "Name", title, f"{title} feedback"]]
    for score in scores:
        handle = getattr(score.student, key)
        known = theirs.pop(same(handle), None) if handle else None
        if not handle or (participants and not known):
            exported.unmatched.append(score.student.id)
        elif score.points is None:
            (exported.excused if score.status == "excused" else exported.missing).append(score.student.id)
        else:
            rows.append([getattr(known or score.student, key), score.student.name, _scaled(score, most), score.remarks])
            _tally(exported, score)
    if len(exported.unmatched) == len(scores):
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
    header, *rows = [row.cells for row in parse_grid(data, str(path))] or [[]]
    if "ID" not in header[1:3] or "Section" not in header:
        raise StaffError(
            f"{path} is not a Canvas gradebook: it should begin with the columns Student and ID, and have Section. "
            "In Canvas, choose Grades, then Export."
        )
    possible = next((row for row in rows if row[0] == "Points Possible"), [""] * len(header))
    students = [row for row in rows if row[header.index("ID")]]
    separator = ";" if re.match(rb'[^,\n]*;"?ID"?;', data) else ","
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
    if out.resolve() == gradebook.resolve():
        raise StaffError(f"{out} is Canvas's own export. Give -o another name.")
    file, scores = _read_canvas(gradebook), _scores(records, missing_as_zero)
    title = column or records.release.title
    index = _column(file, title, gradebook)
    exported = Exported(title if index is None else file.header[index], is_new_column=index is None)
    most = _points_possible(file, index, max(score.most for score in scores), scale)
    has_commas = any(re.fullmatch(r"\d+,\d\d", cell) for cell in file.points_possible)

    def number(text: str) -> str:
        return text.replace(".", ",") if has_commas else text

    rows = [
        [*file.header[: file.identity], exported.column],
        ["    Points Possible", *[""] * (file.identity - 1), number(points_text(most))],
    ]
    matched = _match(file, scores, exported)
    if not matched:
        raise StaffError(f"No student in {gradebook} is in this release. Check that it is this course's gradebook.")
    for position, row in enumerate(file.students):
        score = matched.get(position)
        if score is None:
            if file.name(row) != "Student, Test":
                exported.strangers.append(file.name(row))
        elif score.status == "missing" and score.points is None:
            exported.missing.append(score.student.id)  # a blank cell would erase a grade that Canvas has
        else:
            rows.append([*row[: file.identity], "EX" if score.points is None else number(_scaled(score, most))])
            _tally(exported, score)
    write_csv(out, rows, file.separator)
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
    if not found and _COMPUTED.search(wanted):
        raise StaffError(f"Canvas ignores a column named {wanted!r}. Give another name with --column.")
    return found[0] if found else None


def _points_possible(file: _CanvasFile, index: int | None, ours: Fraction, scale: bool) -> Fraction:
    text = "" if index is None else file.points_possible[index]
    if not re.fullmatch(r"\d+([.,]\d{1,2})?", text) or (theirs := Fraction(text.replace(",", "."))) == 0:
        return ours
    if points_text(theirs) != points_text(ours) and not scale:
        raise StaffError(
            f"Canvas has this assignment out of {points_text(theirs)}, and the release out of {points_text(ours)}. "
            "Add --scale to convert the scores, or change the points in Canvas and export again."
        )
    return theirs


def _match(file: _CanvasFile, scores: Sequence[_Score], exported: Exported) -> dict[int, _Score]:
    """Match rows to students, the surest way first. A key that two students or two rows share matches nobody."""
    ways: list[tuple[str, Callable[[Student], Iterable[str]], Callable[[str], str]]] = [
        ("ID", lambda student: [student.lms_id], fold),
        ("SIS User ID", lambda student: [student.sid], without_zeros),
        ("SIS Login ID", lambda student: [student.login, student.email, student.id], fold),
        ("SIS Login ID", lambda student: [student.email.partition("@")[0]], fold),
        ("name", lambda student: [student.name], name_key),
    ]
    matched: dict[int, _Score] = {}
    left = {score.student.id: score for score in scores}
    for column, keys, same in ways:
        ours, theirs = defaultdict(list), defaultdict(list)
        for score in left.values():
            for key in set(map(same, keys(score.student))) - {""}:
                ours[key].append(score)
        for position, row in enumerate(file.students):
            if position not in matched:
                theirs[same(file.name(row) if column == "name" else file.cell(row, column))].append(position)
        for key, (score, *rivals) in ours.items():
            if rivals or len(theirs[key]) != 1 or score.student.id not in left:
                continue
            (position,) = theirs[key]
            if column == "name":
                if _is_someone_else(file, file.students[position], score.student):
                    continue
                exported.by_name.append(score.student.id)
            matched[position] = left.pop(score.student.id)
    exported.unmatched = list(left)
    return matched


def _is_someone_else(file: _CanvasFile, row: Sequence[str], student: Student) -> bool:
    """Whether a namesake is another person: both sides have an id, and they differ."""
    return bool(student.lms_id or (student.sid and file.cell(row, "SIS User ID")))
