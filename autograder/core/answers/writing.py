"""Write an answer file: blank for a student to fill in, or with answers."""

import textwrap
from collections.abc import Mapping

from autograder.core.answers.part_names import Names
from autograder.core.formula.text import one_line
from autograder.core.problem.model import Sheet

_INSTRUCTIONS = (
    "# Type each answer after its label, save this file as plain text, and hand it in.",
    "# Decimals, fractions and expressions all work: 0.375, 3/8, sqrt(2)/2. Write a vector as (1, -2).",
    "# Lines that start with # are ignored.",
)
_NONE: Mapping[str, str] = {}


def write_answers(
    sheet: Sheet, student: str | None, answers: Mapping[str, str] = _NONE, comments: Mapping[str, str] = _NONE
) -> str:
    """An answer file by label: blank where `answers` is empty. Both mappings are by the part's id in the assignment."""
    names = Names(sheet)
    lines = [] if student is None else [f"student: {one_line(student)}", f"variant: {sheet.variant}", ""]
    lines += [f"# {one_line(sheet.title)}"] if sheet.title else []
    lines += [] if answers else _INSTRUCTIONS
    for problem in sheet.problems:
        lines += ["", f"# Problem {problem.number}. {one_line(problem.title)}".rstrip()]
        for step in problem.parts:
            part = f"{problem.number}.{step.id}"
            name = step.label if names.find(step.label) == part else part  # another part's id may be this label
            answer = answers.get(part, "")
            if "\n" in answer:
                answer = "\n" + textwrap.indent(answer, "    ")
            lines += ["", f"# {one_line(comments.get(part) or step.id)}", f"{name}: {answer}"]
    return "\n".join(lines).lstrip("\n") + "\n"
