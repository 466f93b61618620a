"""The data of `tree-regions`: points in the plane and a tree's shape, and how they are drawn."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from statistics import mean, multimode
from typing import Any, Literal

from pydantic import Field, model_validator

from autograder.core.formula.algorithms.thresholds import least, running_errors, split_errors
from autograder.core.formula.values import Gap
from autograder.families.points import Vector
from autograder.families.trees.labels import Labelled
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Fields, Lesson, Redraw

Task = Literal["classification", "regression"]
LEAVES = (1, 2, 3)
MOST_CLASSES = 6
SIDE = 14
STORIES = (
    ("A forester has mapped some trees by species.", "ash elm oak"),
    ("A diver has mapped where she saw three kinds of fish.", "cod eel ray"),
    ("A geologist has mapped the ground found at some boreholes.", "clay peat sand"),
    ("A farmer has mapped the crop that grew best at some test plots.", "oats rye wheat"),
    ("A ranger has mapped some nests by the bird that built them.", "jay owl wren"),
)
MEASURES = ("depth of the snow in cm", "rainfall in mm", "yield in kg", "wind speed in knots")


class Data(Labelled):
    """The root tests feature `first` against α. Its `branch` child tests feature `second` against β."""

    task: Task | None = None
    first: Literal[1, 2] = 1
    second: Literal[1, 2] | None = None  # the other feature, where it is not set
    branch: Literal["left", "right"] = "right"
    alpha: Exact | None = None
    beta: Exact | None = None
    query: Vector | None = None

    @model_validator(mode="after")
    def _is_in_the_plane(self) -> Any:
        if self.features != 2:
            raise ValueError(f"each row of x needs 2 numbers, to be plotted, but has {self.features}")
        self.check_length("query", 2, "one for each feature")
        if (self.alpha is None) != (self.beta is None):
            raise ValueError("give both alpha and beta, or leave both for the student to find")
        if not self.is_real and not 2 <= len(set(self.classes())) <= MOST_CLASSES:
            raise ValueError(f'y needs 2 to {MOST_CLASSES} classes. For real targets, set task = "regression"')
        return self

    @property
    def is_real(self) -> bool:
        """Unless `task` says, numbers are targets where they could not be the classes of three leaves."""
        if self.task is not None or any(isinstance(label, str) for label in self.y):
            return self.task == "regression"
        return len(set(self.y)) > len(LEAVES) or any(label.denominator > 1 for label in self.y)

    @property
    def inner(self) -> int:
        return self.second or 3 - self.first

    def labels(self) -> list[Any]:
        return self.targets() if self.is_real else self.classes()

    def error_at(self, alpha: Fraction) -> Fraction | None:
        """The least training error with this α; None where a leaf would be empty."""
        labels, values = self.labels(), self.column(self.inner)
        deeper = [(value <= alpha) == (self.branch == "left") for value in self.column(self.first)]
        rows = [row for row, goes_on in enumerate(deeper) if goes_on]
        alone = running_errors(label for label, goes_on in zip(labels, deeper, strict=True) if not goes_on)
        errors = split_errors([values[row] for row in rows], [labels[row] for row in rows])
        return alone[-1] + min(errors.values()) if alone and errors else None

    def root_errors(self) -> dict[Gap, Fraction]:
        gaps = (Gap(low, high) for low, high in pairwise(sorted(set(self.column(self.first)))))
        return {gap: error for gap in gaps if (error := self.error_at(Fraction(gap.low))) is not None}

    def best_predictions(self, query: Vector) -> set[Any]:
        """What the trees of least error predict, wherever in their gaps the thresholds lie."""
        roots, inners, labels = self.column(self.first), self.column(self.inner), self.labels()
        at_root, at_inner = query[self.first - 1], query[self.inner - 1]
        found: set[Any] = set()
        for alpha in _either_side(least(self.root_errors()), at_root):
            rows = [row for row, value in enumerate(roots) if (value <= alpha) == (at_root <= alpha)]
            leaves = [rows]
            if (at_root <= alpha) == (self.branch == "left"):
                gaps = least(split_errors([inners[row] for row in rows], [labels[row] for row in rows]))
                betas = _either_side(gaps, at_inner)
                leaves = [[row for row in rows if (inners[row] <= beta) == (at_inner <= beta)] for beta in betas]
            for leaf in leaves:
                held = [labels[row] for row in leaf]
                found.update([mean(held)] if self.is_real else multimode(held))
        return found


def _either_side(gaps: list[Gap], value: Fraction) -> list[Fraction]:
    """A threshold from each gap, and from a gap that holds `value` one that sends it each way."""
    return [Fraction(gap.low) for gap in gaps] + [value for gap in gaps if gap.low < value < gap.high]


class Options(Lesson):
    task: Task = "classification"
    points: int | None = Field(None, ge=9, le=30)
    thresholds: Literal["find", "given"] | None = None  # found for classes and given for targets, where not set


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Choose the regions first, then fill them. A hard problem has one point of the wrong class."""
    real = options.task == "regression"
    given = options.thresholds == "given" or (real and options.thresholds is None)
    size = options.points or (options.sized(9, 10, 14) if real else options.sized(9, 12, 16))
    first: Literal[1, 2] = dice.choice((1, 2))
    branch: Literal["left", "right"] = dice.choice(("left", "right"))
    alpha, beta = dice.sample(range(4, SIDE - 3), 2)
    below, above = range(1, alpha), range(alpha + 1, SIDE)
    alone, deeper = (above, below) if branch == "left" else (below, above)
    boxes = [(alone, range(1, SIDE)), (deeper, range(1, beta)), (deeper, range(beta + 1, SIDE))]
    leaves = dice.shuffled([0, 1, 2] * 3 + [dice.integer(0, 2) for _ in range(size - 9)])
    points: list[tuple[int, int]] = []
    for leaf in leaves:
        # Points keep apart, so that each has room for its label.
        tries = ((dice.choice(boxes[leaf][0]), dice.choice(boxes[leaf][1])) for _ in range(20))
        point = next((at for at in tries if all(abs(at[0] - a) + abs(at[1] - b) > 1 for a, b in points)), None)
        if point is None:
            raise Redraw
        points.append(point)

    y: list[Any]
    if real:
        story = f"A survey has measured the {dice.choice(MEASURES)}, $y$, at some places."
        y = _targets(dice, leaves, whole_means=not options.calculator or options.difficulty == "easy")
    else:
        story, words = dice.choice(STORIES)
        names = dice.shuffled(words.split())
        y = [names[leaf] for leaf in leaves]
        if options.difficulty == "hard":
            y[0] = names[leaves[0] - dice.integer(1, 2)]
    return Data(
        story=story,
        task=options.task,
        x=[list(map(Fraction, point if first == 1 else point[::-1])) for point in points],
        y=y,
        first=first,
        branch=branch,
        alpha=Fraction(alpha) if given else None,
        beta=Fraction(beta) if given else None,
    )


def _targets(dice: Dice, leaves: list[int], whole_means: bool) -> list[int]:
    """The leaves' levels are far enough apart for the regions to show in the plot."""
    base = dice.integer(3, 12)
    levels = dice.shuffled([base, base + dice.integer(8, 12), base + dice.integer(20, 25)])
    y = [levels[leaf] + dice.integer(-2, 2) for leaf in leaves]
    if whole_means:
        for leaf in range(3):
            rows = [row for row, each in enumerate(leaves) if each == leaf]
            for row in rows[: sum(y[row] for row in rows) % len(rows)]:
                y[row] -= 1
    return y
