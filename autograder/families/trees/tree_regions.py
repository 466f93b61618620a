"""Fill in a depth-2 tree for points in the plane: its thresholds, and its leaves' classes or means."""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dice, Exact, Expr, Family, Fields, Figure, Gap, Hint, Lesson, Like, Mark
from autograder.authoring import Mistake, Node, Number, Plot, Point, Points, Polyline, Redraw, Region, Reuse, Topic
from autograder.authoring import Vector, Work, algorithms, any_of, argmax, drawings, earlier, given, listing, literal
from autograder.authoring import maths, named, plots, ratio, result_of, sqrt, tex, total, when, worked
from autograder.families.trees.shared import ON_THE_POINT, SUM_NOT_MEAN, SWAPPED, Labelled, any_gap, census

WRONG_AXIS = Mistake("wrong-axis", "That value belongs to the other test. Check which feature the root looks at.")
NOT_AVERAGED = Mistake(
    "not-averaged", "That is the sum of the squared errors. The MSE divides by the number of points."
)
ROOT = Mistake("root-mean-square", "That is the square root of the MSE. No root is taken here.", True)
ABSOLUTE = Mistake("absolute-error", "You averaged the absolute errors. Square each one first.", True)
WRONG_HALF = Mistake("wrong-half", "The second cut is on the wrong side of the first. A point that passes goes left.")

Task = Literal["classification", "regression"]
LEAVES = (1, 2, 3)
MOST_CLASSES = 6
SIDE = 14
STORIES = (
    ("The plot shows the position and species of each tree in a wood.", "ash elm oak"),
    ("The plot shows where three kinds of fish were seen in a bay.", "cod eel ray"),
    ("The plot shows the type of soil found at each borehole on a site.", "clay peat sand"),
    ("The plot shows which crop grew best at each test site on a farm.", "oats rye wheat"),
    ("The plot shows where three species of bird have nested in a park.", "jay owl wren"),
)
MEASURES = ("depth of the snow in cm", "rainfall in mm", "yield in kg", "wind speed in knots")
Box = dict[int, tuple[float, float]]  # the range of each feature
Span = tuple["Like | None", "Like | None"]  # the ends of a region along one feature; None is open


class Data(Labelled):
    """Points and a tree: the root tests feature `first` against α, and its `branch` child `second` against β."""

    task: Task | None = None
    first: Literal[1, 2] = 1
    second: Literal[1, 2] | None = None  # the other feature, where it is not set
    branch: Literal["left", "right"] = "right"
    alpha: Exact | None = None
    beta: Exact | None = None
    query: Vector | None = None

    @model_validator(mode="after")
    def _is_in_the_plane(self) -> Self:
        if self.features != 2:
            raise ValueError(f"each row of x needs 2 numbers, to be plotted, but has {self.features}")
        self.check_length("query", 2, "one for each feature")
        if (self.alpha is None) != (self.beta is None):
            raise ValueError("give both alpha and beta, or leave both for the student to find")
        if not self.is_real and not 2 <= len(set(self.classes())) <= MOST_CLASSES:
            raise ValueError(f'y needs 2 to {MOST_CLASSES} classes. For real targets, set task = "regression"')
        return self

    @property
    def is_real(self) -> bool:
        """Whether `y` holds targets. Unless `task` says, numbers do where they could not be three leaves' classes."""
        if self.task is not None or any(isinstance(label, str) for label in self.y):
            return self.task == "regression"
        return len(set(self.y)) > len(LEAVES) or any(label.denominator > 1 for label in self.y)

    @property
    def inner(self) -> int:
        return self.second or 3 - self.first

    def labels(self) -> list[Any]:
        return self.targets() if self.is_real else self.classes()

    def error_at(self, alpha: Fraction) -> Fraction | None:
        """The least training error with this α; None where a leaf would be empty."""
        labels, values = self.labels(), self.column(self.inner)
        deeper = [(value <= alpha) == (self.branch == "left") for value in self.column(self.first)]
        rows = [row for row, goes_on in enumerate(deeper) if goes_on]
        alone = algorithms.running_errors(label for label, goes_on in zip(labels, deeper, strict=True) if not goes_on)
        errors = algorithms.split_errors([values[row] for row in rows], [labels[row] for row in rows])
        return alone[-1] + min(errors.values()) if alone and errors else None

    def root_errors(self) -> dict[Gap, Fraction]:
        gaps = (Gap(low, high) for low, high in pairwise(sorted(set(self.column(self.first)))))
        return {gap: error for gap in gaps if (error := self.error_at(Fraction(gap.low))) is not None}

    def best_predictions(self, query: Vector) -> set[Any]:
        """What the trees of least error predict, wherever in their gaps the thresholds lie."""
        roots, inners, labels = self.column(self.first), self.column(self.inner), self.labels()
        at_root, at_inner = query[self.first - 1], query[self.inner - 1]
        found: set[Any] = set()
        for alpha in _either_side(algorithms.least(self.root_errors()), at_root):
            rows = [row for row, value in enumerate(roots) if (value <= alpha) == (at_root <= alpha)]
            leaves = [rows]
            if (at_root <= alpha) == (self.branch == "left"):
                gaps = algorithms.least(
                    algorithms.split_errors([inners[row] for row in rows], [labels[row] for row in rows])
                )
                betas = _either_side(gaps, at_inner)
                leaves = [[row for row in rows if (inners[row] <= beta) == (at_inner <= beta)] for beta in betas]
            for leaf in leaves:
                held = [labels[row] for row in leaf]
                found.update([statistics.mean(held)] if self.is_real else statistics.multimode(held))
        return found


