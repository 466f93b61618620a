"""The perceptron's mistake bound, from a set's radius and margin."""

from __future__ import annotations

from fractions import Fraction

from autograder.core.errors import InputError
from autograder.core.formula.build import (
    any_of,
    dot,
    given,
    largest,
    named,
    norm,
    result_of,
    smallest,
    sqrt,
    vector,
    worked,
)
from autograder.core.formula.linear_system import inner
from autograder.core.formula.tex import value_tex
from autograder.core.formula.tree import Expr, Like
from autograder.core.problem.figure import Circle, Figure, Line, Mark
from autograder.core.problem.model import Mistake
from autograder.families.equations import MOST_EQUATIONS_SHOWN, equations_text, shortest_solution, weight_names
from autograder.families.perceptron.bound_data import Data, Options, draw
from autograder.families.perceptron.separability import separability_steps
from autograder.families.points import (
    plane,
    plot_around,
    point_numbers,
    point_symbol,
    points_table,
    signed_column,
    signed_marks,
)
from autograder.families.separator import Overlap, widest
from autograder.solver.family import Family, Fields
from autograder.solver.work import Work

SQUARED_RADIUS = Mistake("squared-radius", "That is the squared length of the farthest point. Take its root.")
NO_ONE = Mistake("no-bias-feature", "The bias adds a feature of 1 to every point, and it counts in the length.")
UNNORMALISED = Mistake("unnormalised", "A score is not yet a distance: it grows with the length of w.", True)
NO_ROOT = Mistake("no-root", "You divided by the squared length of w. Take the square root first.", True)
FULL_WIDTH = Mistake(
    "full-width", "This margin reaches from the separator to the nearest point, on one side only.", True
)
FARTHEST = Mistake("farthest", "A set's margin is that of its nearest point, not its farthest.", True)
UNSQUARED = Mistake("unsquared", "The bound is the square of that ratio.")
INVERTED = Mistake("inverted", "The ratio is upside down: a wider margin should mean fewer mistakes.", True)
REVERSED = Mistake("reversed-w", "w points towards the positive class. Check a positive point's score.")
UNIT = Mistake("unit-w", "The direction is right. Scale w so that the nearest points score +1 or -1.", True)

W = r"\mathbf{w}"
ORIGIN = [Fraction(0), Fraction(0)]


