"""Take steps of gradient descent for linear regression."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from autograder.core.formula.build import any_of, at, dot, given, item, variable, vector
from autograder.core.formula.tex import value_tex
from autograder.core.formula.tree import Expr, Like
from autograder.core.formula.values import Number, decimal_text
from autograder.core.problem.model import Mistake
from autograder.families.points import maths, points_table
from autograder.families.regression.descent_data import Conventions, Data, Options, draw
from autograder.families.regression.loss import LOSSES, THETA, Loss, linear_tex, row_errors
from autograder.solver.family import Family
from autograder.solver.work import Work

NO_TWO = Mistake("no-factor-two", "Differentiating a square brings down a factor of 2, and it is missing.")
HALVED = Mistake("halved", "This loss has no half in front. Check its definition in the conventions.")
EXTRA_TWO = Mistake("extra-factor-two", "This loss has a half in front. Check that you kept it.")
NOT_AVERAGED = Mistake("not-averaged", "You summed over the rows, but this loss is a mean: divide by their number.")
AVERAGED = Mistake("averaged", "You divided by the number of rows, but this loss is a plain sum.")
FLIPPED = Mistake("flipped-error", "The signs are reversed. Check the order of prediction and target in the error.")
ASCENT = Mistake("ascent", "You stepped along the gradient, which points uphill. Descent goes the other way.")
NO_RATE = Mistake("no-rate", "Scale the gradient by the step size before you take the step.")


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["loss.0", "formula", "gradient.*", "theta.*", f"loss.{data.steps}"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    loss, stochastic = LOSSES[conventions.loss], conventions.mode == "stochastic"
    _introduce(data, conventions, work)
    rows = [given([1, *point]) for point in data.x]
    theta = given(data.theta, f"{THETA}^{{(0)}}")
    errors = _measure(0, theta, data, loss, work)
    formula = _formula(data, loss, stochastic, work)

    for number in range(1, data.steps + 1):
        used = [(number - 1) % len(rows)] if stochastic else list(range(len(rows)))
        if not loss.squared and any(work.value(errors[row]) == 0 for row in used):
            work.warn(f"An error is exactly 0 at step {number}, where the absolute value has no slope; 0 is used.")
        arguments = [errors[row] for row in used], [rows[row] for row in used], r"\mathbf{x}^{(i)}"
        slope = loss.slope(*arguments)
        if work.asks("formula") and (number == 1 or not stochastic):
            slope = any_of(slope, _with_own_formula(slope, formula, theta, len(data.theta)))
        gradient = work.step(
            f"gradient.{number}",
            slope,
            symbol=rf"\mathbf{{g}}_{{{number}}}",
            prompt=rf"$\mathbf{{g}}_{{{number}}}$, the gradient at ${THETA}^{{({number - 1})}}$"
            + (f" for row {used[0] + 1}" if stochastic else ""),
            why=(f"Only row $i = {used[0] + 1}$ counts." if stochastic else "Each row pulls according to its error.")
            + " Its features gain a leading 1 for the intercept.",
            mistakes={
                mistake: wrong.slope(*arguments) for mistake, wrong in _other_losses(loss, len(used), True).items()
            }
            | {FLIPPED: -loss.slope(*arguments)},
            weight=2,
        )
        rate = given(data.rate, "\\" + conventions.rate_symbol)
        theta = work.step(
            f"theta.{number}",
            theta - rate * gradient,
            symbol=f"{THETA}^{{({number})}}",
            prompt=f"${THETA}^{{({number})}}$, the parameters after step {number}",
            why="The gradient points uphill, so the step goes against it.",
            mistakes={ASCENT: theta + rate * gradient, NO_RATE: theta - gradient},
        )
        errors = _measure(number, theta, data, loss, work)

    losses = [work.valid[f"loss.{number}"][0] for number in range(data.steps + 1)]
    falls = all(after < before * Fraction(98, 100) for before, after in pairwise(losses))
    work.prefer(falls or bool(data.overshoots), "steps that lower the loss")
    _report_a_rise([losses[0], losses[-1]] if stochastic else losses, bool(data.overshoots), work)


def _other_losses(loss: Loss, rows: int, slope: bool) -> dict[Mistake, Loss]:
    """The loss that a student with each mistake has in effect used."""
    others = {}
    if loss.halved:
        others[EXTRA_TWO] = replace(loss, halved=False)
    elif loss.squared:
        others[NO_TWO if slope else HALVED] = replace(loss, halved=True)
    if rows > 1:
        others[NOT_AVERAGED if loss.averaged else AVERAGED] = replace(loss, averaged=not loss.averaged)
    return others


def _measure(number: int, theta: Expr, data: Data, loss: Loss, work: Work) -> list[Expr]:
    at_theta = f"{THETA}^{{({number})}}"
    why = f"Each row's error at ${at_theta}$ is its prediction less its target."
    errors = row_errors(f"errors.{number}", theta, data.x, data.y, why, work)
    work.step(
        f"loss.{number}",
        loss.of(errors),
        symbol=f"J({at_theta})",
        prompt=f"$J({at_theta})$, the loss " + (f"after step {number}" if number else "at the start"),
        why=f"This is the {loss.words} over all {len(errors)} rows.",
        mistakes={mistake: wrong.of(errors) for mistake, wrong in _other_losses(loss, len(errors), False).items()},
    )
    return errors


def _names(count: int) -> list[str]:
    return [f"theta{index}" for index in range(count)]


def _formula(data: Data, loss: Loss, stochastic: bool, work: Work) -> Expr:
    names = _names(len(data.theta))
    used = range(1 if stochastic else len(data.x))
    errors = [dot(given([1, *data.x[row]]), vector(map(variable, names))) - given(data.y[row]) for row in used]
    arguments = errors, [given(data.x[row][0]) for row in used], "x_1^{(i)}"
    mistakes: dict[Mistake, Like] = {
        mistake: wrong.slope(*arguments) for mistake, wrong in _other_losses(loss, len(used), True).items()
    }
    derivative = rf"\partial {'J_1' if stochastic else 'J'} / \partial \theta_1"
    return work.step(
        "formula",
        loss.slope(*arguments),
        symbol=derivative,
        prompt=f"${derivative}$ for this data, as a formula in the parameters",
        why=r"By the chain rule, since $e_i$ grows by $x_1^{(i)}$ for each unit of $\theta_1$.",
        mistakes=mistakes | {FLIPPED: -loss.slope(*arguments)},
        kind="expression",
        variables=names,
    )


def _with_own_formula(slope: Expr, formula: Expr, theta: Expr, size: int) -> Expr:
    """The gradient of a student who puts the numbers into the formula that they have just written."""
    own = at(formula, {name: item(theta, index) for index, name in enumerate(_names(size))})
    return vector(own if index == 1 else item(slope, index) for index in range(size))


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    loss, rate = LOSSES[conventions.loss], "\\" + conventions.rate_symbol
    model = linear_tex(data.features)
    steps = "one step" if data.steps == 1 else f"{data.steps} steps"
    work.say(
        "Fit a linear model to the data below by gradient descent.",
        rf"The model is $\hat{{y}} = {model}$. Start from ${THETA}^{{(0)}} = {value_tex(data.theta)}$, "
        f"intercept first, and take {steps} with step size ${rate} = {value_tex(data.rate)}$.",
        points_table(data.x, {"$y$": list(map(maths, data.y))}),
    )
    work.state(
        rf"The loss is the {loss.words}, $J = {loss.tex('e_i')}$, where $e_i = \hat{{y}}^{{(i)}} - y^{{(i)}}$.",
        rf"A step is ${THETA} \leftarrow {THETA} - {rate}\,\mathbf{{g}}$.",
        r"Each step takes the next row $i$, from row 1, and $\mathbf{g}$ is the gradient of "
        f"$J_i = {loss.tex('e_i', summed=False)}$."
        if conventions.mode == "stochastic"
        else r"The gradient $\mathbf{g} = \nabla J$ uses every row.",
    )
    if not loss.squared:
        work.state(r"The slope of $|e|$ is $\operatorname{sign}(e)$, which is 0 at 0.")


def _report_a_rise(losses: list[Number], meant: bool, work: Work) -> None:
    for before, after in pairwise(losses):
        if after > before:
            rise = f"from {decimal_text(before, 3)} to {decimal_text(after, 3)}"
            work.explain(
                f"The loss rises, {rise}. The step is too long, and lands higher on the far side of the valley."
            )
            if not meant:
                work.warn(
                    f"The loss rises, {rise}: the step overshoots. A smaller rate would descend. "
                    "If that is the lesson, set overshoots = true under [data]."
                )
            return
    if meant:
        work.warn("overshoots is true, but the loss does not rise. Raise the rate, or remove overshoots.")


FAMILY = Family("A step of gradient descent", Data, Conventions, Options, draw, solve, ask)
