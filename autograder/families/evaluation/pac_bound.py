"""Find how many examples a PAC bound asks for, and the VC dimension of a class of hypotheses."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, groupby, product
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import Dice, E, Exact, Expr, Family, Fields, Figure, Hint, Lesson, Like, Mistake, Plot, Redraw
from autograder.authoring import Rows, Table, Topic, Work, any_of, as_list, ceil, check_distinct, floor, given, listing
from autograder.authoring import log, maths, plots, point_numbers, product_of, result_of, scoring, set_of, size_of, sqrt
from autograder.authoring import tex, total, worked
from autograder.families.evaluation.shared import SUBJECT

ROUNDED_DOWN = Mistake("rounded-down", "The bound is a minimum, so round up. One example fewer would not meet it.")
ROUNDED_EARLY = Mistake("rounded-early", "This scales a rounded number. Round up only at the end.", True)
LOG_BASE = Mistake("log-base", "The bound uses the natural logarithm, ln. Check the base.")
CONFIDENCE = Mistake("confidence", "Delta is the chance that the guarantee fails, not the chance that it holds.", True)
NOT_SQUARED = Mistake("not-squared", "In the agnostic bound, the error is squared.")
CHOICE_MISSED = Mistake("choice-missed", "Some hypotheses are missing. Check every choice that the class allows.")
ADDED = Mistake("added", "The choices are made independently, so multiply their numbers.")
ALL_LABELLINGS = Mistake(
    "all-labellings", "This counts every labelling. Count only those that some hypothesis in the class gives.", True
)
NO_EMPTY = Mistake("no-empty", "One labelling is missing. A hypothesis may also make every point negative.", True)
ONE_TOO_MANY = Mistake(
    "one-too-many", "No set of this size is shattered. The VC dimension is the size of the largest set that is."
)
LOG_SIZE = Mistake(
    "log-size",
    "The logarithm of the number of hypotheses is only an upper bound. Find a shattered set.",
    True,
)

TASKS = {
    "conjunctions": "A clinic wants to learn, from past cases, which combination of symptoms calls for a scan.",
    "rules": "A bank wants to learn, from past cases, which loan applications are safe to approve.",
    "boxes": "A factory wants to learn, from past batches, which settings of a machine give good parts.",
}
LETTERS = "ABCDEF"
MOST_IN_A_SET = 8
MOST_LISTED = 16  # labellings in a sentence

Point = Sequence[Fraction]
Labelling = tuple[bool, ...]


def _all_labellings(count: int) -> list[Labelling]:
    return list(product((False, True), repeat=count))


def _by_runs(allows: Callable[[list[bool]], bool]) -> Callable[[Sequence[Point]], set[Labelling]]:
    """The labellings of points on a line, for a class that is known by the runs of equal labels that it allows."""

    def labellings(points: Sequence[Point]) -> set[Labelling]:
        order = sorted(range(len(points)), key=lambda at: points[at][0])
        every = _all_labellings(len(points))
        return {each for each in every if allows([label for label, _ in groupby(each[at] for at in order)])}

    return labellings


def _cuts(heights: Sequence[tuple[Fraction, ...]]) -> Iterator[Labelling]:
    """The labellings that a threshold on the points' heights gives, with either side positive."""
    for cut in heights:
        yield tuple(height >= cut for height in heights)
        yield tuple(height < cut for height in heights)


def _stumps(points: Sequence[Point]) -> set[Labelling]:
    return {each for axis in (0, 1) for each in _cuts([(point[axis],) for point in points])}


def _half_planes(points: Sequence[Point]) -> set[Labelling]:
    """Any boundary can be moved until it is parallel to two of the points, but for a slight turn either way."""
    found = _stumps(points)
    for (a, b), turn in product(combinations(points, 2), (1, -1)):
        across, up = b[0] - a[0], b[1] - a[1]
        found.update(_cuts([(across * y - up * x, turn * (across * x + up * y)) for x, y in points]))
    return found


