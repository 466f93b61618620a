"""Problems and sheets as versioned JSON."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from autograder.core.errors import InputError
from autograder.core.problem.blocks import block_from_json, block_to_json
from autograder.core.problem.model import Problem, Sheet, Step

FORMAT = 1
_fraction = lru_cache(maxsize=1024)(Fraction)
_STEP_DEFAULTS = vars(Step("", "", None, [None], None))


def _step_to_json(step: Step) -> dict[str, Any]:
    stored = {name: value for name, default in _STEP_DEFAULTS.items() if (value := getattr(step, name)) != default}
    return {**stored, "points": str(step.points)}


def problem_to_json(problem: Problem) -> dict[str, Any]:
    return {
        **vars(problem),
        "statement": block_to_json(problem.statement),
        "explanation": block_to_json(problem.explanation),
        "steps": [_step_to_json(step) for step in problem.steps],
        "stated": list(problem.stated),
        "warnings": list(problem.warnings),
        "follow_through": str(problem.follow_through),
        "alternatives": [problem_to_json(each) for each in problem.alternatives],
    }


def problem_from_json(stored: dict[str, Any], *, pages: bool = True) -> Problem:
    """Marking has no use for the statement and the figures, and is quicker without `pages`."""
    if not pages:
        stored = {**stored, "statement": [], "explanation": []}
    decoded = {name: block_from_json(stored[name]) for name in ("statement", "explanation", "stated", "warnings")}
    decoded["steps"] = tuple(Step(**{**step, "points": _fraction(step["points"])}) for step in stored["steps"])
    decoded["follow_through"] = Fraction(stored["follow_through"])
    decoded["alternatives"] = tuple(map(problem_from_json, stored.get("alternatives", ())))
    return Problem(**{**stored, **decoded})


def sheet_to_json(sheet: Sheet) -> dict[str, Any]:
    return {"format": FORMAT, **vars(sheet), "problems": [problem_to_json(problem) for problem in sheet.problems]}


def sheet_from_json(stored: dict[str, Any], *, pages: bool = True) -> Sheet:
    if stored["format"] > FORMAT:
        raise InputError("This sheet was issued by a newer version of autograder. Upgrade to open it.")
    sheet = Sheet(**{name: value for name, value in stored.items() if name != "format"})
    return replace(sheet, problems=tuple(problem_from_json(each, pages=pages) for each in stored["problems"]))
