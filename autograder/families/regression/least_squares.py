"""Fit a linear model in closed form, and measure its errors."""

from collections.abc import Sequence
from fractions import Fraction

from pydantic import Field

from autograder.authoring import AuthorError, Dataset, Dice, Exact, Expr, Family, Fields, Figure, Hint, Lesson, Like
from autograder.authoring import Line, Mark, Mistake, Points, Polyline, Redraw, Reuse, Topic, Work, algorithms, as_typed
from autograder.authoring import dot, feature_names, given, item, linalg, maths, mean, named, plots, points_table
from autograder.authoring import result_of, sqrt, tex, total, variable, vector
from autograder.families.regression.shared import LOSSES, MODEL_SYMBOLS, THETA, linear_tex, row_errors

INTERCEPT_LAST = Mistake("intercept-last", "These are the right numbers in another order. The intercept comes first.")
NO_INTERCEPT = Mistake("no-intercept", "Your fit has no intercept. Add a column of ones to X.")
NOT_INVERTED = Mistake("not-inverted", "You multiplied by the matrix itself. The normal equations need its inverse.")
NOT_AVERAGED = Mistake("not-averaged", "This is a mean, so divide the sum by the number of examples.")
HALVED = Mistake("halved", "This mean squared error has no factor of 1/2.", occasional=True)
ROOT = Mistake("root", "That is the root mean squared error. Do not take the square root.", occasional=True)
SIGNED = Mistake(
    "signed-errors", "Errors of opposite sign have cancelled. Take absolute values first.", occasional=True
)

LARGEST_INVERSE_SHOWN = 4  # rows
GRAM = r"X^{\top} X"
MOMENTS = r"X^{\top} \mathbf{y}"


class Data(Dataset):
    y: list[Exact]


