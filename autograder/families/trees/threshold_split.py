"""Choose the best threshold on a continuous attribute, for classes or for real targets."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from statistics import fmean
from typing import Any, Literal, TypeVar

from pydantic import Field

from autograder.authoring import AuthorError, Dice, Expr, Family, Fields, Figure, Gap, Hint, Lesson, Like, Line, Mark
from autograder.authoring import Mistake, Number, Points, Polyline, Redraw, Reuse, Table, Topic, Work, algorithms
from autograder.authoring import any_of, argmax, earlier, given, item, listing, maths, mean, named, pick, plots, ratio
from autograder.authoring import result_of, total, vector, when, worked
from autograder.families.trees.shared import CLEAR_LEAD, IMPURITIES, NO_MINUS, ON_THE_POINT, REMAINDER, SUM_NOT_MEAN
from autograder.families.trees.shared import SWAPPED, UNWEIGHTED, WORST, Labelled, LogBase, any_gap, census, entropy
from autograder.families.trees.shared import entropy_mistakes, log_table, logarithms, shares, wants_log_table

AVERAGED = Mistake("averaged", "That is the mean squared error. This part asks for the sum over the points.")
ABSOLUTE = Mistake("absolute-error", "You added the absolute errors. Square each one first.")

# What x is, its least value, the classes from low x to high, and what a real target is.
STORIES = (
    ("For several seed trays, a nursery records the days since sowing", 5, "bare patchy green", "height in cm"),
    ("On several days, a café records the noon temperature", 8, "quiet steady busy", "number of ices sold"),
    ("For several batteries, a garage records the age in months", 20, "good weak flat", "charging time in hours"),
    ("For several trips, a courier records the length in km", 2, "early prompt late", "number of stops"),
    ("For several apples, a grower records the width in mm", 55, "juice market export", "price in cents"),
    ("For several loaves, a baker records the baking time in minutes", 30, "pale golden dark", "crust in mm"),
)
Option = TypeVar("Option")
SIDES = {"left": "L", "right": "R"}
NO_VALUE = ratio(1, 0)
MOST_LISTED = 24
MEASURES = {
    "gain": ("highest", "information gain"),
    "gini": ("lowest", "weighted Gini impurity"),
    "misclassification": ("lowest", "weighted misclassification rate"),
    "squared-error": ("lowest", "sum of squared errors"),
}


class Data(Labelled):
    log_table: bool | None = None  # the sheet tabulates the logarithms needed


class Conventions(Fields):
    criterion: Literal["gain", "gini", "misclassification", "squared-error"] = "gain"
    log_base: LogBase = 2


class Options(Lesson):
    points: int | None = Field(None, ge=5, le=20)
    classes: int = Field(2, ge=2, le=3)
    features: int = Field(1, ge=1, le=3)


def candidates(data: Data, feature: int, criterion: str) -> dict[Gap, Number]:
    """The merit of each gap between neighbouring values. Higher is better, so errors and impurities are negated."""
    values = data.column(feature)
    if criterion == "squared-error":
        return {gap: -error for gap, error in algorithms.split_errors(values, data.targets()).items()}
    points = sorted(zip(values, data.classes(), strict=True))
    classes = [label for _, label in points]
    return {
        Gap(low, high): algorithms.merit([Counter(classes[:cut]), Counter(classes[cut:])], criterion)
        for cut, ((low, _), (high, _)) in enumerate(pairwise(points), 1)
        if low < high
    }


def misjudged(data: Data, feature: int, criterion: str) -> dict[Mistake, dict[Gap, Number]]:
    """The merit of each gap to a student who scores splits wrongly, for the mistakes that change their order."""
    values, merits = data.column(feature), candidates(data, feature, criterion)
    labels = data.targets() if criterion == "squared-error" else data.classes()

    def merit(gap: Gap) -> Number:
        points = list(zip(values, labels, strict=True))
        leaves: list[list[Any]] = [[y for x, y in points if (x <= gap.low) == left] for left in (True, False)]
        if criterion != "squared-error":
            return -fmean(algorithms.impurity(Counter(leaf).values(), criterion) for leaf in leaves)
        return -sum(abs(y - centre) for leaf in leaves for centre in [sum(leaf) / len(leaf)] for y in leaf)

    backwards = [NO_MINUS, REMAINDER] if criterion == "gain" else []
    if criterion in IMPURITIES:
        backwards = [IMPURITIES[criterion].not_subtracted]
    found: dict[Mistake, dict[Gap, Number]] = {
        mistake: {gap: -each for gap, each in merits.items()}
        for mistake in (replace(WORST, occasional=True), *backwards)
    }
    return found | {ABSOLUTE if criterion == "squared-error" else UNWEIGHTED: {gap: merit(gap) for gap in merits}}


def ties(merit: Number, top: Number) -> bool:
    return merit == top or (isinstance(top, float) and abs(top - merit) <= algorithms.TIE)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw labels that step up along one feature, with noise. Only an easy table comes sorted."""
    real = conventions.criterion == "squared-error"
    size = options.points or (options.sized(5, 6, 8) if real else options.sized(6, 8, 10))
    scene, lowest, words, target = dice.choice(STORIES)
    names = words.split()[:: 2 if options.classes == 2 else 1]
    columns = [dice.sample(range(lowest, lowest + 2 * size + 8), size) for _ in range(options.features)]
    dice.choice(columns).sort()
    cut = dice.integer(2, size - 2)
    y: list[int | str]
    if real:
        base, step = dice.integer(1, 12), dice.integer(3, 7)
        y = [base + step * (row >= cut) + dice.integer(0, 4) for row in range(size)]
    else:
        # Of three classes, any two may be the leaves', or else a guess could rule out the middle one.
        usual = sorted(dice.sample(names, 2), key=names.index) if len(names) > 2 else names
        y = [dice.choice(names) if dice.integer(0, 2) == 0 else usual[row >= cut] for row in range(size)]
        if len(set(y)) < len(names):
            raise Redraw
    order = list(range(size)) if options.difficulty == "easy" else dice.shuffled(range(size))
    story = f"{scene} ($x$) and {f'the {target}' if real else 'a class label'} ($y$)."
    data = Data(
        story=story if options.features == 1 else None,
        x=[[Fraction(column[row]) for column in columns] for row in order],
        y=[y[row] for row in order],
        log_table=wants_log_table(options, conventions.criterion),
    )
    _screen(data, conventions.criterion)
    return data


