import numpy as np

from tests.families.oracles import floats
from tests.families.oracles.kernel_values import points
from tests.families.oracles.student import combination, dot, numbers

SETTINGS = [
    {"draw": {"difficulty": "hard"}},
    {"conventions": {"bias": False}, "draw": {"difficulty": "easy"}},
    {"data": {"x": [2, -1, 3], "y": [1, -1, -1], "counts": [3, 1, 2], "rate": 0.5, "b0": 1, "query": [-2]}},
]


def expected(data, conventions):
    """Replay the updates one at a time."""
    x, y, rate = points(data["x"]), floats(data["y"]), floats(data["rate"])
    w, b = floats(data.get("w0", [0] * x.shape[1])), floats(data["b0"])
    for row in np.repeat(range(len(x)), data["counts"]):
        w, b = w + rate * y[row] * x[row], b + rate * y[row] * conventions["bias"]
    score = w @ floats(data["query"]) + b
    removable = list(np.flatnonzero(np.array(data["counts"]) == 0) + 1)
    return {"w": w, "b": b, "score": score, "predict": "+1" if score >= 0 else "-1", "removable": removable}


def work(data, conventions, student):
    x, y, rate = points(data["x"]).tolist(), numbers(data["y"]), numbers(data["rate"])
    w, b = numbers(data.get("w0", [0] * len(x[0]))), numbers(data["b0"])
    if student.believes("no-start"):
        w, b = [0] * len(w), 0
    counts = [min(count, 1) for count in data["counts"]] if student.believes("once-each") else data["counts"]
    signs = [1] * len(y) if student.believes("no-label") else y
    steps = [rate * count * sign for count, sign in zip(counts, signs, strict=True)]
    w = student.write("w", combination([1, *steps], [w, *x]))
    b = student.write("b", b + sum(steps)) if conventions["bias"] else 0
    score = dot(w, numbers(data["query"])) + (0 if student.believes("score-without-bias") else b)
    score = student.write("score", score)
    student.write("predict", "+1" if score >= 0 else "-1", ["+1", "-1"])
    rows = {row for row, count in enumerate(counts, 1) if bool(count) == student.believes("used-points")}
    student.write_rows("removable", rows, len(x))
