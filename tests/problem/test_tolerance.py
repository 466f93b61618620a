from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.core.problem.tolerance import careful, describe, is_coarse_rounding, within

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)
KEYS = st.builds(lambda digits, shift: Decimal(digits).scaleb(-shift), st.integers(-(10**6), 10**6), st.integers(0, 9))
NONZERO = KEYS.filter(bool)
HAIR = Fraction(1, 10**30)
TOLERANCES = [{}, {"abs": "1/10000"}, {"rel": "1/1000"}, {"decimals": 1}, {"digits": 5}, {"exact": True}, {"abs": "0"}]


def roundings(key, places):
    return {key.quantize(Decimal(1).scaleb(-places), way) for way in (ROUND_HALF_UP, ROUND_HALF_DOWN)}


def default_rule(typed, dividend, divisor):
    """The rule as the manual words it, in the decimal module's arithmetic."""
    key = dividend / divisor
    terminates = Fraction(key) * divisor == dividend
    error = abs(typed * divisor - dividend)  # times the divisor, which keeps the edges exact
    return (
        error <= min(Decimal("0.002") * divisor, abs(dividend) / 10)
        or (not terminates and error <= abs(dividend) / 1000)
        or (typed != 0 and typed in roundings(key, 3))
        or (abs(typed) >= Decimal("0.1") and typed in roundings(key, 2))
        or any(typed in roundings(key, digits - 1 - key.adjusted()) for digits in range(4, 40))
    )


@SEEDED
@given(NONZERO, st.sampled_from([1, 1, 7]))
def test_the_default_rule_agrees_with_the_oracle_at_every_edge(dividend, divisor):
    with localcontext() as context:
        context.prec = 80
        key, exact = dividend / divisor, Fraction(dividend) / divisor
        edges = [key + side * gap for side in (1, -1) for gap in (Decimal("0.002"), key / 10, key / 1000)]
        near = [edge.quantize(Decimal("1e-20")) for edge in edges]
        near += [each for places in range(-4, 8) for each in roundings(key, places)]
        for typed in (each + Decimal(nudge) for each in near for nudge in ("0", "1e-20", "-1e-20")):
            assert within(Fraction(typed), exact, {}) == default_rule(typed, dividend, divisor), typed


@SEEDED
@given(NONZERO, st.integers(1, 6))
def test_an_instructors_edges_are_inside_and_a_hair_more_is_outside(key, size):
    bound = Decimal(size).scaleb(-3)
    for tolerance, allowed in [
        ({"abs": str(Fraction(bound))}, bound),
        ({"rel": str(Fraction(bound))}, bound * abs(key)),
        ({"abs": str(bound), "rel": str(bound)}, max(bound, bound * abs(key))),
        ({"decimals": size - 1}, Decimal(5).scaleb(-size)),
        ({"digits": size}, Decimal(5).scaleb(key.adjusted() - size)),
        ({"exact": True}, 0),
    ]:
        for side in (1, -1):
            assert within(Fraction(key) + side * Fraction(allowed), Fraction(key), tolerance)
            assert not within(Fraction(key) + side * (Fraction(allowed) + HAIR), Fraction(key), tolerance)


@pytest.mark.parametrize(
    ("tolerance", "cancels", "edge"),
    [({}, False, "1e-9"), ({}, True, "0.002"), ({"rel": "1/10"}, False, "1e-9"), ({"abs": "1/10000"}, True, "0.0001")],
)
def test_a_zero_key(tolerance, cancels, edge):
    assert within(-Fraction(edge), Fraction(0), tolerance, cancels=cancels)
    assert not within(Fraction(edge) + HAIR, Fraction(0), tolerance, cancels=cancels)


@SEEDED
@given(st.fractions(-(10**6), 10**6) | st.floats(-1e6, 1e6), st.sampled_from(TOLERANCES))
def test_a_careful_value_is_right(number, tolerance):
    assert within(careful(number, tolerance), number, tolerance)


def test_a_careful_student_keeps_three_decimals_or_what_the_sheet_asks():
    third = Fraction(1, 3)
    assert careful(third, {}) == Fraction("0.333")
    assert careful(third / 1000, {}) == Fraction("0.00033")
    assert careful(third, {"abs": "1/100000"}) == Fraction("0.33333")
    assert careful(1000 * third, {"digits": 2}) == 330
    assert careful(third, {"exact": True}) == third


@pytest.mark.parametrize(
    ("typed", "key", "coarse"),
    [("0.2", "0.247", True), ("0.03", "0.0292", True), ("1200", "1234", True), ("0.3", "0.247", False),
     ("0", "0.247", False), ("7", "22/3", True), ("10", "7", False), ("-0.2", "0.247", False), ("1/3", "0.3", False)],
)  # fmt: skip
def test_coarse_roundings_are_told_from_other_errors(typed, key, coarse):
    assert is_coarse_rounding(Fraction(typed), Fraction(key)) == coarse


def test_two_bounds_are_described_as_alternatives():
    assert describe({"abs": "1/2", "rel": "1/200"}) == "Give an answer that is correct to within 0.5 or to within 0.5%."
