"""Operations that keep, sort or rank the entries of a list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cmp_to_key
from itertools import product
from math import prod
from typing import TYPE_CHECKING

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.notation import Printed
from autograder.core.formula.operations.record import Operation, define, pairs
from autograder.core.formula.tree import Tree, in_order
from autograder.core.formula.values import AnyOf, Mismatch, Undefined, Value, described, shape_of

if TYPE_CHECKING:
    from autograder.core.formula.tex import Printer

MOST_TIE_BREAKS = 64
_OF_NOTHING = {".add": 0, ".mul": 1, "vec": ["vec"], "set": ["set"]}


def kept(value: Callable[[Tree], Value], operation: str, entries: Tree, conditions: Tree) -> Tree:
    """The formula that applies an operation to just those entries whose conditions hold."""
    holds = value(conditions)
    if isinstance(entries, list) and entries[0] == "vec":
        terms = tuple(entries[1:])
    else:
        terms = tuple(["item", entries, index] for index in range(len(pairs(value(entries), holds))))
    chosen = [term for term, condition in pairs(terms, holds) if condition != 0]
    if not chosen:
        if operation not in _OF_NOTHING:
            raise Undefined("no entry meets its condition")
        return _OF_NOTHING[operation]
    if len(chosen) == 1 and operation not in ("vec", "set"):
        return chosen[0]
    return [".div", [".add", *chosen], len(chosen)] if operation == "mean" else [operation, *chosen]


def _kept_tex(printer: Printer, *trees: Tree) -> Printed:
    if printer.mode == "symbols":  # which entries are kept may be the answer to an earlier part
        return printer.without_notation(["where", *trees])
    return printer.printed(kept(printer.evaluated, *trees))


def _sorted(maths: Arithmetic, entries: Value, direction: Value) -> Value:
    if isinstance(entries, frozenset):
        return tuple(in_order(entries))[:: int(direction)]
    if len(shape_of(entries) or ()) != 1:
        raise Mismatch(f"sorting needs a vector or a set, not {described(entries)}")
    return tuple(sorted(entries, key=cmp_to_key(maths.compare), reverse=int(direction) < 0))


def _best_in_rows(maths: Arithmetic, scores: Value, direction: Value, ties: str) -> Value:
    """For each row, the column of its best entry, counted from 1. With `ties` "any", every way to break them."""
    if len(shape_of(scores) or ()) != 2:
        raise Mismatch(f"the best of each row needs a matrix, not {described(scores)}")
    winners = []
    for row in scores:
        best = (max if direction > 0 else min)(row, key=cmp_to_key(maths.compare))
        tied = [maths.number(Fraction(at)) for at, score in enumerate(row, 1) if maths.compare(score, best) == 0]
        winners.append(tied if ties == "any" else tied[:1])
    if prod(map(len, winners)) > MOST_TIE_BREAKS:
        raise Undefined(f"its ties can be broken in more than {MOST_TIE_BREAKS} ways")
    return AnyOf(tuple(product(*winners)))


def _renamed(maths: Arithmetic, labels: Value, like: Value) -> Value:
    """Rename the groups of `labels` after the groups of `like` that they overlap most, the largest overlap first."""
    names: dict[Value, Value] = {}
    for (old, new), _ in Counter(pairs(labels, like.values[0] if isinstance(like, AnyOf) else like)).most_common():
        if old not in names and new not in names.values():
            names[old] = new
    numbers = (maths.number(Fraction(number)) for number in range(1, len(labels) + 1))
    spare = [number for number in numbers if number not in names.values()]
    names |= zip((old for old in dict.fromkeys(labels) if old not in names), spare, strict=False)
    return tuple(names[label] for label in labels)


define("where", Operation(lambda maths, value, *trees: value(kept(value, *trees)), _kept_tex, lazy=True))
define("sorted", Operation(_sorted))
define("best_in_rows", Operation(_best_in_rows))
define("renamed", Operation(_renamed))
