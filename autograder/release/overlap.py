"""Tell whether the solution of one problem gives away some of another's, by comparing their data."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from autograder.core.problem.model import Problem
from autograder.release.manifest import Folders, Release, Seat, is_version
from autograder.release.records import Records
from autograder.release.records.database import batches
from autograder.release.records.history import History
from autograder.solver.notation import Notation

FINGERPRINT_BYTES = 12
_NONE = frozenset[bytes]()
_ANY_VERSION = frozenset([b"any version"])
_LONGEST_NUMBER = 30
_USUAL_SYMBOLS = Notation({})


def fingerprints(problem: Problem) -> frozenset[bytes]:
    """Hashes of the pieces of a problem's data. Two problems overlap if they have one in common."""
    texts = (json.dumps(each, sort_keys=True) for each in _pieces(problem))
    return frozenset(hashlib.sha256(text.encode("ascii")).digest()[:FINGERPRINT_BYTES] for text in texts)


class Overlaps:
    """Which of a release's variants overlap. Variants are frozen, so each is read once."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._known: dict[str, frozenset[bytes]] = {}
        self.of_variants = lru_cache(1)(self._of_variants)

    def classmates(self, among: Iterable[Seat], seat: Seat, history: History) -> Iterator[Seat]:
        """Those `among` the class who share a problem with this student, and have the assignment to do."""
        return self.sharing_with_any((each for each in among if each.student.id != seat.student.id), [seat], history)

    def sharing_with_any(self, among: Iterable[Seat], seats: Sequence[Seat], history: History) -> Iterator[Seat]:
        """Those `among` the class who share a problem with any of these students, and have the assignment to do."""
        if others := _to_do_it(among, history):
            self._expect(each.variant for each in (*seats, *others))
            theirs = _NONE.union(*map(self._signs, seats))
            yield from (other for other in others if not theirs.isdisjoint(self._signs(other)))

    def classmates_of_each(
        self, among: Iterable[Seat], seats: Sequence[Seat], history: History
    ) -> Callable[[Seat], Iterator[Seat]]:
        """`classmates` for each of many `seats`, with one pass over those `among`. A classmate may be given twice."""

        @cache
        def holders() -> dict[bytes, list[Seat]]:
            found = defaultdict(list)
            if others := _to_do_it(among, history):
                self._expect(each.variant for each in (*seats, *others))
            for other in others:
                for sign in self._signs(other):
                    found[sign].append(other)
            return found

        def classmates(seat: Seat) -> Iterator[Seat]:
            for sign in self._signs(seat) if holders() else ():
                yield from (each for each in holders().get(sign, ()) if each.student.id != seat.student.id)

        return classmates

    def _signs(self, seat: Seat) -> frozenset[bytes]:
        """Students overlap if they have one of these in common. In an exam, each may have been handed any version."""
        own = self._of_variant(seat.variant)
        return own | _ANY_VERSION if is_version(seat.variant) else own

    def _expect(self, variants: Iterable[str]) -> None:
        """These are about to be asked for. A subclass that keeps fingerprints somewhere fetches them together."""

    def _of_variants(self, variants: Sequence[str]) -> frozenset[bytes]:
        self._expect(variants)
        return _NONE.union(*map(self._of_variant, variants))

    def _of_variant(self, variant: str) -> frozenset[bytes]:
        if variant not in self._known:
            self._known[variant] = _NONE.union(*map(fingerprints, self._folders.sheet(variant).problems))
        return self._known[variant]


def as_written(records: Records, seats: Iterable[Seat], history: History) -> Iterator[Seat]:
    """Each seat, and again with every other sheet that its student has answered, such as a spare or a neighbour's."""
    for batch in batches(seats):
        stored = records.store.attempts([seat.student.id for seat in batch])
        for seat in batch:
            attempts = history.standing(seat.student.id, stored[seat.student.id])
            answered = {each.variant for each in attempts if records.release.in_class or not each.reissued}
            yield seat
            yield from (replace(seat, variant=code) for code in answered - {seat.variant})


def with_spare_copies(release: Release, seats: Iterable[Seat]) -> Iterator[Seat]:
    """Each seat, and again with every spare copy's variant. Nobody knows who took a spare until it comes back."""
    for seat in seats:
        yield seat
        yield from (replace(seat, variant=code) for code in release.unnamed if not release.exam)


def _to_do_it(seats: Iterable[Seat], history: History) -> list[Seat]:
    return [each for each in seats if not (each.dropped or each.student.id in history.excused)]


def _pieces(problem: Problem) -> Iterator[object]:
    data, roles = _plain(problem.data), problem.roles
    yield problem.family, problem.own_family, {name: value for name, value in data.items() if name not in roles.query}
    # The order of rows and columns, and the columns' names, change no answer.
    if roles.rows in data:
        yield "table", sorted(sorted(map(str, row)) for row in data[roles.rows])
    if roles.features in data and roles.labels in data:
        points = (point if isinstance(point, list) else [point] for point in data[roles.features])
        yield "examples", sorted(map(str, zip(points, data[roles.labels], strict=False)))
    for item in data.get(roles.pool, ()):
        yield from ((key, item[key]) for key in roles.pool_keys if key in item) if roles.pool_keys else [item]


def _plain(value: Any) -> Any:
    """The value with one spelling for 0.5 and "1/2", for "Sunny" and "sunny", and for a role's macro and its letter."""
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    text = " ".join(_USUAL_SYMBOLS.markdown(str(value)).casefold().split())
    try:
        return str(Fraction(text)) if len(text) <= _LONGEST_NUMBER and "e" not in text else text
    except (ValueError, ZeroDivisionError):
        return text
