"""Print a tree as TeX: in symbols, with the numbers put in, or with its `worked` pieces computed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.notation import ATOM, FRACTION, SIGNED, Printed, as_function, bracketed, unbroken
from autograder.core.formula.notation import BREAK as BREAK
from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.text import tex_text
from autograder.core.formula.tree import Expr, Tree, tree_of
from autograder.core.formula.values import (
    Gap,
    Number,
    Undefined,
    Value,
    alternatives,
    decimal_places,
    decimal_text,
    shape_of,
    single,
)

_GREEK = {"alpha", "beta", "gamma", "delta", "epsilon", "eta", "theta", "kappa", "lambda", "mu", "rho", "sigma", "xi"}


def variable_tex(name: str) -> str:
    stem, index = re.fullmatch(r"(.*?)_?(\d*)", name).groups()  # type: ignore[union-attr]
    letters = "\\" + stem if stem in _GREEK else stem if len(stem) == 1 else tex_text(stem)
    return f"{letters}_{{{index}}}" if index else letters


def is_rounded(number: Number) -> bool:
    """Whether a number is too long to print in full."""
    if isinstance(number, float):
        return True
    places = decimal_places(number)
    return number.denominator > 1000 if places is None else places > 6


def number_tex(number: Number, places: int = 3) -> str:
    if is_rounded(number):
        while number and abs(Fraction(number)) < Fraction(1, 10 ** (places - 1)):
            places += 1
        return decimal_text(number, places)
    assert isinstance(number, Fraction)
    if (exact_places := decimal_places(number)) is not None:
        return decimal_text(number, exact_places)
    return ("-" if number < 0 else "") + rf"\frac{{{abs(number.numerator)}}}{{{number.denominator}}}"


def value_tex(value: Value, places: int = 3) -> str:
    if isinstance(value, Gap):
        return rf"\text{{any value in }} [{number_tex(value.low)},\ {number_tex(value.high)})"
    return Printer(places=places).tex(tree_of(Fraction(value) if isinstance(value, int) else value))


@dataclass
class Printer:
    mode: Literal["symbols", "numbers", "worked"] = "numbers"
    symbols: Mapping[str, str] = field(default_factory=dict)  # by step id, as are `values`
    values: Mapping[str, Value] = field(default_factory=dict)
    places: int = 4  # one more than the answer has, so that the printed arithmetic adds up
    in_full: bool = False  # never round a fraction
    rounded: bool = False  # set once a number has been printed rounded

    def tex(self, tree: Tree) -> str:
        return self.printed(tree)[0]

    def printed(self, tree: Tree) -> Printed:
        if isinstance(tree, str):
            return (tree if re.fullmatch(r"[+-]?\d+", tree) else tex_text(tree)), ATOM
        if not isinstance(tree, list) or tree[0] == "num":
            return self._number(evaluate(tree))
        name, *arguments = tree
        if name == "var":
            return variable_tex(tree[1]), ATOM
        if name == "ref":
            symbol = self.mode == "symbols" and self.symbols.get(tree[1])
            return (symbol, ATOM) if symbol else self.value(tree)
        if name in OPERATIONS and (tex := OPERATIONS[name].tex):
            return tex(self, *arguments)
        if self.mode != "symbols":
            return self.value(tree)
        return as_function(rf"\operatorname{{{name.replace('_', '-')}}}")(self, *arguments)

    def _number(self, number: Number) -> Printed:
        if self.in_full and isinstance(number, Fraction) and is_rounded(number):
            size = ["div", abs(number.numerator), number.denominator]
            return self.printed(["neg", size] if number < 0 else size)
        self.rounded |= is_rounded(number)
        tex = number_tex(number, self.places)
        return tex, SIGNED if number < 0 else FRACTION if r"\frac" in tex else ATOM

    def evaluated(self, tree: Tree) -> Value:
        return evaluate(tree, self.values)

    def value(self, tree: Tree) -> Printed:
        """Print what a tree comes to, in place of its working."""
        return self.printed(tree_of(single(alternatives(self.evaluated(tree))[0])))

    def rank(self, tree: Tree) -> int:
        """Return 1 for a vector, 2 for a matrix, and 0 for anything else or where there is no value."""
        try:
            return len(shape_of(self.evaluated(tree)) or ())
        except (Undefined, KeyError):
            return 0

    def entries(self, vector: Tree) -> list[Tree]:
        return [tree_of(entry) for entry in self.evaluated(vector)]

    def tighter(self, tree: Tree, than: int) -> str:
        """Print an operand, in brackets unless it binds more tightly `than` this."""
        tex, binding = self.printed(tree)
        return tex if binding > than else bracketed(tex)

    def listed(self, entries: Iterable[Tree]) -> str:
        return rf",\ {BREAK}".join(map(self.tex, entries))


def formula_tex(formula: Expr) -> str:
    """Print a formula that uses no steps, such as an instructor's feature map."""
    return unbroken(Printer("symbols").tex(formula.tree))
