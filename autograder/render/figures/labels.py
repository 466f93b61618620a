"""Place each point's label where it hides least."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from autograder.core.problem.figure import Point
from autograder.render.figures.clipping import clip_segment, is_beyond
from autograder.render.figures.shapes import TYPE_SIZE, Box, Text, width_of

# In order of preference.
_DIRECTIONS = ((1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))
_RANK_COST = 0.6  # of each step down that order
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


@dataclass
class _Surroundings:
    """What lies near one point, and so what each place for its label would hide."""

    point: Point
    radius: float
    reach: Box  # beyond which nothing matters
    others: list[tuple[Point, float]]  # the markers, each with its radius
    solid: list[Box]
    close: list[Box]
    segments: list[tuple[Point, Point]]
    faint: Sequence[tuple[Point, Point]]
    frame: Box
    costs: dict[int, float] = field(default_factory=dict)  # by rank

    def cost(self, rank: int, box: Box) -> float:
        if rank not in self.costs:
            self.costs[rank] = (
                rank * _RANK_COST
                + 4 * sum(map(box.overlap, self.solid))
                + 0.4 * sum(map(box.overlap, self.close))
                + 30 * _doubt(box, _gap(box, self.point, self.radius), self.others)
                + 25 * _crossings(self.segments, box)
                + 8 * _crossings(self.faint, box)
                + 2 * (box.overlap(box) - box.overlap(self.frame))
            )
        return self.costs[rank]


def _crossings(segments: Sequence[tuple[Point, Point]], box: Box) -> int:
    return sum(not is_beyond(*segment, box) and clip_segment(*segment, box) is not None for segment in segments)


def _candidates(point: Point, label: str, clearance: float, directions: Sequence[Point]) -> Iterator[Box]:
    width = width_of(label)
    for distance in (clearance, clearance + 5):
        for across, up in directions:
            gap = distance * (0.68 if across and up else 1.1)
            centre = point[0] + across * (gap + width / 2), point[1] + up * (gap + TYPE_SIZE / 2)
            yield Box.around(centre, width, TYPE_SIZE)


def _cheapest(candidates: Iterable[Box], around: _Surroundings, rivals: Sequence[Box]) -> Box:
    """The place that hides least. The search stops where rank alone would cost more than the best so far."""
    best = math.inf, around.reach
    for rank, box in enumerate(candidates):
        if rank * _RANK_COST > best[0] + 1e-6:
            break
        best = min(best, (around.cost(rank, box) + 4 * sum(map(box.overlap, rivals)), box))
    return best[1]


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
    surroundings: dict[Point, _Surroundings] = {}
    for point, label in labels.items():
        reach = Box.around(point, 2 * width_of(label) + 50, 70)
        others = [(at, radius) for at, radius in markers.items() if at != point and reach.holds(at)]
        solid = [*taken, *(Box.around(at, 2 * radius + 1, 2 * radius + 1) for at, radius in others)]
        close = [Box.around(at, 2 * radius + 9, 2 * radius + 9) for at, radius in others]
        near = [segment for segment in segments if _crossings([segment], reach)]
        surroundings[point] = _Surroundings(point, markers[point], reach, others, solid, close, near, faint, frame)
    placed: dict[Point, Box] = {}
    for _ in range(3):  # the later rounds let early labels make way for later ones
        before = dict(placed)
        for point, around in surroundings.items():
            rivals = [_spaced(box) for at, box in placed.items() if at != point and box.overlap(around.reach)]
            placed[point] = _cheapest(_candidates(point, labels[point], around.radius + 1, directions), around, rivals)
        if placed == before:
            break
    return [Text(box.centre, labels[at]) for at, box in placed.items()]
