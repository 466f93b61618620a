from sklearn.neighbors import KNeighborsRegressor

from tests.families.oracles import floats
from tests.families.oracles.neighbours import search, search_parts
from tests.families.oracles.student import dot, numbers

SETTINGS = [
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
    return parts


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
