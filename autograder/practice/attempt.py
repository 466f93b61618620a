"""What counts as solving a practice problem."""

from __future__ import annotations

from autograder.grading.result import Result


def all_right(result: Result) -> bool:
    """A step carried forward earns marks, but leaves an earlier one to put right."""
    return all(part.status in ("correct", "manual") for part in result.parts)
