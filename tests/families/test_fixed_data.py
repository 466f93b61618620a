"""An instructor's own data in the first four families: edge cases, warnings and errors."""

import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from tests.families.variants import problem

XOR = {"x": [[0, 0], [1, 1], [0, 1], [1, 0]], "y": [1, 1, -1, -1]}
PAIR = {"x": [[2, 0], [0, 0]], "y": [1, -1]}


def table(*rows, columns=("A", "B", "Y"), **more):
    return {"columns": list(columns), "rows": [row.split(",") for row in rows], **more}


def test_an_exact_tie_warns_and_either_split_is_right():
    tied = problem("split-table", data=table("p,s,no", "p,t,no", "q,s,no", "q,t,yes"))
    assert "tie" in tied.warnings[0]
    for attribute in "AB":
        assert mark_problem(tied, {"best": attribute}).parts[-1].status == "correct"


def test_spellings_of_one_value_are_one_class():
    key = key_answers(problem("split-table", data=table("p,s,Yes", "q,t,yes ", "q,s,No", "p,t,NO")))
    assert key["entropy"] == "1"


def test_a_number_with_and_without_its_point_is_one_class():
    key = key_answers(problem("split-table", data=table("p,s,1", "p,t,1.0", "q,s,0", "q,t,0")))
    assert key["entropy"] == "1"


def test_an_id_column_that_wins_gets_a_warning():
    data = table("D1,s,no", "D2,t,no", "D3,s,yes", "D4,t,yes", "D5,s,no")
    assert "as an id does" in problem("split-table", data=data).warnings[0]


def test_an_attribute_with_one_value_has_no_gain_ratio():
    key = key_answers(problem("split-table", ask=["*"], data=table("p,s,no", "p,t,yes")))
    assert "gain_ratio.A" not in key
    assert (key["split_info.A"], key["gain_ratio.B"]) == ("0", "1")


def test_the_target_may_be_any_column_and_ids_may_hold_symbols():
    data = table("no,$,a", "yes,$$,a", "no,$$,b", columns=("Y", "Price", "B"), target="y")
    assert key_answers(problem("split-table", ask=["entropy.Price.$$"], data=data)) == {"entropy.Price.$$": "1"}


def test_a_perceptron_stops_after_the_given_passes():
    assert key_answers(problem("perceptron-trace", data=XOR | {"passes": 1}))["mistakes"] == "3"  # all but point 2


def test_a_visit_that_is_named_exists_after_convergence():
    assert key_answers(problem("perceptron-trace", ask=["w.30"], data=PAIR)) == {"w.30": "[2, 0]"}


@pytest.mark.parametrize(
    ("alpha", "fault"), [([1, 1], "off the margin"), ([0.5, 0.25], "sum of alpha"), ([0.5, -0.5], "negative")]
)
def test_alphas_that_are_not_the_optimum_get_a_warning(alpha, fault):
    assert fault in problem("svm-alphas", data=PAIR | {"alpha": alpha}).warnings[0]


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [
        ("perceptron-trace", XOR, "does not converge within 1000 passes"),
        ("perceptron-trace", PAIR | {"y": [1, 0]}, r"data.y \(entry 2\): a label is 1 or -1"),
        ("perceptron-trace", PAIR | {"x": [[1, 2], [3]]}, "row 2 has 1 numbers"),
        ("gradient-step", PAIR | {"theta": [0, 0], "rate": 0.1}, "theta has 2 entries but needs 3"),
        ("gradient-step", PAIR | {"theta": [0, 0, 0], "rate": 0}, "data.rate: it must be more than 0"),
        ("gradient-step", PAIR | {"theta": [0, 0, float("nan")], "rate": 1}, r"data.theta \(entry 3\)"),
        ("svm-alphas", PAIR | {"alpha": [0, 0]}, "no support vector"),
        ("svm-alphas", PAIR | {"alpha": [1, 1], "feature_map": {"map": ["x3"]}}, "feature_map"),
        ("split-table", table("p,s,no", "p,yes"), "row 2 has 2 values"),
        ("split-table", table("p,s,no", where={"A": "z"}), "'z' is not a value of A"),
    ],
)
def test_bad_data_is_an_error_that_names_the_cause(family, data, message):
    with pytest.raises(InputError, match=message):
        problem(family, data=data)
