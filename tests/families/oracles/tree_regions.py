import math
from collections import Counter
from itertools import pairwise, product

import numpy as np

from tests.families.oracles import floats
from tests.families.oracles.drawings import cases_text, value_at
from tests.families.oracles.student import Stuck, dot, mean, numbers
from tests.families.oracles.threshold_split import write_leaf

SETTINGS = [
    {"draw": {"difficulty": "hard"}},
    {"draw": {"task": "regression", "thresholds": "find", "calculator": False}},
    {
        "ask": ["*", "draw.regions"],
        "data": {
            "x": [[1, 5], [2, 1], [4, 4], [5, 2], [7, 3], [9, 1]],
            "y": [1.5, 2, 7, 8, 3, 3.25],
            "second": 1,
            "query": [8, 8],
        },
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

    def are_the_regions(text):
        """Compare on a lattice over the points, which keeps off every threshold."""
        sides = [np.linspace(low, high, 41) - 0.0137 for low, high in zip(x.min(axis=0), x.max(axis=0), strict=True)]
        places = np.array(list(product(*sides)))
        drawn, wanted = [value_at(text, x1=a, x2=b) for a, b in places], values[leaf_of(places, alpha, parts["beta"])]
        return None not in drawn and (np.allclose(floats(drawn), wanted, atol=1e-3) if real else drawn == list(wanted))

    parts["draw.regions"] = are_the_regions
    if "query" in data:
        parts["predict"] = values[leaf_of(floats([data["query"]]), alpha, beta)[0]]
    return parts | {f"leaf.{number}": value for number, value in enumerate(values, 1)}


def work(data, conventions, student):
    x, real = numbers(data["x"]), data.get("task", "regression") == "regression"
    y = numbers(data["y"]) if real else list(map(str, data["y"]))
    first = data["first"] - 1
    second, left = data.get("second", 2 - first) - 1, data["branch"] == "left"

    def leaf_of(point, alpha, beta):
        if (point[first] <= alpha) != left:
            return 2 * left
        return (point[second] > beta) + (not left)

    def leaves_of(alpha, beta):
        return [[label for at, label in zip(x, y, strict=True) if leaf_of(at, alpha, beta) == n] for n in range(3)]

    def error(leaf):
        return sum((each - mean(leaf)) ** 2 for each in leaf) if real else len(leaf) - max(Counter(leaf).values())

    def gaps(points, feature):
        return list(pairwise(sorted({point[feature] for point in points})))

    def inner_errors(alpha):
        deeper = [point for point in x if (point[first] <= alpha) == left]
        found = {gap: leaves_of(alpha, gap[0]) for gap in gaps(deeper, second)}
        return {gap: sum(map(error, leaves)) for gap, leaves in found.items() if all(leaves)}

    def write_threshold(part, errors, miswritten=None):
        if not errors:
            raise Stuck
        best = [gap for gap in errors if errors[gap] < min(errors.values()) + 1e-9]
        low, high = student.pick(part, best)
        value = miswritten(low, high) if miswritten else student.pick("threshold", (low, (low + high) / 2))
        return student.write(part, value, map(mean, errors), as_good=lambda at: any(a <= at < b for a, b in best))

    if "alpha" in data:
        alpha, beta = numbers([data["alpha"], data["beta"]])
    else:
        errors = {gap: min(inner.values()) for gap in gaps(x, first) if (inner := inner_errors(gap[0]))}
        strict, miswritten = student.believes("on-the-point"), None
        if strict:
            miswritten = lambda low, high: high  # noqa: E731
        if student.believes("wrong-axis"):
            miswritten = lambda low, high: mean(student.best("beta", inner_errors(low), min))  # noqa: E731
        alpha = write_threshold("alpha", errors, miswritten) - strict * 1e-6
        beta = write_threshold("beta", inner_errors(alpha), miswritten if strict else None) - strict * 1e-6
    leaves = leaves_of(alpha, beta)
    if not all(leaves):
        raise Stuck
    order = ((1, 0, 2) if left else (0, 2, 1)) if student.believes("swapped-branches") else (0, 1, 2)
    written = [write_leaf(f"leaf.{at}", leaves[leaf], y, real, student) for at, leaf in enumerate(order, 1)]
    values = [written[leaf] for leaf in order]
    alone = f"if x{first + 1} {'>' if left != student.believes('wrong-half') else '<='} {alpha + 1e-6:.5f}"
    text = cases_text([alone, f"if x{second + 1} <= {beta + 1e-6:.5f}", "otherwise"])
    drawn = [written[at] for at in ((2, 0, 1) if left else (0, 1, 2))]
    student.write("draw.regions", drawn, [drawn[::-1]], text=text)
    if real:
        errors = [label - value for leaf, value in zip(leaves, values, strict=True) for label in leaf]
        total = sum(map(abs, errors)) if student.believes("absolute-error") else dot(errors, errors)
        mse = total if student.believes("not-averaged") else total / len(y)
        student.write("mse", math.sqrt(mse) if student.believes("root-mean-square") else mse)
    if "query" in data:
        student.write("predict", values[leaf_of(numbers(data["query"]), alpha, beta)], values)
