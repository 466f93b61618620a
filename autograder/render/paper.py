"""How parts are asked on paper: the notes beside them, options to tick, and tables that fit the line.

Widths are in ems. `room` is the width of the page's line.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from autograder.core.formula.text import listing
from autograder.render.groups import Group, labels_of
from autograder.render.tables import longest_word
from autograder.render.text.plain import text_width

if TYPE_CHECKING:
    from autograder.render.views import Option, ShownPart

_MARGINS = 6.5  # the columns of labels and of points
_PADDING = 0.9  # of a table's cell
# The least share of the line for a cell, by the size of its part's box. Handwriting does not grow with the type.
_BLANKS = {"letter": 0.07, "small": 0.115, "wide": 0.24, "large": 0.38}
_LONGEST_TEXT = 0.55  # the share of the line at which a table's text wraps
_LONGEST_BESIDE = 62  # a longer prompt, which is about three lines beside a box, gets the width of the page
_MOST_ROWS = 12  # a longer table is cut, so that a page can end in it
_FEW_OPTIONS = 5  # up to this many short ones are printed for each part, since ticking is easier than copying
_TICK = 2.6  # the space for an option's tick, and the gap after the option
# On a sheet that is scanned:
_MOST_SCANNED_ROWS = 6  # its rows are taller
_LONGEST_BUBBLES = 19  # options that need more than this are written in a table's cell, and have no bubbles
_ENTRIES_IN_A_CELL = 4  # on one line
_LINE, _GAP, _BRACKETS = 143, 4, 6  # in millimetres, as are the next
_LEAST_ENTRY, _LEAST_BOX = 17, {"small": 19, "wide": 34, "large": 54}


def noted(parts: Sequence[ShownPart], *, scanned: bool = False) -> tuple[ShownPart, ...]:
    """Say which parts are answered by ticking, and print each note once, beside the first part that it is for."""
    parts = [part.but(offered=tuple(map(_with_minus_sign, part.offered))) for part in parts]
    parts = [
        part.but(
            ticked=_has_bubbles(part) if scanned else _is_ticked(part, parts),
            below=part.below or _is_wordy(part),
        )
        for part in parts
    ]
    sharing: dict[str, list[ShownPart]] = {}
    for part in parts:
        for sentence in filter(None, (_options_note(part, parts), part.note, part.tolerance)):
            sharing.setdefault(sentence, []).append(part)
    notes: dict[str, list[str]] = {}
    for sentence, users in sharing.items():
        first = users[0]
        beside = [part for part in parts if part is first or _share_a_table(part, first)]
        scoped = f"In {_scope(users, beside, parts)}, {sentence[0].lower()}{sentence[1:]}"
        if len(users) == 2 and all(not part.cell and part.note == sentence for part in users):
            for part in users:  # saying it twice is shorter than saying where it applies
                notes.setdefault(part.id, []).append(sentence)
        else:
            notes.setdefault(first.id, []).append(sentence if users == beside else scoped)
    return tuple(
        part.but(note=" ".join(notes.get(part.id, ())), repeats=_first_to_list(part, parts) is not part)
        for part in parts
    )


def _scope(users: Sequence[ShownPart], beside: Sequence[ShownPart], parts: Sequence[ShownPart]) -> str:
    """Name the parts that a note is for: by their heading, where they are one column of a table."""
    cell = users[0].cell
    if cell and len(users) > 2 and users == [part for part in beside if part.cell and part.cell.column == cell.column]:
        return f"the column “{cell.column}”"
    return labels_of(users, parts)


def _with_minus_sign(option: Option) -> Option:
    is_negative = re.fullmatch(r"-[0-9.]+", option.value)
    return option._replace(name=f"−{option.value[1:]}") if is_negative else option


def _is_wordy(part: ShownPart) -> bool:
    return not part.cell and text_width(part.prompt) > _LONGEST_BESIDE


def _share_a_table(part: ShownPart, other: ShownPart) -> bool:
    return bool(part.cell and other.cell and part.cell.table == other.cell.table)


def _first_to_list(part: ShownPart, parts: Sequence[ShownPart]) -> ShownPart:
    """The part that prints this one's lettered choices. A short list is simply printed again."""
    if len(part.choices) <= _FEW_OPTIONS:
        return part
    return next(other for other in parts if other.offered == part.offered)


