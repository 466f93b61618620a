"""Classify every point from a table of pairwise distances, and measure the leave-one-out or training error."""

import math
from fractions import Fraction
from itertools import combinations, product
from typing import Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Dice, Expr, Family, Fields, Lesson, Mistake, Redraw, Roles, Rows
from autograder.authoring import Table, Topic, Work, algorithms, decimal_text, given, listing, literal, maths
from autograder.authoring import point_numbers, ratio, result_of, total, when
from autograder.families.neighbours.shared import FARTHEST, Counts, Labels, check_room, counts_tex, is_clear_cut
from autograder.families.neighbours.shared import state_vote

NOT_HELD_OUT = Mistake("not-held-out", "A point that is left out cannot be its own neighbour.")
LEFT_OUT = Mistake("left-out", "For the training error, each point counts as its own nearest neighbour.")
ACCURACY = Mistake("accuracy", "That is the accuracy. The error is the fraction that is misclassified.", True)
COUNT = Mistake("count", "That is the number of misclassified points. Divide it by the number of points.", True)


class Data(Fields):
    distances: Rows
    y: Labels
    k: Counts

    @model_validator(mode="after")
    def _is_a_table_of_distances(self) -> Self:
        table, points = self.distances, len(self.y)
        if points < 2 or (len(table), len(table[0])) != (points, points):
            raise ValueError(f"distances needs a row and a column for each label in y ({points}), and at least two")
        for row in range(points):
            if table[row][row] != 0:
                raise ValueError(f"distances: the distance from point {row + 1} to itself must be 0")
        for a, b in combinations(range(points), 2):
            if table[a][b] != table[b][a]:
                raise ValueError(f"distances: row {a + 1}, column {b + 1} differs from row {b + 1}, column {a + 1}")
            if table[a][b] < 0:
                raise ValueError(f"distances: the distance between points {a + 1} and {b + 1} is negative")
        return self


class Conventions(Fields):
    evaluation: Literal["leave-one-out", "training"] = "leave-one-out"


