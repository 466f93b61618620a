import math
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.reader import read_condition, read_formula
from autograder.core.formula.tree import tree_of
from autograder.core.formula.values import Undefined

POINT = {"x1": Fraction(3, 7), "theta0": Fraction(-5, 2)}
LEAVES = (
    st.integers(-20, 20)
    | st.fractions(-9, 9, max_denominator=40).map(tree_of)
    | st.sampled_from([["var", "x1"], ["var", "theta0"], ["const", "e"], ["const", "pi"], ["num", "3/1000000000000"]])
)
TREES = st.recursive(
    LEAVES,
    lambda inner: (
        st.tuples(st.sampled_from(["neg", "sqrt", "exp", "abs", "sign", "tanh"]), inner)
        | st.tuples(st.sampled_from(["add", "sub", "mul", "div", "pow", "log", "min"]), inner, inner)
        | st.tuples(st.sampled_from(["add", "mul"]), inner, inner, inner)
    ).map(list),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(TREES)
def test_printing_then_reading_gives_the_value_back(tree):
    try:
        value = evaluate(tree, variables=POINT)
    except Undefined:
        assume(False)
    again = evaluate(read_formula(plain(tree), variables=POINT), variables=POINT)
    assert again == value or (float in (type(value), type(again)) and math.isclose(again, value, rel_tol=1e-9))


@pytest.mark.parametrize(
    "text",
    [
        *("log2(3)", "sqrt(2)/2", "x1 + x2 - 3 = 0", "1 - (x1 - 2)", "1/(2*x1)", "(-2)^2", "-2^2", "(2^3)^4", "2^(-1)"),
        *("2*(-x1)", "-(x1 + 1)", "log(8, 3)", "ln(2)", "3e-15", "0.2467498", "[[1, 0.5], [2, 3]]", "{1, 2}", "{}"),
    ],
)
def test_tidy_text_prints_as_it_was_written(text):
    assert plain(read_formula(text, variables=["x1", "x2"])) == text


def test_a_condition_keeps_its_grouping():
    text = "(x < 1 or x >= 3) and x != 0"
    assert plain(read_condition(text, variables=["x"])) == text


def test_labels_are_dropped_and_negative_terms_are_subtracted():
    assert plain(["add", ["given", "n", 3], ["mul", -2, ["as", "q", ["num", "1/3"]]]]) == "3 - 2*1/3"