def _is_ticked(part: ShownPart, parts: Sequence[ShownPart]) -> bool:
    if part.cell or part.control.widget not in ("radio", "ticks"):
        return False
    if part.choices:
        return _first_to_list(part, parts) is part
    alike = [other for other in parts if (other.offered, other.control) == (part.offered, part.control)]
    return len(part.offered) <= _FEW_OPTIONS or len(alike) == 1


def _has_bubbles(part: ShownPart) -> bool:
    if part.control.widget not in ("radio", "ticks"):
        return False
    return not part.cell or _bubbles_width(part) <= _LONGEST_BUBBLES


def _bubbles_width(part: ShownPart) -> float:
    names = [*part.options, *["none"] * (part.control.widget == "ticks")]
    return sum(text_width(name) + _TICK + 0.4 for name in names)


def _options_note(part: ShownPart, parts: Sequence[ShownPart]) -> str:
    several = part.control.widget == "ticks"
    if (first := _first_to_list(part, parts)) is not part:
        return f"{'Give all that apply' if several else 'Choose'} from the options of {first.label}."
    if part.ticked or part.control.widget not in ("radio", "ticks"):
        return ""
    if several:
        return f"Give all that apply of {listing(list(part.options))}."
    if len(part.options) > _FEW_OPTIONS and part.options == tuple(str(each + 1) for each in range(len(part.options))):
        return f"Give a number from 1 to {len(part.options)}."
    return f"Answer {listing(list(part.options), 'or')}."


def options_fit_beside(part: ShownPart, room: float) -> bool:
    """Whether the options to tick fit where the part's box would be."""
    width = sum(text_width(name) + _TICK for name in part.options) - 1
    return not part.choices and not part.below and width <= 0.36 * room


def choice_columns(part: ShownPart, room: float) -> int:
    """How many lettered choices go on a line: all of them, two or one."""
    widest = max(text_width(text) for _, text in part.choices) * 1.1 + _TICK + 2
    count = len(part.choices)
    return next((each for each in (count, 2) if count % each == 0 and each * widest <= room - _MARGINS), 1)


class Slot(NamedTuple):
    """A table's cell on paper. It has inline Markdown, a part to answer, or neither where nothing is asked."""

    text: str = ""
    part: ShownPart | None = None
    is_heading: bool = False
    is_unasked: bool = False


class Grid(NamedTuple):
    """A table, or a piece of one, that fits the line and is never broken over pages."""

    shares: tuple[float, ...]  # each column's width, as a share of the line between the labels and the points
    rows: tuple[tuple[Slot, ...], ...]
    is_across: bool  # the group's rows are its columns


def grids(group: Group, room: float, scanned: bool = False) -> list[Grid]:
    """Lay a table out. A single column of short answers runs across the page, unless its givens would crowd it."""
    line = room - _MARGINS
    rows = [[Slot(text, is_heading=True) for text in (group.corner, *group.given, *group.columns)]]
    for row in group.rows:
        asked = (Slot(part=part, is_unasked=not part) for part in row.parts)
        rows.append([*map(Slot, (row.name, *row.given)), *asked])
    is_short = all(text_width(slot.text) <= 7 for row in rows[1:] for slot in row)
    if len(group.columns) == 1 and is_short and all(part.box == "small" for part in group.parts):
        across = _pieces(list(zip(*rows, strict=True)), 1, line, scanned, is_across=True)
        if len(across) <= 2 or not group.given:
            return across
    return _pieces(rows, 1 + len(group.given), line, scanned, is_across=False)


