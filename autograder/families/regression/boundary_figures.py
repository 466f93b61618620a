"""Four figures of a logistic classifier's boundary, of which one is right.

They are the right line and a mistaken one, each shaded both ways. So no figure is the odd one out, or the one
that the others most resemble.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import product

from autograder.core.formula.build import any_of
from autograder.core.formula.tree import Like
from autograder.core.problem.figure import Figure, Line, Mark, Plot, Point, Region
from autograder.core.problem.model import Mistake
from autograder.solver.dice import Dice
from autograder.solver.work import Work

SIDES_SWAPPED = Mistake("sides-swapped", "Check which side is class 1: work out the score of a point in the shade.")
AXES_SWAPPED = Mistake("axes-swapped", "The axes are swapped. Match each weight with its own feature.", occasional=True)
INTERCEPT_SIGN = Mistake("intercept-sign", "The intercept changes sign when it crosses the equals sign.")
SLOPE_SIGN = Mistake("slope-sign", "The line tilts the wrong way. Check the signs when you solve for x2.")
HALF_SCORE = Mistake("half-score", "On the boundary it is the probability that is one half, not the score.")

LETTERS = "ABCD"
# Two lines are told apart at a glance where this share of the plot lies between them.
VISIBLE = 0.12

Theta = tuple[float, float, float]


def reach_of(theta: Theta, features: int) -> float:
    """Half the plot's width: enough to show where the line meets the axes, unless that is far away."""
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


def _corners(reach: float) -> list[Point]:
    return [(-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)]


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
        alt = "Four plots, each with a line and one side shaded. " + " ".join(_in_words(*each) for each in shown)
        caption = "In each figure, the shaded side is predicted to be class 1."
        work.say(Figure(panels, alt, caption + " With one feature, height means nothing." * (features == 1)))
    mistakes: dict[Mistake, Like] = {SIDES_SWAPPED: flipped, slip: any_of(*slipped)}
    corner = max(_corners(reach), key=lambda at: _score(theta, at))
    at = f"({corner[0]:.3g}, {corner[1]:.3g})" if features == 2 else f"x_1 = {corner[0]:.3g}"
    work.step(
        "figure",
        right,
        symbol=r"\text{figure}",
        prompt="The figure that shows this classifier",
        why=f"Figures {' and '.join(sorted([right, flipped]))} have the boundary. "
        f"The score is positive at ${at}$, so that side is shaded.",
        mistakes=mistakes,
        options=list(LETTERS),
    )
