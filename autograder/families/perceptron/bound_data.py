"""The data of `mistake-bound`, and how it is drawn."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, Literal

from pydantic import Field, model_validator

from autograder.core.formula.linear_system import inner
from autograder.families.points import Dataset, Sign, Vector
from autograder.families.separator import Separator, widest
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Fields, Lesson, Redraw

MOST_TRIES = 200
LARGEST_BOUND = 250


class Data(Dataset):
    y: list[Sign]
    w: Vector | None = None
    b: Exact | None = None
    question: Literal["bound", "separable"] = "bound"

    @property
    def rows(self) -> list[list[Fraction]]:
        """The points as the perceptron sees them: a bias is the weight of one more feature, which is always 1."""
        return self.x if self.b is None else [[*point, Fraction(1)] for point in self.x]

    @property
    def weights(self) -> list[Fraction] | None:
        return self.w if self.w is None or self.b is None else [*self.w, self.b]

    @model_validator(mode="after")
    def _is_a_separator(self) -> Data:
        self.check_length("w", self.features, "one for each feature")
        if self.w is not None and not any(self.w):
            raise ValueError("w is all zeros, so it gives no line. Change it, or leave it out to use the best one")
        if self.b is not None and self.w is None:
            raise ValueError("b needs a w. For the best separator with a bias, add a feature of 1 to each row of x")
        if self.question == "separable" and len(set(self.y)) < 2:
            raise ValueError("y: there is nothing to separate. Label some points 1 and some -1")
        return self


class Options(Lesson):
    question: Literal["bound", "separable"] = "bound"
    separator: Literal["given", "best"] = "given"
    bias: bool = False
    points: int | None = Field(None, ge=3, le=10)
    goal: Literal["separable", "needs-bias", "inseparable"] | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Options:
        if self.question == "separable" and (self.bias or self.separator == "best" or self.points == 3):
            raise ValueError('question = "separable" needs 4 points or more, and takes no bias or separator')
        if self.goal and self.question != "separable":
            raise ValueError('a goal needs question = "separable"')
        if self.bias and self.separator == "best":
            raise ValueError('the best separator goes through the origin. Remove bias, or set separator = "given"')
        return self


def _points(dice: Dice, count: int, size: int) -> list[list[int]]:
    pool = [[a, b] for a in range(-size, size + 1) for b in range(-size, size + 1) if a or b]
    return dice.sample(pool, count)


def _line(dice: Dice, size: int) -> list[int]:
    return [dice.choice((1, -1)) * dice.integer(1, size) for _ in range(2)]


def _labels(x: list[list[int]], w: list[int], b: int) -> list[int] | None:
    """None where a point is on the line, or the classes are lopsided."""
    scores = [w[0] * point[0] + w[1] * point[1] + b for point in x]
    y = [1 if score > 0 else -1 for score in scores]
    return y if 0 not in scores and min(y.count(1), y.count(-1)) >= max(1, 2 * len(x) // 5) else None


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    if options.question == "separable":
        return Data.model_validate(_draw_of_a_sort(dice, options))
    x = _points(dice, options.points or options.sized(3, 4, 6), options.sized(5, 6, 6))
    w, b = _line(dice, options.sized(2, 4, 5)), dice.choice((-3, -2, -1, 1, 2, 3)) if options.bias else 0
    if (y := _labels(x, w, b)) is None or math.gcd(*w, b) > 1:
        raise Redraw
    data = Data.model_validate({"x": x, "y": y, "w": w, "b": b or None})
    weights = data.weights or []
    if options.separator == "best":
        best = widest(x, y, bias=False)
        assert isinstance(best, Separator)
        # Two points hold the separator, so it is not simply square to the nearest one.
        if sum(map(bool, best.alpha)) < 2 or any(not each or 20 % each.denominator for each in best.w):
            raise Redraw
        data, weights = data.model_copy(update={"w": None}), best.w
    nearest = min(abs(inner(weights, row)) for row in data.rows)
    bound = max(inner(row, row) for row in data.rows) * inner(weights, weights) / nearest**2
    if not 2 < bound <= LARGEST_BOUND or (not options.calculator and bound.denominator > 1):
        raise Redraw
    return data


def _draw_of_a_sort(dice: Dice, options: Options) -> dict[str, Any]:
    """The sort is chosen first, so that each is as likely as the others."""
    sort = options.goal or dice.choice(("separable", "needs-bias", "inseparable"))
    count = options.points or options.sized(5, 6, 8)
    for _ in range(MOST_TRIES):
        x, hidden = _points(dice, count, 6), _line(dice, 4)
        y = _labels(x, hidden, 0 if sort == "separable" else dice.integer(-9, 9))
        trial = _line(dice, 3)
        if y is None or (guesses := _labels(x, trial, 0)) is None:
            continue
        if sort == "inseparable":
            i, j = dice.sample(range(count), 2)
            y[i], y[j] = y[j], y[i]
        # The trial line fails on every sheet, so it says nothing about the answer.
        if not 0 < sum(a != b for a, b in zip(y, guesses, strict=True)) <= count // 2:
            continue
        found = [isinstance(widest(x, y, bias), Separator) for bias in (False, True)]
        if found == [sort == "separable", sort != "inseparable"]:
            return {"x": x, "y": y, "w": trial, "question": "separable"}
    raise Redraw(f"{count} points of the sort {sort}")
