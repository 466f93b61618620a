"""The first marking rules, which sheets that were issued under them keep. credit.py has the current ones."""

from collections.abc import Sequence
from fractions import Fraction

from autograder.core.formula.values import is_zero, numbers_in
from autograder.core.kinds import kind_of
from autograder.core.marking.credit import Credit, credit_for
from autograder.core.marking.judge import Judge, Verdict
from autograder.core.problem.model import Problem


def first_credits(problem: Problem, judge: Judge, verdicts: Sequence[Verdict], trusting: bool) -> dict[str, Credit]:
    """Credit each faulty answer, by part id. A mistake is charged in every part that shows it."""
    # An error in a part that was waived is not held against the rest.
    held = [each for each in verdicts if not (each.step.waived and each.outcome == "wrong")]
    paid, zeros = trusting or _is_paid(held), _only_zeros(verdicts)
    faulty = (each for each in verdicts if each.outcome != "right")
    return {each.step.id: credit_for(each, problem, paid, None if zeros else each.mistake) for each in faulty}


def _only_zeros(verdicts: Sequence[Verdict]) -> bool:
    numeric = [each.reading.value for each in verdicts if list(numbers_in(each.reading.value))]
    return len(numeric) > 1 and all(map(is_zero, numeric))


def _work_shown(verdict: Verdict) -> Fraction:
    """How far an answer shows work on this variant. A zero or a guess shows none."""
    if is_zero(verdict.reading.value) or kind_of(verdict.step).guessable:
        return Fraction(0)
    if verdict.outcome == "follows":
        return Fraction(verdict.uses_data)
    if verdict.outcome == "wrong" and not verdict.match.too_coarse:
        return verdict.match.share
    return Fraction(1)


def _is_paid(verdicts: Sequence[Verdict]) -> bool:
    """Whether follow-through earns credit. One unexplained error is forgiven, and more if the work outweighs them."""
    if _only_zeros(verdicts):
        return False
    errors = [each for each in verdicts if each.outcome == "wrong" and not each.match.too_coarse]
    errors = [each for each in errors if not kind_of(each.step).guessable]
    if len(errors) <= 1:
        return True
    shown = sum(_work_shown(each) * each.step.points for each in verdicts)
    return shown >= sum((1 - each.match.share) * each.step.points for each in errors)
