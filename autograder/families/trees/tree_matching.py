"""Match a decision tree to its regions in the plane, or regions to their tree, and predict with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, product
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dice, Exact, Expr, Family, Fields, Figure, Label, Lesson, Like, Mark
from autograder.authoring import Mistake, Node, Plot, Polyline, Redraw, Topic, Vector, Work, any_of, listing, literal
from autograder.authoring import maths, number_text, pick, plots, result_of, tex
from autograder.families.trees.shared import ON_THE_POINT

AXES = Mistake("swapped-axes", "You swapped the two features. Check which one is on the horizontal axis.", True)
HALVES = Mistake("wrong-half", "You swapped the two sides of the root's test. Check which side passes it.", True)
LEAVES = Mistake("swapped-leaves", "You swapped the two sides of a final test. Check which side passes it.", True)

LETTERS = "ABCD"
MOST_LEAVES = 8
Span = tuple[Fraction, Fraction]
Box = tuple[Span, Span]


class Tree(Fields):
    """A leaf, which has only `predict`, or the test x[feature] ≤ threshold with its two branches."""

    feature: Literal[1, 2] | None = None
    threshold: Exact | None = None
    yes: Tree | None = None
    no: Tree | None = None
    predict: Label | None = None

    @model_validator(mode="after")
    def _is_a_leaf_or_a_test(self) -> Self:
        given = [each is not None for each in (self.feature, self.threshold, self.yes, self.no)]
        if given != [self.predict is None] * 4:
            raise ValueError("a node needs either predict alone, or all of feature, threshold, yes and no")
        return self

    def test(self) -> tuple[int, Fraction, Tree, Tree]:
        assert self.feature and self.threshold is not None and self.yes and self.no
        return self.feature, self.threshold, self.yes, self.no

    @property
    def is_leaf(self) -> bool:
        return self.predict is not None

    def regions(self, box: Box) -> Iterator[tuple[Box, Any]]:
        """Each leaf's part of the box, and its prediction. An empty part has its ends out of order."""
        if self.is_leaf:
            yield box, self.predict
            return
        feature, threshold, yes, no = self.test()
        low, high = box[feature - 1]
        for branch, span in ((yes, (low, min(high, threshold))), (no, (max(low, threshold), high))):
            yield from branch.regions((span, box[1]) if feature == 1 else (box[0], span))

    def follow(self, point: Vector, strict: bool = False) -> tuple[list[str], Any]:
        """The outcome of each test that a point meets, as Markdown, and the prediction. `strict` reads ≤ as <."""
        if self.is_leaf:
            return [], self.predict
        feature, threshold, yes, no = self.test()
        passes = point[feature - 1] < threshold or (point[feature - 1] == threshold and not strict)
        outcomes, prediction = (yes if passes else no).follow(point, strict)
        relation = r"\le" if passes else ">"
        return [f"$x_{feature} {relation} {tex.value(threshold)}$", *outcomes], prediction


def with_axes_swapped(tree: Tree) -> Tree:
    if tree.is_leaf:
        return tree
    feature, _, yes, no = tree.test()
    return tree.model_copy(update={"feature": 3 - feature, "yes": with_axes_swapped(yes), "no": with_axes_swapped(no)})


def with_halves_swapped(tree: Tree) -> Tree:
    return tree.model_copy(update={"yes": tree.no, "no": tree.yes})


def with_leaves_swapped(tree: Tree) -> Tree:
    if tree.is_leaf:
        return tree
    *_, yes, no = tree.test()
    if yes.is_leaf and no.is_leaf:
        return with_halves_swapped(tree)
    return tree.model_copy(update={"yes": with_leaves_swapped(yes), "no": with_leaves_swapped(no)})


MISREADINGS: dict[Mistake, Callable[[Tree], Tree]] = {
    AXES: with_axes_swapped,
    HALVES: with_halves_swapped,
    LEAVES: with_leaves_swapped,
}
FAULTS = {
    AXES: "$x_1$ and $x_2$ are swapped",
    HALVES: "the two sides of the first split are swapped",
    LEAVES: "the predictions on the two sides of each final split are swapped",
}


