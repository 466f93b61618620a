"""Answers that are as good as the key's, and feedback that names the likeliest fault."""

from fractions import Fraction
from itertools import product

import pytest

from autograder.bank import load_problem
from autograder.core.errors import InputError
from autograder.core.formula.algorithms.id3 import decision_of
from autograder.core.kinds import KINDS
from autograder.core.marking.key import key_answers
from tests.families.trees.marks import marked, statuses
from tests.families.variants import problem
from tests.marks import values_of

WIDE_GAP = {"x": [-9, -3, 6, 8], "y": list("aabb")}
REGIONS = {"x": [[1, 2], [2, 7], [3, 4], [6, 1], [8, 2], [7, 6], [9, 8]]}
COLOURS = ["red", "red", "red", "green", "green", "blue", "blue"]


@pytest.mark.parametrize(
    "typed",
    [
        *("(-3,6)", "(3,9)", "[3, 6)", "[3,6)", "3 ≤ α < 6", "-3 < t < 6", "t ∈ [-3, 6)", "t = (1/2,3)"),
        *("between 3 and 6", "3 to 6", "(3; 6)", "x <= (3,5)", r"3 \le t \lt 6"),
    ],
)
def test_an_interval_for_a_threshold_is_refused_with_advice(typed):
    part = marked(problem("threshold-split", data=WIDE_GAP), threshold=typed)["threshold"]
    assert part.status == "unreadable"
    assert "not an interval" in part.feedback


def test_the_sheet_asks_for_one_threshold():
    split = problem("threshold-split", data=WIDE_GAP)
    assert KINDS["number"].hint(split.parts[0]) == "one number, not an interval"
    assert {statuses(split, threshold=typed)[0] for typed in ("3,9", "x <= 2", "(2)")} == {"correct"}


@pytest.mark.parametrize(("typed", "mistake"), [("2", "on-the-point"), ("2.5", "worst-split")])
def test_a_threshold_on_the_point_is_not_called_the_worst(typed, mistake):
    split = problem("threshold-split", data={"x": [1, 2, 3, 4], "y": list("abba")})
    assert marked(split, threshold=typed)["threshold"].mistake == mistake


@pytest.mark.parametrize("y", [COLOURS, [1, 2, 3, 10, 11, 20, 22]])
@pytest.mark.parametrize("query", [[4, 4], [3, 4], [6, 2], [6, 4], [4, 7], [6, 6]])
def test_the_keyed_predictions_are_those_of_every_best_tree(y, query):
    data = REGIONS | {"y": y, "query": query}
    fixed = (data | {"alpha": alpha, "beta": beta} for alpha, beta in product((3, 5.9), (2, 5.9)))
    wanted = {values_of(problem("tree-regions", data=each))["predict"] for each in fixed}
    found = problem("tree-regions", data=data, ask=["predict"])
    candidates = set(COLOURS) if y is COLOURS else {2, Fraction(21, 2), 21}
    assert {each for each in candidates if statuses(found, predict=str(each)) == ["correct"]} == wanted
    assert any("predict differently" in each for each in found.warnings) == (len(wanted) > 1)


def test_a_split_whose_leaves_agree_may_be_collapsed():
    rows = ["p s yes", "p s yes", "p s no", "p t yes", "q s no", "q s no", "q t no", "q t no"]
    grown = problem("id3-tree", data={"columns": list("ABY"), "rows": [row.split() for row in rows]})
    assert key_answers(grown)["tree"] == "A(p: B(s: yes, t: yes), q: no)"
    assert statuses(grown, tree="A(p: yes, q: no)") == ["correct"]
    assert statuses(grown, tree="A(p: no, q: no)") != ["correct"]
    short, full = (marked(grown, tree=f"A(p: {p}, q: yes)")["tree"].score for p in ("yes", "B(s: yes, t: yes)"))
    assert short == full


@pytest.mark.parametrize("seed", range(8))
def test_no_drawn_split_has_leaves_that_all_agree(seed):
    def classes(node):
        found = {name for branch in node.branches.values() for name in classes(branch)}
        assert len(found) != 1
        return found or {node.word}

    classes(decision_of(key_answers(load_problem("id3-tree-impure").issue(seed))["tree"]))


def test_a_gain_ratio_lesson_must_ask_for_a_gain_ratio():
    draw = {"goal": "gain-ratio-disagrees"}
    with pytest.raises(InputError, match='Set criterion = "gain-ratio"'):
        problem("split-table", draw=draw)
    assert problem("split-table", draw=draw, ask=["gain.*", "gain_ratio.*"]).parts
