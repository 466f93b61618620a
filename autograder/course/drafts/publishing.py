"""Publish a draft, and take back an assignment that no student has seen.

Each step writes the new copy before it removes the old one, so that a kill loses nothing.
"""

import shutil
from dataclasses import dataclass
from typing import Any

import tomli_w

from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import read_moment, read_policy
from autograder.core.rules.zones import zone_named
from autograder.course.building import build_as_before
from autograder.course.course import Course
from autograder.course.course_file import entries_in, name_of
from autograder.course.drafts import store, typed
from autograder.course.drafts.store import Draft
from autograder.course.drafts.trial import sample_sheet, try_typesetting
from autograder.course.jobs import Finished
from autograder.course.typed import clock_time, number
from autograder.files.paths import write_atomically
from autograder.files.text import parse_toml, read_text
from autograder.release.manifest import Folders
from autograder.release.records.store import now
from autograder.release.roster import read_roster
from autograder.release.staging import is_unused
from autograder.release.workers import Progress, no_progress


@dataclass(frozen=True)
class Plan:
    """How a draft is to be published."""

    draft: str
    version: str
    group: str
    weight: int | float  # for a group that is new
    opens: str  # by the course's clocks
    timezone: str


def plan_publishing(
    course: Course, draft: Draft, *, version: str, group: str, weight: str | None, opens: str | None, timezone: str
) -> Plan:
    """Check what was typed. `weight` is None for a group that exists, and `opens` for now."""
    timezone = course.file.timezone or timezone
    if not timezone:
        raise StaffError("Time zone: choose the one in which the course's dates are meant.")
    zone, groups = zone_named(timezone), {each.name.casefold(): each.name for each in course.file.groups}
    group = group if weight is None else typed.line(group, "Name of the new group")
    if not group or (weight is None and group.casefold() not in groups):
        raise StaffError("Group: choose one, or give the new one a name.")
    share = 0 if weight is None else number(weight, "The weight of the new group", 1000)
    present = f"{now().astimezone(zone):%Y-%m-%d %H:%M}"
    start = present if opens is None else clock_time(opens, "The opening date")
    if start < present:  # a slip in the year must not show students the assignment at once
        raise StaffError("Opening date: that time has passed. Give a later one, or clear it and open it now.")
    plan = Plan(draft.name, version, groups.get(group.casefold(), group), share, start, timezone)
    _check(course, draft, plan)
    sample_sheet(course, draft, 1)
    return plan


def _check(course: Course, draft: Draft, plan: Plan) -> None:
    if draft.version != plan.version:
        raise StaffError("This draft was changed in another tab, so it was not published. Look it over, and try again.")
    if draft.title.casefold() in (published_title(course, name).casefold() for name in course.file.entries):
        raise StaffError(f"The course already has an assignment called “{draft.title}”. Give this one another title.")
    due = read_policy({"timezone": plan.timezone, **draft.table}).due
    opens = read_moment(plan.opens, zone_named(plan.timezone))
    if due and due <= now():
        raise StaffError("The due date has passed, so nobody could hand this in on time. Change it in the draft.")
    if due and opens and due <= opens:
        raise StaffError("It would be due before it opens. Open it earlier, or change the due date in the draft.")


def published_title(course: Course, name: str) -> str:
    if name in course.assignments:
        return course.assignments[name].title
    try:
        return str(store.published_table(course, name).get("title", name))
    except InputError:
        return name


def publish(course: Course, plan: Plan, who: str, progress: Progress = no_progress) -> Finished:
    """List the draft in the course, and issue it. If its sheets cannot be made, it is a draft again."""
    progress("Trying a sample sheet", 0, 0)
    try_typesetting(course, store.read_draft(course, plan.draft))
    with course.changing():
        draft = store.read_draft(course, plan.draft)
        _check(course, draft, plan)
        name = store.free_name(draft.title, _taken_names(course))
        path = course.root / f"{name}.toml"
        write_atomically(path, draft.text.encode("utf-8"))
        try:
            course.edit_file(lambda file: _list(file, name, plan), who, f"Publish {draft.title}")
        finally:
            course.refresh()
            (store.draft_files(course)[draft.name] if name in course.file.entries else path).unlink()
        if not has_students(course):
            return Finished(f"“{draft.title}” is published. Its sheets will be made when you load a roster.")
        try:
            return issue(course, name, who, progress)
        except _NotIssued as error:
            if name in course.assignments:
                raise
            withdraw(course, name, who, draft.name)
            raise StaffError(f"Its sheets could not be made, so it is still a draft. {error}") from None


