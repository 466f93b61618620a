from itertools import product

import numpy as np

from tests.families.oracles import floats

SETTINGS = [
    {"draw": {"difficulty": "hard"}},
    {"draw": {"task": "regression", "thresholds": "find", "calculator": False}},
    {
        "data": {
            "x": [[1, 5], [2, 1], [4, 4], [5, 2], [7, 3], [9, 1]],
            "y": [1.5, 2, 7, 8, 3, 3.25],
            "second": 1,
            "query": [8, 8],
        }
    },
]


def middles(values):
    distinct = np.unique(values)
    return (distinct[1:] + distinct[:-1]) / 2


def expected(data, conventions):
    """Tries every pair of thresholds."""
    x, real = floats(data["x"]), data.get("task", "regression") == "regression"
    y = floats(data["y"]) if real else np.array(data["y"], dtype=str)
    first = data["first"] - 1
    second = data.get("second", 2 - first) - 1

    def leaf_of(points, alpha, beta):
        root, inner = points[:, first] > alpha, points[:, second] > beta
        return np.where(root, 2, inner) if data["branch"] == "left" else np.where(root, 1 + inner, 0)

    def fitted(alpha, beta):
        leaf = leaf_of(x, alpha, beta)
        if len(set(leaf)) < 3:
            return np.inf, None
        held = [y[leaf == each] for each in range(3)]
        values = np.array([each.mean() if real else max(each, key=list(each).count) for each in held])
        return np.mean((y - values[leaf]) ** 2 if real else y != values[leaf]), values

    pairs = product(middles(x[:, first]), middles(x[:, second]))
    alpha, beta = (
        floats([data["alpha"], data["beta"]]) if "alpha" in data else min(pairs, key=lambda at: fitted(*at)[0])
    )
    error, values = fitted(alpha, beta)
    deeper = (x[:, first] <= alpha) == (data["branch"] == "left")
    below, above = (x[deeper & side, second] for side in (x[:, second] <= beta, x[:, second] > beta))
    parts = {"alpha": alpha, "beta": (below.max() + above.min()) / 2, "mse": error}
    if "query" in data:
        parts["predict"] = values[leaf_of(floats([data["query"]]), alpha, beta)[0]]
    return parts | {f"leaf.{number}": value for number, value in enumerate(values, 1)}
