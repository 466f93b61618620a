"""The answer file that a student fills in."""

from autograder.core.answers.writing import write_answers
from autograder.core.kinds import kind_of
from autograder.core.problem.model import Sheet, Step
from autograder.render.text.plain import plain_text


def blank_answers(sheet: Sheet, student: str | None) -> str:
    """An answer file with no answers. Above each label is its question, and how to write the answer."""
    return write_answers(sheet, student, {}, {name: _reminder(step) for name, step in sheet.parts()})


def _reminder(step: Step) -> str:
    question, form = plain_text(step.prompt), kind_of(step).hint(step)
    return f"{question} ({form})" if form else question
