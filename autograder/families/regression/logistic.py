"""Predict with a logistic classifier, and find its decision boundary."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dice, Expr, Family, Fields, Figure, Hint, Lesson, Like, Line, Mark
from autograder.authoring import Mistake, Plot, Point, Points, Redraw, Region, Table, Topic, Vector, Work, any_of
from autograder.authoring import decimal_text, dot, drawings, earlier, equation, exp, feature_names, given, maths, named
from autograder.authoring import plots, tex, total, variable, when, worked
from autograder.families.regression.shared import MODEL_SYMBOLS, THETA, linear_tex

NO_INTERCEPT = Mistake("no-intercept", "You left the intercept out of the score.")
INTERCEPT_LAST = Mistake("intercept-last", "The first parameter is the intercept, not the last.", occasional=True)
OTHER_CLASS = Mistake("other-class", "That is the probability of class 0. Check the sign in the exponent.")
# Small odds pass for the probability. Redrawing those would make class 1 the better guess.
ODDS = Mistake("odds", "Those are the odds of class 1. Convert them to a probability.", occasional=True)
SIDES_SWAPPED = Mistake("sides-swapped", "Check which side is class 1 by computing the score of a shaded point.")
AXES_SWAPPED = Mistake("axes-swapped", "The axes are swapped. Match each weight with its own feature.", occasional=True)
INTERCEPT_SIGN = Mistake("intercept-sign", "Check the sign of the intercept when you rearrange the equation.")
SLOPE_SIGN = Mistake("slope-sign", "The line tilts the wrong way. Check the signs when you solve for x2.", True)
HALF_SCORE = Mistake("half-score", "On the boundary, the probability is 1/2. Which score gives that probability?")

HALF = Fraction(1, 2)
GRID_REACH = 8  # half the width of the grid to draw on, which every drawn boundary crosses
LARGEST_SCORE = 700  # beyond this an exponential overflows
LETTERS = "ABCD"
# Two lines are told apart at a glance where this share of the plot lies between them.
VISIBLE = 0.12
Theta = tuple[float, float, float]


class Data(Fields):
    theta: Vector
    query: Vector
    lookup: bool | None = None  # the sheet tabulates exponentials

    @model_validator(mode="after")
    def _a_boundary_and_a_query(self) -> Self:
        if len(self.theta) != len(self.query) + 1:
            raise ValueError(
                f"theta has {len(self.theta)} entries but needs {len(self.query) + 1}: "
                "the intercept, then one for each feature of the query"
            )
        if not any(self.theta[1:]):
            raise ValueError("theta: every weight after the intercept is 0, so there is no boundary. Change one")
        return self


class Options(Lesson):
    features: int = Field(2, ge=1, le=4)
    goal: Literal["close-call"] | None = None


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Draw a boundary that meets the axes within sight, and a query whose probability is not near 0 or 1."""
    unit = options.sized(Fraction(1), HALF, Fraction(1, 10)) if options.calculator else Fraction(1)
    most = int(options.sized(3, 3, 2) / unit)
    weights = [dice.choice([-1, 1]) * dice.integer(1, most) for _ in range(options.features)]
    intercept = dice.choice([-1, 1]) * dice.integer(1, 4 * most)
    query = [dice.integer(-6, 6) for _ in weights]
    score = unit * (intercept + sum(weight * each for weight, each in zip(weights, query, strict=True)))
    if not 0 < abs(score) <= (1 if options.goal else 5) or 0 in query:
        raise Redraw
    if not options.goal and (abs(score) == 1 or score in (unit * intercept, *query)):
        raise Redraw  # a guess, or a number from the sheet, would be the score
    if not all(abs(weight) <= abs(intercept) <= 6 * abs(weight) for weight in weights):
        raise Redraw
    # With opposite weights, swapping the axes gives the same line as the wrong sign of the intercept.
    if len(weights) == 2 and sum(weights) == 0:
        raise Redraw
    if len(weights) > 1 and set(weights) == {intercept}:
        raise Redraw  # any one number, written throughout, would give the boundary
    theta = [unit * each for each in (intercept, *weights)]
    return Data.model_validate({"theta": theta, "query": query, "lookup": None if options.calculator else True})


