"""What the regression families share: the linear model, its losses, and their slopes."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.authoring import Expr, Like, Work, dot, given, item, linalg, named, ratio, sign, total, vector, worked


THETA = r"\boldsymbol{\theta}"
MODEL_SYMBOLS = {"weights": "theta", "bias": "theta_0", "features": "x", "label": "y"}


def linear_tex(features: int, point: str = "x") -> str:
    return " + ".join([r"\theta_0", *(rf"\theta_{{{k}}} {point}_{{{k}}}" for k in range(1, features + 1))])


def row_errors(name: str, theta: Expr, x: Sequence[linalg.Row], y: linalg.Row, why: str, work: Work) -> list[Expr]:
    """Each prediction minus its target, as a step that is shown but not asked."""
    differences = [dot(theta, given([1, *point])) - given(target) for point, target in zip(x, y, strict=True)]
    formula = named(r"\hat{\mathbf{y}} - \mathbf{y}", vector(differences))
    column = work.aside(name, formula, symbol=r"\mathbf{e}", why=why)
    return [item(column, row) for row in range(len(x))]


def _scale_tex(top: int, bottom: int, averaged: bool) -> str:
    below = f"{bottom if bottom > 1 else ''}{'n' * averaged}"
    return rf"\frac{{{top}}}{{{below}}}" if below else str(top) if top > 1 else ""


def _scaled(top: int, bottom: int, formula: Expr) -> Expr:
    return ratio(top, bottom) * formula if bottom > 1 else top * formula if top > 1 else formula


@dataclass(frozen=True)
class Loss:
    words: str
    averaged: bool
    halved: bool = False
    squared: bool = True

    def tex(self, error: str, summed: bool = True) -> str:
        """The definition, over all rows or for one."""
        scale = _scale_tex(1, 1 + self.halved, self.averaged and summed)
        size = rf"{error}^2" if self.squared else rf"\left|{error}\right|"
        return rf"{scale}\sum_i {size}" if summed else f"{scale}{size}"

    def of(self, errors: Sequence[Expr]) -> Expr:
        sizes = total(worked(error**2 if self.squared else abs(error)) for error in errors)
        return named(self.tex("e_i"), _scaled(1, (1 + self.halved) * (len(errors) if self.averaged else 1), sizes))

    def slope_tex(self, feature_tex: str, several: bool) -> str:
        scale = _scale_tex(2 if self.squared and not self.halved else 1, 1, self.averaged and several)
        pull = "e_i" if self.squared else r"\operatorname{sign}(e_i)"
        return scale + r"\sum_i " * several + rf"{pull}\,{feature_tex}"

    def slope(
        self, errors: Sequence[Expr], features: Sequence[Like], feature_tex: str, is_numeric: bool = True
    ) -> Expr:
        """The derivative, over the rows given, for the weights that `features` go with."""
        top = 2 if self.squared and not self.halved else 1
        pulls = [error if self.squared else sign(error) for error in errors]
        terms = total(pull * feature for pull, feature in zip(pulls, features, strict=True))
        tex = self.slope_tex(feature_tex, several=len(errors) > 1)
        return named(tex, _scaled(top, len(errors) if self.averaged else 1, worked(terms) if is_numeric else terms))


LOSSES: dict[str, Loss] = {
    "mse": Loss("mean squared error", averaged=True),
    "half-mse": Loss("halved mean squared error", averaged=True, halved=True),
    "sse": Loss("sum of squared errors", averaged=False),
    "half-sse": Loss("halved sum of squared errors", averaged=False, halved=True),
    "mae": Loss("mean absolute error", averaged=True, squared=False),
}
