"""Read a `custom` part's answer, its other answers and its mistakes, as words or as maths."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from autograder.core.errors import InputError
from autograder.core.formula.build import constant, when
from autograder.core.formula.polynomial import degree, expand
from autograder.core.formula.tex import Printer
from autograder.core.formula.text import literal
from autograder.core.formula.tree import Expr, Symbolic, Tree
from autograder.core.formula.values import Undefined, Value
from autograder.families.general.custom_data import Part
from autograder.families.general.placeholders import filled_plainly
from autograder.families.general.scope import Scope, Unfit, formula_text, rank
from autograder.families.points import feature_names
from autograder.solver.work import Work

_ARRAYS: dict[int | None, str] = {0: "number", 1: "vector", 2: "matrix"}


def _comparisons_in(condition: Tree) -> list[Tree]:
    if condition[0] in ("and", "or"):
        return [each for branch in condition[1:] for each in _comparisons_in(branch)]
    return [condition]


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
        """The first option whose condition holds, and otherwise `answer`."""
        key = self.answer(self.part.answer, "answer")
        for option, text in reversed((self.part.when or {}).items()):
            condition = self.scope.read(text, f"{self.place}: when", condition=True)
            key = when(condition, self._option(option, "when"), key)
        self.scope.value(key, f"{self.place}: when")
        return key

    def comparisons(self, work: Work) -> str:
        """For the solution: the conditions with their numbers put in, as far as the first that holds."""
        symbols = {name: step.symbol for name, step in work.steps.items()}
        printers = Printer("symbols", symbols, self.scope.parts), Printer("worked", symbols, self.scope.parts)
        sentences = []
        for option, text in (self.part.when or {}).items():
            condition = self.scope.read(text, f"{self.place}: when", condition=True)
            said = []
            for relation, *sides in _comparisons_in(condition.tree):
                test = [relation, *(["worked", side] for side in sides)]
                shown = " is ".join(dict.fromkeys(f"${printer.tex(test)}$" for printer in printers))
                said.append(f"{shown}, which is {'true' if work.value(Expr(test)) else 'false'}")
            sentences.append(f"For “{literal(self._option(option, 'when'))}”, the test {'; '.join(said)}.")
            if work.value(condition):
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
        raise InputError(f"{self.place}: {field}: {word!r} is not one of the options ({', '.join(self.options)}).")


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
            raise InputError(f"{place}: a set's members must be whole numbers, decimals or fractions.")
        if self.kind == "line" and not self._is_straight(value):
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
        if self.kind == "set" and isinstance(formula.tree, list) and formula.tree[0] == "vec":
            return Expr(["set", *formula.tree[1:]])
        return formula

    def _kind_of(self, value: Value) -> str:
        if isinstance(value, Symbolic):
            return "line" if isinstance(value.tree, list) and value.tree[0] == "equation" else "expression"
        if isinstance(value, frozenset):
            return "set"
        found = _ARRAYS.get(rank(value), "")
        return "expression" if found == "number" and self.free else found

    def _check_kind(self, value: Value, place: str) -> None:
        found = self._kind_of(value)
        if found in ("line", "expression") and not self.free:
            raise InputError(f'{place} is a {found}. Set kind = "{found}", or name its variables.')
        if not found:
            raise InputError(f"{place} is not a number, a vector, a matrix or a set of numbers. Check the formula.")
        if found != {"count": "number"}.get(self.kind, self.kind):
            raise InputError(
                f'{place} is of the kind "{found}", and the part is of the kind "{self.kind}". Change one.'
            )

    def _is_straight(self, value: Expr) -> bool:
        try:
            return degree(expand(value.tree, tuple(self.free))) == 1
        except Undefined:
            return False
