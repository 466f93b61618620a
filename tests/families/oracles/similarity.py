import math

import numpy as np
from scipy.spatial import distance

from tests.families.oracles import floats
from tests.families.oracles.student import dot, mean, numbers

SETTINGS = [
    {"draw": {"difficulty": "easy"}},
    {"ask": ["*"], "draw": {"entries": "bits", "goal": "disagree", "difficulty": "hard"}},
]
PAIRS = ((1, 1), (1, 0), (0, 1), (0, 0))


def expected(data, conventions):
    a, b = floats(data["a"]), floats(data["b"])
    with np.errstate(invalid="ignore"):  # a constant vector has no correlation, and the part is then not asked
        return {
            "manhattan": distance.cityblock(a, b),
            "euclidean": distance.euclidean(a, b),
            "chebyshev": distance.chebyshev(a, b),
            "dot": a @ b,
            "cosine": 1 - distance.cosine(a, b),
            "correlation": 1 - distance.correlation(a, b),
            "jaccard": 1 - distance.jaccard(a > 0, b > 0),
            "matching": 1 - distance.hamming(a, b),
        }


def work(data, conventions, student):
    a, b = numbers(data["a"]), numbers(data["b"])

    def root(square):
        return square if student.believes("no-root") else student.jot(math.sqrt(square))

    def similarity(part, value):
        student.write(part, 1 - value if student.believes("as-distance") else value)

    if "matching" in student.sheet["parts"]:
        both, first, second, neither = counts = [list(zip(a, b, strict=True)).count(pair) for pair in PAIRS]
        similarity("matching", (both + neither * (not student.believes("ones-only"))) / sum(counts))
        zeros, again = neither * student.believes("zeros-match"), both * student.believes("counted-twice")
        similarity("jaccard", (both + zeros) / (both + first + second + zeros + again))
        similarity("cosine", both / root(both + first) / root(both + second))
        return
    gaps = [p - q if student.believes("signed") else abs(p - q) for p, q in zip(a, b, strict=True)]
    student.write("manhattan", sum(gaps))
    student.write("euclidean", root(dot(gaps, gaps)))
    student.write("chebyshev", max(gaps), gaps)
    similarity("cosine", student.write("dot", dot(a, b)) / root(dot(a, a)) / root(dot(b, b)))
    if not student.believes("not-centred"):
        a, b = ([entry - mean(each) for entry in each] for each in (a, b))
    student.write("correlation", dot(a, b) / root(dot(a, a)) / root(dot(b, b)))
