from sklearn.neighbors import KNeighborsRegressor

from tests.families.oracles import floats
from tests.families.oracles.neighbours import search_parts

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
