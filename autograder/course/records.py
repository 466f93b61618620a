"""Every submission that has been graded, byte for byte, and its marks. Nothing here is ever deleted."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone
from fractions import Fraction
from pathlib import Path

from autograder.course.release import Folders, Seat, damaged
from autograder.course.submissions import Submission
from autograder.files.paths import write_atomically
from autograder.grading.result import Result


@dataclass
class Attempt:
    source: str
    sha256: str
    variant: str  # the student's own, or in a group the one that was answered
    submitted_at: str | None  # ISO 8601, where the download says
    received_at: str
    flags: list[str]
    is_blank: bool
    counts: bool = False
    max_score: str = "0"
    notes: list[str] = field(default_factory=list)  # about lines that were not read
    marks: dict[str, tuple[str, str]] = field(default_factory=dict)  # each part's status and exact score

    def set_marks(self, result: Result) -> None:
        self.marks = {part.id: (part.status, str(part.score)) for part in result.parts}
        self.max_score = str(result.max_score)
        self.notes = list(result.notes)

    def score(self, problem: int | None = None) -> Fraction:
        prefix = "" if problem is None else f"{problem}."
        return sum((Fraction(score) for part, (_, score) in self.marks.items() if part.startswith(prefix)), Fraction(0))

    def parts_that_are(self, status: str) -> int:
        return sum(each == status for each, _ in self.marks.values())


class Record:
    """One student's attempts, in the order received. Changes are kept by `save`."""

    def __init__(self, folders: Folders, seat: Seat) -> None:
        self._folder = folders.submissions(seat)
        self._index = self._folder / "record.json"
        self._unsaved: dict[str, bytes] = {}
        self.attempts = _read(self._index)

    @property
    def counted(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.counts), None)

    def add(self, submission: Submission, is_blank: bool) -> Attempt:
        """The submission's attempt, which may be on record already."""
        sha256 = hashlib.sha256(submission.raw).hexdigest()
        submitted_at = submission.submitted_at.isoformat() if submission.submitted_at else None
        for attempt in self.attempts:
            if attempt.sha256 == sha256 and submitted_at in (None, attempt.submitted_at):
                return attempt
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        attempt = Attempt(submission.source, sha256, submission.variant, submitted_at, now, submission.flags, is_blank)
        self.attempts.append(attempt)
        self._unsaved[sha256] = submission.raw
        return attempt

    def offer(self, offered: Attempt, *, insist: bool) -> None:
        """A new attempt counts if it supersedes the one that did. Grading an old file again changes nothing."""
        counted = self.counted
        if insist or counted is None or (offered.sha256 in self._unsaved and supersedes(offered, counted)):
            for attempt in self.attempts:
                attempt.counts = attempt is offered

    def save(self) -> None:
        for sha256, raw in self._unsaved.items():
            write_atomically(self._folder / f"{sha256[:16]}.txt", raw)
        write_atomically(self._index, json.dumps([asdict(attempt) for attempt in self.attempts]).encode("ascii"))
        self._unsaved.clear()


def supersedes(new: Attempt, old: Attempt) -> bool:
    """The later one counts, but an untouched answer file never replaces work."""
    if new.is_blank != old.is_blank:
        return old.is_blank
    if new.submitted_at and old.submitted_at:
        return _instant(new.submitted_at) >= _instant(old.submitted_at)
    return True


def _instant(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def _read(index: Path) -> list[Attempt]:
    try:
        return [Attempt(**stored) for stored in json.loads(index.read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError) as error:
        raise damaged(index) from error
