"""Problems and sheets as versioned JSON."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from autograder.core.errors import StaffError
from autograder.core.problem.blocks import block_from_json, block_to_json
from autograder.core.problem.migration import from_format_1
from autograder.core.problem.model import Cell, Hint, Problem, Roles, Sheet, Step

FORMAT = 2
_STEP_DEFAULTS = vars(Step("", "", None, [None], None))
_Codec = tuple[Callable[[Any], Any], Callable[[Any], Any]]


def _record(kind: type) -> _Codec:
    return (
        lambda record: {name: block_to_json(value) for name, value in vars(record).items()},
        lambda stored: kind(**{name: block_from_json(value) for name, value in stored.items()}),
    )


# How to write and read each field of a step or a problem that is not JSON as it stands.
_CODECS: dict[str, _Codec] = {
    **dict.fromkeys(("statement", "whole_statement", "explanation", "blocks"), (block_to_json, block_from_json)),
    **dict.fromkeys(("stated", "warnings", "unset_conventions"), (list, tuple)),
    **dict.fromkeys(("points", "follow_through", "repeated_mistake"), (str, lru_cache(maxsize=1024)(Fraction))),
    "hint": _record(Hint),
    "cell": _record(Cell),
    "roles": _record(Roles),
    "steps": (lambda steps: [*map(_step_to_json, steps)], lambda steps: tuple(Step(**_read(each)) for each in steps)),
    "alternatives": (lambda each: [*map(problem_to_json, each)], lambda each: tuple(map(problem_from_json, each))),
}


def _written(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _CODECS[name][0](value) if name in _CODECS else value for name, value in fields.items()}


def _read(stored: dict[str, Any]) -> dict[str, Any]:
    return stored | {name: _CODECS[name][1](stored[name]) for name in stored.keys() & _CODECS.keys()}


def _step_to_json(step: Step) -> dict[str, Any]:
    return _written({name: value for name, usual in _STEP_DEFAULTS.items() if (value := getattr(step, name)) != usual})


def problem_to_json(problem: Problem) -> dict[str, Any]:
    return _written(vars(problem))


def problem_from_json(stored: dict[str, Any], *, pages: bool = True) -> Problem:
    """Read a problem. Marking has no use for the statement and the figures, and is quicker without `pages`."""
    return Problem(**_read(stored if pages else {**stored, "statement": [], "whole_statement": [], "explanation": []}))


def sheet_to_json(sheet: Sheet) -> dict[str, Any]:
    problems = [problem_to_json(problem) for problem in sheet.problems]
    return {"format": FORMAT, **vars(sheet), "problems": problems, "passages": block_to_json(sheet.passages)}


def sheet_from_json(stored: dict[str, Any], *, pages: bool = True) -> Sheet:
    if stored["format"] > FORMAT:
        raise StaffError("This sheet was issued by a newer version of autograder. Upgrade to open it.")
    problems = tuple(problem_from_json(each, pages=pages) for each in stored["problems"])
    if stored["format"] == 1:
        problems = tuple(map(from_format_1, problems))
    heading = {name: value for name, value in stored.items() if name not in ("format", "problems", "passages")}
    return Sheet(**heading, problems=problems, passages=block_from_json(stored.get("passages", []) if pages else []))
