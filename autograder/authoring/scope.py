"""The language of formulas written in a problem file: what each name stands for. `custom` is built on it."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Annotated, Any

from pydantic import AfterValidator, PlainValidator

from autograder.core.errors import AuthorError
from autograder.core.formula.build import constant, given, item, named, substitute
from autograder.core.formula.polynomial import degree, expand
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.authors import AUTHORS_FUNCTIONS, NotAnIndex, parsed, settled
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.sharing import LONG_PIECE, is_longer
from autograder.core.formula.tex import Printer, variable_tex
from autograder.core.formula.tree import Expr, Symbolic, Tree, names_in
from autograder.core.formula.values import (
    Mismatch,
    Undefined,
    Value,
    described,
    map_numbers,
    numbers_in,
    round_half_up,
    shape_of,
    shortened,
)
from autograder.core.kinds import default_kind
from autograder.solver.family import Redraw
from autograder.solver.settings import Tolerance as Tolerance
from autograder.solver.work import Work

_FUNCTIONS = "sqrt, exp, ln, log2, log10, abs, sign, tanh, sigmoid, floor, round, sum, mean, min, max, dot, norm"
_ONE_LETTER = re.compile(
    r"(?P<letter>\\(?:mathbf|boldsymbol|vec)\{(?P<bold>\\?[A-Za-z]+)\}|\\[A-Za-z]+|\w)(?P<raised>\^(?:\{\(\w+\)\}|\*))?"
)


def _formula(written: Any) -> Any:
    if isinstance(written, list):
        return [_formula(each) for each in written]
    if isinstance(written, (str, int)) or (isinstance(written, float) and math.isfinite(written)):
        return str(written).lower() if isinstance(written, bool) else written
    raise ValueError("write a number, a formula in quotes, or a list of those")


# A formula as text, a bare number, or a list of them.
Formula = Annotated[Any, PlainValidator(_formula)]


def _symbol_tex(written: str) -> str:
    tex = " ".join(written.strip("$ ").split())
    unescaped = re.sub(r"\\.", "", tex)
    depths = list(accumulate({"{": 1, "}": -1}.get(each, 0) for each in unescaped))
    if not tex or set(unescaped) & set("$\\") or min(depths, default=0) < 0 or any(depths[-1:]):
        raise ValueError(r"write one piece of TeX, with its braces in pairs, such as '\mathbf{w}^{(0)}'")
    if re.search("[\a\b\t\n\f\r]", written):
        raise ValueError("TOML has read a backslash in it as an escape. Put it in single quotes")
    return tex


SymbolTex = Annotated[str, AfterValidator(_symbol_tex)]


def _entry_tex(symbol: str, place: Sequence[int], is_number: bool) -> str:
    r"""The TeX for an entry of a vector or matrix: `w_{2}^{(0)}` for the second of `\mathbf{w}^{(0)}`."""
    index = ("," if max(place) > 9 else "").join(map(str, place))
    if not (found := _ONE_LETTER.fullmatch(symbol)):
        return rf"\left({symbol}\right)_{{{index}}}"
    return f"{(is_number and found['bold']) or found['letter']}_{{{index}}}{found['raised'] or ''}"


class Unfit(AuthorError, Redraw):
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
    """Return what a formula calls a part: `gain_A` for `gain.A`."""
    return re.sub(r"\W", "_", part)


def is_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name)) and name.lower() not in ("and", "or")


def spelling(name: str) -> str:
    """Return a name as the reader takes it, to which `w_1` and `w1` are the same."""
    return name.replace("_", "")


def symbol_of(part: str) -> str:
    """Return the TeX for a part whose id is a name, and nothing for any other."""
    return variable_tex(name_of(part)) if is_name(name_of(part)) else ""


def kind_for_value(value: Value) -> str:
    """Name the kind of answer that a value is, or nothing where it is no maths that can be typed."""
    if isinstance(value, tuple):
        shape = shape_of(value) or ()
        is_typed = len(shape) in (1, 2) and len(list(numbers_in(value))) == math.prod(shape)
        return default_kind(value) if is_typed else ""
    return "" if isinstance(value, str) else default_kind(value)


def is_straight(line: Symbolic, free: Sequence[str]) -> bool:
    try:
        return degree(expand(line.tree, free)) == 1
    except Undefined:
        return False


def as_set(formula: Expr) -> Expr:
    """Take a list that was written out for the set of its entries."""
    return Expr(["set", *formula.tree[1:]]) if isinstance(formula.tree, list) and formula.tree[0] == "vec" else formula


def _comparisons_in(condition: Tree) -> list[Tree]:
    if condition[0] in (".and", ".or"):
        return [each for branch in condition[1:] for each in _comparisons_in(branch)]
    return [condition]


class Scope:
    """The variables and parts that a formula may name, which join it in order.

    It knows of the `declared` names before they join, so that it can say when one is used too early.
    """

    def __init__(self, declared: Iterable[str], log_base: str | None, work: Work | None = None) -> None:
        self.words: dict[str, str] = {}
        self.variables: dict[str, Expr] = {}
        self.symbols: dict[str, str] = {}  # each variable's TeX
        self._declared = {spelling(name): name for name in declared if is_name(name)}
        self._log_base = log_base
        self._work = work or Work([])
        self._meanings: dict[str, list[Expr]] = {}  # by spelling, as are `_entries`
        self._entries: dict[str, Expr] = {}

    def define(self, name: str, written: Any, decimals: int | None, symbol: str | None = None) -> None:
        place = f"data.variables.{name}"
        formula = self.read(written, place)
        value = self.value(formula, place)
        if kind_for_value(value) not in ("number", "vector", "matrix"):
            raise AuthorError(f"{place}: it must come to a number, a vector or a matrix. For text, use word = ...")
        if decimals is not None:
            value = map_numbers(lambda number: round_half_up(number, decimals), value)
        # An irrational value keeps its formula, so that the key stays exact.
        if not any(isinstance(number, float) for number in numbers_in(shortened(value))):
            formula = constant(value)
        self.variables[name], self.symbols[name] = formula, symbol or variable_tex(name)
        # Written into each later formula, a chain of such variables would double at every link.
        if is_longer(formula.tree, LONG_PIECE) or names_in(formula.tree, "ref") or shortened(value) != value:
            formula = self._work.aside(f"variable: {name}", formula, symbol=self.symbols[name])
        self._add(name, given(formula, self.symbols[name]), value, symbol)

    def add_part(self, part: str, reference: Expr) -> None:
        if is_name(name_of(part)):
            self._add(name_of(part), reference, self._work.value(reference))

    def _add(self, name: str, formula: Expr, value: Value, symbol: str | None = None) -> None:
        self._meanings.setdefault(spelling(name), []).append(formula)
        self._add_entries(name, formula, value, symbol, ())

    def _add_entries(self, name: str, formula: Expr, value: Value, symbol: str | None, within: tuple[int, ...]) -> None:
        """Name the entries: `w2` is a vector's second, `X2` a matrix's second row, and `X21` that row's first."""
        for index, entry in enumerate(value if isinstance(value, tuple) else ()):
            inner, place = f"{name}{index + 1}", (*within, index + 1)
            tex = _entry_tex(symbol, place, not isinstance(entry, tuple)) if symbol else variable_tex(inner)
            self._entries[spelling(inner)] = named(tex, item(formula, index))
            if len(value) < 10 and isinstance(entry, tuple) and len(entry) < 10:
                self._add_entries(inner, item(formula, index), entry, symbol, place)

    def read(self, written: Any, place: str, *, free: Sequence[str] = (), condition: bool = False) -> Expr:
        """Read a formula, with what each name stands for. The names in `free` stay variables."""
        text = formula_text(written)
        try:
            try:
                formula = self._read(text, place, free, condition, indexes=True)
            except NotAnIndex:
                if re.search(r"[\w\]]\[[^,]*\]", text):  # one entry in brackets is an index
                    raise
                formula = self._read(text, place, free, condition, indexes=False)
            if condition and isinstance(value := self.value(formula, place), tuple):
                raise Mismatch(f"the condition is {described(value)}, and one is needed, as in min(v) > 0")
        except Mismatch as reason:
            raise _type_error(place, reason) from None
        except Unreadable as reason:
            said = re.sub(r"The variables here are .*|Give the answer alone.*", self._advice(free), str(reason))
            raise AuthorError(f"{place}: {text!r} cannot be read. {said}") from None
        return formula

    def _read(self, text: str, place: str, free: Sequence[str], condition: bool, indexes: bool) -> Expr:
        known = {**{name: name for name in self._entries}, **self._declared, **{spelling(name): name for name in free}}
        letters = re.sub(r"[^a-z0-9]", "", normalised(text).lower())
        names = tuple(name for spelt, name in known.items() if spelt.lower() in letters)
        tree, words = parsed(text, names, self._log_base, condition, indexes)
        used = names_in(tree, "var")
        for name in set(free) & set(used):
            if spelling(name) in self._meanings:
                raise AuthorError(f"{place}: {name} is free in this answer, yet has a value. Rename one of them.")
        meanings = {
            name: words[name] if name in words else self._meaning(name, place) for name in used if name not in free
        }

        def rank(operand: Tree) -> int | None:
            try:
                return len(shape_of(self._work.value(substitute(operand, meanings))) or ())
            except Undefined:
                return None

        return substitute(settled(tree, rank), meanings)

    def _advice(self, free: Sequence[str]) -> str:
        names = [*free, *(name for spelt, name in self._declared.items() if spelt in self._meanings)]
        known = f"The names here are: {', '.join(names[:30])}." if names else "No variable or part comes before it."
        return f"{known} The functions are: {_FUNCTIONS}, {', '.join(AUTHORS_FUNCTIONS)}."

    def _meaning(self, name: str, place: str) -> Expr:
        found = self._meanings.get(spelling(name), [])
        if len(found) > 1:
            raise AuthorError(f"{place}: {name} names more than one variable or part. Rename one of them.")
        if name in self.words:
            raise AuthorError(f"{place}: {name} is a word, and a formula needs numbers.")
        if not found and spelling(name) in self._declared:
            raise AuthorError(f"{place}: {name} has no value here. A formula may use only what comes before it.")
        if not found and name not in self._entries:
            raise AuthorError(f"{place}: {name} is a function. Put brackets after it, as in {name}(x).")
        return found[0] if found else self._entries[name]

    def value(self, formula: Expr, place: str) -> Value:
        try:
            return self._work.value(formula)
        except Mismatch as reason:
            raise _type_error(place, reason) from None
        except Undefined as reason:
            raise Unfit(f"{place} has no value: {reason}. Change it.", f"a value for {place} ({reason})") from None

    def tested(self, condition: Expr) -> str:
        """Say each comparison of a condition with its numbers put in, and whether it holds, for a solution."""
        symbols = {name: step.symbol for name, step in self._work.steps.items()}
        values = {name: self._work.value(Expr(["ref", name])) for name in symbols}
        printers = Printer("symbols", symbols, values), Printer("worked", symbols, values)
        said = []
        for relation, *sides in _comparisons_in(condition.tree):
            test = [relation, *(["worked", side] for side in sides)]
            shown = " becomes ".join(dict.fromkeys(f"${printer.tex(test)}$" for printer in printers))
            said.append(f"{shown}, which is {'true' if self._work.value(Expr(test)) else 'false'}")
        return "; ".join(said)


def _type_error(place: str, reason: Mismatch) -> AuthorError:
    """Word a fault that no other draw would mend."""
    return AuthorError(f"{place} has a type error: {reason}. Change the formula.")
