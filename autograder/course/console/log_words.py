"""Put a release's change in the site's words. Its stored text names settings, students and parts as commands do."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from autograder.core.formula.text import counted
from autograder.core.rules.policy import read_moment
from autograder.course.issued import IssuedAssignment
from autograder.course.rule_words import choice_in_words
from autograder.release.changes.typed_marks import typed_in_words
from autograder.release.records.history import TOTAL, Edit

# What is said when each is set, and when it is cleared.
_SETTINGS = {
    "due": ("set the due date to {}", "remove the due date"),
    "timezone": ("set the time zone to {}", "remove the time zone"),
    "attempts": ("limit attempts to {}", "allow any number of attempts"),
    "counts": ("count {} attempt", "count the last attempt"),
    "late_penalty": ("set the late penalty to {} a day", "remove the late penalty"),
    "late_days": ("set the most days late to {}", "remove the limit on days late"),
    "show_marks": ("show marks {}", "show marks once it has closed"),
    "show_solutions": ("show solutions {}", "never show solutions"),
}


def in_words(assignment: IssuedAssignment, edit: Edit) -> str:
    details = edit.details
    match edit.action:
        case "settings":
            said = "; ".join(_setting(assignment, name, value) for name, value in details.items())
            return said[:1].upper() + said[1:]
        case "extend" | "accommodate":
            alike = defaultdict(list)
            for student, given in details.items():
                alike[_more(assignment, given)].append(student)
            return "Give " + "; ".join(f"{_names(assignment, whom)} {more}" for more, whom in alike.items())
        case "excuse":
            return f"{'Excuse' if any(details.values()) else 'Stop excusing'} {_names(assignment, details)}"
        case "reissue":
            ((old, new),) = details.values()
            return f"Reissue the sheet of {_names(assignment, details)}: variant {new} replaces {old}"
        case "override":
            return _mark(assignment, edit)
        case "type":
            return typed_in_words(dict(details), _names(assignment, list(details)[:1]))
        case "withdraw":
            ((student, attempt),) = details.items()
            return f"Stop counting a scanned script for {_names(assignment, [student])} (attempt {attempt})"
        case "undo":
            undone = assignment.records.history().subject(edit)
            return f"Undo change {details['number']}: {in_words(assignment, undone)}"
    return edit.what


def _setting(assignment: IssuedAssignment, name: str, value: Any) -> str:
    given, cleared = _SETTINGS[name]
    if value is None:
        return cleared
    if value == "never":
        return f"never {given.format('').strip()}"
    if name == "due" and (due := read_moment(value, assignment.course.file.zone)):
        value = assignment.course.local_text(due)
    elif name == "late_penalty" and isinstance(value, int | float):
        value = f"{100 * value:g}%"
    return given.format(choice_in_words(name, value).replace("_", " "))


def _more(assignment: IssuedAssignment, given: Mapping[str, Any]) -> str:
    more = [counted(given[f"{what}s"], f"more {what}") for what in ("day", "attempt") if given.get(f"{what}s")]
    if until := given.get("until"):
        more.insert(0, f"until {assignment.course.local_text(datetime.fromisoformat(until))}")
    return " and ".join(more) or "no more days or attempts than the class"


def _mark(assignment: IssuedAssignment, edit: Edit) -> str:
    """Only the stored text has the points as they were then: the details hold a share of the part."""
    if len(edit.details) != 1:
        return edit.what
    ((student, parts),) = edit.details.items()
    name, single = _names(assignment, [student]), re.fullmatch(rf"Give (\S+) for .+ of {re.escape(student)}", edit.what)
    if not single or len(parts) != 1:
        return edit.what if name in edit.what else f"{edit.what} ({name})"
    ((part, award),) = parts.items()
    if part == TOTAL:
        return f"Set the total of {name} to {single[1]}"
    sheet = assignment.sheet(award[2], assignment.records.history())
    return f"Set the mark of {name} for {dict(sheet.parts())[part].label} to {single[1]}"


def _names(assignment: IssuedAssignment, students: Iterable[str]) -> str:
    seats = assignment.records.release.seat_by_id
    return ", ".join((each in seats and seats[each].student.name) or each for each in students)
