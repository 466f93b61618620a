"""Read an assignment file, and issue a student's sheet from it."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import BeforeValidator, Field

from autograder.bank.catalogue import family_names
from autograder.bank.data_files import with_files_read
from autograder.bank.finding import BANK, Folders, family_of, file_of
from autograder.bank.groups import Group, groups_of, joined, lender
from autograder.bank.reuse import SIZES, dataset_fields
from autograder.bank.source import Source, fingerprint, source_of
from autograder.bank.symbol_roles import check_roles, roles_of
from autograder.bank.teaching_text import Closing, read_passages, refuse_callouts, without_teaching
from autograder.bank.validation import located, suggestion, validated
from autograder.core.errors import AuthorError
from autograder.core.problem.blocks import Passages
from autograder.core.problem.model import Problem, Sheet
from autograder.core.rules.policy import read_moment, read_policy
from autograder.files.text import parse_toml, read_text, read_toml
from autograder.solver.data_table import HEADINGS
from autograder.solver.dice import Dice
from autograder.solver.family import Word
from autograder.solver.notation import Notation
from autograder.solver.settings import Marking
from autograder.solver.symbols import Symbols

# A family with few possible variants has to repeat some.
MOST_REROLLS = 12
MOST_VERSIONS = 6


def _date_text(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes")
    return value.isoformat() if isinstance(value, date) else value


class AssignmentFile(Marking):
    title: Word = Field(min_length=1)
    course: Word = ""
    due: Annotated[str, BeforeValidator(_date_text)] = ""
    # `read_policy` checks these. They can be changed after issuing, so they are no part of the digest.
    timezone: Any = None
    attempts: Any = None
    counts: Any = None
    late_penalty: Any = None
    late_days: Any = None
    show_marks: Any = None
    show_solutions: Any = None
    instructions: str = ""
    duration: Word = ""
    aids: Word = ""
    paper: Annotated[Literal["letter", "a4"], BeforeValidator(lambda value: str(value).lower())] = "letter"
    large_print: bool = False
    answers: Literal["typed", "paper"] = "typed"
    in_class: bool = False
    versions: int | None = Field(None, ge=1, le=MOST_VERSIONS)
    unnamed: bool | None = None
    conventions: dict[str, Any] = Field(default_factory=dict)
    symbols: Symbols = Field(default_factory=dict)
    room: Literal["none", "some", "ample"] = "some"
    problems: list[dict[str, Any]] = Field(min_length=1)
    closing: Closing = Closing()


@dataclass(frozen=True)
class Assignment:
    title: str
    course: str
    due: str
    instructions: str
    duration: str  # for an exam's cover, as is `aids`
    aids: str
    paper: Literal["letter", "a4"]
    large_print: bool
    templates: Path | None
    sources: tuple[Source, ...]
    text: str  # the file as written
    name: str | Path  # what it was loaded by
    passages: tuple[Passages, ...] = ()  # no part of the digest, so that they can be reworded
    room: Literal["none", "some", "ample"] = "some"  # to write in, on a handout
    answers: Literal["typed", "paper"] = "typed"
    in_class: bool = False  # staff hand the paper out and collect it, so the service neither shows nor takes it
    versions: int | None = None  # it is an exam, whose students share this many variants
    unnamed: bool | None = None  # an exam's copies are printed with boxes for a name and an id
    defaults: Mapping[str, Any] = field(default_factory=dict)  # a course's settings; `text` begins with those in use

    @property
    def digest(self) -> str:
        """A hash of everything that shapes the problems, and not of how the file was saved."""
        described = [self.title, [source.description() for source in self.sources]]
        return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()

    @property
    def groups(self) -> list[Group]:
        """The problems, with those that share a dataset together. A group is drawn as one."""
        return groups_of(self.sources)

    def issue(self, secret: str, student: str, variant: str, taken: set[str]) -> Sheet:
        """A student's sheet. It avoids the problems whose fingerprints are `taken`, and adds its own to them."""
        drawn = (problem for group in self.groups for problem in self._problems(group, secret, student, taken))
        problems = tuple(sorted(drawn, key=lambda problem: problem.number))
        return Sheet(self.title, variant, problems, self.course, self.due, self.instructions, self.passages)

    def common_sheet(self, seed: int) -> Sheet:
        """One sheet for everyone. Each problem is its own variant of that seed, unless an earlier one is the same."""
        problems: list[Problem] = []
        for group in self.groups:
            for reroll in range(MOST_REROLLS if group.random else 1):
                drawn = group.roll(Dice("seed", seed, reroll) if reroll else Dice("seed", seed))
                if fingerprint(drawn[0]) not in map(fingerprint, problems):
                    break
            problems += drawn
        problems.sort(key=lambda problem: problem.number)
        return Sheet(self.title, "", tuple(problems), self.course, self.due, self.instructions, self.passages)

    def _problems(self, group: Group, secret: str, student: str, taken: set[str]) -> tuple[Problem, ...]:
        for reroll in range(MOST_REROLLS if group.random else 1):
            problems = group.roll(Dice(secret, self.title, student, group.numbers[0], reroll))
            if taken.isdisjoint(map(fingerprint, problems)):
                break
        taken.update(map(fingerprint, problems))
        return problems


