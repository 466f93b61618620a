"""Neighbours by brute force: a tie-break is an order of the points, and every set of k points is tried."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from tests.families.oracles import floats
from tests.families.oracles.student import dot, numbers


def distances_to(query, x, conventions):
    metric = {"euclidean": "euclidean", "manhattan": "cityblock", "jaccard": "jaccard"}[conventions["distance"]]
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


def jaccard(a, b, student):
    first, second = ({at for at, bit in enumerate(point) if bit} for point in (a, b))
    counted = len(first & second if student.believes("similarity") else first ^ second)
    among = len(a) if student.believes("shared-zeros") else len(first | second)
    return counted if student.believes("hamming") else counted / max(among, 1)


def distance(a, b, conventions, student):
    if conventions["distance"] == "jaccard":
        return jaccard(a, b, student)
    gaps = [p - q for p, q in zip(a, b, strict=True)]
    straight = conventions["distance"] == "euclidean" and len(gaps) > 1
    if student.believes("manhattan" if straight else "euclidean"):
        straight = not straight
    if straight:
        return dot(gaps, gaps) if student.believes("no-root") else math.sqrt(dot(gaps, gaps))
    return sum(gaps) if student.believes("signed-gaps") else sum(map(abs, gaps))


def ranking(distances, conventions, student):
    """The rows of `distances`, nearest first. Where the sheet leaves a tie open, some students take the later row."""
    order = student.pick("ties", (1, -1)) if conventions["distance_ties"] == "any" else 1
    sign = -1 if student.believes("farthest") else 1
    return sorted(distances, key=lambda row: (sign * round(distances[row], 9), order * row))


def vote(rows, labels, distances, conventions, student):
    votes = Counter(labels[row - 1] for row in rows)
    if conventions["ties"] == "any":
        return student.best("vote", votes)
    leading = [row for row in rows if votes[labels[row - 1]] == max(votes.values())]
    return labels[min(leading, key=lambda row: (distances[row], row)) - 1]


def search(data, conventions, student):
    """Write the distances, and then yield each k with the student's own neighbours and distances, by row number."""
    found = [distance(point, numbers(data["query"]), conventions, student) for point in numbers(data["x"])]
    distances = {row: student.write(f"distance.{row}", each, found) for row, each in enumerate(found, 1)}
    for k in data["k"]:
        nearest = set(ranking(distances, conventions, student)[:k])
        yield k, sorted(student.write_rows(f"neighbours.{k}", nearest, len(found), same_size=True)), distances
