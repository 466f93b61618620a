"""A vector, and a matrix. Each right entry earns its share."""

from __future__ import annotations

import re
from abc import abstractmethod
from fractions import Fraction
from typing import Any

from autograder.formula.reader import Unreadable
from autograder.formula.reader.readings import normalised
from autograder.formula.reader.working import listed, members
from autograder.formula.values import Value, numbers_in
from autograder.grading.kinds.base import RIGHT, Kind, Match, Reading
from autograder.grading.kinds.shared import (
    check_finished,
    closed_form_of,
    has_decimals,
    is_number,
    json_number,
    match_all,
    match_number,
    notation_of,
    shown_with_value,
    valued_readings,
    write_number,
)
from autograder.problem.model import Step

_NAMED_ENTRY = re.compile(r"([A-Za-z]+)[_\[(]?([0-9]{1,3})[\])]? ?= ?(.+)")


def _shape(value: Value) -> tuple[int, ...]:
    return (len(value), *_shape(value[0])) if isinstance(value, tuple) and value else ()


def _asked_shape(step: Step) -> tuple[int, ...]:
    """The shape is no secret: the hint gives it."""
    shape, tree = [], step.key[0] if step.key else None
    while isinstance(tree, list) and tree[0] == "vec" and len(tree) > 1:
        shape.append(len(tree) - 1)
        tree = tree[1]
    return tuple(shape)


def _is_row(value: Value) -> bool:
    return isinstance(value, tuple) and bool(value) and all(map(is_number, value))


class _ArrayKind(Kind):
    @abstractmethod
    def shaped(self, value: Value, asked: tuple[int, ...]) -> Value | None:
        """The value as one of this kind, or None."""

    def answer_in(self, text: str) -> str:
        return members(normalised(text))[-1]

    def read(self, text: str, step: Step) -> Reading:
        asked = _asked_shape(step)
        best, refusal = None, None
        for found in valued_readings(self.answer_in(text), notation_of(step), (True, False)):
            if isinstance(found, Unreadable):
                refusal = refusal or found
            elif (value := self.shaped(found[1], asked)) is not None:
                fits = not asked or _shape(value) == asked
                best = (found[0], value) if fits or best is None else best
                if fits:
                    break
        if best is None:
            raise refusal or Unreadable(f"This part needs {self.hint(step)}.")
        tree, value = best
        check_finished(tree, step)
        return Reading(value, shown_with_value(tree, value), not has_decimals(tree))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        shape, wanted = _shape(reading.value), _shape(target)
        if shape != wanted:
            typed, needed = (" by ".join(map(str, each)) for each in (shape, wanted))
            return Match(Fraction(0), f"The number of entries should be {needed}, and this has {typed}.")
        pairs = zip(numbers_in(reading.value), numbers_in(target), strict=True)
        marked = [(match_number(typed, key, step), key) for typed, key in pairs]
        # A zero in the right place shows no work, or all zeros would earn a share.
        matches = [match for match, key in marked if key or not match.right]
        whole = match_all(matches)
        if whole.right:
            return RIGHT
        share = Fraction(sum(match.right for match in matches), len(matches))
        return Match(share, whole.note or ("Some entries are right." if share else ""), whole.too_coarse)

    def write(self, value: Value, step: Step) -> str:
        def written(entry: Value) -> str:
            return f"[{', '.join(map(written, entry))}]" if isinstance(entry, tuple) else write_number(entry, step)

        return closed_form_of(value, step) or written(value)

    def to_json(self, value: Value, step: Step) -> Any:
        return [self.to_json(entry, step) for entry in value] if isinstance(value, tuple) else json_number(value)


class VectorKind(_ArrayKind):
    def hint(self, step: Step) -> str:
        length = (*_asked_shape(step), 0)[0]
        if 0 < length <= 5:
            return f"a vector [{', '.join('abcde'[:length])}]"
        return f"a vector of {length} numbers [a, b, ...]" if length else "a vector [a, b, ...]"

    def answer_in(self, text: str) -> str:
        """Also "w1 = 0.5, w2 = -2", whose entries go by their numbers."""
        text = normalised(text)
        pieces = listed(text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text) if text.count("=") > 1 else []
        named = [found for piece in pieces if (found := _NAMED_ENTRY.fullmatch(piece))]
        if len(named) == len(pieces) > 1 and len({found[1].lower() for found in named}) == 1:
            named.sort(key=lambda found: int(found[2]))
            if [int(found[2]) - int(named[0][2]) for found in named] == list(range(len(named))):
                return f"[{', '.join(f'({members(found[3])[-1]})' for found in named)}]"
        return members(text)[-1]

    def shaped(self, value: Value, asked: tuple[int, ...]) -> Value | None:
        if is_number(value):
            return (value,) if asked == (1,) else None
        if isinstance(value, tuple) and value and all(map(_is_row, value)) and 1 in _shape(value):
            return tuple(numbers_in(value))  # a matrix of one row or one column
        return value if _is_row(value) else None


class MatrixKind(_ArrayKind):
    def hint(self, step: Step) -> str:
        shape = _asked_shape(step)
        size = f"{shape[0]} by {shape[1]} " if len(shape) == 2 else ""
        return f"a {size}matrix, row by row: [[a, b, ...], [c, d, ...], ...]"

    def shaped(self, value: Value, asked: tuple[int, ...]) -> Value | None:
        if is_number(value):
            return ((value,),) if asked == (1, 1) else None
        if _is_row(value) and len(asked) == 2 and 1 in asked:
            return (value,) if asked[0] == 1 else tuple((entry,) for entry in value)
        is_matrix = isinstance(value, tuple) and all(map(_is_row, value)) and len(set(map(len, value))) == 1
        return value if is_matrix else None
