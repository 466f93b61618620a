"""Exact linear algebra on plain numbers: systems, the widest separator, and the working that solves for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from autograder.core.errors import AuthorError
from autograder.core.formula.convex import nearest_to_origin
from autograder.core.formula.linear_system import Row, combination, inner, whole_multiple
from autograder.core.formula.linear_system import solve_linear as solve
from autograder.core.formula.polynomial import polynomial_tree
from autograder.core.formula.tex import formula_tex, value_tex
from autograder.core.formula.text import listing
from autograder.core.formula.tree import Expr
from autograder.core.formula.values import Undefined

__all__ = [
    "Overlap", "Row", "Separator", "combination", "equations_text", "inner", "shortest_solution", "solve",
    "weight_names", "whole_multiple", "widest",
]  # fmt: skip

Equation = Sequence[Fraction]  # the coefficients, then the right side


@dataclass(frozen=True)
class Separator:
    """A hyperplane, scaled so that the nearest points score ±1. `alpha` is one optimum of the dual."""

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
    """The separator with the largest margin, in any dimension, or why there is none.

    With a bias, which needs both classes, `w` runs along the shortest gap between their convex hulls.
    Without one it points at the nearest point of the hull of label times point.

    >>> widest([[0], [4]], [-1, 1]).w
    [Fraction(1, 2)]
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
        raise AuthorError(f"data: no separator was found, as {reason}. Use fewer points or features.") from None
    weights: dict[int, Fraction] = {}
    for rows, weight in corners:
        weights |= {row: weights.get(row, 0) + weight for row in rows}
    if not any(nearest):
        return Overlap(weights)
    gap = [entry / scale for entry in nearest]
    stretch = len(groups) / inner(gap, gap)
    w, row = [stretch * entry for entry in gap], min(weights)
    return Separator(w, y[row] - inner(w, x[row]), [stretch * weights.get(row, 0) for row in range(len(x))])


def equations_text(equations: Sequence[Equation], names: Sequence[str]) -> str:
    """Linear equations as Markdown.

    >>> equations_text([[1, -1, 3]], ["a", "b"])
    '$a - b = 3$'
    """
    return listing([f"${_sum_tex(left, names)} = {value_tex(right)}$" for *left, right in equations])


def weight_names(features: int) -> list[str]:
    return [f"w{index + 1}" for index in range(features)] if features > 1 else ["w"]


def shortest_solution(equations: Sequence[Equation]) -> str:
    """Sentences that solve consistent equations for the shortest w."""
    kept, _ = _eliminated(equations)
    features = len(kept[0]) - 1
    if len(kept) == features:
        return _solved(kept, weight_names(features))
    names = [f"c{index + 1}" for index in range(len(kept))] if len(kept) > 1 else ["c"]
    rows = [tuple(each[:-1]) for each in kept]
    mix = " + ".join(rf"{_sum_tex([1], [name])}\,{value_tex(row)}" for name, row in zip(names, rows, strict=True))
    in_mix = [[*(inner(row, other) for other in rows), each[-1]] for row, each in zip(rows, kept, strict=True)]
    return (
        rf"The shortest solution is built from the coefficients on the left: $\mathbf{{w}} = {mix}$. "
        f"Putting that in gives {equations_text(in_mix, names)}. {_solved(in_mix, names)}"
    )


def _sum_tex(coefficients: Row, names: Sequence[str]) -> str:
    terms = {tuple(int(each == name) for each in names): c for name, c in zip(names, coefficients, strict=True) if c}
    return formula_tex(Expr(polynomial_tree(terms, names)))  # type: ignore[arg-type]


def _eliminated(equations: Sequence[Equation]) -> tuple[list[Equation], dict[int, Equation]]:
    """The independent equations; and the same with the earlier ones' unknowns taken out, by their first unknown."""
    kept: list[Equation] = []
    reduced: dict[int, Equation] = {}
    for equation in equations:
        rest = equation
        for column, pivot in reduced.items():
            rest = [a - b * rest[column] / pivot[column] for a, b in zip(rest, pivot, strict=True)]
        if any(rest[:-1]):
            kept.append(equation)
            reduced[next(column for column, entry in enumerate(rest) if entry)] = rest
    return kept, reduced


def _solved(equations: Sequence[Equation], names: Sequence[str]) -> str:
    _, reduced = _eliminated(equations)
    values: dict[int, Fraction] = {}
    for column, row in reversed(reduced.items()):
        values[column] = (row[-1] - sum(row[each] * value for each, value in values.items())) / row[column]
    results = listing([f"${_sum_tex([1], [names[column]])} = {value_tex(value)}$" for column, value in values.items()])
    if new := [row for row in reduced.values() if list(row) not in map(list, equations)]:
        return f"Elimination leaves {equations_text(new, names)}. Working back, {results}."
    return f"So {results}."
