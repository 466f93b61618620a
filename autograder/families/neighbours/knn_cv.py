"""Choose k by cross-validation, with given folds or leaving one point out."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, pairwise, product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Dataset, Dice, Expr, Family, Figure, Hint, Lesson, Like, Mistake
from autograder.authoring import Point, Polyline, Redraw, Region, Reuse, Table, Topic, Undefined, Work, algorithms
from autograder.authoring import any_of, argmax, argmin, drawings, listing, literal, mean, named, plots, point_numbers
from autograder.authoring import points_table, result_of, set_of, total
from autograder.families.neighbours.shared import SHAPES, Counts, Labels, Metric, PointRows, Voting, check_classes
from autograder.families.neighbours.shared import check_room, class_plot, counts_tex, refuse_jaccard, remoteness
from autograder.families.neighbours.shared import series_order, show_points, state_distance, state_distance_ties
from autograder.families.neighbours.shared import state_vote, tie_advice

NOT_HELD_OUT = Mistake("not-held-out", "A held-out point's neighbours must come from the other folds.", occasional=True)
ACCURACY = Mistake(
    "accuracy", "That is the accuracy. The error is the fraction of points that are misclassified.", occasional=True
)
COUNT = Mistake(
    "count", "That is the number of misclassified points. Divide it by the number of points.", occasional=True
)
NOT_AVERAGED = Mistake("not-averaged", "You added the folds' errors. Take their mean.", occasional=True)
POOLED = Mistake(
    "pooled", "You pooled the points. Average the folds' errors, even though their sizes differ.", occasional=True
)
LEFT_OUT = Mistake("left-out", "For the training error, each point counts as one of its own neighbours.", True)
HIGHEST = Mistake("highest-error", "That k has the highest error. Choose the one with the lowest.")

# Every subset of the doubtful points is a valid answer, and each is stored.
MOST_DOUBTFUL = 10
# A Manhattan boundary is found box by box, on a grid through every point.
MOST_DRAWN_BY_BOXES = 30
Polygon = tuple[Point, ...]
Range = tuple[float, float]
_FOLD_HINT = "Count the misclassified points in this fold, and divide by the size of the fold."
_ERROR_HINT = "Find the fraction of each fold that is misclassified, and average these fractions."


class Data(Dataset):
    y: Labels
    k: Counts
    folds: list[Annotated[list[Annotated[int, Field(strict=True)]], Field(min_length=1)]] | None = None

    @property
    def held_out(self) -> list[list[int]]:
        return self.folds or [[row] for row in range(1, len(self.x) + 1)]

    @model_validator(mode="after")
    def _folds_share_out_the_rows(self) -> Self:
        rows, listed = range(1, len(self.x) + 1), Counter(row for fold in self.held_out for row in fold)
        for faulty, fault in (
            ([row for row in listed if row not in rows], f"is not in x, whose rows count from 1 to {len(rows)}"),
            ([row for row in rows if listed[row] > 1], "is listed twice"),
            ([row for row in rows if not listed[row]], "is in no fold"),
        ):
            if faulty:
                raise ValueError(f"folds: row {faulty[0]} {fault}. Put each row in exactly one fold")
        if len(self.held_out) < 2 or self.folds == []:
            raise ValueError("cross-validation needs at least two folds. With no `folds`, each point is one")
        if max(self.k) > (left := len(rows) - max(map(len, self.held_out))):
            raise ValueError(f"k = {max(self.k)} is more than the {left} points left when a fold is held out. Lower k")
        return self


class Options(Lesson):
    points: int | None = Field(None, ge=5, le=15)
    folds: Annotated[int, Field(ge=2, le=5)] | Literal["leave-one-out"] = 3
    k: Counts | None = None
    goal: Literal["overfit"] | None = None


def draw(dice: Dice, options: Options, conventions: Voting) -> Data:
    """Draw two classes on either side of a line, with some labels swapped so that there are errors to find."""
    refuse_jaccard(conventions)
    counts = options.k or options.sized([1, 3], [1, 3], [1, 3, 5])
    alone = options.folds == "leave-one-out"
    points = options.points or (options.sized(6, 7, 9) if alone else options.sized(6, 9, 12))
    size = points if isinstance(options.folds, str) else options.folds
    folds = [list(range(points * fold // size + 1, points * (fold + 1) // size + 1)) for fold in range(size)]
    check_room(counts, points - max(map(len, folds)))
    if options.goal and (len(counts) < 2 or 1 not in counts):
        raise AuthorError('draw: goal = "overfit" needs k = 1 and a larger k, such as k = [1, 3].')

    x = dice.sample(product(range(10), repeat=2), points)
    across, up = dice.choice([(1, 0), (0, 1), (1, 1), (1, -1)])
    order, first = sorted(x, key=lambda point: across * point[0] + up * point[1]), dice.integer(0, 1)
    swapped = dice.sample(x, 1 + points // 8)
    y = [SHAPES[((2 * order.index(point) < points) + first + (point in swapped)) % 2] for point in x]
    if min(map(y.count, SHAPES[:2])) < points // 3:
        raise Redraw
    data = Data.model_validate({"x": x, "y": y, "k": counts, "folds": None if alone else folds})
    held_out = trials(data, conventions)
    wrong = {k: missed(held_out, k) for k in counts}
    errors = {k: sum(Fraction(len(wrong[k] & set(fold)), len(fold)) for fold in folds) for k in counts}
    if any(doubtful(held_out, k) for k in counts):
        raise Redraw('no tie that changes a class (an even k needs ties = "nearest")')
    if not all(0 < len(wrong[k]) <= 2 * points // 3 for k in counts):
        raise Redraw("some errors for each k")
    if list(errors.values()).count(min(errors.values())) > 1:
        raise Redraw("one best k")
    if options.goal and errors[1] == min(errors.values()):
        raise Redraw("a larger k that beats k = 1")
    if not alone and sum(not wrong[k] & set(fold) for k in counts for fold in folds) > len(counts) * size // 3:
        raise Redraw("errors in most folds")
    tally = Counter(Fraction(len(wrong[k] & set(fold)), len(fold)) for k in counts for fold in folds)
    tally.update(Fraction(error, size) for error in errors.values())
    if min(map(len, folds)) > 2 and max(tally.values()) > max(2, 2 * tally.total() // 5):
        raise Redraw("folds whose errors differ")
    return data


@dataclass(frozen=True)
class Trial:
    """One held-out point. Rows count from 1."""

    row: int
    fold: int
    label: str
    neighbours: list[int]  # nearest first
    classes: dict[int, tuple[str, ...]]  # by k: every class that a valid tie-break gives, the key's first


def trials(data: Data, voting: Voting, hold_out: bool = True) -> list[Trial]:
    """Classify each point from the other folds or, without `hold_out`, from every point."""
    x, y, counts = data.x, data.y, data.k
    found = []
    for number, fold in enumerate(data.held_out, 1):
        training = [row for row in range(1, len(x) + 1) if row not in fold or not hold_out]
        for row in fold:
            ranked = sorted((remoteness(x[row - 1], x[other - 1], voting.distance), other) for other in training)
            labelled = [(distance, y[other - 1]) for distance, other in ranked]
            try:
                classes = {k: _classes(labelled, k, voting) for k in counts}
            except Undefined as reason:
                raise AuthorError(f"data: around point {row}, {reason}.") from None
            found.append(Trial(row, number, y[row - 1], [other for _, other in ranked[: max(counts)]], classes))
    return found


def _classes(ranked: Sequence[tuple[int, str]], k: int, voting: Voting) -> tuple[str, ...]:
    """Every class that can win the vote. Of tied points of one class, only as many are tried as there is room for."""
    last = ranked[k - 1][0]
    kept = [point for point in ranked[:k] if point[0] < last]
    room, seen = k - len(kept), Counter[str]()
    for distance, label in ranked[len(kept) :]:
        if distance > last:
            break
        seen[label] += 1
        if seen[label] <= room:
            kept.append((distance, label))
    distances, labels = zip(*kept, strict=True)
    return algorithms.winning_classes(k, distances, labels, voting.distance_ties, voting.ties == "nearest")


def missed(held_out: Sequence[Trial], k: int) -> frozenset[int]:
    """The points that the key's tie-breaks get wrong."""
    return frozenset(trial.row for trial in held_out if trial.classes[k][0] != trial.label)


