"""Classify a point by the vote of its k nearest neighbours."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, Literal

from pydantic import Field

from autograder.authoring import AuthorError, Circle, Dice, Expr, Family, Figure, Lesson, Mark, Polyline, Redraw, Reuse
from autograder.authoring import Topic, Work, algorithms, any_of, given, listing, literal, plots, points_table, tex
from autograder.families.neighbours.shared import SHAPES, Counts, Labels, Metric, Queried, Voting, check_classes
from autograder.families.neighbours.shared import check_clear_cut, check_room, class_plot, counts_tex, distance_steps
from autograder.families.neighbours.shared import has_tie, is_clear_cut, neighbours_step, query_and_counts, remoteness
from autograder.families.neighbours.shared import show_points, state_distance, state_distance_ties, state_vote
from autograder.families.neighbours.shared import tie_advice


FAIR_CLASS = 3  # points
_STROKES: tuple[Literal["solid", "dashed", "dotted"], ...] = ("solid", "dashed", "dotted")


class Data(Queried):
    y: Labels


class Options(Lesson):
    points: int | None = Field(None, ge=4, le=15)
    classes: int | None = Field(None, ge=2, le=4)
    k: Counts | None = None
    goal: Literal["flip", "tied-vote"] | None = None


def draw(dice: Dice, options: Options, conventions: Voting) -> Data:
    """Draw points round a query. Labels are dealt to the places in the ranking first, since they decide the votes."""
    counts = options.k or _usual_counts(options)
    points = options.points or max(options.sized(5, 7, 9), min(max(counts) + 1, 15))
    check_room(counts, points)
    if options.goal == "tied-vote" and conventions.ties == "any":
        raise AuthorError('draw: goal = "tied-vote" needs a rule to apply. Set ties = "nearest" under [conventions].')
    if options.goal == "flip" and len(counts) < 2:
        raise AuthorError('draw: goal = "flip" needs two values of k, such as k = [3, 5].')

    classes = SHAPES[: options.classes or options.sized(2, 2, 3)]
    dealt = [*classes] * _smallest_class(points, len(classes), max(counts))
    labels = dice.shuffled([*dealt, *(dice.choice(classes) for _ in range(points - len(dealt)))])
    tallies = [Counter(labels[:k]).most_common(2) for k in counts]
    tied = any(len(tally) > 1 and tally[0][1] == tally[1][1] for tally in tallies)
    if max(counts) > 1 and all(len(tally) == 1 for tally in tallies):
        raise Redraw("neighbours that disagree")
    if options.goal == "flip" and any(a[0][0] == b[0][0] for a, b in pairwise(tallies)):
        raise Redraw("a class that changes from each k to the next")
    if options.goal == "tied-vote" and not tied:
        raise Redraw("a tied vote")
    if tied and conventions.ties == "any":
        raise Redraw("no tied vote")

    query, around = _query_and_places(dice, options, conventions.distance)
    x = sorted(dice.sample(around, points), key=lambda point: remoteness(point, query, conventions.distance))
    distances = [remoteness(point, query, conventions.distance) for point in x]
    if not is_clear_cut(distances, [*counts, 1, 2] if tied else counts):
        raise Redraw
    if conventions.distance == "jaccard" and max(Counter(distances).values()) > 1 + points // 5:
        raise Redraw("distances that seldom repeat")
    rows = dice.shuffled(range(points))
    return Data.model_validate(
        {"x": [x[i] for i in rows], "y": [labels[i] for i in rows], "query": list(query), "k": counts}
    )


def _query_and_places(dice: Dice, options: Options, metric: Metric) -> tuple[tuple[int, ...], list[tuple[int, ...]]]:
    """A query, and the places where a training point may be."""
    if metric == "jaccard":
        bits = [point for point in product((0, 1), repeat=options.sized(6, 7, 8)) if 2 <= sum(point) < len(point) - 1]
        query = dice.choice([point for point in bits if sum(point) > 2])
        return query, [point for point in bits if point != query]
    x, y = dice.integer(4, 7), dice.integer(4, 7)
    return (x, y), [(x + a, y + b) for a, b in product(range(-4, 5), repeat=2) if a or b]


def _usual_counts(options: Options) -> list[int]:
    return {"flip": [3, 5], "tied-vote": [3, 4], None: options.sized([1, 3], [3, 5], [1, 3, 5])}[options.goal]


def _smallest_class(points: int, classes: int, k: int) -> int:
    """The fewest points for a class. A tiny one can hardly win, which gives the answer away; but one must win."""
    for size in range(min(FAIR_CLASS, points // classes), 1, -1):
        votes = min(k, points - size * (classes - 1))
        if k - votes <= (classes - 1) * (votes - 1):
            return size
    return 1


def ask(data: Data, conventions: Voting) -> list[str]:
    return ["*"] if len(data.x) <= 10 else ["neighbours.*", "predict.*"]


def solve(data: Data, conventions: Voting, work: Work) -> None:
    work.say(
        "Consider a $k$-nearest-neighbour classifier with the training set below.",
        rf"We want to classify the query point $\mathbf{{q}} = {tex.point(data.query)}$ using {counts_tex(data.k)}.",
        points_table(data.x, {"class": list(map(literal, data.y))}),
    )
    show_points(data.x, data.y, data.query, work)
    state_distance(conventions.distance, [*data.x, data.query], work)
    state_distance_ties(conventions, conventions.ties == "nearest" or has_tie(data, conventions.distance), work)
    state_vote(data.y, data.k, conventions.ties, work)
    distances = distance_steps(data, conventions.distance, work)
    tie_break = (distances, conventions.distance_ties) if conventions.ties == "nearest" else ()
    for k in data.k:
        neighbours = neighbours_step(k, distances, data, conventions, work)
        votes = [algorithms.vote(each, given(data.y), *tie_break) for each in neighbours]
        winner = any_of(*votes)
        work.step(
            f"predict.{k}",
            winner,
            symbol=rf"\hat{{y}}_{{{k}}}",
            prompt=f"Which class does {k}-NN predict for the query?",
            why=_count_of_votes(neighbours[0], data, conventions, work),
            options=sorted(set(data.y)),
            chosen=[f"neighbours.{k}"] if len(neighbours) > 1 else [],
            hint="Look up the class of each of the $k$ nearest neighbours, and count the votes.",
        )
        if len(winners := work.values(winner)) > 1 and work.asks(f"predict.{k}"):
            work.warn(f"With k = {k} a tie makes the classes {listing(winners)} right. {tie_advice(conventions)}")
    if data.features == 2 and conventions.distance != "jaccard":
        work.explain(neighbourhoods(data, conventions.distance))


def _count_of_votes(neighbours: Expr, data: Data, conventions: Voting, work: Work) -> str:
    votes = Counter(data.y[int(row) - 1] for row in sorted(work.value(neighbours))).most_common()
    if len(votes) == 1:
        voters = "The nearest neighbour has" if votes[0][1] == 1 else "All the neighbours have"
        return f"{voters} class {literal(votes[0][0])}."
    said = f"The votes are {listing([f'{count} for class {literal(label)}' for label, count in votes])}."
    if votes[0][1] > votes[1][1]:
        return said
    if conventions.ties == "any":
        return f"{said} This is a tie, so any of the tied classes is correct."
    return f"{said} This is a tie, so we choose the tied class that has the nearest point."


def neighbourhoods(data: Data, metric: Metric) -> Figure:
    """A ring for each k, halfway between the last neighbour and the next point."""
    ranked = sorted(float(remoteness(point, data.query, metric)) for point in data.x)
    distances = [math.sqrt(each) if metric == "euclidean" else each for each in ranked]
    distances.append(distances[-1] * 1.2)
    (x, y), plot = plots.plane(data.query), class_plot(data.x, data.y, data.query)
    rings: list[Mark] = []
    reach = 0.0
    for index, k in enumerate(sorted(data.k)):
        reach, stroke, legend = (distances[k - 1] + distances[k]) / 2, _STROKES[index % 3], f"$k = {k}$"
        diamond = ((x + reach, y), (x, y + reach), (x - reach, y), (x, y - reach), (x + reach, y))
        rings.append(
            Circle((x, y), reach, stroke, legend) if metric == "euclidean" else Polyline(diamond, stroke, legend)
        )
    alt = "The training points, with a ring around the query that encloses its k nearest neighbours, for each k."
    corners = [(x - reach, y - reach), (x + reach, y + reach)]  # of the last ring, which is the widest
    return Figure((plots.around([*data.x, *corners], [*plot.marks, *rings]),), alt)


def complete(dice: Dice, data: Data, options: Options, conventions: Voting) -> dict[str, Any]:
    return query_and_counts(dice, data, conventions.distance, options.k, _usual_counts(options))


def screen(data: Data, options: Options, conventions: Voting) -> Iterator[str]:
    check_classes(data.y)
    distances = check_clear_cut(data, conventions)
    ranked = [label for _, label in sorted(zip(distances, data.y, strict=True))]
    tallies = [Counter(ranked[:k]).most_common(2) for k in data.k]
    if options.goal == "flip" and any(a[0][0] == b[0][0] for a, b in pairwise(tallies)):
        raise Redraw("a class that changes from each k to the next")
    if options.goal == "tied-vote" and not any(len(each) > 1 and each[0][1] == each[1][1] for each in tallies):
        raise Redraw("a tied vote")
    if 0 in distances:
        yield "a query that is not one of the points"
    if max(data.k) > 1 and all(len(tally) == 1 for tally in tallies):
        yield "neighbours that disagree"


TOPIC = Topic(
    "Nearest neighbours", "k-NN classification", "Classify a point by a vote of its nearest neighbours.", order=210
)
SYMBOLS = {"features": "x", "label": "y"}
REUSE = Reuse("Consider a $k$-nearest-neighbour classifier trained on {data}.", complete, screen)
FAMILY = Family(
    "Classifying by nearest neighbours",
    Data,
    Voting,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    reuse=REUSE,
    symbols=SYMBOLS,
)
