import json

import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.frozen import problem_to_json
from tests.families.checks import assert_the_oracle_agrees, lost
from tests.families.variants import problem

HIDDEN = {"W": [[0.5, -1], [1, 0.25]], "b": [1.5, -1], "activation": "relu"}  # the first sum is exactly 0
OUTPUT = {"W": [2, -1], "b": 0.25, "activation": "linear"}
NETWORK = {"x": [1, 2], "layers": [HIDDEN, OUTPUT], "target": 2, "rate": 0.1}


def check(data, loss="half-sse"):
    solved = problem("backprop", data=data, ask=["*"], conventions={"loss": loss})
    assert_the_oracle_agrees(solved, 1e-9, 1e-12)
    assert not lost(solved, key_answers(solved))
    return solved


@pytest.mark.parametrize(
    ("hidden", "output", "loss"),
    [
        ("relu", "softmax", "cross-entropy"),
        ("tanh", "softmax", "sse"),
        ("softmax", "sigmoid", "cross-entropy"),
        ("linear", "tanh", "half-sse"),
        ("sigmoid", "relu", "sse"),
    ],
)
def test_every_activation_and_loss_agrees_with_the_oracle(hidden, output, loss):
    layers = [HIDDEN | {"activation": hidden}, {"W": [[1, -2], [0.5, 1]], "activation": output}]
    check(NETWORK | {"layers": layers, "target": 2 if output == "softmax" else [0.25, 1]}, loss)


def test_a_long_chain_stays_small():
    layers = [{"W": 1.5, "b": -0.5, "activation": each} for each in ("sigmoid", "tanh") * 3]
    solved = check({"x": 1, "layers": layers, "target": 1, "rate": 1})
    assert len(json.dumps(problem_to_json(solved))) < 100_000


def test_without_a_target_only_the_forward_pass_is_asked():
    assert [part.id for part in check({"x": [1, 2], "layers": [HIDDEN, OUTPUT]}).parts] == ["z.1", "a.1", "z.2", "a.2"]


def test_one_output_may_be_typed_bare_and_the_slope_at_zero_is_stated():
    solved, answers = check(NETWORK), {"a.2": "-0.25", "delta.2": "-2.25", "gradient.2": "[0, -1.125]"}
    assert {part.status for part in mark_problem(solved, answers).parts if part.id in answers} == {"correct"}
    assert any("ReLU at 0" in each for each in solved.stated)


def test_biases_may_be_left_alone():
    solved = problem("backprop", data=NETWORK, ask=["*"], conventions={"update_biases": False})
    assert [part.id for part in solved.parts if part.id[0] in "Wb"] == ["W.2", "W.1"]


@pytest.mark.parametrize(
    ("changes", "loss", "message"),
    [
        ({"x": [1, 2, 3]}, "sse", "2 columns but needs 3"),
        ({"layers": [HIDDEN | {"b": 1}, OUTPUT]}, "sse", "b of layer 1"),
        ({"target": [1, 2]}, "sse", "one for each output"),
        ({"target": None}, "sse", "no target"),
        ({}, "cross-entropy", "sigmoid or softmax"),
        ({"layers": [OUTPUT | {"activation": "sigmoid"}]}, "cross-entropy", "from 0 to 1"),
    ],
)
def test_bad_data_is_refused_with_its_cause(changes, loss, message):
    with pytest.raises(InputError, match=message):
        problem("backprop", data=NETWORK | changes, conventions={"loss": loss})
