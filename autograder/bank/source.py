"""Problem files, and the bank of them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import Field

from autograder.bank.validation import located, suggestion, validated
from autograder.errors import InputError
from autograder.families import find_family, known_names
from autograder.families.plugins import faults_of
from autograder.files.tables import read_table
from autograder.files.text import read_toml
from autograder.problem.model import Problem
from autograder.resources import shipped
from autograder.solver.dice import Dice
from autograder.solver.family import Family
from autograder.solver.issue import Recipe
from autograder.solver.settings import Settings

_ROW_NUMBERS = ("", "#", "i", "id", "index", "row", "point", "no", "no.")


class ProblemFile(Settings):
    family: str
    conventions: dict[str, Any] = Field(default_factory=dict)
    draw: dict[str, Any] = Field(default_factory=dict)
    data: dict[str, Any] | None = None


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

    @property
    def random(self) -> bool:
        return self.recipe.random

    def issue(self, seed: int = 0) -> Problem:
        return self.roll(Dice("seed", seed))

    def roll(self, dice: Dice, number: int = 1) -> Problem:
        with located(self.place), faults_of(self.recipe.family):
            return self.recipe.issue(dice, number)

    def problem_file(self, problem: Problem) -> str:
        """TOML that gives this variant again, as fixed data."""
        settings = self.recipe.settings.model_dump(
            mode="json", include=set(Settings.model_fields), exclude_defaults=True, exclude_none=True
        )
        tables = {"family": problem.family, **settings, "conventions": problem.conventions}
        head = tomli_w.dumps({name: value for name, value in tables.items() if value != {}})
        return f"{head}\n[data]\n" + "".join(_toml_line(name, value) for name, value in problem.data.items())

    def description(self) -> dict[str, Any]:
        """Everything that shapes the problem. Defaults are left out, so that a new setting changes nothing."""
        recipe = self.recipe
        tables = {"conventions": recipe.conventions, "draw": recipe.options, "data": recipe.data, "": recipe.settings}
        described = {
            name: table and table.model_dump(mode="json", exclude_defaults=True) for name, table in tables.items()
        }
        return {"family": recipe.name, **described}


def _toml_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml_value, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(_toml_line(name, each, wrap=False).strip() for name, each in value.items())} }}"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").strip()


def _toml_line(name: str, value: Any, wrap: bool = True) -> str:
    """A table's rows go one to a line; `tomli_w` would give every cell its own."""
    text = _toml_value(value)
    if wrap and isinstance(value, list) and len(text) > 100:
        text = "[\n" + "".join(f"  {_toml_value(row)},\n" for row in value) + "]"
    return tomli_w.dumps({name: 0}).removesuffix("0\n") + text + "\n"


def fingerprint(problem: Problem) -> str:
    return hashlib.sha256(json.dumps([problem.family, problem.data], sort_keys=True).encode()).hexdigest()[:20]


def _bank_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(shipped("problem_bank").glob("*.toml"), key=lambda file: file.stem)}


def list_bank() -> list[Entry]:
    tables = {name: read_toml(file) for name, file in _bank_files().items()}
    return [
        Entry(name, table["family"], table["title"], load_problem(file_of(name, None)).random)
        for name, table in tables.items()
    ]


def file_of(name: str | Path, folder: Path | None) -> Path:
    """A file beside `folder` wins over a bank entry of the same name. With no folder, only the bank is searched."""
    if folder is not None:
        for path in (folder / name, folder / str(name).replace("\\", "/")):
            if path.is_file():
                return path
    bank = _bank_files()
    if str(name) in bank:
        return bank[str(name)]
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise InputError(f"{name}: there is no such problem file. Check the path, or run `autograder list`.")
    raise InputError(f"There is no problem file or bank entry named {str(name)!r}. {suggestion(str(name), bank)}")


def load_problem(name: str | Path) -> Source:
    """Read a problem file, or the bank entry of that name."""
    path = file_of(name, Path())
    table = read_toml(path)
    with located(str(name)):
        if "problems" in table:
            raise InputError("this is an assignment, not a problem. Use it with `autograder build`.")
        return source_of(with_files_read(table, path.parent), str(name), [path.parent])


