"""How an answer will be read. It tells nothing of the key."""

from __future__ import annotations

from autograder.core.formula.reader import Unreadable
from autograder.core.kinds import KINDS
from autograder.core.problem.model import Step


def how_read(part: Step, typed: str) -> dict[str, str | None]:
    """`read_as`, or the `error` that says how to write it. A blank has neither, nor has what a person marks."""
    if not typed.strip() or part.kind not in KINDS:
        return {"read_as": None, "error": None}
    try:
        return {"read_as": KINDS[part.kind].read(typed.strip(), part).shown, "error": None}
    except Unreadable as reason:
        return {"read_as": None, "error": str(reason)}
    except Exception:  # as in marking, a fault of ours is not the student's
        return {"read_as": None, "error": "The reader failed on this answer. Try writing it another way."}
