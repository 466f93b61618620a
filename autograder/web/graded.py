"""A release as the service offers it: whose link this is, what they may see, and handing in.

The pages and the API both go through this. Nothing that a request depends on is kept here: the records and the
release's files are the truth, and the caches hold only what is frozen.
"""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, HTTPException, Request

from autograder.core.answers.part_names import Names
from autograder.core.errors import InputError
from autograder.core.problem.model import Problem, Sheet
from autograder.core.rules.policy import days_late
from autograder.practice.overlap import ingredients
from autograder.practice.reading import how_read
from autograder.release.disclosure import Disclosure, closed_because, marks_disclosure, solution_disclosure
from autograder.release.manifest import Release, Seat
from autograder.release.records import Attempt, Records, Standing, links
from autograder.release.records.database import StorageError
from autograder.release.records.history import History
from autograder.release.records.standing import standing_of
from autograder.release.records.store import now
from autograder.web.live_report import LiveReport
from autograder.web.refused_work import capped_records

NOT_STORED = (
    "There is no receipt: the server could not confirm that your work is stored. "
    "Try again in a moment. Sending the same answers again never uses a second attempt."
)
_UNAVAILABLE = "The records cannot be reached just now. Try again in a moment, or tell your instructor."
_NO_LINK = "This link does not work. Check that you copied all of it, or ask your instructor for a new one."
_SHEETS_KEPT = 256
_log = logging.getLogger("uvicorn.error")


@dataclass(frozen=True)
class Work:
    """One student's own work, at one moment. `standing` and `attempts` hold marks: show them only if `marks.shown`."""

    seat: Seat
    sheet: Sheet
    history: History
    attempts: list[Attempt]
    standing: Standing
    closed: str  # why they cannot hand in; empty if they can
    days_late: int  # that work handed in now would be
    marks: Disclosure
    solution: Disclosure

    @property
    def due(self) -> datetime | None:
        return self.history.due(self.seat.student.id)


