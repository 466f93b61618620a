from itertools import product

import numpy as np

from tests.families.oracles.neighbours import distance, distances_to, ranking, valid_classes, vote
from tests.families.oracles.student import dot, mean, numbers

SETTINGS = [
    {"ask": ["training.*"], "data": {"x": [0, 0, 2, 3, 5], "y": ["a", "b", "b", "b", "a"], "k": [1, 2, 3]}},
    {
        "conventions": {"distance": "jaccard"},
        "data": {"x": [[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 1], [1, 1, 1]], "y": list("aabba"), "k": 1},
    },
    {"ask": ["*"], "conventions": {"distance": "manhattan"}, "draw": {"points": 8, "goal": "overfit"}},
    {"ask": ["*"], "data": {"x": [0, 1, 2, 3, 5], "y": ["a", "a", "b", "b", "a"], "k": [1, 2]}},
]


def outcomes(data, conventions, k):
    """For every way of breaking the ties: the rows missed, and each fold's error."""
    x, y = data["x"], data["y"]
    folds = data.get("folds") or [[row] for row in range(1, len(x) + 1)]
    chances = {}
    for fold in folds:
        rest = [i for i in range(len(x)) if i + 1 not in fold]
        for row in fold:
            distances = distances_to(x[row - 1], [x[i] for i in rest], conventions)
            chances[row] = {
                each != y[row - 1] for each in valid_classes(distances, [y[i] for i in rest], k, conventions)
            }
    for flags in product(*chances.values()):
        wrong = dict(zip(chances, flags, strict=True))
        yield sorted(row for row in wrong if wrong[row]), [np.mean([wrong[row] for row in fold]) for fold in folds]


def training_mistakes(data, conventions, k):
    """The rows missed with nothing held out, for every way of breaking the ties."""
    x, y = data["x"], data["y"]
    chances = [
        {each != label for each in valid_classes(distances_to(point, x, conventions), y, k, conventions)}
        for point, label in zip(x, y, strict=True)
    ]
    return [[row for row, wrong in enumerate(flags, 1) if wrong] for flags in product(*chances)]


def one_of(values):
    return lambda got: np.isclose(got, values).any()


def expected(data, conventions):
    parts, means = {}, {}
    for k in data["k"]:
        trained = training_mistakes(data, conventions, k)
        parts[f"training.missed.{k}"] = trained.__contains__
        parts[f"training.error.{k}"] = one_of([len(rows) / len(data["x"]) for rows in trained])
        sets, errors = zip(*outcomes(data, conventions, k), strict=True)
        means[str(k)] = np.mean(errors, axis=1)
        parts |= {f"missed.{k}": sets.__contains__, f"error.{k}": one_of(means[str(k)])}
        parts |= {f"error.{k}.{fold}": one_of(column) for fold, column in enumerate(np.transpose(errors), 1)}
    return parts | {"best": lambda k: all(min(means[k]) <= max(other) + 1e-9 for other in means.values())}


def work(data, conventions, student):
    x, y, errors = numbers(data["x"]), list(map(str, data["y"])), {}
    rows = range(1, len(x) + 1)
    folds = data.get("folds") or [[row] for row in rows]

    def is_missed(row, voters, k):
        distances = {other: distance(x[row - 1], x[other - 1], conventions, student) for other in voters}
        return vote(ranking(distances, conventions, student)[:k], y, distances, conventions, student) != y[row - 1]

    def outside(fold, included):
        return [other for other in rows if other not in fold or included]

    for k in data["k"]:
        found = {row for row in rows if is_missed(row, outside([row], not student.believes("left-out")), k)}
        wrong = len(student.write_rows(f"training.missed.{k}", found, len(x)))
        count = len(x) - wrong if student.believes("accuracy") else wrong
        student.write(f"training.error.{k}", count if student.believes("count") else count / len(x))

    for k in data["k"]:
        leaks = student.believes("not-held-out")
        found = {row for fold in folds for row in fold if is_missed(row, outside(fold, leaks), k)}
        missed = student.write_rows(f"missed.{k}", found, len(x))
        counts = [len(set(fold) - missed if student.believes("accuracy") else set(fold) & missed) for fold in folds]
        sizes = list(map(len, folds))
        shares = [
            count if student.believes("count") else count / size for count, size in zip(counts, sizes, strict=True)
        ]
        each = [student.write(f"error.{k}.{fold}", share, shares) for fold, share in enumerate(shares, 1)]
        error = dot(each, sizes) / len(x) if student.believes("pooled") else mean(each)
        errors[str(k)] = student.write(f"error.{k}", sum(each) if student.believes("not-averaged") else error)
    # One who writes accuracies knows that more is better.
    by = max if student.believes("highest-error") or student.believes("accuracy") else min
    student.write("best", student.best("k", errors, by), errors)
