"""The release's rules for late work, with extensions from the release and from Gradescope."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from autograder.exports.gradescope.runtime.metadata import extended_due_dates, read_time


class Lateness:
    """`rules` is None where late work costs nothing. A group has the latest of its members' due dates."""

    def __init__(self, rules: dict[str, Any] | None, students: Sequence[str], metadata: dict[str, Any]) -> None:
        self._rules = rules
        self._due = None
        if rules and students:
            own = (read_time(rules["extended"].get(student, rules["due"])) for student in students)
            self._due = max(filter(None, [*own, *extended_due_dates(metadata)]), default=None)

    def of(self, time: str) -> tuple[int, Fraction, bool]:
        """How many days late, the share of the mark that is kept, and whether the work is too late to count."""
        if not self._rules:
            return 0, Fraction(1), False
        from autograder.core.rules.policy import Policy, days_late

        policy = Policy(late_penalty=Fraction(self._rules["penalty"]), late_days=self._rules["days"])
        days = days_late(self._due, read_time(time))
        return days, policy.share_kept(days), policy.is_too_late(days)
