"""The regions of a 1-NN classifier in the plane, and the boundary between them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from autograder.core.problem.figure import Point
from autograder.families.neighbours.search import Metric

Polygon = tuple[Point, ...]
Range = tuple[float, float]


class Voronoi:
    """A cell is cut out by half-planes, since the difference of two distances is linear.

    That is so everywhere for squared Euclidean distance, and for Manhattan distance inside each box of the grid
    through the points. Where two points are equally near over a whole box, the earlier one takes it.
    """

    def __init__(self, points: Sequence[Point], metric: Metric, across: Range, up: Range) -> None:
        self._points, self._power = points, 2 if metric == "euclidean" else 1
        self._size = max(across[1] - across[0], up[1] - up[0])
        self._noise = 1e-11 * self._size**self._power
        cuts = points if metric == "manhattan" else ()
        xs, ys = sorted({*across, *(x for x, _ in cuts)}), sorted({*up, *(y for _, y in cuts)})
        self.cells = [
            cell
            for (left, right), (low, high) in product(pairwise(xs), pairwise(ys))
            for cell in self._cells_in(((left, low), (right, low), (right, high), (left, high)))
        ]

    def _distance(self, index: int, at: Point) -> float:
        x, y = self._points[index]
        return abs(at[0] - x) ** self._power + abs(at[1] - y) ** self._power

    def _cells_in(self, box: Polygon) -> Iterator[tuple[int, Polygon]]:
        corners = [[self._distance(index, corner) for corner in box] for index in range(len(self._points))]
        best = min(corners, key=sum)
        rivals = [
            index
            for index, own in enumerate(corners)
            if any(a <= b + self._noise for a, b in zip(own, best, strict=True))
        ]
        for index in rivals:
            cell = box
            for rival in rivals:
                if cell and rival != index:
                    cell = self._nearer_part(cell, index, rival)
            if len(cell) > 2:
                yield index, cell

    def _nearer_part(self, cell: Polygon, index: int, rival: int) -> Polygon:
        leads = [self._distance(rival, corner) - self._distance(index, corner) for corner in cell]
        leads = [lead if abs(lead) > self._noise else 0 for lead in leads]
        if not any(leads):
            return cell if index < rival else ()
        kept = []
        for (a, lead), (b, next_lead) in pairwise(zip((*cell, cell[0]), (*leads, leads[0]), strict=True)):
            if lead >= 0:
                kept.append(a)
            if lead * next_lead < 0:
                share = lead / (lead - next_lead)
                kept.append((a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])))
        return tuple(kept)

    def _owner(self, at: Point) -> int:
        distances = [self._distance(index, at) for index in range(len(self._points))]
        least = min(distances) + self._noise
        return next(index for index, distance in enumerate(distances) if distance <= least)

    def boundary(self, labels: Sequence[str]) -> list[tuple[Point, Point]]:
        """The edges that have one class on one side and another on the other."""
        edges: dict[tuple[float, ...], tuple[Point, Point]] = {}
        for _, cell in self.cells:
            for a, b in pairwise((*cell, cell[0])):
                if (length := math.dist(a, b)) > 1e-6 * self._size:
                    x, y, nudge = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, 1e-6 * self._size / length
                    dx, dy = (b[1] - a[1]) * nudge, (a[0] - b[0]) * nudge
                    if labels[self._owner((x + dx, y + dy))] != labels[self._owner((x - dx, y - dy))]:
                        edges.setdefault((round(x / self._size, 7), round(y / self._size, 7)), (a, b))
        return list(edges.values())
