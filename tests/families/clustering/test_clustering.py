"""Hierarchical clustering, DBSCAN, Gaussian mixtures and cluster scores, on fixed data."""

from itertools import permutations

import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.render.views import show_problem
from tests.families.checks import assert_the_oracle_agrees
from tests.families.classroom import printed
from tests.families.oracles.linkage import right_figure
from tests.families.variants import problem, variants
from tests.marks import statuses

# By hand: {1, 2} at 2, {3, 4} at 3 and {3, 4, 5} at 6.5; or {2, 3} at 2, {4, 5} at 3.5 and {1, 2, 3} at 4.
TIED = {"data": {"x": [0, 2, 4, 7, 10.5]}, "conventions": {"linkage": "complete"}}
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1], [3, 3]]
MIXTURE = {"x": [0, 1, 3, 4], "weights": [0.5, 0.5], "means": [0, 4], "variances": [1, 2]}
SCAN = {"x": [0, 1, 2, 3, 9], "eps": 1, "min_points": 3}


@pytest.mark.parametrize(
    ("answers", "last"),
    [
        ({"merge.1": "2, 3", "merge.2": "4, 5", "height.2": "3.5", "merge.3": "1, 2, 3"}, "correct"),
        ({"merge.1": "2, 3", "cut": "{1, 2, 3}, {4, 5}"}, "correct"),
        ({"merge.1": "2, 3", "merge.2": "3, 4"}, "incorrect"),
        ({"merge.1": "2, 3", "height.3": "6.5"}, "incorrect"),
        ({"merge.1": "1, 2", "cut": "{1, 2, 3}, {4, 5}"}, "incorrect"),
        ({"height.3": "6.5"}, "correct"),
        ({"height.3": "4"}, "correct"),
        # Only {2, 3} from one tie-break, with {3, 4} from the other, would lead to these.
        ({"height.3": "7"}, "incorrect"),
        ({"merge.3": "1, 2, 3, 4"}, "incorrect"),
    ],
)
def test_any_tie_break_is_right_and_later_merges_must_agree_with_it(answers, last):
    assert statuses(problem("linkage", **TIED), answers) == [*["correct"] * (len(answers) - 1), last]


def test_equally_spaced_points_may_merge_in_any_order():
    solved = problem("linkage", data={"x": [1, 2, 3, 4, 5]})
    for order in permutations(range(1, 5), 3):
        clusters, answers = {point: {point} for point in range(1, 6)}, {"height.4": "1"}
        for step, left in enumerate(order, 1):
            merged = clusters[left] | clusters[left + 1]
            clusters |= dict.fromkeys(merged, merged)
            answers[f"merge.{step}"] = str(merged)
        assert set(statuses(solved, answers)) == {"correct"}, order


def test_exactly_one_dendrogram_is_right_as_drawn():
    for solved in [*variants("linkage-dendrogram", 10), problem("linkage", ask=["*"], **TIED)]:
        figures = printed(solved)["figures"]
        assert right_figure(figures, solved.data, solved.conventions) == key_answers(solved)["dendrogram"]


