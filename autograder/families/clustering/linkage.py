"""Agglomerative clustering: merge the two closest clusters until one is left, and read the dendrogram."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Dice, Expr, Family, Fields, Figure, Lesson, Like, Mark, Mistake
from autograder.authoring import Plot, Polyline, Redraw, Reuse, Rows, Table, Topic, Word, Work, algorithms, any_of
from autograder.authoring import decimal_text, given, has, intersection, largest, listing, maths, mean, named
from autograder.authoring import number_text, outer, plots, points_table, result_of, set_of, size_of, smallest, sqrt
from autograder.authoring import such_that, tex, total, union, vector, when
from autograder.families.clustering.shared import numbered_points, remoteness

OTHER_LINKAGE = {
    "single": Mistake(
        "nearest-pair", "This measures two clusters by their nearest points. Check which linkage is asked for.", True
    ),
    "complete": Mistake(
        "farthest-pair", "This measures two clusters by their farthest points. Check which linkage is asked for.", True
    ),
    "average": Mistake(
        "mean-of-pairs", "This averages the distances between two clusters. Check which linkage is asked for.", True
    ),
}
SIZES_IGNORED = Mistake(
    "sizes-ignored",
    "You averaged the distances of the two merged clusters as if they were the same size. Average over all the pairs "
    "of points, so that a larger cluster counts for more.",
    occasional=True,
)
WRONG_LEAVES = Mistake("wrong-leaves", "Matching the heights is not enough. Check which points each merge joins.")
CUT_TOO_LOW = Mistake(
    "cut-too-low", "That is one cluster too many. Undoing the last merge already leaves two clusters.", True
)

MOST_POINTS = 15
MOST_TIED_CLUSTERINGS = 500
LARGEST_TABLE = 8  # clusters; the solution leaves out wider tables of distances
MEANING = {"single": "smallest", "complete": "largest", "average": "mean"}
SUMMARY: dict[str, Callable[[Expr], Expr]] = {"single": smallest, "complete": largest, "average": mean}
STORIES = {
    "towns": "A planner wants to group some towns into regions, using the distances between them in kilometres.",
    "species": "A biologist wants a family tree of some species, and has counted the differences between their genes.",
    "dialects": "A linguist wants to group some dialects, and has counted the words on which each pair differs.",
    "wines": "A merchant wants to group some wines, and a tasting panel has scored how much each pair differs.",
}
Cluster = frozenset[int]
Matrix = Sequence[Sequence[Any]]


class Data(Fields):
    x: Rows | None = None
    headings: list[Word] | None = None
    distances: Rows | None = None
    clusters: int | None = Field(None, ge=1, strict=True)  # left by the cut
    story: Literal["towns", "species", "dialects", "wines"] | None = None

    @model_validator(mode="after")
    def _points_or_their_distances(self) -> Self:
        if (self.x is None) == (self.distances is None):
            raise ValueError("give either the points, as x, or a square table of their distances")
        if not 2 <= self.count <= MOST_POINTS:
            raise ValueError(f"merging by hand needs 2 to {MOST_POINTS} points, not {self.count}")
        if self.clusters and self.clusters > self.count:
            raise ValueError(f"{self.count} points cannot be cut into {self.clusters} clusters")
        if self.distances:
            _check_distances(self.distances)
        return self

    @property
    def count(self) -> int:
        return len(self.x or self.distances or ())


def _check_distances(table: Matrix) -> None:
    if len(table[0]) != len(table):
        raise ValueError(f"distances has {len(table)} rows and {len(table[0])} columns, but it must be square")
    for i, row in enumerate(table):
        if row[i]:
            raise ValueError(f"the distance from point {i + 1} to itself is {number_text(row[i])}, not 0")
        if min(row) < 0:
            raise ValueError(f"row {i + 1} of distances has {number_text(min(row))}, but a distance cannot be negative")
    for i, j in combinations(range(len(table)), 2):
        if table[i][j] != table[j][i]:
            there, back = number_text(table[i][j]), number_text(table[j][i])
            raise ValueError(f"the distance from point {i + 1} to point {j + 1} is {there}, but back it is {back}")


class Conventions(Fields):
    linkage: Literal["single", "complete", "average"] = "single"
    distance: Literal["euclidean", "manhattan"] = "euclidean"


class Options(Lesson):
    points: int | None = Field(None, ge=5, le=8)
    given: Literal["distances", "points"] = "distances"
    goal: Literal["linkages-differ", "tie"] | None = None


class Merge(NamedTuple):
    left: Cluster
    right: Cluster
    height: Any
    ties: int  # other pairs that were as close

    @property
    def cluster(self) -> Cluster:
        return self.left | self.right

    @property
    def is_wide(self) -> bool:
        """Whether more than one pair of points lies between the two clusters."""
        return len(self.cluster) > 2


def apart(one: Cluster, other: Cluster, table: Matrix, linkage: str) -> Any:
    across = [table[i - 1][j - 1] for i in one for j in other]
    return {"single": min, "complete": max}[linkage](across) if linkage != "average" else sum(across) / len(across)


def merges_of(table: Matrix, linkage: str, *, halving: bool = False) -> list[Merge]:
    """A whole run on plain values, which takes the first of tied pairs. `halving` averages without regard to size."""
    clusters = [frozenset([point]) for point in range(1, len(table) + 1)]
    gaps = {frozenset(pair): apart(*pair, table, "single") for pair in combinations(clusters, 2)}
    run = []
    while len(clusters) > 1:
        pairs = {pair: gaps[frozenset(pair)] for pair in combinations(clusters, 2)}
        least = min(pairs.values())
        (left, right), *others = (pair for pair, gap in pairs.items() if math.isclose(gap, least, rel_tol=1e-12))
        run.append(Merge(left, right, least, len(others)))
        rest = [each for each in clusters if each not in (left, right)]
        for each in rest:
            halves = (gaps[frozenset((each, side))] / 2 for side in (left, right))
            gaps[frozenset((each, left | right))] = (
                sum(halves) if halving else apart(each, left | right, table, linkage)
            )
        clusters = sorted([*rest, left | right], key=min)
    return run


def _suits(table: Matrix, options: Options, linkage: str) -> bool:
    """Whether the distances show the goal, and each wrong linkage changes some merge or height visibly."""
    run = merges_of(table, linkage)
    others = [merges_of(table, other) for other in MEANING if other != linkage]
    ties = [each.ties for each in run]
    if options.goal == "tie":
        is_tied_once = sum(ties) == 1 and not ties[-2]
        return is_tied_once and len({each.cluster for each in run} ^ _after_other_tie_break(table, linkage)) > 0
    if any(ties) or any(each.ties for other in others for each in other):
        return False
    if any(later.height - earlier.height < run[-1].height / 25 for earlier, later in pairwise(run)):
        return False
    differ = any({each.cluster for each in other} != {each.cluster for each in run} for other in others)
    return differ or (options.goal is None and options.difficulty == "easy")


def _after_other_tie_break(table: Matrix, linkage: str) -> set[Cluster]:
    """The clusters formed where the points are taken in reverse order."""
    backwards = merges_of([row[::-1] for row in table[::-1]], linkage)
    return {frozenset(len(table) + 1 - point for point in each.cluster) for each in backwards}


def _table_of(x: Matrix, distance: str) -> list[list[Any]]:
    return [[remoteness(a, b, distance) for b in x] for a in x]


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    count, as_points = options.points or options.sized(5, 6, 7), options.given == "points"
    x = [(dice.integer(0, 12 if as_points else 36), dice.integer(0, 9 if as_points else 28)) for _ in range(count)]
    if as_points and conventions.distance == "manhattan":
        table = _table_of(x, "manhattan")
    else:  # rounding up keeps the triangle inequality
        table = [[math.dist(a, b) if as_points else math.ceil(math.dist(a, b)) for b in x] for a in x]
    if min(table[i][j] for i, j in combinations(range(count), 2)) < 2 or not _suits(
        table, options, conventions.linkage
    ):
        raise Redraw
    fields = {"x": x} if as_points else {"distances": table, "story": dice.choice([*STORIES])}
    return Data.model_validate({**fields, "clusters": 2 if count < 6 else 3})


def ask(data: Data, conventions: Conventions) -> list[str]:
    """The last merge joins everything, so only its height is asked."""
    return [*(f"merge.{step}" for step in range(1, data.count - 1)), "height.*", *["cut"] * (data.count > 3)]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _introduce(data, conventions, work)
    run = Run(data, conventions, work)
    for step in range(1, data.count):
        run.merge(step)
    run.cut()
    run.choose_dendrogram()
    if run.is_tied:
        work.state("Where two pairs of clusters are equally close, merge either. Carry on from your own choice.")


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    work.say(STORIES[data.story] if data.story else "Build a hierarchy of clusters for the points below.")
    method = f"Run agglomerative clustering with {conventions.linkage} linkage."
    if data.x:
        work.say(method, points_table(data.x, {}))
        if len(data.x[0]) == 2:
            work.say(Figure((plots.around(data.x, [numbered_points(data.x)]),), "The table's points on a grid."))
        if len(data.x[0]) > 1:
            work.state(f"Use {conventions.distance.title()} distance between points.")
    else:
        numbers = tuple(map(str, range(1, data.count + 1)))
        rows = tuple((f"**{n}**", *map(maths, row)) for n, row in zip(numbers, data.distances or (), strict=True))
        work.say(
            f"The table gives the distances between {data.story or 'points'} 1 to {data.count}. {method}",
            Table(("", *numbers), rows, "c" + "r" * data.count),
        )
    work.state(
        f"The distance between two clusters is the {MEANING[conventions.linkage]} distance between a point of one and "
        "a point of the other.",
        "The height of a merge is the distance between the two clusters that it joins.",
    )


def _braced(cluster: Cluster) -> str:
    return tex.value(frozenset(map(Fraction, cluster)))


def _in_order(clustering: Any) -> list[Cluster]:
    return sorted((frozenset(map(int, each)) for each in clustering), key=min)


class Run:
    """The merges so far. Each is written over the student's own earlier ones."""

    def __init__(self, data: Data, conventions: Conventions, work: Work) -> None:
        self.data, self.linkage, self.work = data, conventions.linkage, work
        distances = given(data.distances or _table_of(data.x or (), conventions.distance))
        is_squared = data.x and conventions.distance == "euclidean"
        self.distances = work.aside("distances", sqrt(distances) if is_squared else distances)
        self.table = work.value(self.distances)
        self.key = merges_of(self.table, self.linkage)
        self.points = range(1, data.count + 1)
        self.clusterings = [set_of(set_of([point]) for point in self.points)]  # after each merge, from 0
        self.merges: list[Expr] = []
        self.reachable = [[work.value(self.clusterings[0])]]  # the same, by every way of breaking the ties
        self.is_tied = False

    def _agreeing(self, merges: int) -> dict[str, Any]:
        """The settings of a step that must agree with the student's own tie-breaks in the first merges."""
        names = [f"merge.{step}" for step in range(1, merges + 1)]
        return {"chosen": names, "in_turn": True} if self.is_tied and names else {}

    def _height(self, before: Like, merged: Like, linkage: str) -> Expr:
        across = algorithms.between_clusters(before, merged, self.distances)
        return SUMMARY[linkage](across)

    def _halved(self) -> Expr:
        """What each pair of points weighs for one who averages two clusters' distances whatever their sizes."""
        weights = vector(Fraction(1, 2) ** total(has(each, point) for each in self.merges) for point in self.points)
        return outer(weights, weights)

    def merge(self, step: int) -> None:
        work, before, key = self.work, self.clusterings[-1], self.key[step - 1]
        ways = self._ways_on() if self.is_tied or key.ties else []
        wrong = {other: mistake for other, mistake in OTHER_LINKAGE.items() if other != self.linkage and step > 1}
        weights = self._halved() if self.linkage == "average" and step > 2 else None

        def closest(linkage: str, weights: Expr | None = None) -> Expr:
            return algorithms.closest_clusters(before, self.distances, linkage, weights)

        def cell(column: str) -> Cell:
            instruction = "For each merge in turn, list all the points of the new cluster, and give the height."
            return Cell("Merges", "Merge", str(step), column, instruction)

        mistakes: dict[Mistake, Like] = {mistake: closest(other) for other, mistake in wrong.items()}
        if weights is not None:
            mistakes[SIZES_IGNORED] = closest("average", weights)
        rivals = dict.fromkeys(merged for _, merged in ways if self.is_tied)
        merged = work.step(
            f"merge.{step}",
            any_of(closest(self.linkage), *rivals) if rivals else closest(self.linkage),
            symbol=f"C_{{{step}}}",
            prompt=f"List all the points of the cluster formed by merge {step}.",
            why=self._why(step),
            mistakes=mistakes if step < self.data.count - 1 else {},
            hint="Find the distance between each pair of the clusters that you have now, and join the closest pair.",
            cell=cell("New cluster") if work.asks("merge.1") else None,
            **self._agreeing(step - 1),
        )
        self.is_tied |= bool(key.ties)

        mistakes = {mistake: self._height(before, merged, other) for other, mistake in wrong.items()}
        if weights is not None:
            top, bottom = (algorithms.between_clusters(before, merged, w) for w in (weights * self.distances, weights))
            mistakes[SIZES_IGNORED] = total(top) / total(bottom)
        heights = {work.value(each): each for each in (self._height(*way, self.linkage) for way in ways)}
        # Where the student's merge joins nothing, its height can still be that of their closest clusters.
        touched = such_that(before, lambda cluster: size_of(intersection(cluster, merged)) > 0)
        joined = when(size_of(touched) > 1, merged, work.aside(f"closest.{step}", closest(self.linkage)))
        height = self._height(before, joined, self.linkage)
        height = named(f"d({_braced(key.left)}, {_braced(key.right)})", height if key.is_wide else result_of(height))
        settings = self._agreeing(step)
        why = f"Take the {MEANING[self.linkage]} of the distances from one cluster's points to the other's."
        if len(heights) > 1:  # a key with several heights is printed without its arithmetic
            across = work.value(algorithms.between_clusters(before, joined, self.distances))
            why += f" With our tie-break, those are {listing(list(map(maths, across)))}."
            own, *others = map(tex.value, heights)
            settings["tex"] = rf"{own} \text{{ (after another tie-break, }} {', '.join(others[:3])} \text{{)}}"
        work.step(
            f"height.{step}",
            any_of(height, *heights.values()) if len(heights) > 1 else height,
            symbol=f"h_{{{step}}}",
            prompt=f"Give the height of merge {step}.",
            why=why * key.is_wide,
            mistakes=mistakes,
            hint=f"Take the {MEANING[self.linkage]} distance between a point of one cluster and a point of the other.",
            cell=cell("Height") if work.asks("merge.1") else None,
            **settings,
        )
        if 2 < len(work.value(before)) <= LARGEST_TABLE and (step > 1 or self.data.x):
            work.explain(self._distance_table(step), under=f"merge.{step}")

        made = set_of([intersection(merged, set_of(self.points))])
        self.merges.append(merged)
        self.clusterings.append(work.aside(f"clusters.{step}", algorithms.connected(union(before, made))))
        after = (frozenset([new, *(each for each in old if not each <= new)]) for old, new in ways)
        self.reachable.append(list(dict.fromkeys(after)) or [work.value(self.clusterings[-1])])

    def _ways_on(self) -> list[tuple[Any, Any]]:
        """Each clustering that some tie-break has led to, with each merge that it allows."""
        if len(self.reachable[-1]) > MOST_TIED_CLUSTERINGS:
            raise AuthorError(
                f"data: so many distances tie that over {MOST_TIED_CLUSTERINGS} clusterings are right. "
                "Use fewer points, or make some distances differ."
            )
        return [
            (before, merged)
            for before in self.reachable[-1]
            for merged in self.work.values(algorithms.closest_clusters(before, self.distances, self.linkage))
        ]

    def _why(self, step: int) -> str:
        key = self.key[step - 1]
        pair = f"${_braced(key.left)}$ and ${_braced(key.right)}$"
        if step == self.data.count - 1:
            return f"For merge {step}, only {pair} are left."
        start = "Each point starts as a cluster of its own. " * (step == 1)
        if key.ties:
            return f"{start}Merge {step} has a tie for the closest pair. Any tied pair is right, and we merge {pair}."
        after_tie = "With our tie-break, merge" if len(self.reachable[-1]) > 1 else "Merge"
        return f"{start}{after_tie} {step} joins the closest clusters, {pair}."

    def _distance_table(self, step: int) -> Table:
        clusters, least = _in_order(self.reachable[step - 1][0]), self.key[step - 1].height

        def entry(one: Cluster, other: Cluster) -> str:
            gap = apart(one, other, self.table, self.linkage)
            shown = tex.value(float(gap) if gap * 1000 % 1 else gap)
            return rf"$\mathbf{{{shown}}}$" if math.isclose(gap, least) else f"${shown}$"

        rows = tuple(
            (f"${_braced(one)}$", *(entry(one, other) if min(other) < min(one) else "" for other in clusters[:-1]))
            for one in clusters[1:]
        )
        header = ("", *(f"${_braced(each)}$" for each in clusters[:-1]))
        return Table(header, rows, "l" + "c" * len(rows), f"Distances before merge {step}, with the smallest in bold.")

    def cut(self) -> None:
        clusters = self.data.clusters or 2
        made = self.data.count - clusters
        own, *others = map(algorithms.cluster_labels, (self.clusterings[made], *self.reachable[made][1:]))
        undone = (
            "nothing" if clusters == 1 else "the last merge" if clusters == 2 else f"the last {clusters - 1} merges"
        )
        self.work.step(
            "cut",
            any_of(own, *others) if others else own,
            kind="partition",
            symbol=r"\text{clusters}",
            prompt=f"Cut the dendrogram into {clusters} cluster{'s' * (clusters > 1)}. "
            "List the points of each cluster in its own braces.",
            why=f"Undo {undone}, as the dashed line in the figure below does."
            + " Another tie-break gives other clusters." * bool(others),
            mistakes={CUT_TOO_LOW: algorithms.cluster_labels(self.clusterings[made - 1])} if made else {},
            tex=r"\text{ or }".join(r",\ ".join(map(_braced, _in_order(each))) for each in self.reachable[made][:2]),
            hint="Each merge leaves one cluster fewer. Stop merging when the right number are left.",
            **self._agreeing(made),
        )
        heights = [0, *(float(each.height) for each in self.key), 1.1 * self.key[-1].height]
        plot = dendrogram(self.key, heights[-1], cut=(heights[made] + heights[made + 1]) / 2)
        figure = Figure((plot,), f"A dendrogram. {_in_words(self.key)}.")
        if self.work.asks("cut"):
            self.work.explain(figure, under="cut")
        elif not self.work.asks("dendrogram"):
            self.work.explain(Figure((dendrogram(self.key, heights[-1]),), figure.alt, "The dendrogram."))

    def _is_valid(self, run: list[Merge]) -> bool:
        """Whether some way of breaking the ties gives this dendrogram."""
        clusters = {frozenset([point]) for point in self.points}
        for each in run:
            least = min(apart(*pair, self.table, self.linkage) for pair in combinations(clusters, 2))
            own = apart(each.left, each.right, self.table, self.linkage)
            if not math.isclose(own, least) or not math.isclose(each.height, least):
                return False
            clusters ^= {each.left, each.right, each.cluster}
        return True

    def _twin(self, run: list[Merge]) -> list[Merge] | None:
        """A wrong dendrogram with the same heights, in which two leaves have changed places."""
        formed = {each.cluster for each in run}
        latest_first = [*dict.fromkeys(point for each in run for point in sorted(each.cluster))][::-1]
        swaps = (_swapped(run, *pair) for pair in combinations(latest_first, 2))
        changed = (twin for twin in swaps if {each.cluster for each in twin} != formed)
        return next((twin for twin in changed if not self._is_valid(twin)), None)

    def choose_dendrogram(self) -> None:
        runs = [(OTHER_LINKAGE[other], merges_of(self.table, other)) for other in MEANING if other != self.linkage]
        rivals = [(mistake, run) for mistake, run in runs if not self._is_valid(run)]
        # One wrong linkage, and a twin of each tree with other leaves, so that no figure stands out.
        wrong = [rivals[max(self.key[0].cluster) % len(rivals)]] if rivals else []
        twins = ((mistake, self._twin(run)) for mistake, run in [(WRONG_LEAVES, self.key), *wrong])
        wrong += [(mistake, twin) for mistake, twin in twins if twin]
        if not wrong:
            return
        top = 1.1 * max(run[-1].height for run in (self.key, *(run for _, run in wrong)))
        plots.which_figure(
            self.work,
            "dendrogram",
            (dendrogram(self.key, top), _in_words(self.key, by_eye=True)),
            [(mistake, dendrogram(run, top), _in_words(run, by_eye=True)) for mistake, run in wrong],
            prompt=f"Which dendrogram {'can' if self.is_tied else 'does'} {self.linkage} linkage give?",
            why=f"Only figure {{letter}} has the right merges at the right heights. {_in_words(self.key)}.",
            hint="Work out the merges in order. Check both the points that each one joins and its height.",
        )


