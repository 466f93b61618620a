"""Lay out a plot: its grid, marks, labels and legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from autograder.core.problem.figure import Circle, Label, Line, Mark, Path, Plot, Point, Points, Region
from autograder.render.figures.clipping import clip_line, clip_path, clip_polygon
from autograder.render.figures.labels import place_labels
from autograder.render.figures.shapes import (
    Box,
    Discs,
    Drawing,
    Pen,
    Shape,
    Strokes,
    Text,
    arrowhead,
    extent,
    framed,
    width_of,
)

_SQUARE = ((-2.7, -2.7), (2.7, -2.7), (2.7, 2.7), (-2.7, 2.7))
_TRIANGLE = ((-3.6, -2.4), (3.6, -2.4), (0, 3.9))
_DIAMOND = ((-3.7, 0), (0, -3.7), (3.7, 0), (0, 3.7))
_CROSS = (((-3.375, -3.375), (3.375, 3.375)), ((3.375, -3.375), (-3.375, 3.375)))
_PLUS = (((-3.5, 0), (3.5, 0)), ((0, -3.5), (0, 3.5)))
# Each series' outline (None for a disc) and fill.
_MARKERS = ((None, 100), (_SQUARE, 0), (_TRIANGLE, 50), (_DIAMOND, 100), (None, 0), (_SQUARE, 50))
_SHADES = (12, 3, 30, 7, 17, 36)
_RADII = {"class": 3.6, "query": 4.2, "ring": 6.5, "centre": 8}
_LEGEND_ROW = 13
_HALO = 4.8  # the radius of the white ground under a point that touches a cross or a centre


def nice_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20, ... (or their tenths) that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))


def multiples(low: float, high: float, step: float) -> list[float]:
    return [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _tick(value: float) -> str:
    return f"{value + 0.0:.10g}".replace("-", "−")


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    length: float

    @property
    def scale(self) -> float:
        return self.length / (self.high - self.low)

    def place(self, value: float) -> float:
        return (value - self.low) * self.scale

    def ticks(self, gap: float) -> tuple[list[float], list[float]]:
        """The numbered values, at least `gap` points apart, and those of the grid."""
        step = nice_step(gap / self.scale)
        if step < 1 and self.high - self.low >= 3:
            step = 1
        finer = step / (5 if f"{step:e}".startswith("5") else 2)
        whole = finer >= 1 and finer * self.scale >= 6
        return multiples(self.low, self.high, step), multiples(self.low, self.high, finer if whole else step)


def _is_number_line(plot: Plot) -> bool:
    return len(plot.y_ticks) == 1


def _axes(plot: Plot, size: float) -> tuple[_Axis, _Axis]:
    (left, right), (bottom, top) = (
        (min(ends), max(ends)) if ends[0] != ends[1] else (ends[0] - 1, ends[0] + 1)
        for ends in (plot.x_range, plot.y_range)
    )
    if not plot.equal_scale:
        return _Axis(left, right, size * 1.2), _Axis(bottom, top, size * 0.85)
    across, up = right - left, top - bottom
    if _is_number_line(plot):  # it needs length to keep its points apart, and no height
        return _Axis(left, right, size * 2), _Axis(bottom, top, size * 0.28)
    scale = min(size * 1.2 / across, size / up)
    # A sliver of a plot is widened, since stretching it would falsify angles and distances.
    wider, taller = (max(0, (size * 0.4 / scale - span) / 2) for span in (across, up))
    return (
        _Axis(left - wider, right + wider, (across + 2 * wider) * scale),
        _Axis(bottom - taller, top + taller, (up + 2 * taller) * scale),
    )


def _zero_lines(x: _Axis, y: _Axis) -> tuple[tuple[Point, Point], ...]:
    """The lines x = 0 and y = 0, where they cross the plot."""
    upright, level = ((x.place(0), 0.0), (x.place(0), y.length)), ((0.0, y.place(0)), (x.length, y.place(0)))
    return (upright,) * (x.low < 0 < x.high) + (level,) * (y.low < 0 < y.high)


@lru_cache(maxsize=256)
def _grid(plot: Plot, x: _Axis, y: _Axis) -> list[Shape]:
    """The frame, rules and lettering. Give it a plot without its marks, which many students' sheets then share."""
    widest = max(width_of(_tick(value)) for value in (*x.ticks(16)[0], 0))
    (x_ticks, x_grid), (y_ticks, y_grid) = x.ticks(max(16, widest + 4)), y.ticks(16)

    across = [each for each in plot.x_ticks if x.low <= each[0] <= x.high] or [(at, _tick(at)) for at in x_ticks]
    up = [each for each in plot.y_ticks if y.low <= each[0] <= y.high] or [(at, _tick(at)) for at in y_ticks]
    x_grid = [at for at, _ in across] if plot.x_ticks or _is_number_line(plot) else x_grid
    y_grid = [at for at, _ in up] if plot.y_ticks else y_grid

    def rules(xs: Sequence[float], ys: Sequence[float], pen: Pen) -> Strokes:
        upright = [((x.place(value), 0.0), (x.place(value), y.length)) for value in xs]
        return Strokes((*upright, *(((0.0, y.place(value)), (x.length, y.place(value))) for value in ys)), pen)

    margin = max(width_of(name) for _, name in (*up, (0, "0")))
    zeros = Strokes(_zero_lines(x, y), Pen(55, 0.5))
    notches = [((x.place(at), 0.0), (x.place(at), -2.5)) for at, _ in across]
    notches += [((0.0, y.place(at)), (-2.5, y.place(at))) for at, _ in up]
    return [
        *([rules(x_grid, y_grid, Pen(22, 0.3)), zeros] if plot.grid else [Strokes(tuple(notches), Pen(70, 0.5))]),
        Strokes((Box(0, 0, x.length, y.length).corners,), Pen(70, 0.5), closed=True),
        *(Text((x.place(at), -8), name) for at, name in across),
        *(Text((-4, y.place(at)), name, "right") for at, name in up),
        Text((x.length / 2, -20), plot.x_label),
        Text((-margin - 12, y.length / 2), plot.y_label, upright=False)
        if width_of(plot.y_label) > 16
        else Text((-margin - 9, y.length / 2), plot.y_label, "right"),
        Text((x.length / 2, y.length + 10), plot.title),
    ]


