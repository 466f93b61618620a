"""Expand a tree into the coefficients of its monomials, within bounds."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import repeat
from operator import add
from typing import TypeAlias

from autograder.core.formula.arithmetic import FAST, TOO_LARGE, fraction_product
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations.numbers import negative
from autograder.core.formula.tree import Symbolic, Tree, has_leaf, tree_of
from autograder.core.formula.values import Number, Undefined, fraction

# Each monomial, as the power of every variable in order, with its coefficient. No coefficient is zero.
Polynomial: TypeAlias = dict[tuple[int, ...], Number]

MAX_DEGREE = 24
MAX_PRODUCTS = 5000  # of one coefficient by another, in a whole expansion
_FROM_THE_LEFT = ("sub", "add", "neg", "mul", "equation")  # the operations that work on their first argument
_ONE = fraction(1)


class NotPolynomial(Undefined):
    """The tree is not a polynomial in the variables, or is too large to expand."""


def expand(tree: Tree, variables: Sequence[str], max_degree: int = MAX_DEGREE) -> Polynomial:
    """Expand a tree; an equation as its left side minus its right. Raises `NotPolynomial` or `Undefined`."""
    return dict(_expanded(Symbolic(tree), tuple(variables), max_degree))


@lru_cache(maxsize=64)
def _expanded(formula: Symbolic, variables: tuple[str, ...], max_degree: int) -> Polynomial:
    """Expand a tree once, though an answer is compared with several targets."""
    try:
        return _Expansion(variables, max_degree).of(formula.tree)
    except OverflowError:
        raise Undefined(TOO_LARGE) from None


def degree(polynomial: Polynomial) -> int:
    return max(map(sum, polynomial), default=0)


def polynomial_tree(polynomial: Polynomial, variables: Sequence[str]) -> Tree:
    """The sum of the terms, highest degree first."""
    tree: Tree = None
    for powers in sorted(polynomial, key=lambda powers: (sum(powers), powers), reverse=True):
        is_negative = polynomial[powers] < 0
        size = -polynomial[powers] if is_negative else polynomial[powers]
        factors: list[Tree] = [
            ["var", name] if power == 1 else ["pow", ["var", name], power]
            for name, power in zip(variables, powers, strict=True)
            if power
        ]
        factors = factors if factors and size == 1 else [tree_of(size), *factors]
        term = ["mul", *factors] if len(factors) > 1 else factors[0]
        alone = ["neg", term] if is_negative else term
        tree = alone if tree is None else ["sub" if is_negative else "add", tree, term]
    return 0 if tree is None else tree


class _Expansion:
    def __init__(self, variables: tuple[str, ...], max_degree: int) -> None:
        self.max_degree = max_degree
        self.powers_of = _powers_of(variables)
        self.one = (0,) * len(variables)
        self.products = 0

    def of(self, tree: Tree) -> Polynomial:
        """Expand a tree into a new polynomial, which the caller may change."""
        terms = self.with_variables(tree)
        return self.number(tree) if terms is None else terms

    def number(self, tree: Tree) -> Polynomial:
        value = evaluate(tree)
        if not isinstance(value, (Fraction, float)):
            raise NotPolynomial("it has a vector, set or word where a number belongs")
        return {self.one: value} if value else {}

    def with_variables(self, tree: Tree) -> Polynomial | None:
        """Expand a tree, unless it has no variable. Then it is evaluated whole, so that 0 log 0 is 0."""
        if type(tree) is not list or (name := tree[0]) == "num":
            return None
        if name == "var" and tree[1] in self.powers_of:
            return {self.powers_of[tree[1]]: _ONE}
        if name == "mul" and (term := self.linear_term(tree)):
            return term
        if name not in _FROM_THE_LEFT:
            return self.operation(name, tree[1:]) if has_leaf(tree, "var") else None
        total, others = self.with_variables(tree[1]), tree[2:]
        if total is None:
            if name != "equation" and not any(map(has_leaf, others, repeat("var"))):
                return None
            total = self.number(tree[1])
        for other in others:
            if name == "mul":
                total = self.times(total, self.of(other))
            else:
                _add_to(total, self.of(other) if name == "add" else _negated(self.of(other)))
        return _negated(total) if name == "neg" else total

    def operation(self, name: str, parts: list[Tree]) -> Polynomial:
        if name in ("as", "given", "worked"):
            return self.of(parts[-1])
        if name == "div":
            return self.times(self.of(parts[0]), {self.one: FAST.divide(Fraction(1), self.constant(parts[1]))})
        if name == "pow":
            power = self.constant(parts[1])
            if power == int(power) and 0 <= power <= MAX_DEGREE:
                return reduce(self.times, [self.of(parts[0])] * int(power), {self.one: Fraction(1)})
        if name == "dot" and all(isinstance(part, list) and part[0] == "vec" for part in parts):
            left, right = parts[0][1:], parts[1][1:]
            if len(left) == len(right):
                return self.of(["add", *(["mul", a, b] for a, b in zip(left, right, strict=True))])
        raise NotPolynomial("it is not a polynomial")

    def linear_term(self, product: Tree) -> Polynomial | None:
        """Expand a number times a variable at once, since most terms are that."""
        match product:
            case [_, factor, ["var", name]] if name in self.powers_of and not has_leaf(factor, "var"):
                size = evaluate(factor)
                if type(size) is Fraction and size and self.products < MAX_PRODUCTS and self.max_degree:
                    self.products += 1
                    return {self.powers_of[name]: size}
        return None

    def constant(self, tree: Tree) -> Number:
        polynomial = self.of(tree)
        if degree(polynomial):
            raise NotPolynomial("it is not a polynomial")
        return polynomial.get(self.one, Fraction(0))

    def times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self.products += len(left) * len(right)
        if self.products > MAX_PRODUCTS or degree(left) + degree(right) > self.max_degree:
            raise NotPolynomial("it is too large to expand")
        product: Polynomial = {}
        for left_powers, a in left.items():
            for right_powers, b in right.items():
                powers = tuple(map(add, left_powers, right_powers))
                term = fraction_product(a, b) if type(a) is Fraction is type(b) else FAST.checked(a * b)
                product[powers] = FAST.add(product[powers], term) if powers in product else term
        return {powers: value for powers, value in product.items() if value}


@lru_cache(maxsize=64)
def _powers_of(variables: tuple[str, ...]) -> dict[str, tuple[int, ...]]:
    """Each variable as a monomial."""
    return {name: tuple(int(each == name) for each in variables) for name in variables}


def _add_to(total: Polynomial, terms: Polynomial) -> None:
    for powers, value in terms.items():
        if powers not in total:
            total[powers] = FAST.checked(value)
        elif both := FAST.add(total[powers], value):
            total[powers] = both
        else:
            del total[powers]


def _negated(polynomial: Polynomial) -> Polynomial:
    """Change every sign, in place."""
    for powers, value in polynomial.items():
        polynomial[powers] = negative(FAST, value)
    return polynomial
