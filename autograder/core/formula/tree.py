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

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias

Tree: TypeAlias = Any
Like: TypeAlias = "Expr | Symbolic | int | Fraction | float | str | Sequence[Like] | frozenset[Any]"

LEAVES = ("num", "ref", "var")
WRAPPERS = ("as", "worked", "result_of")  # these say only how the working shows their last argument
ENTRYWISE = "."  # begins the name of an operation that an author's operator builds, as in ".add"


def _operator(operation: str) -> tuple[Callable[[Expr, Like], Expr], Callable[[Expr, Like], Expr]]:
    """Make the two methods of one of Python's operators: for a formula on its left, and on its right."""
    return (lambda self, other: call(operation, self, other)), (lambda self, other: call(operation, other, self))


def _refusal(message: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object) -> NoReturn:
        raise TypeError(message)

    return refuse


class Expr:
    """A formula. Each of Python's operators gives another formula, or raises `TypeError`."""

    __slots__ = ("tree",)
    __array_ufunc__ = None  # numpy then leaves `array * formula` to us

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    __add__, __radd__ = _operator(".add")
    __sub__, __rsub__ = _operator(".sub")
    __mul__, __rmul__ = _operator(".mul")
    __truediv__, __rtruediv__ = _operator(".div")
    __pow__, __rpow__ = _operator(".pow")
    __and__, __rand__ = _operator(".and")
    __or__, __ror__ = _operator(".or")
    __matmul__, __rmatmul__ = _operator("matmul")
    __lt__, __le__, __gt__, __ge__ = (_operator(name)[0] for name in (".lt", ".le", ".gt", ".ge"))

    def __eq__(self, other: Like) -> Expr:  # type: ignore[override]
        return call(".eq", self, other)

    def __ne__(self, other: Like) -> Expr:  # type: ignore[override]
        return call(".ne", self, other)

    def __neg__(self) -> Expr:
        return call("neg", self)

    def __invert__(self) -> Expr:
        return call("not", self)

    def __abs__(self) -> Expr:
        return call(".abs", self)

    def __floor__(self) -> Expr:
        return call(".floor", self)

    def __round__(self, places: int | None = None) -> Expr:
        return call(".round", self, *([] if places is None else [places]))

    def __getitem__(self, index: Like | slice | tuple[Like | slice, ...]) -> Expr:
        indices = index if isinstance(index, tuple) else (index,)
        if any(isinstance(each, list) for each in indices):
            raise TypeError("an index is a number, a formula or a slice, not a list")
        return call("entry", self, 0, *map(_index, indices))

    # Python turns what these return into a plain value, which would be the same for every student.
    __bool__ = _refusal("a formula has no truth value: use when(...) with &, | and ~, or work.value(...) for the key's")
    __hash__ = _refusal("a formula cannot be looked up in a set or a dict: use pick(...), or == inside when(...)")
    __iter__ = _refusal("a formula cannot be looped over or searched: index it, or use total(...) or has(...)")
    __format__ = _refusal("a formula is not text: put work.value(...) or the data itself in the sentence")

    def __repr__(self) -> str:
        return f"Expr({self.tree!r})"


def _index(index: Any) -> Any:
    if not isinstance(index, slice):
        return index
    return ["" if bound is None else bound for bound in (index.start, index.stop, index.step)]


def _symbolic_operator(operation: str) -> tuple[Callable[[Symbolic, Any], Any], Callable[[Symbolic, Any], Any]]:
    def forwards(self: Symbolic, other: Any) -> Any:
        return NotImplemented if isinstance(other, Expr) else symbolic(operation, self, other)

    return forwards, lambda self, other: symbolic(operation, other, self)


@dataclass(frozen=True)
class Symbolic:
    """The value of a formula that has free variables: a line or an expression. Equal trees are equal values."""

    tree: Tree

    __add__, __radd__ = _symbolic_operator("add")
    __sub__, __rsub__ = _symbolic_operator("sub")
    __mul__, __rmul__ = _symbolic_operator("mul")
    __truediv__, __rtruediv__ = _symbolic_operator("div")
    __pow__, __rpow__ = _symbolic_operator("pow")

    def __neg__(self) -> Symbolic:
        return symbolic("neg", self)

    def __abs__(self) -> Symbolic:
        return symbolic("abs", self)

    def __hash__(self) -> int:
        return hash(repr(self.tree))


