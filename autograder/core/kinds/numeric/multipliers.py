"""An SVM's multipliers, where more than one set of multipliers is optimal.

The step's `optimum` is a tree of `[rows, columns, wanted]`: multipliers are optimal where none is negative, only
the `rows` on the margin have any, and they weight those rows' `columns` to give `wanted`.
"""

from collections.abc import Sequence
from fractions import Fraction

from autograder.core.formula.convex import nearest_to_origin
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.linear_system import Row, combination, inner
from autograder.core.formula.plain import plain
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, SEVERAL_ANSWERS, Box, Match, Reading
from autograder.core.kinds.numeric.vector import VectorKind
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import within

Range = tuple[Fraction, Fraction]
_HALVINGS = 30


def is_reachable(ranges: Sequence[Range], columns: Sequence[Row], wanted: Row) -> bool:
    """Whether some multipliers in these ranges are optimal."""

    def lowest(direction: Row) -> tuple[None, Row]:
        ends = [ends[inner(direction, column) < 0] for ends, column in zip(ranges, columns, strict=True)]
        return None, [a - b for a, b in zip(combination(ends, columns), wanted, strict=True)]

    return not any(nearest_to_origin(lowest, len(wanted))[0])


def _stands_for(typed: Fraction | float, step: Step) -> Range:
    """The keys that a typed number would be right for."""
    ends = []
    for outside in (Fraction(0), 2 * Fraction(typed) + 1):
        inside = Fraction(typed)
        for _ in range(_HALVINGS if typed else 0):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if within(typed, middle, step.tolerance) else (inside, middle)
        ends.append(inside)
    return ends[0], ends[1]


class MultipliersKind(VectorKind):
    by_value = False
    quiz = SEVERAL_ANSWERS

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        match = super().compare(reading, target, step)
        if match.right or len(reading.value) != len(target):
            return match
        rows, columns, wanted = evaluate(step.spec["optimum"])
        if any(alpha < 0 or (alpha and row not in rows) for row, alpha in enumerate(reading.value, 1)):
            return match
        ranges = [_stands_for(reading.value[int(row) - 1], step) for row in rows]
        return RIGHT if is_reachable(ranges, columns, wanted) else match

    def exact(self, step: Step) -> str:
        return plain(step.exact)

    def box(self, step: Step) -> Box:
        return Box("wide")
