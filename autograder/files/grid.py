"""The cells of a CSV, TSV or xlsx file, with the line that each row is on."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from autograder.core.answers.decoding import decode, is_zip
from autograder.core.errors import InputError
from autograder.files.text import log_once

MAX_ROWS = 100_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_TITLE_ROWS = 30
MAX_WORKBOOK_BYTES = 200_000_000  # unpacked

_SEPARATORS = "\t;|,"  # the first wins a tie, since commas also turn up in names and decimals
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)
# How many lines to leave off the top and the bottom of a table, the fewest first.
_MARGINS = sorted(((top, bottom) for bottom in range(3) for top in range(MAX_TITLE_ROWS + 1)), key=sum)
_QUOTED = r'"[^"]*"'
# The ways of telling a spreadsheet that a cell is text: ="0071", '0071 and '=1+1.
_TEXT_GUARD = re.compile(r"""="([^"]*)"|'(\d+|[-=+@].*)""", re.DOTALL)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    spaced: bool = False  # whether a space followed a separator, as one follows a comma in a sentence

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def is_workbook(data: bytes) -> bool:
    return is_zip(data) and b"xl/workbook.xml" in data


def parse_grid(data: bytes, name: str, warn: Callable[[str], object] = log_once) -> list[Row]:
    """Read a table as rows of equal length, without empty rows and columns. `warn` is told of a guessed encoding."""
    source = _workbook_rows(data, name) if is_workbook(data) else _text_rows(decode(data, name, warn), name)
    rows: list[Row] = []
    used: set[int] = set()
    width = 0
    for row in source:
        cells = [_cleaned(cell) for cell in row.cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(row.line, cells, row.spaced))
            used.update(index for index, cell in enumerate(cells) if cell)
            width = max(width, len(cells))
        if len(rows) > MAX_ROWS or width > MAX_COLUMNS or len(rows) * width > MAX_CELLS:
            raise InputError(
                f"{name}, line {row.line}: the table is larger than the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} "
                f"columns or {MAX_CELLS:,} cells. Keep only what is needed."
            )
    kept = sorted(used)
    return [
        Row(row.line, [row.cells[index] if index < len(row.cells) else "" for index in kept], row.spaced)
        for row in rows
    ]


def from_headings(rows: Sequence[Row], fit: Callable[[Row], int]) -> list[Row]:
    """A table without its title: the row of headings and all below it, or nothing if it has no such row.

    The headings are the first row near the top that fits best. `fit` is 0, or False, for one that cannot be them.
    """
    fits = [fit(row) for row in rows[: MAX_TITLE_ROWS + 1]]
    return list(rows[fits.index(max(fits)) :]) if any(fits) else []


def _cleaned(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell).strip()
    guarded = _TEXT_GUARD.fullmatch(cell)
    return (guarded[1] or guarded[2] or "") if guarded else cell


def _text_rows(text: str, name: str) -> Iterator[Row]:
    if re.match(r"\s*<(\?xml|!doctype|html|table)", text, re.IGNORECASE):
        raise InputError(f"{name} is a web page, not a table. Open it in a spreadsheet, and save it as CSV or xlsx.")
    declared = _SEPARATOR_LINE.match(text)
    if declared and declared[1] != '"':
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text)
    lines = io.StringIO(text).readlines()
    read = partial(csv.reader, delimiter=separator, skipinitialspace=separator != " ")
    reader = read(lines)
    start = 0
    try:
        for cells in reader:
            if any("\n" in cell for cell in cells):  # a real line break in a cell, or a quote that swallowed rows
                list(read(lines[start : reader.line_num], strict=True))
            yield Row(start + 1, cells, f"{separator} " in re.sub(_QUOTED, "", lines[start]))
            start = reader.line_num
    except csv.Error:
        raise InputError(
            f'{name}, line {start + 1}: a quotation mark (") is never closed, or a cell is far too long. '
            "Close the quotes or remove them."
        ) from None


def _separator(text: str) -> str:
    """The character between the cells, as `csv.Sniffer` finds it.

    It gives up on rows of unequal length, so its sample has each line's unquoted separators once each. It gives up
    at a title or a closing remark too, so it is asked again without the outer lines. It believes any single line, so
    it always gets two if the file has two.
    """
    lines = [line for line in re.sub(_QUOTED, '""', text[:200_000]).split("\n")[:200] if line.strip()]
    sample = [found for line in lines if (found := "".join(each for each in _SEPARATORS if each in line))]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    for top, bottom in _MARGINS:
        if len(sample) - top - bottom >= min(2, len(lines)):
            with suppress(csv.Error):
                return sniffer.sniff("\n".join(sample[top : len(sample) - bottom]), _SEPARATORS).delimiter
    return ","  # a single column


def _workbook_rows(data: bytes, name: str) -> Iterator[Row]:
    """The first visible sheet that holds a table."""
    import openpyxl  # slow to import, and seldom needed

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(f"{name} unpacks to over {MAX_WORKBOOK_BYTES // 10**6} MB. Save the sheet as CSV.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not bear on the cells
            sheets: list[Any] = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # exporters often state the wrong size
            chosen = next((sheet for sheet in visible if _holds_a_table(sheet)), visible[0])
        for line, cells in enumerate(chosen.iter_rows(), 1):
            yield Row(line, [_as_shown(cell) for cell in cells])
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{name} is a damaged workbook. Open it in a spreadsheet, and save it again.") from error


def _holds_a_table(sheet: Any) -> bool:
    rows = sheet.iter_rows(max_row=50, values_only=True)
    return sum(sum(value is not None for value in row) > 1 for row in rows) > 1


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if value == int(value) and abs(value) < 1e16:
            padded = re.fullmatch("0+", cell.number_format or "")
            return str(int(value)).zfill(len(padded[0]) if padded else 0)
        return f"{value:.15g}"  # the digits that a spreadsheet shows, without the float's noise
    return str(value)
