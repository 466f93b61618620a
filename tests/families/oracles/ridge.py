import math

import numpy as np
from sklearn.linear_model import Lasso, Ridge

from tests.families.oracles import floats, python_value
from tests.families.oracles.softmax import slopes
from tests.families.oracles.student import as_text, dot, eliminate, linear_text, mean, numbers

PRECISION = 1e-7
SETTINGS = [
    {"draw": {"goal": "collinear"}},
    {"conventions": {"intercept": False}, "draw": {"difficulty": "hard"}},
    {"conventions": {"penalty": "l1"}, "draw": {"calculator": False}},
]


def expected(data, conventions):
    x, y, strength = floats(data["x"]), floats(data["y"]), floats(data["strength"])
    is_lasso, free = conventions["penalty"] == "l1", int(conventions["intercept"])
    design = np.column_stack([np.ones((len(x), free)), x])

    def fitted(size):
        if is_lasso and size:  # scikit-learn's lasso halves and averages the squared error
            model = Lasso(size / 2 / len(x), fit_intercept=bool(free), tol=1e-14, max_iter=100_000).fit(x, y)
        else:
            model = Ridge(size, fit_intercept=bool(free)).fit(x, y)
        return np.array([*[model.intercept_] * free, *model.coef_])

    def objective(theta, size):
        return np.sum((design @ theta - y) ** 2) + size * np.sum(abs(theta[free:]) ** (1 if is_lasso else 2))

    def written(text, size, **others):
        return python_value(text.replace("lambda", "size"), size=size, **others)

    def is_the_derivative(text):
        point = np.random.default_rng(0).normal(size=design.shape[1])
        value = written(text, 1.7, **{f"theta{j}": each for j, each in enumerate(point, 1 - free)})
        return np.isclose(value, slopes(lambda theta: objective(theta, 1.7), point)[free])

    def is_where_all_vanish(size):
        return not fitted(size * 1.001)[free:].any() and (not size or fitted(size * 0.999)[free:].any())

    centred, targets = x - free * x.mean(axis=0), y - free * y.mean()
    return {
        "formula": is_the_derivative,
        "xtx": np.squeeze(centred.T @ centred),
        "xty": np.squeeze(centred.T @ targets),
        "estimator": lambda text: all(np.isclose(written(text, size), fitted(size)[free]) for size in (0.1, 0.7)),
        "theta": fitted(strength),
        "objective": objective(fitted(strength), strength),
        "zero_strength": is_where_all_vanish,
    }


def work(data, conventions, student):
    believes, free = student.believes, int(conventions["intercept"])
    x, y, strength = numbers(data["x"]), numbers(data["y"]), numbers(data["strength"])
    rows, columns, is_lasso = (
        [[1] * free + point for point in x],
        list(zip(*x, strict=True)),
        conventions["penalty"] == "l1",
    )
    count, kept = len(x) if believes("averaged") else 1, 0 if believes("no-penalty") else 1
    factor = kept * ((2 if is_lasso else 0.5) if believes("factor-two") else 1)
    uses_sizes = is_lasso != believes("other-penalty")

    sums = [2 * dot(columns[0], column) / count for column in (*zip(*rows, strict=True), [-each for each in y])]
    penalty = f"{factor}*λ*sign(θ1)" if uses_sizes else f"{2 * factor}*λ*θ1"
    names = [f"θ{j}" for j in range(1 - free, len(columns) + 1)]
    student.write("formula", f"{linear_text(names)(sums)} + {penalty}")

    means = [mean(column) * free for column in (*columns, y)]
    shifts = [0] * len(means) if believes("not-centred") else means
    *centred, targets = [[each - shift for each in column] for column, shift in zip((*columns, y), shifts, strict=True)]
    xtx, xty = [[dot(a, b) for b in centred] for a in centred], [dot(column, targets) for column in centred]
    if len(columns) == 1:
        xtx, xty = [[student.write("xtx", xtx[0][0])]], [student.write("xty", xty[0])]
    else:
        xtx, xty = student.write("xtx", xtx), student.write("xty", xty)

    scale, (a, *_), c = factor * count, xtx[0], as_text(xty[0])
    if is_lasso:
        estimator = f"({c} - ({math.copysign(scale, xty[0])})*λ/2)/({a})"
        sizes = [abs(each) - scale * strength / 2 for each in xty]
        sizes = sizes if believes("past-zero") else [max(size, 0) for size in sizes]
        weights = [size * math.copysign(1, xty[j]) / xtx[j][j] for j, size in enumerate(sizes)]
    else:
        estimator = f"{c}/({a} + {scale}*λ)"
        if len(columns) == 2:
            (_, b), (below, d) = xtx
            estimator = (
                f"({c}*({d} + {scale}*λ) - ({b * xty[1]}))/(({a} + {scale}*λ)*({d} + {scale}*λ) - ({b * below}))"
            )
        weights = eliminate(
            [[each + scale * strength * (i == j) for j, each in enumerate(row)] for i, row in enumerate(xtx)], xty
        )
    student.write("estimator", estimator)
    intercept = means[-1] - (0 if believes("mean-intercept") else dot(weights, means[:-1]))
    theta, penalises_all = [intercept] * free + weights, believes("penalised-intercept")
    if penalises_all and not is_lasso:
        whole = list(zip(*rows, strict=True))
        matrix = [[dot(a, b) + strength * (i == j) for j, b in enumerate(whole)] for i, a in enumerate(whole)]
        theta = eliminate(matrix, [dot(column, y) for column in whole])
    theta = student.write("theta", theta)

    squares = sum((dot(theta, row) - target) ** 2 for row, target in zip(rows, y, strict=True)) / count
    sizes = [abs(each) if uses_sizes else each**2 for each in theta[0 if penalises_all else free :]]
    student.write("objective", squares + kept * strength * sum(sizes))
    student.write("zero_strength", max(map(abs, xty)) * (1 if believes("factor-two") else 2) / count)
