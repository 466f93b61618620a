"""Draws, solves, typesets and marks introductory machine learning exercises.

The names in `__all__` are the public API. They load on first use, so importing the grader stays fast.
"""

from typing import TYPE_CHECKING

from autograder.core.errors import InputError

if TYPE_CHECKING:
    from autograder.api import build, check, check_format, generate, grade, key, list_problems, solve, students

__all__ = [
    "InputError",
    "build",
    "check",
    "check_format",
    "generate",
    "grade",
    "key",
    "list_problems",
    "solve",
    "students",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from autograder import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
