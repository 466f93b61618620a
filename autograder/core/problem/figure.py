"""Figures, described once in a few primitives and drawn as TikZ or SVG.

Every label is inline Markdown with `$maths$`. Coordinates are in the data's own units.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

Point: TypeAlias = tuple[float, float]
Stroke: TypeAlias = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True)
class Points:
    """One class of points. Each `series` (0 to 5) has its own shape, so that greyscale loses nothing."""

    at: tuple[Point, ...]
    series: int = 0
    legend: str = ""
    labels: tuple[str, ...] = ()
    style: Literal["class", "query", "ring"] = "class"  # a query is a cross; a ring circles another point


@dataclass(frozen=True)
class Line:
    """The line a·x + b·y + c = 0, cut to the plot."""

    a: float
    b: float
    c: float
    stroke: Stroke = "solid"
    legend: str = ""


@dataclass(frozen=True)
class Path:
    """Straight segments through points, cut to the plot."""

    through: tuple[Point, ...]
    stroke: Stroke = "solid"
    legend: str = ""
    arrow: bool = False


@dataclass(frozen=True)
class Circle:
    centre: Point
    radius: float
    stroke: Stroke = "solid"
    legend: str = ""


@dataclass(frozen=True)
class Region:
    """A polygon, lightly shaded to go with the points of the same `series`."""

    corners: tuple[Point, ...]
    series: int = 0
    legend: str = ""


@dataclass(frozen=True)
class Label:
    at: Point
    text: str


Mark: TypeAlias = Points | Line | Path | Circle | Region | Label


@dataclass(frozen=True)
class Plot:
    """Axes, a grid and marks. With no marks it is a grid to draw on."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    marks: tuple[Mark, ...] = ()
    x_label: str = "$x_1$"
    y_label: str = "$x_2$"
    equal_scale: bool = True
    title: str = ""


@dataclass(frozen=True)
class Node:
    """A tree, drawn from the top down. `edge` labels the branch that leads to this node."""

    text: str
    edge: str = ""
    children: tuple[Node, ...] = ()
    blank: bool = False  # a box for the student to fill in


@dataclass(frozen=True)
class Figure:
    """Panels side by side. In a statement, `alt` describes the figure without giving an answer."""

    panels: tuple[Plot | Node, ...]
    alt: str
    caption: str = ""