def _rectangles(points: Sequence[Point]) -> set[Labelling]:
    def boxed(labelling: Labelling) -> Labelling:
        sides = list(zip(*(point for point, label in zip(points, labelling, strict=True) if label), strict=True))
        return tuple(
            bool(sides) and all(min(side) <= each <= max(side) for side, each in zip(sides, point, strict=True))
            for point in points
        )

    return set(map(boxed, _all_labellings(len(points))))


class Shapes(NamedTuple):
    """A class of hypotheses on the line or in the plane."""

    features: int
    vc: int
    labellings: Callable[[Sequence[Point]], set[Labelling]]
    definition: str
    shattered: str  # why some set as large as the VC dimension is shattered
    limit: str  # why no larger set is


ShapeName = Literal[
    "thresholds", "intervals", "signed-intervals", "two-intervals", "stumps", "half-planes", "rectangles"
]
SHAPES: dict[ShapeName, Shapes] = {
    "thresholds": Shapes(
        1,
        1,
        _by_runs(lambda runs: runs == sorted(runs)),
        "Each hypothesis chooses a threshold on the real line. It labels the points at or above the threshold "
        "positive, and the rest negative.",
        "One point is shattered, since the threshold can be on either side of it.",
        "No two points are: the labelling $({+},{-})$, from left to right, is impossible.",
    ),
    "intervals": Shapes(
        1,
        2,
        _by_runs(lambda runs: sum(runs) <= 1),
        "Each hypothesis chooses an interval of the real line. It labels the points in the interval positive, and the "
        "rest negative.",
        "Two points are shattered, since an interval can hold either, both or neither.",
        "No three points are: the labelling $({+},{-},{+})$, from left to right, is impossible.",
    ),
    "signed-intervals": Shapes(
        1,
        3,
        _by_runs(lambda runs: len(runs) <= 3),
        "Each hypothesis chooses an interval of the real line and a label. It gives that label to the points in the "
        "interval, and the other label to the rest.",
        "Three points are shattered, since the label can change twice along the line.",
        "No four points are: alternating labels change three times.",
    ),
    "two-intervals": Shapes(
        1,
        4,
        _by_runs(lambda runs: sum(runs) <= 2),
        "Each hypothesis chooses two intervals of the real line. It labels the points in either interval positive, and "
        "the rest negative.",
        "Four points are shattered, since their positives form at most two runs.",
        "No five points are: alternating labels that start with a positive need three intervals.",
    ),
    "stumps": Shapes(
        2,
        3,
        _stumps,
        "Each hypothesis is a decision stump. It chooses a horizontal or vertical line in the plane, and labels one "
        "side, which may be either, positive and the other negative.",
        "The points $(0, 1)$, $(1, 0)$ and $(2, 2)$ are shattered, since each can be cut off from the other two.",
        "No four points are: each axis has at most 3 gaps between them, which gives at most "
        r"$2 \cdot 3 \cdot 2 + 2 = 14$ of the 16 labellings.",
    ),
    "half-planes": Shapes(
        2,
        3,
        _half_planes,
        "Each hypothesis is a linear classifier. It chooses any straight line in the plane, and labels one side, which "
        "may be either, positive and the other negative.",
        "The corners of a triangle are shattered, since a line can cut off any one of them.",
        "No four points are. Either one lies in the triangle of the others, and cannot be cut off from them, or they "
        "form a convex quadrilateral, and one diagonal cannot be cut off from the other.",
    ),
    "rectangles": Shapes(
        2,
        4,
        _rectangles,
        "Each hypothesis chooses a rectangle whose sides are parallel to the axes. It labels the points inside the "
        "rectangle or on its edge positive, and the rest negative.",
        r"The points $(\pm 1, 0)$ and $(0, \pm 1)$ are shattered, since each side of a rectangle can shut out one.",
        "No five points are: a rectangle that holds a leftmost, a rightmost, a lowest and a highest point holds all "
        "five.",
    ),
}


def _read_count(value: object) -> object:
    """A large class may be written as a power, such as "2^100"."""
    power = re.fullmatch(r"(\d{1,6}) ?(?:\^|\*\*) ?(\d{1,4})", value.strip()) if isinstance(value, str) else None
    if power:
        return int(power[1]) ** int(power[2])
    return int(Fraction(repr(value))) if isinstance(value, float) and value.is_integer() else value


