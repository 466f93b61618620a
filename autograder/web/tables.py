"""Which parts are answered in a table, as they would be on paper."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from autograder.core.formula.text import literal
from autograder.core.problem.model import Problem


@dataclass(frozen=True)
class Place:
    """A part's cell. All is inline Markdown."""

    table: str
    corner: str  # the heading over the rows' names
    row: str
    column: str


_SPLIT_COLUMNS = {
    "info": "Weighted entropy",
    "gain": "Gain",
    "split_info": "Split info",
    "gain_ratio": "Gain ratio",
    "gini": "Weighted Gini",
}
_DESCENT_COLUMNS = {"gradient": r"Gradient $\mathbf{g}$", "theta": r"New $\boldsymbol{\theta}$"}


def _split(stem: str, rest: str, problem: Problem) -> Place | None:
    if rest and stem in _SPLIT_COLUMNS:
        return Place("Score each split", "Attribute", literal(rest), _SPLIT_COLUMNS[stem])
    # An attribute's name may itself hold a dot.
    names = [str(name) for name in problem.data.get("columns", ()) if rest.startswith(f"{name}.")]
    if stem != "entropy" or len(names) != 1:
        return None
    name, value = literal(names[0]), literal(rest[len(names[0]) + 1 :])
    return Place(f"The entropy of each branch of {name}", name, value, "Entropy")


def _trace(stem: str, rest: str, problem: Problem) -> Place | None:
    column = {"w": r"Weights $\mathbf{w}$", "b": "Bias $b$"}.get(stem)
    return Place("The state after each visit", "Visit", rest, column) if column and rest.isdecimal() else None


def _descent(stem: str, rest: str, problem: Problem) -> Place | None:
    column = _DESCENT_COLUMNS.get(stem)
    return Place("The gradient at each step, and the parameters after it", "Step", rest, column) if column else None


def _distances(stem: str, rest: str, problem: Problem) -> Place | None:
    return Place("Each point's distance to the query", "Point $i$", rest, "$d_i$") if stem == "distance" else None


def _folds(stem: str, rest: str, problem: Problem) -> Place | None:
    k, _, fold = rest.partition(".")
    return Place(f"The error on each fold with $k = {k}$", "Fold", fold, "Error") if stem == "error" and fold else None


_RULES: dict[str, Callable[[str, str, Problem], Place | None]] = {
    "split-table": _split,
    "perceptron-trace": _trace,
    "gradient-step": _descent,
    "knn-classify": _distances,
    "knn-regress": _distances,
    "knn-cv": _folds,
}


def places(problem: Problem) -> dict[str, Place]:
    """By part id. One row is no table."""
    rule = _RULES.get(problem.family)
    found = {}
    for part in problem.parts:
        stem, _, rest = part.id.partition(".")
        if rule and (place := rule(stem, rest, problem)):
            found[part.id] = place
    return {
        name: place
        for name, place in found.items()
        if any(other.table == place.table and other.row != place.row for other in found.values())
    }
