"""Keep a release's ladders, in memory and in the database, and work out again only those that have changed."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from autograder.core.formula.values import fraction
from autograder.course.derived.shelf import Shelf
from autograder.course.gradebook.scores import Ladder, Score, dates_of, ladders
from autograder.release.manifest import Release, Seat
from autograder.release.records import Records
from autograder.release.records.history import History, reached_by
from autograder.release.scans.sorting.pile import Absent

_FEW = 1 / 100  # of the class: so many ladders are quicker to work out again than to store or load with the rest


class _Source(NamedTuple):
    """All that a ladder depends on, besides the log and what is frozen. Marks change only with the log."""

    attempts: int
    variant: str
    dropped: bool
    replaced: str
    is_absent: bool


@dataclass(frozen=True)
class _Known:
    """Ladders, and what they were worked out from. They may have seen later records than that, but never earlier."""

    ladders: dict[str, Ladder] = field(default_factory=dict)
    sources: Mapping[str, _Source] = field(default_factory=dict)
    changes: int = 0
    release: Release | None = None
    absent: frozenset[str] = frozenset()

    def stale(self, release: Release, history: History, sources: Mapping[str, _Source]) -> list[Seat]:
        is_edited = reached_by(history.subject(change.edit) for change in history.changes[self.changes :])
        return [
            seat
            for student, seat in release.seat_by_id.items()
            if sources[student] != self.sources.get(student) or is_edited(student)
        ]


class Scores:
    """A release's ladders. With a shelf, what one process has worked out serves every other."""

    def __init__(self, shelf: Shelf | None = None) -> None:
        self._shelf, self._lock, self._known = shelf, threading.Lock(), _Known()
        self._unstored = 0  # how many ladders have been worked out since they were last stored or loaded

    def of_class(self, records: Records) -> dict[str, Ladder]:
        """Every seat's ladder, by student id. The same dict is returned for as long as nothing changes."""
        if records.store.database.is_writing:  # what is read now may be rolled back, so it is not kept
            return self._caught_up(records, self._known, records.history())[0].ladders
        with self._lock:
            known, history, release = self._known, records.history(), records.release
            is_same = known.release is release and known.changes == len(history.changes)
            is_same = is_same and known.absent == Absent(records, history).students
            if is_same and records.store.count_attempts() == sum(each.attempts for each in known.sources.values()):
                return known.ladders
            self._known, self._unstored = self._caught_up(records, known, history)
            is_due = self._unstored > _FEW * len(release.seats)
            if self._shelf and is_due and self._shelf.store(_to_json(self._known, release, history)):
                self._unstored = 0
            return self._known.ladders

    def _caught_up(self, records: Records, known: _Known, history: History) -> tuple[_Known, int]:
        """The ladders as they are now, and how many of them the shelf is thought to lack."""
        release, counts, unstored = records.release, records.store.attempt_counts(), self._unstored
        absent = Absent(records, history).students
        sources = {
            student: _Source(
                counts.get(student, 0), seat.variant, seat.dropped, " ".join(seat.replaced), student in absent
            )
            for student, seat in release.seat_by_id.items()
        }
        stale = known.stale(release, history, sources)
        if self._shelf and len(stale) > _FEW * len(sources):
            stored = _from_json(self._shelf.load(), release, history)
            if len(lacking := stored.stale(release, history, sources)) < len(stale):
                known, stale, unstored = stored, lacking, 0
        found = known.ladders | dict(ladders(records, history, stale, absent))
        seated = {student: found[student] for student in sources}
        return _Known(seated, sources, len(history.changes), release, absent), unstored + len(stale)


def _basis(release: Release, history: History, changes: int) -> str:
    """What every ladder rests on: the release as issued, and a log with this as its last entry."""
    last = [(each.number, each.at.isoformat(), each.edit.what) for each in history.changes[:changes][-1:]]
    issued = history.up_to(0)
    return repr((release.digest, release.points, issued.settings, issued.policy.rules, last))


def _to_json(known: _Known, release: Release, history: History) -> dict[str, Any]:
    seats = {student: [known.sources[student], *map(_written, ladder)] for student, ladder in known.ladders.items()}
    return {"changes": known.changes, "basis": _basis(release, history, known.changes), "seats": seats}


def _from_json(stored: dict[str, Any] | None, release: Release, history: History) -> _Known:
    if not stored or stored["basis"] != _basis(release, history, stored["changes"]):
        return _Known()
    found, sources, usual = {}, {}, dates_of(history.policy)
    for student, (source, *scores) in stored["seats"].items():
        policy = history.policy_for(student)
        dates = usual if policy is history.policy else dates_of(policy)  # as text, they would lose their time zone
        found[student], sources[student] = tuple([_read(each, dates) for each in scores]), _Source(*source)
    return _Known(found, sources, stored["changes"])


def _written(score: Score) -> list[Any]:
    status, points, out_of, attempts, left, at, *rest, _, _ = score
    return [status, None if points is None else str(points), str(out_of), attempts, left, at and str(at), *rest]


def _read(stored: list[Any], dates: tuple[datetime | None, datetime | None]) -> Score:
    status, points, out_of, attempts, left, at, late, free, is_unfinished = stored
    at = at and datetime.fromisoformat(at)
    work = attempts, left, at, late, free, is_unfinished
    return Score(status, points and fraction(points), fraction(out_of), *work, *dates)
