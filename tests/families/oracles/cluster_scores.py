import math
from itertools import combinations

from scipy.stats import entropy
from sklearn import metrics

from tests.families.oracles.student import Stuck, mean

SETTINGS = [
    {"ask": ["*"], "conventions": {"normaliser": "arithmetic", "log_base": "e"}, "draw": {"difficulty": "hard"}},
    {"ask": ["purity", "rand", "jaccard"], "draw": {"difficulty": "easy"}},
]


def expected(data, conventions):
    """Write the points out one by one, and look at every pair."""
    points = [(c, k) for c, row in enumerate(data["counts"]) for k, count in enumerate(row) for _ in range(count)]
    classes, clusters = zip(*points, strict=True)
    pairs = [(a[0] == b[0], a[1] == b[1]) for a, b in combinations(points, 2)]
    same_class, same_cluster = zip(*pairs, strict=True)
    table, unit = metrics.cluster.contingency_matrix(classes, clusters), math.log(2) ** (conventions["log_base"] == 2)
    return {
        "purity": table.max(axis=0).sum() / len(points),
        "pairs.both": pairs.count((True, True)),
        "pairs.class": sum(same_class),
        "pairs.cluster": sum(same_cluster),
        "pairs.neither": pairs.count((False, False)),
        "rand": metrics.rand_score(classes, clusters),
        "jaccard": metrics.jaccard_score(same_class, same_cluster, zero_division=0),
        "entropy.class": entropy(table.sum(axis=1)) / unit,
        "entropy.cluster": entropy(table.sum(axis=0)) / unit,
        "mutual": metrics.mutual_info_score(classes, clusters) / unit,
        "nmi": metrics.normalized_mutual_info_score(classes, clusters, average_method=conventions["normaliser"]),
    }


def work(data, conventions, student):
    rows = data["counts"]
    columns, cells = list(zip(*rows, strict=True)), [count for row in rows for count in row]
    n = sum(cells)
    purity = sum(map(max, rows if student.believes("by-class") else columns)) / n
    student.write("purity", mean([max(c) / sum(c) for c in columns]) if student.believes("unweighted") else purity)

    def pairs(sizes):
        return sum(size * (size - 1) for size in sizes) / (1 if student.believes("ordered-pairs") else 2)

    classes, clusters = list(map(sum, rows)), list(map(sum, columns))
    if student.believes("swapped"):
        classes, clusters = clusters, classes
    both, everything = student.write("pairs.both", pairs(cells)), pairs([n])
    either = student.write("pairs.class", pairs(classes)) + student.write("pairs.cluster", pairs(clusters))
    neither = student.write("pairs.neither", everything - either + (0 if student.believes("overlap-twice") else both))
    student.write("rand", (both + (0 if student.believes("together-only") else neither)) / everything)
    divisor = student.pick("jaccard", (everything - neither, either - both))
    student.write("jaccard", both / (everything if student.believes("all-pairs") else divisor))

    def spread(sizes):
        return -sum(
            size / n * math.log(size / n, 2 if conventions["log_base"] == 2 else math.e) for size in sizes if size
        )

    one, other = student.write("entropy.class", spread(classes)), student.write("entropy.cluster", spread(clusters))
    joint = student.jot(spread(cells))
    mutual = student.write("mutual", joint if student.believes("joint-entropy") else one + other - joint)
    if conventions["normaliser"] == "arithmetic":
        student.write("nmi", mutual / (one + other) * (1 if student.believes("no-half") else 2))
    elif one * other < 0:
        raise Stuck
    else:
        student.write("nmi", mutual / (one * other) ** (1 if student.believes("no-root") else 0.5))
