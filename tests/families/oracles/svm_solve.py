import math
from contextlib import suppress
from functools import cache
from itertools import combinations

import numpy as np
from sklearn.svm import SVC

from tests.families.oracles import floats, is_line
from tests.families.oracles.drawings import are_lines, draw_lines
from tests.families.oracles.kernel_values import points
from tests.families.oracles.student import Stuck, combination, dot, eliminate, line_text, numbers

SETTINGS = [
    {"conventions": {"margin": "half"}, "draw": {"difficulty": "easy", "calculator": False}},
    {"draw": {"difficulty": "hard"}},
    {"data": {"x": [[0, 0], [0, 1], [2, 0], [2, 1], [5, 5]], "y": [-1, -1, 1, 1, 1]}},
    {"data": {"x": [[1, 0, 2], [0, 3, 1], [2, 2, 2], [-1, 0, 0], [0, -2, 1]], "y": [1, 1, 1, -1, -1]}},
    {"ask": ["*", "draw.*"], "data": {"x": [[0, 0], [0, 1], [2, 0], [2, 1], [5, 5]], "y": [-1, -1, 1, 1, 1]}},
    {"data": {"x": [1, 4, 6, -2], "y": [1, -1, -1, 1]}},
]
PRECISION = 1e-4


def expected(data, conventions):
    x, y = points(data["x"]), floats(data["y"])
    model = SVC(kernel="linear", C=1e6, tol=1e-10).fit(x, y)
    w, b = model.coef_[0], model.intercept_[0]
    on_margin = np.abs(y * (x @ w + b) - 1) < PRECISION

    def is_optimal(alpha):
        alpha = np.array(alpha)
        fits = np.allclose([*(alpha * y) @ x, alpha @ y], [*w, 0], atol=PRECISION)
        return fits and alpha.min() >= 0 and not alpha[~on_margin].any()

    def is_support(rows):
        rows = np.array(rows, dtype=int) - 1
        if len(set(y[rows])) < 2:
            return False
        alone = SVC(kernel="linear", C=1e6, tol=1e-10).fit(x[rows], y[rows])
        return on_margin[rows].all() and np.allclose(alone.coef_[0], w, atol=PRECISION)

    margin = (2 if conventions["margin"] == "full" else 1) / np.linalg.norm(w)
    parts = {"support": is_support, "w": w, "b": b, "alpha": is_optimal, "boundary": is_line(w, b), "margin": margin}
    drawn = {"draw.support": is_support, "draw.boundary": are_lines(w, b), "draw.margins": are_lines(w, b - 1, b + 1)}
    return parts | drawn


def write_boundary(w, b, student):
    if not any(w):
        raise Stuck
    line = [*w, -b if student.believes("bias-side") else b]

    def is_the_line(other):
        return abs(abs(dot(other, line)) - math.hypot(*other) * math.hypot(*line)) < 1e-9

    student.write("boundary", line, text=line_text(len(w)), as_good=is_the_line)


def draw_boundary_and_margins(w, b, student):
    bias, reach = -b if student.believes("bias-side") else b, 0.5 if student.believes("half-as-far") else 1
    draw_lines("draw.boundary", student, w, bias)
    draw_lines("draw.margins", student, w, bias - reach, bias + reach)


def write_margin(square, conventions, student):
    """Write the margin, from the squared length of w."""
    full = conventions["margin"] == "full"
    if square <= 0:
        raise Stuck
    top = 2 if full != student.believes("half-margin" if full else "full-margin") else 1
    length = square if student.believes("no-root") else math.sqrt(square)
    student.write("margin", length if student.believes("length-of-w") else top / length)


def through(points, labels):
    """The shortest w, and the b, that give these points their labels as scores."""
    matrix = [[*(dot(a, b) for b in points), 1] for a in points] + [[1] * len(points) + [0]]
    *weights, b = eliminate(matrix, [*labels, 0])
    return combination(weights, points), b


@cache
def widest_band(x, y):
    """The numbers of the points that hold the widest band, by trying each few as a ruler on the drawing would."""
    lengths = {}
    for rows in (rows for size in range(2, len(x[0]) + 2) for rows in combinations(range(len(x)), size)):
        with suppress(Stuck):
            w, b = through([x[row] for row in rows], [y[row] for row in rows])
            if all(label * (dot(w, point) + b) > 1 - 1e-9 for point, label in zip(x, y, strict=True)):
                lengths[rows] = round(dot(w, w), 9), len(rows)
    return [row + 1 for row in min(lengths, key=lengths.get)]


def work(data, conventions, student):
    x, y = dict(enumerate(numbers(data["x"]), 1)), dict(enumerate(numbers(data["y"]), 1))

    true = widest_band(tuple(map(tuple, x.values())), tuple(y.values()))
    support = {row for row in true if y[row] > 0 or not student.believes("one-class")}
    support = sorted(student.write_rows("draw.support", student.write_rows("support", support, len(x)), len(x)))
    # Some students solve from the points that they listed, and others from their drawing.
    if len(set(map(y.get, support))) < 2 or student.pick("solves from the drawing", (True, False)):
        support = true
    w, _ = through([x[row] for row in support], [y[row] for row in support])
    scale = -1 if student.believes("reversed-w") else 0.5 if student.believes("halved-w") else 1
    w = student.write("w", [each / math.hypot(*w) if student.believes("unit-w") else scale * each for each in w])
    row = student.pick("bias", support)
    b = student.write("b", (y[row] - dot(w, x[row])) * (-1 if student.believes("bias-sign") else 1))
    columns = [[*x[row], 1] for row in support]
    weights = eliminate([[dot(a, b) for b in columns] for a in columns], [dot(each, [*w, 0]) for each in columns])
    if math.dist(combination(weights, columns), [*w, 0]) < 0.01:  # or else the equations contradict each other
        signed = dict(zip(support, weights, strict=True))
        student.write("alpha", [signed.get(row, 0) * (1 if student.believes("signed-alphas") else y[row]) for row in x])
    write_boundary(w, b, student)
    if len(w) == 2:
        draw_boundary_and_margins(w, b, student)
    write_margin(dot(w, w), conventions, student)
