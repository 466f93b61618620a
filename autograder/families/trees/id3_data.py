"""The data of `id3-tree`: a table and a query, and how they are drawn."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field, model_validator

from autograder.core.formula.algorithms.id3 import Decision, Rows
from autograder.families.spelling import folded
from autograder.families.trees.impurity import CLEAR_LEAD, is_simple
from autograder.families.trees.stories import STORIES
from autograder.families.trees.table import TableData, spelling_of
from autograder.solver.dice import Dice
from autograder.solver.family import Fields, Lesson, Redraw, Word

Path = tuple[tuple[str, str], ...]  # the attribute and value of each branch taken


class Data(TableData):
    query: dict[str, Word] | None = None

    @model_validator(mode="after")
    def _query_fits(self) -> Any:
        self.asked()
        return self

    def asked(self) -> dict[str, str]:
        """The query's value of each attribute, spelt as in the table."""
        if self.query is None:
            return {}
        sample, attributes = self.sample(), self.whole().attributes
        query = {spelling_of(name, attributes, "an attribute for query"): value for name, value in self.query.items()}
        for name, value in (self.where or {}).items():
            if folded(query.get(spelling_of(name, attributes, "an attribute"), value)) != folded(value):
                raise ValueError(f"query and where give different values for {name}. Leave it out of query")
        if missing := [name for name in sample.attributes if name not in query]:
            raise ValueError(f"query has no value for {missing[0]}. Give one for every attribute")
        return {
            name: spelling_of(query[name], list(sample.split(name)), f"a value of {name} for query")
            for name in sample.attributes
        }

    def table(self) -> list[list[str]]:
        """The column names and then the rows, with the class last."""
        sample = self.sample()
        names = [*sample.attributes, sample.target]
        return [names, *([row[name] for name in names] for row in sample.rows)]


class Conventions(Fields):
    criterion: Literal["gain", "gain-ratio", "gini"] = "gain"


class Options(Lesson):
    rows: int | None = Field(None, ge=8, le=24)
    attributes: int | None = Field(None, ge=3, le=5)
    goal: Literal["impure-leaf"] | None = None


def nodes(tree: Decision, rows: Rows, path: Path = ()) -> Iterator[tuple[Path, Decision, Rows]]:
    """Every node, parents first, with the rows that reach it."""
    yield path, tree, rows
    for value, branch in tree.branches.items():
        yield from nodes(branch, rows.split(tree.word)[value], (*path, (tree.word, value)))


def collapsed(tree: Decision) -> Decision:
    """The same classifier, with a leaf in place of each split whose leaves all agree."""
    branches = {value: collapsed(branch) for value, branch in tree.branches.items()}
    first, *others = branches.values() or [tree]
    return first if not first.branches and all(each == first for each in others) else Decision(tree.word, branches)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Label the rows by a planted tree, and keep the table if ID3 grows one of that size with no close calls."""
    story = dice.choice(STORIES)
    wide = dice.choice(list(story.three_valued.items()))
    narrow = dice.sample(story.two_valued.items(), (options.attributes or options.sized(3, 3, 4)) - 1)
    values = {name: words.split() for name, words in dice.shuffled([wide, *narrow])}
    classes = story.two_classes.split()
    splits = options.sized(2, 3, 4)
    planted = _planted(dice, values, classes, splits)

    # Two rows for each leaf, as far as they go, so that every branch has rows.
    paths = list(_leaves(planted))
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

    rows = Rows.of([[*values, story.target], *body], conventions.criterion)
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
        log_table=(not options.calculator and conventions.criterion != "gini") or None,
    )


def _clear_winner(rows: Rows) -> list[str]:
    merits = rows.merits()
    ranked = sorted(merits, key=lambda name: -merits[name])
    if len(ranked) > 1 and merits[ranked[0]] - merits[ranked[1]] < CLEAR_LEAD:
        raise Redraw
    return ranked


def _planted(dice: Dice, values: dict[str, list[str]], classes: list[str], splits: int) -> Decision:
    """A tree with so many splits, in which later values tend to go with the later class."""
    name = dice.choice(list(values))
    rest = {other: each for other, each in values.items() if other != name}
    shares = [0] * len(values[name])
    for _ in range(splits - 1 if rest else 0):
        shares[dice.integer(0, len(shares) - 1)] += 1
    labels = [classes[0], *(dice.choice(classes) for _ in shares[2:]), classes[1]]
    branches = {
        value: _planted(dice, rest, classes, share) if share else Decision(label)
        for value, share, label in zip(values[name], shares, labels, strict=True)
    }
    return Decision(name, branches)


def _leaves(tree: Decision) -> Iterator[tuple[dict[str, str], str]]:
    if not tree.branches:
        yield {}, tree.word
    for value, branch in tree.branches.items():
        for path, label in _leaves(branch):
            yield {tree.word: value, **path}, label
