"""Operations on sets. Their members are numbers, words or other sets."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations
from typing import TYPE_CHECKING

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.notation import ATOM, SUM, Printed, as_relation
from autograder.core.formula.operations.record import Operation, define
from autograder.core.formula.tree import Tree, tree_of
from autograder.core.formula.values import Mismatch, Undefined, Value, described

if TYPE_CHECKING:
    from autograder.core.formula.tex import Printer

MOST_SUBSETS = 5000


def _set(value: Value) -> frozenset[Value]:
    if not isinstance(value, frozenset):
        raise Mismatch(f"it has {described(value)} where a set belongs")
    return value


def _combined(combine: Callable[[Value, Value], Value], maths: Arithmetic, *sets: Value) -> Value:
    return reduce(combine, map(_set, sets))


def _combined_tex(sign: str, printer: Printer, *sets: Tree) -> Printed:
    return f" {sign} ".join(printer.tighter(each, SUM) for each in sets), SUM


def _size(maths: Arithmetic, collection: Value) -> Value:
    return maths.number(Fraction(len(collection if isinstance(collection, tuple) else _set(collection))))


def _size_tex(printer: Printer, collection: Tree) -> Printed:
    return (f"|{printer.tex(collection)}|", ATOM) if printer.mode == "symbols" else printer.value(["size", collection])


def _subsets(maths: Arithmetic, members: Value, size: Value) -> Value:
    if math.comb(len(_set(members)), int(size)) > MOST_SUBSETS:
        raise Undefined(f"it lists more than {MOST_SUBSETS} subsets")
    return frozenset(map(frozenset, combinations(members, int(size))))


def plain_member(member: Value) -> Value:
    """A member as a word, a fraction or a set of these, whichever arithmetic made it."""
    if isinstance(member, frozenset):
        return frozenset(map(plain_member, member))
    return member if isinstance(member, (str, Fraction, float)) else Fraction(str(member))


def _with_member(tree: Tree, leaf: Tree, member: Tree) -> Tree:
    if not isinstance(tree, list) or tree[0] == "given":
        return tree
    return member if tree == leaf else [_with_member(branch, leaf, member) for branch in tree]


def _such_that(maths: Arithmetic, value: Callable[[Tree], Value], members: Tree, name: str, condition: Tree) -> Value:
    """Keep the members for which a condition holds. In it, `["member", name]` stands for each in turn."""
    return frozenset(
        member
        for member in _set(value(members))
        if value(_with_member(condition, ["member", name], tree_of(plain_member(member)))) != 0
    )


def _unbound(maths: Arithmetic, name: Value) -> Value:
    raise Undefined("it uses a set's member outside such_that")


for _name, _combine, _sign in (
    ("union", operator.or_, r"\cup"),
    ("intersection", operator.and_, r"\cap"),
    ("without", operator.sub, r"\setminus"),
):
    define(_name, Operation(partial(_combined, _combine), partial(_combined_tex, _sign)))
define("union_of", Operation(lambda maths, sets: frozenset().union(*map(_set, _set(sets)))))
define(
    "is_subset",
    Operation(lambda maths, part, whole: maths.number(Fraction(_set(part) <= _set(whole))), as_relation(r"\subseteq")),
)
define("size", Operation(_size, _size_tex))
define("subsets", Operation(_subsets))
define("such_that", Operation(_such_that, lazy=True))
define("member", Operation(_unbound))