def ready_assignments(bank: Path = BANK) -> dict[str, Path]:
    return {file.stem: file for file in sorted((bank / "assignments").glob("*.toml"))}


def is_assignment(name: str | Path) -> bool:
    return "problems" in read_toml(Path(name)) if Path(name).is_file() else str(name) in ready_assignments()


def load_assignment(name: str | Path, bank: Path = BANK, defaults: Mapping[str, Any] | None = None) -> Assignment:
    """Read an assignment file, or the bank's assignment of that name. `defaults` fill in settings that it lacks."""
    ready = ready_assignments(bank)
    path = ready[str(name)] if str(name) in ready and not Path(name).is_file() else Path(name)
    return assignment_of(read_text(path), name, path, bank, defaults)


def assignment_of(
    text: str, name: str | Path, path: Path, bank: Path = BANK, defaults: Mapping[str, Any] | None = None
) -> Assignment:
    """Read an assignment's text as if it were the file at `path`, beside which the files that it names are found."""
    table = parse_toml(text, str(path))
    lacking = {setting: value for setting, value in (defaults or {}).items() if setting not in table}
    table |= lacking
    with located(str(name)):
        if "family" in table:
            raise AuthorError(
                f'this is a problem, not an assignment. List it in one: [[problems]] use = "{path.name}".'
            )
        file = validated(AssignmentFile, table)
        names_zone = read_moment(table.get("due"), zone=None) or re.search("[A-Za-z]{2}", file.due)
        if read_policy(table).due and not names_zone:
            file = file.model_copy(update={"due": f"{file.due} ({file.timezone})"})
        if file.versions:
            if table.get("answers") == "typed" or table.get("in_class") is False:
                raise AuthorError(
                    "versions makes an exam, which is on paper and in class. Leave out answers and in_class."
                )
            file = file.model_copy(update={"answers": "paper", "in_class": True})
        elif file.unnamed:
            raise AuthorError("unnamed is for an exam's shared versions. Add versions = 4, or leave it out.")
        if file.in_class and file.answers != "paper":
            raise AuthorError('in_class is for work that is written on paper. Add answers = "paper", or leave it out.')
        refuse_callouts(file.instructions, "instructions")
        passages = read_passages(file.problems, file.closing, path.parent, Notation(file.symbols).markdown)
    shared = {setting: table[setting] for setting in Marking.model_fields if setting in table}
    sources: list[Source] = []
    for number, entry in enumerate(map(without_teaching, file.problems), 1):
        place = f"{name}: problem {number}" + (f" ({entry['use']})" if "use" in entry else "")
        with located(place):
            owner = lender(entry["data_from"], sources) if "data_from" in entry else None
            merged, folders = _merged(entry, shared, file, path.parent, bank)
            source = source_of(merged, place, folders, entry.get("data_from"))
            sources.append(joined(owner, source, number) if owner else source)
    with located(str(name)):
        _check_conventions(file.conventions, sources)
        check_roles(file.symbols, [source.recipe.family for source in sources])
    templates = path.parent / "templates"
    return Assignment(
        **file.model_dump(include={"title", "course", "due", "duration", "aids", "paper", "large_print"}),
        instructions=Notation(file.symbols).markdown(file.instructions),
        templates=templates if templates.is_dir() else None,
        sources=tuple(sources),
        text=tomli_w.dumps(lacking) + text,
        name=name,
        passages=passages,
        room=file.room,
        answers=file.answers,
        in_class=file.in_class,
        versions=file.versions,
        unnamed=file.unnamed,
        defaults=defaults or {},
    )


