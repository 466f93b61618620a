import math
from itertools import combinations_with_replacement

import numpy as np
from sklearn.metrics import pairwise

from tests.families.oracles import floats
from tests.families.oracles.student import dot, numbers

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


def kernel_of(kernel, x, z, student):
    settings = {name: numbers(value) for name, value in kernel.items() if name != "type"}
    if kernel["type"] == "polynomial":
        c, degree = settings["c"], 1 if student.believes("no-power") else settings["degree"]
        if student.believes("constant-last"):
            return dot(x, z) ** degree + c
        return (dot(x, z) + (0 if student.believes("no-constant") else c)) ** degree
    if kernel["type"] == "rbf":
        top = math.dist(x, z) ** (1 if student.believes("unsquared-distance") else 2)
        width = settings["sigma"] ** (1 if student.believes("unsquared-sigma") else 2)
        return math.exp(-student.jot(top / width / (1 if student.believes("no-two") else 2)))
    if kernel["type"] == "sigmoid":
        kappa = 1 if student.believes("no-kappa") else settings["kappa"]
        argument = kappa * dot(x, z) + settings["delta"] * (1 if student.believes("delta-sign") else -1)
        return argument if student.believes("no-tanh") else math.tanh(argument)
    return dot(x, z)


def work(data, conventions, student):
    x = numbers(data["x"])
    found = [[kernel_of(data["kernel"], a, b, student) for b in x] for a in x]
    matrix = [row[:] for row in found]
    for i, j in combinations_with_replacement(range(len(x)), 2):
        matrix[i][j] = matrix[j][i] = student.write(f"k.{i + 1}.{j + 1}", found[i][j], found[i])
        if i < j and f"k.{j + 1}.{i + 1}" in student.sheet["parts"]:
            matrix[j][i] = student.write(f"k.{j + 1}.{i + 1}", matrix[i][j], found[j])
    student.write("gram", matrix)
