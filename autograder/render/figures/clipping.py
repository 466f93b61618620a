"""Cut lines, paths and polygons to a box."""

import math
from collections.abc import Sequence
from itertools import pairwise

from autograder.core.problem.figure import Point
from autograder.render.figures.shapes import Box, between


def _depths(point: Point, box: Box) -> tuple[float, ...]:
    """How far inside each of the four sides a point is."""
    return point[0] - box.left, box.right - point[0], point[1] - box.bottom, box.top - point[1]


def is_beyond(start: Point, end: Point, box: Box) -> bool:
    """Whether both ends of a segment are outside one side of the box."""
    (x, y), (other_x, other_y), (left, bottom, right, top) = start, end, box
    is_aside = (x < left and other_x < left) or (x > right and other_x > right)
    return is_aside or (y < bottom and other_y < bottom) or (y > top and other_y > top)


def clip_segment(start: Point, end: Point, box: Box) -> tuple[Point, Point] | None:
    if is_beyond(start, end, box):
        return None
    enters, leaves = 0.0, 1.0
    for first, last in zip(_depths(start, box), _depths(end, box), strict=True):
        if first < 0:
            enters = max(enters, first / (first - last))
        elif last < 0:
            leaves = min(leaves, first / (first - last))
    return (between(start, end, enters), between(start, end, leaves)) if enters < leaves else None


def clip_path(points: Sequence[Point], box: Box) -> tuple[tuple[Point, ...], ...]:
    """The stretches of a path that lie inside."""
    stretches: list[list[Point]] = []
    for start, end in pairwise(points):
        if inside := clip_segment(start, end, box):
            if stretches and math.dist(stretches[-1][-1], inside[0]) < 1e-6:
                stretches[-1].append(inside[1])
            else:
                stretches.append(list(inside))
    return tuple(map(tuple, stretches))


def clip_line(a: float, b: float, c: float, box: Box) -> tuple[Point, Point] | None:
    """The part of a·x + b·y + c = 0 that lies inside."""
    if a == b == 0:
        return None
    if abs(b) * (box.top - box.bottom) >= abs(a) * (box.right - box.left):
        return clip_segment((box.left, -(c + a * box.left) / b), (box.right, -(c + a * box.right) / b), box)
    return clip_segment((-(c + b * box.bottom) / a, box.bottom), (-(c + b * box.top) / a, box.top), box)


def clip_polygon(corners: Sequence[Point], box: Box) -> tuple[Point, ...]:
    kept = list(corners)
    for side in range(4):
        edges, kept = list(pairwise([*kept, *kept[:1]])), []
        for start, end in edges:
            first, last = _depths(start, box)[side], _depths(end, box)[side]
            if first >= 0:
                kept.append(start)
            if first * last < 0:
                kept.append(between(start, end, first / (first - last)))
    return tuple(kept)
