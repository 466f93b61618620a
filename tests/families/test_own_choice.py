"""Where a tie lets the student choose, later parts must agree with that choice, and any choice is as good."""

import pytest

from autograder.core.marking.marker import mark_problem
from tests.families.variants import problem

# A and B each settle the class, and they disagree about the query.
TWINS = {
    "columns": ["A", "B", "Class"],
    "rows": [["a1", "b1", "yes"], ["a1", "b1", "yes"], ["a2", "b2", "no"], ["a2", "b2", "no"]],
    "query": {"A": "a1", "B": "b2"},
}
BY_A = {"root": "A", "tree": "A(a1: yes, a2: no)", "predict": "yes"}
BY_B = {"root": "B", "tree": "B(b1: yes, b2: no)", "predict": "no"}
LEVEL = {"x": [1, 3, 9], "query": 2, "k": [1]}
# Point 2 is as near to point 1, of its own class, as to point 3.
MIDWAY = {"x": [0, 1, 2, 2.5], "y": ["a", "a", "b", "b"], "k": [1]}
CORNERS = {"x": [[1, 1], [2, 1], [1, 5], [2, 5], [6, 1], [6, 5]], "y": ["a", "a", "b", "b", "c", "c"], "branch": "left"}

TIES = {
    "the root": ("id3-tree", TWINS, BY_A, BY_B, "tree"),
    "the tree": ("id3-tree", TWINS, BY_A, BY_B, "predict"),
    "a voter": (
        "knn-classify",
        {**LEVEL, "y": ["red", "blue", "red"]},
        {"neighbours.1": "1", "predict.1": "red"},
        {"neighbours.1": "2", "predict.1": "blue"},
        "predict.1",
    ),
    "a target": (
        "knn-regress",
        {**LEVEL, "y": [10, 20, 30]},
        {"neighbours.1": "1", "predict.1": "10"},
        {"neighbours.1": "2", "predict.1": "20"},
        "predict.1",
    ),
    "a held-out point": (
        "knn-cv",
        MIDWAY,
        {"missed.1": "none", "error.1": "0"},
        {"missed.1": "2", "error.1": "0.25"},
        "error.1",
    ),
    "a gap": (
        "threshold-split",
        {"x": [1, 2, 3, 4, 5, 6, 7], "y": ["a", "a", "b", "b", "b", "a", "a"]},
        {"threshold": "2.5", "left": "a", "right": "b"},
        {"threshold": "5.5", "left": "b", "right": "a"},
        "right",
    ),
    "a threshold in its gap": (
        "tree-regions",
        {**CORNERS, "query": [4, 1]},
        {"alpha": "5", "beta": "3", "leaf.1": "a", "leaf.2": "b", "leaf.3": "c", "predict": "a"},
        {"alpha": "3", "beta": "3", "leaf.1": "a", "leaf.2": "b", "leaf.3": "c", "predict": "c"},
        "predict",
    ),
}
every_tie = pytest.mark.parametrize(("family", "data", "one", "other", "later"), TIES.values(), ids=TIES)


def not_correct(family, data, answers):
    marks = mark_problem(problem(family, data=data), answers).parts
    return {part.id for part in marks if part.id in answers and part.status != "correct"}


@every_tie
def test_either_choice_is_right_and_so_is_its_result_alone(family, data, one, other, later):
    for answers in (one, other, {later: one[later]}, {later: other[later]}):
        assert not not_correct(family, data, answers)


@every_tie
def test_a_result_of_the_other_choice_is_wrong(family, data, one, other, later):
    for own, borrowed in ((one, other), (other, one)):
        assert later in not_correct(family, data, {**own, later: borrowed[later]})