def _pieces(rows: Sequence[Sequence[Slot]], names: int, line: float, scanned: bool, *, is_across: bool) -> list[Grid]:
    """Cut a table that is too wide or too long. Each piece repeats the first row, and the first `names` columns."""
    blanks = [_blank_width(column, line, scanned) for column in zip(*rows, strict=True)]
    widths = [max(_text_width(column, line), blank) for *column, blank in zip(*rows, blanks, strict=True)]
    most = len(widths) if sum(widths) <= line else max(1, int((line - sum(widths[:names])) / max(widths[names:])))
    pieces = []
    for run in _even_runs(range(names, len(widths)), most):
        columns = [*range(names), *run]
        shares = _shares([widths[each] for each in columns], [blanks[each] for each in columns], line)
        for body in _even_runs(range(1, len(rows)), _MOST_SCANNED_ROWS if scanned else _MOST_ROWS):
            slots = tuple(tuple(rows[row][column] for column in columns) for row in (0, *body))
            pieces.append(Grid(shares, slots, is_across))
    return pieces


def _text_width(column: Sequence[Slot], line: float) -> float:
    """The width for a column's text. A heading over blanks may wrap."""
    wraps = column[0].is_heading and any(slot.part for slot in column)
    widest = max((longest_word if wraps else text_width)(slot.text) for slot in column)
    return min(1.1 * widest + _PADDING, _LONGEST_TEXT * line)


def _blank_width(column: Sequence[Slot], line: float, scanned: bool) -> float:
    parts = (slot.part for slot in column if slot.part)
    return max((_scanned_width(part, line) if scanned else line * _BLANKS[_size(part)] for part in parts), default=0)


def _scanned_width(part: ShownPart, line: float) -> float:
    """The least width of a cell that has bubbles, a box, or a box for each entry."""
    form = part.handwritten
    if part.ticked:
        return min(_bubbles_width(part) + _PADDING, _LONGEST_TEXT * line)
    if form.rows * form.columns == 1:
        return line * (_LEAST_BOX["large" if part.below else part.box] + _GAP) / _LINE
    across = entries_across(part)
    return line * min(0.8, (across * (min(form.width, _LEAST_ENTRY) + _GAP) + _BRACKETS) / _LINE)


def entries_across(part: ShownPart) -> int:
    """How many of a part's boxes go on a line. A matrix keeps its rows, and a long vector is cut into even ones."""
    form = part.handwritten
    most = _ENTRIES_IN_A_CELL if part.cell else (_LINE - _BRACKETS) // (min(form.width * 4 // 5, _LEAST_ENTRY) + _GAP)
    return form.columns if form.rows > 1 else len(_even_runs(range(form.columns), most)[0])


def _size(part: ShownPart) -> str:
    if part.control.widget == "radio" and all(len(option.value) <= 2 for option in part.offered):
        return "letter"
    return "large" if part.below else part.box


def _shares(least: Sequence[float], blanks: Sequence[float], line: float) -> tuple[float, ...]:
    """Share out the line, so that a table ends where the boxes do. Like blanks get one width if it fits."""
    spare = line - sum(width for width, blank in zip(least, blanks, strict=True) if not blank)
    widths = [spare * blank / sum(blanks) if blank else width for width, blank in zip(least, blanks, strict=True)]
    if any(width < needed for width, needed in zip(widths, least, strict=True)):
        widths = list(least)
    return tuple(int(10_000 * width / sum(widths)) / 10_000 for width in widths)


def _even_runs(indices: range, most: int) -> list[range]:
    """Cut into the fewest runs of at most `most`, all about as long."""
    count = -(-len(indices) // most)
    ends = [-(-len(indices) * run // count) for run in range(count + 1)]
    return [indices[start:end] for start, end in pairwise(ends)]
