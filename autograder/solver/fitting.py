"""Fit a stage of working into a line without breaking a bracket: stand vectors up, shorten sums, or leave it out."""

import re
from collections.abc import Iterator

from autograder.core.copying import replace
from autograder.core.formula.notation import BREAK, column
from autograder.core.formula.tex import Printer
from autograder.core.formula.tree import Tree
from autograder.core.formula.width import whole_brackets, widest_piece

# The most that one unbroken piece may take, in ems: on a page, and on a phone or in large print.
WIDE, NARROW = 31, 18
_TALLEST_COLUMN = 12
_VECTOR = re.compile(r"(?:\\Bigl)?\[(.*?)(?:\\Bigr)?\]")
# Whether vectors are columns, and how many terms of a sum are written out. The fullest comes first.
_FORMS = ((False, None), (True, None), (False, 3), (True, 3), (False, 2), (True, 2))


def fitted_stages(printer: Printer, formula: Tree, in_full: str) -> tuple[str, str]:
    """The fullest form of a formula that fits a page, and a phone; nothing where none does.

    `in_full` is the formula as already printed, with its vectors in rows, by this `printer`.
    """
    wide = ""
    for tex in map(whole_brackets, _forms(printer, formula, in_full)):
        if tex.count(r"\\") < 3 * _TALLEST_COLUMN and (widest := widest_piece(tex)) <= WIDE:
            wide = wide or tex
            if widest <= NARROW:
                return wide, tex
    return wide, ""


def _forms(printer: Printer, formula: Tree, in_full: str) -> Iterator[str]:
    for upright, most_terms in _FORMS:
        is_new = most_terms is None or printer.longest > most_terms + 1  # or else it repeats an earlier form
        if is_new and (upright or not printer.upright):
            is_printed = not upright and most_terms is None
            yield in_full if is_printed else replace(printer, upright=upright, most_terms=most_terms).tex(formula)


def fitted_result(tex: str, room: float, *, upright: bool = False) -> str:
    """A result, which is never shortened. A vector that is too long even for a column has to run on like text."""
    whole = whole_brackets(tex)
    fits = widest_piece(whole) <= room
    vector = _VECTOR.fullmatch(tex) if BREAK not in whole else None
    if vector and (upright or not fits) and len(entries := re.split(r",\\ ", vector[1])) <= _TALLEST_COLUMN:
        return column(entries)
    return whole if fits else tex
