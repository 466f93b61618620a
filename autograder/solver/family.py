"""What a family is, and the field types that its data is declared with."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, PlainValidator

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable, read_formula
from autograder.core.formula.values import Undefined
from autograder.core.problem.model import Roles
from autograder.files.tables import DataCell
from autograder.solver.dice import Dice
from autograder.solver.reuse import Reuse
from autograder.solver.symbols import check_declared
from autograder.solver.work import Work

T = TypeVar("T")
_SIGN = "[-+−–－＋]?"
_DECIMAL = rf"[.,]?\d[\d.,．'’ ]*(?:[eE]{_SIGN}\d+| ?[x×*·] ?10(?:\^{_SIGN}\d+|[⁻⁰¹²³⁴-⁹]+))?"
_FRACTION = rf"(?!0\d){_DECIMAL}[/⁄] ?{_SIGN}(?!0\d){_DECIMAL}|\d* ?[¼-¾⅐-⅞]"  # but 02/13 is a date
_ONE_NUMBER = re.compile(rf"{_SIGN}\$? ?(?:{_DECIMAL}|{_FRACTION}) ?%?")
_DATE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}")
_RANGE = re.compile(r"(\d{1,15})[-–](\d{1,15})")


class Fields(BaseModel):
    """A table of a problem file. A misspelt key is an error, not a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _refuse_lookalikes(text: str) -> None:
    """Refuse text that would be worked out as a sum that nobody meant. Only a problem file may hold arithmetic."""
    if isinstance(text, DataCell) and not _ONE_NUMBER.fullmatch(text):
        raise ValueError(f"{text!r} is not one number. Write it as -1.5, 22/3 or 1e-3, with no unit, range or brackets")
    span = _RANGE.fullmatch(text.strip())
    if _DATE.fullmatch(text.strip()) or (span and int(span[1]) < int(span[2])):
        raise ValueError(f"{text!r} looks like a {'range' if span else 'date'}. Write one number")


def _read_number(value: Any) -> Fraction:
    if isinstance(value, str):
        _refuse_lookalikes(value)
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
    order: float = 2000  # topics are listed by this, and a subject comes where its earliest topic does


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
    # Shuffles data that was drawn. An exam's versions are then one draw in several orders, rather than several draws.
    rearrange: Callable[[Data, Dice], Data] | None = None
    # The symbol that its text writes for each role, such as {"rate": "eta"}. A course's [symbols] replace them.
    symbols: Mapping[str, str] = field(default_factory=dict)
    reuse: Reuse = field(default_factory=Reuse)

    def __post_init__(self) -> None:
        check_declared(self.symbols)