class Course:
    """Threads share one. Every method but `hand_in` and `report` blocks."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._issued: tuple[object, Records, Mapping[str, frozenset[bytes]], frozenset[bytes]]
        self._issued = (None, records, {}, frozenset())
        self._corrected = lru_cache(_SHEETS_KEPT)(lambda variant, changes: self.records.sheet(variant))
        # Submissions wait for the database here, so that pages still load during the rush before a deadline.
        self._writers = CapacityLimiter(2)
        self._report = LiveReport()
        self._current()

    @property
    def records(self) -> Records:
        return self._current()[0]

    def withheld(self, problem: Problem) -> bool:
        with _guarded():
            return not self._current()[2].isdisjoint(ingredients(problem))

    def seat(self, token: str) -> Seat:
        with _guarded():
            records = self.records
            seat = records.release.seat_by_id.get(links.holder_of(records, token) or links.STAFF)
        if seat is None:
            raise HTTPException(404, _NO_LINK)
        return seat

    @contextmanager
    def for_staff(self, token: str) -> Iterator[Records]:
        with _guarded():
            if links.holder_of(self.records, token) != links.STAFF:
                raise HTTPException(404, _NO_LINK)
            yield self.records

    async def report(self, token: str) -> bytes:
        def made() -> bytes:
            with self.for_staff(token) as records:
                return self._report.page(records)

        return await to_thread.run_sync(made, limiter=self._report.one_at_a_time)

    def sheet(self, variant: str, history: History | None = None) -> Sheet:
        with _guarded():
            return self._corrected(variant, len((history or self.records.history()).changes))

    def work(self, seat: Seat) -> Work:
        with _guarded():
            records, student, at = self.records, seat.student.id, now()
            history, attempts = records.history(), records.attempts(student)
            standing = standing_of(records.release, seat, attempts, (), history, self.sheet)
            left, handed_in = standing.attempts_left, any(not each.is_blank for each in attempts)
            return Work(
                seat,
                self.sheet(seat.variant, history),
                history,
                attempts,
                standing,
                closed_because(history, student, left, at),
                days_late(history.due(student), at),
                self._marks(seat, history, left, at),
                solution_disclosure(history, student, handed_in, left, self._sharing(seat), at),
            )

    def read(self, token: str, part: str, text: str) -> dict[str, str | None]:
        sheet = self.sheet(self.seat(token).variant)
        steps = {step.label: step for _, step in sheet.parts()} | dict(sheet.parts())
        if part not in steps:
            raise InputError(f"Your sheet has no part {part[:60]!r}. Give a part's id or label.")
        return how_read(steps[part], text)

    async def hand_in(
        self, token: str, source: str, file: Callable[[Seat, Sheet], bytes], after: int | None
    ) -> dict[str, Any]:
        """The receipt, once the work is stored. Call it as soon as the whole request is in: that is its time."""
        try:
            return await to_thread.run_sync(self._hand_in, token, source, file, after, now(), limiter=self._writers)
        except HTTPException as error:
            raise (HTTPException(503, NOT_STORED, error.headers) if error.status_code == 503 else error) from None

    def receipt(self, work: Work, number: int) -> dict[str, Any]:
        """What a student may know of an attempt: always how it was read, and its marks only once they are shown."""
        if not 1 <= number <= len(work.attempts):
            raise HTTPException(404, "You have no attempt with this number.")
        attempt, parts = work.attempts[number - 1], []
        for name, step in self.sheet(attempt.variant, work.history).parts():
            typed = attempt.matched.answers.get(name, "")
            reading = how_read(step, typed)
            reading["error"] = attempt.matched.refused.get(name) or reading["error"]
            parts.append({"id": name, "label": step.label, "typed": typed, **reading})
        return {
            "attempt": number,
            "sha256": attempt.sha256,
            "variant": attempt.variant,
            "submitted_at": attempt.submitted_at and attempt.submitted_at.isoformat(),
            "days_late": days_late(work.due, attempt.submitted_at),
            "attempts_left": work.standing.attempts_left,
            "answers": parts,
            "notes": list(attempt.matched.notes),
            "marks": attempt.result.to_json() if work.marks.shown else None,
        }

    def _hand_in(
        self, token: str, source: str, file: Callable[[Seat, Sheet], bytes], after: int | None, at: datetime
    ) -> dict[str, Any]:
        seat = self.seat(token)
        raw = file(seat, self.sheet(seat.variant))
        try:
            stored = self.records.submit(seat.student.id, raw, source, at, after)
        except InputError as error:
            if isinstance(error, StorageError) or str(self._records.release.folders.private) in str(error):
                raise _unavailable(error) from None
            raise HTTPException(409 if self.work(seat).closed else 422, str(error)) from None
        return self.receipt(self.work(seat), stored.number)

    def _marks(self, seat: Seat, history: History, left: int | None, at: datetime) -> Disclosure:
        """Marks on a shared problem tell which answers are right, so they wait for classmates as solutions do."""
        own = marks_disclosure(history, seat.student.id, left, at)
        if not own.shown or history.policy.show_marks != "after-due":
            return own
        others = (each for each in self._sharing(seat) if each != seat.student.id and each not in history.excused)
        if all(marks_disclosure(history, other, None, at).shown for other in others):
            return own
        return Disclosure(False, "Marks appear once the assignment has closed for everyone.")

    def _sharing(self, seat: Seat) -> Iterator[str]:
        records, by_variant, _ = self._current()
        own = by_variant[seat.variant]
        yield from (each.student.id for each in records.release.seats if not own.isdisjoint(by_variant[each.variant]))

    def _current(self) -> tuple[Records, Mapping[str, frozenset[bytes]], frozenset[bytes]]:
        """The records, each variant's ingredients and all of them. A reissue or a new student needs no restart."""
        folders = self._records.release.folders
        status = folders.manifest.stat()
        stamp, issued = (status.st_ino, status.st_mtime_ns, status.st_size), self._issued
        if stamp != issued[0]:
            release = Release.open(folders.root)
            by_variant = {
                code: issued[2].get(code) or frozenset().union(*map(ingredients, folders.sheet(code).problems))
                for code in release.variants
            }
            records = capped_records(release, self._records.store.database)
            self._issued = issued = (stamp, records, by_variant, frozenset().union(*by_variant.values()))
        return issued[1:]


def answer_file(seat: Seat, variant: str, answers: Mapping[str, str]) -> bytes:
    """The same answers always give the same bytes, which is how a retry is known."""
    typed = {name: text.replace("\r\n", "\n").strip() for name, text in sorted(answers.items()) if text.strip()}
    return json.dumps({"student": seat.student.id, "variant": variant, "answers": typed}, indent=1).encode("ascii")


def by_label(sheet: Sheet, answers: Mapping[str, str]) -> dict[str, str]:
    """Answers by id, named as in answers.txt. An id such as `1.b` can also be read as a label."""
    names = Names(sheet)
    labels = {name: step.label for name, step in sheet.parts() if names.find(step.label) == name}
    return {labels.get(name, name): text for name, text in answers.items()}


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        raise _unavailable(error) from None


def _unavailable(error: Exception) -> HTTPException:
    """The cause names the server's files and database, so only its log is told."""
    _log.error("%s", error)
    return HTTPException(503, _UNAVAILABLE, {"Retry-After": "5"})


async def _course(request: Request) -> Course:
    course: Course = request.app.state.course
    return course


Served = Annotated[Course, Depends(_course)]
