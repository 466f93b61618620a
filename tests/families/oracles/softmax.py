import math

import numpy as np
from scipy.special import log_softmax, softmax

from tests.families.oracles import floats, python_value
from tests.families.oracles.student import Stuck, dot, numbers

PRECISION = 1e-7
SETTINGS = [
    {"draw": {"goal": "large-scores"}},
    {"ask": ["*"], "draw": {"goal": "misclassified", "features": 3, "classes": 3}},
]


def slopes(function, point):
    """Central differences, so that no derivative is written down twice."""
    steps = np.eye(point.size).reshape(-1, *point.shape) * 1e-5
    return np.reshape([(function(point + h) - function(point - h)) / 2e-5 for h in steps], point.shape)


def expected(data, conventions):
    def scored(weights):
        return weights @ floats(data["x"]) + floats(data.get("b", 0))

    def loss(scores):
        return -log_softmax(scores)[data["target"] - 1]

    def is_the_derivative(text):
        point = np.random.default_rng(0).normal(size=len(scores))
        written = python_value(text, **{f"z{k}": value for k, value in enumerate(point, 1)})
        return np.isclose(written, slopes(loss, point)[data["target"] - 1])

    scores = floats(data["scores"]) if "scores" in data else scored(floats(data["W"]))
    parts = {"scores": scores, "probabilities": softmax(scores)}
    if "target" in data:
        parts |= {"loss": loss(scores), "gradient": slopes(loss, scores - max(scores)), "formula": is_the_derivative}
    if "target" in data and "W" in data:
        parts["weight_gradient"] = slopes(lambda weights: loss(scored(weights)), floats(data["W"]))
    return parts


def work(data, conventions, student):
    believes, target = student.believes, data["target"] - 1
    if "scores" in data:
        scores = numbers(data["scores"])
    else:
        rows, x = numbers(data["W"]), numbers(data["x"])
        rows = list(zip(*rows, strict=True)) if believes("transposed") and len(rows) == len(x) else rows
        biases = [0] * len(rows) if believes("no-bias") else numbers(data["b"])
        scores = student.write("scores", [dot(row, x) + bias for row, bias in zip(rows, biases, strict=True)])

    shift = max(scores) if max(scores) > 20 else 0
    powers = scores if believes("no-exponential") else [math.exp(score - shift) for score in scores]
    shares = powers if believes("not-normalised") else [power / sum(powers) for power in powers]
    shares = [power / (1 + power) for power in powers] if believes("sigmoids") else shares
    shares = student.write("probabilities", shares)

    share = max(shares) if believes("predicted-class") else shares[target]
    base = 2 if believes("base-two") else 10 if believes("base-ten") else math.e
    if share <= 0:
        raise Stuck
    student.write("loss", math.log(share, base) * (1 if believes("log-sign") else -1))

    side, hot = -1 if believes("flipped") else 1, 0 if believes("no-target") else 1
    summed = " + ".join(f"e^z{k + 1}" for k in range(len(scores)))
    formula = f"{side}*(e^z{target + 1}/({summed}) - {hot})"
    student.write("formula", formula)
    others = 0 if believes("target-only") else side
    gradient = [side * (share - hot) if k == target else others * share for k, share in enumerate(shares)]
    gradient = student.write("gradient", gradient)
    if "x" in data:
        student.write("weight_gradient", [[slope * feature for feature in x] for slope in gradient])
