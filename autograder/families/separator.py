"""The widest separator of labelled points, exactly and in any dimension."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from autograder.core.errors import InputError
from autograder.core.formula.convex import nearest_to_origin
from autograder.core.formula.linear_system import Row, inner
from autograder.core.formula.values import Undefined


@dataclass(frozen=True)
class Separator:
    """Scaled so that the nearest points score ±1. `alpha` is one optimum of the dual."""

    w: list[Fraction]
    b: Fraction
    alpha: list[Fraction]

    def score(self, point: Row) -> Fraction:
        return inner(self.w, point) + self.b


@dataclass(frozen=True)
class Overlap:
    """Why there is no separator: these weights, by row, make the sum of label times point zero."""

    weights: dict[int, Fraction]

    @property
    def points(self) -> list[str]:
        return [str(row + 1) for row in sorted(self.weights)]


def widest(x: Sequence[Row], y: Row, bias: bool = True) -> Separator | Overlap:
    """With a bias, which needs both classes, `w` runs along the shortest gap between their convex hulls.

    Without one it points at the nearest point of the hull of label times point.
    """
    scale = math.lcm(*(entry.denominator for point in x for entry in point))
    signed = [[int(entry * label * scale) for entry in point] for point, label in zip(x, y, strict=True)]
    groups = [[row for row, label in enumerate(y) if label == side] for side in (1, -1)] if bias else [range(len(x))]

    def lowest(direction: Row) -> tuple[list[int], Row]:
        rows = [min(group, key=lambda row: sum(map(mul, direction, signed[row]))) for group in groups]
        return rows, [sum(column) for column in zip(*(signed[row] for row in rows), strict=True)]

    try:
        nearest, corners = nearest_to_origin(lowest, len(x[0]))
    except Undefined as reason:
        raise InputError(f"data: no separator was found, as {reason}. Use fewer points or features.") from None
    weights: dict[int, Fraction] = {}
    for rows, weight in corners:
        weights |= {row: weights.get(row, 0) + weight for row in rows}
    if not any(nearest):
        return Overlap(weights)
    gap = [entry / scale for entry in nearest]
    stretch = len(groups) / inner(gap, gap)
    w, row = [stretch * entry for entry in gap], min(weights)
    return Separator(w, y[row] - inner(w, x[row]), [stretch * weights.get(row, 0) for row in range(len(x))])
