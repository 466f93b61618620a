"""Grow a whole decision tree with ID3, and classify a new row with it."""

from __future__ import annotations

from autograder.core.errors import InputError
from autograder.core.formula.algorithms.id3 import Decision, Rows
from autograder.core.formula.build import any_of, argmax, argmin, given, named, result_of, worked
from autograder.core.formula.tex import BREAK
from autograder.core.formula.text import literal, tex_text
from autograder.core.formula.tree import Expr, call
from autograder.core.kinds.tree import LONGEST
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure, Node
from autograder.core.problem.model import Mistake
from autograder.families.trees.id3_data import Conventions, Data, Options, Path, collapsed, draw, nodes
from autograder.families.trees.impurity import CRITERIA, WORST, entropy, gini, log_table, logarithms, weighted
from autograder.families.trees.labels import census
from autograder.families.trees.table import values_in_words
from autograder.solver.family import Family
from autograder.solver.work import Work

STOPPED = Mistake(
    "stopped-early", "You stopped after the root. Split each branch again while its rows are mixed.", True
)
ROOT_RANKING = Mistake(
    "root-ranking",
    "You reused the root's scores lower down. At each node, score the attributes afresh on the rows that reach it.",
    True,
)

MOST_DRAWN = 40  # leaves that fit on a page
MEASURES = {"gain": "Gain", "gain-ratio": "GainRatio", "gini": "Gini"}
NOTATION = (
    "Type a tree on one line. A leaf is its class. A split is its attribute and then, in brackets, "
    "`value: subtree` for each branch, in any order. For example, a tree for another table might be "
    "`Size(big: keep, small: Colour(red: keep, blue: drop))`."
)


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    table, criterion = data.table(), conventions.criterion
    rows = Rows.of(table, criterion)
    if not rows.best():
        raise InputError("data: these rows share one class, or no attribute divides them, so there is no tree to grow.")
    _say(data, criterion, work)

    root = _root(rows, work)
    key = rows.grown()
    if len(str(key)) > LONGEST:
        raise InputError(f"data: the tree has {key.size} nodes, which is too many to type. Use fewer rows or columns.")
    ranking = rows.merits()
    wrong = {
        STOPPED: rows.grown(key.word, lambda node: []),
        ROOT_RANKING: rows.grown(key.word, lambda node: sorted(node.merits(), key=lambda name: -ranking[name])),
    }
    tree = work.step(
        "tree",
        call("id3", given(table), criterion, root),
        prompt="The whole tree, on one line",
        why="Each branch is grown in the same way, from only the rows that reach it. The table below has the scores.",
        mistakes={mistake: str(each) for mistake, each in wrong.items() if collapsed(each) != collapsed(key)},
        kind="tree",
        weight=4,
        table=table,
        criterion=criterion,
        tex=rf"\ {BREAK}".join(map(tex_text, str(key).split())),
    )
    if query := data.asked():
        _predict(tree, key, rows, table, query, work)

    grown = list(nodes(key, rows))
    work.explain(_scores_table(grown, criterion))
    if sum(not node.branches for _, node, _ in grown) <= MOST_DRAWN:
        work.explain(Figure((_drawn(key),), f"The tree {key}."))
    if any(len(reaching.best() or reaching.majority) > 1 for _, _, reaching in grown):
        work.warn("Attributes or classes tie at a node, so every tree that a tie-break gives is marked right.")
        work.explain("Where attributes or classes tie, this tree takes the first. Any other choice is as right.")


def _say(data: Data, criterion: str, work: Work) -> None:
    kept = values_in_words(data.where or {})
    work.say(
        data.story or "A decision tree is to be learnt from the table below.",
        f"Grow a tree with ID3 to predict **{literal(data.sample().target)}**"
        + (f", from only the rows where {kept}." if kept else "."),
        data.block(),
    )
    if work.asks("tree"):
        work.say(NOTATION)
    work.state(
        f"Each node splits on the attribute with the {CRITERIA[criterion][0]}, of those that divide its rows.",
        "A node is a leaf only when its rows share a class or no attribute divides them. It takes the majority class.",
        "A split whose leaves all have one class may be written as a single leaf.",
        "A branch with no rows takes its parent's majority class, and may be left out. Break ties as you like.",
    )
    if data.log_table and criterion != "gini":
        work.state(logarithms(2))
        log_table(len(data.sample()), 2, work)


