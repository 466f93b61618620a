import math

import numpy as np
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from tests.families.oracles import floats
from tests.families.oracles.student import dot, numbers

SETTINGS = [{"ask": ["*"], "draw": {"difficulty": "easy", "goal": "nearest-loses"}}, {"draw": {"components": 3}}]


def expected(data, conventions):
    x, parts = floats(data["x"]).ravel(), {}
    weights, means, variances = (floats(data[name]) for name in ("weights", "means", "variances"))
    for step in range(1, data["steps"] + 1):
        logs = np.log(weights) + norm.logpdf(x[:, None], means, np.sqrt(variances))
        shares = softmax(logs, axis=1)
        parts.setdefault("log_likelihood", logsumexp(logs, axis=1).sum())
        parts |= {f"responsibility.{f'{step}.' * (step > 1)}{i}": row for i, row in enumerate(shares, 1)}
        weights = shares.mean(axis=0)
        means = np.array([np.average(x, weights=column) for column in shares.T])
        variances = np.array([np.average((x - m) ** 2, weights=c) for m, c in zip(means, shares.T, strict=True)])
        parts |= {f"weights.{step}": weights, f"means.{step}": means, f"variances.{step}": variances}
    return parts


def work(data, conventions, student):
    x = [row[0] for row in numbers(data["x"])]
    start = list(zip(*(numbers(data[name]) for name in ("weights", "means", "variances")), strict=True))

    def weighted(point, weight, mean, variance):
        variance = variance**2 if student.believes("variance-as-deviation") else variance
        scale = 1 if student.believes("no-scale") else math.sqrt(2 * math.pi * variance)
        return (
            (1 if student.believes("no-weights") else weight) * math.exp(-((point - mean) ** 2) / variance / 2) / scale
        )

    rows, likelihood = [], 0
    for i, point in enumerate(x, 1):
        joint = student.jot([weighted(point, *component) for component in start])
        divisor = 1 if student.believes("not-normalised") else sum(joint)
        shares = [each / divisor for each in joint]
        rows.append(student.write(f"responsibility.{i}", shares, [shares[::-1]]))
        likelihood += math.log(sum(joint))
    student.write("log_likelihood", likelihood)

    if student.believes("hard-assignment"):
        rows = [[float(each == max(row)) for each in row] for row in rows]
    columns = list(zip(*rows, strict=True))
    sizes = list(map(sum, columns))
    student.write("weights.1", sizes if student.believes("sizes-for-weights") else [each / len(x) for each in sizes])
    sizes = [len(x)] * len(sizes) if student.believes("divided-by-all") else sizes
    means = student.write("means.1", [dot(column, x) / size for column, size in zip(columns, sizes, strict=True)])
    means = numbers(data["means"]) if student.believes("old-means") else means
    spreads = [
        dot(column, [(point - mean) ** 2 for point in x]) / size
        for column, mean, size in zip(columns, means, sizes, strict=True)
    ]
    student.write("variances.1", list(map(math.sqrt, spreads)) if student.believes("deviations") else spreads)
