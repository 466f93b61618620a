import numpy as np
from sklearn.svm import SVC

from tests.families.oracles import floats, is_line
from tests.families.oracles.kernel_values import points

SETTINGS = [
    {"conventions": {"margin": "half"}, "draw": {"difficulty": "easy", "calculator": False}},
    {"draw": {"difficulty": "hard"}},
    {"data": {"x": [[0, 0], [0, 1], [2, 0], [2, 1], [5, 5]], "y": [-1, -1, 1, 1, 1]}},
    {"data": {"x": [[1, 0, 2], [0, 3, 1], [2, 2, 2], [-1, 0, 0], [0, -2, 1]], "y": [1, 1, 1, -1, -1]}},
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
    return {"support": is_support, "w": w, "b": b, "alpha": is_optimal, "boundary": is_line(w, b), "margin": margin}
