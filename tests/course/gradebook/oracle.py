"""A gradebook worked out the slow way. It imports nothing of the product."""

import math
from fractions import Fraction
from itertools import combinations


def group_percent(marks, drop, by):
    """The best that any choice of marks to drop gives. Each mark is (points, out of)."""
    marks = [mark for mark in marks if mark[1]]
    return max((mean(kept, by) for kept in combinations(marks, max(1, len(marks) - drop))), default=None)


def mean(marks, by):
    if by == "points":
        return Fraction(100 * sum(points for points, _ in marks)) / sum(most for _, most in marks)
    return sum(Fraction(100 * points) / most for points, most in marks) / len(marks)


def total(weighted):
    """From (weight, percent or None) for each group."""
    counted = [(weight, percent) for weight, percent in weighted if percent is not None and weight]
    return sum(w * percent for w, percent in counted) / sum(w for w, _ in counted) if counted else None


def letter(percent, cut_offs):
    hundredths = math.floor(percent * 100 + Fraction(1, 2))
    earned = [name for name, least in sorted(cut_offs.items(), key=lambda each: each[1]) if hundredths >= least * 100]
    return earned[-1] if earned else ""


def spend(attempts, counts, penalty, budget):
    """The points and the free days used, for attempts of (points, hours after the student's own due time)."""
    outcomes = []
    for points, hours in attempts:
        late = max(0, math.ceil(Fraction(hours, 24)))
        free = min(late, budget) if penalty else 0
        outcomes.append((points * (1 - penalty * (late - free)), free))
    return outcomes[-1] if counts == "last" else max(outcomes, key=lambda each: (each[0], -each[1]))
