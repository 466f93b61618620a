"""A whole number, which no tolerance loosens."""

from fractions import Fraction

from autograder.core.formula.values import Gap, Value
from autograder.core.kinds.base import RIGHT, WRONG, Match, Reading
from autograder.core.kinds.numeric.number import NUMBER_WORDS, NumberKind
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import within

_THOUSANDS = lazy_pattern(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9.,])")


class CountKind(NumberKind):
    rounded = False
    counts = True
    words = NUMBER_WORDS | {"none": "0", "no": "0", "once": "1", "twice": "2"}
    public_spec = (*NumberKind.public_spec, "thousands")

    def hint(self, step: Step) -> str:
        return "a whole number"

    def parse(self, text: str, step: Step) -> Reading:
        """With `thousands`, 48,120 has no decimal comma, unless the problem says that it has."""
        if step.spec.get("thousands") and step.spec.get("decimal") != "comma":
            text = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)
        return super().parse(text, step)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if isinstance(target, Gap):
            return super().compare(reading, target, step)
        inexact = isinstance(reading.value, float) or isinstance(target, float)
        if reading.value == target or (inexact and within(reading.value, target, {"exact": True})):
            return RIGHT
        return WRONG if reading.value == int(reading.value) else Match(Fraction(0), "A count must be a whole number.")
