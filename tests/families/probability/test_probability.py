"""The probability families on fixed data: each convention, the edges, and the errors."""

import json
import math
import re

import pytest

from autograder.bank import load_assignment
from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers, solution_json
from autograder.solver.dice import Dice
from autograder.solver.working import worked_steps
from tests.families.checks import agrees, expected_by_oracle
from tests.families.variants import problem
from tests.marks import verdicts

TESTS = {"prior": [0.0015, 0.9985], "likelihood": [[1, 0.01], [0.98, 0.03]]}
TABLE = {
    "columns": ["Sky", "Wind", "Play"],
    "rows": [["sun", "low", "yes"], ["sun", "high", "yes"], ["rain", "high", "no"], ["fog", "low", "yes"]],
    "query": {"Sky": "sun", "Wind": "high"},
}
WORDS = {"documents": ["win win cash", "lunch at noon", "cash for lunch"], "y": ["spam", "ham", "ham"]}
LINE = {"x": [1, 2, 4, 5, 6, 9, 13], "y": list("aaabbbb"), "query": 4}
PLANE = {
    "x": [[0, 0], [2, 1], [1, 3], [1, 1], [4, 4], [6, 3], [5, 7], [7, 6], [3, 4]],
    "y": [0, 0, 0, 0, 1, 1, 1, 1, 1],
    "query": [3, 2],
}
SPACE = {"x": [[*point, height] for point, height in zip(PLANE["x"], [1, 0, 4, 3, 2, 5, 1, 7, 3], strict=True)]}


def solved(family, data, **conventions):
    return problem(family, data=data, conventions=conventions, ask=["*"])


def keys(issued):
    return {part["id"]: part["value"] for part in json.loads(json.dumps(solution_json(issued, 0)))["parts"]}


@pytest.mark.parametrize(
    ("family", "data", "conventions"),
    [
        ("bayes-rule", TESTS, {}),
        ("bayes-rule", {"prior": 0.25, "likelihood": [0.5, 0]}, {}),
        ("bayes-rule", {"prior": ["1/3", "1/3", "1/3"], "likelihood": [[0, 1, 0.5], [1, 0.5, 1]]}, {}),
        ("naive-bayes", TABLE, {}),
        ("naive-bayes", {**TABLE, "smoothing": 0.5}, {}),
        ("naive-bayes", {**WORDS, "query": "cash cash unheard lunch", "smoothing": 2}, {}),
        ("naive-bayes", {**WORDS, "y": ["a", "b", "c"], "query": "win cash", "smoothing": 1}, {}),
        ("information", {"joint": [[3, 1], [0, 4], [0, 0]]}, {"log_base": "e"}),
        ("information", {"joint": [[0.06, 0.14], [0.24, 0.56]]}, {}),
        ("information", {"joint": [[1]]}, {}),
        ("information", {"p": [0.5, 0.5, 0], "q": [0.25, 0.25, 0.5]}, {}),
        ("information", {"p": [0.3, 0.7], "q": [0.3, 0.7]}, {"log_base": 10}),
        ("gaussian-classifier", LINE, {}),
        ("gaussian-classifier", {**LINE, "query": 60}, {"variance": "sample"}),
        ("gaussian-classifier", {**LINE, "y": list("aabbbcc")}, {"covariance": "shared"}),
        ("gaussian-classifier", LINE, {"covariance": "full"}),
        ("gaussian-classifier", PLANE, {}),
        ("gaussian-classifier", {**PLANE, "x": PLANE["x"] * 4, "y": PLANE["y"] * 4}, {"covariance": "shared"}),
        ("gaussian-classifier", PLANE, {"covariance": "shared", "variance": "sample"}),
        ("gaussian-classifier", PLANE, {"covariance": "full"}),
        ("gaussian-classifier", {**PLANE, **SPACE, "query": [3, 3, 3]}, {"covariance": "full", "variance": "sample"}),
        ("gaussian-classifier", {**PLANE, **SPACE, "query": [3, 3, 3]}, {"covariance": "shared"}),
    ],
)
def test_fixed_data_agrees_with_the_oracle_and_its_key_earns_full_marks(family, data, conventions):
    issued = solved(family, data, **conventions)
    expected, found = expected_by_oracle(issued), keys(issued)
    for part in issued.parts:
        margin = 0 if part.id.startswith("joint") and found[part.id] else 1e-9
        assert agrees(found[part.id], expected[part.id], part.kind, 1e-7, margin), part.id
        assert found[part.id] or not part.id.startswith("joint") or expected[part.id] < 1e-90
    assert set(verdicts(issued, key_answers(issued)).values()) == {"correct"}
    assert not issued.warnings and worked_steps(issued)


def test_a_posterior_may_serve_as_the_next_prior():
    marks = verdicts(
        solved("bayes-rule", TESTS), {"evidence.1": "0.0115", "posterior.1": "0.2", "posterior.2": "0.891"}
    )
    assert marks == {"evidence.1": "correct", "posterior.1": "incorrect", "posterior.2": "follow_through"}


def test_the_posterior_as_a_formula_is_judged_by_meaning():
    issued = solved("bayes-rule", TESTS)
    for text, status in (("100p/(99p + 1)", "correct"), ("p", "joint-as-posterior"), ("p/(p + 0.01)", "incorrect")):
        assert verdicts(issued, {"formula": text}) == {"formula": status}