class Space(Fields):
    """A finite class of hypotheses, which the student counts."""

    type: Literal["conjunctions", "rules", "boxes"]
    sizes: Annotated[
        list[Annotated[int, Field(ge=2, le=100)]], BeforeValidator(as_list), Field(min_length=1, max_length=8)
    ]

    @model_validator(mode="after")
    def _one_size_for_conjunctions(self) -> Self:
        if self.type == "conjunctions" and (len(self.sizes) > 1 or self.sizes[0] > 30):
            raise ValueError("for conjunctions, sizes is one number up to 30: how many Boolean attributes there are")
        return self


Bits = Annotated[list[Literal[0, 1]], Field(min_length=1, max_length=MOST_IN_A_SET)]
Members = Annotated[list[int], Field(min_length=1, max_length=MOST_IN_A_SET)]


class Data(Fields):
    hypotheses: Annotated[int, BeforeValidator(_read_count)] | None = Field(default=None, ge=1)
    space: Space | None = None
    epsilon: Exact | None = None
    delta: Exact | None = None
    available: int | None = Field(None, ge=1, le=10**12)
    shatter: ShapeName | None = None
    points: Rows | None = None
    table: list[Bits] | None = Field(default=None, min_length=1, max_length=40)
    sets: list[Members] | None = Field(default=None, min_length=1, max_length=len(LETTERS))

    @model_validator(mode="after")
    def _one_exercise(self) -> Self:
        if sum(each is not None for each in (self.hypotheses, self.space, self.shatter, self.table)) != 1:
            raise ValueError("give exactly one of hypotheses, space, shatter and table")
        unused = ("epsilon", "delta", "available") if self.is_shattering else ("points", "sets")
        if stray := [name for name in (*unused, *["points"] * bool(self.table)) if getattr(self, name) is not None]:
            raise ValueError(f"{stray[0]} is not used with this class of hypotheses. Remove it")
        if self.is_shattering:
            self._check_points()
            return self
        for name, value in (("epsilon", self.epsilon), ("delta", self.delta)):
            if value is None or not 0 < value < 1:
                raise ValueError(f"{name} must be given, as a number between 0 and 1")
        if self.epsilon and self.epsilon < Fraction(1, 10_000):
            raise ValueError("epsilon must be at least 0.0001, or the number of examples is too large to work out")
        if (self.hypotheses or 0) > 10**300:
            raise ValueError("hypotheses may be at most 10^300")
        return self

    def _check_points(self) -> None:
        if self.table and len(set(map(len, self.table))) > 1:
            raise ValueError("each row of table needs the same number of labels: one for each point")
        if self.shatter and self.points:
            if len(self.points[0]) != (needed := SHAPES[self.shatter].features):
                raise ValueError(f"for {self.shatter}, each point is {('a number', 'a pair')[needed - 1]}")
            if len(self.points) > MOST_IN_A_SET:
                raise ValueError(f"there are {len(self.points)} points, and at most {MOST_IN_A_SET} can be used")
            check_distinct("the point", (", ".join(map(str, point)) for point in self.points))
        for members in self.sets or ():
            check_distinct("in a set, the point", map(str, members))
            if outside := [each for each in members if not 1 <= each <= self.point_count]:
                raise ValueError(f"sets has the point {outside[0]}, but there are {self.point_count} points")

    @property
    def is_shattering(self) -> bool:
        return bool(self.shatter or self.table)

    @property
    def point_count(self) -> int:
        return len(self.table[0] if self.table else self.points or ())

    def labellings(self, members: Sequence[int]) -> set[Labelling]:
        """The labellings that the class gives to some of the points, which count from 1."""
        if self.shatter and self.points:
            return SHAPES[self.shatter].labellings([self.points[at - 1] for at in members])
        return {tuple(bool(row[at - 1]) for at in members) for row in self.table or ()}

    def shatters(self, members: Sequence[int]) -> bool:
        return len(self.labellings(members)) == len(_all_labellings(len(members)))

    def subsets(self, size: int) -> list[list[int]]:
        return [list(each) for each in combinations(range(1, self.point_count + 1), size)]


