"""Marks that a person gives: for `manual` parts, in place of the grader's, or for a whole problem or sheet."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import takewhile
from pathlib import Path

from autograder.core.answers.answer_file import Matched
from autograder.core.answers.part_names import Names
from autograder.core.errors import InputError, StaffError
from autograder.files.grid import Row, from_headings, parse_grid
from autograder.files.text import read_bytes
from autograder.release.changes.given_points import read_points, refusal_of
from autograder.release.changes.marks_table import is_marks_table, read_marks_table
from autograder.release.changes.typed_marks import ProblemMark, plan_typed_marks
from autograder.release.records import Grade, Records
from autograder.release.records.attempts import fitting_awards, mark_matched
from autograder.release.records.history import TOTAL, Edit, History
from autograder.release.records.typed import problem_of

PENDING_COLUMNS = ("student", "name", "attempt", "part", "id", "status", "answer", "out_of", "points", "comment")
_NEEDED = ("student", "part", "points")
_PROBLEM = re.compile(r"(problem ?)?([0-9]{1,3})", re.IGNORECASE)


@dataclass(frozen=True)
class HandMark:
    """One mark that a person gives, as they typed it."""

    student: str
    part: str  # a label, an id, a problem's number or "total"
    points: str
    comment: str = ""  # the student sees it
    attempt: str = ""  # the one that the marker looked at
    place: str = ""


def plan_marks_file(records: Records, path: Path) -> Edit | None:
    """Plan the marks in a CSV or xlsx file, which has a row for each mark, or for each student."""
    grid = parse_grid(read_bytes(path), str(path))
    if not is_marks_table(grid) or from_headings(grid, lambda row: _fit(row) == len(_NEEDED)):
        return plan_hand_marks(records, _read_hand_marks(grid, path))
    table = read_marks_table(records.release, grid, str(path))
    edit = plan_typed_marks(records, table.marks)
    return edit and replace(edit, warnings=(*table.warnings, *edit.warnings))


def _fit(row: Row) -> int:
    return len(set(_NEEDED) & {cell.lower() for cell in row.cells})


def _read_hand_marks(grid: Sequence[Row], path: Path) -> list[HandMark]:
    """Rows with no points are left for later."""
    rows = from_headings(grid, _fit)
    header = [cell.lower() for cell in rows[0].cells] if rows else []
    if lacking := [name for name in _NEEDED if name not in header]:
        raise StaffError(
            f"{path} has no column named {lacking[0]}. It needs student, part and points, and may have comment. "
            "`autograder pending -o` writes one to fill in. For marks by problem, `autograder marks-table` does."
        )
    marks = []
    for row in rows[1:]:
        cells = dict(zip(header, row.cells, strict=True))
        if cells["points"]:
            words = {name: cells.get(name, "") for name in ("student", "part", "points", "comment", "attempt")}
            marks.append(HandMark(**words, place=f"{path}, line {row.line}: "))
    if not marks:
        raise StaffError(f"{path} has no points in it. Fill in its points column, and save it.")
    return marks


def plan_hand_marks(records: Records, marks: Sequence[HandMark]) -> Edit | None:
    """Plan marks by hand. One fault refuses them all. Gives None where every mark is on record already."""
    if by_problem := list(takewhile(bool, (_for_problem(records, mark) for mark in marks))):
        if len(by_problem) < len(marks):
            raise StaffError("Give marks for whole problems and marks for parts in separate files.")
        return plan_typed_marks(records, list(filter(None, by_problem)))
    history, faults, words = records.history(), [], []
    details: dict[str, dict[str, list[str]]] = defaultdict(dict)
    seen: dict[tuple[str, str], list[str]] = {}
    for mark in marks:
        try:
            grade = records.grade(mark.student)
            student = grade.seat.student.id
            part, entry = _entry(records, grade, mark)
            if seen.setdefault((student, part), entry) != entry:
                raise StaffError(f"{mark.part} of {student} has another mark further up. Keep one.")
        except InputError as error:
            faults.append(f"{mark.place}{error}")
            continue
        if part not in details.get(student, ()) and not _is_on_record(history, grade, part, entry):
            details[student][part] = entry
            words.append(f"{mark.points} for {mark.part} of {student}")
    if faults:
        raise refusal_of(faults)
    what = f"Give {words[0]}" if len(words) == 1 else f"Give {len(words)} marks by hand"
    return Edit("override", what, dict(details)) if words else None


def _for_problem(records: Records, mark: HandMark) -> ProblemMark | None:
    """The mark as one for a whole problem, if it names one. A problem with one part has its number as that label."""
    named, student = _PROBLEM.fullmatch(mark.part), records.release.roster.find(mark.student)
    if not (named and student) or int(named[2]) > len(records.release.points):
        return None
    grade, number = records.grade(student.id), int(named[2])
    if not named[1] and number not in grade.typed and Names(records.sheet(grade.variant)).lookup(mark.part):
        return None
    if mark.comment:
        raise StaffError(f"{mark.place}A mark for a whole problem takes no comment. Leave it out, or mark a part.")
    points = "" if mark.points.lower() == "none" else mark.points or "nothing"
    return ProblemMark(student.id, number, points, is_restated=True, place=mark.place)


def _entry(records: Records, grade: Grade, mark: HandMark) -> tuple[str, list[str]]:
    student = grade.seat.student.id
    if mark.attempt and mark.attempt != str(grade.attempt.number if grade.attempt else ""):
        raise StaffError(f"attempt {mark.attempt} of {student} is not the one that counts now. Mark the one that does.")
    if mark.part.lower() == TOTAL:
        return TOTAL, [str(read_points(mark.points, grade.max_score)), mark.comment]
    sheet = records.sheet(grade.variant)
    parts = {part.id: part for part in (grade.result or mark_matched(sheet, Matched(), {})).parts}
    part = parts.get(Names(sheet).lookup(mark.part) or "")
    if part is None:
        labels = ", ".join(each.label for each in parts.values())
        raise StaffError(f"{mark.part!r} is not one part of {student}'s sheet. Give {TOTAL}, or one of {labels}.")
    if not part.max_score:
        raise StaffError(f"{part.label} is worth no points, or was dropped. Leave it out.")
    if (number := problem_of(part.id)) in grade.typed:
        raise StaffError(
            f"problem {number} of {student} has a typed mark, which counts in place of its parts. "
            "Change that mark, or take it away."
        )
    share = read_points(mark.points, part.max_score) / part.max_score
    return part.id, [str(share), mark.comment, grade.variant, part.typed]


def _is_on_record(history: History, grade: Grade, part: str, entry: list[str]) -> bool:
    student, given = grade.seat.student.id, (Fraction(entry[0]), entry[1])
    if part == TOTAL:
        return history.totals.get(student) == given
    matched = grade.attempt.matched if grade.attempt else Matched()
    return fitting_awards(history.awards(student), grade.variant, matched).get(part) == given
