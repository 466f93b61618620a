"""What the neighbour families share: their fields, the search for a query's nearest points, and the vote."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Cell, Dataset, Dice, Expr, Fields, Figure, Hint, Like, Mistake, Plot
from autograder.authoring import Points, Redraw, Undefined, Vector, Word, Work, algorithms, as_list, given, listing
from autograder.authoring import literal, named, plots, point_numbers, ratio, result_of, spelling, sqrt, tex, total
from autograder.authoring import worked

NO_ROOT = Mistake("no-root", "That is the squared distance. Take its square root.", occasional=True)
MANHATTAN = Mistake(
    "manhattan",
    "That is the Manhattan distance. Euclidean distance squares the differences first.",
    occasional=True,
)
EUCLIDEAN = Mistake(
    "euclidean",
    "That is the Euclidean distance. The Manhattan distance adds the absolute differences.",
    occasional=True,
)
SIGNED = Mistake("signed-gaps", "Take the absolute value of each difference.", occasional=True)
FARTHEST = Mistake(
    "farthest", "Those are the farthest points. The nearest neighbours have the smallest distances.", occasional=True
)
SIMILARITY = Mistake("similarity", "That is the Jaccard similarity. The distance is 1 minus the similarity.", True)
SHARED_ZEROS = Mistake("shared-zeros", "Jaccard distance ignores the features that are 0 in both points.", True)
HAMMING = Mistake("hamming", "That is the number of features that differ. Jaccard distance is a fraction.", True)

Metric = Literal["euclidean", "manhattan", "jaccard"]
Coordinates = Sequence[Fraction | int]
# In the order of a plot's markers, so that a square is drawn as one.
SHAPES = ("circle", "square", "triangle", "diamond")
Labels = Annotated[
    list[Annotated[Word, Field(min_length=1)]],
    AfterValidator(lambda labels: spelling.one_spelling(labels, spelling.by_value)),
]
PointRows = Sequence[Sequence[Fraction]]


def _distinct(counts: list[int]) -> list[int]:
    if len(set(counts)) < len(counts):
        raise ValueError("a value is listed twice; list each once")
    return counts


Counts = Annotated[
    list[Annotated[int, Field(ge=1, strict=True)]],
    BeforeValidator(as_list),
    Field(min_length=1, max_length=10),
    AfterValidator(_distinct),
]


class Search(Fields):
    distance: Metric = "euclidean"
    distance_ties: Literal["any", "first"] = "any"


class Queried(Dataset):
    query: Vector
    k: Counts

    @model_validator(mode="after")
    def _query_and_k_fit(self) -> Self:
        self.check_length("query", self.features, "one for each feature of x")
        if max(self.k) > len(self.x):
            raise ValueError(f"k = {max(self.k)} is more than the {len(self.x)} points. Lower k, or add points")
        return self


def remoteness(a: Coordinates, b: Coordinates, metric: Metric) -> Any:
    """A number that ranks points as their distance does, with no root to round."""
    gaps = [max(p, q) - min(p, q) for p, q in zip(a, b, strict=True)]
    if metric == "jaccard":
        return Fraction(sum(gaps), max(1, _ones(a, b)[1]))
    return sum(gap * gap for gap in gaps) if metric == "euclidean" else sum(gaps)


def _ones(a: Coordinates, b: Coordinates) -> tuple[int, int]:
    """How many features are 1 in both points, and how many in at least one."""
    pairs = list(zip(a, b, strict=True))
    return sum(map(all, pairs)), sum(map(any, pairs))


def refuse_jaccard(search: Search) -> None:
    """For a family that draws no binary features."""
    if search.distance == "jaccard":
        raise AuthorError('draw: distance = "jaccard" needs features that are 0 or 1. Give your own under [data].')


def is_clear_cut(distances: Sequence[Fraction | int], counts: Sequence[int]) -> bool:
    """Whether no two points tie for the last place."""
    ranked = sorted(distances)
    return all(k == len(ranked) or ranked[k - 1] < ranked[k] for k in counts)


def check_room(counts: Sequence[int], points: int) -> None:
    if max(counts) > points:
        raise AuthorError(
            f"draw: k = {max(counts)} is more than the {points} points to search. Lower k, or add points."
        )


def counts_tex(counts: Sequence[int]) -> str:
    return listing([f"$k = {k}$" for k in counts])


def _state_jaccard(points: PointRows, work: Work) -> None:
    if len(points[0]) < 2 or any(entry not in (0, 1) for point in points for entry in point):
        raise AuthorError(
            'data: distance = "jaccard" needs two or more features, each 0 or 1 in every point and query.'
        )
    work.state(
        r"Use Jaccard distance, $1 - |A \cap B| / |A \cup B|$, where $A$ and $B$ are the sets of features that equal 1 "
        "in the two points."
    )
    if sum(not any(point) for point in points) > 1:
        work.state("Two points whose features are all 0 are at distance 0.")


def state_distance(metric: Metric, points: PointRows, work: Work) -> None:
    """Say how distance is measured between these points, which include any query."""
    if metric == "jaccard":
        _state_jaccard(points, work)
    elif len(points[0]) == 1:
        work.state("The distance between two points is the absolute difference of their $x_1$ values.")
    elif metric == "euclidean":
        work.state("Use Euclidean distance.")
    else:
        work.state("Use Manhattan distance, the sum of the absolute differences between the features.")


def state_distance_ties(search: Search, can_tie: bool, work: Work) -> None:
    if search.distance_ties == "first":
        work.state("If two points are equally far away, the one with the lower index counts as nearer.")
    elif can_tie:
        work.state("If several points tie for $k$th nearest, you may choose any of them.")


def has_tie(data: Queried, metric: Metric) -> bool:
    return not is_clear_cut([remoteness(point, data.query, metric) for point in data.x], data.k)


def _jaccard(point: Coordinates, query: Coordinates) -> tuple[Expr, dict[Mistake, Like]]:
    both, either = _ones(point, query)
    if not either:
        return given(0), {}
    similarity, differing = ratio(both, either), given(either - both)
    mistakes: dict[Mistake, Like] = {SIMILARITY: similarity, SHARED_ZEROS: differing / len(query), HAMMING: differing}
    return named(r"1 - \frac{|A \cap B|}{|A \cup B|}", 1 - similarity), mistakes


def _distance_reason(row: int, data: Queried, metric: Metric) -> str:
    if metric == "jaccard":
        both, either = _ones(data.x[row - 1], data.query)
        return f"Count the features that are 1 in both point {row} and the query ({both}), and in either ({either})."
    return f"We need the distance $d_i$ from each point to the query ${tex.point(data.query)}$." if row == 1 else ""


def distance_steps(data: Queried, metric: Metric, work: Work, as_weights: bool = False) -> list[Expr]:
    distances, position = [], r"$\mathbf{x}^{(i)}$" if data.features > 1 else "$x_1$"
    for row, point in enumerate(data.x, 1):
        gaps = [given(a) - given(b) for a, b in zip(point, data.query, strict=True)]
        squared, along_axes = total(worked(gap**2) for gap in gaps), total(worked(abs(gap)) for gap in gaps)
        mistakes: dict[Mistake, Like]
        if metric == "jaccard":
            formula, mistakes = _jaccard(point, data.query)
        elif data.features == 1:
            formula, mistakes = along_axes, {SIGNED: gaps[0]}
        elif metric == "euclidean":
            formula, mistakes = sqrt(squared), {NO_ROOT: squared, MANHATTAN: along_axes}
        else:
            formula, mistakes = along_axes, {EUCLIDEAN: sqrt(squared), SIGNED: total(gaps)}
        if as_weights:
            mistakes.pop(SIGNED, None)  # signed weights can add up to 0, which leaves nothing to carry forward
        distances.append(
            work.step(
                f"distance.{row}",
                formula,
                symbol=f"d_{{{row}}}",
                prompt=f"Compute the distance $d_{{{row}}}$ from point {row} to the query.",
                why=_distance_reason(row, data, metric),
                mistakes=mistakes,
                hint=Hint("Start by comparing the point with the query, one feature at a time."),
                cell=Cell(
                    "Distances",
                    "Point $i$",
                    str(row),
                    "$d_i$",
                    instruction="Compute the distance $d_i$ from each point to the query.",
                    given=((position, f"${tex.point(point)}$"),) if data.features <= 2 else (),
                ),
            )
        )
    return distances


def neighbours_step(k: int, distances: list[Expr], data: Queried, search: Search, work: Work) -> list[Expr]:
    """Ask for the k nearest points. Return the student's own set and, where points tie, every valid set too."""
    found = algorithms.nearest(k, distances, search.distance_ties)
    try:
        tied = len(work.values(found)) > 1
    except Undefined as reason:
        raise AuthorError(f"data: with k = {k}, {reason}.") from None
    ranked = sorted(range(len(data.x)), key=lambda row: remoteness(data.x[row], data.query, search.distance))
    smallest = listing([f"$d_{{{row + 1}}}$" for row in ranked[:k]])
    why = f"The {k} smallest distances are {smallest}." if k > 1 else f"The smallest distance is {smallest}."
    if not work.asks(f"neighbours.{k}"):
        nearest = point_numbers([row + 1 for row in ranked[:k]]).capitalize()
        why = f"{nearest} are nearest, so they are the neighbours." if k > 1 else f"{nearest} is nearest."
    own = work.step(
        f"neighbours.{k}",
        result_of(found),
        symbol=f"N_{{{k}}}",
        prompt=f"Find the {k} nearest neighbours of the query. List their indices."
        if k > 1
        else "Find the nearest neighbour of the query. Give its index.",
        why=why + " There is a tie for the last place, and any of the tied points may be chosen." * tied,
        mistakes={FARTHEST: algorithms.nearest(k, [-distance for distance in distances], search.distance_ties)},
        hint="Sort the points by their distance to the query. Answer with their indices $i$, not their distances.",
    )
    return [own, found] if tied else [own]


