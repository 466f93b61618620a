"""A draft's title, instructions, due date and rules, as the fields of a form. An empty rule follows the course."""

from collections.abc import Mapping
from typing import Any

from autograder.bank.assignment import MOST_VERSIONS
from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import Policy, read_moment, read_policy
from autograder.course.course import Course
from autograder.course.drafts import typed
from autograder.course.drafts.store import Draft
from autograder.course.rule_words import RULE_LABELS
from autograder.course.typed import clashes, clock_time, rule, rule_fields
from autograder.release.exams.folder import USUAL_VERSIONS

LABELS = {"title": "Title", "instructions": "Instructions", "due": "Due", **RULE_LABELS}
LABELS |= {"sitting": "Students answer", "versions": "Versions of an exam"}
# Each way of answering, with its settings in the file. An exam has `versions` too.
_SITTINGS: dict[str, dict[str, Any]] = {
    "typed": {},
    "paper": {"answers": "paper"},
    "in-class": {"answers": "paper", "in_class": True},
    "exam": {},
    "unnamed-exam": {"unnamed": True},
}


def policy_of(course: Course, draft: Draft) -> Policy:
    return read_policy({"timezone": "UTC", **course.file.assignment_defaults, **draft.table})


def details_of(course: Course, draft: Draft) -> dict[str, str]:
    fields = {name: str(draft.table.get(name, "")).replace("\r\n", "\n").strip() for name in LABELS}
    fields |= {"sitting": _sitting_of(draft.table), "versions": fields["versions"] or str(USUAL_VERSIONS)}
    try:
        policy = policy_of(course, draft)
    except InputError:
        return fields
    if due := read_moment(draft.table.get("due"), policy.zone):
        fields["due"] = f"{due.astimezone(policy.zone):%Y-%m-%dT%H:%M}"
    if fields["late_penalty"]:
        fields["late_penalty"] = rule_fields(policy)["late_penalty"]
    return fields


def set_details(course: Course, draft: Draft, shown: Mapping[str, str], changed: Mapping[str, str]) -> None:
    """Save the fields that were `changed` from how they were `shown`, unless another tab has changed them too."""
    latest = details_of(course, draft)
    if names := clashes(changed, shown, latest):
        theirs = "".join(f"\n{LABELS[name]}: {latest[name] or '(empty)'}" for name in names)
        raise StaffError(
            "Nothing was saved, since this draft was changed in another tab or by someone else. "
            f"Your version is still in the form, and saving again replaces theirs, which is:{theirs}"
        )
    if changed.keys() & {"sitting", "versions"}:
        _set_sitting(draft, *({**latest, **changed}[name] for name in ("sitting", "versions")))
    changed = {name: text for name, text in changed.items() if name not in ("sitting", "versions")}
    for name, text in changed.items():
        if value := text and _read(name, text):
            draft.table[name] = value
        elif value == 0:
            draft.table[name] = 0
        elif name == "title":
            raise StaffError("Title: give the assignment a title.")
        else:
            draft.table.pop(name, None)
    read_policy({name: draft.table.get(name) for name in changed})


def _sitting_of(table: Mapping[str, Any]) -> str:
    if table.get("versions"):
        return "unnamed-exam" if table.get("unnamed") else "exam"
    return "typed" if table.get("answers") != "paper" else "in-class" if table.get("in_class") else "paper"


def _set_sitting(draft: Draft, sitting: str, versions: str) -> None:
    if sitting not in _SITTINGS or versions not in map(str, range(1, MOST_VERSIONS + 1)):
        raise StaffError(f"Choose how students answer from the list, and 1 to {MOST_VERSIONS} versions.")
    for name in ("answers", "in_class", "versions", "unnamed"):
        draft.table.pop(name, None)
    draft.table.update(_SITTINGS[sitting])
    if sitting.endswith("exam"):
        draft.table["versions"] = int(versions)


def _read(name: str, text: str) -> Any:
    label = LABELS[name]
    match name:
        case "instructions":
            return typed.markdown(text, label)
        case "due":
            return clock_time(text, "The due date")
        case "title":
            return typed.line(text, label)
    return rule(name, text)
