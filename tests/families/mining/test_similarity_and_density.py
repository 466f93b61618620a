import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from tests.families.checks import assert_the_oracle_agrees
from tests.families.variants import problem


@pytest.mark.parametrize(
    ("family", "data"),
    [
        ("similarity", {"a": 3, "b": -2}),
        ("similarity", {"a": [1, 2, 3], "b": [1, 2, 3]}),
        ("similarity", {"a": [1, 1, 0, 0], "b": [0, 0, 1, 1]}),
        ("similarity", {"a": [0, 0, 0], "b": [0, 0, 0]}),
        ("similarity", {"a": [0.5, "1/3", -4] * 10, "b": [2, -1.25, 0] * 10}),
        ("density", {"x": [0, 3], "k": 1}),
        ("density", {"x": [0, 0, 1, 5], "k": 2}),
        ("density", {"x": [[0, 0, 1], [1, 2, 0], [3, 1, 1], [5, 5, 2]], "k": 3}),
        ("density", {"x": [[0, 0, 1], [1, 2, 0], [1, 1, 1]], "sigma": 1.5}),
        ("density", {"x": [0, 0, 1, 12], "sigma": 1}),
    ],
)
def test_edge_cases_agree_with_the_oracle(family, data):
    solved = problem(family, data=data, ask=["*"])
    assert_the_oracle_agrees(solved, 1e-9, 1e-14 * (family == "similarity"))
    assert {part.status for part in mark_problem(solved, key_answers(solved)).parts} == {"correct"}


def test_a_measure_with_no_value_is_left_out_unless_it_is_asked_for():
    data = {"a": [2, 2], "b": [1, 3]}
    assert list(key_answers(problem("similarity", data=data)))[-1] == "cosine"
    with pytest.raises(InputError, match="no variance"):
        problem("similarity", data=data, ask=["correlation"])


def test_either_tied_neighbour_gives_a_right_relative_density():
    # Point 2 has the density 1/2. Its neighbour is point 1, with 1/2, or point 3, with 1.
    solved = problem("density", data={"x": [0, 2, 4, 5], "k": 1}, ask=["relative.2"])
    statuses = [mark_problem(solved, {"relative.2": each}).parts[0].status for each in ("1", "0.5", "2/3")]
    assert statuses == ["correct", "correct", "incorrect"]


def test_density_works_on_a_sample_of_the_instructors_rows():
    rows = [[each, each**2 % 11] for each in range(12)]
    solved = problem("density", data={"x": rows}, draw={"sample": 6, "method": "neighbours"})
    assert (len(solved.data["x"]), solved.data["k"]) == (6, 2)


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [
        ("similarity", {"a": [1, 2], "b": [1]}, "b has 1 entries but a has 2"),
        ("density", {"x": [1, 2]}, "either sigma"),
        ("density", {"x": [1, 2], "k": 2}, "only 1 others"),
        ("density", {"x": [1, 1, 2], "k": 1}, "density is infinite"),
        ("density", {"x": list(range(31)), "k": 1}, "from 2 to 30 points"),
    ],
)
def test_bad_data_is_refused_with_its_cause(family, data, message):
    with pytest.raises(InputError, match=message):
        problem(family, data=data)
