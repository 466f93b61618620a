"""Draw points for the kernel (x·z + c)², with multipliers that are the exact optimum."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

from autograder.families.svm.layouts import Lattice, grid, is_separable
from autograder.solver.dice import Dice
from autograder.solver.family import Redraw

Support = tuple[tuple[Lattice, Lattice, Lattice], Fraction, Fraction]


def _kernel(x: Lattice, z: Lattice, c: int) -> int:
    return (x[0] * z[0] + x[1] * z[1] + c) ** 2


@cache
def _supports(c: int, largest_denominator: int) -> list[Support]:
    """A lone point and a pair of the other class, with the pair's multipliers, wherever those are simple."""
    pool, found = grid(-2, 2), []
    k = {(x, z): _kernel(x, z, c) for x in pool for z in pool}
    for p in pool:
        for q, r in combinations([point for point in pool if point != p], 2):
            if (q[0] - p[0]) * (r[1] - p[1]) == (q[1] - p[1]) * (r[0] - p[0]):
                continue  # three in a row can give a boundary of straight lines
            # Inner products of the steps from p to q and to r in feature space. The score changes by 2 along each.
            qq, qr, rr = (k[a, b] - k[a, p] - k[p, b] + k[p, p] for a, b in ((q, q), (q, r), (r, r)))
            if qr < min(qq, rr) and (determinant := qq * rr - qr**2):
                first, second = Fraction(2 * (rr - qr), determinant), Fraction(2 * (qq - qr), determinant)
                if max(each.denominator for each in (first, second, first + second)) <= largest_denominator:
                    found.append(((p, q, r), first, second))
    return found


def quadratic(dice: Dice, count: int, largest_denominator: int) -> dict[str, Any]:
    """Three support vectors, and other points strictly outside the margin. No line separates the classes."""
    c, label = dice.integer(1, 3), dice.choice((1, -1))
    support, first, second = dice.choice(_supports(c, largest_denominator))
    rows = list(zip(support, (label, -label, -label), (first + second, first, second), strict=True))

    def product(point: Lattice) -> Fraction:
        return sum((alpha * y * _kernel(x, point, c) for x, y, alpha in rows[:3]), Fraction(0))

    b = label - product(support[0])
    scores = {point: product(point) + b for point in dice.sample(grid(-3, 3), 24) if point not in support}
    for index in range(count - 3):
        side = -label if index % 2 else label
        outside = [point for point, score in scores.items() if side * score > 1]
        if not outside:
            raise Redraw
        rows.append((outside[0], side, Fraction(0)))
        del scores[outside[0]]
    x, y, alpha = map(list, zip(*dice.shuffled(rows), strict=True))
    queries = [point for point, score in scores.items() if score not in (0, b) and any(point)]
    if not b or not queries or is_separable(x, y):
        raise Redraw
    kernel = {"type": "polynomial", "degree": 2, "c": c}
    return {"x": x, "y": y, "alpha": alpha, "query": dice.choice(queries), "kernel": kernel}