class Options(Lesson):
    points: int | None = Field(None, ge=5, le=10)
    k: Counts | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Measure hidden points in a plane, whose classes lie left and right but for a swapped label or two."""
    counts = options.k or [3]
    points = options.points or max(options.sized(6, 8, 9), min(max(counts) + 2, 10))
    check_room(counts, points - (conventions.evaluation == "leave-one-out"))
    x = dice.sample(product(range(10), repeat=2), points)
    first, swapped = dice.integer(0, 1), dice.sample(x, dice.integer(1, 2))
    y = ["AB"[((2 * sorted(x).index(point) < points) + first + (point in swapped)) % 2] for point in x]
    distances = [[Fraction(round(10 * math.dist(a, b)), 10) for b in x] for a in x]
    data = Data.model_validate({"distances": distances, "y": y, "k": counts})
    if min(map(y.count, "AB")) < max(2, (points - 1) // 2) or _has_tie(data, conventions):
        raise Redraw
    return data


def _ranks(data: Data, row: int, held_out: bool) -> list[Fraction]:
    """A row of the table in which the point itself comes last if it is held out, and otherwise first."""
    own = max(data.distances[row]) + 1 if held_out else Fraction(-1)
    return [own if other == row else distance for other, distance in enumerate(data.distances[row])]


def _has_tie(data: Data, conventions: Conventions) -> bool:
    held_out = conventions.evaluation == "leave-one-out"
    return not all(is_clear_cut(_ranks(data, row, held_out), data.k) for row in range(len(data.y)))


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    held_out, points = conventions.evaluation == "leave-one-out", len(data.y)
    if max(data.k) > points - held_out:
        raise AuthorError(f"data: k = {max(data.k)} is more than the {points - held_out} points to search. Lower k.")
    _introduce(data, conventions, work)
    for k in data.k:
        predictions = [_classify(row, k, data, held_out, work) for row in range(points)]
        missed = [row + 1 for row in range(points) if work.value(predictions[row]) != data.y[row]]
        count = total(when(each == label, 0, 1) for each, label in zip(predictions, data.y, strict=True))
        wrong = point_numbers(missed) if missed else "none"
        work.step(
            f"error.{k}",
            ratio(result_of(count), points),
            symbol=f"E_{{{k}}}",
            prompt=f"Compute the {conventions.evaluation} error rate of {k}-NN.",
            why=f"Of the {points} points, {k}-NN misclassifies {wrong}.",
            mistakes={ACCURACY: 1 - count / points, COUNT: count},
            weight=2,
            hint="Compare each predicted class with the true class, and find the fraction that differ.",
        )
        is_trivial = k == 1 and not held_out
        work.prefer(is_trivial or 0 < len(missed) <= 2 * points // 3, "some errors for each k")


def _classify(row: int, k: int, data: Data, held_out: bool, work: Work) -> Expr:
    """Ask for one point's neighbours and their vote."""
    point, ranks = row + 1, _ranks(data, row, held_out)
    nearest = sorted(range(len(ranks)), key=ranks.__getitem__)[:k]
    farthest = [1 if other == row else -distance for other, distance in enumerate(data.distances[row])]
    wanted = f"{k} nearest neighbours" if k > 1 else "nearest neighbour"

    def cell(column: str) -> Cell:
        instruction = f"Fill in the table. For each point, {k}-NN predicts a class from its {wanted}."
        return Cell(f"{k}-NN", "Point $i$", str(point), column, instruction, (("True class", literal(data.y[row])),))

    smallest = listing([f"{_entry(data.distances[row][other], data)} (point {other + 1})" for other in nearest])
    neighbours = work.step(
        f"neighbours.{k}.{point}",
        result_of(algorithms.nearest(k, given(ranks), "first")),
        symbol=f"N_{{{k}}}({point})",
        prompt=f"Find the {wanted} of point {point}. " + ("List their indices." if k > 1 else "Give its index."),
        why=f"{'Apart from' if held_out else 'Including'} the diagonal, the smallest "
        f"{'entries' if k > 1 else 'entry'} in row {point} {'are' if k > 1 else 'is'} {smallest}.",
        mistakes={
            NOT_HELD_OUT if held_out else LEFT_OUT: algorithms.nearest(k, _ranks(data, row, not held_out), "any"),
            FARTHEST: algorithms.nearest(k, farthest, "any"),
        },
        weight=4,  # the search is the work, and a class can be guessed
        hint="Look along the point's row for the smallest distances. Does the point itself count here?",
        cell=cell("Neighbours" if k > 1 else "Neighbour"),
    )
    classes = listing([literal(data.y[other]) for other in nearest])
    return work.step(
        f"predict.{k}.{point}",
        algorithms.vote(neighbours, given(data.y), given(ranks), "first"),
        symbol=rf"\hat{{y}}^{{({point})}}",
        prompt=f"Which class does {k}-NN predict for point {point}?",
        why=f"From the nearest outwards, the neighbours vote {classes}."
        if k > 1
        else f"Its neighbour votes {classes}.",
        options=sorted(set(data.y)),
        hint="Look up the class of each neighbour, and count the votes.",
        cell=cell("Predicted class"),
    )


def _entry(distance: Fraction, data: Data) -> str:
    """A distance as printed. In a table of tenths, whole numbers have a decimal too, so that the columns line up."""
    denominators = {each.denominator for row in data.distances for each in row}
    return f"${decimal_text(distance, 1)}$" if math.lcm(*denominators) in (2, 5, 10) else maths(distance)


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    numbers = [str(row + 1) for row in range(len(data.y))]
    rows = zip(numbers, data.distances, data.y, strict=True)
    work.say(
        "A $k$-nearest-neighbour classifier needs only the distances between points, and not their features.",
        f"The table gives the distance between each pair of {len(numbers)} training points, and each point's class. "
        f"Classify every point using {counts_tex(data.k)}.",
        Table(
            ("Point", *numbers, "Class"),
            tuple((number, *(_entry(each, data) for each in row), literal(label)) for number, row, label in rows),
            "c" * (len(numbers) + 2),
        ),
    )
    work.state(
        "Use leave-one-out cross-validation: a point's neighbours are chosen from the other points."
        if conventions.evaluation == "leave-one-out"
        else "The classifier is trained on all the points, so each point is its own nearest neighbour."
    )
    if _has_tie(data, conventions) or any(k % 2 == 0 or len(set(data.y)) > 2 for k in data.k):
        work.state("If two other points are equally far away, the one with the lower index counts as nearer.")
    state_vote(data.y, data.k, "nearest", work)


TOPIC = Topic(
    "Nearest neighbours",
    "k-NN from a distance table",
    "Classify each point from its distances, and count the errors.",
    order=240,
)
FAMILY = Family(
    "Nearest neighbours from a distance table",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    topic=TOPIC,
    roles=Roles(features="distances"),
    symbols={"label": "y"},
)