def _either_side(gaps: list[Gap], value: Fraction) -> list[Fraction]:
    """A threshold from each gap, and from a gap that holds `value` one that sends it each way."""
    return [Fraction(gap.low) for gap in gaps] + [value for gap in gaps if gap.low < value < gap.high]


class Options(Lesson):
    task: Task = "classification"
    points: int | None = Field(None, ge=9, le=30)
    thresholds: Literal["find", "given"] | None = None  # found for classes and given for targets, where not set


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Choose the regions first, then fill them. A hard problem has one point of the wrong class."""
    real = options.task == "regression"
    given = options.thresholds == "given" or (real and options.thresholds is None)
    size = options.points or (options.sized(9, 10, 14) if real else options.sized(9, 12, 16))
    first: Literal[1, 2] = dice.choice((1, 2))
    branch: Literal["left", "right"] = dice.choice(("left", "right"))
    alpha, beta = dice.sample(range(4, SIDE - 3), 2)
    below, above = range(1, alpha), range(alpha + 1, SIDE)
    alone, deeper = (above, below) if branch == "left" else (below, above)
    boxes = [(alone, range(1, SIDE)), (deeper, range(1, beta)), (deeper, range(beta + 1, SIDE))]
    leaves = dice.shuffled([0, 1, 2] * 3 + [dice.integer(0, 2) for _ in range(size - 9)])
    points: list[tuple[int, int]] = []
    for leaf in leaves:
        # Points keep apart, so that each has room for its label.
        tries = ((dice.choice(boxes[leaf][0]), dice.choice(boxes[leaf][1])) for _ in range(20))
        point = next((at for at in tries if all(abs(at[0] - a) + abs(at[1] - b) > 1 for a, b in points)), None)
        if point is None:
            raise Redraw
        points.append(point)

    # Each axis starts somewhere else, or a number from the middle would often be both thresholds.
    starts = dice.sample(range(0, 90, 10), 2)
    alpha, beta = alpha + starts[0], beta + starts[1]
    points = [(a + starts[0], b + starts[1]) for a, b in points]

    y: list[Any]
    if real:
        story = f"The target $y$ is the {dice.choice(MEASURES)}, measured at several locations."
        y = _targets(dice, leaves, whole_means=not options.calculator or options.difficulty == "easy")
    else:
        story, words = dice.choice(STORIES)
        names = dice.shuffled(words.split())
        y = [names[leaf] for leaf in leaves]
        if options.difficulty == "hard":
            y[0] = names[leaves[0] - dice.integer(1, 2)]
    return Data(
        story=story,
        task=options.task,
        x=[list(map(Fraction, point if first == 1 else point[::-1])) for point in points],
        y=y,
        first=first,
        branch=branch,
        alpha=Fraction(alpha) if given else None,
        beta=Fraction(beta) if given else None,
    )


def _targets(dice: Dice, leaves: list[int], whole_means: bool) -> list[int]:
    """Draw targets whose levels are far enough apart for the leaves' regions to show in the plot."""
    base = dice.integer(3, 12)
    levels = dice.shuffled([base, base + dice.integer(8, 12), base + dice.integer(20, 25)])
    y = [levels[leaf] + dice.integer(-2, 2) for leaf in leaves]
    if whole_means:
        for leaf in range(3):
            rows = [row for row, each in enumerate(leaves) if each == leaf]
            for row in rows[: sum(y[row] for row in rows) % len(rows)]:
                y[row] -= 1
    return y


