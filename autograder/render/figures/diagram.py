"""Lay out a diagram: its vertices where the author placed them, and edges and labels that keep clear of each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from autograder.core.problem.figure import Diagram, Edge, Point, Vertex
from autograder.render.figures.clipping import clip_segment
from autograder.render.figures.labels import place_labels
from autograder.render.figures.shapes import (
    TYPE_SIZE,
    Box,
    Discs,
    Drawing,
    Pen,
    Shape,
    Strokes,
    Text,
    arrowhead,
    between,
    framed,
    width_of,
)

_LINE = 11.5  # from one line of a vertex's text to the next
_RING = 2.2  # between the outlines of a doubled vertex
_SHORTEST_EDGE = 18
_SAMPLES = 24  # segments in a curve
_BEND = 0.16
_LOOP = 9  # a loop's radius
_WAYS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
_Curve = tuple[Point, ...]


@dataclass(frozen=True)
class _Placed:
    vertex: Vertex
    at: Point
    width: float
    height: float

    @property
    def box(self) -> Box:
        return Box.around(self.at, self.width, self.height)

    def holds(self, point: Point, slack: float = 0.6) -> bool:
        if self.vertex.shape == "circle":
            return math.dist(point, self.at) <= self.width / 2 + slack
        return self.box.holds(point, slack)


def _text_size(vertex: Vertex) -> tuple[float, float]:
    lines = vertex.text.split("\n")
    return 1.05 * max(map(width_of, lines)), _LINE * len(lines)


def _placed(diagram: Diagram) -> dict[str, _Placed]:
    """Size the vertices, and spread them until none is too near another. Circles share a size, as do cells."""
    circles = [math.hypot(*_text_size(each)) + 6 for each in diagram.vertices if each.shape == "circle"]
    diameter = max([22, *circles]) + 2 * _RING * any(each.doubled for each in diagram.vertices)
    cells = [each for each in diagram.vertices if each.shape in ("cell", "wall")]
    side = max((max(_text_size(each)) + (28 if each.arrows and each.text else 10) for each in cells), default=0)
    across, up = (max(*diagram.unit, side),) * 2 if cells else diagram.unit

    def size(vertex: Vertex) -> tuple[float, float]:
        width, height = _text_size(vertex)
        others = {"circle": (diameter, diameter), "box": (max(22, width + 12), height + 8), "text": (width + 4, height)}
        return others.get(vertex.shape, (across, up))

    def spread(one: Vertex, other: Vertex) -> float:
        joined = any({edge.start, edge.end} == {one.name, other.name} for edge in diagram.edges)
        needed = [(a + b) / 2 + (_SHORTEST_EDGE if joined else 2) for a, b in zip(size(one), size(other), strict=True)]
        apart = abs(one.at[0] - other.at[0]) * across, abs(one.at[1] - other.at[1]) * up
        return min((need / gap for need, gap in zip(needed, apart, strict=True) if gap), default=1)

    scale = 1 if cells else max([1, *(spread(*pair) for pair in combinations(diagram.vertices, 2))])
    return {
        each.name: _Placed(each, (each.at[0] * across * scale, each.at[1] * up * scale), *size(each))
        for each in diagram.vertices
    }


def _vertex_shapes(placed: _Placed) -> list[Shape]:
    vertex, (x, y) = placed.vertex, placed.at
    fill = 55 if vertex.shape == "wall" else 18 * vertex.shaded
    shapes: list[Shape] = []
    for inset in (0, _RING)[: (vertex.shape != "text") * (1 + vertex.doubled)]:
        pen = Pen(width=1.6 if vertex.bold and not inset else 0.6, fill=fill)
        outline = Box.around(placed.at, placed.width - 2 * inset, placed.height - 2 * inset)
        round_one = Discs((placed.at,), round(placed.width / 2 - inset, 1), pen)
        shapes.append(round_one if vertex.shape == "circle" else Strokes((outline.corners,), pen, closed=True))
    reach = placed.width / 2 - 3
    for dx, dy in (_WAYS[way] for way in vertex.arrows):
        start = reach - 10 if vertex.text else -reach / 2 if len(vertex.arrows) == 1 else 0
        end = reach / 2 if start < 0 else reach
        tail, neck, tip = ((x + dx * far, y + dy * far) for far in (start, end - 3, end))
        shapes += [Strokes(((tail, neck),), Pen(width=1.1)), arrowhead(tail, tip, 5.5)]
    lines = vertex.text.split("\n")
    top = y + _LINE * (len(lines) - 1) / 2
    return [*shapes, *(Text((x, top - _LINE * row), line) for row, line in enumerate(lines) if line)]


def _leaving(curve: _Curve, vertex: _Placed) -> _Curve:
    """The curve from where it crosses the vertex's outline."""
    first = next((index for index, point in enumerate(curve) if not vertex.holds(point)), 0)
    if not first:
        return curve
    inside, outside = curve[first - 1], curve[first]
    for _ in range(8):
        middle = between(inside, outside, 0.5)
        inside, outside = (middle, outside) if vertex.holds(middle) else (inside, middle)
    return inside, *curve[first:]


