from fractions import Fraction
from itertools import permutations

import pytest

from tests.kinds.typed import match, part, verdict

LETTERS = list("ABCD")
MATCHING = part("matching", ["B", "A", "D"], options=LETTERS, variables=["1", "2", "3"])
ORDER = part("order", [["B"], ["A"], ["D", "A", "B"], ["C", "D"]], options=LETTERS)


@pytest.mark.parametrize(
    "typed",
    [
        *("B, A, D", "b a d", "BAD", "['B', 'A', 'D']", "B, A and D.", "answer: B;A;D", "Ｂ，Ａ，Ｄ", "1B 2A 3D"),
        *("1-B, 2-A, 3-D", "3: d, 1: b, 2: a", "1→B 2→A 3→D", "1) B 2) A 3) D", "A2, B1, D3", "{1=B, 2=A, 3=D}"),
    ],
)
def test_spellings_of_a_matching(typed):
    assert verdict(typed, *MATCHING) == "right"


@pytest.mark.parametrize(
    "typed",
    ["B, A", "B, A, D, C", "B, A, E", "B or C, A, D", "1B 1A 3D", "1B 2A 4D", "1 2 3 B A D", "0", "B, ?, D", ","],
)
def test_a_matching_with_no_one_meaning_is_unreadable(typed):
    assert verdict(typed, *MATCHING) == "unreadable"


@pytest.mark.parametrize(("typed", "share"), [("B A C", "1/2"), ("1B 3D", "1/2"), ("B B B", 0), ("A B C", 0)])
def test_part_marks_for_a_matching(typed, share):
    assert match(typed, *MATCHING).share == Fraction(share)


def test_just_the_valid_orders_are_right():
    right = {"".join(order) for order in permutations(LETTERS) if verdict(" -> ".join(order), *ORDER) == "right"}
    assert right == {"ABDC", "BADC"}


@pytest.mark.parametrize("typed", ["abdc", "A then B then D then C", "1. A 2. B 3. D 4. C", "order = [B, A, D, C]"])
def test_spellings_of_an_order(typed):
    assert verdict(typed, *ORDER) == "right"


@pytest.mark.parametrize("typed", ["A, A, D, C", "bad", "A B D E", "1, 2, 3, 4"])
def test_an_order_with_no_one_meaning_is_unreadable(typed):
    assert verdict(typed, *ORDER) == "unreadable"


@pytest.mark.parametrize(("typed", "share"), [("A B C D", "3/5"), ("C D A B", 0), ("A D C", "9/20"), ("A", 0)])
def test_part_marks_for_an_order(typed, share):
    assert match(typed, *ORDER).share == Fraction(share)


@pytest.mark.parametrize(("typed", "share"), [("CAB", 1), ("A, B", "2/3"), ("ABCD", 0), ("D", 0), ("none", 0)])
def test_part_marks_for_a_selection(typed, share):
    assert match(typed, *part("selection", frozenset("ABC"), options=LETTERS)).share == Fraction(share)