def _root(rows: Rows, work: Work) -> Expr:
    criterion, whole = rows.criterion, rows.classes
    if criterion != "gini":
        why = f"The set $S$ of all the rows has {census(whole.elements())}."
        before = work.aside("entropy", entropy(whole.values(), 2), symbol="H(S)", why=why)
    scores = {}
    for name in rows.merits():
        branches = {value: branch.classes for value, branch in rows.split(name).items()}
        sizes = [classes.total() for classes in branches.values()]
        each = [gini(c.values()) if criterion == "gini" else entropy(c.values(), 2) for c in branches.values()]
        measure = r"\mathrm{Gini}" if criterion == "gini" else "H"
        score = named(rf"\sum_v \frac{{|S_v|}}{{|S|}} {measure}(S_v)", weighted(sizes, list(map(result_of, each))))
        if criterion != "gini":
            score = before - worked(score)
        if criterion == "gain-ratio":
            score = score / named(r"\mathrm{SplitInfo}", result_of(entropy(sizes, 2)))
        scores[name] = work.aside(
            f"score.{name}",
            score,
            symbol=rf"\mathrm{{{MEASURES[criterion]}}}({tex_text(name)})",
            why=" ".join(f"Branch {literal(value)} has {census(c.elements())}." for value, c in branches.items()),
        )
    words, formula = CRITERIA[criterion]
    best, worst = (argmin, argmax) if criterion == "gini" else (argmax, argmin)
    return work.step(
        "root",
        named(formula, best(scores)),
        symbol="A^*",
        prompt="The attribute at the root",
        why=f"The root takes the attribute with the {words}.",
        mistakes={WORST: worst(scores)},
        options=list(rows.values),
    )


def _predict(tree: Expr, key: Decision, rows: Rows, table: list[list[str]], query: dict[str, str], work: Work) -> None:
    path, leaf = next(
        (path, node) for path, node, _ in nodes(key, rows) if not node.branches and set(path) <= set(query.items())
    )
    others = sorted(_predictions(rows, query, {}) - {leaf.word})
    work.step(
        "predict",
        any_of(result_of(call("classify", tree, table, list(query.values()))), *others),
        symbol=r"\hat y",
        prompt=f"The tree's prediction where {values_in_words(query)}",
        why=f"From the root, follow {_in_words(path)}.",
        options=sorted(rows.classes),
    )


def _predictions(rows: Rows, query: dict[str, str], known: dict[tuple[int, ...], set[str]]) -> set[str]:
    """What the trees of all tie-breaks predict. Many orders of splits reach the same rows, hence `known`."""
    identity = tuple(map(id, rows.rows))
    if identity not in known:
        branches = [rows.split(name)[query[name]] for name in rows.best()]
        found = [_predictions(branch, query, known) if branch.rows else set(rows.majority) for branch in branches]
        known[identity] = set().union(*found) or set(rows.majority)
    return known[identity]


def _in_words(path: Path) -> str:
    return ", ".join(f"{literal(name)} = {literal(value)}" for name, value in path)


def _scores_table(grown: list[tuple[Path, Decision, Rows]], criterion: str) -> Table:
    attributes = list(grown[0][2].values)

    def cells(node: Decision, rows: Rows) -> list[str]:
        scores = {name: f"{abs(merit):.3f}" for name, merit in rows.merits().items()}
        return [f"**{scores[name]}**" if name == node.word else scores.get(name, "–") for name in attributes]

    body = tuple(
        (_in_words(path) or "Root", str(len(rows.rows)), *cells(node, rows))
        for path, node, rows in grown
        if node.branches
    )
    caption = f"The {CRITERIA[criterion][0]} is in bold. An attribute with a dash has only one value at that node."
    return Table(("Node", "Rows", *map(literal, attributes)), body, "l" + "r" * (len(attributes) + 1), caption)


def _drawn(tree: Decision, edge: str = "") -> Node:
    children = tuple(_drawn(branch, literal(value)) for value, branch in tree.branches.items())
    return Node(literal(tree.word), edge, children)


FAMILY = Family("Growing a tree with ID3", Data, Conventions, Options, draw, solve)
