from tests.marks import results


def marked(problem, **answers):
    """The result of each part that was answered. An underscore in a name stands for a dot."""
    return results(problem, {name.replace("_", "."): text for name, text in answers.items()})


def statuses(problem, **answers):
    return [part.status for part in marked(problem, **answers).values()]