def _swapped(run: list[Merge], one: int, other: int) -> list[Merge]:
    """The same tree with two leaves exchanged."""

    def renumbered(cluster: Cluster) -> Cluster:
        return frozenset({one: other, other: one}.get(point, point) for point in cluster)

    sides = (sorted(map(renumbered, (each.left, each.right)), key=min) for each in run)
    return [each._replace(left=left, right=right) for each, (left, right) in zip(run, sides, strict=True)]


def _in_words(run: list[Merge], *, by_eye: bool = False) -> str:
    """Describe a dendrogram. `by_eye` gives its heights no more closely than they can be read off the figure."""

    def height(merge: Merge) -> str:
        if by_eye:
            return f"about {number_text(Fraction(f'{float(merge.height):.2g}'))}"
        return decimal_text(merge.height, 3).rstrip("0").rstrip(".")

    formed = (f"({', '.join(map(str, sorted(each.cluster)))}) at {height(each)}" for each in run)
    return f"It forms {', then '.join(formed)}"


def dendrogram(run: list[Merge], top: float, cut: float | None = None) -> Plot:
    leaves = {frozenset([point]): [point] for point in run[-1].cluster}
    for each in run:
        leaves[each.cluster] = leaves[each.left] + leaves[each.right]
    ticks = tuple((float(at), str(point)) for at, point in enumerate(leaves[run[-1].cluster], 1))
    tops = {frozenset([int(point)]): (at, 0.0) for at, point in ticks}
    marks: list[Mark] = []
    for each in run:
        left, right, height = tops[each.left], tops[each.right], float(each.height)
        marks.append(Polyline((left, (left[0], height), (right[0], height), right)))
        tops[each.cluster] = (left[0] + right[0]) / 2, height
    across = 0.5, len(ticks) + 0.5
    if cut is not None:
        marks.append(Polyline(((across[0], cut), (across[1], cut)), "dashed"))
    return Plot(across, (0.0, float(top) or 1.0), tuple(marks), "Point", "Height", equal_scale=False, x_ticks=ticks)


TOPIC = Topic("Clustering", "Hierarchical clustering", "Merge the closest clusters, and cut the dendrogram.", 1520)
FAMILY = Family(
    "Hierarchical clustering",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    reuse=Reuse("Build a hierarchy of clusters for {data}."),
    symbols={"features": "x"},
)
