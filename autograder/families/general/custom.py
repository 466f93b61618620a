"""An instructor's own problem: a statement, variables, and parts whose answers are formulas."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, model_serializer, model_validator

from autograder.authoring import AuthorError, Dice, Exact, Expr, Family, Fields, Id, Lesson, Mistake, NotNegative
from autograder.authoring import Redraw, Table, Template, Text, Topic, Word, Work, any_of, check_distinct, constant
from autograder.authoring import feature_names, literal, when
from autograder.authoring.placeholders import PLACEHOLDER, filled, filled_plainly
from autograder.authoring.scope import Formula, Scope, SymbolTex, Tolerance, Unfit, as_set, formula_text, is_name
from autograder.authoring.scope import is_straight, kind_for_value, name_of, spelling, symbol_of

_NUMBER: TypeAdapter[Fraction] = TypeAdapter(Exact)
_MOST_TRIES = 200  # for each entry
_SETTINGS = {
    "value": {"decimals"},
    "word": set(),
    "choices": {"length", "rows", "distinct"},
    "min": {"max", "step", "exclude", "length", "rows", "distinct"},
}


class Variable(Fields):
    """A variable: fixed, derived or drawn. A bare number, list or formula is short for `{ value = ... }`."""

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
    symbol: SymbolTex | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare(cls, written: Any) -> Any:
        return written if isinstance(written, dict) else {"value": written}

    @model_serializer(mode="wrap")
    def _to_bare(self, dump: Callable[[Variable], dict[str, Any]]) -> Any:
        is_bare = self.value is not None and self.decimals is None and self.symbol is None
        return self.value if is_bare else dump(self)

    @model_validator(mode="after")
    def _one_form(self) -> Variable:
        written = {name for name, value in self if value is not None} - {"symbol"}
        forms = written & _SETTINGS.keys()
        if len(forms) != 1 or (self.min is None) != (self.max is None):
            raise ValueError("give just one of: value, word, choices, or min with max")
        if unused := sorted(written - forms - _SETTINGS[min(forms)]):
            raise ValueError(f"{unused[0]} does not go with {min(forms)}. Remove it")
        if self.step is not None and self.step <= 0:
            raise ValueError("step must be more than 0")
        if (self.rows or self.distinct) and not self.length:
            raise ValueError("rows and distinct are for vectors and matrices. Add a length")
        if self.symbol and (self.word is not None or self.has_words):
            raise ValueError("a word has no symbol. Remove it")
        if self.length and self.has_words:
            raise ValueError("a vector holds numbers, and some of these choices are words")
        return self

    @property
    def random(self) -> bool:
        return self.choices is not None or self.min is not None

    @property
    def has_words(self) -> bool:
        """Whether the choices are words. They are numbers only if all are, so that "2" may stand beside "many"."""
        return not all(_is_number(each) for each in self.choices or () if isinstance(each, str))

    def drawn(self, dice: Dice, scope: Scope, place: str) -> Variable:
        if not self.random:
            return self
        if self.choices and self.has_words:
            return Variable(word=str(dice.choice(self.choices)))
        roll = self._roller(dice, scope, place)
        if not self.length:
            return Variable(value=roll(), symbol=self.symbol)
        count = self.length * (self.rows or 1)
        entries: list[Any] = []
        for _ in range(_MOST_TRIES * count):
            entry = roll()
            if not (self.distinct and entry in entries):
                entries.append(entry)
            if len(entries) == count:
                rows = [entries[start : start + self.length] for start in range(0, count, self.length)]
                return Variable(value=rows if self.rows else entries, symbol=self.symbol)
        raise AuthorError(f"{place}: there are not {count} distinct values to draw from. Widen it.")

    def _roller(self, dice: Dice, scope: Scope, place: str) -> Callable[[], Any]:
        if choices := self.choices:
            return lambda: dice.choice(choices)
        low, high = (scope.value(scope.read(end, place), place) for end in (self.min, self.max))
        if not isinstance(low, Fraction) or not isinstance(high, (Fraction, float)):
            raise AuthorError(f"{place}: min and max must be numbers, and min a whole number, decimal or fraction.")
        if self.step is None and (low.denominator != 1 or not (isinstance(self.max, str) or high == int(high))):
            raise AuthorError(f"{place}: the range does not run between whole numbers. Add a step, such as 0.1.")
        if low > high:
            message = f"{place}: min is above max. Swap them, or change one."
            if all(_is_number(str(end)) for end in (self.min, self.max)):
                raise AuthorError(message)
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
            return _NUMBER.dump_python(low + index * step)

        return roll

    def define(self, name: str, scope: Scope) -> None:
        """Add the variable to a scope, once it is no longer random."""
        if self.word is not None:
            scope.words[name] = self.word
        else:
            scope.define(name, self.value, self.decimals, self.symbol)


def _is_number(text: str) -> bool:
    try:
        _NUMBER.validate_python(text)
    except ValidationError:
        return False
    return True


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
    units: list[Text] | None = None
    bound: Literal["upper", "lower"] | None = None
    counts: bool | None = None
    from_zero: bool | None = None
    update: bool | None = None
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

    def scope(self, conventions: Conventions, work: Work) -> Scope:
        """Define the variables, once they are no longer random."""
        scope = self._empty_scope(conventions, work)
        for name, variable in (self.variables or {}).items():
            variable.define(name, scope)
        self._check_conditions(scope)
        return scope

    def _empty_scope(self, conventions: Conventions, work: Work | None = None) -> Scope:
        return Scope([*(name_of(part.id) for part in self.parts), *(self.variables or ())], conventions.log_base, work)

    def _check_conditions(self, scope: Scope) -> None:
        for text in self.conditions or ():
            if not scope.value(scope.read(text, "data.conditions", condition=True), "data.conditions"):
                raise Unfit(f"data.conditions: {text} does not hold. Change it, or the variables.", text)


class WordAnswers:
    """Reads the answers of a part that has options. They are words, never formulas."""

    def __init__(self, part: Part, scope: Scope, place: str) -> None:
        self.part, self.scope, self.place = part, scope, place
        self.options = [filled_plainly(option, scope, f"{place}: options") for option in part.options or ()]
        if len(set(self.options)) < len(self.options):
            raise Unfit(f"{place}: two options are the same. Remove one.", f"different options in {place}")
        self.kind = "choice" if part.is_choice else "selection"
        self.spec: dict[str, Any] = {"options": self.options}

    def key(self) -> Expr:
        """Take the first option whose condition holds, and otherwise `answer`."""
        key = self.answer(self.part.answer, "answer")
        for option, text in reversed((self.part.when or {}).items()):
            condition = self.scope.read(text, f"{self.place}: when", condition=True)
            key = when(condition, self._option(option, "when"), key)
        self.scope.value(key, f"{self.place}: when")
        return key

    def comparisons(self) -> str:
        """Show the conditions with their numbers put in, as far as the first that holds."""
        sentences = []
        for option, text in (self.part.when or {}).items():
            condition = self.scope.read(text, f"{self.place}: when", condition=True)
            holds, name = self.scope.value(condition, self.place), literal(self._option(option, "when"))
            sentences.append(f"Here {self.scope.tested(condition)}, so {'choose' if holds else 'rule out'} “{name}”.")
            if holds:
                break
        return " ".join(sentences)

    def answer(self, written: Any, field: str) -> Expr:
        if self.kind == "choice":
            return constant(self._option(written, field))
        members = written if isinstance(written, list) else [written]
        return constant(frozenset(self._option(each, field) for each in members))

    mistake = answer

    def _option(self, written: Any, field: str) -> str:
        word = filled_plainly(" ".join(formula_text(written).split()), self.scope, self.place)
        # TOML reads a bare +1 as 1.
        for spelt in (word, f"+{word}" if isinstance(written, (int, float)) else word):
            if spelt in self.options:
                return spelt
        raise AuthorError(f"{self.place}: {field}: {word!r} is not one of the options ({', '.join(self.options)}).")


class MathsAnswers:
    """Reads the answers of any other part, and checks that each is of its kind."""

    def __init__(self, part: Part, scope: Scope, place: str) -> None:
        self.part, self.scope, self.place = part, scope, place
        self.free = part.variables or []
        if part.kind in ("line", "expression") and not self.free:
            used = re.findall(r"(?<![A-Za-z])x_?([1-9])(?![0-9])", formula_text(part.answer))
            self.free = feature_names(max([2, *map(int, used)]))
        self.spec: dict[str, Any] = {"variables": self.free} if self.free else {}
        self.kind: str = part.kind or ""

    def key(self) -> Expr:
        return self.answer(self.part.answer, "answer")

    def answer(self, written: Any, field: str) -> Expr:
        place = f"{self.place}: {field}"
        formula = self._read(written, place)
        value = self.scope.value(formula, place)
        self.kind = self.kind or self._kind_of(value)
        self._check_kind(value, place)
        if self.kind == "count" and value != int(value):
            raise Unfit(f'{place} is not a whole number. Use kind = "number".', f"a whole number in {place}")
        if self.kind == "set" and not all(isinstance(member, Fraction) for member in value):
            raise AuthorError(f"{place}: a set's members must be whole numbers, decimals or fractions.")
        if self.kind == "line" and not is_straight(value, self.free):
            raise Unfit(f"{place} is not a straight line in {', '.join(self.free)}.", f"a straight line in {place}")
        return formula

    def mistake(self, written: Any, field: str) -> Expr:
        place = f"{self.place}: {field}"
        formula = self._read(written, place)
        try:
            value = self.scope.value(formula, place)
        except Unfit:
            return formula  # nobody can make it with these values
        self._check_kind(value, place)
        return formula

    def _read(self, written: Any, place: str) -> Expr:
        if self.kind == "set" and written == []:
            return constant(frozenset())
        formula = self.scope.read(written, place, free=self.free)
        return as_set(formula) if self.kind == "set" else formula

    def _kind_of(self, value: Any) -> str:
        return "expression" if self.free and kind_for_value(value) == "number" else kind_for_value(value)

    def _check_kind(self, value: Any, place: str) -> None:
        found = self._kind_of(value)
        if found in ("line", "expression") and not self.free:
            raise AuthorError(f'{place} is a {found}. Set kind = "{found}", or name its variables.')
        if not found:
            raise AuthorError(f"{place} is not a number, a vector, a matrix or a set of numbers. Check the formula.")
        if found != {"count": "number"}.get(self.kind, self.kind):
            raise AuthorError(
                f'{place} is of the kind "{found}", and the part is of the kind "{self.kind}". Change one.'
            )


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    scope = data.scope(conventions, work)
    if PLACEHOLDER.search(data.statement):
        work.say("")  # an instructor's wording replaces the first block, and must not take the numbers with it
    work.say(filled(data.statement, scope, "data.statement"))
    for table in data.tables or ():
        header, *rows = (
            tuple(filled(cell, scope, "data.tables") for cell in row) for row in (table.header, *table.rows)
        )
        work.say(Table(header, tuple(rows)))
    if conventions.log_base:
        work.state(f"$\\log$ is to base ${conventions.log_base}$.")
    for part in data.parts:
        _ask(part, scope, work)


def _ask(part: Part, scope: Scope, work: Work) -> None:
    place = f"data.parts ({part.id})"
    prompt, why = filled(part.prompt, scope, f"{place}: prompt"), filled(part.why or "", scope, f"{place}: why")
    weight = 1 if part.weight is None else part.weight
    if part.kind == "manual":
        model = filled(" ".join(formula_text("" if part.answer is None else part.answer).split()), scope, place)
        work.manual(part.id, prompt, why=f"{model} {why}".strip(), weight=weight)
        return

    reader = WordAnswers(part, scope, place) if part.options else MathsAnswers(part, scope, place)
    answers = [reader.key(), *(reader.answer(each, "also") for each in part.also or ())]
    mistakes = {
        Mistake(each.id, filled_plainly(each.feedback, scope, place)): reader.mistake(each.answer, f"mistake {each.id}")
        for each in part.mistakes or ()
    }
    if isinstance(reader, WordAnswers):
        why = f"{reader.comparisons()} {why}".strip()
    spec: dict[str, Any] = reader.spec | ({"tolerance": part.tolerance.frozen()} if part.tolerance else {})
    spec |= part.model_dump(include={"units", "bound", "counts", "from_zero", "update"}, exclude_none=True)
    has_symbol = reader.kind in ("number", "count", "vector", "matrix")
    reference = work.step(
        part.id,
        any_of(*answers) if part.also else answers[0],
        symbol=(symbol_of(part.id) if has_symbol else "") if part.symbol is None else part.symbol,
        prompt=prompt,
        why=why,
        mistakes=mistakes,
        kind=reader.kind,
        weight=weight,
        **spec,
    )
    scope.add_part(part.id, reference)


def fit(data: Data, options: Lesson, work: Work) -> None:
    if options.difficulty != "medium":
        raise AuthorError("draw.difficulty: a custom problem is as hard as its variables make it. Change their ranges.")


TOPIC = Topic(blurb="Your own statement, random variables and formulas, with no Python.")
FAMILY = Family("Exercise", Data, Conventions, Lesson, None, solve, fit=fit, topic=TOPIC)
