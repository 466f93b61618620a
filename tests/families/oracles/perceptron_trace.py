import numpy as np
from sklearn.linear_model import Perceptron

from tests.families.oracles import floats
from tests.families.oracles.drawings import are_lines, draw_lines
from tests.families.oracles.student import Stuck, combination, dot, numbers

SETTINGS = [
    {"draw": {"difficulty": "hard", "calculator": False}},
    {"ask": ["*"], "draw": {"start": "zero"}},
    {"conventions": {"bias": False}, "draw": {"mistakes": 3, "points": 4}},
    {"conventions": {"zero_score": "positive"}, "draw": {"start": "zero", "features": 3}},
    {"conventions": {"zero_score": "negative"}, "draw": {"start": "zero", "mistakes": 8, "points": 6}},
    {"ask": ["*"], "data": {"x": [[1, 0], [0, 1], [1, 1], [0, 0]], "y": [1, 1, -1, -1], "passes": 3, "rate": 0.5}},
]
PATIENCE = 100  # passes


def expected(data, conventions):
    x, y, rate = floats(data["x"]), floats(data["y"]), floats(data["rate"])
    w0, b0 = floats(data.get("w0", [0] * x.shape[1])), floats(data["b0"])
    w, b, mistakes, parts = w0, b0, 0, {}
    passes = data.get("passes", 50)
    for visit in range(passes * len(x)):
        point, label = x[visit % len(x)], y[visit % len(x)]
        at_zero = {"mistake": 0, "positive": 1, "negative": -1}[conventions["zero_score"]]
        if (np.sign(w @ point + b) or at_zero) != label:
            w, b, mistakes = w + rate * label * point, b + rate * label * conventions["bias"], mistakes + 1
        parts |= {f"w.{visit + 1}": w, f"b.{visit + 1}": b}
    if conventions["zero_score"] == "mistake":
        model = Perceptron(eta0=rate, fit_intercept=conventions["bias"], max_iter=passes, tol=None, shuffle=False)
        model.fit(x, y, coef_init=w0.copy(), intercept_init=[b0] if conventions["bias"] else None)
        w, b = model.coef_[0], model.intercept_[0]
    return parts | {"w": w, "b": b, "mistakes": mistakes, "draw.boundary": are_lines(w, b)}


def work(data, conventions, student):
    x, y, rate = numbers(data["x"]), numbers(data["y"]), numbers(data["rate"])
    w, b = numbers(data.get("w0", [0] * len(x[0]))), numbers(data["b0"])
    passes, visit, mistakes = 1 if student.believes("one-pass") else data.get("passes"), 0, 0
    for _ in range(passes or PATIENCE):
        so_far, before = mistakes, (w, b)
        for point, label in zip(x, y, strict=True):
            visit += 1
            score = round(dot(w, point) + (0 if student.believes("score-without-bias") else b), 9)
            at_zero = conventions["zero_score"] != ("positive" if label > 0 else "negative")
            wrong = label * score < 0 if score else at_zero != student.believes("zero-score")
            mistakes += wrong
            step = rate * (1 if student.believes("no-label") else -label if student.believes("wrong-way") else label)
            step *= wrong or student.believes("always-update")
            with_each_row = [combination([1, step], [w, row]) for row in x]
            w = student.write(f"w.{visit}", combination([1, step], [w, point]), with_each_row)
            if conventions["bias"]:
                b = student.write(f"b.{visit}", b if student.believes("bias-not-updated") else b + step)
        # Weights that moved have not been tried on every point, so the student goes round again.
        if mistakes == so_far and not passes and ((w, b) == before or student.believes("always-update")):
            break
    else:
        if not passes:
            raise Stuck
    w, b = student.write("w", w), student.write("b", b)
    student.write("mistakes", mistakes)
    if len(w) == 2:
        normal = [w[1], -w[0]] if student.believes("along-w") else w
        draw_lines("draw.boundary", student, normal, -b if student.believes("bias-sign") else b)
