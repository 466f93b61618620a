"""What vectors and matrices share: each right entry earns its share of the marks.

Where the step's `spec` has `rescale`, that is the feedback for a positive multiple of the key.
"""

from abc import abstractmethod
from fractions import Fraction
from typing import Any

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.readings import comma_roles, readings
from autograder.core.formula.tree import Tree
from autograder.core.formula.values import Value, numbers_in, shape_of
from autograder.core.kinds.base import NUMERALS, RIGHT, Handwritten, Kind, Match, NoField, QuizField, Reading, Syntax
from autograder.core.kinds.numeric.near_misses import near_miss
from autograder.core.kinds.numeric.shared import (
    closed_form_of,
    json_number,
    match_all,
    match_number,
    notation_of,
    reading_of,
    valued,
    write_number,
)
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

ENTRIES_BESIDE = 3  # how many numbers fit in a box beside the prompt
_MOST_SIDE, _MOST_ENTRIES = 10, 48  # of a matrix and a vector that have a box for each entry
_SEPARATING_COMMA = lazy_pattern(r"(?<![0-9]),|,(?![0-9])")
_TWO_KINDS_OF_COMMA = (
    "It is not clear which commas are decimal marks. Write [0.5, -2], or put semicolons between entries: [0,5; -2]."
)


def asked_shape(step: Step) -> tuple[int, ...]:
    """The shape of the key. It is no secret, since the hint gives it."""
    shape: tuple[int, ...] = ()
    tree = step.key[0] if step.key else None
    while type(tree) is list and tree[0] == "vec" and len(tree) > 1:
        shape += (len(tree) - 1,)
        tree = tree[1]
    return shape


def _is_positive_multiple(entries: Value, keys: Value, step: Step) -> bool:
    pairs = [(Fraction(entry), Fraction(key)) for entry, key in zip(entries, keys, strict=True)]
    entry, key = max(pairs, key=lambda pair: abs(pair[1]))
    return entry * key > 0 and all(match_number(a, b * entry / key, step).right for a, b in pairs)


class ArrayKind(Kind):
    by_value = True
    syntax = Syntax.ROWS
    quiz: QuizField | NoField = "numbers"

    @abstractmethod
    def shaped(self, value: Value, shape: tuple[int, ...], asked: tuple[int, ...]) -> Value | None:
        """The value as one of this kind, or None."""

    @abstractmethod
    def answer_in(self, text: str, step: Step) -> str:
        """The normalised text of the answer, without what is around it."""

    def parse(self, text: str, step: Step) -> Reading:
        return reading_of(*self._array(self.answer_in(text, step).replace("{", "[").replace("}", "]"), step), step)

    def _array(self, text: str, step: Step) -> tuple[Tree, Value]:
        """The reading of the shape that was asked for, or failing that any reading of this kind."""
        asked, notation = asked_shape(step), notation_of(step)
        fitting: dict[bool, tuple[Tree, Value]] = {}
        others, refusals = [], []
        for commas_in_numbers in comma_roles(text, notation):
            for found in valued(readings(text, notation, (True, False), (commas_in_numbers,))):
                if isinstance(found, Unreadable):
                    refusals.append(found)
                elif (shape := shape_of(found[1])) is not None and (value := self.shaped(found[1], shape, asked)):
                    if not asked or shape_of(value) == asked:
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
        shape, wanted = shape_of(reading.value) or (), shape_of(target) or ()
        if shape != wanted:
            typed, needed = (" by ".join(map(str, each)) for each in (shape, wanted))
            note = f"The number of entries should be {needed}, but yours has {typed}."
            return Match(Fraction(0), f"{note} {near_miss(reading.value, target, step).note}".strip())
        entries, keys = list(numbers_in(reading.value)), list(numbers_in(target))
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
        whole = whole if whole.note else near_miss(reading.value, target, step)
        return Match(share, whole.note or ("Some entries are right." if share else ""), whole.too_coarse)

    def write(self, value: Value, step: Step) -> str:
        return closed_form_of(value, step) or _written(value, step)

    def to_json(self, value: Value, step: Step) -> Any:
        return [self.to_json(entry, step) for entry in value] if isinstance(value, tuple) else json_number(value)

    def handwritten(self, step: Step) -> Handwritten:
        if not (shape := asked_shape(step)):
            return Handwritten(note="Put commas between the entries.")
        if shape[2:] or max(shape) > (_MOST_SIDE if shape[1:] else _MOST_ENTRIES):
            return Handwritten(note="Put commas between the entries, and each row in brackets.")
        pattern = "{}"
        for length in reversed(shape):
            pattern = f"[{', '.join([pattern] * length)}]"
        rows = shape[0] if shape[1:] else 1
        return Handwritten(rows, shape[-1], pattern, NUMERALS, brackets="[]", between="," * (rows == 1))

    def outline(self, step: Step) -> Tree:
        zeros: Tree = 0
        for length in reversed(asked_shape(step)):
            zeros = ["vec", *[zeros] * length]
        return zeros


def _written(value: Value, step: Step) -> str:
    if not isinstance(value, tuple):
        return write_number(value, step)
    return f"[{', '.join([_written(entry, step) for entry in value])}]"
