"""The log of the whole course or of one assignment, and undoing a change."""

from collections.abc import Iterable
from functools import partial

from fastapi import HTTPException, Response

from autograder.core.errors import InputError
from autograder.course import typed
from autograder.course.console.log import Entry, assignment_log, course_log, entry_of, undo
from autograder.course.console.rules import effect_on_scores
from autograder.course.issued import IssuedAssignment
from autograder.course.jobs import Finished
from autograder.release.records.history import Change
from autograder.release.workers import Progress, no_progress
from autograder.web.staff.access import Number, Visit, Visiting, assignment_path, for_instructors
from autograder.web.staff.listing import Paged, matches, paged

_MARKS = ("override", "type")
_KINDS = {
    "": "Everything",
    "unmarked": "All but marks by hand",
    "override": "Marks by hand",
    "type": "Typed marks",
    "withdraw": "Corrected scripts",
    "regrade": "Regrades",
    "settings": "Dates and rules",
    "extend": "Extensions",
    "excuse": "Excusals",
    "reissue": "Reissues",
    "undo": "Undos",
}


@for_instructors.get("/log")
def course_log_page(visit: Visiting) -> Response:
    kinds = {**_KINDS, "course": "Changes to the course"}
    return visit.page("assignments/course_log.html", shown=_found(visit, course_log(visit.course)), kinds=kinds)


@for_instructors.get("/assignments/{name}/log")
def assignment_log_page(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    shown = _found(visit, assignment_log(assignment))
    return visit.page("assignments/log.html", assignment=assignment, shown=shown, kinds=_KINDS)


@for_instructors.get("/assignments/{name}/log/{number}/undo")
def undo_page(visit: Visiting, name: str, number: Number) -> Response:
    return _undo_page(visit, visit.assignment(name), number)


@for_instructors.post("/assignments/{name}/log/{number}/undo")
def undo_change(visit: Visiting, name: str, number: Number) -> Response:
    assignment = visit.assignment(name)
    change, back = _change(assignment, number), f"{assignment_path(assignment)}/log"
    try:
        undoing = partial(undo, assignment, number, visit.who, typed.reason(visit.text("why")), visit.text("previewed"))

        def work(progress: Progress) -> Finished:
            outcome = undoing(progress)
            return Finished(f"Change {number} is undone. {effect_on_scores(outcome)}", outcome.change.edit.warnings)

        if change.edit.moves_due:
            return visit.start(f"Undoing change {number}", back, work)
        return visit.done(back, *work(no_progress))
    except InputError as error:
        return _undo_page(visit, assignment, number, error)


def _change(assignment: IssuedAssignment, number: int) -> Change:
    changes = assignment.records.history().changes
    if number > len(changes):
        raise HTTPException(404, "The log has no such change.")
    return changes[number - 1]


def _undo_page(visit: Visit, assignment: IssuedAssignment, number: int, trouble: InputError | None = None) -> Response:
    change, outcome = _change(assignment, number), undo(assignment, number, visit.who, "", None)
    entry = entry_of(assignment, assignment.records.history(), change)
    return visit.page("assignments/undo.html", trouble=trouble, assignment=assignment, entry=entry, outcome=outcome)


def _found(visit: Visit, entries: Iterable[Entry]) -> Paged[Entry]:
    kind, search = (visit.request.query_params.get(name, "") for name in ("kind", "q"))
    by_name = {name: each.records.release.seat_by_id for name, each in visit.course.assignments.items()}

    def is_found(entry: Entry) -> bool:
        title, seats = (
            (entry.assignment.title, by_name.get(entry.assignment.name, {})) if entry.assignment else ("", {})
        )
        names = (seats[each].student.name for each in entry.students if each in seats)
        words = "" if entry.kind == "override" else entry.words  # which would read every marked sheet
        return matches(search, entry.who, entry.what, words, entry.why, title, *entry.students, *names)

    of_kind = (each for each in entries if kind in ("", each.kind) or (kind == "unmarked" and each.kind not in _MARKS))
    return paged(visit, list(filter(is_found, of_kind) if search else of_kind))
