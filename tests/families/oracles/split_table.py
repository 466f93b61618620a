import numpy as np
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from tests.families.oracles.impurity import branches_of, entropy_of, error_of, gini_of, table_of, weighted
from tests.families.oracles.student import Stuck

SETTINGS = [
    {"ask": ["*"]},
    {"ask": ["*"], "conventions": {"log_base": "e"}, "draw": {"classes": 3, "rows": 14, "attributes": 4}},
    {"conventions": {"log_base": 10, "criterion": "gain-ratio"}},
    {"conventions": {"criterion": "gini"}, "draw": {"calculator": False, "goal": "pure-branch"}},
    {"ask": ["*", "error"], "draw": {"classes": 3}},
]


def gini(labels):
    return DecisionTreeClassifier().fit(np.zeros((len(labels), 1)), labels).tree_.impurity[0]


def error(column, labels):
    """The training error of a tree that may use only this column."""
    x = np.unique(column, return_inverse=True)[1].reshape(-1, 1)
    return 1 - DecisionTreeClassifier().fit(x, labels).score(x, labels)


def expected(data, conventions):
    table = dict(zip(data["columns"], np.array(data["rows"]).T, strict=True))
    for name, value in data.get("where", {}).items():
        keep = table.pop(name) == value
        table = {column: values[keep] for column, values in table.items()}
    labels = table.pop(data.get("target", data["columns"][-1]))
    base = np.e if conventions["log_base"] == "e" else conventions["log_base"]

    def mixedness(values):
        return entropy(np.unique(values, return_counts=True)[1], base=base)

    parts = {"entropy": mixedness(labels), "gini": gini(labels), "error": error(np.zeros(len(labels)), labels)}
    for name, column in table.items():
        gain = mutual_info_score(column, labels) / np.log(base)
        parts |= {f"entropy.{name}.{value}": mixedness(labels[column == value]) for value in set(column)}
        parts |= {
            f"gain.{name}": gain,
            f"info.{name}": parts["entropy"] - gain,
            f"split_info.{name}": mixedness(column),
            f"error.{name}": error(column, labels),
        }
        parts[f"gini.{name}"] = sum(np.mean(column == value) * gini(labels[column == value]) for value in set(column))
        if len(set(column)) > 1:
            parts[f"gain_ratio.{name}"] = gain / mixedness(column)
    measure = conventions["criterion"].replace("-", "_").replace("misclassification", "error")
    parts["best"] = (min if measure in ("gini", "error") else max)(table, key=lambda name: parts[f"{measure}.{name}"])
    return parts


def work(data, conventions, student):
    names, rows = table_of(data)
    labels, criterion = [row[None] for row in rows], conventions["criterion"]
    counted = [row[None] for row in table_of(data, whole=True)[1]] if student.believes("all-rows") else labels
    before = student.write("entropy", entropy_of(counted, conventions, student))
    impurity = student.write("gini", gini_of(labels, student))
    rate = student.write("error", error_of(labels, student))
    scores = {"gain": {}, "gain-ratio": {}, "gini": {}, "misclassification": {}}
    for name in names:
        branches = branches_of(rows, name)
        mixed = {value: entropy_of(held, conventions, student) for value, held in branches.items()}
        each = [student.write(f"entropy.{name}.{value}", mixed[value], mixed.values()) for value in branches]
        after = student.write(f"info.{name}", weighted(branches.values(), each, student))
        gain = after if student.believes("remainder") else before - after
        gain = scores["gain"][name] = student.write(f"gain.{name}", -gain if student.believes("backwards") else gain)
        spread = student.write(f"split_info.{name}", entropy_of([row[name] for row in rows], conventions, student))
        top, bottom = (spread, gain) if student.believes("inverted-ratio") else (gain, spread)
        if bottom:
            scores["gain-ratio"][name] = student.write(f"gain_ratio.{name}", top / bottom)
        elif criterion == "gain-ratio" and len(branches) > 1:
            raise Stuck
        each = [student.jot(gini_of(held, student)) for held in branches.values()]
        left = weighted(branches.values(), each, student)
        scores["gini"][name] = student.write(f"gini.{name}", impurity - left if student.believes("gini-gain") else left)
        left = weighted(
            branches.values(), [student.jot(error_of(held, student)) for held in branches.values()], student
        )
        left = rate - left if student.believes("error-drop") else left
        scores["misclassification"][name] = student.write(f"error.{name}", left)
    ranked = scores["gain" if student.believes("plain-gain") and criterion == "gain-ratio" else criterion]
    decrease = {"gini": "gini-gain", "misclassification": "error-drop"}.get(criterion)
    lowest = bool(decrease and not student.believes(decrease)) != student.believes("worst-split")
    student.write("best", student.best("best", ranked, min if lowest else max), names)
