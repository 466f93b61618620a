"""What the multipliers say about each point, and whether they meet the KKT conditions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.core.formula.build import any_of, gap, given, largest, mean, smallest, when
from autograder.core.formula.linear_system import inner
from autograder.core.formula.tree import Expr
from autograder.core.formula.values import Gap, Number, number_text
from autograder.families.points import point_numbers
from autograder.families.svm.alphas_data import Data
from autograder.solver.work import Work

FLOAT_PLAY = 1e-9
# An irrational kernel has irrational multipliers, which a file can only give rounded.
ROUNDED_PLAY = 0.005


@dataclass(frozen=True)
class Optimum:
    holds: bool
    is_exact: bool  # it holds, and not only to within rounding
    touching: list[int]  # the rows on the margin lines or inside them


def biases(data: Data, products: Sequence[Expr]) -> list[Expr]:
    """For each point, the bias that would put it on its margin line. `products` are the scores without a bias."""
    return [given(label) - product for label, product in zip(data.y, products, strict=True)]


def bias_range(data: Data, each: Sequence[Expr]) -> Expr:
    """With no free support vector, every point only limits the bias from one side."""
    is_floor = [(label > 0) == (alpha == 0) for label, alpha in zip(data.y, data.alpha, strict=True)]
    floors, ceilings = ([b for b, floor in zip(each, is_floor, strict=True) if floor == side] for side in (True, False))
    if not floors or not ceilings:
        return mean([each[row] for row in data.support])
    low, high = largest(floors), smallest(ceilings)
    return when(low < high, any_of(gap(low, high), high), (low + high) / 2)


def check_optimum(data: Data, products: Sequence[Number], work: Work, rounded: bool = False) -> Optimum:
    """Warn where the KKT conditions fail."""
    each = biases(data, list(map(given, products)))
    bias = work.value(mean([each[row] for row in data.free]) if data.free else bias_range(data, each))
    if isinstance(bias, Gap):
        work.warn(
            f"No alpha lies strictly between 0 and C, so any b from {number_text(bias.low)} to "
            f"{number_text(bias.high)} is marked right. Ask for b, so that later parts follow the student's choice."
        )
        bias = bias.midpoint
    excess = [label * (product + bias) - 1 for product, label in zip(products, data.y, strict=True)]
    strict = FLOAT_PLAY if any(isinstance(each, float) for each in excess) else 0
    play = ROUNDED_PLAY if rounded else strict
    if faults := _faults(data, excess, play):
        work.warn(f"These alphas are not the optimum (the KKT conditions fail): {'; '.join(faults)}.")
    touching = [row for row, each in enumerate(excess) if each <= play]
    return Optimum(not faults, not _faults(data, excess, strict), [] if faults else touching)


def _faults(data: Data, excess: Sequence[Number], play: float) -> list[str]:
    faults = []
    if abs(balance := inner(data.alpha, data.y)) > play:
        faults.append(f"the sum of alpha times y is {number_text(balance)}, not 0")
    rows = list(enumerate(data.alpha))
    for broken, fault in (
        ([row for row, alpha in rows if alpha < 0], "alpha is negative at"),
        ([row for row, alpha in rows if data.C is not None and alpha > data.C], "alpha is above C at"),
        (
            [row for row in data.free if not -play <= excess[row] <= play and data.alpha[row] > 0],
            f"alpha is {'positive' if data.C is None else 'between 0 and C'} off the margin line at",
        ),
        ([row for row in data.bound if excess[row] > play], "alpha is C outside the margin at"),
        ([row for row, alpha in rows if alpha == 0 and excess[row] < -play], "the margin is violated at"),
    ):
        if broken:
            faults.append(f"{fault} {point_numbers(row + 1 for row in broken)}")
    return faults
