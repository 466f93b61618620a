"""Lay out a tree from the top down, with subtrees as close as their outlines allow; or sideways, if too wide."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import zip_longest

from autograder.core.problem.figure import Node, Point
from autograder.render.figures.shapes import Box, Drawing, Pen, Shape, Strokes, Text, framed, width_of

_HEIGHT = 18
_BLANK_WIDTH = 58
_GAP = 10
_LEVEL = 54
_WIDEST = 600  # a wider tree would be shrunk to the page until it could not be read
_FORK = 8  # how far under a node its branches part


@dataclass(frozen=True)
class _Placed:
    node: Node
    children: list[tuple[float, _Placed]]  # each with its distance to the right of this node
    outline: list[tuple[float, float]]  # the left and right edges, level by level


def _width(node: Node) -> float:
    # A blank box has one size, which says nothing of what belongs in it.
    return _BLANK_WIDTH if node.blank else max(24, 1.05 * width_of(node.text) + 12)


def _place(node: Node) -> _Placed:
    children: list[tuple[float, _Placed]] = []
    below: list[tuple[float, float]] = []
    for child in map(_place, node.children):
        shift = max((ours[1] + _GAP - theirs[0] for ours, theirs in zip(below, child.outline, strict=False)), default=0)
        moved = [(left + shift, right + shift) for left, right in child.outline]
        below = [((ours or theirs)[0], (theirs or ours)[1]) for ours, theirs in zip_longest(below, moved)]
        children.append((shift, child))
    middle = children[-1][0] / 2 if children else 0
    half = max(_width(node), width_of(node.edge)) / 2
    outline = [(-half, half), *((left - middle, right - middle) for left, right in below)]
    return _Placed(node, [(shift - middle, child) for shift, child in children], outline)


def _box(node: Node, at: Point) -> list[Shape]:
    pen = Pen(fill=0 if node.blank or node.children else 10)
    outline = Strokes((Box.around(at, _width(node), _HEIGHT).corners,), pen, closed=True)
    return [outline, Text(at, node.text)] if node.text and not node.blank else [outline]


def _shapes(placed: _Placed, at: Point) -> list[Shape]:
    """Draw a node and its subtree. Branches are square, so that a label never meets another branch."""
    node, (x, y) = placed.node, at
    shapes = _box(node, at)
    fork, top = y - _HEIGHT / 2 - _FORK, y - _LEVEL + _HEIGHT / 2
    branches: list[tuple[Point, ...]] = [((x, y - _HEIGHT / 2), (x, fork))]
    for shift, child in placed.children:
        across, middle = x + shift, (fork + top) / 2
        if child.node.edge:
            branches += [((x, fork), (across, fork), (across, middle + 7)), ((across, middle - 7), (across, top))]
            shapes.append(Text((across, middle), child.node.edge))
        else:
            branches.append(((x, fork), (across, fork), (across, top)))
        shapes += _shapes(child, (across, y - _LEVEL))
    return [*shapes, Strokes(tuple(branches), Pen())] if placed.children else shapes


def _sideways(node: Node, left: float, top: float) -> tuple[list[Shape], float, float]:
    """Draw a tree with a row for each leaf. Gives the shapes, this node's height, and the next free row's."""
    right = left + _width(node)
    fork = right + _FORK
    column = fork + max((width_of(child.edge) for child in node.children), default=0) + 2 * _FORK
    shapes: list[Shape] = []
    heights = []
    for child in node.children:
        drawn, height, top = _sideways(child, column, top)
        shapes += [*drawn, *[Text(((fork + column) / 2, height + 6), child.edge)] * bool(child.edge)]
        heights.append(height)
    if not heights:
        return _box(node, ((left + right) / 2, top)), top, top - _HEIGHT - 3
    y = (heights[0] + heights[-1]) / 2
    branches = Strokes(tuple(((right, y), (fork, y), (fork, each), (column, each)) for each in heights), Pen())
    return [*shapes, branches, *_box(node, ((left + right) / 2, y))], y, top


def draw_tree(root: Node) -> Drawing:
    """Draw a tree. No branch leads to the root, so its `edge` is printed above it as a title."""

    def title(x: float, y: float) -> list[Shape]:
        return [Text((x, y + _HEIGHT), root.edge)] if root.edge else []

    upright = framed([*_shapes(_place(root), (0, 0)), *title(0, 0)])
    if upright.width <= _WIDEST:
        return upright
    shapes, height, _ = _sideways(root, 0, 0)
    return min(upright, framed([*shapes, *title(_width(root) / 2, height)]), key=lambda drawing: drawing.width)
