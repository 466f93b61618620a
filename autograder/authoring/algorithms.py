"""Whole algorithms: as formulas, which follow a student's own earlier answers, and on plain values, for `draw`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from autograder.core.formula.algorithms import neighbours
from autograder.core.formula.algorithms.id3 import TIE, Decision, Rows, impurity, merit
from autograder.core.formula.algorithms.perceptron import MAX_PASSES, Visit, visits
from autograder.core.formula.algorithms.thresholds import least, running_errors, split_errors
from autograder.core.formula.arithmetic import FAST
from autograder.core.formula.tree import Expr, Like, call, tree_of
from autograder.core.kinds.tree import LONGEST as LONGEST_TREE

__all__ = [
    "LONGEST_TREE", "MAX_PASSES", "TIE", "Decision", "Rows", "Visit", "average", "best_threshold", "between_clusters",
    "classify", "closest_clusters", "cluster_labels", "connected", "dual_optimum", "id3", "impurity", "inverse_times",
    "least", "merit", "nearest", "overlap", "perceptron", "running_errors", "split_errors", "trace_back", "visits",
    "vote", "winning_classes",
]  # fmt: skip


def perceptron(
    weights: Like, rows: Like, labels: Like, rate: Like, zero_score: str, done: int, until: int, mistake: str = ""
) -> Expr:
    """The weights after visit `until`, or at convergence where that is 0, then the mistakes after visit `done`.

    `mistake` is the id of a named mistake that `perceptron-trace` lists for a visit, to be made on every visit.
    """
    return call("perceptron", weights, rows, labels, rate, zero_score, done, until, *([mistake] if mistake else []))


def trace_back(last: Like, pointers: Sequence[Mapping[str, Like]]) -> Expr:
    """The path that ends at the choice `last`. Each later step has a dict from an option to the choice before it."""
    options = list(pointers[0]) if pointers else []
    return call("trace_back", last, options, [[row[option] for option in options] for row in pointers])


def id3(table: Like, criterion: str, root: Like) -> Expr:
    """The tree that ID3 grows below a root. The table's first row names its columns, and the class is last."""
    return call("id3", table, criterion, root)


def classify(tree: Like, table: Like, query: Like) -> Expr:
    """A tree's class for a query, which has a value for each attribute of the table."""
    return call("classify", tree, table, query)


def best_threshold(values: Like, labels: Like, kept: Like) -> Expr:
    """The gaps in which a threshold makes the least error, among the points for which `kept` holds."""
    return call("best_threshold", values, labels, kept)


def nearest(count: int, distances: Like, ties: str) -> Expr:
    """The set of the rows, from 1, with the smallest distances. Of equal ones, `ties` takes "any" or the "first".

    >>> from autograder.authoring import Work
    >>> rows = nearest(2, [4, 1, 2], "any")
    >>> Work([]).value(vote(rows, ["red", "blue", "blue"])), Work([]).value(average(rows, [10, 3, 4]))
    ('blue', Fraction(7, 2))
    """
    return call("nearest", count, distances, ties)


def vote(rows: Like, labels: Like, distances: Like | None = None, ties: str = "any") -> Expr:
    """The commonest label in a set of rows. With `distances`, a tied vote goes to the nearest tied label."""
    return call("vote", rows, labels, *(() if distances is None else (distances, ties)))


def average(rows: Like, targets: Like, distances: Like | None = None, power: int = -1) -> Expr:
    """The mean target in a set of rows. With `distances`, each is weighted by its distance to the `power`."""
    return call("average", rows, targets, *(() if distances is None else (distances, power)))


def overlap(left: Like, right: Like) -> Expr:
    """How many members two sets share."""
    return call("overlap", left, right)


def connected(sets: Like) -> Expr:
    """Join those of a set of sets that overlap, directly or through others. Empty sets are dropped.

    >>> from autograder.authoring import Work, set_of
    >>> clusters = connected(set_of(map(set_of, [[1, 4], [2], [3, 5], [4, 5]])))
    >>> list(map(int, Work([]).value(cluster_labels(clusters))))
    [1, 2, 1, 1, 1]
    """
    return call("connected", sets)


def cluster_labels(clusters: Like) -> Expr:
    """Turn a set of clusters into a vector of each point's cluster. They are numbered by their first points."""
    return call("cluster_labels", clusters)


def closest_clusters(clusters: Like, distances: Like, linkage: str, weights: Like | None = None) -> Expr:
    """The union of the two closest clusters, by "single", "complete" or "average" linkage. Every tie-break is right.

    `weights` is a matrix like `distances`, for a weighted average.
    """
    return call("closest_clusters", clusters, distances, linkage, *(() if weights is None else (weights,)))


def between_clusters(clusters: Like, points: Like, matrix: Like) -> Expr:
    """A matrix's entries for the pairs of points in different clusters, among the clusters that hold these points."""
    return call("between_clusters", clusters, points, matrix)


def inverse_times(matrix: Like, vector: Like) -> Expr:
    """A matrix's inverse times a vector."""
    return call("inverse_times", matrix, vector)


def winning_classes(k: int, distances: Any, labels: Any, ties: str, nearest_wins: bool) -> tuple[str, ...]:
    """Every class that `vote` can give among the `nearest` points, on plain values.

    >>> winning_classes(3, [4, 1, 2, 9], ["red", "blue", "red", "blue"], "any", False)
    ('red',)
    """
    rows = neighbours.nearest(FAST, k, distances, ties)
    return neighbours.vote(FAST, rows, labels, distances if nearest_wins else None, ties).values


def dual_optimum(rows: Sequence[int], columns: Like, w: Sequence[Like]) -> Any:
    """The `optimum` that the kinds `support` and `multipliers` take, where an SVM's multipliers are not unique."""
    return tree_of([rows, columns, [*w, 0]])
