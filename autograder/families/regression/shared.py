"""What the regression families share: the linear model, its losses, their slopes, and a step of descent."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from autograder.authoring import Cell, Expr, Hint, Like, Mistake, Number, Work, decimal_text, dot, given, item, linalg
from autograder.authoring import named, ratio, sign, total, vector, worked

NOT_AVERAGED = Mistake("not-averaged", "This loss is a mean, so divide the sum by the number of examples.")
AVERAGED = Mistake("averaged", "You divided by the number of examples, but this loss is a sum.")
ASCENT = Mistake("ascent", "You added the gradient, which points uphill. Gradient descent subtracts it.")
NO_RATE = Mistake("no-rate", "Multiply the gradient by the learning rate before you subtract it.")

THETA = r"\boldsymbol{\theta}"
MODEL_SYMBOLS = {"weights": "theta", "bias": "theta_0", "features": "x", "label": "y"}


def linear_tex(features: int, point: str = "x") -> str:
    return " + ".join([r"\theta_0", *(rf"\theta_{{{k}}} {point}_{{{k}}}" for k in range(1, features + 1))])


def row_errors(
    name: str, theta: Expr, x: Sequence[linalg.Row], y: linalg.Row, why: str, work: Work, intercept: bool = True
) -> list[Expr]:
    """Each prediction minus its target, as a step that is shown but not asked."""
    differences = [
        dot(theta, given([*[1] * intercept, *point])) - given(target) for point, target in zip(x, y, strict=True)
    ]
    formula = named(r"\hat{\mathbf{y}} - \mathbf{y}", vector(differences))
    column = work.aside(name, formula, symbol=r"\mathbf{e}", why=why)
    return [item(column, row) for row in range(len(x))]


def trace_cell(number: int, column: str, steps: int, example: int | None) -> Cell:
    """A place in the trace of a descent. A single step has no instruction, so that it is set as plain parts."""
    instruction = "For each step, compute the gradient at the current parameters, and then update the parameters."
    shown = (("Example $i$", str(example)),) if example else ()
    return Cell("Gradient descent", "Step", str(number), column, instruction * (steps > 1), shown)


def update_step(
    number: int, theta: Expr, gradient: Expr, step_size: Fraction, cell: Cell, work: Work, from_zero: bool = True
) -> Expr:
    rate = given(step_size, r"\eta")
    return work.step(
        f"theta.{number}",
        theta - rate * gradient,
        symbol=f"{THETA}^{{({number})}}",
        from_zero=from_zero,
        prompt=f"Compute the updated parameters ${THETA}^{{({number})}}$.",
        why="The gradient points uphill, so we step in the opposite direction.",
        mistakes={ASCENT: theta + rate * gradient, NO_RATE: theta - gradient},
        hint=Hint(),
        cell=cell,
    )


def report_a_rise(losses: list[Number], meant: bool, work: Work) -> None:
    """Point out a loss that rises, and warn its author unless that is `meant`."""
    for before, after in pairwise(losses):
        if after > before:
            rise = f"from {decimal_text(before, 3)} to {decimal_text(after, 3)}"
            work.explain(f"Notice that the loss rises {rise}: the learning rate is so large that the step overshoots.")
            if not meant:
                work.warn(
                    f"The loss rises, {rise}: the step overshoots. A smaller rate would descend. "
                    "If that is the lesson, set overshoots = true under [data]."
                )
            return
    if meant:
        work.warn("overshoots is true, but the loss does not rise. Raise the rate, or remove overshoots.")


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
