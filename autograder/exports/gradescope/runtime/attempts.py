"""Attempts so far, and which of them counts.

Gradescope promises only the latest earlier result, so each result hands a ledger on to the next. The ledger holds
what was typed and no verdict, so a corrected bundle marks the earlier attempts afresh.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from autograder.exports.gradescope.runtime.metadata import earlier_submissions, read_score

LEDGER = "autograder_attempts"
FAILED = "autograder_failed"
_MOST_KEPT = 10


class Attempt(NamedTuple):
    number: int
    time: str
    variant: str = ""  # empty where Gradescope gave only the score
    answers: dict[str, str] | None = None
    refused: dict[str, str] | None = None
    score: float = 0.0  # used only where there are no answers to mark


class Ledger(NamedTuple):
    used: int = 0
    kept: tuple[Attempt, ...] = ()  # those that may yet count, oldest first

    def adding(self, attempt: Attempt) -> Ledger:
        return Ledger(self.used + 1, (*self.kept, attempt))

    def settled(self, counts: str, score: Callable[[Attempt], float]) -> tuple[Ledger, Attempt | None]:
        """The ledger to hand on, and the attempt that counts. Of equal scores, the later one does."""
        ranked = list(self.kept[-1:])
        if counts == "best":
            ranked = sorted(self.kept, key=lambda each: (score(each), each.number))[-_MOST_KEPT:]
        return Ledger(self.used, tuple(sorted(ranked, key=lambda each: each.number))), ranked[-1] if ranked else None

    def to_json(self) -> dict[str, Any]:
        return {LEDGER: {"used": self.used, "kept": [attempt._asdict() for attempt in self.kept]}}


def read_ledger(metadata: dict[str, Any], limit: int | None) -> Ledger:
    """The last ledger that was handed on, with each submission since as an attempt, unless the grader failed on it."""
    ledger = Ledger()
    for submission in earlier_submissions(metadata):
        extra = (submission.get("results") or {}).get("extra_data") or {}
        if stored := extra.get(LEDGER):
            ledger = Ledger(stored["used"], tuple(Attempt(**attempt) for attempt in stored["kept"]))
        elif not (submission.get("autograder_error") or extra.get(FAILED)) and (limit is None or ledger.used < limit):
            score, time = read_score(submission), str(submission.get("submission_time") or "")
            attempt = Attempt(ledger.used + 1, time, score=score or 0.0)
            ledger = ledger._replace(used=ledger.used + 1) if score is None else ledger.adding(attempt)
    return ledger
