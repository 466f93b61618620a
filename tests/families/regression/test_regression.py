"""Published figures, bad data, figures and lesson settings of the regression families."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

from autograder.bank import load_problem
from autograder.core.errors import InputError
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.values import numbers_in
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure
from tests.families.oracles import floats
from tests.families.variants import problem
from tests.marks import verdicts


def keys(issued):
    return {step.id: evaluate(step.key[0]) for step in issued.steps}


def verdict(issued, part, answer):
    return verdicts(issued, {part: answer})[part]


def test_least_squares_on_the_cmu_data():
    found = keys(load_problem("cmu-least-squares").issue())
    assert found["theta"] == (Fraction("-0.2"), Fraction("2.2"), 0)
    assert (found["mse"], found["mae"]) == (Fraction("0.16"), Fraction("0.32"))


def test_a_perfect_fit_is_clean():
    issued = problem("least-squares", data={"x": [1, 2], "y": [3, 5]})
    assert (keys(issued)["theta"], keys(issued)["mse"], issued.warnings) == ((1, 2), 0, ())


@pytest.mark.parametrize(
    ("x", "words"),
    [
        ([[1, 3], [2, 5], [4, 9]], r"dependent: x2 = 2\*?x1 \+ 1 in every row"),
        ([[1, 1], [2, 2], [4, 4]], "dependent: x2 = x1 in every row"),
        ([7, 7, 7], "dependent: x1 = 7 in every row"),
        ([[1, 0], [2, 0], [4, 0]], "dependent: x2 = 0 in every row"),
        ([[1, 0, 5], [2, 1, 1], [4, 0, 3]], "4 parameters need at least 4 rows"),
    ],
)
def test_dependent_features_are_named(x, words):
    with pytest.raises(InputError, match=words):
        problem("least-squares", data={"x": x, "y": [1, 2, 3]})


def test_the_ucla_boundary():
    issued = load_problem("ucla-logistic").issue()
    answers = ["x2 = 6", "x1 = 6", "x2 = -6", "x2 = 5.5"]
    assert [verdict(issued, "boundary", each) for each in answers] == [
        "correct",
        "axes-swapped",
        "intercept-sign",
        "half-score",
    ]


def shaded(panel, points):
    """Which points lie in a panel's shaded polygon, which is convex."""
    corners = np.array(panel.marks[0].corners)
    edges, offsets = np.roll(corners, -1, axis=0) - corners, points[:, None] - corners
    turns = edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0]
    return (turns > 0).all(axis=1) | (turns < 0).all(axis=1)


AWKWARD = [[0, 1, 1], [0, 1, -1], [0, 0, 2], [6, 0, -1], [-3, 1, 1], [0.01, 5, 3], [90, 0.1, -9], [0, 3], [-4, 0.5]]


def test_the_right_figure_shades_class_one_and_all_four_differ_visibly():
    fixed = [problem("logistic", data={"theta": theta, "query": [1] * (len(theta) - 1)}) for theta in AWKWARD]
    letters = set()
    for issued in [*fixed, *(problem("logistic", seed) for seed in range(20))]:
        panels = [panel for block in issued.statement if isinstance(block, Figure) for panel in block.panels]
        theta, right = floats(issued.data["theta"]), keys(issued)["figure"]
        points = np.random.default_rng(0).uniform(*panels[0].x_range, (2000, 2))
        shades = {panel.title.strip("*"): shaded(panel, points) for panel in panels}
        assert (shades[right] == (theta[0] + points[:, : len(theta) - 1] @ theta[1:] > 0)).all()
        assert all(np.mean(a != b) > 0.09 for a, b in combinations(shades.values(), 2)), theta
        assert {verdict(issued, "figure", each) for each in shades.keys() - {right}} <= issued.feedback.keys()
        letters.add(right)
    assert letters == set("ABCD")


def test_a_query_on_the_boundary_has_either_class():
    issued = problem("logistic", data={"theta": [6, 0, -1], "query": [3, 6]})
    assert [verdict(issued, "predict", each) for each in "01"] == ["correct", "correct"]
    assert issued.warnings


def test_the_table_of_exponentials_is_enough_for_full_marks():
    for seed in range(8):
        issued = load_problem("logistic-no-calculator").issue(seed)
        table, score = next(block for block in issued.statement if isinstance(block, Table)), keys(issued)["score"]
        entry = table.rows[score > 0][table.header.index(f"${abs(score)}$")].strip("$")
        assert verdict(issued, "probability", f"1/(1 + {entry})") == "correct"


@pytest.mark.parametrize(
    ("theta", "words"), [([1, 2], "needs 3"), ([1, 0, 0], "no boundary"), ([1, -900, 1], "Scale theta down")]
)
def test_bad_logistic_data_is_named(theta, words):
    with pytest.raises(InputError, match=words):
        problem("logistic", data={"theta": theta, "query": [1, 2]})


@pytest.mark.parametrize(("loss", "mode"), list(product(["mse", "half-sse", "mae"], ["batch", "stochastic"])))
def test_a_step_diverges_on_request_or_needs_no_calculator(loss, mode):
    conventions = {"loss": loss, "mode": mode}
    issued = problem("gradient-step", conventions=conventions, draw={"goal": "diverge"})
    assert keys(issued)["loss.1"] > keys(issued)["loss.0"]
    assert not issued.warnings
    by_hand = keys(problem("gradient-step", conventions=conventions, draw={"calculator": False}))
    denominators = {number.denominator for value in by_hand.values() for number in numbers_in(value)}
    assert denominators <= {*range(1, 21), 25, 50, 100}


def test_difficulty_sets_the_size_of_a_gradient_step():
    drawn = [problem("gradient-step", draw={"difficulty": level}).data for level in ("easy", "medium", "hard")]
    assert [(*np.shape(data["x"]), data["steps"]) for data in drawn] == [(3, 1, 1), (4, 2, 1), (5, 2, 2)]


def test_an_overshoot_is_a_warning_unless_it_is_meant():
    data = load_problem("cmu-gradient-step").issue().data | {"overshoots": None}
    assert "The loss rises" in problem("gradient-step", data=data).warnings[0]
    assert not problem("gradient-step", data=data | {"overshoots": True}).warnings
    assert "does not rise" in problem("gradient-step", data=data | {"overshoots": True, "rate": 0.001}).warnings[0]


@pytest.mark.parametrize("calculator", [True, False])
def test_no_two_mistakes_give_one_logistic_boundary(calculator):
    for seed in range(30):
        b, first, second = floats(problem("logistic", seed, draw={"calculator": calculator}).data["theta"])
        assert np.linalg.matrix_rank([[b, second, first], [-b, first, second]]) == 2
