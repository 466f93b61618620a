"""Limit wrong passwords. The counts are in the database, so they hold across workers and restarts.

A browser that has signed in to an account before answers only for its own guesses, so that someone else who
keeps guessing cannot keep the owner out.
"""

import hashlib
import math
import secrets
from datetime import timedelta

from autograder.core.errors import StaffError
from autograder.core.formula.text import counted
from autograder.course.course import Course
from autograder.course.people import staff
from autograder.course.people.staff import Member
from autograder.course.schema import guesses
from autograder.release.records.links import new_token
from autograder.release.records.store import now

COUNTED_FOR = timedelta(minutes=15)
MOST_FOR_ACCOUNT = 10
MOST_FROM_ADDRESS = 30


class TooManyGuesses(StaffError):
    """No password is checked until some of the wrong ones are old enough."""


def browser_mark(course: Course, member: Member) -> str:
    """What a browser keeps once it has signed in."""
    browser = new_token()
    return f"{browser}.{staff.browser_seal(course, member.email, browser)}"


def checked_password(course: Course, email: str, password: str, address: str, mark: str = "") -> Member | None:
    """The member with this email and password. An email with no account is counted and refused like any other."""
    database, guess, limits = course.database, new_token(), _limits(course, email, address, mark)
    _refuse_if_spent(course, limits)  # without the lock, which a flood would otherwise keep from students
    with database.writing():  # it is counted before it is checked, so that guesses made at once are all counted
        _refuse_if_spent(course, limits)
        database.delete(guesses, guesses.c.at <= now() - COUNTED_FOR)
        database.insert(guesses, [{"counter": counter, "guess": guess, "at": now()} for counter in limits])
    member = staff.authenticated(course, email, password)
    if member:
        with database.writing():
            database.delete(guesses, guesses.c.guess == guess)
    return member


def _limits(course: Course, email: str, address: str, mark: str) -> dict[str, int]:
    browser, _, seal = mark.partition(".")
    if secrets.compare_digest(seal.encode("utf-8", "replace"), staff.browser_seal(course, email, browser).encode()):
        return {_counter("browser", browser): MOST_FOR_ACCOUNT}
    return {
        _counter("account", email.strip().casefold()): MOST_FOR_ACCOUNT,
        _counter("address", address): MOST_FROM_ADDRESS,
    }


def _counter(kind: str, value: str) -> str:
    return hashlib.sha256(f"{kind} {value}".encode("utf-8", "replace")).hexdigest()


def _refuse_if_spent(course: Course, limits: dict[str, int]) -> None:
    at, wait = now(), timedelta()
    for counter, most in limits.items():
        times = sorted(row.at for row in course.database.find(guesses, counter=counter))
        if len(times) >= most:
            wait = max(wait, times[-most] + COUNTED_FOR - at)
    if wait:
        minutes = counted(math.ceil(wait.total_seconds() / 60), "minute")
        raise TooManyGuesses(
            f"Too many wrong passwords have been tried. Try again in {minutes}, or ask an instructor for a link "
            "that sets a new password."
        )
