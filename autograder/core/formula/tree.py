"""The formula tree, and `Expr`, which builds one with Python's operators.

A tree is plain JSON, so it is stored and evaluated without conversion:

    3                      an integer
    0.9402859586706309     the nearest float to an irrational number
    "Outlook"              a choice
    ["num", "22/3"]        an exact fraction
    ["ref", "entropy"]     an earlier step
    ["var", "x1"]          a free variable
    ["as", tex, tree]      `tree`, written as `tex` where the formula is shown in symbols
    ["given", tex, tree]   the same, for this variant's own data; an empty `tex` shows the value
    [operation, *trees]    anything in `operations.OPERATIONS`
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

Tree: TypeAlias = Any
Like: TypeAlias = "Expr | Symbolic | int | Fraction | float | str | Sequence[Like] | frozenset[Any]"

LEAVES = ("num", "ref", "var")


@dataclass(frozen=True)
class Symbolic:
    """The value of a formula that has free variables: a line or an expression. Equal trees are equal values."""

    tree: Tree

    def __hash__(self) -> int:
        return hash(repr(self.tree))

    def __add__(self, other: Any) -> Symbolic:
        return symbolic("add", self, other)

    def __radd__(self, other: Any) -> Symbolic:
        return symbolic("add", other, self)

    def __sub__(self, other: Any) -> Symbolic:
        return symbolic("sub", self, other)

    def __rsub__(self, other: Any) -> Symbolic:
        return symbolic("sub", other, self)

    def __mul__(self, other: Any) -> Symbolic:
        return symbolic("mul", self, other)

    def __rmul__(self, other: Any) -> Symbolic:
        return symbolic("mul", other, self)

    def __truediv__(self, other: Any) -> Symbolic:
        return symbolic("div", self, other)

    def __rtruediv__(self, other: Any) -> Symbolic:
        return symbolic("div", other, self)

    def __neg__(self) -> Symbolic:
        return symbolic("neg", self)

    def __abs__(self) -> Symbolic:
        return symbolic("abs", self)


def symbolic(operation: str, *arguments: Like) -> Symbolic:
    return Symbolic([operation, *map(tree_of, arguments)])


class Expr:
    """A tree with operators."""

    __slots__ = ("tree",)

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def __add__(self, other: Like) -> Expr:
        return call("add", self, other)

    def __radd__(self, other: Like) -> Expr:
        return call("add", other, self)

    def __sub__(self, other: Like) -> Expr:
        return call("sub", self, other)

    def __rsub__(self, other: Like) -> Expr:
        return call("sub", other, self)

    def __mul__(self, other: Like) -> Expr:
        return call("mul", self, other)

    def __rmul__(self, other: Like) -> Expr:
        return call("mul", other, self)

    def __truediv__(self, other: Like) -> Expr:
        return call("div", self, other)

    def __rtruediv__(self, other: Like) -> Expr:
        return call("div", other, self)

    def __pow__(self, other: Like) -> Expr:
        return call("pow", self, other)

    def __neg__(self) -> Expr:
        return call("neg", self)

    def __abs__(self) -> Expr:
        return call("abs", self)

    def __lt__(self, other: Like) -> Expr:
        return call("lt", self, other)

    def __le__(self, other: Like) -> Expr:
        return call("le", self, other)

    def __gt__(self, other: Like) -> Expr:
        return call("gt", self, other)

    def __ge__(self, other: Like) -> Expr:
        return call("ge", self, other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.tree == other.tree

    def __hash__(self) -> int:
        return hash(repr(self.tree))

    def __bool__(self) -> bool:
        raise TypeError("a formula has no truth value: use when(...), or work.value(...) for the key's")

    def __repr__(self) -> str:
        return f"Expr({self.tree!r})"


def tree_of(thing: Like) -> Tree:
    """The tree of a formula or of a plain value. A sequence is a vector."""
    if isinstance(thing, (Expr, Symbolic)):
        return thing.tree
    if isinstance(thing, Fraction):
        return thing.numerator if thing.denominator == 1 else ["num", str(thing)]
    if isinstance(thing, bool):
        return int(thing)
    if isinstance(thing, (int, float, str)):
        return thing
    if isinstance(thing, frozenset):
        return ["set", *map(tree_of, sorted(thing, key=lambda member: (isinstance(member, str), member)))]
    return ["vec", *map(tree_of, thing)]


def call(operation: str, *arguments: Like) -> Expr:
    return Expr([operation, *map(tree_of, arguments)])


def walk(tree: Tree) -> Iterator[list[Any]]:
    """Every node that is not a bare number or choice, parents first."""
    if isinstance(tree, list):
        yield tree
        if tree[0] not in LEAVES:
            for branch in tree[1:]:
                yield from walk(branch)


def names_in(tree: Tree, leaf: str) -> list[str]:
    """The steps (`leaf` is "ref") or variables ("var") that a tree uses, in order of first use."""
    names: dict[str, None] = {}
    _gather([tree], leaf, names)
    return list(names)


def _gather(nodes: list[Tree], leaf: str, names: dict[str, None]) -> None:
    for node in nodes:
        if type(node) is list:
            if node[0] == leaf:
                names[node[1]] = None
            else:
                _gather(node, leaf, names)
