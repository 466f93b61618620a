"""When a student may see their marks and their solution."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from autograder.core.rules.policy import days_late, zone_named
from autograder.release.policy import Policy, time_text
from autograder.release.records.history import History


@dataclass(frozen=True)
class Disclosure:
    shown: bool
    note: str = ""  # for the student: why not yet


_SHOWN = Disclosure(True)


def local_text(policy: Policy, moment: datetime) -> str:
    """In the course's time zone."""
    zone = zone_named(policy.timezone) if policy.timezone else policy.due.tzinfo if policy.due else timezone.utc
    return time_text(moment.astimezone(zone))


def closed_because(history: History, student: str, attempts_left: int | None, at: datetime) -> str:
    """Empty while the student may hand in."""
    if not history.policy.is_open(days_late(history.due(student), at)):
        return "This assignment has closed."
    return "You have no attempts left." if attempts_left == 0 else ""


def marks_disclosure(history: History, student: str, attempts_left: int | None, at: datetime) -> Disclosure:
    """After the due date, marks still wait for as long as they could be used to improve late work."""
    policy, due = history.policy, history.due(student)
    if policy.show_marks == "now":
        return _SHOWN
    if policy.show_marks == "never":
        return Disclosure(False, "Marks are not shown here.")
    return _after(policy, due if attempts_left == 0 else _last_chance(policy, due), at, "Marks appear")


def solution_disclosure(
    history: History, student: str, handed_in: bool, attempts_left: int | None, sharing: Iterable[str], at: datetime
) -> Disclosure:
    """`sharing` are the students whose sheets have a problem in common with this student's."""
    policy = history.policy
    if policy.show_solutions == "never":
        return Disclosure(False, "Solutions are not shown here.")
    own = _after(policy, _last_chance(policy, history.due(student)), at, "The solution appears")
    if policy.show_solutions == "now":
        if own.shown or (handed_in and not attempts_left):
            return _SHOWN
        when = "once you have handed in" if attempts_left is None else "after your last attempt"
        return Disclosure(False, f"The solution appears {when}.")
    if not own.shown:
        return own
    others = (_last_chance(policy, history.due(other)) for other in sharing if other not in history.excused)
    if any(end is None or at <= end for end in others):
        # The date of another student's extension is not this student's business.
        return Disclosure(False, "The solution appears once the assignment has closed for everyone.")
    return _SHOWN


def _after(policy: Policy, moment: datetime | None, at: datetime, what: str) -> Disclosure:
    if moment is None:
        return Disclosure(False, f"{what} when your instructor chooses.")
    return _SHOWN if at > moment else Disclosure(False, f"{what} after {local_text(policy, moment)}.")


def _last_chance(policy: Policy, due: datetime | None) -> datetime | None:
    """The last moment at which work earns anything; None if there is no such moment."""
    if due is None or not policy.is_open(1):
        return due
    worth_something = math.ceil(1 / policy.late_penalty) - 1 if policy.late_penalty else None
    limits = [days for days in (policy.late_days, worth_something) if days is not None]
    try:
        return due + timedelta(days=min(limits)) if limits else None
    except OverflowError:
        return None
