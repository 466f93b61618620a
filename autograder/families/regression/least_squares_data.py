"""The data of `least-squares`: how it is drawn, and whether it has one best fit."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from pydantic import Field

from autograder.core.errors import InputError
from autograder.core.formula.arithmetic import FAST
from autograder.core.formula.linear_system import inner, inverse_times
from autograder.core.formula.plain import plain
from autograder.core.formula.tree import Tree, tree_of
from autograder.families.points import Dataset
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Fields, Lesson, Redraw


class Data(Dataset):
    y: list[Exact]


class Options(Lesson):
    rows: int | None = Field(None, ge=3, le=10)
    features: int | None = Field(None, ge=1, le=3)


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Backwards: the errors come first, then columns at right angles to them, so that any theta is the best fit."""
    features = options.features or options.sized(1, 1, 2)
    rows = options.rows or features + options.sized(3, 4, 3)
    if rows < features + 2:
        raise InputError(f"draw: {rows} rows are fitted exactly, which leaves no error. Set rows to {features + 2}.")
    errors = [dice.integer(-3, 3) for _ in range(rows - 1)]
    errors.append(-sum(errors))
    if not 0 < abs(errors[-1]) <= 3 or max(map(abs, errors)) < 2:
        raise Redraw
    columns = [[1] * rows]
    for _ in range(features):
        low, high = (-2, max(6, rows)) if features == 1 else (-2, 3)
        column = [dice.integer(low, high) for _ in range(rows - 1)]
        last, remainder = divmod(-inner(column, errors[:-1]), errors[-1])
        if remainder or not low <= last <= high:
            raise Redraw
        columns.append([*column, last])
    x = list(zip(*columns[1:], strict=True))
    if len(set(x)) < rows or _dependence([list(map(Fraction, column)) for column in columns]):
        raise Redraw
    parts = 2 if options.calculator and options.difficulty != "easy" else 1
    theta = [Fraction(dice.choice([-1, 1]) * dice.integer(1, reach * parts), parts) for reach in (6, *[3] * features)]
    table = sorted((point, inner(theta, [1, *point]) - error) for point, error in zip(x, errors, strict=True))
    return Data.model_validate({"x": [point for point, _ in table], "y": [target for _, target in table]})


def _dependence(columns: Sequence[Sequence[Fraction]]) -> Sequence[Fraction]:
    """The weights that make the first dependent column out of those before it; nothing where there is none."""
    gram = [tuple(inner(a, b) for b in columns) for a in columns]
    for index in range(1, len(columns)):
        overlaps = gram[index][:index]
        weights: Sequence[Fraction] = inverse_times(FAST, [row[:index] for row in gram[:index]], overlaps)
        if inner(weights, overlaps) == gram[index][index]:
            return weights
    return ()


def check_independent(columns: Sequence[Sequence[Fraction]]) -> None:
    if len(columns[0]) < len(columns):
        raise InputError(
            f"data.x: {len(columns)} parameters need at least {len(columns)} rows. With fewer the features are "
            "linearly dependent, and least squares has no unique solution. Add rows, or drop a feature."
        )
    if weights := _dependence(columns):
        terms: list[Tree] = [
            ["mul", tree_of(weight), ["var", f"x{j}"]] for j, weight in enumerate(weights) if j and weight
        ]
        terms = [term[2] if term[1] == 1 else term for term in terms] + [tree_of(weights[0])] * bool(weights[0])
        relation = plain(["add", *terms] if len(terms) > 1 else terms[0] if terms else 0)
        raise InputError(
            f"data.x: the features and the intercept are linearly dependent: x{len(weights)} = {relation} in every "
            f"row. So X^T X is singular, and least squares has no unique solution. Drop x{len(weights)}, or change "
            "one of its values."
        )