def _markers(mark: Points, places: Sequence[Point]) -> list[Shape]:
    def copies(*outlines: Sequence[Point]) -> tuple[tuple[Point, ...], ...]:
        return tuple(tuple((x + dx, y + dy) for dx, dy in outline) for x, y in places for outline in outlines)

    if mark.style == "ring":
        return [Discs(tuple(places), _RADII["ring"], Pen())]
    if mark.style == "query":
        return [Strokes(copies(*_CROSS), Pen(width=1.4))]
    outline, fill = _MARKERS[mark.series % len(_MARKERS)]
    # A centre is hollow, since it may lie on a point.
    size, pen = (2.1, Pen(width=1.2)) if mark.style == "centre" else (1, Pen(width=0.8, fill=fill))
    corners = [(size * dx, size * dy) for dx, dy in outline or ()]
    marker = Strokes(copies(corners), pen, closed=True) if outline else Discs(tuple(places), round(2.8 * size, 1), pen)
    return [marker, *[Strokes(copies(*_PLUS), Pen(width=0.9))] * (mark.style == "centre")]


def _halos(places: Sequence[Point], under: Sequence[Point]) -> Discs:
    """White ground for the points that would merge with a larger marker, unless it would hide that one's middle."""
    gaps = {at: min((math.dist(at, other) for other in under), default=math.inf) for at in places}
    return Discs(tuple(at for at, gap in gaps.items() if _HALO < gap < 11), _HALO, Pen(None, fill=0))


def _pen(mark: Line | Path | Circle | Region) -> Pen:
    if isinstance(mark, Region):
        return Pen(None, fill=_SHADES[mark.series % len(_SHADES)])
    return Pen(width=0.7 if mark.stroke == "dashed" else 1.1, stroke=mark.stroke)


def curve_of(mark: Line | Path | Circle, window: Box) -> tuple[tuple[Point, ...], ...]:
    """The points along a mark's curve, in the data's units."""
    if isinstance(mark, Line):
        segment = clip_line(mark.a, mark.b, mark.c, window)
        return (segment,) if segment else ()
    if isinstance(mark, Path):
        return clip_path(mark.through, window)
    (x, y), turns = mark.centre, (math.tau * index / 72 for index in range(73))
    return clip_path([(x + mark.radius * math.cos(turn), y + mark.radius * math.sin(turn)) for turn in turns], window)


