import numpy as np
from sklearn.tree import DecisionTreeClassifier

from tests.families.oracles.impurity import WITHOUT_LOGARITHMS, entropy_of, weighted

SETTINGS = [
    {"ask": ["*"], "conventions": {"log_base": "e"}, "draw": {"classes": 3, "difficulty": "hard"}},
    {"ask": ["*"], "conventions": {"criterion": "misclassification"}, "draw": {"difficulty": "easy"}},
    {"draw": {"calculator": False}},
]


def labels_of(counts):
    return [label for label, count in enumerate(counts) for _ in range(count)]


def expected(data, conventions):
    """Writes the examples out, and asks scikit-learn for the impurity of a tree that cannot split them."""
    criterion, base = conventions["criterion"], np.e if conventions["log_base"] == "e" else conventions["log_base"]

    def impurity(labels):
        x = np.zeros((len(labels), 1))
        leaf = DecisionTreeClassifier(criterion="gini" if criterion == "gini" else "entropy").fit(x, labels)
        if criterion == "misclassification":
            return 1 - leaf.score(x, labels)
        return leaf.tree_.impurity[0] / (np.log2(base) if criterion == "gain" else 1)

    parts = {}
    for name, branches in data["splits"].items():
        held = {f"impurity.{name}.{value}": labels_of(counts) for value, counts in branches.items()}
        parts |= {part: impurity(labels) for part, labels in held.items()}
        parts["impurity"] = impurity(np.concatenate(list(held.values())))
        parts[f"weighted.{name}"] = np.mean([parts[part] for part, labels in held.items() for _ in labels])
        parts[f"gain.{name}"] = parts["impurity"] - parts[f"weighted.{name}"]
    return parts | {"best": min(data["splits"], key=lambda name: parts[f"weighted.{name}"])}


def work(data, conventions, student):
    def impurity(labels):
        measure = WITHOUT_LOGARITHMS.get(conventions["criterion"])
        return measure(labels, student) if measure else entropy_of(labels, conventions, student)

    first = next(iter(data["splits"].values()))
    before = student.write("impurity", impurity([label for counts in first.values() for label in labels_of(counts)]))
    gains = {}
    for name, branches in data["splits"].items():
        held = {value: labels_of(counts) for value, counts in branches.items()}
        each = [student.write(f"impurity.{name}.{value}", impurity(labels)) for value, labels in held.items()]
        after = student.write(f"weighted.{name}", weighted(held.values(), each, student))
        gain = after if student.believes("remainder") else before - after
        gains[name] = student.write(f"gain.{name}", -gain if student.believes("backwards") else gain)
    student.write("best", student.best("best", gains, min if student.believes("worst-split") else max), gains)
