"""A release as its students meet it: their own sheet, handing in, and what they may be shown.

Nothing that a request depends on is kept here. The records and the release's files are the truth, and the caches
hold only what is frozen.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction
from typing import Any

from cachetools import LRUCache, cached

from autograder.core.answers.part_names import Names
from autograder.core.answers.reading import how_read, how_read_among
from autograder.core.errors import StudentError
from autograder.core.marking.key import sheet_key
from autograder.core.marking.on_paper import in_words
from autograder.core.problem.model import Sheet
from autograder.core.rules.admission import SERVICE, why_closed
from autograder.core.rules.disclosure import Disclosure, marks_disclosure, solution_disclosure
from autograder.core.rules.policy import Policy
from autograder.release.manifest import Release, Seat
from autograder.release.overlap import Overlaps, as_written, with_spare_copies
from autograder.release.records import Attempt, Grade, Records, links
from autograder.release.records.grade import grade_of
from autograder.release.records.history import History
from autograder.release.records.store import now
from autograder.release.scans.sorting.pile import Absent
from autograder.release.use_cases.handing_in import (
    IN_CLASS,
    NOT_ENROLLED,
    LateNotice,
    Offer,
    answer_file,
    late_notice,
)

NO_LINK = "This link does not work. Check that you copied all of it, or ask your instructor for a new one."
_CLOSED = {None: "", "too-late": "This assignment has closed.", "over-limit": "You have no attempts left."}
_NOT_RETURNED = "Marks appear when the staff return them."
_WITHHELD = "This is written on paper in class. You can see it here once your marks are returned."
_SHEET_UNKNOWN = "Your marks do not say which sheet you wrote on, so none is shown here. Ask the staff for your paper."
_SHEETS_KEPT = 256


class NotFound(StudentError):
    """There is no such link or attempt."""


class NotShown(StudentError):
    """The policy does not show this to the student, or not yet."""


@dataclass(frozen=True)
class Work:
    """One student's own work, at one moment. `grade` and `attempts` hold marks: show them only if `marks.shown`.

    Of in-class work, show only the title and the dates while it is `withheld`.
    """

    seat: Seat
    sheet: Sheet  # the one that they hold
    written_on: Sheet  # the one that their marks are for: on paper, it may be a spare or a neighbour's
    in_class: bool
    withheld: str  # why they cannot see the sheet; empty if they can
    history: History
    policy: Policy  # with their extensions
    attempts: Sequence[Attempt]  # without any that was withdrawn, which may be a classmate's
    grade: Grade
    closed: str  # why they cannot hand in; empty if they can
    days_late: int  # that work handed in now would be
    late_notice: LateNotice | None  # for work handed in now
    marks: Disclosure
    solution: Disclosure

    def summary(self) -> dict[str, Any]:
        """Whose sheet this is, and whether it can still be handed in."""
        sheet = self.written_on if self.in_class else self.sheet
        return {
            "student": self.seat.student.id,
            "name": self.seat.student.name,
            "title": sheet.title,
            "instructions": "" if self.withheld else sheet.instructions,
            "variant": "" if self.withheld else sheet.variant,
            "max_score": float(sheet.points),
            "due": self.policy.due and self.policy.due.isoformat(),
            "open": not self.closed,
            "attempts": len(self.attempts),
            "attempts_left": self.grade.attempts_left,
            "days_late": self.days_late,
            "late_notice": self.late_notice and self.late_notice.text,
        }

    @property
    def due_text(self) -> str:
        """The due date as it stands, whether or not it is enforced."""
        if self.policy.due:
            return self.policy.local_text(self.policy.due)
        return self.sheet.due if self.grade.due_text is None else self.grade.due_text

    def earned(self, attempt: Attempt) -> Fraction:
        """An attempt's own mark, after any late penalty."""
        return attempt.result.score * self.policy.share_kept(attempt.submitted_at)

    def attempt(self, number: int) -> Attempt:
        """One of their attempts, if they may see it."""
        for each in () if self.withheld else self.attempts:
            if each.number == number:
                return each
        raise NotFound("You have no attempt with this number.")

    def open_sheet(self) -> Sheet:
        """The sheet, for showing its problems. This raises while it is withheld."""
        if self.withheld:
            raise NotShown(self.withheld)
        return self.written_on if self.in_class else self.sheet

    def solved_sheet(self) -> Sheet:
        """The sheet, for showing its solution. This raises until the policy allows that."""
        if not self.solution.shown:
            raise NotShown(self.solution.note)
        return self.written_on

    def key(self) -> list[dict[str, str]]:
        sheet = self.solved_sheet()
        key = sheet_key(sheet)
        return [{"id": name, "label": step.label, "answer": key.get(name, "")} for name, step in sheet.parts()]


