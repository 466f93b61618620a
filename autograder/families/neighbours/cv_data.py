"""The data of `knn-cv`, and how it is drawn."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from itertools import product
from typing import Annotated, Literal

from pydantic import Field, model_validator

from autograder.core.errors import InputError
from autograder.families.neighbours import search
from autograder.families.neighbours.folds import doubtful, missed, trials
from autograder.families.neighbours.voting import SHAPES, Labels, Voting
from autograder.families.points import Dataset
from autograder.solver.dice import Dice
from autograder.solver.family import Lesson, Redraw


class Data(Dataset):
    y: Labels
    k: search.Counts
    folds: list[Annotated[list[Annotated[int, Field(strict=True)]], Field(min_length=1)]] | None = None

    @property
    def held_out(self) -> list[list[int]]:
        return self.folds or [[row] for row in range(1, len(self.x) + 1)]

    @model_validator(mode="after")
    def _folds_share_out_the_rows(self) -> Data:
        rows, listed = range(1, len(self.x) + 1), Counter(row for fold in self.held_out for row in fold)
        for faulty, fault in (
            ([row for row in listed if row not in rows], f"is not in x, whose rows count from 1 to {len(rows)}"),
            ([row for row in rows if listed[row] > 1], "is listed twice"),
            ([row for row in rows if not listed[row]], "is in no fold"),
        ):
            if faulty:
                raise ValueError(f"folds: row {faulty[0]} {fault}. Put each row in exactly one fold")
        if len(self.held_out) < 2 or self.folds == []:
            raise ValueError("cross-validation needs at least two folds. With no `folds`, each point is one")
        if max(self.k) > (left := len(rows) - max(map(len, self.held_out))):
            raise ValueError(f"k = {max(self.k)} is more than the {left} points left when a fold is held out. Lower k")
        return self


class Options(Lesson):
    points: int | None = Field(None, ge=5, le=15)
    folds: Annotated[int, Field(ge=2, le=5)] | Literal["leave-one-out"] = 3
    k: search.Counts | None = None
    goal: Literal["overfit"] | None = None


def draw(dice: Dice, options: Options, conventions: Voting) -> Data:
    """Two classes on either side of a line, with some labels swapped so that there are errors to find."""
    counts = options.k or options.sized([1, 3], [1, 3], [1, 3, 5])
    alone = options.folds == "leave-one-out"
    points = options.points or (options.sized(6, 7, 9) if alone else options.sized(6, 9, 12))
    size = points if isinstance(options.folds, str) else options.folds
    folds = [list(range(points * fold // size + 1, points * (fold + 1) // size + 1)) for fold in range(size)]
    search.check_room(counts, points - max(map(len, folds)))
    if options.goal and (len(counts) < 2 or 1 not in counts):
        raise InputError('draw: goal = "overfit" needs k = 1 and a larger k, such as k = [1, 3].')

    x = dice.sample(product(range(10), repeat=2), points)
    across, up = dice.choice([(1, 0), (0, 1), (1, 1), (1, -1)])
    order, first = sorted(x, key=lambda point: across * point[0] + up * point[1]), dice.integer(0, 1)
    swapped = dice.sample(x, 1 + points // 8)
    y = [SHAPES[((2 * order.index(point) < points) + first + (point in swapped)) % 2] for point in x]
    if min(map(y.count, SHAPES[:2])) < points // 3:
        raise Redraw
    held_out = trials(x, y, folds, counts, conventions)
    wrong = {k: missed(held_out, k) for k in counts}
    errors = {k: sum(Fraction(len(wrong[k] & set(fold)), len(fold)) for fold in folds) for k in counts}
    if any(doubtful(held_out, k) for k in counts):
        raise Redraw('no tie that changes a class (an even k needs ties = "nearest")')
    if not all(0 < len(wrong[k]) <= 2 * points // 3 for k in counts):
        raise Redraw("some errors for each k")
    if list(errors.values()).count(min(errors.values())) > 1:
        raise Redraw("one best k")
    if options.goal and errors[1] == min(errors.values()):
        raise Redraw("a larger k that beats k = 1")
    if not alone and sum(not wrong[k] & set(fold) for k in counts for fold in folds) > len(counts) * size // 3:
        raise Redraw("errors in most folds")
    return Data.model_validate({"x": x, "y": y, "k": counts, "folds": None if alone else folds})
