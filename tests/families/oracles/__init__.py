"""Independent answers for each family, from numpy, scipy and scikit-learn. They import nothing of the product."""

from fractions import Fraction
from functools import lru_cache

import numpy as np


def floats(value):
    """A problem file's numbers, which may be written as "22/3"."""
    return np.array([floats(each) for each in value]) if isinstance(value, list) else float(Fraction(str(value)))


@lru_cache
def _compiled(text):
    return compile(text.replace("^", "**").strip(), "formula", "eval")


def python_value(text, **variables):
    """The value of a formula in a key or a problem file, by Python's own arithmetic."""
    functions = {"sign": np.sign, "sqrt": np.sqrt, "abs": abs, "exp": np.exp, "log2": np.log2, "ln": np.log}
    return eval(_compiled(text), {"__builtins__": {}, **functions}, variables)


def is_line(w, b):
    """A test that an equation in x1, x2, ... is w·x + b = 0, at any scale."""

    def test(text):
        left, right = text.split("=")

        def side(point):
            return python_value(f"{left} - ({right})", **{f"x{i + 1}": value for i, value in enumerate(point)})

        constant = side(np.zeros(len(w)))
        written = np.array([*(side(unit) - constant for unit in np.eye(len(w))), constant])
        wanted = np.array([*w, b])
        cosine = written @ wanted / np.linalg.norm(written) / np.linalg.norm(wanted)
        return abs(abs(cosine) - 1) < 1e-6

    return test
