import math

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from tests.families.oracles import floats
from tests.families.oracles.student import mean, numbers

SETTINGS = [
    {"conventions": {"distance": "manhattan"}, "draw": {"difficulty": "hard"}},
    {"draw": {"difficulty": "easy", "features": 2}},
    {"draw": {"method": "kernel", "difficulty": "hard"}},
]


def expected(data, conventions):
    """The key takes the first of any tied neighbours, as a stable sort does."""
    x, parts = floats(data["x"]), {}
    if "sigma" in data:
        kernels = [multivariate_normal(point, floats(data["sigma"]) ** 2) for point in x]
        scores = densities = np.array([np.mean(np.delete(each.pdf(x), at)) for at, each in enumerate(kernels)])
    else:
        gaps = cdist(x, x, {"manhattan": "cityblock"}.get(conventions["distance"], "euclidean"))
        np.fill_diagonal(gaps, np.inf)
        near = gaps.round(9).argsort(axis=1, kind="stable")[:, : data["k"]]
        densities = 1 / np.take_along_axis(gaps, near, axis=1).mean(axis=1)
        scores = densities / densities[near].mean(axis=1)
        parts = {f"relative.{at}": each for at, each in enumerate(scores, 1)}
    parts["outlier"] = lambda got: np.isclose(scores[int(got) - 1], scores.min(), rtol=1e-9, atol=0)
    return parts | {f"density.{at}": each for at, each in enumerate(densities, 1)}


def by_kernel(x, sigma, student):
    variance = sigma if student.believes("as-variance") else sigma**2
    height = 1 if student.believes("no-constant") else student.jot((2 * math.pi * variance) ** (-len(x[0]) / 2))
    for at, point in enumerate(x):
        used = [each for row, each in enumerate(x) if row != at or student.believes("itself")]
        terms = [student.jot(math.exp(-(math.dist(point, each) ** 2) / (2 * variance))) for each in used]
        yield student.write(f"density.{at + 1}", height * sum(terms) / len(x if student.believes("by-all") else used))


def by_neighbours(x, k, student):
    ranked = [sorted(range(len(x)), key=lambda row: math.dist(point, x[row])) for point in x]
    densities, scores = [], []
    for at, order in enumerate(ranked):
        lengths = [student.jot(math.dist(x[at], x[row])) for row in order]
        used = lengths[:k] if student.believes("itself") else lengths[1 : k + 1]
        spread = sum(used) if student.believes("summed") else mean(used)
        density = spread if student.believes("not-inverted") else 1 / spread
        densities.append(student.write(f"density.{at + 1}", density, [1 / mean([*lengths[1:k], lengths[k + 1]])]))
    for at, order in enumerate(ranked):
        around = student.jot(
            mean([densities[row] for row in order[1 : None if student.believes("all-others") else k + 1]])
        )
        score = around / densities[at] if student.believes("upside-down") else densities[at] / around
        scores.append(student.write(f"relative.{at + 1}", score))
    return densities if student.believes("not-relative") else scores


def work(data, conventions, student):
    x = numbers(data["x"])
    scores = by_neighbours(x, data["k"], student) if "k" in data else by_kernel(x, numbers(data["sigma"]), student)
    scores = {str(at): each for at, each in enumerate(scores, 1)}
    best = [point for point, score in scores.items() if score == min(scores.values())]
    chosen = student.best("outlier", scores, max if student.believes("highest") else min)
    student.write("outlier", chosen, list(scores), as_good=best.__contains__)
