import pytest

from autograder.core.errors import InputError
from tests.families.checks import assert_the_oracle_agrees
from tests.families.variants import problem
from tests.marks import statuses

MODEL = {
    "states": ["a", "b"],
    "symbols": ["u", "v"],
    "start": [0.5, 0.5],
    "transition": [[0.1, 0.9], [0.9, 0.1]],
    "emission": [[0.5, 0.5], [0.5, 0.5]],
    "observed": ["u", "v", "u"],
}


def test_every_tied_path_is_right_and_a_mixture_of_them_is_not():
    solved = problem("hmm", data=MODEL)
    assert [statuses(solved, {"path": path}) for path in ("aba", "bab", "abb")] == [
        ["correct"],
        ["correct"],
        ["incorrect"],
    ]


def test_the_probability_of_a_students_own_path_follows_from_it():
    answers = {"alpha.1": "[0.25, 0.25]", "path": "a, b, b", "path_probability": "0.25 * 0.45 * 0.05"}
    assert statuses(problem("hmm", data=MODEL), answers) == ["correct", "incorrect", "follow_through"]


@pytest.mark.parametrize("first", ["start", "after-move"])
@pytest.mark.parametrize(
    "changes",
    [
        {"observed": ["v"]},
        {"start": [1, 0], "transition": [["1/3", "2/3"], [0, 1]], "emission": [[1, 0], [0.2, 0.8]]},
        {"states": [1, 2], "symbols": [3, 4], "observed": [3, 4, 4, 3, 3, 4, 3, 3]},
    ],
)
def test_edge_cases_agree_with_the_oracle(changes, first):
    solved = problem("hmm", data=MODEL | changes, ask=["*"], conventions={"first_emission": first})
    assert_the_oracle_agrees(solved, 1e-9, 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"start": [0.5, 0.6]}, "start sums to 1.1"),
        ({"transition": [[1.5, -0.5], [0, 1]]}, "cannot be negative"),
        ({"emission": [[0.5, 0.5]]}, "one for each state"),
        ({"observed": ["w"]}, "the symbols are u and v"),
        ({"emission": [[1, 0], [1, 0]]}, "probability 0"),
        ({"transition": [[0.5, 0.5], [0.5, 0.5]], "observed": ["u"] * 12}, "paths tie"),
    ],
)
def test_bad_data_is_refused_with_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        problem("hmm", data=MODEL | changes)