class Voting(Search):
    ties: Literal["any", "nearest"] = "any"


def series_order(labels: Sequence[str]) -> list[str]:
    return list(SHAPES) if set(labels) <= set(SHAPES) else sorted(set(labels))


def show_points(
    x: PointRows, labels: Sequence[str], query: Sequence[Fraction] | None, work: Work, caption: str = ""
) -> None:
    """Plot the points, where they lie in a plane."""
    if len(x[0]) == 2:
        alt = "A scatter plot of the training points, marked by class" + (", and the query." if query else ".")
        work.say(Figure((class_plot(x, labels, query),), alt, caption))


def state_vote(labels: Sequence[str], counts: Sequence[int], ties: str, work: Work) -> None:
    """Say how the neighbours vote and, where the vote can tie, who wins."""
    if max(counts) > 1:
        work.state("Each neighbour has one vote.")
    if any(k % 2 == 0 or (k > 1 and len(set(labels)) > 2) for k in counts):
        work.state(
            "If the vote is tied, you may choose any of the tied classes."
            if ties == "any"
            else "If the vote is tied, choose the tied class that has the nearest point."
        )
    if len(set(labels)) == 1:
        work.warn(f"Every point has the class {labels[0]}, so there is nothing to decide.")


def tie_advice(voting: Voting) -> str:
    rules = {"ties": "nearest", "distance_ties": "first"}
    unset = [f'{name} = "{rule}"' for name, rule in rules.items() if getattr(voting, name) == "any"]
    return f"For one answer, set {listing(unset)} under [conventions]."


