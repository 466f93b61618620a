"""What an answer kind does: read, compare and write one sort of answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from autograder.core.formula.values import Value
from autograder.core.problem.model import Step


@dataclass(frozen=True)
class Reading:
    value: Value
    shown: str  # how the answer was read, in plain text
    closed_form: bool = True  # False where a decimal was typed, which an exact irrational key cannot equal


@dataclass(frozen=True)
class Match:
    share: Fraction  # 1 is right, 0 is wrong, and anything between is partly right
    note: str = ""  # plain text for the student that never gives the answer
    too_coarse: bool = False  # the target, rounded to too few digits

    @property
    def right(self) -> bool:
        return self is RIGHT or (self is not WRONG and self.share == 1)


RIGHT = Match(Fraction(1))
WRONG = Match(Fraction(0))


class Kind(ABC):
    guessable = False  # so few answers are possible that a right one shows no work
    shows_evidence = False  # a wrong answer's note, such as a counterexample, is kept beside a named mistake

    @abstractmethod
    def hint(self, step: Step) -> str:
        """How to write the answer, in a few plain words that reveal nothing: "a vector [a, b]"."""

    @abstractmethod
    def read(self, text: str, step: Step) -> Reading:
        """Read the whole text without regard to the key's value, or raise `Unreadable`."""

    @abstractmethod
    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        """Compare with one valid value: the key's, a followed-through one or a mistake's."""

    @abstractmethod
    def write(self, value: Value, step: Step) -> str:
        """What a careful student would type for the value. It reads back as right."""

    @abstractmethod
    def to_json(self, value: Value, step: Step) -> Any:
        """A number, a list or a string."""
