"""A drawing: shapes at their final places, in points, with y upwards."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from autograder.core.problem.figure import Point, Stroke
from autograder.render.text.plain import text_width

TYPE_SIZE = 9.0


@dataclass(frozen=True)
class Pen:
    """How a shape is outlined and filled. Greys run from 0, white, to 100, black; None is not drawn."""

    grey: int | None = 100
    width: float = 0.6
    stroke: Stroke = "solid"
    fill: int | None = None


@dataclass(frozen=True)
class Strokes:
    """Polylines that share a pen. TeX draws one long path much faster than many short ones."""

    lines: tuple[tuple[Point, ...], ...]
    pen: Pen
    closed: bool = False


@dataclass(frozen=True)
class Discs:
    centres: tuple[Point, ...]
    radius: float
    pen: Pen


@dataclass(frozen=True)
class Text:
    """Inline Markdown, centred on the height of `at`."""

    at: Point
    markdown: str
    align: Literal["left", "centre", "right"] = "centre"
    upright: bool = True  # else it reads upwards


Shape: TypeAlias = Strokes | Discs | Text


@dataclass(frozen=True)
class Drawing:
    box: Box
    shapes: tuple[Shape, ...]

    @property
    def width(self) -> float:
        return self.box.right - self.box.left


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @staticmethod
    def around(centre: Point, width: float, height: float) -> Box:
        return Box(centre[0] - width / 2, centre[1] - height / 2, centre[0] + width / 2, centre[1] + height / 2)

    @property
    def corners(self) -> tuple[Point, ...]:
        return (self.left, self.bottom), (self.right, self.bottom), (self.right, self.top), (self.left, self.top)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, point: Point, slack: float = 0.01) -> bool:
        across = self.left - slack <= point[0] <= self.right + slack
        return across and self.bottom - slack <= point[1] <= self.top + slack

    def overlap(self, other: Box) -> float:
        if other.left >= self.right or other.right <= self.left or other.bottom >= self.top or other.top <= self.bottom:
            return 0  # as for most pairs
        across = min(self.right, other.right) - max(self.left, other.left)
        return across * (min(self.top, other.top) - max(self.bottom, other.bottom))


def between(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def arrowhead(start: Point, tip: Point, length: float = 6.5) -> Strokes:
    angle = math.atan2(tip[1] - start[1], tip[0] - start[0])
    turns = (angle - 0.38, angle + 0.38)
    barbs = ((tip[0] - length * math.cos(turn), tip[1] - length * math.sin(turn)) for turn in turns)
    return Strokes(((tip, *barbs),), Pen(width=0.4, fill=100), closed=True)


def width_of(markdown: str) -> float:
    return text_width(markdown) * TYPE_SIZE


def extent(text: Text) -> Box:
    width = width_of(text.markdown)
    if not text.upright:
        return Box.around(text.at, TYPE_SIZE + 3, width)
    shift = {"left": width / 2, "centre": 0, "right": -width / 2}[text.align]
    return Box.around((text.at[0] + shift, text.at[1]), width, TYPE_SIZE + 3)


def framed(shapes: list[Shape]) -> Drawing:
    """The shapes, with a box that holds them all."""
    points: list[Point] = []
    for shape in shapes:
        if isinstance(shape, Strokes):
            points += [point for line in shape.lines for point in line]
        elif isinstance(shape, Discs):
            side = 2 * shape.radius
            points += [corner for centre in shape.centres for corner in Box.around(centre, side, side).corners]
        else:
            box = extent(shape)
            points += box[:2], box[2:]
    xs, ys = zip(*points, strict=True)
    return Drawing(Box(min(xs) - 2, min(ys) - 2, max(xs) + 2, max(ys) + 2), tuple(shapes))


@lru_cache(maxsize=8192)
def short(number: float) -> str:
    return f"{round(number, 1) + 0.0:g}"
