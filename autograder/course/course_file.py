"""Read and edit course.toml."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from datetime import date, datetime, time, timezone, tzinfo
from fractions import Fraction
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from autograder.bank.validation import located, suggestion, validated
from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import SETTINGS, read_moment, read_policy
from autograder.core.rules.zones import zone_named
from autograder.files.paths import write_atomically
from autograder.files.text import parse_toml, read_text

MOST_FREE_DAYS = 60
MOST_EXTRA_DAYS = 365
MOST_EXTRA_ATTEMPTS = 1000
_DEFAULTS = [name for name in SETTINGS if name not in ("due", "timezone")]


def _percent(value: Any) -> Fraction:
    try:
        number = Fraction(str(value).strip().removesuffix("%").strip()[:20].replace("e", "?").replace("E", "?"))
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"it should be a number, such as 60, not {value!r}") from None
    if number < 0:
        raise ValueError(f"it should be 0 or more, not {value!r}")
    return number


Percent = Annotated[Fraction, BeforeValidator(_percent)]
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True, coerce_numbers_to_str=True)


@lru_cache(maxsize=1024)  # a gradebook asks for every student
def name_of(entry: str) -> str:
    """An assignment's name in its course: its file's stem, or its name in the bank."""
    return PureWindowsPath(entry).stem  # it takes either kind of slash


def path_of(root: Path, entry: str) -> Path:
    """Where the course at `root` would have an assignment's file. A name in the bank leads to none."""
    return root / entry.replace("\\", "/")


class Group(_Table):
    name: str = Field(min_length=1)
    weight: Percent
    drop_lowest: int = Field(0, ge=0)
    by: Literal["percent", "points"] = "percent"  # whether its assignments count alike, or each by its points
    assignments: Texts = Field(default_factory=list)  # files beside course.toml, or names in the bank

    @property
    def names(self) -> list[str]:
        return list(map(name_of, self.assignments))


class Accommodation(_Table):
    student: str
    days: int = Field(0, ge=0, le=MOST_EXTRA_DAYS)
    attempts: int = Field(0, ge=0, le=MOST_EXTRA_ATTEMPTS)
    large_print: bool = False


class CourseFile(_Table):
    title: str = Field(min_length=1)
    roster: Texts = Field(["roster.csv"], min_length=1)
    timezone: str | None = None
    free_late_days: int = Field(0, ge=0, le=MOST_FREE_DAYS)
    regrade_days: int | None = Field(None, ge=0, le=365)  # how long students may ask for a regrade; 0 turns that off
    defaults: dict[str, Any] = Field(default_factory=dict)  # for assignments that do not give these settings
    groups: list[Group] = Field(min_length=1)
    opens: dict[str, Any] = Field(default_factory=dict)  # by name; any other assignment is open once it is built
    letters: dict[str, Percent] = Field(default_factory=dict)  # the least total that earns each
    accommodations: list[Accommodation] = Field(default_factory=list)

    @property
    def entries(self) -> dict[str, str]:
        """Each assignment's file or bank name, by its name."""
        return {name_of(entry): entry for group in self.groups for entry in group.assignments}

    @property
    def zone(self) -> tzinfo:
        return zone_named(self.timezone) if self.timezone else timezone.utc

    @property
    def assignment_defaults(self) -> dict[str, Any]:
        return {"course": self.title, **({"timezone": self.timezone} if self.timezone else {}), **self.defaults}

    def opening(self, name: str) -> datetime | None:
        """When students first see an assignment. A date alone means the start of that day."""
        given = self.opens.get(name)
        if isinstance(given, date) and not isinstance(given, datetime):
            given = datetime.combine(given, time())
        elif isinstance(given, str) and len(given.strip()) <= len("2027-01-31"):
            given = f"{given.strip()} 00:00"
        return read_moment(given, self.zone if self.timezone else None)

    @model_validator(mode="after")
    def _is_consistent(self) -> CourseFile:
        try:
            read_policy({**self.defaults, "timezone": self.timezone})
        except InputError as error:
            raise ValueError(str(error)) from None
        for name in sorted(self.defaults.keys() - _DEFAULTS):
            raise ValueError(f"defaults.{name}: there is no such setting. {suggestion(name, _DEFAULTS)}")
        names = [name for group in self.groups for name in group.names]
        if odd := [entry for name, entry in self.entries.items() if not name.strip(". ") or name.startswith(".")]:
            raise ValueError(f'assignments: {odd[0]!r} is not the name of a file. Give one such as "hw1.toml"')
        _once(names, "assignment", "Each is in one group, and no two files may have the same name")
        _once([group.name for group in self.groups], "group", "Give each a name of its own")
        if not any(group.weight for group in self.groups):
            raise ValueError("every group has a weight of 0, so there would be no total. Give one a weight")
        for name, given in self.opens.items():
            if name not in names:
                raise ValueError(f"opens.{name}: no group has this assignment. {suggestion(name, names)}")
            if self.opening(name) is None:
                raise ValueError(
                    f'opens.{name}: write the time as "2027-01-31 09:00", not {str(given)!r}, and give the course a '
                    'timezone, such as timezone = "America/New_York"'
                )
        if len(set(self.letters.values())) < len(self.letters):
            raise ValueError("letters: two letters begin at the same total. Give each its own")
        return self


def _once(names: list[str], what: str, advice: str) -> None:
    counts = Counter(map(str.casefold, names))
    if twice := [name for name in names if counts[name.casefold()] > 1]:
        raise ValueError(f"the {what} {twice[0]!r} is listed twice. {advice}")


def read_course_file(path: Path) -> CourseFile:
    return _parsed(read_text(path), str(path))


def edit_course_file(path: Path, edit: Callable[[Any], object]) -> None:
    """Let `edit` change the file as a dict, keeping its comments and layout. A result that is not valid is refused."""
    document = editable(read_text(path), path.name)
    edit(document)
    edited = document.as_string()
    _parsed(edited, path.name)
    write_atomically(path, edited.encode("utf-8", "replace"))


def editable(text: str, name: str) -> Any:
    """TOML as a document that keeps its comments and layout through edits."""
    import tomlkit

    try:
        return tomlkit.parse(text)
    except ValueError:  # it has a word processor's quotes, which only our own reader mends
        return tomlkit.parse(tomlkit.dumps(parse_toml(text, name)))


def entries_in(group: Any) -> list[str]:
    """The assignments of a group of an `editable` document, which may give just one without a list."""
    given = group.get("assignments", [])
    return [str(given)] if isinstance(given, str) else list(map(str, given))


def _parsed(text: str, name: str) -> CourseFile:
    try:
        with located(name):
            return validated(CourseFile, parse_toml(text, name))
    except InputError as error:
        raise StaffError(str(error)) from None