def symbolic(operation: str, *arguments: Like) -> Symbolic:
    return Symbolic([operation, *map(tree_of, arguments)])


def tree_of(thing: Like) -> Tree:
    """Return the tree of a formula or of a plain value. A sequence is a vector."""
    if isinstance(thing, (Expr, Symbolic)):
        return thing.tree
    if isinstance(thing, (int, float, str)):
        return int(thing) if isinstance(thing, bool) else thing
    if type(thing) is not tuple and isinstance(thing, Fraction):  # which is slow to rule out
        top, bottom = thing.as_integer_ratio()
        return top if bottom == 1 else ["num", f"{top}/{bottom}"]
    if isinstance(thing, frozenset):
        return ["set", *map(tree_of, in_order(thing))]
    return ["vec", *map(tree_of, thing)]


def in_order(members: Iterable[Any]) -> list[Any]:
    """Sort a set's members: numbers, then words, then sets, which are compared as sorted lists."""

    def place(member: Any) -> tuple[int, Any]:
        return (2, sorted(map(place, member))) if isinstance(member, frozenset) else (isinstance(member, str), member)

    return sorted(members, key=place)


def constant(thing: Like) -> Expr:
    """Turn a plain value into a formula. A float such as 0.1 or 1/3 stands for that fraction."""
    if isinstance(thing, Expr):
        return thing
    if type(thing) in (int, str, Fraction):
        return Expr(tree_of(thing))
    if type(thing) is list or type(thing) is tuple:
        return call("vec", *thing)
    if hasattr(thing, "tolist"):  # numpy's arrays and numbers
        thing = thing.tolist()
    if isinstance(thing, float):
        near = Fraction(thing).limit_denominator(10**6)
        return Expr(tree_of(near if float(near) == thing else thing))
    if isinstance(thing, (int, str, Fraction, frozenset, Symbolic)):
        return Expr(tree_of(thing))
    if isinstance(thing, Mapping) or not isinstance(thing, Iterable):
        raise TypeError(f"a formula is made of numbers, words, lists and formulas, not {type(thing).__name__}")
    return call("vec", *thing)


def call(operation: str, *arguments: Like) -> Expr:
    tree: list[Tree] = [operation]
    for each in arguments:
        tree.append(each.tree if type(each) is Expr else each if type(each) in (int, str) else constant(each).tree)
    return Expr(tree)


def walk(tree: Tree) -> Iterator[list[Any]]:
    """Yield every node that is not a bare number or choice, parents first."""
    waiting = [tree]
    while waiting:
        if isinstance(node := waiting.pop(), list):
            yield node
            waiting += node[:0:-1]


def nodes_named(tree: Tree, name: str) -> list[list[Any]]:
    """List the nodes of one operation or kind of leaf, in the order of `walk` and in half its time."""
    found: list[list[Any]] = []
    _gather([tree], name, found)
    return found


def _gather(branches: list[Any], name: str, found: list[list[Any]]) -> None:
    for node in branches:
        if type(node) is list:
            if node[0] == name:
                found.append(node)
            if len(node) > 2 or type(node[-1]) is list:
                _gather(node, name, found)


def has_leaf(tree: Tree, leaf: str) -> bool:
    """Whether a tree has a fraction (`leaf` is "num"), a variable ("var") or an earlier step ("ref") in it."""
    if type(tree) is not list:
        return False
    if tree[0] in LEAVES:
        return bool(tree[0] == leaf)
    for branch in tree[:0:-1]:  # noqa: SIM110 - from the right, where a long sum is shallow; `any` is twice as slow
        if type(branch) is list and has_leaf(branch, leaf):
            return True
    return False


def replaced(tree: Tree, variable: str, by: Tree) -> Tree:
    """Return a tree with another in place of one of its variables."""
    if not isinstance(tree, list) or tree[0] in LEAVES:
        return by if tree == ["var", variable] else tree
    return [tree[0], *(replaced(branch, variable, by) for branch in tree[1:])]


def names_in(tree: Tree, leaf: str) -> list[str]:
    """List the steps (`leaf` is "ref") or variables ("var") that a tree uses, in order of first use."""
    return list(dict.fromkeys([node[1] for node in nodes_named(tree, leaf)]))
