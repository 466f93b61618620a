"""What a formula can come to.

A number is a `Fraction`, or a float where it is irrational. A vector is a tuple, a matrix a tuple of rows,
a set a frozenset and a choice a string. A line or an expression is a `Symbolic` with free variables.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

Number: TypeAlias = Fraction | float
Value: TypeAlias = Any

_NUMBER_TYPES = frozenset((Fraction, float))
LONGEST_BITS = 512  # of a fraction that one step hands to the next


class Undefined(ArithmeticError):
    """A formula has no value. The message is a clause such as "it divides by zero"."""


class Mismatch(Undefined):
    """A type error: the formula has no value whatever the numbers are."""


@dataclass(frozen=True)
class AnyOf:
    """Several valid values, as of a tie. The first is the one that the key prints."""

    values: tuple[Value, ...]


@dataclass(frozen=True)
class Gap:
    """Any number from `low` up to, but not including, `high`. The key prints the midpoint."""

    low: Number
    high: Number

    @property
    def midpoint(self) -> Number:
        return (self.low + self.high) / 2


@lru_cache(maxsize=16384)
def fraction(top: Any, bottom: int | None = None) -> Fraction:
    """Do as `Fraction` does, but keep one object for each value. Making and comparing fractions is slow."""
    if bottom is None:
        if type(top) is int:
            return Fraction(top)
        above, slash, below = top.partition("/") if type(top) is str else ("", "", "")
        return fraction(int(above), int(below)) if slash else fraction(*Fraction(top).as_integer_ratio())
    if bottom == 1:
        return fraction(top)
    common = math.gcd(top, bottom) if bottom > 0 else -math.gcd(top, bottom)
    return Fraction(top, bottom) if common == 1 or not bottom else fraction(top // common, bottom // common)


def alternatives(value: Value) -> list[Value]:
    """List the distinct valid values."""
    if not isinstance(value, AnyOf):
        return [value]
    return list(dict.fromkeys(each for member in value.values for each in alternatives(member)))


def single(value: Value) -> Value:
    """Return the value to carry on with: a gap's midpoint, or else the value itself."""
    return value.midpoint if isinstance(value, Gap) else value


def is_vector(value: Value) -> bool:
    """Whether a value is a vector of fractions and floats, as opposed to a matrix or a vector of expressions."""
    return type(value) is tuple and bool(value) and _NUMBER_TYPES.issuperset(map(type, value))


def shape_of(value: Value) -> tuple[int, ...] | None:
    """Return () for a number, a vector's length, or a matrix's rows and columns; None for anything else."""
    if not isinstance(value, tuple):
        return None if isinstance(value, (str, frozenset, AnyOf, Gap)) else ()
    if is_vector(value):
        return (len(value),)
    inner, *others = {shape_of(entry) for entry in value} or [None]
    return None if inner is None or others else (len(value), *inner)


def described(value: Value) -> str:
    """Name a value's type, for a message: "a 2×3 matrix"."""
    shape = shape_of(value)
    if shape is None:
        names: dict[type, str] = {str: "a word", frozenset: "a set", tuple: "a list that is no vector or matrix"}
        return names.get(type(value), "several valid values")
    if len(shape) > 1:
        return f"a {'×'.join(map(str, shape))} matrix"
    return f"a vector of length {shape[0]}" if shape else "a number"


def shortened(value: Value) -> Value:
    """Replace a very long fraction with the nearest float, so that a chain of steps does not grow without end."""
    if type(value) is Fraction:
        is_long = value.denominator.bit_length() > LONGEST_BITS and value.numerator.bit_length() > LONGEST_BITS
        return float(value) if is_long else value
    return tuple(map(shortened, value)) if isinstance(value, tuple) else value


def numbers_in(value: Value) -> Iterator[Number]:
    """Yield a number, or the entries of a vector or matrix; nothing for other values."""
    if isinstance(value, tuple):
        for entry in value:
            if type(entry) in _NUMBER_TYPES:
                yield entry
            else:
                yield from numbers_in(entry)
    elif isinstance(value, (float, int, Fraction)):
        yield value


def map_numbers(change: Callable[[Number], Number], value: Value) -> Value:
    if isinstance(value, tuple):
        return tuple([map_numbers(change, entry) for entry in value])
    return change(value) if isinstance(value, (float, Fraction)) else value


def exact_sum(numbers: Iterable[Fraction]) -> Fraction:
    """Add fractions. It is several times faster than `sum`, which reduces at every term."""
    top, bottom = 0, 1
    for number in numbers:
        above, below = number.as_integer_ratio()
        common = math.lcm(bottom, below)
        top, bottom = top * (common // bottom) + above * (common // below), common
    return Fraction(top, bottom)


def is_zero(value: Value) -> bool:
    """Whether a value is zero, or a vector or matrix of zeros."""
    numbers = list(numbers_in(value))
    return bool(numbers) and not any(numbers)


def decimal_places(number: Number) -> int | None:
    """How many decimals write a number in full, or None where they never end."""
    if isinstance(number, float):
        return None
    return _places_over(number.denominator)


@lru_cache(maxsize=1024)
def _places_over(bottom: int) -> int | None:
    twos = (bottom & -bottom).bit_length() - 1
    rest = bottom >> twos
    fives = round(math.log(rest, 5))
    return max(twos, fives) if 5**fives == rest else None


def round_half_up(number: Number, places: int) -> Fraction:
    """Round as taught in school: a half goes away from zero."""
    up, down = (10**places, 1) if places >= 0 else (1, 10**-places)
    return fraction(_nearest_whole(number, up, down) * down, up)


def _nearest_whole(number: Number, up: int, down: int) -> int:
    """Round `number * up / down`, a half going away from zero."""
    top, bottom = number.as_integer_ratio()
    size = (2 * abs(top) * up + bottom * down) // (2 * bottom * down)
    return size if top >= 0 else -size


def decimal_text(number: Number, places: int) -> str:
    """Write a number to exactly so many decimals, never in scientific notation."""
    scaled = _nearest_whole(number, 10**places, 1)
    digits = str(abs(scaled)).rjust(places + 1, "0")
    return ("-" if scaled < 0 else "") + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def number_text(number: Number) -> str:
    """Write a number as data is written: 3, 0.25 or 22/3, and an irrational one to six significant digits."""
    if isinstance(number, float):
        return f"{number:.6g}"
    places = decimal_places(number)
    return str(number) if places is None else decimal_text(number, places)
