"""Expand a tree into the coefficients of its monomials, within bounds."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add
from typing import TypeAlias

from autograder.core.formula.arithmetic import FAST, TOO_LARGE, fraction_product
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations.numbers import negative
from autograder.core.formula.tree import Symbolic, Tree, tree_of
from autograder.core.formula.values import Number, Undefined, fraction

# Each monomial, as the power of every variable in order, with its coefficient. No coefficient is zero.
Polynomial: TypeAlias = dict[tuple[int, ...], Number]

MAX_DEGREE = 24
MAX_PRODUCTS = 5000  # of one coefficient by another, in a whole expansion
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
    def __init__(self, variables: Sequence[str], max_degree: int) -> None:
        self.max_degree = max_degree
        self.variables = tuple(variables)
        self.variable_trees = [["var", name] for name in variables]
        self.one = (0,) * len(self.variables)
        self.products = 0

    def of(self, tree: Tree) -> Polynomial:
        if type(tree) is list and tree[0] == "mul" and (term := self.linear_term(tree)):
            return term
        if not _has_variable(tree) and not (isinstance(tree, list) and tree[0] == "equation"):
            value = evaluate(tree)
            if not isinstance(value, (Fraction, float)):
                raise NotPolynomial("it has a vector, set or word where a number belongs")
            return {self.one: value} if value else {}
        name, parts = tree[0], tree[1:]
        if name == "var" and parts[0] in self.variables:
            return {_powers_of(parts[0], self.variables): _ONE}
        if name in ("as", "given", "worked"):
            return self.of(parts[-1])
        if name == "add":
            return reduce(_plus, map(self.of, parts))
        if name in ("sub", "equation"):
            return _plus(self.of(parts[0]), _negative(self.of(parts[1])))
        if name == "neg":
            return _negative(self.of(parts[0]))
        if name == "mul":
            return reduce(self.times, map(self.of, parts))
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
        if len(product) != 3 or product[2] not in self.variable_trees or _has_variable(product[1]):
            return None
        size = evaluate(product[1])
        if type(size) is not Fraction or not size or self.products >= MAX_PRODUCTS or self.max_degree < 1:
            return None
        self.products += 1
        return {_powers_of(product[2][1], self.variables): size}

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


def _has_variable(tree: Tree) -> bool:
    if type(tree) is not list or tree[0] == "num":
        return False
    return tree[0] == "var" or any(map(_has_variable, tree[:0:-1]))  # from the right, where a long sum is shallow


@lru_cache(maxsize=256)
def _powers_of(name: str, variables: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(int(each == name) for each in variables)


def _plus(left: Polynomial, right: Polynomial) -> Polynomial:
    total = dict(left)
    for powers, value in right.items():
        if powers not in left:
            total[powers] = FAST.checked(value)
        elif both := FAST.add(left[powers], value):
            total[powers] = both
        else:
            del total[powers]
    return total


def _negative(polynomial: Polynomial) -> Polynomial:
    return {powers: negative(FAST, value) for powers, value in polynomial.items()}
