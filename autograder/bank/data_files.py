"""Read the files that a problem's [data] names: a table in `csv`, and other problems in `include`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from autograder.bank.finding import family_of, file_of
from autograder.bank.validation import located
from autograder.core.errors import AuthorError
from autograder.files.tables import read_table
from autograder.files.text import read_toml

_ROW_NUMBERS = ("", "#", "i", "id", "index", "row", "point", "no", "no.")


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
                raise AuthorError(f"{name} includes itself. Remove it from the list.")
            other = _with_included(read_toml(path), path.parent, (*within, path))
            if other.get("family") != table.get("family") or not isinstance(other.get("data"), dict):
                raise AuthorError(f"{name} has no [data] of this family. Remove it from the list.")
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
        raise AuthorError('data.csv: give the name of a file beside this one, such as "weather.csv".')
    columns, rows = read_table(folder / data["csv"].replace("\\", "/"))
    fields = family_of(table, folders).data.model_fields
    read: dict[str, Any] = {"columns": columns, "rows": rows}
    if "rows" not in fields:
        read = _points_in(columns, rows, fields.keys())
    if both := sorted(read.keys() & data.keys()):
        raise AuthorError(f"data: both csv and {both[0]} are given. Keep one.")
    return {**table, "data": {**read, **{name: value for name, value in data.items() if name != "csv"}}}


def _points_in(columns: list[str], rows: list[list[str]], fields: Collection[str]) -> dict[str, Any]:
    """A column named after a field is that field; `y` is otherwise the last column, and `x` is the rest."""
    names = [{"α": "alpha"}.get(name.lower(), name.lower()) for name in columns]
    own = {name: index for index, name in enumerate(names) if name in fields and name != "x"}
    if "y" in fields and "y" not in own:
        own["y"] = max(set(range(len(columns))) - set(own.values()), default=0)
    features = [index for index in range(len(columns)) if index not in own.values()]
    if len(features) > 1 and names[0] in _ROW_NUMBERS and _numbers_the_rows([row[0] for row in rows]):
        features.remove(0)
    named = {name: [row[index] for row in rows] for name, index in own.items()}
    return named | {"x": [[row[index] for index in features] for row in rows]}


def _numbers_the_rows(cells: list[str]) -> bool:
    """A column headed `index` that repeats or has decimals is a measurement."""
    return len(set(cells)) == len(cells) and all(cell.isalnum() for cell in cells)
