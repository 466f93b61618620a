"""Marks by problem in a spreadsheet: the blank table, and an upload that is previewed before it is saved."""

import json
from collections.abc import Sequence
from dataclasses import replace

from fastapi import HTTPException, Response

from autograder.core.errors import InputError, StaffError
from autograder.core.formula.text import counted
from autograder.course.console.hand_ins import hand_ins
from autograder.course.console.typing_marks import preview_table, save_table
from autograder.course.issued import IssuedAssignment
from autograder.files.grid import parse_grid
from autograder.files.safe_csv import csv_bytes
from autograder.release.changes.marks_table import blank_table, read_marks_table
from autograder.release.changes.typed_marks import ProblemMark
from autograder.release.records.database import StorageError
from autograder.web.pages import download
from autograder.web.staff.access import Visit, Visiting, for_staff
from autograder.web.staff.assignments.hand_ins import listed
from autograder.web.staff.paper_marks.grid import grid_path, on_paper

_CHANGED = "Some of these marks have changed since the preview, so nothing was saved. Check it again."


@for_staff.get("/assignments/{name}/marks/blank.csv")
def blank(visit: Visiting, name: str) -> Response:
    assignment = on_paper(visit, name)
    release = assignment.records.release
    seats = (release.seat_by_id[row.student] for row in listed(visit, hand_ins(assignment), ""))
    return download(csv_bytes(blank_table(release, seats)), f"{name}-marks.csv", "text/csv")


@for_staff.get("/assignments/{name}/marks/upload")
def upload_page(visit: Visiting, name: str) -> Response:
    return visit.page("paper_marks/upload.html", assignment=on_paper(visit, name))


@for_staff.post("/assignments/{name}/marks/upload")
def upload_table(visit: Visiting, name: str) -> Response:
    assignment = on_paper(visit, name)
    try:
        if "marks" in visit.form:
            return _save(visit, assignment)
        if not (file := visit.file("file")):
            raise StaffError("Choose a CSV or xlsx file.")
        guesses: list[str] = []
        content, called = file
        table = read_marks_table(assignment.records.release, parse_grid(content, called, guesses.append), called)
        return _preview(visit, assignment, table.marks, called, [*guesses, *table.warnings])
    except InputError as error:
        return visit.page("paper_marks/upload.html", trouble=error, assignment=assignment)


def _save(visit: Visit, assignment: IssuedAssignment) -> Response:
    seats, file = assignment.records.release.seat_by_id, visit.text("name")[-200:]
    try:
        marks = [
            ProblemMark(seats[student].student.id, int(problem), str(points), str(was))
            for student, cells in json.loads(visit.text("marks")).items()
            for problem, points, was in cells
        ]
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        raise HTTPException(400, "The form was damaged, so nothing was saved. Upload the file again.") from None
    try:
        saved = sum(each.is_change for each in save_table(assignment, marks, visit.who, file))
    except StorageError:
        raise
    except StaffError:
        return _preview(visit, assignment, [replace(each, was=None) for each in marks], file, [], StaffError(_CHANGED))
    return visit.done(grid_path(assignment), f"Saved {counted(saved, 'mark')} from {file}.")


def _preview(
    visit: Visit,
    assignment: IssuedAssignment,
    marks: Sequence[ProblemMark],
    file: str,
    warnings: Sequence[str],
    trouble: InputError | None = None,
) -> Response:
    preview = preview_table(assignment, marks)
    to_save = {row.grade.seat.student.id: row.to_save for row in preview.rows}
    return visit.page(
        "paper_marks/preview.html",
        trouble=trouble,
        assignment=assignment,
        file=file,
        rows=preview.rows,
        count=sum(len(row.cells) for row in preview.rows),
        same=preview.unchanged,
        to_save=json.dumps(to_save, separators=(",", ":")),
        warnings=[*warnings, *preview.warnings],
    )
