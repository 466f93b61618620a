"""When a student may see their marks and their solution.

`policy` is the student's own. `classmates` are the policies of those whose sheets share a problem with theirs.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.core.rules.policy import Policy


@dataclass(frozen=True)
class Disclosure:
    note: str = ""  # for the student: why not yet

    @property
    def shown(self) -> bool:
        return not self.note


def marks_disclosure(policy: Policy, left: int | None, classmates: Iterable[Policy], at: datetime) -> Disclosure:
    """Whether marks are shown. They wait for as long as they could be used to improve anyone's late work."""
    if policy.show_marks == "now":
        return Disclosure()
    if policy.show_marks == "never":
        return Disclosure("Marks are not shown here.")
    return _after(policy, policy.due if left == 0 else _last_chance(policy), classmates, at, "Marks appear")


def solution_disclosure(
    policy: Policy, handed_in: bool, left: int | None, classmates: Iterable[Policy], at: datetime
) -> Disclosure:
    """Whether the worked solution is shown."""
    if policy.show_solutions == "never":
        return Disclosure("Solutions are not shown here.")
    if policy.show_solutions == "after-due":
        return _after(policy, _last_chance(policy), classmates, at, "The solution appears")
    if _has_ended(policy, at) or (handed_in and not left):
        return Disclosure()
    when = "once you have handed in" if left is None else "after your last attempt"
    return Disclosure(f"The solution appears {when}.")


def _after(policy: Policy, end: datetime | None, classmates: Iterable[Policy], at: datetime, what: str) -> Disclosure:
    if end is None:
        return Disclosure(f"{what} when your instructor chooses.")
    if at <= end:
        return Disclosure(f"{what} after {policy.local_text(end)}.")
    if all(_has_ended(each, at) for each in classmates):
        return Disclosure()
    # The date of another student's extension is not this student's business.
    return Disclosure(f"{what} once the assignment has closed for everyone.")


def _has_ended(policy: Policy, at: datetime) -> bool:
    end = _last_chance(policy)
    return end is not None and at > end


def _last_chance(policy: Policy) -> datetime | None:
    """The last moment at which work earns anything; None if there is no such moment."""
    if policy.due is None or not policy.takes_late_work:
        return policy.due
    worth_something = math.ceil(1 / policy.late_penalty) - 1 if policy.late_penalty else None
    limits = [days for days in (policy.late_days, worth_something) if days is not None]
    try:
        return policy.due + timedelta(days=min(limits)) if limits else None
    except OverflowError:
        return None
