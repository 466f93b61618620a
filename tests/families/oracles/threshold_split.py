import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.families.oracles import floats

SETTINGS = [
    {"conventions": {"log_base": "e"}, "draw": {"features": 2, "classes": 3, "difficulty": "hard"}},
    {"conventions": {"criterion": "gini"}, "draw": {"calculator": False}},
    {"conventions": {"criterion": "squared-error"}, "draw": {"calculator": False, "features": 2}},
    {"draw": {"calculator": False, "difficulty": "easy"}},
]


def expected(data, conventions):
    x, criterion = floats(data["x"]), conventions["criterion"]
    if criterion == "squared-error":
        stump = DecisionTreeRegressor(max_depth=1).fit(x, floats(data["y"]))
        left, right = stump.tree_.value[1:, 0, 0]
    else:
        stump = DecisionTreeClassifier(max_depth=1, criterion={"gain": "entropy", "gini": "gini"}[criterion])
        stump.fit(x, list(map(str, data["y"])))
        left, right = stump.classes_[stump.tree_.value[1:, 0].argmax(axis=1)]
    tree = stump.tree_
    after = tree.impurity[1:] @ tree.n_node_samples[1:]
    base = np.e if conventions["log_base"] == "e" else conventions["log_base"]
    scores = {
        "squared-error": after,
        "gini": after / len(x),
        "gain": (tree.impurity[0] - after / len(x)) / np.log2(base),
    }
    return {
        "feature": f"x{tree.feature[0] + 1}",
        "threshold": tree.threshold[0],
        "score": scores[criterion],
        "left": left,
        "right": right,
    }