def solve(data: Data, conventions: Fields, work: Work) -> None:
    _say(data, work)
    alpha: Expr | Fraction
    beta: Expr | Fraction
    if data.alpha is None or data.beta is None:
        alpha, beta, is_tied = _thresholds(data, work)
    else:
        alpha, beta, is_tied = data.alpha, data.beta, False

    def at_leaf(point: Sequence[Fraction], outcomes: Sequence[Like]) -> Expr:
        """The outcome for the leaf that the point reaches, under the student's own thresholds."""
        root, inner = given(point[data.first - 1]) <= alpha, given(point[data.inner - 1]) <= beta
        one, two, three = outcomes
        if data.branch == "left":
            return when(root, when(inner, one, two), three)
        return when(root, one, when(inner, two, three))

    reached = [work.value(at_leaf(point, LEAVES)) for point in data.x]
    if empty := sorted(set(LEAVES) - set(reached)):
        raise AuthorError(f"data: no point reaches leaf {empty[0]}. Move alpha or beta, or add a point.")
    members = {leaf: [at_leaf(point, [each == leaf for each in LEAVES]) for point in data.x] for leaf in LEAVES}
    chosen = ["alpha", "beta"] if data.alpha is None else []
    leaves = _leaves(data, members, reached, chosen if is_tied else [], work)
    if is_drawn := drawings.asked(work, "draw.regions"):
        _draw_regions(data, alpha, beta, leaves, work)
    if data.is_real:
        _mse([given(y) - at_leaf(point, leaves) for point, y in zip(data.x, data.targets(), strict=True)], work)
    if data.query:
        own = at_leaf(data.query, leaves)
        others = sorted(data.best_predictions(data.query) - {work.value(own)}) if data.alpha is None else []
        work.step(
            "predict",
            any_of(own, *others) if others else own,
            symbol=r"\hat y",
            prompt=f"What does the tree predict for the point ${tex.point(data.query)}$?",
            why=f"The point reaches leaf {work.value(at_leaf(data.query, LEAVES))}."
            + " Other trees fit the points equally well but predict differently, and those answers are also correct."
            * bool(others),
            chosen=[*chosen, *(f"leaf.{leaf}" for leaf in LEAVES)],
            hint="Start at the root, and at each test follow the branch that the point takes.",
            **({} if data.is_real else {"options": sorted(set(data.classes()))}),  # type: ignore[arg-type]
        )
        if others and work.asks("predict"):
            work.warn(
                "Equally good trees predict differently at the query, so each of their predictions is marked right. "
                "For one answer, move the query out of the thresholds' gaps, or give alpha and beta."
            )
    figure = solved_figure(data, work.value(alpha), work.value(beta), list(map(work.value, leaves)))
    if is_drawn:
        work.explain(Figure(figure.panels[1:], "The tree, filled in."), under="draw.regions")
    else:
        work.explain(figure)


def _draw_regions(data: Data, alpha: Like, beta: Like, leaves: list[Expr], work: Work) -> None:
    """Ask for the tree's rectangles. They follow from the student's own thresholds and leaves."""
    low, high = (None, alpha), (alpha, None)

    def regions(deeper: Span, alone: Span) -> list[Expr]:
        *pair, single = leaves if data.branch == "left" else [*leaves[1:], leaves[0]]
        boxes = [drawings.box(single, **{"xy"[data.first - 1]: alone})]
        for leaf, inner in zip(pair, ((None, beta), (beta, None)), strict=True):
            spans = {int(data.first): deeper, data.inner: inner}
            if data.inner == data.first:
                spans[data.first] = deeper[0] if inner[0] is None else beta, deeper[1] if inner[1] is None else beta
            boxes.append(drawings.box(leaf, **{"xy"[feature - 1]: span for feature, span in spans.items()}))
        return boxes if data.branch == "right" else [*boxes[1:], boxes[0]]

    deeper, alone = (low, high) if data.branch == "left" else (high, low)
    drawings.regions(
        work,
        "draw.regions",
        regions(deeper, alone),
        _scatter(data),
        classes=() if data.is_real else sorted(set(data.classes())),
        between=data.x if data.alpha is None else (),
        prompt=f"Draw the tree's regions, and label each with the {'value' if data.is_real else 'class'} it predicts.",
        why=f"The root's test on $x_{data.first}$ divides the whole plane. The test on $x_{data.inner}$ divides only "
        f"the half that goes {data.branch} at the root.",
        mistakes={WRONG_HALF: regions(alone, deeper)} if data.inner != data.first else {},
        weight=2,
        hint="Draw the root's cut right across the plot. The second cut starts at that one, and divides only the side "
        "that reaches its test.",
    )


