"""Marks, and their JSON."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias

from autograder.core.formula.values import exact_sum

Status: TypeAlias = Literal["correct", "follow_through", "incorrect", "unreadable", "blank", "manual"]
HAND_MARK = "Marked by hand."  # it opens such a part's feedback, and is all that stored results keep of the fact


@dataclass(frozen=True)
class PartResult:
    id: str
    label: str
    status: Status
    score: Fraction
    max_score: Fraction
    typed: str = ""
    read_as: str | None = None
    mistake: str | None = None
    feedback: str = ""  # plain text that never gives the answer

    @property
    def has_hand_mark(self) -> bool:
        return self.feedback.startswith(HAND_MARK)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "score": float(self.score), "max_score": float(self.max_score)}


@dataclass(frozen=True)
class Result:
    parts: tuple[PartResult, ...]
    notes: tuple[str, ...] = ()  # about the answer file as a whole, such as a label that is not on the sheet

    @cached_property
    def score(self) -> Fraction:
        return exact_sum(part.score for part in self.parts)

    @cached_property
    def max_score(self) -> Fraction:
        return exact_sum(part.max_score for part in self.parts)

    def to_json(self) -> dict[str, Any]:
        return {
            "score": float(self.score),
            "max_score": float(self.max_score),
            "parts": [part.to_json() for part in self.parts],
            "notes": list(self.notes),
        }
