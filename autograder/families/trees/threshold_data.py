"""The data of `threshold-split`: its candidate splits, and how it is drawn."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from pydantic import Field

from autograder.core.formula.algorithms.id3 import TIE, merit
from autograder.core.formula.algorithms.thresholds import split_errors
from autograder.core.formula.values import Gap, Number
from autograder.families.trees.impurity import CLEAR_LEAD, LogBase
from autograder.families.trees.labels import Labelled
from autograder.solver.dice import Dice
from autograder.solver.family import Fields, Lesson, Redraw

# What x is, its least value, the classes from low x to high, and what a real target is.
STORIES = (
    ("A nursery has noted the days $x$ since it sowed each of some trays", 5, "bare patchy green", "height in cm"),
    ("A café has noted the noon temperature $x$ on some days", 8, "quiet steady busy", "number of ices sold"),
    ("A garage has noted the months $x$ in use of some batteries", 20, "good weak flat", "charging time in hours"),
    ("A courier has noted the length $x$ in km of some trips", 2, "early prompt late", "number of stops"),
    ("An orchard has noted the width $x$ in mm of some apples", 55, "juice market export", "price in cents"),
    ("A bakery has noted the minutes $x$ that some loaves baked", 30, "pale golden dark", "crust in mm"),
)


class Data(Labelled):
    log_table: bool | None = None  # the sheet tabulates the logarithms needed


class Conventions(Fields):
    criterion: Literal["gain", "gini", "squared-error"] = "gain"
    log_base: LogBase = 2


class Options(Lesson):
    points: int | None = Field(None, ge=5, le=20)
    classes: int = Field(2, ge=2, le=3)
    features: int = Field(1, ge=1, le=3)


def candidates(data: Data, feature: int, criterion: str) -> dict[Gap, Number]:
    """The merit of each gap between neighbouring values. Higher is better, so errors and impurities are negated."""
    values = data.column(feature)
    if criterion == "squared-error":
        return {gap: -error for gap, error in split_errors(values, data.targets()).items()}
    points = sorted(zip(values, data.classes(), strict=True))
    classes = [label for _, label in points]
    return {
        Gap(low, high): merit([Counter(classes[:cut]), Counter(classes[cut:])], criterion)
        for cut, ((low, _), (high, _)) in enumerate(pairwise(points), 1)
        if low < high
    }


def ties(merit: Number, top: Number) -> bool:
    return merit == top or (isinstance(top, float) and abs(top - merit) <= TIE)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """The label steps up along one feature, with noise. Only an easy table comes sorted."""
    real = conventions.criterion == "squared-error"
    size = options.points or (options.sized(5, 6, 8) if real else options.sized(6, 8, 10))
    scene, lowest, words, target = dice.choice(STORIES)
    names = words.split()[:: 2 if options.classes == 2 else 1]
    columns = [dice.sample(range(lowest, lowest + 2 * size + 8), size) for _ in range(options.features)]
    dice.choice(columns).sort()
    cut = dice.integer(2, size - 2)
    y: list[int | str]
    if real:
        base, step = dice.integer(1, 12), dice.integer(3, 7)
        y = [base + step * (row >= cut) + dice.integer(0, 4) for row in range(size)]
    else:
        y = [dice.choice(names) if dice.integer(0, 2) == 0 else names[-(row >= cut)] for row in range(size)]
        if len(set(y)) < len(names):
            raise Redraw
    order = list(range(size)) if options.difficulty == "easy" else dice.shuffled(range(size))
    story = f"{scene}, and {f'the {target}' if real else 'a class'} $y$ for each."
    data = Data(
        story=story if options.features == 1 else None,
        x=[[Fraction(column[row]) for column in columns] for row in order],
        y=[y[row] for row in order],
        log_table=(not options.calculator and conventions.criterion == "gain") or None,
    )
    _screen(data, conventions.criterion)
    return data


def _screen(data: Data, criterion: str) -> None:
    splits = [
        (merit, gap.low, feature)
        for feature in range(1, data.features + 1)
        for gap, merit in candidates(data, feature, criterion).items()
    ]
    (second, *_), (top, low, feature) = sorted(splits)[-2:]
    sides = [
        Counter(label for value, label in zip(data.column(feature), data.y, strict=True) if (value <= low) == left)
        for left in (True, False)
    ]
    sizes = [side.total() for side in sides]
    if top - second < CLEAR_LEAD or min(sizes) < 2 or all(len(side) == 1 for side in sides):
        raise Redraw
    if criterion != "squared-error":
        winners = [[name for name in side if side[name] == max(side.values())] for side in sides]
        # With equal sides, forgetting to weight them would go unnoticed.
        if sizes[0] == sizes[1] or winners[0] == winners[1] or max(map(len, winners)) > 1:
            raise Redraw