def _screen(data: Data, criterion: str) -> None:
    splits = [
        (merit, gap.low, feature)
        for feature in range(1, data.features + 1)
        for gap, merit in candidates(data, feature, criterion).items()
    ]
    (second, *_), (top, low, feature) = sorted(splits)[-2:]
    sides = [
        Counter(label for value, label in zip(data.column(feature), data.y, strict=True) if (value <= low) == left)
        for left in (True, False)
    ]
    sizes = [side.total() for side in sides]
    if top - second < CLEAR_LEAD or min(sizes) < 2 or all(len(side) == 1 for side in sides):
        raise Redraw
    if data.column(feature)[0] == low:
        raise Redraw  # the first number in the table would be a right threshold
    if min(value for value in data.column(feature) if value > low) > low + 2:
        raise Redraw  # a guess would too often land in the best gap
    if criterion != "squared-error":
        winners = [[name for name in side if side[name] == max(side.values())] for side in sides]
        # With equal sides, forgetting to weight them would go unnoticed.
        if sizes[0] == sizes[1] or winners[0] == winners[1] or max(map(len, winners)) > 1:
            raise Redraw


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    criterion = conventions.criterion
    merits = {each: gaps for each in range(1, data.features + 1) if (gaps := candidates(data, each, criterion))}
    if not merits:
        raise AuthorError("data.x: every point is the same, so no threshold divides them. Give two different values.")
    if len(set(data.classes())) == 1:
        raise AuthorError("data.y: every point has the same y, so there is nothing to split. Give two different ones.")
    set_the_scene(data, conventions, work)

    feature, threshold = _threshold(data, merits, criterion, work)
    goes_left = [
        _by_feature(feature, {each: given(point[each - 1]) for each in merits}) <= threshold for point in data.x
    ]
    is_tied = len(_best({(each, gap): merit for each, gaps in merits.items() for gap, merit in gaps.items()})) > 1
    if is_tied:
        work.warn("Several splits tie for the best, so each of them is marked right.")
    chosen = ["feature", "threshold"][feature is None :] if is_tied else []
    split = Split(goes_left, [work.value(condition) == 1 for condition in goes_left], chosen)
    if criterion == "squared-error":
        means_and_error(data.targets(), split, work)
    else:
        score_and_classes(data.classes(), split, conventions, work)
    work.explain(candidates_table(data, merits, conventions), under=["feature", "threshold"][feature is None :])
    if criterion == "squared-error" and data.features == 1:
        work.explain(fit_figure(data, work))


