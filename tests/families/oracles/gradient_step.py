import numpy as np
from sklearn.metrics import mean_absolute_error, mean_squared_error

from tests.families.oracles import floats, python_value

SETTINGS = [
    {"ask": ["*"], "conventions": {"loss": "half-mse"}, "draw": {"steps": 3, "rows": 5}},
    {"conventions": {"loss": "sse"}, "draw": {"features": 1, "rows": 3}},
    {"conventions": {"loss": "half-sse", "mode": "stochastic"}, "draw": {"steps": 3}},
    {"conventions": {"loss": "mae"}, "draw": {"steps": 2}},
    {"draw": {"rows": 3, "steps": 2}},
    {"draw": {"difficulty": "easy", "calculator": False, "goal": "diverge"}},
]


def expected(data, conventions):
    """Gradients are central differences of scikit-learn's losses, so no derivative is written down twice."""
    x, y, name = floats(data["x"]), floats(data["y"]), conventions["loss"]
    x = np.column_stack([np.ones(len(x)), x])

    def loss(theta, rows):
        mean = (mean_absolute_error if name == "mae" else mean_squared_error)(y[rows], x[rows] @ theta)
        return mean * (len(rows) if "sse" in name else 1) / (2 if "half" in name else 1)

    def gradient(theta, step):
        rows = [step % len(x)] if conventions["mode"] == "stochastic" else everything
        width = 1e-5 if name == "mae" else 0.5  # any width is exact for a quadratic
        return np.array([loss(theta + h, rows) - loss(theta - h, rows) for h in np.eye(len(theta)) * width]) / 2 / width

    def is_the_derivative(text):
        points = np.random.default_rng(0).uniform(-3, 3, (3, x.shape[1]))
        written = [python_value(text, **{f"theta{i}": value for i, value in enumerate(point)}) for point in points]
        return np.allclose(written, [gradient(point, 0)[1] for point in points])

    everything, theta = list(range(len(x))), floats(data["theta"])
    parts = {"loss.0": loss(theta, everything), "formula": is_the_derivative}
    for step in range(data["steps"]):
        slope = gradient(theta, step)
        theta = theta - floats(data["rate"]) * slope
        parts |= {
            f"gradient.{step + 1}": slope,
            f"theta.{step + 1}": theta,
            f"loss.{step + 1}": loss(theta, everything),
        }
    return parts
