"""Short-lived secrets that carry one step of an exchange to the next, whichever worker serves it."""

import hashlib
from datetime import timedelta
from typing import Any, Literal

from autograder.course.course import Course
from autograder.course.schema import lti_tickets
from autograder.release.records.links import new_token
from autograder.release.records.store import now

Kind = Literal["login", "launch", "staff", "choice", "registration", "roster"]
_LASTS: dict[Kind, timedelta] = {
    "login": timedelta(minutes=10),
    "launch": timedelta(minutes=2),
    "staff": timedelta(minutes=15),
    "choice": timedelta(hours=1),
    "registration": timedelta(days=7),  # it may have to go to the LMS's administrator
    "roster": timedelta(hours=1),
}


def issue(course: Course, kind: Kind, details: Any, token: str = "") -> str:
    token, database = token or new_token(), course.database
    row = {"digest": _digest(kind, token), "expires_at": now() + _LASTS[kind], "details": details}
    with database.writing():
        database.delete(lti_tickets, lti_tickets.c.expires_at < now())
        database.insert(lti_tickets, [row])
    return token


def read(course: Course, kind: Kind, token: str) -> Any:
    """A ticket's details, or None if it is used or has expired."""
    row = course.database.first(lti_tickets, digest=_digest(kind, token))
    return row.details if row and now() <= row.expires_at else None


def take(course: Course, kind: Kind, token: str) -> Any:
    """Read a ticket and use it up. Of two who try at once, one gets None."""
    with course.database.writing():
        details = read(course, kind, token)
        course.database.delete(lti_tickets, lti_tickets.c.digest == _digest(kind, token))
    return details


def _digest(kind: Kind, token: str) -> str:
    return hashlib.sha256(f"{kind} {token}".encode("utf-8", "replace")).hexdigest()
