"""The bank's concept questions whose answers can be computed, computed."""

import re
from itertools import product

import numpy as np
from scipy.optimize import linprog
from scipy.stats import entropy
from sklearn.svm import SVC

from tests.families.oracles.concept import WRITTEN


def rights(question):
    return [option.get("right", False) for option in WRITTEN[question]["options"]]


def test_the_entropy_curve():
    def h(p):
        return entropy([p, 1 - p], base=2)

    curve = [h(p) for p in np.linspace(0, 1, 101)]
    claims = [np.isclose(h(0.2), h(0.8)), max(curve) == 1, h(1) == 1, np.isclose(h(0.25), h(0.5) / 2), min(curve) < 0]
    assert rights("entropy-curve") == claims


def test_the_nodes_entropies():
    stated = [float(re.search(r"[\d.]+", pair["match"])[0]) for pair in WRITTEN["node-entropies"]["pairs"]]
    assert stated == [round(entropy(counts, base=2), 2) for counts in ([8], [6, 2], [4, 4], [2] * 4)]


def test_the_best_leaf_and_each_options_stated_error():
    options = WRITTEN["tree-regression-leaf"]["options"]
    errors = [((np.array([1, 2, 3, 10]) - float(option["text"])) ** 2).sum() for option in options]
    assert rights("tree-regression-leaf") == [error == min(errors) for error in errors]
    assert [int(re.findall(r"\d+", option["why"])[-1]) for option in options] == errors


def test_which_labellings_are_separable():
    def separable(rule):
        rows = [np.array([a, b, 1]) * (-1 if rule(a, b) else 1) for a, b in product((0, 1), repeat=2)]
        return linprog(np.zeros(3), A_ub=rows, b_ub=-np.ones(4), bounds=(None, None)).success

    assert rights("separable-functions") == list(map(separable, [min, max, np.greater, np.not_equal, np.equal]))


def test_which_votes_can_tie():
    def can_tie(classes, k):
        tallies = (sorted(np.bincount(votes, minlength=classes)) for votes in product(range(classes), repeat=k))
        return any(tally[-1] == tally[-2] for tally in tallies)

    assert rights("knn-ties") == [can_tie(*case) for case in ((2, 4), (3, 3), (2, 5), (3, 1))]


def test_the_kkt_cases_on_a_trained_machine():
    y = np.repeat([1, -1], 30)
    x = np.random.default_rng(0).normal(size=(60, 2)) + y[:, None] * 0.7
    model = SVC(kernel="linear", C=1, tol=1e-9).fit(x, y)
    alpha = np.zeros(60)
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    m = np.round(y * model.decision_function(x), 4)
    found = []
    for case in (m[alpha == 0], m[(alpha > 0) & (alpha < 1)], m[alpha == 1]):
        found.append(
            "$m = 1$" if set(case) == {1} else r"$m \geq 1$" if min(case) >= 1 else r"$m \leq 1$" * bool(max(case) <= 1)
        )
    assert [pair["match"] for pair in WRITTEN["svm-kkt"]["pairs"]] == found
