import numpy as np
from sklearn.metrics import pairwise

from tests.families.oracles import floats

SETTINGS = [
    {"ask": ["*"], "draw": {"difficulty": "hard"}},
    {"draw": {"kernel": "rbf", "calculator": False}},
    {"draw": {"kernel": "sigmoid", "calculator": False}},
    {"ask": ["*"], "data": {"x": [1, -2, 0.5], "kernel": {"type": "linear"}}},
]


def points(x):
    return floats(x).reshape(len(x), -1)


def gram(kernel, x, z):
    settings = {name: floats(value) for name, value in kernel.items() if name != "type"}
    if kernel["type"] == "polynomial":
        return pairwise.polynomial_kernel(x, z, degree=settings["degree"], gamma=1, coef0=settings["c"])
    if kernel["type"] == "rbf":
        return pairwise.rbf_kernel(x, z, gamma=1 / (2 * settings["sigma"] ** 2))
    if kernel["type"] == "sigmoid":
        return pairwise.sigmoid_kernel(x, z, gamma=settings["kappa"], coef0=-settings["delta"])
    return pairwise.linear_kernel(x, z)


def expected(data, conventions):
    matrix = gram(data["kernel"], points(data["x"]), points(data["x"]))
    return {"gram": matrix, **{f"k.{i + 1}.{j + 1}": value for (i, j), value in np.ndenumerate(matrix)}}
