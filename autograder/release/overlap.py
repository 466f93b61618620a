"""Tell whether the solution of one problem gives away some of another's, by comparing their data."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from autograder.core.problem.model import Problem
from autograder.release.manifest import Folders, Seat
from autograder.release.records.history import History
from autograder.solver.notation import Notation

_LONGEST_NUMBER = 30
_USUAL_SYMBOLS = Notation({})


def fingerprints(problem: Problem) -> frozenset[bytes]:
    """Hashes of the pieces of a problem's data. Two problems overlap if they have one in common."""
    texts = (json.dumps(each, sort_keys=True) for each in _pieces(problem))
    return frozenset(hashlib.sha256(text.encode("ascii")).digest()[:12] for text in texts)


class Overlaps:
    """Which of a release's variants overlap. Variants are frozen, so each is read once."""

    def __init__(self, folders: Folders) -> None:
        none = frozenset[bytes]()
        self._of_variant = cache(lambda variant: none.union(*map(fingerprints, folders.sheet(variant).problems)))
        self.of_variants = lru_cache(1)(lambda variants: none.union(*map(self._of_variant, variants)))

    def classmates(self, among: Iterable[Seat], seat: Seat, history: History) -> Iterator[Seat]:
        """Those `among` the class who share a problem with this student, and have the assignment to do."""
        for other in among:
            is_left_out = other.dropped or other == seat or other.student.id in history.excused
            if not is_left_out and not self._of_variant(seat.variant).isdisjoint(self._of_variant(other.variant)):
                yield other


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
