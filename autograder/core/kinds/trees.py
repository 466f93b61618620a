"""A decision tree, marked node by node against the rows that reach each node.

The step's `spec` has `table` (the column names and then the rows, with the class last) and `criterion`.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from autograder.core.formula.algorithms.id3 import Decision, Rows, decision_of
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, Kind, Match, Reading
from autograder.core.kinds.tree_reader import FORM, TreeReader
from autograder.core.problem.model import Step

WRONG_SPLIT = "A node splits on an attribute that is not the best for the rows that reach it."
WRONG_LEAF = "A leaf does not have the majority class of its rows."
TOO_SOON = "A branch ends while its rows are mixed and can still be divided."
TOO_LATE = "A node splits where the rules call for a leaf."
IDLE_SPLIT = "A node splits on an attribute that does not divide its rows."
NO_BRANCH = "A node has no branch for a value that its rows have."
EMPTY_BRANCH = "A branch with no rows does not end in the majority class of the node above it."


def _rows(step: Step) -> Rows:
    return Rows.of(step.spec["table"], step.spec["criterion"])


def _collapses_to(word: str, rows: Rows, known: dict[tuple[int, ...], bool]) -> bool:
    """Whether some tie-break grows a subtree whose leaves are all `word`. Many orders of splits reach the same rows."""
    identity = tuple(map(id, rows.rows))
    if identity not in known:
        splits = [rows.split(name).values() for name in rows.best()]
        agreeing = (all(_collapses_to(word, each, known) for each in split if each.rows) for split in splits)
        known[identity] = word in rows.majority and (not splits or any(agreeing))
    return known[identity]


def _faults(node: Decision, rows: Rows, target: Decision | None) -> Iterator[str]:
    """A fault, or nothing, for each node that the tree has or lacks.

    Where the target itself breaks the rules (it follows a wrong root, or is a named mistake), the tree must
    break them in the same way. Everywhere else, whatever the rules allow is right.
    """
    best = rows.best()

    def choice(each: Decision) -> tuple[str, bool]:
        return each.word, bool(each.branches)

    allowed = {(name, True) for name in best} or {(name, False) for name in rows.majority}
    leaves = (each.word for each in (node, target) if best and each and not each.branches)
    collapsed = {(word, False) for word in leaves if _collapses_to(word, rows, {})}
    if target and choice(target) not in allowed | collapsed:
        allowed, collapsed = {choice(target)}, set()
    if choice(node) in collapsed:
        yield from [""] * rows.grown().size  # it earns what the subtree would
    elif choice(node) in allowed:
        yield ""
    elif not node.branches:
        yield from [TOO_SOON if best else WRONG_LEAF] * rows.grown().size
    elif node.word in rows.merits():
        yield WRONG_SPLIT
    else:
        # What hangs below earns nothing, or padding a tree would raise its mark.
        yield from [IDLE_SPLIT if best else TOO_LATE] * rows.grown().size
        return
    if not node.branches:
        return
    targets = target.branches if target and choice(target) == choice(node) else {}
    for value, branch in rows.split(node.word).items():
        child = node.branches.get(value)
        if child and branch.rows:
            yield from _faults(child, branch, targets.get(value))
        elif branch.rows:
            yield from [NO_BRANCH] * branch.grown().size
        elif child and (child.branches or child.word not in rows.majority):
            yield EMPTY_BRANCH


class TreeKind(Kind):
    def hint(self, step: Step) -> str:
        return f"a tree, as {FORM}"

    def read(self, text: str, step: Step) -> Reading:
        tree = str(TreeReader(text, _rows(step)).tree())
        return Reading(tree, tree)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        faults = list(_faults(decision_of(reading.value), _rows(step), decision_of(target)))
        if not any(faults):
            return RIGHT
        right = faults.count("")
        return Match(Fraction(right, len(faults)), f"Nodes right: {right}. {next(filter(None, faults))}")

    def write(self, value: Value, step: Step) -> str:
        return str(value)

    def to_json(self, value: Value, step: Step) -> Any:
        return str(value)


def with_a_wrong_leaf(value: Value, step: Step) -> str:
    """The tree with another class at its first leaf: a simulated student's slip."""

    def changed(node: Decision) -> Decision:
        for first, branch in node.branches.items():
            return Decision(node.word, {**node.branches, first: changed(branch)})
        return Decision(next(name for name in _rows(step).classes if name != node.word))

    return str(changed(decision_of(value)))
