"""A problem as both APIs ask it, with nothing of its key."""

from typing import Any

from autograder.core.problem.model import Problem
from autograder.render.blocks import html_blocks
from autograder.render.text import html
from autograder.render.views import show_problem

ROOM = 43  # a statement's width in ems


def asked_problem(problem: Problem, prefix: str = "") -> dict[str, Any]:
    """The problem as JSON. `prefix` goes before each part's id."""
    shown = show_problem(problem, solution=False)
    parts = [
        {
            "id": prefix + part.id,
            "label": part.label,
            "kind": part.kind,
            "prompt": part.prompt,
            "prompt_html": html.inline(part.prompt),
            "form": part.form,
            "options": [{"value": option.value, "text": option.text} for option in part.offered],
            "max_score": float(step.points),
        }
        for step, part in zip(problem.parts, shown.parts, strict=True)
    ]
    return {
        "title": shown.title,
        "statement_html": html_blocks(shown.statement, ROOM),
        "conventions": shown.conventions,
        "tolerance": shown.tolerance,
        "parts": parts,
    }
