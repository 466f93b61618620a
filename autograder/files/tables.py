"""Read the table of data that a problem file names, as a person or a spreadsheet saved it."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import dropwhile
from pathlib import Path

from autograder.core.answers.part_names import fold
from autograder.core.errors import InputError
from autograder.files.grid import Row, from_headings, parse_grid
from autograder.files.text import read_bytes

NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)")


class DataCell(str):
    """A value from a data table. It knows where it was, so that whatever refuses it can say so."""

    place = ""


def read_table(path: Path) -> tuple[list[str], list[list[DataCell]]]:
    """The header and the rows of a data table. Every cell is text, and none is empty."""
    grid = parse_grid(read_bytes(path), str(path))
    rows = _without_margins([replace(row, cells=[" ".join(cell.split()) for cell in row.cells]) for row in grid])
    if len(rows) < 2:
        raise InputError(f"{path} has no rows of data. It needs a line of column names, and then a line for each row.")
    header, *body = _without_unused_columns(rows)
    body = [row for row in body if row.cells != header.cells]  # repeated where files or pages were joined
    _check_header(header, body, path)
    if _is_total(body):
        raise InputError(f'{path}, line {body[-1].line}: "{body[-1].cells[0]}" sums up the data. Remove this row.')
    for row in body:
        for column, cell in zip(header.cells, row.cells, strict=True):
            if not cell or _SPREADSHEET_ERROR.fullmatch(cell):
                raise InputError(
                    f'{path}, line {row.line}: there is no value for "{column}"{f", only {cell}" if cell else ""}. '
                    f"Give the row all {len(header.cells)} values, or remove it."
                )
    _check_spellings(header, body, path)
    return header.cells, [list(map(partial(_placed, path, row.line), header.cells, row.cells)) for row in body]


def _placed(path: Path, line: int, column: str, text: str) -> DataCell:
    cell = DataCell(text)
    cell.place = f'{path}, line {line}, column "{column}"'
    return cell


def _without_margins(rows: list[Row]) -> list[Row]:
    """The rows without the titles above the table and the remarks below it."""
    usual = Counter(row.filled for row in rows if row.filled > 1).most_common(1)
    width = usual[0][0] if usual else 1
    rows = from_headings(rows, lambda row: not _is_title(row, rows[rows.index(row) + 1 :], width)) or rows
    end = len(rows)
    for index in range(len(rows) - 1, 1, -1):
        is_sentence = rows[index].spaced and not rows[1].spaced
        if not (rows[index].filled == 1 < width or is_sentence):
            break
        if rows[index].line > rows[index - 1].line + 1 or rows[index].cells[0].startswith("# "):
            end = index
    return rows[:end]


def _is_title(row: Row, below: list[Row], width: int) -> bool:
    """Whether a row above the data is something other than the names of a table's `width` columns."""
    first = next(filter(None, row.cells))
    if not below or first.startswith("# "):
        return bool(below)
    if row.filled < width and (first.endswith(":") or below[0].line > row.line + 1):
        return True
    if row.filled == 1 < width and (width > 2 or first == row.cells[0]):
        return True
    # It could be a header that lacks names, or has its own style, so better names must follow it.
    if width == 1:
        return all(NUMBER.fullmatch(each.cells[0]) for each in below[1:]) and " " in first and _names_columns(below)
    full = list(dropwhile(lambda each: each.filled < width or (row.spaced and each.spaced), below))
    return (row.filled < width or row.spaced or first.endswith(":")) and _names_columns(full)


def _names_columns(rows: list[Row]) -> bool:
    """Whether the first row looks like headings: words, none of which turns up again in its column."""
    columns = zip(*(row.cells for row in rows), strict=True)
    return len(rows) > 2 and all(
        not name or (name not in values and not re.match(r"\W*\d", name)) for name, *values in columns
    )


def _without_unused_columns(rows: list[Row]) -> list[Row]:
    """Drop columns that only a title used, and the unnamed row numbers that pandas and R write."""
    columns = [column for column in zip(*(row.cells for row in rows), strict=True) if any(column)]
    name, *values = columns[0]
    counting = [[str(number) for number in range(start, start + len(values))] for start in (0, 1)]
    if name in ("", "Unnamed: 0") and values in counting and len(columns) > 1:
        columns = columns[1:]
    return [Row(row.line, list(cells)) for row, cells in zip(rows, zip(*columns, strict=True), strict=True)]


def _check_header(header: Row, body: list[Row], path: Path) -> None:
    if not body:
        raise InputError(f"{path} has no rows of data under its header. Add a line for each row.")
    for index, name in enumerate(header.cells):
        if not name:
            row = next(row for row in body if row.cells[index])
            raise InputError(
                f'{path}, line {row.line}: "{row.cells[index]}" is in column {index + 1}, which has no name on line '
                f"{header.line}. Name the column or remove the value; a value that holds a comma needs quotes."
            )
        if name in header.cells[:index]:
            raise InputError(
                f'{path}, line {header.line}: two columns are called "{name}". '
                "The table must start with a line of different column names."
            )
    if all(NUMBER.fullmatch(name) for name in header.cells):
        raise InputError(f"{path}, line {header.line}: these are numbers, not column names. Add a line of names above.")


def _is_total(body: list[Row]) -> bool:
    *rows, last = body
    if not _TOTAL.fullmatch(last.cells[0]) or any(row.cells[0] == last.cells[0] for row in rows):
        return False
    return all(not cell or NUMBER.fullmatch(cell) for cell in last.cells[1:])


def _spelling(cell: str) -> str:
    """What is left of a word without its case, width, style of apostrophe and final stop. Numbers stay as they are."""
    if not any(char.isalpha() for char in cell) or NUMBER.fullmatch(cell):
        return cell
    return fold(cell).replace("’", "'").removesuffix(".")


def _check_spellings(header: Row, body: list[Row], path: Path) -> None:
    """`Yes` and `yes` are surely one value, but `Aa` and `aa` may be two, and a guess would change the key."""
    for index, column in enumerate(header.cells):
        first: dict[str, Row] = {}
        for row in body:
            earlier = first.setdefault(_spelling(row.cells[index]), row)
            if earlier.cells[index] != row.cells[index]:
                raise InputError(
                    f'{path}, line {row.line}: "{column}" has "{row.cells[index]}" here and "{earlier.cells[index]}" '
                    f"on line {earlier.line}. Spell them alike if they are one value, or give them different names."
                )
