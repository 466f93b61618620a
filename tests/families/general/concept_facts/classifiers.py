"""Trees, neighbours, the perceptron, SVMs and ensembles."""

from itertools import combinations, product

import numpy as np
from scipy.optimize import LinearConstraint, minimize
from scipy.spatial.distance import cdist, cityblock, euclidean
from scipy.stats import binom, entropy
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC

from tests.families.general.concept_facts.reading import (
    always,
    curves,
    gradient,
    groups,
    labelled,
    lowest,
    numbers,
    options,
    plots,
    rows,
    same,
    separable,
)
from tests.families.oracles.concept import WRITTEN

CORNERS = list(product((0, 1), repeat=2))


def entropy_curve():
    def h(p):
        return entropy([p, 1 - p], base=2)

    curve = [h(p) for p in np.linspace(0, 1, 101)]
    return [same(h(0.2), h(0.8)), max(curve) == 1, h(1) == 1, same(h(0.25), h(0.5) / 2), min(curve) < 0]


def node_entropies():
    return [f"{entropy(counts, base=2):.2g} bit" for counts in ([8], [6, 2], [4, 4], [2] * 4)]


def tree_regression_leaf():
    return lowest(lambda value: ((np.array([1, 2, 3, 10]) - value) ** 2).sum(), 0, 10)


def tree_read():
    def approves(applicant):
        values = dict(zip(("Income", "Debt", "Age"), numbers(applicant), strict=True))
        (node,) = WRITTEN["tree-read"]["figure"]["trees"]
        while "children" in node:
            edge = "yes" if values[node["text"].split()[0]] <= numbers(node["text"])[0] else "no"
            node = next(child for child in node["children"] if child["edge"] == edge)
        return node["text"] == "Approve"

    return list(map(approves, options("tree-read")))


def tree_partition():
    def is_a_tree(cuts):
        boxes = [np.array([[0, 0], [6, 6]])]
        for _, (start, end), axis in product(cuts, cuts, (0, 1)):
            for place, box in enumerate(boxes):
                is_across = sorted([start[1 - axis], end[1 - axis]]) == list(box[:, 1 - axis])
                if is_across and box[0, axis] < start[axis] == end[axis] < box[1, axis]:
                    boxes.append(box.copy())
                    boxes[place][1, axis] = boxes[-1][0, axis] = start[axis]
        return len(boxes) == len(cuts) + 1

    possible = {f"Plot {plot['title']}": is_a_tree(curves(plot)) for plot in plots("tree-partition")}
    return [possible[text] for text in options("tree-partition")]


def tree_table_gain():
    columns = dict(zip(WRITTEN["tree-table-gain"]["table"]["header"], np.array(rows("tree-table-gain")).T, strict=True))
    return [same(mutual_info_score(columns[name], columns["Buys"]), 0) for name in options("tree-table-gain")]


def tree_misclassification():
    gini, error = (
        (impurity(1) + impurity(0.6)) / 2 < impurity(0.8) - 1e-9
        for impurity in (lambda p: 2 * p * (1 - p), lambda p: min(p, 1 - p))
    )
    return [gini and not error, error and not gini, gini and error, not (gini or error)]


def knn_ties():
    def can_tie(classes, k):
        tallies = (sorted(np.bincount(votes, minlength=classes)) for votes in product(range(classes), repeat=k))
        return any(tally[-1] == tally[-2] for tally in tallies)

    return [can_tie(*case) for case in ((2, 4), (3, 3), (2, 5), (3, 1))]


def knn_plot():
    (plot,) = plots("knn-plot")
    models = (KNeighborsClassifier(int(numbers(text)[0])).fit(*labelled(plot)[:2]) for text in options("knn-plot"))
    return [model.predict(groups(plot)[2])[0] == 1 for model in models]


def knn_metrics():
    first, second = ("P" if far((0, 0), (3, 3)) < far((0, 0), (0, 5)) else "Q" for far in (euclidean, cityblock))
    return f"{first} by Euclidean distance, and {second} by"


