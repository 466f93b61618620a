import math

import pytest

from autograder.bank import load_problem
from autograder.bank.source import source_of
from autograder.core.errors import InputError
from tests.families.oracles.split_table import expected
from tests.families.trees.marks import marked


def drawn(seed=0, **draw):
    return source_of({"family": "split-table", "draw": draw}, "test").issue(seed)


def truth(problem, criterion="gain"):
    return expected(problem.data, {"criterion": criterion, "log_base": 2})


@pytest.mark.parametrize("seed", range(4))
def test_gain_and_gain_ratio_disagree_when_asked_to(seed):
    problem = load_problem("split-table-disagree").issue(seed)
    by_gain = truth(problem)["best"]
    assert by_gain != truth(problem, "gain-ratio")["best"]
    assert marked(problem, best=by_gain)["best"].mistake == "plain-gain"


@pytest.mark.parametrize(("goal", "parts"), [("useless-attribute", "gain."), ("pure-branch", "entropy.")])
def test_other_goals_are_met(goal, parts):
    for seed in range(3):
        assert min(value for name, value in truth(drawn(seed, goal=goal)).items() if name.startswith(parts)) < 1e-9


def test_a_goal_that_cannot_be_met_is_a_clear_error():
    # With no gain, every branch has the shares of the whole table, which a prime number of rows rules out.
    with pytest.raises(InputError, match="an attribute of no gain"):
        drawn(goal="useless-attribute", rows=7, classes=3, attributes=2)


def test_difficulty_sets_the_size_unless_it_is_given():
    assert [len(drawn(difficulty=level).data["columns"]) for level in ("easy", "medium", "hard")] == [3, 4, 5]
    assert len(drawn(difficulty="hard", rows=9).data["rows"]) == 9


def test_the_tabulated_logarithms_are_enough_for_full_marks():
    problem = drawn(calculator=False, rows=11)
    cells = (pair for table in problem.statement[-2:] for pair in zip(table.header[1:], table.rows[0][1:], strict=True))
    logs = {int(n): float(log) for n, log in cells}
    assert logs == pytest.approx({n: math.log2(n) for n in range(1, 12)}, abs=5e-5)
    labels = [row[-1] for row in problem.data["rows"]]
    entropy = sum(count / 11 * (logs[11] - logs[count]) for count in map(labels.count, set(labels)))
    assert marked(problem, entropy=f"{entropy:.3f}")["entropy"].status == "correct"
