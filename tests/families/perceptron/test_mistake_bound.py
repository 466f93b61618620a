"""`mistake-bound` on fixed data, and the perceptron's lesson settings."""

import pytest

from autograder.bank import load_problem
from autograder.core.errors import InputError
from autograder.core.formula.plain import plain
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from tests.families.variants import problem, variants

CMU = {"x": [[1, -1], [0, 2], [4, 0]], "y": [1, -1, 1]}
XOR = {"x": [[1, 1], [-1, -1], [-1, 1], [1, -1]], "y": [1, 1, -1, -1]}


@pytest.mark.parametrize("separator", [{}, {"w": [1, -1]}, {"w": [-1, 1]}, {"w": [2.5, -2.5]}])
def test_the_recitations_figures(separator):
    issued = problem("mistake-bound", data=CMU | separator)
    key = key_answers(issued)
    assert (key["radius"], key["margin"], key["bound"]) == ("4", "1.414", "8")
    assert ["reversed" in warning for warning in issued.warnings] == [True] * (separator == {"w": [-1, 1]})


def test_a_w_that_does_not_separate_warns():
    assert "misclassifies point 2" in problem("mistake-bound", data=CMU | {"w": [2, 1]}).warnings[0]


def test_a_bias_is_folded_into_the_radius_and_the_margin():
    key = key_answers(problem("mistake-bound", data={"x": [1, 3], "y": [-1, 1], "w": 1, "b": -2}))
    assert (key["radius"], key["margin"], key["bound"]) == ("3.162", "0.447", "50")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (XOR, "not linearly separable through the origin"),
        ({"x": [[0, 0], [1, 1]], "y": [1, -1]}, "see point 1"),
        (CMU | {"w": [1, 1]}, "point 1 lies on the line"),
        (CMU | {"w": [0, 0]}, "all zeros"),
        (CMU | {"b": 1}, "b needs a w"),
    ],
)
def test_bad_data_is_a_clear_error(data, message):
    with pytest.raises(InputError, match=message):
        problem("mistake-bound", data=data)


def test_an_inseparable_set_can_be_asked_about():
    issued = problem("mistake-bound", data=XOR | {"question": "separable"})
    assert not issued.warnings
    assert key_answers(issued)["separable"] == "no"


def test_drawn_sets_are_of_every_sort():
    keys = map(key_answers, variants("mistake-bound-separable", 30))
    assert {(key["separable"], key["separable.origin"]) for key in keys} == {
        ("yes", "yes"),
        ("yes", "no"),
        ("no", "no"),
    }


def test_a_trace_makes_exactly_the_mistakes_asked_for():
    for seed in range(5):
        assert key_answers(problem("perceptron-trace", seed, draw={"mistakes": 3}))["mistakes"] == "3"


def test_a_count_of_mistakes_that_is_out_of_reach_is_refused_before_any_search():
    with pytest.raises(InputError, match="at most 9 mistakes"):
        problem("perceptron-trace", draw={"mistakes": 20, "points": 3})


@pytest.mark.parametrize("earlier", [(), ("radius", "margin")])
@pytest.mark.parametrize(("typed", "status"), [("45.002", "correct"), ("45.0022", "incorrect"), ("44.97", "incorrect")])
def test_a_bound_carried_exactly_through_roots_has_the_tolerance_of_its_key(earlier, typed, status):
    problem = load_problem("mistake-bound").issue(1)
    exact = {part.id: plain(part.exact) for part in problem.parts}
    assert exact["bound"] == "45"
    answers = {name: exact[name] for name in earlier} | {"bound": typed}
    assert mark_problem(problem, answers).parts[-1].status == status