def knn_dimensions():
    points = np.random.default_rng(0).random((1001, 500))
    few, many = (cdist(points[:1, :size], points[1:, :size]) for size in (2, 500))
    before, after = few.min() / few.max(), many.min() / many.max()
    return [before < 0.1 < 0.8 < after <= 1, after < before, same(before, after), after > 1]


def knn_extrapolation():
    return KNeighborsRegressor(3).fit([[1], [2], [3], [4], [5]], [2, 4, 6, 8, 10]).predict([[100]])


def knn_leave_one_out():
    x = [[0], [1], [3], [7], [9]]
    return 1 - cross_val_score(KNeighborsClassifier(1), x, list("++---"), cv=LeaveOneOut()).mean()


def knn_two_points():
    lines = [[(0, 5), (2, 1)], [(0, 0), (2, 1)], [(0, 2), (2, 1)], [(2, 0), (2, 1)]]
    return [same(*cdist([(0, 0), (4, 2)], line)) for line in lines]


def knn_weighted():
    models = (KNeighborsClassifier(3, weights=each) for each in ("uniform", "distance"))
    plain, weighted = (model.fit([[1], [3], [4]], ["cat", "dog", "dog"]).predict([[0]])[0] for model in models)
    return f"{plain.title()} with the plain vote; {weighted} with"


def knn_same_neighbours():
    def trial(rng):
        x, turn = rng.normal(size=(20, 2)), np.array([[0.6, -0.8], [0.8, 0.6]])
        changed = x + np.array([100, 0]), x @ turn, np.c_[x, [7] * 20], np.c_[x, x[:, 0]], 5 * x
        return [cdist(each[:1], each[1:]).argmin() == cdist(x[:1], x[1:]).argmin() for each in changed]

    return always(trial)


def separable_functions():
    rules = min, max, np.greater, np.not_equal, np.equal
    return [separable(CORNERS, [rule(*corner) for corner in CORNERS]) for rule in rules]


def perceptron_plot():
    (plot,) = plots("perceptron-plot")
    x, y, names = labelled(plot)
    weights, (line,) = curves(plot)[0][-1], plot["lines"]
    assert same([*weights, 0], [line["a"], line["b"], line["c"]])
    wrong = {f"Point {name}" for name, margin in zip(names, y * (x @ weights), strict=True) if margin <= 0}
    return [text in wrong for text in options("perceptron-plot")]


def _perceptron(x, y, rate):
    weights, mistakes = np.zeros(x.shape[1]), []
    for visit, (row, label) in enumerate(zip(x, y, strict=True)):
        if label * (weights @ row) <= 0:
            weights += rate * label * row
            mistakes.append(visit)
    return weights / np.linalg.norm(weights), mistakes


def perceptron_rate():
    def trial(rng):
        x, y = np.c_[rng.normal(size=(30, 2)), np.ones(30)], rng.choice([-1, 1], 30)
        (line, first), (other, second) = _perceptron(x, y, 1), _perceptron(x, y, 0.1)
        alike = same(line, other)
        return [first == second and alike, len(second) > len(first), len(second) < len(first), not alike]

    return always(trial, 5)


def perceptron_update():
    def trial(rng):
        x, weights = rng.normal(size=(8, 2)), 3 * rng.normal(size=2)  # each row times its label
        x[0] *= -np.sign(x[0] @ weights)
        old, new = x @ weights, x @ (weights + x[0])
        longer = np.linalg.norm(weights + x[0]) > np.linalg.norm(weights)
        return [new[0] > old[0], new[0] > 0, sum(new <= 0) < sum(old <= 0), longer]

    return always(trial)


def perceptron_scaling():
    def bound(signed):
        shortest = minimize(lambda w: w @ w, [1, 1], constraints=LinearConstraint(signed, lb=1), tol=1e-12)
        return (signed**2).sum(axis=1).max() * shortest.fun

    signed = np.array([(3, 4), (1, 0)])
    assert same(bound(signed), 25)
    return bound(10 * signed)


