"""What the SVM families share: kernels, random layouts, and the steps and drawings that follow from a separator."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from autograder.authoring import Dice, Exact, Expr, Fields, Figure, Hint, Lesson, Like, Line, Mark, Mistake, Number
from autograder.authoring import Plot, Points, Positive, Redraw, Work, any_of, constant, dot, drawings, earlier
from autograder.authoring import equation, exp, feature_names, given, linalg, listing, named, norm, plots, sqrt, tanh
from autograder.authoring import tex, variable, vector, worked

NO_CONSTANT = Mistake("no-constant", "Add the kernel's constant to the dot product before you take the power.", True)
CONSTANT_LAST = Mistake(
    "constant-last", "The constant is inside the brackets, so add it before taking the power.", True
)
NO_POWER = Mistake("no-power", "That is the value inside the brackets. Now raise it to the kernel's degree.", True)
UNSQUARED = Mistake("unsquared-distance", "The exponent uses the squared distance, so do not take a square root.", True)
NO_TWO = Mistake("no-two", "Check the denominator of the exponent: it includes a factor of 2.", True)
BARE_SIGMA = Mistake("unsquared-sigma", "Check the denominator of the exponent: sigma is squared.", True)
DELTA_SIGN = Mistake("delta-sign", "Check the kernel's definition: delta is subtracted, not added.", True)
NO_KAPPA = Mistake("no-kappa", "Multiply the dot product by kappa before you subtract delta.", True)
NO_TANH = Mistake("no-tanh", "That is the value inside the brackets. Now take its hyperbolic tangent.", True)
BIAS_SIGN = Mistake("bias-sign", "Check the sign of the bias. On a margin line, the score equals the label.")
BIAS_SIDE = Mistake("bias-side", "Check the constant term: the bias changes sign when you move it to the other side.")
HALF_MARGIN = Mistake(
    "half-margin", "That is the distance from the boundary to one margin line. Here the margin is the full width."
)
FULL_MARGIN = Mistake(
    "full-margin", "That is the full width. Here the margin is the distance from the boundary to one margin line."
)
NO_ROOT = Mistake("no-root", "You divided by the squared length of w. Take the square root first.", occasional=True)
LENGTH = Mistake("length-of-w", "That is the length of w. The longer w is, the narrower the margin.", occasional=True)
HALF_AS_FAR = Mistake(
    "half-as-far", "Your lines are too close to the boundary. The score should be +1 on one and -1 on the other."
)

DRAWINGS = ("draw.support", "draw.boundary", "draw.margins")
SUPPORT_PROMPT = "List the support vectors by their indices $i$."
HALF_SQUARE = r"\frac{1}{2}\|\mathbf{w}\|^2"
PRODUCT = r"\mathbf{x} \cdot \mathbf{z}"
K = r"K(\mathbf{x}, \mathbf{z})"
Lattice = tuple[int, int]
DIRECTIONS = [(a, b) for a, b in product(range(-3, 4), repeat=2) if math.gcd(a, b) == 1]
WIDTHS = (2, 3, 4, 5, 6, 8, 10)
W = r"\mathbf{w}"
KERNEL_SYMBOLS = {"kernel": "K", "features": "x"}
SEPARATOR_SYMBOLS = {
    "weights": "w",
    "bias": "b",
    "margin": "gamma",
    "multiplier": "alpha",
    "features": "x",
    "label": "y",
}
MARGINS = {
    "full": r"The margin is the distance between the two margin lines, $2/\|\mathbf{w}\|$.",
    "half": r"The margin is the distance from the boundary to one margin line, $1/\|\mathbf{w}\|$.",
}


class Linear(Fields):
    type: Literal["linear"]

    def of(self, x: Like, z: Like) -> Expr:
        return dot(x, z)

    def mistakes(self, x: Like, z: Like) -> dict[Mistake, Like]:
        return {}

    def definition(self) -> str:
        return f"the linear kernel ${K} = {PRODUCT}$"


class Polynomial(Fields):
    type: Literal["polynomial"]
    degree: int = Field(ge=1, le=10)
    c: Exact = Fraction(1)

    def of(self, x: Like, z: Like) -> Expr:
        return (worked(dot(x, z)) + given(self.c) if self.c else worked(dot(x, z))) ** self.degree

    def mistakes(self, x: Like, z: Like) -> dict[Mistake, Like]:
        power = dot(x, z) ** self.degree
        return {NO_CONSTANT: power, CONSTANT_LAST: power + self.c, NO_POWER: dot(x, z) + self.c}

    def definition(self) -> str:
        constant = f" {'+' if self.c > 0 else '-'} {tex.value(abs(self.c))}" if self.c else ""
        return f"the polynomial kernel ${K} = ({PRODUCT}{constant})^{{{self.degree}}}$"


def _squared_distance(x: Like, z: Like) -> Expr:
    difference = constant(x) - z
    return dot(difference, difference)


class Rbf(Fields):
    type: Literal["rbf"]
    sigma: Positive

    def argument(self, x: Like, z: Like) -> Expr:
        symbol = r"\|" + " - ".join(tex.formula(constant(each)) for each in (x, z)) + r"\|^2"
        return -(worked(named(symbol, _squared_distance(x, z))) / worked(2 * given(self.sigma, r"\sigma") ** 2))

    def of(self, x: Like, z: Like) -> Expr:
        return exp(self.argument(x, z))

    def mistakes(self, x: Like, z: Like) -> dict[Mistake, Like]:
        square = _squared_distance(x, z)
        return {
            UNSQUARED: exp(-sqrt(square) / (2 * self.sigma**2)),
            NO_TWO: exp(-square / self.sigma**2),
            BARE_SIGMA: exp(-square / (2 * self.sigma)),
        }

    def definition(self) -> str:
        formula = r"\exp\bigl(-\|\mathbf{x} - \mathbf{z}\|^2 / (2\sigma^2)\bigr)"
        return rf"the RBF kernel ${K} = {formula}$ with $\sigma = {tex.value(self.sigma)}$"


class Sigmoid(Fields):
    type: Literal["sigmoid"]
    kappa: Exact
    delta: Exact = Fraction(0)

    def argument(self, x: Like, z: Like) -> Expr:
        return given(self.kappa, r"\kappa") * worked(dot(x, z)) - given(self.delta, r"\delta")

    def of(self, x: Like, z: Like) -> Expr:
        return tanh(self.argument(x, z))

    def mistakes(self, x: Like, z: Like) -> dict[Mistake, Like]:
        return {
            DELTA_SIGN: tanh(self.kappa * dot(x, z) + self.delta),
            NO_KAPPA: tanh(dot(x, z) - self.delta),
            NO_TANH: self.argument(x, z),
        }

    def definition(self) -> str:
        settings = rf"$\kappa = {tex.value(self.kappa)}$ and $\delta = {tex.value(self.delta)}$"
        return rf"the sigmoid kernel ${K} = \tanh(\kappa\, {PRODUCT} - \delta)$ with {settings}"


def kernel_hint(kernel: Kernel) -> Hint:
    first = "squared distance between" if isinstance(kernel, Rbf) else "dot product of"
    return Hint(f"Start with the {first} the two points, and substitute it into the kernel.")


def _has_a_type(kernel: Any) -> Any:
    types = ("linear", "polynomial", "rbf", "sigmoid")
    if not isinstance(kernel, Fields) and not (isinstance(kernel, dict) and kernel.get("type") in types):
        raise ValueError(f'write a table such as {{ type = "rbf", sigma = 2 }}. The types are {", ".join(types)}')
    return kernel


Kernel = Annotated[Linear | Polynomial | Rbf | Sigmoid, Field(discriminator="type"), BeforeValidator(_has_a_type)]


@dataclass(frozen=True)
class Look:
    """How plain a layout is: the directions that its boundary may face, and the decimals of its numbers."""

    directions: Sequence[Lattice]
    places: int

    @staticmethod
    def of(lesson: Lesson) -> Look:
        level_or_diagonal = [each for each in DIRECTIONS if max(map(abs, each)) == 1]
        slanted = [each for each in DIRECTIONS if each not in level_or_diagonal]
        return Look(lesson.sized(level_or_diagonal, DIRECTIONS, slanted), 3 if lesson.calculator else 2)

    def is_tidy(self, number: Fraction) -> bool:
        return int(10**self.places) % number.denominator == 0


@dataclass(frozen=True)
class Layout(linalg.Separator):
    """Labelled points, with their widest separator."""

    x: list[Lattice]
    y: list[int]


def grid(low: int, high: int) -> list[Lattice]:
    return list(product(range(low, high + 1), range(low, high + 1)))


def _along(direction: Lattice, point: Lattice) -> int:
    return direction[0] * point[0] + direction[1] * point[1]


def hard_margin(
    dice: Dice, positives: Sequence[Lattice], negatives: Sequence[Lattice], count: int, look: Look
) -> Layout:
    """Draw from each pool: a support vector on one margin line, two on the other, and the rest strictly outside.

    The lone one faces a point between the pair, and the pair share its alpha by the lever rule. Every KKT
    condition then holds, and no other alphas give the same `w`.
    """
    normal, width = dice.choice(look.directions), dice.choice(WIDTHS)
    lone_label = dice.choice((1, -1))
    near, far = (positives, negatives) if lone_label > 0 else (negatives, positives)
    length_squared = _along(normal, normal)
    total_alpha = Fraction(2 * length_squared, width**2)
    if not look.is_tidy(total_alpha) or not look.is_tidy(Fraction(2, width)) or not 1 < width**2 / length_squared <= 25:
        raise Redraw

    lone = dice.choice(near)
    level, sideways = _along(normal, lone), (-normal[1], normal[0])
    facing = [point for point in far if _along(normal, point) == level + width]
    place = _along(sideways, lone)
    left = [point for point in facing if _along(sideways, point) < place]
    right = [point for point in facing if _along(sideways, point) > place]
    if not left or not right:
        raise Redraw
    pair = dice.choice(left), dice.choice(right)
    arms = [abs(_along(sideways, point) - place) for point in pair]
    alphas = [total_alpha, *(total_alpha * Fraction(arm, sum(arms)) for arm in reversed(arms))]
    behind = [point for point in near if _along(normal, point) < level]
    beyond = [point for point in far if _along(normal, point) > level + width]
    extra = count // 2 - 1, count - count // 2 - 2
    if not all(map(look.is_tidy, alphas)) or len(behind) < extra[0] or len(beyond) < extra[1]:
        raise Redraw

    rows = list(zip([lone, *pair], [lone_label, -lone_label, -lone_label], alphas, strict=True))
    rows += [(point, lone_label, Fraction(0)) for point in dice.sample(behind, extra[0])]
    rows += [(point, -lone_label, Fraction(0)) for point in dice.sample(beyond, extra[1])]
    x, y, alpha = map(list, zip(*dice.shuffled(rows), strict=True))
    scale = Fraction(-2 * lone_label, width)
    return Layout([scale * each for each in normal], lone_label - scale * level, alpha, x, y)


class Conventions(Fields):
    margin: Literal["full", "half"] = "full"


def boundary_step(w: Expr, b: Expr, work: Work, space: str = "") -> None:
    names = feature_names(len(work.value(w)))
    score = dot(w, named(r"\mathbf{x}", vector(map(variable, names))))
    coordinates = listing([f"${tex.formula(variable(name))}$" for name in names])
    work.step(
        "boundary",
        equation(score + b, 0),
        symbol=r"\text{boundary}",
        prompt=f"Find the equation of the decision boundary{space}"
        + f", writing {coordinates} for the mapped coordinate{'s' * (len(names) > 1)}" * bool(space)
        + ".",
        why="The decision boundary is where the score is zero. Any equivalent equation is correct.",
        mistakes={BIAS_SIDE: equation(score - b, 0)},
        variables=names,
        hint=Hint("The decision boundary is where the score is zero."),
    )


def draw_support(
    sets: Sequence[Like], plot: Plot, points: Sequence[Sequence[Number]], work: Work, space: str = "", **settings: Any
) -> None:
    """Offer the support vectors as a drawing. `sets` are the right ones; the student's own list is right too."""
    if drawings.asked(work, "draw.support"):
        valid = any_of(*sets, *[earlier("support")] * work.asks("support"))
        prompt = f"Circle the support vectors{space}."
        drawings.circled(work, "draw.support", valid, plot, points, prompt=prompt, legend="support vector", **settings)


