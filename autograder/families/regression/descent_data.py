"""The data of a gradient-descent problem, and how it is drawn."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from pydantic import Field, model_validator

from autograder.families.points import Dataset, Vector
from autograder.families.regression.loss import LOSSES, LossName
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Fields, Lesson, Redraw
from autograder.solver.settings import Positive

LARGEST_LOSS = 5000


class Data(Dataset):
    y: list[Exact]
    theta: Vector
    rate: Positive
    steps: int = Field(1, ge=1, le=20)
    overshoots: bool | None = None  # the loss is meant to rise

    @model_validator(mode="after")
    def _intercept_and_weights(self) -> Data:
        self.check_length("theta", self.features + 1, "the intercept, then one for each feature")
        return self


class Conventions(Fields):
    loss: LossName = "mse"
    mode: Literal["batch", "stochastic"] = "batch"
    rate_symbol: Literal["eta", "alpha", "gamma"] = "eta"


class Options(Lesson):
    rows: int | None = Field(None, ge=2, le=10)
    features: int | None = Field(None, ge=1, le=4)
    steps: int | None = Field(None, ge=1, le=5)
    goal: Literal["diverge"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Targets lie near a hidden plane, so that the fit is worth making."""
    rows, features = options.rows or options.sized(3, 4, 5), options.features or options.sized(1, 2, 2)
    steps = options.steps or (options.sized(1, 1, 2) if options.calculator else 1)
    hidden = [dice.integer(-2, 3) for _ in range(features + 1)]
    reach = (3 if features > 1 else max(5, rows // 2)) if options.calculator else max(3 - (features > 1), rows // 2)
    x = [[dice.integer(-reach, reach) for _ in range(features)] for _ in range(rows)]
    y = [_predicted(hidden, point) + dice.integer(-2, 2) for point in x]
    theta = [dice.integer(-2, 2) for _ in hidden]
    errors = [_predicted(theta, point) - target for point, target in zip(x, y, strict=True)]
    if len(set(map(tuple, x))) < len(x) or any(len(set(column)) < 2 for column in zip(*x, strict=True)):
        raise Redraw
    if 0 in errors or max(map(abs, errors)) > 9 or not any(theta):
        raise Redraw
    rate = Fraction(dice.choice(_rates(options, conventions, rows, steps)))
    if options.goal or not options.calculator:
        _screen(x, y, theta, rate, steps, options, conventions)
    overshoots = True if options.goal else None
    return Data.model_validate({"x": x, "y": y, "theta": theta, "rate": rate, "steps": steps, "overshoots": overshoots})


def _predicted(theta: Sequence[int], point: Sequence[int]) -> int:
    return sum(a * b for a, b in zip(theta, [1, *point], strict=True))


def _rates(options: Options, conventions: Conventions, rows: int, steps: int) -> list[str]:
    loss = LOSSES[conventions.loss]
    averaged = loss.averaged and conventions.mode == "batch"
    if options.goal:
        return (
            ["1", "2", "3"] if not loss.squared else ["0.3", "0.4", "0.5", "1"] if averaged else ["0.1", "0.2", "0.5"]
        )
    if not options.calculator:
        # A rate that cancels the mean's division keeps the parameters in tenths.
        cancelling = [str(Fraction(rows, 20 if loss.squared and not loss.halved else 10))] * 2
        return ["0.1", *cancelling] if averaged else ["0.05", "0.1", "0.25"]
    gentle = not loss.averaged or steps > 1
    return ["0.01", "0.02", "0.05", "0.1"] if gentle else ["0.05", "0.1", "0.1", "0.2"]


def _screen(
    x: list[list[int]], y: list[int], start: list[int], rate: Fraction, steps: int, options: Options, rules: Conventions
) -> None:
    """Run the descent in floats, which turns most unfit draws away far sooner than solving them would."""
    loss, rows = LOSSES[rules.loss], [[1, *point] for point in x]
    theta, losses = list(map(float, start)), []
    for step in range(steps + 1):
        errors = [
            sum(a * b for a, b in zip(theta, row, strict=True)) - target for row, target in zip(rows, y, strict=True)
        ]
        size = sum(error * error if loss.squared else abs(error) for error in errors)
        losses.append(size / (1 + loss.halved) / (len(rows) if loss.averaged else 1))
        if not options.calculator and not all(abs(10 * each - round(10 * each)) < 1e-9 for each in theta):
            raise Redraw("parameters that stay in tenths")
        used = [step % len(rows)] if rules.mode == "stochastic" else range(len(rows))
        pulls = [(2 - loss.halved) * error if loss.squared else (error > 0) - (error < 0) for error in errors]
        stride = float(rate) / (len(used) if loss.averaged else 1)
        theta = [each - stride * sum(pulls[i] * rows[i][j] for i in used) for j, each in enumerate(theta)]
    if options.goal and not all(1.2 * a < b < LARGEST_LOSS for a, b in pairwise(losses)):
        raise Redraw(f"a loss that rises at every step and stays under {LARGEST_LOSS}")
    if not options.goal and not all(b < a for a, b in pairwise(losses)):
        raise Redraw("steps that lower the loss")
