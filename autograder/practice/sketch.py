"""A plot drawn in characters, for a terminal. The points' exact places are listed under it."""

import math
from collections.abc import Iterator
from itertools import pairwise

from autograder.core.problem.figure import Circle, Label, Line, Mark, Path, Plot, Point, Points, Region
from autograder.render.text.plain import plain_text

_WIDTH, _HEIGHT = 44, 14  # the most columns and rows between the axes
_SERIES = "ox#@%&"
_SHADES = ":~'`,;"
_STROKES = {"solid": "*", "dashed": "-", "dotted": "."}
_STYLES = {"query": "?", "ring": "O", "centre": "+"}
_SAMPLES = 200


class _Canvas:
    def __init__(self, plot: Plot) -> None:
        (self.left, self.right), (self.bottom, self.top) = plot.x_range, plot.y_range
        self.columns = _cells(self.right - self.left, _WIDTH)
        self.rows = _cells(self.top - self.bottom, _HEIGHT)
        self.cells = [[" "] * (self.columns + 1) for _ in range(self.rows + 1)]

    def cell(self, at: Point) -> tuple[int, int]:
        row = round((self.top - at[1]) / (self.top - self.bottom) * self.rows)
        return row, round((at[0] - self.left) / (self.right - self.left) * self.columns)

    def place(self, row: int, column: int) -> Point:
        x = self.left + column * (self.right - self.left) / self.columns
        return x, self.top - row * (self.top - self.bottom) / self.rows

    def put(self, at: Point, text: str, after: int = 0) -> None:
        row, first = self.cell(at)
        for column, letter in enumerate(text, first + after):
            if 0 <= row <= self.rows and 0 <= column <= self.columns:
                self.cells[row][column] = letter


def _cells(span: float, most: int) -> int:
    """A whole number of cells to the unit where that fits, so that whole coordinates line up."""
    return round(span * (most // span)) if 1 <= span <= most else most


def _between(start: Point, end: Point) -> Iterator[Point]:
    for share in (step / _SAMPLES for step in range(_SAMPLES + 1)):
        yield start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _inside(at: Point, corners: tuple[Point, ...]) -> bool:
    x, y = at
    edges = pairwise((*corners, corners[0]))
    return sum((b > y) != (d > y) and x < a + (y - b) * (c - a) / (d - b) for (a, b), (c, d) in edges) % 2 == 1


def _covered(mark: Mark, canvas: _Canvas) -> list[Point]:
    everywhere = (canvas.place(row, column) for row in range(canvas.rows + 1) for column in range(canvas.columns + 1))
    if isinstance(mark, Region):
        return [at for at in everywhere if mark.corners and _inside(at, mark.corners)]
    if isinstance(mark, Line):
        # One character for each row of a steep line, and for each column of a shallow one.
        (x0, y0), (x1, y1) = canvas.place(0, 0), canvas.place(1, 1)
        if abs(mark.a * (x1 - x0)) > abs(mark.b * (y1 - y0)):
            return [(-(mark.b * y + mark.c) / mark.a, y) for _, y in everywhere]
        return [(x, -(mark.a * x + mark.c) / mark.b) for x, _ in everywhere] if mark.b else []
    if isinstance(mark, Path):
        return [at for start, end in pairwise(mark.through) for at in _between(start, end)]
    if isinstance(mark, Circle):
        (x, y), turns = mark.centre, (math.tau * step / _SAMPLES for step in range(_SAMPLES))
        return [(x + mark.radius * math.cos(turn), y + mark.radius * math.sin(turn)) for turn in turns]
    return list(mark.at) if isinstance(mark, Points) else [mark.at]


def _symbol(mark: Mark) -> str:
    if isinstance(mark, Points):
        return _STYLES.get(mark.style, _SERIES[mark.series])
    if isinstance(mark, Label):
        return plain_text(mark.text)
    return _SHADES[mark.series] if isinstance(mark, Region) else _STROKES[mark.stroke]


def _pair(at: Point) -> str:
    return f"({at[0]:.4g},\u00a0{at[1]:.4g})"


def _key(mark: Mark) -> str:
    legend = "" if isinstance(mark, Label) else plain_text(mark.legend)
    if isinstance(mark, Points):
        names = [f"{plain_text(label)}\u00a0" for label in mark.labels] or [""] * len(mark.at)
        places = "  ".join(name + _pair(at) for name, at in zip(names, mark.at, strict=False))
        return f"{legend or 'points'}: {places}" if places else ""
    if isinstance(mark, Line):
        crossings = [(-mark.c / mark.a + 0, 0.0)] if mark.a else []
        crossings += [(0.0, -mark.c / mark.b + 0)] if mark.b else []
        if not mark.c and (mark.a or mark.b):
            crossings = [(0.0, 0.0), (1.0, -mark.a / mark.b + 0) if mark.b else (0.0, 1.0)]
        return f"{legend or 'a line'} through {' and '.join(map(_pair, crossings))}"
    return legend or ("shaded" if isinstance(mark, Region) else "")


def sketch(plot: Plot) -> tuple[list[str], list[str]]:
    """The picture's lines, and a line of its key for each mark."""
    canvas = _Canvas(plot)
    layers = (Region, Line, Path, Circle, Label, Points)
    for mark in sorted(plot.marks, key=lambda mark: (layers.index(type(mark)), getattr(mark, "style", "") != "class")):
        for at in _covered(mark, canvas):
            canvas.put(at, _symbol(mark))
    lines = [plain_text(plot.title)] * bool(plot.title) + [f"{plain_text(plot.y_label):>7}"]
    named_rows = {canvas.cell((canvas.left, y))[0]: plain_text(name) for y, name in plot.y_ticks}
    named_columns = {canvas.cell((x, canvas.top))[1]: plain_text(name) for x, name in plot.x_ticks}
    for row, cells in enumerate(canvas.cells):
        y = round(canvas.place(row, 0)[1], 6)
        tick = f"{y + 0:.4g}" if y == int(y) or row in (0, canvas.rows) else ""
        tick = named_rows.get(row, "")[:5] if named_rows else tick
        lines.append(f"{tick:>5} {'+' if tick else '|'}{''.join(cells)}".rstrip())
    axis, numbers = "", ""
    for column in range(canvas.columns + 1):
        x = round(canvas.place(0, column)[0], 6)
        tick = f"{x + 0:.4g}" if x == int(x) or column in (0, canvas.columns) else ""
        tick = named_columns.get(column, "") if named_columns else tick
        ticked = tick and (not numbers or len(numbers) < column)
        axis += "+" if ticked else "-"
        numbers = numbers.ljust(column) + tick if ticked else numbers
    lines += [f"{'':7}{axis} {plain_text(plot.x_label)}", f"{'':7}{numbers}"]
    keys = (f"{_symbol(mark)}  {words}" for mark in plot.marks if (words := _key(mark)))
    return lines, list(dict.fromkeys(keys))
