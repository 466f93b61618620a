"""What the SVM families share: kernels, drawn layouts, and the steps that follow from a separator."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from autograder.authoring import Dice, Exact, Expr, Fields, Figure, Hint, Lesson, Like, Line, Mark, Mistake, Number
from autograder.authoring import Points, Positive, Redraw, Work, constant, dot, equation, exp, feature_names, given
from autograder.authoring import linalg, named, norm, plots, sqrt, tanh, tex, variable, vector, worked

NO_CONSTANT = Mistake("no-constant", "Add the kernel's constant to the dot product before you take the power.", True)
CONSTANT_LAST = Mistake("constant-last", "The constant is inside the brackets, so it is raised to the power too.", True)
NO_POWER = Mistake("no-power", "That is what is inside the brackets. Now raise it to the kernel's degree.", True)
UNSQUARED = Mistake("unsquared-distance", "The exponent has the squared distance, so take no square root.", True)
NO_TWO = Mistake("no-two", "The squared distance is divided by twice the square of sigma. Check the 2.", True)
BARE_SIGMA = Mistake("unsquared-sigma", "Sigma is squared in the denominator.", True)
DELTA_SIGN = Mistake("delta-sign", "On this sheet delta is subtracted.", True)
NO_KAPPA = Mistake("no-kappa", "Multiply the dot product by kappa before you subtract delta.", True)
NO_TANH = Mistake("no-tanh", "That is the argument. The kernel is its hyperbolic tangent.", True)
BIAS_SIGN = Mistake("bias-sign", "The sign of b is reversed. On a support vector, w·x + b equals the label.")
BIAS_SIDE = Mistake("bias-side", "Check the constant: the bias changes sign when it crosses the equals sign.")
HALF_MARGIN = Mistake(
    "half-margin", "That reaches from the boundary to one margin line. This sheet asks for the full width."
)
FULL_MARGIN = Mistake(
    "full-margin", "That is the full width. This sheet measures from the boundary to one margin line."
)
NO_ROOT = Mistake("no-root", "You divided by the squared length of w. Take the square root first.", occasional=True)
LENGTH = Mistake("length-of-w", "That is the length of w. The longer w is, the narrower the margin.", occasional=True)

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
    work.step(
        "boundary",
        equation(score + b, 0),
        symbol=r"\text{boundary}",
        prompt=f"The decision boundary{space}, as an equation",
        why="The boundary is where the score is zero. Any multiple of this equation is the same line.",
        mistakes={BIAS_SIDE: equation(score - b, 0)},
        variables=names,
        hint=Hint(),
    )


def margin_step(w: Expr, convention: str, work: Work, is_squared: bool = False) -> None:
    """Ask for the margin. With `is_squared`, `w` is the weights' squared length, which is all that a kernel gives."""
    length, square = (sqrt(w), w) if is_squared else (norm(w), dot(w, w))
    top, other, mistake = (2, 1, HALF_MARGIN) if convention == "full" else (1, 2, FULL_MARGIN)
    work.step(
        "margin",
        top / length,
        symbol=r"\gamma",
        prompt=r"The margin $\gamma$",
        why=r"The score changes by $\|\mathbf{w}\|$ for each unit of distance, and is $\pm 1$ on the margin lines.",
        mistakes={mistake: other / length, NO_ROOT: top / square, LENGTH: length},
        hint=Hint(),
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
    marks = [*under, *plots.signed_marks(x, y)]
    if query is not None:
        marks.append(Points((plots.plane(query),), legend="new point", style="query"))
    return Figure((plots.around([*x, *([] if query is None else [query])], marks),), alt)


def margin_marks(w: Sequence[Number], b: Number, support: Sequence[Sequence[Number]]) -> list[Mark]:
    across, up = plots.plane(w)
    return [
        Line(across, up, float(b), legend="boundary"),
        Line(across, up, float(b) - 1, "dashed", legend="margin"),
        Line(across, up, float(b) + 1, "dashed"),
        Points(tuple(map(plots.plane, support)), legend="support vector", style="ring"),
    ]