def doubtful(held_out: Sequence[Trial], k: int) -> frozenset[int]:
    """The points that one valid tie-break gets right and another wrong."""
    return frozenset(trial.row for trial in held_out if len(trial.classes[k]) > 1 and trial.label in trial.classes[k])


def ask(data: Data, conventions: Voting) -> list[str]:
    errors = ["error.*"] if data.folds else [f"error.{k}" for k in data.k]
    return ["missed.*", *errors, *["best"] * (len(data.k) > 1)]


def solve(data: Data, conventions: Voting, work: Work) -> None:
    _introduce(data, conventions, work)
    held_out = trials(data, conventions)
    kept_in = trials(data, Voting(distance=conventions.distance, distance_ties="first"), hold_out=False)
    # Where a point's own vote always saves it, that mistake cannot be told from a sheet of zeros.
    leaks = {k: missed(kept_in, k) for k in data.k} if any(missed(kept_in, k) for k in data.k) else {}

    for k in _trained(data, work):
        _training_steps(k, data, conventions, work)

    errors, ranges = {}, {}
    for k in data.k:
        wrong, unsure = missed(held_out, k), doubtful(held_out, k)
        own = _missed_step(k, wrong, unsure, leaks.get(k), data, conventions, work)
        work.explain(_table_of_trials(held_out, k, bool(data.folds)), under=f"missed.{k}")
        errors[str(k)], ranges[str(k)] = _error_steps(k, own, wrong - unsure, unsure, data, work)

    is_tied = any(doubtful(held_out, k) for k in data.k)
    could_win = [k for k in errors if min(ranges[k]) <= min(map(max, ranges.values()))]
    by_tie_break = [k for k in could_win if k not in work.values(argmin(errors))]
    work.step(
        "best",
        any_of(argmin(errors), *by_tie_break),
        symbol=r"\text{best } k",
        prompt="Which value of $k$ does cross-validation select?",
        why="The cross-validation error estimates the error on new data, so we select the $k$ that minimises it.",
        mistakes={HIGHEST: argmax(errors)} if len(errors) > 1 else {},
        options=list(errors),
        chosen=[*(f"missed.{k}" for k in errors), *filter(work.asks, (f"error.{k}" for k in errors))] * is_tied,
        hint=Hint(),
    )
    if _is_sketched(data, conventions, work):
        work.manual(
            "sketch.boundary",
            "On the plot, draw the decision boundary of the 1-NN classifier trained on all the points.",
            why="Each training point claims the region that is closer to it than to any other point. The boundary is "
            "made of the edges between regions of different classes."
            + " Each edge lies on the perpendicular bisector of two points."
            * (conventions.distance == "euclidean"),
            weight=4,
            hint="For each pair of nearby points of different classes, find where the two are equally far away.",
            on_plot=True,
        )
        work.explain(decision_regions(data.x, data.y, conventions.distance), under="sketch.boundary")
    elif _has_boundary(data, conventions):
        work.explain(decision_regions(data.x, data.y, conventions.distance))


