"""A problem's keys, and what the marker makes of some answers to it. Answers are by part id."""

from autograder.core.marking.key import solution_json
from autograder.core.marking.marker import mark_problem


def values_of(problem):
    return {part["id"]: part["value"] for part in solution_json(problem, 0)["parts"]}


def results(problem, answers):
    """The result of each part that was answered, in the sheet's order."""
    return {part.id: part for part in mark_problem(problem, answers).parts if part.id in answers}


def statuses(problem, answers):
    return [part.status for part in results(problem, answers).values()]


def verdicts(problem, answers):
    """Each answered part's named mistake, or else its status."""
    return {name: part.mistake or part.status for name, part in results(problem, answers).items()}


def statuses_and_mistakes(problem, answers):
    return [(part.status, part.mistake) for part in results(problem, answers).values()]
