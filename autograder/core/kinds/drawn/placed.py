"""Points that are placed anywhere on the plot, in any order. The value is a matrix with a row for each."""

import math
from fractions import Fraction

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.tex import BREAK
from autograder.core.formula.values import Value, shape_of
from autograder.core.kinds.base import WRONG, Match, Reading, Syntax
from autograder.core.kinds.drawn.canvas import (
    DrawnKind,
    axes_of,
    match_share,
    plot_of,
    read_points,
    share_paired,
    write_point,
)
from autograder.core.problem.figure import Mark, Path, Points
from autograder.core.problem.model import Step


class PlacedKind(DrawnKind):
    tool = "placed"
    syntax = Syntax.ROWS

    def hint(self, step: Step) -> str:
        return "the point as (a, b)" if step.spec["count"] == 1 else "the points as (a, b), (c, d), ..., in any order"

    def parse(self, text: str, step: Step) -> Reading:
        points = tuple(read_points(normalised(text), step))
        if not points:
            raise Unreadable(f"It has no point. Write {self.hint(step)}.")
        if len(points) > step.spec["count"]:
            raise Unreadable(f"It has {len(points)} points, and this part asks for {step.spec['count']}.")
        return Reading(points, self.write(points, step))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if (shape_of(target) or ())[1:] != (2,):
            return WRONG
        across, up = axes_of(step)

        def is_near(drawn: Value, key: Value) -> bool:
            return math.hypot((drawn[0] - key[0]) / across.slack, (drawn[1] - key[1]) / up.slack) <= 1

        share = share_paired(reading.value, target, is_near)
        return match_share(share, "a point is misplaced or missing")

    def write(self, value: Value, step: Step) -> str:
        return ", ".join(write_point(point, step) for point in value)

    def summary(self, value: Value, step: Step) -> str:
        return rf",\ {BREAK}".join(write_point(point, step) for point in value)

    def to_json(self, value: Value, step: Step) -> list[list[float]]:
        return [[float(x), float(y)] for x, y in value]

    def slip(self, value: Value, step: Step) -> Value:
        (x, y), *others = value
        return ((x + Fraction(4 * axes_of(step)[0].slack), y), *others)

    def marks(self, value: Value, step: Step, legend: str = "") -> list[Mark]:
        placed = Points(tuple((float(x), float(y)) for x, y in value), legend=legend, style="query")
        if not step.spec.get("joined"):
            return [placed]
        marked = (point for mark in (placed, *plot_of(step).marks) if isinstance(mark, Points) for point in mark.at)
        return [Path(tuple(sorted(marked))), placed]
