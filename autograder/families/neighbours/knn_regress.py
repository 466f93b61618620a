"""Predict a number from the targets of the k nearest neighbours."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

from pydantic import Field

from autograder.authoring import AuthorError, Dice, Exact, Expr, Family, Figure, Lesson, Like, Line, Mistake, Number
from autograder.authoring import Plot, Point, Points, Polyline, Redraw, Reuse, Topic, Work, algorithms, any_of, constant
from autograder.authoring import drawings, earlier, given, maths, mean, named, plots, points_table, result_of, tex
from autograder.authoring import total, when
from autograder.families.neighbours.shared import Counts, Queried, Search, check_clear_cut, check_room, counts_tex
from autograder.families.neighbours.shared import distance_steps, has_tie, is_clear_cut, neighbours_step
from autograder.families.neighbours.shared import query_and_counts, refuse_jaccard, remoteness, state_distance
from autograder.families.neighbours.shared import state_distance_ties

NOT_AVERAGED = Mistake("not-averaged", "You added the neighbours' targets. The prediction is their mean.")
WEIGHTED = Mistake("weighted", "You weighted by distance, but this problem uses the unweighted mean.", occasional=True)
UNWEIGHTED = Mistake("unweighted", "That is the unweighted mean. Here a nearer neighbour has more weight.")
BY_DISTANCE = Mistake(
    "weighted-by-distance", "Your weights favour the farther points. A weight should decrease as the distance grows."
)
NOT_NORMALISED = Mistake("not-normalised", "Divide the weighted sum by the sum of the weights.")
AVERAGED_X = Mistake("averaged-x", "You used the neighbours' inputs. Average their targets instead.", occasional=True)
JUMPS_AT_POINTS = Mistake("jumps-at-points", "The nearest point changes halfway between two points, not at a point.")

_PANELS_IN_A_ROW = 3
_SAMPLES = 24


class Data(Queried):
    y: list[Exact]


class Conventions(Search):
    weights: Literal["uniform", "distance"] = "uniform"


class Options(Lesson):
    points: int | None = Field(None, ge=4, le=12)
    features: int = Field(1, ge=1, le=3)
    k: Counts | None = None
    goal: Literal["on-a-point"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    refuse_jaccard(conventions)
    counts = options.k or options.sized([1, 2], [1, 2, 3], [2, 3, 4])
    points = options.points or max(options.sized(5, 6, 8), min(max(counts) + 1, 12))
    check_room(counts, points)
    if options.features == 1:
        x = [[each] for each in sorted(dice.sample(range(2 * points + 1), points))]
        parts = 2 if options.calculator and options.difficulty != "easy" else 1
        query = [Fraction(dice.integer(x[0][0] * parts, x[-1][0] * parts), parts)]
    else:
        x = [[dice.integer(0, 7) for _ in range(options.features)] for _ in range(points)]
        query = [Fraction(dice.integer(1, 6)) for _ in range(options.features)]
    if options.goal == "on-a-point":
        query = list(map(Fraction, dice.choice(x)))
    distances = [remoteness(point, query, conventions.distance) for point in x]
    if distances.count(0) != (options.goal == "on-a-point") or not is_clear_cut(distances, counts):
        raise Redraw
    if len(set(map(tuple, x))) < points:
        raise Redraw
    return Data.model_validate({"x": x, "y": dice.sample(range(1, 13), points), "query": query, "k": counts})


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["*"] if data.features > 1 and len(data.x) <= 10 else ["neighbours.*", "predict.*"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _introduce(data, conventions, work)
    weighted, y = conventions.weights == "distance", given(data.y)
    distances = distance_steps(data, conventions.distance, work, as_weights=weighted)
    weighting = (distances, -1) if weighted else ()
    # A student may write each weight down to three decimals, so the weights are a step that can be rounded.
    weights = work.aside("weights", [when(distance > 0, distance**-1, 0) for distance in distances])
    for k in data.k:
        neighbours = neighbours_step(k, distances, data, conventions, work)
        means = [algorithms.average(each, y, *weighting) for each in neighbours]
        rows = sorted(int(row) - 1 for row in work.value(neighbours[0]))
        on_a_point = any(data.x[row] == data.query for row in rows)

        valid = work.values(means[-1])
        if k > 1 and weighted and not on_a_point:
            means.append(algorithms.average(neighbours[0], y, weights, 1))

        mistakes: dict[Mistake, Like] = {}
        if k > 1 and weighted:
            mistakes[UNWEIGHTED] = algorithms.average(neighbours[0], y)
            if not on_a_point:
                mistakes[BY_DISTANCE] = algorithms.average(neighbours[0], y, distances, 1)
                mistakes[NOT_NORMALISED] = total(given(data.y[row]) / distances[row] for row in rows)
        elif k > 1:
            mistakes = {NOT_AVERAGED: k * means[0], WEIGHTED: algorithms.average(neighbours[0], y, distances, -1)}
        if data.features == 1:
            mistakes[AVERAGED_X] = algorithms.average(neighbours[0], [point[0] for point in data.x], *weighting)

        formula, why = _in_symbols(rows, means[0], weighted, on_a_point)
        work.step(
            f"predict.{k}",
            any_of(formula, *means[1:]),
            symbol=rf"\hat{{y}}_{{{k}}}",
            prompt=f"Compute the {'weighted ' * (weighted and k > 1)}{k}-NN prediction at the query.",
            why=why,
            mistakes=mistakes,
            weight=2 if k > 1 else 1,
            chosen=[f"neighbours.{k}"] if len(neighbours) > 1 else [],
            hint=_prediction_hint(k, weighted),
        )
        if work.value(constant(min(valid)) < max(valid)) and work.asks(f"predict.{k}"):
            work.warn(
                f"With k = {k} points tie for the last place, so several predictions are right. "
                'For one answer, move the query or set distance_ties = "first" under [conventions].'
            )
    drawn, sketched = _drawn(data, conventions, work), _sketched(data, work)
    for k in drawn:
        _draw_curve(k, data, work)
    if data.features == 1:
        predictions = {k: work.value(earlier(f"predict.{k}")) for k in data.k}
        for k in sketched:
            _sketch_curve(k, data, predictions[k], weighted and k > 1, work)
        rest = {k: prediction for k, prediction in predictions.items() if k not in (*drawn, *sketched)}
        work.explain(*(regression_curves(data, rest, weighted, is_captioned=True) if rest else ()))


def _sketched(data: Data, work: Work) -> list[int]:
    """The values of k whose curve is sketched for a person to mark."""
    return [k for k in data.k if data.features == 1 and drawings.asked(work, f"sketch.curve.{k}")]


def _check_one_curve(data: Data) -> None:
    if len({row[0] for row in data.x}) < len(data.x):
        raise AuthorError("data.x: two points share a position, so there is no one curve to draw. Move one of them.")


def _sketch_curve(k: int, data: Data, prediction: Number, weighted: bool, work: Work) -> None:
    _check_one_curve(data)
    shape = (
        "The curve passes through every training point, since a point's weight grows without limit as the query "
        "approaches it. Far from the data the weights become nearly equal, so the curve tends to the mean target of "
        f"the {k} outermost points."
        if weighted
        else "The prediction is constant as long as the neighbours stay the same, so the curve is a step function."
    )
    work.manual(
        f"sketch.curve.{k}",
        f"On the plot for $k = {k}$, sketch the {'weighted ' * weighted}{k}-NN prediction as a function of $x_1$.",
        why=f"{shape} It can jump only where the set of neighbours changes.",
        weight=2,
        hint="Work out the prediction at each training point, between the points, and far to the left and right.",
        on_plot=True,
    )
    work.explain(*regression_curves(data, {k: prediction}, weighted), under=f"sketch.curve.{k}")


def _drawn(data: Data, conventions: Conventions, work: Work) -> list[int]:
    """The values of k whose curve is asked for. Weights bend it, so that it is no step curve."""
    flat = [k for k in data.k if data.features == 1 and (k == 1 or conventions.weights == "uniform")]
    return [k for k in flat if drawings.asked(work, f"draw.curve.{k}")]


def _draw_curve(k: int, data: Data, work: Work) -> None:
    x, y = zip(*sorted((row[0], target) for row, target in zip(data.x, data.y, strict=True)), strict=True)
    _check_one_curve(data)
    jumps = [(first + next_one) / 2 for first, next_one in zip(x, x[k:], strict=False)]

    def means(values: Sequence[Fraction]) -> list[Expr]:
        return [mean(list(map(given, values[at : at + k]))) for at in range(len(x) - k + 1)]

    curves = [drawings.curve(jumps, means(y))]
    if work.asks(f"predict.{k}") and data.query[0] not in jumps:
        own = means(y)
        own[sum(jump < data.query[0] for jump in jumps)] = earlier(f"predict.{k}")
        curves.append(drawings.curve(jumps, own))
    mistakes = {AVERAGED_X: drawings.curve(jumps, means(x))}
    if k == 1:
        mistakes[JUMPS_AT_POINTS] = any_of(drawings.curve(x[1:], y), drawings.curve(x[:-1], y))
        why = "The prediction is the target of the nearest point, so the curve jumps halfway between adjacent points."
    else:
        mistakes[NOT_AVERAGED] = drawings.curve(jumps, [k * each for each in means(y)])
        why = (
            f"The height of each step is the mean target of {k} consecutive points. Moving right, the curve jumps "
            "halfway between the point that leaves the set of neighbours and the point that joins it."
        )
    drawings.steps(
        work,
        f"draw.curve.{k}",
        any_of(*curves),
        replace(_target_plot(data), title=f"$k = {k}$"),
        prompt=f"Draw the {k}-NN prediction as a function of $x_1$.",
        why=why,
        mistakes=mistakes,
        weight=2,
        variables=["x1"],
        hint="Move the query from left to right. The prediction stays the same until the set of neighbours changes.",
    )


def _in_symbols(rows: Sequence[int], average: Expr, weighted: bool, on_a_point: bool) -> tuple[Expr, str]:
    """The prediction as the solution writes it, and its reason. `rows` are the key's neighbours, counted from 0."""
    k = len(rows)
    over = rf"\sum_{{i \in N_{{{k}}}}}"
    if k == 1:
        return named(f"y^{{({rows[0] + 1})}}", average), "The prediction is the target of the nearest point."
    if not weighted:
        return named(rf"\frac{{1}}{{{k}}} {over} y^{{(i)}}", average), f"Average the targets of the {k} neighbours."
    if on_a_point:
        return result_of(average), "The query coincides with a training point, so only targets at distance 0 count."
    why = "Weight each neighbour's target by $1/d_i$, and divide by the sum of the weights."
    return named(rf"\frac{{{over} y^{{(i)}} / d_i}}{{{over} 1 / d_i}}", average), why