def _is_sketched(data: Data, conventions: Voting, work: Work) -> bool:
    return _has_boundary(data, conventions) and drawings.asked(work, "sketch.boundary")


def _has_boundary(data: Data, conventions: Voting) -> bool:
    is_small = conventions.distance == "manhattan" and len(data.x) <= MOST_DRAWN_BY_BOXES
    return data.features == 2 and (conventions.distance == "euclidean" or is_small)


def _trained(data: Data, work: Work) -> list[int]:
    """The values of k whose training error is asked for."""
    return [k for k in data.k if any(drawings.asked(work, f"training.{name}.{k}") for name in ("missed", "error"))]


def _for_k(letter: str, k: int, data: Data) -> str:
    """A symbol, with k as its subscript where there are several values to tell apart."""
    return f"{letter}_{{{k}}}" if len(data.k) > 1 else letter


def _training_steps(k: int, data: Data, voting: Voting, work: Work) -> None:
    classified, points = trials(data, voting, hold_out=False), len(data.x)
    wrong, unsure = missed(classified, k), doubtful(classified, k)
    valid = _valid_sets(k, wrong, unsure, voting, work)
    alone = trials(data.model_copy(update={"folds": None}), voting)
    work.prefer(k == 1 or bool(wrong), "some training errors where k is above 1")
    work.prefer(wrong != missed(alone, k), "training errors that differ from the leave-one-out errors")
    own = work.step(
        f"training.missed.{k}",
        any_of(result_of(valid[0]), *valid[1:]),
        symbol=_for_k("T", k, data),
        prompt=f"With nothing held out, which points does {k}-NN misclassify? List their indices, or write “none”.",
        why="Nothing is held out, so each point is its own nearest neighbour, at distance 0. "
        f"Let ${_for_k('T', k, data)}$ be the set of points that {k}-NN misclassifies.",
        mistakes={LEFT_OUT: missed(alone, k)},
        weight=4 if k > 1 else 1,
        hint="Classify each point as if it were a new query. Which training point is closest to it?",
    )
    if k > 1 or wrong or unsure:
        work.explain(_table_of_trials(classified, k, with_folds=False), under=f"training.missed.{k}")
    count = algorithms.overlap(own, frozenset(range(1, points + 1)))
    allowed = [Fraction(len(wrong - unsure) + more, points) for more in range(len(unsure) + 1)]
    work.step(
        f"training.error.{k}",
        any_of(named(rf"\frac{{|{_for_k('T', k, data)}|}}{{n}}", count / points), *(allowed if unsure else ())),
        symbol=_for_k(r"\mathrm{err}", k, data),
        prompt=f"Compute the training error of {k}-NN.",
        why="Divide the number of mistakes by the number of points.",
        mistakes={ACCURACY: 1 - count / points, COUNT: count},
        chosen=[f"training.missed.{k}"] if unsure else [],
        hint="Count the training points that the classifier gets wrong, and divide by the number of points.",
    )


