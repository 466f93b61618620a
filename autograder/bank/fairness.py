"""What simulated students earn over a set of variants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.values import is_zero
from autograder.core.kinds import kind_of
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import slipped_answers
from autograder.core.problem.model import Problem
from autograder.solver.dice import Dice

GUESSERS = 3


@dataclass(frozen=True)
class Fairness:
    """Mean shares of the points, and the share of single slips that cost only their own step."""

    blank: float
    zeros: float
    guesses: float  # a random option for each choice, and zeros elsewhere
    neighbour: float
    slips_contained: float


def fairness(problems: Sequence[Problem]) -> Fairness:
    neighbours = zip(problems, [*problems[1:], problems[0]], strict=True)
    return Fairness(
        blank=fmean(_share(problem, {}) for problem in problems),
        zeros=fmean(_share(problem, _zeros(problem)) for problem in problems),
        guesses=fmean(_share(problem, _guesses(problem, number)) for number in range(GUESSERS) for problem in problems),
        neighbour=fmean(_share(problem, _copied(problem, other)) for problem, other in neighbours),
        slips_contained=fmean(_is_contained(problem, part.id) for problem in problems for part in problem.parts),
    )


def _share(problem: Problem, answers: Mapping[str, str]) -> float:
    return float(mark_problem(problem, answers).score / problem.points) if problem.points else 0.0


def _zeros(problem: Problem) -> dict[str, str]:
    """A zero of the right shape in every box."""
    outlines = {part.id: kind_of(part).outline(part) for part in problem.parts}
    return {name: plain(outline) if is_zero(evaluate(outline)) else "0" for name, outline in outlines.items()}


def _guesses(problem: Problem, guesser: int) -> dict[str, str]:
    dice = Dice(guesser, repr(problem.data))
    picks = {part.id: dice.choice(part.spec["options"]) for part in problem.parts if "options" in part.spec}
    return _zeros(problem) | picks


def _copied(problem: Problem, other: Problem) -> dict[str, str]:
    """The other sheet's key, copied label by label."""
    key = key_answers(other)
    return {mine.id: key.get(theirs.id, "") for mine, theirs in zip(problem.parts, other.parts, strict=False)}


def _is_contained(problem: Problem, slip: str) -> bool:
    parts = mark_problem(problem, slipped_answers(problem, slip)).parts
    return all(part.status in ("correct", "follow_through", "manual") for part in parts if part.id != slip)