class Data(Fields):
    story: str | None = None  # Markdown
    tree: Tree
    given: Literal["tree", "regions"] = "tree"
    low: Exact = Fraction(0)  # both axes run from low to high
    high: Exact = Fraction(10)
    queries: list[Vector] = Field([], max_length=6)

    @model_validator(mode="after")
    def _can_be_plotted(self) -> Self:
        if not 2 <= len(self.predictions) <= MOST_LEAVES:
            raise ValueError(f"tree needs 2 to {MOST_LEAVES} leaves, but has {len(self.predictions)}")
        if not self.shows_every_leaf(self.tree):
            raise ValueError("a leaf of tree has no region between low and high. Change them, or its thresholds")
        if any(len(query) != 2 or not self.low <= min(query) <= max(query) <= self.high for query in self.queries):
            raise ValueError("each of queries needs 2 numbers between low and high")
        return self

    @property
    def box(self) -> Box:
        return (self.low, self.high), (self.low, self.high)

    @property
    def predictions(self) -> list[Any]:
        return [prediction for _, prediction in self.tree.regions(self.box)]

    def shows_every_leaf(self, tree: Tree) -> bool:
        return all(low < high for box, _ in tree.regions(self.box) for low, high in box)

    def differ(self, one: Tree, other: Tree) -> bool:
        """Whether two trees predict differently somewhere on the plot."""
        return any(
            ours != theirs and all(max(a[0], b[0]) < min(a[1], b[1]) for a, b in zip(here, there, strict=True))
            for (here, ours), (there, theirs) in product(one.regions(self.box), other.regions(self.box))
        )


class Options(Lesson):
    given: Literal["tree", "regions"] = "tree"


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Draw a regression tree. Its second query lies on a threshold."""
    dice = Dice(options.given, str(dice.integer(0, 10**9)))  # or one seed's two directions would answer each other
    values = iter(dice.sample(range(10, 60), 5))
    first = dice.choice((1, 2))
    cut, one, other = dice.sample(range(3, 8), 3)

    def leaf() -> Tree:
        return Tree(predict=next(values))

    def test(feature: int, threshold: int, *branches: Tree) -> Tree:
        yes, no = dice.shuffled(branches or [leaf(), leaf()])
        return Tree.model_validate({"feature": feature, "threshold": threshold, "yes": yes, "no": no})

    if options.difficulty == "hard":  # the root's feature is tested again
        near = test(3 - first, one, test(first, dice.choice([cut - 2, cut + 2])), leaf())
    else:
        near = test(3 - first, one)
    tree = test(first, cut, near, leaf() if options.difficulty == "easy" else test(3 - first, other))
    free = [each for each in range(1, 10) if each not in (cut, one, other)]
    queries = [dice.sample(free, 2), dice.shuffled([dice.choice((cut, one)), dice.choice(free)])]
    try:
        data = Data(tree=tree, given=options.given, queries=[list(map(Fraction, query)) for query in queries])
    except ValueError:
        raise Redraw from None
    inside, on_a_cut = ({tree.follow(query, strict)[1] for strict in (False, True)} for query in data.queries)
    if len(inside) != 1 or len(inside | on_a_cut) != 3:
        raise Redraw
    return data


def candidates(data: Data) -> dict[str, tuple[list[Mistake], Tree]]:
    """The four options by letter, each with its faults.

    Two mistakes are made singly and together, so that the right option is not the one most like the others.
    """
    dice = Dice("figures", data.tree.model_dump_json())  # so that a variant saved as a file keeps its letters
    for one, other in dice.shuffled(list(combinations(MISREADINGS, 2))):
        first, second = MISREADINGS[one], MISREADINGS[other]
        trees = [data.tree, first(data.tree), second(data.tree), second(first(data.tree))]
        if all(map(data.shows_every_leaf, trees)) and all(data.differ(*pair) for pair in combinations(trees, 2)):
            faults = [[], [one], [other], [one, other]]
            return dict(zip(LETTERS, dice.shuffled(list(zip(faults, trees, strict=True))), strict=True))
    raise AuthorError("data.tree: it is too symmetric to give four different figures. Vary its leaves or thresholds.")


def solve(data: Data, conventions: Fields, work: Work) -> None:
    options = candidates(data)
    _say(data, {letter: tree for letter, (_, tree) in options.items()}, work)
    figure = _figure(data, options, work)
    are_numbers = not any(isinstance(each, str) for each in data.predictions)
    classes: dict[str, Any] = {} if are_numbers else {"options": sorted(set(map(_plain, data.predictions)))}

    def predicted(tree: Tree, query: Vector, strict: bool = False) -> Like:
        prediction = tree.follow(query, strict)[1]
        return Fraction(prediction) if are_numbers else _plain(prediction)

    def own(query: Vector, strict: bool = False) -> Expr:
        """What the student's own choice of figure predicts."""
        return result_of(pick(figure, {at: predicted(tree, query, strict) for at, (_, tree) in options.items()}))

    for number, query in enumerate(data.queries, 1):
        mistakes = {mistake: predicted(misread(data.tree), query) for mistake, misread in MISREADINGS.items()}
        work.step(
            f"predict.{number}",
            own(query),
            symbol=r"\hat y",
            prompt=f"What does the tree predict at $(x_1, x_2) = {tex.point(query)}$?",
            why=f"The point has {listing(data.tree.follow(query)[0])}.",
            mistakes={ON_THE_POINT: own(query, strict=True), **mistakes},
            hint="Follow the point down the tree from the root, or find the region that it lies in.",
            **classes,
        )


