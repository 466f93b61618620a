import math

import numpy as np
from sklearn.svm import SVC

from tests.families.oracles import floats, is_line, python_value
from tests.families.oracles.drawings import are_lines
from tests.families.oracles.kernel_values import gram, kernel_of, points
from tests.families.oracles.student import Stuck, combination, dot, mean, numbers
from tests.families.oracles.svm_solve import draw_boundary_and_margins, write_boundary, write_margin

SETTINGS = [
    {"conventions": {"margin": "half"}, "draw": {"points": 6}},
    {"ask": ["*"], "draw": {"feature_map": True, "points": 7}},
    {"draw": {"difficulty": "easy", "calculator": False, "soft_margin": True}},
    {"ask": ["*"], "draw": {"calculator": False, "kernel": True}},
    {"draw": {"difficulty": "hard", "calculator": False}},
    {"ask": ["support", "draw.*", "w", "b", "boundary", "slack"], "draw": {"soft_margin": True}},
    {
        "data": {
            "x": [[0, 0], [1, 2]],
            "y": [1, -1],
            "alpha": [1.401551, 1.401551],
            "query": [1, 0],
            "kernel": {"type": "rbf", "sigma": "1.41421356"},
        }
    },
]
# libsvm keeps its kernel in single precision.
PRECISION = 1e-4


def image(point, feature_map):
    variables = {f"x{index + 1}": value for index, value in enumerate(point)}
    if feature_map and python_value(feature_map.get("when", "1"), **variables):
        return np.array([python_value(entry, **variables) for entry in feature_map["map"]])
    return point


def expected(data, conventions):
    """scikit-learn never sees the alphas, so agreeing with it also shows that they are the optimum."""
    x = np.array([image(point, data.get("feature_map")) for point in points(data["x"])])
    y, query = floats(data["y"]), image(floats(data["query"]), data.get("feature_map"))
    kernel = data.get("kernel", {"type": "linear"})
    matrix, towards = gram(kernel, x, x), gram(kernel, [query], x)
    model = SVC(kernel="precomputed", C=floats(data.get("C", 1e6)), tol=1e-10).fit(matrix, y)
    weights = np.zeros(len(x))
    weights[model.support_] = model.dual_coef_[0]
    w, b, square = weights @ x, model.intercept_[0], weights @ matrix @ weights
    slack = np.maximum(0, 1 - y * model.decision_function(matrix))
    support = list(np.flatnonzero(np.abs(weights) > 1e-5) + 1)
    return {
        **{f"mapped.{row + 1}": point for row, point in enumerate(x)},
        **{f"k.{row + 1}.query": value for row, value in enumerate(towards[0])},
        "mapped.query": query,
        "support": support,
        "draw.support": support,
        "draw.boundary": are_lines(w, b),
        "draw.margins": are_lines(w, b - 1, b + 1),
        "w": w,
        "b": b,
        "boundary": is_line(w, b),
        "margin": (2 if conventions["margin"] == "full" else 1) / np.sqrt(square),
        "slack": slack,
        "hinge": slack.sum(),
        "dual": np.abs(weights).sum() - square / 2,
        "score": model.decision_function(towards)[0],
        "predict": f"{model.predict(towards)[0]:+.0f}",
    }


def work(data, conventions, student):
    x, y, alpha = (dict(enumerate(numbers(data[name]), 1)) for name in ("x", "y", "alpha"))
    kernel, penalty = data.get("kernel", {"type": "linear"}), numbers(data["C"]) if "C" in data else math.inf

    def mapped(name, point):
        feature_map = data.get("feature_map")
        if feature_map and student.believes("always-mapped"):
            feature_map = {"map": feature_map["map"]}
        found = point if student.believes("unmapped") else list(map(float, image(point, feature_map)))
        return student.write(f"mapped.{name}", found)

    true = {row for row in x if alpha[row]}
    support = set(x) - true if student.believes("zero-alphas") else true
    support = {row for row in support if alpha[row] < penalty or not student.believes("only-free")}
    support = student.write_rows("draw.support", student.write_rows("support", support, len(x)), len(x))
    # Some students go on from the points that they listed, and others from the table's alphas.
    support = sorted(support if support & true and student.pick("uses the list", (True, False)) else true)
    x = {row: mapped(row, point) for row, point in x.items()}
    weights = [
        (1 if student.believes("no-alphas") else alpha[row]) * (1 if student.believes("no-labels") else y[row])
        for row in support
    ]
    if kernel["type"] == "linear":
        w = combination(weights, map(x.get, support))
        w = student.write("w", [-each for each in w] if student.believes("reversed") else w)
        products, square = {row: dot(w, x[row]) for row in x}, dot(w, w)
    else:
        products = {row: dot(weights, [kernel_of(kernel, x[each], x[row], student) for each in support]) for row in x}
        square = dot(weights, map(products.get, support))

    usable = [row for row in support if (alpha[row] >= penalty) == (student.believes("bound-bias") and "C" in data)]
    if not usable:
        raise Stuck
    row = student.pick("bias", usable)
    b = student.write("b", (y[row] - products[row]) * (-1 if student.believes("bias-sign") else 1))
    if kernel["type"] == "linear":
        write_boundary(w, b, student)
        if len(w) == 2:
            draw_boundary_and_margins(w, b, student)
    write_margin(square, conventions, student)
    if "C" in data:
        short = [(not student.believes("slack-from-boundary")) - y[row] * (products[row] + b) for row in x]
        slack = student.write(
            "slack", short if student.believes("negative-slack") else [max(0, each) for each in short]
        )
        student.write("hinge", mean(slack) if student.believes("mean-loss") else sum(slack))
    quadratic = square * (1 if student.believes("no-half") else 0.5) * (-1 if student.believes("dual-sign") else 1)
    dual = sum(map(alpha.get, support)) - quadratic
    student.write("dual", -dual if student.believes("dual-negated") else dual)

    query = mapped("query", numbers(data["query"]))
    if kernel["type"] == "linear":
        product = dot(w, query)
    else:
        found = {row: kernel_of(kernel, x[row], query, student) for row in x}
        written = {row: student.write(f"k.{row}.query", found[row], found.values()) for row in x}
        product = dot(weights, map(written.get, support))
    score = student.write("score", product if student.believes("no-bias") else product + b)
    student.write("predict", student.best("class", {"+1": score, "-1": 0}), ["+1", "-1"])