def perceptron_counts():
    return (np.array([2, 1, 0]) * [1, -1, 1]) @ [(1, 2), (3, 1), (0, 4)]


def perceptron_no_bias():
    biased, plain = (separable([1, 2, 4, 5], [0, 0, 1, 1], bias=bias) for bias in (True, False))
    return [biased and not plain, plain, plain, not (biased or plain)]


def perceptron_distance():
    def distance(across):
        return euclidean((3, 4), (across, (5 - 3 * across) / 4))

    return distance(lowest(distance, -9, 9))


def perceptron_same_classifier():
    x = np.c_[np.random.default_rng(0).normal(size=(200, 2)) * 5, np.ones(200)]
    return [same(x @ numbers(text) > 0, x @ [2, -1, 3] > 0) for text in options("perceptron-same-classifier")]


def perceptron_lifting():
    x = np.array([-3, 3, -1, 1])
    return [separable(np.c_[x, extra], [1, 1, 0, 0]) for extra in (x**2, abs(x), 2 * x + 1, x**3)]


def _overlapping():
    y = np.repeat([1, -1], 30)
    return np.random.default_rng(0).normal(size=(60, 2)) + y[:, None] * 0.7, y


def _multipliers_and_margins():
    x, y = _overlapping()
    model = SVC(kernel="linear", C=1, tol=1e-9).fit(x, y)
    alpha = np.zeros(60)
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return alpha, np.round(y * model.decision_function(x), 4)


def svm_kkt():
    alpha, m = _multipliers_and_margins()
    return [
        "m = 1" if set(case) == {1} else r"\geq 1" if min(case) >= 1 else r"\leq 1" if max(case) <= 1 else "nothing"
        for case in (m[alpha == 0], m[(alpha > 0) & (alpha < 1)], m[alpha == 1])
    ]


def svm_soft_bias():
    x = np.array([(-1, 0), (-1.8, 0.4)])
    old, new = (SVC(kernel="linear", C=10, tol=1e-9).fit(each, [1, -1]) for each in (x, np.add(x, (4, 1))))
    assert np.allclose([*old.coef_[0], *old.intercept_], [2, -1, 3], atol=1e-4)
    return new.intercept_[0].round(3)


def svm_penalty():
    x, y = _overlapping()
    low, high = (SVC(kernel="linear", C=penalty).fit(x, y) for penalty in (0.01, 10))
    before, after = (np.maximum(0, 1 - y * model.decision_function(x)).sum() for model in (low, high))
    width = "narrower" if np.linalg.norm(high.coef_) > np.linalg.norm(low.coef_) else "wider"
    return f"{width} margin, with {'less' if after < before else 'more'}"


def svm_plot():
    x, y, names = labelled(plots("svm-plot")[0])
    support = {f"Point {names[row]}" for row in SVC(kernel="linear", C=1e6, tol=1e-9).fit(x, y).support_}
    return [text in support for text in options("svm-plot")]


def svm_slack():
    return f"is {max(0, 1 - 0.4)}, and it is classified {'correctly' if np.sign(0.4) == 1 else 'wrongly'}"


def svm_multiplier_balance():
    # The multipliers 0.5 and 1.5 arise where the positive points are 3 and 1 to the sides of the negative one.
    model = SVC(kernel="linear", C=1e6, tol=1e-9).fit([(1, 3), (1, -1), (0, 0)], [1, 1, -1])
    negative, *positive = model.dual_coef_[0]
    assert np.allclose(positive, [0.5, 1.5], atol=1e-5)
    return round(-negative, 4)


def kernel_closure():
    def trial(rng):
        first, second = (each @ each.T for each in rng.normal(size=(2, 5, 3)))
        grams = first + second, first * second, 3 * first, first + 1, first - second
        return [np.linalg.eigvalsh(gram).min() > -1e-9 for gram in grams]

    return always(trial)


