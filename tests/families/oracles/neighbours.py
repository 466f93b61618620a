"""Neighbours by brute force: a tie-break is an order of the points, and every set of k points is tried."""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from tests.families.oracles import floats


def distances_to(query, x, conventions):
    metric = {"euclidean": "euclidean", "manhattan": "cityblock"}[conventions["distance"]]
    return cdist([floats(query)], floats(x), metric)[0]


def valid_sets(distances, k, conventions):
    """Indices from 0, nearest first."""
    keys = [(round(d, 9), i if conventions["distance_ties"] == "first" else 0) for i, d in enumerate(distances)]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return [
        list(chosen)
        for chosen in combinations(order, k)
        if all(keys[other] >= keys[chosen[-1]] for other in order if other not in chosen)
    ]


def valid_classes(distances, labels, k, conventions):
    found = set()
    for chosen in valid_sets(distances, k, conventions):
        votes = [labels[i] for i in chosen]
        leading = [i for i in chosen if votes.count(labels[i]) == max(map(votes.count, votes))]
        if conventions["ties"] == "nearest":
            level = [i for i in leading if np.isclose(distances[i], distances[leading[0]])]
            leading = level[:1] if conventions["distance_ties"] == "first" else level
        found |= {labels[i] for i in leading}
    return found


def search_parts(data, conventions):
    distances = distances_to(data["query"], data["x"], conventions)
    parts = {f"distance.{row}": distance for row, distance in enumerate(distances, 1)}
    for k in data["k"]:
        sets = [sorted(i + 1 for i in chosen) for chosen in valid_sets(distances, k, conventions)]
        parts[f"neighbours.{k}"] = sets.__contains__
    return distances, parts