def _valid_sets(k: int, wrong: frozenset[int], unsure: frozenset[int], voting: Voting, work: Work) -> list[Expr]:
    """Every set of misclassified points that some tie-break gives, the key's first."""
    if unsure:
        tie = f"ties decide whether {point_numbers(sorted(unsure))}"
        if len(unsure) > MOST_DOUBTFUL:
            raise AuthorError(f"data: with k = {k}, {tie} are missed, which is too many. {tie_advice(voting)}")
        work.warn(f"With k = {k}, {tie} will be missed, so several errors are right. {tie_advice(voting)}")
    subsets = (chosen for size in range(len(unsure) + 1) for chosen in combinations(sorted(unsure), size))
    return [set_of(sorted(wrong.symmetric_difference(chosen))) for chosen in subsets]


def _missed_step(
    k: int,
    wrong: frozenset[int],
    unsure: frozenset[int],
    leak: frozenset[int] | None,
    data: Data,
    voting: Voting,
    work: Work,
) -> Expr:
    valid = _valid_sets(k, wrong, unsure, voting, work)
    return work.step(
        f"missed.{k}",
        any_of(result_of(valid[0]), *valid[1:]),
        symbol=_for_k("M", k, data),
        prompt=f"Which points does {k}-NN misclassify when they are held out? List their indices, or write “none”.",
        why="Classify each point using only the points outside its fold. "
        f"Let ${_for_k('M', k, data)}$ be the set of points that {k}-NN misclassifies, over all the folds.",
        mistakes={} if leak is None else {NOT_HELD_OUT: leak},
        weight=4,
        hint="Hold out one fold at a time, and look for neighbours only in the other folds. A held-out point is never "
        "its own neighbour.",
    )