class Conventions(Fields):
    case: Annotated[
        Literal["realisable", "agnostic"], BeforeValidator(lambda case: "realisable" if case == "realizable" else case)
    ] = "realisable"
    tails: Literal["two", "one"] = "two"


class Options(Lesson):
    task: Literal["bound", "vc"] = "bound"
    shatter: ShapeName | Literal["table"] | None = None
    goal: Literal["some-not-all"] | None = None

    @model_validator(mode="after")
    def _settings_of_the_task(self) -> Self:
        if self.task != "vc" and (self.shatter or self.goal):
            raise ValueError('shatter and goal are about the VC dimension. Add task = "vc"')
        if self.goal and self.shatter in SHAPES and SHAPES[self.shatter].features == 1:
            raise ValueError("on a line, only a set's size decides if it is shattered. Change the class or the goal")
        return self


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    if options.task == "vc":
        return _draw_points(dice, options)
    kind = dice.choice(options.sized(["conjunctions"], ["conjunctions", "rules", "rules"], ["rules", "boxes"]))
    sizes = {
        "conjunctions": [dice.integer(4, 10)],
        "rules": sorted(dice.integer(2, 6) for _ in range(dice.integer(4, 5))),
        "boxes": [dice.integer(5, 20), dice.integer(5, 20)],
    }
    hundredths = (2, 3, 4, 5, 6, 8, 10, 12, 15) if conventions.case == "realisable" else (10, 12, 15, 16, 20, 25)
    return Data(
        space=Space.model_validate({"type": kind, "sizes": sizes[kind]}),
        epsilon=Fraction(dice.choice(hundredths), 100),
        delta=Fraction(dice.choice((1, 2, 4, 5, 10)), 100),
        available=50 * dice.integer(3, 16),
    )


def _draw_points(dice: Dice, options: Options) -> Data:
    on_a_line, in_the_plane = ["intervals", "signed-intervals"], ["half-planes", "stumps", "table"]
    names = options.sized(["thresholds", *on_a_line], [*on_a_line, *in_the_plane], ["rectangles", "stumps", "table"])
    usual = dice.choice(in_the_plane if options.goal and options.difficulty != "hard" else names)
    name = str(options.shatter or usual)
    if name == "table":
        rows = dice.sample(list(product((0, 1), repeat=5)), dice.integer(8, 10))
        data = Data.model_validate({"table": list(map(list, rows))})
        vc = len(_largest_shattered(data))
    else:
        shapes = next(each for key, each in SHAPES.items() if key == name)
        places = [[x] for x in range(10)] if shapes.features == 1 else [[x, y] for x in range(5) for y in range(5)]
        data, vc = Data.model_validate({"shatter": name, "points": sorted(dice.sample(places, 6))}), shapes.vc

    def pick(size: int, is_shattered: bool) -> list[int]:
        for members in dice.shuffled(data.subsets(size)):
            if members not in sets and data.shatters(members) == is_shattered:
                return members
        raise Redraw

    # One set shows that the dimension is at least this, and the others show how shattering fails.
    sets: list[list[int]] = []
    sets.append(pick(vc, True))
    sets.append(pick(vc + 1 if name != "rectangles" else vc, False))
    if name in (*in_the_plane, "rectangles") and (options.goal or dice.integer(0, 1)):
        sets.append(pick(vc, False))
    else:
        sizes = [size for size in range(2, 6 if data.points and len(data.points[0]) == 1 else 5) if size != vc]
        size = dice.choice([size for size in sizes if size != len(sets[1])] or sizes)
        sets.append(pick(size, size < vc))
    return data.model_copy(update={"sets": dice.shuffled(sets)})


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    if data.is_shattering:
        _shatter(data, work)
    else:
        _bound(data, conventions, work)


