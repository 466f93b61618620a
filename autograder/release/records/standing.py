"""Where a student stands: which attempt counts, and for how much."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import Literal

from autograder.core.answers.answer_file import Matched
from autograder.core.formula.text import counted
from autograder.core.marking.result import Result
from autograder.core.problem.model import Sheet
from autograder.core.rules.policy import days_late
from autograder.release.manifest import Release, Seat
from autograder.release.records.attempts import Attempt, fitting_awards, last_of, mark_matched
from autograder.release.records.history import History
from autograder.render.points import points_text


@dataclass(frozen=True)
class Standing:
    seat: Seat
    status: Literal["marked", "review", "missing", "excused"]
    variant: str  # the one that was answered
    result: Result | None  # of the attempt that counts, with marks by hand
    score: Fraction | None  # after any late penalty; None for missing and excused
    max_score: Fraction
    submitted_at: datetime | None = None
    attempt: Attempt | None = None
    days_late: int = 0
    attempts_left: int | None = None
    review: tuple[str, ...] = ()  # for staff alone: why a person should look
    remarks: tuple[str, ...] = ()  # for the student too: why the score is not the sum of the parts


def _occasion(attempt: Attempt) -> tuple[datetime, int] | None:
    """Files handed in together are one attempt. An empty or unreadable file costs none, nor one with no time."""
    if attempt.submitted_at is None or attempt.is_blank or attempt.unreadable:
        return None
    return attempt.submitted_at, attempt.number * attempt.direct


def _occasions(attempts: Sequence[Attempt], replaced: str | None = None) -> list[tuple[datetime, int]]:
    """Those on the current sheet, or on a replaced variant: each has the whole limit."""
    on_sheet = (each for each in attempts if (each.variant if each.reissued else None) == replaced)
    return sorted(set(filter(None, map(_occasion, on_sheet))))


def _is_over_limit(attempt: Attempt, attempts: Sequence[Attempt], limit: int | None) -> bool:
    replaced = attempt.variant if attempt.reissued else None
    return limit is not None and _occasion(attempt) in _occasions(attempts, replaced)[limit:]


def attempts_left(student: str, attempts: Sequence[Attempt], history: History) -> int | None:
    limit = history.limit(student)
    return None if limit is None else max(0, limit - len(_occasions(attempts)))


def counted_attempt(student: str, attempts: Sequence[Attempt], history: History) -> Attempt | None:
    policy, due, limit = history.policy, history.due(student), history.limit(student)
    eligible = [
        each
        for each in attempts
        if not _is_over_limit(each, attempts, limit) and not policy.is_too_late(days_late(due, each.submitted_at))
    ]
    if choice := history.choices.get(student):
        eligible = [attempts[choice.attempt - 1], *(each for each in eligible if each.number > choice.among)]
    if policy.counts == "best" and len(eligible) > 1:
        highest = max(each.rank for each in eligible)
        eligible = [each for each in eligible if each.rank == highest]
        scores = [each.result.score * policy.share_kept(days_late(due, each.submitted_at)) for each in eligible]
        best = max(scores)
        eligible = [each for each, score in zip(eligible, scores, strict=True) if score == best]
    return last_of(eligible) if eligible else None


def review_notes(attempt: Attempt) -> list[str]:
    """Why a person should look at this file's mark before it is final."""
    statuses = [part.status for part in attempt.result.parts]
    notes = list(_unmarked(attempt.result))
    if attempt.is_blank:
        notes.append("no answers in the file")
    elif attempt.matched.notes and "blank" in statuses:
        notes.append("some lines were not read: see the feedback")
    return [*attempt.flags, *notes]


def _unmarked(result: Result) -> Iterator[str]:
    for status, what in (("unreadable", "unreadable"), ("manual", "to mark by hand")):
        if count := sum(part.status == status for part in result.parts):
            yield f"{counted(count, 'answer')} {what}"


def standing_of(
    release: Release,
    seat: Seat,
    attempts: Sequence[Attempt],
    unusable: Sequence[str],
    history: History,
    sheet: Callable[[str], Sheet],
) -> Standing:
    student, policy = seat.student.id, history.policy
    attempt, awards = counted_attempt(student, attempts, history), history.awards(student)
    result, late, review, remarks = None, 0, [], []
    if attempt:
        result, late = attempt.result, days_late(history.due(student), attempt.submitted_at)
        review = [*review_notes(attempt), *_doubts(seat, attempt, history)]
    elif awards or attempts:
        result = mark_matched(sheet(seat.variant), Matched(), awards)
        review = ["handed in too late to count" if attempts else "no answer file; only marks by hand"]
    else:
        review = list(unusable)
    score = result.score * policy.share_kept(late) if result else None

    if late and policy.late_penalty:
        lost = points_text(100 * (1 - policy.share_kept(late)))
        remarks.append(f"{counted(late, 'day')} late: {lost}% off.")
    elif late and policy.late_penalty is None and policy.late_days is None:
        review.append(f"{counted(late, 'day')} late, and no late penalty is set")
    remarks += _uncounted(student, attempts, attempt, history)
    if student in history.totals:
        score, comment = history.totals[student]
        review, remarks = [], [f"The total was set by hand. {comment}".strip()]

    status: Literal["marked", "review", "missing", "excused"] = "review" if review else "marked"
    if student in history.excused:
        status, score, review, remarks = "excused", None, [], ["Excused: this assignment does not count."]
    elif score is None:
        status = "missing"
    if result:
        most = result.max_score
    elif any(regrade.action == "drop" for regrade in history.regrades.values()):
        most = sheet(seat.variant).points
    else:
        most = sum(release.points, Fraction(0))
    if score is not None and score > most:  # a total set by hand, before a whole problem was dropped
        status, review = "review", [*review, f"the total is above the {points_text(most)} points that are left"]
    variant, at = (attempt.variant, attempt.submitted_at) if attempt else (seat.variant, None)
    left = attempts_left(student, attempts, history)
    return Standing(seat, status, variant, result, score, most, at, attempt, late, left, tuple(review), tuple(remarks))


def _doubts(seat: Seat, attempt: Attempt, history: History) -> Iterator[str]:
    if attempt.variant in seat.replaced:
        yield f"answers variant {attempt.variant}, which has since been reissued"
    awards = history.awards(seat.student.id)
    stale = awards.keys() - fitting_awards(awards, attempt.variant, attempt.matched).keys()
    for part in attempt.result.parts if stale else ():
        if part.id in stale and part.score < part.max_score:
            yield f"the mark by hand for {part.label} was for another answer"


def _uncounted(student: str, attempts: Sequence[Attempt], chosen: Attempt | None, history: History) -> Iterator[str]:
    others = [each for each in attempts if each is not chosen and not each.is_blank]
    limit, due = history.limit(student), history.due(student)
    if limit and any(_is_over_limit(each, attempts, limit) for each in others):
        yield f"Work beyond the limit of {counted(limit, 'attempt')} does not count."
    if chosen and not chosen.unreadable and any(each.unreadable and each.number > chosen.number for each in others):
        yield "A later file had no readable answer, and does not count."
    if any(history.policy.is_too_late(days_late(due, each.submitted_at)) for each in others):
        yield "Work handed in after the assignment closed does not count."
