import math
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest

from autograder.authoring import AuthorError, Diagram, Edge, Figure, Mistake, Plot, Points, Vertex, Work, plots
from autograder.core.formula.evaluate import evaluate
from autograder.core.problem.blocks import block_from_json, block_to_json
from autograder.practice.sketch import sketch
from autograder.render.blocks import html_blocks
from autograder.render.figures import draw
from autograder.render.figures.clipping import clip_segment
from autograder.render.figures.shapes import Box, Discs, Strokes, Text, extent
from autograder.render.figures.svg import svg
from autograder.render.figures.words import in_words
from tests.render.course_figures import BAYES_NET, DENDROGRAM, DIAGRAMS, FIGURES, GRID_WORLD, MDP, network


def shapes(panel, kind):
    return [shape for shape in draw(panel, 160).shapes if isinstance(shape, kind)]


def curves(panel):
    return [shape.lines[0] for shape in shapes(panel, Strokes) if not shape.closed]


def ink(text):
    box = extent(text)
    return Box(box.left, box.bottom + 2, box.right, box.top - 2)


@pytest.mark.parametrize("diagram", DIAGRAMS)
def test_no_text_of_a_diagram_overlaps_other_text(diagram):
    assert not any(one.overlap(other) for one, other in combinations(map(ink, shapes(diagram, Text)), 2))


@pytest.mark.parametrize("diagram", [network(2, 2, 1), network(3, 2, 2), network(3, 3, 2)])
def test_a_weight_lies_on_its_own_edge_and_on_no_other(diagram):
    boxes = {text.markdown: ink(text) for text in shapes(diagram, Text)}
    for edge in diagram.edges:
        met = [any(clip_segment(*pair, boxes[edge.text]) for pair in pairwise(curve)) for curve in curves(diagram)]
        assert met == [each == edge for each in diagram.edges]


def test_an_edge_goes_round_a_vertex_in_its_way():
    discs = shapes(BAYES_NET, Discs)
    long_edge = curves(BAYES_NET)[-1]
    assert len(long_edge) > 10
    assert all(math.dist(point, disc.centres[0]) >= disc.radius for point in long_edge for disc in discs)


def test_crowded_vertices_are_spread_out():
    one, other = shapes(Diagram((Vertex("a", (0, 0), "Earthquake"), Vertex("b", (0.1, 0), "Alarm"))), Discs)
    assert math.dist(one.centres[0], other.centres[0]) > one.radius + other.radius


def test_a_diagram_is_put_into_words_for_screen_readers():
    assert in_words(GRID_WORLD) == [
        "Row 1 from the top: 0.81, arrow right; arrow right; +1, double outline",
        "Row 2 from the top: D, 0.73, arrow up, arrow right; wall; shaded, arrow up, arrow left",
    ]
    assert "States. s_A to s_A (stay, +1), to s_B (go, 0)" in html_blocks([Figure((MDP,), "States.")], 40)


def test_figures_survive_freezing_and_are_well_formed():
    assert block_from_json(block_to_json(FIGURES)) == FIGURES
    assert all(ElementTree.fromstring(svg(draw(figure.panels[0], 160))).tag == "svg" for figure in FIGURES)


def test_an_edge_to_nowhere_is_refused():
    with pytest.raises(AuthorError, match="ends at 'b'"):
        Diagram((Vertex("a", (0, 0)),), (Edge("a", "b"),))


def test_named_ticks_replace_the_numbers_on_paper_and_in_a_terminal():
    assert [text.markdown for text in shapes(DENDROGRAM, Text) if text.at[1] == -8] == list("ADBC")
    assert sketch(DENDROGRAM)[0][-1].split() == list("ADBC")


def test_the_right_letter_and_each_mistake_go_with_their_own_figures():
    first, second, third = (Plot((0, 4), (0, 4), (Points(((n, n),)),)) for n in (1, 2, 3))
    idle, low, high = (Mistake(name, "No.") for name in ("idle", "low", "high"))
    work = Work(["*"])
    wrong = [(idle, second, "at 2"), (low, first, "at 1"), (high, third, "at 3")]
    key = work.value(plots.which_figure(work, "figure", (second, "at 2"), wrong, why="See {letter}."))
    step, (figure,) = work.steps["figure"], work.statement
    letters = {panel.marks: panel.title.strip("*") for panel in figure.panels}
    assert (key, step.why) == (letters[second.marks], f"See {key}.")
    assert f"{key}: at 2." in figure.alt
    slips = {name: evaluate(tree) for name, tree in step.mistakes.items()}
    assert slips == {"low": letters[first.marks], "high": letters[third.marks]}
    assert work.flaws == ["figures that all differ"]
