import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import solution_json
from tests.families import classroom
from tests.families.checks import assert_the_oracle_agrees
from tests.families.variants import problem
from tests.marks import statuses

# Li Hang, Statistical Learning Methods, example 8.1. In round 1 the thresholds 2.5 and 8.5 tie.
LINE = {"x": list(range(10)), "y": [1, 1, 1, -1, -1, -1, 1, 1, 1, -1], "rounds": 3}
OTHER_WEIGHTS = "[0.0714, 0.0714, 0.0714, 0.167, 0.167, 0.167, 0.0714, 0.0714, 0.0714, 0.0714]"


def test_the_solution_takes_the_first_tied_stump_as_the_book_does():
    parts = {part["id"]: part["value"] for part in solution_json(problem("adaboost", data=LINE), 0)["parts"]}
    assert [parts[f"stump.{number}"] for number in (1, 2, 3)] == [[7, 8, 9], [4, 5, 6], [1, 2, 3, 10]]
    assert parts["alpha.3"] == pytest.approx(0.7520, abs=5e-5)  # the book's 0.7514 comes from a rounded error


def test_either_tied_stump_is_right_and_later_parts_must_agree_with_it():
    solved = problem("adaboost", data=LINE)
    assert statuses(solved, {"stump.1": "4, 5, 6", "weights.1": OTHER_WEIGHTS, "stump.2": "7, 8, 9"}) == ["correct"] * 3
    assert statuses(solved, {"weights.1": OTHER_WEIGHTS, "error.2": "0.214"}) == ["correct"] * 2
    assert statuses(solved, {"stump.1": "7, 8, 9", "weights.1": OTHER_WEIGHTS}) == ["correct", "incorrect"]
    assert statuses(solved, {"stump.1": "4, 5, 6", "stump.2": "4, 5, 6"}) == ["correct", "incorrect"]


@pytest.mark.parametrize("data", [LINE, {"x": [1, 2, 3, 4, 5], "y": [1, -1, 1, -1, 1], "rounds": 4}])
def test_students_who_break_ties_by_whim_get_everything(data):
    solved = problem("adaboost", data=data, ask=["*"])
    desks = [classroom.Desk(solved, seed) for seed in range(6)]
    assert len({desk.careful.answers["stump.1"] for desk in desks}) > 1
    assert not [fault for desk in desks for fault in classroom.unfair_to_the_careful(desk) if fault]


def test_the_halving_shortcut_follows_from_the_students_own_error():
    solved = problem("adaboost", data={"y": [1, 1, -1, -1], "predictions": [1, 1, -1, 1]})
    answers = {"error.1": "0.2", "weights.1": "[0.156, 0.156, 0.156, 0.625]"}
    assert statuses(solved, answers) == ["incorrect", "follow_through"]


@pytest.mark.parametrize(
    ("data", "conventions"),
    [
        (LINE, {"alpha": "whole"}),
        (LINE | {"rounds": 8}, {"constant_stumps": True}),
        ({"x": [[0, 0], [0, 1], [1, 0], [1, 1]], "y": [1, -1, -1, 1], "rounds": 2}, {}),  # no stump beats chance
        ({"y": [1, 1, -1], "predictions": [[-1, -1, -1], [1, -1, 1]]}, {}),  # a negative vote
    ],
)
def test_edge_cases_agree_with_the_oracle(data, conventions):
    solved = problem("adaboost", data=data, ask=["*"], conventions=conventions)
    assert_the_oracle_agrees(solved, 1e-9, 1e-12)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"y": [1, -1]}, "predictions, or points"),
        ({"y": [1, -1], "x": [1, 2]}, "one stump makes no errors"),
        ({"y": [1, -1], "predictions": [[1, 1], [1, -1]]}, "round 2 is right on every point"),
        ({"y": [1, -1], "predictions": [[1, 1, 1]]}, "but y has 2"),
        ({"y": [1, 0], "predictions": [1, 1]}, "1 or -1"),
        ({"y": [1, -1] * 20, "x": list(range(40))}, "2 to 24 points"),
    ],
)
def test_bad_data_is_refused_with_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        problem("adaboost", data=data)
