"""Follow-through pays the honest student, and not the one who copies or guesses."""

import pytest

from autograder.bank import list_bank
from autograder.bank.fairness import fairness
from tests.families.variants import variants


@pytest.mark.parametrize("name", [entry.name for entry in list_bank() if entry.random])
def test_marks_over_a_class(name):
    earned = fairness(variants(name, 30))
    assert earned.blank == 0
    assert earned.zeros <= 0.20
    assert earned.neighbour <= 0.35
    assert earned.slips_contained >= 0.95
