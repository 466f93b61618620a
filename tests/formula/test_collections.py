"""Sets, filters, sorting and eigenvectors, in both arithmetics."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from autograder.core.formula import build as b
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tex import Printer, unbroken
from autograder.core.formula.values import Undefined, alternatives
from autograder.solver.exact import EXACT, key_tree, tidy

ODD, LOW = frozenset({1, 3, 5}), frozenset({1, 2, 3})
SCORES = b.given([4, 1, 7])


def both_values(formula):
    exact = [evaluate(key_tree(tidy(each))) for each in alternatives(evaluate(formula.tree, maths=EXACT))]
    return alternatives(evaluate(formula.tree)), exact


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        (b.total(SCORES, where=SCORES > 2), 11),
        (b.total(SCORES, where=SCORES > 9), 0),
        (b.product([2, 3, 5], where=[1, 0, 1]), 10),
        (b.mean([[0, 0], [9, 9], [1, 4]], where=[1, 0, 1]), (Fraction(1, 2), 2)),
        (b.smallest(SCORES, where=SCORES > 2), 4),
        (b.largest([1, b.ratio(1, 0), 3], where=[1, 0, 1]), 3),
        (b.largest([SCORES, 3]), (4, 3, 7)),
        (b.vector(SCORES, where=SCORES < 5), (4, 1)),
        (b.set_of(["a", "b", "c"], where=SCORES < 5), {"a", "b"}),
        (b.union(ODD, LOW), {1, 2, 3, 5}),
        (b.union(frozenset({ODD, LOW})), {1, 2, 3, 5}),
        (b.intersection(ODD, LOW), {1, 3}),
        (b.size_of(b.without(ODD, LOW)), 1),
        (b.such_that(b.subsets(ODD, 2), lambda pair: b.is_subset(pair, LOW)), {frozenset({1, 3})}),
        (b.such_that(ODD, lambda x: b.size_of(b.such_that(LOW, lambda y: y < x)) == 2), {3}),
        (b.descending(SCORES), (7, 4, 1)),
        (b.ascending(frozenset("ba")), ("a", "b")),
        (b.ceil([Fraction(5, 2), -Fraction(5, 2), b.sqrt(2) ** 2]), (3, -2, 2)),
        (b.floor(b.sqrt(8)), 2),
        (b.argmax_rows([[1, 1], [0, 2]], "first"), (1, 2)),
        (b.renamed([2, 2, 1, 1, 3], [1, 1, 2, 2, 2]), (1, 1, 2, 2, 3)),
        (b.eigenvalues([[2, 0, 0], [0, 3, 4], [0, 4, 9]]), (11, 2, 1)),
    ],
)
def test_values(formula, wanted):
    assert both_values(formula) == ([wanted], [wanted])


def test_every_way_to_break_the_rows_ties_is_valid():
    assert both_values(b.argmin_rows([[1, 1, 2], [3, 0, 4]])) == ([(1, 2), (2, 2)],) * 2


@pytest.mark.parametrize(
    "formula",
    [b.mean([1], where=[0]), b.total([1], where=[1, 1]), b.union(ODD, 1), b.eigenvector([[2, 0], [0, 2]], 1)],
)
def test_what_has_no_value_says_so(formula):
    with pytest.raises(Undefined):
        evaluate(formula.tree)


def test_the_working_has_only_the_kept_entries_and_a_hint_has_none():
    tree = b.mean(SCORES, where=SCORES > 2).tree
    assert unbroken(Printer("numbers").tex(tree)) == r"\frac{4 + 7}{2}"
    assert Printer("symbols").tex(tree) == r"\dots"


@pytest.mark.parametrize("order", [1, 2, 3, 4, 7])
def test_eigenvectors_agree_with_numpy(order):
    random = Random(order)
    rows = np.array([[random.randint(-9, 9) for _ in range(order)] for _ in range(order + 3)])
    matrix = rows.T @ rows
    values, vectors = np.linalg.eigh(matrix)
    for (found,) in both_values(b.eigenvalues(matrix)):
        assert np.allclose(list(map(float, found)), values[::-1], rtol=1e-11)
    for number in range(1, order + 1):
        wanted = vectors[:, -number] * np.sign(vectors[0, -number])
        for (found,) in both_values(b.eigenvector(matrix, number)):
            assert np.allclose(list(map(float, found)), wanted, rtol=0, atol=1e-11)
