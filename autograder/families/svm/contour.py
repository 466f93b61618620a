"""Trace the curves on which a kernel machine's score is 0 and ±1."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product

from autograder.core.problem.figure import Figure, Path, Plot, Point
from autograder.families.svm.kernels import Kernel, Polynomial, Rbf, Sigmoid

CELLS = 36
Knot = tuple[int, int]
Edge = frozenset[Knot]


def with_contours(figure: Figure, kernel: Kernel, terms: Sequence[tuple[float, Point]], b: float) -> Figure:
    """`terms` has each support vector, after its multiplier times its label."""
    (plot,) = figure.panels
    assert isinstance(plot, Plot)
    across, up = (
        [low + (high - low) * step / CELLS for step in range(CELLS + 1)] for low, high in (plot.x_range, plot.y_range)
    )
    places = {(i, j): (across[i], up[j]) for i, j in product(range(CELLS + 1), repeat=2)}
    scores = dict.fromkeys(places, b)
    for weight, point in terms:
        for knot, value in zip(places, _kernel_values(kernel, point, list(places.values())), strict=True):
            scores[knot] += weight * value
    boundary = _curves(places, scores, 0)
    margins = [*_curves(places, scores, 1), *_curves(places, scores, -1)]
    paths = [
        *(Path(curve, legend="" if index else "boundary") for index, curve in enumerate(boundary)),
        *(Path(curve, "dashed", "" if index else "margin") for index, curve in enumerate(margins)),
    ]
    return replace(figure, panels=(replace(plot, marks=(*paths, *plot.marks)),))


def _kernel_values(kernel: Kernel, point: Point, places: list[Point]) -> list[float]:
    """In floats, since the formula trees are too slow for a picture."""
    if isinstance(kernel, Rbf):
        width = float(2 * kernel.sigma**2)
        return [math.exp(-(math.dist(point, place) ** 2) / width) for place in places]
    dots = [point[0] * across + point[1] * up for across, up in places]
    if isinstance(kernel, Sigmoid):
        kappa, delta = float(kernel.kappa), float(kernel.delta)
        return [math.tanh(kappa * each - delta) for each in dots]
    c, degree = (float(kernel.c), kernel.degree) if isinstance(kernel, Polynomial) else (0.0, 1)
    return [math.prod([each + c] * degree) for each in dots]


def _curves(places: Mapping[Knot, Point], scores: Mapping[Knot, float], level: int) -> Iterator[tuple[Point, ...]]:
    """Marching squares: join the crossed edges of each cell, then follow the joins."""
    above = {knot for knot, score in scores.items() if score > level}
    joins: dict[Edge, list[Edge]] = defaultdict(list)
    for i, j in product(range(CELLS), repeat=2):
        ring = (i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1), (i, j)
        if above.isdisjoint(ring) or above.issuperset(ring):
            continue
        crossed = [frozenset(ends) for ends in pairwise(ring) if (ends[0] in above) != (ends[1] in above)]
        for first, second in zip(crossed[::2], crossed[1::2], strict=True):
            joins[first].append(second)
            joins[second].append(first)

    def crossing(edge: Edge) -> Point:
        start, end = sorted(edge)
        share = (level - scores[start]) / (scores[end] - scores[start])
        across, up = (round(a + share * (b - a), 4) for a, b in zip(places[start], places[end], strict=True))
        return across, up

    for start in sorted(joins, key=lambda edge: len(joins[edge])):  # open curves first, from their ends
        trail = [start]
        while joins[trail[-1]]:
            trail.append(joins[trail[-1]].pop())
            joins[trail[-1]].remove(trail[-2])
        if len(trail) > 1:
            yield tuple(map(crossing, trail))