def _by_feature(feature: Expr | None, formulas: dict[int, Expr]) -> Expr:
    """The formula that goes with the student's own feature."""
    return formulas[1] if feature is None else pick(feature, {f"x{number}": each for number, each in formulas.items()})


def _best(merits: Mapping[Option, Number]) -> list[Option]:
    top = max(merits.values())
    return [option for option, merit in merits.items() if ties(merit, top)]


def _threshold(
    data: Data, merits: dict[int, dict[Gap, Number]], criterion: str, work: Work
) -> tuple[Expr | None, Expr]:
    direction, measure = MEASURES[criterion]
    best = {feature: _best(gaps) for feature, gaps in merits.items()}
    winners = _best({feature: max(gaps.values()) for feature, gaps in merits.items()})
    # A wrong way of scoring leads to its own feature and gap.
    wrong = {feature: misjudged(data, feature, criterion) for feature in merits}
    misled = {mistake: {feature: wrong[feature][mistake] for feature in merits} for mistake in wrong[winners[0]]}
    feature = None
    if data.features > 1:
        feature = work.step(
            "feature",
            any_of(*(f"x{number}" for number in winners)),
            symbol="x_j",
            prompt="Which feature gives the best split?",
            why=f"Find each feature's best threshold, then take the feature whose split has the {direction} {measure}.",
            mistakes={
                mistake: any_of(*(f"x{each}" for each in _best({each: max(gaps[each].values()) for each in gaps})))
                for mistake, gaps in misled.items()
            },
            options=[f"x{number}" for number in merits],
            variables=[f"x{number}" for number in merits],  # so that the options follow the course's symbols
            hint="Find each feature's best threshold, then compare their scores.",
        )
    # The first mistake that fits is named, and a best gap's upper end may also be the start of the worst gap.
    mistakes: dict[Mistake, Like] = {}
    edges = {number: [gap.high for gap in gaps if gap.high < max(data.column(number))] for number, gaps in best.items()}
    if edges[winners[0]]:
        mistakes[ON_THE_POINT] = _by_feature(
            feature, {number: any_of(*each) if each else NO_VALUE for number, each in edges.items()}
        )
    for mistake, gaps in misled.items():
        if (taken := {number: _best(each) for number, each in gaps.items()}) != best:
            mistakes[mistake] = _by_feature(feature, {number: any_gap(each) for number, each in taken.items()})
    return feature, work.step(
        "threshold",
        _by_feature(feature, {number: any_gap(gaps) for number, gaps in best.items()}),
        symbol="t",
        prompt=f"Find the threshold $t$ that gives the {direction} {measure}.",
        why="Sort the points, and try a threshold between each pair of consecutive values. Every threshold between "
        "the same two values gives the same split.",
        mistakes=mistakes,
        weight=2,
        chosen=["feature"] if len(winners) > 1 else [],
        hint="Sort the points by $x$, and score one threshold between each pair of consecutive values. Any threshold "
        "in the best gap is correct.",
    )


@dataclass(frozen=True, eq=False)
class Split:
    """The student's split as a condition for each point, and the key's as a truth for each."""

    goes_left: list[Expr]
    key: list[bool]
    chosen: list[str]  # the parts in which the student picks one of several best splits

    def if_divided(self, formula: Expr) -> Expr:
        """Make a formula follow through only from a threshold that divides the points."""
        left = total(self.goes_left)
        return when(left * (len(self.key) - left), formula, NO_VALUE)

    def side(self, name: str, values: Sequence[str]) -> list[str]:
        return [value for value, left in zip(values, self.key, strict=True) if left == (name == "left")]


