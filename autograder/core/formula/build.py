"""The functions that a family builds its formulas with. They take formulas and plain values alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.tree import ENTRYWISE, LEAVES, Expr, Like, Tree, call, walk
from autograder.core.formula.tree import constant as constant

E = call("const", "e")
# A condition for each entry of a list. Only the entries whose conditions hold are used, and shown in the working.
Where: TypeAlias = Iterable[Like] | Expr | None


def _kept(operation: str, entries: Iterable[Like] | Expr, where: Iterable[Like] | Expr) -> Expr:
    return call("where", operation, *(each if isinstance(each, Expr) else list(each) for each in (entries, where)))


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


def numerically(formula: Like) -> Expr:
    """Keep a number to 15 digits and not in closed form, where that form would only slow the later steps down."""
    return call("numerically", formula)


def variable(name: str) -> Expr:
    """Make a free variable, for a line or an expression."""
    return Expr(["var", name])


def vector(entries: Iterable[Like], where: Where = None) -> Expr:
    """Make a vector, or from vectors, a matrix with those rows."""
    if where is not None:
        return _kept("vec", entries, where)
    return call("vec", *entries)


def set_of(members: Iterable[Like], where: Where = None) -> Expr:
    """Make a set."""
    if where is not None:
        return _kept("set", members, where)
    return call("set", *members)


def has(members: Like, member: Like) -> Expr:
    """Test whether a set has a member."""
    return call("has", members, member)


def union(*sets: Like) -> Expr:
    """Join several sets, or, given one set of sets, all of those."""
    return call("union" if len(sets) > 1 else "union_of", *sets)


def intersection(*sets: Like) -> Expr:
    """Keep the members that all the sets have."""
    return call("intersection", *sets)


def without(members: Like, others: Like) -> Expr:
    """Take the members of one set out of another."""
    return call("without", members, others)


def is_subset(part: Like, whole: Like) -> Expr:
    """Test whether every member of `part` is in `whole`."""
    return call("is_subset", part, whole)


def size_of(collection: Like) -> Expr:
    """Count a set's members, or a vector's entries."""
    return call("size", collection)


def subsets(members: Like, size: Like) -> Expr:
    """Make the set of all of a set's subsets of one size."""
    return call("subsets", members, size)


def such_that(members: Like, condition: Callable[[Expr], Like]) -> Expr:
    """Keep those members of a set for which a condition holds."""
    member = call("member", "")
    holds = constant(condition(member))
    member.tree[1] = str(sum(node[0] == "such_that" for node in walk(holds.tree)))  # a name that no inner one has
    return call("such_that", members, member.tree[1], holds)


def ascending(entries: Like) -> Expr:
    """Sort a vector's entries, or a set's members, into a vector."""
    return call("sorted", entries, 1)


def descending(entries: Like) -> Expr:
    """Sort as `ascending` does, with the greatest first."""
    return call("sorted", entries, -1)


def item(entries: Like, index: Like) -> Expr:
    """Take a vector's entry, counting from 0."""
    return call("item", entries, index)


def total(terms: Iterable[Like] | Expr, where: Where = None) -> Expr:
    """Add up some terms, or a vector's entries."""
    if where is not None:
        return _kept(".add", terms, where)
    if isinstance(terms, Expr):
        return call("sum", terms)
    listed = list(terms)
    return call(".add", *listed) if len(listed) > 1 else constant(listed[0] if listed else 0)


def product(factors: Iterable[Like], where: Where = None) -> Expr:
    """Multiply some factors."""
    if where is not None:
        return _kept(".mul", factors, where)
    listed = list(factors)
    return call(".mul", *listed) if len(listed) > 1 else constant(listed[0] if listed else 1)


def ratio(top: Like, bottom: Like) -> Expr:
    """Divide, and print the fraction as it is written: 2/4 stays 2/4."""
    return call(".div", top, bottom)


def mean(terms: Sequence[Like] | Expr, where: Where = None) -> Expr:
    """Average some terms, or a vector's entries."""
    if where is not None:
        return _kept("mean", terms, where)
    if isinstance(terms, Expr):
        return call("mean", terms)
    return ratio(1, len(terms)) * total(terms) if len(terms) > 1 else total(terms)


def smallest(values: Iterable[Like] | Expr, where: Where = None) -> Expr:
    """Take the least of some values, or of a vector's entries."""
    if where is not None:
        return _kept(".min", values, where)
    return call("min_of", values) if isinstance(values, Expr) else call(".min", *values)


def largest(values: Iterable[Like] | Expr, where: Where = None) -> Expr:
    """Take the greatest of some values, or of a vector's entries."""
    if where is not None:
        return _kept(".max", values, where)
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


def eigenvalues(matrix: Like) -> Expr:
    """List the eigenvalues of a symmetric matrix, or of any 2×2 matrix, with the largest first."""
    return call("eigenvalues", matrix)


def eigenvector(matrix: Like, number: int) -> Expr:
    """Take the unit eigenvector of an eigenvalue, counted from 1. Its first entry that is not 0 is positive."""
    return call("eigenvector", matrix, number)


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


def floor(value: Like) -> Expr:
    return call(".floor", value)


def ceil(value: Like) -> Expr:
    return call(".ceil", value)


def argmax(scores: Mapping[str, Like]) -> Expr:
    """Choose the option with the highest score. Where several tie, each is right."""
    return call("argmax", list(scores), list(scores.values()))


def argmin(scores: Mapping[str, Like]) -> Expr:
    """Choose the option with the lowest score. Where several tie, each is right."""
    return call("argmin", list(scores), list(scores.values()))


def argmax_rows(scores: Like, ties: Literal["any", "first"] = "any") -> Expr:
    """For each row of a matrix, give the column of its highest score, counted from 1. Every tie-break is right."""
    return call("best_in_rows", scores, 1, ties)


def argmin_rows(scores: Like, ties: Literal["any", "first"] = "any") -> Expr:
    """For each row of a matrix, give the column of its lowest score, counted from 1. Every tie-break is right."""
    return call("best_in_rows", scores, -1, ties)


def renamed(labels: Like, like: Like) -> Expr:
    """Rename the clusters of one vector of labels after the clusters of another that they overlap most."""
    return call("renamed", labels, like)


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
