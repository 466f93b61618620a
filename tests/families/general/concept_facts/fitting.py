"""Regression, regularisation and neural networks."""

from itertools import product

import numpy as np
from scipy.ndimage import correlate
from scipy.signal import convolve2d
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.metrics import log_loss

from tests.families.general.concept_facts.reading import (
    always,
    curves,
    edges,
    gradient,
    groups,
    lowest,
    numbers,
    options,
    plots,
    rows,
    same,
)
from tests.families.oracles.concept import WRITTEN


def _sample(rng, features=2):
    x = rng.normal(size=(12, features)) + 2 * rng.normal(size=(12, 1))
    return x, x @ rng.normal(size=features) + rng.exponential(size=12)


def _error(model, x, y):
    return ((model.predict(x) - y) ** 2).sum()


def step_on_parabola():
    path = [1.0]
    for _ in range(4):
        path.append(path[-1] - gradient(np.square, path[-1])[0])
    return [same(path, [1, -1, 1, -1, 1]), same(path[1], 0), min(path) > 0, abs(path[-1]) > 1.01]


def logistic_boundary():
    x = np.linspace(-9.9, 9.9, 100)
    return [same(region, expit(4 - x) > 0.5) for region in (x < 4, x > 4, x < 3.5, x > -4)]


def residual_plot():
    x, residuals = groups(plots("residual-plot")[0])[0].T
    changes = np.c_[x, x**2], np.zeros((7, 1)), np.c_[x], np.c_[(x - x.mean()) / x.std()]
    return [LinearRegression().fit(each, residuals).score(each, residuals) > 0.01 for each in changes]


def contour_step():
    (plot,) = plots("contour-step")
    contour, *arrows = curves(plot)[1:]
    downhill = -gradient(lambda at: ((at / contour.max(axis=0)) ** 2).sum(), groups(plot)[0][0])
    tip = max(arrows, key=lambda arrow: (arrow[1] - arrow[0]) @ downhill)[1]
    return f"Arrow {min(plot['labels'], key=lambda label: np.linalg.norm(label['at'] - tip))['text']}"


def regression_units():
    x, y = _sample(np.random.default_rng(0), 1)
    old, new = LinearRegression().fit(x, y), LinearRegression().fit(100 * x, y)
    ratios = new.coef_[0] / old.coef_[0], new.intercept_ / old.intercept_
    return [same(ratios, each) for each in ((0.01, 1), (100, 1), (0.01, 0.01), (100, 100))]


def residual_facts():
    def trial(rng):
        x, y = _sample(rng, 1)
        x = x[:, 0]
        line = np.polyfit(x, y, 1)
        left = y - np.polyval(line, x)
        perpendicular = gradient(lambda at: ((y - np.polyval(at, x)) ** 2).sum() / (1 + at[0] ** 2), line)
        through = same(np.polyval(line, x.mean()), y.mean())
        return [
            same(left.sum(), 0),
            through,
            same(np.cov(x, left)[0, 1], 0),
            sum(left > 0) == 6,
            same(perpendicular, 0),
        ]

    return always(trial, 10)


def regression_extra_feature():
    def trial(rng):
        (x, y), noise = _sample(rng), rng.normal(size=12)
        wider = np.c_[x, noise]
        old, new = LinearRegression().fit(x[:8], y[:8]), LinearRegression().fit(wider[:8], y[:8])
        no_worse = [_error(new, wider[part], y[part]) <= _error(old, x[part], y[part]) for part in np.s_[:8, 8:]]
        return [*no_worse, same(new.coef_[2], 0), same(new.coef_[:2], old.coef_)]

    return always(trial, 8)


def minibatch_updates():
    return len(list(product(range(5), range(0, 1200, 40))))


def sum_or_mean():
    y = np.arange(50)
    mean, summed = (gradient(lambda at, total=total: total((y - at) ** 2), 0) for total in (np.mean, np.sum))
    return 0.1 * mean / summed


def three_fits():
    def degree(plot):
        fits = (np.polyfit(*groups(plot)[0].T, each) for each in range(7))
        x, y = curves(plot)[0].T
        return next(len(fit) - 1 for fit in fits if np.allclose(np.polyval(fit, x), y, atol=0.02))

    return [f"Degree {degree(plot)}" for plot in plots("three-fits")]


def validation_curve():
    (path,) = (each for each in plots("validation-curve")[0]["paths"] if each["legend"] == "validation")
    return min(path["through"], key=lambda point: point[1])[0]