def solve(data: Data, conventions: Fields, work: Work) -> None:
    theta, (intercept, *weights) = given(data.theta, THETA), map(given, data.theta)
    terms = (weight * given(feature) for weight, feature in zip(weights, data.query, strict=True))
    linear = named(linear_tex(len(weights), "q"), total([intercept, *terms]))
    if abs(value := work.value(linear)) > LARGEST_SCORE:
        raise AuthorError("data: the score is so large that the probability is 0 or 1 to 300 places. Scale theta down.")
    _introduce(data, value, work)
    score = work.step(
        "score",
        linear,
        symbol="z",
        prompt="Compute the score $z$ of the query.",
        why="Substitute the query's features into the score.",
        mistakes={NO_INTERCEPT: linear - intercept, INTERCEPT_LAST: dot(theta, given([*data.query, 1]))},
        hint=Hint(),
    )
    probability = work.step(
        "probability",
        1 / (1 + worked(exp(-score))),
        symbol="p",
        prompt="Compute the probability $p$ that the query belongs to class 1.",
        why="Apply the sigmoid function to the score.",
        mistakes={OTHER_CLASS: 1 / (1 + exp(score)), ODDS: exp(score)},
        hint=Hint(),
    )
    work.step(
        "predict",
        any_of(_class_of(probability, HALF), _class_of(score, 0)),
        symbol=r"\hat{y}",
        prompt="Which class does the model predict for the query?",
        why=_reason_for_class(value),
        options=["0", "1"],
        hint="Compare the probability of class 1 with $1/2$, or look at the sign of the score.",
    )
    shifted = work.value(dot(theta, given([*data.query, 1])))
    work.prefer(shifted != value - data.theta[0], "mistakes that can be told apart")
    if value == 0:
        work.warn("The query lies on the boundary, so either class is marked right.")
    _boundary_step(intercept, weights, work)
    if len(weights) == 2 and drawings.asked(work, "draw.boundary"):
        _drawing_step(data, work)
    if len(weights) <= 2:
        figure_step(data.theta, data.query, work)


def _reason_for_class(score: Fraction) -> str:
    if score == 0:
        return "The score is 0, so the two classes are equally probable and either is correct."
    sign, relation = ("positive", ">") if score > 0 else ("negative", "<")
    return f"The score is {sign}, so $p {relation} 1/2$ and class {int(score > 0)} is the more probable."


def _class_of(value: Expr, threshold: Like) -> Expr:
    return when(value > threshold, "1", when(value < threshold, "0", any_of("1", "0")))


def _boundary_step(intercept: Expr, weights: list[Expr], work: Work) -> None:
    names = feature_names(len(weights))

    def side(constant: Like, factors: list[Expr]) -> Expr:
        return total([constant, *(factor * variable(name) for factor, name in zip(factors, names, strict=True))])

    mistakes: dict[Mistake, Like] = {
        INTERCEPT_SIGN: equation(side(-intercept, weights), 0),
        HALF_SCORE: equation(side(intercept, weights), HALF),
    }
    if len(weights) == 2:
        mistakes[AXES_SWAPPED] = equation(side(intercept, weights[::-1]), 0)
        mistakes[SLOPE_SIGN] = equation(side(intercept, [-weights[0], weights[1]]), 0)
    work.step(
        "boundary",
        equation(named(linear_tex(len(weights)), side(intercept, weights)), 0),
        symbol=r"\text{boundary}",
        prompt="Find the equation of the decision boundary.",
        why="On the boundary the two classes are equally probable, which happens when the score is 0.",
        mistakes=mistakes,
        variables=names,
        hint=Hint(),
    )


def _drawing_step(data: Data, work: Work) -> None:
    """Ask for the boundary on a grid. It follows from the student's own equation."""
    intercept, first, second = data.theta
    needed = max(reach_of((float(intercept), float(first), float(second)), 2), *(abs(float(q)) for q in data.query))
    reach = float(GRID_REACH if 1 < needed <= GRID_REACH else 1.25 * needed)
    # A line through two points that are close together is far off at the plot's edge, however carefully it is drawn.
    work.prefer(abs(intercept) >= 3 * max(abs(first), abs(second)), "crossings of the axes that are far apart")
    query = Points((plots.plane(data.query),), legend="query", style="query")

    def line(constant: Fraction, across: Fraction, up: Fraction) -> Expr:
        return equation(given(constant) + given(across) * variable("x1") + given(up) * variable("x2"), 0)

    if first and second and intercept:
        crossings = (f"${tex.point(at)}$" for at in ((-intercept / first, 0), (0, -intercept / second)))
        why = "Set each feature to 0 in turn: the line crosses the axes at {} and {}.".format(*crossings)
    elif first and second:
        why = f"The line passes through the origin and ${tex.point((second, -first))}$."
    else:
        why = f"The score does not depend on $x_{2 if first else 1}$, so the line is parallel to that axis."
    drawings.lines(
        work,
        "draw.boundary",
        earlier("boundary"),
        Plot((-reach, reach), (-reach, reach), (query,)),
        prompt="Draw the decision boundary.",
        why=why,
        legend="boundary",
        mistakes={
            INTERCEPT_SIGN: line(-intercept, first, second),
            AXES_SWAPPED: line(intercept, second, first),
            SLOPE_SIGN: line(intercept, -first, second),
        },
        hint="Find two points at which the score is 0, such as those on the axes, and join them.",
    )


