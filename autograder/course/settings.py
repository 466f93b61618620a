"""Change the course's own settings in course.toml: its title, groups, letters and defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.course_file import entries_in, name_of


@dataclass
class Changes:
    """New values, of which None clears a setting. A group is known by the name that it has before these changes."""

    course: dict[str, Any] = field(default_factory=dict)  # the settings at the top of the file
    defaults: dict[str, Any] = field(default_factory=dict)
    letters: dict[str, Any] | None = None  # all of them, if any has changed
    groups: dict[str, dict[str, Any]] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)  # each assignment's new group
    removed: set[str] = field(default_factory=set)
    added: dict[str, Any] = field(default_factory=dict)  # a new group's settings


def change_settings(course: Course, changes: Changes, who: str, what: str) -> None:
    """Make all of the changes, or none. The file keeps its comments."""

    def edit(document: Any) -> None:
        if "timezone" in changes.course:
            _pin_openings(course, document)
        _update(document, changes.course)
        if changes.defaults:
            _update(_table(document, "defaults"), changes.defaults)
        if changes.letters is not None:
            letters = _table(document, "letters")
            _update(letters, dict.fromkeys(letters) | changes.letters)
        _regroup(document["groups"], changes)

    course.edit_file(edit, who, what)


def _pin_openings(course: Course, document: Any) -> None:
    """Give each opening date its offset, so that a new zone no more moves it than it does an issued due date."""
    for name, assignment in course.assignments.items():
        if opens := assignment.opens:
            document["opens"][name] = opens.isoformat(" ", "minutes")


def _regroup(listed: Any, changes: Changes) -> None:
    groups = {str(group["name"]): group for group in listed}
    for name in {*changes.groups, *changes.moves.values(), *changes.removed} - groups.keys():
        raise StaffError(f"The course no longer has a group called “{name}”.")
    for old in groups.values():
        for entry in entries_in(old):
            new = groups.get(changes.moves.get(name_of(entry), ""), old)
            if new is not old:
                _as_list(old).remove(entry)
                _as_list(new).append(entry)
    for name, values in changes.groups.items():
        _update(groups[name], values)
    if changes.added:
        listed.append({**changes.added, "assignments": []})
    for index, (name, group) in reversed(list(enumerate(groups.items()))):
        if name in changes.removed:
            if entries_in(group):
                raise StaffError(f"“{name}” still has assignments. Move them to another group before you remove it.")
            del listed[index]
    if not listed:
        raise StaffError("The course needs at least one group.")


def _as_list(group: Any) -> Any:
    if not isinstance(group.get("assignments"), list):
        group["assignments"] = entries_in(group)
    return group["assignments"]


def _table(document: Any, name: str) -> Any:
    document.setdefault(name, {})
    return document[name]


def _update(table: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if value is None:
            table.pop(name, None)
        elif table.get(name) != value:
            table[name] = value
