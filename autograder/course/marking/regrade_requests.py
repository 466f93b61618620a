"""A student's request to have one part marked again, and the staff's answer to it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import func

from autograder.core.errors import StaffError, StudentError
from autograder.core.marking.result import HAND_MARK, PartResult
from autograder.core.problem.model import Problem, Step
from autograder.course.console.students import mark_by_hand
from autograder.course.course import Course
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.answers import asked
from autograder.course.people.students import Person
from autograder.course.schema import requests
from autograder.release.changes.hand_marks import HandMark
from autograder.release.changes.regrade import Regrade
from autograder.release.records import Attempt, Grade
from autograder.release.records.history import Edit
from autograder.release.records.store import now
from autograder.release.use_cases.portal import Work
from autograder.render.points import points_text

LONGEST_REASON, LONGEST_REPLY = 1000, 2000
MOST_FOR_A_PART, MOST_FOR_AN_ASSIGNMENT = 2, 10
_NEW_MARK, _EARLIER = "Changed after your regrade request.", "The earlier feedback was:"


class Reply(NamedTuple):
    by: str
    reply: str
    before: str  # the part's points, as they are written
    after: str


@dataclass(frozen=True)
class RegradeRequest:
    number: int
    assignment: IssuedAssignment
    person: Person
    asked_at: datetime
    answered_at: datetime | None
    answer: Reply | None  # None while it is open
    attempt: int
    part: str  # its id on the sheet
    label: str
    reason: str

    @property
    def is_about_withdrawn(self) -> bool:
        """Whether its script was withdrawn, as someone else's may be, and none on the same sheet has replaced it."""
        records, student = self.assignment.records, self.assignment.student_id(self.person) or ""
        if not records.release.on_paper:
            return False
        attempts = records.attempts(student)
        standing = records.history().standing(student, attempts)
        return all(each.variant != attempts[self.attempt - 1].variant for each in standing)


@dataclass(frozen=True)
class Disputed:
    """The part that a request is about, as it is marked now."""

    grade: Grade
    attempt: Attempt  # the one that counts, unless that is for another sheet than the request was
    problem: Problem
    step: Step
    mark: PartResult
    typed_then: str  # in the attempt that was asked about
    has_set_total: bool  # which no part's points then change

    @property
    def counts(self) -> bool:
        return self.attempt == self.grade.attempt

    @property
    def stamp(self) -> str:
        """Differs whenever the mark, or what it is for, has changed."""
        return hashlib.sha256(ascii((self.attempt.number, self.counts, self.mark)).encode()).hexdigest()[:16]


def find_requests(course: Course, **equal: Any) -> list[RegradeRequest]:
    """The requests about the course's present assignments, oldest first. `equal` is as in `Database.find`."""
    assignments, people = {each.key: each for each in course.assignments.values()}, course.people.by_number
    return [
        RegradeRequest(
            row.number,
            assignments[row.release],
            people[row.person],
            row.asked_at,
            row.answered_at,
            row.answer and Reply(*row.answer),
            **row.details,
        )
        for row in course.database.find(requests, **equal)
        if row.release in assignments and row.person in people
    ]


def count_open(course: Course) -> int:
    keys = [each.key for each in course.assignments.values()]
    query = course.database.select(requests).with_only_columns(func.count()).order_by(None)
    rows = course.database.rows(query.where(requests.c.answered_at.is_(None), requests.c.release.in_(keys)))
    return sum(count for (count,) in rows)


class Asking:
    """What one student has asked about an assignment, and what they may still ask."""

    def __init__(self, assignment: IssuedAssignment, person: Person, work: Work) -> None:
        self.assignment, self.person, self.work = assignment, person, work
        self.requests = find_requests(assignment.course, release=assignment.key, person=person.number)
        self._counted = [each for each in self.requests if not each.is_about_withdrawn]  # towards the limits
        self.attempt = work.grade.attempt if work.marks.shown and work.grade.score is not None else None
        self._days = assignment.course.file.regrade_days
        self._ended = assignment.end_for(work.seat, work.history) if self.attempt and self._days else None

    def about(self, part: str) -> list[RegradeRequest]:
        return [each for each in self._counted if each.part == part]

    def closes(self, part: PartResult) -> datetime | None:
        """When requests about a part close. None if they never do."""
        if not (self._days and self.attempt):
            return None
        changes, history = self.work.history.changes, self.work.history
        marked = (each.at for each in changes if self._shows_or_marks(history.subject(each.edit), part.id))
        return max(filter(None, (self.attempt.received_at, self._ended, *marked))) + timedelta(days=self._days)

    def why_not(self, part: PartResult) -> str:
        """Why they cannot ask about a part of the attempt that counts. Empty if they can."""
        return next(self._obstacles(part), "")

    def _obstacles(self, part: PartResult) -> Iterator[str]:
        earlier = self.about(part.id)
        if self._days == 0:
            yield "This course does not take regrade requests here. Ask your instructor."
        if any(each.answer is None for each in earlier):
            yield "Your request about this part is waiting for an answer."
        if part.score >= part.max_score:
            yield "This part has all its points."
        if part.status == "manual":
            yield "This part has not been marked yet."
        if len(earlier) >= MOST_FOR_A_PART:
            yield f"You can ask about a part {MOST_FOR_A_PART} times. To take it further, speak to your instructor."
        if len(self._counted) >= MOST_FOR_AN_ASSIGNMENT:
            yield f"You can make {MOST_FOR_AN_ASSIGNMENT} requests about an assignment. Speak to your instructor."
        if (closes := self.closes(part)) and closes < now():
            yield f"Requests about this part closed at {self.assignment.course.local_text(closes)}."

    def _shows_or_marks(self, edit: Edit, part: str) -> bool:
        """Whether a change marked this part, or may be what first let the student see its mark."""
        if edit.action == "regrade" and self.attempt:
            problem, step = asked(self.assignment.sheet(self.attempt.variant, self.work.history), part)
            return step in Regrade(**edit.details).steps(problem, self.attempt.variant)
        if edit.action == "override":
            return part in edit.details.get(self.work.seat.student.id, ())
        return edit.action == "settings" and edit.details.get("show_marks", "never") != "never"


