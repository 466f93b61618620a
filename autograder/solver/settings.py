"""What an instructor sets about asking and marking, whatever the family."""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StrictInt, model_validator

from autograder.solver.family import Exact, Fields
from autograder.solver.symbols import Symbols


def _positive(number: Fraction) -> Fraction:
    if number <= 0:
        raise ValueError("it must be more than 0")
    return number


def _not_negative(number: Fraction) -> Fraction:
    if number < 0:
        raise ValueError("it cannot be negative")
    return number


def _share(number: Fraction) -> Fraction:
    if not 0 <= number <= 1:
        raise ValueError("it is a share, from 0 to 1")
    return number


def _options(count: int) -> int:
    if count and not 2 <= count <= 8:
        raise ValueError("give from 2 to 8 options, or 0 for an answer that is written in")
    return count


Choices = Annotated[StrictInt, AfterValidator(_options)]
Positive = Annotated[Exact, AfterValidator(_positive)]
NotNegative = Annotated[Exact, AfterValidator(_not_negative)]


class Tolerance(Fields):
    abs: NotNegative | None = None
    rel: NotNegative | None = None
    decimals: int | None = Field(default=None, ge=0, le=12)
    digits: int | None = Field(default=None, ge=1, le=12)
    exact: bool = False
    rule: Literal["relative", "absolute"] | None = None  # for the default tolerance, in place of the one inferred

    @model_validator(mode="after")
    def _one_rule(self) -> Tolerance:
        if len(self.frozen()) > 1 and set(self.frozen()) != {"abs", "rel"}:
            raise ValueError("set one of abs, rel, decimals, digits, exact and rule (abs and rel may go together)")
        return self

    def frozen(self) -> dict[str, Any]:
        chosen = {name: value for name, value in self if value is not None and value is not False}
        return {name: str(value) if isinstance(value, Fraction) else value for name, value in chosen.items()}


class PartSettings(Fields):
    prompt: str | None = None
    weight: NotNegative | None = None
    tolerance: Tolerance | None = None
    finished: bool | None = None
    choices: Choices | None = None
    hint: Literal[True] | str | None = None  # true shows the solution's reason and formula


class Marking(Fields):
    """The marking rules that an assignment or a problem may set."""

    tolerance: Tolerance = Tolerance()
    follow_through: Annotated[Exact, AfterValidator(_share)] = Fraction(1)
    repeated_mistake: Annotated[Exact, AfterValidator(_share)] = Fraction(1)
    decimal: Literal["point", "comma"] | None = None
    finished: bool = False
    choices: Choices = 0  # how many options each numeric part offers
    round_points: bool = False  # each part is worth whole or half points, as in an exam


class Settings(Marking):
    title: str | None = None
    statement: str | None = None
    credit: str | None = None
    ask: list[str] | None = Field(default=None, min_length=1)
    points: NotNegative | None = None
    parts: dict[str, PartSettings] = Field(default_factory=dict)  # by id or glob
    symbols: Symbols = Field(default_factory=dict)  # by role
