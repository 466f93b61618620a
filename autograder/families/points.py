"""Points with labels or targets: their fields, their table and their plot."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from autograder.core.formula.tex import value_tex
from autograder.core.formula.text import listing
from autograder.core.formula.values import Number
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Mark, Plot, Point, Points
from autograder.solver.family import Exact, Fields

MOST_POINTS = 200
MOST_FEATURES = 20


def as_list(value: Any) -> Any:
    return value if isinstance(value, (list, tuple)) else [value]


def _same_length(rows: list[list[Fraction]]) -> list[list[Fraction]]:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} numbers but row 1 has {len(rows[0])}")
    return rows


def _plus_or_minus_one(label: Fraction) -> Fraction:
    if label not in (1, -1):
        raise ValueError(f"a label is 1 or -1, not {label}")
    return label


# With one feature, a bare number stands for a point.
Vector = Annotated[list[Exact], BeforeValidator(as_list), Field(min_length=1, max_length=MOST_FEATURES + 1)]
Rows = Annotated[list[Vector], Field(min_length=1, max_length=MOST_POINTS), AfterValidator(_same_length)]
Sign = Annotated[Exact, AfterValidator(_plus_or_minus_one)]


class Dataset(Fields):
    """A subclass declares `y`, of the type that it needs."""

    x: Rows

    @property
    def features(self) -> int:
        return len(self.x[0])

    def check_length(self, name: str, length: int, each: str) -> None:
        values = getattr(self, name, None)
        if values is not None and len(values) != length:
            raise ValueError(f"{name} has {len(values)} entries but needs {length}: {each}")

    @model_validator(mode="after")
    def _one_y_a_row(self) -> Dataset:
        self.check_length("y", len(self.x), "one for each row of x")
        return self


def maths(value: Any) -> str:
    """A value as inline Markdown."""
    return f"${value_tex(value)}$"


def signed(label: Number) -> str:
    return "+1" if label > 0 else "-1"


def point_tex(point: Sequence[Number]) -> str:
    inside = ", ".join(map(value_tex, point))
    return f"({inside})" if len(point) > 1 else inside


def points_table(x: Sequence[Sequence[Number]], columns: Mapping[str, Sequence[str]]) -> Table:
    """A numbered row for each point, then `columns`, whose headings and cells are inline Markdown."""
    features = [f"$x_{{{index}}}$" for index in range(1, len(x[0]) + 1)]
    rows = tuple(
        (str(index + 1), *map(maths, point), *(cells[index] for cells in columns.values()))
        for index, point in enumerate(x)
    )
    return Table(("$i$", *features, *columns), rows, "c" + "r" * (len(features) + len(columns)))


def plane(point: Sequence[Number]) -> Point:
    return float(point[0]), float(point[1])


def span(values: Sequence[Number]) -> tuple[float, float]:
    """An axis that holds the values, with a little room at each end."""
    low, high = float(min(values)), float(max(values))
    if high - low >= 2 or high == low:
        room = max(1, round((high - low) / 12))
        return float(math.floor(low) - room), float(math.ceil(high) + room)
    return low - (high - low) / 5, high + (high - low) / 5


def plot_around(points: Sequence[Sequence[Number]], marks: Sequence[Mark], **settings: Any) -> Plot:
    across, up = span([point[0] for point in points]), span([point[1] for point in points])
    ratio = (across[1] - across[0]) / (up[1] - up[0])
    return Plot(across, up, tuple(marks), **{"equal_scale": 1 / 3 <= ratio <= 3, **settings})


def class_marks(x: Sequence[Sequence[Number]], legends: Sequence[str], order: Sequence[str] = ()) -> list[Mark]:
    """The points, numbered by row, with a shape for each legend."""
    marks: list[Mark] = []
    for series, legend in enumerate(order or list(dict.fromkeys(legends))):
        rows = [index for index, each in enumerate(legends) if each == legend]
        if rows:
            marks.append(Points(tuple(plane(x[i]) for i in rows), series, legend, tuple(str(i + 1) for i in rows)))
    return marks


def signed_marks(x: Sequence[Sequence[Number]], y: Sequence[Number]) -> list[Mark]:
    return class_marks(x, [f"$y = {signed(label)}$" for label in y], ["$y = +1$", "$y = -1$"])


def feature_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(1, count + 1)]


def point_symbol(row: int) -> str:
    """Rows count from 0 here, and from 1 on the sheet."""
    return rf"\mathbf{{x}}^{{({row + 1})}}"


def point_numbers(numbers: Iterable[int | str]) -> str:
    """`point 3`, or `points 1 and 4`."""
    words = list(map(str, numbers))
    return f"point{'s' * (len(words) > 1)} {listing(words)}"


def signed_column(y: Sequence[Number]) -> dict[str, list[str]]:
    return {"$y$": [f"${signed(label)}$" for label in y]}
