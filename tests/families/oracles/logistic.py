import math

import numpy as np
from sklearn.linear_model import LogisticRegression

from tests.families.oracles import floats, is_line
from tests.families.oracles.drawings import are_lines, draw_lines
from tests.families.oracles.student import dot, line_text, numbers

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
        "draw.boundary": are_lines(theta[1:], theta[0]),
        "figure": ["A", "B", "C", "D"].__contains__,
    }


def work(data, conventions, student):
    (intercept, *weights), query = numbers(data["theta"]), numbers(data["query"])
    point = [*query, 1] if student.believes("intercept-last") else [not student.believes("no-intercept"), *query]
    score = student.write("score", dot([intercept, *weights], point))
    odds = math.exp(-score if student.believes("other-class") else score)
    probability = student.write("probability", odds if student.believes("odds") else odds / (1 + odds), noise=0)
    lead = student.pick("predicts from", (score, probability - 0.5))
    student.write("predict", student.best("class", {"1": lead, "0": 0}), ["0", "1"])

    line = [*(weights[::-1] if student.believes("axes-swapped") else weights), intercept]
    line[0] *= -1 if student.believes("slope-sign") else 1
    line[-1] = -intercept if student.believes("intercept-sign") else intercept - student.believes("half-score") / 2

    def is_the_line(other, line=line):
        return abs(abs(dot(other, line)) - math.hypot(*other) * math.hypot(*line)) < 1e-9

    line = student.write("boundary", line, text=line_text(len(weights)), as_good=is_the_line)
    if len(weights) == 2:
        draw_lines("draw.boundary", student, line[:2], line[2])
    # The student looks for their own line among the figures, and goes back to the parameters if it is not there.
    for *normal, constant in (line, [*weights, intercept]):
        wanted = [*[*normal, 0][:2], constant]
        for letter, drawn, shaded in student.sheet["figures"]:
            if is_the_line(drawn, wanted) and (dot(wanted, [*shaded, 1]) > 0) != student.believes("sides-swapped"):
                student.write("figure", letter, "ABCD")
                return
