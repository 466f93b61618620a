"""Probability, naive Bayes and graphical models."""

import re
from itertools import combinations, product

import numpy as np
from scipy.optimize import brentq
from scipy.stats import beta, entropy, norm, uniform
from sklearn.naive_bayes import BernoulliNB, CategoricalNB

from tests.families.general.concept_facts.reading import (
    always,
    curves,
    edges,
    lowest,
    numbers,
    options,
    plots,
    rows,
    same,
)


def base_rate():
    joint = np.array([0.01, 0.99]) * [0.9, 0.1]
    return round(100 * joint[0] / joint.sum())


def joint_table():
    joint = np.array([row[1:] for row in rows("joint-table")], float)
    weather, arrival = joint.sum(axis=1), joint.sum(axis=0)
    found = arrival[0], joint[0, 0] / arrival[0], *joint[:, 0] / weather
    stated = [same(numbers(text), value) for text, value in zip(options("joint-table"), found, strict=False)]
    return [*stated, same(joint, np.outer(weather, arrival))]


def coin_map():
    return lowest(lambda p: -beta.pdf(p, 3, 3) * p**3 * (1 - p), 0, 1)


def uniform_mle():
    return max(np.arange(1, 20, 0.5), key=lambda top: uniform.pdf([2, 3, 7], 0, top).prod())


def bayes_parameters():
    model = BernoulliNB().fit(np.eye(2, 10), [0, 1])
    return model.feature_log_prob_.size + model.class_log_prior_.size - 1


def bayes_smoothing():
    model = CategoricalNB(alpha=1, min_categories=3).fit([[0]] * 5 + [[1]] * 2, [0] * 7)
    return np.exp(model.feature_log_prob_[0][0, 1])


def bayes_duplicate():
    x, y = np.array([1, 1, 1, 0, 1, 0, 0, 0]), np.repeat([1, 0], 4)
    once, twice = (BernoulliNB(alpha=1e-9).fit(each, y).predict_proba(each)[0, 1] for each in (np.c_[x], np.c_[x, x]))
    assert same(once, 0.75)
    return twice


def gaussian_densities():
    narrow, wide = curves(plots("gaussian-densities")[0])
    x = np.r_[-3:-1.5:0.1, -1.3:1.3:0.1, 1.5:3:0.1]
    wins = np.interp(x, *wide.T) > np.interp(x, *narrow.T)
    return [same(wins, region) for region in (abs(x) > 1.4, abs(x) < 1.4, x > 1.4, False)]


def gaussian_prior_shift():
    return tuple(brentq(lambda x, p=p: p * norm.pdf(x) - (1 - p) * norm.pdf(x, 4), 0, 4) for p in (0.5, 0.9))


def density_facts():
    u = uniform(0, 0.5)
    return [
        u.pdf(0.2) == 2,
        same(u.cdf(0.2 + 1e-9), u.cdf(0.2)),
        same(u.cdf(0.2), 0.2),
        same(u.moment(2), u.mean() ** 2),
    ]


def uncorrelated():
    u = np.array([-1, 0, 1])
    linear, related = not same(np.cov(u, u**2)[0, 1], 0), not same(np.mean(u**2 == 0), np.mean(u[u == 0] ** 2 == 0))
    return [related and not linear, not (linear or related), linear and related, linear and not related]


def information_facts():
    def trial(rng):
        joint, (p, q) = rng.dirichlet(np.ones(6)).reshape(2, 3), rng.dirichlet(np.ones(3), 2)
        u, v, both = entropy(joint.sum(axis=1)), entropy(joint.sum(axis=0)), entropy(joint.ravel())
        u_given_v, v_given_u = (joint.sum(axis=axis) @ entropy(joint, axis=axis) for axis in (0, 1))
        holding = [u_given_v <= u, same(u - u_given_v, v - v_given_u), entropy(p, q) >= 0, both >= u]
        return [*holding, same(entropy(p, q), entropy(q, p)), same(both, u + v)]

    return always(trial, 5)