def _figure(data: Data, options: dict[str, tuple[list[Mistake], Tree]], work: Work) -> Expr:
    feature, threshold, *_ = data.tree.test()
    line, side = ("vertical", "to its left") if feature == 1 else ("horizontal", "below it")
    noun = "plot" if data.given == "tree" else "tree"
    singly = {letter: faults[0] for letter, (faults, _) in options.items() if len(faults) == 1}
    both = next(letter for letter, (faults, _) in options.items() if len(faults) == 2)
    wrong = " ".join(f"In {noun} {letter}, {FAULTS[mistake]}." for letter, mistake in singly.items())
    return work.step(
        "figure",
        next(letter for letter, (faults, _) in options.items() if not faults),
        prompt="Which plot shows this tree's regions?" if noun == "plot" else "Which tree produces these regions?",
        why=f"The root's test corresponds to the {line} line $x_{feature} = {tex.value(threshold)}$, which crosses the "
        f"whole plot, and its *yes* branch to everything {side}. {wrong} {noun.title()} {both} has both faults.",
        mistakes={mistake: any_of(letter, both) for letter, mistake in singly.items()},
        options=list(LETTERS),
        units=[noun, "figure"],
        hint="The root's cut runs across the whole plot. Then pick a point in one region, and follow it down the tree.",
    )


def _say(data: Data, options: dict[str, Tree], work: Work) -> None:
    work.say(data.story or "A decision tree on the features $x_1$ and $x_2$ divides the plane into rectangles.")
    is_asked = work.asks("figure")
    panels: list[Plot | Node]
    if data.given == "tree":
        work.say(
            "Each leaf of the tree below shows its prediction."
            + " In each of the plots A to D, every region is labelled with a prediction." * is_asked,
            Figure((_node(data.tree),), f"A tree: {_tree_in_words(data.tree)}."),
        )
        panels = [_plot(data, tree, f"**{letter}**") for letter, tree in options.items()]
        words = [f"Plot {letter}: {_regions_in_words(data, tree)}." for letter, tree in options.items()]
    else:
        work.say(
            "Each region below is labelled with the tree's prediction."
            + " Compare the plot with the trees A to D." * is_asked,
            Figure((_plot(data, data.tree),), f"A plot of rectangles: {_regions_in_words(data, data.tree)}."),
        )
        if data.queries:
            work.state("A point on a boundary belongs to the region on its left, or below it.")
        panels = [_node(tree, f"**{letter}**") for letter, tree in options.items()]
        words = [f"Tree {letter}: {_tree_in_words(tree)}." for letter, tree in options.items()]
    if is_asked:  # with no text between them, the two figures stay on one page
        work.say(Figure(tuple(panels), " ".join(words)))


def _plain(prediction: Any) -> str:
    return prediction if isinstance(prediction, str) else number_text(prediction)


def _shown(prediction: Any) -> str:
    return literal(prediction) if isinstance(prediction, str) else maths(prediction)


def _node(tree: Tree, edge: str = "") -> Node:
    if tree.is_leaf:
        return Node(_shown(tree.predict), edge)
    feature, threshold, yes, no = tree.test()
    return Node(rf"$x_{feature} \le {tex.value(threshold)}$", edge, (_node(yes, "yes"), _node(no, "no")))


def _plot(data: Data, tree: Tree, title: str = "") -> Plot:
    marks: list[Mark] = []
    for (across, up), prediction in tree.regions(data.box):
        (left, bottom), (right, top) = map(plots.plane, zip(across, up, strict=True))
        marks.append(Polyline(((left, bottom), (right, bottom), (right, top), (left, top), (left, bottom))))
        marks.append(plots.text(((left + right) / 2, (bottom + top) / 2), _shown(prediction)))
    span = float(data.low), float(data.high)
    return Plot(span, span, tuple(marks), title=title)


def _tree_in_words(tree: Tree) -> str:
    if tree.is_leaf:
        return _plain(tree.predict)
    feature, threshold, yes, no = tree.test()
    return f"(if x{feature} is at most {number_text(threshold)}, {_tree_in_words(yes)}; otherwise {_tree_in_words(no)})"


def _regions_in_words(data: Data, tree: Tree) -> str:
    """List the regions by position, since the order of the leaves would show the tree."""
    return "; ".join(
        "{} for x1 from {} to {} and x2 from {} to {}".format(_plain(prediction), *map(number_text, (*across, *up)))
        for (across, up), prediction in sorted(tree.regions(data.box), key=lambda region: region[0])
    )


TOPIC = Topic(
    "Decision trees",
    "Matching a tree to its regions",
    "Pick the plot that shows a tree's regions, or the tree that produces a plot.",
    order=135,
)
SYMBOLS = {"features": "x", "label": "y"}
FAMILY = Family("Matching a tree to its regions", Data, Fields, Options, draw, solve, topic=TOPIC, symbols=SYMBOLS)
