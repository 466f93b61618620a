"""Train a logistic regression by steps of gradient descent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from operator import mul
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dataset, Dice, E, Exact, Expr, Family, Fields, Hint, Lesson, Like, Mistake
from autograder.authoring import NotNegative, Positive, Redraw, Reuse, Topic, Vector, Work, any_of, at, constant, dot
from autograder.authoring import earlier, exp, given, item, linalg, listing, log, maths, named, points_table, ratio
from autograder.authoring import sigmoid, tex, total, variable, vector, when, worked
from autograder.families.regression.shared import AVERAGED, MODEL_SYMBOLS, NOT_AVERAGED, THETA, linear_tex
from autograder.families.regression.shared import report_a_rise, trace_cell, update_step

OTHER_CLASS = Mistake("other-class", "These are the probabilities of class 0. Check the sign in the exponent.", True)
LOG_SIGN = Mistake("log-sign", "That is the log-likelihood. The loss is its negative, so it is never below 0.")
BASE_TEN = Mistake("base-ten", "You took logarithms to base 10. On a calculator, the natural logarithm is ln.")
LABEL_IGNORED = Mistake(
    "label-ignored",
    "An example of class 0 is scored by the probability of class 0, which is 1 minus that of class 1.",
    True,
)
FLIPPED = Mistake("flipped-error", "The signs are reversed. The error is the predicted probability minus the label.")
NO_SIGMOID = Mistake("no-sigmoid", "You used the scores as predictions. Apply the sigmoid to them first.", True)
EXTRA_SLOPE = Mistake(
    "extra-slope",
    "You kept the slope of the sigmoid as a factor. It cancels with the derivative of the logarithm.",
    True,
)
NO_PENALTY = Mistake("no-penalty", "You left out the penalty term of the loss.", True)
PENALISED_INTERCEPT = Mistake("penalised-intercept", "The penalty does not include the intercept.", True)

LARGEST_SCORE = 500  # floats cannot hold much larger exponentials
SATURATED = Fraction(999, 1000)  # from here, 1 minus a probability has too few digits left for its logarithm
MOST_TERMS_IN_A_FORMULA = 40  # rows times parameters
STORIES = {
    "spam": "whether an email is spam",
    "loans": "whether a loan will be repaid",
    "clicks": "whether a visitor will click on an advert",
    "faults": "whether a machine part is faulty",
}


class Data(Dataset):
    y: list[Exact]
    theta: Vector
    rate: Positive
    steps: int = Field(1, ge=1, le=10)
    strength: NotNegative | None = None  # of the L2 penalty
    overshoots: bool | None = None  # the loss is meant to rise
    story: Literal["spam", "loans", "clicks", "faults"] | None = None

    @model_validator(mode="after")
    def _zeros_and_ones(self) -> Self:
        for row, label in enumerate(self.y, 1):
            if label not in (0, 1):
                raise ValueError(f"the label of row {row} is {label}, but each y must be 0 or 1")
        return self


class Conventions(Fields):
    intercept: bool = True
    loss: Literal["mean", "sum"] = "mean"
    mode: Literal["batch", "stochastic"] = "batch"


class Options(Lesson):
    rows: int | None = Field(None, ge=2, le=8)
    features: int | None = Field(None, ge=1, le=3)
    steps: int | None = Field(None, ge=1, le=3)
    goal: Literal["penalty", "zero-start"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw a start whose scores are moderate, so that every example pulls on the parameters."""
    count, features = options.rows or options.sized(2, 3, 4), options.features or options.sized(1, 2, 2)
    from_zero = options.goal == "zero-start" or not options.calculator
    sizes = [Fraction(0)] if from_zero else [Fraction(each, 2) for each in (-2, -1, 1, 2)]
    theta = [dice.choice(sizes) for _ in range(features + conventions.intercept)]
    reach = max(3, count if features == 1 else 0)
    x: list[list[int]] = []
    for _ in range(20 * count):
        point = [dice.integer(-reach, reach) for _ in range(features)]
        score = linalg.inner(theta, [1] * conventions.intercept + point)
        if len(x) < count and point not in x and point[0] and abs(score) <= Fraction(max(5, reach), 2):
            x.append(point)
    if len(x) < count or any(len(set(column)) < 2 for column in zip(*x, strict=True)):
        raise Redraw
    is_averaged = conventions.loss == "mean" and conventions.mode == "batch"
    data = Data.model_validate(
        {
            "x": x,
            "y": dice.shuffled([0, 1, *(dice.integer(0, 1) for _ in range(count - 2))]),
            "theta": theta,
            "rate": dice.choice(["0.2", "0.3", "0.4", "0.5"] if is_averaged else ["0.1", "0.2"]),
            "steps": options.steps or 1,
            "strength": dice.choice(["0.2", "0.4", "0.5", "1"]) if options.goal == "penalty" else None,
            "story": dice.choice(list(STORIES)),
        }
    )
    _screen(data, conventions)
    return data


