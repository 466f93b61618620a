"""Carry values forward through a problem's steps, as a student would."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice, product

from autograder.formula.evaluate import evaluate
from autograder.formula.values import AnyOf, Gap, Undefined, Value, alternatives, map_numbers
from autograder.grading.tolerance import careful
from autograder.problem.model import Step, upstream

# Ties multiply along a chain of unanswered steps.
MOST_ALTERNATIVES = 64


def rounded(value: Value, step: Step) -> Value:
    return map_numbers(lambda number: careful(number, step.tolerance), value)


def single(value: Value) -> Value:
    """What a student carries on with, where any number in a gap would do."""
    return value.midpoint if isinstance(value, Gap) else value


class Carry:
    """One way through the steps: from the `typed` values, computing the steps that have none.

    With `rounding` those are rounded as they are computed, and with a `mistake` it is made wherever it can be.
    """

    def __init__(
        self, steps: Mapping[str, Step], typed: Mapping[str, Value], rounding: bool = False, mistake: str = ""
    ) -> None:
        self._steps, self._typed, self._rounding, self._mistake = steps, typed, rounding, mistake
        self._computed: dict[str, list[Value]] = {}

    def values(self, step: Step) -> list[Value]:
        """What the step can come to; nothing where the typed values leave it undefined."""
        for earlier in upstream(self._steps, [step], self._typed):
            if earlier.id not in self._typed and earlier.id not in self._computed:
                found = map(single, self._evaluate(earlier))
                # The part being marked sets the precision: its own tolerance is the one that the student sees.
                self._computed[earlier.id] = [rounded(each, step) if self._rounding else each for each in found]
        return self._evaluate(step)

    def _evaluate(self, step: Step) -> list[Value]:
        tree = step.mistakes.get(self._mistake, step.formula)
        choices = [[self._typed[name]] if name in self._typed else self._computed[name] for name in step.inputs]
        found = []
        for inputs in islice(product(*choices), MOST_ALTERNATIVES):
            try:
                found.append(evaluate(tree, dict(zip(step.inputs, inputs, strict=True))))
            except Undefined:
                continue
        return alternatives(AnyOf(tuple(found)))
