"""The log of a release's changes, and what those in force add up to."""

from __future__ import annotations

import copy
import getpass
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from autograder.core.formula.values import fraction
from autograder.core.problem.model import CURRENT_RULES
from autograder.core.rules.counting import AnyHandIn, Choice
from autograder.core.rules.policy import Policy, read_policy
from autograder.release.changes.regrade import Regrade

Action = Literal[
    "regrade", "override", "settings", "extend", "accommodate", "excuse", "count", "reissue", "withdraw", "undo",
    "type", "collect",
]  # fmt: skip
TOTAL = "total"


@dataclass(frozen=True)
class Edit:
    """A change that someone wants to make. Unless it reaches all or is an undo, `details` is by student."""

    action: Action
    what: str  # in words
    details: Mapping[str, Any]
    reach: str = ""  # of a regrade: which parts of how many variants
    warnings: tuple[str, ...] = ()

    @property
    def moves_due(self) -> bool:
        if self.action == "extend":
            return any(each["until"] for each in self.details.values())
        if self.action == "accommodate":
            return True
        return self.action == "settings" and not self.details.keys().isdisjoint({"due", "timezone"})

    @property
    def reaches_all(self) -> bool:
        return self.action in ("regrade", "settings", "collect")

    def reaches(self, student: str) -> bool:
        return self.reaches_all or student in self.details

    def to_json(self) -> dict[str, Any]:
        """What the log keeps. The rest is only for whoever is making the change."""
        return {"action": self.action, "what": self.what, "details": self.details}


def reached_by(edits: Iterable[Edit]) -> Callable[[str], bool]:
    """A test of whether any of the edits reaches a student, which is quick however many they are."""
    named: set[str] = set()
    for edit in edits:
        if edit.reaches_all:
            return lambda _: True
        named.update(edit.details)
    return named.__contains__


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


def awards_in(entry: Sequence[str]) -> list[Award]:
    """What an override gives one part: an award's four fields, and four more for each other answer that it marks."""
    return [Award(fraction(entry[at]), *entry[at + 1 : at + 4]) for at in range(0, len(entry), 4)]


class TypedMark(NamedTuple):
    """A person's mark for a whole problem. Both are shares of the problem's points."""

    share: Fraction
    seen: Fraction | None  # what its parts earned then, if that was known


class Allowance(NamedTuple):
    """What a student is given beyond the class's due date and limit, whatever those become."""

    days: int = 0
    attempts: int = 0


