"""Keep track of the submitters' attempts from one run to the next.

Gradescope promises only the latest earlier result, so each result hands a ledger on to the next. The ledger holds
what was typed and no verdict, so a corrected bundle marks the earlier attempts afresh.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from datetime import datetime, timezone
from typing import Any, NamedTuple

from autograder.core.answers.answer_file import Matched
from autograder.core.answers.variant_code import code_key
from autograder.core.rules.counting import HandIn
from autograder.core.rules.reported import LEDGER
from autograder.exports.gradescope.runtime.metadata import earlier_submissions, read_score, read_time

FAILED = "autograder_failed"
_MOST_KEPT = 10


class Unseen(HandIn):
    """An attempt whose answers are not at hand. It has no time, since any score it has includes the late penalty."""

    @property
    def is_blank(self) -> bool:
        return False


class Attempt(NamedTuple):
    """An attempt as the ledger stores it."""

    number: int
    time: str
    variant: str = ""  # empty where Gradescope gave only the score
    answers: dict[str, str] | None = None
    refused: dict[str, str] | None = None
    score: float = 0.0  # used only where there are no answers to mark

    def as_hand_in(self, number: int, replaced: Container[str] = ()) -> HandIn:
        """This attempt as the rules see it. `replaced` has the `code_key` of each variant held before."""
        kind, at = (HandIn, read_time(self.time)) if self.variant else (Unseen, None)
        matched, reissued = Matched(self.answers or {}, self.refused or {}), code_key(self.variant) in replaced
        now = datetime.now(timezone.utc)
        return kind("", "", self.variant, at, now, matched, direct=True, reissued=reissued, number=number)


class Ledger(NamedTuple):
    used: int = 0
    kept: tuple[Attempt, ...] = ()  # those that may yet count, oldest first

    def adding(self, attempt: Attempt) -> Ledger:
        return Ledger(self.used + 1, (*self.kept, attempt))

    def spent(self) -> list[HandIn]:
        """A stand-in for each attempt used, since most of them are no longer kept."""
        return [Attempt(number, "").as_hand_in(number) for number in range(1, self.used + 1)]

    def trimmed(self, counts: str, score: Callable[[Attempt], float]) -> Ledger:
        """The ledger to hand on, with only the attempts that a corrected bundle might make count."""
        if counts == "last":
            return Ledger(self.used, self.kept[-1:])
        highest = sorted(self.kept, key=lambda each: (score(each), each.number))[-_MOST_KEPT:]
        return Ledger(self.used, tuple(each for each in self.kept if each in highest))

    def to_json(self) -> dict[str, Any]:
        return {LEDGER: {"used": self.used, "kept": [attempt._asdict() for attempt in self.kept]}}


def read_ledger(metadata: dict[str, Any], limit: int | None) -> Ledger:
    """The last ledger that was handed on, with each submission since as an attempt, unless it may have been free.

    A run that fails early hands on no ledger, and then only the scores of the submissions before it are known. One
    that was free left the score as it was, and one that failed scored 0, so neither of those is charged.
    """
    submissions = earlier_submissions(metadata)
    last_failure = max((place for place, each in enumerate(submissions) if _has_failed(each)), default=-1)
    ledger, standing = Ledger(), None
    for place, submission in enumerate(submissions):
        score, time = read_score(submission), str(submission.get("submission_time") or "")
        may_be_free = place < last_failure and not submission.get("results") and score in (None, 0, standing)
        if stored := _extra_data(submission).get(LEDGER):
            ledger = Ledger(stored["used"], tuple(Attempt(**attempt) for attempt in stored["kept"]))
        elif not (_has_failed(submission) or may_be_free) and (limit is None or ledger.used < limit):
            attempt = Attempt(ledger.used + 1, time, score=score or 0.0)
            ledger = ledger._replace(used=ledger.used + 1) if score is None else ledger.adding(attempt)
        standing = score or standing
    return ledger


def _extra_data(submission: dict[str, Any]) -> dict[str, Any]:
    return (submission.get("results") or {}).get("extra_data") or {}


def _has_failed(submission: dict[str, Any]) -> bool:
    return bool(submission.get("autograder_error") or _extra_data(submission).get(FAILED))