class _Network:
    """The joint distribution of a network of binary nodes, with random tables."""

    def __init__(self, arrows):
        self.nodes, self.joint = sorted({node for arrow in arrows for node in arrow}), 1
        rng = np.random.default_rng(0)
        for node in self.nodes:
            table = rng.uniform(0.05, 1, [1 + (each == node or (each, node) in arrows) for each in self.nodes]) ** 2
            self.joint = self.joint * table / table.sum(axis=self.nodes.index(node), keepdims=True)

    def p(self, nodes, given=()):
        def marginal(kept):
            return self.joint.sum(tuple(at for at, each in enumerate(self.nodes) if each not in kept), keepdims=True)

        return marginal([*nodes, *given]) / marginal(given)

    def independent(self, first, second, *given):
        return same(self.p([first, second], given), self.p([first], given) * self.p([second], given))


def _nodes(text):
    return re.findall(r"\$(\w+)\$", text)


def _independences(name):
    network = _Network(edges(name))
    return [network.independent(*_nodes(text)) for text in options(name)]


def net_separation():
    return _independences("net-separation")


def hmm_independences():
    return _independences("hmm-independences")


def net_factorisation():
    network = _Network(edges("net-factorisation"))

    def multiplied(text):
        joint = 1
        for node, given in re.findall(r"P\((\w)(.*?)\)", text):
            joint = joint * network.p([node], re.findall("[A-Z]", given))
        return joint

    return [same(multiplied(text), network.joint) for text in options("net-factorisation")]


def net_blanket():
    network = _Network(edges("net-blanket"))
    others = (_nodes(text)[0] for text in options("net-blanket"))
    return [not network.independent("U", other, *set(network.nodes) - {"U", other}) for other in others]


def net_equivalent():
    def independences(text):
        links = re.findall(r"([STU]) \\(to|leftarrow) (?=([STU]))", text)
        network = _Network([(a, b) if arrow == "to" else (b, a) for a, arrow, b in links])
        pairs = combinations("STU", 2)
        return [network.independent(*pair, *given) for pair in pairs for given in ((), set("STU") - set(pair))]

    return [independences(text) == independences(r"S \to T \to U") for text in options("net-equivalent")]


def net_parameters():
    return sum(np.empty(shape)[..., 1:].size for shape in (4, 3, (4, 3, 2)))


def explaining_away():
    joint = np.outer([0.99, 0.01], [0.99, 0.01]) * [[0.001, 0.9], [0.9, 0.99]]  # by burglary and earthquake
    before, after = joint[1].sum() / joint.sum(), joint[1, 1] / joint[:, 1].sum()
    return [0 < after < before, same(before, after), after > before, after == 0]


def net_marginal():
    return np.dot([0.2, 0.8], [0.9, 0.1])


def net_learning():
    return lowest(lambda p: -15 * np.log(p) - (20 - 15) * np.log(1 - p), 0, 1)


def rejection_sampling():
    both, rash_only, flu_only, neither = 0.005, 0.02 - 0.005, 0.1 - 0.005, 1 - 0.02 - 0.1 + 0.005
    counts = np.random.default_rng(0).multinomial(10_000, [both, rash_only, flu_only, neither], 100)
    return round(counts[:, :2].sum(axis=1).mean(), -1)


def hmm_cost():
    def terms(states, length):
        return len(list(product(range(1, length), range(states), range(states))))

    return round(terms(6, 200) / terms(3, 100))


def hmm_forward_meaning():
    return 0.03 / sum([0.03, 0.01])


def hmm_best_path():
    paths = {(first, second): float(chance) for first, second, chance in rows("hmm-best-path")}
    best = (max(("Sun", "Rain"), key=lambda s, t=t: sum(paths[path] for path in paths if path[t] == s)) for t in (0, 1))
    return f"{', '.join(max(paths, key=paths.get))} is most probable; step by step gives {', '.join(best)}."


def markov_two_steps():
    moves = {(start, end): chance for start, end, chance in edges("markov-two-steps")}
    return sum(moves["Sun", between] * moves[between, "Sun"] for between in ("Sun", "Rain"))
