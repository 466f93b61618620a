"""The plot that a part is drawn on, how near a drawing must be, and what the drawn kinds share."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from autograder.core.formula.plain import plain_number
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import quoted
from autograder.core.formula.reader.readings import readings
from autograder.core.formula.values import Number, Value, round_half_up
from autograder.core.kinds.base import RIGHT, WRONG, Box, Handwritten, Kind, Match, NoField, QuizField, Reading
from autograder.core.kinds.numeric.shared import is_number, notation_of, valued
from autograder.core.problem.blocks import block_from_json
from autograder.core.problem.figure import Mark, Plot
from autograder.core.problem.model import Step

SLACK = 1 / 40  # of an axis
FARTHEST = 10**15
_MOST_SQUARES = 20  # along an axis
_BRACKETED = re.compile(r"[(\[]((?:[^()\[\]]|\((?:[^()]|\([^()]*\))*\))*)[)\]]")
_BETWEEN_POINTS = re.compile(r"(?:[\s,;.&{}]|\band\b|\bto\b)*", re.IGNORECASE)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @property
    def grid(self) -> float:
        """The side of a square: 1, 2 or 5 times a power of ten. The web's tools snap to halves of it."""
        if 8 <= self.high - self.low <= _MOST_SQUARES:
            return 1.0
        least = (self.high - self.low) / _MOST_SQUARES
        power = 10.0 ** math.floor(math.log10(least))
        return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))

    @property
    def slack(self) -> float:
        """How far out a drawing may be along this axis. Snapping never costs more."""
        return max(SLACK * (self.high - self.low), self.grid / 4) * (1 + 1e-9)

    def write(self, number: Number) -> str:
        """A coordinate, to more places than could be drawn."""
        return plain_number(round_half_up(number, max(3, 2 - math.floor(math.log10(self.grid)))))


def axes_of(step: Step) -> tuple[Axis, Axis]:
    plot = step.spec["plot"]
    return Axis(*plot["x_range"]), Axis(*plot["y_range"])


def plot_of(step: Step) -> Plot:
    """The plot as the student gets it, with nothing of the key."""
    plot: Plot = block_from_json(step.spec["plot"])
    return plot


class DrawnKind(Kind):
    """A drawing on the step's `plot`. It is judged by eye, so no numeric tolerance is stated."""

    tool = ""  # which of the web page's tools draws it
    rounded = may_be_approximate = False
    quiz: QuizField | NoField = NoField("it is drawn on a plot")
    public_spec = (*Kind.public_spec, "plot", "count", "among", "classes")

    @abstractmethod
    def marks(self, value: Value, step: Step, legend: str = "") -> list[Mark]:
        """A value as marks to put on the plot."""

    @abstractmethod
    def summary(self, value: Value, step: Step) -> str:
        """A value as TeX, for a solution to print beside the plot."""

    def read(self, text: str, step: Step) -> Reading:
        # Words such as "if" and "otherwise" belong to these answers, so none is set aside as a remark or a hedge.
        return self.parse(text, step)

    def handwritten(self, step: Step) -> Handwritten:
        return Handwritten(by_hand=True)

    def box(self, step: Step) -> Box:
        return Box("large", below=True)

    def settings(self, step: Step) -> dict[str, Any]:
        """What the web page's tool needs to know. A student may see all of it."""
        return {name: step.spec[name] for name in ("count", "among", "classes", "variables") if name in step.spec}


def read_number(text: str, step: Step) -> Number:
    """Read one coordinate or height from normalised text."""
    found = next(valued(readings(text.strip(), notation_of(step), commas=(True,))))
    if isinstance(found, Unreadable) or not is_number(found[1]):
        raise Unreadable(f"{quoted(text.strip())} is not a number. Write a decimal or a fraction, such as 2.5 or 7/3.")
    if abs(found[1]) > FARTHEST:
        raise Unreadable(f"{quoted(text.strip())} is too large to draw.")
    number: Number = found[1]
    return number


def read_points(text: str, step: Step) -> list[tuple[Number, Number]]:
    """Read normalised text that is nothing but points, such as "(0, 1) and (2, 3)"."""
    text = text.strip()
    if re.fullmatch(r"\[ ?[(\[].*[)\]] ?\]", text):
        text = text[1:-1]
    pieces = _BRACKETED.split(text)
    if stray := next((each for each in pieces[::2] if not _BETWEEN_POINTS.fullmatch(each)), ""):
        raise Unreadable(f"{quoted(stray.strip())} is not a point. Write each point in brackets, as in (2, -1.5).")
    points = []
    for inside in pieces[1::2]:
        coordinates = inside.split(";" if ";" in inside else ", " if inside.count(",") > 1 else ",")
        if len(coordinates) != 2:
            raise Unreadable(f"The point {quoted(f'({inside})')} needs two coordinates, as in (2, -1.5).")
        points.append((read_number(coordinates[0], step), read_number(coordinates[1], step)))
    return points


def write_point(point: Sequence[Number], step: Step) -> str:
    across, up = axes_of(step)
    return f"({across.write(point[0])}, {up.write(point[1])})"


def match_share(share: Fraction, fault: str) -> Match:
    """The match for a drawing of which this share is right. `fault` says what is wrong with the rest."""
    return RIGHT if share == 1 else Match(share, f"{fault.capitalize()}.") if share else WRONG


def share_paired(drawn: Sequence[Any], wanted: Sequence[Any], is_near: Callable[[Any, Any], bool]) -> Fraction:
    """The share of the wanted things that can each be given a drawn one of its own, in any order."""
    holders: dict[int, int] = {}

    def place(thing: int, tried: set[int]) -> bool:
        for at, each in enumerate(drawn):
            if at not in tried and is_near(each, wanted[thing]):
                tried.add(at)
                if at not in holders or place(holders[at], tried):
                    holders[at] = thing
                    return True
        return False

    return Fraction(sum(place(thing, set()) for thing in range(len(wanted))), max(len(wanted), len(drawn), 1))
