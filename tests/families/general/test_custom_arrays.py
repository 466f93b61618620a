"""Arrays, branching and long chains in `custom`, against numpy."""

import numpy as np
import pytest
import scipy.special

from autograder.core.errors import AuthorError
from autograder.core.formula.operations import effort
from autograder.solver.working import worked_steps
from tests.families.general.own_problems import custom, marked
from tests.marks import values_of

VARIABLES = {
    "W": [[1, -2, 3], [0, 4, -1]],
    "A": [[1, 2], [3, 4]],
    "x": [2, -1, 1],
    "z": [3, 0, -2],
    "u": [1, 2],
    "k": 2,
}
FORMULAS = {
    "dot(W, x)": "W @ x",
    "W @ x": "W @ x",
    "W x + u": "W @ x + u",
    "matmul(A, W)": "A @ W",
    "dot(A, A)": "A @ A",
    "x · z": "x @ z",
    r"x \cdot z": "x @ z",
    "2 x z": "2 * x @ z",
    "k @ x": "k * x",
    "dot(transpose(W), u)": "W.T @ u",
    "W^T u": "W.T @ u",
    "W.T @ u": "W.T @ u",
    "A' u": "A.T @ u",
    "[x, z]^T": "np.array([x, z]).T",
    "[k, 1]^T": "np.array([k, 1])",
    "outer(u, x)": "np.outer(u, x)",
    "x*z + 1": "x * z + 1",
    "x ⊙ z": "x * z",
    "A .* A": "A * A",
    "A.^2": "A**2",
    "z/x - x^2": "z / x - x**2",
    "[1, 2]*[3, 4]": "11",
    "[1, 2] .* [3, 4]": "np.array([3, 8])",
    "|x|": "np.linalg.norm(x)",
    "abs(x)": "abs(x)",
    "relu(W x)": "np.maximum(W @ x, 0)",
    "max(0, z)": "np.maximum(z, 0)",
    "softmax(x)": "scipy.special.softmax(x)",
    "sigmoid(x)": "scipy.special.expit(x)",
    "sum(x*z)": "x @ z",
    "(z > 0)*x": "(z > 0) * x",
    "when(z >= 0, x, 0)": "np.where(z >= 0, x, 0)",
    "when(k == 2 and x1 > 5, 1, 7)": "7",
    "when(k = 2, 1, 7)": "1",
    "x[k]": "x[1]",
    "x[k + 1]": "x[2]",
    "W[2, 3]": "W[1, 2]",
    "W[1][2]": "W[0, 1]",
    "softmax(x)[3]": "scipy.special.softmax(x)[2]",
    "1/sqrt(2)[1, 1]": "np.ones(2) / np.sqrt(2)",
    "dot(<1, 2>, u)": "5",
}


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_agrees_with_numpy(formula):
    problem = custom({"answer": formula}, variables=VARIABLES).issue()
    expected = eval(FORMULAS[formula], {"np": np, "scipy": scipy}, {name: np.array(v) for name, v in VARIABLES.items()})
    assert np.shape(values_of(problem)["part0"]) == np.shape(expected)
    assert np.allclose(values_of(problem)["part0"], expected, rtol=1e-12)
    assert worked_steps(problem)[0].lines


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("x + u", "length 3 and a vector of length 2"),
        ("W*x", "2×3 matrix and a vector of length 3.*use dot"),
        ("dot(W, u)", "sizes do not fit"),
        ("A*A", r"write dot\(A, B\)"),
        ("A^-1", "matrix's power"),
        ("u u^T", "use dot or outer"),
        ("softmax(k)", "not a number"),
        ("k[1]", "not a number"),
        ("sum(W)", "need a vector"),
    ],
)
def test_a_type_error_says_so_though_the_data_is_random(formula, said):
    variables = {**VARIABLES, "k": {"min": 1, "max": 9}}
    places = [
        {"parts": [{"answer": formula}], "variables": variables},
        {"parts": [{"answer": "y"}], "variables": {**variables, "y": formula}},
        {
            "parts": [{"answer": "k", "mistakes": [{"id": "m", "answer": formula, "feedback": "No."}]}],
            "variables": variables,
        },
    ]
    for place in places:
        with pytest.raises(AuthorError, match=f"has a type error: .*{said}"):
            custom(*place["parts"], variables=place["variables"]).issue()


def test_a_condition_on_a_whole_vector_is_a_type_error():
    with pytest.raises(AuthorError, match="type error: the condition is a vector of length 3"):
        custom(variables=VARIABLES, conditions=["z > 5"]).issue()


@pytest.mark.parametrize("formula", ["x[0]", "x[4]", "x[-1]", "x[1.5]"])
def test_entries_count_from_one(formula):
    with pytest.raises(AuthorError, match="entries count from 1"):
        custom({"answer": formula}, variables=VARIABLES).issue()


def test_a_variable_keeps_a_name_that_a_function_has():
    problem = custom({"answer": "relu*outer + k^T"}, variables={"relu": 2, "outer": 3, "k": 2, "T": 3}).issue()
    assert values_of(problem) == {"part0": 14}


SIDE = {"id": "side", "options": ["left", "far right"], "when": {"left": "k < 3"}, "answer": "far right"}


@pytest.mark.parametrize("formula", ['when(side == "left", 5*k, 7*k)', "when(side != 'far right', 5*k, 7*k)"])
def test_a_part_branches_on_the_students_own_choice(formula):
    problem = custom(SIDE, {"id": "leaf", "answer": formula}, variables={"k": 2}).issue()
    assert values_of(problem) == {"side": "left", "leaf": 10}
    assert marked(problem, side="far right", leaf="14")["leaf"].status == "follow_through"
    assert marked(problem, side="left", leaf="14")["leaf"].status == "incorrect"


@pytest.mark.parametrize(
    ("formula", "said"),
    [('when(side == "Left", 5, 7)', "the options of 'side' are"), ("when(side == 1, 5, 7)", "a word with a number")],
)
def test_a_branch_that_could_never_be_taken_is_refused(formula, said):
    with pytest.raises(AuthorError, match=said):
        custom(SIDE, {"answer": formula}, variables={"k": 2}).issue()


@pytest.mark.parametrize("rule", ["w - 0.5*(sigmoid(2*w) - 1)", "(w + 2/w)/2"])
def test_a_long_chain_of_variables_stays_small_and_right(rule):
    variables = {"w0": 1, **{f"w{k + 1}": rule.replace("w", f"w{k}") for k in range(40)}}
    problem = custom({"answer": "w40"}, variables=variables).issue()
    w = 1.0
    for _ in range(40):
        w = eval(rule, {"w": w, "sigmoid": scipy.special.expit})
    assert values_of(problem)["part0"] == pytest.approx(w, rel=1e-12)
    assert sum(effort(step.formula) + effort(step.exact) for step in problem.steps) < 2500
    assert marked(problem, part0=f"{w:.3f}")["part0"].status == "correct"


def test_an_exact_answer_cannot_be_asked_once_the_closed_form_is_dropped():
    variables = {"w0": 1, **{f"w{k + 1}": f"w{k} + sigmoid(w{k})" for k in range(12)}}
    with pytest.raises(AuthorError, match="too long to type"):
        custom({"answer": "w12", "tolerance": {"exact": True}}, variables=variables).issue()
