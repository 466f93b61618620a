import numpy as np
from sklearn.linear_model import Perceptron

from tests.families.oracles import floats

SETTINGS = [
    {"draw": {"difficulty": "hard", "calculator": False}},
    {"ask": ["*"], "draw": {"start": "zero"}},
    {"conventions": {"bias": False}, "draw": {"mistakes": 3, "points": 4}},
    {"conventions": {"zero_score": "positive"}, "draw": {"start": "zero", "features": 3}},
    {"conventions": {"zero_score": "negative"}, "draw": {"start": "zero", "mistakes": 8, "points": 6}},
    {"ask": ["*"], "data": {"x": [[1, 0], [0, 1], [1, 1], [0, 0]], "y": [1, 1, -1, -1], "passes": 3, "rate": 0.5}},
]


def expected(data, conventions):
    x, y, rate = floats(data["x"]), floats(data["y"]), floats(data["rate"])
    w0, b0 = floats(data.get("w0", [0] * x.shape[1])), floats(data["b0"])
    w, b, mistakes, parts = w0, b0, 0, {}
    passes = data.get("passes", 50)
    for visit in range(passes * len(x)):
        point, label = x[visit % len(x)], y[visit % len(x)]
        at_zero = {"mistake": 0, "positive": 1, "negative": -1}[conventions["zero_score"]]
        if (np.sign(w @ point + b) or at_zero) != label:
            w, b, mistakes = w + rate * label * point, b + rate * label * conventions["bias"], mistakes + 1
        parts |= {f"w.{visit + 1}": w, f"b.{visit + 1}": b}
    if conventions["zero_score"] == "mistake":
        model = Perceptron(eta0=rate, fit_intercept=conventions["bias"], max_iter=passes, tol=None, shuffle=False)
        model.fit(x, y, coef_init=w0.copy(), intercept_init=[b0] if conventions["bias"] else None)
        w, b = model.coef_[0], model.intercept_[0]
    return parts | {"w": w, "b": b, "mistakes": mistakes}