def _check_conventions(conventions: dict[str, Any], sources: list[Source]) -> None:
    """Refuse only a setting that no family has, since a course may keep one table for every assignment."""
    known = {name for source in sources for name in source.recipe.family.conventions.model_fields}
    if conventions.keys() - known:
        known |= {name for family in family_names() for name in family_of({"family": family}).conventions.model_fields}
        for name in sorted(conventions.keys() - known):
            raise AuthorError(f"conventions.{name}: no family has this setting. {suggestion(name, sorted(known))}")


def _merged(
    entry: dict[str, Any], shared: dict[str, Any], file: AssignmentFile, folder: Path, bank: Path
) -> tuple[dict[str, Any], Folders]:
    """The problem's table, and the folders that its family may be in.

    The entry's settings win over the problem file's, and those over the assignment's.
    """
    folders: Folders = None if folder.parent == bank else [folder]
    own = {name: value for name, value in entry.items() if name not in ("use", "data_from")}
    used: dict[str, Any] = {}
    if "use" in entry:
        path = file_of(str(entry["use"]), folder, bank)
        if path.parent != bank:
            folders = [path.parent, folder]
        elif "family" not in own:
            folders = None
        used = with_files_read(read_toml(path), path.parent, folders, bank)
    elif "family" not in entry:
        raise AuthorError('use is missing. Name a bank entry or a problem file, as in use = "split-table".')
    if "data_from" in entry:
        used = _without_dataset(used, own, folders)
    elif "data" in own:
        used.pop("draw", None)
    table = with_files_read({**shared, **used, **own}, folder, folders, bank)
    family = family_of(table, folders)
    conventions = {name: file.conventions[name] for name in file.conventions.keys() & family.conventions.model_fields}
    symbols = {role: symbol for role, symbol in file.symbols.items() if role in roles_of([family])}
    for name, general in (("conventions", conventions), ("symbols", symbols), ("draw", {}), ("parts", {})):
        layers = [general, used.get(name, {}), own.get(name, {})]
        if all(isinstance(layer, dict) for layer in layers):
            table[name] = {key: value for layer in layers for key, value in layer.items()}
    return table, folders


def _without_dataset(used: dict[str, Any], own: dict[str, Any], folders: Folders) -> dict[str, Any]:
    """A problem file's table, without the dataset that `data_from` replaces or the settings that would draw one."""
    family = family_of(used | own, folders)
    dataset = [name for name in dataset_fields(family) if name not in ("target", HEADINGS)]
    if isinstance(own.get("data"), dict) and (both := [name for name in ("csv", *dataset) if name in own["data"]]):
        raise AuthorError(f"both data_from and data.{both[0]} are given. Keep one.")
    dropped: dict[str, tuple[str, ...]] = {"draw": (*SIZES, "sample"), "data": ()}
    if isinstance(used.get("data"), dict) and used["data"].keys() & dataset:
        dropped["data"] = (*dataset_fields(family), *family.reuse.by_row, "story")
    tables = {name: used[name] for name in dropped if isinstance(used.get(name), dict)}
    kept = {name: {key: each[key] for key in each if key not in dropped[name]} for name, each in tables.items()}
    credit = ("credit",) if dropped["data"] else ()  # it was for the data
    return {name: value for name, value in (used | kept).items() if name not in credit}
