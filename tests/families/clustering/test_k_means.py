"""k-means on fixed data, worked by hand."""

import pytest

from autograder.core.errors import InputError
from tests.families.variants import problem
from tests.marks import values_of, verdicts

CMU = {"x": [[5.5, 3.1], [5.1, 4.8], [6.6, 3], [5.5, 4.6], [6.8, 3.8]], "centres": [[5.3, 3.5], [5.1, 4.2]]}
TIED = {"x": [0, 4, 10], "centres": [2, 6], "steps": 2}  # 4 is as near to one centre as to the other


def statuses(data, answers, **table):
    return list(verdicts(problem("k-means", data=data, ask=["*"], **table), answers).values())


def values(data, **conventions):
    return values_of(problem("k-means", data=data, ask=["*"], conventions=conventions))


@pytest.mark.parametrize(
    ("labels", "centres", "wanted"),
    [
        ("2 1 2 1 2", "(5.3, 4.7), (6.3, 3.3)", ["correct"] * 3),
        ("{2, 4}, {1, 3, 5}", "(6.3, 3.3), (5.3, 4.7)", ["correct"] * 3),
        ("1 2 1 2 1", "(5.3, 4.7), (6.3, 3.3)", ["correct", "incorrect", "correct"]),
        ("{2, 4, 5}, {1, 3}", "(6.05, 3.05), (5.8, 4.4)", ["incorrect", "follow_through", "correct"]),
    ],
)
def test_centres_come_in_the_keys_order_or_the_students_own(labels, centres, wanted):
    assert statuses(CMU, {"assign.1": labels, "centres.1": centres, "objective.1": "1.46"}) == wanted


@pytest.mark.parametrize(
    ("answers", "conventions", "wanted"),
    [
        (["1 1 2", "2, 10", "8", "1 1 2"], {}, ["correct"] * 4),
        (["1 2 2", "0, 7", "18", "1 2 2"], {}, ["correct"] * 4),
        (["1 2 2", "2, 10"], {}, ["correct", "incorrect"]),
        (["", "0, 7"], {}, ["blank", "correct"]),
        (["1 2 2", "0, 7"], {"ties": "first"}, ["tie-rule", "follow_through"]),
    ],
)
def test_later_parts_follow_the_students_tie_break(answers, conventions, wanted):
    typed = dict(zip(["assign.1", "centres.1", "objective.1", "assign.2"], answers, strict=False))
    assert statuses(TIED, typed, conventions=conventions) == wanted


@pytest.mark.parametrize(("empty", "centres", "said"), [("stay", [3, 50], "stays"), ("farthest", [3, 6], "farthest")])
def test_an_empty_cluster_follows_the_stated_rule(empty, centres, said):
    data = {"x": [1, 2, 6], "centres": [0, 50]}
    assert values(data, empty=empty)["centres.1"] == centres
    assert said in problem("k-means", data=data, conventions={"empty": empty}).stated[-1]


def test_the_distance_decides_the_nearest_centre():
    data = {"x": [[0, 0], [9, 9]], "centres": [[2, 2], [3, 0]]}
    assert [values(data, distance=each)["assign.1"] for each in ("euclidean", "manhattan")] == [[1, 1], [2, 1]]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ({**CMU, "centres": [1, 2]}, "each point has 2"),
        ({**CMU, "centres": [[1, 1], [1, 1]]}, "are the same"),
        ({"x": [1], "centres": [1, 2]}, "fewer centres"),
        ({"x": [[0, each] for each in range(8)], "centres": [[-1, 0], [1, 0]]}, 'ties = "first"'),
    ],
)
def test_bad_data_is_refused_with_its_cause(data, complaint):
    with pytest.raises(InputError, match=complaint):
        problem("k-means", data=data)
