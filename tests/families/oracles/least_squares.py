import math

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_squared_error

from tests.families.oracles import floats
from tests.families.oracles.student import dot, eliminate, numbers

SETTINGS = [
    {"draw": {"difficulty": "hard"}},
    {"draw": {"difficulty": "easy", "calculator": False}},
    {"data": {"x": [0.5, 1, 2.5, 4, 7], "y": [1, "22/3", 2, 9, 8.25]}},
]


def expected(data, conventions):
    x, y = floats(data["x"]), floats(data["y"])
    model = LinearRegression().fit(x, y)
    design = np.column_stack([np.ones(len(x)), x])
    return {
        "xtx": design.T @ design,
        "xty": design.T @ y,
        "theta": [model.intercept_, *model.coef_],
        "mse": mean_squared_error(y, model.predict(x)),
        "mae": mean_absolute_error(y, model.predict(x)),
    }


def work(data, conventions, student):
    rows, y = [[1, *point] for point in numbers(data["x"])], numbers(data["y"])
    columns = list(zip(*rows, strict=True))
    gram = student.write("xtx", [[dot(a, b) for b in columns] for a in columns])
    moments = student.write("xty", [dot(column, y) for column in columns])
    if student.believes("not-inverted"):
        theta = [dot(row, moments) for row in gram]
    elif student.believes("no-intercept"):
        theta = [0, *eliminate([row[1:] for row in gram[1:]], moments[1:])]
    else:
        theta = eliminate(gram, moments)
    if student.believes("intercept-last"):
        theta, rows = [*theta[1:], theta[0]], [[*row[1:], 1] for row in rows]
    theta = student.write("theta", theta)
    errors = [student.jot(dot(theta, row) - target) for row, target in zip(rows, y, strict=True)]
    count = 1 if student.believes("not-averaged") else len(rows)
    mse = dot(errors, errors) / count / (2 if student.believes("halved") else 1)
    student.write("mse", math.sqrt(mse) if student.believes("root") else mse)
    student.write("mae", sum(errors if student.believes("signed-errors") else map(abs, errors)) / count)