class Portal:
    """Every student's way into one release. Safe to share between threads."""

    def __init__(self, records: Records, overlaps: Overlaps | None = None, stamp: object = None) -> None:
        """With the manifest's `stamp` from before it was opened, it is not read again until it changes."""
        self._current = stamp, records
        # By what the regrades say, since one that was rolled back leaves its number to another.
        keeping = cached(
            LRUCache(_SHEETS_KEPT), lambda variant, history: (variant, repr(history.regrades)), threading.Lock()
        )
        self._corrected: Callable[[str, History], Sheet] = keeping(lambda *given: self.records.sheet(*given))
        self._overlaps = overlaps or Overlaps(records.release.folders)

    @property
    def records(self) -> Records:
        """The records under the latest manifest, so that a reissue or a new student needs no restart."""
        known, records = self._current
        if (stamp := records.release.folders.manifest_stamp()) != known:
            release = Release.open(records.release.folders.root)
            records = Records(release, records.store.database).with_free_days(records.free_days)
            self._current = stamp, records
        return records

    def fingerprints(self) -> frozenset[bytes]:
        """The fingerprints of every problem in the release."""
        return self._overlaps.of_variants(self.records.release.variants)

    def seat(self, token: str) -> Seat:
        """The student whose private link this is. A link does not work while its student is dropped."""
        records = self.records
        seat = records.release.seat_by_id.get(links.holder_of(records, token) or links.STAFF)
        if seat and not seat.dropped:
            return seat
        raise NotFound(NO_LINK)

    def records_for_staff(self, token: str) -> Records:
        if links.holder_of(self.records, token) != links.STAFF:
            raise NotFound(NO_LINK)
        return self.records

    def sheet(self, variant: str, history: History | None = None) -> Sheet:
        return self._corrected(variant, history or self.records.history())

    def handout(self, seat: Seat, name: str) -> bytes | None:
        """One of the files in a student's handout, if they have it."""
        path = self.records.release.folders.handout(seat) / name
        return path.read_bytes() if path.is_file() else None

    def free_days(self, seat: Seat) -> int:
        """How many days late this student may be at no cost. Only a course gives any."""
        return self.records.free_days.get(seat.student.id, 0)

    def free_days_shown(self, seat: Seat, free_days: int) -> int:
        """How many of their `free_days` a student is told of. A course tells fewer where a hidden mark decides it."""
        return free_days

    def disclosure_of_marks(self, seat: Seat, history: History, left: int | None, at: datetime) -> Disclosure:
        """Whether a student with `left` attempts is shown their marks."""
        return self._disclosure(seat, history, left, self._classmates(seat, history, at), at)

    def disclosures_of_marks(self, history: History, at: datetime) -> Callable[[Seat, int | None], Disclosure]:
        """`disclosure_of_marks` for going through the class, which finds those who may still hand in only once."""
        records, working = self.records, self._working(history, at)
        sharers = self._overlaps.classmates_of_each(working, records.release.seats, history)

        def classmates(seat: Seat) -> Iterator[Policy]:
            for written in as_written(records, [seat], history) if working else ():
                yield from (history.policy_for(each.student.id) for each in sharers(written))

        return lambda seat, left: self._disclosure(seat, history, left, classmates(seat), at)

    def _disclosure(
        self, seat: Seat, history: History, left: int | None, classmates: Iterator[Policy], at: datetime
    ) -> Disclosure:
        policy = history.policy_for(seat.student.id)
        if self.records.release.in_class and policy.show_marks == "never":
            return Disclosure(_NOT_RETURNED)
        return marks_disclosure(policy, left, classmates, at)

    def why_no_hand_in(self, seat: Seat, attempts: Sequence[Attempt], policy: Policy, at: datetime) -> str:
        """Empty while the student can hand in."""
        if seat.dropped or self.records.release.in_class:
            return NOT_ENROLLED if seat.dropped else IN_CLASS
        return _CLOSED[why_closed(attempts, policy, SERVICE, at)]

    def work(self, seat: Seat) -> Work:
        records, student, at = self.records, seat.student.id, now()
        history, in_class = records.history().with_free_days(self.free_days(seat)), records.release.in_class
        policy, attempts = history.policy_for(student), history.standing(student, records.attempts(student))
        grade = grade_of(records.release, seat, attempts, (), history, self.sheet, Absent(records, history))
        # Work on a sheet that has since been replaced does not open the new one's solution.
        left, handed_in = grade.attempts_left, any(not each.is_blank and not each.reissued for each in attempts)
        closed, marks = (
            self.why_no_hand_in(seat, attempts, policy, at),
            self.disclosure_of_marks(seat, history, left, at),
        )
        withheld = _why_withheld(records.release, grade, history, marks) if in_class else ""
        is_replaced = grade.attempt and grade.attempt.reissued and not in_class
        written = seat if is_replaced or grade.variant == seat.variant else replace(seat, variant=grade.variant)
        sharers = self._classmates(seat, history, at)
        solution = solution_disclosure(policy, handed_in or in_class, 0 if in_class else left, sharers, at)
        notice = None
        if policy.days_late(at) and not closed:
            as_shown = replace(policy, free_days=self.free_days_shown(seat, policy.free_days))
            notice = late_notice(as_shown, grade.attempt, grade.max_score, at)
        return Work(
            seat,
            self.sheet(seat.variant, history),
            self.sheet(written.variant, history),
            in_class,
            withheld,
            history,
            policy,
            attempts,
            grade,
            closed,
            policy.days_late(at),
            notice,
            marks,
            Disclosure(withheld) if withheld and solution.shown else solution,
        )

    def read(self, seat: Seat, part: str, text: str, answers: Mapping[str, str] | None = None) -> dict[str, str | None]:
        """How an answer will be read, beside the other `answers` if they are given, by id. It is not marked."""
        if self.records.release.in_class:  # a reading can name a part's options
            raise NotShown(IN_CLASS)
        sheet = self.sheet(seat.variant)
        step = Names(sheet).step(part)
        if step is None:
            raise StudentError(f"Your sheet has no part {part[:60]!r}. Give a part's id or label.")
        if answers is None:
            return how_read(step, text)
        problem = next(each for each in sheet.problems if any(step is own for own in each.steps))
        prefix = f"{problem.number}."
        return how_read_among(problem, step, {**answers, prefix + step.id: text}, prefix)

    def offer(
        self,
        seat: Seat,
        work: bytes | Mapping[str, str],
        source: str,
        at: datetime,
        *,
        variant: str | None = None,
        seen: int | None = None,
        agreed: int | None = None,
    ) -> Offer:
        """Mark an answer file, or answers to `variant` by id or label, ready to be stored."""
        raw = work if isinstance(work, bytes) else answer_file(seat, self.sheet(seat.variant), work, variant)
        records, free_days = self.records, self.free_days(seat)
        shown = self.free_days_shown(seat, free_days) if free_days and records.policy().days_late(at) else free_days
        return Offer(records, seat, raw, source, at, seen, agreed, free_days, self.sheet, shown)

    def take(self, offer: Offer) -> dict[str, Any]:
        """Store marked work, and then give its receipt."""
        attempt = offer.hand_in()
        return self.receipt(self.work(offer.seat), attempt.number)

    def hand_in(
        self, seat: Seat, work: bytes | Mapping[str, str], source: str, at: datetime, **told: Any
    ) -> dict[str, Any]:
        """Mark and store work, and give its receipt. `told` is as in `offer`."""
        return self.take(self.offer(seat, work, source, at, **told))

    def receipt(self, work: Work, number: int) -> dict[str, Any]:
        """What a student may know of an attempt: always how it was read, and its marks only once they are shown."""
        receipt = self.receipt_of(work, work.attempt(number))
        for part in (*receipt["answers"], *(receipt["marks"]["parts"] if receipt["marks"] else ())):
            part["typed"] = in_words(part["typed"])
        return receipt

    def receipt_of(self, work: Work, attempt: Attempt) -> dict[str, Any]:
        """The receipt of any attempt, even a withdrawn one, with its answers as they are stored."""
        grade, shown, answers, parts = work.grade, work.marks.shown, attempt.matched.answers, []
        for problem in self.sheet(attempt.variant, work.history).problems:
            prefix = f"{problem.number}."
            for step in problem.parts:
                name, reading = prefix + step.id, how_read_among(problem, step, answers, prefix)
                reading["error"] = attempt.matched.refused.get(name) or reading["error"]
                parts.append({"id": name, "label": step.label, "typed": answers.get(name, ""), **reading})
        return {
            "attempt": attempt.number,
            "sha256": attempt.sha256,
            "variant": attempt.variant,
            "submitted_at": attempt.submitted_at and attempt.submitted_at.isoformat(),
            "days_late": work.policy.days_late(attempt.submitted_at),
            "attempts_left": work.grade.attempts_left,
            "answers": parts,
            "notes": list(attempt.matched.notes),
            "marks": attempt.result.to_json() if shown else None,
            "score_after_penalty": float(work.earned(attempt)) if shown else None,
            "counts": attempt == grade.attempt if shown else None,
            "final_score": float(grade.score) if shown and grade.score is not None else None,
            "remarks": list(grade.explanation) if shown else [],
        }

    def marks(self, work: Work) -> dict[str, Any]:
        """The student's receipts, and their score once the policy shows it."""
        grade, shown = work.grade, work.marks.shown
        return {
            "shown": shown,
            "note": work.marks.note,
            "score": float(grade.score) if shown and grade.score is not None else None,
            "max_score": float(grade.max_score),
            "counted_attempt": grade.attempt.number if shown and grade.attempt else None,
            "remarks": list(grade.explanation) if shown else [],
            "receipts": [] if work.withheld else [self.receipt(work, each.number) for each in work.attempts],
        }

    def _classmates(self, seat: Seat, history: History, at: datetime) -> Iterator[Policy]:
        """The policies of those who share a problem with this student and may still hand in. Few sheets are read."""
        working = self._working(history, at)
        for written in as_written(self.records, [seat], history) if working else ():
            for other in self._overlaps.classmates(working, written, history):
                yield history.policy_for(other.student.id)

    def _working(self, history: History, at: datetime) -> list[Seat]:
        """Those for whom the assignment has not ended, with each sheet that they may hold."""
        release = self.records.release
        students = history.extended if history.policy.has_ended(at) else release.seat_by_id
        seats = (release.seat_by_id[each] for each in students if not history.policy_for(each).has_ended(at))
        return list(with_spare_copies(release, seats))


def _why_withheld(release: Release, grade: Grade, history: History, marks: Disclosure) -> str:
    """Why a student cannot see their in-class sheet, or empty if they can. One who was absent may yet be given it."""
    seat = grade.seat
    is_typed = any(each.typed for each in grade.problems) and grade.status != "pending"  # zeros may mean an absence
    has_marked_parts = grade.variant in history.marked_without_work(seat.student.id)
    if not (marks.shown and (grade.attempt or is_typed or has_marked_parts)):
        return _WITHHELD
    # Only an attempt says which sheet was written on. Typed marks may be older than a reissue.
    is_in_doubt = release.takes_any_copy(seat) or (seat.replaced and not has_marked_parts)
    return _SHEET_UNKNOWN if is_in_doubt and not grade.attempt else ""
