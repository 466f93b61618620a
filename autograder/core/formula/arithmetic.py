"""Bounded arithmetic on fractions and floats. The solver's exact arithmetic overrides these methods."""

import math
from fractions import Fraction
from functools import lru_cache
from operator import truediv

from autograder.core.formula.tree import Symbolic, symbolic
from autograder.core.formula.values import Mismatch, Undefined, Value, fraction

MAX_BITS = 4096
TOO_LARGE = "it has a number that is too large to work with"
TOO_SMALL = "it has a number that is too small to work with"
# Floats that agree this closely are one irrational number reached in two ways.
FLOAT_NOISE = 1e-12


class LogOfZero(Undefined):
    """The logarithm of zero, which a product must tell from other faults: 0 log 0 is 0."""


def fraction_sum(left: Fraction, right: Fraction) -> Fraction:
    """Add two fractions, in a third of the time that `+` and a check of the size take."""
    (a, b), (c, d) = left.as_integer_ratio(), right.as_integer_ratio()
    return _bounded(a * d + c * b, b * d)


def fraction_difference(left: Fraction, right: Fraction) -> Fraction:
    (a, b), (c, d) = left.as_integer_ratio(), right.as_integer_ratio()
    return _bounded(a * d - c * b, b * d)


def fraction_product(left: Fraction, right: Fraction) -> Fraction:
    (a, b), (c, d) = left.as_integer_ratio(), right.as_integer_ratio()
    return _bounded(a * c, b * d)


def as_floats(left: Value, right: Value) -> tuple[Value, Value]:
    """Make a fraction a float if it meets one, as Python's operators do in several times as long."""
    if type(left) is Fraction and type(right) is float:
        return truediv(*left.as_integer_ratio()), right
    if type(left) is float and type(right) is Fraction:
        return left, truediv(*right.as_integer_ratio())
    return left, right


@lru_cache(maxsize=8192)
def _bounded(top: int, bottom: int) -> Fraction:
    value = fraction(top) if bottom == 1 else fraction(top, bottom)
    if top.bit_length() > MAX_BITS or bottom.bit_length() > MAX_BITS:  # it may be short enough once reduced
        FAST.checked(value)
    return value


