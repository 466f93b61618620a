"""A release's records: reading them, and making a logged change."""

from __future__ import annotations

import copy
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from autograder.core.errors import StaffError
from autograder.core.problem.model import Sheet
from autograder.core.rules.policy import Policy
from autograder.release.changes.regrade import Regrade, Solved, corrected
from autograder.release.manifest import Release, Seat
from autograder.release.policy import due_warnings, issued_rules, starting_settings
from autograder.release.records import location
from autograder.release.records.attempts import Attempt
from autograder.release.records.database import Database, batches
from autograder.release.records.grade import Grade, grade_of
from autograder.release.records.history import Change, Edit, History, reached_by
from autograder.release.records.remarking import Remarking
from autograder.release.records.scans import ScanStore
from autograder.release.records.store import Marks, Store, now
from autograder.release.records.typed import ProblemPoints, problem_scores

_CHANGE_MARKS = ("regrade", "override")


@dataclass(frozen=True)
class Move:
    """One student's score before and after a change."""

    seat: Seat
    before: Fraction | None
    after: Fraction | None

    @property
    def gain(self) -> Fraction | None:
        return None if self.before is None or self.after is None else self.after - self.before

    def to_json(self) -> dict[str, object]:
        before, after = (None if score is None else float(score) for score in (self.before, self.after))
        return {"student": self.seat.student.id, "before": before, "after": after}


class _Effect(NamedTuple):
    """What a change does to one student."""

    attempts: int  # how many they had when this was worked out
    marks: list[Marks]  # those that change
    move: Move | None


@dataclass(frozen=True)
class Outcome:
    change: Change
    moves: tuple[Move, ...]  # only the students whose score changes
    digest: str = ""  # equal for a preview and the change itself, if they do the same


class Outdated(StaffError):
    """What a person saw is no longer so, and their change was not made."""


@contextmanager
def open_records(release: Release, url: str | None = None) -> Iterator[Records]:
    """Open the records at `url`, or where the release remembers them: at first, in a SQLite file inside it."""
    with closing(location.connect(release.folders, url)) as database:
        yield Records(release, database)


def records_at(root: Path, url: str | None = None) -> AbstractContextManager[Records]:
    """Open the release in this folder, and its records."""
    return open_records(Release.open(root), url)