class _NotIssued(StaffError):
    """The fault is in the assignment, and not in the roster or the database."""


def issue(course: Course, name: str, who: str, progress: Progress = no_progress) -> Finished:
    """Make the sheets of an assignment that the course lists. It does whatever an earlier try left undone."""
    if not has_students(course):
        raise StaffError("The course has no students yet. Load a roster, and the sheets are made then.")
    built = build_as_before(course, who, progress, only=[name])
    if name not in built.built:
        raise _NotIssued(built.faults.get(name, "The course has no such assignment."))
    assignment = course.assignments[name]
    opens = None if assignment.has_opened else assignment.opens
    seen = f"Students will see it from {course.local_text(opens)}." if opens else "Students can see it now."
    warnings = [each.removeprefix(f"{name}: ") for each in built.warnings]
    return Finished(f"“{assignment.title}” is published. {seen}", warnings)


def has_students(course: Course) -> bool:
    try:
        return bool(course.people.enrolled or read_roster(course.roster_files))
    except InputError:
        return False


def _taken_names(course: Course) -> list[str]:
    beside = (*course.root.iterdir(), *course.release_folder("any").parent.glob("*"))
    return [*course.file.entries, *map(name_of, course.file.roster), *(path.stem for path in beside)]


def _list(file: Any, name: str, plan: Plan) -> None:
    file.setdefault("timezone", plan.timezone)
    group = next((each for each in file["groups"] if str(each["name"]) == plan.group), None)
    if group is None:
        file["groups"].append({"name": plan.group, "weight": plan.weight, "assignments": [f"{name}.toml"]})
    elif isinstance(listed := group.get("assignments", []), list) and listed:
        listed.append(f"{name}.toml")
    else:
        group["assignments"] = [*entries_in(group), f"{name}.toml"]
    file.setdefault("opens", {})
    file["opens"][name] = plan.opens


def unseen(course: Course) -> list[str]:
    """The assignments that no student can see yet: those with no sheets, and those that open later."""
    issued = course.assignments
    return [name for name in course.file.entries if name not in issued or not issued[name].has_opened]


def withdraw(course: Course, name: str, who: str, draft_name: str = "") -> str:
    """Make an assignment a draft again, and discard its sheets. Returns the draft's name."""
    with course.changing():
        path, title = store.published_file(course, name), published_title(course, name)
        table, text = store.published_table(course, name), read_text(path)
        if name not in unseen(course):
            raise StaffError(f"“{title}” has opened, so it cannot be withdrawn. Students may be working on it.")
        if assignment := course.assignments.get(name):
            records = assignment.records
            if records.has_work():
                raise StaffError(f"Work has been handed in or marked for “{title}”, so it cannot be withdrawn.")
            table |= {} if "versions" in table else records.release.exam_settings
            table = _with_latest_rules(course, table, records.policy().to_json())
        draft = store.add_draft(
            course, text if table == parse_toml(text, path.name) else tomli_w.dumps(table), draft_name or name
        )
        try:
            course.edit_file(lambda file: _unlist(file, name), who, f"Withdraw {title} to a draft")
        finally:
            course.refresh()
            if name in course.file.entries:
                store.draft_files(course)[draft].unlink()
        folders = Folders(course.release_folder(name))
        if assignment or is_unused(folders.root):  # a damaged release may hold work, and is left to be restored
            folders.manifest.unlink(missing_ok=True)
            shutil.rmtree(folders.root, ignore_errors=True)
        if path.parent == course.root:
            path.unlink()
    return draft


def _with_latest_rules(course: Course, table: store.Table, latest: store.Table) -> store.Table:
    """The table with any due date or rule that was changed after it was issued."""
    issued = read_policy(course.file.assignment_defaults | table).to_json()
    changed = {name: value for name, value in latest.items() if value != issued[name]}
    return {name: value for name, value in (table | changed).items() if value is not None}


def _unlist(file: Any, name: str) -> None:
    for group in file["groups"]:
        entries = entries_in(group)
        if name in map(name_of, entries):
            group["assignments"] = [entry for entry in entries if name_of(entry) != name]
    file.get("opens", {}).pop(name, None)
