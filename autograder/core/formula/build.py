"""The functions that a family builds its formulas with. They take formulas and plain values alike."""

from collections.abc import Iterable, Mapping, Sequence

from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.tree import ENTRYWISE, LEAVES, Expr, Like, Tree, call
from autograder.core.formula.tree import constant as constant

E = call("const", "e")


def given(value: Like, symbol: str = "") -> Expr:
    """Mark this variant's own data. Follow-through that uses it shows work that a copied sheet cannot."""
    return call("given", symbol, value)


def named(symbol: str, formula: Like) -> Expr:
    """Show a formula as `symbol` first, and in full once the numbers are put in."""
    return call("as", symbol, formula)


def worked(formula: Like) -> Expr:
    """Have the worked solution replace a formula with its value on a further line."""
    return call("worked", formula)


def result_of(formula: Like) -> Expr:
    """Have the worked solution show only a formula's value."""
    return call("result_of", formula)


def variable(name: str) -> Expr:
    """Make a free variable, for a line or an expression."""
    return Expr(["var", name])


def vector(entries: Iterable[Like]) -> Expr:
    """Make a vector, or from vectors, a matrix with those rows."""
    return call("vec", *entries)


def set_of(members: Iterable[Like]) -> Expr:
    """Make a set."""
    return call("set", *members)


def has(members: Like, member: Like) -> Expr:
    """Test whether a set has a member."""
    return call("has", members, member)


def item(entries: Like, index: int) -> Expr:
    """Take a vector's entry, counting from 0."""
    return call("item", entries, index)


def total(terms: Iterable[Like] | Expr) -> Expr:
    """Add up some terms, or a vector's entries."""
    if isinstance(terms, Expr):
        return call("sum", terms)
    listed = list(terms)
    return call(".add", *listed) if len(listed) > 1 else constant(listed[0] if listed else 0)


def product(factors: Iterable[Like]) -> Expr:
    """Multiply some factors."""
    listed = list(factors)
    return call(".mul", *listed) if len(listed) > 1 else constant(listed[0] if listed else 1)


def ratio(top: Like, bottom: Like) -> Expr:
    """Divide, and print the fraction as it is written: 2/4 stays 2/4."""
    return call(".div", top, bottom)


def mean(terms: Sequence[Like] | Expr) -> Expr:
    """Average some terms, or a vector's entries."""
    if isinstance(terms, Expr):
        return call("mean", terms)
    return ratio(1, len(terms)) * total(terms) if len(terms) > 1 else total(terms)


def smallest(values: Iterable[Like] | Expr) -> Expr:
    """Take the least of some values, or of a vector's entries."""
    return call("min_of", values) if isinstance(values, Expr) else call(".min", *values)


def largest(values: Iterable[Like] | Expr) -> Expr:
    """Take the greatest of some values, or of a vector's entries."""
    return call("max_of", values) if isinstance(values, Expr) else call(".max", *values)


def dot(left: Like, right: Like) -> Expr:
    """Take the dot product of two vectors or, with a matrix, the matrix product. `left @ right` is the same."""
    return call("matmul", left, right)


def transpose(matrix: Like) -> Expr:
    """Swap a matrix's rows and columns."""
    return call("transpose", matrix)


def outer(left: Like, right: Like) -> Expr:
    """Multiply each entry of one vector by each of another: a matrix with a row for each entry of `left`."""
    return call("outer", left, right)


def norm(entries: Like) -> Expr:
    """Take a vector's Euclidean length."""
    return call("norm", entries)


def softmax(scores: Like) -> Expr:
    """Turn a vector of scores, or each row of a matrix, into shares that sum to 1."""
    return call("softmax", scores)


def sqrt(value: Like) -> Expr:
    """Take the square root of a number, or of each entry. The functions below work entry by entry too."""
    return call(".sqrt", value)


def log(value: Like, base: Like) -> Expr:
    return call(".log", value, base)


def exp(value: Like) -> Expr:
    return call(".exp", value)


def tanh(value: Like) -> Expr:
    return call(".tanh", value)


def sigmoid(value: Like) -> Expr:
    return call("sigmoid", value)


def relu(value: Like) -> Expr:
    return call("relu", value)


def sign(value: Like) -> Expr:
    return call("sign", value)


def argmax(scores: Mapping[str, Like]) -> Expr:
    """Choose the option with the highest score. Where several tie, each is right."""
    return call("argmax", list(scores), list(scores.values()))


def argmin(scores: Mapping[str, Like]) -> Expr:
    """Choose the option with the lowest score. Where several tie, each is right."""
    return call("argmin", list(scores), list(scores.values()))


def when(condition: Like, then: Like, otherwise: Like) -> Expr:
    """Take one of two cases. A vector of conditions chooses entry by entry."""
    return call(".when", condition, then, otherwise)


def pick(choice: Like, cases: Mapping[str, Like]) -> Expr:
    """Take the case for an earlier choice, so that the step follows the student's own choice."""
    return call("pick", choice, list(cases), *cases.values())


def any_of(*formulas: Like) -> Expr:
    """Give a whole step several valid formulas. The first is the one that the solution shows."""
    return call("any_of", *formulas)


def gap(low: Like, high: Like) -> Expr:
    """Accept any number from `low` up to, but not including, `high`."""
    return call("gap", low, high)


def equation(left: Like, right: Like) -> Expr:
    """Make a line, or another equation in free variables."""
    return call("equation", left, right)


def at(expression: Like, point: Mapping[str, Like]) -> Expr:
    """Evaluate an earlier step's expression, with numbers for its variables."""
    return call("at", expression, list(point), list(point.values()))


def substitute(tree: Tree, replacements: Mapping[str, Like]) -> Expr:
    """Make a formula of a tree that was read from text, with formulas in place of its variables."""
    if not isinstance(tree, list) or tree[0] in LEAVES:
        return (
            constant(replacements[tree[1]])
            if isinstance(tree, list) and tree[0] == "var" and tree[1] in replacements
            else Expr(tree)
        )
    name = ENTRYWISE + tree[0] if ENTRYWISE + tree[0] in OPERATIONS else "matmul" if tree[0] == "dot" else tree[0]
    return call(name, *(substitute(branch, replacements) for branch in tree[1:]))
