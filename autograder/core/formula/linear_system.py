"""Exact vectors and square systems: quickly in fractions, and as an operation in any arithmetic."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.values import Undefined, Value

Row: TypeAlias = Sequence[Fraction | int]


def inner(left: Row, right: Row) -> Fraction:
    return Fraction(sum(a * b for a, b in zip(left, right, strict=True)))


def combination(weights: Row, rows: Sequence[Row]) -> list[Fraction]:
    return [inner(weights, column) for column in zip(*rows, strict=True)]


def whole_multiple(row: Row) -> list[int]:
    scale = math.lcm(*(entry.denominator for entry in row))
    return [int(entry * scale) for entry in row]


def solve_linear(matrix: Sequence[Row], sides: Sequence[Row]) -> list[list[Fraction]] | None:
    """The X with `matrix` X = `sides`, or None where the square matrix is singular. Eliminates in integers."""
    rows = [whole_multiple([*row, *side]) for row, side in zip(matrix, sides, strict=True)]
    size, divisor = len(rows), 1
    for column in range(size):
        found = next((index for index in range(column, size) if rows[index][column]), None)
        if found is None:
            return None
        rows[column], rows[found] = rows[found], rows[column]
        pivot = rows[column]
        for index, row in enumerate(rows):
            if index != column:
                rows[index] = [
                    (pivot[column] * a - row[column] * b) // divisor for a, b in zip(row, pivot, strict=True)
                ]
        divisor = pivot[column]
    return [[Fraction(entry, divisor) for entry in row[size:]] for row in rows]


def inverse_times(maths: Arithmetic, matrix: Value, vector: Value) -> Value:
    """A matrix's inverse times a vector, by Gauss-Jordan elimination."""
    size = len(vector)
    if len(matrix) != size or any(not isinstance(row, tuple) or len(row) != size for row in matrix):
        raise Undefined("it needs a square matrix with a row for each entry of the vector")
    rows = [[*row, entry] for row, entry in zip(matrix, vector, strict=True)]
    for column in range(size):
        pivot = next((index for index in range(column, size) if rows[index][column] != 0), None)
        if pivot is None:
            raise Undefined("it inverts a singular matrix")
        rows[column], rows[pivot] = rows[pivot], rows[column]
        unit = [maths.divide(entry, rows[column][column]) for entry in rows[column]]
        rows = [
            unit if index == column else [maths.add(a, -row[column] * b) for a, b in zip(row, unit, strict=True)]
            for index, row in enumerate(rows)
        ]
    return tuple(row[-1] for row in rows)
