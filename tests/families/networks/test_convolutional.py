"""The families convolution, network-shapes and attention, on fixed data."""

import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.solver.working import worked_steps
from tests.families.checks import assert_the_oracle_agrees
from tests.families.variants import problem
from tests.marks import statuses_and_mistakes

IMAGE = {"image": [[1, 0, 2, 3], [4, 6, 0, 8], [3, 1, 1, 0], [1, 2, 2, 4]], "kernel": [[1, 2], [0, -1]]}
CONV, POOL = {"type": "conv", "filters": 6, "size": 5}, {"type": "pool", "size": 2}
LENET = {"input": [32, 32, 1], "layers": [CONV, POOL, CONV | {"filters": 16}, POOL, {"type": "dense", "units": 120}]}
TOKENS = {"x": [[1, 0], [0, 2], [1, 1]]}
FIXED = {"convolution": IMAGE, "network-shapes": LENET, "attention": TOKENS}


@pytest.mark.parametrize(
    ("family", "changes", "conventions"),
    [
        ("convolution", {"padding": 1, "stride": 2, "pool": 2}, {}),
        ("convolution", {"padding": 2, "pool": {"size": 3, "stride": 2}, "bias": "1/3"}, {"pooling": "average"}),
        ("convolution", {"kernel": [1, -1, 0.5], "stride": 3, "activation": "relu"}, {"flip": True}),
        ("convolution", {"image": [1, 2, 4], "kernel": 2, "pool": 1}, {}),
        ("convolution", {"kernel": IMAGE["image"]}, {}),
        ("convolution", {"kernel": [[0]], "pool": [3, 1]}, {}),
        ("network-shapes", {}, {"biases": False}),
        (
            "network-shapes",
            {"input": [9, 14], "layers": [CONV | {"padding": "same", "stride": 2}, {"type": "flatten"}]},
            {},
        ),
        ("network-shapes", {"input": 784, "layers": [{"type": "dense", "units": n} for n in (4096, 4096, 1)]}, {}),
        ("attention", {}, {"causal": True}),
        ("attention", {"x": [1, 2, -3], "Wv": [[1, 2]]}, {}),
        ("attention", {"x": [[1, 2]]}, {"causal": True}),
        ("attention", {"Wq": [0, 0], "Wk": [1, 2]}, {}),
        ("attention", {"x": [[10, 0], [0, 20], [30, 5]]}, {"scaled": False}),
    ],
)
def test_edge_cases_agree_with_the_oracle(family, changes, conventions):
    solved = problem(family, data=FIXED[family] | changes, ask=["*"], conventions=conventions)
    assert_the_oracle_agrees(solved, 1e-9, 1e-12)
    assert {status for status, _ in statuses_and_mistakes(solved, key_answers(solved))} == {"correct"}
    assert all(each.answer for each in worked_steps(solved))


def test_an_ignored_stride_is_named_though_the_output_is_too_large():
    solved = problem("convolution", data=IMAGE | {"stride": 2})
    assert statuses_and_mistakes(solved, {"output": "[[-5, 4, 0], [15, 5, 16], [3, 1, -3]]"}) == [
        ("incorrect", "unit-stride")
    ]


@pytest.mark.parametrize(
    ("part", "typed", "status"),
    [
        *(
            ("shape.1", each, "correct")
            for each in ("28x28x6", "28 × 28 × 6", "28*28*6", "28 by 28 by 6", "(28, 28, 6)")
        ),
        ("shape.1", "[32 - 5 + 1, 2*14, 6]", "correct"),
        ("shape.1", "6 x 28 x 28", "incorrect"),
        ("shape.1", "28.001, 28, 6", "incorrect"),
        ("shape.5", "120", "correct"),
        ("shape.5", "[120]", "correct"),
        ("parameters.5", "48,120", "correct"),  # LeNet-5's third layer with weights
    ],
)
def test_a_shape_is_read_as_people_write_it(part, typed, status):
    assert statuses_and_mistakes(problem("network-shapes", data=LENET, ask=["*"]), {part: typed})[0][0] == status


@pytest.mark.parametrize(
    ("family", "changes", "message"),
    [
        ("convolution", {"kernel": [1] * 5}, "the kernel is 1 by 5"),
        ("convolution", {"pool": 4}, "the output is only 3 by 3"),
        ("convolution", {"padding": 9}, "at most 12"),
        ("convolution", {"stride": 0}, "stride"),
        ("network-shapes", {"input": [8, 8, 1]}, "layer 3 has size 5, but its input is only 2 by 2"),
        ("network-shapes", {"input": 784}, "its input is a vector"),
        ("network-shapes", {"layers": [CONV | {"size": 4, "padding": "same"}]}, "odd size"),
        ("network-shapes", {"layers": [{"type": "lstm"}]}, "lstm"),
        ("attention", {"Wq": [[1, 0]]}, "one for each column of x"),
        ("attention", {"Wq": [1, 0]}, "They must agree"),
        ("attention", {"x": [1] * 9}, "at most 8 tokens"),
    ],
)
def test_bad_data_is_refused_with_its_cause(family, changes, message):
    with pytest.raises(InputError, match=message):
        problem(family, data=FIXED[family] | changes)