@pytest.mark.parametrize(
    ("family", "data", "conventions"),
    [
        *(("linkage", {"x": SQUARE}, {"linkage": each}) for each in ("single", "complete", "average")),
        ("linkage", {"x": SQUARE, "clusters": 5}, {"distance": "manhattan", "linkage": "average"}),
        ("linkage", {"distances": [[0, "1/3"], ["1/3", 0]], "clusters": 1}, {}),
        ("linkage", {"x": [2, 2, 2]}, {"linkage": "average"}),
        ("dbscan", SCAN, {}),
        ("dbscan", SCAN | {"min_points": 1}, {}),
        ("dbscan", SCAN | {"min_points": 9}, {}),
        ("dbscan", {"x": [5], "eps": 1, "min_points": 1}, {}),
        ("dbscan", {"x": [[0, 0, 0], [0, 0, 0], [0.3, 0.4, 0], [1, 1, 1]], "eps": 0.5, "min_points": 3}, {}),
        ("dbscan", {"x": SQUARE, "eps": 1.5, "min_points": 4}, {"distance": "manhattan"}),
        ("mixture-em", MIXTURE | {"steps": 3}, {}),
        ("mixture-em", MIXTURE | {"x": [0, 1, 3, 100]}, {}),
        ("mixture-em", MIXTURE | {"x": [0, 1, 20, 21], "means": [0, 20]}, {}),
        ("mixture-em", MIXTURE | {"means": [0, 16]}, {}),
        ("mixture-em", MIXTURE | {"x": [2], "variances": [1, 1]}, {}),
        ("mixture-em", MIXTURE | {"weights": 1, "means": 0, "variances": 1}, {}),
        ("cluster-scores", {"counts": [[3, 0, 0], [0, 2, 0], [0, 0, 0]]}, {}),
        ("cluster-scores", {"counts": [[2, 2], [2, 2]]}, {"log_base": "e"}),
        ("cluster-scores", {"counts": [[1, 0], [0, 1]]}, {}),
        ("cluster-scores", {"counts": [[4, 2]]}, {}),
        ("cluster-scores", {"counts": [4, 2]}, {"normaliser": "arithmetic"}),
        ("cluster-scores", {"counts": [[4]]}, {}),
    ],
)
def test_edge_cases_agree_with_the_oracle(family, data, conventions):
    solved = problem(family, data=data, conventions=conventions, ask=["*"])
    assert_the_oracle_agrees(solved, 1e-8, 1e-9)
    assert set(statuses(solved, key_answers(solved))) == {"correct"}
    assert not solved.warnings


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [
        ("linkage", {"clusters": 2}, "either the points"),
        ("linkage", {"x": [1]}, "2 to 15 points"),
        ("linkage", {"x": [1, 2], "clusters": 3}, "cannot be cut into 3"),
        ("linkage", {"distances": [[0, 1, 2], [1, 0, 3]]}, "must be square"),
        ("linkage", {"distances": [[0, 1], [2, 0]]}, "is 1, but back it is 2"),
        ("linkage", {"distances": [[1, 1], [1, 0]]}, "to itself is 1"),
        ("linkage", {"distances": [[0, -1], [-1, 0]]}, "cannot be negative"),
        ("linkage", {"x": [0] * 10}, "so many distances tie"),
        ("dbscan", SCAN | {"eps": 0}, "eps"),
        ("dbscan", SCAN | {"x": list(range(61))}, "at most 60"),
        ("mixture-em", MIXTURE | {"weights": [0.5, 0.6]}, "sums to 1.1"),
        ("mixture-em", MIXTURE | {"variances": [1, 0]}, "must be above 0"),
        ("mixture-em", MIXTURE | {"means": [1]}, "one for each weight"),
        ("mixture-em", MIXTURE | {"x": SQUARE}, "one feature"),
        ("mixture-em", MIXTURE | {"means": [0, 500]}, "component 2 is so far"),
        ("mixture-em", MIXTURE | {"x": [2], "steps": 2}, "shrinks onto one point"),
        ("cluster-scores", {"counts": [[1.5, 2]]}, "whole number"),
        ("cluster-scores", {"counts": [[1, 0]]}, "no pair"),
        ("cluster-scores", {"counts": [[1, 2]], "classes": ["a", "b"]}, "one for each row"),
    ],
)
def test_bad_data_is_refused_with_its_cause(family, data, message):
    with pytest.raises(InputError, match=message):
        problem(family, data=data)


@pytest.mark.parametrize("name", ["linkage", "linkage-tie"])
def test_each_merge_is_worked_under_its_own_part(name):
    for issued in variants(name, 2):
        tables = []
        for part in show_problem(issued, solution=True).parts:
            kind, _, number = part.id.partition(".")
            captions = [getattr(block, "caption", "") for each in part.working for block in each.blocks]
            tables += [(number, each) for each in captions if each.startswith("Distances")]
            if kind == "height":
                assert [each.symbol for each in part.working if each.answer] == [f"h_{{{number}}}"]
        assert tables and all(f"merge {number}," in caption for number, caption in tables)


def test_a_height_that_depends_on_a_tie_break_names_its_distances():
    (height,) = (part for part in problem("linkage", **TIED).parts if part.id == "height.3")
    assert height.why.endswith("those are $6.5$ and $3.5$.")
