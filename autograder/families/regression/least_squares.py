"""Fit a linear model in closed form, and measure its errors."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from autograder.core.formula.build import dot, given, item, mean, named, result_of, sqrt, vector
from autograder.core.formula.linear_system import inner
from autograder.core.formula.tex import value_tex
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.problem.figure import Figure, Line, Mark, Path, Points
from autograder.core.problem.model import Mistake
from autograder.families.points import maths, plane, plot_around, points_table
from autograder.families.regression.least_squares_data import Data, Options, check_independent, draw
from autograder.families.regression.loss import LOSSES, THETA, linear_tex, row_errors
from autograder.solver.family import Family, Fields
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


def ask(data: Data, conventions: Fields) -> list[str]:
    return ["*"] if data.features <= 3 else ["theta", "mse", "mae"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    columns = [[Fraction(1)] * len(data.x), *map(list, zip(*data.x, strict=True))]
    check_independent(columns)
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
    return inner(matrix[0], [_cofactor(matrix, 0, column) for column in range(len(matrix))]) if matrix else Fraction(1)


def _error_steps(theta: Expr, data: Data, work: Work) -> None:
    why = "Each row's error is its prediction less its target. At the best fit they add up to 0."
    errors = row_errors("errors", theta, data.x, data.y, why, work)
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


FAMILY = Family("Least squares in closed form", Data, Fields, Options, draw, solve, ask)
