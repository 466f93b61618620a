"""The operations of k-nearest neighbours. Rows count from 1, and a tie gives every valid value."""

from collections import Counter
from fractions import Fraction
from functools import cmp_to_key, reduce
from itertools import combinations
from math import comb

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.tree import Tree, tree_of
from autograder.core.formula.values import AnyOf, Undefined, Value, alternatives

MOST_TIED_SETS = 5000


def _indices(rows: Value, count: int) -> list[int]:
    """Turn row numbers into indices. They may be a student's own, so they are checked."""
    if not isinstance(rows, frozenset) or not rows or any(row not in range(1, count + 1) for row in rows):
        raise Undefined("it needs a set of the table's row numbers")
    return sorted(int(row) - 1 for row in rows)


def _by_distance(maths: Arithmetic, indices: list[int], distances: Value) -> list[int]:
    return sorted(indices, key=cmp_to_key(lambda a, b: maths.compare(distances[a], distances[b])))


def nearest(maths: Arithmetic, count: Value, distances: Value, ties: str) -> AnyOf:
    """The rows with the `count` smallest distances. Of equal ones, `ties` takes "any" or the "first"."""
    order, size = _by_distance(maths, list(range(len(distances))), distances), int(count)
    last = distances[order[size - 1]]
    sure, tied = order[:size], []
    if ties == "any" and size < len(order) and maths.compare(distances[order[size]], last) == 0:
        tied = [index for index in order if maths.compare(distances[index], last) == 0]
        sure = [index for index in sure if index not in tied]
    if comb(len(tied), size - len(sure)) > MOST_TIED_SETS:
        raise Undefined(f'{len(tied)} points tie for the last place; set the convention distance_ties = "first"')
    return AnyOf(
        tuple(
            frozenset(maths.number(Fraction(index + 1)) for index in (*sure, *chosen))
            for chosen in combinations(tied, size - len(sure))
        )
    )


def vote(maths: Arithmetic, rows: Value, labels: Value, distances: Value = None, ties: str = "any") -> AnyOf:
    """The commonest label in `rows`. With `distances`, a tied vote goes to the tied label that is nearest."""
    winners = []
    for each in alternatives(rows):
        voters = _indices(each, len(labels))
        votes = Counter(labels[index] for index in voters)
        leading = [index for index in voters if votes[labels[index]] == max(votes.values())]
        if distances is not None:
            first, *others = _by_distance(maths, leading, distances)
            level = [index for index in others if maths.compare(distances[index], distances[first]) == 0]
            leading = [first, *level] if ties == "any" else [first]
        winners += [labels[index] for index in leading]
    return AnyOf(tuple(dict.fromkeys(winners)))


def _counted(rows: Value, targets: Value, distances: Value, power: int) -> tuple[list[int], int]:
    """The neighbours that count, and their weights' power. As a distance nears 0, its inverse outweighs the rest."""
    indices = _indices(rows, len(targets))
    on_the_query = [index for index in indices if power < 0 and distances[index] == 0]
    return (on_the_query, 0) if on_the_query else (indices, power)


def average(maths: Arithmetic, rows: Value, targets: Value, distances: Value = None, power: Value = 0) -> Value:
    """The mean target in `rows`, each weighted by its distance to the `power`."""
    if isinstance(rows, AnyOf):
        return AnyOf(tuple(average(maths, each, targets, distances, power) for each in alternatives(rows)))
    indices, power = _counted(rows, targets, distances, int(power))
    one, exponent = maths.number(Fraction(1)), maths.number(Fraction(power))
    weights = [maths.power(distances[index], exponent) if power else one for index in indices]
    terms = [weight * targets[index] for weight, index in zip(weights, indices, strict=True)]
    return maths.divide(reduce(maths.add, terms), reduce(maths.add, weights))


def average_written_out(rows: Value, targets: Value, distances: Value = None, power: Value = 0) -> Tree:
    """The arithmetic of a plain or an inverse-distance `average`, for a worked solution."""
    indices, power = _counted(rows, targets, distances, int(power))
    if len(indices) == 1:
        return tree_of(targets[indices[0]])
    if not power:
        return ["div", ["worked", ["add", *(tree_of(targets[index]) for index in indices)]], len(indices)]
    top = [["div", tree_of(targets[index]), tree_of(distances[index])] for index in indices]
    bottom = [["div", 1, tree_of(distances[index])] for index in indices]
    return ["div", ["worked", ["add", *top]], ["worked", ["add", *bottom]]]


def overlap(maths: Arithmetic, left: Value, right: Value) -> Value:
    """How many members two sets share."""
    return maths.number(Fraction(len(left & right)))
