"""Weigh how much work a problem's answers show, which decides whether its follow-through is paid.

A copied or made-up sheet can be as self-consistent as an honest one. What sets the honest one apart is that its
answers, right or wrong, come from this variant's own data.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import islice

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tree import walk
from autograder.core.formula.values import Undefined, Value, map_numbers, numbers_in, shape_of
from autograder.core.kinds import kind_of
from autograder.core.marking.judge import Judge, Verdict, best_match
from autograder.core.marking.slips import Slips, is_miscopied, significant_digits
from autograder.core.problem.model import Step, upstream


def givens_of(step: Step, steps: Mapping[str, Step]) -> Iterator[Value]:
    """Yield the sheet's own data that a step rests on, from the earliest step to this one."""
    for each in (*upstream(steps, [step]), step):
        for node in walk(each.formula):
            if node[0] == "given":
                with suppress(Undefined, KeyError):  # it is derived from an earlier step
                    yield evaluate(node)


def is_constant(value: Value) -> bool:
    """Whether an answer is 0, 1 or -1, or an array filled with one of them."""
    return set(numbers_in(value)) in ({0}, {1}, {-1})


class Evidence:
    def __init__(self, judge: Judge, verdicts: Sequence[Verdict]) -> None:
        self._judge, self._verdicts = judge, verdicts
        self._numeric = [each for each in verdicts if list(numbers_in(each.reading.value))]
        self._restated: dict[str, bool] = {}
        self._traced: dict[str, bool] = {}

    def restates(self, verdict: Verdict) -> bool:
        """Whether an answer repeats an earlier box or a given that its step rests on."""
        step, value = verdict.step, verdict.reading.value
        if step.id not in self._restated:
            rests_on = {each.id for each in upstream(self._judge.steps, [step])}
            before = (each.reading.value for each in self._numeric if each.step.id in rests_on)
            self._restated[step.id] = verdict in self._numeric and (
                value in before or value in givens_of(step, self._judge.steps)
            )
        return self._restated[step.id]

    def is_idle(self, verdict: Verdict) -> bool:
        """Whether an answer could have been written with no work."""
        return is_constant(verdict.reading.value) or self.restates(verdict)

    @cached_property
    def is_empty(self) -> bool:
        """Whether several numbers were given, and all could have been written with no work."""
        others = (each for each in self._verdicts if each not in self._numeric and not kind_of(each.step).guessable)
        if len(self._numeric) < 2 or any(each.outcome == "right" and each.reading.value for each in others):
            return False
        numbers = [number for each in self._numeric for number in numbers_in(each.reading.value)]
        return (len(numbers) > 2 and len(set(numbers)) == 1) or all(map(self.is_idle, self._numeric))

    def pays(self, verdict: Verdict, explained: set[str]) -> bool:
        """Whether an answer that follows from earlier ones earns credit. `explained` are parts with a named mistake.

        It does where the work shown outweighs the errors, or where all errors but one are slips on this sheet's data.
        An answer that only restates another also needs some other answer to show work.
        """
        if self.is_empty:
            return False
        held = [each for each in self._verdicts if not kind_of(each.step).guessable]
        # An error in a part that was waived is not held against the rest.
        errors = [each for each in held if self._is_error(each, explained) and not each.step.waived]
        shown = sum(self._work_shown(each, explained) * each.step.points for each in held)
        if self.restates(verdict) and not shown and not any(map(self._is_traced, errors)):
            return False
        if len(errors) <= 1 or shown >= sum((1 - each.match.share) * each.step.points for each in errors):
            return True
        untraced = (each for each in errors if not self._is_traced(each))
        return len(list(islice(untraced, 2))) <= 1  # tracing is slow, so it stops at the second

    def _is_error(self, verdict: Verdict, explained: set[str]) -> bool:
        is_wrong = verdict.outcome in ("wrong", "mistake") and not verdict.match.too_coarse
        return is_wrong and verdict.step.id not in explained

    def _work_shown(self, verdict: Verdict, explained: set[str]) -> Fraction:
        if self.is_idle(verdict):
            return Fraction(0)
        if verdict.outcome == "follows":
            return Fraction(verdict.uses_data)
        return verdict.match.share if self._is_error(verdict, explained) else Fraction(1)

    def _is_traced(self, verdict: Verdict) -> bool:
        """Whether one slip in the working, or in copying the result, gives this wrong answer."""
        step, value = verdict.step, verdict.reading.value
        if step.id not in self._traced:
            self._traced[step.id] = False
            if verdict in self._numeric and not self.is_idle(verdict):
                typed, steps = self._judge.typed, self._judge.steps
                # A small whole number is some miscount of almost anything.
                slips = Slips(steps, typed, miscounts=significant_digits(value) > 2)
                with suppress(Undefined):
                    right, slipped = slips.of(step, upstream(steps, [step], typed))
                    slipped = [each for each in slipped if shape_of(each) == shape_of(right) and list(numbers_in(each))]
                    slipped.append(map_numbers(lambda number: -number, right))
                    self._traced[step.id] = (
                        is_miscopied(value, right) or best_match(verdict.reading, slipped, step).right
                    )
        return self._traced[step.id]
