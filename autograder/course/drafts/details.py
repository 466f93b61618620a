"""A draft's title, instructions, due date and rules, as the fields of a form. An empty rule follows the course."""

from collections.abc import Mapping
from typing import Any

from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import Policy, read_moment, read_policy
from autograder.course.course import Course
from autograder.course.drafts import typed
from autograder.course.drafts.store import Draft
from autograder.course.rule_words import RULE_LABELS
from autograder.course.typed import clashes, clock_time, rule, rule_fields

LABELS = {"title": "Title", "instructions": "Instructions", "due": "Due", **RULE_LABELS}


def policy_of(course: Course, draft: Draft) -> Policy:
    return read_policy({"timezone": "UTC", **course.file.assignment_defaults, **draft.table})


def details_of(course: Course, draft: Draft) -> dict[str, str]:
    fields = {name: str(draft.table.get(name, "")).replace("\r\n", "\n").strip() for name in LABELS}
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
