"""Fixed data, typed derivations and bad data for estimation, logistic-step, ridge and softmax."""

import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from tests.families.checks import assert_the_oracle_agrees, lost
from tests.families.variants import problem
from tests.marks import verdicts

COIN = {"model": "bernoulli", "x": [1, 1, 0, 1, 1, 0, 1, 1, 0, 1], "prior": {"type": "beta", "a": 2, "b": 2}}
GAMMA, NORMAL = {"type": "gamma", "shape": 3, "rate": 2}, {"type": "normal", "mean": 1, "variance": 4}
TABLE = {"type": "table", "values": [1, 2.5, 4], "p": [0.2, 0.5, 0.3]}
DESCENT = {"x": [[3, 2], [-1, 1]], "y": [1, 0], "theta": [0, 0.5, -1], "rate": 0.1}
LINE = {"x": [1, 2, 3, 6], "y": [2, 1, 5, 8], "strength": 4}
PLANE = {"x": [[1, 0, 2], [2, 1, 0], [3, 5, 1], [6, 2, 2], [0, 1, 1]], "y": [2, 1, 5, 8, -1], "strength": 6}
L1 = {"penalty": "l1"}


def sample(model, x, **others):
    return "estimation", {"model": model, "x": x, **others}, {}


@pytest.mark.parametrize(
    ("family", "data", "conventions"),
    [
        ("estimation", COIN | {"x": [0, 0, 0]}, {}),
        ("estimation", COIN | {"x": 1}, {}),
        ("estimation", COIN | {"prior": {"table": [[0, 0.2], [0.5, 0.7], [0.8, 0.1]]}}, {}),
        sample("poisson", [0, 0], prior=GAMMA),
        sample("exponential", [0.5, 1.25, 2], prior=GAMMA),
        sample("gaussian", [-1.5, 2, 4], prior=NORMAL),
        sample("gaussian", [-1.5, 2, 4], variance=3),
        sample("gaussian", [-1.5, 2, 4]),
        sample("uniform", [0.5, 3], prior={"type": "pareto", "a": 2, "b": 4}),
        *(sample(model, [2, 1, 2], prior=TABLE) for model in ("poisson", "exponential", "gaussian", "uniform")),
        ("logistic-step", DESCENT | {"strength": 0.5, "steps": 3}, {"mode": "stochastic", "loss": "sum"}),
        ("logistic-step", {"x": [2, 0], "y": [0, 1], "theta": 1, "rate": 0.5, "steps": 2}, {"intercept": False}),
        ("logistic-step", DESCENT | {"theta": [40, 1, 1]}, {}),
        ("logistic-step", DESCENT | {"x": [[0, 0], [0, 1]]}, {}),
        ("ridge", LINE | {"strength": 0}, {"intercept": False}),
        ("ridge", LINE | {"x": [2], "y": [3]}, {}),
        ("ridge", LINE | {"x": [2, 2, 2, 2]}, L1),
        ("ridge", LINE | {"y": [8, 5, 1, 2]}, L1),
        ("ridge", LINE | {"strength": 100}, L1),
        *(("ridge", PLANE, each) for each in ({}, L1, L1 | {"intercept": False})),
        ("softmax", {"scores": [1000, 1001, 1001], "target": 1}, {}),
        ("softmax", {"scores": [0, 60], "target": 1}, {}),
        ("softmax", {"W": [1, -1], "x": 2, "target": 2}, {}),
        ("softmax", {"scores": [0, 0]}, {}),
    ],
)
def test_fixed_data_agrees_with_the_oracle_and_its_key_earns_full_marks(family, data, conventions):
    solved = problem(family, data=data, conventions=conventions, ask=["*"])
    assert_the_oracle_agrees(solved, 1e-6, 1e-6)
    assert not lost(solved, key_answers(solved))


def statuses(family, data, answers, **table):
    return list(verdicts(problem(family, data=data, **table), answers).values())


