"""Fit a linear model in closed form, and measure its errors."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from pydantic import Field

from autograder.errors import InputError
from autograder.families.points import Dataset, maths, plane, plot_around, points_table
from autograder.families.regression.loss import LOSSES, THETA, linear_tex
from autograder.formula.arithmetic import FAST
from autograder.formula.build import dot, given, item, mean, named, result_of, sqrt, vector
from autograder.formula.linear_system import inverse_times
from autograder.formula.plain import plain
from autograder.formula.tex import value_tex
from autograder.formula.tree import Expr, Like, Tree, call, tree_of
from autograder.problem.figure import Figure, Line, Mark, Path, Points
from autograder.problem.model import Mistake
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Family, Fields, Lesson, Redraw
from autograder.solver.work import Work

INTERCEPT_LAST = Mistake("intercept-last", "These are the right numbers in another order. The intercept comes first.")
NO_INTERCEPT = Mistake("no-intercept", "That fit is forced through the origin. Give X a column of ones.")
NOT_INVERTED = Mistake("not-inverted", "You multiplied by the matrix itself. The normal equations need its inverse.")
NOT_AVERAGED = Mistake("not-averaged", "You summed over the rows. This is a mean: divide by their number.")
HALVED = Mistake("halved", "This mean squared error has no half in front.", occasional=True)
ROOT = Mistake("root", "That is the root mean squared error. Leave the root off.", occasional=True)
SIGNED = Mistake("signed-errors", "Errors of opposite sign have cancelled. Take each one's size.", occasional=True)

LARGEST_INVERSE_SHOWN = 4  # rows
GRAM, MOMENTS = r"X^{\top} X", r"X^{\top} \mathbf{y}"


class Data(Dataset):
    y: list[Exact]


class Conventions(Fields):
    pass


class Options(Lesson):
    rows: int | None = Field(None, ge=3, le=10)
    features: int | None = Field(None, ge=1, le=3)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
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
        last, remainder = divmod(-_dot(column, errors[:-1]), errors[-1])
        if remainder or not low <= last <= high:
            raise Redraw
        columns.append([*column, last])
    x = list(zip(*columns[1:], strict=True))
    if len(set(x)) < rows or _dependence([list(map(Fraction, column)) for column in columns]):
        raise Redraw
    parts = 2 if options.calculator and options.difficulty != "easy" else 1
    theta = [Fraction(dice.choice([-1, 1]) * dice.integer(1, reach * parts), parts) for reach in (6, *[3] * features)]
    table = sorted((point, _dot(theta, [1, *point]) - error) for point, error in zip(x, errors, strict=True))
    return Data.model_validate({"x": [point for point, _ in table], "y": [target for _, target in table]})


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["*"] if data.features <= 3 else ["theta", "mse", "mae"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    columns = [[Fraction(1)] * len(data.x), *map(list, zip(*data.x, strict=True))]
    _check_independent(columns)
    _introduce(data, work)
    size = range(len(columns))

    def summed(left: Sequence[Fraction], right: Sequence[Fraction], *factors: str) -> Expr:
        first, second = factors
        product = f"{first}^2" if first and first == second else f"{first} {second}".strip()
        return named(rf"\sum {product}" if product else "n", result_of(dot(given(left), given(right))))

    names = ["", *(f"x_{{{index}}}" for index in size[1:])]
    gram = work.step(
        "xtx",
        vector(vector(summed(columns[i], columns[j], names[min(i, j)], names[max(i, j)]) for j in size) for i in size),
        symbol=GRAM,
        prompt=f"The matrix ${GRAM}$",
        why="Each entry is the dot product of two columns of $X$.",
    )
    moments = work.step(
        "xty",
        vector(summed(columns[i], data.y, names[i], "y") for i in size),
        symbol=MOMENTS,
        prompt=f"The vector ${MOMENTS}$",
        why="Each entry is the dot product of a column of $X$ with the targets.",
    )
    best = call("inverse_times", gram, moments)
    no_ones = call(
        "inverse_times",
        [[item(item(gram, i), j) for j in size[1:]] for i in size[1:]],
        [item(moments, i) for i in size[1:]],
    )
    theta = work.step(
        "theta",
        named(f"({GRAM})^{{-1}} {MOMENTS}", best),
        symbol=THETA,
        prompt=f"The least-squares parameters ${THETA}$, intercept first",
        why=f"The squared error's gradient is zero where ${GRAM} {THETA} = {MOMENTS}$, the normal equations."
        + _inverse_text(work.value(gram)),
        mistakes={
            INTERCEPT_LAST: vector(item(best, index) for index in (*size[1:], 0)),
            NO_INTERCEPT: vector([0, *(item(no_ones, index) for index in size[:-1])]),
            NOT_INVERTED: vector(dot(item(gram, index), moments) for index in size),
        },
        weight=2,
    )
    _error_steps(theta, data, work)
    if data.features == 1:
        work.explain(_scatter(data, work.value(theta)))


def _inverse_text(gram: Sequence[Sequence[Fraction]]) -> str:
    if len(gram) > LARGEST_INVERSE_SHOWN:
        return ""
    size, determinant = range(len(gram)), value_tex(_determinant(gram))
    adjugate = tuple(tuple(_cofactor(gram, j, i) for j in size) for i in size)
    return (
        f" The determinant is ${determinant}$, and dividing the cofactors by it gives "
        rf"$({GRAM})^{{-1}} = \frac{{1}}{{{determinant}}} {value_tex(adjugate)}$."
    )


def _cofactor(matrix: Sequence[Sequence[Fraction]], row: int, column: int) -> Fraction:
    minor = _determinant([[*each[:column], *each[column + 1 :]] for index, each in enumerate(matrix) if index != row])
    return -minor if (row + column) % 2 else minor


def _determinant(matrix: Sequence[Sequence[Fraction]]) -> Fraction:
    return _dot(matrix[0], [_cofactor(matrix, 0, column) for column in range(len(matrix))]) if matrix else Fraction(1)


def _error_steps(theta: Expr, data: Data, work: Work) -> None:
    differences = [dot(theta, given([1, *point])) - given(target) for point, target in zip(data.x, data.y, strict=True)]
    column = work.aside(
        "errors",
        named(r"\bigl[\hat{y}^{(i)} - y^{(i)}\bigr]_i", vector(differences)),
        symbol=r"\mathbf{e}",
        why="Each row's error is its prediction less its target. At the best fit they add up to 0.",
    )
    errors = [item(column, row) for row in range(len(differences))]
    mse, mae = LOSSES["mse"].of(errors), LOSSES["mae"].of(errors)
    parts: list[tuple[str, Expr, dict[Mistake, Like], str]] = [
        ("mse", mse, {HALVED: mse / 2, ROOT: sqrt(mse)}, "No other parameters make this smaller."),
        ("mae", mae, {SIGNED: mean(errors)}, "Least squares does not aim at this, so another fit may beat it."),
    ]
    for name, loss, mistakes, why in parts:
        work.step(
            name,
            loss,
            symbol=rf"\mathrm{{{name.upper()}}}",
            prompt=f"The fit's {LOSSES[name].words}",
            why=why,
            mistakes={NOT_AVERAGED: len(errors) * loss, **mistakes},
        )


def _dot(left: Sequence[Fraction | int], right: Sequence[Fraction | int]) -> Fraction:
    return Fraction(sum(a * b for a, b in zip(left, right, strict=True)))


def _dependence(columns: Sequence[Sequence[Fraction]]) -> Sequence[Fraction]:
    """The weights that make the first dependent column out of those before it; nothing where there is none."""
    gram = [tuple(_dot(a, b) for b in columns) for a in columns]
    for index in range(1, len(columns)):
        overlaps = gram[index][:index]
        weights: Sequence[Fraction] = inverse_times(FAST, [row[:index] for row in gram[:index]], overlaps)
        if _dot(weights, overlaps) == gram[index][index]:
            return weights
    return ()


def _check_independent(columns: Sequence[Sequence[Fraction]]) -> None:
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


def _scatter(data: Data, theta: Sequence[Fraction] = ()) -> Figure:
    points = [(row[0], target) for row, target in zip(data.x, data.y, strict=True)]
    marks: list[Mark] = [Points(tuple(map(plane, points)))]
    fitted = [(x, theta[0] + theta[1] * x) for x, _ in points] if theta else []
    if theta:
        marks.append(Line(float(theta[1]), -1, float(theta[0]), legend="fit"))
        marks += [Path((plane(a), plane(b)), "dotted", "error") for a, b in zip(points, fitted, strict=True)]
    alt = "The table's points" + (", the fitted line, and each point's error." if theta else " on a grid.")
    return Figure((plot_around([*points, *fitted], marks, y_label="$y$", equal_scale=False),), alt)


def _introduce(data: Data, work: Work) -> None:
    work.say(
        "Fit a linear model to the data below by least squares, in closed form.",
        rf"The model is $\hat{{y}} = {linear_tex(data.features)}$. The matrix $X$ has a row for each point: "
        "a 1 for the intercept, then its features. "
        "Keep fractions exact on the way, since a rounded inverse spoils the fit.",
        points_table(data.x, {"$y$": list(map(maths, data.y))}),
    )
    work.state(
        rf"With $e_i = \hat{{y}}^{{(i)}} - y^{{(i)}}$, the mean squared error is ${LOSSES['mse'].tex('e_i')}$ "
        f"and the mean absolute error is ${LOSSES['mae'].tex('e_i')}$."
    )


FAMILY = Family("Least squares in closed form", Data, Conventions, Options, draw, solve, ask)
