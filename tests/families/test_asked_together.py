"""What a sheet prints for one part must not answer another."""

import re

import pytest

from autograder.core.problem.figure import Figure
from tests.families.variants import problem

THETAS = [
    [6, 0, -1],
    [6, -1, 0],
    [-3, 1, 2],
    [-3, 2, -1],
    [2, 1, -1],
    [0, 1, 3],
    [0, 1, -1],
    [0, 0, 2],
    [0, 3],
    [-4, 0.5],
]


def figure_of(theta, ask, query=1):
    issued = problem("logistic", data={"theta": theta, "query": [query] * (len(theta) - 1)}, ask=ask)
    (figure,) = (block for block in issued.statement if isinstance(block, Figure) and len(block.panels) == 4)
    return figure


@pytest.mark.parametrize("theta", THETAS, ids=str)
def test_the_figures_to_choose_from_do_not_tell_the_boundary_but_can_be_told_apart(theta):
    for query in (1, 2, 3):  # it decides which mistake is drawn
        figure = figure_of(theta, ["boundary", "figure"], query)
        assert all(
            {name for _, name in ticks} == {"", "0"} for each in figure.panels for ticks in (each.x_ticks, each.y_ticks)
        )
        assert not re.search(r"\d", re.sub("x[12]", "", figure.alt))
        assert len(set(re.split("[A-D]: ", figure.alt + " ")[1:])) == 4


def test_the_figures_are_numbered_unless_the_boundary_is_to_be_written_or_drawn():
    assert not figure_of([-3, 1, 2], ["figure"]).panels[0].x_ticks
    figure = figure_of([-3, 1, 2], ["figure", "draw.boundary"])
    # x1 + 2 x2 = 3 meets the axes at (3, 0) and (0, 1.5).
    assert "shaded above a line that passes above the origin, and falls at less than a diagonal's slope" in figure.alt


@pytest.mark.parametrize(
    ("ask", "told"),
    [
        (["factorisation", "posterior"], "factorisation"),
        (["parameters", "joint.*"], "parameters"),
        (["factorisation"], ""),
    ],
)
def test_an_author_is_warned_where_a_networks_table_answers_a_part(ask, told):
    warnings = problem("bayes-net", ask=ask).warnings
    assert [f"gives away {told}." in each for each in warnings] == [True] * bool(told)
