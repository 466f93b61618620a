import math

import numpy as np
from sklearn.decomposition import PCA

from tests.families.oracles import floats
from tests.families.oracles.drawings import are_lines, draw_lines
from tests.families.oracles.student import Stuck, dot, mean, numbers

SETTINGS = [
    {"conventions": {"variance": "mle", "components": "any-length"}, "draw": {"difficulty": "hard"}},
    {"ask": ["*"], "data": {"x": [[1, 2, 0], [3, 1, 4], [0, 5, 2], [6, 2, 3], [2, 2, 7]], "keep": 0.8}},
]


def expected(data, conventions):
    if "singular_values" in data:
        squares = floats(data["singular_values"]) ** 2
        return explained(squares / squares.sum(), data)
    x = floats(data["x"])
    model, lost = PCA().fit(x), int(conventions["variance"] == "sample")
    # The key has the sign that makes a component's first entry positive.
    components = [each * np.sign(each[abs(each) > 1e-9][0]) for each in model.components_]
    parts = {
        "mean": model.mean_,
        "covariance": np.atleast_2d(np.cov(x.T, ddof=lost)),
        "eigenvalues": model.explained_variance_ * (len(x) - 1) / (len(x) - lost),
    }
    parts |= {f"component.{k}": either_sign(each) for k, each in enumerate(components, 1)}
    parts |= {f"score.{row}": either_sign(each) for row, each in enumerate((x - model.mean_) @ components[0], 1)}
    if x.shape[1] == 2:
        parts |= {f"draw.axis.{k}": are_lines(w, -w @ model.mean_) for k, w in zip((2, 1), components, strict=True)}
    return parts | explained(model.explained_variance_ratio_, data)


def explained(ratios, data):
    shares = np.cumsum(ratios)
    keep = 1 + np.argmax(shares >= floats(data.get("keep", 1)) - 1e-12)
    return {f"share.{k}": share for k, share in enumerate(shares, 1)} | {"keep": keep}


def either_sign(wanted):
    def test(got):
        return np.allclose(got, wanted, rtol=1e-8, atol=1e-8)

    test.by_eye = lambda got: any(np.allclose(got, side * wanted, rtol=0.002, atol=0.006) for side in (1, -1))
    return test


def write_shares(variances, spreads, misconception, data, student):
    terms = spreads if student.believes(misconception) else variances
    alone, lost, shares = student.believes("one-component"), student.believes("left-over"), []
    for k in range(1, len(terms) + 1):
        share = (terms[k - 1] if alone else sum(terms[:k])) / sum(terms)
        shares.append(student.write(f"share.{k}", 1 - share if lost and k < len(terms) else share))
    if "keep" in data:
        student.write("keep", 1 + sum(share < numbers(data["keep"]) for share in shares))


def work(data, conventions, student):
    if "singular_values" in data:
        values = numbers(data["singular_values"])
        write_shares([each**2 for each in values], values, "not-squared", data, student)
        return
    x = numbers(data["x"])
    middle = student.write("mean", [mean(column) for column in zip(*x, strict=True)])
    origin = [0, 0] if student.believes("not-centred") else middle
    centred = [[a - b for a, b in zip(point, origin, strict=True)] for point in x]
    divisor = len(x) - ((conventions["variance"] == "sample") != student.believes("other-divisor"))
    divisor = 1 if student.believes("not-divided") else divisor
    columns = list(zip(*centred, strict=True))
    (a, b), (c, d) = student.write("covariance", [[dot(one, other) / divisor for other in columns] for one in columns])
    if (square := (a - d) ** 2 + 4 * b * c) < 0:
        raise Stuck
    values = [a, d] if student.believes("diagonal") else [(a + d + side * math.sqrt(square)) / 2 for side in (1, -1)]
    values = student.write("eigenvalues", sorted(values, reverse=not student.believes("smallest-first")))
    along = student.pick("row", ([b, values[0] - a], [values[0] - d, c]))
    length = student.pick("sign", (1, -1)) * math.hypot(*along)
    unit = [each / length for each in along]
    unit = student.write("component.1", unit, as_good=lambda other: abs(dot(other, unit) + 1) < 1e-3)
    write_shares(values, [math.sqrt(abs(each)) for each in values], "roots", data, student)
    for row, point in enumerate(x if student.believes("raw-point") else centred, 1):
        student.write(f"score.{row}", dot(point, unit))
    draw_lines("draw.axis.1", student, [unit[1], -unit[0]], unit[0] * middle[1] - unit[1] * middle[0])
