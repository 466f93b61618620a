import numpy as np
import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from tests.families.oracles import floats
from tests.families.variants import problem, variants

DATA = {"x": [[1, 2], [3, -1], [0, 4]], "y": [1, -1, 1], "counts": [2, 1, 0]}


@pytest.mark.parametrize("name", ["perceptron-counts", "perceptron-counts#0"])
def test_drawn_counts_are_those_of_a_real_run_to_convergence(name):
    for drawn in variants(name, 10):
        x, y, w, b = (floats(drawn.data[field]) for field in ("x", "y", "w0", "b0"))
        counts = np.zeros(len(x))
        for row in [*range(len(x))] * 20:
            if y[row] * (w @ x[row] + b) <= 0:
                w, b, counts[row] = w + y[row] * x[row], b + y[row], counts[row] + 1
        assert list(counts) == drawn.data["counts"]


def test_fixed_counts_need_no_query():
    # By hand: 2(1, 2) - (3, -1) = (-1, 5), and 2 - 1 = 1.
    assert key_answers(problem("perceptron-counts", data=DATA)) == {"w": "[-1, 5]", "b": "1", "removable": "{3}"}


def test_the_rule_for_a_zero_score_is_stated_where_the_key_needs_it():
    solved = problem("perceptron-counts", data=DATA | {"query": [1, 0]})
    assert key_answers(solved)["predict"] == "+1"
    assert "A score of exactly 0 predicts $+1$." in solved.stated


@pytest.mark.parametrize(
    ("change", "message"),
    [({"counts": [1, 2]}, "one for each point"), ({"counts": [0, 0, 0]}, "never updated"), ({"query": [1]}, "query")],
)
def test_faulty_data_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        problem("perceptron-counts", data=DATA | change)
