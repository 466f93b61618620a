"""Drafts, which are ordinary assignment files in the course's `drafts` folder."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import tomli_w

from autograder.bank.assignment import ready_assignments
from autograder.core.errors import InputError, StaffError
from autograder.course.course import Course
from autograder.course.course_file import path_of
from autograder.files.paths import safe_name, write_atomically
from autograder.files.text import parse_toml, read_text, read_toml

Table = dict[str, Any]
FOLDER = "drafts"
USUAL_LATE_PENALTY = "10%"
_LONGEST_NAME = 48


@dataclass(frozen=True)
class Draft:
    name: str
    text: str
    table: Table
    fault: str = ""  # why its file cannot be read

    @property
    def title(self) -> str:
        return str(self.table.get("title") or self.name)

    @property
    def problems(self) -> list[Table]:
        problems: list[Table] = self.table["problems"]
        return problems

    @property
    def version(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


def draft_files(course: Course) -> dict[str, Path]:
    return {path.stem: path for path in sorted((course.root / FOLDER).glob("[!.]*.toml")) if path.is_file()}


def drafts_of(course: Course) -> list[Draft]:
    return [_read(path) for path in draft_files(course).values()]


def read_draft(course: Course, name: str) -> Draft:
    """Find a draft among those that there are, so that no name is ever made into a path."""
    if (path := draft_files(course).get(name)) is None:
        raise StaffError("There is no such draft. It may have been published or deleted in another tab.")
    return _read(path)


def _read(path: Path) -> Draft:
    try:
        text = read_text(path)
        table = parse_toml(text, path.name)
        problems = table.setdefault("problems", [])
        if not isinstance(problems, list) or not all(isinstance(each, dict) for each in problems):
            raise StaffError(f"{path.name}: each problem should be a [[problems]] table.")
    except InputError as error:
        return Draft(path.stem, "", {"problems": []}, str(error))
    return Draft(path.stem, text, table)


@contextmanager
def editing(course: Course, name: str) -> Iterator[Draft]:
    """Give the latest draft, whose table is saved afterwards unless there is an error."""
    with course.changing():
        draft = read_draft(course, name)
        if draft.fault:
            raise StaffError(draft.fault)
        before = tomli_w.dumps(draft.table)
        yield draft
        if (after := tomli_w.dumps(draft.table)) != before:
            write_atomically(draft_files(course)[name], after.encode("utf-8", "replace"))


def free_name(title: str, taken: Iterable[str]) -> str:
    """A name for a file and an address, such as homework-3, that differs from those `taken` even without case."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    stem = safe_name("-".join(re.findall("[a-z0-9]+", plain))[:_LONGEST_NAME].strip("-") or "assignment")
    used = set(map(str.casefold, taken))
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in used)


def add_draft(course: Course, text: str, wanted_name: str) -> str:
    with course.changing():
        name = free_name(wanted_name, draft_files(course))
        write_atomically(course.root / FOLDER / f"{name}.toml", text.encode("utf-8", "replace"))
    return name


def start_draft(course: Course, table: Table, title: str) -> str:
    """Begin a draft from an assignment's table, with this course's name and no due date. Returns its name."""
    kept = {name: value for name, value in table.items() if name not in ("title", "course", "due", "timezone")}
    # Free late days lift a penalty, so without one they could not be used.
    if course.file.free_late_days and not {"late_penalty", "late_days"} & {*kept, *course.file.defaults}:
        kept["late_penalty"] = USUAL_LATE_PENALTY
    return add_draft(course, tomli_w.dumps({"title": title, **kept}), title)


def delete_draft(course: Course, name: str, version: str, who: str) -> None:
    with course.changing():
        draft = read_draft(course, name)
        if draft.version != version:
            raise StaffError("This draft was changed in another tab, so it was not deleted. Look it over first.")
        draft_files(course)[name].unlink()
        course.log(who, f"Delete the draft {draft.title}")


def ready_tables() -> dict[str, Table]:
    """The bank's assignments that carry points, by name: the homework, and then the exams."""
    tables = {name: read_toml(path) for name, path in ready_assignments().items()}
    graded = [name for name, table in tables.items() if all("points" in each for each in table["problems"])]
    graded.sort(key=lambda name: ("duration" in tables[name], name == "final"))
    return {name: tables[name] for name in graded}


def published_file(course: Course, name: str) -> Path:
    if (entry := course.file.entries.get(name)) is None:
        raise StaffError("The course has no such assignment.")
    path = path_of(course.root, entry)
    return path if path.is_file() else ready_assignments().get(entry, path)


def published_table(course: Course, name: str) -> Table:
    """An assignment of the course, with the problem files that it uses named from the course's folder."""
    path = published_file(course, name)
    table = read_toml(path)
    for problem in table.get("problems", ()):
        used = path.parent / str(problem.get("use", ""))
        if path.parent != course.root and used.is_file() and used.is_relative_to(course.root):
            problem["use"] = used.relative_to(course.root).as_posix()
    return table
