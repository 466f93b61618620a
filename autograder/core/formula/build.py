"""The words that a family writes its formulas in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from autograder.core.formula.tree import Expr, Like, Tree, call, tree_of

E = call("const", "e")


def given(value: Like, symbol: str = "") -> Expr:
    """This variant's own data. Follow-through that uses it shows work that a copied sheet cannot."""
    return call("given", symbol, value)


def named(symbol: str, formula: Like) -> Expr:
    """A formula that is shown as `symbol` first, and in full once the numbers are put in."""
    return call("as", symbol, formula)


def worked(formula: Like) -> Expr:
    """A formula that the worked solution replaces with its value on a further line."""
    return call("worked", formula)


def result_of(formula: Like) -> Expr:
    """A formula that is too long to read, so that the worked solution shows only its value."""
    return call("result_of", formula)


def variable(name: str) -> Expr:
    return Expr(["var", name])


def constant(value: Like) -> Expr:
    return Expr(tree_of(value))


def vector(entries: Iterable[Like]) -> Expr:
    return call("vec", *entries)


def set_of(members: Iterable[Like]) -> Expr:
    return call("set", *members)


def item(entries: Like, index: int) -> Expr:
    """A vector's entry, counting from 0."""
    return call("item", entries, index)


def total(terms: Iterable[Like]) -> Expr:
    listed = list(terms)
    return call("add", *listed) if len(listed) > 1 else constant(listed[0] if listed else 0)


def mean(terms: Sequence[Like]) -> Expr:
    return call("div", 1, len(terms)) * total(terms) if len(terms) > 1 else total(terms)


def dot(left: Like, right: Like) -> Expr:
    return call("dot", left, right)


def norm(entries: Like) -> Expr:
    return call("norm", entries)


def sqrt(value: Like) -> Expr:
    return call("sqrt", value)


def log(value: Like, base: Like) -> Expr:
    return call("log", value, base)


def exp(value: Like) -> Expr:
    return call("exp", value)


def tanh(value: Like) -> Expr:
    return call("tanh", value)


def sign(value: Like) -> Expr:
    return call("sign", value)


def smallest(values: Iterable[Like]) -> Expr:
    return call("min", *values)


def largest(values: Iterable[Like]) -> Expr:
    return call("max", *values)


def argmax(scores: Mapping[str, Like]) -> Expr:
    """The option with the highest score; any of them where several tie."""
    return call("argmax", list(scores), list(scores.values()))


def argmin(scores: Mapping[str, Like]) -> Expr:
    return call("argmin", list(scores), list(scores.values()))


def when(condition: Like, then: Like, otherwise: Like) -> Expr:
    return call("when", condition, then, otherwise)


def differs(left: Like, right: Like) -> Expr:
    return call("ne", left, right)


def any_of(*formulas: Like) -> Expr:
    """A whole step with several valid formulas. The first is the one that the solution shows."""
    return call("any_of", *formulas)


def gap(low: Like, high: Like) -> Expr:
    """Any number from `low` up to, but not including, `high`."""
    return call("gap", low, high)


def equation(left: Like, right: Like) -> Expr:
    return call("equation", left, right)


def at(expression: Like, point: Mapping[str, Like]) -> Expr:
    """The value of an earlier step's expression, with numbers for its variables."""
    return call("at", expression, list(point), list(point.values()))


def substitute(tree: Tree, replacements: Mapping[str, Like]) -> Expr:
    """A formula that was read from text, with formulas in place of its variables."""

    def replaced(node: Tree) -> Tree:
        if not isinstance(node, list):
            return node
        if node[0] == "var" and node[1] in replacements:
            return tree_of(replacements[node[1]])
        return [node[0], *map(replaced, node[1:])]

    return Expr(replaced(tree))