def _error_steps(
    k: int, own: Expr, sure: frozenset[int], unsure: frozenset[int], data: Data, work: Work
) -> tuple[Expr, list[Fraction]]:
    """The error for one k, which follows from the student's own set, and every value of it that the ties allow."""
    folds, errors, shares = data.held_out, [], []
    sums = {Fraction(0)}
    for number, fold in enumerate(folds, 1):
        count = algorithms.overlap(own, frozenset(fold))
        least, spare = len(sure & set(fold)), len(unsure & set(fold))
        allowed = [Fraction(least + more, len(fold)) for more in range(spare + 1)]
        sums = {so_far + share for so_far in sums for share in allowed}
        shares.append(count / len(fold) if len(fold) > 1 else count)
        cell = Cell(
            f"Errors with $k = {k}$",
            "Fold",
            str(number),
            "Error",
            instruction=f"Compute the error of {k}-NN on each held-out fold.",
            given=(("Points", ", ".join(map(str, sorted(fold)))),) if data.folds else (),
        )
        missed_here = len(work.value(own) & set(fold))
        symbol = f"E_{{{k},{number}}}" if len(data.k) > 1 else f"E_{{{number}}}"
        why = f"Fold {number} has {missed_here} of its {len(fold)} points misclassified. "
        why += f"That fraction is its error ${symbol}$" + f" with $k = {k}$" * (len(data.k) > 1) + "."
        errors.append(
            work.step(
                f"error.{k}.{number}",
                any_of(shares[-1], *(allowed if spare else ())),
                # Leaving one out, these are only ones and zeros, which the mean shows well enough.
                symbol=symbol if data.folds else "",
                prompt=f"Compute the error of {k}-NN on {'fold' if data.folds else 'point'} {number}.",
                why=why * (len(fold) > 1),
                mistakes={ACCURACY: 1 - shares[-1], **({COUNT: count} if len(fold) > 1 else {})},
                chosen=[f"missed.{k}"] if spare else [],
                hint=_FOLD_HINT,
                cell=cell if data.folds or work.asks(f"error.{k}.{number}") else None,
            )
        )
    mistakes: dict[Mistake, Like] = {ACCURACY: 1 - mean(shares), NOT_AVERAGED: total(errors)}
    if len(set(map(len, folds))) > 1:
        mistakes[POOLED] = total(len(fold) * error for fold, error in zip(folds, errors, strict=True)) / len(data.x)
    average = mean(errors) if data.folds else named(rf"\frac{{|{_for_k('M', k, data)}|}}{{n}}", mean(errors))
    formula = any_of(average, *(each / len(folds) for each in sorted(sums) if unsure))
    error = work.step(
        f"error.{k}",
        formula,
        symbol=_for_k("E", k, data),
        prompt=f"Compute the {'' if data.folds else 'leave-one-out '}cross-validation error of {k}-NN.",
        why="Average the errors on the folds." if data.folds else "Each fold is one point, so its error is 0 or 1.",
        mistakes=mistakes,
        chosen=[f"missed.{k}", *filter(work.asks, (f"error.{k}.{at + 1}" for at in range(len(folds))))]
        if unsure
        else [],
        hint=_ERROR_HINT,
    )
    return error, work.values(formula)