def class_plot(x: PointRows, labels: Sequence[str], query: Sequence[Fraction] | None) -> Plot:
    marks = plots.class_marks(x, list(map(literal, labels)), list(map(literal, series_order(labels))))
    if query is None:
        return plots.around(x, marks)
    return plots.around([*x, query], [*marks, Points((plots.plane(query),), legend="query", style="query")])


def query_and_counts(
    dice: Dice, data: Queried, metric: Metric, wanted: list[int] | None, usual: list[int]
) -> dict[str, Any]:
    """What a search adds to a dataset: a query among its points, and the usual values of k that there is room for."""
    query = [dice.integer(0, 1) for _ in range(data.features)] if metric == "jaccard" else data.new_point(dice)
    return {"query": query, "k": wanted or [k for k in usual if k < len(data.x)] or [1]}


def check_clear_cut(data: Queried, search: Search) -> list[Any]:
    """Redraw where points tie for the last place. Return a number for each point that ranks it by distance."""
    distances = [remoteness(point, data.query, search.distance) for point in data.x]
    if not is_clear_cut(distances, data.k):
        raise Redraw("no tie for the last place among the neighbours")
    return distances


def check_classes(labels: Sequence[str]) -> None:
    """Redraw where the labels look like a regression's targets."""
    are_numbers = all(isinstance(spelling.by_value(label), float) for label in labels)
    if are_numbers and len(set(labels)) > max(2, len(labels) // 2):
        raise Redraw("classes, and these labels are numbers that seldom repeat")
