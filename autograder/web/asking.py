"""A problem as both APIs ask it, with nothing of its key."""

from __future__ import annotations

from typing import Any

from autograder.core.kinds import KINDS
from autograder.core.kinds.choices import options_of
from autograder.core.problem.model import Problem, Step
from autograder.render import html
from autograder.render.blocks import html_blocks
from autograder.render.handout import show_problem

ROOM = 43  # a statement's width in ems


def asked_problem(problem: Problem, prefix: str = "") -> dict[str, Any]:
    """`prefix` goes before each part's id."""
    return {
        "title": problem.title,
        "statement_html": html_blocks(problem.statement, ROOM),
        "conventions": problem.stated,
        "tolerance": show_problem(problem, solution=False).tolerance,
        "parts": [_asked_part(part, prefix) for part in problem.parts],
    }


def _asked_part(part: Step, prefix: str) -> dict[str, Any]:
    texts = dict(zip(options_of(part), part.spec.get("choices", ()), strict=False))
    return {
        "id": prefix + part.id,
        "label": part.label,
        "kind": part.kind,
        "prompt": part.prompt,
        "prompt_html": html.inline(part.prompt),
        "form": KINDS[part.kind].hint(part) if part.kind in KINDS else "",
        "options": [{"value": option, "text": texts.get(option, "")} for option in options_of(part)],
        "max_score": float(part.points),
    }
