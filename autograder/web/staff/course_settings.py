"""The course's own settings, as one form. Only what was edited is saved, and never over a change that was not seen."""

import re
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.core.formula.values import number_text
from autograder.core.rules.policy import read_policy
from autograder.course import typed
from autograder.course.course import Course
from autograder.course.course_file import MOST_FREE_DAYS
from autograder.course.rule_words import choice_in_words
from autograder.course.settings import Changes, change_settings
from autograder.web.staff.access import HOME, Visit, Visiting, for_instructors

_WAS = "was:"  # begins the name of the hidden field that holds what another field showed at first
_NUMBER = r"[0-9]{1,4}(?:\.[0-9]{1,6})?"
_LETTER = re.compile(rf"(\S.{{0,19}}?)[\s:=]+({_NUMBER})\s*%?")
_LONGEST_NAME = 120
# A field is named by one of these, or else "KIND:NAME" for the group or assignment of that name. A new group has none.
_LABELS = {
    "title": "the title",
    "timezone": "the time zone",
    "free_late_days": "the number of free late days",
    "regrade_days": "the number of days to ask for a regrade",
    "letters": "the list of letters",
    "attempts": "the default number of attempts",
    "counts": "the default attempt that counts",
    "late_penalty": "the default late penalty",
    "late_days": "the default number of days late",
    "show_marks": "the default time to show marks",
    "show_solutions": "the default time to show solutions",
    "name": "the name of {}",
    "weight": "the weight of {}",
    "drop_lowest": "the number of marks dropped in {}",
    "by": "the way of averaging {}",
    "remove": "the removal of {}",
    "group": "the group of {}",
}
_AT_TOP = ("title", "timezone", "free_late_days", "regrade_days")


@for_instructors.get("/settings")
def settings_page(visit: Visiting) -> Response:
    return _page(visit, {})


@for_instructors.post("/settings")
def save_settings(visit: Visiting) -> Response:
    course = visit.course
    was = {name.removeprefix(_WAS): visit.text(name) for name in visit.form if name.startswith(_WAS)}
    edited = {name: visit.text(name) for name in was if visit.text(name) != was[name]}
    try:
        with course.changing():
            current = _fields(course)
            edited = {name: text for name, text in edited.items() if text != current.get(name)}
            if not edited:
                return visit.done(f"{HOME}/settings", "Nothing was changed.")
            _check_seen(edited, was, current)
            changes = _changes(edited, current)
            change_settings(course, changes, visit.who, _in_words(edited, changes))
    except InputError as error:
        return _page(visit, edited, error)
    weights = sum(group.weight for group in course.file.groups)
    is_scaled = weights != 100 and any(name.startswith(("weight:", "remove:")) for name in edited)
    scaled = f"The weights now add up to {number_text(weights)}, so each is scaled to make 100."
    return visit.done(f"{HOME}/settings", "The settings are saved.", [scaled] if is_scaled else [])


def _fields(course: Course) -> dict[str, str]:
    file = course.file
    letters = sorted(file.letters.items(), key=lambda each: -each[1])
    fields = {name: getattr(file, name) for name in _AT_TOP} | typed.rule_fields(read_policy(file.defaults))
    fields["letters"] = "\n".join(f"{letter} {number_text(least)}" for letter, least in letters)
    for group in file.groups:
        own = {
            "name": group.name,
            "weight": number_text(group.weight),
            "drop_lowest": group.drop_lowest,
            "by": group.by,
        }
        fields |= {f"{kind}:{group.name}": value for kind, value in (own | {"remove": ""}).items()}
        fields |= {f"group:{name}": group.name for name in group.names}
    fields |= {"name:": "", "weight:": "", "drop_lowest:": 0, "by:": "percent"}
    return {name: "" if value is None else str(value).strip() for name, value in fields.items()}


def _label(field: str) -> str:
    kind, _, name = field.partition(":")
    return _LABELS.get(kind, "a setting").format(f"“{name}”" if name else "the new group")


