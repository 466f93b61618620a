"""Grow a whole decision tree with ID3, and classify a new row with it."""

from collections.abc import Iterator
from itertools import islice, product
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dice, Expr, Family, Fields, Figure, Hint, Lesson, Mistake, Node, Redraw
from autograder.authoring import Reuse, Table, Topic, Word, Work, algorithms, any_of, given, listing, literal, named
from autograder.authoring import result_of, spelling, tex, worked
from autograder.families.trees.shared import CRITERIA, IMPURITIES, RATIO_DEFINED, STORIES, WORST, Criterion, TableData
from autograder.families.trees.shared import best_and_worst, census, clear_winner, entropy, is_simple, log_table
from autograder.families.trees.shared import logarithms, shares, spelling_of, values_in_words, wants_log_table, weighted

STOPPED = Mistake(
    "stopped-early", "You stopped after the root. Keep splitting any branch that still has mixed classes.", True
)
ROOT_RANKING = Mistake(
    "root-ranking",
    "You reused the root's scores lower down. At each node, recompute the scores on the rows that reach it.",
    True,
)

Route = tuple[tuple[str, str], ...]  # the attribute and value of each branch taken
MOST_DRAWN = 40  # leaves that fit on a page
MOST_STUMPS = 8
MOST_IMPURE_EXPLAINED = 3
MEASURES = {"gain": "Gain", "gain-ratio": "GainRatio", "gini": "Gini", "misclassification": "Err"}


class Data(TableData):
    query: dict[str, Word] | None = None

    @model_validator(mode="after")
    def _query_fits(self) -> Self:
        self.asked()
        return self

    def asked(self) -> dict[str, str]:
        """The query's value of each attribute, spelt as in the table."""
        if self.query is None:
            return {}
        values, attributes = algorithms.Rows.of(self.table(), "gain").values, self.table(whole=True)[0][:-1]
        query = {spelling_of(name, attributes, "an attribute for query"): value for name, value in self.query.items()}
        for name, value in (self.where or {}).items():
            wanted = query.get(spelling_of(name, attributes, "an attribute"), value)
            if spelling.folded(wanted) != spelling.folded(value):
                raise ValueError(f"query and where give different values for {name}. Leave it out of query")
        if missing := [name for name in values if name not in query]:
            raise ValueError(f"query has no value for {missing[0]}. Give one for every attribute")
        return {name: spelling_of(query[name], list(values[name]), f"a value of {name} for query") for name in values}


class Conventions(Fields):
    criterion: Criterion = "gain"


class Options(Lesson):
    rows: int | None = Field(None, ge=8, le=24)
    attributes: int | None = Field(None, ge=3, le=5)
    goal: Literal["impure-leaf"] | None = None


def nodes(
    tree: algorithms.Decision, rows: algorithms.Rows, path: Route = ()
) -> Iterator[tuple[Route, algorithms.Decision, algorithms.Rows]]:
    """Every node, parents first, with the rows that reach it."""
    yield path, tree, rows
    for value, branch in tree.branches.items():
        yield from nodes(branch, rows.split(tree.word)[value], (*path, (tree.word, value)))


