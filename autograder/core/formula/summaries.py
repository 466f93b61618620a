"""A vector's sum, mean and extremes, and rounding."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cmp_to_key, reduce

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.values import Undefined, Value

MOST_PLACES = 20


def _entries(vector: Value) -> Value:
    if not isinstance(vector, tuple) or not vector or any(isinstance(each, (tuple, frozenset, str)) for each in vector):
        raise Undefined("sum, mean, min and max need a vector of numbers, or several numbers")
    return vector


def sum_of(maths: Arithmetic, vector: Value) -> Value:
    return reduce(maths.add, _entries(vector))


def mean_of(maths: Arithmetic, vector: Value) -> Value:
    return maths.divide(sum_of(maths, vector), maths.number(Fraction(len(vector))))


def min_of(maths: Arithmetic, vector: Value) -> Value:
    return min(_entries(vector), key=cmp_to_key(maths.compare))


def max_of(maths: Arithmetic, vector: Value) -> Value:
    return max(_entries(vector), key=cmp_to_key(maths.compare))


def floor(maths: Arithmetic, value: Value) -> Value:
    """By comparison, so that a whole number which floats fall just short of keeps its value."""
    maths.compare(value, value)  # refuses anything but a number
    nearest = maths.number(Fraction(math.floor(value + maths.number(Fraction(1, 2)))))
    return nearest if maths.compare(value, nearest) >= 0 else nearest - 1


def rounded(maths: Arithmetic, value: Value, places: Value = 0) -> Value:
    """A half goes away from zero, as taught in school."""
    if places not in range(-MOST_PLACES, MOST_PLACES + 1):
        raise Undefined(f"round needs a whole number of decimal places, up to {MOST_PLACES}")
    side, scale = maths.compare(value, 0), maths.number(Fraction(10) ** int(places))
    return side * floor(maths, side * value * scale + maths.number(Fraction(1, 2))) / scale
