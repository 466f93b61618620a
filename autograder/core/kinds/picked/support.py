"""An SVM's support vectors, right for any optimal multipliers. numeric/multipliers.py describes `optimum`."""

from fractions import Fraction

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.linear_system import inner
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, SEVERAL_ANSWERS, Match, Reading
from autograder.core.kinds.numeric.multipliers import is_reachable
from autograder.core.kinds.picked.sets import SetKind
from autograder.core.problem.model import Step


class SupportKind(SetKind):
    quiz = SEVERAL_ANSWERS

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        match = super().compare(reading, target, step)
        rows, columns, wanted = evaluate(step.spec["optimum"])
        if match.right or not reading.value <= set(rows):
            return match
        most = inner(wanted, wanted)  # the sum of the multipliers is the squared length of w
        ranges = [(most / 10**18, most) if row in reading.value else (Fraction(0), Fraction(0)) for row in rows]
        return RIGHT if is_reachable(ranges, columns, wanted) else match
