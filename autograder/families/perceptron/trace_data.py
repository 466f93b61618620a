"""The data of `perceptron-trace`, and how it is drawn."""

from __future__ import annotations

from fractions import Fraction
from itertools import islice
from typing import Literal

from pydantic import Field, model_validator

from autograder.core.formula.algorithms.perceptron import MAX_PASSES, visits
from autograder.families.points import Dataset, Sign, Vector
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Fields, Lesson, Redraw
from autograder.solver.settings import Positive

MOST_MOVES = 150
UNUSABLE = 1000
# Beyond these a search is slow, and finds a variant for only some of a class.
MOST_MISTAKES = 12
MOST_MISTAKES_A_POINT = 3


class Data(Dataset):
    y: list[Sign]
    w0: Vector | None = None
    b0: Exact = Fraction(0)
    rate: Positive = Fraction(1)
    passes: int | None = Field(None, ge=1, le=MAX_PASSES)

    @model_validator(mode="after")
    def _one_weight_a_feature(self) -> Data:
        self.check_length("w0", self.features, "one for each feature")
        return self


class Conventions(Fields):
    bias: bool = True
    zero_score: Literal["mistake", "positive", "negative"] = "mistake"


class Options(Lesson):
    points: int | None = Field(None, ge=3, le=12)
    features: int = Field(2, ge=2, le=4)
    mistakes: int | None = Field(None, ge=1)
    start: Literal["random", "zero"] = "random"

    @property
    def count(self) -> int:
        return self.points or self.sized(4, 5, 6)

    @model_validator(mode="after")
    def _is_within_reach(self) -> Options:
        most = min(MOST_MISTAKES, MOST_MISTAKES_A_POINT * self.count)
        if self.mistakes and self.mistakes > most:
            raise ValueError(f"a trace on {self.count} points can be drawn with at most {most} mistakes. Ask for fewer")
        return self


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Label points by a hidden line, so that they are separable, and move them until the run has the wanted length."""
    wanted = options.mistakes or dice.integer(*options.sized((2, 3), (3, 5), (6, 8)))
    count = options.count
    size = options.features + conventions.bias
    hidden = [dice.integer(-3, 3) for _ in range(size)]
    start = [dice.integer(-2, 2) if options.start == "random" else 0 for _ in range(size)]
    if not any(hidden[:2]) or (options.start == "random" and not any(start[:2])):
        raise Redraw

    def new_row() -> list[int]:
        return [*(dice.integer(-4, 4) for _ in range(options.features)), 1][:size]

    def labels(rows: list[list[int]]) -> list[int]:
        sides = (sum(a * b for a, b in zip(hidden, row, strict=True)) for row in rows)
        return [(side > 0) - (side < 0) for side in sides]

    rows = [new_row() for _ in range(count)]
    distance = _distance(rows, labels(rows), start, wanted, conventions.zero_score)
    for _ in range(MOST_MOVES):
        if not distance:
            x, bias = [row[: options.features] for row in rows], start[-1] if conventions.bias else 0
            return Data.model_validate({"x": x, "y": labels(rows), "w0": start[: options.features], "b0": bias})
        moved = list(rows)
        moved[dice.integer(0, count - 1)] = new_row()
        if (closer := _distance(moved, labels(moved), start, wanted, conventions.zero_score)) <= distance:
            rows, distance = moved, closer
    raise Redraw(f"exactly {wanted} mistakes on {count} points")


def _distance(rows: list[list[int]], y: list[int], start: list[int], wanted: int, zero_score: str) -> int:
    """How far a dataset is from being fit: 0 where it is."""
    count = len(rows)
    if 0 in y or min(y.count(1), y.count(-1)) < max(1, 2 * count // 5):
        return UNUSABLE
    if len(set(map(tuple, rows))) < count or not all(any(row[:2]) for row in rows):
        return UNUSABLE
    # Updates end by a set pass, so that every student makes about as many visits.
    passes = 2 if wanted <= 5 and wanted <= count else (wanted + 1) // 2 + (count < 5)
    run = list(islice(visits(start, rows, y, 1, zero_score), (passes + 1) * count))
    wrong = [number for number, visit in enumerate(run) if visit.wrong]
    if not wrong:
        return wanted
    too_long, too_short = wrong[-1] >= passes * count, wanted > 2 and wrong[-1] < count
    zeros = any(visit.score == 0 for visit in run[1:]) or not all(any(visit.weights[:2]) for visit in run[wrong[0] :])
    # With one update in the first pass, copying the starting weights into every box would earn half the marks.
    too_quiet = wanted > 2 and (wrong[0] > 1 or sum(number < count for number in wrong) < 2)
    return abs(len(wrong) - wanted) + too_quiet + too_long + too_short + zeros
