"""A problem's parts in the order that they are shown: tables to fill in, and parts that stand alone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from autograder.core.formula.text import listing
from autograder.render.points import points_text

if TYPE_CHECKING:
    from autograder.render.views import ShownPart


class Row(NamedTuple):
    name: str
    given: tuple[str, ...]
    parts: tuple[ShownPart | None, ...]  # None where nothing is asked


@dataclass(frozen=True)
class Group:
    """One part, or a table of them. Only a table has `rows`. Its text is inline Markdown."""

    parts: tuple[ShownPart, ...]
    label: str  # such as "3a–f"
    instruction: str = ""
    corner: str = ""
    given: tuple[str, ...] = ()  # the headings of the columns that are filled in already
    columns: tuple[str, ...] = ()  # the headings of those to fill in
    rows: tuple[Row, ...] = ()

    @property
    def worth(self) -> str:
        """The parts' points together, where the sheet prints points."""
        total = sum((part.exact_worth for part in self.parts), Fraction(0))
        is_printed = any(part.worth for part in self.parts) or (total and (2 * total).denominator == 1)
        return points_text(total) if is_printed else ""

    @property
    def note(self) -> str:
        return " ".join(part.note for part in self.parts if part.note)


def grouped(parts: Sequence[ShownPart]) -> tuple[Group, ...]:
    """Gather the parts into tables. A table comes before any lone part that follows one of its cells."""
    tables: dict[str, list[int]] = {}
    for index, part in enumerate(parts):
        if part.cell:
            tables.setdefault(part.cell.table, []).append(index)
    lone = [index for index, part in enumerate(parts) if not part.cell]
    placed = [((index, index), Group((parts[index],), parts[index].label)) for index in lone]
    for indices in tables.values():
        place = min([indices[-1], *(index for index in lone if index > indices[0])])
        placed.append(((place, indices[0]), _table([parts[index] for index in indices], parts)))
    return tuple(group for _, group in sorted(placed, key=lambda each: each[0]))


def labels_of(some: Iterable[ShownPart], among: Sequence[ShownPart]) -> str:
    """Name some of a problem's parts, with a range for each run: "3a–d and 3g"."""
    ids, names = {part.id for part in some}, []
    for is_named, run in groupby((part for part in among if part.label), lambda part: part.id in ids):
        if is_named:
            first, *rest = (part.label for part in run)
            names.append(f"{first}–{rest[-1].lstrip('0123456789') or rest[-1]}" if rest else first)
    return listing(names)


def _table(parts: Sequence[ShownPart], among: Sequence[ShownPart]) -> Group:
    cells = {part.cell: part for part in parts if part.cell}
    at = {(cell.row, cell.column): part for cell, part in cells.items()}
    known = {(cell.row, heading): text for cell in cells for heading, text in cell.given}
    given = tuple(dict.fromkeys(heading for _, heading in known))
    columns = tuple(dict.fromkeys(cell.column for cell in cells))
    rows = tuple(
        Row(row, tuple(known.get((row, each), "") for each in given), tuple(at.get((row, each)) for each in columns))
        for row in dict.fromkeys(cell.row for cell in cells)
    )
    first = next(iter(cells))
    instruction = next((cell.instruction for cell in cells if cell.instruction), first.table)
    return Group(tuple(parts), labels_of(parts, among), instruction, first.corner, given, columns, rows)
