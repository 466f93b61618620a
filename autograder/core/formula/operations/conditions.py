"""Comparing, and choosing between cases. A condition's value is 1 or 0, so conditions can be counted."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cmp_to_key, partial
from typing import TYPE_CHECKING

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.notation import ATOM, BREAK, RELATION, Printed, as_relation, bracketed
from autograder.core.formula.operations.record import Operation, define, each_entry, number, pairs
from autograder.core.formula.tree import Tree
from autograder.core.formula.values import AnyOf, Mismatch, Undefined, Value, alternatives, described

if TYPE_CHECKING:
    from autograder.core.formula.tex import Printer

MOST_TIED_PATHS = 256
Evaluate = Callable[[Tree], Value]


def _truth(maths: Arithmetic, holds: bool) -> Value:
    return maths.number(Fraction(holds))


def _ordered(holds: Callable[[int, int], bool], maths: Arithmetic, left: Value, right: Value) -> Value:
    return _truth(maths, holds(maths.compare(number(left), number(right)), 0))


def _same(maths: Arithmetic, left: Value, right: Value) -> bool:
    if isinstance(left, tuple):
        return all(_same(maths, a, b) for a, b in pairs(left, right))
    return bool(left == right) if isinstance(left, (str, frozenset)) else maths.compare(left, right) == 0


def _equality(wanted: bool, strict: bool, maths: Arithmetic, left: Value, right: Value) -> Value:
    """Compare whole values. Only a `strict` comparison refuses to set a word against a number."""
    if strict and (described(left) != described(right) or isinstance(left, AnyOf)):
        raise Mismatch(f"it compares {described(left)} with {described(right)}")
    return _truth(maths, _same(maths, left, right) == wanted)


def _joined(join: Callable[..., bool], maths: Arithmetic, *conditions: Value) -> Value:
    return _truth(maths, join(each != 0 for each in conditions))


def _when(maths: Arithmetic, value: Evaluate, condition: Tree, then: Tree, otherwise: Tree) -> Value:
    return value(then if value(condition) != 0 else otherwise)


def _when_each(maths: Arithmetic, value: Evaluate, condition: Tree, then: Tree, otherwise: Tree) -> Value:
    """Take one case, or with an array of conditions, one for each entry."""
    holds = value(condition)
    if isinstance(holds, tuple):
        return each_entry(lambda _, each, a, b: a if each != 0 else b)(maths, holds, value(then), value(otherwise))
    return value(then if maths.compare(number(holds), 0) else otherwise)


def _when_tex(printer: Printer, condition: Tree, then: Tree, otherwise: Tree) -> Printed:
    """Print only the case that applies: the step's sentence says why it does."""
    holds = printer.evaluated(condition)
    if isinstance(holds, tuple):
        return printer.without_notation([".when", condition, then, otherwise])
    return printer.printed(then if holds else otherwise)


def _case(value: Evaluate, choice: Tree, options: Tree, *cases: Tree) -> Tree:
    chosen = value(choice)
    if not isinstance(chosen, str):
        raise Mismatch(f"pick needs a choice, not {described(chosen)}")
    if chosen not in options[1:]:
        raise Undefined(f"it has no case for {chosen!r}")
    return cases[options[1:].index(chosen)]


def _best(direction: int, maths: Arithmetic, options: Value, scores: Value) -> AnyOf:
    best = max(scores, key=cmp_to_key(lambda a, b: direction * maths.compare(a, b)))
    return AnyOf(tuple(option for option, score in pairs(options, scores) if maths.compare(score, best) == 0))


def _best_tex(name: str, printer: Printer, options: Tree, scores: Tree) -> Printed:
    if printer.mode != "symbols":
        return printer.value([name, options, scores])
    extreme = "largest" if name == "argmax" else "smallest"
    return rf"\text{{whichever has the {extreme} of }}{BREAK}{printer.listed(scores[1:])}", ATOM


def _trace_back(maths: Arithmetic, last: Value, options: Value, pointers: Value) -> AnyOf:
    """List the paths that end at `last`. A row of `pointers` has, for each option, the choice that comes before it."""
    paths = [(end,) for end in alternatives(last)]
    for row in reversed(pointers):
        paths = [(before, *path) for path in paths for before in alternatives(row[options.index(path[0])])]
        if len(paths) > MOST_TIED_PATHS:
            raise Undefined(f"more than {MOST_TIED_PATHS} paths tie")
    return AnyOf(tuple(paths))


def _joined_tex(word: str, printer: Printer, *conditions: Tree) -> Printed:
    """Join conditions with "and" or "or", and bracket any that has the other word."""
    other = r"\text{ or }" if word == "and" else r"\text{ and }"
    sides = (bracketed(side) if other in side else side for side in map(printer.tex, conditions))
    return rf" \text{{ {word} }} {BREAK}".join(sides), RELATION


for _name, _sign in {"lt": "<", "le": r"\leq", "gt": ">", "ge": r"\geq"}.items():
    define(_name, Operation(partial(_ordered, getattr(operator, _name)), as_relation(_sign)), entrywise=True)
define("eq", Operation(partial(_equality, True, False), as_relation("=")))
define("ne", Operation(partial(_equality, False, False), as_relation(r"\neq")))
define(".eq", Operation(partial(_equality, True, True), as_relation("=")))
define(".ne", Operation(partial(_equality, False, True), as_relation(r"\neq")))
define("and", Operation(partial(_joined, all), partial(_joined_tex, "and")), entrywise=True)
define("or", Operation(partial(_joined, any), partial(_joined_tex, "or")), entrywise=True)
define(
    "not",
    Operation(
        each_entry(partial(_ordered, operator.eq, right=0)),
        lambda printer, condition: (r"\text{not }" + bracketed(printer.tex(condition)), RELATION),
    ),
)
define(
    "has",
    Operation(
        lambda maths, members, member: _truth(maths, member in members),
        lambda printer, members, member: as_relation(r"\in")(printer, member, members),
    ),
)
define("when", Operation(_when, _when_tex, 3, "authors", lazy=True))
define(".when", Operation(_when_each, _when_tex, lazy=True))
define(
    "pick",
    Operation(
        lambda maths, value, *trees: value(_case(value, *trees)),
        lambda printer, *trees: printer.printed(_case(printer.evaluated, *trees)),
        lazy=True,
    ),
)
define("argmax", Operation(partial(_best, 1), partial(_best_tex, "argmax")))
define("trace_back", Operation(_trace_back))
define("argmin", Operation(partial(_best, -1), partial(_best_tex, "argmin")))