def collapsed(tree: algorithms.Decision) -> algorithms.Decision:
    """The same classifier, with a leaf in place of each split whose leaves all agree."""
    branches = {value: collapsed(branch) for value, branch in tree.branches.items()}
    first, *others = branches.values() or [tree]
    agree = not first.branches and all(each == first for each in others)
    return first if agree else algorithms.Decision(tree.word, branches)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Label the rows by a planted tree, and keep the table if ID3 grows one of that size with no close calls."""
    story = dice.choice(STORIES)
    wide = dice.choice(list(story.three_valued.items()))
    narrow = dice.sample(story.two_valued.items(), (options.attributes or options.sized(3, 3, 4)) - 1)
    values = {name: words.split() for name, words in dice.shuffled([wide, *narrow])}
    classes = story.two_classes.split()
    splits = options.sized(2, 3, 4)
    paths = list(_planted(dice, values, classes, splits))

    # Two rows for each leaf, as far as they go, so that every branch has rows.
    by_hand = not options.calculator and conventions.criterion == "gini"
    size = options.rows or options.sized(8, 10, 12 if by_hand else 14)
    chosen = [*paths, *dice.shuffled(paths), *(dice.choice(paths) for _ in range(size))][:size]
    if options.goal == "impure-leaf":
        chosen = chosen[:-2]
    body = [[*(path.get(name) or dice.choice(values[name]) for name in values), label] for path, label in chosen]
    if options.goal == "impure-leaf":
        twin = dice.choice(body)
        body += [twin, [*twin[:-1], classes[twin[-1] == classes[0]]]]
    body = dice.shuffled(body)

    rows = algorithms.Rows.of([[*values, story.target], *body], conventions.criterion)
    if by_hand and not all(map(is_simple, rows.merits().values())):
        raise Redraw
    grown = list(nodes(rows.grown(choose=_clear_winner), rows))
    leaves = [reaching for _, node, reaching in grown if not node.branches]
    if len(grown) - len(leaves) != splits or any(len(leaf.majority) != 1 for leaf in leaves):
        raise Redraw
    if any(node.branches and collapsed(node).size == 1 for _, node, _ in grown):
        raise Redraw
    # The query goes below the root, and is new to the table where it can be.
    seen = [row[:-1] for row in body]
    deep = [dict(path) for path, node, _ in grown if len(path) > 1 and not node.branches]
    queries = [
        {name: path.get(name) or dice.choice(rows.values[name]) for name in values} for path in dice.shuffled(deep * 3)
    ]
    return Data(
        story=story.text,
        columns=[*values, story.target],
        rows=body,
        query=min(queries, key=lambda query: list(query.values()) in seen),
        log_table=wants_log_table(options, conventions.criterion),
    )


def _clear_winner(rows: algorithms.Rows) -> list[str]:
    if rows.merits() and not clear_winner(rows):
        raise Redraw
    return rows.best()


def _planted(
    dice: Dice, values: dict[str, list[str]], classes: list[str], splits: int
) -> Iterator[tuple[dict[str, str], str]]:
    """The path and class of each leaf of a tree with so many splits. Later values tend to go with the later class."""
    name = dice.choice(list(values))
    rest = {other: each for other, each in values.items() if other != name}
    shares = [0] * len(values[name])
    for _ in range(splits - 1 if rest else 0):
        shares[dice.integer(0, len(shares) - 1)] += 1
    labels = [classes[0], *(dice.choice(classes) for _ in shares[2:]), classes[1]]
    for value, share, label in zip(values[name], shares, labels, strict=True):
        for path, leaf in _planted(dice, rest, classes, share) if share else [({}, label)]:
            yield {name: value, **path}, leaf


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    table, criterion = data.table(), conventions.criterion
    rows = algorithms.Rows.of(table, criterion)
    if not rows.best():
        raise AuthorError(
            "data: these rows share one class, or no attribute divides them, so there is no tree to grow."
        )
    _say(data, table, criterion, work)

    root = _root(rows, work)
    key = rows.grown()
    if len(str(key)) > algorithms.LONGEST_TREE:
        raise AuthorError(f"data: the tree has {key.size} nodes, which is too many to type. Use fewer rows or columns.")
    ranking = rows.merits()
    wrong = {
        STOPPED: _stumps(rows, key.word),
        ROOT_RANKING: [rows.grown(key.word, lambda node: sorted(node.merits(), key=lambda name: -ranking[name]))],
    }
    wrong = {mistake: [each for each in trees if collapsed(each) != collapsed(key)] for mistake, trees in wrong.items()}
    rivals = rows.best()[1:] if work.asks("root") else []
    tree = work.step(
        "tree",
        any_of(*(algorithms.id3(given(table), criterion, each) for each in (root, *rivals))),
        prompt="Grow the full decision tree, labelling every split, branch and leaf.",
        why="At each node with mixed classes, compare the attributes using only the rows that reach it.",
        mistakes={mistake: any_of(*map(str, trees)) for mistake, trees in wrong.items() if trees},
        kind="tree",
        weight=4,
        table=table,
        criterion=criterion,
        chosen=["root"] if rivals else [],
        tex=rf"\ {tex.BREAK}".join(map(tex.text, str(key).split())),
        hint="Treat each branch as you did the root, using only the rows that reach it. Stop when they all have the "
        "same class, or no attribute is left.",
    )
    if query := data.asked():
        _predict(tree, rows, table, query, work)

    grown = list(nodes(key, rows))
    work.explain(_scores_table(grown, criterion), under="tree")
    if sum(not node.branches for _, node, _ in grown) <= MOST_DRAWN:
        work.explain(Figure((_drawn(key),), f"The tree {key}."), under="tree")
    impure = [
        (path, node, reaching) for path, node, reaching in grown if not node.branches and len(reaching.classes) > 1
    ]
    if impure:
        reasons = [_why_impure(data, *leaf) for leaf in impure[:MOST_IMPURE_EXPLAINED]]
        reasons += ["The other impure leaves arise in the same way."] * (len(impure) > MOST_IMPURE_EXPLAINED)
        work.explain(" ".join(reasons), under="tree")
    if any(len(reaching.best() or reaching.majority) > 1 for _, _, reaching in grown):
        work.warn("Attributes or classes tie at a node, so every tree that a tie-break gives is marked right.")
        tie = "Where attributes or classes tie, this tree takes the first. Any other choice is also correct."
        work.explain(tie, under="tree")


def _why_impure(data: Data, path: Route, leaf: algorithms.Decision, reaching: algorithms.Rows) -> str:
    """Name the rows that no split can part, by their numbers in the printed table."""
    columns, *body = data.table(whole=True)
    kept = [(spelling_of(name, columns, "an attribute"), value) for name, value in (data.where or {}).items()]
    numbers = [
        str(number)
        for number, row in enumerate(body, 1)
        if all(spelling.folded(row[columns.index(name)]) == spelling.folded(value) for name, value in (*path, *kept))
    ]
    choice = "their majority class" if len(reaching.majority) == 1 else "one of their tied classes"
    return (
        f"Rows {listing(numbers)} ({_in_words(path)}) agree on every attribute but differ in class. No split can "
        f"separate them, so their leaf predicts {choice}, “{literal(leaf.word)}”."
    )


def _stumps(rows: algorithms.Rows, root: str) -> list[algorithms.Decision]:
    """The trees that stop after the root, for the first few ways of breaking ties at their leaves."""
    branches = rows.split(root)
    leaves = product(*(map(algorithms.Decision, each.majority or rows.majority) for each in branches.values()))
    return [algorithms.Decision(root, dict(zip(branches, each, strict=True))) for each in islice(leaves, MOST_STUMPS)]


def _say(data: Data, table: list[list[str]], criterion: str, work: Work) -> None:
    kept = values_in_words(data.where or {})
    only = f", using only the rows where {kept}" if kept else ""
    data.introduce(f"Use ID3 to learn a tree that predicts **{literal(table[0][-1])}**{only}.", work)
    work.state(f"At each node, split on the attribute with the {CRITERIA[criterion][0]}, breaking ties as you like.")
    if criterion == "misclassification":
        work.state("Split even if the rate does not fall.")
    if criterion != "gain":
        work.state(IMPURITIES[criterion].defined if criterion in IMPURITIES else RATIO_DEFINED)
    if work.asks("tree") or work.asks("predict"):
        work.state(
            "Stop only when a node's rows all have the same class or agree on every attribute, and predict their "
            "majority class.",
            "A branch with no rows predicts its parent's majority class, and may be left out.",
        )
    if data.log_table and criterion not in IMPURITIES:
        work.state(logarithms(2))
        log_table(len(table) - 1, 2, work)


def _root(rows: algorithms.Rows, work: Work) -> Expr:
    """Choose the root. Unless that is asked, the solution leaves it to the table of every node's scores."""
    criterion, whole, is_shown = rows.criterion, rows.classes, work.asks("root")
    if criterion not in IMPURITIES:
        why = f"The whole set $S$ has {census(whole.elements(), 'row')}."
        before = work.aside("entropy", entropy(shares(whole.values()), 2), symbol="H(S)" * is_shown, why=why)
    scores = {}
    for name in rows.merits():
        branches = {value: branch.classes for value, branch in rows.split(name).items()}
        sizes = [classes.total() for classes in branches.values()]
        parts = [shares(classes.values()) for classes in branches.values()]
        each = [IMPURITIES[criterion].of(part) if criterion in IMPURITIES else entropy(part, 2) for part in parts]
        measure = IMPURITIES[criterion].symbol if criterion in IMPURITIES else "H"
        score = named(rf"\sum_v \frac{{|S_v|}}{{|S|}} {measure}(S_v)", weighted(sizes, list(map(result_of, each))))
        if criterion not in IMPURITIES:
            score = before - worked(score)
        if criterion == "gain-ratio":
            score = score / named(r"\mathrm{SplitInfo}", result_of(entropy(shares(sizes), 2)))
        scores[name] = work.aside(
            f"score.{name}",
            score,
            symbol=rf"\mathrm{{{MEASURES[criterion]}}}({tex.text(name)})" * is_shown,
            why=" ".join(f"The branch “{literal(v)}” has {census(c.elements(), 'row')}." for v, c in branches.items()),
        )
    best, worst = best_and_worst(scores, criterion)
    return work.step(
        "root",
        best,
        symbol=r"\text{root}" * is_shown,
        prompt="Which attribute does ID3 choose for the root?",
        why=f"ID3 chooses the attribute with the {CRITERIA[criterion][0]}.",
        mistakes={WORST: worst},
        options=list(rows.values),
        hint=Hint(),
    )