class Records:
    """A release's submissions, marks and changes. Safe to share between threads, and between processes."""

    free_days: Mapping[str, int] = MappingProxyType({})  # see `with_free_days`

    def __init__(self, release: Release, database: Database) -> None:
        self.release, self.store = release, Store(database, release.other_variants.replaced)
        self._history = History(starting_settings(release), rules=issued_rules(release))

    def with_free_days(self, free_days: Mapping[str, int] | None) -> Records:
        """The same records, whose grades allow for the free late days that a course gives, by student id."""
        if not free_days:
            return self
        other = copy.copy(self)
        other.free_days = free_days
        return other

    def history_for(self, student: str, history: History | None = None) -> History:
        """The history with this student's free late days."""
        history, days = history or self.history(), self.free_days.get(student)
        return history.with_free_days(days) if days else history

    def history(self) -> History:
        known = self._history
        latest = known.then(*self.store.changes_after(len(known.changes)))
        if not self.store.database.is_writing:
            self._history = latest
        return latest

    def policy(self) -> Policy:
        return self.history().policy

    def due_warnings(self) -> list[str]:
        """Point out a due date that reads as a deadline but is not enforced."""
        history = self.history()
        return due_warnings(history.settings, history.policy.rules)

    def sheet(self, variant: str, history: History | None = None, *, pages: bool = True) -> Sheet:
        """The frozen sheet with every regrade in force written into it. Without `pages` it has no statements."""
        return self._sheet(history or self.history(), {}, variant, pages=pages)

    def outline(self, variant: str, history: History) -> Sheet:
        """The sheet's parts and keys as regrades leave them. It has no formulas, so it cannot be marked."""
        return corrected(
            self.release.folders.outline(variant), history.regrades, self.solved(variant, history.regrades)
        )

    def attempts(self, student_id: str) -> list[Attempt]:
        """All that the student has handed in, in the order received."""
        student = self._seat(student_id).student.id
        return self.store.attempts([student])[student]

    def has_work(self) -> bool:
        """Whether anything has been handed in, scanned or marked by hand."""
        is_marked = any(change.edit.action in ("override", "type") for change in self.history().changes)
        return is_marked or bool(self.store.count_attempts() or ScanStore(self.store.database).last_number())

    def grade(self, student_id: str) -> Grade:
        return next(self.grades_of([self._seat(student_id)]))

    def grades(self) -> Iterator[Grade]:
        """Every student's grade, in the roster's order."""
        return self.grades_of(self.release.seats)

    def problems_of(self, grade: Grade, history: History | None = None) -> tuple[ProblemPoints, ...]:
        """A grade by problem, whether or not any mark was typed."""
        if grade.problems:
            return grade.problems
        history = history or self.history()
        sheet = partial(self.sheet, grade.variant, history, pages=False)
        return tuple(problem_scores(self.release, history, {}, grade.result, sheet, has_work=bool(grade.attempt)))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, during which nothing else changes this release's records."""
        with self.store.database.writing():
            location.remember(self.release.folders, location.remembered(self.release.folders) or location.BUILT_IN)
            yield

    def change(
        self,
        edit: Edit,
        who: str,
        why: str,
        *,
        preview: bool = False,
        previewed: str | None = None,
    ) -> Outcome:
        """Log a change and mark again whatever it touches, all at once. A preview stores nothing.

        With a preview's digest as `previewed`, a change that would now do anything else is refused.
        """
        # Solving and marking are slow, so they are done before students' submissions are made to wait.
        regrade = Regrade(**edit.details) if edit.action == "regrade" else None
        solved = {code: self._solve(code, 0, regrade) for code in self.release.variants} if regrade else {}
        remarking = Remarking()

        def next_in_log() -> tuple[History, Change, dict[str, Solved]]:
            before = self.history()
            if edit.action == "undo":
                _check_undo(before, edit.details["number"])
            number = len(before.changes) + 1
            fresh: dict[str, Solved] = {
                code: {(number, n): each for (_, n), each in its.items()} for code, its in solved.items()
            }
            return before, Change(number, now(), who, why, edit), fresh

        ahead, seen = dict[str, _Effect](), 0
        if not preview and not self.store.database.is_writing:
            before, change, fresh = next_in_log()
            ahead, seen = self._effects(before, change, fresh, remarking, {}), len(before.changes)
        with nullcontext() if preview else self.writing():
            before, change, fresh = next_in_log()
            known = self._still_true(ahead, seen, before) if ahead else {}
            effects = self._effects(before, change, fresh, remarking, known).values()
            if not preview:
                self.store.add_change(change)
                self.store.add_solved(fresh)
                for batch in batches(marks for each in effects for marks in each.marks):
                    self.store.add_marks(batch, change.number)
            moves = tuple(each.move for each in effects if each.move)
            effect = edit.to_json(), list(before.regrades), [move.to_json() for move in moves]
            digest = hashlib.sha256(json.dumps(effect, default=str).encode()).hexdigest()
            if previewed not in (None, digest):
                raise Outdated("Work or marks have changed since the preview, so nothing was done. Check it again.")
        return Outcome(change, moves, digest)

    def solved(self, variant: str, regrades: Mapping[int, Regrade], fresh: Solved | None = None) -> Solved:
        """The variant under each accepted convention. One issued since the regrade is solved now."""
        conventions = {number: each for number, each in regrades.items() if each.action == "convention"}
        if not conventions:
            return {}
        solved = {**self.store.solved(variant), **(fresh or {})}
        for number in conventions.keys() - {number for number, _ in solved}:
            solved.update(self._solve(variant, number, conventions[number]))
        return solved

    def _solve(self, variant: str, number: int, regrade: Regrade) -> Solved:
        if regrade.action != "convention":
            return {}
        from autograder.release.changes.regrade_solving import solve_again

        folders = self.release.folders
        named = (problem for problem in folders.sheet(variant).problems if regrade.steps(problem, variant))
        return {(number, each.number): solve_again(each, regrade.value, folders, variant) for each in named}

    def _sheet(self, history: History, fresh: Mapping[str, Solved], variant: str, *, pages: bool = True) -> Sheet:
        solved = self.solved(variant, history.regrades, fresh.get(variant))
        return corrected(self.release.folders.sheet(variant, pages=pages), history.regrades, solved)

    def _seat(self, student_id: str) -> Seat:
        return self.release.seat_by_id.get(student_id) or self.release.find(student_id)

    def grades_of(self, seats: Sequence[Seat]) -> Iterator[Grade]:
        from autograder.release.scans.sorting.pile import Absent  # it is a view of these records

        history = self.history()
        sheet, absent = partial(self._sheet, history, {}), Absent(self, history)
        for batch in batches(seats):
            students = [seat.student.id for seat in batch]
            attempts, refusals = self.store.attempts(students), self.store.refusals(students)
            for seat, student in zip(batch, students, strict=True):
                own = self.history_for(student, history)
                yield grade_of(self.release, seat, attempts.pop(student), refusals[student], own, sheet, absent)

    def _still_true(self, effects: Mapping[str, _Effect], since: int, history: History) -> dict[str, _Effect]:
        """Leave out the students who have handed in since, or whom a change after the first so many has reached."""
        is_edited = reached_by(history.subject(change.edit) for change in history.changes[since:])
        counts = self.store.attempt_counts()
        return {
            student: effect
            for student, effect in effects.items()
            if effect.attempts == counts.get(student, 0) and not is_edited(student)
        }

    def _effects(
        self,
        before: History,
        change: Change,
        fresh: Mapping[str, Solved],
        remarking: Remarking,
        known: Mapping[str, _Effect],
    ) -> dict[str, _Effect]:
        """What a change does to each student whom it reaches, in the roster's order. Some may be `known` already."""
        edit, found = before.subject(change.edit), dict(known)
        reached = list(filter(edit.reaches, self.release.seat_by_id))
        if len(known) == len(reached):
            return found
        after, never_lower = before.then(change), change.edit.action == "regrade" and edit.details["never_lower"]
        old_sheet, new_sheet = (
            lru_cache(4)(partial(self._sheet, each, fresh, pages=False)) for each in (before, after)
        )
        for batch in batches(student for student in reached if student not in known):
            for student, old in self.store.attempts(batch).items():
                seat, new, changed = self.release.seat_by_id[student], list(old), []
                for index, attempt in enumerate(old if edit.action in _CHANGE_MARKS else ()):
                    again = remarking.marked(student, attempt, after, new_sheet)
                    if again.marks != attempt.marks and not (never_lower and again.result.score < attempt.result.score):
                        new[index] = replace(again, version=attempt.version + 1)
                        changed.append(Marks.of(student, new[index]))
                was = grade_of(self.release, seat, old, (), self.history_for(student, before), old_sheet).score
                score = grade_of(self.release, seat, new, (), self.history_for(student, after), new_sheet).score
                found[student] = _Effect(len(old), changed, Move(seat, was, score) if score != was else None)
        return {student: found[student] for student in reached}


def _check_undo(history: History, number: int) -> None:
    if not 1 <= number <= len(history.changes):
        raise StaffError(f"There is no change {number}. `autograder log` lists them.")
    if number in history.undone:
        raise StaffError(f"Change {number} was already undone, by change {history.undone[number]}.")
    if history.changes[number - 1].edit.action == "undo":
        raise StaffError(f"Change {number} is itself an undo. Make the first change again instead.")
    if history.changes[number - 1].edit.action == "withdraw":
        raise StaffError(f"Change {number} followed from a correction to a scanned script. Correct the script again.")
    if history.changes[number - 1].edit.action == "reissue":
        raise StaffError(f"Change {number} is a reissue, which cannot be undone: the new sheet may have been seen.")
