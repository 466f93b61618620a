"""A vector, and a matrix. Each right entry earns its share.

Where the step's `spec` has `rescale`, that is the feedback for a positive multiple of the key.
"""

from __future__ import annotations

import re
from abc import abstractmethod
from fractions import Fraction
from functools import lru_cache
from typing import Any

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import check_length
from autograder.core.formula.reader.readings import comma_roles, normalised, readings
from autograder.core.formula.reader.working import listed, members
from autograder.core.formula.tree import Tree
from autograder.core.formula.values import Value, numbers_in
from autograder.core.kinds.base import RIGHT, Kind, Match, Reading
from autograder.core.kinds.shared import (
    PLAIN_NUMBER,
    check_finished,
    closed_form_of,
    has_decimals,
    is_number,
    json_number,
    match_all,
    match_number,
    notation_of,
    plain_value,
    shown_with_value,
    valued,
    write_number,
)
from autograder.core.problem.model import Step

_BARE_VECTOR = re.compile(rf"[\[(]{PLAIN_NUMBER}(?:, ?{PLAIN_NUMBER}){{1,40}}[\])]")
_SEPARATING_COMMA = re.compile(r"(?<![0-9]),|,(?![0-9])")
_TWO_KINDS_OF_COMMA = (
    "It is not clear which commas are decimal marks. Write [0.5, -2], or put semicolons between entries: [0,5; -2]."
)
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


def _is_positive_multiple(entries: Value, keys: Value, step: Step) -> bool:
    pairs = [(Fraction(entry), Fraction(key)) for entry, key in zip(entries, keys, strict=True)]
    entry, key = max(pairs, key=lambda pair: abs(pair[1]))
    return entry * key > 0 and all(match_number(a, b * entry / key, step).right for a, b in pairs)


@lru_cache(maxsize=4096)
def _bare_vector(text: str) -> Reading | None:
    if text[0] + text[-1] not in ("[]", "()"):
        return None
    entries = text[1:-1].replace(" ", "").split(",")
    return Reading(tuple(map(plain_value, entries)), f"[{', '.join(entries)}]", "." not in text)


class _ArrayKind(Kind):
    @abstractmethod
    def shaped(self, value: Value, asked: tuple[int, ...]) -> Value | None:
        """The value as one of this kind, or None."""

    @abstractmethod
    def answer_in(self, text: str) -> str:
        """The normalised text of the answer, without what is around it."""

    def read(self, text: str, step: Step) -> Reading:
        tree, value = self._array(self.answer_in(text).replace("{", "[").replace("}", "]"), step)
        check_finished(tree, step)
        return Reading(value, shown_with_value(tree, value), not has_decimals(tree))

    def _array(self, text: str, step: Step) -> tuple[Tree, Value]:
        """The reading of the shape that was asked for, or failing that any reading of this kind."""
        asked, notation = _asked_shape(step), notation_of(step)
        fitting: dict[bool, tuple[Tree, Value]] = {}
        others, refusals = [], []
        for commas_in_numbers in comma_roles(text, notation):
            for found in valued(readings(text, notation, (True, False), (commas_in_numbers,))):
                if isinstance(found, Unreadable):
                    refusals.append(found)
                elif (value := self.shaped(found[1], asked)) is not None:
                    if not asked or _shape(value) == asked:
                        fitting[commas_in_numbers] = found[0], value
                        break
                    others.append((found[0], value))
            if fitting and (notation.decimal or not asked):
                break
        if True in fitting and not notation.decimal and (False in fitting or _SEPARATING_COMMA.search(text)):
            raise Unreadable(_TWO_KINDS_OF_COMMA)
        if fitting or others:
            return (*fitting.values(), *others)[0]
        if refusals:
            raise refusals[-1 if ";" in text else 0]
        raise Unreadable(f"This part needs {self.hint(step)}.")

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if reading.value == target:
            return RIGHT
        shape, wanted = _shape(reading.value), _shape(target)
        if shape != wanted:
            typed, needed = (" by ".join(map(str, each)) for each in (shape, wanted))
            return Match(Fraction(0), f"The number of entries should be {needed}, and this has {typed}.")
        entries, keys = (reading.value, target) if len(shape) == 1 else (sum(reading.value, ()), sum(target, ()))
        # A zero in the right place shows no work, or all zeros would earn a share.
        matches = [
            match
            for entry, key in zip(entries, keys, strict=True)
            if (match := match_number(entry, key, step)) is not RIGHT or key
        ]
        whole = match_all(matches)
        if whole is RIGHT:
            return RIGHT
        share = Fraction(matches.count(RIGHT), len(matches))
        rounded = whole.too_coarse and any(entry != int(entry) for entry in entries)
        if "rescale" in step.spec and not rounded and _is_positive_multiple(entries, keys, step):
            return Match(share, step.spec["rescale"])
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

    def read(self, text: str, step: Step) -> Reading:
        bare = _bare_vector(text) if _BARE_VECTOR.fullmatch(text) else None
        if bare and (len(bare.value),) == _asked_shape(step):  # so no comma can be a decimal mark
            return bare
        return super().read(text, step)

    def answer_in(self, text: str) -> str:
        """Also "w1 = 0.5, w2 = -2", whose entries go by their numbers."""
        text = normalised(text)
        pieces = listed(text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text) if text.count("=") > 1 else []
        named = [found for piece in pieces if (found := _NAMED_ENTRY.fullmatch(piece))]
        if len(named) == len(pieces) > 1 and len({found[1].lower() for found in named}) == 1:
            named.sort(key=lambda found: int(found[2]))
            if [int(found[2]) - int(named[0][2]) for found in named] == list(range(len(named))):
                return f"[{', '.join(f'({members(found[3])[-1]})' for found in named)}]"
        return re.sub(r"(?<=[\[(,;]) ?[=~]", " ", re.sub(r",? and ", ", ", members(text)[-1]))  # [≈0.3, ≈0.7]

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

    def answer_in(self, text: str) -> str:
        check_length(text)
        text = re.sub(r"(?<=[0-9.])[ \t\r]*\n\s*(?=[-−0-9.])", "; ", text)  # a row to a line
        return members(normalised(text))[-1].replace("][", "], [")

    def shaped(self, value: Value, asked: tuple[int, ...]) -> Value | None:
        if is_number(value):
            return ((value,),) if asked == (1, 1) else None
        if _is_row(value) and len(asked) == 2 and 1 in asked:
            return (value,) if asked[0] == 1 else tuple((entry,) for entry in value)
        is_matrix = isinstance(value, tuple) and all(map(_is_row, value)) and len(set(map(len, value))) == 1
        return value if is_matrix else None
