"""Predict a number from the targets of the k nearest neighbours."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from pydantic import Field

from autograder.core.formula.arithmetic import FAST
from autograder.core.formula.build import any_of, given, named, total, when
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.problem.model import Mistake
from autograder.families.neighbours import search
from autograder.families.neighbours.drawings import regression_curves, target_scatters
from autograder.families.points import maths, point_tex, points_table
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Family, Lesson, Redraw
from autograder.solver.work import Work

NOT_AVERAGED = Mistake("not-averaged", "You added the neighbours' targets. The prediction is their mean.")
WEIGHTED = Mistake("weighted", "You weighted by distance, but here every neighbour counts the same.", occasional=True)
UNWEIGHTED = Mistake("unweighted", "That is the plain mean. Here a nearer neighbour counts for more.")
BY_DISTANCE = Mistake(
    "weighted-by-distance", "Your weights favour the farther points. They should shrink with distance."
)
NOT_NORMALISED = Mistake("not-normalised", "Divide the weighted sum by the sum of the weights.")
AVERAGED_X = Mistake("averaged-x", "You used the neighbours' positions. Predict from their targets.", occasional=True)


class Data(search.Queried):
    y: list[Exact]


class Conventions(search.Search):
    weights: Literal["uniform", "distance"] = "uniform"


class Options(Lesson):
    points: int | None = Field(None, ge=4, le=12)
    features: int = Field(1, ge=1, le=3)
    k: search.Counts | None = None
    goal: Literal["on-a-point"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    counts = options.k or options.sized([1, 2], [1, 2, 3], [2, 3, 4])
    points = options.points or max(options.sized(5, 6, 8), min(max(counts) + 1, 12))
    search.check_room(counts, points)
    if options.features == 1:
        x = [[each] for each in sorted(dice.sample(range(2 * points + 1), points))]
        parts = 2 if options.calculator and options.difficulty != "easy" else 1
        query = [Fraction(dice.integer(x[0][0] * parts, x[-1][0] * parts), parts)]
    else:
        x = [[dice.integer(0, 7) for _ in range(options.features)] for _ in range(points)]
        query = [Fraction(dice.integer(1, 6)) for _ in range(options.features)]
    if options.goal == "on-a-point":
        query = list(map(Fraction, dice.choice(x)))
    distances = [search.remoteness(point, query, conventions.distance) for point in x]
    if distances.count(0) != (options.goal == "on-a-point") or not search.is_clear_cut(distances, counts):
        raise Redraw
    if len(set(map(tuple, x))) < points:
        raise Redraw
    return Data.model_validate({"x": x, "y": dice.sample(range(1, 13), points), "query": query, "k": counts})


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["*"] if data.features > 1 and len(data.x) <= 10 else ["neighbours.*", "predict.*"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _introduce(data, conventions, work)
    weighted, y = conventions.weights == "distance", given(data.y)
    distances = search.distance_steps(data, conventions.distance, work, as_weights=weighted)
    weighting = (distances, -1) if weighted else ()
    # A student may write each weight down to three decimals, so the weights are a step that can be rounded.
    weights = work.aside("weights", [when(distance > 0, distance**-1, 0) for distance in distances])
    for k in data.k:
        neighbours = search.neighbours_step(k, distances, data, conventions, work)
        means = [call("average", each, y, *weighting) for each in neighbours]
        rows = sorted(int(row) - 1 for row in work.value(neighbours[0]))
        on_a_point = any(data.x[row] == data.query for row in rows)

        valid = work.values(means[-1])
        if k > 1 and weighted and not on_a_point:
            means.append(call("average", neighbours[0], y, weights, 1))

        mistakes: dict[Mistake, Like] = {}
        if k > 1 and weighted:
            mistakes[UNWEIGHTED] = call("average", neighbours[0], y)
            if not on_a_point:
                mistakes[BY_DISTANCE] = call("average", neighbours[0], y, distances, 1)
                mistakes[NOT_NORMALISED] = total(given(data.y[row]) / distances[row] for row in rows)
        elif k > 1:
            mistakes = {NOT_AVERAGED: k * means[0], WEIGHTED: call("average", neighbours[0], y, distances, -1)}
        if data.features == 1:
            mistakes[AVERAGED_X] = call("average", neighbours[0], [point[0] for point in data.x], *weighting)

        formula, why = _in_symbols(k, means[0], weighted, on_a_point)
        work.step(
            f"predict.{k}",
            any_of(formula, *means[1:]),
            symbol=rf"\hat{{y}}_{{{k}}}",
            prompt=f"The prediction at the query with $k = {k}$",
            why=why,
            mistakes=mistakes,
            weight=2 if k > 1 else 1,
        )
        if FAST.compare(min(valid), max(valid)) and work.asks(f"predict.{k}"):
            work.warn(
                f"With k = {k} points tie for the last place, so several predictions are right. "
                'For one answer, move the query or set distance_ties = "first" under [conventions].'
            )
    if data.features == 1:
        predictions = {k: work.valid[f"predict.{k}"][0] for k in data.k}
        work.explain(*regression_curves(data, data.y, predictions, weighted))


def _in_symbols(k: int, mean: Expr, weighted: bool, on_a_point: bool) -> tuple[Expr, str]:
    over = rf"\sum_{{i \in N_{{{k}}}}}"
    if k == 1:
        return named(r"\text{the target of the nearest point}", mean), "One neighbour gives its own target."
    if not weighted:
        return named(rf"\frac{{1}}{{{k}}} {over} y^{{(i)}}", mean), "Every neighbour counts the same."
    if on_a_point:
        why = "The query lies on a training point, whose weight outgrows all the others."
        return named(r"\text{the mean target at distance } 0", mean), why
    why = "Nearer points weigh more, and dividing by the total weight keeps the result among their targets."
    return named(rf"\frac{{{over} y^{{(i)}} / d_i}}{{{over} 1 / d_i}}", mean), why


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    work.say(
        "Predict the target of a new point from its nearest neighbours in the data below.",
        f"The query is $q = {point_tex(data.query)}$. Use {search.counts_tex(data.k)}."
        + " For each $k$, sketch the prediction at every $x_1$ on its plot; the sketch is not marked."
        * (data.features == 1),
        points_table(data.x, {"$y$": list(map(maths, data.y))}),
    )
    if data.features == 1:
        work.say(*target_scatters(data, data.y))
    search.state_search(conventions, data.features, work)
    work.state(
        "The prediction is the plain mean of the neighbours' targets."
        if conventions.weights == "uniform"
        else "The prediction is the mean of the neighbours' targets, weighted by $1/d$ for a distance $d$. "
        "Neighbours at distance 0 share all the weight."
    )


FAMILY = Family("Regression by nearest neighbours", Data, Conventions, Options, draw, solve, ask)