def _prediction_hint(k: int, weighted: bool) -> str:
    if k == 1:
        return "Find the nearest training point, and look up its target."
    if weighted:
        return "Weight each neighbour's target by $1/d_i$, add the results, and divide by the sum of the weights."
    return "Find the $k$ nearest training points, and average their targets."


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    query = rf"\mathbf{{q}} = {tex.point(data.query)}" if data.features > 1 else f"x_1 = {tex.point(data.query)}"
    sketched = _sketched(data, work)
    # A part that is drawn brings its own grid.
    is_optional = data.features == 1 and not sketched and not _drawn(data, conventions, work)
    work.say(
        "Consider $k$-nearest-neighbour regression with the training set below.",
        f"We want to predict $y$ at the query point ${query}$ using {counts_tex(data.k)}.",
        points_table(data.x, {"$y$": list(map(maths, data.y))}),
    )
    if is_optional or sketched:
        *grids, last = target_scatters(data, sketched or data.k)
        work.say(*grids, replace(last, caption="Optional: sketch the prediction as a function of $x_1$." * is_optional))
    state_distance(conventions.distance, [*data.x, data.query], work)
    state_distance_ties(conventions, has_tie(data, conventions.distance), work)
    if conventions.weights == "uniform":
        work.state("The prediction is the unweighted mean of the neighbours' targets.")
        return
    work.state("The prediction is the weighted mean of the neighbours' targets, with weight $1/d$ at distance $d$.")
    if sketched or data.query in data.x:
        work.state("If any neighbours are at distance 0, they share all the weight equally.")


