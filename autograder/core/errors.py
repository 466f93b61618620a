"""Errors that a person can act on, by who may read them."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad input. The message names the file, the place and the fix, and is shown without a traceback."""


class AuthorError(InputError):
    """A fault in a problem, an assignment or a family. The message may quote a key."""


class StaffError(InputError):
    """A fault in a roster, a release or a request about one. The message may name students and paths."""


class StudentError(InputError):
    """A fault in a student's own work or request. Only these messages are shown to students."""


@contextmanager
def students_own_file() -> Iterator[None]:
    """Let a student read any input error from this block. A general reader cannot know whose file it was given."""
    try:
        yield
    except InputError as error:
        raise StudentError(str(error)) from None
