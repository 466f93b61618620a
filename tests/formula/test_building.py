"""Formulas as an author builds them, against numpy and scipy."""

import math
import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.special

from autograder.core.errors import AuthorError
from autograder.core.formula import build as f
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations import effort
from autograder.core.formula.reader import read_formula
from autograder.core.formula.tree import Expr
from autograder.core.formula.values import Mismatch, Undefined
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.solver.working import worked_steps
from tests.formula.own_family import issued


def key(problem):
    return evaluate(problem.parts[-1].key[0])


# Ours, then numpy's. W is 2×3, A is 3×3, x and z have 3 entries, u has 2, and c is a number.
ARRAYS = {
    "matrix times vector": ("f.dot(W, x)", "W @ x"),
    "square matrix times vector": ("f.dot(A, x)", "A @ x"),
    "vector times matrix": ("u @ W", "u @ W"),
    "matrix product": ("W @ A", "W @ A"),
    "transpose": ("f.transpose(W) @ u", "W.T @ u"),
    "outer": ("f.outer(u, x)", "np.outer(u, x)"),
    "entrywise": ("x * z - x / (z**2 + 1) + c", "x * z - x / (z**2 + 1) + c"),
    "entrywise matrices": ("A * f.transpose(A) - 1", "A * A.T - 1"),
    "power of a number": ("2**x", "2.0**x"),
    "relu": ("f.relu(W @ x + u)", "np.maximum(W @ x + u, 0)"),
    "softmax": ("f.softmax(x)", "scipy.special.softmax(x)"),
    "softmax by row": ("f.softmax(W)", "scipy.special.softmax(W, axis=1)"),
    "sigmoid": ("f.sigmoid(W)", "scipy.special.expit(W)"),
    "functions": ("f.tanh(x) + f.exp(z) * f.sqrt(abs(x))", "np.tanh(x) + np.exp(z) * np.sqrt(abs(x))"),
    "log": ("f.log(x * x + 1, 2)", "np.log2(x * x + 1)"),
    "mask": ("(x > 0) * z", "(x > 0) * z"),
    "when by entry": ("f.when((x > 0) & ~(z >= 1), x, c)", "np.where((x > 0) & ~(z >= 1), x, c)"),
    "or": ("f.total((x < 0) | (z <= 0))", "np.sum((x < 0) | (z <= 0))"),
    "summaries": ("f.mean(x) + f.largest(z) * f.smallest(x)", "x.mean() + z.max() * x.min()"),
    "entries": ("W[1][2] + W[0, 1] * x[-1]", "W[1][2] + W[0, 1] * x[-1]"),
    "slices": ("W[:, 1] + x[1:]", "W[:, 1] + x[1:]"),
    "computed index": ("x[abs(f.sign(c))]", "x[abs(np.sign(c))]"),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_array_operations_agree_with_numpy_and_are_printed(name):
    ours, theirs = ARRAYS[name]
    for seed in range(3):
        random = np.random.default_rng(seed)
        shapes = {"W": (2, 3), "A": (3, 3), "x": 3, "z": 3, "u": 2, "c": None}
        data = {letter: random.integers(-3, 4, shape) for letter, shape in shapes.items()}
        formula = eval(ours, {"f": f}, {letter: f.given(value, letter) for letter, value in data.items()})
        problem = issued(lambda work, formula=formula: work.step("a", formula, prompt="Find it."))
        expected = eval(theirs, {"np": np, "scipy": scipy}, data)
        assert np.shape(key(problem)) == np.shape(expected)
        assert np.allclose(np.array(key(problem), dtype=float), expected, rtol=1e-12)
        assert mark_problem(problem, key_answers(problem)).score == 1
        assert not any("operatorname{entry" in line.tex for line in worked_steps(problem)[0].lines)


BINARY = [name for name in dir(operator) if name.strip("_") in (
    "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor", "lshift", "rshift",
    "lt", "le", "gt", "ge", "eq", "ne", "contains", "concat",
)]  # fmt: skip
OTHERS = [3, 0.5, Fraction(1, 3), [1, 2], (1, 2), np.array([1, 2]), np.float64(2), None, {3}, {3: 1}, f.given(3)]


@pytest.mark.parametrize("name", BINARY)
def test_an_operator_gives_a_formula_or_raises(name):
    for other in OTHERS:
        for sides in ((f.given(3), other), (other, f.given(3))):
            try:
                result = getattr(operator, name)(*sides)
            except (TypeError, ValueError):
                continue
            assert isinstance(result, Expr), sides


@pytest.mark.parametrize(
    "use",
    [bool, int, float, len, list, sum, hash, math.exp, np.exp, lambda c: 1 < c < 5, lambda c: max(c, 1),
     lambda c: {3: "a"}.get(c), lambda c: [10, 20][c], lambda c: f"{c}", lambda c: c == 3 and c],
)  # fmt: skip
def test_a_formula_is_never_taken_for_a_plain_value(use):
    with pytest.raises(TypeError):
        use(f.given(3))


@pytest.mark.parametrize(
    ("condition", "expected"), [("c == 3", 10), ("c != 3", 20), ("3 == c", 10), ("c / 10 == 0.3", 10)]
)
def test_equality_is_a_formula(condition, expected):
    def solve(work):
        c = work.step("c", f.given(3), prompt="c")
        work.step("n", f.when(eval(condition, {"c": c}), 10, 20), prompt="n")

    assert key(issued(solve)) == expected


def test_a_decimal_is_the_fraction_that_it_looks_like():
    assert key(issued(lambda work: work.step("a", f.given(0.1) * 3, prompt="a"))) == Fraction(3, 10)


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        (f.given([[1, 2], [3, 4]]) * [1, 2], "a 2×2 matrix and a vector of length 2"),
        (f.given([1, 2]) + f.given([1, 2, 3]), "length 2 and a vector of length 3"),
        (f.dot([[1, 2, 3], [4, 5, 6]], [1, 2]), "sizes do not fit"),
        (f.dot(2, [1, 2]), "not a number"),
        (f.transpose([1, 2]), "use dot or outer"),
        (f.given("+1") == 1, "a word with a number"),
        (f.given([0, 0]) == 0, "length 2 with a number"),
        (f.when("no", 1, 2), "where a number belongs"),
        (f.argmax({"a": 1, "b": 2}) == "b", "several valid values"),
        (f.given(3)[0], "needs a vector or a matrix"),
    ],
)
def test_a_type_error_names_the_types(formula, said):
    with pytest.raises(Mismatch, match=said):
        evaluate(formula.tree)


