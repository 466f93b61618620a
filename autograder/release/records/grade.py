"""A student's grade for one release: the score of the attempt that counts, and the notes that go with it."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import Literal

from autograder.core.answers.answer_file import Matched
from autograder.core.formula.text import counted
from autograder.core.marking.result import Result
from autograder.core.problem.model import Sheet
from autograder.core.rules.counting import attempts_left, counted_attempt, is_over_limit
from autograder.core.rules.policy import Policy
from autograder.release.manifest import Release, Seat
from autograder.release.records.attempts import Attempt, fitting_awards, mark_matched
from autograder.release.records.history import History
from autograder.release.records.reported import EARLIER_UPLOAD_COUNTS, square_with_gradescope
from autograder.release.records.typed import (
    ProblemPoints,
    disputes,
    outside_typed,
    problem_scores,
    typed_remarks,
    typed_total,
)
from autograder.render.points import points_text

# "pending" is paper that nobody has marked or called missing, or work with marks typed for only some problems.
Status = Literal["marked", "review", "pending", "missing", "excused", "dropped"]


@dataclass(frozen=True)
class Grade:
    seat: Seat
    status: Status
    variant: str  # the one that was answered
    result: Result | None  # of the attempt that counts, with marks by hand
    score: Fraction | None  # after any late penalty; None unless it is marked or to review
    max_score: Fraction
    submitted_at: datetime | None = None
    attempt: Attempt | None = None
    days_late: int = 0
    attempts_left: int | None = None
    review: tuple[str, ...] = ()  # for staff alone: why a person should look
    remarks: tuple[str, ...] = ()  # for the student too: why the score is not the sum of the parts
    awaiting: tuple[str, ...] = ()  # the labels of the parts that a person has yet to mark
    unread: tuple[str, ...] = ()  # and of those whose answers could not be read
    due_text: str | None = None  # the student's due date, if it is not the one that was issued
    problems: tuple[ProblemPoints, ...] = ()  # only where some mark was typed for a whole problem

    @property
    def typed(self) -> dict[int, ProblemPoints]:
        """The problems whose typed marks count in place of their parts in `result`, by number."""
        return {each.number: each for each in self.problems if each.typed is not None}

    @property
    def typed_remarks(self) -> list[str]:
        """Those of the `remarks` that list the typed marks."""
        return typed_remarks(self.problems)

    @property
    def explanation(self) -> tuple[str, ...]:
        """All that a student is told beside their score."""
        waits = (
            (self.awaiting, "Still to be marked by hand, so the mark may rise"),
            (self.unread, "Could not be read, and so left for a person to look at"),
        )
        return (*self.remarks, *(f"{why}: {', '.join(labels)}." for labels, why in waits if labels))


def counted_for(student: str, attempts: Sequence[Attempt], history: History) -> Attempt | None:
    """The attempt that counts, with the student's extensions and any choice that staff made."""
    choice, attempts = history.choices.get(student), history.standing(student, attempts)
    return counted_attempt(attempts, history.policy_for(student), lambda each: each.result.score, choice)


def review_notes(attempt: Attempt, problems: tuple[ProblemPoints, ...] = ()) -> list[str]:
    """Why a person should look at this file's mark before it is final."""
    result = outside_typed(attempt.result, problems)
    statuses, notes = [part.status for part in result.parts], list(_unmarked(result))
    if attempt.is_blank and statuses:
        notes.append("no answers in the file")
    elif attempt.matched.notes and "blank" in statuses:
        notes.append("some lines were not read: see the feedback")
    marked_again = tuple(mark_left_behind(part.label) for part in result.parts if part.has_hand_mark)
    return [*(flag for flag in attempt.flags if not flag.startswith(marked_again)), *notes]


def mark_left_behind(label: str) -> str:
    """How a flag starts that asks for a part to be marked by hand again. It lapses once that is done."""
    return f"{label} was given "


def _unmarked(result: Result) -> Iterator[str]:
    for status, what in (("unreadable", "unreadable"), ("manual", "to mark by hand")):
        if count := sum(part.status == status for part in result.parts):
            yield f"{counted(count, 'answer')} {what}"


