"""Place each point's label where it hides least."""

import math
from collections.abc import Sequence

from autograder.core.problem.figure import Point
from autograder.render.figures.clipping import clip_segment, is_beyond
from autograder.render.figures.shapes import TYPE_SIZE, Box, Text, width_of

# In order of preference.
_DIRECTIONS = ((1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))
_MARGIN = 3  # how much nearer, in points, a label should be to its own marker than to any other
_WORD_GAP = 7  # between labels side by side, or 2 and 8 would read as 28


def _gap(box: Box, centre: Point, radius: float) -> float:
    """The distance from the middle of a label to the edge of a marker."""
    return math.dist(box.centre, centre) - radius


def _doubt(box: Box, own: float, others: Sequence[tuple[Point, float]]) -> float:
    """How easily a label that is `own` points from its marker could be taken for another's."""
    return max(0, own + _MARGIN - min((_gap(box, *other) for other in others), default=math.inf))


def _spaced(box: Box) -> Box:
    return Box(box.left - _WORD_GAP, box.bottom - 1, box.right + _WORD_GAP, box.top + 1)


def _candidates(point: Point, label: str, clearance: float, directions: Sequence[Point]) -> list[Box]:
    width = width_of(label)
    boxes = []
    for distance in (clearance, clearance + 5):
        for across, up in directions:
            gap = distance * (0.68 if across and up else 1.1)
            centre = point[0] + across * (gap + width / 2), point[1] + up * (gap + TYPE_SIZE / 2)
            boxes.append(Box.around(centre, width, TYPE_SIZE))
    return boxes


def _hull(boxes: Sequence[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


def place_labels(
    labels: dict[Point, str],
    markers: dict[Point, float],
    segments: Sequence[tuple[Point, Point]],
    taken: Sequence[Box],
    frame: Box,
    directions: Sequence[Point] = _DIRECTIONS,
    faint: Sequence[tuple[Point, Point]] = (),
) -> list[Text]:
    """Place each label clear of the rest.

    `markers` gives each marker's radius, and `taken` holds other text. `faint` segments matter less than the others.
    """
    options: dict[Point, list[tuple[float, Box]]] = {}
    reaches: dict[Point, Box] = {}
    hulls: dict[Point, Box] = {}
    for point, label in labels.items():
        reach = reaches[point] = Box.around(point, 2 * width_of(label) + 50, 70)
        others = [(at, radius) for at, radius in markers.items() if at != point and reach.holds(at)]
        solid = [*taken, *(Box.around(at, 2 * radius + 1, 2 * radius + 1) for at, radius in others)]
        close = [Box.around(at, 2 * radius + 9, 2 * radius + 9) for at, radius in others]
        near = [segment for segment in segments if clip_segment(*segment, reach)]
        candidates = _candidates(point, label, markers[point] + 1, directions)
        # Most of a plot touches no candidate, and would add nothing to any cost.
        hull = hulls[point] = _hull(candidates)
        solid, close = ([box for box in boxes if box.overlap(hull)] for boxes in (solid, close))
        near, near_faint = ([each for each in lines if not is_beyond(*each, hull)] for lines in (near, faint))
        options[point] = [
            (
                rank * 0.6
                + 4 * sum(map(box.overlap, solid))
                + 0.4 * sum(map(box.overlap, close))
                + 30 * _doubt(box, _gap(box, point, markers[point]), others)
                + 25 * sum(clip_segment(*segment, box) is not None for segment in near)
                + 8 * sum(clip_segment(*segment, box) is not None for segment in near_faint)
                + 2 * (box.overlap(box) - box.overlap(frame)),
                box,
            )
            for rank, box in enumerate(candidates)
        ]
    placed: dict[Point, Box] = {}
    for _ in range(3):  # the later rounds let early labels make way for later ones
        for point, choices in options.items():
            rivals = [_spaced(box) for at, box in placed.items() if at != point and box.overlap(reaches[point])]
            rivals = [box for box in rivals if box.overlap(hulls[point])]
            placed[point] = min((cost + 4 * sum(map(box.overlap, rivals)), box) for cost, box in choices)[1]
    return [Text(box.centre, labels[at]) for at, box in placed.items()]
