import re
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.polynomial import NotPolynomial, expand
from autograder.core.formula.reader import Unreadable, read_condition, read_formula
from autograder.core.formula.reader.limits import MAX_CHAIN, MAX_DIGITS, MAX_LENGTH, MAX_NESTING
from autograder.core.formula.values import Undefined, decimal_places


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2^3^2", 512),
        ("8/4/2", 1),
        ("1 - 2 - 3", -4),
        ("2*[3 + 4]", 14),
        ("1,5", Fraction(3, 2)),
        ("[1,5]", (1, 5)),
        ("[5]", (5,)),
        ("[1 -2]", (1, -2)),
        ("2*[1 2]", (2, 4)),
        ("[1 2; 3 4]", ((1, 2), (3, 4))),
        ("{2, 1}", {1, 2}),
        ("dot([1, 2], [3, 4]) + norm([3, 4]) + max(1, 2) + sign(-3) + log_3(9)", 19),
    ],
)
def test_the_shape_comes_from_the_text(text, value):
    assert evaluate(read_formula(text)) == value


@pytest.mark.parametrize(("name", "texts"), [("x1", "x1 X1 x_1 x₁ x_{1} x[1]"), ("theta0", r"θ₀ \theta_0 θ0 𝜃₀")])
def test_a_variable_has_many_spellings(name, texts):
    for text in texts.split():
        assert read_formula(text, variables=["x1", "x10", "theta0"]) == ["var", name]


def test_names_that_overlap_are_told_apart():
    point = {"x1": 2, "x10": 3, "rate": 5, "r": 7, "R": 11, "E": 13}
    assert evaluate(read_formula("x1x10 rate r R E ln(e)", variables=point), variables=point) == 30030


@pytest.mark.parametrize(
    ("text", "holds"),
    [("x1^2 + x2^2 > 4", 1), ("x1 ≥ 2", 0), ("0 < x1 <= 1", 1), ("x1 == 1 and x2 ≠ 2", 0), ("(x1 > 5) or x2 > 1", 1)],
)
def test_conditions(text, holds):
    point = {"x1": Fraction(1), "x2": Fraction(2)}
    assert evaluate(read_condition(text, variables=point), variables=point) == holds


@pytest.mark.parametrize("text", ["x + 1", "x > 1 and x", "x >", ""])
def test_a_condition_must_compare(text):
    with pytest.raises(Unreadable):
        read_condition(text, variables=["x"])


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("1,250", "1250 or 1.250"),
        ("1/2sqrt(2)", r"\(1/2\)\*a or 1/\(2\*a\)"),
        ("log(8)", "log2"),
        ("sqrt(2", r"closing \)"),
        ("x3", "variables here are x1 and x2"),
        ("x1 = 1 = x2", "does not belong"),
    ],
)
def test_a_refusal_says_what_to_write(text, advice):
    with pytest.raises(Unreadable, match=advice):
        read_formula(text, variables=["x1", "x2"])


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda size: "1".ljust(size), MAX_LENGTH),
        (lambda size: "(" * size + "1" + ")" * size, MAX_NESTING),
        (lambda size: "-" * size + "1", MAX_NESTING),
        (lambda size: r"\sqrt{" * size + "1" + "}" * size, MAX_NESTING),
        (lambda size: "1" + "-1" * size, MAX_CHAIN),
        (lambda size: "1" + "*1" * size, MAX_CHAIN),
        (lambda size: "9" * size, MAX_DIGITS),
    ],
)
def test_a_limit_can_be_reached_but_not_passed(make, limit):
    evaluate(read_formula(make(limit)))
    with pytest.raises(Unreadable):
        read_formula(make(limit + 1))


@pytest.mark.parametrize(
    "text", ["9^9^9^9", "exp(1000)", "ln(1e-300^2)", "(1e-300^2)^(-1/3)", "2*(" * 28 + "ln(0)" + ")" * 28]
)
def test_extreme_values_are_undefined(text):
    with pytest.raises(Undefined):
        evaluate(read_formula(text))


def test_expansion_collects_terms():
    tree = read_formula("(x - y)(x + y)/2 = (y + 1)^2 - 2y", variables="xy")
    assert expand(tree, "xy") == {(2, 0): Fraction(1, 2), (0, 2): Fraction(-3, 2), (0, 0): -1}


@pytest.mark.parametrize("text", ["1/x", "x^0.5", "2^x", "abs(x)", "(x + y + 1)^999", "((x + y + 1)^20)^20"])
def test_expansion_refuses_what_is_not_a_small_polynomial(text):
    with pytest.raises(NotPolynomial):
        expand(read_formula(text, variables="xy"), "xy")


def test_the_length_limit_holds_after_characters_are_folded():
    with pytest.raises(Unreadable, match="longer than"):
        read_formula("ﷺ" * 200)


def test_expansion_stops_at_the_degree_that_is_wanted():
    with pytest.raises(NotPolynomial):
        expand(read_formula("(x + 1)^2", variables="x"), "x", max_degree=1)


@pytest.mark.parametrize(("text", "places"), [("0.5^4000", 4000), ("0.2^1500/8", 1500), ("0.5^4000/3", None), ("7", 0)])
def test_decimal_places_of_the_smallest_readable_numbers(text, places):
    assert decimal_places(evaluate(read_formula(text))) == places


ARITHMETIC = st.recursive(
    st.sampled_from(["2", "3", "7", "0.5", "1.25", "3**2", "2**-1", "2**-1**2"]),
    lambda inner: (
        st.builds("{}{}{}".format, inner, st.sampled_from(["+", "-", "*", "/", " + ", " -", " / "]), inner)
        | inner.map("({})".format)
        | inner.map("-{}".format)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(ARITHMETIC)
def test_precedence_is_pythons(text):
    try:
        expected = eval(re.sub(r"[0-9.]+", r"Fraction('\g<0>')", text))
    except ZeroDivisionError:
        assume(False)
    assert evaluate(read_formula(text)) == expected


@pytest.mark.parametrize("text", ["3 = (1, 2)", "pi = (1, 2)", "3 != {1, 2}"])
def test_a_number_cannot_be_compared_with_a_list(text):
    with pytest.raises(Undefined):
        evaluate(read_condition(text))
