"""The answers that a person must mark: those to `manual` parts, and those that could not be read."""

import hashlib
import json
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from weakref import WeakKeyDictionary

from autograder.core.marking.on_paper import scan_named
from autograder.core.marking.result import PartResult
from autograder.core.problem.model import Problem, Sheet, Step
from autograder.core.rules.counting import is_over_limit
from autograder.course.gradebook.scores import Ladder
from autograder.course.issued import IssuedAssignment
from autograder.release.records import Attempt
from autograder.release.records.database import batches
from autograder.release.records.grade import counted_for
from autograder.release.records.history import History
from autograder.release.records.typed import problem_of

_WAITING = ("manual", "unreadable")
_known: WeakKeyDictionary[IssuedAssignment, dict[str, tuple[Ladder, list["Answer"]]]] = WeakKeyDictionary()
_reading = threading.Lock()


@dataclass(frozen=True)
class Answer:
    """What one student gave for one part, in however many attempts. A mark belongs to exactly this."""

    key: str  # for addresses and for the order of marking; it tells nothing of whose it is
    student: str
    part: str
    label: str
    variant: str
    typed: str
    refused: str  # why nothing could be taken from the student's file for this part
    attempt: int
    out_of: Fraction
    counts: bool  # whether a mark for it could change the student's grade
    needs_paper: bool = False  # it, or an answer that it may follow from, is only on a scanned page

    @property
    def is_blank(self) -> bool:
        return not self.typed and not self.refused


def short_key(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def asked(sheet: Sheet, part: str) -> tuple[Problem, Step]:
    """The problem and the step that a part's id stands for."""
    number, _, name = part.partition(".")
    problem = next(each for each in sheet.problems if str(each.number) == number)
    return problem, next(step for step in problem.parts if step.id == name)


def class_answers(assignment: IssuedAssignment) -> list[Answer]:
    """Everyone's answers. Only those of students whose scores were worked out anew are read again.

    Never call this inside a transaction, since what it reads is kept.
    """
    with _reading:
        ladders, known = assignment.scores.of_class(assignment.records), _known.setdefault(assignment, {})
        stale = [student for student, ladder in ladders.items() if known.get(student, (None,))[0] is not ladder]
        for student, answers in answers_of(assignment, stale):
            known[student] = ladders[student], answers
        return [answer for _, answers in known.values() for answer in answers]


def answers_of(assignment: IssuedAssignment, students: Sequence[str]) -> Iterator[tuple[str, list[Answer]]]:
    """These students' answers as they are now."""
    records = assignment.records
    history = records.history()
    for batch in batches(students):
        for student, attempts in records.store.attempts(batch).items():
            is_settled = student in history.excused or student in history.totals
            is_dropped = records.release.seat_by_id[student].dropped
            counting = set() if is_settled or is_dropped else _could_count(student, attempts, history)
            found: dict[str, Answer] = {}
            for attempt in sorted(attempts, key=lambda each: each.number in counting):
                for part in filter(_is_for_a_person, attempt.result.parts):
                    key = short_key(assignment.key, student, part.id, attempt.variant, part.typed)
                    given = attempt.variant, part.typed, attempt.matched.refused.get(part.id, ""), attempt.number
                    counts = attempt.number in counting and part.max_score > 0
                    counts = counts and problem_of(part.id) not in history.typed.get(student, ())
                    worth = part.max_score, counts, _needs_paper(part, attempt)
                    found[key] = Answer(key, student, part.id, part.label, *given, *worth)
            yield student, list(found.values())


def _needs_paper(part: PartResult, attempt: Attempt) -> bool:
    problem = part.id.partition(".")[0] + "."
    return any(scan_named(each.typed) for each in attempt.result.parts if each.id.startswith(problem))


def _is_for_a_person(part: PartResult) -> bool:
    was_dropped = part.status == "blank" and not part.max_score  # a page that is still open must find its answer
    return part.status in _WAITING or was_dropped or (part.has_hand_mark and part.read_as is None)


def _could_count(student: str, attempts: Sequence[Attempt], history: History) -> set[int]:
    """The attempt that counts. Where the best does, also any other that marks by hand could make the best."""
    chosen, policy = counted_for(student, attempts, history), history.policy_for(student)
    if chosen is None or policy.counts != "best":
        return {chosen.number} if chosen else set()
    to_beat, choice = chosen.result.score * policy.share_kept(chosen.submitted_at), history.choices.get(student)

    def could_win(attempt: Attempt) -> bool:
        if attempt.rank < chosen.rank or (choice and attempt.number <= choice.among):
            return False
        if is_over_limit(attempt, attempts, policy) or policy.is_too_late(attempt.submitted_at):
            return False
        return sum(part.max_score if _is_for_a_person(part) else part.score for part in attempt.result.parts) > to_beat

    return {chosen.number, *(each.number for each in attempts if could_win(each))}
