"""Choose the best threshold on a continuous attribute, by gain, Gini impurity or squared error."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from autograder.core.errors import InputError
from autograder.core.formula.build import any_of, given, when
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.formula.values import Gap, Number
from autograder.core.problem.model import Mistake
from autograder.families.trees import impurity
from autograder.families.trees.labels import ON_THE_POINT, any_gap
from autograder.families.trees.threshold_data import Conventions, Data, Options, candidates, draw, ties
from autograder.families.trees.threshold_leaves import NO_VALUE, Split, means_and_error, score_and_classes
from autograder.families.trees.threshold_text import CRITERIA, candidates_table, fit_figure, set_the_scene
from autograder.solver.family import Family
from autograder.solver.work import Work

WORST = replace(impurity.WORST, occasional=True)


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
        means_and_error(data.targets(), split, work)
    else:
        score_and_classes(data.classes(), split, conventions, work)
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


FAMILY = Family("Choosing a threshold", Data, Conventions, Options, draw, solve)
