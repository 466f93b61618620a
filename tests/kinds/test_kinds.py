"""Shares, notes and written answers, and the properties that every kind has."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.values import Gap
from autograder.core.kinds import KINDS
from tests.kinds.typed import SEEDED, match, part, verdict

ONE_OF_EACH = [
    part("number", "sqrt(2)", log_base="2"),
    part("count", "4"),
    part("vector", "[1/2, -2]"),
    part("matrix", "[[1, 2], [3, 4]]"),
    part("set", "{1, 2}"),
    part("set", frozenset("A"), options=["A", "B"]),
    part("choice", "+1", options=["+1", "-1"]),
    part("line", "x1 + x2 = 3"),
    part("expression", "abs(x1) + x2"),
]
PIECES = r"0 1 25 0.5 1e300 , . ; + - * / ^ ( ) [ ] { } < > | = % ' _ x1 x2 e log sqrt min \frac \ ² ½ √ A and bits"
FRACTIONS = st.fractions(-5000, 5000, max_denominator=3000)
NUMBERS = FRACTIONS.map(lambda number: f"({number})") | FRACTIONS.map(lambda number: f"({number})*sqrt(3)")
KEYS = st.one_of(
    st.tuples(st.just("number"), NUMBERS),
    st.tuples(st.just("vector"), st.lists(NUMBERS, min_size=1, max_size=4).map(lambda row: f"[{', '.join(row)}]")),
    st.tuples(st.just("matrix"), st.builds("[[{}, {}], [{}, 0]]".format, NUMBERS, NUMBERS, NUMBERS)),
    st.tuples(st.just("line"), st.builds("{}*x1 + x2/7 = {}".format, NUMBERS, NUMBERS)),
    st.tuples(st.just("expression"), st.builds("({}*x1 + {})^2 - x2".format, NUMBERS, NUMBERS)),
    st.tuples(st.just("expression"), st.builds("{}*sign(x1 - {})".format, NUMBERS, NUMBERS)),
)
TOLERANCES = st.sampled_from([{}, {"abs": "1/100000"}, {"rel": "1/10000"}, {"decimals": 5}, {"digits": 6}])


@SEEDED
@given(KEYS, TOLERANCES | st.just({"exact": True}))
def test_the_written_key_is_right(key, tolerance):
    step, value = part(*key, tolerance)
    assert verdict(KINDS[step.kind].write(value, step), step, value) == "right"


@SEEDED
@given(st.text(max_size=30) | st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=12).map("".join))
def test_any_text_is_marked_or_refused_with_a_sentence(text):
    for step, value in ONE_OF_EACH:
        try:
            assert 0 <= match(text, step, value).share <= 1
        except Unreadable as refusal:
            assert str(refusal).endswith(".")


@SEEDED
@given(st.integers(-3000, 3000), st.integers(-30, 30), st.sampled_from([1, 7]), TOLERANCES)
def test_a_verdict_does_not_depend_on_spelling(thousandths, offset, divisor, tolerance):
    made = part("number", f"{thousandths}/1000 + {offset}/{divisor * 5000}", tolerance)
    text = f"{thousandths / 1000:.3f}"
    spellings = [
        *(text, f"{text}00", f"{text}0".replace(".", ","), text.replace("-", "−"), f"H ≈ {text} bits.", f"${text}$"),
        *(f"{thousandths}/1000", f"{thousandths}e-3", f"{thousandths} × 10⁻³", rf"\frac{{{thousandths}}}{{1000}}"),
        *(f"{thousandths / 10:.1f}%", f"np.float64({text})", "".join(chr(ord(each) + 0xFEE0) for each in text)),
    ]
    assert len({match(spelling, *made) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("kind", "key", "typed", "share"),
    [
        ("vector", "[1, 2, 3]", "[1, 2, 4]", "2/3"),
        ("vector", "[0, 0, 3]", "[0, 0, 0]", "0"),
        ("vector", "[0, 2, 3]", "[0, 2, 4]", "1/2"),
        ("vector", "[0, 2, 3]", "[1, 2, 3]", "2/3"),
        ("vector", "[0, 0]", "[0, 0]", "1"),
        ("matrix", "[[1, 0], [2, 3]]", "[1 0; 2 4]", "2/3"),
        ("set", "{1, 2, 5}", "1, 2", "2/3"),
        ("set", "{1, 2, 5}", "1, 2, 3", "1/3"),
        ("set", "{1, 2, 5}", "1, 2, 3, 4, 5, 6, 7", "0"),
        ("set", "{}", "1", "0"),
    ],
)
def test_partial_shares(kind, key, typed, share):
    assert match(typed, *part(kind, key)).share == Fraction(share)


@pytest.mark.parametrize(
    ("kind", "key", "typed"),
    [("number", "0.247", "0.2"), ("vector", "[1/3, 1]", "[0.3, 1]"), ("line", "x1/3 + x2 = 1", "0.3x1 + x2 = 1")],
)
def test_a_coarse_rounding_asks_for_more_digits(kind, key, typed):
    found = match(typed, *part(kind, key))
    assert not found.right and found.too_coarse and "more digits" in found.note


def test_a_vector_of_the_wrong_length_is_told_so():
    assert match("[1, 2]", *part("vector", "[1, 2, 3]")).note == "The number of entries should be 3, but yours has 2."


@pytest.mark.parametrize(
    ("made", "written", "as_json"),
    [
        (part("number", "6508.9376"), "6508.9376", 6508.9376),
        (part("number", "22/3"), "7.333", 22 / 3),
        (part("number", "1/30000"), "0.000033", 1 / 30000),
        (part("number", "log2(4)*sqrt(2)", {"exact": True}), "log2(4)*sqrt(2)", 2 * 2**0.5),
        (part("vector", "[1/2, -2]"), "[0.5, -2]", [0.5, -2]),
        (part("set", "{10, 2}"), "{2, 10}", [2, 10]),
        (part("choice", 1, options=["+1", "-1"]), "+1", "+1"),
        (part("line", "x2 = 3 - x1"), "x1 + x2 - 3 = 0", "x1 + x2 - 3 = 0"),
        (part("expression", "(2 - 22x1)/3"), "-22/3*x1 + 2/3", "-22/3*x1 + 2/3"),
    ],
)
def test_written_forms(made, written, as_json):
    step, value = made
    assert KINDS[step.kind].write(value, step) == written
    assert json.dumps(KINDS[step.kind].to_json(value, step)) == json.dumps(as_json)


@pytest.mark.parametrize(
    ("kind", "typed", "shown"),
    [("number", "H = √2 bits", "sqrt(2) ≈ 1.41421"), ("number", "4²", "4^2 = 16"), ("vector", "(1 -2)", "[1, -2]")],
)
def test_the_reading_is_shown(kind, typed, shown):
    assert KINDS[kind].read(typed, part(kind, "[0, 0]" if kind == "vector" else "0")[0]).shown == shown


def test_a_gap_includes_its_lower_end_only():
    step = replace(part("number", "0")[0], key=[["gap", 2, 3]])
    found = [verdict(text, step, Gap(Fraction(2), Fraction(3))) for text in ("2", "x ≤ 2.5", "2.999", "3", "1.999")]
    assert found == ["right", "right", "right", "wrong", "wrong"]
    narrow = Gap(Fraction("1.0000001"), Fraction("1.0000002"))
    assert verdict(KINDS["number"].write(narrow, step), step, narrow) == "right"


def test_zero_log_zero_among_variables_can_be_marked_and_written():
    step, value = part("expression", "0")
    kind = KINDS["expression"]
    reading = kind.read("x1*ln(0)*0", step)
    assert kind.compare(reading, value, step).right
    assert verdict(kind.write(reading.value, step), step, value) == "right"
