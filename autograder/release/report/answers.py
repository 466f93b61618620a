"""Answers and keys in a form that can be compared across variants."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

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
    return tuple(map(_clipped, numbers_in(value)))


def _clipped(number: Number) -> float:
    top, bottom = number.as_integer_ratio()  # comparing a fraction with a float is slow
    return top / bottom if abs(top) < _LARGEST * bottom else float(_LARGEST if top > 0 else -_LARGEST)


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


@dataclass(frozen=True)
class Answer:
    """One part of one sheet. `marked` is None where nothing was handed in."""

    step: Step
    marked: PartResult | None

    @property
    def typed(self) -> str:
        typed = self.marked.typed if self.marked and not kind_of(self.step).by_hand else ""
        return "" if scan_named(typed) else typed

    @property
    def is_right(self) -> bool:
        return bool(self.marked and self.marked.status == "correct")

    @property
    def is_unexplained(self) -> bool:
        part = self.marked
        if part and part.has_hand_mark:  # a person has explained it, and it may be right
            return False
        return bool(part and self.typed and part.status in ("incorrect", "unreadable") and not part.mistake)

    @cached_property
    def keys(self) -> list[Value]:
        return [] if kind_of(self.step).by_hand else list(map(single, self.step.key_values))

    @cached_property
    def value(self) -> Value | None:
        try:
            return kind_of(self.step).read(self.typed, self.step).value if self.typed else None
        except Exception:  # unreadable, or a fault that marking has already sent to a person
            return None

    @cached_property
    def key_tokens(self) -> list[Token]:
        return [self._token(key) for key in self.keys]

    @cached_property
    def token(self) -> Token:
        """What was typed, in a form to compare. An option that only another sheet offers stays as text."""
        try:
            return _squeezed(self.typed) if self.value is None else self._token(self.value)
        except Exception:  # a kind need only be able to write values that could be keys
            return _squeezed(self.typed)

    def _token(self, value: Value) -> Token:
        return entries(value) or _squeezed(kind_of(self.step).write(value, self.step))