def _leaf_hint(side: str) -> Hint:
    points = f"the points {'at or below' if side == 'left' else 'above'} your threshold"
    return Hint(f"Take {points}. A leaf predicts its majority class, or the mean of its targets.")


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
    parts = {side: [result_of(count) / sizes[side] for count in counts[side]] for side in SIDES}
    held = {side: f"The {side} leaf has {census(split.side(side, labels))}." for side in SIDES}
    base = conventions.log_base

    is_gain = conventions.criterion == "gain"
    each = [_impurity(side, parts[side], conventions, held[side], work) for side in SIDES]
    after = total(
        named(rf"\frac{{|{letter}|}}{{|S|}}", sizes[side] / len(labels)) * value
        for (side, letter), value in zip(SIDES.items(), each, strict=True)
    )
    mistakes: dict[Mistake, Like] = {UNWEIGHTED: mean(each)}
    if is_gain:
        before = work.aside(
            "entropy",
            entropy(shares(whole.values()), base),
            symbol="H(S)",
            why=f"Before the split, the whole set $S$ has {census(labels)}.",
            mistakes=entropy_mistakes(shares(whole.values()), base),
        )
        after, mistakes = before - after, {UNWEIGHTED: before - mean(each), REMAINDER: after}
    work.step(
        "score",
        after,
        symbol=r"\mathrm{Gain}" if is_gain else IMPURITIES[conventions.criterion].symbol,
        prompt=f"Compute the {MEASURES[conventions.criterion][1]} of the best split.",
        why="Weight each leaf by its fraction of the points.",
        mistakes=mistakes,
        weight=2,
        hint=Hint(),
    )
    votes = {side: argmax(dict(zip(whole, parts[side], strict=True))) for side in SIDES}
    for side, other in zip(SIDES, reversed(SIDES), strict=True):
        work.step(
            side,
            named(r"\operatorname{argmax}_c p_c", split.if_divided(votes[side])),
            symbol=rf"\hat y_{SIDES[side]}",
            prompt=f"Which class does the {side} leaf predict?",
            why=held[side],
            mistakes={SWAPPED: votes[other]},
            options=sorted(whole),
            chosen=split.chosen,
            hint=_leaf_hint(side),
        )
        if len(tied := work.values(votes[side])) > 1 and work.asks(side):
            work.warn(f"The classes {listing(tied)} tie in the {side} leaf, so each of them is marked right.")


def _impurity(side: str, parts: list[Expr], conventions: Conventions, why: str, work: Work) -> Expr:
    if measure := IMPURITIES.get(conventions.criterion):
        symbol, mistakes = f"{measure.symbol}({SIDES[side]})", measure.mistakes(parts)
        return work.aside(f"{measure.id}.{side}", measure.of(parts), symbol=symbol, why=why, mistakes=mistakes)
    formula, mistakes = entropy(parts, conventions.log_base), entropy_mistakes(parts, conventions.log_base)
    return work.aside(f"entropy.{side}", formula, symbol=f"H({SIDES[side]})", why=why, mistakes=mistakes)


def means_and_error(targets: list[Fraction], split: Split, work: Work) -> None:
    members = {"left": split.goes_left, "right": [1 - test for test in split.goes_left]}
    sums = {side: total(test * y for test, y in zip(members[side], targets, strict=True)) for side in SIDES}
    means = {side: result_of(sums[side]) / result_of(total(members[side])) for side in SIDES}
    left, right = (
        work.step(
            side,
            named(rf"\frac{{1}}{{|{letter}|}} \sum_{{i \in {letter}}} y^{{(i)}}", split.if_divided(means[side])),
            symbol=rf"\hat y_{letter}",
            prompt=f"What value does the {side} leaf predict?",
            why=f"The {side} leaf averages the targets {listing(split.side(side, list(map(maths, targets))))}.",
            mistakes={SUM_NOT_MEAN: sums[side], SWAPPED: means[other]},
            chosen=split.chosen,
            hint=_leaf_hint(side),
        )
        for (side, letter), other in zip(SIDES.items(), reversed(SIDES), strict=True)
    )
    errors = [given(y) - when(test, left, right) for y, test in zip(targets, split.goes_left, strict=True)]
    squares = total(worked(error**2) for error in errors)
    work.step(
        "score",
        named(r"\sum_i (y^{(i)} - \hat{y}^{(i)})^2", split.if_divided(squares)),
        symbol=r"\mathrm{SSE}",
        prompt="Compute the sum of squared errors of the best split, over both leaves.",
        why="Compare each target with the prediction of its own leaf.",
        mistakes={AVERAGED: squares / len(targets), ABSOLUTE: total(map(abs, errors))},
        weight=2,
        hint=Hint(),
    )