def family_of(table: dict[str, Any], folders: Sequence[Path] = ()) -> Family[Any, Any, Any]:
    """`folders` are those that may hold a `families` folder of the course's own."""
    name = table.get("family")
    if not isinstance(name, str):
        raise InputError('family is missing. Add a line such as family = "split-table" above any [table].')
    family = find_family(name, folders)
    if family is None:
        raise InputError(f"family: there is no family named {name!r}. {suggestion(name, known_names(folders))}")
    return family


def with_files_read(table: dict[str, Any], folder: Path, folders: Sequence[Path] = ()) -> dict[str, Any]:
    """Put what its files hold in place of `data.csv` and `data.include`."""
    return _with_table_read(_with_included(table, folder, ()), folder, [folder, *folders])


def _with_included(table: dict[str, Any], folder: Path, within: tuple[Path, ...]) -> dict[str, Any]:
    """Join the lists in the [data] of each included problem to this one's. Its own values win over theirs."""
    data = table.get("data")
    if not isinstance(data, dict) or "include" not in data:
        return table
    layers = []
    for name in data["include"] if isinstance(data["include"], list) else [data["include"]]:
        with located("data.include"):
            path = file_of(str(name), folder).resolve()
            if path in within:
                raise InputError(f"{name} includes itself. Remove it from the list.")
            other = _with_included(read_toml(path), path.parent, (*within, path))
            if other.get("family") != table.get("family") or not isinstance(other.get("data"), dict):
                raise InputError(f"{name} has no [data] of this family. Remove it from the list.")
            layers.append(_with_table_read(other, path.parent, [path.parent, folder])["data"])
    joined: dict[str, Any] = {}
    for layer in (*layers, data):
        for name, value in layer.items():
            earlier = joined.get(name)
            joined[name] = earlier + value if isinstance(earlier, list) and isinstance(value, list) else value
    del joined["include"]
    return {**table, "data": joined}


def _with_table_read(table: dict[str, Any], folder: Path, folders: Sequence[Path]) -> dict[str, Any]:
    """Replace `data.csv` with what the file holds: the table itself, or `x` and `y` from its columns."""
    data = table.get("data")
    if not isinstance(data, dict) or "csv" not in data:
        return table
    if not isinstance(data["csv"], str):
        raise InputError('data.csv: give the name of a file beside this one, such as "weather.csv".')
    columns, rows = read_table(folder / data["csv"].replace("\\", "/"))
    fields = family_of(table, folders).data.model_fields
    read: dict[str, Any] = {"columns": columns, "rows": rows}
    if "rows" not in fields:
        read = _points_in(columns, rows, fields.keys())
    if both := sorted(read.keys() & data.keys()):
        raise InputError(f"data: both csv and {both[0]} are given. Keep one.")
    return {**table, "data": {**read, **{name: value for name, value in data.items() if name != "csv"}}}


def _points_in(columns: list[str], rows: list[list[str]], fields: Collection[str]) -> dict[str, Any]:
    """A column named after a field is that field; `y` is otherwise the last column, and `x` is the rest."""
    names = [{"α": "alpha"}.get(name.lower(), name.lower()) for name in columns]
    numbering = [0] if names[0] in _ROW_NUMBERS else []
    own = {name: index for index, name in enumerate(names) if name in fields and name != "x"}
    if "y" in fields and "y" not in own:
        own["y"] = max(set(range(len(columns))) - set(own.values()), default=0)
    features = [index for index in range(len(columns)) if index not in (*own.values(), *numbering)]
    named = {name: [row[index] for row in rows] for name, index in own.items()}
    return named | {"x": [[row[index] for index in features] for row in rows]}


def source_of(table: dict[str, Any], place: str, folders: Sequence[Path] = ()) -> Source:
    family = family_of(table, folders)
    file = validated(ProblemFile, table)
    if file.data is None and family.draw is None:
        raise InputError(f"[data] is missing, and the family {file.family!r} draws none of its own. Add it.")
    with faults_of(family):
        recipe = Recipe(
            name=file.family,
            family=family,
            conventions=validated(family.conventions, file.conventions, "conventions"),
            options=validated(family.options, file.draw, "draw"),
            data=None if file.data is None else validated(family.data, file.data, "data"),
            settings=Settings.model_construct(None, **{name: getattr(file, name) for name in Settings.model_fields}),
        )
    if file.draw and not recipe.random:
        raise InputError("[data] fixes the problem, so [draw] has nothing to steer. Remove one of them.")
    return Source(place, recipe)