def _legend(marks: Sequence[Mark], x: _Axis, y: _Axis, *, beside: bool) -> list[Shape]:
    """Draw the legend, as a column beside the plot or as rows under it."""
    entries: dict[str, Points | Line | Path | Circle | Region] = {}
    for mark in marks:
        if not isinstance(mark, Label) and mark.legend:
            entries.setdefault(mark.legend, mark)
    shapes: list[Shape] = []
    left, height = (x.length + 10, y.length - 7) if beside else (-10.0, -35.0)
    for index, (words, mark) in enumerate(entries.items()):
        if index and beside:
            height -= _LEGEND_ROW + 2
        elif index and left + 20 + width_of(words) > x.length + 10:
            left, height = -10, height - _LEGEND_ROW
        if isinstance(mark, Points):
            shapes += _markers(mark, [(left + 8, height)])
        elif isinstance(mark, Region):
            swatch = Box.around((left + 8, height), 14, 8).corners
            shapes.append(Strokes((swatch,), Pen(55, 0.3, fill=_pen(mark).fill), closed=True))
        else:
            shapes.append(Strokes((((left, height), (left + 16, height)),), _pen(mark)))
        shapes.append(Text((left + 20, height), words, "left"))
        left += 0 if beside else 28 + width_of(words)
    return shapes


def window_of(plot: Plot, size: float) -> tuple[Box, Box]:
    """What a plot shows, in the data's units, and its frame, in points."""
    x, y = _axes(plot, size)
    return Box(x.low, y.low, x.high, y.high), Box(0, 0, x.length, y.length)


def draw_plot(plot: Plot, size: float, *, narrow: bool = False) -> Drawing:
    """Lay out a plot. The legend goes beside a large one, unless it must stay `narrow`."""
    x, y = _axes(plot, size)
    window, frame = window_of(plot, size)

    def place(point: Point) -> Point:
        return x.place(point[0]), y.place(point[1])

    shades: list[Shape] = []
    curves: list[Strokes] = []
    markers: list[Shape] = []
    large: list[Point] = []  # the places of crosses and centres
    notes: list[Text] = []
    radii: dict[Point, float] = {}
    labels: dict[Point, list[str]] = {}
    for mark in plot.marks:
        if isinstance(mark, Region):
            if corners := clip_polygon(mark.corners, window):
                shades.append(Strokes((tuple(map(place, corners)),), _pen(mark), closed=True))
        elif isinstance(mark, Label):
            notes += [Text(place(mark.at), mark.text)] * frame.holds(place(mark.at))
        elif isinstance(mark, Points):
            places = [place(point) for point in mark.at]
            shown = list(filter(frame.holds, places))
            if mark.style == "class":
                markers.append(_halos(shown, large))
            elif mark.style != "ring":
                large += shown
            markers += _markers(mark, shown)
            radii |= {at: max(_RADII[mark.style], radii.get(at, 0)) for at in shown}
            for at, label in zip(places, mark.labels, strict=False):
                if label and frame.holds(at) and label not in labels.setdefault(at, []):
                    labels[at].append(label)
        elif lines := tuple(tuple(map(place, line)) for line in curve_of(mark, window)):
            curves.append(Strokes(lines, _pen(mark)))
            if isinstance(mark, Path) and mark.arrow and frame.holds(place(mark.through[-1])):
                curves.append(arrowhead(lines[-1][-2], lines[-1][-1]))
    segments = [segment for curve in curves for line in curve.lines for segment in pairwise(line)]
    names = {at: ", ".join(each) for at, each in labels.items()}
    taken = [extent(note) for note in notes]
    # The grid would strike through words. On a shaded plot, a white ground would be worse.
    grounds = Strokes(tuple(box.corners for box in taken if not shades), Pen(None, fill=0), closed=True)
    notes += place_labels(names, radii, segments, taken, frame, faint=_zero_lines(x, y) if plot.grid else ())
    beside = size >= 160 and not narrow
    legend = _legend(plot.marks, x, y, beside=beside)
    shapes = [*shades, *_grid(replace(plot, marks=()), x, y), grounds, *curves, *markers, *notes, *legend]
    return framed([shape for shape in shapes if _visible(shape)])


def _visible(shape: Shape) -> bool:
    return bool(
        shape.markdown if isinstance(shape, Text) else shape.lines if isinstance(shape, Strokes) else shape.centres
    )
