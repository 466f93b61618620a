"""The neighbour families' plots: bare for the sheet, and with the answer drawn for the solution."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from autograder.core.formula.values import Number
from autograder.core.problem.figure import Circle, Figure, Line, Mark, Path, Plot, Point, Points, Region, Stroke
from autograder.families.neighbours.search import Metric, Queried, remoteness
from autograder.families.neighbours.voronoi import Voronoi
from autograder.families.neighbours.voting import label_marks, series_order
from autograder.families.points import plane, plot_around

Rows = Sequence[Sequence[Fraction]]

_STROKES: tuple[Stroke, ...] = ("solid", "dashed", "dotted")
_PANELS_IN_A_ROW = 3
_SAMPLES = 24


def _class_plot(x: Rows, labels: Sequence[str], query: Sequence[Fraction] | None) -> Plot:
    if query is None:
        return plot_around(x, label_marks(x, labels))
    return plot_around([*x, query], [*label_marks(x, labels), Points((plane(query),), legend="query", style="query")])


def class_scatter(x: Rows, labels: Sequence[str], query: Sequence[Fraction] | None = None) -> Figure:
    alt = "The table's points on a grid, marked by class" + (", and the query." if query else ".")
    return Figure((_class_plot(x, labels, query),), alt)


def neighbourhoods(data: Queried, labels: Sequence[str], metric: Metric) -> Figure:
    """A ring for each k, halfway between the last neighbour and the next point."""
    ranked = sorted(float(remoteness(point, data.query, metric)) for point in data.x)
    distances = [math.sqrt(each) if metric == "euclidean" else each for each in ranked]
    distances.append(distances[-1] * 1.2)
    (x, y), plot = plane(data.query), _class_plot(data.x, labels, data.query)
    rings: list[Mark] = []
    reach = 0.0
    for index, k in enumerate(sorted(data.k)):
        reach, stroke, legend = (distances[k - 1] + distances[k]) / 2, _STROKES[index % 3], f"$k = {k}$"
        diamond = ((x + reach, y), (x, y + reach), (x - reach, y), (x, y - reach), (x + reach, y))
        rings.append(Circle((x, y), reach, stroke, legend) if metric == "euclidean" else Path(diamond, stroke, legend))
    alt = "The points, with a ring around the query that holds the nearest k, for each k."
    corners = [(x - reach, y - reach), (x + reach, y + reach)]  # of the last ring, which is the widest
    return Figure((plot_around([*data.x, *corners], [*plot.marks, *rings]),), alt)


def decision_regions(x: Rows, labels: Sequence[str], metric: Metric) -> Figure:
    plot = _class_plot(x, labels, None)
    # The cells reach past the axes, which a narrow plot widens.
    room = max(high - low for low, high in (plot.x_range, plot.y_range))
    across, up = ((low - room, high + room) for low, high in (plot.x_range, plot.y_range))
    cells, order = Voronoi(list(map(plane, x)), metric, across, up), series_order(labels)
    shades = [Region(corners, order.index(labels[index])) for index, corners in cells.cells]
    edges = [Path(edge, legend="boundary") for edge in cells.boundary(labels)]
    return Figure(
        (replace(plot, marks=(*shades, *plot.marks, *edges)),),
        "The plane, shaded by the class of the nearest point, with the boundary between the classes.",
        "The decision boundary for $k = 1$: on it, the nearest points of two classes are equally far.",
    )


def _target_plot(data: Queried, y: Sequence[Fraction]) -> Plot:
    points = [(row[0], target) for row, target in zip(data.x, y, strict=True)]
    marks = [Points(tuple(map(plane, points)), labels=tuple(str(row + 1) for row in range(len(points))))]
    return plot_around([*points, (data.query[0], y[0])], marks, y_label="$y$", equal_scale=False)


def _in_rows(panels: Sequence[Plot], alt: str) -> list[Figure]:
    across = 2 if len(panels) == 4 else _PANELS_IN_A_ROW
    return [Figure(tuple(panels[at : at + across]), alt) for at in range(0, len(panels), across)]


def target_scatters(data: Queried, y: Sequence[Fraction]) -> list[Figure]:
    """A grid to sketch on for each k."""
    plot = _target_plot(data, y)
    query = Line(1, 0, -float(data.query[0]), "dotted", "query")
    alt = "The table's points on a grid for each k, with a dotted line at the query."
    return _in_rows([replace(plot, marks=(*plot.marks, query), title=f"$k = {k}$") for k in data.k], alt)


def regression_curve(points: Sequence[Point], k: int, weighted: bool, ends: tuple[float, float]) -> list[Point]:
    """On a line the neighbours are k points in a row, which slide along when the next is as near as the first."""
    ordered = sorted(points, key=lambda point: point[0])
    cuts = [ends[0], *((a[0] + b[0]) / 2 for a, b in zip(ordered, ordered[k:], strict=False)), ends[1]]
    curve = []
    for start in range(len(ordered) - k + 1):
        window, low, high = ordered[start : start + k], cuts[start], cuts[start + 1]
        stops = {low, high}
        if weighted and k > 1:
            stops |= {low + (high - low) * step / _SAMPLES for step in range(1, _SAMPLES)}
            stops |= {x for x, _ in window if low < x < high}
        for at in sorted(stops):
            weights = [1 / max(abs(at - x), 1e-12 * (ends[1] - ends[0])) if weighted else 1 for x, _ in window]
            curve.append((at, sum(weight * y for weight, (_, y) in zip(weights, window, strict=True)) / sum(weights)))
    return curve


def regression_curves(
    data: Queried, y: Sequence[Fraction], predictions: Mapping[int, Number], weighted: bool
) -> list[Figure]:
    plot, points = _target_plot(data, y), [(float(row[0]), float(each)) for row, each in zip(data.x, y, strict=True)]
    panels = []
    for k, prediction in predictions.items():
        curve = Path(tuple(regression_curve(points, k, weighted, plot.x_range)))
        query = Points((plane((data.query[0], prediction)),), legend="at the query", style="query")
        panels.append(replace(plot, marks=(*plot.marks, curve, query), title=f"$k = {k}$"))
    shape = "bends towards each training point" if weighted and max(predictions) > 1 else "is flat"
    alt = f"The prediction at every x, for each k. It {shape}, and can jump where the neighbours change."
    return _in_rows(panels, alt)
