"""The log of a release's changes, and what those in force add up to."""

from __future__ import annotations

import getpass
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from autograder.core.rules.policy import read_policy
from autograder.release.changes.regrade import Regrade

Action = Literal["regrade", "override", "settings", "extend", "excuse", "count", "reissue", "undo"]
TOTAL = "total"


@dataclass(frozen=True)
class Edit:
    """A change that someone wants to make. Except for a regrade, settings and an undo, `details` is by student."""

    action: Action
    what: str  # in words
    details: Mapping[str, Any]


@dataclass(frozen=True)
class Change:
    number: int
    at: datetime
    who: str
    why: str
    edit: Edit


class Award(NamedTuple):
    """A person's mark for a part. It belongs to the answer that they saw."""

    share: Fraction  # of the part's points, which dropping another part can change
    comment: str
    variant: str
    typed: str


class Choice(NamedTuple):
    """An attempt that staff chose to count, and how many there were then."""

    attempt: int
    among: int


class History:
    def __init__(self, issued: Mapping[str, Any], changes: Sequence[Change] = ()) -> None:
        self._issued = issued
        self.changes = tuple(changes)
        self.undone = {each.edit.details["number"]: each.number for each in changes if each.edit.action == "undo"}
        self.settings = dict(issued)
        self.regrades: dict[int, Regrade] = {}
        self.totals: dict[str, tuple[Fraction, str]] = {}
        self.excused: set[str] = set()
        self.choices: dict[str, Choice] = {}
        self._awards: dict[str, dict[str, list[Award]]] = defaultdict(lambda: defaultdict(list))
        self._extensions: dict[str, datetime] = {}
        self._more_attempts: Counter[str] = Counter()
        for change in changes:
            if change.number not in self.undone:
                self._take(change.number, change.edit.action, change.edit.details)
        self.policy = read_policy(self.settings)

    def then(self, *changes: Change) -> History:
        return History(self._issued, (*self.changes, *changes)) if changes else self

    def due(self, student: str) -> datetime | None:
        """An extension never brings the due date forward."""
        due = self.policy.due
        return due and max(due, self._extensions.get(student, due))

    def limit(self, student: str) -> int | None:
        return self.policy.attempts and self.policy.attempts + self._more_attempts[student]

    def awards(self, student: str) -> dict[str, list[Award]]:
        """By part id, oldest first."""
        return dict(self._awards.get(student, {}))

    def _take(self, number: int, action: Action, details: Mapping[str, Any]) -> None:
        if action == "regrade":
            self.regrades[number] = Regrade(**details)
        elif action == "settings":
            self.settings.update(details)
        elif action == "excuse":
            self.excused.update(details)
        elif action == "count":
            self.choices.update({student: Choice(*choice) for student, choice in details.items()})
        elif action == "extend":
            for student, extension in details.items():
                self._more_attempts[student] += extension["attempts"]
                if extension["until"]:
                    self._extensions[student] = datetime.fromisoformat(extension["until"])
        elif action == "override":
            for student, marks in details.items():
                for part, (amount, comment, *answer) in marks.items():
                    if part == TOTAL:
                        self.totals[student] = Fraction(amount), comment
                    else:
                        self._awards[student][part].append(Award(Fraction(amount), comment, *answer))


def current_user() -> str:
    """Who the log names, unless it is told."""
    try:
        return os.environ.get("AUTOGRADER_USER") or getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "unknown"