class Options(Lesson):
    rows: int | None = Field(None, ge=3, le=10)
    features: int | None = Field(None, ge=1, le=3)


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Draw the errors first, then columns perpendicular to them, so that any theta is the best fit."""
    features = options.features or options.sized(1, 1, 2)
    rows = options.rows or features + options.sized(3, 4, 3)
    if rows < features + 2:
        raise AuthorError(f"draw: {rows} rows are fitted exactly, which leaves no error. Set rows to {features + 2}.")
    errors = [dice.integer(-3, 3) for _ in range(rows - 1)]
    errors.append(-sum(errors))
    if not 0 < abs(errors[-1]) <= 3 or max(map(abs, errors)) < 2:
        raise Redraw
    columns = [[1] * rows]
    for _ in range(features):
        low, high = (-2, max(6, rows)) if features == 1 else (-2, 3)
        column = [dice.integer(low, high) for _ in range(rows - 1)]
        last, remainder = divmod(-linalg.inner(column, errors[:-1]), errors[-1])
        if remainder or not low <= last <= high:
            raise Redraw
        columns.append([*column, last])
    x = list(zip(*columns[1:], strict=True))
    if len(set(x)) < rows or _dependence([list(map(Fraction, column)) for column in columns]):
        raise Redraw
    parts = 2 if options.calculator and options.difficulty != "easy" else 1
    theta = [Fraction(dice.choice([-1, 1]) * dice.integer(1, reach * parts), parts) for reach in (6, *[3] * features)]
    table = sorted((point, linalg.inner(theta, [1, *point]) - error) for point, error in zip(x, errors, strict=True))
    return Data.model_validate({"x": [point for point, _ in table], "y": [target for _, target in table]})


def _dependence(columns: Sequence[Sequence[Fraction]]) -> Sequence[Fraction]:
    """The weights that make the first dependent column out of those before it; nothing where there is none."""
    gram = [tuple(linalg.inner(a, b) for b in columns) for a in columns]
    for index in range(1, len(columns)):
        overlaps = gram[index][:index]
        solved = linalg.solve([row[:index] for row in gram[:index]], [[each] for each in overlaps])
        weights = [weight for (weight,) in solved or ()]
        if linalg.inner(weights, overlaps) == gram[index][index]:
            return weights
    return ()


def check_independent(columns: Sequence[Sequence[Fraction]]) -> None:
    if len(columns[0]) < len(columns):
        raise AuthorError(
            f"data.x: {len(columns)} parameters need at least {len(columns)} rows. With fewer the features are "
            "linearly dependent, and least squares has no unique solution. Add rows, or drop a feature."
        )
    if weights := _dependence(columns):
        intercept, *slopes = weights
        pairs = zip(slopes, map(variable, feature_names(len(slopes))), strict=True)
        terms = [x if slope == 1 else slope * x for slope, x in pairs if slope]
        relation = as_typed(total([*terms, intercept] if intercept else terms))
        raise AuthorError(
            f"data.x: the features and the intercept are linearly dependent: x{len(weights)} = {relation} in every "
            f"row. So X^T X is singular, and least squares has no unique solution. Drop x{len(weights)}, or change "
            "one of its values."
        )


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
        from_zero=True,
        prompt=f"Compute the matrix ${GRAM}$.",
        why="Each entry is the dot product of two columns of $X$.",
        hint=Hint(),
    )
    moments = work.step(
        "xty",
        vector(summed(columns[i], data.y, names[i], "y") for i in size),
        symbol=MOMENTS,
        from_zero=True,
        prompt=f"Compute the vector ${MOMENTS}$.",
        why="Each entry is the dot product of a column of $X$ with the targets.",
        hint=Hint(),
    )
    best = algorithms.inverse_times(gram, moments)
    no_ones = algorithms.inverse_times(
        [[item(item(gram, i), j) for j in size[1:]] for i in size[1:]], [item(moments, i) for i in size[1:]]
    )
    theta = work.step(
        "theta",
        named(f"({GRAM})^{{-1}} {MOMENTS}", best),
        symbol=THETA,
        from_zero=True,
        prompt=f"Solve the normal equations for ${THETA}$. Give the intercept first.",
        why=f"Setting the gradient of the squared error to zero gives ${GRAM} {THETA} = {MOMENTS}$."
        + _inverse_text(work.value(gram)),
        mistakes={
            INTERCEPT_LAST: vector(item(best, index) for index in (*size[1:], 0)),
            NO_INTERCEPT: vector([0, *(item(no_ones, index) for index in size[:-1])]),
            NOT_INVERTED: gram @ moments,
        },
        weight=2,
        hint=Hint(
            f"The normal equations are ${GRAM} {THETA} = {MOMENTS}$. Solve them by elimination or by inverting the "
            "matrix, and keep the fractions exact."
        ),
    )
    _error_steps(theta, data, work)
    if data.features == 1:
        work.explain(_scatter(data, work.value(theta)))


def _inverse_text(gram: Sequence[Sequence[Fraction]]) -> str:
    if len(gram) > LARGEST_INVERSE_SHOWN:
        return ""
    size, determinant = range(len(gram)), _determinant(gram)
    scaled = [[determinant * (i == j) for j in size] for i in size]
    adjugate = tuple(map(tuple, linalg.solve(gram, scaled) or ()))
    return (
        f" The matrix has determinant ${tex.value(determinant)}$, and its inverse is "
        rf"$({GRAM})^{{-1}} = \frac{{1}}{{{tex.value(determinant)}}} {tex.value(adjugate)}$."
    )


def _determinant(matrix: Sequence[Sequence[Fraction]]) -> Fraction:
    """Expand a determinant along its first column."""
    minors = ([row[1:] for row in (*matrix[:at], *matrix[at + 1 :])] for at in range(len(matrix)))
    cofactors = [(-1) ** at * _determinant(minor) for at, minor in enumerate(minors)]
    return linalg.inner([row[0] for row in matrix], cofactors) if matrix else Fraction(1)


def _error_steps(theta: Expr, data: Data, work: Work) -> None:
    why = "First find the errors: each prediction minus its target. As a check, they should sum to 0."
    errors = row_errors("errors", theta, data.x, data.y, why, work)
    mse, mae = LOSSES["mse"].of(errors), LOSSES["mae"].of(errors)
    parts: list[tuple[str, Expr, dict[Mistake, Like], str]] = [
        ("mse", mse, {HALVED: mse / 2, ROOT: sqrt(mse)}, "Average the squared errors."),
        ("mae", mae, {SIGNED: mean(errors)}, "Average the absolute values of the errors."),
    ]
    for name, loss, mistakes, why in parts:
        work.step(
            name,
            loss,
            symbol=rf"\mathrm{{{name.upper()}}}",
            prompt=f"Compute the {LOSSES[name].words} of the fitted model on this data.",
            why=why,
            mistakes={NOT_AVERAGED: len(errors) * loss, **mistakes},
            hint=Hint("Compute each example's prediction with your parameters, and subtract its target to get $e_i$."),
        )


def _scatter(data: Data, theta: Sequence[Fraction]) -> Figure:
    points = [(row[0], target) for row, target in zip(data.x, data.y, strict=True)]
    fitted = [(x, theta[0] + theta[1] * x) for x, _ in points]
    errors = [Polyline(tuple(map(plots.plane, ends)), "dotted", "error") for ends in zip(points, fitted, strict=True)]
    fit = Line(float(theta[1]), -1, float(theta[0]), legend="fit")
    marks: list[Mark] = [Points(tuple(map(plots.plane, points))), fit, *errors]
    alt = "The training points and the fitted line, with a dotted segment for each point's error."
    return Figure((plots.around([*points, *fitted], marks, y_label="$y$", equal_scale=False),), alt)


def _introduce(data: Data, work: Work) -> None:
    work.say(
        "We want to fit a linear regression model to the data below by least squares.",
        rf"The model is $\hat{{y}} = {linear_tex(data.features)}$. Let $X$ be the design matrix, whose first column "
        r"is all ones, and let $\mathbf{y}$ be the vector of targets. Work in fractions to avoid rounding errors.",
        points_table(data.x, {"$y$": list(map(maths, data.y))}),
    )
    losses = [LOSSES[name] for name in ("mse", "mae") if work.asks(name)]
    if definitions := [f"the {loss.words} is ${loss.tex('e_i')}$" for loss in losses]:
        work.state(rf"With errors $e_i = \hat{{y}}^{{(i)}} - y^{{(i)}}$, {' and '.join(definitions)}.")


def screen(data: Data, options: Options, conventions: Fields) -> list[str]:
    if len(data.x) < data.features + 2:
        raise Redraw(f"{data.features + 2} rows or more, since fewer are fitted exactly")
    return []


TOPIC = Topic("Regression", "Least squares", "Solve the normal equations, and compute the error of the fit.", order=410)
SYMBOLS = {**MODEL_SYMBOLS, "design_matrix": "X", "examples": "n"}
REUSE = Reuse("We want to fit a linear regression model to {data} by least squares.", screen=screen)
FAMILY = Family(
    "Least squares in closed form", Data, Fields, Options, draw, solve, ask, topic=TOPIC, reuse=REUSE, symbols=SYMBOLS
)
