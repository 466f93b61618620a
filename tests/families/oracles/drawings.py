"""Drawings, read by Python itself and compared point by point."""

import math

import numpy as np

from tests.families.oracles import is_line, python_value
from tests.families.oracles.student import as_text, line_text


def coefficients(equation):
    left, right = equation.split("=")
    origin, across, up = (python_value(f"{left} - ({right})", x1=a, x2=b) for a, b in ((0, 0), (1, 0), (0, 1)))
    return [across - origin, up - origin, origin]


def look_alike(one, other):
    """Whether two lines could pass for each other on a plot some 15 units wide. It errs towards yes."""
    if not any(one[:2]) or not any(other[:2]):
        return False
    one, other = (np.array(line) / math.hypot(*line[:2]) for line in (one, other))
    other = other * math.copysign(1, one[:2] @ other[:2])
    return one[:2] @ other[:2] > math.cos(math.radians(15)) and abs(one[2] - other[2]) < 1


def are_lines(w, *biases):
    """A test that a drawing is exactly these lines. Its `by_eye` passes any that may look the same."""

    def test(text):
        return len(text.split(";")) == len(biases) and all(any(map(is_line(w, b), text.split(";"))) for b in biases)

    def by_eye(text):
        return all(any(look_alike(coefficients(each), [*w, b]) for each in text.split(";")) for b in biases)

    test.by_eye = by_eye
    return test


def draw_lines(part, student, w, *biases):
    """Draw parallel lines. A slip is made in the direction or in one line's place."""

    def text(value):
        return "; ".join(line_text(2)([*value[:2], b]) for b in value[2:])

    def as_good(value):
        return all(any(look_alike([*value[:2], drawn], [*w, b]) for drawn in value[2:]) for b in biases)

    if any(w):
        student.write(part, [*w, *biases], text=text, as_good=as_good)


def value_at(cases, **point):
    """What "3 if x1 <= 2; 5 otherwise" gives at a point, as it is written."""
    for case in cases.split("; "):
        value, _, condition = case.removesuffix(" otherwise").partition(" if ")
        if not condition or python_value(condition, **point):
            return value
    return None


def cases_text(conditions):
    return lambda values: "; ".join(f"{as_text(each)} {where}" for each, where in zip(values, conditions, strict=True))
