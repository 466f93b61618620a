"""Give an exam's problems and parts whole or half points, the same in every version."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from autograder.core.errors import StaffError
from autograder.core.problem.model import Problem, Sheet
from autograder.render.points import points_text, with_unit
from autograder.solver.points import HALF, apportion, least_points, next_half, with_round_points


def scored(sheets: Sequence[Sheet], total: Fraction | None = None) -> list[Sheet]:
    """The versions with round points. With a `total`, the problems' own points are only their weights."""
    by_problem = list(zip(*(sheet.problems for sheet in sheets), strict=True))
    points = [max(problem.points for problem in versions) for versions in by_problem]
    if total is None:
        totals = list(map(next_half, points))
    else:
        least = [max(least_points(problem.steps) for problem in versions) for versions in by_problem]
        totals = apportion(total, points, least=least) or apportion(total, points) or []
        if not totals:
            raise StaffError(
                f"--points {points_text(total)} cannot be divided among these problems in whole or half points. "
                f"Give a multiple of 0.5, and at least {points_text(HALF * len(points))}."
            )
    rounded = [_rounded(versions, each) for versions, each in zip(by_problem, totals, strict=True)]
    return [replace(sheet, problems=own) for sheet, own in zip(sheets, zip(*rounded, strict=True), strict=True)]


def scored_as(sheet: Sheet, points: Sequence[Fraction]) -> Sheet:
    """A further version, whose problems have the points that the others' have."""
    problems = (_rounded([problem], total)[0] for problem, total in zip(sheet.problems, points, strict=True))
    return replace(sheet, problems=tuple(problems))


def _rounded(versions: Sequence[Problem], total: Fraction) -> list[Problem]:
    """Where the versions ask the same written questions in another order, each question keeps its points."""
    order = {step.id: place for place, step in enumerate(versions[0].steps)}
    rounded = []
    for problem in versions:
        is_reordered = problem.roles.pool and {step.id for step in problem.steps} == order.keys()
        steps = sorted(problem.steps, key=lambda step: order[step.id]) if is_reordered else problem.steps
        by_id = {step.id: step for step in with_round_points(steps, total)}
        rounded.append(replace(problem, steps=tuple(by_id[step.id] for step in problem.steps)))
    return rounded


def too_few_points(sheet: Sheet) -> Iterator[str]:
    """Say where a part could not be given whole or half points."""
    for problem in sheet.problems:
        if untidy := [part for part in problem.parts if part.points % HALF]:
            is_in_tables = all(part.id in problem.cells for part in untidy)
            outcome = "the cells of a table share its points" if is_in_tables else "its parts share them by weight"
            points = with_unit(points_text(problem.points))
            yield (
                f"Problem {problem.number} has {len(problem.parts)} parts and {points}, "
                f"so {outcome}. With {points_text(least_points(problem.steps))} points or more, "
                "each part would have whole or half points."
            )