def error_decomposition():
    return np.mean([(2 + spread - noise) ** 2 for spread, noise in product((-(3**0.5), 3**0.5), (-1, 1))])


def bayes_error():
    return min(np.abs(np.array(rule) - [0.3, 0.9]).mean() for rule in product((0, 1), repeat=2))


def sigmoid_curves():
    def fits(match, plot):
        (weight, bias), (x, y) = numbers(match), curves(plot)[0].T
        return np.allclose(expit(weight * x + bias), y, atol=0.002)

    matches = WRITTEN["sigmoid-curves"]["matches"]
    return [match for plot in plots("sigmoid-curves") for match in matches if fits(match, plot)]


def logistic_odds():
    return expit(np.log(2))


def logistic_separable():
    weights = [0.1]
    for _ in range(200):
        weights.append(weights[-1] - gradient(lambda at: np.log1p(np.exp(-at * [1, 2])).sum(), weights[-1])[0])
    steps = np.diff(weights)
    return [all(steps > 0), same(steps[-1], 0), steps[-1] < 0, len(set(np.sign(steps))) > 1]


def logistic_pull():
    def pull(label, chance):
        return abs(gradient(lambda z: np.logaddexp(0, z) - label * z, np.log(chance / (1 - chance)))[0])

    return tuple(max(map(numbers, options("logistic-pull")), key=lambda example: pull(*example)))


def cross_entropy_compare():
    models = {"P": np.full(3, 0.6), "Q": np.array([0.99, 0.99, 0.1])}
    accurate = max(models, key=lambda name: sum(models[name] > 0.5))
    likely = min(models, key=lambda name: log_loss([1, 1, 1], models[name], labels=[0, 1]))
    return f"{accurate} has the higher accuracy, {'and' if accurate == likely else f'but {likely}'} the lower"


def softmax_changes():
    scores = np.array([1, 2, 4])
    return [same(softmax(each), softmax(scores)) for each in (scores + 10, scores - 4, 2 * scores, scores / 7)]


def softmax_gradient():
    return gradient(lambda scores: -np.log(softmax(scores)[0]), np.log([0.2, 0.5, 0.3]))


def penalty_paths():
    def follows(plot, model):
        x = np.array([[1, 1], [1, -1]])
        return all(
            np.isclose(model(strength).fit(x, x @ [3, 1]).coef_[place], weight, atol=0.002)
            for place, curve in enumerate(curves(plot))
            for strength, weight in curve[1::2]
        )

    first, second = plots("penalty-paths")
    assert follows(first, lambda strength: Ridge(2 * strength, fit_intercept=False))
    assert follows(second, lambda strength: Lasso(strength, fit_intercept=False))
    return f"{second['title']}, since L1 pulls equally"


def ridge_limit():
    x, y = _sample(np.random.default_rng(0))
    found = Ridge(1e12).fit(x, y).predict(x)
    return [same(found, each) for each in (y.mean(), 0, np.median(y), LinearRegression().fit(x, y).predict(x))]


def ridge_stronger():
    def trial(rng):
        x, y = _sample(rng)
        old, new = (Ridge(strength).fit(x[:8], y[:8]) for strength in (0.1, 10))
        seen, unseen = (_error(new, x[part], y[part]) - _error(old, x[part], y[part]) for part in np.s_[:8, 8:])
        return [seen >= 0, sum(new.coef_**2) <= sum(old.coef_**2), unseen <= 0, all(new.coef_**2 <= old.coef_**2)]

    return always(trial, 15)


def ridge_units():
    x, y = _sample(np.random.default_rng(0), 1)
    before, after = (Ridge(1).fit(each, y).predict(each).std() for each in (x, x / 1000))
    return "stays" if same(before, after) else "shrinks" if after < before else "grows"


def weight_decay():
    return 4 - 0.1 * gradient(lambda weight: 0.5 / 2 * weight**2, 4)


def ridge_twins():
    x = np.arange(10.0)
    return Ridge(1e-3).fit(np.c_[x, x], 6 * x).coef_.round(3)


def logistic_intercept_only():
    best = lowest(lambda bias: -80 * np.log(expit(bias)) - 20 * np.log(expit(-bias)), -5, 5)
    texts = options("logistic-intercept-only")
    return [np.isclose(np.log(numbers(text)) if "ln" in text else numbers(text), best)[0] for text in texts]


def _relu(z):
    return np.maximum(0, z)


