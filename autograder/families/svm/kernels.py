"""The kernels: each one's settings, formula and usual mistakes."""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from autograder.core.formula.build import dot, exp, given, named, sqrt, tanh, worked
from autograder.core.formula.tex import value_tex
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.problem.model import Mistake
from autograder.solver.family import Exact, Fields
from autograder.solver.settings import Positive

NO_CONSTANT = Mistake("no-constant", "Add the kernel's constant to the dot product before you take the power.", True)
CONSTANT_LAST = Mistake("constant-last", "The constant is inside the brackets, so it is raised to the power too.", True)
NO_POWER = Mistake("no-power", "That is what is inside the brackets. Now raise it to the kernel's degree.", True)
UNSQUARED = Mistake("unsquared-distance", "The exponent has the squared distance, so take no square root.", True)
NO_TWO = Mistake("no-two", "The squared distance is divided by twice the square of sigma. Check the 2.", True)
BARE_SIGMA = Mistake("unsquared-sigma", "Sigma is squared in the denominator.", True)
DELTA_SIGN = Mistake("delta-sign", "On this sheet delta is subtracted.", True)
NO_KAPPA = Mistake("no-kappa", "Multiply the dot product by kappa before you subtract delta.", True)
NO_TANH = Mistake("no-tanh", "That is the argument. The kernel is its hyperbolic tangent.", True)

PRODUCT = r"\mathbf{x} \cdot \mathbf{z}"
K = r"K(\mathbf{x}, \mathbf{z})"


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
        constant = f" {'+' if self.c > 0 else '-'} {value_tex(abs(self.c))}" if self.c else ""
        return f"the polynomial kernel ${K} = ({PRODUCT}{constant})^{{{self.degree}}}$"


def _squared_distance(x: Like, z: Like) -> Expr:
    difference = call("sub", x, z)
    return dot(difference, difference)


class Rbf(Fields):
    type: Literal["rbf"]
    sigma: Positive

    def argument(self, x: Like, z: Like) -> Expr:
        symbol = r"\|" + " - ".join(each.tree[1] if isinstance(each, Expr) else "" for each in (x, z)) + r"\|^2"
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
        return rf"the RBF kernel ${K} = {formula}$ with $\sigma = {value_tex(self.sigma)}$"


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
        settings = rf"$\kappa = {value_tex(self.kappa)}$ and $\delta = {value_tex(self.delta)}$"
        return rf"the sigmoid kernel ${K} = \tanh(\kappa\, {PRODUCT} - \delta)$ with {settings}"


def _has_a_type(kernel: Any) -> Any:
    types = ("linear", "polynomial", "rbf", "sigmoid")
    if not isinstance(kernel, Fields) and not (isinstance(kernel, dict) and kernel.get("type") in types):
        raise ValueError(f'write a table such as {{ type = "rbf", sigma = 2 }}. The types are {", ".join(types)}')
    return kernel


Kernel = Annotated[Linear | Polynomial | Rbf | Sigmoid, Field(discriminator="type"), BeforeValidator(_has_a_type)]
