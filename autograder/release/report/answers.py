"""Answers and keys in a form that can be compared across variants."""

from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.values import Number, Value, numbers_in, single
from autograder.core.kinds import kind_of
from autograder.core.marking.on_paper import scan_named
from autograder.core.marking.result import PartResult
from autograder.core.problem.model import Step

# The entries of a number, vector or matrix; any other answer is its text.
Token: TypeAlias = tuple[float, ...] | str
_LARGEST = 10**100


def entries(value: Value) -> tuple[float, ...]:
    """A value's numbers as floats; none for an answer that is not made of numbers."""
    return (as_float(value),) if type(value) is Fraction else tuple(map(as_float, numbers_in(value)))


def as_float(number: Number) -> float:
    """A number as a float, clipped to a size that can be calculated with."""
    top, bottom = number.as_integer_ratio()  # comparing a fraction with a float is slow
    return top / bottom if abs(top) < _LARGEST * bottom else float(_LARGEST if top > 0 else -_LARGEST)


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


def _is_unexplained(part: PartResult) -> bool:
    """Whether an answer is wrong for no known reason. One that a person marked has theirs, and may be right."""
    return part.status in ("incorrect", "unreadable") and not part.mistake and not part.has_hand_mark


class Answer:
    """One part of one sheet. `marked` is None where nothing was handed in."""

    def __init__(self, step: Step, marked: PartResult | None) -> None:
        self.step, self.marked, by_hand = step, marked, kind_of(step).by_hand
        self.keys: list[Value] = [] if by_hand else [single(evaluate(key)) for key in step.key]
        self.key_tokens = tuple(map(self._token, self.keys))
        self.typed = marked.typed if marked and not by_hand and not scan_named(marked.typed) else ""
        self.is_right = marked is not None and marked.status == "correct"
        self.is_unexplained = marked is not None and bool(self.typed) and _is_unexplained(marked)

    @cached_property
    def value(self) -> Value | None:
        try:
            return kind_of(self.step).read(self.typed, self.step).value if self.typed else None
        except Exception:  # unreadable, or a fault that marking has already sent to a person
            return None

    @cached_property
    def token(self) -> Token:
        """What was typed, in a form to compare. An option that only another sheet offers stays as text."""
        try:
            return _squeezed(self.typed) if self.value is None else self._token(self.value)
        except Exception:  # a kind need only be able to write values that could be keys
            return _squeezed(self.typed)

    def _token(self, value: Value) -> Token:
        return entries(value) or _squeezed(kind_of(self.step).write(value, self.step))