def activation_slopes():
    def is_slope(function, plot):
        points = np.vstack(curves(plot))
        return all(abs(gradient(function, x)[0] - y) < 0.002 for x, y in points if x)

    functions = {"tanh": np.tanh, "ReLU": _relu, "sigmoid": expit, "identity": np.positive}
    return [name for plot in plots("activation-slopes") for name in functions if is_slope(functions[name], plot)]


def network_function():
    weights, x = {(start, end): weight for start, end, weight in edges("network-function")}, np.arange(-3, 4)
    output = sum(weights[unit, "output"] * _relu(weights["input", unit] * x) for unit in ("upper", "lower"))
    return [same(output, each) for each in (abs(x), 0, _relu(x), x)]


def dense_parameters():
    return sum(np.empty(shape).size for shape in ((5, 10), 5, (3, 5), 3))


def equal_start():
    rng = np.random.default_rng(0)
    x, y = np.c_[rng.normal(size=(6, 2)), np.ones(6)], rng.normal(size=6)
    weights = np.full(9, 0.5)
    for _ in range(5):
        weights -= 0.05 * gradient(lambda w: ((expit(x @ w[:6].reshape(3, 2)) @ w[6:8] + w[8] - y) ** 2).sum(), weights)
    hidden = weights[:6].reshape(3, 2)
    return [same(*hidden.T), same(weights, 0.5), same(*hidden[:2]), not same(*hidden.T)]


def vanishing_gradient():
    def chain(value):
        for _ in range(10):
            value = expit(value)
        return value

    slopes = np.diff(chain(np.arange(-3.0, 4)))
    return [0 < min(slopes) <= max(slopes) < 1e-6, min(slopes) > 1, same(slopes, 1), not slopes.any()]


def backprop_branches():
    return gradient(lambda t: (2 * t) * t**2, 5)


def dead_relu():
    def loss(w):
        earlier = w[0]
        dead, live = _relu(w[1] * earlier + w[2]), _relu(earlier)
        return (w[3] * dead + live + w[4]) ** 2

    earlier, into, bias, out, after = gradient(loss, [1, -3, 1, 2, 1]) == 0
    return [into, out, bias, earlier, after]


def dropout_scaling():
    return (np.random.default_rng(0).random(100_000) > 0.2).mean()


def conv_size():
    return len(convolve2d(np.pad(np.ones((31, 31)), 1), np.ones((5, 5)), "valid")[::2])


def receptive_field():
    reach = np.ones((1, 1))
    for _ in range(3):
        reach = convolve2d(reach, np.ones((3, 3)))
    return reach.shape


def filter_response():
    weights = np.array([numbers(" ".join(row)) for row in rows("filter-response")])
    outputs = [weights[:, 0].sum(), weights[:, 2].sum(), weights[0].sum(), weights.sum()]
    return [output == max(outputs) for output in outputs]


def convolution_shift():
    image, weights = np.zeros((12, 12)), np.random.default_rng(0).random((3, 3))
    image[5, 5] = 1
    old, new = correlate(image, weights), correlate(np.roll(image, 1, axis=1), weights)
    pooled = (each.reshape(6, 2, 6, 2).max(axis=(1, 3)) for each in (old, new))
    return [same(np.roll(old, 1, axis=1), new), old.max() == new.max(), same(old, new), same(*pooled)]


def _attend(x, *, causal=False):
    queries, keys, values = x @ np.random.default_rng(1).normal(size=(3, 3, 3))
    weights = softmax(np.where(np.tri(len(x)) + (not causal), queries @ keys.T / 3**0.5, -np.inf), axis=1)
    return weights, values, weights @ values


def attention_order():
    x = np.random.default_rng(0).normal(size=(4, 3))
    old, new = _attend(x)[2], _attend(x[::-1])[2]
    return [same(new, old[::-1]), same(new, old), cdist(old, new).min() > 1e-6, same(new, x.mean(axis=0))]


def attention_facts():
    def trial(rng):
        x = rng.normal(size=(5, 3))
        weights, values, output = _attend(x, causal=True)
        by_query, by_key = (same(weights.sum(axis=axis), 1) for axis in (1, 0))
        unaffected = same(_attend(np.r_[x[:-1], -x[-1:]], causal=True)[2][0], output[0])
        return [by_query, same(output[0], values[0]), by_key, unaffected, same(weights.argmax(axis=1), range(5))]

    *first, unaffected, itself = always(trial, 10)
    return [*first, not unaffected, itself]


def attention_scale():
    return round(np.random.default_rng(0).normal(size=(2, 2000, 64)).prod(axis=0).sum(axis=1).std())
