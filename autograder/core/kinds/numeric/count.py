"""A whole number, which no tolerance loosens."""

from fractions import Fraction

from autograder.core.formula.values import Gap, Value
from autograder.core.kinds.base import RIGHT, WRONG, Match, Reading
from autograder.core.kinds.numeric.number import NUMBER_WORDS, NumberKind
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import within


class CountKind(NumberKind):
    rounded = False
    counts = True
    words = NUMBER_WORDS | {"none": "0", "no": "0", "once": "1", "twice": "2"}

    def hint(self, step: Step) -> str:
        return "a whole number"

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if isinstance(target, Gap):
            return super().compare(reading, target, step)
        inexact = isinstance(reading.value, float) or isinstance(target, float)
        if reading.value == target or (inexact and within(reading.value, target, {"exact": True})):
            return RIGHT
        return WRONG if reading.value == int(reading.value) else Match(Fraction(0), "A count must be a whole number.")
