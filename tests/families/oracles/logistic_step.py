import math

import numpy as np
from scipy.special import expit
from scipy.stats import bernoulli

from tests.families.oracles import floats, python_value
from tests.families.oracles.softmax import slopes
from tests.families.oracles.student import Stuck, as_text, combination, dot, linear_text, numbers

PRECISION = 1e-7
SETTINGS = [
    {"conventions": {"loss": "sum"}, "draw": {"goal": "penalty", "difficulty": "easy"}},
    {"conventions": {"intercept": False, "mode": "stochastic"}, "draw": {"steps": 2, "goal": "zero-start"}},
]


def expected(data, conventions):
    x, y, free = floats(data["x"]), floats(data["y"]), int(conventions["intercept"])
    x, everything = np.column_stack([np.ones((len(x), free)), x]), list(range(len(x)))

    def loss(theta, rows):
        # By symmetry, a label's probability is that of a 1 at the signed score, which loses no digits.
        each = -bernoulli.logpmf(1, expit((2 * y[rows] - 1) * (x[rows] @ theta)))
        fit = each.mean() if conventions["loss"] == "mean" else each.sum()
        return fit + floats(data.get("strength", 0)) / 2 * np.sum(theta[free:] ** 2)

    def gradient(theta, step):
        rows = [step % len(x)] if conventions["mode"] == "stochastic" else everything
        return slopes(lambda point: loss(point, rows), theta)

    def is_the_derivative(text):
        point = np.random.default_rng(0).uniform(-0.5, 0.5, x.shape[1])
        written = python_value(text, **{f"theta{j}": value for j, value in enumerate(point, 1 - free)})
        return np.isclose(written, gradient(point, 0)[free])

    theta, parts = floats(data["theta"]), {"formula": is_the_derivative}
    for step in range(data["steps"] + 1):
        parts |= {f"loss.{step}": loss(theta, everything), f"probabilities.{step}": expit(x @ theta)}
        slope = gradient(theta, step)
        theta = theta - floats(data["rate"]) * slope
        parts |= {f"gradient.{step + 1}": slope, f"theta.{step + 1}": theta}
    return parts


def work(data, conventions, student):
    believes, ones = student.believes, [1] * conventions["intercept"]
    rows, y, theta = [[*ones, *point] for point in numbers(data["x"])], numbers(data["y"]), numbers(data["theta"])
    averaged = (conventions["loss"] == "mean") != believes(
        "not-averaged" if conventions["loss"] == "mean" else "averaged"
    )
    strength = 0 if believes("no-penalty") else numbers(data.get("strength", 0))
    free, side = 0 if believes("penalised-intercept") else len(ones), -1 if believes("flipped-error") else 1
    from_scores, keeps_slope = believes("no-sigmoid"), believes("extra-slope")

    def measure(step):
        scores = [student.jot(dot(theta, row)) for row in rows]
        towards = 1 if believes("other-class") else -1
        shares = student.write(f"probabilities.{step}", [1 / (1 + math.exp(towards * score)) for score in scores])
        own = [p if label or believes("label-ignored") else 1 - p for p, label in zip(shares, y, strict=True)]
        if min(own) <= 0:
            raise Stuck
        fit = sum(math.log(p, 10 if believes("base-ten") else math.e) for p in own) / (len(own) if averaged else 1)
        penalty = strength / 2 * dot(theta[free:], theta[free:])
        student.write(f"loss.{step}", (fit if believes("log-sign") else -fit) + penalty)
        return scores, shares

    def used(step):
        return [step % len(rows)] if conventions["mode"] == "stochastic" else range(len(rows))

    def term(row):
        score = linear_text([f"theta_{j}" for j in range(1 - len(ones), len(rows[0]) + 1 - len(ones))])([*rows[row], 0])
        p = f"σ({score})"
        error = f"({score if from_scores else p} - {as_text(y[row])})" + f"*{p}*(1 - {p})" * keeps_slope
        return f"({as_text(side * rows[row][len(ones)])})*{error}"

    scores, shares = measure(0)
    count = len(used(0)) if averaged else 1
    student.write("formula", f"({' + '.join(map(term, used(0)))})/{count} + {as_text(strength)}*theta_1")
    for step in range(data["steps"]):
        errors = [((scores if from_scores else shares)[i] - y[i]) * side / count for i in used(step)]
        if keeps_slope:
            errors = [error * shares[i] * (1 - shares[i]) for error, i in zip(errors, used(step), strict=True)]
        pulled = combination([*errors, strength], [*(rows[i] for i in used(step)), [0] * free + theta[free:]])
        gradient = student.write(f"gradient.{step + 1}", pulled)
        rate = (1 if believes("no-rate") else numbers(data["rate"])) * (1 if believes("ascent") else -1)
        theta = student.write(f"theta.{step + 1}", combination([1, rate], [theta, gradient]))
        scores, shares = measure(step + 1)
