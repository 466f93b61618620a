"""Measure how much work a problem is, whatever its family, so that an exam's versions can be matched."""

from typing import Any, NamedTuple

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations import effort
from autograder.core.formula.values import Value
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure
from autograder.core.problem.model import Problem


class Workload(NamedTuple):
    """What parallel versions have in common, the most important first."""

    points: tuple[object, ...]
    sizes: tuple[object, ...]  # of the data, and of the tables and figures that show it
    kinds: tuple[str, ...]
    steps: int  # the working that is not asked is work too
    updates: int  # steps that change something, unlike a visit on which the weights stay as they are
    tallies: tuple[Value, ...]  # the keys of the steps that declare `measures_work`, such as a count of updates
    answers: tuple[int, ...]  # how many entries, members or nodes each has
    rows: int  # of the tables in the worked solution, which show working that no step does

    @staticmethod
    def of(problem: Problem) -> "Workload":
        keys = {step.id: evaluate(step.key[0]) for step in problem.steps}
        data = [_lengths(value) for name, value in problem.data.items() if name != problem.roles.pool]
        tables = [(len(block.header), len(block.rows)) for block in problem.statement if isinstance(block, Table)]
        figures = [len(block.panels) for block in problem.statement if isinstance(block, Figure)]
        # Only a vector is telling: two numbers are often equal by chance.
        arrays = [step for step in problem.steps if isinstance(keys[step.id], tuple) and step.inputs]
        solved = [*problem.explanation, *(block for step in problem.steps for block in step.blocks)]
        return Workload(
            points=tuple(part.points for part in problem.parts),
            sizes=(*data, *tables, *figures),
            kinds=tuple(part.kind for part in problem.parts),
            steps=len(problem.steps),
            updates=sum(all(keys[step.id] != keys[name] for name in step.inputs) for step in arrays),
            tallies=tuple(keys[step.id] for step in problem.steps if step.spec.get("measures_work")),
            answers=tuple(sorted(_size(keys[part.id]) for part in problem.parts)),
            rows=sum(len(block.rows) for block in solved if isinstance(block, Table)),
        )


# What to call a difference in each field of a workload.
DIFFERENCES = (
    "the parts asked",
    "the size of the data",
    "the kinds of answer",
    "the number of steps",
    "the number of updates",
    "the number of updates in all",
    "the size of the answers",
    "the length of the working",
)


def calculations(problem: Problem) -> int:
    return sum(effort(step.formula) for step in problem.steps)


def _lengths(value: Any) -> tuple[int, ...]:
    return (len(value), *_lengths(value[0])) if isinstance(value, list) and value else ()


def _size(value: Value) -> int:
    return 1 + sum(map(_size, value)) if isinstance(value, (tuple, frozenset)) else 1
