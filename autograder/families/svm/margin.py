"""What follows from a separator's `w` and `b`: its boundary, its margin and their picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from autograder.core.formula.build import dot, equation, named, norm, sqrt, variable, vector
from autograder.core.formula.tree import Expr
from autograder.core.formula.values import Number
from autograder.core.problem.figure import Figure, Line, Mark, Points
from autograder.core.problem.model import Mistake
from autograder.families.points import feature_names, plane, plot_around, signed_marks
from autograder.solver.family import Fields
from autograder.solver.work import Work

BIAS_SIGN = Mistake("bias-sign", "The sign of b is reversed. On a support vector, w·x + b equals the label.")
BIAS_SIDE = Mistake("bias-side", "Check the constant: the bias changes sign when it crosses the equals sign.")
HALF_MARGIN = Mistake(
    "half-margin", "That reaches from the boundary to one margin line. This sheet asks for the full width."
)
FULL_MARGIN = Mistake(
    "full-margin", "That is the full width. This sheet measures from the boundary to one margin line."
)
NO_ROOT = Mistake("no-root", "You divided by the squared length of w. Take the square root first.", occasional=True)

W = r"\mathbf{w}"
MARGINS = {
    "full": r"The margin is the distance between the two margin lines, $2/\|\mathbf{w}\|$.",
    "half": r"The margin is the distance from the boundary to one margin line, $1/\|\mathbf{w}\|$.",
}


class Conventions(Fields):
    margin: Literal["full", "half"] = "full"


def boundary_step(w: Expr, b: Expr, work: Work, space: str = "") -> None:
    names = feature_names(len(work.value(w)))
    score = dot(w, named(r"\mathbf{x}", vector(map(variable, names))))
    work.step(
        "boundary",
        equation(score + b, 0),
        symbol=r"\text{boundary}",
        prompt=f"The decision boundary{space}, as an equation",
        why="The boundary is where the score is zero. Any multiple of this equation is the same line.",
        mistakes={BIAS_SIDE: equation(score - b, 0)},
        variables=names,
    )


def margin_step(w: Expr, convention: str, work: Work, is_squared: bool = False) -> None:
    """With `is_squared`, `w` is the squared length of the weights, which is all that a kernel gives."""
    length, square = (sqrt(w), w) if is_squared else (norm(w), dot(w, w))
    top, other, mistake = (2, 1, HALF_MARGIN) if convention == "full" else (1, 2, FULL_MARGIN)
    work.step(
        "margin",
        top / length,
        symbol=r"\rho",
        prompt=r"The margin $\rho$",
        why=r"The score changes by $\|\mathbf{w}\|$ for each unit of distance, and is $\pm 1$ on the margin lines.",
        mistakes={mistake: other / length, NO_ROOT: top / square},
    )
    if work.asks("margin"):
        work.state(MARGINS[convention])


def scatter(
    x: Sequence[Sequence[Number]],
    y: Sequence[Number],
    query: Sequence[Number] | None,
    alt: str,
    under: Sequence[Mark] = (),
) -> Figure:
    marks = [*under, *signed_marks(x, y)]
    if query is not None:
        marks.append(Points((plane(query),), legend="new point", style="query"))
    return Figure((plot_around([*x, *([] if query is None else [query])], marks),), alt)


def margin_marks(w: Sequence[Number], b: Number, support: Sequence[Sequence[Number]]) -> list[Mark]:
    across, up = plane(w)
    return [
        Line(across, up, float(b), legend="boundary"),
        Line(across, up, float(b) - 1, "dashed", legend="margin"),
        Line(across, up, float(b) + 1, "dashed"),
        Points(tuple(map(plane, support)), legend="support vector", style="ring"),
    ]