def _table_of_trials(classified: Sequence[Trial], k: int, with_folds: bool) -> Table:
    def cells(trial: Trial) -> tuple[str, ...]:
        nearest, classes = ", ".join(map(str, trial.neighbours[:k])), trial.classes[k]
        verdict = "**no**" if trial.label not in classes else "yes" if len(classes) == 1 else "tie"
        vote = listing(list(map(literal, classes)), "or")
        return str(trial.row), *[str(trial.fold)] * with_folds, nearest, vote, literal(trial.label), verdict

    header = ("$i$", *["Fold"] * with_folds, "Neighbours" if k > 1 else "Neighbour", "Predicted", "True", "Correct?")
    return Table(header, tuple(map(cells, classified)), "c" * len(header))


def _introduce(data: Data, conventions: Voting, work: Work) -> None:
    columns = {"class": list(map(literal, data.y))}
    if data.folds:
        fold_of = {row: number for number, fold in enumerate(data.folds, 1) for row in fold}
        columns["fold"] = [str(fold_of[row]) for row in sorted(fold_of)]
    scheme, held = (f"{len(data.folds)}-fold", "fold") if data.folds else ("leave-one-out", "point")
    is_optional = _has_boundary(data, conventions) and not _is_sketched(data, conventions, work)
    work.say(
        "We want to evaluate a $k$-nearest-neighbour classifier on the data below.",
        f"Use {scheme} cross-validation with {counts_tex(data.k)}: hold out each {held} in turn and train on the rest.",
        points_table(data.x, columns),
    )
    show_points(data.x, data.y, None, work, "Optional: sketch the 1-NN boundary for all the points." * is_optional)
    state_distance(conventions.distance, data.x, work)
    state_distance_ties(conventions, True, work)
    state_vote(data.y, data.k, conventions.ties, work)
    work.state(
        "The error on a fold is the fraction of its points that are misclassified, and the cross-validation error is "
        "the mean of the folds' errors."
        if data.folds
        else "The cross-validation error is the fraction of the points that are misclassified when held out."
    )
    if _trained(data, work):
        work.state(
            "The training error is the fraction misclassified when nothing is held out, so that a point can be its "
            "own neighbour."
        )


def decision_regions(x: PointRows, labels: Sequence[str], metric: Metric) -> Figure:
    plot = class_plot(x, labels, None)
    # The cells reach past the axes, which a narrow plot widens.
    room = max(high - low for low, high in (plot.x_range, plot.y_range))
    across, up = ((low - room, high + room) for low, high in (plot.x_range, plot.y_range))
    cells, order = Voronoi(list(map(plots.plane, x)), metric, across, up), series_order(labels)
    shades = [Region(corners, order.index(labels[index])) for index, corners in cells.cells]
    edges = [Polyline(edge, legend="boundary") for edge in cells.boundary(labels)]
    return Figure(
        (replace(plot, marks=(*shades, *plot.marks, *edges)),),
        "The plane, shaded by the class of the nearest point, with the boundary between the classes.",
        "The 1-NN decision boundary for the whole dataset.",
    )


