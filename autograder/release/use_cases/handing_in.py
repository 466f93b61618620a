"""Take a student's work under the service's rules: read it, mark it, and store it or refuse it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from autograder.core.answers.answer_file import AnswerFile, parse_answers
from autograder.core.answers.part_names import Names
from autograder.core.errors import StudentError
from autograder.core.formula.text import counted
from autograder.core.problem.model import Sheet
from autograder.core.rules.admission import SERVICE, Admission, admit, names_classmate
from autograder.core.rules.policy import Policy
from autograder.release.intake import Submission
from autograder.release.manifest import Seat
from autograder.release.records import Attempt, Records
from autograder.release.records.attempts import attempt_of
from autograder.release.records.grade import counted_for
from autograder.release.records.history import History
from autograder.render.points import points_text

_MOST_REFUSALS_KEPT = 20  # for each student: refused work uses no attempt, so one link could fill the disk
NOT_ENROLLED = "You are not enrolled in this course."
IN_CLASS = "This is written on paper in class, so it cannot be handed in here."
_NO_ANSWERS = 'There are no answers in this. Give each after its label, as in "1a: 0.971".'


class Closed(StudentError):
    """The assignment has closed for this student, or they have no attempt left."""


class NotAgreed(StudentError):
    """Late work would replace work that lost less, and the student has not been told."""

    def __init__(self, message: str, days_late: int) -> None:
        super().__init__(message)
        self.days_late = days_late


class LateNotice(NamedTuple):
    """What a student is told before they hand in late."""

    cost: str
    effect: str  # on the attempt that counts now; empty if there is none
    is_risky: bool  # it would replace an attempt that lost less for lateness
    replaces: str = ""  # what to call that attempt

    @property
    def text(self) -> str:
        return f"{self.cost} {self.effect}".strip()


def late_notice(policy: Policy, counts_now: Attempt | None, most: Fraction, at: datetime) -> LateNotice | None:
    """What handing in at this time would cost and replace. None if it is on time. It gives away no mark."""
    days, kept = policy.days_late(at), policy.share_kept(at)
    if not days:
        return None
    lost = f"loses {points_text(100 * (1 - kept))}% of its mark: it can earn at most {points_text(kept * most)}"
    price = f"{lost} of {points_text(most)}" if kept < 1 else "there is no penalty"
    free = policy.free_days_used(at)
    covered = f", uses {free} of the {counted(policy.free_days, 'free late day')} that you have for it" if free else ""
    cost = f"Work handed in now is {counted(days, 'day')} late{covered}, and {price}."
    if counts_now is None or counts_now.is_blank or counts_now.unreadable:
        return LateNotice(cost, "", False)
    if policy.counts == "best" and not counts_now.reissued:
        enough = "more than" if free else "at least as much as"  # it must not tell which attempt is the best
        return LateNotice(cost, f"It counts only if it then scores {enough} your best attempt.", False)
    if policy.counts == "best":  # its number or its lateness would tell which it is
        old = "your best attempt at the old sheet"
        return LateNotice(cost, f"It replaces {old}, even if it scores less.", kept < 1, old)
    then = policy.days_late(counts_now.submitted_at)
    old = f"attempt {counts_now.number}, which was {counted(then, 'day') + ' late' if then else 'on time'}"
    is_risky = kept < policy.share_kept(counts_now.submitted_at)
    return LateNotice(cost, f"It replaces {old}, even if it scores less.", is_risky, f"attempt {counts_now.number}")


class Offer:
    """An answer file that is marked but not yet stored. Marking is the slow part, so it takes no lock.

    `seen` is as in `admit`. `agreed` is how many days late the student was told that they are: work that is later,
    and puts an earlier mark at risk, is refused. `sheet_under` stands in for `records.sheet`, and may keep sheets.
    That refusal goes by `free_days_shown`, since the true `free_days` can tell of a mark that is hidden.
    """

    def __init__(
        self,
        records: Records,
        seat: Seat,
        raw: bytes,
        source: str,
        at: datetime,
        seen: int | None = None,
        agreed: int | None = None,
        free_days: int = 0,
        sheet_under: Callable[[str, History], Sheet] | None = None,
        free_days_shown: int = 0,
    ) -> None:
        if seat.dropped or records.release.in_class:
            raise Closed(NOT_ENROLLED if seat.dropped else IN_CLASS)
        self.seat, self._records, self._sheet_under = seat, records, sheet_under or records.sheet
        self._at, self._seen, self._agreed, self._free_days = at, seen, agreed, free_days
        self._free_days_shown = free_days_shown
        self._submission = Submission(seat.student, source, raw, at, [], seat.variant)
        try:
            self._answers, self._fault = parse_answers(raw, source), ""
        except StudentError as error:
            self._answers, self._fault = AnswerFile(), str(error)
        history = records.history()
        self._marked, self._changes_then = self._marked_under(history), len(history.changes)

    def hand_in(self) -> Attempt:
        """Store it in a transaction of its own, and raise any refusal."""
        with self._records.writing():
            outcome = self.store()
        if isinstance(outcome, StudentError):
            raise outcome
        return outcome

    def store(self) -> Attempt | StudentError:
        """Store it as an attempt, inside `records.writing()`. A retry gives the attempt that it repeats.

        A refused file is kept too, at the cost of no attempt, so its error is for raising after the commit.
        """
        records, student, answers, raw = self._records, self.seat.student.id, self._answers, self._submission.raw
        history = records.history().with_free_days(self._free_days)
        new = self._marked if len(history.changes) == self._changes_then else self._marked_under(history)
        policy, stored = history.policy_for(student), records.attempts(student)
        earlier = history.standing(student, stored)
        named = records.release.roster.find(answers.student) if answers.student and answers.student != student else None
        is_classmates = names_classmate([student], named.id if named else None, ())
        admitted = admit(
            new, earlier, policy, SERVICE, claimed=answers.variant, is_classmates=is_classmates, seen=self._seen
        )
        notice = None
        if admitted.is_kept and self._agreed is not None and admitted.days_late > self._agreed:
            most = self._sheet_under(self.seat.variant, history).points
            as_shown = replace(policy, free_days=self._free_days_shown)
            notice = late_notice(as_shown, counted_for(student, earlier, history), most, self._at)
        if notice and notice.is_risky:
            refusal: StudentError = NotAgreed(notice.text, admitted.days_late)
        elif admitted.verdict in ("accepted", "duplicate"):
            if not admitted.is_kept:
                return admitted.attempt
            attempt = replace(admitted.attempt, number=len(stored) + 1)  # a withdrawn attempt keeps its number
            records.store.add_attempts([(student, attempt, raw)], len(history.changes))
            return attempt
        else:
            refusal = _refusal(admitted, policy, answers, self._fault)
        if len(records.store.refusals([student])[student]) < _MOST_REFUSALS_KEPT:
            records.store.add_refusal(student, self._submission.source, str(refusal), raw)
        return refusal

    def _marked_under(self, history: History) -> Attempt:
        sheet = self._sheet_under(self.seat.variant, history)
        return attempt_of(self._submission, self._answers.match(sheet), sheet, history.awards(self.seat.student.id))


def answer_file(seat: Seat, sheet: Sheet, answers: Mapping[str, str], variant: str | None = None) -> bytes:
    """The file that the records keep for answers by id or label. Equal answers give equal bytes, as a retry needs."""
    # Labels are written where they can be, since an id such as `1.b` can also be read as a label.
    names = Names(sheet)
    labels = {name: step.label for name, step in sheet.parts() if names.find(step.label) == name}
    named = {labels.get(name, name): text for name, text in answers.items()}
    # A part that is given by both its id and its label must reach the marker twice, to be refused.
    given = sorted((named if len(named) == len(answers) else answers).items())
    typed = {name: text.replace("\r\n", "\n").strip() for name, text in given if text.strip()}
    content = {"student": seat.student.id, "variant": variant or seat.variant, "answers": typed}
    return json.dumps(content, indent=1).encode("ascii")


def _refusal(admitted: Admission[Attempt], policy: Policy, answers: AnswerFile, fault: str) -> StudentError:
    verdict, attempt = admitted.verdict, admitted.attempt
    if verdict == "too-late" and policy.due:
        due = policy.local_text(policy.due)
        return Closed(f"This was due at {due}, and has closed. Ask your instructor for an extension.")
    if verdict == "over-limit":
        return Closed(f"You have no attempts left: the limit is {policy.attempts}.")
    if verdict == "blank":
        cause = fault or _NO_ANSWERS
    elif verdict == "classmate":
        cause = (
            f'The student: line of this file says "{(answers.student or "")[:60]}", who is another student. '
            "Hand in your own answer file, or correct that line."
        )
    elif verdict == "unreadable":
        first = next(part for part in attempt.result.parts if part.status == "unreadable")
        cause = f"None of the answers could be read. {first.label}: {first.feedback}"
    else:
        cause = (
            f'This file is for variant "{(answers.variant or "")[:40]}", and yours is {attempt.variant}. '
            "Hand in the answers to your own sheet."
        )
    return StudentError(f"{cause} It did not use an attempt.")
