"""Weigh how much work a problem's answers show, which decides whether its follow-through is paid.

A copied or made-up sheet can be as self-consistent as an honest one. What sets the honest one apart is that its
answers, right or wrong, come from this variant's own data.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

from autograder.core.formula.values import Undefined, Value, map_numbers, numbers_in, shape_of
from autograder.core.kinds import kind_of
from autograder.core.marking.judge import Judge, Verdict, best_match
from autograder.core.marking.slips import Slips, is_miscopied, pieces_in_common, significant_digits
from autograder.core.problem.model import Step, upstream

FEW_GIVENS = 3


def givens_of(step: Step, steps: Mapping[str, Step]) -> list[Value]:
    """List the sheet's own data that a step rests on, from the earliest step to this one."""
    return [given for each in (*upstream(steps, [step]), step) for given in each.givens]


def is_constant(value: Value) -> bool:
    """Whether an answer is 0, 1 or -1, or an array filled with one of them."""
    return set(numbers_in(value)) in ({0}, {1}, {-1})


class Evidence:
    def __init__(self, judge: Judge, verdicts: Sequence[Verdict]) -> None:
        self._judge, self._verdicts = judge, verdicts
        self._numeric = [each for each in verdicts if list(numbers_in(each.reading.value))]
        self._restated: dict[str, bool] = {}
        self._doubts: dict[str, Fraction] = {}

    def restates(self, verdict: Verdict) -> bool:
        """Whether an answer repeats an earlier box or a given that its step rests on."""
        if verdict.step.id not in self._restated:
            self._restated[verdict.step.id] = self._is_numeric(verdict) and self._repeats(verdict)
        return self._restated[verdict.step.id]

    def _is_numeric(self, verdict: Verdict) -> bool:
        return any(each is verdict for each in self._numeric)

    def _repeats(self, verdict: Verdict) -> bool:
        step, value = verdict.step, verdict.reading.value
        rests_on = {each.id for each in upstream(self._judge.steps, [step])}
        if value in (each.reading.value for each in self._numeric if each.step.id in rests_on):
            return True
        givens = givens_of(step, self._judge.steps)
        if value not in givens:
            return False
        # A number that is worked out from a whole table often equals some entry of it.
        return isinstance(value, tuple) or len({each for each in givens if shape_of(each) == ()}) <= FEW_GIVENS

    def is_idle(self, verdict: Verdict) -> bool:
        """Whether an answer could have been written with no work."""
        value = verdict.reading.value
        if isinstance(value, frozenset):  # the first rows of the table
            return verdict.outcome != "right" and bool(value) and value == set(range(1, len(value) + 1))
        return is_constant(value) or self.restates(verdict)

    def is_lucky(self, verdict: Verdict, explained: set[str]) -> bool:
        """Whether what is right in a wrong answer is mere chance: it took no work, and nor did the other answers."""
        tried = sum(not kind_of(each.step).guessable for each in self._verdicts)
        return self.is_empty or (tried > 1 and self.is_idle(verdict) and not self.shows_work(explained))

    @cached_property
    def is_empty(self) -> bool:
        """Whether several numbers were given, and all could have been written with no work."""
        others = [each for each in self._verdicts if not self._is_numeric(each) and not kind_of(each.step).guessable]
        if any(each.outcome == "right" and each.reading.value for each in others):
            return False
        if not self._numeric or len(self._numeric) + sum(map(self.is_idle, others)) < 2:
            return False
        numbers = [number for each in self._numeric for number in numbers_in(each.reading.value)]
        return (len(numbers) > 2 and len(set(numbers)) == 1) or all(map(self.is_idle, self._numeric))

    def pays(self, verdict: Verdict, explained: set[str]) -> bool:
        """Whether an answer that follows from earlier ones earns credit. `explained` are parts with a named mistake.

        It does where the work shown outweighs the errors, or where little doubt is left: one error's worth, or half as
        much again beside some work. An answer that only restates another also needs some other answer to show work.
        """
        if self.is_empty:
            return False
        held = [each for each in self._verdicts if not kind_of(each.step).guessable]
        # An error in a part that was waived is not held against the rest.
        errors = [each for each in held if self._is_error(each, explained) and not each.step.waived]
        shown = sum(self._work_shown(each, explained) * each.step.points for each in held)
        if self.restates(verdict) and not shown and all(self._doubt(each) == 1 for each in errors):
            return False
        if len(errors) <= 1 or shown >= sum((1 - each.match.share) * each.step.points for each in errors):
            return True
        allowed = Fraction(3, 2) if self.shows_work(explained) else 1
        return all(doubt <= allowed for doubt in accumulate(map(self._doubt, errors)))  # tracing is slow, so stop early

    def shows_work(self, explained: set[str]) -> bool:
        """Whether some calculation was done on this variant's data, rightly or by a named mistake."""
        worked = (each for each in self._verdicts if each.outcome != "follows" and not kind_of(each.step).guessable)
        return any(self._work_shown(each, explained) == 1 for each in worked)

    def _is_error(self, verdict: Verdict, explained: set[str]) -> bool:
        is_wrong = verdict.outcome in ("wrong", "mistake") and not verdict.match.too_coarse
        return is_wrong and verdict.step.id not in explained

    def _work_shown(self, verdict: Verdict, explained: set[str]) -> Fraction:
        if self.is_idle(verdict):
            return Fraction(0)
        if verdict.outcome == "follows":
            return Fraction(verdict.uses_data)
        return verdict.match.share if self._is_error(verdict, explained) else Fraction(1)

    def _doubt(self, error: Verdict) -> Fraction:
        """Return 0 for an error that is surely a slip on this sheet's data, 1/2 if that may be chance, and else 1."""
        step, typed, steps = error.step, self._judge.typed, self._judge.steps
        if step.id not in self._doubts:
            self._doubts[step.id] = Fraction(1)
            is_long = significant_digits(error.reading.value) > 2  # a short number is some slip of almost anything
            ways = Slips(steps, typed, miscounts=is_long).of(step, upstream(steps, [step], typed))
            for right, slipped in () if self.is_idle(error) else ways:
                with suppress(Undefined):
                    self._doubts[step.id] = min(self._doubts[step.id], self._traced(error, right, slipped, is_long))
                if not self._doubts[step.id]:
                    break
        return self._doubts[step.id]

    def _traced(self, error: Verdict, right: Value, slipped: list[Value], is_long: bool) -> Fraction:
        step, value = error.step, error.reading.value
        common, closest = pieces_in_common(value, right), best_match(error.reading, [right], step)
        if closest.one_off or error.match.one_off:
            return Fraction(0)
        if isinstance(value, frozenset):  # two small sets of rows often overlap by chance
            return Fraction(1, 2) if common > (len(value) == len(right)) else Fraction(1)
        negated = map_numbers(lambda number: -number, right)
        has_wrong_sign = significant_digits(value) > 1 and best_match(error.reading, [negated], step).right
        if common > 1 or closest.share > Fraction(1, 2) or has_wrong_sign:
            return Fraction(0)
        slipped = [each for each in (*slipped, negated) if shape_of(each) == shape_of(right) and list(numbers_in(each))]
        if common or is_miscopied(value, right) or best_match(error.reading, slipped, step).right:
            return Fraction(not is_long, 2)
        return Fraction(1)