class Voronoi:
    """The regions of a 1-NN classifier. Half-planes cut each out, since the difference of two distances is linear.

    That is so everywhere for squared Euclidean distance, and for Manhattan distance inside each box of the grid
    through the points. Where two points are equally near over a whole box, the earlier one takes it.
    """

    def __init__(self, points: Sequence[Point], metric: Metric, across: Range, up: Range) -> None:
        self._points, self._power = points, 2 if metric == "euclidean" else 1
        self._size = max(across[1] - across[0], up[1] - up[0])
        self._noise = 1e-11 * self._size**self._power
        cuts = points if metric == "manhattan" else ()
        xs, ys = sorted({*across, *(x for x, _ in cuts)}), sorted({*up, *(y for _, y in cuts)})
        self.cells = [
            cell
            for (left, right), (low, high) in product(pairwise(xs), pairwise(ys))
            for cell in self._cells_in(((left, low), (right, low), (right, high), (left, high)))
        ]

    def _distance(self, index: int, at: Point) -> float:
        x, y = self._points[index]
        return abs(at[0] - x) ** self._power + abs(at[1] - y) ** self._power

    def _cells_in(self, box: Polygon) -> Iterator[tuple[int, Polygon]]:
        corners = [[self._distance(index, corner) for corner in box] for index in range(len(self._points))]
        best = min(corners, key=sum)
        rivals = [
            index
            for index, own in enumerate(corners)
            if any(a <= b + self._noise for a, b in zip(own, best, strict=True))
        ]
        for index in rivals:
            cell = box
            for rival in rivals:
                if cell and rival != index:
                    cell = self._nearer_part(cell, index, rival)
            if len(cell) > 2:
                yield index, cell

    def _nearer_part(self, cell: Polygon, index: int, rival: int) -> Polygon:
        leads = [self._distance(rival, corner) - self._distance(index, corner) for corner in cell]
        leads = [lead if abs(lead) > self._noise else 0 for lead in leads]
        if not any(leads):
            return cell if index < rival else ()
        kept = []
        for (a, lead), (b, next_lead) in pairwise(zip((*cell, cell[0]), (*leads, leads[0]), strict=True)):
            if lead >= 0:
                kept.append(a)
            if lead * next_lead < 0:
                share = lead / (lead - next_lead)
                kept.append((a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])))
        return tuple(kept)

    def _owner(self, at: Point) -> int:
        distances = [self._distance(index, at) for index in range(len(self._points))]
        least = min(distances) + self._noise
        return next(index for index, distance in enumerate(distances) if distance <= least)

    def boundary(self, labels: Sequence[str]) -> list[tuple[Point, Point]]:
        """The edges that have one class on one side and another on the other."""
        edges: dict[tuple[float, ...], tuple[Point, Point]] = {}
        for _, cell in self.cells:
            for a, b in pairwise((*cell, cell[0])):
                if (length := math.dist(a, b)) > 1e-6 * self._size:
                    x, y, nudge = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, 1e-6 * self._size / length
                    dx, dy = (b[1] - a[1]) * nudge, (a[0] - b[0]) * nudge
                    if labels[self._owner((x + dx, y + dy))] != labels[self._owner((x - dx, y - dy))]:
                        edges.setdefault((round(x / self._size, 7), round(y / self._size, 7)), (a, b))
        return list(edges.values())


def complete(dice: Dice, data: Data, options: Options, conventions: Voting) -> dict[str, Any]:
    """Deal the rows to the folds in turn, since a file is often sorted by class."""
    points = len(data.x)
    size = points if isinstance(options.folds, str) else min(options.folds, points)
    folds = data.folds or [list(range(first, points + 1, size)) for first in range(1, size + 1)]
    usual = [k for k in options.sized([1, 3], [1, 3], [1, 3, 5]) if k <= points - max(map(len, folds))]
    return {"k": options.k or usual or [1], "folds": None if size == points else folds}


def screen(data: Data, options: Options, conventions: Voting) -> Iterator[str]:
    check_classes(data.y)
    held_out = trials(data, conventions)
    wrong = {k: missed(held_out, k) for k in data.k}
    errors = {k: sum(Fraction(len(wrong[k] & set(fold)), len(fold)) for fold in data.held_out) for k in data.k}
    if list(errors.values()).count(min(errors.values())) > 1:
        raise Redraw("one best k")
    if options.goal and errors.get(1) in (None, min(errors.values())):
        raise Redraw("a larger k that beats k = 1")
    yield from (f"some errors with k = {k}" for k in data.k if not 0 < len(wrong[k]) <= 2 * len(data.x) // 3)


TOPIC = Topic("Nearest neighbours", "Cross-validation", "Choose k by cross-validation.", order=230)
SYMBOLS = {"features": "x", "label": "y", "examples": "n"}
REUSE = Reuse("We want to evaluate a $k$-nearest-neighbour classifier on {data}.", complete, screen, drawn_on=True)
FAMILY = Family(
    "Choosing k by cross-validation", Data, Voting, Options, draw, solve, ask, topic=TOPIC, reuse=REUSE, symbols=SYMBOLS
)
