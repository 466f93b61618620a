"""The record of an operation, and the checks of type that operations share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import repeat
from typing import Literal

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.notation import Printed
from autograder.core.formula.tree import ENTRYWISE
from autograder.core.formula.values import AnyOf, Gap, Mismatch, Value, described, is_vector, shape_of

Compute = Callable[..., Value]


@dataclass(frozen=True)
class Operation:
    compute: Compute  # takes the arithmetic, and its arguments' values
    # Takes a printer, and its arguments' trees. With none, a solution shows only the operation's value.
    tex: Callable[..., Printed] | None = None
    arguments: int = 1  # how many it takes where it is typed as a function
    typed_by: Literal["anyone", "authors", "nobody"] = "nobody"
    is_work: bool = False  # it takes a calculation by hand
    lazy: bool = False  # `compute` takes a function that evaluates a tree, and then its arguments' trees


OPERATIONS: dict[str, Operation] = {}


def define(name: str, operation: Operation, *, entrywise: bool = False) -> None:
    """Register an operation. An `entrywise` one gets a twin, such as ".exp", that also takes vectors and matrices.

    Authors' formulas use the twin. Students' answers do not, so [1, 2] + 1 is refused rather than guessed at.
    """
    OPERATIONS[name] = operation
    if entrywise:
        OPERATIONS[ENTRYWISE + name] = replace(operation, compute=each_entry(operation.compute), typed_by="nobody")


def each_entry(compute: Compute) -> Compute:
    """Extend a function of numbers to arrays of one shape. A lone number goes with every entry."""

    def extended(maths: Arithmetic, *values: Value) -> Value:
        for value in values:
            if type(value) is not Fraction and type(value) is not float:
                break
        else:
            return compute(maths, *values)
        arrays = [value for value in values if isinstance(value, tuple)]
        if not arrays:
            return compute(maths, *map(number, values))
        if all(map(is_vector, arrays)) and len(set(map(len, arrays))) == 1:  # no entry needs a check of its own
            vectors = [value if isinstance(value, tuple) else repeat(number(value)) for value in values]
            return tuple(map(compute, repeat(maths), *vectors))
        for other in arrays[1:]:
            if shape_of(other) != shape_of(arrays[0]):
                raise Mismatch(
                    f"it combines {described(arrays[0])} and {described(other)} entry by entry "
                    "(for a matrix product, use dot)"
                )
        columns = [value if isinstance(value, tuple) else [value] * len(arrays[0]) for value in values]
        return tuple([extended(maths, *entries) for entries in zip(*columns, strict=True)])

    return extended


def number(value: Value) -> Value:
    """Return a value that must be one number, or an expression for one."""
    if type(value) is Fraction or type(value) is float:
        return value
    if isinstance(value, (AnyOf, Gap)):
        raise Mismatch("it calculates with several valid values at once, which need a step of their own")
    if isinstance(value, (tuple, frozenset, str)):
        raise Mismatch("it has a vector, set or word where a number belongs")
    return value


def pairs(left: Value, right: Value) -> list[tuple[Value, Value]]:
    if not (isinstance(left, tuple) and isinstance(right, tuple)) or len(left) != len(right):
        raise Mismatch("it combines vectors of different lengths, or a vector and a number")
    return list(zip(left, right, strict=True))
