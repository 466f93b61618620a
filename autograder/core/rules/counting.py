"""Which of a student's hand-ins use an attempt, and which one counts."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple, TypeVar

from autograder.core.answers.answer_file import Matched
from autograder.core.rules.policy import Policy
from autograder.core.rules.reported import Reported


@dataclass(frozen=True)
class HandIn:
    """One student's answers by part id, whether a file, a form or a program brought them."""

    source: str  # what messages call it
    sha256: str  # equal for equal content
    variant: str  # the student's own, or in a group the one that was answered
    submitted_at: datetime | None  # work with no known time is never late
    received_at: datetime
    matched: Matched
    _: KW_ONLY
    direct: bool = False  # it came from the student, and not in a download
    passed_over: bool = False  # it came beside a later file that was already on record
    unreadable: bool = False  # it has answers, and none could be read when it came
    reissued: bool = False  # its variant has since been replaced
    reported: Reported | None = None  # what the site that it was downloaded from made of it
    number: int = 0  # from 1, in the order received

    @property
    def is_blank(self) -> bool:
        return not self.matched.answers and not self.matched.refused

    @property
    def rank(self) -> int:
        """A hand-in never counts in place of one that ranks higher, whatever their times and scores."""
        return 0 if self.is_blank else 1 if self.unreadable else 2 if self.reissued else 3


AnyHandIn = TypeVar("AnyHandIn", bound=HandIn)


class Choice(NamedTuple):
    """An attempt that staff chose to count, and how many there were then."""

    attempt: int
    among: int


def attempts_left(hand_ins: Sequence[HandIn], policy: Policy) -> int | None:
    """None where there is no limit. Work that is too late to count uses no attempt."""
    used = _attempts_used([each for each in hand_ins if not policy.is_too_late(each.submitted_at)])
    return None if policy.attempts is None else max(0, policy.attempts - len(used))


def is_over_limit(hand_in: HandIn, among: Sequence[HandIn], policy: Policy) -> bool:
    replaced = hand_in.variant if hand_in.reissued else None
    return policy.attempts is not None and _attempt_key(hand_in) in _attempts_used(among, replaced)[policy.attempts :]


def counted_attempt(
    hand_ins: Sequence[AnyHandIn], policy: Policy, score: Callable[[AnyHandIn], Fraction], choice: Choice | None = None
) -> AnyHandIn | None:
    """The last or the best of those in time and within the limit. `score` is before any late penalty."""
    eligible = [
        each
        for each in hand_ins
        if not is_over_limit(each, hand_ins, policy) and not policy.is_too_late(each.submitted_at)
    ]
    if choice and (chosen := [each for each in hand_ins if each.number == choice.attempt]):
        eligible = [*chosen, *(each for each in eligible if each.number > choice.among)]
    if policy.counts == "best" and len(eligible) > 1:
        highest = max(each.rank for each in eligible)
        eligible = [each for each in eligible if each.rank == highest]
        scores = [  # no free late day is spent on a tie
            (score(each) * policy.share_kept(each.submitted_at), -policy.free_days_used(each.submitted_at))
            for each in eligible
        ]
        best = max(scores)
        eligible = [each for each, earned in zip(eligible, scores, strict=True) if earned == best]
    return last_of(eligible) if eligible else None


def last_of(hand_ins: Sequence[AnyHandIn]) -> AnyHandIn:
    """The latest, except that an untouched or unreadable answer file never replaces work."""
    last = hand_ins[0]
    for hand_in in hand_ins[1:]:
        if _supersedes(hand_in, last):
            last = hand_in
    return last


def _supersedes(new: HandIn, old: HandIn) -> bool:
    if new.rank != old.rank:
        return new.rank > old.rank
    if new.submitted_at and old.submitted_at and new.submitted_at != old.submitted_at:
        return new.submitted_at > old.submitted_at
    return not new.passed_over


def _attempt_key(hand_in: HandIn) -> tuple[float, int] | None:
    """Orders attempts. A download's files with one time share a key, and what costs no attempt has none."""
    if hand_in.is_blank or hand_in.unreadable or not (hand_in.submitted_at or hand_in.direct):
        return None
    return hand_in.submitted_at.timestamp() if hand_in.submitted_at else 0, hand_in.number * hand_in.direct


def _attempts_used(hand_ins: Sequence[HandIn], replaced: str | None = None) -> list[tuple[float, int]]:
    """The keys of those on the current sheet, or on a replaced variant: each has the whole limit."""
    on_sheet = (each for each in hand_ins if (each.variant if each.reissued else None) == replaced)
    return sorted(set(filter(None, map(_attempt_key, on_sheet))))