def grade_of(
    release: Release,
    seat: Seat,
    attempts: Sequence[Attempt],
    unusable: Sequence[str],
    history: History,
    sheet: Callable[[str], Sheet],
    absent: Container[str] = (),
) -> Grade:
    """Work out a grade. On paper, only those who are `absent` can be missing."""
    student, policy = seat.student.id, history.policy_for(seat.student.id)
    attempts = history.standing(student, attempts)
    attempt, awards = counted_for(student, attempts, history), history.awards(student)
    variant, at = (attempt.variant, attempt.submitted_at) if attempt else (seat.variant, None)
    result, late, review, remarks = None, policy.days_late(at), [], []
    if attempt:
        result = attempt.result
    elif attempts or history.marked_without_work(student):
        result = mark_matched(sheet(seat.variant), Matched(), awards)
        review = ["handed in too late to count" if attempts else "no answer file; only marks by hand"]
    else:
        review = list(unusable)
    earned, problems = result.score if result else None, tuple[ProblemPoints, ...]()
    if typed := history.typed.get(student):
        scores = problem_scores(release, history, typed, result, lambda: sheet(variant), has_work=bool(attempt))
        problems = tuple(scores)
        earned, review, remarks = typed_total(problems), list(disputes(problems)), typed_remarks(problems)
    if attempt:
        review += [*review_notes(attempt, problems), *_doubts(seat, attempt, history)]
    score = None if earned is None else earned * policy.share_kept(at)

    if late and policy.late_penalty:
        lost = points_text(100 * (1 - policy.share_kept(at)))
        free = policy.free_days_used(at)
        covered = f", using {counted(free, 'free late day')}" if free else ""
        remarks.append(f"{counted(late, 'day')} late{covered}: {'no penalty' if free == late else f'{lost}% off'}.")
    elif late and not policy.takes_late_work:
        review.append(f"{counted(late, 'day')} late, and no late penalty is set")
    remarks += _uncounted(attempts, attempt, policy)
    squared = square_with_gradescope(release, seat, attempts, attempt, history, sheet)
    if squared.score is not None and typed:
        review.append(f"Gradescope gave {points_text(squared.score)} for an earlier upload, but typed marks count")
    elif squared.score is not None:
        score, review, remarks = squared.score, [], [EARLIER_UPLOAD_COUNTS]
    review += squared.review
    if student in history.totals:
        score, comment = history.totals[student]
        review, remarks = [], [f"The total was set by hand. {comment}".strip()]

    status: Status = "review" if review else "marked"
    if seat.dropped:
        status, score, review, remarks = "dropped", None, [], []
    elif student in history.excused:
        status, score, review, remarks = "excused", None, [], ["Excused: this assignment does not count."]
    elif score is None:
        status = "pending" if typed or (release.on_paper and student not in absent) else "missing"
    if result:
        most = result.max_score
    elif any(regrade.action == "drop" for regrade in history.regrades.values()):
        most = sheet(seat.variant).points
    else:
        most = sum(release.points, Fraction(0))
    if score is not None and score > most:  # a total set by hand, before a whole problem was dropped
        status, review = "review", [*review, f"the total is above the {points_text(most)} points that are left"]
    left = attempts_left(attempts, policy)
    is_final = student in history.totals or score is None
    parts = outside_typed(result, problems).parts if result and not is_final else ()
    awaiting, unread = (
        tuple(part.label for part in parts if part.status == each and part.score < part.max_score)
        for each in ("manual", "unreadable")
    )
    notes = tuple(review), tuple(remarks), awaiting, unread, history.due_text(student), problems
    return Grade(seat, status, variant, result, score, most, at, attempt, late, left, *notes)


def _doubts(seat: Seat, attempt: Attempt, history: History) -> Iterator[str]:
    if attempt.variant in seat.replaced:
        yield f"answers variant {attempt.variant}, which has since been reissued"
    awards = history.awards(seat.student.id)
    stale = awards.keys() - fitting_awards(awards, attempt.variant, attempt.matched).keys()
    for part in attempt.result.parts if stale else ():
        if part.id in stale and part.score < part.max_score:
            yield f"the mark by hand for {part.label} was for another answer"


def _uncounted(attempts: Sequence[Attempt], chosen: Attempt | None, policy: Policy) -> Iterator[str]:
    others = [each for each in attempts if each is not chosen and not each.is_blank]
    if policy.attempts and any(is_over_limit(each, attempts, policy) for each in others):
        yield f"Work beyond the limit of {counted(policy.attempts, 'attempt')} does not count."
    if chosen and not chosen.unreadable and any(each.unreadable and each.number > chosen.number for each in others):
        yield "A later file had no readable answer, and does not count."
    if any(policy.is_too_late(each.submitted_at) for each in others):
        yield "Work handed in after the assignment closed does not count."
