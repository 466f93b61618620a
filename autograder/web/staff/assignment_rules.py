"""An assignment's dates and rules."""

import re
from functools import partial
from typing import Any

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import read_policy
from autograder.course.issued import IssuedAssignment
from autograder.course.running import rules
from autograder.web.staff import typed
from autograder.web.staff.access import Visit, Visiting, assignment_path, for_instructors

_PERCENT = re.compile(r"[0-9]{1,3}(\.[0-9]{1,6})?")


@for_instructors.get("/assignments/{name}/settings")
def rules_page(visit: Visiting, name: str) -> Response:
    return _page(visit, visit.assignment(name))


@for_instructors.post("/assignments/{name}/settings")
def save_rules(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    back = f"{assignment_path(assignment)}/settings"
    # Only what was edited is saved, so that a page left open does not put back what someone else has changed.
    shown = {field: visit.form.get(f"was_{field}", value) for field, value in _fields(assignment).items()}
    edited = [field for field, value in shown.items() if field in visit.form and visit.text(field) != value]
    if not edited:
        return visit.done(back, "Nothing was changed.")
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
        "attempts": str(policy.attempts or ""),
        "counts": policy.counts,
        "late_penalty": "" if policy.late_penalty is None else f"{float(100 * policy.late_penalty):g}",
        "late_days": "" if policy.late_days is None else str(policy.late_days),
        "show_marks": policy.show_marks,
        "show_solutions": policy.show_solutions,
    }


def _value(visit: Visit, field: str) -> Any:
    text = visit.text(field)
    if field in ("opens", "due"):
        return typed.moment(text, "The due date" if field == "due" else "The opening date", visit.course.file.zone)
    if field == "attempts":
        return typed.whole_number(text, "The number of attempts", 1, 1000)
    if field == "late_days":
        return typed.whole_number(text, "The number of days late", 0, 365)
    if field == "late_penalty" and text:
        percent = text.removesuffix("%").strip()
        if not _PERCENT.fullmatch(percent) or float(percent) > 100:
            raise StaffError(f"The late penalty should be a percentage from 0 to 100, not “{text[:40]}”.")
        return f"{percent}%"
    return text or None


def _page(visit: Visit, assignment: IssuedAssignment, trouble: InputError | None = None) -> Response:
    history = assignment.records.history()
    return visit.page(
        "assignment_rules.html",
        trouble=trouble,
        assignment=assignment,
        policy=history.policy,
        fields=_fields(assignment),
        unenforced="" if history.policy.due else str(history.settings.get("due") or ""),
    )
