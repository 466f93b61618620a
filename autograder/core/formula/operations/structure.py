"""Operations that give an answer its form, or say how the working is shown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.notation import ATOM, LONG_LIST, SUM, Printed, as_relation, bracketed, enclosed_in
from autograder.core.formula.operations.record import Operation, define, number
from autograder.core.formula.tree import Tree
from autograder.core.formula.values import AnyOf, Gap, Value

if TYPE_CHECKING:
    from autograder.core.formula.tex import Printer


def _numerically(maths: Arithmetic, value: Value) -> Value:
    return maths.approximate(float(number(value)))


def _named_tex(printer: Printer, symbol: str, tree: Tree) -> Printed:
    return (symbol, ATOM) if symbol and printer.mode == "symbols" else printer.printed(tree)


def _worked_tex(printer: Printer, tree: Tree) -> Printed:
    return printer.value(tree) if printer.mode == "worked" else printer.printed(tree)


def _set_tex(printer: Printer, *members: Tree) -> Printed:
    if members and all(isinstance(member, list) and member[0] == "set" for member in members):
        return printer.listed(members), SUM  # with no outer braces, a line can break between the sets
    return bracketed(printer.listed(members), r"\{", r"\}", breakable=len(members) > LONG_LIST), ATOM


define("as", Operation(lambda maths, symbol, value: value, _named_tex))
define("given", Operation(lambda maths, symbol, value: value, _named_tex))
define("worked", Operation(lambda maths, value: value, _worked_tex))
define("result_of", Operation(lambda maths, value: value, lambda printer, tree: printer.value(tree)))
define("numerically", Operation(_numerically, lambda printer, tree: printer.printed(tree)))
define("set", Operation(lambda maths, *members: frozenset(members), _set_tex))
define("any_of", Operation(lambda maths, *values: AnyOf(values), lambda printer, first, *_: printer.printed(first)))
define("gap", Operation(lambda maths, low, high: Gap(low, high), enclosed_in(r"\text{any value in } [", ")")))
define("equation", Operation(lambda maths, *sides: maths.equation(*map(number, sides)), as_relation("=")))