def _count_hypotheses(space: Space, work: Work) -> Expr:
    sizes = [given(size) for size in space.sizes]
    listed = listing(list(map(str, space.sizes)))
    attributes = f"{len(sizes)} attributes, which take" if len(sizes) > 1 else "one attribute, which takes"
    if space.type == "conjunctions":
        work.say(
            f"An example has {listed} Boolean attributes. A hypothesis in $H$ is a conjunction in which each attribute "
            "appears plain, appears negated, or does not appear. The empty conjunction is allowed."
        )
        count, missed, added = 3 ** sizes[0], 2 ** sizes[0], 3 * sizes[0]
        why = "There are three independent choices for each attribute."
    elif space.type == "rules":
        work.say(
            f"An example has {attributes} {listed} different values. A hypothesis in $H$ is a rule "
            "that, for each attribute, either requires one particular value or accepts any. It labels an example "
            "positive if all of its requirements are met."
        )
        choices = [worked(size + 1) for size in sizes]
        count, missed, added = product_of(choices), product_of(sizes), total(choices)
        why = "Each attribute has one choice for each of its values, and one more for accepting any."
    else:
        work.say(
            f"An example has {attributes} {listed} ordered values. A hypothesis in $H$ chooses a "
            "range of consecutive values for each attribute, which may be a single value but is not empty. It labels "
            "an example positive if every attribute is in its range."
        )
        choices = [worked(size * (size + 1) / 2) for size in sizes]
        count, missed, added = product_of(choices), product_of(size * (size - 1) / 2 for size in sizes), total(choices)
        why = "With $k$ values there are $k$ ranges of one value, $k - 1$ of two, and so on: $k(k + 1)/2$ in all."
    return work.step(
        "hypotheses",
        count,
        symbol="|H|",
        prompt="Count the hypotheses in $H$.",
        why=why,
        mistakes={CHOICE_MISSED: missed} | ({ADDED: added} if work.value(added) != work.value(count) else {}),
        kind="count",
        thousands=True,
        hint="Count the choices that a hypothesis has for one attribute. The attributes are chosen independently.",
    )


def _bound(data: Data, conventions: Conventions, work: Work) -> None:
    assert data.epsilon and data.delta
    is_agnostic = conventions.case == "agnostic"
    tails = 2 if is_agnostic and conventions.tails == "two" else 1
    work.say(TASKS[data.space.type] if data.space else "We want to learn a binary classifier from examples.")
    work.say(
        "A learner returns the hypothesis in a finite class $H$ with the lowest training error. It may be that no "
        "hypothesis in $H$ is perfect (the agnostic case)."
        if is_agnostic
        else "A learner returns a hypothesis from a finite class $H$ that makes no errors on its training examples. "
        "The target concept is in $H$ (the realisable case)."
    )
    if data.space:
        size = _count_hypotheses(data.space, work)
    else:
        size = given(data.hypotheses or 1, "|H|")
        work.say(f"The size of the class is $|H| = {data.hypotheses}$.")
    claim = r"the true error is at most $\epsilon$"
    if is_agnostic:
        claim = r"the true error is within $\epsilon$ of the training error"
        claim = claim if tails == 2 else r"the true error exceeds the training error by at most $\epsilon$"
    factor = r"\frac{1}{2\epsilon^2}" if is_agnostic else r"\frac{1}{\epsilon}"
    work.say(
        rf"Use this bound. With probability at least $1 - \delta$, {claim} if the number $n$ of independent "
        "training examples satisfies",
        rf"$$n \ge {factor} \left(\ln |H| + \ln \frac{{{tails}}}{{\delta}}\right).$$",
        rf"We want $\epsilon = {tex.value(data.epsilon)}$, and the guarantee must hold with probability at least "
        f"{maths(1 - data.delta)}.",
    )
    delta = given(data.delta, r"\delta")
    logs = work.step(
        "logarithms",
        worked(log(size, E)) + worked(log(tails / delta, E)),
        symbol="L",
        prompt=rf"Compute $L = \ln |H| + \ln({tails}/\delta)$.",
        why=rf"The guarantee may fail with probability $\delta = 1 - {tex.value(1 - data.delta)} = "
        rf"{tex.value(data.delta)}$.",
        mistakes={
            LOG_BASE: any_of(*(log(size, base) + log(tails / delta, base) for base in (10, 2))),
            CONFIDENCE: log(size, E) + log(tails / (1 - delta), E),
        },
        hint=Hint(r"First find $\delta$, the probability that the guarantee fails."),
    )

    def examples(name: str, error: Fraction, prompt: str, why: str, scaled: Expr | None = None) -> Expr:
        epsilon = given(error, r"\epsilon")
        least = logs / (2 * epsilon**2 if is_agnostic else epsilon)
        mistakes: dict[Mistake, Like] = {ROUNDED_DOWN: floor(least)}
        if scaled is not None:
            mistakes[ROUNDED_EARLY] = scaled
        fewest = work.step(
            name,
            ceil(worked(least)),
            symbol="n",
            prompt=prompt,
            why=why,
            mistakes=mistakes | ({NOT_SQUARED: ceil(logs / (2 * epsilon))} if is_agnostic else {}),
            kind="count",
            thousands=True,
            hint=Hint(),
            bound="lower",
        )
        if work.asks(name):
            room = 0.0011 * work.value(least) / work.value(logs) + 0.02
            work.prefer(room < work.value(least) % 1 < 1 - room, "a bound that rounded logarithms do not change")
        return fewest

    first = examples(
        "examples",
        data.epsilon,
        "Find the smallest number of examples that meets the bound.",
        "Put the values into the bound, and round up.",
    )
    examples(
        "examples_halved",
        data.epsilon / 2,
        r"Suppose that $\epsilon$ is halved. Find the smallest number of examples again.",
        rf"Halving $\epsilon$ multiplies the bound by {4 if is_agnostic else 2}. Round up only at the end.",
        (4 if is_agnostic else 2) * first,
    )
    if data.available:
        available = given(data.available, "n")
        work.step(
            "epsilon",
            sqrt(logs / (2 * available)) if is_agnostic else logs / available,
            symbol=r"\epsilon",
            prompt=rf"Suppose that there are $n = {data.available}$ examples. Find the smallest $\epsilon$ that the "
            "bound guarantees.",
            why=r"Make the bound an equality, and solve it for $\epsilon$.",
            mistakes={NOT_SQUARED: logs / (2 * available)} if is_agnostic else {},
            hint=Hint(),
            bound="lower",
        )


