"""When a student may see their marks and their solution.

`policy` is the student's own. `classmates` are the policies of those whose sheets share a problem with theirs.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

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
    own = replace(policy, late_days=0) if left == 0 else policy  # with no attempt left, late days are of no use
    return _after(policy, own.last_chance, classmates, at, "Marks appear")


def solution_disclosure(
    policy: Policy, handed_in: bool, left: int | None, classmates: Iterable[Policy], at: datetime
) -> Disclosure:
    """Whether the worked solution is shown."""
    if policy.show_solutions == "never":
        return Disclosure("Solutions are not shown here.")
    if policy.show_solutions == "after-due":
        return _after(policy, policy.last_chance, classmates, at, "The solution appears")
    if policy.has_ended(at) or (handed_in and not left):
        return Disclosure()
    when = "once you have handed in" if left is None else "after your last attempt"
    return Disclosure(f"The solution appears {when}.")


def _after(policy: Policy, end: datetime | None, classmates: Iterable[Policy], at: datetime, what: str) -> Disclosure:
    if end is None:
        return Disclosure(f"{what} when your instructor chooses.")
    if at <= end:
        return Disclosure(f"{what} after {policy.local_text(end)}.")
    if all(each.has_ended(at) for each in classmates):
        return Disclosure()
    # The date of another student's extension is not this student's business.
    return Disclosure(f"{what} once the assignment has closed for everyone.")
