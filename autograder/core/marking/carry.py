"""Carry values forward through a problem's steps, as a student would."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tree import Tree, names_in
from autograder.core.formula.values import Undefined, Value, alternatives, map_numbers, single
from autograder.core.problem.model import Step, upstream
from autograder.core.problem.tolerance import careful

# Ties multiply along a chain of unanswered steps.
MOST_ALTERNATIVES = 64
MOST_WAYS = 256
# In place of a mistake's id. Once the student has broken a tie, only the first of a step's formulas follows from that.
_OWN_WAY = "*"


def rounded(value: Value, step: Step) -> Value:
    return map_numbers(lambda number: careful(number, step.tolerance), value)


class Memory:
    """What one problem's steps come to. The ways through it differ in few steps, so this halves the time to mark."""

    def __init__(self, steps: Mapping[str, Step]) -> None:
        self._steps = steps
        self.keys = cache(lambda name: [evaluate(key) for key in steps[name].key])
        self.inputs = cache(self._inputs)
        self.results = cache(self._results)

    def _inputs(self, name: str, mistake: str) -> list[str]:
        step = self._steps[name]
        return names_in(self._tree(name, mistake), "ref") if mistake or step.mistakes else step.inputs

    def _tree(self, name: str, mistake: str) -> Tree:
        step = self._steps[name]
        if mistake == _OWN_WAY and isinstance(step.formula, list) and step.formula[0] == "any_of":
            return step.formula[1]
        return step.mistakes.get(mistake, step.formula)

    def _results(self, name: str, mistake: str, inputs: tuple[Value, ...]) -> list[Value]:
        """List every valid value of a step's formula, or of a mistake's; none where it is undefined."""
        known = dict(zip(self.inputs(name, mistake), inputs, strict=True))
        # The key also holds what the other ways to break a tie give, which a step that follows a choice must not.
        may_be_key = not mistake and not self._steps[name].spec.get("chosen")
        if may_be_key and all(value == self.keys(each)[0] for each, value in known.items()):
            return self.keys(name)
        try:
            return alternatives(evaluate(self._tree(name, mistake), known))
        except Undefined:
            return []


class Carry:
    """One way through the steps: from the `typed` values, computing the steps that have none.

    With `rounding` those are rounded as they are computed, and each of `mistakes` is made wherever it can be.
    """

    def __init__(
        self,
        steps: Mapping[str, Step],
        typed: Mapping[str, Value],
        rounding: bool = False,
        mistakes: Sequence[str] = (),
        memory: Memory | None = None,
    ) -> None:
        self._steps, self._typed, self._rounding, self._mistakes = steps, typed, rounding, mistakes
        self._memory = memory or Memory(steps)
        self._computed: dict[str, list[Value]] = {}

    def values(self, step: Step) -> list[Value]:
        """List what the step can come to; nothing where the typed values leave it undefined."""
        if step is not self._steps[step.id]:  # a regrade's version of the step, which the memory does not know
            return Carry({**self._steps, step.id: step}, self._typed, self._rounding, self._mistakes).values(step)
        if step.spec.get("in_turn"):
            return list(dict.fromkeys(islice(self._in_turn(step, step.spec["chosen"]), MOST_WAYS)))
        return self._carried(step)

    def _in_turn(self, step: Step, choices: Sequence[str]) -> Iterator[Value]:
        """Make each choice that was not typed in each valid way, so that no result mixes two ways through the ties."""
        left = [name for name in choices if name not in self._typed]
        if not left:
            yield from self._carried(step)
            return
        for choice in self._carried(self._steps[left[0]]):
            way = Carry(self._steps, {**self._typed, left[0]: choice}, self._rounding, self._mistakes, self._memory)
            yield from way._in_turn(step, left[1:])

    def _carried(self, step: Step) -> list[Value]:
        for earlier in upstream(self._steps, [step], self._typed):
            if earlier.id not in self._typed and earlier.id not in self._computed:
                found = list(map(single, self._evaluate(earlier)))
                # The part being marked sets the precision: its own tolerance is the one that the student sees.
                self._computed[earlier.id] = [rounded(v, step) for v in found] if self._rounding else found
        return self._evaluate(step)

    def _evaluate(self, step: Step) -> list[Value]:
        mistake = next((name for name in self._mistakes if name in step.mistakes), "")
        if not mistake and any(name in self._typed for name in step.spec.get("chosen", ())):
            mistake = _OWN_WAY
        names = self._memory.inputs(step.id, mistake)
        choices = [[self._typed[name]] if name in self._typed else self._computed[name] for name in names]
        ways = islice(product(*choices), MOST_ALTERNATIVES)
        found = [value for inputs in ways for value in self._memory.results(step.id, mistake, inputs)]
        return list(dict.fromkeys(found)) if len(found) > 1 else found
