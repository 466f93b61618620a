"""Estimates come from scipy's densities, by numerical search and integration. No closed form is used."""

import math

import numpy as np
from scipy import integrate, optimize, stats

from tests.families.oracles import floats, python_value
from tests.families.oracles.student import Stuck, dot, numbers

PRECISION = 1e-6
SETTINGS = [
    {"ask": ["*"], "draw": {"difficulty": "hard"}},
    {"draw": {"model": "gaussian", "prior": "none"}},
]


def each_density(data, theta, x):
    """The logarithm of each observation's probability or density."""
    return {
        "bernoulli": lambda: stats.bernoulli.logpmf(x, theta),
        "poisson": lambda: stats.poisson.logpmf(x, theta),
        "exponential": lambda: stats.expon.logpdf(x, scale=1 / theta),
        "gaussian": lambda: stats.norm.logpdf(x, theta, math.sqrt(floats(data.get("variance", 1)))),
        "uniform": lambda: stats.uniform.logpdf(x, 0, theta),
    }[data["model"]]()


def density(data, theta, x):
    return each_density(data, theta, x).sum()


def belief(kind, first, second, theta):
    return {
        "beta": lambda: stats.beta.logpdf(theta, first, second),
        "gamma": lambda: stats.gamma.logpdf(theta, first, scale=1 / second),
        "gaussian": lambda: stats.norm.logpdf(theta, first, math.sqrt(second)),
        "pareto": lambda: stats.pareto.logpdf(theta, first, scale=second),
    }[kind]()


def peak(function, low, high):
    """The best of an inner search and the two ends, where a peak may sit."""
    inner = optimize.minimize_scalar(lambda t: -function(t), bounds=(low, high), options={"xatol": 1e-10}).x
    return max((low, high, inner), key=function)


def expected(data, conventions):
    x, prior, model = floats(data["x"]), data.get("prior", {}), data["model"]
    parts = {"sum": x.sum(), "squares": x @ x, "maximum": x.max()}
    if model == "gaussian" and "variance" not in data and not prior:
        return parts | of_gaussian(x)
    other = np.array([1, 0, 1, 1, 0, 1, 0]) * (1 if model == "bernoulli" else 3)
    low, high = {"bernoulli": (1e-12, 1 - 1e-12), "gaussian": (-60, 60)}.get(model, (1e-12, 60))

    def best(sample, weight=lambda theta: 0, least=low):
        start = max(least, sample.max()) if model == "uniform" else low
        return peak(lambda theta: density(data, theta, sample) + weight(theta), start, high)

    def on_another_sample(text):
        return python_value(text, n=len(other), S=other.sum(), M=other.max())

    def is_the_log_likelihood(text):
        places = np.array([0.2, 0.5, 0.9]) + (x.max() if model == "uniform" else 0)
        return np.ptp([python_value(text, theta=theta) - density(data, theta, x) for theta in places]) < 1e-8

    parts |= {"log_likelihood": is_the_log_likelihood}
    if prior.get("type") == "table":
        return parts | of_table(data, x, floats(prior["values"]), floats(prior["p"]))
    parts |= {"mle": best(x), "estimator": lambda text: np.isclose(on_another_sample(text), best(other))}
    if not prior:
        return parts
    pair = floats([prior[name] for name in (("mean", "variance") if model == "gaussian" else ("a", "b"))])

    def weight(theta):
        return belief(prior["type"], *pair, theta)

    def joint(theta):
        return density(data, theta, x) + weight(theta)

    mode = best(x, weight, pair[1])
    ends = (mode, mode * 1e4) if model == "uniform" else (low, high)
    places = np.geomspace(*ends, 40_001) if model == "uniform" else np.linspace(*ends, 40_001)
    logs = weight(places) + sum(each_density(data, places, value) for value in x)
    heights = np.exp(logs - logs.max())

    def is_the_posterior(found):
        near = mode + np.array([0.1, 0.2, 0.3]) * (-1 if model == "bernoulli" and mode > 0.5 else 1)
        starts_right = model != "uniform" or np.isclose(found[1], mode)
        return starts_right and np.ptp([belief(prior["type"], *found, each) - joint(each) for each in near]) < 1e-8

    return parts | {
        "posterior": is_the_posterior,
        "map": mode,
        "map_estimator": lambda text: np.isclose(on_another_sample(text), best(other, weight, pair[1])),
        "posterior_mean": integrate.simpson(places * heights, x=places) / integrate.simpson(heights, x=places),
    }