def support_part(work: Work) -> str:
    """The id of the part in which the student names the support vectors, or "" if there is none."""
    return next((name for name in ("support", "draw.support") if name in work.steps and work.asks(name)), "")


def draw_lines(w: Expr, b: Expr, plot: Plot, work: Work, space: str = "") -> None:
    """Offer the boundary and the margin lines as drawings. They follow from the student's own w and b."""

    def where(score: Like) -> Expr:
        return equation(dot(w, vector(map(variable, ("x1", "x2")))) + b, score)

    if drawings.asked(work, "draw.boundary"):
        drawings.lines(
            work,
            "draw.boundary",
            any_of(where(0), *[earlier("boundary")] * work.asks("boundary")),
            plot,
            prompt=f"Draw the decision boundary{space}.",
            why=f"The boundary is the line on which the score is 0. It is perpendicular to ${W}$.",
            legend="boundary",
            mistakes={BIAS_SIDE: where(2 * b)},
            hint="Find two points at which the score is 0, and draw the line through them.",
        )
    if drawings.asked(work, "draw.margins"):
        drawings.lines(
            work,
            "draw.margins",
            [where(1), where(-1)],
            plot,
            prompt=f"Draw the two margin lines{space}.",
            why="The score is $+1$ on one margin line and $-1$ on the other, so both are parallel to the boundary.",
            legend="margin",
            stroke="dashed",
            mistakes={
                HALF_AS_FAR: [where(Fraction(1, 2)), where(Fraction(-1, 2))],
                BIAS_SIDE: [where(2 * b + 1), where(2 * b - 1)],
            },
            hint="Both lines are parallel to the boundary. Find a point with a score of $+1$, and one with $-1$.",
        )