def _screen(data: Data, conventions: Conventions) -> None:
    """Run the descent in floats, which turns unfit draws away far sooner than solving them would."""
    rows = [[1.0] * conventions.intercept + list(map(float, point)) for point in data.x]
    theta, losses, strength = list(map(float, data.theta)), [], float(data.strength or 0)
    for step in range(data.steps + 1):
        errors = [1 / (1 + math.exp(-sum(map(mul, theta, row)))) - y for row, y in zip(rows, data.y, strict=True)]
        if max(map(abs, errors)) > 0.96:
            raise Redraw
        pulls = [0.0] * conventions.intercept + [strength * each for each in theta[conventions.intercept :]]
        fit = -sum(math.log(1 - abs(error)) for error in errors) / (len(rows) if conventions.loss == "mean" else 1)
        losses.append(fit + sum(map(mul, pulls, theta)) / 2)
        used = _rows_used(step + 1, len(rows), conventions)
        share = 1 / len(used) if conventions.loss == "mean" else 1
        gradient = [pull + share * sum(errors[i] * rows[i][j] for i in used) for j, pull in enumerate(pulls)]
        theta = [each - float(data.rate) * slope for each, slope in zip(theta, gradient, strict=True)]
        if step < data.steps and (max(map(abs, gradient)) < 0.3 or any(0 < abs(n) < 0.03 for n in gradient + theta)):
            raise Redraw
    if not all(after < 0.97 * before for before, after in pairwise(losses)):
        raise Redraw("steps that lower the loss")


def _rows_used(step: int, count: int, conventions: Conventions) -> list[int]:
    return [(step - 1) % count] if conventions.mode == "stochastic" else list(range(count))


