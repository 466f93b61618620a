"""What each operation computes, written once for every arithmetic.

An operation takes the arithmetic and its evaluated arguments. Frozen problems name operations, so one is
never renamed or changed.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cmp_to_key, partial, reduce
from typing import Any

from autograder.core.formula.algorithms.id3 import classify, id3
from autograder.core.formula.algorithms.neighbours import average, nearest, overlap, vote
from autograder.core.formula.algorithms.perceptron import perceptron
from autograder.core.formula.algorithms.thresholds import best_threshold
from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.linear_system import inverse_times
from autograder.core.formula.summaries import floor, max_of, mean_of, min_of, rounded, sum_of
from autograder.core.formula.values import AnyOf, Gap, Undefined, Value


def _pairs(left: Value, right: Value) -> list[tuple[Value, Value]]:
    if not (isinstance(left, tuple) and isinstance(right, tuple)) or len(left) != len(right):
        raise Undefined("it combines vectors of different lengths, or a vector and a number")
    return list(zip(left, right, strict=True))


def _number(value: Value) -> Value:
    if isinstance(value, (tuple, frozenset, str)):
        raise Undefined("it has a vector, set or word where a number belongs")
    return value


def plus(maths: Arithmetic, left: Value, right: Value) -> Value:
    if type(left) is Fraction is type(right):
        return maths.checked(left + right)
    if isinstance(left, tuple) or isinstance(right, tuple):
        return tuple(plus(maths, a, b) for a, b in _pairs(left, right))
    return maths.add(_number(left), _number(right))


def times(maths: Arithmetic, left: Value, right: Value) -> Value:
    if type(left) is Fraction is type(right):
        return maths.checked(left * right)
    if isinstance(left, tuple):
        return tuple(times(maths, entry, _number(right)) for entry in left)
    if isinstance(right, tuple):
        return tuple(times(maths, left, entry) for entry in right)
    return maths.checked(_number(left) * _number(right))


def _each(function: Callable[[Value], Value], value: Value) -> Value:
    return tuple(_each(function, entry) for entry in value) if isinstance(value, tuple) else function(_number(value))


def _negative(maths: Arithmetic, value: Value) -> Value:
    return _each(lambda entry: -entry, value)


def dot(maths: Arithmetic, left: Value, right: Value) -> Value:
    return reduce(partial(plus, maths), [times(maths, a, b) for a, b in _pairs(left, right)])


def _item(maths: Arithmetic, vector: Value, index: Value) -> Value:
    if not isinstance(vector, tuple) or not 0 <= index < len(vector):
        raise Undefined("it takes an entry that the vector does not have")
    return vector[int(index)]


def _same(maths: Arithmetic, left: Value, right: Value) -> bool:
    if isinstance(left, tuple):
        return all(_same(maths, a, b) for a, b in _pairs(left, right))
    return bool(left == right) if isinstance(left, (str, frozenset)) else maths.compare(left, right) == 0


def _best(maths: Arithmetic, direction: int, options: Value, scores: Value) -> AnyOf:
    best = max(scores, key=cmp_to_key(lambda a, b: direction * maths.compare(a, b)))
    return AnyOf(tuple(option for option, score in _pairs(options, scores) if maths.compare(score, best) == 0))


def _truth(maths: Arithmetic, holds: bool) -> Value:
    """A condition is 1 or 0, so that conditions can be counted."""
    return maths.number(Fraction(holds))


OPERATIONS: dict[str, Any] = {
    "vec": lambda maths, *entries: entries,
    "set": lambda maths, *members: frozenset(members),
    "any_of": lambda maths, *values: AnyOf(values),
    "gap": lambda maths, low, high: Gap(low, high),
    "equation": lambda maths, left, right: maths.equation(_number(left), _number(right)),
    "const": lambda maths, name: maths.constant(name),
    "worked": lambda maths, value: value,
    "result_of": lambda maths, value: value,
    "add": lambda maths, *terms: reduce(partial(plus, maths), terms),
    "sub": lambda maths, left, right: plus(maths, left, _negative(maths, right)),
    "neg": _negative,
    "mul": lambda maths, *factors: reduce(partial(times, maths), factors),
    "div": lambda maths, top, bottom: _each(lambda entry: maths.divide(entry, _number(bottom)), top),
    "pow": lambda maths, base, exponent: maths.power(_number(base), _number(exponent)),
    "sqrt": lambda maths, value: maths.sqrt(_number(value)),
    "log": lambda maths, value, base: maths.log(_number(value), _number(base)),
    "exp": lambda maths, value: maths.exp(_number(value)),
    "tanh": lambda maths, value: maths.tanh(_number(value)),
    "abs": lambda maths, value: abs(_number(value)),
    "sign": lambda maths, value: _each(maths.sign, value),
    "dot": dot,
    "norm": lambda maths, vector: maths.sqrt(dot(maths, vector, vector)),
    "item": _item,
    "has": lambda maths, members, member: _truth(maths, member in members),
    "min": lambda maths, *values: min(map(_number, values), key=cmp_to_key(maths.compare)),
    "max": lambda maths, *values: max(map(_number, values), key=cmp_to_key(maths.compare)),
    "argmax": lambda maths, options, scores: _best(maths, 1, options, scores),
    "argmin": lambda maths, options, scores: _best(maths, -1, options, scores),
    "lt": lambda maths, left, right: _truth(maths, maths.compare(_number(left), _number(right)) < 0),
    "le": lambda maths, left, right: _truth(maths, maths.compare(_number(left), _number(right)) <= 0),
    "gt": lambda maths, left, right: _truth(maths, maths.compare(_number(left), _number(right)) > 0),
    "ge": lambda maths, left, right: _truth(maths, maths.compare(_number(left), _number(right)) >= 0),
    "eq": lambda maths, left, right: _truth(maths, _same(maths, left, right)),
    "ne": lambda maths, left, right: _truth(maths, not _same(maths, left, right)),
    "and": lambda maths, *conditions: _truth(maths, all(each != 0 for each in conditions)),
    "or": lambda maths, *conditions: _truth(maths, any(each != 0 for each in conditions)),
    "perceptron": perceptron,
    "nearest": nearest,
    "vote": vote,
    "average": average,
    "overlap": overlap,
    "inverse_times": inverse_times,
    "id3": id3,
    "classify": classify,
    "best_threshold": best_threshold,
    "sum": sum_of,
    "mean": mean_of,
    "min_of": min_of,
    "max_of": max_of,
    "floor": floor,
    "round": rounded,
}
