"""How a student measures the impurity of some labels, for the tree families."""

import math
from collections import Counter

from tests.families.oracles.student import dot, mean


def shares(labels):
    return [count / len(labels) for count in Counter(labels).values()]


def entropy_of(labels, conventions, student):
    base = conventions.get("log_base", 2)
    for misconception, other in (("natural-log", "e"), ("log-ten", 10), ("log-two", 2)):
        base = other if student.believes(misconception) else base
    total = sum(share * math.log(share, math.e if base == "e" else base) for share in shares(labels))
    return total if student.believes("no-minus") else -total


def gini_of(labels, student):
    purity = sum(share**2 for share in shares(labels))
    return purity if student.believes("purity") else 1 - purity


def error_of(labels, student):
    right = max(map(labels.count, labels))
    return (right if student.believes("accuracy") else len(labels) - right) / len(labels)


WITHOUT_LOGARITHMS = {"gini": gini_of, "misclassification": error_of}


def weighted(branches, values, student):
    sizes = list(map(len, branches))
    return mean(values) if student.believes("unweighted") else dot(sizes, values) / sum(sizes)


def table_of(data, whole=False):
    """The attributes, and each row as a dict with its class under None."""
    target, where = data.get("target", data["columns"][-1]), {} if whole else data.get("where", {})
    rows = [dict(zip(data["columns"], row, strict=True)) for row in data["rows"]]
    kept = [{**row, None: row[target]} for row in rows if all(row[name] == where[name] for name in where)]
    return [name for name in data["columns"] if name != target and name not in where], kept


def branches_of(rows, name):
    """The classes of the rows with each value of an attribute."""
    values = dict.fromkeys(row[name] for row in rows)
    return {value: [row[None] for row in rows if row[name] == value] for value in values}
