"""DBSCAN: sort points into core, border and noise by their neighbourhoods, and count the clusters."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import Cell, Dataset, Dice, Expr, Family, Fields, Figure, Lesson, Like, Mark, Mistake, Plot
from autograder.authoring import Polyline, Positive, Redraw, Reuse, Topic, Work, algorithms, any_of, ascending, drawings
from autograder.authoring import given, has, intersection, item, listing, maths, plots, point_numbers, points_table
from autograder.authoring import result_of, set_of, size_of, such_that, tex, union, when, without
from autograder.families.clustering.shared import numbered_points, remoteness

SELF_LEFT_OUT = Mistake("self-left-out", "A point is in its own neighbourhood. Count it too.", occasional=True)
STRICT_RADIUS = Mistake(
    "strict-radius", "A point whose distance is exactly the radius is inside the neighbourhood.", occasional=True
)
MORE_THAN = Mistake(
    "more-than", "A point with exactly MinPts points in its neighbourhood is already a core point.", occasional=True
)
BORDER_EXTENDS = Mistake(
    "border-extends", "Only core points extend a cluster. Being near a border point is not enough.", occasional=True
)
BORDER_AS_NOISE = Mistake(
    "border-as-noise", "Not every point that fails to be core is noise. One near a core point joins its cluster.", True
)
ONE_STEP = Mistake(
    "one-step", "The cluster does not stop at the first neighbourhood. Expand it from each core point it gains.", True
)
NOISE_COUNTED = Mistake("noise-counted", "Noise points belong to no cluster, and do not form one.", occasional=True)

MOST_POINTS = 60
SET_WEIGHT = 2  # of a part that lists points; one point's count has a half
HEIGHT = 8  # of the grid that points are drawn on
STORIES = {
    ("East", "North"): "A city looks for accident hot spots on a map of last month's collisions.",
    ("Across", "Up"): "An astronomer looks for groups of stars in a photograph, among some stray ones.",
    ("Length", "Width"): "A grower looks for varieties among some seeds, a few of which may be odd ones.",
    ("Hour", "Spend"): "A bank looks for a customer's habits, and for payments that fit none of them.",
}
Rows = frozenset[int]


class Data(Dataset):
    eps: Positive
    min_points: int = Field(ge=1, strict=True)

    @model_validator(mode="after")
    def _few_enough(self) -> Self:
        if len(self.x) > MOST_POINTS:
            raise ValueError(f"there are {len(self.x)} points, but at most {MOST_POINTS} can be clustered by hand")
        return self


class Conventions(Fields):
    distance: Literal["euclidean", "manhattan"] = "euclidean"


class Options(Lesson):
    points: int | None = Field(None, ge=8, le=16)
    goal: Literal["near-border", "shared-border"] | None = None


class Scan:
    """DBSCAN on plain values. Points count from 1."""

    def __init__(self, x: Sequence[Sequence[Any]], eps: Any, min_points: int, distance: str) -> None:
        power, self.points = 1 if distance == "manhattan" else 2, frozenset(range(1, len(x) + 1))
        self.near = {point: {point} for point in sorted(self.points)}
        self.inside = {point: {point} for point in sorted(self.points)}  # without those exactly at the radius
        for (i, a), (j, b) in combinations(enumerate(x, 1), 2):
            beyond = remoteness(a, b, distance) - eps**power
            for sets in [self.near] * (beyond <= 0) + [self.inside] * (beyond < 0):
                sets[i].add(j)
                sets[j].add(i)
        self.core = frozenset(point for point, near in self.near.items() if len(near) >= min_points)
        self.border = self.around(self.core) - self.core
        self.noise = self.points - self.core - self.border
        self.cores: list[Rows] = []  # of each cluster
        for point in sorted(self.core):
            if not any(point in each for each in self.cores):
                grown = frozenset([point])
                while (wider := self.around(grown) & self.core) != grown:
                    grown = wider
                self.cores.append(grown)
        self.shared = [
            point for point in sorted(self.border) if sum(bool(self.near[point] & c) for c in self.cores) > 1
        ]

    def around(self, points: Rows) -> Rows:
        return frozenset().union(*(self.near[point] for point in points))

    def shows(self, goal: str | None) -> bool:
        """Whether there are points of each type, and the goal's special case but no shared border otherwise."""
        if not (self.core and self.border and self.noise) or bool(self.shared) != (goal == "shared-border"):
            return False
        return goal != "near-border" or bool(self.around(self.border) & self.noise)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Scatter points round a few seeds, and add strays."""
    count = options.points or (12 if options.goal else options.sized(8, 11, 14))
    min_points = 4 if options.goal else options.sized(3, dice.integer(3, 4), 4)
    most = max(1, min(3, (count - 2) // min_points))
    clusters = dice.integer(min(most, 1 + (count > 9 or options.goal == "shared-border")), most)
    offsets = [(a, b) for a in range(-2, 3) for b in range(-2, 3) if 0 < a * a + b * b <= 4]
    for _ in range(40):
        x = [(2 + 4 * at + dice.integer(0, 1), dice.integer(2, HEIGHT - 1)) for at in range(clusters)]
        for seed in list(x):
            x += [(seed[0] + a, seed[1] + b) for a, b in dice.sample(offsets, min_points - 1)]
        x = list(dict.fromkeys(x))
        while len(x) < count:
            (a, b), (across, up) = dice.choice(x), dice.choice(offsets)
            is_stray = len(x) >= count - 1 - (count > clusters * min_points + 2)
            new = (dice.integer(1, 4 * clusters + 2), dice.integer(1, HEIGHT)) if is_stray else (a + across, b + up)
            x += [new] * (new not in x and min(new) >= 0)
        x = dice.shuffled(x)
        scan = Scan(x, 2, min_points, conventions.distance)
        # A wrong radius or count must lose some core points, and leave more than a guess of the first rows.
        left = (
            {point for point in scan.core if len(scan.inside[point]) >= min_points},
            {point for point in scan.core if len(scan.near[point]) > min_points},
        )
        is_telling = all(each != scan.core and max(each, default=0) > len(each) for each in left)
        if scan.shows(options.goal) and is_telling and len(scan.cores) == clusters:
            fields = {"x": x, "eps": 2, "min_points": min_points, "headings": dice.choice([*STORIES])}
            return Data.model_validate(fields)
    raise Redraw("core, border and noise points that suit the goal")


def ask(data: Data, conventions: Conventions) -> list[str]:
    return [*["count.*"] * (len(data.x) <= 16), "core", "border", "noise", "clusters", "first_cluster"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    scan = Scan(data.x, data.eps, data.min_points, conventions.distance)
    _introduce(data, conventions, work)
    core = _core(data, scan, work)
    everyone = set_of(sorted(scan.points))
    near = {point: given(set_of(sorted(each))) for point, each in scan.near.items()}
    inside = {point: given(set_of(sorted(each))) for point, each in scan.inside.items()}

    def neighbourhoods(points: Like, sets: dict[int, Expr]) -> Expr:
        return set_of(sets.values(), where=[has(points, point) for point in sets])

    def around(points: Like, sets: dict[int, Expr] = near) -> Expr:
        return union(neighbourhoods(points, sets))

    def linked(sets: dict[int, Expr]) -> Expr:
        """The core points of each cluster."""
        return algorithms.connected(neighbourhoods(core, {at: intersection(each, core) for at, each in sets.items()}))

    # What is joined up if any point may extend a cluster.
    chains = work.aside(
        "chains",
        such_that(algorithms.connected(set_of(near.values())), lambda each: size_of(intersection(each, core)) > 0),
    )
    border = work.step(
        "border",
        result_of(without(around(core), core)),
        symbol=r"\text{border}",
        prompt="List the border points, or write none.",
        why=_why_border(scan),
        mistakes={
            STRICT_RADIUS: without(around(core, inside), core),
            BORDER_EXTENDS: without(union(chains), core),
        },
        weight=SET_WEIGHT,
        hint="For each point that is not core, look for a core point in its neighbourhood.",
    )
    noise = work.step(
        "noise",
        any_of(result_of(without(everyone, union(core, border))), without(everyone, union(core, around(core)))),
        symbol=r"\text{noise}",
        prompt="List the noise points, or write none.",
        why="Every point that is neither core nor border is noise.",
        mistakes={BORDER_AS_NOISE: without(everyone, core)},
        weight=SET_WEIGHT,
        hint="A noise point is not core, and has no core point in its neighbourhood.",
    )
    cores = work.aside("cores", linked(near))
    groups = listing([maths(frozenset(map(Fraction, each))) for each in scan.cores]) if scan.cores else ""
    work.step(
        "clusters",
        result_of(size_of(cores)),
        kind="count",
        symbol=r"\text{clusters}",
        prompt="How many clusters does DBSCAN find?",
        why="Link core points that are in each other's neighbourhoods. Each linked group, with its border points, is "
        f"one cluster. The core points are grouped as {groups}."
        if groups
        else "A cluster needs a core point, and there is none.",
        mistakes={
            STRICT_RADIUS: size_of(linked(inside)),
            BORDER_EXTENDS: size_of(chains),
            NOISE_COUNTED: any_of(size_of(cores) + (size_of(noise) > 0), size_of(cores) + size_of(noise)),
        },
        hint="Link each core point to the core points in its neighbourhood, and count the separate groups.",
    )

    first = work.aside("first", when(size_of(core) > 0, item(ascending(core), 0), 0))

    def from_first(sets: Expr) -> Expr:
        return union(such_that(sets, lambda each: has(each, first)))

    work.step(
        "first_cluster",
        result_of(around(work.aside("first_cores", from_first(cores)))),
        symbol=r"\text{first cluster}",
        prompt="DBSCAN grows its first cluster from the core point with the lowest number. "
        "List all the points of that cluster, or write none.",
        why=_why_first(scan),
        mistakes={
            STRICT_RADIUS: around(work.aside("first_cores_inside", from_first(linked(inside))), inside),
            BORDER_EXTENDS: from_first(chains),
            BORDER_AS_NOISE: from_first(cores),
            ONE_STEP: around(set_of([first])),
        },
        weight=SET_WEIGHT,
        hint="Add the neighbourhood of that core point. Then add the neighbourhood of each core point that you gained.",
    )
    if data.features == 2:
        work.explain(_solved_figure(data, scan))


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    work.say(
        STORIES.get(tuple(data.headings or ()), "Find the dense groups among the points below."),  # type: ignore[arg-type]
        rf"Run DBSCAN with radius $\varepsilon = {tex.value(data.eps)}$ and MinPts $= {data.min_points}$.",
        points_table(data.x, {}),
    )
    if data.features == 2 and not drawings.asked(work, "draw.core"):
        work.say(Figure((_plot(data),), "The table's points on a grid."))
    distance = f"{conventions.distance.title()} distance" if data.features > 1 else "distance"
    work.state(
        rf"A point's neighbourhood holds every point at {distance} at most $\varepsilon$, including the point itself.",
        "A core point has at least MinPts points in its neighbourhood.",
        "Any other point is a border point if it lies in a core point's neighbourhood, and otherwise it is noise.",
    )


def _core(data: Data, scan: Scan, work: Work) -> Expr:
    counts = []
    for point, near in scan.near.items():
        where = "Neighbourhoods", "Point", str(point)
        instruction = "Count the points in each point's neighbourhood."
        members = work.aside(f"near.{point}", given(set_of(sorted(near))), cell=Cell(*where, "Neighbourhood"))
        counts.append(
            work.step(
                f"count.{point}",
                result_of(size_of(members)),
                kind="count",
                symbol=rf"|N({point})|",
                prompt=f"Count the points in the neighbourhood of point {point}.",
                why=f"The neighbourhood of point {point} holds {point_numbers(sorted(near))}.",
                mistakes={SELF_LEFT_OUT: len(near) - 1, STRICT_RADIUS: len(scan.inside[point])},
                weight=Fraction(1, 2),
                hint="Count the point itself, and every point that is no farther from it than the radius.",
                cell=Cell(*where, "Count", instruction),
            )
        )
    core = result_of(set_of(scan.near, where=[count >= data.min_points for count in counts]))
    settings: dict[str, Any] = {
        "symbol": r"\text{core}",
        "why": f"The core points are those with a count of at least {data.min_points}.",
        "mistakes": {MORE_THAN: set_of(scan.near, where=[count > data.min_points for count in counts])},
        "weight": SET_WEIGHT,
        "hint": "Compare the number of points in each neighbourhood with MinPts.",
    }
    is_drawn = data.features == 2 and drawings.asked(work, "draw.core")
    if not is_drawn or work.asks("core"):
        core = work.step("core", core, prompt="List the core points, or write none.", **settings)
        settings |= {"why": "", "mistakes": {}}
    if not is_drawn:
        return core
    settings |= {
        "prompt": "Circle the core points on the plot.",
        "weight": SET_WEIGHT * (1 if work.asks("core") else 3),
    }
    drawn = drawings.circled(work, "draw.core", core, _plot(data), data.x, legend="core", **settings)
    return core if work.asks("core") else drawn


def _why_border(scan: Scan) -> str:
    beside: dict[int, list[int]] = {}
    for point in sorted(scan.border):
        beside.setdefault(min(scan.near[point] & scan.core), []).append(point)
    found = " ".join(f"Core point {core} reaches {point_numbers(points)}." for core, points in sorted(beside.items()))
    rule = "A border point is not core, but has a core point in its neighbourhood"
    near_border = sorted(scan.around(scan.border) & scan.noise)
    trap = f" Being near a border point is not enough for {point_numbers(near_border)}." if near_border else ""
    return f"{rule}. {found}{trap}" if found else f"{rule}. There is no such point."


def _why_first(scan: Scan) -> str:
    if not scan.cores:
        return "There is no core point to start from."
    start, *others = sorted(scan.cores[0])
    border = sorted(scan.around(scan.cores[0]) - scan.core)
    shared = [point for point in border if point in scan.shared]
    return (
        f"Start from point {start}. "
        + (f"The cluster spreads to core {point_numbers(others)}" if others else "It reaches no other core point")
        + (f", and takes in border {point_numbers(border)}." if border else ", and has no border point.")
        + (f" A later cluster also reaches {point_numbers(shared)}, but this one comes first." if shared else "")
    )


def _plot(data: Data) -> Plot:
    return plots.around(data.x, [numbered_points(data.x)])


def _solved_figure(data: Data, scan: Scan) -> Figure:
    types = ["core" if at in scan.core else "border" if at in scan.border else "noise" for at in scan.near]
    links: list[Mark] = [
        Polyline((plots.plane(data.x[i - 1]), plots.plane(data.x[j - 1])), "solid" if j in scan.core else "dashed")
        for i in sorted(scan.core)
        for j in sorted(scan.near[i])
        if j > i or j not in scan.core
    ]
    plot = plots.around(data.x, [*links, *plots.class_marks(data.x, types, ["core", "border", "noise"])])
    return Figure(
        (plot,), "The points, marked as core, border or noise.", "Each core point is joined to its neighbours."
    )


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    """Choose a radius that makes some point core, rounded up to two significant digits."""
    min_points, centre = min(dice.integer(3, 4), len(data.x)), dice.choice(data.x)
    power = 1 if conventions.distance == "manhattan" else 2
    gaps = sorted(remoteness(centre, point, conventions.distance) for point in data.x)
    reach = gaps[min_points - 1] ** (1 / power) or 1
    unit = Fraction(10) ** (math.floor(math.log10(reach)) - 1)
    return {"eps": math.ceil(round(reach / unit, 9)) * unit, "min_points": min_points}


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    if not Scan(data.x, data.eps, data.min_points, conventions.distance).shows(options.goal):
        yield "core, border and noise points that suit the goal"


FAMILY = Family(
    "Clustering by density: DBSCAN",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=Topic("Clustering", "DBSCAN", "Find the core, border and noise points, and grow the clusters.", order=1530),
    reuse=Reuse("Find the dense groups in {data}.", complete, screen, drawn_on=True),
    symbols={"features": "x"},
)
