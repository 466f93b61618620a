from itertools import combinations

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from tests.families.oracles import floats
from tests.families.oracles.student import Stuck, as_text, mean

SETTINGS = [
    {"conventions": {"linkage": "complete"}, "draw": {"given": "points", "difficulty": "easy"}},
    {"ask": ["*"], "conventions": {"linkage": "average"}, "draw": {"goal": "tie", "points": 5}},
]
BELIEFS = {"nearest-pair": "single", "farthest-pair": "complete", "mean-of-pairs": "average"}


def distances(data, conventions):
    if "distances" in data:
        return floats(data["distances"])
    metric = {"euclidean": "euclidean", "manhattan": "cityblock"}[conventions["distance"]]
    return squareform(pdist(floats(data["x"]), metric))


def gaps(clusters, table, linkage):
    join = {"single": min, "complete": max, "average": mean}[linkage]
    pairs = combinations(sorted(clusters, key=min), 2)
    return {(a, b): float(join([table[i - 1, j - 1] for i in a for j in b])) for a, b in pairs}


def every_run(table, linkage, clusters=None):
    """Each valid list of (new cluster, height), by brute force over the ties."""
    clusters = clusters or {frozenset([i + 1]) for i in range(len(table))}
    if len(clusters) == 1:
        return [[]]
    apart = gaps(clusters, table, linkage)
    closest = [pair for pair, gap in apart.items() if gap < min(apart.values()) + 1e-9]
    return [
        [(a | b, apart[a, b]), *rest]
        for a, b in closest
        for rest in every_run(table, linkage, clusters ^ {a, b, a | b})
    ]


def labels_after(run, count):
    """Number the clusters by their first points."""
    first = [min(next((each for each, _ in reversed(run) if i in each), {i})) for i in range(1, count + 1)]
    return [sorted(set(first)).index(each) + 1 for each in first]


def expected(data, conventions):
    """The dendrogram's letter is not in the data: test_clustering.py checks it against the figures as drawn."""
    table, linkage = distances(data, conventions), conventions["linkage"]
    runs, made = every_run(table, linkage), len(table) - data.get("clusters", 2)
    by_scipy = hierarchy.linkage(squareform(table), linkage)[:, 2]
    assert any(np.allclose([height for _, height in run], by_scipy) for run in runs)
    parts = {"cut": lambda labels: any(labels == labels_after(run[:made], len(table)) for run in runs)}
    parts["dendrogram"] = list("ABCD").__contains__
    for k, steps in enumerate(zip(*runs, strict=True), 1):
        parts[f"merge.{k}"] = lambda got, steps=steps: any(set(got) == cluster for cluster, _ in steps)
        heights = sorted({round(height, 11) for _, height in steps})
        parts[f"height.{k}"] = heights[0] if len(heights) == 1 else lambda got, all=heights: np.isclose(got, all).any()
    return parts


def read_figure(panel):
    """A dendrogram's letter, and each cluster with its height, as they are drawn."""
    if not panel.x_ticks:
        return None
    under, run = {(at, 0): frozenset([int(name)]) for at, name in panel.x_ticks}, []
    for left, (_, height), _, right in (mark.through for mark in panel.marks):
        under[(left[0] + right[0]) / 2, height] = under[left] | under[right]
        run.append((under[left] | under[right], height))
    return panel.title.strip("*"), run


def shows(figure, run):
    heights = dict(run)
    return all(abs(heights.get(cluster, -1) - height) < 0.01 for cluster, height in figure)


def right_figure(figures, data, conventions):
    runs = every_run(distances(data, conventions), conventions["linkage"])
    (letter,) = (letter for letter, figure in filter(None, figures) if any(shows(figure, run) for run in runs))
    return letter


def work(data, conventions, student):
    table, linkage = distances(data, conventions), conventions["linkage"]
    linkage = next((other for name, other in BELIEFS.items() if student.believes(name)), linkage)
    halves = student.believes("sizes-ignored")
    clusters = {frozenset([i + 1]) for i in range(len(table))}
    apart, run = gaps(clusters, table, linkage), []
    for k in range(1, len(table)):
        pairs = {a | b: (a, b) for a, b in apart}
        best = student.best(f"tie {k}", {merged: apart[pair] for merged, pair in pairs.items()}, by=min)
        merged = frozenset(student.write(f"merge.{k}", set(best), list(map(set, pairs))))
        a, b = pairs[merged]
        student.write(f"height.{k}", apart[a, b], [table[i - 1, j - 1].item() for i in a for j in b])
        run.append((merged, apart[a, b]))
        clusters ^= {a, b, merged}
        old, apart = apart | {pair[::-1]: gap for pair, gap in apart.items()}, gaps(clusters, table, linkage)
        for one, other in apart if halves else ():
            rest = other if one == merged else one
            apart[one, other] = old.get((one, other)) or (old[rest, a] + old[rest, b]) / 2

    def in_braces(labels):
        groups = ({i for i, each in enumerate(labels, 1) if each == label} for label in sorted(set(labels)))
        return ", ".join(f"{{{as_text(group)}}}" for group in groups)

    made = len(table) - data.get("clusters", 2) - student.believes("cut-too-low")
    others = [in_braces(labels_after(run[: made + 1], len(table)))]
    student.write("cut", in_braces(labels_after(run[:made], len(table))), others)

    figures, by_height = dict(filter(None, student.sheet["figures"])), student.believes("wrong-leaves")
    if figures:
        runs = [run, *every_run(table, linkage)]
        fitting = [letter for each in runs for letter, figure in figures.items() if shows(figure, each)]
        if by_height:
            heights = [height for _, height in figures[fitting[0]]]
            fitting = [n for n, figure in figures.items() if n not in fitting and [h for _, h in figure] == heights]
        if not fitting:
            raise Stuck
        student.write("dendrogram", fitting[0], list(figures))