def _shown(text: str) -> str:
    return f"“{', '.join(text.splitlines())}”" if text else "nothing"


def _check_seen(edited: dict[str, str], was: dict[str, str], current: dict[str, str]) -> None:
    theirs = [
        f"{_label(name)} is now {_shown(choice_in_words(name, current[name]))}"
        if name in current
        else f"“{name.partition(':')[2]}” has been renamed or removed"
        for name in typed.clashes(edited, was, current)
    ]
    if theirs:
        raise StaffError(
            f"Nothing was saved, since someone else changed the settings after you opened this page: "
            f"{'; '.join(dict.fromkeys(theirs))}. Check what you typed, and save again if it should stand."
        )


def _changes(edited: dict[str, str], current: dict[str, str]) -> Changes:
    changes = Changes()
    if any(field.endswith(":") and field not in ("by:", "drop_lowest:") for field in edited):
        edited = {field: current[field] for field in ("name:", "weight:")} | edited
    for field, text in edited.items():
        (kind, is_named, name), label = field.partition(":"), _label(field)
        value = _value(kind, text, label[0].upper() + label[1:])
        if kind == "group":
            changes.moves[name] = text
        elif kind == "remove":
            changes.removed.add(name)
        elif kind == "letters":
            changes.letters = value
        elif is_named:
            (changes.groups.setdefault(name, {}) if name else changes.added)[kind] = value
        else:
            (changes.course if kind in _AT_TOP else changes.defaults)[kind] = value
    if changes.added and "name" not in changes.added:
        raise StaffError("Give the new group a name and a weight.")
    return changes


def _value(kind: str, text: str, label: str) -> Any:
    if kind in ("title", "name"):
        if not 0 < len(text) <= _LONGEST_NAME or not text.isprintable():
            raise StaffError(f"{label} should be one line of 1 to {_LONGEST_NAME} characters.")
    elif kind == "weight":
        if not re.fullmatch(rf"{_NUMBER}\s*%?", text):
            raise StaffError(f"{label} should be a number, such as 30, not {_shown(text[:40])}.")
        return _number(text.removesuffix("%"))
    elif kind == "letters":
        return _letters(text)
    elif most := {"free_late_days": MOST_FREE_DAYS, "regrade_days": 365, "drop_lowest": 100}.get(kind):
        return typed.whole_number(text, label, 0, most)
    return typed.rule(kind, text)


def _number(text: str) -> int | float:
    return float(text) if "." in text else int(text)


def _letters(text: str) -> dict[str, int | float]:
    letters: dict[str, int | float] = {}
    for line in filter(None, map(str.strip, re.split(r"[\n,;]", text))):
        if not (found := _LETTER.fullmatch(line)):
            raise StaffError(f"Give each letter and then its least total, as in “A 90”, not “{line[:40]}”.")
        if found[1] in letters:
            raise StaffError(f"The letter {found[1]} is listed twice.")
        letters[found[1]] = _number(found[2])
    return letters


def _in_words(edited: dict[str, str], changes: Changes) -> str:
    plain = (name for name in edited if not name.startswith("remove:") and not name.endswith(":"))
    said = [f"set {_label(name)} to {_shown(choice_in_words(name, edited[name]))}" for name in plain]
    said += [f"remove the group “{name}”" for name in sorted(changes.removed)]
    said += [f"add the group “{new['name']}” with a weight of {new['weight']}" for new in [changes.added] if new]
    return f"Change the settings: {'; '.join(said)}"


@cache
def _zones() -> list[str]:
    return sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))


def _page(visit: Visit, edited: dict[str, str], trouble: InputError | None = None) -> Response:
    was = _fields(visit.course)
    zones = dict.fromkeys(filter(None, ("UTC", *_zones(), was["timezone"])))
    return visit.page("course_settings.html", trouble=trouble, was=was, shown=was | edited, sent={}, zones=zones)
