"""Correct a question for the whole class: choose, preview, and apply what was previewed."""

import re
from dataclasses import replace

from fastapi import Response
from starlette.datastructures import QueryParams

from autograder.core.errors import InputError, StaffError
from autograder.course import typed
from autograder.course.console.log import assignment_log
from autograder.course.console.regrading import commonest_wrong, questions_of
from autograder.course.console.rules import effect_on_scores
from autograder.course.console.students import seat_for
from autograder.course.gradebook.scores import class_free_days
from autograder.course.issued import IssuedAssignment
from autograder.release.records import Outcome
from autograder.release.records.database import StorageError
from autograder.web.staff.access import Visit, Visiting, assignment_path, for_instructors

_LONGEST_VALUE = 300
_MOST_PARTS = 200
_AMOUNT = re.compile(r"[0-9]{1,6}(\.[0-9]{1,12})?|\.[0-9]{1,12}")
# The ways that need a value, which is in the field of the same name, and what to say where it is empty.
_VALUES = {
    "tolerance": "Say how close an answer must be.",
    "accept": "Type the answer to accept.",
    "accept-mistake": "Choose the mistake to accept.",
    "accept-formula": "Type the formula to accept.",
    "convention": "Type the convention to accept.",
}


@for_instructors.get("/assignments/{name}/regrade")
def regrade_page(visit: Visiting, name: str) -> Response:
    return _choices_page(visit, visit.assignment(name))


@for_instructors.get("/assignments/{name}/regrade/preview")
def preview_page(visit: Visiting, name: str) -> Response:
    return _preview_page(visit, visit.assignment(name))


@for_instructors.post("/assignments/{name}/regrade/preview")
def apply_regrade(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    try:
        outcome = _regrade(visit, assignment, typed.reason(visit.text("why")), visit.text("previewed"))
    except StorageError:
        raise
    except InputError as error:
        return _preview_page(visit, assignment, error)
    effect = effect_on_scores(outcome) or "No score changed."
    return visit.done(f"{assignment_path(assignment)}/regrade", f"The regrade is applied. {effect}")


def _regrade(visit: Visit, assignment: IssuedAssignment, why: str, previewed: str | None) -> Outcome:
    """Apply the regrade that the address describes, or with no digest only preview it."""
    query = visit.request.query_params
    parts = list(dict.fromkeys(filter(None, (*query.getlist("part"), *_listed(query.get("ids", ""))))))
    if not parts:
        raise StaffError("Tick the parts to regrade.")
    if len(parts) > _MOST_PARTS or any(len(each) > _LONGEST_VALUE for each in parts):
        raise StaffError("That is too many parts, or too long a name for one. Tick whole problems instead.")
    people = map(visit.course.people.find, _listed(query.get("only", "")))
    only = [seat_for(assignment, person).student.id for person in people]
    editor = assignment.editor(visit.who, why, preview=previewed is None)
    editor = replace(editor, previewed=previewed, free_days=class_free_days(assignment))
    outcome = editor.regrade(parts, query.get("way", ""), _value(query), "never_lower" in query, only)
    assert outcome
    return outcome


def _value(query: QueryParams) -> str:
    way = query.get("way", "")
    if way in ("full-marks", "drop"):
        return ""
    if way not in _VALUES:
        raise StaffError("Choose what to do with these parts.")
    value = query.get(way, "").strip()
    if not value:
        raise StaffError(_VALUES[way])
    if len(value) > _LONGEST_VALUE:
        raise StaffError(f"That is too long. Keep it to {_LONGEST_VALUE} characters.")
    if way != "tolerance":
        return value
    rule = query.get("rule", "abs")
    if rule not in ("abs", "rel", "decimals", "digits") or not _AMOUNT.fullmatch(value):
        raise StaffError(f"The tolerance should be a number such as 0.01, not “{value[:40]}”.")
    return f"{rule}={value}"


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]


def _choices_page(visit: Visit, assignment: IssuedAssignment, trouble: InputError | None = None) -> Response:
    label = visit.request.query_params.get("wrong", "")
    return visit.page(
        "assignments/regrade.html",
        trouble=trouble,
        assignment=assignment,
        sent=visit.request.query_params,
        questions=questions_of(assignment),
        label=label,
        wrong=commonest_wrong(assignment, label) if label else [],
        in_force=[each for each in assignment_log(assignment) if each.kind == "regrade" and not each.undone_by],
    )


def _preview_page(visit: Visit, assignment: IssuedAssignment, trouble: InputError | None = None) -> Response:
    try:
        outcome = _regrade(visit, assignment, "", None)
    except InputError as error:
        return _choices_page(visit, assignment, error)
    is_repeat = any(
        each.kind == "regrade" and not each.undone_by and each.what == outcome.change.edit.what
        for each in assignment_log(assignment)
    )
    return visit.page(
        "assignments/regrade_preview.html", trouble=trouble, assignment=assignment, outcome=outcome, is_repeat=is_repeat
    )
