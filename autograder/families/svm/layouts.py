"""Draw points backwards from the answer, so that their alphas are the exact optimum."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

from autograder.core.formula.linear_system import combination, solve_linear
from autograder.solver.dice import Dice
from autograder.solver.family import Lesson, Redraw

Lattice = tuple[int, int]
DIRECTIONS = [(a, b) for a, b in product(range(-3, 4), repeat=2) if math.gcd(a, b) == 1]
WIDTHS = (2, 3, 4, 5, 6, 8, 10)
PENALTIES = (Fraction(1, 2), Fraction(1), Fraction(2), Fraction(3), Fraction(4), Fraction(5))
MOST_TRIES = 60


@dataclass(frozen=True)
class Look:
    """How plain a layout is: the directions that its boundary may face, and the decimals of its numbers."""

    directions: Sequence[Lattice]
    places: int

    @staticmethod
    def of(lesson: Lesson) -> Look:
        level_or_diagonal = [each for each in DIRECTIONS if max(map(abs, each)) == 1]
        slanted = [each for each in DIRECTIONS if each not in level_or_diagonal]
        return Look(lesson.sized(level_or_diagonal, DIRECTIONS, slanted), 3 if lesson.calculator else 2)

    def is_tidy(self, number: Fraction) -> bool:
        return int(10**self.places) % number.denominator == 0


@dataclass(frozen=True)
class Layout:
    x: list[Lattice]
    y: list[int]
    alpha: list[Fraction]
    w: tuple[Fraction, Fraction]
    b: Fraction

    def score(self, point: Lattice) -> Fraction:
        return self.w[0] * point[0] + self.w[1] * point[1] + self.b


def grid(low: int, high: int) -> list[Lattice]:
    return list(product(range(low, high + 1), range(low, high + 1)))


def _along(direction: Lattice, point: Lattice) -> int:
    return direction[0] * point[0] + direction[1] * point[1]


def hard_margin(
    dice: Dice, positives: Sequence[Lattice], negatives: Sequence[Lattice], count: int, look: Look
) -> Layout:
    """Points from each pool: a support vector on one margin line, two on the other, and the rest strictly outside.

    The lone one faces a point between the pair, and the pair share its alpha by the lever rule. Every KKT
    condition then holds, and no other alphas give the same `w`.
    """
    normal, width = dice.choice(look.directions), dice.choice(WIDTHS)
    lone_label = dice.choice((1, -1))
    near, far = (positives, negatives) if lone_label > 0 else (negatives, positives)
    length_squared = _along(normal, normal)
    total_alpha = Fraction(2 * length_squared, width**2)
    if not look.is_tidy(total_alpha) or not look.is_tidy(Fraction(2, width)) or not 1 < width**2 / length_squared <= 25:
        raise Redraw

    lone = dice.choice(near)
    level, sideways = _along(normal, lone), (-normal[1], normal[0])
    facing = [point for point in far if _along(normal, point) == level + width]
    place = _along(sideways, lone)
    left = [point for point in facing if _along(sideways, point) < place]
    right = [point for point in facing if _along(sideways, point) > place]
    if not left or not right:
        raise Redraw
    pair = dice.choice(left), dice.choice(right)
    arms = [abs(_along(sideways, point) - place) for point in pair]
    alphas = [total_alpha, *(total_alpha * Fraction(arm, sum(arms)) for arm in reversed(arms))]
    behind = [point for point in near if _along(normal, point) < level]
    beyond = [point for point in far if _along(normal, point) > level + width]
    extra = count // 2 - 1, count - count // 2 - 2
    if not all(map(look.is_tidy, alphas)) or len(behind) < extra[0] or len(beyond) < extra[1]:
        raise Redraw

    rows = list(zip([lone, *pair], [lone_label, -lone_label, -lone_label], alphas, strict=True))
    rows += [(point, lone_label, Fraction(0)) for point in dice.sample(behind, extra[0])]
    rows += [(point, -lone_label, Fraction(0)) for point in dice.sample(beyond, extra[1])]
    x, y, alpha = map(list, zip(*dice.shuffled(rows), strict=True))
    scale = Fraction(-2 * lone_label, width)
    return Layout(x, y, alpha, (scale * normal[0], scale * normal[1]), lone_label - scale * level)


def soft_margin(dice: Dice, pool: Sequence[Lattice], count: int, look: Look) -> tuple[Layout, Fraction]:
    """A layout and its C. A point of each class breaks a hard margin, one of them on the wrong side of the boundary.

    Their alphas are C, and the three on the margin lines take up the difference, so that `w` and `b` stay.
    """
    hard = hard_margin(dice, pool, pool, count - 2, look)
    free = [row for row, alpha in enumerate(hard.alpha) if alpha]
    columns = [[hard.y[row] * entry for entry in (*hard.x[row], 1)] for row in free]
    # How the free alphas change to add a unit to each entry of w.
    changes = solve_linear(list(zip(*columns, strict=True)), [[1, 0], [0, 1], [0, 0]])
    assert changes is not None
    scores = {point: hard.score(point) for point in dice.sample(pool, 60) if point not in hard.x}
    inside = [[point for point, score in scores.items() if score and -2 <= side * score < 1] for side in (1, -1)]
    for _ in range(MOST_TRIES if all(inside) else 0):
        up, down, penalty = dice.choice(inside[0]), dice.choice(inside[1]), dice.choice(PENALTIES)
        if up == down or (scores[up] > 0) != (scores[down] > 0):
            continue
        pull = [penalty * (b - a) for a, b in zip(up, down, strict=True)]
        moved = dict(zip(free, combination(pull, list(zip(*changes, strict=True))), strict=True))
        alpha = [each + moved.get(row, 0) for row, each in enumerate(hard.alpha)]
        if all(0 < alpha[row] < penalty and look.is_tidy(alpha[row]) for row in free):
            rows = [*zip(hard.x, hard.y, alpha, strict=True), (up, 1, penalty), (down, -1, penalty)]
            x, y, alpha = map(list, zip(*dice.shuffled(rows), strict=True))
            return Layout(x, y, alpha, hard.w, hard.b), penalty
    raise Redraw


def is_separable(x: Sequence[Lattice], y: Sequence[int]) -> bool:
    """In the plane, the best separator is square to, or runs along, the line through some two points."""
    for first, second in combinations(x, 2):
        step = second[0] - first[0], second[1] - first[1]
        for normal in (step, (-step[1], step[0])):
            ups = [_along(normal, point) for point, label in zip(x, y, strict=True) if label > 0]
            downs = [_along(normal, point) for point, label in zip(x, y, strict=True) if label < 0]
            if min(ups) > max(downs) or min(downs) > max(ups):
                return True
    return False
