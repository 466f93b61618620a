"""Points, as every page, table and file writes them."""

from fractions import Fraction
from functools import lru_cache

from autograder.core.formula.values import decimal_text


def points_text(points: Fraction) -> str:
    """Write points to two decimals at most: `2`, `0.5`, `0.33`."""
    return _text(*points.as_integer_ratio())  # a fraction is slow to look up


@lru_cache(maxsize=1024)
def _text(top: int, bottom: int) -> str:
    return decimal_text(Fraction(top, bottom), 2).rstrip("0").rstrip(".")


def with_unit(points: str) -> str:
    """Add the unit to a number of points: `1 point`, `0.5 points`."""
    return f"{points} point{'s' * (points != '1')}"
