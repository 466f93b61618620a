import numpy as np
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

SETTINGS = [
    {"ask": ["*"]},
    {"ask": ["*"], "conventions": {"log_base": "e"}, "draw": {"classes": 3, "rows": 14, "attributes": 4}},
    {"conventions": {"log_base": 10, "criterion": "gain-ratio"}},
    {"conventions": {"criterion": "gini"}, "draw": {"calculator": False, "goal": "pure-branch"}},
]


def gini(labels):
    return DecisionTreeClassifier().fit(np.zeros((len(labels), 1)), labels).tree_.impurity[0]


def expected(data, conventions):
    table = dict(zip(data["columns"], np.array(data["rows"]).T, strict=True))
    for name, value in data.get("where", {}).items():
        keep = table.pop(name) == value
        table = {column: values[keep] for column, values in table.items()}
    labels = table.pop(data.get("target", data["columns"][-1]))
    base = np.e if conventions["log_base"] == "e" else conventions["log_base"]

    def mixedness(values):
        return entropy(np.unique(values, return_counts=True)[1], base=base)

    parts = {"entropy": mixedness(labels), "gini": gini(labels)}
    for name, column in table.items():
        gain = mutual_info_score(column, labels) / np.log(base)
        parts |= {f"entropy.{name}.{value}": mixedness(labels[column == value]) for value in set(column)}
        parts |= {
            f"gain.{name}": gain,
            f"info.{name}": parts["entropy"] - gain,
            f"split_info.{name}": mixedness(column),
        }
        parts[f"gini.{name}"] = sum(np.mean(column == value) * gini(labels[column == value]) for value in set(column))
        if len(set(column)) > 1:
            parts[f"gain_ratio.{name}"] = gain / mixedness(column)
    measure = conventions["criterion"].replace("-", "_")
    parts["best"] = (min if measure == "gini" else max)(table, key=lambda name: parts[f"{measure}.{name}"])
    return parts