def _predict(tree: Expr, rows: algorithms.Rows, table: list[list[str]], query: dict[str, str], work: Work) -> None:
    leaves = ((path, node) for path, node, _ in nodes(rows.grown(), rows) if not node.branches)
    path, leaf = next((path, node) for path, node in leaves if set(path) <= set(query.items()))
    others = sorted(_predictions(rows, query, {}) - {leaf.word})
    work.step(
        "predict",
        any_of(result_of(algorithms.classify(tree, table, list(query.values()))), *others),
        symbol=r"\hat y",
        prompt=f"What does the tree predict when {values_in_words(query)}?",
        why=f"Starting at the root, follow {_in_words(path, ', then ')}.",
        options=sorted(rows.classes),
        chosen=["tree"] if others else [],
        hint="Start at the root, and at each test follow the branch for the example's value until you reach a leaf.",
    )


def _predictions(rows: algorithms.Rows, query: dict[str, str], known: dict[tuple[int, ...], set[str]]) -> set[str]:
    """What the trees of all tie-breaks predict. Many orders of splits reach the same rows, hence `known`."""
    identity = tuple(map(id, rows.rows))
    if identity not in known:
        branches = [rows.split(name)[query[name]] for name in rows.best()]
        found = [_predictions(branch, query, known) if branch.rows else set(rows.majority) for branch in branches]
        known[identity] = set().union(*found) or set(rows.majority)
    return known[identity]