def ask(assignment: IssuedAssignment, person: Person, attempt: int, label: str, reason: str) -> None:
    """Store a request about a part of the attempt that counts. Sending an open one again changes nothing."""
    database, seat = assignment.course.database, assignment.seat_of(person)
    assert seat
    reason, work = _typed(reason, LONGEST_REASON, "reason", StudentError), assignment.work(seat)
    with database.writing():
        asking = Asking(assignment, person, work)
        if asking.attempt is None or asking.attempt.number != attempt:
            raise StudentError("You can ask only about the attempt that counts, once its marks are shown.")
        part = next((each for each in asking.attempt.result.parts if each.label == label), None)
        if part is None:
            raise StudentError("Your sheet has no such part.")
        if any(each.answer is None and each.reason == reason for each in asking.about(part.id)):
            return
        if obstacle := asking.why_not(part):
            raise StudentError(obstacle)
        row = {"number": database.next_number(requests), "release": assignment.key, "person": person.number}
        details = {"attempt": attempt, "part": part.id, "label": label, "reason": reason}
        database.insert(requests, [{**row, "asked_at": now(), "details": details}])


def disputed(request: RegradeRequest) -> Disputed:
    assignment, seat = request.assignment, request.assignment.seat_of(request.person)
    assert seat  # a student keeps their seat, even if they drop the course
    grade, then = assignment.grade(seat), assignment.records.attempts(seat.student.id)[request.attempt - 1]
    attempt = grade.attempt if grade.attempt and grade.attempt.variant == then.variant else then
    mark = next(each for each in attempt.result.parts if each.id == request.part)
    history = assignment.records.history()
    problem, step = asked(assignment.sheet(attempt.variant, history), request.part)
    typed_then = then.matched.answers.get(request.part, "").strip()
    return Disputed(grade, attempt, problem, step, mark, typed_then, seat.student.id in history.totals)


def answer(course: Course, number: int, who: str, reply: str, points: str, seen: str) -> Reply:
    """Reply, and give any new points, in one transaction. `seen` is the `stamp` of the mark that they looked at."""
    reply = _typed(reply, LONGEST_REPLY, "reply", StaffError)
    with course.database.writing():
        (request,) = find_requests(course, number=number)
        if request.answer:
            raise StaffError(f"{request.answer.by} has already answered this request, so your reply was not sent.")
        with request.assignment.records.writing():
            before = disputed(request)
            if before.stamp != seen:
                raise StaffError(
                    "This mark has changed since you loaded the page, so your reply was not sent. "
                    "Look at it as it is now, and send your reply again if it still holds."
                )
            if points and points.replace(",", ".") != points_text(before.mark.score):
                _give(request, before, who, points, _new_feedback(before.mark))
            elif before.counts and before.mark.status == "unreadable" and before.mark.max_score:
                # A person has now looked at it, so it must not go on waiting for one.
                _give(request, before, who, points_text(before.mark.score), before.mark.feedback)
            after = disputed(request)
        given = Reply(who, reply, points_text(before.mark.score), points_text(after.mark.score))
        course.database.update(requests, requests.c.number == number, answered_at=now(), answer=given)
    return given


def _new_feedback(mark: PartResult) -> str:
    """The feedback for new points, which keeps what a marker wrote."""
    written = mark.feedback.removeprefix(HAND_MARK).strip() if mark.has_hand_mark else ""
    if written.startswith(_NEW_MARK):
        return written
    return f"{_NEW_MARK} {_EARLIER} {written}" if written else _NEW_MARK


def _give(request: RegradeRequest, part: Disputed, who: str, points: str, feedback: str) -> None:
    if not part.counts:
        raise StaffError("This attempt no longer counts, so its points cannot be changed. Leave the points empty.")
    mark = HandMark(part.grade.seat.student.id, part.mark.label, points, feedback, place="New points: ")
    mark_by_hand(request.assignment, part.grade.seat, mark, who, f"Regrade request {request.number}")


def _typed(text: str, longest: int, what: str, error: type[StaffError | StudentError]) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise error(f"Write a {what}, and send it again.")
    if len(text) > longest:
        raise error(f"Your {what} has {len(text):,} characters. Shorten it to {longest:,} or fewer.")
    return text
