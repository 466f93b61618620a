import math
from collections import Counter
from itertools import product

import numpy as np

from tests.families.oracles import python_value
from tests.families.oracles.kernel_values import gram, kernel_of, points
from tests.families.oracles.student import as_text, dot, numbers

SETTINGS = [
    {"draw": {"difficulty": "hard", "calculator": False}},
    {"draw": {"difficulty": "easy"}},
    {"data": {"kernel": {"type": "polynomial", "degree": 3, "c": 0.5}, "dimension": 4}},
    {"data": {"kernel": {"type": "polynomial", "degree": 2, "c": 0}, "dimension": 3}},
    {"data": {"kernel": {"type": "linear"}, "dimension": 1}},
]


def expected(data, conventions):
    sample = np.random.default_rng(0).normal(size=(80, data["dimension"]))
    matrix = gram(data["kernel"], sample, sample)

    def has_the_inner_product(text):
        images = np.array([python_value(text, **{f"x{i + 1}": v for i, v in enumerate(row)}) for row in sample])
        return np.allclose(images @ images.T, matrix)

    parts = {"map": has_the_inner_product, "size": np.linalg.matrix_rank(matrix)}
    if "x" in data:
        parts["product"] = gram(data["kernel"], points(data["x"]), points(data["x"]))[0, 1]
    return parts


def work(data, conventions, student):
    kernel = {"degree": 1, "c": 0} | data["kernel"]
    c, names = numbers(kernel["c"]), [f"x{number}" for number in range(1, data["dimension"] + 1)]
    products = list(product([*names, *[""] * bool(c)], repeat=kernel["degree"]))
    terms = Counter()
    for factors in products:
        terms[tuple(sorted(filter(None, factors)))] += c ** factors.count("")
    if student.believes("no-cross-terms"):
        terms = {factors: weight for factors, weight in terms.items() if len(set(factors)) < 2}
    if student.believes("top-degree-only"):
        terms = {factors: weight for factors, weight in terms.items() if len(factors) == kernel["degree"]}
    power = 0 if student.believes("no-weights") else 1 if student.believes("no-roots") else 0.5

    def text(squares):
        roots = (f"sqrt({as_text(square)})" for square in squares)
        return as_text(["*".join([root, *factors]) for root, factors in zip(roots, terms, strict=True)])

    # Each weight is left under its root, where nobody would write a minus, or a 0 in front of a feature.
    squares = [weight ** (2 * power) for weight in terms.values()]
    squares = student.write("map", squares, text=text, as_good=lambda other: min(other) <= 0)
    student.write("size", len(products) if student.believes("repeated-terms") else len(terms))
    if "x" in data:
        a, b = (dict(zip(names, point, strict=True)) for point in numbers(data["x"]))
        monomials = [math.prod(a[name] * b[name] for name in factors) for factors in terms]
        by_map, by_kernel = dot(squares, monomials), kernel_of(data["kernel"], a.values(), b.values(), student)
        student.write("product", student.pick("route", (by_map, by_kernel)))
