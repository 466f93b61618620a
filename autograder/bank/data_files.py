"""Read the files that a problem names: a table in `data.csv`, other problems in `data.include`, and images."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from autograder.bank.finding import BANK, Folders, family_of, file_of
from autograder.bank.images import with_images_read
from autograder.bank.validation import located
from autograder.core.errors import AuthorError
from autograder.core.problem.model import Roles
from autograder.files.tables import DataCell, read_table
from autograder.files.text import read_toml
from autograder.solver.data_table import HEADINGS, is_symbol
from autograder.solver.family import Fields

_ROW_NUMBERS = ("", "#", "i", "id", "index", "row", "point", "no", "no.")


def with_files_read(
    table: dict[str, Any], folder: Path, folders: Folders, bank: Path = BANK, within: tuple[Path, ...] = ()
) -> dict[str, Any]:
    """Put what its files hold in place of `data.csv` and `data.include`.

    The lists of each included problem are joined to this one's. Its other values win over theirs.
    """
    table = with_images_read(table, folder)
    data = table.get("data")
    if not isinstance(data, dict) or "include" not in data:
        return _with_table_read(table, folder, folders)
    layers = []
    for name in data["include"] if isinstance(data["include"], list) else [data["include"]]:
        with located("data.include"):
            path = file_of(str(name), folder, bank).resolve()
            if path in within:
                raise AuthorError(f"{name} includes itself. Remove it from the list.")
            other = read_toml(path)
            if other.get("family") != table.get("family") or not isinstance(other.get("data"), dict):
                raise AuthorError(f"{name} has no [data] of this family. Remove it from the list.")
            read = with_files_read(other, path.parent, folders and [*folders, path.parent], bank, (*within, path))
            layers.append(read["data"])
            if "images" in read:
                table = {**table, "images": read["images"] | table.get("images", {})}
    joined: dict[str, Any] = {}
    for layer in (*layers, data):
        for name, value in layer.items():
            earlier = joined.get(name)
            joined[name] = earlier + value if isinstance(earlier, list) and isinstance(value, list) else value
    del joined["include"]
    return _with_table_read({**table, "data": joined}, folder, folders)


def _with_table_read(table: dict[str, Any], folder: Path, folders: Folders) -> dict[str, Any]:
    """Replace `data.csv` with what the file holds: the table itself, or the examples in its columns."""
    data = table.get("data")
    if not isinstance(data, dict) or "csv" not in data:
        return table
    if not isinstance(data["csv"], str):
        raise AuthorError('data.csv: give the name of a file beside this one, such as "weather.csv".')
    columns, rows = read_table(folder / data["csv"].replace("\\", "/"))
    family = family_of(table, folders)
    roles, fields = family.roles, family.data.model_fields
    read: dict[str, Any] = {roles.columns: columns, roles.rows: rows}
    if roles.rows not in fields:
        _check_points(rows)
        read = _points_in(columns, rows, fields.keys(), roles)
    if both := sorted(read.keys() & data.keys() - {HEADINGS}):
        raise AuthorError(f"data: both csv and {both[0]} are given. Keep one.")
    return {**table, "data": {**read, **{name: value for name, value in data.items() if name != "csv"}}}


def without_places(data: Fields) -> Fields:
    """Checked data, with plain text for any table cell that a field took as it came."""

    def plain(value: Any) -> Any:
        return (
            list(map(plain, value)) if isinstance(value, list) else str(value) if isinstance(value, DataCell) else value
        )

    return data.model_copy(update={name: plain(getattr(data, name)) for name in data.model_fields_set})


def _check_points(rows: list[list[DataCell]]) -> None:
    """Refuse 1.200 in a table whose decimals have commas, where it is probably twelve hundred."""
    cells = [cell for row in rows for cell in row]
    comma = next((cell for cell in cells if re.fullmatch(r"\W?\d+,\d+", cell)), None)
    point = next((cell for cell in cells if re.fullmatch(r"\W?[1-9]\d{0,2}\.\d{3}", cell)), None)
    if comma and point:
        raise AuthorError(
            f"{point.place}: {point} could be {point.replace('.', '')}, since the table also has {comma}. "
            "Write thousands with no separator, and every decimal in the same way."
        )


def _points_in(columns: list[str], rows: list[list[DataCell]], fields: Collection[str], roles: Roles) -> dict[str, Any]:
    """Split a table into fields. A column named after one fills it; else the last is the labels, the rest features."""
    aliases = {heading.lower(): name for heading, name in roles.aliases}
    names = [aliases.get(name.lower(), name.lower()) for name in columns]
    own = {name: index for index, name in enumerate(names) if name in fields and name not in (roles.features, HEADINGS)}
    if roles.labels in fields and roles.labels not in own:
        own[roles.labels] = max(set(range(len(columns))) - set(own.values()), default=0)
    features = [index for index in range(len(columns)) if index not in own.values()]
    if len(features) > 1 and names[0] in _ROW_NUMBERS and _numbers_the_rows([row[0] for row in rows]):
        features.remove(0)
    named = {name: [row[index] for row in rows] for name, index in own.items()}
    read: dict[str, Any] = named | {roles.features: [[row[index] for index in features] for row in rows]}
    headed = {number: columns[index] for number, index in enumerate(features, 1)}
    headings = [*headed.items(), *([(None, columns[own[roles.labels]])] if roles.labels in own else [])]
    if HEADINGS in fields and not all(is_symbol(heading, feature) for feature, heading in headings):
        read[HEADINGS] = [heading for _, heading in headings]
    return read


def _numbers_the_rows(cells: list[DataCell]) -> bool:
    """Whether a column only numbers the rows. One that repeats or has decimals is a measurement."""
    return len(set(cells)) == len(cells) and all(cell.isalnum() for cell in cells)
