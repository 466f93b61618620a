"""Run k-means by hand: assign each point to its nearest centre, and move each centre to its cluster's mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dataset, Dice, Expr, Family, Fields, Figure, Hint, Lesson, Like, Mark
from autograder.authoring import Mistake, Plot, Points, Polyline, Redraw, Reuse, Rows, Table, Topic, Undefined, Work
from autograder.authoring import any_of, argmax_rows, argmin_rows, constant, drawings, earlier, given, item, listing
from autograder.authoring import maths, mean, named, plots, point_numbers, points_table, renamed, result_of, smallest
from autograder.authoring import sqrt, tex, total, vector, when
from autograder.families.clustering.shared import Coordinates, numbered_points, remoteness

OTHER_DISTANCE = Mistake(
    "other-distance",
    "Check which distance the problem uses. Euclidean and Manhattan distance can disagree about the nearest centre.",
    occasional=True,
)
MOVED_EARLY = Mistake(
    "moved-early",
    "You moved a centre before all the points were assigned. Keep the centres fixed until every point has a cluster.",
    occasional=True,
)
TIE_RULE = Mistake("tie-rule", "A point is equally near two centres. Check the rule for ties.", occasional=True)
OLD_CENTRES = Mistake(
    "old-centres", "You measured to the centres as they were before they moved. Use the latest ones.", occasional=True
)
COUNTS_CENTRE = Mistake(
    "centre-counted", "You averaged the old centre with the points. A centre is not a data point.", occasional=True
)
ALL_POINTS = Mistake(
    "divided-by-all", "You divided by the number of all the points. Divide by the size of the cluster.", occasional=True
)
NOT_SQUARED = Mistake("not-squared", "You added the distances. The objective adds their squares.")
AVERAGED = Mistake("averaged", "You averaged the squared distances. The objective here is their sum.")

MOST_CLUSTERS = 8
_OTHER = {"euclidean": "manhattan", "manhattan": "euclidean"}
STORIES = {
    ("Visits", "Purchases"): "A shop wants to group its customers by their visits and purchases last month.",
    ("Length", "Width"): "A botanist wants to group some leaves by their length and width.",
    ("East", "North"): "A courier wants to place its depots near its customers, whose positions are given.",
    ("Tempo", "Loudness"): "A music service wants to group some songs by their scores for tempo and loudness.",
}


class Data(Dataset):
    centres: Rows = Field(max_length=MOST_CLUSTERS)
    steps: int = Field(1, ge=1, le=10, strict=True)

    @model_validator(mode="after")
    def _centres_fit(self) -> Self:
        if len(self.centres[0]) != self.features:
            raise ValueError(f"each centre has {len(self.centres[0])} numbers, but each point has {self.features}")
        if len(self.centres) > len(self.x):
            raise ValueError(f"there are {len(self.centres)} centres for {len(self.x)} points. Use fewer centres")
        if len(set(map(tuple, self.centres))) < len(self.centres):
            raise ValueError("two starting centres are the same, so every point would tie. Move one")
        return self


class Conventions(Fields):
    distance: Literal["euclidean", "manhattan"] = "euclidean"
    ties: Literal["any", "first"] = "any"
    empty: Literal["stay", "farthest"] = "stay"


class Options(Lesson):
    points: int | None = Field(None, ge=4, le=12)
    clusters: int | None = Field(None, ge=2, le=4)
    steps: int | None = Field(None, ge=1, le=3)
    goal: Literal["reassign", "tie", "empty-cluster"] | None = None


@dataclass(frozen=True)
class Iteration:
    """What a draw needs to know of one iteration."""

    labels: list[int]
    ties: int
    has_empty: bool
    centres: list[Coordinates]


def iterate(x: Sequence[Coordinates], centres: Sequence[Coordinates], distance: str) -> Iteration:
    table = [[remoteness(point, centre, distance) for centre in centres] for point in x]
    labels = [row.index(min(row)) for row in table]
    clusters = [[point for point, label in zip(x, labels, strict=True) if label == at] for at in range(len(centres))]
    moved = [
        [Fraction(sum(column), len(cluster)) for column in zip(*cluster, strict=True)] or centre
        for cluster, centre in zip(clusters, centres, strict=True)
    ]
    return Iteration(labels, sum(row.count(min(row)) > 1 for row in table), not all(clusters), moved)


def _sizes(options: Options) -> tuple[int, int]:
    """The number of clusters, and of iterations."""
    steps = options.steps or (2 if options.goal == "reassign" else options.sized(1, 2, 2))
    if options.goal == "reassign" and steps < 2:
        raise AuthorError('draw: goal = "reassign" needs a second iteration. Set steps = 2.')
    return options.clusters or (3 if options.goal == "empty-cluster" else options.sized(2, 2, 3)), steps


def _suits(x: Sequence[Coordinates], start: Sequence[Coordinates], options: Options, distance: str, nice: bool) -> bool:
    """Whether these starting centres show the goal, and no other special case.

    With `nice`, no centre on the way may have more than one decimal place.
    """
    first = iterate(x, start, distance)
    if first.ties != (options.goal == "tie") or first.has_empty != (options.goal == "empty-cluster"):
        return False
    if len(set(first.labels)) < len(start) - 1:
        return False
    run = [first]
    for _ in range(_sizes(options)[1]):
        if run[-1].ties > first.ties or (nice and any(10 % each.denominator for c in run[-1].centres for each in c)):
            return False
        run.append(iterate(x, run[-1].centres, distance))
    return options.goal not in (None, "reassign") or len(run) == 2 or run[1].labels != first.labels


def _mistakes_differ(x: Sequence[Coordinates], start: Sequence[Coordinates], distance: str) -> bool:
    """Whether a wrong first assignment tells the other distance from centres that moved too early."""
    other, hasty = iterate(x, start, _OTHER[distance]), [label - 1 for label in _one_at_a_time(x, start, distance, 1)]
    return not other.ties and (hasty != other.labels or hasty == iterate(x, start, distance).labels)


def _blob(dice: Dice, middle: Sequence[int], size: int) -> list[tuple[int, ...]]:
    """Points round a middle that is their mean, so that the run ends at whole numbers."""
    columns = []
    for at in middle:
        offsets = [0] * size
        for _ in range(size):
            up, down = dice.integer(0, size - 1), dice.integer(0, size - 1)
            if offsets[up] < 2 and offsets[down] > -2:
                offsets[up] += 1
                offsets[down] -= 1
        columns.append([at + offset for offset in offsets])
    return list(zip(*columns, strict=True))


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw the final clusters first, and then look for starting centres that lead to them in an instructive way."""
    clusters, steps = _sizes(options)
    points = options.points or max(options.sized(6, 7, 9), 2 * clusters)
    if points < 2 * clusters:
        raise AuthorError(f"draw: {clusters} clusters need at least {2 * clusters} points. Add points.")
    blobs = clusters - (options.goal == "empty-cluster")
    middles = [(dice.integer(3, 9), dice.integer(3, 9)) for _ in range(blobs)]
    if any(remoteness(a, b, "euclidean") < 16 for at, a in enumerate(middles) for b in middles[:at]):
        raise Redraw
    x = [point for at, middle in enumerate(middles) for point in _blob(dice, middle, (points + at) // blobs)]
    if len(set(x)) < points:
        raise Redraw
    x = dice.shuffled(x)
    for _ in range(30):
        start = [(dice.integer(1, 11), dice.integer(1, 11)) for _ in range(clusters)]
        is_fit = len({*start, *x}) == points + clusters and _suits(
            x, start, options, conventions.distance, clusters < 4
        )
        if is_fit and _mistakes_differ(x, start, conventions.distance):
            return Data.model_validate({"x": x, "centres": start, "steps": steps, "headings": dice.choice([*STORIES])})
    raise Redraw("starting centres that suit the goal")


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["assign.*", "centres.*", f"objective.{data.steps}"]


def _centre(number: int | str, step: int) -> str:
    return rf"\boldsymbol{{\mu}}_{{{number}}}^{{({step})}}"


def _when(word: str, step: int, data: Data) -> str:
    """A phrase such as " after iteration 2", or nothing where there is only one."""
    return f" {word} iteration {step}" * (data.steps > 1)


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    starts = listing([f"${_centre(at, 0)} = {tex.point(each)}$" for at, each in enumerate(data.centres, 1)])
    iterations = "one iteration" if data.steps == 1 else f"{data.steps} iterations"
    work.say(
        STORIES.get(tuple(data.headings or ()), "Cluster the points below."),  # type: ignore[arg-type]
        f"Run {iterations} of $k$-means with $k = {len(data.centres)}$, starting from {starts}.",
        points_table(data.x, {}),
    )
    if data.features == 2:
        work.say(Figure((_start_plot(data),), "The table's points on a grid, and the starting centres."))
    work.state(
        "An iteration assigns every point to its nearest centre, and then moves each centre to the mean of its points.",
        r"Nearness is by Manhattan distance, $\sum_j |a_j - b_j|$."
        if conventions.distance == "manhattan"
        else "Nearness is by Euclidean distance.",
    )

    run = Run(data, conventions, work)
    for step in range(1, data.steps + 1):
        run.assign(step)
        run.move(step)
        run.score(step)
    run.conclude()

    if conventions.ties == "first":
        work.state("A point that is equally near two centres joins the one with the lower number.")
    elif run.tied:
        work.state("A point that is equally near two centres may join either. Carry on from your own choice.")
    if conventions.empty == "farthest":
        work.state("A centre with no points moves onto the first of the points that are farthest from every centre.")
    elif run.has_empty:
        work.state("A centre with no points stays where it is.")


class Run:
    """The iterations so far. Each is written over the student's own earlier answers."""

    def __init__(self, data: Data, conventions: Conventions, work: Work) -> None:
        self.data, self.conventions, self.work = data, conventions, work
        self.points = [given(point) for point in data.x]
        self.centres: list[list[Expr]] = [[given(each) for each in data.centres]]  # after each iteration, from 0
        self.labels: list[Expr] = []
        self.tied: list[str] = []  # the assignments in which the student chooses
        self.has_empty = False

    def _distances(self, centres: list[Expr], distance: str) -> list[list[Expr]]:
        gaps = ([point - centre for centre in centres] for point in self.points)
        return [[total(abs(gap) if distance == "manhattan" else gap**2) for gap in row] for row in gaps]

    def _nearest(self, centres: list[Expr], distance: str = "") -> Expr:
        return argmin_rows(self._distances(centres, distance or self.conventions.distance), self.conventions.ties)

    def _key(self, formula: Like) -> Any:
        return self.work.value(constant(formula))

    def assign(self, step: int) -> None:
        data, work, distance = self.data, self.work, self.conventions.distance
        nearest = self._nearest(self.centres[-1])
        try:
            ways = work.values(nearest)
        except Undefined as reason:
            raise AuthorError(f'data: in iteration {step}, {reason}. Set ties = "first" under [conventions].') from None
        mistakes: dict[Mistake, Like] = {}
        if self.conventions.ties == "first":
            mistakes[TIE_RULE] = argmin_rows(self._distances(self.centres[-1], distance), "any")
        if data.features > 1:
            mistakes[OTHER_DISTANCE] = self._nearest(self.centres[-1], _OTHER[distance])
        if step == 1:
            mistakes[MOVED_EARLY] = any_of(
                *(_one_at_a_time(data.x, data.centres, distance, weight) for weight in (1, 0))
            )
        else:
            mistakes[OLD_CENTRES] = self._nearest(self.centres[-2])
        measure = "Manhattan distance" if distance == "manhattan" else "squared distance"
        table = self._key(self._distances(self.centres[-1], distance))
        self.labels.append(
            work.step(
                f"assign.{step}",
                nearest,
                kind="partition",
                symbol=rf"\mathbf{{c}}^{{({step})}}",
                prompt=f"Assign the points to clusters{_when('in', step, data)}. "
                "List the cluster number of each point, in order.",
                why=f"The table below has the {measure} from each point to each centre, and the smallest in a row wins."
                + self._remark(table, ways[0]),
                mistakes=mistakes,
                chosen=list(self.tied),
                hint="Find the distance from each point to each current centre. No centre moves until you finish.",
            )
        )
        heads = [f"To ${tex.point(self._key(centre))}$" for centre in self.centres[-1]]
        rows = (
            (str(at), f"${tex.point(point)}$", *map(maths, row), str(label))
            for at, (point, row, label) in enumerate(zip(data.x, table, ways[0], strict=True), 1)
        )
        work.explain(Table(("$i$", "Point", *heads, "Cluster"), tuple(rows)), under=f"assign.{step}")
        self.tied += [f"assign.{step}"] * (len(ways) > 1)
        self.has_empty |= any(len(set(way)) < len(data.centres) for way in ways)

    def _remark(self, table: Sequence[Coordinates], labels: Coordinates) -> str:
        """Say which points tie, or which have changed cluster."""
        if tied := [at for at, row in enumerate(table, 1) if list(row).count(min(row)) > 1]:
            rule = (
                "Either centre is right, and we take the first" if self.conventions.ties == "any" else "The first wins"
            )
            return f" There is a tie for {point_numbers(tied)}. {rule}."
        if not self.labels:
            return ""
        moved = [
            at for at, pair in enumerate(zip(self._key(self.labels[-1]), labels, strict=True), 1) if len({*pair}) > 1
        ]
        return f" The cluster changes for {point_numbers(moved)}." if moved else " No point changes cluster."

    def _moved(self, labels: Expr, mistake: Mistake | None = None) -> Expr:
        """The new centres: flat for one feature, and otherwise a row for each."""
        rows = []
        for number, old in enumerate(self.centres[-1], 1):
            inside, row = abs(labels - number) < 1, []
            for feature, column in enumerate(zip(*self.data.x, strict=True)):
                values = list(map(given, column))
                if mistake is COUNTS_CENTRE:
                    new = (total(values, where=inside) + old[feature]) / (total(inside) + 1)
                elif mistake is ALL_POINTS:
                    new = total(values, where=inside) / len(self.points)
                else:
                    new = mean(values, where=inside)
                row.append(when(total(inside) > 0, new, result_of(self._if_empty(old)[feature])))
            rows.append(row if len(row) > 1 else row[0])
        return vector(rows)

    def _if_empty(self, old: Expr) -> Expr:
        if self.conventions.empty == "stay":
            return old
        name = f"farthest.{len(self.centres)}"
        if name not in self.work.steps:
            gaps = [smallest(row) for row in self._distances(self.centres[-1], self.conventions.distance)]
            self._farthest = self.work.aside(name, argmax_rows([gaps], "first"))
        return given(self.data.x)[self._farthest[0] - 1]

    def move(self, step: int) -> None:
        data, numbers = self.data, range(1, len(self.data.centres) + 1)
        own = self.labels[-1]
        usual = self.work.aside(f"renamed.{step}", renamed(own, self._key(own)))  # as the centres number them
        symbols = r",\ ".join(_centre(number, step) for number in numbers)
        moved = self.work.step(
            f"centres.{step}",
            any_of(any_of(self._moved(own), self._moved(usual))),
            kind="points" if data.features > 1 else "vector",
            symbol=rf"\boldsymbol{{\mu}}^{{({step})}}",
            prompt=f"Compute the new centres{_when('after', step, data)}, in the order ${symbols}$.",
            why=f"{self._members()} Each centre moves to the mean of its points."
            + " The result has a row for each centre." * (data.features > 1),
            mistakes={mistake: self._moved(own, mistake) for mistake in (COUNTS_CENTRE, ALL_POINTS)},
            chosen=list(self.tied),
            hint="Average the points of each cluster, one coordinate at a time.",
        )
        self.centres.append([moved[at - 1] if data.features > 1 else vector([moved[at - 1]]) for at in numbers])
        if data.features == 2:
            alt = f"The points marked by cluster, and each centre's move{_when('in', step, data)}."
            self.work.explain(Figure((self._plot(),), alt), under=f"centres.{step}")

    def _members(self) -> str:
        labels, said = self._key(self.labels[-1]), []
        fate = "stays where it is" if self.conventions.empty == "stay" else "moves onto the farthest point"
        for number in range(1, len(self.data.centres) + 1):
            rows = [at for at, label in enumerate(labels, 1) if label == number]
            said.append(
                f"Cluster {number} " + (f"has {point_numbers(rows)}." if rows else f"is empty, so its centre {fate}.")
            )
        return " ".join(said)

    def _squares(self, labels: Expr, centres: list[Expr]) -> list[Expr]:
        return [total((point - item(centres, item(labels, at) - 1)) ** 2) for at, point in enumerate(self.points)]

    def score(self, step: int) -> None:
        own, usual = (
            self._squares(labels, self.centres[-1]) for labels in (self.labels[-1], earlier(f"renamed.{step}"))
        )
        summed = r"\textstyle\sum_i \|\mathbf{x}^{(i)} - \boldsymbol{\mu}_{c_i}\|^2"
        first = f"${tex.point(self.data.x[0])}$"
        centre = f"${tex.point(self._key(item(self.centres[-1], self.labels[-1][0] - 1)))}$"
        self.work.step(
            f"objective.{step}",
            any_of(any_of(named(summed, total(map(result_of, own))), total(usual))),
            symbol=f"J^{{({step})}}",
            prompt=f"Compute the objective $J^{{({step})}}${_when('after', step, self.data)}: the sum of the squared "
            "Euclidean distances from the points to the new centres of their clusters.",
            why=f"There is a term for each point. The first is the squared distance from {first} to {centre}.",
            mistakes={
                NOT_SQUARED: total(map(sqrt, own)),
                AVERAGED: mean(own),
                OLD_CENTRES: total(self._squares(self.labels[-1], self.centres[-2])),
            },
            chosen=list(self.tied),
            hint=Hint("Measure from each point to the centre of its own cluster, after that centre has moved."),
        )

    def conclude(self) -> None:
        data, work = self.data, self.work
        if data.features == 2 and drawings.asked(work, "draw.centres"):
            drawings.placed(
                work,
                "draw.centres",
                self.centres[-1],
                _start_plot(data),
                prompt=f"Mark the new centres{_when('after', data.steps, data)}.",
                why="Each centre is at the mean of its cluster.",
                legend="new centres",
                chosen=list(self.tied),
                hint="Each centre belongs at the balance point of the points in its cluster.",
            )
        following = iterate(data.x, self._key(self.centres[-1]), self.conventions.distance)
        changed = [at + 1 for at, label in enumerate(self._key(self.labels[-1])) if following.labels[at] + 1 != label]
        if not following.ties:
            work.explain(
                f"Another iteration would reassign {point_numbers(changed)}, so $k$-means has not yet converged."
                if changed
                else "Another iteration would leave every point in its cluster, so $k$-means has converged."
            )

    def _plot(self) -> Plot:
        labels, (before, after) = self._key(self.labels[-1]), self._key(self.centres[-2:])
        names = [f"cluster {number}" for number in range(1, len(after) + 1)]
        marks: list[Mark] = [
            Polyline((plots.plane(old), plots.plane(new)), "dashed")
            for old, new in zip(before, after, strict=True)
            if old != new
        ]
        marks.append(Points(tuple(map(plots.plane, before)), legend="old centres", style="query"))
        for at, centre in enumerate(after):
            marks.append(Points((plots.plane(centre),), at, f"new centre {at + 1}", style="centre"))
        marks += plots.class_marks(self.data.x, [names[int(label) - 1] for label in labels], names)
        return plots.around([*self.data.x, *self.data.centres], marks)


def _one_at_a_time(x: Sequence[Coordinates], start: Sequence[Coordinates], distance: str, weight: int) -> list[int]:
    """The clusters of a student who moves a centre after each point. Its start counts as `weight` points."""
    centres: list[Coordinates] = list(start)
    sizes, labels = [weight] * len(centres), []
    for point in x:
        gaps = [remoteness(point, centre, distance) for centre in centres]
        at = gaps.index(min(gaps))
        sizes[at] += 1
        centres[at] = [old + Fraction(new - old, sizes[at]) for old, new in zip(centres[at], point, strict=True)]
        labels.append(at + 1)
    return labels


def _start_plot(data: Data) -> Plot:
    names = tuple(rf"$\boldsymbol{{\mu}}_{{{at + 1}}}$" for at in range(len(data.centres)))
    marks = [
        numbered_points(data.x),
        Points(tuple(map(plots.plane, data.centres)), series=1, legend="starting centres", labels=names),
    ]
    return plots.around([*data.x, *data.centres], marks)


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    clusters, steps = _sizes(options)
    return {"centres": [data.new_point(dice) for _ in range(min(clusters, len(data.x)))], "steps": steps}


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    if not _suits(data.x, data.centres, options, conventions.distance, nice=False):
        yield "starting centres that suit the goal"


FAMILY = Family(
    "Clustering by k-means",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=Topic("Clustering", "k-means", "Assign points to their nearest centres, and move the centres.", order=1510),
    reuse=Reuse("Cluster {data}.", complete, screen),
    symbols={"features": "x"},
)
