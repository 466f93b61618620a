"""Expressions that are judged on a domain, and the notation that students use for them."""

import pytest

from autograder.authoring import E, Family, Fields, Lesson, log, variable
from autograder.core.kinds import kind_of
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.solver.dice import Dice
from autograder.solver.issue import Recipe
from autograder.solver.settings import Settings

THETA, N, S = map(variable, ("theta", "n", "S"))


def issued(formula, **spec):
    def solve(data, conventions, work):
        work.step("f", formula, prompt="Find it.", kind="expression", log_base="e", **spec)

    family = Family("Derivation", Fields, Fields, Lesson, None, solve)
    return Recipe("derivation", family, Fields(), Lesson(), Fields(), Settings()).issue(Dice("seed", 0))


def status(problem, text):
    return mark_problem(problem, {"f": text}).parts[0].status


def likelihood():
    formula = 7 * log(THETA, E) + 3 * log(1 - THETA, E)
    return issued(formula, variables=["theta"], domain=[[0, 1]], up_to_constant=True, shorthands=[["p", "theta"]])


@pytest.mark.parametrize(
    "text",
    [
        "7 ln θ + 3 ln(1-θ)",
        "7lnp+3ln(1-p)",
        "l(p) = log(p^7 (1-p)^3)",
        r"\ell(\theta) = 7\log\theta + 3\log\left(1-\theta\right)",
        r"\ln\binom{10}{7} + 7\ln p + 3\ln(1-p)",
        "ln(10!/(7!3!)) + 7 ln(p) + 3 ln(1-p)",
        "ln(C(10,7) p^7 (1-p)^3)",
        "7 ln(theta/(1-theta)) + 10 ln|theta - 1| + const",
        "7*np.log(p) + 3*np.log(1-p) + C",
    ],
)
def test_a_log_likelihood_is_right_in_any_form_and_with_any_constant(text):
    assert status(likelihood(), text) == "correct"


@pytest.mark.parametrize(
    "text",
    [
        "7 ln p + 3 ln(p-1)",
        "0.7 ln p + 0.3 ln(1-p)",
        "7 ln p + 3.1 ln(1-p)",
        "p^7 (1-p)^3",
        "-6.109",
        "7 log2(p) + 3 log2(1-p)",
    ],
)
def test_a_formula_that_differs_on_the_domain_is_wrong(text):
    assert status(likelihood(), text) == "incorrect"


def test_the_key_keeps_its_authors_form():
    assert key_answers(likelihood()) == {"f": "7*ln(theta) + 3*ln(1 - theta)"}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        *((text, "correct") for text in ("S/n", "s/N", "Σx/n", "∑xᵢ / n", "sum(x_i)/n", "(1/n) sum xi", "1/n Σ x_i")),
        *((text, "correct") for text in (r"\frac{1}{n}\sum_{i=1}^{n} x_i", r"\frac{\sum_i x^{(i)}}{n}", "mean(x)")),
        *(
            (text, "correct")
            for text in (r"\hat{\theta} = \bar{x}", r"(\bar x)", "x̄", "xbar", "x_bar", r"\overline{x}")
        ),
        *((text, "incorrect") for text in ("n/S", "S/n + 0.1", "S/(n-1)", "1/xbar")),
        ("sum x_i^2 / n", "unreadable"),
    ],
)
def test_sums_and_bars_are_read_as_the_parts_variables(text, wanted):
    shorthands = [["sum x", "S"], ["mean x", "S/n"]]
    assert status(issued(S / N, variables=["n", "S"], domain=[[5, 9], [1, 4]], shorthands=shorthands), text) == wanted


@pytest.mark.parametrize("spec", [{"domain": [[0, 1]]}, {"up_to_constant": True}])
def test_a_missing_range_is_the_authors_error(spec):
    (step,) = issued(S / N, variables=["n", "S"], **spec).steps
    assert "domain" in kind_of(step).fault(step, [])
