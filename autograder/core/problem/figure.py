"""Figures, described once in a few primitives and drawn as TikZ or SVG.

Every label is inline Markdown with `$maths$`. Coordinates are in the data's own units.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from autograder.core.errors import AuthorError

Point: TypeAlias = tuple[float, float]
Stroke: TypeAlias = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True)
class Points:
    """One class of points. Each `series` (0 to 5) has its own shape, so that greyscale loses nothing."""

    at: tuple[Point, ...]
    series: int = 0
    legend: str = ""
    labels: tuple[str, ...] = ()
    # A query is a cross, a ring circles another point, and a centre is its series' shape, large and crossed.
    style: Literal["class", "query", "ring", "centre"] = "class"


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
    x_ticks: tuple[tuple[float, str], ...] = ()  # places and their names, in place of the usual numbers
    y_ticks: tuple[tuple[float, str], ...] = ()
    grid: bool = True


@dataclass(frozen=True)
class Node:
    """A tree, drawn from the top down. `edge` labels the branch that leads to this node."""

    text: str
    edge: str = ""
    children: tuple[Node, ...] = ()
    blank: bool = False  # a box for the student to fill in


@dataclass(frozen=True)
class Vertex:
    """A thing placed in a diagram. Cells and walls are squares one unit wide; the shape "text" has no outline."""

    name: str  # by which edges refer to it
    at: Point
    text: str = ""  # inside it, in one line or several
    shape: Literal["circle", "box", "cell", "wall", "text"] = "circle"
    note: str = ""  # beside it, where there is room
    shaded: bool = False
    doubled: bool = False
    bold: bool = False
    arrows: tuple[Literal["up", "down", "left", "right"], ...] = ()  # inside a cell


@dataclass(frozen=True)
class Edge:
    """A link between two vertices, by their names. From a vertex to itself, it is a loop."""

    start: str
    end: str
    text: str = ""
    arrow: bool = True
    bold: bool = False
    stroke: Stroke = "solid"
    bend: float | None = None  # how far it bows to its left, as a share of its length; by default, as needed


@dataclass(frozen=True)
class Diagram:
    """Placed vertices and their edges, without axes. As in a plot, y runs upwards."""

    vertices: tuple[Vertex, ...]
    edges: tuple[Edge, ...] = ()
    unit: tuple[float, float] = (50, 50)  # the least length of a step across and of a step up, in points
    title: str = ""

    def __post_init__(self) -> None:
        names = {vertex.name for vertex in self.vertices}
        if len(names) < len(self.vertices):
            raise AuthorError("Two vertices of a diagram have the same name.")
        if unknown := {name for edge in self.edges for name in (edge.start, edge.end)} - names:
            raise AuthorError(f"An edge of a diagram ends at {min(unknown)!r}, but no vertex has that name.")


Panel: TypeAlias = Plot | Node | Diagram


@dataclass(frozen=True)
class Figure:
    """Panels side by side. In a statement, `alt` describes the figure without giving an answer."""

    panels: tuple[Panel, ...]
    alt: str
    caption: str = ""
