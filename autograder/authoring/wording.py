"""Values and points as the Markdown and tables of a statement."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from autograder.authoring.tex import signed
from autograder.core.formula.tex import value_tex
from autograder.core.formula.text import listing
from autograder.core.formula.values import Number
from autograder.core.kinds import KINDS
from autograder.core.problem.blocks import Table


def maths(value: Any) -> str:
    """A value as inline Markdown."""
    return f"${value_tex(value)}$"


def points_table(x: Sequence[Sequence[Number]], columns: Mapping[str, Sequence[str]]) -> Table:
    """A numbered row for each point, then `columns`, whose headings and cells are inline Markdown."""
    features = [f"$x_{{{index}}}$" for index in range(1, len(x[0]) + 1)]
    rows = tuple(
        (str(index + 1), *map(maths, point), *(cells[index] for cells in columns.values()))
        for index, point in enumerate(x)
    )
    return Table(("$i$", *features, *columns), rows, "c" + "r" * (len(features) + len(columns)))


def signed_column(y: Sequence[Number]) -> dict[str, list[str]]:
    return {"$y$": [f"${signed(label)}$" for label in y]}


def feature_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(1, count + 1)]


def point_numbers(numbers: Iterable[int | str]) -> str:
    """Name some points in a sentence.

    >>> point_numbers([1, 4])
    'points 1 and 4'
    """
    words = list(map(str, numbers))
    return f"point{'s' * (len(words) > 1)} {listing(words)}"


def scoring(kind: str) -> str:
    """The sentence that says how a kind of answer earns partial credit."""
    return KINDS[kind].scoring