def _name(data: Data, feature: int) -> str:
    return "x" if data.features == 1 else f"x_{{{feature}}}"


def set_the_scene(data: Data, conventions: Conventions, work: Work) -> None:
    real = conventions.criterion == "squared-error"
    test = r"$x \le t$" if data.features == 1 else r"$x_j \le t$ on one feature $x_j$"
    work.say(
        data.story or f"Each training point below has a {'real-valued target' if real else 'class label'} $y$.",
        f"We fit a decision stump: a tree with the single test {test}. "
        "Points that pass the test go to the left leaf $L$, and the rest go to the right leaf $R$.",
    )
    work.say(data.table([_name(data, feature) for feature in range(1, data.features + 1)], real))
    if data.features > 1 or not work.asks("threshold"):  # otherwise the first prompt says so
        work.state("The best split has the {} {}.".format(*MEASURES[conventions.criterion]))
    work.state(f"Each leaf predicts the {'mean target' if real else 'majority class'} of its points.")
    if conventions.criterion in IMPURITIES:
        work.state(IMPURITIES[conventions.criterion].defined)
    if conventions.criterion == "gain":
        work.state(logarithms(conventions.log_base))
        if data.log_table:
            log_table(len(data.x), conventions.log_base, work)
    if not real and any(isinstance(label, Fraction) and label.denominator > 1 for label in data.y):
        work.warn('y looks like real targets but is read as classes. For targets, set criterion = "squared-error".')


def candidates_table(data: Data, merits: dict[int, dict[Gap, Number]], conventions: Conventions) -> Table:
    unit = math.log2(math.e if conventions.log_base == "e" else conventions.log_base)
    splits = [(merit, feature, gap) for feature, gaps in merits.items() for gap, merit in gaps.items()]
    shown = sorted(splits, key=lambda split: -split[0])[:MOST_LISTED]
    rows = tuple(
        (
            rf"${_name(data, feature)} \le {maths(gap.midpoint)[1:]}",
            str(sum(value <= gap.low for value in data.column(feature))),
            str(sum(value > gap.low for value in data.column(feature))),
            f"{abs(float(merit)) / (unit if conventions.criterion == 'gain' else 1.0):.3f}",
            "**best**" if ties(merit, shown[0][0]) else "",
        )
        for merit, feature, gap in sorted(shown, key=lambda split: (split[1], split[2].low))
    )
    measure = MEASURES[conventions.criterion][1]
    caption = "" if len(shown) == len(splits) else f"The best {len(shown)} of the {len(splits)} candidates."
    header = ("Test", "Points left", "Points right", measure[0].upper() + measure[1:], "")
    return Table(header, rows, "lrrrl", caption)


def fit_figure(data: Data, work: Work) -> Figure:
    points = tuple((float(x), float(y)) for x, y in zip(data.column(1), data.targets(), strict=True))
    cut, left, right = (float(work.value(earlier(name))) for name in ("threshold", "left", "right"))
    low, high = plots.around(points, []).x_range
    marks: list[Mark] = [
        Line(1, 0, -cut, "dashed", "threshold"),
        Polyline(((low, left), (cut, left)), legend="prediction"),
        Polyline(((cut, right), (high, right))),
        Points(points),
    ]
    plot = plots.around(points, marks, x_label="$x$", y_label="$y$", equal_scale=False)
    return Figure((plot,), "The points, and the tree's prediction: a horizontal line on each side of the threshold.")


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    return {"log_table": wants_log_table(options, conventions.criterion)}


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    if len(set(map(tuple, data.x))) < 3:
        raise Redraw("three different points, so that there is a choice of threshold")
    try:
        _screen(data, conventions.criterion)
    except Redraw:
        yield "a clear best split, with leaves that differ"


TOPIC = Topic(
    "Decision trees", "Splitting on a number", "Find the best threshold on a continuous attribute.", order=130
)
SYMBOLS = {"features": "x", "label": "y"}
REUSE = Reuse("Use {data}.", complete, screen)
FAMILY = Family(
    "Choosing a threshold", Data, Conventions, Options, draw, solve, topic=TOPIC, reuse=REUSE, symbols=SYMBOLS
)
