"""A division of numbered points into clusters, right whatever the clusters are called.

Its value is a vector with each point's cluster. An answer keeps the student's own numbering, counted from 1, so that
later parts can follow it. Groups that have no names are numbered in the order written.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import ceil, comb
from typing import Any

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.working import HEDGED
from autograder.core.formula.text import listing
from autograder.core.formula.tree import Tree
from autograder.core.formula.values import Value, shape_of
from autograder.core.kinds.base import RIGHT, Box, Kind, Match, NoField, Reading, Syntax
from autograder.core.kinds.grouped.shared import NOTHING, groups_in, members_called, tidied
from autograder.core.kinds.numeric.array import asked_shape
from autograder.core.problem.model import Step

_LABELS_BESIDE, _LABELS_A_ROW = 6, 20
_NOUN = r"(?:cluster|group|cent(?:re|er|roid)|class|label)s?"
_NAME = re.compile(rf"(?:(?:{_NOUN}|points?) *)?(\\?[^\W\d]*[0-9]*)(?<=\w) *(?::|=>?|-+>|→) *", re.IGNORECASE)
_LABEL = re.compile(r"\\?[^\W\d]{1,12}[0-9]{0,3}|[0-9]{1,3}")
_BETWEEN_LABELS = re.compile(rf"(?:[\s,;'\"$&]|\b(?:{_NOUN}|and)\b)+", re.IGNORECASE)
_POINT = re.compile(r"(?:[xp]_?)?([0-9]{1,3})", re.IGNORECASE)


def _numbers_for(names: Sequence[str]) -> list[int]:
    """Number clusters as their names suggest: "C2" and "B" are 2, as is "1" where there is a "0"."""
    names = [name.casefold() for name in names]
    endings = [re.search("[0-9]{1,3}$", name) for name in names]
    numbers = [int(ending[0]) for ending in endings if ending]
    if len(numbers) == len(names):
        return [number + (0 in numbers) for number in numbers]
    if all(re.fullmatch("[a-h]", name) for name in names):
        return [ord(name) - ord("a") + 1 for name in names]
    return [list(dict.fromkeys(names)).index(name) + 1 for name in names]


def _labels(text: str, count: int) -> list[int] | None:
    """Read a label for each point: "1 2 1", "[A, B, A]" or "121"."""
    inner = re.sub(r"^(?:(?:np\.)?array)?[\[({]{1,2}([^\[\](){}]*)[\])}]{1,2}(?:'|\^T)?$", r"\1", text.rstrip("."))
    names = [name for name in _BETWEEN_LABELS.split(inner) if name]
    if len(names) == 1 and len(names[0]) == count and re.fullmatch("[0-9]+|[A-Ha-h]+", names[0]):
        names = list(names[0])
    if {"or", "maybe"} & set(map(str.lower, names)):
        raise Unreadable(HEDGED)
    if len(names) != count or not all(map(_LABEL.fullmatch, names)):
        return None
    # Where no name comes twice they are more likely the points themselves, in groups.
    are_points = len(set(names)) == count > 1 and (text[0] == "{" or (";" in text or "\n" in text))
    return None if are_points else _numbers_for(names)


def _from_groups(groups: Iterable[tuple[int, list[Value]]], count: int) -> list[int]:
    placed = [(int(point), number) for number, points in groups for point in points]
    times = Counter(point for point, _ in placed)
    if twice := [str(point) for point in sorted(times) if times[point] > 1]:
        raise Unreadable(f"It has point {listing(twice)} more than once. Put each point in one cluster.")
    if missing := [str(point) for point in range(1, count + 1) if point not in times]:
        raise Unreadable(f"It leaves out point {listing(missing)}. Put each point in one cluster.")
    return [number for _, number in sorted(placed)]


def adjusted_rand(one: Sequence[Value], other: Sequence[Value]) -> Fraction:
    """The adjusted Rand index: 1 for the same clusters, and 0 for agreement that is no better than chance."""

    def pairs(labels: Iterable[Value]) -> int:
        return sum(comb(size, 2) for size in Counter(labels).values())

    first, second, both = pairs(one), pairs(other), pairs(zip(one, other, strict=True))
    if first == second == both:
        return Fraction(1)
    chance = Fraction(first * second, comb(len(one), 2))
    return (both - chance) / (Fraction(first + second, 2) - chance)


class PartitionKind(Kind):
    rounded = may_be_approximate = False
    syntax = Syntax.BLOCK
    quiz = NoField("a quiz cannot accept other names for the clusters")

    def hint(self, step: Step) -> str:
        return f"{asked_shape(step)[0]} cluster numbers, one for each point in order; or groups {{a, b}}, {{c, ...}}"

    def parse(self, text: str, step: Step) -> Reading:
        labels = tuple(map(Fraction, self._clusters(tidied(text).strip("$"), asked_shape(step)[0])))
        return Reading(labels, self.write(labels, step))

    def _clusters(self, text: str, count: int) -> list[int]:
        before, *named = _NAME.split(text)
        if len(named) == 2 and not before:  # the name of the whole answer
            text, named = named[1], []
        if not named:
            if labels := _labels(text, count):
                return labels
            groups = groups_in(list(members_called(tuple(range(1, count + 1))).tokens(text)))
            if groups.is_flat and len(set(groups.found[0])) < count:
                raise Unreadable(f"Give a cluster for each of the {count} points, in order, as in 1, 2, 1.")
            return _from_groups(enumerate(groups.found, 1), count)
        if before.strip("{ "):
            raise Unreadable("Name every cluster or none, as in C1 = {1, 3}, C2 = {2, 4}.")
        if before:
            named[-1] = named[-1].rstrip().removesuffix("}")
        return self._named(named[::2], [re.sub(r"(?:[\s,;.|]|\band\b)+$", "", each) for each in named[1::2]], count)

    def _named(self, names: list[str], contents: list[str], count: int) -> list[int]:
        """Read "x1: A, x2: B, x3: A", or "A: 1, 3; B: 2"."""
        points = [int(found[1]) for name in names if (found := _POINT.fullmatch(name))]
        if sorted(points) == list(range(1, count + 1)) and (labels := _labels(", ".join(contents), count)):
            return [label for _, label in sorted(zip(points, labels, strict=True))]
        members = members_called(tuple(range(1, count + 1)))
        groups = [
            [] if NOTHING.fullmatch(each) else [token.member for token in members.tokens(each) if token.member]
            for each in contents
        ]
        return _from_groups(zip(_numbers_for(names), groups, strict=True), count)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        share = max(adjusted_rand(reading.value, target), Fraction(0))
        if share == 1:
            return RIGHT
        rests = ([(*each[:at], *each[at + 1 :]) for each in (reading.value, target)] for at in range(len(target)))
        one_off = bool(share) and any(adjusted_rand(*rest) == 1 for rest in rests)
        return Match(share, "Partly right: not every point is in its cluster." * bool(share), one_off=one_off)

    def write(self, value: Value, step: Step) -> str:
        return ", ".join(map(str, value))

    def to_json(self, value: Value, step: Step) -> Any:
        return list(map(int, value))

    def slip(self, value: Value, step: Step) -> Value:
        at = value.index(Counter(value).most_common(1)[0][0])
        other = next((label for label in value if label != value[at]), value[at] + 1)
        return (*value[:at], other, *value[at + 1 :])

    def fault(self, step: Step, keys: Sequence[Value]) -> str:
        fits = all(len(shape_of(key) or ()) == 1 and all(each >= 1 and not each % 1 for each in key) for key in keys)
        return "" if fits else "needs a vector as its answer, with each point's cluster counted from 1"

    def outline(self, step: Step) -> Tree:
        return ["vec", *[0] * asked_shape(step)[0]]

    def box(self, step: Step) -> Box:
        count = asked_shape(step)[0]
        return Box("wide", ceil(count / _LABELS_A_ROW), below=count > _LABELS_BESIDE)
