"""Show a student how an answer will be read. It tells nothing of the key."""

from collections.abc import Mapping

from autograder.core.formula.reader import Unreadable
from autograder.core.kinds import kind_of
from autograder.core.kinds.repeating import no_value_in, repeated_label, spelt_out
from autograder.core.marking.on_paper import scan_named
from autograder.core.problem.model import Problem, Step


def how_read_among(problem: Problem, part: Step, answers: Mapping[str, str], prefix: str = "") -> dict[str, str | None]:
    """Read one of a problem's answers, by ids with the `prefix`. "Unchanged" gets the value that it stands for."""
    typed = answers.get(prefix + part.id, "").strip()
    label = None if kind_of(part).by_hand else repeated_label(typed, part)
    if not label:
        return how_read(part, typed)
    meant = spelt_out(problem, answers, prefix)[prefix + part.id]
    if value := None if repeated_label(meant, part) else how_read(part, meant)["read_as"]:
        return {"read_as": f"{value}, the same as your answer to {label}", "error": None}
    return {"read_as": None, "error": no_value_in(label)}


def how_read(part: Step, typed: str) -> dict[str, str | None]:
    """Give `read_as`, or an `error` that says how to write it. A blank has neither, nor has what a person marks."""
    if not typed.strip() or kind_of(part).by_hand or scan_named(typed):
        return {"read_as": None, "error": None}
    if label := repeated_label(typed.strip(), part):
        return {"read_as": f"the same as your answer to {label}", "error": None}
    try:
        return {"read_as": kind_of(part).read(typed.strip(), part).shown, "error": None}
    except Unreadable as reason:
        return {"read_as": None, "error": str(reason)}
    except Exception:  # as in marking, a fault of ours is not the student's
        return {"read_as": None, "error": "The reader failed on this answer. Try writing it another way."}