def _say(data: Data, work: Work) -> None:
    aim = (
        "minimise its mean squared error (MSE) on the training points"
        if data.is_real
        else "misclassify as few training points as possible"
    )
    work.say(
        data.story
        or f"Each point has two features and a {'real-valued target' if data.is_real else 'class label'} $y$.",
        f"Complete the decision tree below so as to {aim}. Its leaves are numbered 1 to 3 from left to right.",
        blank_figure(data),
        data.table(["x_1", "x_2"], data.is_real),
    )
    work.state("A point that lies exactly on a threshold goes left.")
    if data.alpha is None:
        work.state("Every leaf must contain at least one training point.")


def _thresholds(data: Data, work: Work) -> tuple[Expr, Expr, bool]:
    """Ask for both thresholds, and say whether several pairs of gaps are equally good."""
    errors = data.root_errors()
    if not errors:
        raise AuthorError("data.x: no thresholds send a point to each of the three leaves. Add points that differ.")
    best = algorithms.least(errors)
    if data.is_real:
        outcome = "the smallest squared error"
    else:
        outcome = {0: "no errors", 1: "one error, the fewest possible"}.get(int(errors[best[0]]), "the fewest errors")

    def best_beta(alpha: Like) -> Expr:
        roots = [given(value) for value in data.column(data.first)]
        deeper = [value <= alpha if data.branch == "left" else value > alpha for value in roots]
        return algorithms.best_threshold(data.column(data.inner), data.labels(), deeper)

    inner = work.value(best_beta(best[0].low))
    work.prefer(best[0].high != inner.midpoint, "mistakes that can be told apart")
    slips = {ON_THE_POINT: best[0].high, WRONG_AXIS: inner.midpoint}
    alpha = work.step(
        "alpha",
        any_gap(best),
        symbol=r"\alpha",
        prompt=r"Find a value for the threshold $\alpha$ at the root.",
        why=f"The root must separate one leaf's points from the rest. Splitting $x_{data.first}$ between "
        f"{maths(best[0].low)} and {maths(best[0].high)} does this, and allows a tree with {outcome}.",
        mistakes={mistake: value for mistake, value in slips.items() if data.error_at(value) is not None},
        weight=2,
        hint="Each test cuts its region in two, perpendicular to one axis. Try a cut between each pair of "
        "neighbouring points, and see how well the rest of the tree can then do.",
    )
    # A β on the last points would leave a leaf empty.
    beyond = [
        point
        for point in data.x
        if point[data.inner - 1] > inner.high
        and (point[data.first - 1] <= best[0].low if data.branch == "left" else point[data.first - 1] > best[0].high)
    ]
    beta = work.step(
        "beta",
        best_beta(alpha),
        symbol=r"\beta",
        prompt=r"Find a value for the threshold $\beta$ in the second test.",
        why=f"Only the points that go {data.branch} at the root reach this test. For them, splitting "
        f"$x_{data.inner}$ between {maths(inner.low)} and {maths(inner.high)} gives the "
        f"{'smallest squared error' if data.is_real else 'fewest errors'}.",
        mistakes={ON_THE_POINT: inner.high} if beyond else {},
        weight=2,
        chosen=["alpha"] if len(best) > 1 else [],
        tex=tex.value(inner),
        hint="Look only at the points that reach this test. Try each cut between them, and compare the errors.",
    )
    if is_tied := len(best) > 1 or len(work.values(best_beta(alpha))) > 1:
        work.warn("Thresholds in several gaps are equally good, so each of them is marked right.")
    return alpha, beta, is_tied


