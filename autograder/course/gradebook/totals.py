"""The arithmetic of a course total: shares, dropped marks, weighted groups and the letter."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.course.course_file import CourseFile, Group
from autograder.render.points import points_text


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
    weight = sum(group.weight for group, percent, _ in found if percent is not None)
    groups = [
        GroupTotal(group, percent, dropped, group.weight / weight if weight and percent is not None else Fraction(0))
        for group, percent, dropped in found
    ]
    total = sum((each.share * (each.percent or 0) for each in groups), Fraction(0)) if weight else None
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
        counted = {name: Mark(mark.points / mark.out_of, Fraction(1)) for name, mark in counted.items()}
    kept = _best(counted, max(1, len(counted) - group.drop_lowest))
    return 100 * _ratio([counted[name] for name in kept]), frozenset(counted.keys() - kept)


def _best(marks: Mapping[str, Mark], count: int) -> list[str]:
    """The `count` marks with the highest ratio together. By points, those need not be the highest percentages.

    This is Dinkelbach's iteration: keep those that gain most against the ratio so far, until it stops rising.
    """
    kept, ratio = list(marks), Fraction(0)
    while count < len(marks):
        gains = {name: mark.points - ratio * mark.out_of for name, mark in marks.items()}
        kept = sorted(marks, key=gains.__getitem__)[-count:]
        if (better := _ratio([marks[name] for name in kept])) <= ratio:
            break
        ratio = better
    return kept


def _ratio(marks: Sequence[Mark]) -> Fraction:
    return sum((mark.points for mark in marks), Fraction(0)) / sum(mark.out_of for mark in marks)