def _largest_shattered(data: Data) -> list[int]:
    sets = (members for size in range(data.point_count, 0, -1) for members in data.subsets(size))
    return next(filter(data.shatters, sets), [])


def _signs(labelling: Labelling) -> str:
    return "(" + ",".join("{+}" if label else "{-}" for label in labelling) + ")"


def _written(labellings: set[Labelling]) -> str:
    return listing([f"${_signs(each)}$" for each in sorted(labellings)])


def _counted(data: Data, members: list[int]) -> str:
    """Which labellings the class gives, or which it misses if those are fewer."""
    found = data.labellings(members)
    every = set(_all_labellings(len(members)))
    missed = every - found
    if not missed:
        return f"The class gives all {len(every)} labellings of {point_numbers(members)}."
    if min(len(found), len(missed)) > MOST_LISTED:
        return f"Trying each of the {len(every)} labellings of {point_numbers(members)} shows that {len(missed)} fail."
    if len(found) <= len(missed):
        return f"For {point_numbers(members)}, in that order, the class gives only {_written(found)}."
    return f"For {point_numbers(members)}, in that order, the class gives all {len(every)} but {_written(missed)}."


def _show_class(data: Data, work: Work) -> None:
    numbers = tuple(str(at) for at in range(1, data.point_count + 1))
    work.say("Consider a class $H$ of hypotheses, each of which labels points positive or negative.")
    if data.table:
        rows = tuple((f"$h_{{{at}}}$", *(f"${'-+'[bit]}$" for bit in row)) for at, row in enumerate(data.table, 1))
        work.say(
            "There are only the points below. Each row gives the labels that one hypothesis in $H$ assigns to them.",
            Table(("Point", *numbers), rows, "l" + "c" * len(numbers)),
        )
    if data.shatter:
        work.say(SHAPES[data.shatter].definition)
    if data.points:
        names = ["$x$"] if len(data.points[0]) == 1 else ["$x_1$", "$x_2$"]
        rows = tuple((name, *(maths(point[axis]) for point in data.points)) for axis, name in enumerate(names))
        work.say(Table(("Point", *numbers), rows, "l" + "c" * len(numbers)))
        if len(names) == 2:
            plot: Plot = plots.around(data.points, plots.class_marks(data.points, [""] * len(numbers)))
            work.say(Figure((plot,), "The points of the table, in the plane."))


