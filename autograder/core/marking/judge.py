"""Judge a problem's answers one at a time, in the order of its steps."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from autograder.core.formula.tree import nodes_named
from autograder.core.formula.values import Value
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import RIGHT, WRONG, Match, Reading
from autograder.core.marking.carry import Carry, Memory
from autograder.core.problem.model import Problem, Step, upstream

OTHER_CHOICE = Match(Fraction(0), "This does not agree with how you broke the tie in an earlier part.")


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
    best, kind = WRONG, kind_of(step)
    for target in targets:
        match = kind.compare(reading, target, step)
        if match is RIGHT or match.right:
            return match
        if match is not WRONG and _closeness(match) > _closeness(best):
            best = match
    return best


def _closeness(match: Match) -> tuple[Fraction, bool, bool]:
    return match.share, match.too_coarse, bool(match.note)


def _shape(value: Value) -> object:
    return [_shape(entry) for entry in value] if isinstance(value, tuple) else None


class Judge:
    def __init__(self, problem: Problem) -> None:
        self.steps = {step.id: step for step in problem.steps}
        self._right: dict[str, Value] = {}
        self._wrong: dict[str, Value] = {}
        self._memory = Memory(self.steps)
        self._unaided: dict[tuple[str, tuple[str, ...]], Carry] = {}

    def judge(self, step: Step, reading: Reading) -> Verdict:
        match = best_match(reading, step.key_values, step)
        if match.right and (chosen := self._chosen(step)):
            agrees = self._match(step, reading, [chosen, self._right, self.typed]).right
            match = match if agrees else OTHER_CHOICE
        verdict = Verdict("right", step, reading) if match.right else self._explain(step, reading, match)
        if verdict.outcome == "right":
            self._right[step.id] = reading.value
        elif _shape(reading.value) == _shape(step.key_values[0]):
            self._wrong[step.id] = reading.value
        return verdict

    def _chosen(self, step: Step) -> dict[str, Value]:
        """Return the student's own tie-breaks that a step must agree with. Its family lists them in `chosen`."""
        names = step.spec.get("chosen", ()) if step.rules >= 2 else ()
        return {name: self._right[name] for name in names if name in self._right}

    @property
    def typed(self) -> dict[str, Value]:
        """The student's own value for each part judged so far, where it can be carried on with."""
        return {**self._right, **self._wrong}

    def possible_mistakes(self, step: Step) -> list[str]:
        """List the named mistakes of a step, and of the unanswered steps that it rests on, nearest first."""
        unanswered = reversed(self._memory.unanswered(step, self.typed))
        return list(dict.fromkeys(name for each in (step, *unanswered) for name in each.mistakes))

    def fits(self, verdict: Verdict, mistakes: tuple[str, ...], *, from_key: bool = False) -> bool:
        """Whether these mistakes give an answer, from the student's earlier answers or `from_key` values too."""
        starts: list[Mapping[str, Value]] = [self.typed, self._right] if from_key and self._wrong else [self.typed]
        return self._match(verdict.step, verdict.reading, starts, *mistakes).right

    def _match(self, step: Step, reading: Reading, starts: list[Mapping[str, Value]], *mistakes: str) -> Match:
        """The best match over several sets of typed values, with and without rounding the steps between."""
        return best_match(reading, self._reachable(step, starts, mistakes), step)

    def _reachable(self, step: Step, starts: list[Mapping[str, Value]], mistakes: tuple[str, ...]) -> Iterator[Value]:
        seen: list[Value] = []
        for typed in starts:
            # With every input typed there is no step between to round.
            for rounding in (False,) if all(name in typed for name in step.inputs) else (False, True):
                for value in self._carry(step, typed, rounding, mistakes).values(step):
                    if value not in seen:
                        seen.append(value)
                        yield value

    def _carry(self, step: Step, typed: Mapping[str, Value], rounding: bool, mistakes: tuple[str, ...]) -> Carry:
        if typed:
            return Carry(self.steps, typed, rounding, mistakes, self._memory)
        # A way that uses nothing typed is the same for every part that rounds alike.
        way = repr(step.tolerance) if rounding else "", mistakes
        if way not in self._unaided:
            self._unaided[way] = Carry(self.steps, {}, rounding, mistakes, self._memory)
        return self._unaided[way]

    def _explain(self, step: Step, reading: Reading, closest: Match) -> Verdict:
        if step.inputs and self._match(step, reading, [self._right, self._chosen(step)]).right:
            return Verdict("right", step, reading)

        typed = self.typed
        earlier = upstream(self.steps, [step], typed)
        # A right answer may have been written down while a wrong value was carried on with, and the reverse.
        slips = tuple(each.label for each in upstream(self.steps, [step]) if each.id in self._wrong)
        if slips:
            carried = self._match(step, reading, [typed, self._wrong])
            if carried.right:
                computed = [step, *(each for each in earlier if each.id not in typed)]
                uses_data = any(nodes_named(each.formula, "given") for each in computed)
                nearest = tuple(each.label for each in earlier if each.id in self._wrong)
                return Verdict("follows", step, reading, closest, follows_from=nearest or slips, uses_data=uses_data)
            if carried.too_coarse:
                closest = Match(closest.share, carried.note, too_coarse=True)

        for mistake in self.possible_mistakes(step):
            starts: list[Mapping[str, Value]] = [typed, self._right] if slips else [typed]
            if self._match(step, reading, starts, mistake).right:
                return Verdict("mistake", step, reading, closest, mistake)
        return Verdict("wrong", step, reading, closest)