def of_gaussian(x):
    def is_the_log_likelihood(text):
        places = [(0, 1), (2, 3), (5, 2), (-1, 4)]
        gaps = [python_value(text, mu=mu, sigma=sigma) - stats.norm.logpdf(x, mu, sigma).sum() for mu, sigma in places]
        return np.ptp(gaps) < 1e-8

    mean, deviation = stats.norm.fit(x)
    return {
        "log_likelihood": is_the_log_likelihood,
        "estimator": lambda text: np.isclose(python_value(text, n=3, S=7, Q=21), stats.norm.fit([1, 2, 4])[1] ** 2),
        "mle": [mean, deviation**2],
    }


def of_table(data, x, values, chances):
    likelihoods = np.exp([density(data, value, x) for value in values])
    posterior = chances * likelihoods / (chances @ likelihoods)
    return {f"likelihood.{number}": each for number, each in enumerate(likelihoods, 1)} | {
        "mle": lambda found: found in values[likelihoods > 0.999999 * likelihoods.max()],
        "map": lambda found: found in values[posterior > 0.999999 * posterior.max()],
        "posterior": posterior,
        "posterior_mean": values @ posterior,
    }


def work(data, conventions, student):
    """The models that the bank draws: Bernoulli, Poisson and exponential."""
    believes, model, x = student.believes, data["model"], numbers(data["x"])
    n, s = len(x), student.write("sum", sum(x))
    terms = 1 if believes("counted-once") else n
    likelihood, logged = {
        "bernoulli": (f"p^({s}) (1-p)^({n - s})", f"{s} ln p + ({0 if believes('no-failures') else n - s}) ln(1-p)"),
        "poisson": (None, f"{s} log(λ) - {terms}λ - ln({math.prod(math.factorial(int(each)) for each in x)})"),
        "exponential": (f"θ^{n} exp(-({s})θ)", f"{terms} ln θ - ({s})θ"),
    }[model]
    logged = f"-({logged})" if believes("negated") else logged
    student.write("log_likelihood", (believes("not-logged") and likelihood) or logged)
    if data["prior"]["type"] == "table":
        work_table(numbers(data["prior"]["values"]), numbers(data["prior"]["p"]), n, s, student)
        return

    plain = n / s if model == "exponential" else s / n
    if (model == "exponential") != (believes("inverted") and model != "bernoulli"):
        estimator, estimate = "1/xbar", n / s
    else:
        estimator, estimate = ("S/(n - S)", s / (n - s)) if believes("odds") else ("Σx_i / n", s / n)
    student.write("estimator", estimator)
    student.write("mle", estimate)

    added = {"bernoulli": [s, n if believes("all-trials") else n - s], "poisson": [s, n], "exponential": [n, s]}[model]
    added = added[::-1] if believes("update-swapped") else added
    a, b = student.write(
        "posterior", [numbers(data["prior"][name]) + each for name, each in zip("ab", added, strict=True)]
    )
    mode, mean = ((a - 1) / (a + b - 2), a / (a + b)) if model == "bernoulli" else ((a - 1) / b, a / b)
    student.write("map", plain if believes("no-prior") else mean if believes("mean-for-mode") else mode)
    student.write("posterior_mean", mode if believes("mode-for-mean") else mean)


def work_table(values, chances, n, s, student):
    believes = student.believes
    likelihoods = [student.write(f"likelihood.{k}", p**s * (1 - p) ** (n - s)) for k, p in enumerate(values, 1)]
    best = student.best("mle", dict(zip(values, likelihoods, strict=True)))
    student.write("mle", s / n if believes("unrestricted") else best, values)
    joints = likelihoods if believes("no-prior") else [a * b for a, b in zip(chances, likelihoods, strict=True)]
    if sum(joints) <= 0:
        raise Stuck
    shares = student.write(
        "posterior", joints if believes("not-normalised") else [each / sum(joints) for each in joints]
    )
    mode, mean = student.best("map", dict(zip(values, shares, strict=True))), dot(values, shares)
    student.write("map", mean if believes("mean-for-mode") else mode, values)
    student.write("posterior_mean", mode if believes("mode-for-mean") else mean)
