import math
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.core.problem.figure import Circle, Label, Line, Node, Path, Plot, Points, Region
from autograder.render import figures
from autograder.render.figures.clipping import clip_line, clip_path, clip_polygon
from autograder.render.figures.shapes import Box, Discs, Strokes, Text, extent
from autograder.render.figures.svg import svg
from autograder.render.figures.tikz import tikz
from tests.render.samples import PLOT, TREE

BOX = Box(0, 0, 4, 4)


def draw(panel):
    return figures.draw(panel, 160)


def texts(panel):
    return [shape for shape in draw(panel).shapes if isinstance(shape, Text)]


@pytest.mark.parametrize(
    ("line", "ends"),
    [
        ((1, 1, -6), {(2, 4), (4, 2)}),
        ((1, 0, -3), {(3, 0), (3, 4)}),
        ((0, 2, -2), {(0, 1), (4, 1)}),
        ((1, 1, -9), set()),
        ((0, 0, 1), set()),
    ],
)
def test_a_line_is_cut_to_the_box(line, ends):
    assert set(clip_line(*line, BOX) or ()) == ends


def test_a_path_that_leaves_and_returns_has_two_stretches():
    assert clip_path([(1, 1), (1, 7), (3, 7), (3, 1), (2, 1)], BOX) == (((1, 1), (1, 4)), ((3, 4), (3, 1), (2, 1)))


def test_a_polygon_is_cut_to_the_box():
    assert set(clip_polygon([(-2, -2), (8, -2), (-2, 8)], BOX)) == {(0, 0), (4, 0), (4, 2), (2, 4), (0, 4)}
    assert clip_polygon([(5, 5), (6, 5), (5, 6)], BOX) == ()


def test_a_point_is_drawn_at_its_ticks_and_on_its_line():
    plot = Plot((-1, 7), (10, 15), (Points(((3, 12),)), Line(1, 1, -15)))
    shapes = draw(plot).shapes
    ((x, y),) = next(shape for shape in shapes if isinstance(shape, Discs)).centres
    ticks = {text.markdown: text.at for text in texts(plot)}
    assert (x, y) == (ticks["3"][0], ticks["12"][1])
    assert ticks["4"][0] - x == pytest.approx(ticks["13"][1] - y)
    ((start, end),) = [shape for shape in shapes if isinstance(shape, Strokes)][-1].lines
    assert math.dist(start, (x, y)) + math.dist((x, y), end) == pytest.approx(math.dist(start, end))


def test_ticks_are_round_numbers():
    plot = Plot((0, 0.7), (-130, 2500), x_label="", y_label="", equal_scale=False)
    expected = "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0 500 1000 1500 2000 2500"
    assert " ".join(text.markdown for text in texts(plot)) == expected


def test_no_text_overlaps_other_text_or_a_marker():
    cluster = tuple((x, y) for x in (2, 3, 4) for y in (2, 3, 4))
    crowded = Plot((0, 8), (0, 8), (Points(cluster, labels=tuple("ABCDEFGHI")),))
    for panel in (PLOT, TREE, crowded):
        boxes = [Box(box.left, box.bottom + 2, box.right, box.top - 2) for box in map(extent, texts(panel))]
        assert not any(one.overlap(other) for one, other in combinations(boxes, 2))
    centres = next(shape for shape in draw(crowded).shapes if isinstance(shape, Discs)).centres
    assert not any(box.overlap(Box.around(centre, 5, 5)) for box in boxes for centre in centres)


def test_each_series_has_its_own_marker():
    assert len({draw(Plot((0, 2), (0, 2), (Points(((1, 1),), series),))) for series in range(6)}) == 6


def test_marks_far_outside_leave_the_plot_as_it_was():
    far = (1e9, 1e9)
    marks = (Points((far,), labels=("a",)), Line(1, 1, 1e9), Circle(far, 1), Label(far, "b"), Region((far,) * 3))
    assert draw(Plot((0, 4), (0, 4), (*marks, Path((far, (1e9, 0)), arrow=True)))) == draw(Plot((0, 4), (0, 4)))


words = st.text("aW ", max_size=14)
trees = st.recursive(
    st.builds(Node, words, words),
    lambda nodes: st.builds(Node, words, words, st.lists(nodes, min_size=1, max_size=3).map(tuple)),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(trees)
def test_a_trees_boxes_never_overlap(tree):
    outlines = [shape.lines[0] for shape in draw(tree).shapes if isinstance(shape, Strokes) and shape.closed]
    boxes = [Box(*corners[0], *corners[2]) for corners in outlines]
    assert not any(one.overlap(other) for one, other in combinations(boxes, 2))


def test_a_tree_with_many_leaves_keeps_to_the_width_of_a_page():
    tree = Node("yes", "a value")
    for _ in range(3):
        tree = Node("Attribute", "a value", (tree,) * 3)
    assert draw(tree).width < 480
    assert len(texts(tree)) == 40 + 39 + 1  # the nodes, the branches, and the root's edge as a title
    assert not any(one.overlap(other) for one, other in combinations(map(extent, texts(tree)), 2))


def test_a_blank_box_tells_nothing_of_its_text():
    assert draw(Node("a long secret answer", blank=True)) == draw(Node("", blank=True))


def test_labels_stay_text():
    drawing = draw(Node(r"\<b\> \& 5\%"))
    assert "".join(ElementTree.fromstring(svg(drawing)).itertext()).strip() == "<b> & 5%"
    assert r"\textless{}b\textgreater{} \& 5\%" in tikz(drawing)
