"""Some of the plot's own points, circled. The value is the set of their numbers in `among`, which count from 1."""

import math
import re
from fractions import Fraction
from typing import Any

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.tex import value_tex
from autograder.core.formula.values import Number, Value, number_text
from autograder.core.kinds.base import Match, Reading, Syntax
from autograder.core.kinds.drawn.canvas import DrawnKind, axes_of, read_points, write_point
from autograder.core.kinds.picked.sets import SetKind
from autograder.core.kinds.picked.support import SupportKind
from autograder.core.problem.figure import Mark, Points
from autograder.core.problem.model import Step

_SET, _SUPPORT = SetKind(), SupportKind()
_HAS_COORDINATES = re.compile(r"\([^()]*[,;]")


class CircledKind(DrawnKind):
    tool = "circled"
    syntax = Syntax.MEMBERS

    def hint(self, step: Step) -> str:
        return "the points' numbers, with commas between, or their coordinates as (a, b), (c, d)"

    def parse(self, text: str, step: Step) -> Reading:
        if _HAS_COORDINATES.search(plain := normalised(text)):
            rows = frozenset(row for point in read_points(plain, step) for row in _rows_at(point, step))
        else:
            rows, last = _SET.parse(text, step).value, len(step.spec["among"])
            if strays := sorted(rows - set(range(1, last + 1))):
                raise Unreadable(f"There is no point {number_text(strays[0])}. They are numbered from 1 to {last}.")
        return Reading(rows, self.write(rows, step))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        return (_SUPPORT if "optimum" in step.spec else _SET).compare(reading, target, step)

    def write(self, value: Value, step: Step) -> str:
        return _SET.write(value, step)

    def summary(self, value: Value, step: Step) -> str:
        return value_tex(value)

    def to_json(self, value: Value, step: Step) -> Any:
        return _SET.to_json(value, step)

    def slip(self, value: Value, step: Step) -> Value:
        return value - {min(value)} if len(value) > 1 else value ^ {Fraction(1)}

    def marks(self, value: Value, step: Step, legend: str = "") -> list[Mark]:
        places = (step.spec["among"][int(row) - 1] for row in sorted(value))
        return [Points(tuple((x, y) for x, y in places), legend=legend, style="ring")]


def _rows_at(point: tuple[Number, Number], step: Step) -> list[Fraction]:
    """The number of the plot's nearest point, and of any others in the very same place."""
    across, up = axes_of(step)
    apart = [math.hypot((point[0] - x) / across.slack, (point[1] - y) / up.slack) for x, y in step.spec["among"]]
    if min(apart) > 1:
        raise Unreadable(f"The plot has no point at {write_point(point, step)}. Write {CircledKind().hint(step)}.")
    return [Fraction(row) for row, each in enumerate(apart, 1) if each == min(apart)]
