"""Print a tree as TeX: in symbols, with the numbers put in, or with its `worked` pieces computed."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from autograder.core.formula.algorithms.neighbours import average_written_out
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.text import tex_text
from autograder.core.formula.tree import Expr, Tree, tree_of
from autograder.core.formula.values import Gap, Number, Value, alternatives, decimal_places, decimal_text, single

BREAK = r"\allowbreak "
RELATION, SUM, SIGNED, PRODUCT, FRACTION, ATOM = range(6)
Printed = tuple[str, int]  # the TeX, and how tightly it binds

_GREEK = {"alpha", "beta", "gamma", "delta", "epsilon", "eta", "theta", "kappa", "lambda", "mu", "rho", "sigma", "xi"}
_RELATIONS = {"equation": "=", "eq": "=", "ne": r"\neq", "lt": "<", "le": r"\leq", "gt": ">", "ge": r"\geq"}
_CONNECTIVES = {"and": r"\text{ and }", "or": r"\text{ or }"}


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


def _unbroken(tex: str) -> str:
    return tex.replace(BREAK, "")


def _bracketed(tex: str, opening: str = "(", closing: str = ")") -> str:
    """Brackets that a line may break inside, which `\\left` and `\\right` forbid."""
    if r"\frac" in tex:
        return rf"\Bigl{opening}{tex}\Bigr{closing}"
    return f"{opening}{tex}{closing}"


@dataclass
class Printer:
    mode: Literal["symbols", "numbers", "worked"] = "numbers"
    symbols: Mapping[str, str] = field(default_factory=dict)  # by step id, as are `values`
    values: Mapping[str, Value] = field(default_factory=dict)
    places: int = 4  # one more than the answer has, so that the printed arithmetic adds up
    rounded: bool = False  # set once a number has been printed rounded

    def tex(self, tree: Tree) -> str:
        return self._print(tree)[0]

    def _print(self, tree: Tree) -> Printed:
        if isinstance(tree, str):
            return (tree if re.fullmatch(r"[+-]?\d+", tree) else tex_text(tree)), ATOM
        if not isinstance(tree, list) or tree[0] == "num":
            number = evaluate(tree)
            self.rounded |= is_rounded(number)
            tex = number_tex(number, self.places)
            return tex, SIGNED if number < 0 else FRACTION if r"\frac" in tex else ATOM
        name, *arguments = tree
        if name in _RELATIONS or name in _CONNECTIVES:
            between = _RELATIONS.get(name) or _CONNECTIVES[name]
            return f" {between} {BREAK}".join(map(self.tex, arguments)), RELATION
        method: Callable[..., Printed] | None = getattr(self, f"_on_{name}", None)
        if method:
            return method(*arguments)
        if self.mode != "symbols":
            return self._value(tree)
        return self._function(rf"\operatorname{{{name.replace('_', '-')}}}", *arguments)

    def _value(self, tree: Tree) -> Printed:
        value = alternatives(evaluate(tree, self.values))[0]
        return self._print(tree_of(single(value)))

    def _tighter(self, tree: Tree, than: int) -> str:
        tex, binding = self._print(tree)
        return tex if binding > than else _bracketed(tex)

    def _list(self, entries: tuple[Tree, ...]) -> str:
        return rf",\ {BREAK}".join(map(self.tex, entries))

    def _function(self, name: str, *arguments: Tree) -> Printed:
        return name + _bracketed(self._list(arguments)), ATOM

    def _on_ref(self, step: str) -> Printed:
        if self.mode == "symbols" and self.symbols.get(step):
            return self.symbols[step], ATOM
        return self._value(["ref", step])

    def _on_var(self, name: str) -> Printed:
        return variable_tex(name), ATOM

    def _on_const(self, name: str) -> Printed:
        return (r"\pi" if name == "pi" else name), ATOM

    def _on_as(self, symbol: str, tree: Tree) -> Printed:
        return (symbol, ATOM) if symbol and self.mode == "symbols" else self._print(tree)

    _on_given = _on_as

    def _on_worked(self, tree: Tree) -> Printed:
        return self._value(tree) if self.mode == "worked" else self._print(tree)

    def _on_result_of(self, tree: Tree) -> Printed:
        return self._value(tree)

    def _on_any_of(self, first: Tree, *others: Tree) -> Printed:
        return self._print(first)

    def _on_when(self, condition: Tree, then: Tree, otherwise: Tree) -> Printed:
        """Only the case that applies: the step's sentence says why it does."""
        return self._print(then if evaluate(condition, self.values) else otherwise)

    def _on_vec(self, *entries: Tree) -> Printed:
        if entries and all(isinstance(row, list) and row[0] == "vec" for row in entries):
            rows = r" \\ ".join(" & ".join(map(self.tex, row[1:])) for row in entries)
            return rf"\begin{{bmatrix}}{_unbroken(rows)}\end{{bmatrix}}", ATOM
        inside = self._list(entries)
        return _bracketed(_unbroken(inside) if len(_unbroken(inside)) < 40 else inside, "[", "]"), ATOM

    def _on_set(self, *members: Tree) -> Printed:
        return rf"\{{{self._list(members)}\}}", ATOM

    def _on_gap(self, low: Tree, high: Tree) -> Printed:
        return rf"\text{{any value in }} [{_unbroken(self._list((low, high)))})", ATOM

    def _on_add(self, first: Tree, *others: Tree) -> Printed:
        tex = self.tex(first)
        for term in map(self.tex, others):
            tex += f" - {BREAK}{term[1:]}" if term.startswith("-") else f" + {BREAK}{term}"
        return tex, SUM

    def _on_sub(self, left: Tree, right: Tree) -> Printed:
        return f"{self.tex(left)} - {BREAK}{self._tighter(right, SIGNED)}", SUM

    def _on_neg(self, tree: Tree) -> Printed:
        return "-" + self._tighter(tree, SIGNED), SIGNED

    def _on_mul(self, first: Tree, *others: Tree) -> Printed:
        tex, binding = self._print(first)
        if binding <= SUM:
            tex = _bracketed(tex)
        for factor in (self._tighter(each, SIGNED) for each in others):
            starts_with_number = factor[0].isdigit() or factor.startswith((r"\frac", r"\text"))
            tex += rf" \cdot {factor}" if starts_with_number else rf"\,{factor}"
        return tex, SIGNED if binding == SIGNED else PRODUCT

    def _on_div(self, top: Tree, bottom: Tree) -> Printed:
        return rf"\frac{{{_unbroken(self.tex(top))}}}{{{_unbroken(self.tex(bottom))}}}", FRACTION

    def _on_pow(self, base: Tree, exponent: Tree) -> Printed:
        tex = self._tighter(base, FRACTION)
        if re.search(r"\^(\{[^{}]*\}|\w)$", tex):
            tex = _bracketed(tex)
        return f"{tex}^{{{_unbroken(self.tex(exponent))}}}", FRACTION

    def _on_sqrt(self, tree: Tree) -> Printed:
        return rf"\sqrt{{{_unbroken(self.tex(tree))}}}", ATOM

    def _on_log(self, tree: Tree, base: Tree) -> Printed:
        name = r"\ln" if base == ["const", "e"] else rf"\log_{{{_unbroken(self.tex(base))}}}"
        return f"{name} {self._tighter(tree, PRODUCT)}", PRODUCT

    def _on_exp(self, tree: Tree) -> Printed:
        return self._function(r"\exp", tree)

    def _on_tanh(self, tree: Tree) -> Printed:
        return self._function(r"\tanh", tree)

    def _on_sign(self, tree: Tree) -> Printed:
        return self._function(r"\operatorname{sign}", tree)

    def _on_min(self, *values: Tree) -> Printed:
        return self._function(r"\min", *values)

    def _on_max(self, *values: Tree) -> Printed:
        return self._function(r"\max", *values)

    def _on_min_of(self, vector: Tree) -> Printed:
        return self._on_min(*([vector] if self.mode == "symbols" else self._entries(vector)))

    def _on_max_of(self, vector: Tree) -> Printed:
        return self._on_max(*([vector] if self.mode == "symbols" else self._entries(vector)))

    def _on_sum(self, vector: Tree) -> Printed:
        if self.mode == "symbols":
            return self._function(r"\operatorname{sum}", vector)
        return self._on_add(*self._entries(vector))

    def _on_mean(self, vector: Tree) -> Printed:
        if self.mode == "symbols":
            return self._function(r"\operatorname{mean}", vector)
        return self._on_div(["sum", vector], len(self._entries(vector)))

    def _on_floor(self, tree: Tree) -> Printed:
        return rf"\left\lfloor {_unbroken(self.tex(tree))} \right\rfloor", ATOM

    def _on_round(self, *arguments: Tree) -> Printed:
        return self._function(r"\operatorname{round}", *arguments)

    def _on_abs(self, tree: Tree) -> Printed:
        return rf"\left|{_unbroken(self.tex(tree))}\right|", ATOM

    def _entries(self, vector: Tree) -> list[Tree]:
        return [tree_of(entry) for entry in evaluate(vector, self.values)]

    def _on_dot(self, left: Tree, right: Tree) -> Printed:
        if self.mode == "symbols":
            return rf"{self._tighter(left, PRODUCT)} \cdot {self._tighter(right, PRODUCT)}", PRODUCT
        products = [["mul", a, b] for a, b in zip(self._entries(left), self._entries(right), strict=True)]
        return self._on_add(*products)

    def _on_norm(self, vector: Tree) -> Printed:
        if self.mode == "symbols":
            return rf"\|{self.tex(vector)}\|", ATOM
        return self._on_sqrt(["add", *(["pow", entry, 2] for entry in self._entries(vector))])

    def _on_average(self, *arguments: Tree) -> Printed:
        return self._print(average_written_out(*(evaluate(each, self.values) for each in arguments)))

    def _on_inverse_times(self, matrix: Tree, vector: Tree) -> Printed:
        column = ["vec", *(["vec", entry] for entry in self._entries(vector))]
        return f"{self.tex(matrix)}^{{-1}} {self.tex(column)}", PRODUCT

    def _on_argmax(self, options: Tree, scores: Tree, name: str = "max") -> Printed:
        pairs = (rf"{self.tex(a)}\!:\ {self.tex(b)}" for a, b in zip(options[1:], scores[1:], strict=True))
        return rf"\operatorname{{arg{name}}}\{{" + rf",\ {BREAK}".join(pairs) + r"\}", ATOM

    def _on_argmin(self, options: Tree, scores: Tree) -> Printed:
        return self._on_argmax(options, scores, "min")


def formula_tex(formula: Expr) -> str:
    """A formula that uses no steps, such as an instructor's feature map."""
    return _unbroken(Printer("symbols").tex(formula.tree))
