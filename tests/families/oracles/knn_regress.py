import numpy as np
from sklearn.neighbors import KNeighborsRegressor

from tests.families.oracles import floats
from tests.families.oracles.drawings import cases_text, value_at
from tests.families.oracles.neighbours import search, search_parts
from tests.families.oracles.student import dot, mean, numbers

SETTINGS = [
    {"ask": ["predict.*", "sketch.*"], "conventions": {"weights": "distance"}, "draw": {"k": 2}},
    {"conventions": {"weights": "distance"}, "draw": {"features": 2, "difficulty": "easy"}},
    {"ask": ["*"], "conventions": {"weights": "distance"}, "draw": {"goal": "on-a-point"}},
    {"conventions": {"weights": "distance"}, "draw": {"calculator": False}},
]


def expected(data, conventions):
    """For data with no tie for the last place, which scikit-learn breaks as it likes."""
    _, parts = search_parts(data, conventions)
    for k in data["k"]:
        model = KNeighborsRegressor(
            k, weights=conventions["weights"], metric=conventions["distance"], algorithm="kd_tree"
        )
        parts[f"predict.{k}"] = model.fit(floats(data["x"]), floats(data["y"])).predict([floats(data["query"])])[0]
        parts[f"draw.curve.{k}"] = is_curve_of(model, floats(data["x"]))
    return parts


def is_curve_of(model, x):
    def test(text):
        places = np.linspace(x.min() - 1, x.max() + 1, 200) + 0.0137
        return np.allclose(floats([value_at(text, x1=at) for at in places]), model.predict(places[:, None]), atol=1e-3)

    return test


def draw_curve(k, x, y, student):
    """Slide the query along in half units, and start a step wherever the k nearest points change."""
    places = np.arange(min(x) - 0.25, max(x) + 0.5, 0.5)
    nearest = [sorted(np.argsort(np.abs(np.array(x) - at))[:k]) for at in places]
    if k == 1 and student.believes("jumps-at-points"):
        nearest = [[max(0, np.searchsorted(x, at) - 1)] for at in places]
    ends = [at for at in range(len(places) - 1) if nearest[at] != nearest[at + 1]]
    combine = sum if student.believes("not-averaged") else mean
    heights = [combine([y[row] for row in nearest[at]]) for at in (*ends, -1)]
    curve = [*(float(places[at] + 0.25) for at in ends), *heights]

    def text(drawn):
        return cases_text([*(f"if x1 <= {jump}" for jump in drawn[: len(ends)]), "otherwise"])(drawn[len(ends) :])

    student.write(f"draw.curve.{k}", curve, text=text, as_good=lambda drawn: np.allclose(drawn, curve, atol=0.5))


def work(data, conventions, student):
    y = [point[0] for point in numbers(data["x"])] if student.believes("averaged-x") else numbers(data["y"])
    by_distance = conventions["weights"] == "distance"
    if student.believes("unweighted" if by_distance else "weighted"):
        by_distance = not by_distance
    for k, rows, distances in search(data, conventions, student):
        weights = [1] * k
        if by_distance and not all(distances[row] for row in rows):
            weights = [distances[row] == 0 for row in rows]
        elif by_distance and k > 1:
            power = 1 if student.believes("weighted-by-distance") else -1
            weights = [student.jot(distances[row] ** power) for row in rows]
        total = dot(weights, [y[row - 1] for row in rows])
        undivided = student.believes("not-normalised" if by_distance else "not-averaged")
        student.write(f"predict.{k}", total if undivided else total / sum(weights), y if k == 1 else ())
    for k in data["k"]:
        if f"draw.curve.{k}" in student.sheet["parts"]:
            draw_curve(k, [point[0] for point in numbers(data["x"])], y, student)
