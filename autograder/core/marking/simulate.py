"""The answers of simulated students, who round every step and carry it forward."""

from __future__ import annotations

from fractions import Fraction

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tree import Symbolic, symbolic
from autograder.core.formula.values import Value, single
from autograder.core.kinds import KINDS
from autograder.core.kinds.trees import with_a_wrong_leaf
from autograder.core.marking.carry import Carry, rounded
from autograder.core.problem.model import Problem, Step


def careful_answers(problem: Problem) -> dict[str, str]:
    return _work_through(problem)


def mistaken_answers(problem: Problem, mistake: str) -> dict[str, str]:
    """A student who makes one named mistake wherever it can be made."""
    return _work_through(problem, mistake=mistake)


def slipped_answers(problem: Problem, part: str) -> dict[str, str]:
    """A student who gets one part wrong, and carries on correctly from there."""
    return _work_through(problem, slip=part)


def _work_through(problem: Problem, mistake: str = "", slip: str = "") -> dict[str, str]:
    steps = {step.id: step for step in problem.steps}
    carried: dict[str, Value] = {}
    answers = {}
    for step in problem.parts:
        if step.kind == "manual":
            continue
        values = Carry(steps, carried, rounding=True, mistake=mistake).values(step)
        if not values:
            continue
        value = rounded(single(values[0]), step)
        if step.id == slip:
            value = _slipped(value, step)
        carried[step.id] = value
        answers[step.id] = KINDS[step.kind].write(value, step)
    return answers


def _slipped(value: Value, step: Step) -> Value:
    if step.kind == "choice":
        right = [evaluate(key) for key in step.key]
        return next((option for option in step.spec["options"] if option not in right), value)
    if step.kind in ("matching", "order"):
        return (*value[1:], value[0])
    if step.kind in ("set", "selection", "support"):
        return (
            value - {min(value)}
            if len(value) > 1
            else value | set(step.spec.get("options", [Fraction(1), Fraction(2)]))
        )
    if step.kind == "tree":
        return with_a_wrong_leaf(value, step)
    if step.kind == "line":
        return symbolic("equation", Symbolic(value.tree[1]) + 1, Symbolic(value.tree[2]))
    if step.kind == "expression":
        return symbolic("add", value, 1)
    if isinstance(value, tuple):
        return (_slipped(value[0], step), *value[1:])
    if isinstance(value, (Fraction, float)):
        return value + (Fraction(1, 10) if value != int(value) and -2 < value < 2 else 1)
    return value
