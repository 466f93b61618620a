"""Write a `custom` problem in a line, and mark answers to it."""

from autograder.bank.source import source_of
from autograder.core.marking.marker import mark_problem


def custom(*parts, top=None, **data):
    parts = [{"id": f"part{index}", "prompt": "Answer.", **part} for index, part in enumerate(parts or [{"answer": 1}])]
    return source_of({"family": "custom", **(top or {}), "data": {**data, "parts": parts}}, "mine.toml")


def marked(problem, **answers):
    return {part.id: part for part in mark_problem(problem, answers).parts}