def test_a_query_is_read_in_any_case_and_may_be_a_list_or_leave_an_attribute_out():
    wanted = keys(solved("naive-bayes", TABLE))
    assert keys(solved("naive-bayes", {**TABLE, "query": ["SUN", "high"]})) == wanted
    assert keys(solved("naive-bayes", {**TABLE, "query": {"wind": "High"}}))["joint.yes"] == 0.25
    assert keys(solved("naive-bayes", {**WORDS, "query": "Win, CASH!"}))["joint.spam"] == pytest.approx(2 / 27)


def test_when_every_joint_is_zero_there_is_no_posterior_and_any_class_is_right():
    issued = solved("naive-bayes", {**WORDS, "query": "win lunch"})
    assert "posterior.spam" not in keys(issued) and "Set smoothing" in issued.warnings[0]
    assert [verdicts(issued, {"predict": each})["predict"] for each in ("spam", "ham")] == ["correct"] * 2


def test_a_query_on_the_threshold_may_take_either_class():
    issued = solved("gaussian-classifier", {"x": [0, 2, 4, 6], "y": list("aabb"), "query": 3})
    assert keys(issued)["threshold"] == 3 and "tie" in issued.warnings[0]
    assert [verdicts(issued, {"predict": each})["predict"] for each in "ab"] == ["correct"] * 2


def test_there_is_no_threshold_where_one_class_wins_everywhere():
    data = {"x": [-1, 1, *[-2, 0, 3] * 6], "y": ["a"] * 2 + ["b"] * 18, "query": 0}
    assert "threshold" not in keys(solved("gaussian-classifier", data))


def test_a_divergence_follows_from_the_students_own_entropies():
    issued = solved("information", {"p": [0.5, 0.25, 0.25], "q": [0.25, 0.5, 0.25]})
    answers = {"entropy": f"{1.5 * math.log(2):.3f}", "cross_entropy": "1.75", "kl": "0.710"}
    assert verdicts(issued, answers) == {"entropy": "natural-log", "cross_entropy": "correct", "kl": "follow_through"}


@pytest.mark.parametrize(("first", "second"), [("split-table", "naive-bayes"), ("knn-classify", "gaussian-classifier")])
def test_a_classifier_can_be_trained_on_another_problems_data(tmp_path, first, second):
    path = tmp_path / "homework.toml"
    path.write_text(f'title = "T"\n[[problems]]\nuse = "{first}"\n[[problems]]\nuse = "{second}"\ndata_from = 1\n')
    (group,) = load_assignment(path).groups
    one, other = (source.issue(0).data for source in group.settled(Dice(0)))
    assert other.get("rows", other.get("x")) == one.get("rows", one.get("x")) and other["query"]


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [
        ("bayes-rule", {**TESTS, "prior": [0.33, 0.66]}, "prior sums to 0.99"),
        ("bayes-rule", {**TESTS, "likelihood": [[0.5, 0.2, 0.1]]}, "needs 2 entries"),
        ("bayes-rule", {**TESTS, "likelihood": [[95, 5]]}, "from 0 to 1"),
        ("bayes-rule", {**TESTS, "likelihood": [[1, 0], [0, 1]]}, "no hypothesis allows the observations up to row 2"),
        ("naive-bayes", {**TABLE, "query": {"Sky": "snow"}}, "'snow' is not a value of Sky"),
        ("naive-bayes", {**TABLE, "query": "sun"}, "a value for each of Sky and Wind"),
        ("naive-bayes", {**TABLE, **WORDS}, "either a table"),
        ("naive-bayes", {**WORDS, "query": "unheard"}, "no word or attribute"),
        ("naive-bayes", {**WORDS, "query": "win " * 500}, "500 words"),
        ("naive-bayes", {**WORDS, "y": ["a"] * 3, "query": "win"}, "the data has 1"),
        ("information", {"joint": [[0.5, 0.4]]}, "joint sums to 0.9"),
        ("information", {"p": [0.5, 0.5], "q": [1, 0]}, "infinite"),
        ("information", {"p": [1.5, -0.5], "q": [0.5, 0.5]}, "negative"),
        ("gaussian-classifier", {**LINE, "y": list("abbbbbb")}, "constant within class 'a'"),
        ("gaussian-classifier", {**LINE, "query": [1, 2]}, "query has 2 entries"),
        ("gaussian-classifier", {**LINE, "query": 9000}, "far from every class"),
    ],
)
def test_bad_data_is_refused_with_its_cause(family, data, message):
    with pytest.raises(InputError, match=message):
        solved(family, data)


def test_a_covariance_matrix_with_no_inverse_is_refused():
    with pytest.raises(InputError, match="linearly dependent within class '0'"):
        solved("gaussian-classifier", {**PLANE, "x": [[n, 2 * n] for n in range(9)]}, covariance="full")


def test_small_joints_are_compared_as_decimals():
    # By hand: spam has 1/3 · 3/9 · (2/9)² = 4/729, and ham has 2/3 · 1/12 · (2/12)² = 1/648.
    issued = solved("naive-bayes", {**WORDS, "query": "win cash cash", "smoothing": 1})
    assert re.search(r"\\approx 0\.00549\$, against .*\\approx 0\.00154\$", worked_steps(issued)[-1].why)


def test_the_variance_of_a_large_class_follows_from_the_students_own_mean():
    # By hand: about 3, the squares of 1, 2 and 3 average (4 + 1 + 0) / 3.
    issued = solved("gaussian-classifier", {"x": [1, 2, 3] * 6 + [5, 9], "y": ["a"] * 18 + ["b"] * 2, "query": 3})
    marks = verdicts(issued, {"prior.a": "0.9", "mean.a": "3", "mean.b": "7", "variance.a": "5/3"})
    assert marks["variance.a"] == "follow_through"
