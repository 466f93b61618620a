"""Carry values forward through a problem's steps, as a student would."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import islice, product

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tree import Tree, names_in
from autograder.core.formula.values import Undefined, Value, alternatives, map_numbers, single
from autograder.core.problem.model import Step, upstream
from autograder.core.problem.tolerance import careful

# Ties multiply along a chain of unanswered steps.
MOST_ALTERNATIVES = 64


def rounded(value: Value, step: Step) -> Value:
    return map_numbers(lambda number: careful(number, step.tolerance), value)


class Memory:
    """What has been computed for one problem. The ways through it differ in few steps, so most work is shared.

    Equal values are kept as one object, so that a lookup goes by identity and hashes no fractions.
    """

    def __init__(self) -> None:
        self._values: dict[object, Value] = {}
        self._inputs: dict[int, tuple[Tree, list[str]]] = {}
        self._results: dict[tuple[int, ...], tuple[Sequence[Value], list[Value]]] = {}
        self._keys: dict[int, tuple[list[Tree], list[Value]]] = {}
        self._rounded: dict[tuple[int, str], tuple[Value, Value]] = {}

    def kept(self, value: Value) -> Value:
        if type(value) is Fraction:
            return self._values.setdefault(value.as_integer_ratio(), value)
        return self._values.setdefault((type(value), value), value) if isinstance(value, tuple) else value

    def inputs(self, tree: Tree) -> list[str]:
        if id(tree) not in self._inputs:
            self._inputs[id(tree)] = tree, names_in(tree, "ref")
        return self._inputs[id(tree)][1]

    def results(self, tree: Tree, inputs: Sequence[Value]) -> list[Value]:
        """Every valid value of the tree; none where it is undefined."""
        question = (id(tree), *map(id, inputs))
        if question not in self._results:
            names = self.inputs(tree)
            try:
                found = alternatives(evaluate(tree, dict(zip(names, inputs, strict=True))))
            except Undefined:
                found = []
            self._results[question] = inputs, list(map(self.kept, found))
        return self._results[question][1]

    def keys(self, step: Step) -> list[Value]:
        if id(step.key) not in self._keys:
            self._keys[id(step.key)] = step.key, [self.kept(evaluate(key)) for key in step.key]
        return self._keys[id(step.key)][1]

    def rounded(self, value: Value, step: Step) -> Value:
        question = id(value), repr(step.tolerance)
        if question not in self._rounded:
            self._rounded[question] = value, self.kept(rounded(value, step))
        return self._rounded[question][1]


class Carry:
    """One way through the steps: from the `typed` values, computing the steps that have none.

    With `rounding` those are rounded as they are computed, and with a `mistake` it is made wherever it can be.
    """

    def __init__(
        self,
        steps: Mapping[str, Step],
        typed: Mapping[str, Value],
        rounding: bool = False,
        mistake: str = "",
        memory: Memory | None = None,
    ) -> None:
        self._steps, self._typed, self._rounding, self._mistake = steps, typed, rounding, mistake
        self._memory = memory or Memory()
        self._computed: dict[str, list[Value]] = {}

    def values(self, step: Step) -> list[Value]:
        """What the step can come to; nothing where the typed values leave it undefined."""
        for earlier in upstream(self._steps, [step], self._typed):
            if earlier.id not in self._typed and earlier.id not in self._computed:
                found = list(map(single, self._evaluate(earlier)))
                # The part being marked sets the precision: its own tolerance is the one that the student sees.
                self._computed[earlier.id] = [self._memory.rounded(v, step) for v in found] if self._rounding else found
        return self._evaluate(step)

    def _evaluate(self, step: Step) -> list[Value]:
        tree, typed = step.mistakes.get(self._mistake, step.formula), self._typed
        names = self._memory.inputs(tree)
        choices = [[typed[name]] if name in typed else self._computed[name] for name in names]
        if tree is step.formula and all(map(self._is_the_key, names, choices)):
            return self._memory.keys(step)
        ways = islice(product(*choices), MOST_ALTERNATIVES)
        found: list[Value] = []
        for inputs in ways:
            found += self._memory.results(tree, inputs)
        return list(dict.fromkeys(found)) if len(found) > 1 else found

    def _is_the_key(self, name: str, values: list[Value]) -> bool:
        """A step whose inputs all have the key's values has its own key, with no need to compute it."""
        return len(values) == 1 and values[0] is self._memory.keys(self._steps[name])[0]
