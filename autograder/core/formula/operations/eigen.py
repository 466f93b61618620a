"""Eigenvalues and eigenvectors: in closed form for a 2×2 matrix, and by Jacobi's method for a larger symmetric one."""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from autograder.core.formula.arithmetic import FLOAT_NOISE, Arithmetic
from autograder.core.formula.operations.record import Operation, define
from autograder.core.formula.values import Mismatch, Undefined, Value, described, shape_of

_MOST_SWEEPS = 50
_LEAST_GAP = 1e-7  # between two eigenvalues, as a share of the largest, for floats to tell their vectors apart
_REPEATED = "its eigenvalue is repeated, so no one direction belongs to it"


def _order(matrix: Value) -> int:
    shape = shape_of(matrix) or ()
    if len(shape) != 2 or shape[0] != shape[1]:
        raise Mismatch(f"eigenvalues need a square matrix, not {described(matrix)}")
    return shape[0]


@lru_cache(maxsize=256)
def _jacobi(matrix: tuple[tuple[float, ...], ...]) -> list[tuple[float, list[float]]]:
    """Each eigenvalue with its unit vector, the largest first."""
    a, places = list(map(list, matrix)), range(len(matrix))
    scale = max(abs(entry) for row in a for entry in row)
    if any(abs(a[p][q] - a[q][p]) > FLOAT_NOISE * scale for p, q in combinations(places, 2)):
        raise Undefined("its matrix is not symmetric")
    vectors = [[float(row == column) for column in places] for row in places]
    for _ in range(_MOST_SWEEPS):
        off_diagonal = [(p, q) for p, q in combinations(places, 2) if abs(a[p][q]) > 1e-17 * scale]
        if not off_diagonal:
            break
        for p, q in off_diagonal:
            gap = a[q][q] - a[p][p]
            angle = math.atan(2 * a[p][q] / gap) / 2 if gap else math.pi / 4
            cos, sin = math.cos(angle), math.sin(angle)
            for row in (*a, *vectors):
                row[p], row[q] = cos * row[p] - sin * row[q], sin * row[p] + cos * row[q]
            for at in places:
                a[p][at], a[q][at] = cos * a[p][at] - sin * a[q][at], sin * a[p][at] + cos * a[q][at]
            a[p][q] = a[q][p] = 0.0
    return sorted(((a[at][at], [row[at] for row in vectors]) for at in places), key=lambda pair: -pair[0])


def _spectrum(matrix: Value) -> list[tuple[float, list[float]]]:
    return _jacobi(tuple(tuple(map(float, row)) for row in matrix))


def _recognised(maths: Arithmetic, number: float, scale: float) -> Value:
    """The simple fraction that a float stands for, if there is one. `scale` is the size of the numbers behind it."""
    if abs(number) <= 1e-13 * scale:
        return maths.number(Fraction(0))
    near = Fraction(number).limit_denominator(1000)
    return maths.number(near) if math.isclose(near, number, rel_tol=1e-13) else maths.approximate(number)


def _eigenvalues(maths: Arithmetic, matrix: Value) -> Value:
    if _order(matrix) == 2:
        (a, b), (c, d) = matrix
        root = maths.sqrt((a - d) ** 2 + 4 * b * c)
        return (a + d + root) / 2, (a + d - root) / 2
    values = [value for value, _ in _spectrum(matrix)]
    return tuple(_recognised(maths, value, max(map(abs, values))) for value in values)


def _eigenvector(maths: Arithmetic, matrix: Value, number: Value) -> Value:
    """The unit vector of an eigenvalue, counted from 1 for the largest. Its first entry that is not 0 is positive."""
    values, at, zero = _eigenvalues(maths, matrix), int(number) - 1, maths.number(Fraction(0))
    if at not in range(len(values)):
        raise Undefined(f"it takes eigenvector {number} of {described(matrix)}")
    sizes = list(map(float, values))
    if sum(abs(size - sizes[at]) <= _LEAST_GAP * max(map(abs, sizes)) for size in sizes) > 1:
        raise Undefined(_REPEATED)
    if len(values) == 2:
        (a, b), (c, d) = matrix
        across, up = max((b, values[at] - a), (values[at] - d, c), key=lambda pair: math.hypot(*map(float, pair)))
        length = maths.sqrt(across**2 + up**2)
        entries = [across / length, up / length]
    else:
        entries = [_recognised(maths, entry, 1) for entry in _spectrum(matrix)[at][1]]
    side = next(side for entry in entries if (side := maths.compare(entry, zero)))
    return tuple(side * entry for entry in entries)


define("eigenvalues", Operation(_eigenvalues))
define("eigenvector", Operation(_eigenvector))
