"""What a formula can come to.

A number is a `Fraction`, or a float where it is irrational. A vector is a tuple, a matrix a tuple of rows,
a set a frozenset and a choice a string. A line or an expression is a `Symbolic` with free variables.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

Number: TypeAlias = Fraction | float
Value: TypeAlias = Any


class Undefined(ArithmeticError):
    """A formula has no value. The message is a clause such as "it divides by zero"."""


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


def alternatives(value: Value) -> list[Value]:
    """The distinct valid values."""
    if not isinstance(value, AnyOf):
        return [value]
    return list(dict.fromkeys(each for member in value.values for each in alternatives(member)))


def single(value: Value) -> Value:
    """What a student carries on with, where any number in a gap would do."""
    return value.midpoint if isinstance(value, Gap) else value


def numbers_in(value: Value) -> Iterator[Number]:
    """A number, or the entries of a vector or matrix; nothing for other values."""
    if isinstance(value, tuple):
        for entry in value:
            yield from numbers_in(entry)
    elif isinstance(value, (Fraction, float, int)):
        yield value


def map_numbers(change: Callable[[Number], Number], value: Value) -> Value:
    if isinstance(value, tuple):
        return tuple(map_numbers(change, entry) for entry in value)
    return change(value) if isinstance(value, (Fraction, float)) else value


def exact_sum(numbers: Iterable[Fraction]) -> Fraction:
    """Several times faster than `sum`, which reduces at every term."""
    top, bottom = 0, 1
    for number in numbers:
        above, below = number.as_integer_ratio()
        common = math.lcm(bottom, below)
        top, bottom = top * (common // bottom) + above * (common // below), common
    return Fraction(top, bottom)


def is_zero(value: Value) -> bool:
    """Zero, or a vector or matrix of zeros."""
    numbers = list(numbers_in(value))
    return bool(numbers) and not any(numbers)


def decimal_places(number: Number) -> int | None:
    """How many decimals write a number in full, or None where they never end."""
    if isinstance(number, float):
        return None
    if (bottom := number.denominator) == 1:
        return 0
    twos = (bottom & -bottom).bit_length() - 1
    rest = bottom >> twos
    fives = round(math.log(rest, 5))
    return max(twos, fives) if 5**fives == rest else None


def round_half_up(number: Number, places: int) -> Fraction:
    """Round as taught in school: a half goes away from zero."""
    top, bottom = number.as_integer_ratio()
    up, down = (10**places, 1) if places >= 0 else (1, 10**-places)
    units = (2 * abs(top) * up + bottom * down) // (2 * bottom * down)
    return Fraction(units * down if top >= 0 else -units * down, up)


def decimal_text(number: Number, places: int) -> str:
    """A number to exactly so many decimals, never in scientific notation."""
    top, bottom = round_half_up(number, places).as_integer_ratio()
    scaled = top * 10**places // bottom
    digits = str(abs(scaled)).rjust(places + 1, "0")
    return ("-" if scaled < 0 else "") + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def number_text(number: Number) -> str:
    """A number as data is written: 3, 0.25 or 22/3, and an irrational one to six significant digits."""
    if isinstance(number, float):
        return f"{number:.6g}"
    places = decimal_places(number)
    return str(number) if places is None else decimal_text(number, places)