def rbf_width():
    x, y = _overlapping()
    model = SVC(gamma=1e6, C=1e3).fit(x[::2], y[::2])
    seen, new = model.score(x[::2], y[::2]), model.score(x[1::2], y[1::2])
    return [seen == 1 and new < 0.6, seen < 0.6, len(model.support_) < 15, new > 0.7]


def majority_vote():
    return binom.sf(1, 3, 0.2)


def bootstrap_share():
    return round(np.mean([len(set(each)) for each in np.random.default_rng(0).integers(1000, size=(100, 1000))]) / 10)


def averaging_correlated():
    return round((10 * (0.3 + 0.7 * np.eye(1000))).mean(), 1)


def out_of_bag():
    return tuple(int(tree) for tree, sample in rows("out-of-bag") if 2 not in numbers(sample))


def _vote(error):
    return lowest(lambda vote: error * np.exp(vote) + (1 - error) * np.exp(-vote), -5, 5)


def _reweighted(weights, margins):
    scaled = weights * np.exp(-_vote(weights[margins < 0].sum()) * margins)
    return scaled / scaled.sum()


def boosting_plot():
    (plot,) = plots("boosting-plot")
    x, y, names = labelled(plot)
    agreement = y * np.sign(-plot["lines"][0]["c"] - x[:, 0])
    stumps = [np.sign(column - value - 0.5) for column in x.T for value in set(column)]
    assert sum(abs(y @ stump) >= agreement.sum() for stump in stumps) == 1, "the dashed stump must be the best"
    weights = _reweighted(np.full(len(y), 1 / len(y)), agreement)
    return tuple(sorted(int(name) for name, weight in zip(names, weights, strict=True) if same(weight, max(weights))))


def boosting_weight():
    return _reweighted(np.full(10, 0.1), np.repeat([-1, 1], [2, 8]))[0]


def boosting_votes():
    votes = (round(_vote(error), 4) for error in (0.05, 0.45, 0.5, 0.95))
    return [
        f"{'Large' if abs(vote) > 1 else 'Small'} and {'positive' if vote > 0 else 'negative'}" if vote else "zero"
        for vote in votes
    ]


def boosting_prediction():
    score = np.dot([1.2, 0.4, 0.5], [-1, 1, 1])
    return score, np.sign(score)


def boosting_guarantees():
    def trial(rng):
        learners = np.array(list(product((-1, 1), repeat=8)))  # whether each is right on each example
        unseen = rng.choice([-1, 1], size=(256, 30))
        weights, votes, history = np.full(8, 1 / 8), np.zeros(256), []
        for _ in range(60):
            errors = (learners < 0) @ weights
            chosen = rng.choice(np.flatnonzero((errors > 0.1) & (errors < 0.4)))
            votes[chosen] += _vote(errors[chosen])
            weights = _reweighted(weights, learners[chosen])
            history.append((np.exp(-votes @ learners).mean(), sum(votes @ learners <= 0), errors[chosen]))
        loss, wrong, error = np.diff(history, axis=0).T
        return [all(loss < 0), history[-1][1] == 0, all(wrong <= 0), all(votes @ unseen > 0), all(error < 0)]

    return always(trial, 20)


def gradient_boosting_target():
    return -gradient(lambda predicted: ((predicted - [5, 8, 9]) ** 2).sum() / 2, [6, 6, 9])


def stump_sums():
    x = np.array(list(product(np.arange(0.125, 3, 0.25), repeat=2)))
    stumps = np.hstack([np.sign(x - threshold) for threshold in np.arange(0.5, 3, 0.5)])
    between = (x > 1) & (x < 2)
    regions = between[:, 0], between.all(axis=1), between.any(axis=1), x[:, 0] > x[:, 1]
    return [separable(stumps, region) for region in regions]


def vote_table():
    right = {name: np.array(results) == "right" for name, *results in rows("vote-table")}
    perfect = {"{}, {} and {}".format(*trio) for trio in combinations(right, 3) if min(sum(map(right.get, trio))) >= 2}
    return [text in perfect for text in options("vote-table")]
