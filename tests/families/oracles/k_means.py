import math
from itertools import permutations, product

import numpy as np
from scipy.spatial.distance import cdist

from tests.families.oracles import floats
from tests.families.oracles.student import as_text, mean, numbers

SETTINGS = [
    {"conventions": {"distance": "manhattan", "ties": "first"}, "draw": {"difficulty": "hard"}},
    {"conventions": {"empty": "farthest"}, "draw": {"goal": "empty-cluster"}},
    {"ask": ["*"], "data": {"x": [1, 2, 4, 7, 12], "centres": [0, 4, 30], "steps": 3}},
]


def expected(data, conventions):
    """Lloyd's algorithm. The key gives a tied point to the first centre, as `argmin` does."""
    x, centres, parts = floats(data["x"]), floats(data["centres"]), {}
    for step in range(1, data["steps"] + 1):
        gaps = cdist(x, centres, {"manhattan": "cityblock"}.get(conventions["distance"], "euclidean")).round(9)
        labels = gaps.argmin(axis=1)
        spare = centres if conventions["empty"] == "stay" else [x[gaps.min(axis=1).argmax()]] * len(centres)
        centres = np.array([x[labels == at].mean(axis=0) if at in labels else each for at, each in enumerate(spare)])
        parts[f"assign.{step}"] = are_nearest(labels + 1, gaps, conventions)
        parts[f"centres.{step}"] = centres if x.shape[1] > 1 else centres[:, 0]
        parts[f"objective.{step}"] = ((x - centres[labels]) ** 2).sum()
    return parts | {"draw.centres": are_placed(centres)}


def are_nearest(labels, gaps, conventions):
    """A test that labels are the key's. Its `by_eye` also passes other names, and any tie-break that is allowed."""

    def test(got):
        return list(got) == list(labels)

    test.by_eye = lambda got: groups(got) in valid_groups(gaps, conventions)
    return test


def valid_groups(gaps, conventions):
    nearest = [[at for at, gap in enumerate(row) if gap == min(row)] for row in gaps]
    return list(map(groups, product(*(each if conventions["ties"] == "any" else each[:1] for each in nearest))))


def groups(labels):
    return {frozenset(at for at, each in enumerate(labels) if each == label) for label in labels}


def are_placed(centres):
    def test(got):
        return np.allclose(got, centres)

    test.by_eye = lambda got: look_alike(got, centres)
    return test


def look_alike(one, other):
    """Whether points could pass for each other on a plot some 12 units wide. It errs towards yes."""
    return any(max(map(math.dist, order, other)) < 0.6 for order in permutations(one))


def squared(a, b):
    return sum((p - q) ** 2 for p, q in zip(a, b, strict=True))


def gap(a, b, by_axes):
    return round(sum(abs(p - q) for p, q in zip(a, b, strict=True)) if by_axes else squared(a, b), 9)


def nearest(row, gaps, conventions, student):
    return student.best(f"tie {row}", gaps, min) if conventions["ties"] == "any" else min(gaps, key=gaps.get)


def assign(x, centres, conventions, student, is_first):
    by_axes = (conventions["distance"] == "manhattan") != student.believes("other-distance")
    hasty, centres, sizes, labels = is_first and student.believes("moved-early"), list(centres), [1] * len(centres), []
    for row, point in enumerate(x):
        gaps = {at: gap(point, centre, by_axes) for at, centre in enumerate(centres)}
        at = min(gaps, key=gaps.get) if hasty else nearest(row, gaps, conventions, student)
        labels.append(at + 1)
        if hasty:
            sizes[at] += 1
            centres[at] = [old + (new - old) / sizes[at] for old, new in zip(centres[at], point, strict=True)]
    return labels


def write_labels(part, labels, count, valid, student):
    """A slip puts one point in another cluster."""
    others = [[*labels[:at], new, *labels[at + 1 :]] for at in range(len(labels)) for new in range(1, count + 1)]

    def is_no_slip(value):
        return not set(value) <= set(range(1, count + 1)) or groups(value) in valid

    return list(map(round, student.write(part, labels, others, as_good=is_no_slip)))


def moved(x, labels, centres, conventions, student):
    extra, by_all = student.believes("centre-counted"), student.believes("divided-by-all")
    farthest = max(
        x, key=lambda point: min(gap(point, each, conventions["distance"] == "manhattan") for each in centres)
    )
    for number, old in enumerate(centres, 1):
        if own := [point for point, label in zip(x, labels, strict=True) if label == number]:
            yield [sum(column) / len(x if by_all else column) for column in zip(*own, *[old] * extra, strict=True)]
        else:
            yield old if conventions["empty"] == "stay" else farthest


def points_text(points):
    return ", ".join(f"({', '.join(map(as_text, point))})" for point in points)


def work(data, conventions, student):
    x = numbers(data["x"])
    before = centres = numbers(data["centres"])
    for step in range(1, data["steps"] + 1):
        labels = assign(x, before if student.believes("old-centres") else centres, conventions, student, step == 1)
        gaps = [[gap(point, each, conventions["distance"] == "manhattan") for each in centres] for point in x]
        valid = valid_groups(gaps, conventions)
        if groups(labels) in valid:  # a misconception that only settles a tie is the same as none
            labels = [nearest(row, dict(enumerate(each)), conventions, student) + 1 for row, each in enumerate(gaps)]
        labels = write_labels(f"assign.{step}", labels, len(centres), valid, student)
        before, centres = centres, list(moved(x, labels, centres, conventions, student))
        centres = student.write(f"centres.{step}", centres, text=points_text)
        used = before if student.believes("old-centres") else centres
        squares = [squared(point, used[label - 1]) for point, label in zip(x, labels, strict=True)]
        terms = list(map(math.sqrt, squares)) if student.believes("not-squared") else squares
        student.write(f"objective.{step}", mean(terms) if student.believes("averaged") else sum(terms))
    student.write("draw.centres", centres, text=points_text, as_good=lambda drawn: look_alike(drawn, centres))