def _target_plot(data: Data) -> Plot:
    points = [(row[0], target) for row, target in zip(data.x, data.y, strict=True)]
    marks = [Points(tuple(map(plots.plane, points)), labels=tuple(str(row + 1) for row in range(len(points))))]
    return plots.around([*points, (data.query[0], data.y[0])], marks, y_label="$y$", equal_scale=False)


def _in_rows(panels: Sequence[Plot], alt: str) -> list[Figure]:
    across = 2 if len(panels) == 4 else _PANELS_IN_A_ROW
    return [Figure(tuple(panels[at : at + across]), alt) for at in range(0, len(panels), across)]


def target_scatters(data: Data, counts: Sequence[int]) -> list[Figure]:
    """A grid to sketch on for each k."""
    plot = _target_plot(data)
    query = Line(1, 0, -float(data.query[0]), "dotted", "query")
    alt = "A scatter plot of the training points for each k, with a dotted line at the query."
    return _in_rows([replace(plot, marks=(*plot.marks, query), title=f"$k = {k}$") for k in counts], alt)


def regression_curve(points: Sequence[Point], k: int, weighted: bool, ends: tuple[float, float]) -> list[Point]:
    """The prediction along a line. The neighbours are k points in a row, which slide when the next is as near."""
    ordered = sorted(points, key=lambda point: point[0])
    cuts = [ends[0], *((a[0] + b[0]) / 2 for a, b in zip(ordered, ordered[k:], strict=False)), ends[1]]
    curve = []
    for start in range(len(ordered) - k + 1):
        window, low, high = ordered[start : start + k], cuts[start], cuts[start + 1]
        stops = {low, high}
        if weighted and k > 1:
            stops |= {low + (high - low) * step / _SAMPLES for step in range(1, _SAMPLES)}
            stops |= {x for x, _ in window if low < x < high}
        for at in sorted(stops):
            weights = [1 / max(abs(at - x), 1e-12 * (ends[1] - ends[0])) if weighted else 1 for x, _ in window]
            curve.append((at, sum(weight * y for weight, (_, y) in zip(weights, window, strict=True)) / sum(weights)))
    return curve


