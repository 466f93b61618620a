"""Read the data in an unpacked bundle. A variant is loaded only when it is needed."""

import json
import os
from functools import cache
from typing import Any, NamedTuple

from autograder.core.problem.frozen import sheet_from_json
from autograder.core.problem.model import Sheet

INDEX = "class.json"
ROSTER = "roster.json"
ROSTER_FIELDS = ("id", "name", "email", "sid", "login", "lms_id")


class Variant(NamedTuple):
    sheet: Sheet
    problems: str  # HTML
    template: str  # the answer file, without its opening lines
    prompts: dict[str, str]  # plain text, by the part's id in the assignment


def variant_file(code: str) -> str:
    return f"variants/{code}.json"


def read_json(*path: str) -> Any:
    with open(os.path.join(*path), "rb") as file:
        return json.loads(file.read())


class Contents:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.variant = cache(self._load)
        self.index: dict[str, Any] = read_json(folder, INDEX)

    def student_named(self, text: str) -> str | None:
        """The id of the student whom a file names. The roster is slow to load, and a usual file does not need it."""
        from autograder.release.roster import Roster, Student

        rows = read_json(self._folder, ROSTER)
        found = Roster(Student(**dict(zip(ROSTER_FIELDS, row, strict=True))) for row in rows).find(text)
        return found.id if found else None

    def has(self, code: str) -> bool:
        return os.path.isfile(os.path.join(self._folder, variant_file(code)))

    def _load(self, code: str) -> Variant:
        stored = read_json(self._folder, variant_file(code))
        return Variant(**{**stored, "sheet": sheet_from_json(stored["sheet"])})
