"""What a family is, and the field types that its data is declared with."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, PlainValidator

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable, read_formula
from autograder.core.formula.values import Undefined
from autograder.core.problem.model import Roles
from autograder.solver.dice import Dice
from autograder.solver.work import Work

T = TypeVar("T")


class Fields(BaseModel):
    """A table of a problem file. A misspelt key is an error, not a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _read_number(value: Any) -> Fraction:
    if isinstance(value, str):
        try:
            value = evaluate(read_formula(value))
        except (Unreadable, Undefined) as reason:
            raise ValueError(f"{value!r} is not a number: {reason}") from None
        if isinstance(value, float):
            raise ValueError("write a whole number, a decimal or a fraction, not a root or a logarithm")
    if isinstance(value, bool) or not isinstance(value, (int, float, Fraction)):
        raise ValueError(f'write a number such as 3, 0.25 or "22/3", not {value!r}')
    if not -(10**15) <= value <= 10**15:
        raise ValueError(f"write a number between -1e15 and 1e15, not {value}")
    return Fraction(repr(value)) if isinstance(value, float) else Fraction(value)


def number_as_written(number: Fraction) -> int | float | str:
    if number.denominator == 1:
        return number.numerator
    return float(number) if Fraction(repr(float(number))) == number else str(number)


def _read_word(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return " ".join(str(value).split()) if isinstance(value, (str, int, float)) else value


# An exact number: 0.1 in a file is a tenth, and "22/3" is a fraction.
Exact = Annotated[Fraction, PlainValidator(_read_number), PlainSerializer(number_as_written)]
# A name or a category. TOML's bare `false` and `3` count as words.
Word = Annotated[str, BeforeValidator(_read_word)]


class Redraw(Exception):
    """A candidate is unfit. Where a setting is to blame, the message says what was sought: "exactly 9 mistakes"."""


class Template(Fields):
    """[data] that may leave something to chance: random variables, or an order to shuffle."""

    @property
    def random(self) -> bool:
        raise NotImplementedError

    def drawn(self, dice: Dice, options: Any, conventions: Any) -> Template:
        """The same data with nothing left to chance. May raise `Redraw`."""
        raise NotImplementedError


class Lesson(Fields):
    """What every family's [draw] has. A family adds its sizes, and a `goal` where it has teaching goals."""

    difficulty: Literal["easy", "medium", "hard"] = "medium"
    calculator: bool = True

    def sized(self, easy: T, medium: T, hard: T) -> T:
        return {"easy": easy, "medium": medium, "hard": hard}[self.difficulty]


Data = TypeVar("Data", bound=Fields)
Conventions = TypeVar("Conventions", bound=Fields)
Options = TypeVar("Options", bound=Lesson)


def _every_part(data: Fields, conventions: Fields) -> list[str]:
    return ["*"]


@dataclass(frozen=True)
class Topic:
    """Where practice lists a family, or a bank entry that is a topic of its own. All is plain text."""

    subject: str = "More"
    title: str = ""  # by default the family's
    blurb: str = ""  # one sentence on what a student does
    order: float = 1000  # topics are listed by this, and a subject comes where its earliest topic does


@dataclass(frozen=True)
class Family(Generic[Data, Conventions, Options]):
    """One type of exercise: how its data is drawn and solved, and how it is listed."""

    title: str
    data: type[Data]  # the problem file's [data]
    conventions: type[Conventions]
    options: type[Options]  # its [draw]
    draw: Callable[[Dice, Options, Conventions], Data] | None  # may raise `Redraw`; None where [data] is required
    solve: Callable[[Data, Conventions, Work], None]
    ask: Callable[[Data, Conventions], list[str]] = _every_part  # the parts asked by default: ids or globs
    # Looks at a drawn candidate once it is solved, and calls `work.prefer` for what its [draw] asks.
    fit: Callable[[Data, Options, Work], None] | None = None
    topic: Topic = Topic()
    roles: Roles = field(default_factory=Roles)
    practice: bool = True  # False keeps a course's own family out of practice
