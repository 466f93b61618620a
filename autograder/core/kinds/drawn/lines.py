"""A drawn line, or `count` of them in any order. The value is an equation, or a vector of equations."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from autograder.core.formula.polynomial import degree, expand
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.tex import BREAK, value_tex
from autograder.core.formula.tree import Symbolic, symbolic
from autograder.core.formula.values import Number, Undefined, Value
from autograder.core.kinds.algebraic.line import LineKind
from autograder.core.kinds.algebraic.shared import variables_of
from autograder.core.kinds.base import Control, Match, Reading, Syntax
from autograder.core.kinds.drawn.canvas import DrawnKind, axes_of, match_share, read_points, share_paired, write_point
from autograder.core.problem.figure import Line, Mark, Point
from autograder.core.problem.model import Step

AT_THE_ENDS = 1.6  # times the slack, since a ruler that is a little off in the middle is further off at the edge
_EQUATION = LineKind()
_THROUGH = re.compile(r"(?:(?:the |a )?line )?(?:passing )?(?:through|from) ?", re.IGNORECASE)
# A semicolon inside brackets separates coordinates, and "and" may join two points.
_NEXT_LINE = re.compile(r";(?![^()]*\))|(?:,? and |, )(?=through|from|[^=]*=)", re.IGNORECASE)


class LinesKind(DrawnKind):
    tool = "lines"
    syntax = Syntax.EQUATION

    def hint(self, step: Step) -> str:
        one = "an equation, or as through (a, b) and (c, d)"
        return f"the line as {one}" if _count(step) == 1 else f"each line as {one}, with a semicolon between lines"

    def parse(self, text: str, step: Step) -> Reading:
        pieces = _pieces(normalised(text.replace("\n", ";")))
        if not pieces:
            raise Unreadable(f"It has no line. Write {self.hint(step)}.")
        if len(pieces) > _count(step):
            asked = "one" if _count(step) == 1 else _count(step)
            raise Unreadable(f"It has {len(pieces)} lines, and this part asks for {asked}.")
        lines = [self._line(piece, step) for piece in pieces]
        value = lines[0].value if _count(step) == 1 else tuple(line.value for line in lines)
        return Reading(value, "; ".join(line.shown for line in lines))

    def _line(self, text: str, step: Step) -> Reading:
        if "=" in text:
            reading = _EQUATION.parse(text, step)
            line = _coefficients(reading.value, step)
            ends = _ends(line, step) if line else []
            return Reading(reading.value, f"{reading.shown}, {_through(ends, step) if ends else 'off the plot'}")
        if "(" not in text and "[" not in text:
            raise Unreadable(f"It is neither an equation nor two points. Write {self.hint(step)}.")
        points = read_points(text[found.end() :] if (found := _THROUGH.match(text)) else text, step)
        if len(points) != 2 or points[0] == points[1]:
            raise Unreadable("A line needs two different points, as in through (0, 1) and (2, 3).")
        (x, y), (far_x, far_y) = points
        across, up = (Symbolic(["var", name]) for name in variables_of(step))
        return Reading(symbolic("equation", (across - x) * (far_y - y), (up - y) * (far_x - x)), _through(points, step))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        share = share_paired(_each(reading.value), _each(target), lambda drawn, key: _is_near(drawn, key, step))
        return match_share(share, "a line is misplaced or missing")

    def write(self, value: Value, step: Step) -> str:
        return "; ".join(_EQUATION.write(line, step) for line in _each(value))

    def summary(self, value: Value, step: Step) -> str:
        lines = (_EQUATION.parse(_EQUATION.write(line, step), step).value for line in _each(value))
        return rf"\ \text{{ and }}\ {BREAK}".join(map(value_tex, lines))

    def slip(self, value: Value, step: Step) -> Value:
        first, *others = _each(value)
        a, b, _ = _coefficients(first, step) or (1, 1, 0)
        shift = Fraction(math.ceil(4000 * math.hypot(a * axes_of(step)[0].slack, b * axes_of(step)[1].slack)), 1000)
        moved = symbolic("equation", Symbolic(first.tree[1]) + shift, Symbolic(first.tree[2]))
        return (moved, *others) if isinstance(value, tuple) else moved

    def control(self, step: Step) -> Control:
        return Control("text" if _count(step) == 1 else "lines")

    def marks(self, value: Value, step: Step, legend: str = "") -> list[Mark]:
        lines = filter(None, (_coefficients(line, step) for line in _each(value)))
        return [Line(*line, stroke=step.spec.get("stroke", "solid"), legend=legend) for line in lines]


def _pieces(text: str) -> list[str]:
    return [piece.strip(" .") for piece in _NEXT_LINE.split(text) if piece.strip(" .")]


def _through(points: Sequence[Sequence[Number]], step: Step) -> str:
    return f"through {write_point(points[0], step)} and {write_point(points[1], step)}"


def _count(step: Step) -> int:
    return int(step.spec.get("count", 1))


def _each(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def _coefficients(line: Value, step: Step) -> tuple[float, float, float] | None:
    """The a, b and c of a·x + b·y + c = 0, or None where a student's own numbers give no line."""
    try:
        terms: dict[tuple[int, ...], Number] = expand(line.tree, variables_of(step))
        if degree(terms) != 1:
            return None
        return float(terms.get((1, 0), 0)), float(terms.get((0, 1), 0)), float(terms.get((0, 0), 0))
    except (Undefined, OverflowError):
        return None


def _ends(line: tuple[float, float, float], step: Step) -> list[Point]:
    """The two points where a line leaves the plot; none if it misses the plot, or only touches a corner."""
    (a, b, c), (across, up) = line, axes_of(step)
    crossings = [(x, -(c + a * x) / b) for x in (across.low, across.high) if b]
    crossings += [(-(c + b * y) / a, y) for y in (up.low, up.high) if a]
    inside = sorted(
        point
        for point in crossings
        if all(
            axis.low - axis.slack / 1e6 <= at <= axis.high + axis.slack / 1e6
            for axis, at in zip((across, up), point, strict=True)
        )
    )
    return [inside[0], inside[-1]] if inside and math.dist(inside[0], inside[-1]) > min(across.slack, up.slack) else []


def _is_near(drawn: Value, key: Value, step: Step) -> bool:
    """Whether two lines keep together wherever either is on the plot."""
    one, other = _coefficients(drawn, step), _coefficients(key, step)
    if not one or not other:
        return False
    across, up = axes_of(step)

    def apart(point: Point, line: tuple[float, float, float]) -> float:
        a, b, c = line
        return abs(a * point[0] + b * point[1] + c) / math.hypot(a * across.slack, b * up.slack)

    ends = _ends(other, step)
    if not ends:  # nothing of it can be drawn, but its equation can be typed
        return _EQUATION.compare(Reading(drawn, ""), key, step).right
    middle = (ends[0][0] + ends[1][0]) / 2, (ends[0][1] + ends[1][1]) / 2
    strays = [*(apart(end, one) for end in ends), *(apart(end, other) for end in _ends(one, step))]
    return apart(middle, one) <= 1 and max(strays) <= AT_THE_ENDS