class Arithmetic:
    """The fast arithmetic. Rational results stay fractions, and a `Symbolic` argument gives a `Symbolic`."""

    def number(self, value: Fraction | float) -> Value:
        return value

    def approximate(self, value: float) -> Value:
        """A number that is known only as a float."""
        return value

    def variable(self, name: str) -> Value:
        return Symbolic(["var", name])

    def constant(self, name: str) -> Value:
        return {"e": math.e, "pi": math.pi}[name]

    def checked(self, value: Value) -> Value:
        """Refuse a result before it can grow large enough to be slow."""
        if type(value) is Fraction:
            top, bottom = value.as_integer_ratio()
            if top.bit_length() > MAX_BITS or bottom.bit_length() > MAX_BITS:
                raise Undefined(TOO_LARGE)
        elif isinstance(value, float) and not math.isfinite(value):
            raise Undefined(TOO_LARGE)
        return value

    def compare(self, left: Value, right: Value) -> int:
        """Return -1, 0 or 1 as the left number is less than, equal to or more than the right."""
        if type(left) is Fraction is type(right):
            (a, b), (c, d) = left.as_integer_ratio(), right.as_integer_ratio()
            return (a * d > c * b) - (a * d < c * b)
        if isinstance(left, Symbolic) or isinstance(right, Symbolic):
            raise Mismatch("it compares a free variable")
        if isinstance(left, (tuple, frozenset, str)) or isinstance(right, (tuple, frozenset, str)):
            raise Mismatch("it has a vector, set or word where a number belongs")
        inexact = isinstance(left, float) or isinstance(right, float)
        if inexact and math.isclose(left, right, rel_tol=FLOAT_NOISE, abs_tol=FLOAT_NOISE):
            return 0
        return 0 if left == right else 1 if left > right else -1

    def add(self, left: Value, right: Value) -> Value:
        if type(left) is Fraction is type(right):
            return fraction_sum(left, right)
        left, right = as_floats(left, right)
        total = left + right
        if isinstance(total, float) and abs(total) < 1e-14 * abs(left):
            return Fraction(0)
        return self.checked(total)

    def divide(self, top: Value, bottom: Value) -> Value:
        if type(top) is Fraction is type(bottom):
            (a, b), (c, d) = top.as_integer_ratio(), bottom.as_integer_ratio()
            if c:
                return _bounded(a * d, b * c)
        if bottom == 0:
            raise Undefined("it divides by zero")
        return self.checked(truediv(*as_floats(top, bottom)))

    def power(self, base: Value, exponent: Value) -> Value:
        if isinstance(base, Symbolic) or isinstance(exponent, Symbolic):
            return symbolic("pow", base, exponent)
        if not base and exponent < 0:
            raise Undefined("it divides by zero")
        if isinstance(base, Fraction) and isinstance(exponent, Fraction):
            (top, bottom), (power, degree) = base.as_integer_ratio(), exponent.as_integer_ratio()
            if degree == 1:
                if (max(top.bit_length(), bottom.bit_length()) - 1) * abs(power) > MAX_BITS:
                    raise Undefined(TOO_LARGE)
                return _bounded(top**power, bottom**power) if power >= 0 else _bounded(bottom**-power, top**-power)
            if degree == 2 and isinstance(root := self.sqrt(base), Fraction):
                return self.power(root, Fraction(power))
        if base < 0 and exponent != int(exponent):
            if isinstance(exponent, Fraction) and exponent.denominator % 2:
                return self.power(-base, exponent) * (-1) ** (exponent.numerator % 2)
            raise Undefined("it takes a root of a negative number")
        if base != 0 and float(base) == 0:
            raise Undefined(TOO_SMALL)
        return self.checked(math.pow(base, exponent))

    def sqrt(self, value: Value) -> Value:
        if isinstance(value, Symbolic):
            return symbolic("sqrt", value)
        top, bottom = value.as_integer_ratio() if isinstance(value, Fraction) else (value, None)
        if top < 0:
            raise Undefined("it takes the square root of a negative number")
        if bottom:
            above, below = math.isqrt(top), math.isqrt(bottom)
            if above * above == top and below * below == bottom:
                return fraction(above) if below == 1 else fraction(above, below)
        return math.sqrt(value)

    def log(self, value: Value, base: Value) -> Value:
        if isinstance(value, Symbolic) or isinstance(base, Symbolic):
            return symbolic("log", value, Symbolic(["const", "e"]) if base == math.e else base)
        self.check_log(value, base)
        if float(value) == 0 or float(base) == 0:
            raise Undefined(TOO_SMALL)
        result = math.log(value) / math.log(base)
        whole = round(result)
        if abs(result - whole) < 1e-13 and abs(whole) < 1000 and self.compare(base**whole / value, Fraction(1)) == 0:
            return Fraction(whole)
        return result

    def check_log(self, value: Value, base: Value) -> None:
        if base <= 0 or base == 1:
            raise Undefined("a logarithm's base must be positive, and not 1")
        if value == 0:
            raise LogOfZero("it takes the logarithm of zero")
        if value < 0:
            raise Undefined("it takes the logarithm of a negative number")

    def function(self, name: str, value: Value) -> Value:
        """Apply a function that `math` and sympy both know by this name, and whose value at 0 is whole."""
        if isinstance(value, Symbolic):
            return symbolic(name, value)
        result = getattr(math, name)(value)
        return Fraction(result) if value == 0 else result

    def sign(self, value: Value) -> Value:
        if isinstance(value, Symbolic):
            return symbolic("sign", value)
        return Fraction(self.compare(value, Fraction(0)))

    def substitute(self, value: Value, point: dict[str, Value]) -> Value:
        """Put numbers in for a value's variables. Here, only a `Symbolic` has any."""
        return value

    def equation(self, left: Value, right: Value) -> Value:
        return symbolic("equation", left, right)


FAST = Arithmetic()