def _where(data: Data, leaf: int) -> str:
    alpha, beta = (r"\alpha", r"\beta") if data.alpha is None else (tex.value(data.alpha), tex.value(data.beta))
    paths = (
        [(r"\le", r"\le"), (r"\le", ">"), (">",)] if data.branch == "left" else [(r"\le",), (">", r"\le"), (">", ">")]
    )
    tests = zip((data.first, data.inner), paths[leaf - 1], (alpha, beta), strict=False)
    return " and ".join(f"$x_{feature} {relation} {threshold}$" for feature, relation, threshold in tests)


def _leaves(
    data: Data, members: dict[int, list[Expr]], reached: list[int], chosen: list[str], work: Work
) -> list[Expr]:
    labels = data.labels()
    sizes = {leaf: result_of(total(members[leaf])) for leaf in LEAVES}

    def summed(leaf: int) -> Expr:
        return result_of(total(member * y for member, y in zip(members[leaf], labels, strict=True)))

    def share(leaf: int, name: str) -> Expr:
        return result_of(total(each for each, y in zip(members[leaf], labels, strict=True) if y == name)) / sizes[leaf]

    def prediction(leaf: int) -> Expr:
        if data.is_real:
            return named(rf"\frac{{1}}{{|R_{leaf}|}} \sum_{{i \in R_{leaf}}} y^{{(i)}}", summed(leaf) / sizes[leaf])
        return named(r"\operatorname{argmax}_c p_c", argmax({name: share(leaf, name) for name in sorted(set(labels))}))

    noun = "value" if data.is_real else "class"
    sibling = {1: 2, 2: 1} if data.branch == "left" else {2: 3, 3: 2}
    steps = []
    for leaf in LEAVES:
        held = [label for label, each in zip(labels, reached, strict=True) if each == leaf]
        mistakes = {SWAPPED: prediction(sibling[leaf])} if leaf in sibling else {}
        if data.is_real:
            mistakes[SUM_NOT_MEAN] = summed(leaf)
            why = f"The best prediction is the mean of the targets in its region $R_{leaf}$: "
            why += f"{listing(list(map(maths, held)))}."
        else:
            why = f"This region has {census(held)}." + " Take the majority." * (len(set(held)) > 1)
        steps.append(
            work.step(
                f"leaf.{leaf}",
                prediction(leaf),
                symbol=rf"\hat{{y}}_{{\text{{leaf {leaf}}}}}",
                prompt=f"What {noun} should leaf {leaf} ({_where(data, leaf)}) predict?",
                why=why,
                mistakes=mistakes,
                chosen=chosen,
                hint=Hint(
                    "Find the points that reach this leaf. Their majority class makes the fewest errors; for real "
                    "targets, their mean does."
                ),
                **({} if data.is_real else {"options": sorted(set(labels))}),  # type: ignore[arg-type]
            )
        )
        if len(tied := work.values(prediction(leaf))) > 1:
            work.warn(f"The classes {listing(tied)} tie at leaf {leaf}, so each of them is marked right.")
    return steps


def _mse(errors: list[Expr], work: Work) -> None:
    squares = total(worked(error**2) for error in errors)
    mse = ratio(1, len(errors)) * squares
    work.step(
        "mse",
        named(r"\frac{1}{n} \sum_i (y^{(i)} - \hat{y}^{(i)})^2", mse),
        symbol=r"\mathrm{MSE}",
        prompt="Compute the tree's mean squared error on the training points.",
        why="Compare each target with the prediction of its own leaf.",
        mistakes={NOT_AVERAGED: squares, ROOT: sqrt(mse), ABSOLUTE: total(map(abs, errors)) / len(errors)},
        weight=2,
        hint=Hint(),
    )


def fit(data: Data, options: Options, work: Work) -> None:
    if data.alpha is None:
        gaps = [gap for name in ("alpha", "beta") for gap in work.valid[name]]
        copied = any(gap.low <= value < gap.high for gap in gaps for value in data.x[0])
        work.prefer(not copied, "thresholds that are not the first numbers in the table")
    predictions = {work.value(earlier(f"leaf.{leaf}")) for leaf in LEAVES}
    work.prefer(len(predictions) == len(LEAVES), "a different prediction at each leaf")