class History:
    """The settings, extensions, regrades and marks by hand that are in force after these changes."""

    def __init__(self, issued: Mapping[str, Any], changes: Sequence[Change] = (), rules: int = CURRENT_RULES) -> None:
        self._issued = issued
        self.changes = tuple(changes)
        self.undone = {each.edit.details["number"]: each.number for each in changes if each.edit.action == "undo"}
        self.settings = dict(issued)
        self.regrades: dict[int, Regrade] = {}
        self.totals: dict[str, tuple[Fraction, str]] = {}
        self.typed: dict[str, dict[int, TypedMark]] = {}  # by student, and the problem's number
        self.is_all_in = False  # an instructor has said that no more paper is to come
        self.excused: set[str] = set()
        self.choices: dict[str, Choice] = {}
        self.allowances: dict[str, Allowance] = {}
        self._withdrawn: set[tuple[str, int]] = set()
        self._awards: dict[str, dict[str, list[Award]]] = defaultdict(lambda: defaultdict(list))
        self._marked_blank: dict[str, set[str]] = defaultdict(set)
        self._extensions: dict[str, datetime] = {}
        self._more_attempts: Counter[str] = Counter()
        for change in changes:
            if change.number not in self.undone:
                self._take(change.number, change.edit.action, change.edit.details)
        self.policy, self._issued_due = read_policy(self.settings, rules), read_policy(issued, rules).due

    def then(self, *changes: Change) -> History:
        return History(self._issued, (*self.changes, *changes), self.policy.rules) if changes else self

    def up_to(self, number: int) -> History:
        """The history as it was just after this change."""
        return History(self._issued, self.changes[:number], self.policy.rules)

    def deadlines_up_to(self, numbers: Iterable[int]) -> Iterator[History]:
        """`up_to` each number, with only what decides who may hand in and until when. Most of a long log is marks."""
        deciding = ("settings", "extend", "accommodate", "excuse")
        kept = [each for each in self.changes if self.subject(each.edit).action in deciding]
        for number in numbers:
            yield History(self._issued, [each for each in kept if each.number <= number], self.policy.rules)

    def subject(self, edit: Edit) -> Edit:
        """The edit that this one undoes, or else itself."""
        return self.changes[edit.details["number"] - 1].edit if edit.action == "undo" else edit

    def with_free_days(self, days: int) -> History:
        """The same history for one student, whose first so many days late cost nothing."""
        other = copy.copy(self)
        other.policy = replace(self.policy, free_days=days)
        return other

    @property
    def extended(self) -> set[str]:
        """The students whose due date may not be the class's."""
        return {*self._extensions, *self.allowances}

    def policy_for(self, student: str) -> Policy:
        """The class's policy with the student's own due date and limit. An extension never shortens either."""
        if student not in self.allowances and student not in self._more_attempts:  # it has a key for every extension
            return self.policy
        due, limit = self.policy.due, self.policy.attempts
        days, attempts = self.allowances.get(student, Allowance())
        due = due and max(self.policy.due_after(days), self._extensions.get(student, due))
        return replace(self.policy, due=due, attempts=limit and limit + attempts + self._more_attempts[student])

    def due_text(self, student: str) -> str | None:
        """The due date for the student's pages to show. None while the one that was issued is still true."""
        policy, written = self.policy_for(student), self.settings.get("due")
        if written == self._issued.get("due") and policy.due == self._issued_due:
            return None
        return policy.local_text(policy.due) if policy.due else str(written or "")

    def has_moved_due(self, student: str) -> bool:
        """Whether any change, in force or undone, has touched the student's due date."""
        return self._has_moved_due(student)

    @cached_property
    def _has_moved_due(self) -> Callable[[str], bool]:
        return reached_by(change.edit for change in self.changes if change.edit.moves_due)

    def awards(self, student: str) -> dict[str, list[Award]]:
        """The student's marks by hand for each part id, oldest first."""
        return dict(self._awards.get(student, {}))

    def marked_without_work(self, student: str) -> Collection[str]:
        """The variants in which a part with no answer has a mark by hand, other than on a script since withdrawn."""
        return self._marked_blank.get(student, ())

    def standing(self, student: str, attempts: Sequence[AnyHandIn]) -> Sequence[AnyHandIn]:
        """The attempts, less any scanned script that was withdrawn as misread or as somebody else's."""
        return (
            [each for each in attempts if (student, each.number) not in self._withdrawn]
            if self._withdrawn
            else attempts
        )

    def _take(self, number: int, action: Action, details: Mapping[str, Any]) -> None:
        if action == "regrade":
            self.regrades[number] = Regrade(**details)
        elif action == "settings":
            self.settings.update(details)
        elif action == "excuse":
            for student, is_excused in details.items():
                (self.excused.add if is_excused else self.excused.discard)(student)
        elif action == "count":
            self.choices.update({student: Choice(*choice) for student, choice in details.items()})
        elif action == "collect":
            self.is_all_in = details["all_in"]
        elif action == "type":
            for student, marks in details.items():
                self._take_typed(student, marks)
        elif action == "withdraw":
            self._withdrawn.update(details.items())
            for student in details:
                self._marked_blank.pop(student, None)
        elif action == "accommodate":
            self.allowances.update({student: Allowance(**given) for student, given in details.items()})
        elif action == "extend":
            for student, extension in details.items():
                self._more_attempts[student] += extension["attempts"]
                if extension["until"]:
                    self._extensions[student] = datetime.fromisoformat(extension["until"])
        elif action == "override":
            for student, marks in details.items():
                self._take_hand_marks(student, marks)

    def _take_hand_marks(self, student: str, marks: Mapping[str, Sequence[str]]) -> None:
        for part, entry in marks.items():
            if part == TOTAL:
                self.totals[student] = Fraction(entry[0]), entry[1]
            else:
                self._awards[student][part] += (awards := awards_in(entry))
                self._marked_blank[student].update(each.variant for each in awards if not each.typed)

    def _take_typed(self, student: str, marks: Mapping[str, Sequence[str] | None]) -> None:
        own = self.typed.pop(student, {})
        for number, entry in marks.items():
            if entry:
                own[int(number)] = TypedMark(fraction(entry[0]), fraction(entry[1]) if entry[1] else None)
            else:
                own.pop(int(number), None)
        if own:
            self.typed[student] = own


def current_user() -> str:
    """The name that the log gives to whoever runs the program."""
    try:
        return os.environ.get("AUTOGRADER_USER") or getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "unknown"