def _exponentials(score: Fraction) -> Table:
    """A table of exponentials: five sizes with both signs, so that it does not single out the score."""
    first = abs(score) - int(abs(score)) % 5
    sizes = [first + step for step in range(5)]
    rows = tuple(
        (name, *(f"${decimal_text(math.exp(sign * size), 4)}$" for size in sizes))
        for name, sign in (("$e^{t}$", 1), ("$e^{-t}$", -1))
    )
    return Table(("$t$", *map(maths, sizes)), rows, "c" + "r" * len(sizes))


def _introduce(data: Data, score: Fraction, work: Work) -> None:
    work.say(
        "Consider a logistic regression model for two classes, 0 and 1.",
        f"Its score is $z = {linear_tex(len(data.query))}$, and training gave ${THETA} = {tex.value(data.theta)}$ "
        "(intercept first)."
        + rf" We want to classify the query point $\mathbf{{q}} = {tex.point(data.query)}$."
        * any(map(work.asks, ("score", "probability", "predict", "draw.boundary"))),
    )
    if data.lookup:
        work.say(
            "Use the table below instead of a calculator. You may leave the probability as a fraction.",
            _exponentials(score),
        )
        work.has_lookup = True
    work.state(r"The model gives class 1 the probability $1 / (1 + e^{-z})$, and predicts the more probable class.")


# The four figures are the right line and a mistaken one, each shaded both ways. So no figure is the odd one out,
# or the one that the others most resemble.


def reach_of(theta: Theta, features: int) -> float:
    """Choose half the plot's width: enough to show where the line meets the axes, unless that is far away."""
    intercept, *weights = theta
    if not intercept:
        return 4 if features == 2 else 1.5 / abs(weights[0])
    crossing = max(abs(intercept / weight) for weight in weights if weight)
    reach = 1.3 * min(crossing, 4 * abs(intercept) / math.hypot(*weights))
    return math.ceil(reach) if reach > 1 else reach


def _score(theta: Theta, at: Point) -> float:
    return theta[0] + theta[1] * at[0] + theta[2] * at[1]


def disagreement(one: Theta, other: Theta, reach: float) -> float:
    """The share of the plot that two classifiers label differently."""
    # The two axes are sampled out of step, or whole rows of samples would lie on a diagonal boundary.
    across, up = ([reach * ((index + shift) / 8 - 1) for index in range(16)] for shift in (0.41, 0.53))
    samples = list(product(across, up))
    return sum((_score(one, at) > 0) != (_score(other, at) > 0) for at in samples) / len(samples)


def _mistaken_line(theta: Theta, features: int, reach: float, dice: Dice) -> tuple[Mistake, Theta]:
    intercept, first, second = theta
    lines = [(INTERCEPT_SIGN, (-intercept, first, second))]
    if features == 2:
        lines.append((AXES_SWAPPED, (intercept, second, first)))
        lines += [(SLOPE_SIGN, (intercept, -first, second))] * bool(first and second)
    for mistake, line in dice.shuffled(lines):
        if VISIBLE <= disagreement(theta, line, reach) <= 1 - VISIBLE:
            return mistake, line
    # Only one feature with no intercept comes to this, and `reach_of` leaves room to see it.
    return HALF_SCORE, (intercept - 0.5, first, second)


def _panel(letter: str, theta: Theta, features: int, reach: float) -> Plot:
    intercept, a, b = theta
    length = math.hypot(a, b)
    x, y, far = -intercept * a / length**2, -intercept * b / length**2, 4 * reach / length
    along = [(x - far * b, y + far * a), (x + far * b, y - far * a)]
    shade = Region((*along, *((px + far * a, py + far * b) for px, py in reversed(along))), series=4)
    marks: tuple[Mark, ...] = (shade, Line(a, b, intercept))
    return Plot(
        (-reach, reach), (-reach, reach), marks, y_label="$x_2$" if features == 2 else "", title=f"**{letter}**"
    )


