from collections import Counter
from itertools import pairwise

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.families.oracles import floats
from tests.families.oracles.impurity import WITHOUT_LOGARITHMS, entropy_of, weighted
from tests.families.oracles.student import Stuck, dot, mean, numbers

SETTINGS = [
    {"conventions": {"log_base": "e"}, "draw": {"features": 2, "classes": 3, "difficulty": "hard"}},
    {"conventions": {"criterion": "gini"}, "draw": {"calculator": False}},
    {"conventions": {"criterion": "squared-error"}, "draw": {"calculator": False, "features": 2}},
    {"draw": {"calculator": False, "difficulty": "easy"}},
    {"conventions": {"criterion": "misclassification"}, "draw": {"features": 2, "classes": 3}},
]


def fewest_errors(x, y):
    """Tries every stump: each feature, threshold and pair of predictions."""
    stumps = [
        (np.mean(np.where(column <= threshold, left, right) != y), f"x{number}", threshold, left, right)
        for number, column in enumerate(x.T, 1)
        for threshold in map(mean, pairwise(np.unique(column)))
        for left in set(y)
        for right in set(y)
    ]
    return dict(zip(("score", "feature", "threshold", "left", "right"), min(stumps), strict=True))


def expected(data, conventions):
    x, criterion = floats(data["x"]), conventions["criterion"]
    if criterion == "misclassification":
        return fewest_errors(x, np.array(data["y"], dtype=str))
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


def work(data, conventions, student):
    x, criterion = numbers(data["x"]), conventions["criterion"]
    real = criterion == "squared-error"
    y = numbers(data["y"]) if real else list(map(str, data["y"]))
    columns = {f"x{number}": column for number, column in enumerate(zip(*x, strict=True), 1)}

    def sides(column, threshold):
        found = [[label for at, label in zip(column, y, strict=True) if (at <= threshold) == side] for side in (1, 0)]
        if not all(found):
            raise Stuck
        return found

    def error(leaves, predictions, student):
        errors = [label - each for leaf, each in zip(leaves, predictions, strict=True) for label in leaf]
        total = sum(map(abs, errors)) if student.believes("absolute-error") else dot(errors, errors)
        return total / len(errors) if student.believes("averaged") else total

    def score(leaves, student):
        if real:
            return error(leaves, map(mean, leaves), student)
        if measure := WITHOUT_LOGARITHMS.get(criterion):
            return weighted(leaves, [student.jot(measure(leaf, student)) for leaf in leaves], student)
        after = weighted(leaves, [student.jot(entropy_of(leaf, conventions, student)) for leaf in leaves], student)
        return after if student.believes("remainder") else student.jot(entropy_of(y, conventions, student)) - after

    # A misconception about the score is held in the search too, so it may lead to another gap.
    by = max if (criterion == "gain") != student.believes("worst-split") else min
    gaps = {
        name: {gap: score(sides(column, gap[0]), student) for gap in pairwise(sorted(set(column)))}
        for name, column in columns.items()
    }
    tops = {name: by(scores.values()) for name, scores in gaps.items() if scores}
    feature = student.write("feature", student.best("feature", tops, by), tops)
    low, high = student.best("gap", gaps[feature], by)
    strict = student.believes("on-the-point")
    threshold = high if strict else student.pick("threshold", (low, (low + high) / 2))
    threshold = student.write("threshold", threshold, map(mean, gaps[feature]), as_good=lambda at: low <= at < high)
    leaves = sides(columns[feature], low if strict else threshold)
    if not real:
        student.write("score", score(leaves, student), gaps[feature].values())
    step = -1 if student.believes("swapped-branches") else 1
    predictions = [
        write_leaf(side, leaf, y, real, student) for side, leaf in zip(("left", "right"), leaves[::step], strict=True)
    ]
    if real:
        student.write("score", error(leaves, predictions[::step], student), gaps[feature].values())


def write_leaf(part, held, labels, real, student):
    if real:
        return student.write(part, sum(held) if student.believes("sum-not-mean") else mean(held))
    return student.write(part, student.best(part, Counter(held)), sorted(set(labels)))
