"""The types and checks that a family declares its data with."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    PrivateAttr,
    model_validator,
)

from autograder.files.tables import DataCell
from autograder.files.text import read_toml
from autograder.resources import shipped
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Fields, Word, number_as_written

MOST_POINTS = 200
MOST_FEATURES = 20
# Only these count as numbers, so that a class such as "1-5" stays a word.
_NUMERAL = re.compile(r"[-+]?(?:\d{1,15}/[1-9]\d{0,14}|(?:\d{1,15}\.?\d{0,20}|\.\d{1,20})(?:[eE][-+]?[01]?\d)?)")
_DECIMAL_COMMA = re.compile(r"^([-+]?(?:0|\d+(?!,\d{3}$))),(?=\d+$)")  # but 1,234 could be a thousand


def _read_label(value: Any) -> Fraction | str:
    if not isinstance(value, (str, int, float, Fraction)) or not str(value).strip():
        raise ValueError(f"write a class or a number, not {value!r}")
    text = str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())
    numeral = text.replace("−", "-")
    if isinstance(value, DataCell):
        numeral = _DECIMAL_COMMA.sub(r"\1.", numeral)
    if _NUMERAL.fullmatch(numeral):
        return Fraction(numeral)
    if isinstance(value, float):
        raise ValueError(f"{value} is out of range for a target")
    return text


def _write_label(label: Fraction | str) -> int | float | str:
    return label if isinstance(label, str) else number_as_written(label)


def _usable_id(name: str) -> str:
    if set(name) & set(":#*="):
        raise ValueError("an id is typed in answer files, so it cannot hold : # * or =")
    return name


def as_list(value: Any) -> Any:
    """Let a list of one item be written bare, as a field's `BeforeValidator`."""
    return value if isinstance(value, (list, tuple)) else [value]


def _same_length(rows: list[list[Fraction]]) -> list[list[Fraction]]:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} numbers but row 1 has {len(rows[0])}")
    return rows


def _plus_or_minus_one(label: Fraction) -> Fraction:
    if label not in (1, -1):
        raise ValueError(f"a label is 1 or -1, not {label}")
    return label


# With one feature, a bare number stands for a point.
Vector = Annotated[list[Exact], BeforeValidator(as_list), Field(min_length=1, max_length=MOST_FEATURES + 1)]
Rows = Annotated[list[Vector], Field(min_length=1, max_length=MOST_POINTS), AfterValidator(_same_length)]
Sign = Annotated[Exact, AfterValidator(_plus_or_minus_one)]
Label = Annotated[Any, PlainValidator(_read_label), PlainSerializer(_write_label)]
Text = Annotated[Word, Field(min_length=1)]
Id = Annotated[Text, AfterValidator(_usable_id)]


class Dataset(Fields):
    """Points, as the rows of `x`. A subclass declares `y`, of the type that it needs."""

    x: Rows
    headings: list[Word] | None = None  # the name of each feature, and then perhaps of the target
    _places: list[str] = PrivateAttr(default_factory=list)  # of each y, where a data table gave them

    @property
    def features(self) -> int:
        return len(self.x[0])

    def new_point(self, dice: Dice) -> list[Fraction]:
        """Draw a point among these, such as a query, with numbers as round as theirs. It may be one of them."""
        point = []
        for column in zip(*self.x, strict=True):
            low, parts = min(column), math.lcm(*(value.denominator for value in column))
            step = Fraction(math.gcd(1000 * parts, *(int(value * parts) for value in column)), parts)
            step = Fraction(1) if 1 < step < 5 else step
            steps = int((max(column) - low) / step)
            point.append(low + step * dice.integer(steps // 6, steps - steps // 6))
        return point

    def place_of_y(self, row: int) -> str:
        """Where a row's y was written, for an error message. Rows count from 1."""
        return self._places[row - 1] if self._places else "data.y"

    def check_length(self, name: str, length: int, each: str) -> None:
        values = getattr(self, name, None)
        if values is not None and len(values) != length:
            raise ValueError(f"{name} has {len(values)} entries but needs {length}: {each}")

    @model_validator(mode="wrap")
    @classmethod
    def _keep_places(cls, table: Any, validate: Callable[[Any], Self]) -> Self:
        data = validate(table)
        if isinstance(table, dict) and isinstance(table.get("y"), list):
            places = [each.place for each in table["y"] if isinstance(each, DataCell)]
            data._places = places if len(places) == len(table["y"]) else []
        return data

    @model_validator(mode="after")
    def _one_y_a_row(self) -> Self:
        self.check_length("y", len(self.x), "one for each row of x")
        most = self.features + hasattr(self, "y")
        if self.headings is not None and not self.features <= len(self.headings) <= most:
            each = "one for each feature" + ", and then one for y" * (most > self.features)
            raise ValueError(f"headings has {len(self.headings)} entries but needs {most}: {each}")
        return self


def check_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{what} {name!r} is there twice. Change or remove one")


def bank_data(name: str) -> Any:
    """The [data] table of a problem in the shipped bank."""
    return read_toml(shipped("problem_bank") / f"{name}.toml")["data"]
