"""Write CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from autograder.files.paths import write_atomically
from autograder.files.tables import NUMBER

_FORMULA_START = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n]")


def write_csv(path: Path, rows: Iterable[Iterable[object]], separator: str = ",", *, bom: bool = True) -> None:
    write_atomically(path, csv_bytes(rows, separator, bom=bom))


def csv_bytes(rows: Iterable[Iterable[object]], separator: str = ",", *, bom: bool = True) -> bytes:
    """UTF-8, with the `bom` that Excel needs. Text that a spreadsheet would run gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig" if bom else "utf-8", "replace")


def _inert(cell: object) -> str:
    text = "" if cell is None else str(cell)
    return f"'{text}" if _FORMULA_START.match(text) and not NUMBER.fullmatch(text) else text
