"""Solve a square system of linear equations."""

from __future__ import annotations

from autograder.formula.arithmetic import Arithmetic
from autograder.formula.values import Undefined, Value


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
