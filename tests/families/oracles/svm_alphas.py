import numpy as np
from sklearn.svm import SVC

from tests.families.oracles import floats, is_line, python_value

SETTINGS = [
    {"conventions": {"margin": "half"}, "draw": {"points": 6}},
    {"ask": ["*"], "draw": {"feature_map": True, "points": 7}},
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
    x = np.array([image(point, data.get("feature_map")) for point in floats(data["x"])])
    query = image(floats(data["query"]), data.get("feature_map"))
    model = SVC(kernel="linear", C=1e6, tol=1e-10).fit(x, floats(data["y"]))
    w, b = model.coef_[0], model.intercept_[0]
    alphas = np.abs(model.dual_coef_[0])
    return {
        **{f"mapped.{row + 1}": point for row, point in enumerate(x)},
        "mapped.query": query,
        "support": sorted(model.support_[alphas > 1e-5] + 1),
        "w": w,
        "b": b,
        "boundary": is_line(w, b),
        "margin": (2 if conventions["margin"] == "full" else 1) / np.linalg.norm(w),
        "dual": alphas.sum() - w @ w / 2,
        "score": model.decision_function([query])[0],
        "predict": f"{model.predict([query])[0]:+.0f}",
    }
