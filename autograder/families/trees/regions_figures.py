"""The scatter plot and the tree of `tree-regions`: blank on the sheet, and filled in on the solution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from autograder.core.formula.tex import value_tex
from autograder.core.formula.text import listing, literal
from autograder.core.formula.values import Number, Value
from autograder.core.problem.figure import Figure, Mark, Node, Path, Plot, Point, Points, Region
from autograder.families.points import class_marks, maths, plane, plot_around
from autograder.families.trees.regions_data import Data


def _scatter(data: Data) -> Plot:
    marks: list[Mark]
    if data.is_real:
        marks = [Points(tuple(map(plane, data.x)), labels=tuple(map(maths, data.targets())))]
    else:
        marks = class_marks(data.x, list(map(literal, data.classes())), list(map(literal, sorted(set(data.classes())))))
        marks = [replace(mark, labels=()) for mark in marks if isinstance(mark, Points)]
    if data.query:
        marks.append(Points((plane(data.query),), legend="query", style="query"))
    return plot_around([*data.x, *filter(None, [data.query])], marks)


def _tree(data: Data, alpha: str, beta: str, leaves: Sequence[Node]) -> Node:
    def test(feature: int, threshold: str, yes: Node, no: Node) -> Node:
        return Node(rf"$x_{feature} \le {threshold}$", children=(replace(yes, edge="yes"), replace(no, edge="no")))

    if data.branch == "left":
        return test(data.first, alpha, test(data.inner, beta, leaves[0], leaves[1]), leaves[2])
    return test(data.first, alpha, leaves[0], test(data.inner, beta, leaves[1], leaves[2]))


def blank_figure(data: Data) -> Figure:
    alpha, beta = (r"\alpha", r"\beta") if data.alpha is None else (value_tex(data.alpha), value_tex(data.beta))
    return Figure(
        (_scatter(data), _tree(data, alpha, beta, [Node("", blank=True)] * 3)),
        f"A scatter plot of the table's points, beside a tree with three empty leaves. The root tests x{data.first}, "
        f"and its {data.branch} child tests x{data.inner}.",
        "Each point is marked with its target." if data.is_real else "",
    )


def solved_figure(data: Data, alpha: Number, beta: Number, predictions: Sequence[Value]) -> Figure:
    plot = _scatter(data)
    whole = {1: plot.x_range, 2: plot.y_range}
    halves = _cut(whole, data.first, float(alpha))
    side = 0 if data.branch == "left" else 1
    boxes = [*halves[:side], *_cut(halves[side], data.inner, float(beta)), *halves[side + 1 :]]
    texts = [maths(each) if data.is_real else literal(each) for each in predictions]
    series = range(3) if data.is_real else map(sorted(set(data.classes())).index, predictions)
    regions = [
        Region(_corners(box), shade, f"leaf {number}: {text}")
        for number, (box, shade, text) in enumerate(zip(boxes, series, texts, strict=True), 1)
    ]
    borders = [_border(whole, data.first, float(alpha)), _border(halves[side], data.inner, float(beta))]
    tree = _tree(data, value_tex(alpha), value_tex(beta), list(map(Node, texts)))
    words = listing([each if isinstance(each, str) else f"{float(each):.4g}" for each in predictions])
    return Figure(
        (replace(plot, marks=(*regions, *borders, *plot.marks)), tree),
        f"The plane, cut at x{data.first} = {float(alpha):g} and then on one side at x{data.inner} = {float(beta):g}. "
        f"Its three shaded regions predict {words}.",
        "Each leaf is a rectangle of the plane.",
    )


Box = dict[int, tuple[float, float]]  # the range of each feature


def _cut(box: Box, feature: int, at: float) -> list[Box]:
    low, high = box[feature]
    return [{**box, feature: (low, at)}, {**box, feature: (at, high)}]


def _corners(box: Box) -> tuple[Point, ...]:
    (left, right), (bottom, top) = box[1], box[2]
    return (left, bottom), (right, bottom), (right, top), (left, top)


def _border(box: Box, feature: int, at: float) -> Path:
    return Path(_corners({**box, feature: (at, at)})[::2])