def _joining(curve: _Curve, start: _Placed, end: _Placed) -> _Curve:
    return _leaving(_leaving(curve, start)[::-1], end)[::-1]


def _arc(start: _Placed, end: _Placed, bend: float) -> _Curve:
    (x0, y0), (x1, y1) = start.at, end.at
    control = (x0 + x1) / 2 - 2 * bend * (y1 - y0), (y0 + y1) / 2 + 2 * bend * (x1 - x0)
    shares = [step / _SAMPLES for step in range(_SAMPLES + 1)] if bend else [0, 0.5, 1]
    curve = (between(between(start.at, control, t), between(control, end.at, t), t) for t in shares)
    return _joining(tuple(curve), start, end)


def _route(edge: Edge, earlier: Sequence[Edge], diagram: Diagram, placed: dict[str, _Placed]) -> _Curve:
    """An edge's curve: straight, unless it would lie on another edge or pass through a vertex."""
    start, end = placed[edge.start], placed[edge.end]
    if edge.bend is not None:
        return _arc(start, end, edge.bend)
    twins = sum((each.start, each.end) == (edge.start, edge.end) for each in earlier)
    if any((each.end, each.start) == (edge.start, edge.end) for each in diagram.edges):
        bends = [_BEND * (1 + 1.5 * twins + more) for more in range(4)]
    elif twins:
        bends = [1.5 * _BEND * (-1) ** twins * ((twins + 1) // 2 + more) for more in range(4)]
    else:
        bends = [0, *(sign * _BEND * size for size in (1, 1.5, 2, 3) for sign in (1, -1))]
    others = [each for each in placed.values() if each not in (start, end) and each.vertex.shape != "cell"]

    def hits(curve: _Curve) -> int:
        points = [between(*pair, step / 8) for pair in pairwise(curve) for step in range(8 if len(curve) < 4 else 1)]
        return sum(any(each.holds(point, 4) for point in points) for each in others)

    def crowding(curve: _Curve) -> int:
        """How many other vertices lie on the side that the curve bows towards."""
        middle = curve[len(curve) // 2]
        chord = between(start.at, end.at, 0.5)
        return sum(math.dist(each.at, middle) < math.dist(each.at, chord) - 1e-6 for each in others)

    arcs = {bend: _arc(start, end, bend) for bend in bends}
    return arcs[min(bends, key=lambda bend: (hits(arcs[bend]), abs(bend), crowding(arcs[bend])))]


def _loop(vertex: _Placed, curves: Sequence[_Curve], placed: dict[str, _Placed]) -> _Curve:
    """A loop on the side of the vertex that has most room."""
    x, y = vertex.at
    things = [point for curve in curves for point in curve] + [each.at for each in placed.values() if each != vertex]

    def centre(angle: float) -> Point:
        rim = _leaving((vertex.at, (x + 200 * math.cos(angle), y + 200 * math.sin(angle))), vertex)[0]
        return rim[0] + 0.6 * _LOOP * math.cos(angle), rim[1] + 0.6 * _LOOP * math.sin(angle)

    def room(angle: float) -> float:
        return min([24, *(math.dist(centre(angle), point) for point in things)])

    angle = max((math.radians(each) for each in (90, 270, 180, 0, 45, 135, 225, 315)), key=room)
    middle, turns = centre(angle), (angle + math.pi - math.tau * step / _SAMPLES for step in range(_SAMPLES + 1))
    circle = tuple((middle[0] + _LOOP * math.cos(turn), middle[1] + _LOOP * math.sin(turn)) for turn in turns)
    return _joining(circle, vertex, vertex)


def _length(curve: _Curve) -> float:
    return sum(math.dist(*pair) for pair in pairwise(curve))


def _along(curve: _Curve, distance: float) -> tuple[Point, int]:
    """The point so far along a curve, and the index of the segment that it is on."""
    for index, (start, end) in enumerate(pairwise(curve)):
        if 0 < distance <= math.dist(start, end):
            return between(start, end, distance / math.dist(start, end)), index
        distance -= math.dist(start, end)
    return curve[-1], len(curve) - 2


def _edge_shapes(edge: Edge, curve: _Curve) -> list[Shape]:
    pen = Pen(width=1.8 if edge.bold else 0.6, stroke=edge.stroke)
    if not edge.arrow:
        return [Strokes((curve,), pen)]
    head = 7.5 if edge.bold else 5.5
    neck, index = _along(curve, _length(curve) - 0.8 * head)
    return [Strokes(((*curve[: index + 1], neck),), pen), arrowhead(neck, curve[-1], head)]


def _label_places(edge: Edge, curve: _Curve) -> list[tuple[float, Box]]:
    """Where an edge's label might go, each with a cost. It sits on the edge, if that leaves enough of it to see."""
    width, height, length = width_of(edge.text) + 6, TYPE_SIZE + 1, _length(curve)
    places = []
    for share in (step / 20 for step in range(2, 18)):
        (x, y), index = _along(curve, share * length)
        (x0, y0), (x1, y1) = curve[index : index + 2]
        angle = math.atan2(y1 - y0, x1 - x0)
        cos, sin, cost = math.cos(angle), math.sin(angle), 10 * abs(share - 0.5) + 3 * (share > 0.6)
        hidden = min(width / max(abs(cos), 0.01), height / max(abs(sin), 0.01))
        before, after = share * length - hidden / 2, (1 - share) * length - hidden / 2
        if edge.start != edge.end and before > 4 and after > 10 and hidden < length / 2:
            places.append((cost, Box.around((x, y), width, height)))
        gap = (width * abs(sin) + height * abs(cos)) / 2 + 1.5
        for side in (1, -1):
            beside = Box.around((x - side * gap * sin, y + side * gap * cos), width, height)
            places.append((cost + 30 + (side < 0), beside))
    return places


def _edge_labels(routes: Sequence[tuple[Edge, _Curve]], solid: Sequence[Box]) -> dict[int, Box]:
    """The box of each labelled edge's text, by the edge's index."""

    def crossings(box: Box, own: int, margin: float) -> int:
        wider = Box(box.left - margin, box.bottom - margin, box.right + margin, box.top + margin)
        others = (curve for index, (_, curve) in enumerate(routes) if index != own)
        return sum(any(clip_segment(*pair, wider) for pair in pairwise(curve)) for curve in others)

    options = {
        index: [
            (
                cost
                + 60 * crossings(box, index, 0.5)
                + 8 * crossings(box, index, 4)
                + 4 * sum(map(box.overlap, solid)),
                box,
            )
            for cost, box in _label_places(edge, curve)
        ]
        for index, (edge, curve) in enumerate(routes)
        if edge.text
    }
    boxes: dict[int, Box] = {}
    for _ in range(3):  # later rounds let early labels make way
        for index, choices in options.items():
            rivals = [box for other, box in boxes.items() if other != index]
            boxes[index] = min(
                (cost + sum(200 + area for area in map(box.overlap, rivals) if area), box) for cost, box in choices
            )[1]
    return boxes


def draw_diagram(diagram: Diagram) -> Drawing:
    placed = _placed(diagram)
    links = [edge for edge in diagram.edges if edge.start != edge.end]
    routes = [(edge, _route(edge, links[:index], diagram, placed)) for index, edge in enumerate(links)]
    for edge in diagram.edges:
        if edge.start == edge.end:
            routes.append((edge, _loop(placed[edge.start], [curve for _, curve in routes], placed)))
    layers = sorted(placed.values(), key=lambda each: (each.vertex.shape not in ("cell", "wall"), each.vertex.bold))
    shapes = [shape for each in layers for shape in _vertex_shapes(each)]
    shapes += [shape for route in routes for shape in _edge_shapes(*route)]
    solid = [each.box for each in placed.values() if each.vertex.shape != "cell"]
    labels = _edge_labels(routes, solid)
    if labels:
        # On a tinted ground, a minus sign cannot pass for a piece of its edge.
        shapes.append(Strokes(tuple(box.corners for box in labels.values()), Pen(None, fill=9), closed=True))
    shapes += [Text(box.centre, routes[index][0].text) for index, box in labels.items()]
    notes = place_labels(
        {each.at: each.vertex.note for each in placed.values() if each.vertex.note},
        {each.at: each.height / 2 for each in placed.values()},
        [pair for _, curve in routes for pair in pairwise(curve)],
        [*solid, *labels.values()],
        Box(-1e4, -1e4, 1e4, 1e4),
        directions=((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)),
    )
    drawing = framed([*shapes, *notes] or [Text((0, 0), "")])
    title = Text((drawing.box.centre[0], drawing.box.top + 8), diagram.title)
    return framed([*drawing.shapes, title]) if diagram.title else drawing
