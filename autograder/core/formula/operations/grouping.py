"""Operations on clusters. A cluster is a set of point numbers, counted from 1, and a clustering is a set of those."""

from __future__ import annotations

from fractions import Fraction
from functools import cmp_to_key, reduce
from itertools import combinations, product

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.operations.record import Operation, define
from autograder.core.formula.values import AnyOf, Mismatch, Undefined, Value, described


def _in_order(clusters: Value) -> list[Value]:
    """The clusters that are not empty, by their first points."""
    if not isinstance(clusters, frozenset) or not all(isinstance(each, frozenset) for each in clusters):
        raise Mismatch(f"it has {described(clusters)} where a set of sets belongs")
    return sorted(filter(None, clusters), key=sorted)


def _connected(maths: Arithmetic, sets: Value) -> Value:
    joined: list[Value] = []
    for new in _in_order(sets):
        joined = [*(old for old in joined if not old & new), new.union(*(old for old in joined if old & new))]
    return frozenset(joined)


def _labels(maths: Arithmetic, clusters: Value) -> Value:
    numbered = sorted((int(point), at) for at, cluster in enumerate(_in_order(clusters), 1) for point in cluster)
    return tuple(maths.number(Fraction(at)) for _, at in numbered)


def _across(one: Value, other: Value, matrix: Value) -> list[Value]:
    if not all(1 <= point <= len(matrix) for point in one | other):
        raise Undefined("a cluster has a point that the matrix does not")
    return [matrix[int(a) - 1][int(b) - 1] for a, b in product(sorted(one), sorted(other))]


def _between(maths: Arithmetic, clusters: Value, points: Value, matrix: Value) -> Value:
    touched = [cluster for cluster in _in_order(clusters) if cluster & points]
    if len(touched) < 2:
        raise Undefined("the points are not in different clusters")
    return tuple(entry for one, other in combinations(touched, 2) for entry in _across(one, other, matrix))


def _closest(maths: Arithmetic, clusters: Value, distances: Value, linkage: str, weights: Value = None) -> Value:
    by_size = cmp_to_key(maths.compare)

    def apart(one: Value, other: Value) -> Value:
        entries = _across(one, other, distances)
        if linkage != "average":
            return {"single": min, "complete": max}[linkage](entries, key=by_size)
        shares = _across(one, other, weights) if weights else [maths.number(Fraction(1))] * len(entries)
        return maths.divide(reduce(maths.add, (a * b for a, b in zip(shares, entries, strict=True))), sum(shares))

    gaps = {one | other: apart(one, other) for one, other in combinations(_in_order(clusters), 2)}
    if not gaps:
        raise Undefined("there are no two clusters to merge")
    least = min(gaps.values(), key=by_size)
    return AnyOf(tuple(merged for merged, gap in gaps.items() if maths.compare(gap, least) == 0))


define("connected", Operation(_connected))
define("cluster_labels", Operation(_labels))
define("between_clusters", Operation(_between))
define("closest_clusters", Operation(_closest))
