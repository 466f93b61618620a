"""Print a tree as TeX: in symbols, with the numbers put in, or with its `worked` pieces computed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.notation import ATOM, FRACTION, RELATION, SIGNED, Printed, bracketed, subscripted, unbroken
from autograder.core.formula.notation import BREAK as BREAK
from autograder.core.formula.operations import OPERATIONS, effort
from autograder.core.formula.text import tex_text
from autograder.core.formula.tree import ENTRYWISE, Expr, Tree, replaced, tree_of, walk
from autograder.core.formula.values import (
    Gap,
    Number,
    Undefined,
    Value,
    alternatives,
    decimal_places,
    decimal_text,
    fraction,
    shape_of,
    single,
)

_BY_ENTRY = ("neg", "sign", "relu", "sigmoid")  # besides those whose names say that they work entry by entry
# The letters that TeX knows by name.
_LETTER_NAMES = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
GLYPHS = dict(zip(_LETTER_NAMES.split(), "αβγδϵεζηθικλμνξπρστυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", strict=True))


def variable_tex(name: str) -> str:
    stem, index = re.fullmatch(r"(.*?)_?(\d*)", name).groups()  # type: ignore[union-attr]
    letters = "\\" + stem if stem in GLYPHS else stem if len(stem) == 1 else tex_text(stem)
    return f"{letters}_{{{index}}}" if index else letters


def is_rounded(number: Number) -> bool:
    """Whether a number is too long to print in full."""
    if isinstance(number, float):
        return True
    places = decimal_places(number)
    return number.denominator > 1000 if places is None else places > 6


def number_tex(number: Number, places: int = 3) -> str:
    if is_rounded(number):
        while number and abs(Fraction(number)) < Fraction(10) ** (2 - places):  # three significant digits, as asked
            places += 1
        return decimal_text(number, places)
    assert isinstance(number, Fraction)
    if (exact_places := decimal_places(number)) is not None:
        return decimal_text(number, exact_places)
    return ("-" if number < 0 else "") + rf"\frac{{{abs(number.numerator)}}}{{{number.denominator}}}"


@lru_cache(maxsize=8192, typed=True)
def _printed_number(written: int | float | str, places: int) -> tuple[Printed, bool]:
    """Print a leaf of a tree, and say whether that rounds it. A class's solutions share most of their numbers."""
    number = written if isinstance(written, float) else fraction(written)
    tex = number_tex(number, places)
    return (tex, SIGNED if number < 0 else FRACTION if r"\frac" in tex else ATOM), is_rounded(number)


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
    closed_forms: Mapping[str, Tree] = field(default_factory=dict)  # by step id: printed in place of rounded values
    upright: bool = False  # print vectors as columns
    most_terms: int | None = None  # dots stand for the rest of a longer sum or list
    # The trees evaluated so far, by `id`, with their values. Copies of a printer share it, so `values` may only grow.
    known: dict[int, tuple[Tree, Value]] = field(default_factory=dict, repr=False, compare=False)
    # These are set by printing.
    rounded: bool = False  # a number was rounded
    incomplete: bool = False  # dots stand for an operation that has no notation
    has_matrix_product: bool = False  # a matrix multiplies a vector, which is then a column
    longest: int = 0  # the most terms in one sum or list

    def tex(self, tree: Tree) -> str:
        return self.printed(tree)[0]

    def printed(self, tree: Tree) -> Printed:
        if type(tree) is not list:
            if isinstance(tree, str):
                return (tree if re.fullmatch(r"[+-]?\d+", tree) else tex_text(tree)), ATOM
            return self._number(tree, tree)
        name = tree[0]
        if name in OPERATIONS and (tex := OPERATIONS[name].tex):
            return tex(self, *tree[1:])
        if name == "num":
            return self._number(tree, tree[1])
        if name == "var":
            return variable_tex(tree[1]), ATOM
        if name == "ref":
            symbol = self.mode == "symbols" and self.symbols.get(tree[1])
            if not symbol and tree[1] in self.closed_forms:
                return self.printed(self.closed_forms[tree[1]])
            return (symbol, ATOM) if symbol else self.value(tree)
        return self._at(*tree[1:]) if name == "at" else self.without_notation(tree)

    def without_notation(self, tree: Tree) -> Printed:
        """Print what cannot be written as a formula. Symbols are shown in hints, so they never give its value."""
        if self.mode != "symbols":
            return self.value(tree)
        self.incomplete = True
        return r"\dots", ATOM

    def _at(self, expression: Tree, names: Tree, point: Tree) -> Printed:
        places = list(zip(names[1:], point[1:], strict=True))
        if self.mode == "symbols":
            where = r",\, ".join(f"{variable_tex(name)} = {self.tex(value)}" for name, value in places)
            return rf"{self.tighter(expression, FRACTION - 1)}\big|_{{{unbroken(where)}}}", FRACTION
        filled = tree_of(self.evaluated(expression))
        for name, value in places:
            filled = replaced(filled, name, value)
        return self.printed(filled)

    def _number(self, leaf: Tree, written: int | float | str) -> Printed:
        printed, is_long = _printed_number(written, self.places)
        if is_long and self.in_full and isinstance(number := evaluate(leaf), Fraction):
            size = ["div", abs(number.numerator), number.denominator]
            return self.printed(["neg", size] if number < 0 else size)
        self.rounded |= is_long
        return printed

    def evaluated(self, tree: Tree) -> Value:
        if type(tree) is not list:
            return evaluate(tree)
        if id(tree) not in self.known:
            self.known[id(tree)] = tree, evaluate(tree, self.values)
        return self.known[id(tree)][1]

    def value(self, tree: Tree) -> Printed:
        """Print what a tree comes to, in place of its working."""
        return self.printed(tree_of(single(alternatives(self.evaluated(tree))[0])))

    def rank(self, tree: Tree) -> int:
        """Return 1 for a vector, 2 for a matrix, and 0 for anything else or where there is no value."""
        if type(tree) is not list or tree[0] in ("num", "var"):
            return 0
        try:
            return len(shape_of(self.evaluated(tree)) or ())
        except (Undefined, KeyError):
            return 0

    def entries(self, vector: Tree) -> list[Tree]:
        return [tree_of(entry) for entry in self.evaluated(vector)]

    def entry(self, vector: Tree, index: int) -> Tree:
        """The formula for one entry of a vector, so that a sum of squares is written with its squares."""
        if not self.rank(vector):
            return vector
        if vector[0] in _BY_ENTRY or (vector[0].startswith(ENTRYWISE) and vector[0] != ".when"):
            return [vector[0], *(self.entry(each, index) for each in vector[1:])]
        value = self.entries(vector)[index]
        if self.mode != "symbols":
            return value
        name = self.tighter(vector, ATOM - 1)
        self.incomplete |= name.startswith(("[", r"\Bigl[", r"\begin"))
        return ["as", subscripted(name, "i"), value]

    def argument(self, tree: Tree) -> Tree:
        """A function's argument. The last stage has its value, unless the author chose the pieces to work out."""
        if self.mode != "worked" or not isinstance(tree, list):
            return tree
        names = {node[0] for node in walk(tree)}
        return ["result_of", tree] if (effort(tree) > 1 or "matmul" in names) and "worked" not in names else tree

    def operand(self, tree: Tree) -> Printed:
        """Print what is calculated with. A condition then counts as 1 or 0."""
        printed = self.printed(tree)
        return (r"\mathbf{1}" + bracketed(printed[0], "[", "]"), ATOM) if printed[1] == RELATION else printed

    def tighter(self, tree: Tree, than: int) -> str:
        """Print an operand, in brackets unless it binds more tightly `than` this."""
        tex, binding = self.operand(tree)
        return tex if binding > than else bracketed(tex)

    def abridged(self, terms: list[str], dots: str) -> list[str]:
        self.longest = max(self.longest, len(terms))
        if self.most_terms is None or len(terms) <= self.most_terms + 1:
            return terms
        return [*terms[: self.most_terms - 1], dots, terms[-1]]

    def listed(self, entries: Iterable[Tree]) -> str:
        return rf",\ {BREAK}".join(self.abridged(list(map(self.tex, entries)), r"\dots"))


def formula_tex(formula: Expr) -> str:
    """Print a formula that uses no steps, such as an instructor's feature map."""
    return unbroken(Printer("symbols").tex(formula.tree))
