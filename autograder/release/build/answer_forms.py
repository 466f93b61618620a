"""The answer file that a student fills in."""

from __future__ import annotations

from autograder.core.answers.writing import write_answers
from autograder.core.kinds import KINDS
from autograder.core.problem.model import Sheet, Step
from autograder.render.plain import plain_text


def blank_answers(sheet: Sheet, student: str | None) -> str:
    """Above each label is its question, and how to write the answer."""
    return write_answers(sheet, student, {}, {name: _reminder(step) for name, step in sheet.parts()})


def _reminder(step: Step) -> str:
    question = plain_text(step.prompt)
    return f"{question} ({KINDS[step.kind].hint(step)})" if step.kind in KINDS else question
