"""Judge a problem's answers one at a time, in the order of its steps."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tree import walk
from autograder.core.formula.values import Value
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import WRONG, Match, Reading
from autograder.core.marking.carry import Carry, Memory
from autograder.core.problem.model import Problem, Step, upstream


@dataclass(frozen=True)
class Verdict:
    """What one answer is judged to be. It `follows` from a wrong earlier answer, and may or may not be paid."""

    outcome: Literal["right", "follows", "mistake", "wrong"]
    step: Step
    reading: Reading
    match: Match = WRONG  # the closest that a wrong answer came
    mistake: str | None = None
    follows_from: tuple[str, ...] = ()  # labels
    uses_data: bool = False


def best_match(reading: Reading, targets: Iterable[Value], step: Step) -> Match:
    best = WRONG
    for target in targets:
        match = kind_of(step).compare(reading, target, step)
        if match.right:
            return match
        if match is not WRONG:
            best = max(best, match, key=lambda each: (each.share, each.too_coarse, bool(each.note)))
    return best


def _shape(value: Value) -> object:
    return [_shape(entry) for entry in value] if isinstance(value, tuple) else None


class Judge:
    def __init__(self, problem: Problem) -> None:
        self._steps = {step.id: step for step in problem.steps}
        self._right: dict[str, Value] = {}
        self._wrong: dict[str, Value] = {}
        self._memory = Memory(self._steps)
        self._unaided: dict[tuple[str, str], Carry] = {}

    def judge(self, step: Step, reading: Reading) -> Verdict:
        match = best_match(reading, map(evaluate, step.key), step)
        verdict = Verdict("right", step, reading) if match.right else self._explain(step, reading, match)
        if verdict.outcome == "right":
            self._right[step.id] = reading.value
        elif _shape(reading.value) == _shape(evaluate(step.key[0])):
            self._wrong[step.id] = reading.value
        return verdict

    def _match(self, step: Step, reading: Reading, starts: list[Mapping[str, Value]], mistake: str = "") -> Match:
        """The best match over several sets of typed values, with and without rounding the steps between."""
        return best_match(reading, self._reachable(step, starts, mistake), step)

    def _reachable(self, step: Step, starts: list[Mapping[str, Value]], mistake: str) -> Iterator[Value]:
        seen: list[Value] = []
        for typed in starts:
            # With every input typed there is no step between to round.
            for rounding in (False,) if all(name in typed for name in step.inputs) else (False, True):
                for value in self._carry(step, typed, rounding, mistake).values(step):
                    if value not in seen:
                        seen.append(value)
                        yield value

    def _carry(self, step: Step, typed: Mapping[str, Value], rounding: bool, mistake: str) -> Carry:
        if typed:
            return Carry(self._steps, typed, rounding, mistake, self._memory)
        # A way that uses nothing typed is the same for every part that rounds alike.
        way = repr(step.tolerance) if rounding else "", mistake
        if way not in self._unaided:
            self._unaided[way] = Carry(self._steps, {}, rounding, mistake, self._memory)
        return self._unaided[way]

    def _explain(self, step: Step, reading: Reading, closest: Match) -> Verdict:
        if step.inputs and self._match(step, reading, [self._right, {}]).right:
            return Verdict("right", step, reading)

        typed = {**self._right, **self._wrong}
        earlier = upstream(self._steps, [step], typed)
        # A right answer may have been written down while a wrong value was carried on with, and the reverse.
        slips = tuple(each.label for each in upstream(self._steps, [step]) if each.id in self._wrong)
        if slips:
            carried = self._match(step, reading, [typed, self._wrong])
            if carried.right:
                computed = [step, *(each for each in earlier if each.id not in typed)]
                uses_data = any(node[0] == "given" for each in computed for node in walk(each.formula))
                nearest = tuple(each.label for each in earlier if each.id in self._wrong)
                return Verdict("follows", step, reading, closest, follows_from=nearest or slips, uses_data=uses_data)
            if carried.too_coarse:
                closest = Match(closest.share, carried.note, too_coarse=True)

        unanswered = (each for each in reversed(earlier) if each.id not in typed)
        for mistake in dict.fromkeys(name for each in (step, *unanswered) for name in each.mistakes):
            starts: list[Mapping[str, Value]] = [typed, self._right] if slips else [typed]
            if self._match(step, reading, starts, mistake).right:
                note = closest.note if kind_of(step).shows_evidence else ""
                return Verdict("mistake", step, reading, Match(Fraction(closest.share), note), mistake)
        return Verdict("wrong", step, reading, closest)
