"""The answers of simulated students, who round every step and carry it forward."""

from autograder.core.formula.values import Value, single
from autograder.core.kinds import kind_of
from autograder.core.marking.carry import Carry, Memory, rounded
from autograder.core.problem.model import Problem


def careful_answers(problem: Problem) -> dict[str, str]:
    return _work_through(problem)


def mistaken_answers(problem: Problem, mistake: str) -> dict[str, str]:
    """The answers of a student who makes one named mistake wherever it can be made."""
    return _work_through(problem, mistake=mistake)


def slipped_answers(problem: Problem, part: str) -> dict[str, str]:
    """The answers of a student who gets one part wrong, and carries on correctly from there."""
    return _work_through(problem, slip=part)


def _work_through(problem: Problem, mistake: str = "", slip: str = "") -> dict[str, str]:
    steps = {step.id: step for step in problem.steps}
    carried: dict[str, Value] = {}
    answers, memory = {}, Memory(steps)
    for step in problem.parts:
        if kind_of(step).by_hand:
            continue
        values = Carry(steps, carried, rounding=True, mistakes=[mistake], memory=memory).values(step)
        if not values:
            continue
        value = rounded(single(values[0]), step)
        if step.id == slip:
            value = kind_of(step).slip(value, step)
        carried[step.id] = value
        answers[step.id] = kind_of(step).write(value, step)
    return answers
