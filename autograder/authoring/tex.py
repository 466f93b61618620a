"""Values, formulas and words as LaTeX, to go between dollar signs."""

from collections.abc import Sequence

from autograder.core.formula.tex import BREAK
from autograder.core.formula.tex import formula_tex as formula
from autograder.core.formula.tex import value_tex as value
from autograder.core.formula.text import tex_text as text
from autograder.core.formula.values import Number

__all__ = ["BREAK", "formula", "point", "point_symbol", "signed", "text", "value"]


def signed(label: Number) -> str:
    return "+1" if label > 0 else "-1"


def point(coordinates: Sequence[Number]) -> str:
    inside = ", ".join(map(value, coordinates))
    return f"({inside})" if len(coordinates) > 1 else inside


def point_symbol(row: int) -> str:
    """The symbol of a point. Rows count from 0 here, and from 1 on the sheet."""
    return rf"\mathbf{{x}}^{{({row + 1})}}"
