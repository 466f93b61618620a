"""What solutions and figures show, and keys and feedback at the edges."""

import re
from collections import Counter

import numpy as np
import pytest
import tomllib

from autograder.bank import load_problem
from autograder.core.errors import InputError
from autograder.core.formula.tex import number_tex
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.figure import Circle, Figure
from tests.families.trees.marks import marked
from tests.families.variants import problem
from tests.kinds.typed import match, part, verdict
from tests.places import ROOT

THREE = {"x": [[1, -1], [0, 2], [4, 0]], "y": [1, -1, 1]}
DIVERGING = {"x": [1, 2, 3], "y": [2, 3, 7], "theta": [0, 1], "steps": 20}


def why(issued, name):
    return next(step.why for step in issued.steps if step.id == name)


def panels(blocks):
    return [panel for block in blocks if isinstance(block, Figure) for panel in block.panels]


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_a_pair_in_brackets_is_never_one_number(decimal):
    number = part("number", "3.9", decimal=decimal)
    pairs = ("(3,9)", "[3,9]", "{3,9}", "((3,9))", "( 3,9 )", "t = (3,9)", "-(-3,9)", "(3/1,9)", r"\left(3,9\right)")
    assert {verdict(text, *number) for text in pairs} == {"unreadable"}
    assert {verdict(text, *number) for text in ("3,9", "abs(-3,9)", "(1,3)*(3)", "(max(1, 3.9))")} == {"right"}


@pytest.mark.parametrize("rate", [100, 0.37])
def test_a_long_key_reads_back_as_right(rate):
    issued = problem("gradient-step", data=DIVERGING | {"rate": rate}, ask=["*"])
    assert {each.status for each in mark_problem(issued, key_answers(issued)).parts} == {"correct"}


@pytest.mark.parametrize("settings", [{"data": {"rate": 10**9}}, {"data": {"rate": 100}, "tolerance": {"exact": True}}])
def test_a_key_that_cannot_be_typed_is_refused(settings):
    with pytest.raises(InputError, match="too large"):
        problem("gradient-step", **settings | {"data": DIVERGING | settings["data"]}, ask=["*"])


@pytest.mark.parametrize(("typed", "key"), [("1", "1/2"), ("-1", "-1/2"), ("2", "5/2"), ("3", "5/2"), ("1", "2/3")])
def test_a_whole_number_is_no_rounding_of_a_half(typed, key):
    assert not match(typed, *part("number", key)).too_coarse


@pytest.mark.parametrize("family", ["mistake-bound", "svm-solve"])
def test_any_positive_multiple_of_w_has_the_right_direction(family):
    issued = problem(family, data=THREE)
    w = key_answers(issued)["w"]
    for factor in (2, 7, 0.3):
        assert "The direction is right" in marked(issued, w=f"{factor}*{w}")["w"].feedback
    for wrong in (f"-2*{w}", "[1, 5]", "[0, 0]"):
        assert "The direction is right" not in marked(issued, w=wrong)["w"].feedback


def test_solutions_solve_for_w():
    bound = why(problem("mistake-bound", data=THREE), "w")
    assert "$w_{1} - w_{2} = 1$" in bound and "$c = 0.5$" in bound
    both = why(problem("mistake-bound", data={"x": [[1, 2], [-2, 1]], "y": [1, -1]}), "w")
    assert "$w_{1} = 0.6$" in both and "$w_{2} = 0.2$" in both
    # The gap from (0, 0) to (1, 2) has a squared length of 5, and the score changes by 2 along it.
    pair = why(problem("svm-solve", data={"x": [[0, 0], [1, 2]], "y": [-1, 1]}), "w")
    assert r"$5\,c = 2$" in pair and "$c = 0.4$" in pair


@pytest.mark.parametrize("features", [1, 2])
def test_least_squares_shows_the_inverse(features):
    issued = problem("least-squares", draw={"features": features})
    determinant, rows = re.search(r"\\frac\{1\}\{(\d+)\} \\begin\{bmatrix\}(.*)\\end", why(issued, "theta")).groups()
    shown = np.array([row.split("&") for row in rows.split(r"\\")], dtype=float) / int(determinant)
    x = np.array([[1, *row] for row in issued.data["x"]], dtype=float)
    assert shown == pytest.approx(np.linalg.inv(x.T @ x))


@pytest.mark.parametrize("seed", [23, 25, 29])
def test_each_class_has_three_points_and_the_rings_fit(seed):
    issued = load_problem("knn-classify").issue(seed)
    assert min(Counter(issued.data["y"]).values()) >= 3
    (plot,) = panels(issued.explanation)
    widest = max((mark for mark in plot.marks if isinstance(mark, Circle)), key=lambda ring: ring.radius)
    for (low, high), centre in zip((plot.x_range, plot.y_range), widest.centre, strict=True):
        assert low < centre - widest.radius and centre + widest.radius < high


def test_classes_stay_uneven_where_even_ones_would_always_tie():
    assert problem("knn-classify", draw={"points": 6, "classes": 3, "k": [5]}).parts


def test_each_regression_curve_has_a_grid_with_numbered_points():
    plots = panels(load_problem("knn-regress").issue(0).statement)
    assert [plot.title for plot in plots] == ["$k = 1$", "$k = 2$", "$k = 3$"]
    assert {plot.marks[0].labels for plot in plots} == {tuple("123456")}


def test_the_conclusion_is_never_the_false_line():
    proof = load_problem("proof-steps")
    assert "c2" not in {proof.issue(seed).data["false_line"] for seed in range(40)}


def test_no_perceptron_question_gives_away_that_mistakes_are_finite():
    text = (ROOT / "problem_bank" / "concept-perceptron.toml").read_text(encoding="utf-8")
    questions = tomllib.loads(text)["data"]["questions"]
    shown = [each["prompt"] for each in questions]
    shown += [option["text"] for each in questions for option in each.get("options", ())]
    assert not [line for line in shown if re.search("mistake bound|at most", line)]


def test_a_small_value_keeps_three_significant_digits_in_the_working():
    assert [number_tex(each, 4) for each in (0.005904, 0.02918, 0.5)] == ["0.00590", "0.0292", "0.5000"]
