import numpy as np
from sklearn.linear_model import LogisticRegression

from tests.families.oracles import floats, is_line

SETTINGS = [
    {"draw": {"difficulty": "hard", "features": 3}},
    {"draw": {"features": 1, "goal": "close-call"}},
]


def expected(data, conventions):
    """The figure's letter is not in the data: test_regression.py checks it against the figures as drawn."""
    theta, query = floats(data["theta"]), [floats(data["query"])]
    model = LogisticRegression()
    model.intercept_, model.coef_, model.classes_ = theta[:1], theta[None, 1:], np.array(["0", "1"])
    return {
        "score": model.decision_function(query)[0],
        "probability": model.predict_proba(query)[0, 1],
        "predict": model.predict(query)[0],
        "boundary": is_line(theta[1:], theta[0]),
        "figure": ["A", "B", "C", "D"].__contains__,
    }
