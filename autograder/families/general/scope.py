"""What the names in a `custom` problem's formulas stand for."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any

from pydantic import PlainValidator

from autograder.core.errors import InputError
from autograder.core.formula.build import constant, dot, given, item, named, result_of, substitute, vector
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable, read_condition, read_formula
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.reader.tokens import tokens_of
from autograder.core.formula.tex import variable_tex
from autograder.core.formula.tree import LEAVES, Expr, Tree, names_in
from autograder.core.formula.values import Undefined, Value, map_numbers, numbers_in, round_half_up
from autograder.solver.family import Redraw


def _formula(written: Any) -> Any:
    if isinstance(written, list):
        return [_formula(each) for each in written]
    if isinstance(written, (str, int)) or (isinstance(written, float) and math.isfinite(written)):
        return str(written).lower() if isinstance(written, bool) else written
    raise ValueError("write a number, a formula in quotes, or a list of those")


# A formula as text, a bare number, or a list of them.
Formula = Annotated[Any, PlainValidator(_formula)]


class Unfit(InputError, Redraw):
    """A fault of these values: fixed ones are refused with `message`, and random ones are drawn again."""

    def __init__(self, message: str, sought: str = "") -> None:
        super().__init__(sought)
        self.message = message

    def __str__(self) -> str:
        return self.message

    def __reduce__(self) -> tuple[Any, ...]:
        return Unfit, (self.message, *self.args)


def formula_text(written: Any) -> str:
    return f"[{', '.join(map(formula_text, written))}]" if isinstance(written, list) else str(written)


def name_of(part: str) -> str:
    """What a formula calls a part: `gain_A` for `gain.A`."""
    return re.sub(r"\W", "_", part)


def is_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name)) and name.lower() not in ("and", "or")


def spelling(name: str) -> str:
    """The reader takes `w_1` and `w1` for one name."""
    return name.replace("_", "")


def rank(value: Value) -> int | None:
    """0 for a number, 1 for a vector, 2 for a matrix, and None for anything else."""
    if not isinstance(value, tuple):
        return 0 if list(numbers_in(value)) else None
    ranks = {rank(entry) for entry in value}
    even = ranks == {1} and len(set(map(len, value))) == 1
    return 1 if ranks == {0} else 2 if even else None


@lru_cache(maxsize=1024)
def _parsed(text: str, names: tuple[str, ...], log_base: str | None, condition: bool) -> Tree:
    tree = (
        read_condition(text, variables=names) if condition else read_formula(text, variables=names, log_base=log_base)
    )
    # A student's `ab` is a times b. In a key it is more likely a misspelt name, and would be wrong without a word.
    for first, second in pairwise(tokens_of(normalised(text), names, None, False)):
        if first.kind == second.kind == "name" and not second.spaced:
            raise Unreadable(
                f"Nothing is named {first.text + second.text!r}. For a product, write {first.text}*{second.text}."
            )
    return tree


class Scope:
    """Variables and parts join it in order. It knows of the `declared` names before then, to refuse them by name."""

    def __init__(self, declared: Iterable[str], log_base: str | None) -> None:
        self.words: dict[str, str] = {}
        self.variables: dict[str, Expr] = {}
        self._declared = {spelling(name): name for name in declared if is_name(name)}
        self._log_base = log_base
        self._meanings: dict[str, list[Expr]] = {}  # by spelling, as are `_entries`
        self._entries: dict[str, Expr] = {}
        self.parts: dict[str, Value] = {}

    def define(self, name: str, written: Any, decimals: int | None) -> None:
        place = f"data.variables.{name}"
        formula = self.read(written, place)
        value = self.value(formula, place)
        if rank(value) is None:
            raise InputError(f"{place}: it must come to a number, a vector or a matrix. For text, use word = ...")
        if decimals is not None:
            value = map_numbers(lambda number: round_half_up(number, decimals), value)
        # An irrational value keeps its formula, so that the key stays exact.
        rational = not any(isinstance(number, float) for number in numbers_in(value))
        self.variables[name] = constant(value) if rational else formula
        self._add(name, given(self.variables[name], variable_tex(name)), value)

    def add_part(self, part: str, reference: Expr, value: Value) -> None:
        self.parts[part] = value
        if is_name(name_of(part)):
            self._add(name_of(part), reference, value)

    def _add(self, name: str, formula: Expr, value: Value) -> None:
        self._meanings.setdefault(spelling(name), []).append(formula)
        self._add_entries(name, formula, value)

    def _add_entries(self, name: str, formula: Expr, value: Value) -> None:
        """`w2` is a vector's second entry, `X2` a matrix's second row, and `X21` that row's first entry."""
        for index, entry in enumerate(value if isinstance(value, tuple) else ()):
            inner = f"{name}{index + 1}"
            self._entries[spelling(inner)] = named(variable_tex(inner), item(formula, index))
            if len(value) < 10 and isinstance(entry, tuple) and len(entry) < 10:
                self._add_entries(inner, item(formula, index), entry)

    def read(self, written: Any, place: str, *, free: Sequence[str] = (), condition: bool = False) -> Expr:
        """The formula, with what each name stands for. The names in `free` stay variables."""
        text = formula_text(written)
        known = {**{name: name for name in self._entries}, **self._declared, **{spelling(name): name for name in free}}
        try:
            letters = re.sub(r"[^a-z0-9]", "", normalised(text).lower())
            names = tuple(name for spelt, name in known.items() if spelt.lower() in letters)
            tree = _parsed(text, names, self._log_base, condition)
        except Unreadable as reason:
            said = re.sub(r"The variables here are .*|Give the answer alone.*", self._advice(free), str(reason))
            raise InputError(f"{place}: {text!r} cannot be read. {said}") from None
        for name in set(free) & set(names_in(tree, "var")):
            if spelling(name) in self._meanings:
                raise InputError(f"{place}: {name} is free in this answer, yet has a value. Rename one of them.")
        meanings = {name: self._meaning(name, place) for name in names_in(tree, "var") if name not in free}
        return Expr(self._row_by_row(substitute(tree, meanings).tree, place))

    def _advice(self, free: Sequence[str]) -> str:
        names = [*free, *(name for spelt, name in self._declared.items() if spelt in self._meanings)]
        known = f"The names here are: {', '.join(names[:30])}." if names else "No variable or part comes before it."
        return (
            f"{known} The functions are: "
            "sqrt, exp, ln, log2, log10, abs, sign, tanh, sigmoid, floor, round, sum, mean, min, max, dot, norm."
        )

    def _meaning(self, name: str, place: str) -> Expr:
        found = self._meanings.get(spelling(name), [])
        if len(found) > 1:
            raise InputError(f"{place}: {name} names more than one variable or part. Rename one of them.")
        if name in self.words:
            raise InputError(f"{place}: {name} is a word, and a formula needs numbers.")
        if not found and spelling(name) in self._declared:
            raise InputError(f"{place}: {name} has no value here. A formula may use only what comes before it.")
        return found[0] if found else self._entries[name]

    def _row_by_row(self, tree: Tree, place: str) -> Tree:
        """Make dot(A, v) the matrix product. The operation itself would give that of A's transpose."""
        if not isinstance(tree, list) or tree[0] in (*LEAVES, "given", "as"):
            return tree
        tree = [tree[0], *(self._row_by_row(branch, place) for branch in tree[1:])]
        if tree[0] != "dot":
            return tree
        left, right = Expr(tree[1]), Expr(tree[2])
        rows = self.value(left, place)
        if not (isinstance(rows, tuple) and rows and isinstance(rows[0], tuple)):
            return tree
        return vector(dot(result_of(item(left, index)), right) for index in range(len(rows))).tree

    def value(self, formula: Expr, place: str) -> Value:
        try:
            return evaluate(formula.tree, self.parts)
        except Undefined as reason:
            raise Unfit(f"{place} has no value: {reason}. Change it.", f"a value for {place} ({reason})") from None
