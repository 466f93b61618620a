"""An assignment's dates and rules."""

from functools import partial
from typing import Any

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import read_policy
from autograder.course import typed
from autograder.course.console import rules
from autograder.course.issued import IssuedAssignment
from autograder.course.rule_words import RULE_LABELS, choice_in_words
from autograder.web.staff.access import Visit, Visiting, assignment_path, for_instructors

_LABELS = {"opens": "Opens", "due": "Due", **RULE_LABELS}


@for_instructors.get("/assignments/{name}/settings")
def rules_page(visit: Visiting, name: str) -> Response:
    return _page(visit, visit.assignment(name))


@for_instructors.post("/assignments/{name}/settings")
def save_rules(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    back = f"{assignment_path(assignment)}/settings"
    # Only what was edited is saved, so that a page left open does not put back what someone else has changed.
    latest = _fields(assignment)
    shown = {field: str(visit.form.get(f"was_{field}", value)) for field, value in latest.items()}
    edited = {field: visit.text(field) for field in shown if field in visit.form and visit.text(field) != shown[field]}
    if not edited:
        return visit.done(back, "Nothing was changed.")
    if theirs := {field: latest[field] for field in typed.clashes(edited, shown, latest)}:
        return _clash_page(visit, assignment, theirs)
    try:
        changed = {field: _value(visit, field) for field in edited}
        read_policy(changed)
        rules.check_dates(assignment, changed)
        work = partial(rules.change_rules, assignment, changed, visit.who, typed.reason(visit.text("why")))
        return visit.start("Printing the new due date", back, work) if "due" in changed else visit.done(back, *work())
    except InputError as error:
        return _page(visit, assignment, error)


@for_instructors.post("/assignments/{name}/open")
def open_now(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    if not assignment.has_opened:
        rules.set_opening(assignment, None, visit.who)
    return visit.done(assignment_path(assignment), "The assignment is open to students.")


def _fields(assignment: IssuedAssignment) -> dict[str, str]:
    policy, zone = assignment.records.policy(), assignment.course.file.zone
    return {
        "opens": typed.moment_field(assignment.opens, zone),
        "due": typed.moment_field(policy.due, zone),
        **typed.rule_fields(policy),
    }


def _value(visit: Visit, field: str) -> Any:
    text = visit.text(field)
    if field in ("opens", "due"):
        return typed.moment(text, "The due date" if field == "due" else "The opening date", visit.course.file.zone)
    return typed.rule(field, text)


def _clash_page(visit: Visit, assignment: IssuedAssignment, theirs: dict[str, str]) -> Response:
    """Say what someone else has saved. The form keeps what was typed, and sending it again replaces theirs."""
    worded = {_LABELS[field]: choice_in_words(field, text.replace("T", " ")) for field, text in theirs.items()}
    said = (f"{label} is now “{text or 'none'}”" for label, text in worded.items())
    trouble = StaffError(
        f"Nothing was saved, since this was changed after you opened the page: {'; '.join(said)}. "
        "Check what you typed, and save again if it should stand."
    )
    return _page(visit, assignment, trouble, sent={**visit.form, **{f"was_{each}": theirs[each] for each in theirs}})


def _page(visit: Visit, assignment: IssuedAssignment, trouble: InputError | None = None, **values: Any) -> Response:
    history = assignment.records.history()
    return visit.page(
        "assignments/rules.html",
        trouble=trouble,
        assignment=assignment,
        policy=history.policy,
        fields=_fields(assignment),
        unenforced="" if history.policy.due else str(history.settings.get("due") or ""),
        **values,
    )