def _shatter(data: Data, work: Work) -> None:
    _show_class(data, work)
    sets = dict(
        zip(LETTERS, map(sorted, data.sets or data.subsets(data.point_count) * bool(data.points)), strict=False)
    )
    counts = {}
    for number, (letter, members) in enumerate(sets.items(), 1):
        found = data.labellings(members)
        count = result_of(size_of(given(frozenset(map(_signs, found)))))
        mistakes: dict[Mistake, Like] = {ALL_LABELLINGS: 2 ** len(members)}
        counts[letter] = work.step(
            f"labellings.{number}",
            count,
            symbol=rf"\text{{labellings of {letter}}}",
            prompt=f"How many different labellings can $H$ give to set {letter}?",
            why=_counted(data, members),
            mistakes=mistakes | ({NO_EMPTY: count - 1} if (False,) * len(members) in found else {}),
            kind="count",
            weight=2,
            hint="List the ways to label these points positive or negative. For each, look for a hypothesis that gives "
            "it.",
        )
    if sets:
        named_sets = listing([f"{letter} = {maths(frozenset(members))}" for letter, members in sets.items()])
        work.say(f"Consider the set{'s' * (len(sets) > 1)} of points {named_sets}.")
        work.step(
            "shattered",
            result_of(set_of(sets, where=[counts[letter] == 2 ** len(sets[letter]) for letter in sets])),
            prompt="Which sets does $H$ shatter?",
            why="A set of $k$ points is shattered if the class gives all $2^k$ of its labellings.",
            kind="selection",
            options=list(sets),
            hint="Compare each of your counts with the number of ways to label that many points.",
        )
        if work.asks("shattered"):
            work.state(scoring("selection"))
    _dimension(data, work)


def _dimension(data: Data, work: Work) -> None:
    mistakes: dict[Mistake, Like] = {}
    if data.shatter:
        shapes = SHAPES[data.shatter]
        vc, why = shapes.vc, f"{shapes.shattered} {shapes.limit}"
        prompt = f"Find the VC dimension of $H$ over the whole {'line' if shapes.features == 1 else 'plane'}."
    else:
        largest, size = _largest_shattered(data), len(set(map(tuple, data.table or ())))
        vc, prompt = len(largest), "Find the VC dimension of $H$."
        mistakes[LOG_SIZE] = math.floor(math.log2(size))
        why = f"The set {maths(frozenset(largest))} is shattered. " if largest else "No point is given both labels. "
        if vc == data.point_count:
            why += "There are no more points."
        elif size < 2 ** (vc + 1):
            why += f"A larger set would need at least {2 ** (vc + 1)} different hypotheses, and there are only {size}."
        else:
            most = max(len(data.labellings(members)) for members in data.subsets(vc + 1))
            why += f"No set of {vc + 1} points is: each gets at most {most} of its {2 ** (vc + 1)} labellings."
    work.step(
        "vc",
        vc,
        symbol=r"\text{VC}(H)",
        prompt=prompt,
        why=f"The VC dimension is the size of the largest set that is shattered; one such set is enough. {why}",
        mistakes={ONE_TOO_MANY: vc + 1} | mistakes,
        kind="count",
        hint="Look for the largest set that is shattered. One such set is enough, even if others of its size are not.",
    )


TOPIC = Topic(
    SUBJECT,
    "PAC bounds and VC dimension",
    "Count hypotheses and the examples needed to learn them, or find which sets of points a class shatters.",
    order=1440,
)
SYMBOLS = {"examples": "n", "features": "x"}
FAMILY = Family("Learning theory", Data, Conventions, Options, draw, solve, topic=TOPIC, symbols=SYMBOLS)
