import math

import pytest

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.reader import read_formula
from autograder.solver.dice import Dice
from autograder.solver.exact import EXACT, closed_form, key_tree, tidy


def solved(text):
    return tidy(evaluate(read_formula(text), maths=EXACT))


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("log2(6) - log2(3)", "1"),
        ("log10(4) + log10(25)", "2"),
        ("(2*log2(3) - 2) / (log2(9/4) * 4)", "1/4"),
        ("2/sqrt(2)", "sqrt(2)"),
        ("(1 + sqrt(2))^2 - sqrt(8)", "3"),
    ],
)
def test_equal_values_have_one_closed_form(text, exact):
    assert evaluate(closed_form(solved(text))) == evaluate(read_formula(exact))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1/(1 + exp(-2))", 1 / (1 + math.exp(-2))),
        ("-tanh(1/2)/3", -math.tanh(0.5) / 3),
        ("log2(15)/log2(7) - pi", math.log(15, 7) - math.pi),
        ("3/(sqrt(5) + 1)^3", 3 / (5**0.5 + 1) ** 3),
        ("ln(10/3) * 2^(1/3)", math.log(10 / 3) * 2 ** (1 / 3)),
    ],
)
def test_a_closed_form_reads_back_as_its_key(text, value):
    assert key_tree(solved(text)) == pytest.approx(value, rel=1e-14)
    assert evaluate(read_formula(plain(closed_form(solved(text))))) == pytest.approx(value, rel=1e-14)


def test_dice_are_even_and_depend_on_every_part_of_the_key():
    dice = Dice("secret", 1)
    rolls = [dice.integer(1, 6) for _ in range(6000)]
    assert all(900 < rolls.count(face) < 1100 for face in range(1, 7))
    assert Dice("a", "b").integer(0, 10**12) != Dice("ab").integer(0, 10**12)
