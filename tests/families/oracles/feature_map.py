import numpy as np

from tests.families.oracles import python_value
from tests.families.oracles.kernel_values import gram, points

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