def _in_words(letter: str, theta: Theta) -> str:
    intercept, a, b = theta
    if not a or not b:
        sides = ("right of", "left of") if a else ("above", "below")
        line = f"the {'vertical' if a else 'horizontal'} line at {-intercept / (a or b) + 0:.3g}"
        return f"{letter}: shaded {sides[(a or b) < 0]} {line}."
    other = f"({-intercept / a:.3g}, 0)" if intercept else f"(1, {-a / b:.3g})"
    return (
        f"{letter}: shaded {'above' if b > 0 else 'below'} the line through (0, {-intercept / b + 0:.3g}) and {other}."
    )


def _unnumbered(panel: Plot) -> Plot:
    ticks = ((panel.x_range[0], ""), (0, "0"), (panel.x_range[1], ""))
    return replace(panel, x_ticks=ticks, y_ticks=ticks)


def _in_words_unnumbered(letter: str, theta: Theta) -> str:
    """As much as a figure with no numbers shows."""
    intercept, a, b = theta
    sides = ("above", "below") if b else ("right of", "left of")
    passes = sides[intercept * (b or a) > 0] if intercept else "through"
    line = f"{'' if a and b else 'horizontal ' if b else 'vertical '}line that passes {passes} the origin"
    if a and b:
        steepness = "more than " if abs(a) > abs(b) else "less than " if abs(a) < abs(b) else ""
        line += f", and {'falls' if a * b > 0 else 'rises'} at {steepness}a diagonal's slope"
    return f"{letter}: shaded {sides[(b or a) < 0]} a {line}."


def figure_step(parameters: Sequence[Fraction], query: Sequence[Fraction], work: Work) -> None:
    features = len(query)
    theta = (float(parameters[0]), float(parameters[1]), float(parameters[2]) if features == 2 else 0.0)
    # The order comes from the data, so that a variant saved as a file keeps its letters.
    dice, reach = Dice("figures", *map(str, (*parameters, *query))), reach_of(theta, features)
    slip, wrong = _mistaken_line(theta, features, reach, dice)
    lines = [(sign * line[0], sign * line[1], sign * line[2]) for line in (theta, wrong) for sign in (1, -1)]
    right, flipped, *slipped = letters = dice.shuffled(LETTERS)
    shown = sorted(zip(letters, lines, strict=True))

    if work.asks("figure"):
        panels = tuple(_panel(letter, line, features, reach) for letter, line in shown)
        caption, in_words = "In each figure, the shaded region is classified as class 1.", _in_words
        if work.asks("boundary") or drawings.asked(work, "draw.boundary"):  # numbers would give that answer away
            panels, in_words = tuple(map(_unnumbered, panels)), _in_words_unnumbered
            caption += " Both axes have the same scale." * (features == 2)
        alt = "Four plots, each with a line and one side shaded. " + " ".join(in_words(*each) for each in shown)
        work.say(Figure(panels, alt, caption + " Only the horizontal position matters." * (features == 1)))
    mistakes: dict[Mistake, Like] = {SIDES_SWAPPED: flipped, slip: any_of(*slipped)}
    corner = max([(-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)], key=lambda at: _score(theta, at))
    at = f"({corner[0]:.3g}, {corner[1]:.3g})" if features == 2 else f"x_1 = {corner[0]:.3g}"
    side = "left" if corner[0] < 0 else "right"
    where = f"{'bottom' if corner[1] < 0 else 'top'} {side} corner" if features == 2 else f"{side} edge"
    work.step(
        "figure",
        right,
        symbol=r"\text{figure}",
        prompt="Which figure shows the model's decision regions?",
        why=f"Figures {' and '.join(sorted([right, flipped]))} show the correct boundary. "
        f"The score is positive at ${at}$, the {where} of each figure, so that side must be shaded.",
        mistakes=mistakes,
        options=list(LETTERS),
        hint="Find where the boundary crosses each axis. Then compute the score of a point off the line to see "
        "which side is class 1.",
    )


TOPIC = Topic(
    "Regression",
    "Logistic regression",
    "Compute a class probability, and find the decision boundary.",
    order=430,
)
FAMILY = Family("Logistic regression", Data, Fields, Options, draw, solve, topic=TOPIC, symbols=MODEL_SYMBOLS)
