"""The statement of `threshold-split`, and the table and figure that end its solution."""

from __future__ import annotations

import math
from fractions import Fraction

from autograder.core.formula.text import literal
from autograder.core.formula.values import Gap, Number
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure, Line, Path, Points
from autograder.families.points import maths, plot_around
from autograder.families.trees.impurity import (
    log_table,
    logarithms,
)
from autograder.families.trees.labels import points_across
from autograder.families.trees.threshold_data import Conventions, Data, ties
from autograder.solver.work import Work

MOST_LISTED = 24
CRITERIA = {
    "gain": ("highest", "information gain"),
    "gini": ("lowest", "weighted Gini impurity"),
    "squared-error": ("lowest", "summed squared error"),
}


def _name(data: Data, feature: int) -> str:
    return "x" if data.features == 1 else f"x_{{{feature}}}"


def set_the_scene(data: Data, conventions: Conventions, work: Work) -> None:
    real = conventions.criterion == "squared-error"
    test = r"$x \le t$" if data.features == 1 else r"$x_j \le t$, on one feature $x_j$"
    work.say(
        data.story or f"The table gives some points, each with a {'real target' if real else 'class'} $y$.",
        f"A tree is to split the points once, by the test {test}. "
        "Those that pass go to the left leaf $L$, and the others to the right leaf $R$.",
    )
    names = [*(f"${_name(data, feature)}$" for feature in range(1, data.features + 1)), "$y$"]
    labels = map(maths, data.targets()) if real else map(literal, data.classes())
    rows = [(*map(maths, point), label) for point, label in zip(data.x, labels, strict=True)]
    work.say(points_across(names, rows))
    work.state("The best split has the {} {}.".format(*CRITERIA[conventions.criterion]))
    work.state(f"A leaf predicts the {'mean target' if real else 'majority class'} of its points.")
    if conventions.criterion == "gain":
        work.state(logarithms(conventions.log_base))
        if data.log_table:
            log_table(len(rows), conventions.log_base, work)
    if not real and any(isinstance(label, Fraction) and label.denominator > 1 for label in data.y):
        work.warn('y looks like real targets but is read as classes. For targets, set criterion = "squared-error".')


def candidates_table(data: Data, merits: dict[int, dict[Gap, Number]], conventions: Conventions) -> Table:
    unit = math.log2(math.e if conventions.log_base == "e" else conventions.log_base)
    splits = [(merit, feature, gap) for feature, gaps in merits.items() for gap, merit in gaps.items()]
    shown = sorted(splits, key=lambda split: -split[0])[:MOST_LISTED]
    rows = tuple(
        (
            rf"${_name(data, feature)} \le {maths(gap.midpoint)[1:]}",
            str(sum(value <= gap.low for value in data.column(feature))),
            str(sum(value > gap.low for value in data.column(feature))),
            f"{abs(float(merit)) / (unit if conventions.criterion == 'gain' else 1.0):.3f}",
            "**best**" if ties(merit, shown[0][0]) else "",
        )
        for merit, feature, gap in sorted(shown, key=lambda split: (split[1], split[2].low))
    )
    measure = CRITERIA[conventions.criterion][1]
    caption = "Every candidate" if len(shown) == len(splits) else f"The best {len(shown)} candidates"
    header = ("Test", "Points left", "Points right", measure[0].upper() + measure[1:], "")
    return Table(header, rows, "lrrrl", f"{caption}, at the midpoint of its gap.")


def fit_figure(data: Data, work: Work) -> Figure:
    points = tuple((float(x), float(y)) for x, y in zip(data.column(1), data.targets(), strict=True))
    cut, left, right = (
        float(work.valid["threshold"][0].midpoint),
        *(float(work.valid[side][0]) for side in ("left", "right")),
    )
    low, high = plot_around(points, []).x_range
    marks = [
        Line(1, 0, -cut, "dashed", "threshold"),
        Path(((low, left), (cut, left)), legend="prediction"),
        Path(((cut, right), (high, right))),
        Points(points),
    ]
    plot = plot_around(points, marks, x_label="$x$", y_label="$y$", equal_scale=False)  # type: ignore[arg-type]
    return Figure((plot,), "The points, and the tree's prediction: a level line on each side of the threshold.")