def ask(data: Data, conventions: Fields) -> list[str]:
    return ["*"] if data.question == "separable" else ["radius", "w", "margin.1", "margin", "bound"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    _introduce(data, work)
    points = [given(point, point_symbol(row)) for row, point in enumerate(data.rows)]
    radius = _radius(data, points, work)
    if data.question == "separable":
        separability_steps(data, work)
        return

    w = _best(data, work) if data.weights is None else _given(data, data.weights, work)
    scores = [abs(dot(w, point)) for point in points]
    distances = [
        work.step(
            f"margin.{number}",
            worked(score) / norm(w),
            symbol=rf"\gamma_{{{number}}}",
            prompt=rf"$\gamma_{{{number}}}$, the margin of point {number}",
            why="A point's margin is its distance from the separator." if number == 1 else "",
            mistakes={UNNORMALISED: score, NO_ROOT: score / dot(w, w)},
        )
        for number, score in enumerate(scores, 1)
    ]
    least = named(r"\min_i \gamma_i", smallest(distances))
    margin = work.step(
        "margin",
        any_of(least, 1 / norm(w)) if data.weights is None else least,
        symbol=r"\gamma",
        prompt=r"$\gamma$, the margin of the whole set",
        why="The set's margin is that of its nearest point.",
        mistakes={
            UNNORMALISED: smallest(scores),
            NO_ROOT: smallest(scores) / dot(w, w),
            FULL_WIDTH: 2 * least,
            FARTHEST: largest(distances),
        },
        weight=2,
    )
    work.step(
        "bound",
        (radius / margin) ** 2,
        symbol=r"k_{\max}",
        prompt=r"The mistake bound that $R$ and $\gamma$ give, not rounded to a whole number",
        why=r"Starting from zero weights, the perceptron makes at most this many mistakes, in any order of the points.",
        mistakes={UNSQUARED: radius / margin, INVERTED: (margin / radius) ** 2},
        weight=2,
    )
    if data.features == 2:
        _explain(data, work.value(w), float(work.value(radius)), float(work.value(margin)), work)


def _introduce(data: Data, work: Work) -> None:
    if data.question == "separable":
        work.say("The perceptron converges only on a linearly separable set. Decide whether the set below is one.")
    else:
        work.say("Bound the number of mistakes that the perceptron can make on the points below.")
        work.state("A margin is a distance from the separator, measured on one side.")
    if data.w is not None:
        role = "A first attempt at a separator is" if data.question == "separable" else "Use the separator"
        work.say(f"{role} ${W} = {value_tex(data.w)}$" + ("." if data.b is None else f", $b = {value_tex(data.b)}$."))
    elif data.question == "bound":
        work.say(rf"Use the separator ${W} \cdot \mathbf{{x}} = 0$ through the origin that has the largest margin.")
    if data.b is not None:
        work.state(f"Fold the bias in: append 1 to every point and $b$ to ${W}$, and measure all lengths after that.")
    work.say(points_table(data.x, signed_column(data.y)))
    if data.features == 2:
        plot = plot_around([*data.x, ORIGIN], signed_marks(data.x, data.y))
        work.say(Figure((plot,), "The table's points on a grid, marked by label."))


def _radius(data: Data, points: list[Expr], work: Work) -> Expr:
    square = largest(result_of(dot(point, point)) for point in points)
    mistakes: dict[Mistake, Like] = {SQUARED_RADIUS: square}
    if data.b is not None:
        mistakes[NO_ONE] = sqrt(square - 1)
    return work.step(
        "radius",
        named(r"\max_i \|\mathbf{x}^{(i)}\|", sqrt(square)),
        symbol="R",
        prompt="$R$, the radius of the smallest ball about the origin that holds every point",
        why="Compare the points' squared lengths, and take the root of the largest.",
        mistakes=mistakes,
        weight=2,
    )


def _best(data: Data, work: Work) -> Expr:
    best = widest(data.x, data.y, bias=False)
    if isinstance(best, Overlap):
        raise InputError(
            "data: the points are not linearly separable through the origin, so there is no margin and no bound "
            f"(see {point_numbers(best.points)}). "
            'Give w and b, or set question = "separable".'
        )
    nearest = [row for row, alpha in enumerate(best.alpha, 1) if alpha]
    equations = [
        [*(label * entry for entry in point), Fraction(1)]
        for point, label, alpha in zip(data.x, data.y, best.alpha, strict=True)
        if alpha
    ]
    solving = "."
    if len(equations) <= MOST_EQUATIONS_SHOWN:
        solving = f": {equations_text(equations, weight_names(data.features))}. {shortest_solution(equations)}"
    return work.step(
        "w",
        given(best.w),
        symbol=W,
        prompt=rf"The best separator's ${W}$, scaled so that the smallest $y\,{W} \cdot \mathbf{{x}}$ is 1",
        why=rf"Reflect the negative points through the origin: ${W}$ points at the nearest spot of the convex hull "
        rf"of them all. It is the shortest solution of $y\,{W} \cdot \mathbf{{x}} = 1$ at "
        f"{point_numbers(nearest)}{solving}",
        mistakes={REVERSED: -vector(best.w), UNIT: vector(best.w) / norm(best.w)},
        weight=2,
        rescale=UNIT.feedback,
    )


def _given(data: Data, weights: list[Fraction], work: Work) -> Expr:
    margins = [label * inner(weights, row) for row, label in zip(data.rows, data.y, strict=True)]
    if 0 in margins:
        raise InputError(
            f"data.w: point {margins.index(Fraction(0)) + 1} lies on the line, so w does not separate the points: "
            "the margin is 0 and there is no bound. Change w, or leave it out to use the best separator."
        )
    wrong = [row for row, margin in enumerate(margins, 1) if margin < 0]
    if len(wrong) == len(margins):
        work.warn(
            "The separator is reversed: it misclassifies every point. Change the sign of "
            f"{'w' if data.b is None else 'w and b'}; the margin and the bound stay the same."
        )
    elif wrong:
        work.warn(
            f"w does not separate the points: it misclassifies {point_numbers(wrong)}. "
            "The key uses plain distances, but the bound does not hold."
        )
    return given(weights, W)


def _explain(data: Data, w: list[Fraction], radius: float, margin: float, work: Work) -> None:
    across, up = plane(w)
    marks: list[Mark] = [Line(across, up, float(data.b or 0), legend="separator")]
    corners = [*data.x, ORIGIN]
    # With a bias, the radius and the margin are lengths in three dimensions.
    if data.b is None:
        reach = margin * float(work.value(norm(w)))
        marks += [Line(across, up, reach, "dashed", "margin"), Line(across, up, -reach, "dashed")]
        marks.append(Circle((0.0, 0.0), radius, "dotted", "radius $R$"))
        corners = [[Fraction(side * radius)] * 2 for side in (1, -1)]
    plot = plot_around(corners, [*marks, *signed_marks(data.x, data.y)])
    work.explain(
        Figure((plot,), "The points and the separator" + ", with the margin and the radius" * (data.b is None))
    )


FAMILY = Family("The perceptron's mistake bound", Data, Fields, Options, draw, solve, ask)
