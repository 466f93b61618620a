"""The variables of a `custom` problem: how each is declared, and how it is drawn."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from pydantic import Field, TypeAdapter, ValidationError, model_serializer, model_validator

from autograder.core.errors import InputError
from autograder.families.general.fields import Text
from autograder.families.general.scope import Formula, Scope, Unfit
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Fields, number_as_written

_NUMBER: TypeAdapter[Fraction] = TypeAdapter(Exact)
_MOST_TRIES = 200  # for each entry
_SETTINGS = {
    "value": {"decimals"},
    "word": set(),
    "choices": {"length", "rows", "distinct"},
    "min": {"max", "step", "exclude", "length", "rows", "distinct"},
}


class Variable(Fields):
    """A bare number, list or formula is short for `{ value = ... }`."""

    value: Formula | None = None
    decimals: int | None = Field(default=None, ge=0, le=6)
    word: Text | None = None
    choices: list[Formula] | None = Field(default=None, min_length=1)
    min: Formula | None = None
    max: Formula | None = None
    step: Exact | None = None
    exclude: list[Exact] | None = None
    length: int | None = Field(default=None, ge=1, le=30)
    rows: int | None = Field(default=None, ge=1, le=30)
    distinct: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare(cls, written: Any) -> Any:
        return written if isinstance(written, dict) else {"value": written}

    @model_serializer(mode="wrap")
    def _to_bare(self, dump: Callable[[Variable], dict[str, Any]]) -> Any:
        return self.value if self.value is not None and self.decimals is None else dump(self)

    @model_validator(mode="after")
    def _one_form(self) -> Variable:
        written = {name for name, value in self if value is not None}
        forms = written & _SETTINGS.keys()
        if len(forms) != 1 or (self.min is None) != (self.max is None):
            raise ValueError("give just one of: value, word, choices, or min with max")
        if unused := sorted(written - forms - _SETTINGS[min(forms)]):
            raise ValueError(f"{unused[0]} does not go with {min(forms)}. Remove it")
        if self.step is not None and self.step <= 0:
            raise ValueError("step must be more than 0")
        if (self.rows or self.distinct) and not self.length:
            raise ValueError("rows and distinct are for vectors and matrices. Add a length")
        if self.length and self.has_words:
            raise ValueError("a vector holds numbers, and some of these choices are words")
        return self

    @property
    def random(self) -> bool:
        return self.choices is not None or self.min is not None

    @property
    def has_words(self) -> bool:
        """Choices are numbers only if all of them are, so that "2" may stand beside "many"."""
        return not all(_is_number(each) for each in self.choices or () if isinstance(each, str))

    def drawn(self, dice: Dice, scope: Scope, place: str) -> Variable:
        if not self.random:
            return self
        if self.choices and self.has_words:
            return Variable(word=str(dice.choice(self.choices)))
        roll = self._roller(dice, scope, place)
        if not self.length:
            return Variable(value=roll())
        count = self.length * (self.rows or 1)
        entries: list[Any] = []
        for _ in range(_MOST_TRIES * count):
            entry = roll()
            if not (self.distinct and entry in entries):
                entries.append(entry)
            if len(entries) == count:
                rows = [entries[start : start + self.length] for start in range(0, count, self.length)]
                return Variable(value=rows if self.rows else entries)
        raise InputError(f"{place}: there are not {count} distinct values to draw from. Widen it.")

    def _roller(self, dice: Dice, scope: Scope, place: str) -> Callable[[], Any]:
        if choices := self.choices:
            return lambda: dice.choice(choices)
        low, high = (scope.value(scope.read(end, place), place) for end in (self.min, self.max))
        if not isinstance(low, Fraction) or not isinstance(high, (Fraction, float)):
            raise InputError(f"{place}: min and max must be numbers, and min a whole number, decimal or fraction.")
        if self.step is None and (low.denominator != 1 or not (isinstance(self.max, str) or high == int(high))):
            raise InputError(f"{place}: the range does not run between whole numbers. Add a step, such as 0.1.")
        if low > high:
            message = f"{place}: min is above max. Swap them, or change one."
            if all(_is_number(str(end)) for end in (self.min, self.max)):
                raise InputError(message)
            raise Unfit(message, f"a min that is not above max in {place}")
        step = self.step or Fraction(1)
        last = math.floor((high - low) / step)
        excluded = {(each - low) / step for each in self.exclude or ()}
        skipped = sorted(int(index) for index in excluded if index.denominator == 1 and 0 <= index <= last)
        if last < len(skipped):
            raise Unfit(f"{place}: the range is empty.", f"a value in the range of {place}")

        def roll() -> Any:
            index = dice.integer(0, last - len(skipped))
            for each in skipped:
                index += each <= index
            return number_as_written(low + index * step)

        return roll

    def define(self, name: str, scope: Scope) -> None:
        """Only once it is no longer random."""
        if self.word is not None:
            scope.words[name] = self.word
        else:
            scope.define(name, self.value, self.decimals)


def _is_number(text: str) -> bool:
    try:
        _NUMBER.validate_python(text)
    except ValidationError:
        return False
    return True