@dataclass(frozen=True)
class Objective:
    """The loss that is descended. A mistake is the same working with another objective."""

    averaged: bool
    strength: Fraction
    free: int  # how many parameters, at the start, the penalty leaves out

    def scaled(self, summed: Expr, count: int) -> Expr:
        return ratio(1, count) * summed if self.averaged and count > 1 else summed

    def sum_tex(self, count: int) -> str:
        return (r"\frac{1}{n}" * self.averaged + r"\sum_i ") * (count > 1)

    @property
    def penalty_tex(self) -> str:
        return r" + \frac{\lambda}{2} \sum_{j \ge 1} \theta_j^2" * bool(self.strength)

    def loss(self, terms: Sequence[Expr], theta: Sequence[Expr]) -> Expr:
        fit = self.scaled(total(map(worked, terms)), len(terms))
        penalty = ratio(given(self.strength), 2) * total(each**2 for each in theta[self.free :])
        symbols = f"{self.sum_tex(len(terms))}L_i{self.penalty_tex}"
        return named(symbols, fit + worked(penalty) if self.strength else fit)

    def gradient(self, errors: Sequence[Expr], rows: Sequence[Expr], theta: Sequence[Expr]) -> Expr:
        fit = self.scaled(worked(total(error * row for error, row in zip(errors, rows, strict=True))), len(rows))
        pulls = given(self.strength) * vector([*[0] * self.free, *theta[self.free :]])
        weights = ["0"] * self.free + [rf"\theta_{{{j}}}" for j in range(1, len(theta) - self.free + 1)]
        symbols = rf"{self.sum_tex(len(rows))}(p_i - y^{{(i)}})\,\mathbf{{x}}^{{(i)}}"
        return (
            named(symbols + rf" + \lambda\,[{', '.join(weights)}]", fit + pulls)
            if self.strength
            else named(symbols, fit)
        )

    def mistaken(self, count: int) -> dict[Mistake, "Objective"]:
        others = {NOT_AVERAGED if self.averaged else AVERAGED: replace(self, averaged=not self.averaged)}
        others = others if count > 1 else {}
        if self.strength:
            others[NO_PENALTY] = replace(self, strength=Fraction(0))
        if self.strength and self.free:
            others[PENALISED_INTERCEPT] = replace(self, free=0)
        return others


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["probabilities.0", "loss.0", "formula", "gradient.*", "theta.*", f"loss.{data.steps}"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    if len(data.theta) != (size := data.features + conventions.intercept):
        each = "the intercept, then one for each feature" if conventions.intercept else "intercept is false"
        raise AuthorError(f"data.theta has {len(data.theta)} entries but needs {size}: {each}.")
    objective = Objective(conventions.loss == "mean", data.strength or Fraction(0), int(conventions.intercept))
    rows = [[*[Fraction(1)] * conventions.intercept, *point] for point in data.x]
    names = [f"theta{index}" for index in range(1 - conventions.intercept, data.features + 1)]
    stochastic = conventions.mode == "stochastic"
    _introduce(data, conventions, objective, work)

    theta = given(data.theta, f"{THETA}^{{(0)}}")
    _measure(0, theta, rows, data, objective, work)
    first = _rows_used(1, len(rows), conventions)
    has_formula = len(first) * size <= MOST_TERMS_IN_A_FORMULA
    if has_formula:
        _formula([(rows[i], data.y[i]) for i in first], names, objective, stochastic, work)
    for number in range(1, data.steps + 1):
        used, entries = _rows_used(number, len(rows), conventions), [item(theta, j) for j in range(size)]
        slope, mistakes = _slopes(number, used, rows, entries, data, objective)
        if has_formula and work.asks("formula") and used == first:
            # A student may put the numbers into the formula that they have just written.
            own = at(earlier("formula"), dict(zip(names, entries, strict=True)))
            slope = any_of(slope, vector(own if name == "theta1" else item(slope, j) for j, name in enumerate(names)))
        symbol = rf"\nabla {f'J_{{{used[0] + 1}}}' if stochastic else 'J'}({THETA}^{{({number - 1})}})"
        example = used[0] + 1 if stochastic else None
        gradient = work.step(
            f"gradient.{number}",
            slope,
            symbol=symbol,
            from_zero=conventions.intercept,
            prompt=f"Compute the gradient ${symbol}$" + (f" on example {example}." if stochastic else "."),
            why=(f"This step uses only example $i = {example}$. " if stochastic else "")
            + "An example contributes its error, the predicted probability minus the label, times its features."
            + r" The vector $\mathbf{x}^{(i)}$ has a leading 1 for the intercept." * conventions.intercept,
            mistakes=mistakes,
            weight=2,
            hint="By the chain rule, each example contributes the derivative of its loss with respect to its score, "
            "times its features." + " The intercept's feature is 1." * conventions.intercept,
            cell=trace_cell(number, "Gradient", data.steps, example),
        )
        cell = trace_cell(number, f"Updated ${THETA}$", data.steps, example)
        theta = update_step(number, theta, gradient, data.rate, cell, work, from_zero=conventions.intercept)
        _measure(number, theta, rows, data, objective, work)

    losses = [work.value(earlier(f"loss.{number}")) for number in range(data.steps + 1)]
    if not stochastic:  # a step on one example may well raise the loss on the others
        report_a_rise(losses, bool(data.overshoots), work)


def _slopes(
    number: int, used: list[int], rows: list[list[Fraction]], theta: list[Expr], data: Data, objective: Objective
) -> tuple[Expr, dict[Mistake, Like]]:
    """The gradient for one step, and what each mistake makes of it."""
    probabilities, scores = (earlier(f"{name}.{number - 1}") for name in ("probabilities", "scores"))
    points, errors = [given(rows[i]) for i in used], [item(probabilities, i) - given(data.y[i]) for i in used]
    wrong_errors = {
        FLIPPED: [-error for error in errors],
        NO_SIGMOID: [item(scores, i) - given(data.y[i]) for i in used],
        EXTRA_SLOPE: [
            e * item(probabilities, i) * (1 - item(probabilities, i)) for e, i in zip(errors, used, strict=True)
        ],
    }
    mistakes: dict[Mistake, Like] = {
        slip: objective.gradient(each, points, theta) for slip, each in wrong_errors.items()
    }
    mistakes |= {slip: each.gradient(errors, points, theta) for slip, each in objective.mistaken(len(used)).items()}
    return objective.gradient(errors, points, theta), mistakes


def _measure(
    number: int, theta: Expr, rows: list[list[Fraction]], data: Data, objective: Objective, work: Work
) -> None:
    """Define the scores, the probabilities and the loss after so many steps."""
    at_theta = f"{THETA}^{{({number})}}"
    scores = work.aside(
        f"scores.{number}",
        vector(named(f"z_{{{i}}}", dot(theta, given(row))) for i, row in enumerate(rows, 1)),
        symbol=r"\mathbf{z}",
        why=f"First find each example's score at ${at_theta}$.",
    )
    largest_score = max(map(abs, work.value(scores)))
    if largest_score > LARGEST_SCORE:
        raise AuthorError(
            f"data: a score is over {LARGEST_SCORE} in size after {number} steps, so its probability cannot be told "
            "from 0 or 1. Scale the features down, or use a smaller rate or start."
        )
    probabilities = work.step(
        f"probabilities.{number}",
        sigmoid(scores),
        symbol=r"\mathbf{p}",
        prompt=f"Compute each example's predicted probability $p_i$ at ${at_theta}$, in the order of the rows.",
        why="The sigmoid turns each score into the probability of class 1.",
        mistakes={OTHER_CLASS: sigmoid(-scores)} if largest_score else {},
        hint=Hint("Compute each example's score $z$ with these parameters, and then apply the sigmoid."),
    )
    each = [item(probabilities, i) for i in range(len(rows))]
    entries = [item(theta, j) for j in range(len(rows[0]))]

    def losses(base: Like, labels: Sequence[Fraction | int]) -> list[Expr]:
        return [
            -log(p, base) if y else when(p < SATURATED, -log(1 - p, base), log(1 + exp(item(scores, i)), base))
            for i, (p, y) in enumerate(zip(each, labels, strict=True))
        ]

    terms = losses(E, data.y)
    mistakes: dict[Mistake, Like] = {
        LOG_SIGN: objective.loss([-term for term in terms], entries),
        BASE_TEN: objective.loss(losses(10, data.y), entries),
        **{slip: other.loss(terms, entries) for slip, other in objective.mistaken(len(rows)).items()},
    }
    if not all(data.y):
        mistakes[LABEL_IGNORED] = objective.loss(losses(E, [1] * len(rows)), entries)
    why = r"An example's loss $L_i$ is $-\ln p_i$ if its label is 1, and $-\ln(1 - p_i)$ if its label is 0."
    work.step(
        f"loss.{number}",
        objective.loss(terms, entries),
        symbol=f"J({at_theta})",
        prompt=f"Compute the loss $J({at_theta})$ after step {number}."
        if number
        else f"Compute the initial loss $J({at_theta})$.",
        why=why,
        mistakes=mistakes,
        log_base="e",
        hint=Hint(why),
    )


def _combination(coefficients: Sequence[Fraction], terms: Sequence[Expr]) -> Expr:
    """A sum of multiples as a person writes it, with no factor of 0 or 1."""
    pairs = zip(coefficients, terms, strict=True)
    return total(term if size == 1 else -term if size == -1 else given(size) * term for size, term in pairs if size)


def _formula(
    examples: list[tuple[list[Fraction], Fraction]],
    names: list[str],
    objective: Objective,
    stochastic: bool,
    work: Work,
) -> None:
    scores = [_combination(row, list(map(variable, names))) for row, _ in examples]
    features = [row[names.index("theta1")] for row, _ in examples]

    def errors(predictions: Sequence[Expr]) -> list[Expr]:
        return [p - given(y) if y else p for p, (_, y) in zip(predictions, examples, strict=True)]

    def slope(of: Objective, pulls: Sequence[Expr]) -> Expr:
        fit = of.scaled(_combination(features, pulls), len(pulls)) if any(features) else constant(0)
        return fit + _combination([of.strength], [variable("theta1")]) if of.strength else fit

    probabilities = list(map(sigmoid, scores))
    shorthands = [[name, "sigmoid"] for name in ("sigma", "sig", "logistic", "expit")]
    for number, (row, _) in enumerate(examples, 1):
        score = " + ".join(f"({size}) * {name}" for size, name in zip(row, names, strict=True))
        shorthands += [[f"z{under}{number}", score] for under in ("", "_")]
        shorthands += [[f"p{under}{number}", f"sigmoid({score})"] for under in ("", "_")]
    right = errors(probabilities)
    mistakes: dict[Mistake, Like] = {
        FLIPPED: slope(objective, [-each for each in right]),
        NO_SIGMOID: slope(objective, errors(scores)),
        EXTRA_SLOPE: slope(objective, [e * p * (1 - p) for e, p in zip(right, probabilities, strict=True)]),
        **{
            slip: slope(each, right)
            for slip, each in objective.mistaken(len(right)).items()
            if slip != PENALISED_INTERCEPT
        },
    }
    derivative = rf"\partial {'J_1' if stochastic else 'J'} / \partial \theta_1"
    general = rf"{objective.sum_tex(len(right))}(p_i - y^{{(i)}})\,x_1^{{(i)}}" + r" + \lambda \theta_1" * bool(
        objective.strength
    )
    parameters = listing([rf"$\theta_{{{name.removeprefix('theta')}}}$" for name in names])
    work.step(
        "formula",
        slope(objective, right),
        symbol=derivative,
        prompt=rf"Derive ${derivative}$ for this data, as a function of {parameters}. You may leave $\sigma$ in your "
        "answer.",
        why=r"Since $\sigma'(z) = \sigma(z)(1 - \sigma(z))$, the chain rule gives $\partial L_i / \partial z_i$ as "
        r"$-y^{(i)}(1 - p_i) + (1 - y^{(i)})\,p_i$, which is $p_i - y^{(i)}$. "
        r"Also $\partial z_i / \partial \theta_1 = x_1^{(i)}$, "
        f"so the derivative is ${general}$. Now substitute the data.",
        mistakes=mistakes,
        kind="expression",
        variables=names,
        domain=[
            [-reach, reach]
            for reach in (
                1 / float(max(1, *map(abs, each))) for each in zip(*(row for row, _ in examples), strict=True)
            )
        ],
        shorthands=shorthands,
        tex=_slope_tex(features, right, objective),
        weight=2,
        hint=r"Use $\sigma'(z) = \sigma(z)(1 - \sigma(z))$ to differentiate one example's loss with respect to its "
        "score, and simplify. Then apply the chain rule.",
    )


def _slope_tex(features: list[Fraction], errors: list[Expr], objective: Objective) -> str:
    """The derivative with the mean's factor in each term, so that a line can break between them."""
    share = Fraction(1, len(errors) if objective.averaged else 1)
    pairs = zip([*(share * each for each in features), objective.strength], [*errors, variable("theta1")], strict=True)
    terms = [tex.formula(_combination([size], [term])) for size, term in pairs if size]
    return f" + {tex.BREAK}".join(terms).replace(f"+ {tex.BREAK}-", f"- {tex.BREAK}") or "0"


def _introduce(data: Data, conventions: Conventions, objective: Objective, work: Work) -> None:
    purpose = f" to predict {STORIES[data.story]} ($y = 1$) or not ($y = 0$)" if data.story else " by gradient descent"
    score = linear_tex(data.features).removeprefix("" if conventions.intercept else r"\theta_0 + ")
    steps = "one step" if data.steps == 1 else f"{data.steps} steps"
    work.say(
        f"We train a logistic regression model on the data below{purpose}.",
        rf"The model's probability that $y = 1$ is $p = \sigma(z) = 1 / (1 + e^{{-z}})$, where $z = {score}$. "
        rf"Starting from ${THETA}^{{(0)}} = {tex.value(data.theta)}${' (intercept first)' * conventions.intercept}, "
        rf"take {steps} of gradient descent with learning rate $\eta = {tex.value(data.rate)}$.",
        points_table(data.x, {"$y$": list(map(maths, data.y))}),
    )
    work.state(
        rf"The loss is the {'mean' if objective.averaged else 'summed'} cross-entropy over the $n$ examples"
        rf"{' plus an L2 penalty' * bool(objective.strength)}, $J({THETA}) = {objective.sum_tex(2)}L_i"
        rf"{objective.penalty_tex}$, where $L_i = -y^{{(i)}} \ln p_i - {{(1 - y^{{(i)}})}} \ln{{(1 - p_i)}}$"
        + (rf" and $\lambda = {tex.value(objective.strength)}$." if objective.strength else ".")
        + " The intercept is not penalised." * bool(objective.strength and objective.free),
        "Use stochastic gradient descent, taking the examples one at a time in the order listed. The update for "
        rf"example $i$ is ${THETA} \leftarrow {THETA} - \eta \nabla J_i({THETA})$, "
        f"where $J_i = L_i{objective.penalty_tex}$."
        if conventions.mode == "stochastic"
        else rf"Each step uses all the examples: ${THETA} \leftarrow {THETA} - \eta \nabla J({THETA})$.",
    )


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    """Start from zero, with a round step size that suits the scale of the features."""
    sizes = [1 + linalg.inner(point, point) for point in data.x]
    strength = data.strength or (Fraction(1, 2) if options.goal == "penalty" else None)
    # At least the loss's own curvature, so that any rate below its inverse descends.
    curvature = (max(sizes) if conventions.loss == "mean" else sum(sizes)) / 4 + (strength or 0)
    rates = (Fraction(digit, 10**places) for places in range(1, 40) for digit in (5, 2, 1))
    return {
        "theta": [0] * (data.features + conventions.intercept),
        "rate": next(rate for rate in rates if rate * curvature < Fraction(3, 2)),
        "steps": options.steps or 1,
        "strength": strength,
    }


TOPIC = Topic(
    "Regression", "Training logistic regression", "Derive the cross-entropy's gradient, and take a step.", order=440
)
SYMBOLS = {**MODEL_SYMBOLS, "rate": "eta", "loss": "J", "examples": "n", "strength": "lambda"}
REUSE = Reuse("We train a logistic regression model on {data} by gradient descent.", complete)
FAMILY = Family(
    "A step of logistic regression",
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
