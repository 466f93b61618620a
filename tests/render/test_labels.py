"""In the bank's plots, each point and its label can be told from the rest."""

import math
from itertools import combinations

import pytest

from autograder.core.problem.figure import Figure, Label, Plot, Points
from autograder.render.figures import draw
from autograder.render.figures.shapes import Box, Discs, Text, extent
from tests.families.variants import variants

CROWDED = ["dbscan", "dbscan-drawn", "density", "density-kernel", "k-means", "k-means-tie", "knn-cv", "svm-alphas"]


def plots(name):
    for problem in variants(name, 5):
        blocks = (*problem.statement, *problem.explanation, *(block for step in problem.steps for block in step.blocks))
        yield from (panel for block in blocks if isinstance(block, Figure) for panel in block.panels)


def discs(plot):
    return [shape for shape in draw(plot, 160).shapes if isinstance(shape, Discs)]


@pytest.mark.parametrize("name", CROWDED)
def test_text_stands_clear_of_other_text_and_of_points(name):
    for plot in plots(name):
        texts = [extent(shape) for shape in draw(plot, 160).shapes if isinstance(shape, Text) and shape.upright]
        # Digits are about 7 points high, and need 4 points between them to be read as two numbers.
        boxes = [Box(box.left - 2, box.bottom + 2.5, box.right + 2, box.top - 2.5) for box in texts]
        assert not any(one.overlap(other) for one, other in combinations(boxes, 2))
        points = [Box.around(centre, 2, 5) for shape in discs(plot) for centre in shape.centres]
        assert not any(box.overlap(point) for box in boxes for point in points)


def test_points_one_apart_on_a_number_line_are_most_of_a_marker_apart():
    for plot in plots("density"):
        (points,) = discs(plot)
        assert min(math.dist(*pair) for pair in combinations(points.centres, 2)) > 1.5 * points.radius


def test_only_a_point_that_touches_a_centre_gets_a_white_ground():
    plot = Plot((0, 10), (0, 10), (Points(((5, 5),), style="centre"), Points(((5, 5.4), (5, 5), (8, 8)))))
    _, ground, points = discs(plot)
    assert (ground.pen.fill, ground.centres) == (0, points.centres[:1])


def test_the_grid_stops_short_of_a_regions_label():
    *_, ground, text = draw(Plot((0, 10), (0, 10), (Label((5, 5), "48"),)), 160).shapes
    assert (ground.pen.fill, ground.lines) == (0, (extent(text).corners,))
