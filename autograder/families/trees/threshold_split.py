"""Choose the best threshold on a continuous attribute, by gain, Gini impurity or squared error."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from autograder.errors import InputError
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
from autograder.families.trees.labels import ON_THE_POINT, SUM_NOT_MEAN, SWAPPED, any_gap, census
from autograder.families.trees.threshold_data import Conventions, Data, Options, candidates, draw, ties
from autograder.families.trees.threshold_text import CRITERIA, candidates_table, fit_figure, set_the_scene
from autograder.formula.build import any_of, argmax, given, item, mean, named, result_of, total, vector, when, worked
from autograder.formula.text import listing
from autograder.formula.tree import Expr, Like, call
from autograder.formula.values import Gap, Number
from autograder.problem.model import Mistake
from autograder.solver.family import Family
from autograder.solver.work import Work

WORST = Mistake("worst-split", "That is the worst split. Check whether this criterion should be high or low.", True)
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


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    criterion = conventions.criterion
    found = {feature: candidates(data, feature, criterion) for feature in range(1, data.features + 1)}
    merits = {feature: gaps for feature, gaps in found.items() if gaps}
    if not merits:
        raise InputError("data.x: every point is the same, so no threshold divides them. Give two different values.")
    if len(set(data.classes())) == 1:
        raise InputError("data.y: every point has the same y, so there is nothing to split. Give two different ones.")
    set_the_scene(data, conventions, work)

    feature, threshold = _threshold(data, merits, criterion, work)
    goes_left = [
        _by_feature(feature, {each: given(point[each - 1]) for each in merits}) <= threshold for point in data.x
    ]
    split = Split(goes_left, [work.value(condition) == 1 for condition in goes_left])
    if criterion == "squared-error":
        _means_and_error(data.targets(), split, work)
    else:
        _score_and_classes(data.classes(), split, conventions, work)
    work.explain(candidates_table(data, merits, conventions))
    if criterion == "squared-error" and data.features == 1:
        work.explain(fit_figure(data, work))


def _by_feature(feature: Expr | None, formulas: dict[int, Expr]) -> Expr:
    """The formula that goes with the student's own feature."""
    *others, (_, formula) = formulas.items()
    for number, each in others:
        assert feature is not None
        formula = when(call("eq", feature, f"x{number}"), each, formula)
    return formula


def _extreme(gaps: dict[Gap, Number], pick: Callable[..., Number]) -> list[Gap]:
    extreme = pick(gaps.values())
    return [gap for gap, merit in gaps.items() if ties(merit, extreme)]


def _threshold(
    data: Data, merits: dict[int, dict[Gap, Number]], criterion: str, work: Work
) -> tuple[Expr | None, Expr]:
    direction, measure = CRITERIA[criterion]
    best = {feature: _extreme(gaps, max) for feature, gaps in merits.items()}
    top = max(merit for gaps in merits.values() for merit in gaps.values())
    winners = [feature for feature, gaps in best.items() if ties(merits[feature][gaps[0]], top)]
    if sum(len(best[feature]) for feature in winners) > 1:
        work.warn("Several splits tie for the best, so each of them is marked right.")
    feature = None
    if data.features > 1:
        feature = work.step(
            "feature",
            call("any_of", *(f"x{number}" for number in winners)),
            symbol="x_j",
            prompt="The feature to split on",
            why=f"Find each feature's best threshold, then take the feature whose split has the {direction} {measure}.",
            options=[f"x{number}" for number in merits],
        )
    # The first mistake that fits is named, and a best gap's upper end may also be the start of the worst gap.
    mistakes: dict[Mistake, Like] = {}
    edges = {number: [gap.high for gap in gaps if gap.high < max(data.column(number))] for number, gaps in best.items()}
    if edges[winners[0]]:
        mistakes[ON_THE_POINT] = _by_feature(
            feature, {number: any_of(*each) if each else NO_VALUE for number, each in edges.items()}
        )
    mistakes[WORST] = _by_feature(feature, {number: any_gap(_extreme(gaps, min)) for number, gaps in merits.items()})
    return feature, work.step(
        "threshold",
        _by_feature(feature, {number: any_gap(gaps) for number, gaps in best.items()}),
        symbol="t",
        prompt="The best threshold $t$",
        why="Sort the points and score each gap between neighbours, as in the table below. "
        f"This gap has the {direction} {measure}, and every threshold in it makes the same split.",
        mistakes=mistakes,
        weight=2,
    )


def _score_and_classes(labels: list[str], split: Split, conventions: Conventions, work: Work) -> None:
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


def _means_and_error(targets: list[Fraction], split: Split, work: Work) -> None:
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


FAMILY = Family("Choosing a threshold", Data, Conventions, Options, draw, solve, lambda data, conventions: ["*"])
