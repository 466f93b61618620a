import pytest

from autograder.bank.source import source_of
from autograder.core.errors import InputError
from autograder.core.problem.figure import Region
from tests.families.trees.marks import marked, statuses
from tests.marks import values_of

PLANE = [[1, 2], [2, 7], [3, 4], [6, 1], [8, 2], [7, 6], [9, 8]]
COLOURS = ["red"] * 3 + ["green"] * 2 + ["blue"] * 2


def split(criterion="gain", **data):
    return source_of({"family": "threshold-split", "data": data, "conventions": {"criterion": criterion}}, "t").issue()


def regions(**data):
    return source_of({"family": "tree-regions", "data": {"x": PLANE, "y": COLOURS, **data}}, "t").issue()


@pytest.mark.parametrize(
    ("typed", "status"),
    [("4", "correct"), ("6.99", "correct"), ("x <= 5.5", "correct"), ("7", "incorrect"), ("3.99", "incorrect")],
)
def test_any_threshold_that_makes_the_same_split_is_right(typed, status):
    assert statuses(split(x=[9, 1, 2, 4, 7, 8], y=list("baaaba")), threshold=typed) == [status]


def test_the_score_and_the_leaves_follow_from_the_students_threshold():
    problem = split("squared-error", x=[1, 2, 3, 4], y=[1, 3, 10, 14])
    assert values_of(problem) == {"threshold": 2.5, "left": 2, "right": 12, "score": 10}
    assert statuses(problem, threshold="1.5", left="1", right="9", score="62") == ["incorrect", *["follow_through"] * 3]
    assert statuses(problem, threshold="0", left="7", score="110") == ["incorrect"] * 3


def test_either_of_two_tied_thresholds_is_right_with_its_own_leaves():
    problem = split(x=[1, 2, 3, 4], y=list("abba"))
    assert statuses(problem, threshold="1.5", score="0.311", left="a", right="b") == ["correct"] * 4
    assert statuses(problem, threshold="3.5", score="0.311", left="b", right="a") == ["correct"] * 4
    assert problem.warnings


def test_equal_values_are_never_parted():
    assert values_of(split("gini", x=[1, 2, 2, 2, 5], y=[0, 0, 0, 1, 1])) == {
        "threshold": 3.5,
        "score": 0.3,
        "left": "0",
        "right": "1",
    }


def test_the_threshold_follows_from_the_students_feature():
    problem = split(x=[[1, 10], [2, 40], [3, 20], [4, 50], [5, 60]], y=["1-5", "6-9", "1-5", "6-9", "6-9"])
    assert (values_of(problem)["feature"], values_of(problem)["left"]) == ("x2", "1-5")
    assert statuses(problem, feature="x1", threshold="3.5") == ["incorrect", "follow_through"]


@pytest.mark.parametrize(
    ("criterion", "x", "y", "said"),
    [
        ("gain", [1, 1], ["a", "b"], "every point is the same"),
        ("gain", [1, 2], ["a", "A"], "same y"),
        ("gain", [1, 2], ["a"], "needs 2"),
        ("gain", [1, 2], ["a", " "], "a class or a number"),
        ("squared-error", [1, 2], [1, "b"], "row 2"),
        ("squared-error", [1, 2], [1, float("nan")], "out of range"),
    ],
)
def test_bad_points_are_a_clear_error(criterion, x, y, said):
    with pytest.raises(InputError, match=said):
        split(criterion, x=x, y=y)


def test_regions_of_classes():
    problem = regions(query=[9, 1])
    leaves = {"leaf.1": "red", "leaf.2": "green", "leaf.3": "blue"}
    assert values_of(problem) == {"alpha": 4.5, "beta": 4, **leaves, "predict": "green"}
    assert not problem.warnings
    # Points that leave at the root do not narrow the second gap.
    assert statuses(problem, alpha="α = 3", beta="x2 <= 5.9") == ["correct"] * 2
    assert marked(problem, alpha="6")["alpha"].mistake == "on-the-point"
    assert marked(problem, leaf_2="blue")["leaf.2"].mistake == "swapped-branches"


def test_the_second_threshold_follows_from_the_first():
    assert statuses(regions(), alpha="7.5", beta="7") == ["incorrect", "follow_through"]


def test_regions_of_targets_under_given_thresholds():
    problem = regions(y=[1, 2, 3, 10, 11, 20, 24], alpha=5, beta=3)
    assert values_of(problem) == {"leaf.1": 2, "leaf.2": 10.5, "leaf.3": 22, "mse": 1.5}
    assert statuses(problem, leaf_1="3", mse="13.5/7") == ["incorrect", "follow_through"]


def test_only_the_solution_shades_the_regions():
    problem = regions()

    def shaded(figure):
        return [mark.corners for mark in figure.panels[0].marks if isinstance(mark, Region)]

    assert not shaded(problem.statement[2])
    assert [corners[::2] for corners in shaded(problem.explanation[0])] == [
        ((0, 0), (4.5, 9)),
        ((4.5, 0), (10, 4)),
        ((4.5, 4), (10, 9)),
    ]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"alpha": 5}, "both alpha and beta"),
        ({"alpha": 5, "beta": 9}, "no point reaches leaf 3"),
        ({"x": list(range(7))}, "needs 2 numbers"),
        ({"x": [[1, 1]] * 7}, "each of the three leaves"),
        ({"y": ["red"] * 7}, "2 to 6 classes"),
        ({"task": "regression"}, "needs a number"),
    ],
)
def test_bad_regions_are_a_clear_error(change, said):
    with pytest.raises(InputError, match=said):
        regions(**change)
