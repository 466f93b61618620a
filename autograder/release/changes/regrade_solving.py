"""Solve an issued problem's own data again, under another convention."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autograder.bank.plugins import faults_of, own_family
from autograder.bank.source import source_of
from autograder.bank.validation import located
from autograder.core.errors import StaffError
from autograder.core.problem.model import Problem
from autograder.release.manifest import Folders
from autograder.solver.work import Work


def solve_again(problem: Problem, conventions: Mapping[str, Any], folders: Folders, variant: str) -> Problem:
    place = f"problem {problem.number} of variant {variant}"
    asked = [step.id for step in problem.parts]
    table = {"family": problem.family, "data": problem.data, "conventions": {**problem.conventions, **conventions}}
    table["symbols"] = problem.symbols  # they name the variables that students typed
    with located(place):
        course = [folders.private, folders.root.resolve().parent] if problem.own_family else None
        if course and not own_family(problem.family, course):
            raise StaffError(
                f"the course's own family {problem.family!r} was not found. Put its file in {course[1] / 'families'}."
            )
        source = source_of(table, place, course)
        recipe, work = source.recipe, Work(asked)
        with faults_of(recipe.family):
            recipe.family.solve(recipe.data, recipe.conventions, work)
    # Another convention may have other steps: a perceptron may converge sooner.
    settings = recipe.settings.model_copy(update={"ask": [name for name in asked if name in work.askable]})
    solved = replace(source, recipe=replace(recipe, settings=settings, rules=problem.rules)).issue()
    return replace(solved, number=problem.number, statement=(), explanation=(), data={})
