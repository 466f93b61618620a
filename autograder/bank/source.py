"""Problem files, and the bank of them."""

import base64
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import Field

from autograder.bank.data_files import with_files_read, without_places
from autograder.bank.finding import BANK, Folders, bank_files, family_of, file_of
from autograder.bank.images import illustrated, pictures_in
from autograder.bank.plugins import Plugin, faults_of
from autograder.bank.reuse import SIZES, Reusing, checked, dataset_fields, rows_to_sample
from autograder.bank.symbol_roles import check_roles
from autograder.bank.toml_text import toml_line
from autograder.bank.validation import located, validated
from autograder.core.errors import AuthorError
from autograder.core.problem.model import Problem, Step
from autograder.files.images import Picture
from autograder.files.text import read_toml
from autograder.solver.data_table import HEADINGS
from autograder.solver.dice import Dice
from autograder.solver.family import Topic
from autograder.solver.issue import Recipe
from autograder.solver.settings import Settings


class ProblemFile(Settings):
    family: str
    topic: Topic | None = None
    conventions: dict[str, Any] = Field(default_factory=dict)
    draw: dict[str, Any] = Field(default_factory=dict)
    data: dict[str, Any] | None = None
    images: dict[str, str] = Field(default_factory=dict)  # each file that the statement names, in base 64


@dataclass(frozen=True)
class Entry:
    name: str
    family: str
    title: str
    random: bool


@dataclass(frozen=True)
class Source:
    """A problem file that has been read and checked."""

    place: str  # how errors name it
    recipe: Recipe
    topic: Topic | None = None  # for a bank entry that is not listed with its family
    pictures: dict[str, Picture] = field(default_factory=dict)  # by the names that the statement has for them

    @property
    def random(self) -> bool:
        return self.recipe.random

    @property
    def data_from(self) -> int | None:
        """The number of the problem whose dataset it has, in an assignment."""
        return self.recipe.data_from if isinstance(self.recipe, Reusing) else None

    def entry(self, name: str) -> Entry:
        return Entry(name, self.recipe.name, self.recipe.settings.title or self.recipe.family.title, self.random)

    def issue(self, seed: int = 0) -> Problem:
        return self.roll(Dice("seed", seed))

    def roll(self, dice: Dice, number: int = 1) -> Problem:
        with located(self.place), faults_of(self.recipe.family):
            return self._illustrated(self.recipe.issue(dice, number))

    def _illustrated(self, problem: Problem) -> Problem:
        if not self.pictures:
            return problem
        return replace(problem, statement=tuple(illustrated(problem.statement, self.pictures)))

    def parts_now(self, issued: Problem) -> list[Step]:
        """The parts that today's family would ask about an issued problem's data."""
        with located(self.place), faults_of(self.recipe.family):
            return self.recipe.parts_for(validated(self.recipe.family.data, issued.data, "data"), issued.number)

    def problem_file(self, problem: Problem) -> str:
        """TOML that gives this variant again, as fixed data."""
        settings = self.recipe.settings.model_dump(
            mode="json", include=set(Settings.model_fields), exclude_defaults=True, exclude_none=True
        )
        tables = {"family": problem.family, **settings, "conventions": problem.conventions}
        head = tomli_w.dumps({name: value for name, value in tables.items() if value != {}})
        data = "".join(toml_line(name, value) for name, value in problem.data.items())
        images = {name: base64.b64encode(picture.data).decode("ascii") for name, picture in self.pictures.items()}
        return f"{head}\n[data]\n{data}" + ("\n" + tomli_w.dumps({"images": images}) if images else "")

    def description(self) -> dict[str, Any]:
        """Everything that shapes the problem. Defaults are left out, so that a new setting changes nothing."""
        recipe = self.recipe
        tables = {"conventions": recipe.conventions, "draw": recipe.options, "data": recipe.data, "": recipe.settings}
        described: dict[str, Any] = {
            name: table and table.model_dump(mode="json", exclude_defaults=True) for name, table in tables.items()
        }
        if isinstance(recipe, Reusing):
            described |= {"data": dict(recipe.given), "data_from": recipe.data_from, "sample": recipe.sample}
        if described["data"]:
            described["data"].pop(HEADINGS, None)  # they change no answer, and releases were issued before they showed
        return {"family": recipe.name, **described}


def fingerprint(problem: Problem) -> str:
    return hashlib.sha256(json.dumps([problem.family, problem.data], sort_keys=True).encode()).hexdigest()[:20]


@cache
def bank_sources() -> Mapping[str, Source]:
    """Every bank entry, by name. The bank ships with the code, so a process reads it once."""
    return {name: replace(load_problem(file), place=name) for name, file in bank_files().items()}


def list_bank() -> list[Entry]:
    return [source.entry(name) for name, source in bank_sources().items()]


def load_problem(name: str | Path) -> Source:
    """Read a problem file, or the bank entry of that name."""
    path = file_of(name, Path())
    table = read_toml(path)
    with located(str(name)):
        if "problems" in table:
            raise AuthorError("this is an assignment, not a problem. Use it with `autograder build`.")
        folders = None if path.parent == BANK else [path.parent]
        return source_of(with_files_read(table, path.parent, folders), str(name), folders)


def source_of(table: dict[str, Any], place: str, folders: Folders = None, data_from: int | None = None) -> Source:
    if "data_from" in table:
        raise AuthorError("data_from belongs in an assignment, under the [[problems]] that uses this problem.")
    family = family_of(table, folders)
    file = validated(ProblemFile, table)
    check_roles(file.symbols, [family])
    draw = dict(file.draw)
    sample = None if "sample" in family.options.model_fields else draw.pop("sample", None)
    is_reusing = data_from is not None or sample is not None
    if file.data is None and family.draw is None and not is_reusing:
        raise AuthorError(f"[data] is missing, and the family {file.family!r} draws none of its own. Add it.")
    with faults_of(family):
        recipe = Recipe(
            name=file.family,
            family=family,
            conventions=validated(family.conventions, file.conventions, "conventions"),
            options=validated(family.options, draw, "draw"),
            data=None if file.data is None or is_reusing else without_places(validated(family.data, file.data, "data")),
            settings=Settings.model_construct(None, **{name: getattr(file, name) for name in Settings.model_fields}),
            own_family=isinstance(family, Plugin),
        )
        if is_reusing:
            recipe = _reusing(recipe, file.data, data_from, sample)
    if file.draw and not recipe.random:
        raise AuthorError("[data] fixes the problem, so [draw] has nothing to steer. Remove one of them.")
    return Source(place, recipe, file.topic, pictures_in(file.images))


def _reusing(recipe: Recipe, data: dict[str, Any] | None, data_from: int | None, sample: Any) -> Reusing:
    """The recipe, on another problem's dataset or on a sample of the rows in `data`."""
    given_by = f"problem {data_from}" if data_from else "[data]"
    for name in (*SIZES, "sample"):
        if name in recipe.options.model_fields_set or (name == "sample" and data_from and sample is not None):
            raise AuthorError(f"draw.{name}: the dataset comes from {given_by}, so this cannot shape it. Remove it.")
    given = checked(recipe.family.data, data or {}) if data_from else rows_to_sample(recipe.family, data, sample)
    for name, each in recipe.family.data.model_fields.items():
        is_handed = name in given or name in dataset_fields(recipe.family)
        if each.is_required() and not is_handed and not recipe.family.reuse.complete:
            raise AuthorError(f"data.{name} is missing, and this family does not add it to a dataset. Add it.")
    return Reusing(**vars(recipe), given=given, data_from=data_from, sample=sample)
