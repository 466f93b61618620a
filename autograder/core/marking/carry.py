"""Carry values forward through a problem's steps, as a student would."""

from collections.abc import Iterator, Mapping, Sequence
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
        self._own_way_inputs: dict[str, list[str]] = {}
        self._unanswered: dict[tuple[tuple[str, ...], ...], list[Step]] = {}
        self._by_value: dict[tuple[str, str, tuple[Value, ...]], list[list[Value]]] = {}
        # Hashing fractions is slow, so these go by `id`. Each entry holds its inputs, so that no id is used again.
        self._by_identity: dict[tuple[object, ...], tuple[object, list[Value]]] = {}
        self._rounded: dict[tuple[int, str], tuple[Value, Value]] = {}

    def unanswered(self, step: Step, typed: Mapping[str, Value]) -> list[Step]:
        """List the steps that have to be computed to get from the typed values to this one, in order."""
        key = tuple(step.inputs), tuple(typed)
        if key not in self._unanswered:
            self._unanswered[key] = [each for each in upstream(self._steps, [step], typed) if each.id not in typed]
        return self._unanswered[key]

    def inputs(self, name: str, mistake: str) -> list[str]:
        if mistake != _OWN_WAY:
            return self._steps[name].inputs_by_mistake[mistake]
        if name not in self._own_way_inputs:
            self._own_way_inputs[name] = names_in(self._tree(name, mistake), "ref")
        return self._own_way_inputs[name]

    def results(self, name: str, mistake: str, inputs: tuple[Value, ...]) -> list[Value]:
        """List every valid value of a step's formula, or of a mistake's; none where it is undefined."""
        key = (name, mistake, *map(id, inputs))
        if key not in self._by_identity:
            known = self._by_value.setdefault((name, mistake, inputs), [])  # which hashes the inputs only once
            if not known:
                known.append(self._computed(name, mistake, inputs))
            self._by_identity[key] = inputs, known[0]
        return self._by_identity[key][1]

    def rounded(self, value: Value, step: Step) -> Value:
        key = id(value), repr(step.tolerance)
        if key not in self._rounded:
            self._rounded[key] = value, rounded(value, step)
        return self._rounded[key][1]

    def _tree(self, name: str, mistake: str) -> Tree:
        step = self._steps[name]
        if mistake == _OWN_WAY and isinstance(step.formula, list) and step.formula[0] == "any_of":
            return step.formula[1]
        return step.mistakes.get(mistake, step.formula)

    def _computed(self, name: str, mistake: str, inputs: tuple[Value, ...]) -> list[Value]:
        known = dict(zip(self.inputs(name, mistake), inputs, strict=True))
        # The key also holds what the other ways to break a tie give, which a step that follows a choice must not.
        may_be_key = not mistake and not self._steps[name].spec.get("chosen")
        if may_be_key and all(value == self._steps[each].key_values[0] for each, value in known.items()):
            return self._steps[name].key_values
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
        for earlier in self._memory.unanswered(step, self._typed):
            if earlier.id not in self._computed:
                found = list(map(single, self._evaluate(earlier)))
                # The part being marked sets the precision: its own tolerance is the one that the student sees.
                self._computed[earlier.id] = [self._memory.rounded(v, step) for v in found] if self._rounding else found
        return self._evaluate(step)

    def _evaluate(self, step: Step) -> list[Value]:
        typed, memory, mistake = self._typed, self._memory, self._mistake_in(step)
        choices = [[typed[name]] if name in typed else self._computed[name] for name in memory.inputs(step.id, mistake)]
        found: list[Value] = []
        for inputs in islice(product(*choices), MOST_ALTERNATIVES):
            found += memory.results(step.id, mistake, inputs)
        return list(dict.fromkeys(found)) if len(found) > 1 else found

    def _mistake_in(self, step: Step) -> str:
        for name in self._mistakes:
            if name in step.mistakes:
                return name
        return _OWN_WAY if "chosen" in step.spec and any(name in self._typed for name in step.spec["chosen"]) else ""
