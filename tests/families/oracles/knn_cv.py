from itertools import product

import numpy as np

from tests.families.oracles.neighbours import distances_to, valid_classes

SETTINGS = [
    {"ask": ["*"], "conventions": {"distance": "manhattan"}, "draw": {"points": 8, "goal": "overfit"}},
    {"ask": ["*"], "data": {"x": [0, 1, 2, 3, 5], "y": ["a", "a", "b", "b", "a"], "k": [1, 2]}},
]


def outcomes(data, conventions, k):
    """For every way of breaking the ties: the rows missed, and each fold's error."""
    x, y = data["x"], data["y"]
    folds = data.get("folds") or [[row] for row in range(1, len(x) + 1)]
    chances = {}
    for fold in folds:
        rest = [i for i in range(len(x)) if i + 1 not in fold]
        for row in fold:
            distances = distances_to(x[row - 1], [x[i] for i in rest], conventions)
            chances[row] = {
                each != y[row - 1] for each in valid_classes(distances, [y[i] for i in rest], k, conventions)
            }
    for flags in product(*chances.values()):
        wrong = dict(zip(chances, flags, strict=True))
        yield sorted(row for row in wrong if wrong[row]), [np.mean([wrong[row] for row in fold]) for fold in folds]


def one_of(values):
    return lambda got: np.isclose(got, values).any()


def expected(data, conventions):
    parts, means = {}, {}
    for k in data["k"]:
        sets, errors = zip(*outcomes(data, conventions, k), strict=True)
        means[str(k)] = np.mean(errors, axis=1)
        parts |= {f"missed.{k}": sets.__contains__, f"error.{k}": one_of(means[str(k)])}
        parts |= {f"error.{k}.{fold}": one_of(column) for fold, column in enumerate(np.transpose(errors), 1)}
    return parts | {"best": lambda k: all(min(means[k]) <= max(other) + 1e-9 for other in means.values())}