def regression_curves(
    data: Data, predictions: Mapping[int, Number], weighted: bool, is_captioned: bool = False
) -> list[Figure]:
    plot, points = _target_plot(data), [(float(row[0]), float(each)) for row, each in zip(data.x, data.y, strict=True)]
    panels = []
    for k, prediction in predictions.items():
        curve = Polyline(tuple(regression_curve(points, k, weighted, plot.x_range)))
        query = Points((plots.plane((data.query[0], prediction)),), legend="prediction", style="query")
        panels.append(replace(plot, marks=(*plot.marks, curve, query), title=f"$k = {k}$"))
    shape = "bends towards each training point" if weighted and max(predictions) > 1 else "is flat"
    alt = f"The prediction at every x, for each k. It {shape}, and can jump where the neighbours change."
    *figures, last = _in_rows(panels, alt)
    caption = "The weighted prediction passes through each training point, and can jump where the neighbours change."
    return [*figures, replace(last, caption=caption * (is_captioned and weighted and max(predictions) > 1))]


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    added = query_and_counts(dice, data, conventions.distance, options.k, options.sized([1, 2], [1, 2, 3], [2, 3, 4]))
    return added | ({"query": dice.choice(data.x)} if options.goal else {})


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    if 0 in check_clear_cut(data, conventions) and not options.goal:
        yield "a query that is not one of the points"


TOPIC = Topic(
    "Nearest neighbours", "k-NN regression", "Predict a target by averaging the nearest neighbours.", order=220
)
SYMBOLS = {"features": "x", "label": "y"}
REUSE = Reuse("Consider $k$-nearest-neighbour regression on {data}.", complete, screen, drawn_on=True)
FAMILY = Family(
    "Regression by nearest neighbours",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    reuse=REUSE,
    symbols=SYMBOLS,
)
