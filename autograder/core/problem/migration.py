"""Bring a sheet of format 1 up to format 2, which stores what used to be looked up by a family's name.

The names here are those of the families that wrote format 1. A new family never belongs in this file.
"""

from dataclasses import replace

from autograder.core.formula.text import literal
from autograder.core.problem.model import Cell, Problem, Roles

_SHIPPED = """concept custom feature-map gradient-step id3-tree kernel-values knn-classify knn-cv knn-regress
least-squares logistic mistake-bound perceptron-trace proof-steps split-table svm-alphas svm-solve threshold-split
tree-regions"""
_ROLES = {
    "concept": Roles(query=("shuffle",), pool="questions", pool_keys=("id", "prompt")),
    "proof-steps": Roles(query=("shuffle",), pool="lines", pool_keys=("text",)),
}
_SPLIT_SCORES = {"info": "Weighted entropy", "gain": "Gain", "split_info": "Split info", "gain_ratio": "Gain ratio"}


def from_format_1(problem: Problem) -> Problem:
    return replace(
        problem,
        steps=tuple(replace(step, cell=_cell(problem, step.id)) if step.label else step for step in problem.steps),
        own_family=problem.family not in _SHIPPED.split(),
        roles=_ROLES.get(problem.family, Roles()),
        unset_conventions=("log_base",) if problem.family == "custom" and not problem.conventions else (),
    )


def _cell(problem: Problem, part: str) -> Cell | None:
    stem, _, rest = part.partition(".")
    match problem.family, stem:
        case "split-table", "entropy":
            # An attribute's name may itself hold a dot.
            names = [name for name in problem.data["columns"] if rest.startswith(f"{name}.")]
            if len(names) == 1:
                name, value = literal(names[0]), literal(rest[len(names[0]) + 1 :])
                return Cell(f"The entropy of each branch of {name}", name, value, "Entropy")
        case "split-table", _ if rest:
            return Cell("Score each split", "Attribute", literal(rest), _SPLIT_SCORES.get(stem, "Weighted Gini"))
        case "perceptron-trace", "w" | "b" if rest.isdecimal():
            column = r"Weights $\mathbf{w}$" if stem == "w" else "Bias $b$"
            return Cell("The state after each visit", "Visit", rest, column)
        case "gradient-step", "gradient" | "theta":
            column = r"Gradient $\mathbf{g}$" if stem == "gradient" else r"New $\boldsymbol{\theta}$"
            return Cell("The gradient at each step, and the parameters after it", "Step", rest, column)
        case "knn-classify" | "knn-regress", "distance":
            return Cell("Each point's distance to the query", "Point $i$", rest, "$d_i$")
        case "knn-cv", "error" if "." in rest:
            k, _, fold = rest.partition(".")
            return Cell(f"The error on each fold with $k = {k}$", "Fold", fold, "Error")
    return None
