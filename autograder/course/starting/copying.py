"""Copy a course for another term: what its instructor wrote, and nothing of its people, sheets or records."""

import os
import re
import shutil
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import tomlkit

from autograder.bank.assignment import ready_assignments
from autograder.bank.used_files import files_used
from autograder.core.errors import InputError
from autograder.core.rules.policy import read_moment, read_policy
from autograder.course.building import load_entry
from autograder.course.course import Course
from autograder.course.course_file import edit_course_file, editable, entries_in, path_of
from autograder.course.starting.starters import check_unused
from autograder.files.text import read_text
from autograder.release.policy import issued_settings
from autograder.release.records.location import COURSE_FILE, RELEASES

_WHOLE_FOLDERS = ("drafts", "families", "templates")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def copy_course(course: Course, target: Path, weeks_later: int) -> list[str]:
    """Write the new course, with every date moved on. Returns warnings."""
    check_unused(target)
    later, warnings, used = timedelta(weeks=weeks_later), [], {course.path}
    for name, entry in course.file.entries.items():
        try:
            load_entry(course, entry)
        except InputError as error:
            warnings.append(f"{name} cannot be read, so check that the copy has its files. {error}")
    root = course.root.resolve()
    named = files_used((path_of(root, entry) for entry in course.file.entries.values()), root)
    used |= {course.root / path.relative_to(root) for path in named if not path.is_relative_to(root / RELEASES)}
    used |= {path for folder in _WHOLE_FOLDERS for path in (course.root / folder).rglob("[!.]*") if path.is_file()}
    copy_files(used, course.root, target)
    own_files: dict[str, str] = {}
    for name, entry in course.file.entries.items():
        path, is_banks = path_of(target, entry), False
        if not path.resolve().is_relative_to(target.resolve()):
            warnings.append(f"{entry} is outside the course's folder, so it was not copied and its date has not moved.")
            continue
        if entry in ready_assignments() and not path.is_file():
            path, is_banks = target / f"{entry}.toml", True
        source = ready_assignments()[entry] if is_banks else path
        if source.is_file() and (text := _next_terms(course, name, source, later)) != read_text(source):
            path.write_text(text, encoding="utf-8")
            own_files |= {entry: path.name} if is_banks else {}

    def edit(document: Any) -> None:
        document.pop("accommodations", None)
        document["roster"] = "roster.csv"
        for name, opens in course.file.opens.items():
            document["opens"][name] = _moved(opens, later, course.file.timezone)
        for group in document["groups"]:
            if not own_files.keys().isdisjoint(entries := entries_in(group)):
                group["assignments"] = [own_files.get(entry, entry) for entry in entries]

    edit_course_file(target / COURSE_FILE, edit)
    return warnings


def copy_files(paths: Iterable[Path], source: Path, target: Path) -> None:
    """Copy those that are inside `source` to the same places in `target`."""
    for path in paths:
        if path.absolute().is_relative_to(source.absolute()) and ".." not in (inner := _within(path, source)).parts:
            (target / inner).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / inner)


def _within(path: Path, folder: Path) -> Path:
    return Path(os.path.normpath(path.absolute().relative_to(folder.absolute())))


def _next_terms(course: Course, name: str, file: Path, later: timedelta) -> str:
    """An assignment's text with the rules that were last in force, and its due date moved on."""
    try:
        document = editable(read_text(file), file.name)
    except InputError:
        return read_text(file)
    if name in course.assignments:
        records = course.assignments[name].records
        history = records.history()
        issued = issued_settings(records.release.folders)
        as_exam = {} if "versions" in document else records.release.exam_settings  # the `exam` command made it one
        for setting, value in (history.settings | as_exam).items():
            if value is None:
                document.pop(setting, None)
            elif value != issued.get(setting):
                document[setting] = value
    if "due" in document:
        document["due"] = _moved(document.unwrap()["due"], later, document.get("timezone") or course.file.timezone)
    return tomlkit.dumps(document)


def _moved(given: Any, later: timedelta, timezone: str | None) -> Any:
    """A date so much later, at the same time on the course's clocks. Free text stays as it is."""
    if timezone and (moment := read_moment(given, None)):  # its offset may be wrong in another season
        given = moment.astimezone(read_policy({"timezone": str(timezone)}).zone).replace(tzinfo=None)
    if isinstance(given, date):
        return given + later
    day = _ISO_DAY.search(str(given))
    try:
        return given.replace(day[0], str(date.fromisoformat(day[0]) + later)) if day else given
    except ValueError:
        return given
