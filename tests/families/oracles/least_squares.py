import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_squared_error

from tests.families.oracles import floats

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