@pytest.mark.parametrize("typed", ["[1, 2] + 1", "sqrt([1, 4])", "[1, 2]^2", "1/[1, 2]"])
def test_what_a_student_types_is_not_done_entry_by_entry(typed):
    with pytest.raises(Undefined):
        evaluate(read_formula(typed))


def test_the_dot_of_issued_sheets_keeps_its_meaning():
    assert evaluate(["dot", ["vec", ["vec", 1, 2], ["vec", 3, 4]], ["vec", 1, 2]]) == (7, 10)


def branching(later):
    def solve(work):
        side = work.step("side", f.when(f.given(2) > 0, "left", "right"), prompt="Side", options=["left", "right"])
        work.step("leaf", later(side), prompt="Leaf")

    return issued(solve)


@pytest.mark.parametrize(
    "later", [lambda side: f.pick(side, {"left": 5, "right": 7}), lambda side: f.when(side == "left", 5, 7)]
)
def test_a_later_step_follows_the_students_choice(later):
    problem = branching(later)
    assert key(problem) == 5
    statuses = [mark_problem(problem, {"side": "right", "leaf": leaf}).parts[1].status for leaf in ("7", "6")]
    assert statuses == ["follow_through", "incorrect"]


@pytest.mark.parametrize("later", [lambda side: f.pick(side, {"left": 5}), lambda side: f.when(side == "Left", 5, 7)])
def test_a_misspelt_or_missing_case_is_refused(later):
    with pytest.raises(AuthorError, match="the options of 'side' are 'left' and 'right'"):
        branching(later)


@pytest.mark.parametrize("as_steps", [True, False])
def test_a_long_chain_stays_small_and_right(as_steps):
    def solve(work):
        w = f.given(1)
        for k in range(40):
            w = w - 0.5 * (f.sigmoid(2 * w) - 1)
            w = work.step(f"w{k}", w, prompt="w") if as_steps else w
        work.step("last", w, prompt="w")

    with mpmath.workdps(50):
        w = mpmath.mpf(1)
        for _ in range(40):
            w -= (1 / (1 + mpmath.exp(-2 * w)) - 1) / 2
    problem = issued(solve)
    assert key(problem) == float(w)
    assert sum(effort(step.formula) + effort(step.exact) for step in problem.steps) < 1500
    assert mark_problem(problem, key_answers(problem)).score == problem.points


def test_a_chain_of_fractions_stays_small():
    def solve(work):
        root = f.given(1)
        for k in range(20):
            root = work.step(f"x{k}", (root + 2 / root) / 2, prompt="x")

    assert key(issued(solve)) == pytest.approx(math.sqrt(2), rel=1e-15)
