"""The arithmetic of a course total: shares, dropped marks, weighted groups and the letter."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from autograder.core.formula.values import exact_sum
from autograder.course.course_file import CourseFile, Group
from autograder.render.points import points_text

_ONE = Fraction(1)


class Mark(NamedTuple):
    """A mark that counts: a missing one is 0 points, and an excused one is no mark at all."""

    points: Fraction
    out_of: Fraction


class GroupTotal(NamedTuple):
    group: Group
    percent: Fraction | None  # None while nothing in it counts
    dropped: frozenset[str]  # the names of the lowest, which are left out
    share: Fraction  # of the course total; more than its weight while another group has nothing that counts


class Total(NamedTuple):
    percent: Fraction | None  # None while nothing counts
    letter: str
    groups: list[GroupTotal]


def total_of(file: CourseFile, marks: Mapping[str, Mark]) -> Total:
    """Add up one student's marks, which are by assignment name."""
    found = [(group, *_group_percent(group, marks)) for group in file.groups]
    weight = exact_sum(group.weight for group, percent, _ in found if percent is not None)
    groups = [
        GroupTotal(group, percent, dropped, group.weight / weight if weight and percent is not None else Fraction(0))
        for group, percent, dropped in found
    ]
    total = exact_sum(each.share * each.percent for each in groups if each.percent) if weight else None
    return Total(total, letter_for(total, file.letters), groups)


def letter_for(total: Fraction | None, letters: Mapping[str, Fraction]) -> str:
    """The letter for a total as it is shown, so that "90" never earns less than 90 does."""
    if total is None or not letters:
        return ""
    shown = Fraction(points_text(total))
    return max((letter for letter, least in letters.items() if shown >= least), key=letters.__getitem__, default="")


def _group_percent(group: Group, marks: Mapping[str, Mark]) -> tuple[Fraction | None, frozenset[str]]:
    counted = {name: marks[name] for name in group.names if name in marks and marks[name].out_of}
    if not counted:
        return None, frozenset()
    if group.by == "percent":
        counted = {name: Mark(mark.points / mark.out_of, _ONE) for name, mark in counted.items()}
    kept, points, out_of = _best(_in_whole_numbers(counted), max(1, len(counted) - group.drop_lowest))
    return Fraction(100 * points, out_of), frozenset(counted.keys() - kept)


def _in_whole_numbers(marks: Mapping[str, Mark]) -> dict[str, tuple[int, int]]:
    """The marks, all scaled alike. A large class's totals take several times as long in fractions."""
    ratios = {name: (*points.as_integer_ratio(), *most.as_integer_ratio()) for name, (points, most) in marks.items()}
    scale = math.lcm(*(b * d for _, b, _, d in ratios.values()))
    return {name: (a * scale // b, c * scale // d) for name, (a, b, c, d) in ratios.items()}


def _best(marks: Mapping[str, tuple[int, int]], count: int) -> tuple[list[str], int, int]:
    """The `count` marks with the highest ratio together, and their sums. They need not be the highest percentages.

    This is Dinkelbach's iteration: keep those that gain most against the ratio so far, until it stops rising.
    """
    points, out_of = 0, 1
    while True:
        gains = {name: earned * out_of - points * most for name, (earned, most) in marks.items()}
        kept = sorted(marks, key=gains.__getitem__)[-count:]
        points, out_of = map(sum, zip(*(marks[name] for name in kept), strict=True))
        if sum(gains[name] for name in kept) <= 0:
            return kept, points, out_of
