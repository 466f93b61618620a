"""Draws, solves, typesets and marks introductory machine learning exercises.

The names in `__all__` are the public API. They load on first use, so importing the grader stays fast.
"""

from typing import TYPE_CHECKING

from autograder.core.errors import AuthorError, InputError, StaffError, StudentError

if TYPE_CHECKING:
    from autograder.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "AuthorError",
    "InputError",
    "StaffError",
    "StudentError",
    "attempts",
    "build",
    "build_course",
    "change_settings",
    "check",
    "check_format",
    "course_grades",
    "excuse",
    "extend",
    "generate",
    "grade",
    "grades",
    "hand_in",
    "handout",
    "key",
    "large_print",
    "links",
    "list_problems",
    "log",
    "override",
    "pending",
    "regrade",
    "reissue",
    "revoke",
    "settings",
    "solve",
    "student_view",
    "students",
    "undo",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from autograder import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
