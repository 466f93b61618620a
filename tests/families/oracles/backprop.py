import math

import numpy as np

from tests.families.oracles import floats, python_value
from tests.families.oracles.student import combination, dot, numbers

SETTINGS = [
    {"ask": ["*"], "conventions": {"loss": "cross-entropy"}},
    {"conventions": {"loss": "cross-entropy"}, "draw": {"activation": "relu", "outputs": 2}},
    {"conventions": {"loss": "sse", "update_biases": False}, "draw": {"difficulty": "hard"}},
]
ACTIVATIONS = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "relu": lambda z: z * (z.real > 0),
    "tanh": np.tanh,
    "linear": lambda z: z,
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(),
}


def derivative(function, at):
    """By a complex step in each entry, which is exact to rounding. So no chain rule is written down twice."""
    steps = np.eye(at.size).reshape(-1, *at.shape) * 1e-30j
    return np.reshape([function(at + step).imag / 1e-30 for step in steps], at.shape)


def expected(data, conventions):
    layers = [(floats(each["W"]), floats(each.get("b", 0)), ACTIVATIONS[each["activation"]]) for each in data["layers"]]

    def loss_from(index, z, y):
        a = layers[index][2](z)
        for weights, bias, activation in layers[index + 1 :]:
            a = activation(weights @ a + bias)
        if conventions["loss"] != "cross-entropy":
            return ((a - y) ** 2).sum() / (2 if conventions["loss"] == "half-sse" else 1)
        return -(
            y * np.log(a) + (0 if data["layers"][-1]["activation"] == "softmax" else (1 - y) * np.log(1 - a))
        ).sum()

    def is_the_derivative(text):
        z = np.array([0.3])
        slope = derivative(lambda z: loss_from(len(layers) - 1, z, 0.8), z)
        return np.allclose(python_value(text, a=layers[-1][2](z), y=0.8), slope)

    def backward(index, weights, bias, inputs):
        y, rate, number = floats(data["target"]), floats(data.get("rate", 0)), index + 1
        delta = derivative(lambda z: loss_from(index, z, y), weights @ inputs + bias)
        gradient = derivative(lambda w: loss_from(index, w @ inputs + bias, y), weights)
        updates = {f"W.{number}": weights - rate * gradient, f"b.{number}": bias - rate * delta}
        loss = loss_from(index, weights @ inputs + bias, y)
        return {"loss": loss, f"delta.{number}": delta, f"gradient.{number}": gradient, **updates}

    parts, a = {"formula": is_the_derivative}, floats(data["x"])
    for index, (weights, bias, activation) in enumerate(layers):
        parts |= backward(index, weights, bias, a) if "target" in data else {}
        parts[f"z.{index + 1}"] = z = weights @ a + bias
        parts[f"a.{index + 1}"] = a = activation(z)
    return parts


def work(data, conventions, student):
    """For squared error, and any activation but softmax."""
    layers, y, rate = data["layers"], numbers(data["target"]), numbers(data["rate"])
    sums, outputs = [numbers(data["x"])], [numbers(data["x"])]

    def flipped(matrix):
        is_square = len(matrix) == len(matrix[0])
        return list(map(list, zip(*matrix, strict=True))) if student.believes("transposed") and is_square else matrix

    for number, layer in enumerate(layers, 1):
        inputs = sums[-1] if student.believes("no-activation") else outputs[-1]
        rows = zip(flipped(numbers(layer["W"])), numbers(layer["b"]), strict=True)
        sums.append(
            student.write(f"z.{number}", [dot(row, inputs) + b * (not student.believes("no-bias")) for row, b in rows])
        )
        outputs.append(student.write(f"a.{number}", ACTIVATIONS[layer["activation"]](np.array(sums[-1])).tolist()))

    halved = student.believes("halved") if conventions["loss"] == "sse" else not student.believes("not-halved")
    errors = [a - target for a, target in zip(outputs[-1], y, strict=True)]
    student.write("loss", math.fsum(each**2 for each in errors) / (1 + halved))
    pull = [each * (2 - halved) * (-1 if student.believes("flipped-error") else 1) for each in errors]
    step = (1 if student.believes("no-rate") else rate) * (1 if student.believes("ascent") else -1)
    for number, layer in reversed(list(enumerate(layers, 1))):
        slopes = [
            {"sigmoid": a * (1 - a), "tanh": 1 - a * a, "relu": z > 0, "linear": 1}[layer["activation"]]
            for z, a in zip(sums[number], outputs[number], strict=True)
        ]
        slopes = [1] * len(slopes) if student.believes("no-slope") else student.jot(list(map(float, slopes)))
        delta = student.write(f"delta.{number}", [p * s for p, s in zip(pull, slopes, strict=True)])
        gradient = student.write(f"gradient.{number}", flipped([[d * a for a in outputs[number - 1]] for d in delta]))
        old = numbers(layer["W"])
        new = student.write(f"W.{number}", [combination([1, step], pair) for pair in zip(old, gradient, strict=True)])
        student.write(f"b.{number}", combination([1, step], [numbers(layer["b"]), delta]))
        pull = student.jot(combination(delta, new if student.believes("updated-weights") else old))
