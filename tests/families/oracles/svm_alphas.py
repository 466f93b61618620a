import numpy as np
from sklearn.svm import SVC

from tests.families.oracles import floats, is_line, python_value
from tests.families.oracles.kernel_values import gram, points

SETTINGS = [
    {"conventions": {"margin": "half"}, "draw": {"points": 6}},
    {"ask": ["*"], "draw": {"feature_map": True, "points": 7}},
    {"draw": {"difficulty": "easy", "calculator": False, "soft_margin": True}},
    {"ask": ["*"], "draw": {"calculator": False, "kernel": True}},
    {"draw": {"difficulty": "hard", "calculator": False}},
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
    return {
        **{f"mapped.{row + 1}": point for row, point in enumerate(x)},
        **{f"k.{row + 1}.query": value for row, value in enumerate(towards[0])},
        "mapped.query": query,
        "support": list(np.flatnonzero(np.abs(weights) > 1e-5) + 1),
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
