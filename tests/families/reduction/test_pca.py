"""PCA on fixed data, worked by hand."""

import pytest

from autograder.core.errors import InputError
from tests.families.variants import problem
from tests.marks import verdicts

# The mean is (4, 4), the covariance [[8, -6], [-6, 11.5]], the eigenvalues 16 and 3.5, and the first axis (3, -4).
SHELLS = {"x": [[8, 0], [4, 5], [4, 1], [4, 8], [0, 6]]}
SQUARE = {"x": [[0, 0], [0, 2], [2, 0], [2, 2]]}


def statuses(answers, data=SHELLS, **table):
    return list(verdicts(problem("pca", data=data, **{"ask": ["*"], **table}), answers).values())


@pytest.mark.parametrize(
    ("component", "score", "wanted"),
    [
        ("(-0.6, 0.8)", "-5.6", ["correct", "correct"]),
        ("(-0.6, 0.8)", "5.6", ["correct", "incorrect"]),
        ("", "-5.6", ["blank", "correct"]),
        ("(3, -4)", "28", ["incorrect", "follow_through"]),
        ("(0.8, 0.6)", "0.8", ["smallest-first", "follow_through"]),
        ("(-0.6, 0.8)", "-4.8", ["correct", "raw-point"]),
    ],
)
def test_a_score_follows_the_students_component(component, score, wanted):
    assert statuses({"component.1": component, "score.1": score}) == wanted


def test_a_component_of_any_length_is_scaled_for_the_score():
    answers = {"component.1": "(-3, 4)", "score.1": "-5.6"}
    assert statuses(answers, conventions={"components": "any-length"}) == ["correct"] * 2


def test_a_component_to_two_decimals_does_not_cost_an_exact_score():
    data = {"x": [[20, 20], [-20, -20], [1, -1], [-1, 1]]}
    assert statuses({"component.1": "(-0.71, -0.71)", "score.1": "-28.284"}, data) == ["correct"] * 2


@pytest.mark.parametrize(("second", "wanted"), [("0.8", "correct"), ("-0.8", "incorrect")])
def test_scores_agree_in_sign_where_no_component_is_asked(second, wanted):
    assert statuses({"score.1": "-5.6", "score.2": second}, ask=["score.*"]) == ["correct", wanted]


def test_eigenvalues_follow_from_the_students_covariance():
    answers = {"mean": "4, 4", "covariance": "[8 -6; -6 13]", "eigenvalues": "17, 4", "component.1": "(2, -3)/sqrt(13)"}
    assert statuses(answers) == ["correct", "incorrect", "follow_through", "follow_through"]


def test_three_features_follow_through_too():
    data = {"x": [[3, 0, 0], [-3, 0, 0], [0, 2, 0], [0, -2, 0], [0, 0, 1], [0, 0, -1]]}
    answers = {"covariance": "[3.6 0 0; 0 1.6 0.8; 0 0.8 0.4]", "eigenvalues": "3.6, 2, 0", "share.1": "9/14"}
    assert statuses(answers, data) == ["incorrect", "follow_through", "correct"]


def test_singular_values_are_squared():
    answers = {"share.1": "4/7", "share.2": "20/21", "keep": "2"}
    assert statuses(answers, {"singular_values": [4, 2, 1], "keep": 0.9}) == ["not-squared", "correct", "correct"]


def test_a_repeated_eigenvalue_has_no_component_to_ask():
    issued = problem("pca", data=SQUARE, ask=["*"])
    assert "repeated" in issued.warnings[0]
    assert [part.id for part in issued.parts] == ["mean", "covariance", "eigenvalues", "share.1", "share.2"]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ({**SHELLS, "singular_values": [1]}, "either"),
        ({"x": [[1, 2], [1, 2]]}, "two different points"),
        ({"singular_values": [0, 0]}, "no variance"),
        ({"singular_values": [1, 2]}, "largest to the smallest"),
        ({**SHELLS, "keep": 90}, "share"),
        (SQUARE, "repeated"),
    ],
)
def test_bad_data_is_refused_with_its_cause(data, complaint):
    with pytest.raises(InputError, match=complaint):
        problem("pca", data=data)
