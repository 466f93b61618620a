"""A step curve: a height for each stretch of the horizontal axis. The value is a vector of cases (see cases.py)."""

import re
from fractions import Fraction
from itertools import pairwise

from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.tex import BREAK
from autograder.core.formula.values import Number, Value
from autograder.core.kinds.base import WRONG, Control, Match, Reading, Syntax
from autograder.core.kinds.drawn.canvas import DrawnKind, axes_of, match_share, plot_of, read_number
from autograder.core.kinds.drawn.cases import OPEN, applying, are_cases, on_plot, read_cases, share_alike, write_cases
from autograder.core.kinds.numeric.shared import is_number
from autograder.core.problem.figure import Mark, Path, Points
from autograder.core.problem.model import Step

_NAMED = re.compile(r"^[^=0-9]*= ?")  # as in "y = 3"


class StepsKind(DrawnKind):
    tool = "steps"
    syntax = Syntax.BLOCK

    def hint(self, step: Step) -> str:
        x = _names(step)[0]
        return f"the steps from left to right, as in h1 if {x} <= a; h2 if {x} <= b; h3 otherwise"

    def parse(self, text: str, step: Step) -> Reading:
        def height(typed: str) -> Number:
            return read_number(_NAMED.sub("", normalised(typed)), step)

        cases = read_cases(text, step, _names(step), height, self.hint(step))
        return Reading(cases, self.write(cases, step))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if not are_cases(target) or not all(is_number(case[4]) for case in target):
            return WRONG
        slack = axes_of(step)[1].slack
        share = share_alike(
            _carried_on(reading.value, step), target, step, lambda drawn, key: abs(drawn - key) <= slack
        )
        return match_share(share, "some steps have the wrong height, or start or end in the wrong place")

    def write(self, value: Value, step: Step) -> str:
        return write_cases(value, step, _names(step), axes_of(step)[1].write)

    def summary(self, value: Value, step: Step) -> str:
        (across, up), cases = axes_of(step), applying(value)
        heights = rf",\ {BREAK}".join(up.write(case[4]) for case in cases)
        jumps = rf",\ {BREAK}".join(across.write(case[1]) for case in cases if case[1] != OPEN)
        return rf"\text{{heights }} {heights};\ {BREAK}\text{{jumps at }} {jumps}" if jumps else heights

    def slip(self, value: Value, step: Step) -> Value:
        first, *others = value
        return ((*first[:4], first[4] + Fraction(4 * axes_of(step)[1].slack)), *others)

    def control(self, step: Step) -> Control:
        return Control("lines")

    def marks(self, value: Value, step: Step, legend: str = "") -> list[Mark]:
        """One path for each run of steps that meet."""
        boxes = [(*on_plot(case, step)[:2], float(case[4])) for case in value]
        cuts = sorted({side for box in boxes for side in box[:2]})
        paths: list[list[tuple[float, float]]] = [[]]
        for left, right in pairwise(cuts):
            height = next((each for low, high, each in boxes if low <= left and right <= high), None)
            if height is None:
                paths.append([])
            else:
                paths[-1] += [(left, height), (right, height)]
        return [Path(tuple(path), step.spec.get("stroke", "solid"), legend) for path in paths if path]


def _carried_on(cases: Value, step: Step) -> Value:
    """Carry a curve on to the plot's edges if it stops at or beyond the outermost points, as a sketch often does."""
    positions = [x for mark in plot_of(step).marks if isinstance(mark, Points) for x, _ in mark.at]
    if not positions:
        return cases
    slack, spans = axes_of(step)[0].slack, [on_plot(case, step)[:2] for case in cases]
    first = min(min(positions) + slack, *(low for low, _ in spans))
    last = max(max(positions) - slack, *(high for _, high in spans))
    return tuple(
        (OPEN if low == first else case[0], OPEN if high == last else case[1], *case[2:])
        for case, (low, high) in zip(cases, spans, strict=True)
    )


def _names(step: Step) -> list[str]:
    return list(step.spec.get("variables") or ["x"])[:1]