@pytest.mark.parametrize(
    ("family", "data", "part", "forms"),
    [
        ("estimation", COIN, "log_likelihood", ["S ln θ + (n - S) ln(1 - θ)", "log(120 p^7 (1-p)^3)"]),
        ("estimation", COIN, "map_estimator", [r"\frac{\sum_i x_i + 1}{n + 2}", "(n xbar + 2 - 1)/(n + 2)"]),
        (
            "estimation",
            {"model": "poisson", "x": [2, 3]},
            "log_likelihood",
            ["5 ln λ - 2λ - ln(2! 3!)", r"-n\lambda + \sum x_i \ln\lambda - \sum \ln(x_i!)"],
        ),
        ("estimation", {"model": "uniform", "x": [2, 3]}, "estimator", ["M", "max(x_i)", r"\max_i x_i"]),
        (
            "estimation",
            {"model": "gaussian", "x": [21, 23], "variance": 3},
            "log_likelihood",
            ["-((21-μ)² + (23-μ)²)/6 - ln(6π)", "-0.333θ^2 + 14.667θ", "-(1/6) Σ(x_i - θ)^2"],
        ),
        (
            "estimation",
            {"model": "gaussian", "x": [1, 3]},
            "log_likelihood",
            [r"-\frac{n}{2}\ln(2\pi\sigma^2) - \frac{1}{2\sigma^2}\sum_{i=1}^{n}(x_i-\mu)^2"],
        ),
        (
            "estimation",
            {"model": "gaussian", "x": [1, 3]},
            "estimator",
            ["Q/n - xbar^2", r"\frac{1}{n}\sum_i (x_i - \bar{x})^2", "sum((x - mu)^2)/n", "Σx_i²/n - (Σx_i/n)²"],
        ),
        (
            "logistic-step",
            DESCENT,
            "formula",
            [
                "(3(p1 - 1) - p2)/2",
                r"\frac{1}{2}\left[3(\sigma(z_1) - 1) - \sigma(z_2)\right]",
                "-1.5/(1 + e^(θ0 + 3θ1 + 2θ2)) - 0.5/(1 + exp(-θ0 + θ1 - θ2))",
            ],
        ),
        ("ridge", LINE, "estimator", ["19/(14+λ)", r"\hat\theta_1 = \frac{38}{28 + 2\lambda}", "19(14 + lambda)^-1"]),
        ("softmax", {"scores": [1, 2], "target": 1}, "formula", ["p_1 - 1", "-p2", "-e^{z_2}/(e^{z_1} + e^{z_2})"]),
    ],
)
def test_a_derivation_is_right_however_it_is_typed(family, data, part, forms):
    solved = problem(family, data=data, ask=[part])
    assert {form: mark_problem(solved, {part: form}).parts[0].status for form in forms} == dict.fromkeys(
        forms, "correct"
    )


def test_a_miscount_is_carried_into_the_log_likelihood_and_the_estimates():
    answers = {"sum": "6", "log_likelihood": "6 ln p + 4 ln(1-p)", "mle": "0.6", "map": "7/12"}
    assert statuses("estimation", COIN, answers) == ["incorrect", *["follow_through"] * 3]


@pytest.mark.parametrize(
    ("conventions", "penalty", "estimator", "theta"),
    [({}, "2λθ1", "21/(14 + λ)", "[1/2, 7/6]"), (L1, "λ sign(θ1)", "(21 - λ/2)/14", "[-1/14, 19/14]")],
)
def test_a_ridge_estimator_follows_from_the_students_own_derivative(conventions, penalty, estimator, theta):
    answers = {"formula": f"24θ0 + 100θ1 - 138 + {penalty}", "estimator": estimator, "theta": theta}  # 134 is right
    assert statuses("ridge", LINE, answers, conventions=conventions) == ["incorrect", *["follow_through"] * 2]


def test_every_tied_value_of_a_table_is_right():
    data = {"model": "bernoulli", "x": [1, 0], "prior": {"table": {"0.4": 0.4, "0.6": 0.4, "0.9": 0.2}}}
    for value, wanted in (("0.4", "correct"), ("3/5", "correct"), ("0.9", "incorrect")):
        assert statuses("estimation", data, {"mle": value, "map": value}) == [wanted] * 2


def test_a_posterior_that_peaks_at_an_edge_has_its_map_estimate_there():
    prior = {"type": "beta", "a": 0.5, "b": 0.5}
    for x, edge in (([0, 0], "0"), ([1, 1], "1")):
        assert key_answers(problem("estimation", data=COIN | {"x": x, "prior": prior}))["map"] == edge


@pytest.mark.parametrize(
    ("family", "data", "conventions", "message"),
    [
        (*sample("bernoulli", [1, 2]), "entry 2 of x is 2"),
        (*sample("poisson", [1.5]), "whole numbers"),
        (*sample("exponential", [0]), "no maximum"),
        (*sample("gaussian", [3, 3]), "no maximum"),
        (*sample("bernoulli", [1], prior=GAMMA), "takes a beta or table prior"),
        (*sample("bernoulli", [1], prior=TABLE), "has the value 5/2"),
        (*sample("poisson", [1], prior={"type": "gamma", "a": 1}), "takes a and b"),
        (*sample("uniform", [9], prior=TABLE), "impossible"),
        ("logistic-step", DESCENT | {"y": [1, -1]}, {}, "0 or 1"),
        ("logistic-step", DESCENT, {"intercept": False}, "needs 2"),
        ("logistic-step", DESCENT | {"theta": [900, 0, 0]}, {}, "Scale the features"),
        ("ridge", {"x": [[0, 0], [1, 1]], "y": [0, 4], "strength": 1}, L1, "no unique solution"),
        ("ridge", {"x": [[0, 0], [1, 1]], "y": [0, 4], "strength": 0}, {}, "no unique solution"),
        ("softmax", {"scores": [1, 2], "target": 3}, {}, "from 1 to 2"),
        ("softmax", {"W": [[1, 2], [3, 4]], "x": [1]}, {}, "x has 1"),
        ("softmax", {"scores": [0, 900]}, {}, "apart"),
    ],
)
def test_bad_data_is_refused_with_its_cause(family, data, conventions, message):
    with pytest.raises(InputError, match=message):
        problem(family, data=data, conventions=conventions)
