import numpy as np
from scipy.optimize import linprog, nnls

from tests.families.oracles import floats
from tests.families.oracles.kernel_values import points

SETTINGS = [
    {"ask": ["*"], "draw": {"bias": True, "difficulty": "hard"}},
    {"draw": {"difficulty": "easy", "calculator": False}},
    {"draw": {"question": "separable", "goal": "needs-bias", "points": 4}},
    {"ask": ["*"], "data": {"x": [[1, 0, 2], [0, 3, 1], [-1, 0, 0], [0, -2, 1]], "y": [1, 1, -1, -1]}},
]


def is_separable(x, y):
    return linprog(np.zeros(x.shape[1]), -y[:, None] * x, -np.ones(len(x)), bounds=(None, None)).success


def shortest(x, y):
    """The least w with y w·x >= 1, by Lawson and Hanson's least-distance programming."""
    matrix = np.vstack([(y[:, None] * x).T, np.ones(len(x))])
    target = np.eye(len(matrix))[-1]
    residual = matrix @ nnls(matrix, target)[0] - target
    return -residual[:-1] / residual[-1]


def expected(data, conventions):
    x, y = points(data["x"]), floats(data["y"])
    folded = np.column_stack([x, np.ones(len(x))])
    rows = folded if "b" in data else x
    w = floats([*data["w"], data.get("b", 0)])[: rows.shape[1]] if "w" in data else None
    radius = np.linalg.norm(rows, axis=1).max()
    if data["question"] == "separable":
        return {
            "radius": radius,
            "wrong": None if w is None else list(np.flatnonzero(y * (rows @ w) <= 0) + 1),
            "separable": "yes" if is_separable(folded, y) else "no",
            "separable.origin": "yes" if is_separable(x, y) else "no",
        }
    w = shortest(x, y) if w is None else w
    distances = np.abs(rows @ w) / np.linalg.norm(w)
    each = {f"margin.{row}": distance for row, distance in enumerate(distances, 1)}
    return {"radius": radius, "w": w, "margin": distances.min(), "bound": (radius / distances.min()) ** 2, **each}