def _in_words(path: Route, between: str = ", ") -> str:
    return between.join(f"{literal(name)} = {literal(value)}" for name, value in path)


def _scores_table(grown: list[tuple[Route, algorithms.Decision, algorithms.Rows]], criterion: str) -> Table:
    attributes = list(grown[0][2].values)

    def cells(node: algorithms.Decision, rows: algorithms.Rows) -> list[str]:
        scores = {name: f"{abs(merit):.3f}" for name, merit in rows.merits().items()}
        return [f"**{scores[name]}**" if name == node.word else scores.get(name, "–") for name in attributes]

    body = tuple(
        (_in_words(path) or "Root", str(len(rows.rows)), *cells(node, rows))
        for path, node, rows in grown
        if node.branches
    )
    caption = f"The {CRITERIA[criterion][0]} at each node is in bold. A dash marks an attribute with one value there."
    return Table(("Node", "Rows", *map(literal, attributes)), body, "l" + "r" * (len(attributes) + 1), caption)


def _drawn(tree: algorithms.Decision, edge: str = "") -> Node:
    children = tuple(_drawn(branch, literal(value)) for value, branch in tree.branches.items())
    return Node(literal(tree.word), edge, children)


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    """Add a query that goes below the root, and is new to the table where it can be."""
    table = data.table()
    rows, seen = algorithms.Rows.of(table, conventions.criterion), [row[:-1] for row in table[1:]]
    leaves = [(dict(path), reaching) for path, node, reaching in nodes(rows.grown(), rows) if not node.branches]
    deep = [path for path, reaching in leaves if len(path) > 1 and reaching.rows] or [{}]
    queries = [
        {name: path.get(name) or dice.choice(values) for name, values in rows.values.items()}
        for path in dice.shuffled(deep * 3)
    ]
    return {
        "query": min(queries, key=lambda query: list(query.values()) in seen),
        "log_table": wants_log_table(options, conventions.criterion),
    }


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    rows = algorithms.Rows.of(data.table(), conventions.criterion)
    grown = list(nodes(rows.grown(), rows))
    if any(len(reaching.best() or reaching.majority) > 1 for _, _, reaching in grown):
        raise Redraw("a tree with no tie between attributes or classes")
    if options.goal and all(node.branches or len(reaching.classes) < 2 for _, node, reaching in grown):
        raise Redraw("an impure leaf")
    splits = [(node, reaching) for _, node, reaching in grown if node.branches]
    yield from ["a split below the root"] * 3 * (len(splits) < 2)
    yield from ["a smaller tree"] * (len(splits) - options.sized(3, 4, 5))
    if not all(clear_winner(reaching) for _, reaching in splits):
        yield "a clear winner at each node"
    if any(collapsed(node).size == 1 for node, _ in splits):
        yield "no split whose leaves all agree"


TOPIC = Topic(
    "Decision trees",
    "Growing a tree with ID3",
    "Grow a full decision tree, and use it to classify a new example.",
    order=120,
)
REUSE = Reuse("Return to {data}.", complete, screen)
FAMILY = Family(
    "Growing a tree with ID3", Data, Conventions, Options, draw, solve, topic=TOPIC, reuse=REUSE, symbols={"label": "y"}
)
