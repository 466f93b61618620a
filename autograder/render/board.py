"""A drawn part's plot as SVG, with the student's drawing on it and, where it may be shown, the key.

The drawing is a thin solid line, and the key a dashed one on a broad band, so that neither rests on colour.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from markupsafe import Markup

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable
from autograder.core.kinds import kind_of
from autograder.core.kinds.drawn.canvas import DrawnKind, axes_of, plot_of
from autograder.core.problem.figure import Label, Mark, Point, Points, Region
from autograder.core.problem.model import Step
from autograder.render.figures.plot import curve_of, draw_plot, window_of
from autograder.render.figures.shapes import TYPE_SIZE, Box, short
from autograder.render.figures.svg import elements, view_box
from autograder.render.text.plain import plain_text

_SIZE = 220  # points
_OWN_INK, _KEY_INK = "#1554b0", "#9a4a00"
_OWN_PENS = (f'stroke="{_OWN_INK}" stroke-width="1.6"',)
_KEY_PENS = (
    'stroke="#f0a030" stroke-opacity=".35" stroke-width="6"',
    f'stroke="{_KEY_INK}" stroke-width="1" stroke-dasharray="4 3"',
)


@dataclass(frozen=True)
class Board:
    view: str  # the SVG's viewBox
    type_size: float
    plot: Markup
    own: Markup
    key: Markup  # empty unless it may be shown
    alt: str
    tool: dict[str, Any]  # what the page's script needs to draw on it


def board_of(step: Step, typed: str, *, with_key: bool = False) -> Board | None:
    """The board of a part that is drawn. An answer that cannot be read is left off it."""
    kind = kind_of(step)
    if not isinstance(kind, DrawnKind):
        return None
    plot = plot_of(step)
    drawing, (window, frame) = draw_plot(plot, _SIZE, narrow=True), window_of(plot, _SIZE)
    alt, own, key = "The plot.", Markup(), Markup()
    try:
        reading = kind.read(typed.strip(), step)
    except Unreadable:
        pass
    else:
        own = _layer(kind.marks(reading.value, step, "yours:"), window, frame, is_key=False)
        alt += f" Your drawing: {reading.shown}."
    if with_key:
        value = evaluate(step.key[0])
        key = _layer(kind.marks(value, step, "key:"), window, frame, is_key=True)
        alt += f" The key: {kind.write(value, step)}."
    axes = [{"low": axis.low, "high": axis.high, "grid": axis.grid} for axis in axes_of(step)]
    tool = {"name": kind.tool, "axes": axes, "window": window, "frame": frame, **kind.settings(step)}
    return Board(view_box(drawing), TYPE_SIZE, Markup(elements(drawing)), own, key, alt, tool)


def _layer(marks: Iterable[Mark], window: Box, frame: Box, *, is_key: bool) -> Markup:
    def placed(point: Point) -> Point:
        across = (point[0] - window.left) / (window.right - window.left)
        return across * frame.right, -(point[1] - window.bottom) / (window.top - window.bottom) * frame.top

    def outlines(mark: Mark) -> Iterator[str]:
        if isinstance(mark, Points):
            radius = (5.8 if mark.style == "ring" else 3.5) + 4 * is_key
            for x, y in (placed(point) for point in mark.at if window.holds(point, slack=0)):
                yield f'<circle cx="{short(x)}" cy="{short(y)}" r="{radius}"/>'
        elif not isinstance(mark, (Region, Label)):
            for line in curve_of(mark, window):
                yield f'<path d="M{"L".join(f"{short(x)} {short(y)}" for x, y in map(placed, line))}"/>'

    def name(region: Region) -> Markup:
        # The student's label is at the top of its region and the key's at the foot, so that the two keep apart.
        xs, ys = zip(*map(placed, region.corners), strict=True)
        y, ink = (max(ys) - 5, _KEY_INK) if is_key else (min(ys) + 10, _OWN_INK)
        return Markup(
            '<text x="{}" y="{}" text-anchor="middle" font-size="8" fill="{}" stroke="#fff" stroke-width="2.5" '
            'paint-order="stroke">{}</text>'
        ).format(short(fmean(xs)), short(y), ink, plain_text(region.legend))

    marks = list(marks)
    shapes = "".join(outline for mark in marks for outline in outlines(mark))
    pens = (f'<g fill="none" stroke-linejoin="round" {pen}>{shapes}</g>' for pen in (_OWN_PENS, _KEY_PENS)[is_key])
    return Markup("".join(pens)) + Markup().join(
        name(mark) for mark in marks if isinstance(mark, Region) and mark.legend
    )
