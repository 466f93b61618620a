"""The Type marks tab: a grid of students by problems. Its script saves a row at a time; without one, a button does."""

from collections.abc import Iterator, Sequence
from typing import Any

from fastapi import HTTPException, Response

from autograder.core.errors import StaffError
from autograder.core.formula.text import counted
from autograder.course.console.hand_ins import HandIn, hand_ins
from autograder.course.console.typing_marks import GridRow, grid_rows, save_cells
from autograder.course.issued import IssuedAssignment
from autograder.release.changes.typed_marks import Checked, ProblemMark, typed_text
from autograder.render.points import points_text
from autograder.web.pages import Json
from autograder.web.staff.access import Visit, Visiting, assignment_path, for_staff
from autograder.web.staff.assignments.hand_ins import listed
from autograder.web.staff.listing import paged, sections_of

_MOST_ROWS, _MOST_CELLS = 200, 1500  # on a page; a form may have only so many fields


def on_paper(visit: Visit, name: str) -> IssuedAssignment:
    assignment = visit.assignment(name)
    if not assignment.records.release.on_paper:
        raise HTTPException(404, "This assignment is not written on paper.")
    return assignment


def grid_path(assignment: IssuedAssignment) -> str:
    return f"{assignment_path(assignment)}/marks"


@for_staff.get("/assignments/{name}/marks")
def grid_page(visit: Visiting, name: str) -> Response:
    return _page(visit, on_paper(visit, name), ())


@for_staff.post("/assignments/{name}/marks")
def save_grid(visit: Visiting, name: str) -> Response:
    assignment = on_paper(visit, name)
    sent = _sent(visit, hand_ins(assignment))
    now = grid_rows(assignment, sent)
    checked = save_cells(assignment, [mark for row in now for mark in _marks(visit, row)], visit.who)
    faults, saved = [each for each in checked if each.fault], sum(each.is_change for each in checked)
    if visit.wants_json:
        rows = hand_ins(assignment)
        cells = {row.person.number: _row_json(row, faults) for row in grid_rows(assignment, _sent(visit, rows))}
        return Json({"rows": cells, "progress": _progress(rows)})
    if faults:
        return _page(visit, assignment, faults, saved)
    back = visit.with_query(grid_path(assignment))
    return visit.done(back, f"Saved {counted(saved, 'mark')}." if saved else "No mark had changed.")


def _sent(visit: Visit, rows: Sequence[HandIn]) -> list[HandIn]:
    return [row for row in rows if f"work-{row.person.number}" in visit.form]


def _marks(visit: Visit, row: GridRow) -> Iterator[ProblemMark]:
    """The cells of a row that differ from what its page had, or whose marks are to be kept in a dispute."""
    person, student = row.person.number, row.grade.seat.student.id
    has_seen_work = visit.text(f"work-{person}") == _work(row)
    for problem in row.problems:
        cell = f"{person}-{problem.number}"
        text, was, is_kept = (visit.text(f"{field}-{cell}") for field in ("mark", "was", "keep"))
        if f"mark-{cell}" in visit.form and (text != was or is_kept):
            yield ProblemMark(student, problem.number, text, was, has_seen_work, bool(is_kept))


def _work(row: GridRow) -> str:
    """What the student's answers earn, as the row shows it."""
    return ";".join(typed_text(each.parts) for each in row.problems)


def _progress(rows: Sequence[HandIn]) -> str:
    expected = [row.score for row in rows if row.score.status != "excused"]
    return f"{sum(each.points is not None for each in expected):,} of {counted(len(expected), 'student')} marked"


def _state(row: GridRow) -> tuple[str, str]:
    """A row's badge, as its class and its words."""
    if row.grade.status == "excused":
        return "", "Excused"
    if row.has_total:
        return "look", f"Total set to {typed_text(row.grade.score)}"
    if any(each.is_disputed for each in row.problems):
        return "look", "Differs from answers"
    if row.grade.awaiting or row.grade.unread:
        return "open", "To mark by hand"
    if row.grade.score is not None:
        return "good", "Marked"
    if row.grade.problems:
        return "open", "Unfinished"
    return ("bad", "Missing") if row.grade.status == "missing" else ("", "Not marked yet")


def _fault(checked: Checked) -> str:
    return checked.fault[:1].upper() + checked.fault[1:]


def _row_json(row: GridRow, faults: Sequence[Checked]) -> dict[str, Any]:
    own = {each.mark.problem: each for each in faults if each.mark.student == row.grade.seat.student.id}
    cells = {
        each.number: {
            "saved": typed_text(each.typed),
            "parts": typed_text(each.parts),
            "disputed": each.is_disputed,
            "fault": _fault(own[each.number]) if each.number in own else "",
            "clash": each.number in own and own[each.number].is_clash,
        }
        for each in row.problems
    }
    return {"cells": cells, "work": _work(row), "state": _state(row)}


def _page(visit: Visit, assignment: IssuedAssignment, faults: Sequence[Checked], saved: int = 0) -> Response:
    rows, worth = hand_ins(assignment), assignment.records.release.points
    size = max(1, min(_MOST_ROWS, _MOST_CELLS // len(worth)))
    shown = paged(visit, listed(visit, rows, ""), size)
    # After a refusal the rows are those that were sent, so that no change to the class can take one off the page.
    grid = grid_rows(assignment, listed(visit, _sent(visit, rows), "") if faults else shown.rows)
    trouble = None
    if faults:
        others = f" The other {counted(saved, 'mark')} {'was' if saved == 1 else 'were'} saved." if saved else ""
        trouble = StaffError(f"{counted(len(faults), 'mark')} could not be saved: see below.{others}")
    return visit.page(
        "paper_marks/grid.html",
        trouble=trouble,
        assignment=assignment,
        shown=shown,
        rows=[(row, _work(row), _state(row)) for row in grid],
        faults={(each.mark.student, each.mark.problem): (each, _fault(each)) for each in faults},
        worth=[points_text(each) for each in worth],
        progress=_progress(rows),
        is_whole=len(grid) == len(rows),
        sections=sections_of(row.person for row in rows),
        text=typed_text,
    )
