"""The [data] of a `custom` problem: the whole of its definition."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from autograder.families.general.fields import Id, Text, check_distinct
from autograder.families.general.scope import Formula, Scope, Unfit, is_name, name_of, spelling
from autograder.families.general.variables import Variable
from autograder.solver.dice import Dice
from autograder.solver.family import Fields, Lesson, Redraw, Template, Word
from autograder.solver.settings import NotNegative, Tolerance

# Within one draw, so that conditions which one set of values in 500 meets do not fail a student in a class.
_TRIES = 20


class Conventions(Fields):
    log_base: Annotated[Literal["2", "e", "10"], BeforeValidator(str)] | None = None


class NamedMistake(Fields):
    id: Id
    answer: Formula
    feedback: Text


class Part(Fields):
    id: Id
    prompt: Text
    kind: Literal["number", "count", "vector", "matrix", "set", "choice", "line", "expression", "manual"] | None = None
    answer: Formula | None = None
    also: list[Formula] | None = None
    options: list[Text] | None = Field(default=None, min_length=2)
    when: dict[Text, str] | None = None  # an option, and the condition under which it is the answer
    variables: list[str] | None = Field(default=None, min_length=1)
    tolerance: Tolerance | None = None
    weight: NotNegative | None = None
    symbol: str | None = None
    why: Word | None = None
    mistakes: list[NamedMistake] | None = None

    @property
    def is_choice(self) -> bool:
        return self.kind == "choice" or (self.kind is None and self.options is not None)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Part:
        if self.answer is None and self.kind != "manual":
            raise ValueError('answer is missing. Add it, or set kind = "manual" for a part that a person marks')
        if self.is_choice and not self.options:
            raise ValueError('a choice needs options, such as options = ["yes", "no"]')
        allowed = {
            "options": self.is_choice or self.kind == "set",
            "when": self.is_choice,
            "variables": self.kind in (None, "line", "expression") and not self.is_choice,
            **dict.fromkeys(("also", "mistakes", "tolerance"), self.kind != "manual"),
        }
        for name, fits in allowed.items():
            if getattr(self, name) is not None and not fits:
                raise ValueError(f"{name} does not go with this kind of part. Remove it, or set the kind")
        if not all(map(is_name, self.variables or ())):
            raise ValueError('variables are names, such as ["x", "theta0"]')
        check_distinct("the mistake", (mistake.id for mistake in self.mistakes or ()))
        return self


class Grid(Fields):
    header: list[Word] = Field(min_length=1)
    rows: list[list[Word]] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_even(self) -> Grid:
        for number, row in enumerate(self.rows, 1):
            if len(row) != len(self.header):
                raise ValueError(f"row {number} has {len(row)} cells, and the header has {len(self.header)}")
        return self


class Data(Template):
    statement: str = ""
    tables: list[Grid] | None = None
    variables: dict[str, Variable] | None = None
    conditions: list[str] | None = None
    parts: list[Part] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_clear_names(self) -> Data:
        for name in self.variables or ():
            if not is_name(name):
                raise ValueError(f"{name!r} cannot name a variable. Use a letter, then letters, digits or _")
        check_distinct("the variable", map(spelling, self.variables or ()))
        check_distinct("the part", (part.id for part in self.parts))
        feedback = {(mistake.id, mistake.feedback): None for part in self.parts for mistake in part.mistakes or ()}
        for name, count in Counter(name for name, _ in feedback).items():
            if count > 1:
                raise ValueError(f"the mistake {name!r} has different feedback in two parts. Give each its own id")
        return self

    @property
    def random(self) -> bool:
        return any(variable.random for variable in (self.variables or {}).values())

    def drawn(self, dice: Dice, options: Lesson, conventions: Conventions) -> Data:
        unmet: Counter[str] = Counter()
        for _ in range(_TRIES):
            scope, fixed = self._empty_scope(conventions), {}
            try:
                for name, variable in (self.variables or {}).items():
                    fixed[name] = variable.drawn(dice, scope, f"data.variables.{name}")
                    fixed[name].define(name, scope)
                self._check_conditions(scope)
            except Unfit as fault:
                unmet.update(fault.args)
            else:
                return self.model_copy(update={"variables": fixed})
        raise Redraw(unmet.most_common(1)[0][0])

    def scope(self, conventions: Conventions) -> Scope:
        """Of data that is no longer random."""
        scope = self._empty_scope(conventions)
        for name, variable in (self.variables or {}).items():
            variable.define(name, scope)
        self._check_conditions(scope)
        return scope

    def _empty_scope(self, conventions: Conventions) -> Scope:
        return Scope([*(name_of(part.id) for part in self.parts), *(self.variables or ())], conventions.log_base)

    def _check_conditions(self, scope: Scope) -> None:
        for text in self.conditions or ():
            if not scope.value(scope.read(text, "data.conditions", condition=True), "data.conditions"):
                raise Unfit(f"data.conditions: {text} does not hold. Change it, or the variables.", text)
