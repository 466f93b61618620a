"""A regrade, and what it does to a frozen sheet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Any, Literal

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.tree import replaced
from autograder.core.formula.values import Undefined, numbers_in
from autograder.core.kinds import kind_of
from autograder.core.problem.model import Problem, Sheet, Step

Action = Literal["tolerance", "answer", "mistake", "formula", "convention", "full-marks", "drop"]
# By the regrade's number in the log and the problem's number: one variant's problem under another convention.
Solved = Mapping[tuple[int, int], Problem]


@dataclass(frozen=True)
class Regrade:
    action: Action
    parts: Sequence[str]  # labels, ids, globs of either, or problem numbers
    value: Any = None  # as in `Step.accepted`; for a convention, a table of them
    never_lower: bool = False
    variants: Sequence[str] = ()  # empty for all

    def steps(self, problem: Problem, variant: str) -> list[Step]:
        """The parts that it names and can change."""
        if self.variants and variant not in self.variants:
            return []
        named = (step for step in problem.parts if any(names(each, problem.number, step) for each in self.parts))
        return [step for step in named if self._fits(step, problem)]

    def _fits(self, step: Step, problem: Problem) -> bool:
        if self.action in ("full-marks", "drop"):
            return step.waived != "dropped"
        if kind_of(step).by_hand:
            return False
        if self.action == "mistake":
            return self.value in problem.feedback
        if self.action == "convention":
            return set(self.value) <= {*problem.conventions, *problem.unset_conventions}
        try:
            if self.action == "answer":
                kind_of(step).read(self.value, step)
            elif self.action == "formula":
                return kind_of(step).by_value and all(_is_like(self.value, key) for key in step.key)
        except (Unreadable, Undefined, TypeError):
            return False
        return True


def _is_like(formula: Any, key: Any) -> bool:
    """Whether the formula gives as many numbers as the key has."""
    return len(list(numbers_in(evaluate(replaced(formula, "key", key))))) == len(list(numbers_in(evaluate(key)))) > 0


def names(pattern: str, number: int, step: Step) -> bool:
    """Whether `pattern` is the part's label, its id with or without the problem's number, or that number."""
    ids = (f"{number}.{step.id}", step.id)
    if pattern in (*ids, str(number)) or fnmatchcase(step.label, pattern.lower()):
        return True
    return any(fnmatchcase(each, pattern) for each in ids)


def corrected(sheet: Sheet, regrades: Mapping[int, Regrade], solved: Solved) -> Sheet:
    """The sheet with the regrades written into it, oldest first."""
    if not regrades:
        return sheet
    problems = list(sheet.problems)
    for number, regrade in regrades.items():
        for index, problem in enumerate(problems):
            if ids := {step.id for step in regrade.steps(problem, sheet.variant)}:
                problems[index] = _regraded(problem, regrade, ids, solved.get((number, problem.number)))
    return replace(sheet, problems=tuple(problems))


def _regraded(problem: Problem, regrade: Regrade, ids: set[str], solved: Problem | None) -> Problem:
    before = [replace(problem, alternatives=()), *problem.alternatives]
    if regrade.action == "convention":
        assert solved is not None
        ways = [*before, _marked_like(solved, problem)]
    else:
        ways = [_changed(way, regrade, ids) for way in before] + (before if regrade.never_lower else [])
    return replace(ways[0], alternatives=tuple(way for way in ways[1:] if way.points == ways[0].points))


def _changed(problem: Problem, regrade: Regrade, ids: set[str]) -> Problem:
    steps = [_changed_step(step, regrade) if step.id in ids else step for step in problem.steps]
    left = sum((step.points for step in steps), Fraction(0))
    if left and left != problem.points:
        # Variants have different numbers of parts, so a problem keeps its points and everyone keeps one total.
        steps = [replace(step, points=step.points * problem.points / left) for step in steps]
    return replace(problem, steps=tuple(steps))


def _changed_step(step: Step, regrade: Regrade) -> Step:
    if regrade.action == "drop":
        return replace(step, waived="dropped", points=Fraction(0))
    if regrade.action == "full-marks":
        return replace(step, waived="full-marks")
    return replace(step, accepted=[*step.accepted, {regrade.action: regrade.value}])


def _marked_like(solved: Problem, issued: Problem) -> Problem:
    """The problem under another convention, with the labels, points and rules of the one that was issued."""
    return replace(
        solved,
        follow_through=issued.follow_through,
        repeated_mistake=issued.repeated_mistake,
        steps=tuple(_steps_like(solved, issued)),
    )


def _steps_like(solved: Problem, issued: Problem) -> Iterator[Step]:
    parts = {step.id: step for step in issued.parts}
    for step in solved.steps:
        old = parts.pop(step.id, None)
        if old is None:
            yield replace(step, label="", points=Fraction(0))
        elif "values" in old.spec:  # its options stand for numbers, so another key may be among them
            yield replace(old, formula=step.formula, key=step.key, exact=step.exact, mistakes=step.mistakes)
        elif (old.kind, old.spec.get("options")) != (step.kind, step.spec.get("options")):
            yield _fixed(old)
        else:
            spec = step.spec | {name: old.spec[name] for name in ("decimal", "finished") if name in old.spec}
            yield replace(old, formula=step.formula, key=step.key, exact=step.exact, mistakes=step.mistakes, spec=spec)
    yield from map(_fixed, parts.values())


def _fixed(step: Step) -> Step:
    """A part that the other convention does not have keeps its key."""
    return replace(step, formula=step.key[0], mistakes={})
