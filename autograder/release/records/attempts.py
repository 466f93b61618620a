"""One handed-in file and its marks. Worker processes use this, so it knows nothing of the database."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from fractions import Fraction
from functools import cached_property, lru_cache

from autograder.core.answers.answer_file import Matched
from autograder.core.answers.format_check import nothing_was_read
from autograder.core.marking.marker import mark_sheet
from autograder.core.marking.result import PartResult, Result
from autograder.core.problem.model import Sheet
from autograder.release.changes.regrade import Regrade, Solved, corrected
from autograder.release.intake import Submission
from autograder.release.manifest import Folders
from autograder.release.records.history import Award

_fraction = lru_cache(maxsize=1024)(Fraction)


@dataclass(frozen=True)
class Attempt:
    source: str
    sha256: str
    variant: str  # the student's own, or in a group the one that was answered
    submitted_at: datetime | None  # where it is known
    received_at: datetime
    matched: Matched
    marks: str  # the result as it is stored, with regrades and marks by hand
    flags: Sequence[str] = ()
    direct: bool = False  # it came through `submit`, not in a download
    passed_over: bool = False  # it came beside a later file that was already on record
    unreadable: bool = False  # it has answers, and none could be read when it came
    reissued: bool = False  # its variant has since been replaced
    number: int = 0  # from 1, in the order received
    version: int = 0  # how many times its marks have changed

    @property
    def is_blank(self) -> bool:
        return not self.matched.answers and not self.matched.refused

    @property
    def rank(self) -> int:
        """A file never counts in place of one that ranks higher, whatever their times and scores."""
        return 0 if self.is_blank else 1 if self.unreadable else 2 if self.reissued else 3

    @cached_property
    def result(self) -> Result:
        parts, notes = json.loads(self.marks)
        return Result(
            tuple(
                PartResult(name, label, status, _fraction(score), _fraction(most), *words)
                for name, label, status, score, most, *words in parts
            ),
            tuple(notes),
        )

    def is_same_file(self, other: Attempt) -> bool:
        """Whether `other` is this one again. A copy may have lost its time."""
        same_bytes = (self.sha256, self.variant) == (other.sha256, other.variant)
        return same_bytes and other.submitted_at in (None, self.submitted_at)

    def marked(self, sheet: Sheet, awards: Mapping[str, Sequence[Award]]) -> Attempt:
        return replace(self, marks=_stored(mark_matched(sheet, self.matched, awards)))


def _stored(result: Result) -> str:
    parts = [
        (p.id, p.label, p.status, str(p.score), str(p.max_score), p.typed, p.read_as, p.mistake, p.feedback)
        for p in result.parts
    ]
    return json.dumps([parts, result.notes], separators=(",", ":"))


def fitting_awards(
    awards: Mapping[str, Sequence[Award]], variant: str, matched: Matched
) -> dict[str, tuple[Fraction, str]]:
    """The latest mark by hand for each of these very answers."""
    return {
        part: (award.share, award.comment)
        for part, given in awards.items()
        for award in given
        if (award.variant, award.typed) == (variant, matched.answers.get(part, "").strip())
    }


def mark_matched(sheet: Sheet, matched: Matched, awards: Mapping[str, Sequence[Award]]) -> Result:
    fitting = fitting_awards(awards, sheet.variant, matched)
    return mark_sheet(sheet, matched.answers, matched.refused, matched.notes, fitting)


def attempt_of(submission: Submission, sheet: Sheet, awards: Mapping[str, Sequence[Award]]) -> Attempt:
    matched = submission.answers.match(sheet)
    result = mark_matched(sheet, matched, awards)
    return Attempt(
        submission.source,
        hashlib.sha256(submission.raw).hexdigest(),
        submission.variant,
        submission.submitted_at,
        datetime.now(timezone.utc).replace(microsecond=0),
        matched,
        _stored(result),
        submission.flags,
        unreadable=nothing_was_read(sheet, result),
    )


@dataclass(frozen=True)
class Pile:
    """One student's files, and all that marking them needs."""

    submissions: Sequence[Submission]
    awards: Mapping[str, Sequence[Award]]
    regrades: Mapping[int, Regrade]
    solved: Mapping[str, Solved] = field(default_factory=dict)  # by variant


def mark_pile(folders: Folders, pile: Pile) -> list[Attempt]:
    variants = {each.variant for each in pile.submissions}
    sheets = {
        code: corrected(folders.sheet(code, pages=False), pile.regrades, pile.solved.get(code, {})) for code in variants
    }
    return [attempt_of(each, sheets[each.variant], pile.awards) for each in pile.submissions]


def supersedes(new: Attempt, old: Attempt) -> bool:
    """The later one counts, but an untouched or unreadable answer file never replaces work."""
    if new.rank != old.rank:
        return new.rank > old.rank
    if new.submitted_at and old.submitted_at and new.submitted_at != old.submitted_at:
        return new.submitted_at > old.submitted_at
    return not new.passed_over


def last_of(attempts: Sequence[Attempt]) -> Attempt:
    last = attempts[0]
    for attempt in attempts[1:]:
        if supersedes(attempt, last):
            last = attempt
    return last
