"""Answers written in the sheet's own notation, or with the remarks that students add to a trace."""

import pytest

from autograder.core.kinds import KINDS
from tests.kinds.typed import part, verdict

LINE = part("line", "-0.8*x1 - 1.2*x2 + 1 = 0")


@pytest.mark.parametrize(
    ("key", "typed", "wanted"),
    [
        (LINE, "[-0.8,-1.2]·x + 1 = 0", "right"),
        (LINE, "(2, 3)^T x = 2.5", "right"),
        (LINE, "[-1.2, -0.8]·x + 1 = 0", "wrong"),
        (LINE, "[1, 2, 3]·x + 1 = 0", "unreadable"),
        (LINE, "2z1 + 3z2 = 2.5", "right"),
        (LINE, "2 phi_1 + 3 phi_2 = 2.5", "right"),
        (part("line", "2*x1 = 5", variables=["x1"]), "x = 2.5", "right"),
        (part("vector", "[-2, -1]"), "[-2,-1] (no change)", "right"),
        (part("number", "0"), "0 (unchanged)", "right"),
        (part("number", "1"), "b=1 (using x3)", "right"),
        (part("choice", "Photo", options=["Photo", "Gears"]), "Photo (highest gain)", "right"),
        (part("set", "{3, 4, 5}"), "i=3, i=4, i=5", "right"),
    ],
)
def test_verdict(key, typed, wanted):
    assert verdict(typed, *key) == wanted


def test_a_tiny_key_is_written_to_two_significant_digits():
    step, value = part("number", "7/15000")
    assert KINDS["number"].write(value, step) == "0.00047"
