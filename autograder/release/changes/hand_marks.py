"""Marks that a person gives: for `manual` parts, in place of the grader's, or for a whole sheet."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from autograder.core.answers.answer_file import Matched
from autograder.core.answers.part_names import Names
from autograder.core.errors import InputError, StaffError
from autograder.files.grid import from_headings, parse_grid
from autograder.files.text import read_bytes
from autograder.release.records import Grade, Records
from autograder.release.records.attempts import fitting_awards, mark_matched
from autograder.release.records.history import TOTAL, Edit, History
from autograder.render.points import points_text

PENDING_COLUMNS = ("student", "name", "attempt", "part", "id", "status", "answer", "out_of", "points", "comment")
_NEEDED = ("student", "part", "points")
_POINTS = re.compile(r"[0-9]{1,6}([.,][0-9]{0,12})?|[.,][0-9]{1,12}")
_MOST_FAULTS = 10


@dataclass(frozen=True)
class HandMark:
    """One mark that a person gives, as they typed it."""

    student: str
    part: str  # a label, an id or "total"
    points: str
    comment: str = ""  # the student sees it
    attempt: str = ""  # the one that the marker looked at
    place: str = ""


def read_hand_marks(path: Path) -> list[HandMark]:
    """Read marks from a CSV or xlsx table. Rows with no points are left for later."""
    grid = parse_grid(read_bytes(path), str(path))
    rows = from_headings(grid, lambda row: len(set(_NEEDED) & {cell.lower() for cell in row.cells}))
    header = [cell.lower() for cell in rows[0].cells] if rows else []
    if lacking := [name for name in _NEEDED if name not in header]:
        raise StaffError(
            f"{path} has no column named {lacking[0]}. It needs student, part and points, and may have comment. "
            "`autograder pending -o` writes one to fill in."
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
        more = [f"... and {len(faults) - _MOST_FAULTS} more."] if len(faults) > _MOST_FAULTS else []
        raise StaffError("\n  ".join([*faults[:_MOST_FAULTS], *more, "No mark was recorded."]))
    what = f"Give {words[0]}" if len(words) == 1 else f"Give {len(words)} marks by hand"
    return Edit("override", what, dict(details)) if words else None


def _entry(records: Records, grade: Grade, mark: HandMark) -> tuple[str, list[str]]:
    student = grade.seat.student.id
    if mark.attempt and mark.attempt != str(grade.attempt.number if grade.attempt else ""):
        raise StaffError(f"attempt {mark.attempt} of {student} is not the one that counts now. Mark the one that does.")
    if mark.part.lower() == TOTAL:
        return TOTAL, [str(_points(mark.points, grade.max_score)), mark.comment]
    sheet = records.sheet(grade.variant)
    parts = {part.id: part for part in (grade.result or mark_matched(sheet, Matched(), {})).parts}
    part = parts.get(Names(sheet).lookup(mark.part) or "")
    if part is None:
        labels = ", ".join(each.label for each in parts.values())
        raise StaffError(f"{mark.part!r} is not one part of {student}'s sheet. Give {TOTAL}, or one of {labels}.")
    if not part.max_score:
        raise StaffError(f"{part.label} is worth no points, or was dropped. Leave it out.")
    share = _points(mark.points, part.max_score) / part.max_score
    return part.id, [str(share), mark.comment, grade.variant, part.typed]


def _points(text: str, most: Fraction) -> Fraction:
    if _POINTS.fullmatch(text):
        points = Fraction(text.replace(",", "."))
        if points == Fraction(points_text(most)):  # 1.67 is all of 5/3
            return most
        if points <= most:
            return points
    raise StaffError(f"the points should be a number from 0 to {points_text(most)}, not {text!r}.")


def _is_on_record(history: History, grade: Grade, part: str, entry: list[str]) -> bool:
    student, given = grade.seat.student.id, (Fraction(entry[0]), entry[1])
    if part == TOTAL:
        return history.totals.get(student) == given
    matched = grade.attempt.matched if grade.attempt else Matched()
    return fitting_awards(history.awards(student), grade.variant, matched).get(part) == given
