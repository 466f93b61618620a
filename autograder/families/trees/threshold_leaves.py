"""The steps of `threshold-split` that follow the threshold: what its two leaves predict, and how well."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from autograder.core.formula.build import argmax, given, item, mean, named, result_of, total, vector, when, worked
from autograder.core.formula.text import listing
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.problem.model import Mistake
from autograder.families.points import maths
from autograder.families.trees.impurity import (
    LOG_TEX,
    NO_MINUS,
    OTHER_BASES,
    PURITY,
    REMAINDER,
    UNWEIGHTED,
    LogBase,
    entropy,
    entropy_mistakes,
    entropy_of,
)
from autograder.families.trees.labels import SUM_NOT_MEAN, SWAPPED, census
from autograder.families.trees.threshold_data import Conventions
from autograder.families.trees.threshold_text import CRITERIA
from autograder.solver.work import Work

AVERAGED = Mistake("averaged", "That is the mean squared error. This part asks for the sum over the points.")
ABSOLUTE = Mistake("absolute-error", "You added the sizes of the errors. Square each one first.")
SIDES = {"left": "L", "right": "R"}
NO_VALUE = call("div", 1, 0)


@dataclass(frozen=True)
class Split:
    """The student's split as a condition for each point, and the key's as a truth for each."""

    goes_left: list[Expr]
    key: list[bool]

    def if_divided(self, formula: Expr) -> Expr:
        """A threshold beyond all the points makes no split, so nothing follows through from it."""
        left = total(self.goes_left)
        return when(left * (len(self.key) - left), formula, NO_VALUE)

    def side(self, name: str, values: Sequence[str]) -> list[str]:
        return [value for value, left in zip(values, self.key, strict=True) if left == (name == "left")]


def score_and_classes(labels: list[str], split: Split, conventions: Conventions, work: Work) -> None:
    whole = Counter(labels)
    tally = work.aside(
        "counts",
        vector(
            total(test for test, each in zip(split.goes_left, labels, strict=True) if each == name) for name in whole
        ),
    )
    left = [item(tally, index) for index in range(len(whole))]
    counts = {"left": left, "right": [count - each for count, each in zip(whole.values(), left, strict=True)]}
    sizes = {side: result_of(total(each)) for side, each in counts.items()}
    shares = {side: [result_of(count) / sizes[side] for count in counts[side]] for side in SIDES}
    held = {side: f"The {side} leaf has {census(split.side(side, labels))}." for side in SIDES}
    base = conventions.log_base

    is_gain = conventions.criterion == "gain"
    each = [
        _entropy(side, shares[side], base, held[side], work) if is_gain else _gini(side, shares[side], held[side], work)
        for side in SIDES
    ]
    after = total(
        named(rf"\frac{{|{letter}|}}{{|S|}}", sizes[side] / len(labels)) * value
        for (side, letter), value in zip(SIDES.items(), each, strict=True)
    )
    mistakes: dict[Mistake, Like] = {UNWEIGHTED: mean(each)}
    if is_gain:
        before = work.aside(
            "entropy",
            entropy(whole.values(), base),
            symbol="H(S)",
            why=f"Before the split, the set $S$ of all points has {census(labels)}.",
            mistakes=entropy_mistakes(list(whole.values()), base),
        )
        after, mistakes = before - after, {UNWEIGHTED: before - mean(each), REMAINDER: after}
    work.step(
        "score",
        after,
        symbol=r"\mathrm{Gain}" if is_gain else r"\mathrm{Gini}",
        prompt=f"The {CRITERIA[conventions.criterion][1]} of that split",
        why="Each leaf counts in proportion to its points.",
        mistakes=mistakes,
        weight=2,
    )
    votes = {side: argmax(dict(zip(whole, shares[side], strict=True))) for side in SIDES}
    for side, other in zip(SIDES, reversed(SIDES), strict=True):
        work.step(
            side,
            named(r"\operatorname{argmax}_c p_c", split.if_divided(votes[side])),
            symbol=rf"\hat y_{SIDES[side]}",
            prompt=f"The class that the {side} leaf predicts",
            why=held[side],
            mistakes={SWAPPED: votes[other]},
            options=sorted(whole),
        )
        if len(work.valid[side]) > 1 and work.asks(side):
            work.warn(f"{listing(work.valid[side])} tie in the {side} leaf, so each of them is marked right.")


def _entropy(side: str, shares: list[Expr], base: LogBase, why: str, work: Work) -> Expr:
    wrong = {mistake: entropy_of(shares, other) for other, mistake in OTHER_BASES.items() if other != base}
    return work.aside(
        f"entropy.{side}",
        named(rf"-\sum_c p_c {LOG_TEX[base]} p_c", entropy_of(shares, base)),
        symbol=f"H({SIDES[side]})",
        why=why,
        mistakes={**wrong, NO_MINUS: -entropy_of(shares, base)},
    )


def _gini(side: str, shares: list[Expr], why: str, work: Work) -> Expr:
    purity = total(share**2 for share in shares)
    return work.aside(
        f"gini.{side}",
        named(r"1 - \sum_c p_c^2", 1 - purity),
        symbol=rf"\mathrm{{Gini}}({SIDES[side]})",
        why=why,
        mistakes={PURITY: purity},
    )


def means_and_error(targets: list[Fraction], split: Split, work: Work) -> None:
    members = {"left": split.goes_left, "right": [1 - test for test in split.goes_left]}
    sums = {side: total(test * y for test, y in zip(members[side], targets, strict=True)) for side in SIDES}
    means = {side: result_of(sums[side]) / result_of(total(members[side])) for side in SIDES}
    left, right = (
        work.step(
            side,
            named(rf"\frac{{1}}{{|{letter}|}} \sum_{{i \in {letter}}} y_i", split.if_divided(means[side])),
            symbol=rf"\hat y_{letter}",
            prompt=f"The value that the {side} leaf predicts",
            why=f"The {side} leaf holds {listing(split.side(side, list(map(maths, targets))))}.",
            mistakes={SUM_NOT_MEAN: sums[side], SWAPPED: means[other]},
        )
        for (side, letter), other in zip(SIDES.items(), reversed(SIDES), strict=True)
    )
    errors = [given(y) - when(test, left, right) for y, test in zip(targets, split.goes_left, strict=True)]
    squares = total(worked(error**2) for error in errors)
    work.step(
        "score",
        named(r"\sum_i (y_i - \hat y_i)^2", split.if_divided(squares)),
        symbol=r"\mathrm{SSE}",
        prompt="The summed squared error of that split",
        why="Each point is compared with the prediction of its own leaf.",
        mistakes={AVERAGED: squares / len(targets), ABSOLUTE: total(map(abs, errors))},
        weight=2,
    )
