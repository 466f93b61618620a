"""A direction, such as an eigenvector: the opposite vector is right too, and with `any_scale`, so is any multiple."""

import math
import re
from fractions import Fraction

from autograder.core.formula.values import Value, shape_of
from autograder.core.kinds.base import RIGHT, SEVERAL_ANSWERS, Match, Reading
from autograder.core.kinds.numeric.vector import VectorKind
from autograder.core.problem.model import Step

WRONG_LENGTH = Match(Fraction(1, 2), "The direction is right, but not the length.")
_EITHER_SIGN = re.compile(r"(?:^|(?<==))\s*(?:±|\+/?-|\\pm\b)")
_NEARLY = 0.05  # a length that is out by less than this share comes from rounding


def _length(vector: Value) -> float:
    return math.hypot(*map(float, vector))


class DirectionKind(VectorKind):
    quiz = SEVERAL_ANSWERS
    public_spec = (*VectorKind.public_spec, "any_scale")

    def hint(self, step: Step) -> str:
        return super().hint(step) + (", of any length" if step.spec.get("any_scale") else "") + ", with either sign"

    def parse(self, text: str, step: Step) -> Reading:
        return super().parse(_EITHER_SIGN.sub("", text, count=1).strip(), step)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if shape_of(reading.value) != shape_of(target):
            return super().compare(reading, target, step)
        as_typed = self._either_way(reading, target, step)
        if as_typed.right or not _length(reading.value):
            return as_typed
        stretch = _length(target) / _length(reading.value)
        scaled = self._either_way(Reading(tuple(float(each) * stretch for each in reading.value), ""), target, step)
        if scaled.right and step.spec.get("any_scale"):
            return RIGHT
        return WRONG_LENGTH if scaled.right and abs(stretch - 1) > _NEARLY else as_typed

    def _either_way(self, reading: Reading, target: Value, step: Step) -> Match:
        """Compare with whichever sign is nearer. One right entry earns nothing, since it is another direction."""
        side = 1 if sum(float(a) * float(b) for a, b in zip(reading.value, target, strict=True)) >= 0 else -1
        match = super().compare(reading, tuple(side * entry for entry in target), step)
        note = match.note if match.too_coarse or not match.share else ""
        return match if match.right else Match(Fraction(0), note, match.too_coarse)
