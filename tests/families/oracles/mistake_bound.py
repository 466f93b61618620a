import math
from contextlib import suppress
from itertools import combinations

import numpy as np
from scipy.optimize import linprog, nnls

from tests.families.oracles import floats
from tests.families.oracles.kernel_values import points
from tests.families.oracles.student import Stuck, combination, dot, eliminate, numbers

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


def widest_by_hand(rows):
    """The shortest w with w·row >= 1 for all rows, by trying each few rows as the nearest. None if there is none."""
    found = []
    for size in range(1, len(rows[0]) + 1):
        for nearest in combinations(rows, size):
            with suppress(Stuck):
                w = combination(eliminate([[dot(a, b) for b in nearest] for a in nearest], [1] * size), nearest)
                found += [w] * all(dot(w, row) > 1 - 1e-9 for row in rows)
    return min(found, key=lambda w: dot(w, w), default=None)


def work(data, conventions, student):
    x, y = numbers(data["x"]), numbers(data["y"])
    folded = [[*point, 1] for point in x]
    rows = folded if "b" in data else x
    w = numbers([*data["w"], data.get("b", 0)])[: len(rows[0])] if "w" in data else None

    def widest(points):
        return widest_by_hand([[label * each for each in point] for point, label in zip(points, y, strict=True)])

    squares = [dot(row, row) for row in (x if student.believes("no-bias-feature") else rows)]
    lengths = squares if student.believes("squared-radius") else list(map(math.sqrt, squares))
    radius = student.write("radius", max(lengths), lengths)
    if data["question"] == "separable":
        if w is not None:
            signs = [1] * len(y) if student.believes("negative-side") else y
            wrong = {at for at, (row, sign) in enumerate(zip(rows, signs, strict=True), 1) if sign * dot(w, row) <= 0}
            student.write_rows("wrong", wrong, len(x))
        for part, seen in (
            ("separable", folded),
            ("separable.origin", folded if student.believes("off-origin") else x),
        ):
            student.write(part, "yes" if not student.believes("one-line") and widest(seen) else "no", ["yes", "no"])
        return
    if w is None:
        w = widest(x)
        scale = -1 if student.believes("reversed-w") else 1 / math.hypot(*w) if student.believes("unit-w") else 1
        w = student.write("w", [scale * each for each in w])
    length = 1 if student.believes("unnormalised") else dot(w, w) if student.believes("no-root") else math.hypot(*w)
    found = [abs(dot(w, row)) / length for row in rows]
    margins = [student.write(f"margin.{at}", each, found) for at, each in enumerate(found, 1)]
    margin = (max if student.believes("farthest") else min)(margins) * (2 if student.believes("full-width") else 1)
    margin = student.write("margin", margin, margins)
    ratio = margin / radius if student.believes("inverted") else radius / margin
    bound = ratio if student.believes("unsquared") else ratio**2
    student.write("bound", math.floor(bound) if student.believes("rounded-down") else bound)
