import numpy as np
from sklearn.metrics import mean_absolute_error, mean_squared_error

from tests.families.oracles import floats, python_value
from tests.families.oracles.student import as_text, combination, dot, linear_text, mean, numbers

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


def work(data, conventions, student):
    rows, y = [[1, *point] for point in numbers(data["x"])], numbers(data["y"])
    theta, name = numbers(data["theta"]), conventions["loss"]
    halved = ("half" in name and not student.believes("extra-factor-two")) or student.believes("halved")
    averaged = ("sse" not in name) != student.believes("averaged" if "sse" in name else "not-averaged")
    factor = 1 if name == "mae" or halved or student.believes("no-factor-two") else 2
    factor *= -1 if student.believes("flipped-error") else 1

    def errors(theta):
        return [student.jot(dot(theta, row) - target) for row, target in zip(rows, y, strict=True)]

    def write_loss(step, theta):
        sizes = [abs(error) if name == "mae" else error**2 / (1 + halved) for error in errors(theta)]
        student.write(f"loss.{step}", mean(sizes) if averaged else sum(sizes))

    def pulled(step, pulls, vectors):
        used = [step % len(rows)] if conventions["mode"] == "stochastic" else range(len(rows))
        scale = factor / len(used) if averaged else factor
        return combination([scale * pulls[row] for row in used], [vectors[row] for row in used])

    write_loss(0, theta)
    names, formula = [f"theta{index}" for index in range(len(theta))], None
    if name != "mae":
        slope = pulled(0, [row[1] for row in rows], [[*row, -target] for row, target in zip(rows, y, strict=True)])
        formula = student.write("formula", slope, text=linear_text(names))
    else:
        scale = factor / len(rows) if averaged and conventions["mode"] == "batch" else factor
        used = list(zip(rows, y, strict=True))[: 1 if conventions["mode"] == "stochastic" else None]
        terms = [f"({as_text(row[1])})*sign({linear_text(names)([*row, -target])})" for row, target in used]
        student.write("formula", f"{as_text(scale)}*({' + '.join(terms)})")
    for step in range(data["steps"]):
        pulls = [(error > 0) - (error < 0) if name == "mae" else error for error in errors(theta)]
        gradient = pulled(step, pulls, rows)
        if formula and (not step or conventions["mode"] == "batch") and student.pick("uses the formula", (True, False)):
            gradient[1] = dot(formula, [*theta, 1])
        gradient = student.write(f"gradient.{step + 1}", gradient)
        rate = (1 if student.believes("no-rate") else numbers(data["rate"])) * (1 if student.believes("ascent") else -1)
        theta = student.write(f"theta.{step + 1}", combination([1, rate], [theta, gradient]))
        write_loss(step + 1, theta)
