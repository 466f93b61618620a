"""Exact keys, by sympy."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice
from typing import Any

import sympy

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.operations.sets import plain_member
from autograder.core.formula.tree import Tree, tree_of
from autograder.core.formula.values import LONGEST_BITS, Gap, Undefined, Value

# A class's variants share most of their entropies and roots.
REMEMBERED = 4096
# What a closed form may hold: numbers and operations, and functions of more than a number.
LARGEST_CLOSED_FORM, MOST_NESTED = 120, 4
DIGITS = 60


class Log(sympy.Function):  # type: ignore[misc]
    """The logarithm of a prime to a base, kept whole so that equal entropies are equal term by term."""

    is_real = True

    def _eval_evalf(self, precision: int) -> Any:
        return _log_digits(*self.args, precision)


@lru_cache(maxsize=REMEMBERED)
def _log_digits(value: Any, base: Any, precision: int) -> Any:
    return (sympy.log(value) / sympy.log(base))._eval_evalf(precision)


_rational = lru_cache(maxsize=REMEMBERED)(sympy.Rational)


@lru_cache(maxsize=REMEMBERED)
def _nearest_float(value: Any) -> float:
    return float(value.evalf(20))


@dataclass(frozen=True)
class Equation:
    zero: Any  # the expression that equals 0


@cache
def _log_of_integer(number: int, base: Any) -> Any:
    terms = []
    for prime, power in sympy.factorint(number, limit=10_000).items():
        if base == sympy.E:
            terms.append(power * sympy.log(prime))
        elif base == 10 and prime == 5:
            terms.append(power * (1 - Log(2, 10)))
        else:
            terms.append(power * (1 if prime == base else Log(prime, base)))
    return sympy.Add(*terms)


class Exact(Arithmetic):
    """Exact arithmetic. It runs after the fast one has accepted the same trees, so it checks no sizes or domains."""

    def number(self, value: Fraction | float) -> Value:
        return _rational(*value.as_integer_ratio())

    def approximate(self, value: float) -> Value:
        return sympy.Float(value, DIGITS)

    def variable(self, name: str) -> Value:
        return sympy.Symbol(name, real=True)

    def constant(self, name: str) -> Value:
        return {"e": sympy.E, "pi": sympy.pi}[name]

    def checked(self, value: Value) -> Value:
        # sympy returns these without raising.
        if value is sympy.zoo or value is sympy.nan:
            raise Undefined("it divides by zero")
        return value

    def compare(self, left: Value, right: Value) -> int:
        left, right = sympy.sympify(left, strict=True), sympy.sympify(right, strict=True)
        if left.is_Rational and right.is_Rational:
            over = left.p * right.q - right.p * left.q
            return int(over > 0) - int(over < 0)
        if left.is_number and right.is_number:
            # A step's own float is already known, and is enough unless the two are close.
            a, b = _nearest_float(left), _nearest_float(right)
            if abs(a - b) > 1e-9 * max(1, abs(a), abs(b)):
                return 1 if a > b else -1
        difference = left - right
        if not difference.is_Rational:
            near = _nearest_float(difference)
            difference = near if abs(near) > 1e-9 else difference.evalf(30, maxn=120, chop=True)
        return int(bool(difference > 0)) - int(bool(difference < 0))

    def add(self, left: Value, right: Value) -> Value:
        return left + right

    def power(self, base: Value, exponent: Value) -> Value:
        if exponent.is_Rational and exponent.q % 2 and (exponent.q > 1 or base.is_number) and base.is_negative:
            return (-base) ** exponent * (-1) ** exponent.p
        return self.checked(base**exponent)

    def sqrt(self, value: Value) -> Value:
        return sympy.sqrt(bounded(value))

    def log(self, value: Value, base: Value) -> Value:
        if value.is_Rational:
            self.check_log(value, base)
            return _log_of_integer(value.p, base) - _log_of_integer(value.q, base)
        # sympy is slow to find that the logarithm of a sum, or of a sigmoid, has no simpler form.
        is_simplest = value.as_base_exp()[0].is_Add
        return sympy.log(value, evaluate=not is_simplest) if base == sympy.E else Log(value, base)

    def function(self, name: str, value: Value) -> Value:
        value = bounded(value)
        # Only a logarithm could simplify such a power, and sympy is slow to find that there is none.
        if name == "exp" and (value.is_Add or value.is_Mul) and not value.has(sympy.log, sympy.Float):
            return sympy.exp(value, evaluate=False)
        return getattr(sympy, name)(value)

    def sign(self, value: Value) -> Value:
        return sympy.sign(value) if value.free_symbols else sympy.Integer(self.compare(value, 0))

    def substitute(self, value: Value, point: dict[str, Value]) -> Value:
        return value.xreplace({self.variable(name): number for name, number in point.items()})

    def equation(self, left: Value, right: Value) -> Value:
        return Equation(left - right)


EXACT = Exact()


def bounded(value: Value) -> Value:
    """Keep a number's closed form while that is small, and past that, its value to many digits.

    Exact forms nest, so each step of a chain would otherwise take several times as long as the one before.
    """
    if isinstance(value, tuple):
        return tuple(map(bounded, value))
    if not isinstance(value, sympy.Expr):
        return value
    if value.is_Rational:
        return value.evalf(DIGITS) if min(abs(value.p), value.q).bit_length() > LONGEST_BITS else value
    pieces = list(islice(sympy.preorder_traversal(value), LARGEST_CLOSED_FORM + 1))
    nested = sum(piece.is_Function and not piece.args[0].is_Atom for piece in pieces)
    is_small = (
        len(pieces) <= LARGEST_CLOSED_FORM and nested <= MOST_NESTED and not any(each.is_Float for each in pieces)
    )
    return value if is_small or value.free_symbols else value.evalf(DIGITS)


def tidy(value: Value) -> Value:
    """Expand what has variables, and find the fraction behind a rational value that does not look it."""
    if isinstance(value, tuple):
        return tuple(map(tidy, value))
    if isinstance(value, Equation):
        return Equation(tidy(value.zero))
    if not isinstance(value, sympy.Expr) or value.is_Rational:
        return value
    if value.free_symbols:
        return sympy.expand(value, power_exp=False, log=False)
    near = _nearest_float(value)
    if 1e-100 < abs(near) < 1e-13 and not value.has(sympy.Float) and value.is_zero is False:
        return value  # tiny, as a density far out in its tail is, and not a zero in disguise
    fraction = Fraction(near).limit_denominator(100_000)
    if abs(near - fraction) < 1e-13 and EXACT.compare(value, EXACT.number(fraction)) == 0:
        return EXACT.number(fraction)
    return value


def key_tree(value: Value) -> Tree:
    """Return the value to mark against, in which an irrational number becomes the nearest float."""
    if isinstance(value, tuple):
        return ["vec", *map(key_tree, value)]
    if isinstance(value, Gap):
        return ["gap", key_tree(value.low), key_tree(value.high)]
    if isinstance(value, sympy.Expr) and not value.is_Rational and not value.free_symbols:
        return _nearest_float(value)
    return closed_form(value)


def closed_form(value: Value) -> Tree:
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return ["vec", *map(closed_form, value)]
    if isinstance(value, frozenset):
        return tree_of(plain_member(value))
    if isinstance(value, Gap):
        return closed_form(value.midpoint)
    if isinstance(value, Equation):
        return ["equation", closed_form(value.zero), 0]
    if value.is_Rational:
        return tree_of(Fraction(value.p, value.q))
    if value.is_Float:
        return float(value)
    if value.is_Symbol:
        return ["var", value.name]
    if value in (sympy.E, sympy.pi):
        return ["const", "e" if value == sympy.E else "pi"]
    if value.is_Add:
        return _sum(value)
    if value.is_Mul or (value.is_Pow and value.exp.could_extract_minus_sign()):
        return _product(value)
    arguments = [closed_form(argument) for argument in value.args]
    if value.is_Pow:
        return ["sqrt", arguments[0]] if value.exp == sympy.S.Half else ["pow", *arguments]
    if isinstance(value, sympy.log):
        return ["log", arguments[0], ["const", "e"]]
    return [type(value).__name__.lower(), *arguments]


@lru_cache(maxsize=REMEMBERED)
def _sum(value: Any) -> Tree:
    first, *others = value.as_ordered_terms()
    tree = closed_form(first)
    for term in others:
        tree = ["sub", tree, closed_form(-term)] if term.as_coeff_Mul()[0] < 0 else ["add", tree, closed_form(term)]
    return tree


def _product(value: Any) -> Tree:
    coefficient, rest = value.as_coeff_Mul()
    if coefficient < 0:
        return ["neg", _factors(-coefficient, rest)]
    return _factors(coefficient, rest)


def _factors(coefficient: Any, rest: Any) -> Tree:
    factors = rest.as_ordered_factors()
    below = [1 / each for each in factors if each.is_Pow and each.exp.could_extract_minus_sign()]
    above = [each for each in factors if not (each.is_Pow and each.exp.could_extract_minus_sign())]
    # A coefficient stays in front of a variable or a logarithm, and goes into the fraction of a root.
    if coefficient.is_Rational and (below or not (rest.free_symbols or rest.has(Log, sympy.log))):
        above, below = [sympy.Integer(coefficient.p), *above], [sympy.Integer(coefficient.q), *below]
    else:
        above = [coefficient, *above]
    top, bottom = _joined(above), _joined(below)
    return top if bottom == 1 else ["div", top, bottom]


def _joined(factors: list[Any]) -> Tree:
    trees = [closed_form(factor) for factor in factors if factor != 1]
    return ["mul", *trees] if len(trees) > 1 else trees[0] if trees else 1
