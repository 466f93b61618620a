"""Take steps of gradient descent for linear regression."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from operator import mul
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import Dataset, Dice, Exact, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Positive
from autograder.authoring import Redraw, Reuse, Topic, Vector, Work, any_of, at, dot, earlier, given, item, linalg
from autograder.authoring import listing, maths, named, points_table, result_of, tex, variable, vector
from autograder.families.regression.shared import AVERAGED, LOSSES, MODEL_SYMBOLS, NOT_AVERAGED, THETA, Loss, linear_tex
from autograder.families.regression.shared import report_a_rise, row_errors, trace_cell, update_step

NO_TWO = Mistake("no-factor-two", "A factor of 2 is missing. It comes from differentiating the square.")
HALVED = Mistake("halved", "This loss has no factor of 1/2. Check its definition in the problem.", True)
EXTRA_TWO = Mistake("extra-factor-two", "This loss has a factor of 1/2. Check that you kept it.")
FLIPPED = Mistake("flipped-error", "The signs are reversed. The error is the prediction minus the target.")

LARGEST_LOSS = 5000
LossName = Literal["mse", "half-mse", "sse", "half-sse", "mae"]


class Data(Dataset):
    y: list[Exact]
    theta: Vector
    rate: Positive
    steps: int = Field(1, ge=1, le=20)
    overshoots: bool | None = None  # the loss is meant to rise

    @model_validator(mode="after")
    def _intercept_and_weights(self) -> Self:
        self.check_length("theta", self.features + 1, "the intercept, then one for each feature")
        return self


class Conventions(Fields):
    loss: LossName = "mse"
    mode: Literal["batch", "stochastic"] = "batch"
    rate_symbol: Literal["eta", "alpha", "gamma"] = "eta"  # the older way to set the symbol for `rate`


class Options(Lesson):
    rows: int | None = Field(None, ge=2, le=10)
    features: int | None = Field(None, ge=1, le=4)
    steps: int | None = Field(None, ge=1, le=5)
    goal: Literal["diverge"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw targets near a hidden plane, so that the fit is worth making."""
    rows, features = options.rows or options.sized(3, 4, 5), options.features or options.sized(1, 2, 2)
    steps = options.steps or (options.sized(1, 1, 2) if options.calculator else 1)
    hidden = [dice.integer(-2, 3) for _ in range(features + 1)]
    reach = (3 if features > 1 else max(5, rows // 2)) if options.calculator else max(3 - (features > 1), rows // 2)
    x = [[dice.integer(-reach, reach) for _ in range(features)] for _ in range(rows)]
    y = [int(linalg.inner(hidden, [1, *point])) + dice.integer(-2, 2) for point in x]
    theta = [dice.integer(-2, 2) for _ in hidden]
    errors = [linalg.inner(theta, [1, *point]) - target for point, target in zip(x, y, strict=True)]
    if len(set(map(tuple, x))) < len(x) or any(len(set(column)) < 2 for column in zip(*x, strict=True)):
        raise Redraw
    if 0 in errors or max(map(abs, errors)) > 9 or not any(theta):
        raise Redraw
    rate = Fraction(dice.choice(_rates(options, conventions, rows, steps)))
    if options.goal or not options.calculator:
        _screen(x, y, theta, rate, steps, options, conventions)
    overshoots = True if options.goal else None
    return Data.model_validate({"x": x, "y": y, "theta": theta, "rate": rate, "steps": steps, "overshoots": overshoots})


def _rates(options: Options, conventions: Conventions, rows: int, steps: int) -> list[str]:
    loss = LOSSES[conventions.loss]
    averaged = loss.averaged and conventions.mode == "batch"
    if options.goal:
        squared = ["0.3", "0.4", "0.5", "1"] if averaged else ["0.1", "0.2", "0.5"]
        return squared if loss.squared else ["1", "2", "3"]
    if not options.calculator:
        # A rate that cancels the mean's division keeps the parameters in tenths.
        cancelling = [str(Fraction(rows, 20 if loss.squared and not loss.halved else 10))] * 2
        return ["0.1", *cancelling] if averaged else ["0.05", "0.1", "0.25"]
    gentle = not loss.averaged or steps > 1
    return ["0.01", "0.02", "0.05", "0.1"] if gentle else ["0.05", "0.1", "0.1", "0.2"]


def _screen(
    x: list[list[int]], y: list[int], start: list[int], rate: Fraction, steps: int, options: Options, rules: Conventions
) -> None:
    """Run the descent in floats, which turns most unfit draws away far sooner than solving them would."""
    loss, rows = LOSSES[rules.loss], [[1, *point] for point in x]
    theta, losses = list(map(float, start)), []
    for step in range(steps + 1):
        errors = [sum(map(mul, theta, row)) - target for row, target in zip(rows, y, strict=True)]
        size = sum(error * error if loss.squared else abs(error) for error in errors)
        losses.append(size / (1 + loss.halved) / (len(rows) if loss.averaged else 1))
        if not options.calculator and not all(abs(10 * each - round(10 * each)) < 1e-9 for each in theta):
            raise Redraw("parameters that stay in tenths")
        used = [step % len(rows)] if rules.mode == "stochastic" else range(len(rows))
        pulls = [(2 - loss.halved) * error if loss.squared else (error > 0) - (error < 0) for error in errors]
        stride = float(rate) / (len(used) if loss.averaged else 1)
        theta = [each - stride * sum(pulls[i] * rows[i][j] for i in used) for j, each in enumerate(theta)]
    if options.goal and not all(1.2 * a < b < LARGEST_LOSS for a, b in pairwise(losses)):
        raise Redraw(f"a loss that rises at every step and stays under {LARGEST_LOSS}")
    if not options.goal and not all(b < a for a, b in pairwise(losses)):
        raise Redraw("steps that lower the loss")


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
        symbol = rf"\nabla {f'J_{{{used[0] + 1}}}' if stochastic else 'J'}({THETA}^{{({number - 1})}})"
        example = used[0] + 1 if stochastic else None
        gradient = work.step(
            f"gradient.{number}",
            slope,
            symbol=symbol,
            from_zero=True,
            prompt=f"Compute the gradient ${symbol}$" + (f" on example {used[0] + 1}." if stochastic else "."),
            why=(f"This step uses only example $i = {used[0] + 1}$." if stochastic else "Sum over all the examples.")
            + r" The vector $\mathbf{x}^{(i)}$ has a leading 1 for the intercept." * (number == 1),
            mistakes=_slope_mistakes(loss, *arguments),
            weight=2,
            hint=Hint(),
            cell=trace_cell(number, "Gradient", data.steps, example),
        )
        cell = trace_cell(number, f"Updated ${THETA}$", data.steps, example)
        theta = update_step(number, theta, gradient, data.rate, cell, work)
        errors = _measure(number, theta, data, loss, work)

    losses = [work.value(earlier(f"loss.{number}")) for number in range(data.steps + 1)]
    falls = all(after < before * Fraction(98, 100) for before, after in pairwise(losses))
    work.prefer(falls or bool(data.overshoots), "steps that lower the loss")
    report_a_rise([losses[0], losses[-1]] if stochastic else losses, bool(data.overshoots), work)


def _other_losses(loss: Loss, rows: int, slope: bool) -> dict[Mistake, Loss]:
    """The loss that a student with each mistake has in effect used."""
    others: dict[Mistake, Loss] = {}
    if loss.halved:
        others[EXTRA_TWO] = replace(loss, halved=False)
    elif loss.squared:
        # A slope without its 2 is also what a student gets who has halved the loss.
        others = dict.fromkeys([NO_TWO, HALVED] if slope else [HALVED], replace(loss, halved=True))
    if rows > 1:
        others[NOT_AVERAGED if loss.averaged else AVERAGED] = replace(loss, averaged=not loss.averaged)
    return others


def _slope_mistakes(loss: Loss, errors: list[Expr], *others: Any) -> dict[Mistake, Like]:
    slopes = {mistake: each.slope(errors, *others) for mistake, each in _other_losses(loss, len(errors), True).items()}
    return {**slopes, FLIPPED: -loss.slope(errors, *others)}


def _measure(number: int, theta: Expr, data: Data, loss: Loss, work: Work) -> list[Expr]:
    at_theta = f"{THETA}^{{({number})}}"
    why = f"First find the errors at ${at_theta}$: each prediction minus its target."
    errors = row_errors(f"errors.{number}", theta, data.x, data.y, why, work)
    work.step(
        f"loss.{number}",
        loss.of(errors),
        symbol=f"J({at_theta})",
        prompt=f"Compute the loss $J({at_theta})$ after step {number}."
        if number
        else f"Compute the initial loss $J({at_theta})$.",
        why=f"Then substitute the {len(errors)} errors into the loss.",
        mistakes={mistake: wrong.of(errors) for mistake, wrong in _other_losses(loss, len(errors), False).items()},
        hint=Hint("Compute each example's prediction with these parameters, and subtract its target to get $e_i$."),
    )
    return errors


def _names(count: int) -> list[str]:
    return [f"theta{index}" for index in range(count)]


def _formula(data: Data, loss: Loss, stochastic: bool, work: Work) -> Expr:
    names = _names(len(data.theta))
    used = range(1 if stochastic else len(data.x))
    errors = [dot(given([1, *data.x[row]]), vector(map(variable, names))) - given(data.y[row]) for row in used]
    arguments = errors, [given(data.x[row][0]) for row in used], "x_1^{(i)}", False
    derivative = rf"\partial {'J_1' if stochastic else 'J'} / \partial \theta_1"
    chain_rule = r"Apply the chain rule, using $\partial e_i / \partial \theta_1 = x_1^{(i)}$."
    slope, why = loss.slope(*arguments), chain_rule
    if loss.squared and len(used) > 1:
        slope = named(loss.slope_tex("x_1^{(i)}", several=True), result_of(slope))
        why += f" Expand $e_i$ and collect terms, with {_sums_text(data)}."
    parameters = listing([rf"$\theta_{{{index}}}$" for index in range(len(names))])
    return work.step(
        "formula",
        slope,
        symbol=derivative,
        prompt=f"Find ${derivative}$ for this data, as a function of {parameters}.",
        why=why,
        mistakes=_slope_mistakes(loss, *arguments),
        kind="expression",
        variables=names,
        hint=Hint(chain_rule),
    )


def _sums_text(data: Data) -> str:
    """The sums over the examples that the derivative's coefficients come from."""
    first, *others = zip(*data.x, strict=True)
    factors = {"": [1] * len(first), "^2": first, **{f" x_{{{j}}}": each for j, each in enumerate(others, 2)}}
    sums = {name: linalg.inner(first, column) for name, column in (*factors.items(), (" y", data.y))}
    return listing([rf"$\sum x_1{name} = {tex.value(value)}$" for name, value in sums.items()])


def _with_own_formula(slope: Expr, formula: Expr, theta: Expr, size: int) -> Expr:
    """The gradient of a student who puts the numbers into the formula that they have just written."""
    own = at(formula, {name: item(theta, index) for index, name in enumerate(_names(size))})
    return vector(own if index == 1 else item(slope, index) for index in range(size))


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    loss = LOSSES[conventions.loss]
    model = linear_tex(data.features)
    steps = "one step" if data.steps == 1 else f"{data.steps} steps"
    work.say(
        "We want to fit a linear regression model to the data below by gradient descent.",
        rf"The model is $\hat{{y}} = {model}$. Starting from ${THETA}^{{(0)}} = {tex.value(data.theta)}$ "
        rf"(intercept first), take {steps} with learning rate $\eta = {tex.value(data.rate)}$.",
        points_table(data.x, {"$y$": list(map(maths, data.y))}),
    )
    work.state(
        rf"The loss is the {loss.words} over the $n$ examples, $J({THETA}) = {loss.tex('e_i')}$, "
        r"where $e_i = \hat{y}^{(i)} - y^{(i)}$.",
        "Use stochastic gradient descent, taking the examples one at a time in the order listed. The update for "
        rf"example $i$ is ${THETA} \leftarrow {THETA} - \eta \nabla J_i({THETA})$, "
        f"where $J_i = {loss.tex('e_i', summed=False)}$."
        if conventions.mode == "stochastic"
        else rf"Each step uses all the examples: ${THETA} \leftarrow {THETA} - \eta \nabla J({THETA})$.",
    )
    if not loss.squared:
        work.state(r"Take the derivative of $|e|$ to be $\operatorname{sign}(e)$, with $\operatorname{sign}(0) = 0$.")


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    """Add a small start, and a round step size that suits the scale of the features."""
    loss, sizes = LOSSES[conventions.loss], [1 + linalg.inner(point, point) for point in data.x]
    size = max(sizes) if conventions.mode == "stochastic" else sum(sizes) / (len(sizes) if loss.averaged else 1)
    curvature = size * (1 if loss.halved else 2)  # at least the loss's own, so any rate below 2/curvature descends
    rates = [Fraction(digit, 10**places) for places in range(40) for digit in (5, 2, 1)]
    safe = next(index for index, rate in enumerate(rates) if rate * curvature < Fraction(3, 2))
    overshoots = bool(options.goal or data.overshoots)
    return {
        "theta": [dice.integer(-2, 2) for _ in range(data.features + 1)],
        "rate": rates[max(0, safe - dice.integer(1, 4)) if overshoots else safe],
        "steps": options.steps or (options.sized(1, 1, 2) if options.calculator else 1),
        "overshoots": overshoots or None,
    }


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    if any(linalg.inner(data.theta, [1, *point]) == target for point, target in zip(data.x, data.y, strict=True)):
        yield "an error in every row"
    if not any(data.theta):
        yield "a start that is not all zeros"


TOPIC = Topic(
    "Regression", "Gradient descent", "Compute the loss and its gradient, and update the parameters.", order=420
)
SYMBOLS = {**MODEL_SYMBOLS, "rate": "eta", "loss": "J", "examples": "n"}
REUSE = Reuse("We want to fit a linear regression model to {data} by gradient descent.", complete, screen)
FAMILY = Family(
    "A step of gradient descent",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    reuse=REUSE,
    symbols=SYMBOLS,
)
