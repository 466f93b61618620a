from collections import Counter
from itertools import product

import numpy as np
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from tests.families.oracles.impurity import WITHOUT_LOGARITHMS, branches_of, entropy_of, table_of, weighted

SETTINGS = [
    {"conventions": {"criterion": "gain-ratio"}, "draw": {"difficulty": "hard"}},
    {"conventions": {"criterion": "gini"}, "draw": {"difficulty": "easy", "calculator": False}},
    {"conventions": {"criterion": "misclassification"}},
]


def score(column, labels, criterion):
    counts = [np.unique(labels[column == value], return_counts=True)[1] for value in set(column)]
    if criterion == "misclassification":
        return sum(each.max() for each in counts)
    if criterion == "gini":
        return sum((each**2).sum() / each.sum() for each in counts)
    spread = entropy(np.unique(column, return_counts=True)[1]) if criterion == "gain-ratio" else 1
    return mutual_info_score(column, labels) / spread


def every_tree(data, criterion):
    """The trees of all tie-breaks. A tree is a class, or an attribute and its branches."""
    table = dict(zip(data["columns"], np.array(data["rows"]).T, strict=True))
    for name, value in data.get("where", {}).items():
        keep = table.pop(name) == value
        table = {column: values[keep] for column, values in table.items()}
    labels = table.pop(data.get("target", data["columns"][-1]))

    def grow(rows):
        here = list(labels[rows])
        majority = [str(name) for name in dict.fromkeys(here) if here.count(name) == max(map(here.count, here))]
        usable = [name for name, column in table.items() if len(set(column[rows])) > 1]
        if len(set(here)) == 1 or not usable:
            return majority
        scores = {name: score(table[name][rows], labels[rows], criterion) for name in usable}
        trees = []
        for name in usable:
            if scores[name] > max(scores.values()) - 1e-9:
                reaching = {str(value): rows & (table[name] == value) for value in table[name]}
                choices = [grow(each) if each.any() else majority for each in reaching.values()]
                trees += [(name, dict(zip(reaching, picked, strict=True))) for picked in product(*choices)]
        return trees

    return grow(np.ones(len(labels), dtype=bool))


def text(tree):
    if isinstance(tree, str):
        return tree
    return f"{tree[0]}({', '.join(f'{value}: {text(branch)}' for value, branch in tree[1].items())})"


def prediction(tree, query):
    return tree if isinstance(tree, str) else prediction(tree[1][query[tree[0]]], query)


def expected(data, conventions):
    tree = every_tree(data, conventions["criterion"])[0]
    return {"root": tree[0], "tree": text(tree), "predict": "query" in data and prediction(tree, data["query"])}


def work(data, conventions, student):
    names, table = table_of(data)
    classes = sorted({row[None] for row in table})

    def merit(rows, name):
        branches = branches_of(rows, name).values()
        if measure := WITHOUT_LOGARITHMS.get(conventions["criterion"]):
            return -weighted(branches, [measure(held, student) for held in branches], student)
        after = weighted(branches, [entropy_of(held, {}, student) for held in branches], student)
        gain = entropy_of([row[None] for row in rows], {}, student) - after
        return (
            gain / entropy_of([row[name] for row in rows], {}, student) if "ratio" in conventions["criterion"] else gain
        )

    def merits(rows):
        return {name: merit(rows, name) for name in names if len(branches_of(rows, name)) > 1}

    def majority(rows):
        return student.best("class", Counter(row[None] for row in rows))

    def split(rows, name):
        reaching = {value: [row for row in rows if row[name] == value] for value in branches_of(table, name)}
        return name, {value: grow(held) if held else majority(rows) for value, held in reaching.items()}

    def grow(rows):
        scores = merits(rows)
        if len({row[None] for row in rows}) == 1 or not scores or student.believes("stopped-early"):
            return majority(rows)
        if student.believes("root-ranking"):
            scores = {name: merits(table)[name] for name in scores}
        return split(rows, student.best("attribute", scores))

    def with_a_wrong_leaf(tree):
        if isinstance(tree, str):
            return [each for each in classes if each != tree]
        name, branches = tree
        return [(name, {**branches, at: wrong}) for at in branches for wrong in with_a_wrong_leaf(branches[at])]

    root = student.write(
        "root", student.best("root", merits(table), min if student.believes("worst-split") else max), names
    )
    tree = split(table, root)
    tree = student.write("tree", tree, with_a_wrong_leaf(tree), text)
    if "query" in data:
        student.write("predict", prediction(tree, data["query"]), classes)
