"""Plots of points in the plane."""

import math
from collections.abc import Sequence
from typing import Any

from autograder.authoring.tex import signed
from autograder.core.formula.values import Number
from autograder.core.problem.figure import Mark, Plot, Point, Points

__all__ = ["around", "class_marks", "plane", "signed_marks"]


def plane(point: Sequence[Number]) -> Point:
    return float(point[0]), float(point[1])


def _span(values: Sequence[Number]) -> tuple[float, float]:
    """An axis that holds the values, with a little room at each end."""
    low, high = float(min(values)), float(max(values))
    if high - low >= 2 or high == low:
        room = max(1, round((high - low) / 12))
        return float(math.floor(low) - room), float(math.ceil(high) + room)
    return low - (high - low) / 5, high + (high - low) / 5


def around(points: Sequence[Sequence[Number]], marks: Sequence[Mark], **settings: Any) -> Plot:
    across, up = _span([point[0] for point in points]), _span([point[1] for point in points])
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
