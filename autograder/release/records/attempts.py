"""One handed-in file and its marks. Worker processes use this, so it knows nothing of the database."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from fractions import Fraction
from functools import cached_property

from autograder.core.answers.answer_file import Matched
from autograder.core.answers.format_check import nothing_was_read
from autograder.core.formula.values import fraction
from autograder.core.marking.marker import mark_sheet
from autograder.core.marking.result import PartResult, Result
from autograder.core.problem.model import Sheet
from autograder.core.rules.counting import HandIn
from autograder.release.intake import Submission
from autograder.release.records.history import Award


@dataclass(frozen=True)
class Attempt(HandIn):
    """A hand-in with its marks, as the records keep it."""

    marks: str  # the result as it is stored, with regrades and marks by hand
    flags: Sequence[str] = ()  # what staff should know
    version: int = 0  # how many times its marks have changed

    @cached_property
    def result(self) -> Result:
        parts, notes = json.loads(self.marks)
        return Result(
            tuple(
                PartResult(name, label, status, fraction(score), fraction(most), *words)
                for name, label, status, score, most, *words in parts
            ),
            tuple(notes),
        )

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


def attempt_of(
    submission: Submission, matched: Matched, sheet: Sheet, awards: Mapping[str, Sequence[Award]]
) -> Attempt:
    """Mark answers, ready for `admit`."""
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
        reported=submission.reported,
    )