def _scatter(data: Data) -> Plot:
    marks: list[Mark]
    if data.is_real:
        marks = [Points(tuple(map(plots.plane, data.x)), labels=tuple(map(maths, data.targets())))]
    else:
        legends = list(map(literal, data.classes()))
        marks = plots.class_marks(data.x, legends, list(map(literal, sorted(set(data.classes())))))
        marks = [replace(mark, labels=()) for mark in marks if isinstance(mark, Points)]
    if data.query:
        marks.append(Points((plots.plane(data.query),), legend="query", style="query"))
    return plots.around([*data.x, *filter(None, [data.query])], marks)


def _tree(data: Data, alpha: str, beta: str, leaves: Sequence[Node]) -> Node:
    def test(feature: int, threshold: str, yes: Node, no: Node) -> Node:
        return Node(rf"$x_{feature} \le {threshold}$", children=(replace(yes, edge="yes"), replace(no, edge="no")))

    if data.branch == "left":
        return test(data.first, alpha, test(data.inner, beta, leaves[0], leaves[1]), leaves[2])
    return test(data.first, alpha, leaves[0], test(data.inner, beta, leaves[1], leaves[2]))


def blank_figure(data: Data) -> Figure:
    alpha, beta = (r"\alpha", r"\beta") if data.alpha is None else (tex.value(data.alpha), tex.value(data.beta))
    return Figure(
        (_scatter(data), _tree(data, alpha, beta, [Node("", blank=True)] * 3)),
        f"A scatter plot of the table's points, beside a tree with three empty leaves. The root tests x{data.first}, "
        f"and its {data.branch} child tests x{data.inner}.",
        "Each point is labelled with its target." if data.is_real else "",
    )


def solved_figure(data: Data, alpha: Number, beta: Number, predictions: Sequence[Any]) -> Figure:
    plot = _scatter(data)
    whole = {1: plot.x_range, 2: plot.y_range}
    halves = _cut(whole, data.first, float(alpha))
    side = 0 if data.branch == "left" else 1
    boxes = [*halves[:side], *_cut(halves[side], data.inner, float(beta)), *halves[side + 1 :]]
    texts = [maths(each) if data.is_real else literal(each) for each in predictions]
    series = range(3) if data.is_real else map(sorted(set(data.classes())).index, predictions)
    regions = [
        Region(_corners(box), shade, f"leaf {number}: {text}")
        for number, (box, shade, text) in enumerate(zip(boxes, series, texts, strict=True), 1)
    ]
    borders = [_border(whole, data.first, float(alpha)), _border(halves[side], data.inner, float(beta))]
    tree = _tree(data, tex.value(alpha), tex.value(beta), list(map(Node, texts)))
    words = listing([each if isinstance(each, str) else f"{float(each):.4g}" for each in predictions])
    return Figure(
        (replace(plot, marks=(*regions, *borders, *plot.marks)), tree),
        f"The plane, cut at x{data.first} = {float(alpha):g} and then on one side at x{data.inner} = {float(beta):g}. "
        f"Its three shaded regions predict {words}.",
        "Each leaf corresponds to a rectangular region.",
    )


def _cut(box: Box, feature: int, at: float) -> list[Box]:
    low, high = box[feature]
    return [{**box, feature: (low, at)}, {**box, feature: (at, high)}]


def _corners(box: Box) -> tuple[Point, ...]:
    (left, right), (bottom, top) = box[1], box[2]
    return (left, bottom), (right, bottom), (right, top), (left, top)


def _border(box: Box, feature: int, at: float) -> Polyline:
    return Polyline(_corners({**box, feature: (at, at)})[::2])


def complete(dice: Dice, data: Data, options: Options, conventions: Fields) -> dict[str, Any]:
    added: dict[str, Any] = {"task": options.task} if "task" in options.model_fields_set else {}
    if options.thresholds == "given" and data.features == 2:
        point, first = data.new_point(dice), data.first or 1
        added |= {"alpha": point[first - 1], "beta": point[(data.second or 3 - first) - 1]}
    return added


TOPIC = Topic(
    "Decision trees",
    "Trees and their regions",
    "Fill in a tree's thresholds and leaves from a scatter plot.",
    order=140,
)
SYMBOLS = {"features": "x", "label": "y", "examples": "n"}
REUSE = Reuse("Use {data}.", complete, drawn_on=True)
FAMILY = Family(
    "A tree's regions", Data, Fields, Options, draw, solve, fit=fit, topic=TOPIC, reuse=REUSE, symbols=SYMBOLS
)
