"""What simulated students earn over a set of variants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import fmean

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.tree import tree_of
from autograder.core.formula.values import is_zero, map_numbers, numbers_in, shape_of, single
from autograder.core.kinds import kind_of
from autograder.core.marking.evidence import givens_of
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import slipped_answers
from autograder.core.problem.model import Problem, Step
from autograder.solver.dice import Dice

GUESSERS = 3
CONSTANTS = (Fraction(0), Fraction(1), Fraction(-1), Fraction(2), Fraction(1, 2))


@dataclass(frozen=True)
class Fairness:
    """Mean shares of the points, and the share of single slips that cost only their own step."""

    blank: float
    zeros: float
    constant: float  # the best of a few numbers, in every box
    givens: float  # a piece of the sheet's data in every box
    previous: float  # each box repeats the last one of its shape
    guesses: float  # a random option for each choice, and zeros elsewhere
    neighbour: float
    slips_contained: float


def fairness(problems: Sequence[Problem]) -> Fairness:
    neighbours = list(zip(problems, [*problems[1:], problems[0]], strict=True))
    constants = [fmean(_share(each, _filled(each, number)) for each in problems) for number in CONSTANTS]
    return Fairness(
        blank=fmean(_share(problem, {}) for problem in problems),
        zeros=constants[0],
        constant=max(constants),
        givens=max(fmean(_share(each, _givens(each, which)) for each in problems) for which in (0, -1)),
        previous=fmean(_share(problem, _repeated(problem, other)) for problem, other in neighbours),
        guesses=fmean(_share(problem, _guesses(problem, number)) for number in range(GUESSERS) for problem in problems),
        neighbour=fmean(_share(problem, _copied(problem, other)) for problem, other in neighbours),
        slips_contained=fmean(_is_contained(problem, part.id) for problem in problems for part in problem.parts),
    )


def _share(problem: Problem, answers: Mapping[str, str]) -> float:
    return float(mark_problem(problem, answers).score / problem.points) if problem.points else 0.0


def _shape(part: Step) -> tuple[int, ...] | None:
    """Return the shape of a part that is answered with numbers, and None for any other."""
    key = single(evaluate(part.key[0]))
    return shape_of(key) if list(numbers_in(key)) and not (kind_of(part).guessable or kind_of(part).by_hand) else None


def _filled(problem: Problem, number: Fraction) -> dict[str, str]:
    """Put one number in every box, and in every entry of a vector."""
    outlines = {part.id: evaluate(kind_of(part).outline(part)) for part in problem.parts}
    filled = {name: map_numbers(lambda _: number, each) if is_zero(each) else number for name, each in outlines.items()}
    return {name: plain(tree_of(value)) for name, value in filled.items()}


def _givens(problem: Problem, which: int) -> dict[str, str]:
    """Put in each box the first or the last piece of data of its shape that the part rests on."""
    steps, answers = {step.id: step for step in problem.steps}, {}
    for part in problem.parts:
        fitting = [each for each in givens_of(part, steps) if list(numbers_in(each)) and shape_of(each) == _shape(part)]
        answers[part.id] = plain(tree_of(fitting[which])) if fitting else ""
    return answers


def _repeated(problem: Problem, other: Problem) -> dict[str, str]:
    """Put a plausible value in the first box of each shape, and repeat it in the others."""
    first: dict[object, str] = {}
    copied = _copied(problem, other) if other is not problem else _givens(problem, 0)
    shapes = {part.id: shape for part in problem.parts if (shape := _shape(part)) is not None}
    repeated = {name: shape for name, shape in shapes.items() if list(shapes.values()).count(shape) > 1}
    return {name: first.setdefault(shape, copied.get(name, "")) for name, shape in repeated.items()}


def _guesses(problem: Problem, guesser: int) -> dict[str, str]:
    dice = Dice(guesser, repr(problem.data))
    picks = {part.id: dice.choice(part.spec["options"]) for part in problem.parts if "options" in part.spec}
    return _filled(problem, Fraction(0)) | picks


def _copied(problem: Problem, other: Problem) -> dict[str, str]:
    """Copy the other sheet's key, label by label."""
    key = key_answers(other)
    return {mine.id: key.get(theirs.id, "") for mine, theirs in zip(problem.parts, other.parts, strict=False)}


def _is_contained(problem: Problem, slip: str) -> bool:
    parts = mark_problem(problem, slipped_answers(problem, slip)).parts
    return all(part.status in ("correct", "follow_through", "manual") for part in parts if part.id != slip)
