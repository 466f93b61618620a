from autograder.core.marking.key import solution_json
from autograder.core.marking.marker import mark_problem


def values(problem):
    return {part["id"]: part["value"] for part in solution_json(problem, 0)["parts"]}


def marked(problem, **answers):
    """The result of each part that was answered. An underscore in a name stands for a dot."""
    answers = {name.replace("_", "."): text for name, text in answers.items()}
    return {part.id: part for part in mark_problem(problem, answers).parts if part.id in answers}


def statuses(problem, **answers):
    return [part.status for part in marked(problem, **answers).values()]