def drawings_asked(work: Work) -> tuple[str, ...]:
    return tuple(name for name in DRAWINGS if drawings.asked(work, name))


def margin_step(w: Expr, convention: str, work: Work, is_squared: bool = False) -> None:
    """Ask for the margin. With `is_squared`, `w` is the weights' squared length, which is all that a kernel gives."""
    length, square = (sqrt(w), w) if is_squared else (norm(w), dot(w, w))
    top, other, mistake = (2, 1, HALF_MARGIN) if convention == "full" else (1, 2, FULL_MARGIN)
    work.step(
        "margin",
        top / length,
        symbol=r"\gamma",
        prompt=r"Compute the margin $\gamma$.",
        why=r"Each margin line is at a distance of $1/\|\mathbf{w}\|$ from the boundary"
        + (", and the margin spans both sides." if convention == "full" else "."),
        mistakes={mistake: other / length, NO_ROOT: top / square, LENGTH: length},
        hint=Hint(),
    )
    if work.asks("margin"):
        work.state(MARGINS[convention])


def points_plot(
    x: Sequence[Sequence[Number]], y: Sequence[Number], query: Sequence[Number] | None = None, **settings: Any
) -> Plot:
    """The numbered points, marked by label, and any new point."""
    marks = plots.signed_marks(x, y)
    if query is not None:
        marks.append(Points((plots.plane(query),), legend="new point", style="query"))
    return plots.around([*x, *([] if query is None else [query])], marks, **settings)


def figure_of(plot: Plot, alt: str, under: Sequence[Mark] = ()) -> Figure:
    return Figure((replace(plot, marks=(*under, *plot.marks)),), alt)


def margin_marks(w: Sequence[Number], b: Number, support: Sequence[Sequence[Number]]) -> list[Mark]:
    across, up = plots.plane(w)
    return [
        Line(across, up, float(b), legend="boundary"),
        Line(across, up, float(b) - 1, "dashed", legend="margin"),
        Line(across, up, float(b) + 1, "dashed"),
        Points(tuple(map(plots.plane, support)), legend="support vector", style="ring"),
    ]
