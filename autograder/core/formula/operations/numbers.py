"""Arithmetic, and functions of one number."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cmp_to_key, partial
from typing import TYPE_CHECKING

from autograder.core.formula import notation as tex
from autograder.core.formula.arithmetic import (
    Arithmetic,
    LogOfZero,
    as_floats,
    fraction_difference,
    fraction_product,
    fraction_sum,
)
from autograder.core.formula.notation import BREAK, FRACTION, PRODUCT, SIGNED, SUM, Printed, as_function
from autograder.core.formula.operations.record import OPERATIONS, Compute, Operation, define, each_entry, number, pairs
from autograder.core.formula.tree import Tree
from autograder.core.formula.values import Undefined, Value, fraction

if TYPE_CHECKING:
    from autograder.core.formula.tex import Printer

MOST_PLACES = 20
# A factor that starts with a number, a word or a vector written out, or that is a negative number.
_NEEDS_A_DOT = re.compile(r"\d|\\frac|\\text|(\\Bigl)?\[|\(-[\d.]+\)|\\Bigl\(-\\frac\{\d+\}\{\d+\}\\Bigr\)")


def plus(maths: Arithmetic, left: Value, right: Value) -> Value:
    if type(left) is Fraction is type(right):
        return fraction_sum(left, right)
    if isinstance(left, tuple) or isinstance(right, tuple):
        return tuple(plus(maths, a, b) for a, b in pairs(left, right))
    return maths.add(number(left), number(right))


def times(maths: Arithmetic, left: Value, right: Value) -> Value:
    if type(left) is Fraction is type(right):
        return fraction_product(left, right)
    if isinstance(left, tuple):
        return tuple(times(maths, entry, number(right)) for entry in left)
    if isinstance(right, tuple):
        return tuple(times(maths, left, entry) for entry in right)
    left, right = as_floats(number(left), number(right))
    return maths.checked(left * right)


def _each(function: Callable[[Value], Value], value: Value) -> Value:
    return tuple(_each(function, entry) for entry in value) if isinstance(value, tuple) else function(number(value))


def negative(maths: Arithmetic, value: Value) -> Value:
    if type(value) is Fraction:
        top, bottom = value.as_integer_ratio()
        return fraction(-top, bottom)
    return tuple([negative(maths, entry) for entry in value]) if isinstance(value, tuple) else -number(value)


def _minus(maths: Arithmetic, left: Value, right: Value) -> Value:
    if type(left) is Fraction is type(right):
        return fraction_difference(left, right)
    return plus(maths, left, negative(maths, right))


def _quotient(maths: Arithmetic, top: Value, by: Value) -> Value:
    if isinstance(top, tuple):
        return tuple([_quotient(maths, entry, by) for entry in top])
    return maths.divide(number(top), number(by))


def _sum(maths: Arithmetic, total: Value, *terms: Value) -> Value:
    for term in terms:
        total = plus(maths, total, term)
    return total


def _product(multiply: Compute, maths: Arithmetic, value: Callable[[Tree], Value], *trees: Tree) -> Value:
    """Multiply factors, taking 0 log 0 as 0."""
    factors, log_of_zero = [], None
    for tree in trees:
        try:
            factors.append(value(tree))
        except LogOfZero as reason:
            log_of_zero = reason
    if log_of_zero is None:
        product = factors[0]
        for factor in factors[1:]:
            product = multiply(maths, product, factor)
        return product
    if any(factor == 0 for factor in factors):
        return maths.number(Fraction(0))
    raise log_of_zero


def _floor(maths: Arithmetic, value: Value) -> Value:
    """Round down by comparison, so that a whole number which floats fall just short of keeps its value."""
    maths.compare(value, value)  # refuses anything but a number
    nearest = maths.number(Fraction(math.floor(value + maths.number(Fraction(1, 2)))))
    return nearest if maths.compare(value, nearest) >= 0 else nearest - 1


def _round(maths: Arithmetic, value: Value, places: Value = 0) -> Value:
    """Round as taught in school: a half goes away from zero."""
    if places not in range(-MOST_PLACES, MOST_PLACES + 1):
        raise Undefined(f"round needs a whole number of decimal places, up to {MOST_PLACES}")
    side, scale = maths.compare(value, 0), maths.number(Fraction(10) ** int(places))
    return side * _floor(maths, side * value * scale + maths.number(Fraction(1, 2))) / scale


def _sum_tex(printer: Printer, *terms: Tree) -> Printed:
    text, *others = printer.abridged([printer.operand(term)[0] for term in terms], r"\cdots")
    for term in others:
        text += f" - {BREAK}{term[1:]}" if term.startswith("-") else f" + {BREAK}{term}"
    return text, SUM


def _product_tex(printer: Printer, first: Tree, *others: Tree) -> Printed:
    text, binding = printer.operand(first)
    if binding <= SUM:
        text = tex.bracketed(text)
    for index, each in enumerate(others):
        factor = printer.tighter(each, SIGNED)
        if printer.rank(each) and any(map(printer.rank, (first, *others[:index]))):
            text += rf" \odot {factor}"
        elif text in ("1", "-1") and isinstance(each, list) and each[0] == "var":
            text = text[:-1] + factor
        elif _NEEDS_A_DOT.match(factor):
            text += rf" \cdot {factor}"
        else:
            text += rf"\,{factor}"
    return text, SIGNED if binding == SIGNED else PRODUCT


def _quotient_tex(printer: Printer, top: Tree, bottom: Tree) -> Printed:
    if printer.rank(top) and not printer.rank(bottom):
        return _product_tex(printer, ["div", 1, bottom], top)
    above, below = (tex.unbroken(printer.operand(each)[0]) for each in (top, bottom))
    return rf"\frac{{{above}}}{{{below}}}", FRACTION


def raised(printer: Printer, base: Tree, exponent: str) -> Printed:
    text = printer.tighter(base, FRACTION)
    if re.search(r"\^(\{[^{}]*\}|\w)$", text):
        text = tex.bracketed(text)
    return f"{text}^{{{exponent}}}", FRACTION


def _power_tex(printer: Printer, base: Tree, exponent: Tree) -> Printed:
    return raised(printer, base, r"\circ " * bool(printer.rank(base)) + tex.unbroken(printer.tex(exponent)))


def _log_tex(printer: Printer, value: Tree, base: Tree) -> Printed:
    name = r"\ln" if base == ["const", "e"] else rf"\log_{{{tex.unbroken(printer.tex(base))}}}"
    return f"{name} {printer.tighter(printer.argument(value), PRODUCT)}", PRODUCT


def _arithmetic(name: str, compute: Compute, printed: Callable[..., Printed]) -> None:
    define(name, Operation(compute, printed, is_work=True), entrywise=True)


def _function(name: str, compute: Compute, printed: Callable[..., Printed], *, is_work: bool = False) -> None:
    checked = Operation(lambda maths, *values: compute(maths, *map(number, values)), printed, 1, "anyone", is_work)
    define(name, checked, entrywise=True)


_arithmetic("add", _sum, _sum_tex)
_arithmetic(
    "sub",
    _minus,
    lambda printer, left, right: (f"{printer.operand(left)[0]} - {BREAK}{printer.tighter(right, SIGNED)}", SUM),
)
_arithmetic("div", _quotient, _quotient_tex)
_arithmetic("pow", lambda maths, base, exponent: maths.power(number(base), number(exponent)), _power_tex)
_arithmetic("log", lambda maths, value, base: maths.log(number(value), number(base)), _log_tex)
define("mul", Operation(partial(_product, times), _product_tex, is_work=True, lazy=True))
define(".mul", replace(OPERATIONS["mul"], compute=partial(_product, each_entry(times))))
define("neg", Operation(negative, lambda printer, value: ("-" + printer.tighter(value, SIGNED), SIGNED)))
define(
    "const",
    Operation(lambda maths, name: maths.constant(name), lambda _, name: (r"\pi" if name == "pi" else name, tex.ATOM)),
)

_function("sqrt", lambda maths, value: maths.sqrt(value), tex.enclosed_in(r"\sqrt{", "}"), is_work=True)
_function("exp", lambda maths, value: maths.function("exp", value), as_function(r"\exp"), is_work=True)
_function("tanh", lambda maths, value: maths.function("tanh", value), as_function(r"\tanh"), is_work=True)
_function("abs", lambda maths, value: abs(value), tex.enclosed_in(r"\left|", r"\right|"))
_function("floor", _floor, tex.enclosed_in(r"\left\lfloor ", r" \right\rfloor"))
_function("ceil", lambda maths, value: -_floor(maths, -value), tex.enclosed_in(r"\left\lceil ", r" \right\rceil"))
_function("round", _round, as_function(r"\operatorname{round}"))
define("sign", Operation(lambda maths, x: _each(maths.sign, x), as_function(r"\operatorname{sign}"), 1, "anyone"))


def extreme(choose: Callable[..., Value], maths: Arithmetic, *values: Value) -> Value:
    return choose(map(number, values), key=cmp_to_key(maths.compare))


def _relu(maths: Arithmetic, value: Value) -> Value:
    return extreme(max, maths, maths.number(Fraction(0)), value)


def _sigmoid(maths: Arithmetic, value: Value) -> Value:
    one = maths.number(Fraction(1))
    return maths.divide(one, one + maths.function("exp", -value))


def _sigmoid_tex(printer: Printer, value: Tree) -> Printed:
    if printer.mode != "worked" or printer.rank(value):
        return as_function(r"\sigma")(printer, value)
    return printer.printed(["div", 1, ["add", 1, ["pow", ["const", "e"], ["result_of", ["neg", value]]]]])


define("min", Operation(partial(extreme, min), as_function(r"\min")), entrywise=True)
define("max", Operation(partial(extreme, max), as_function(r"\max")), entrywise=True)
define("relu", Operation(each_entry(_relu), as_function(r"\operatorname{ReLU}"), typed_by="authors"))
define("sigmoid", Operation(each_entry(_sigmoid), _sigmoid_tex, is_work=True))
