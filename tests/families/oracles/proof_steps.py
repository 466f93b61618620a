"""The false line is found by trying every formula, as the sheet shows it, on real instances of its theorem.

What a line needs, why it holds, and a line in words cannot be computed. For those, this only checks that the key
follows the data through the shuffle.
"""

from functools import cache
from string import ascii_uppercase

import numpy as np
from scipy.stats import multivariate_normal, norm
from sklearn.decomposition import PCA

from tests.families.oracles.claims import holds

SETTINGS = [{"draw": {"difficulty": "easy", "false_line": False}}, {"draw": {"difficulty": "hard"}}]


def perceptron(random):
    """The quantities at each mistake of several runs. Orthogonal examples meet the bound exactly."""
    datasets = [(3 * np.eye(5), np.ones(5) / np.sqrt(5))]
    datasets += [(random.uniform(-4, 4, (12, 2)), np.array([0.6, -0.8])) for _ in range(5)]
    for points, best in datasets:
        bounds = {r"\radius": np.linalg.norm(points, axis=1).max(), r"\margin": np.abs(points @ best).min()}
        w, k = 0 * best, 0
        for x in [*points] * 20:
            if (y := np.sign(x @ best)) * (w @ x) <= 0:
                weights = {r"\weights^{(k)}": w, r"\weights^{(k+1)}": (w := w + y * x), r"\weights^*": best}
                yield {**bounds, **weights, r"\features": x, r"\label": y, "k": (k := k + 1)}


def k_means_round(x, old, centres, new, means):
    def cost(clusters, centres):
        return np.sum((x - centres[clusters]) ** 2)

    def spread(centres):
        return lambda at: np.sum((x[new == at["j"]] - centres[at["j"]]) ** 2)

    return {
        r"\features^{(i)}": lambda at: x[at["i"]],
        r"\mu_{c_i}": lambda at: centres[old[at["i"]]],
        r"\mu_{c'_i}": lambda at: centres[new[at["i"]]],
        r"\mu'_{c'_i}": lambda at: means[new[at["i"]]],
        r"\mu'_j": lambda at: means[at["j"]],
        r"\mathbf{d}_j": lambda at: (means - centres)[at["j"]],
        "N_j": lambda at: np.sum(new == at["j"]),
        r"\sum_{i \in A_j}": lambda at: np.flatnonzero(new == at["j"]),
        r"S_j(\mu_j)": spread(centres),
        r"S_j(\mu'_j)": spread(means),
        r"\loss(c, \mu)": cost(old, centres),
        r"\loss(c', \mu)": cost(new, centres),
        r"\loss(c', \mu')": cost(new, means),
    }


def k_means(random):
    for _ in range(6):
        x = random.normal(size=(15, 2))
        old, centres = random.integers(3, size=15), x[:3]
        while ((new := np.linalg.norm(x[:, None] - centres, axis=2).argmin(axis=1)) != old).any():
            means = np.array([x[new == j].mean(axis=0) for j in range(3)])
            for j in range(3):
                yield k_means_round(x, old, centres, new, means) | {"at": {"i": random.integers(15), "j": j}}
            old, centres = new, means


def least_squares(random):
    for _ in range(10):
        x, y, (theta, v) = random.normal(size=(6, 3)), random.normal(size=6), random.normal(size=(2, 3))
        # A central difference is exact for a quadratic.
        ahead, behind = (np.sum(((theta + side * np.eye(3)) @ x.T - y) ** 2, axis=1) for side in (1, -1))
        yield {
            r"\designmatrix": x,
            r"\mathbf{\label}": y,
            r"\parameters": theta,
            r"\mathbf{v}": v,
            r"\hat{\parameters}": np.linalg.lstsq(x, y, rcond=None)[0],
            r"\loss(\parameters)": np.sum((x @ theta - y) ** 2),
            r"\nabla \loss(\parameters)": (ahead - behind) / 2,
        }


def gaussian_model(x, y, sigma, tau, theta):
    """The posterior comes from conditioning the joint Gaussian, and not from Bayes' rule."""
    evidence = tau**2 * x @ x.T + sigma**2 * np.eye(len(x))
    gain = tau**2 * x.T @ np.linalg.inv(evidence)
    posterior = multivariate_normal(gain @ y, tau**2 * (np.eye(len(theta)) - gain @ x))
    return {
        r"\designmatrix": x,
        r"\mathbf{\label}": y,
        r"\parameters": theta,
        r"\sigma": sigma,
        r"\tau": tau,
        r"\sum_i": range(len(x)),
        r"\prod_i": range(len(x)),
        r"p(\label^{(i)} \mid \parameters)": lambda at: norm.pdf(y[at["i"]], x[at["i"]] @ theta, sigma),
        r"p(\mathbf{\label} \mid \parameters)": multivariate_normal.pdf(y, x @ theta, sigma**2),
        r"p(\parameters)": multivariate_normal.pdf(theta, 0 * theta, tau**2),
        r"p(\mathbf{\label})": multivariate_normal.pdf(y, cov=evidence),
        r"p(\parameters \mid \mathbf{\label})": posterior.pdf(theta),
    }


def ridge(random):
    for _ in range(8):
        model = random.normal(size=(3, 2)), random.normal(size=3), *random.uniform(0.7, 2, 2)
        world, twin = (gaussian_model(*model, theta) for theta in random.normal(size=(2, 2)))
        yield world | {"twin": twin}


def projection(x, u):
    pca = PCA().fit(x)
    values, a = pca.singular_values_**2 / len(x), pca.components_ @ u
    return {
        r"\examples": len(x),
        r"\sum_i": range(len(x)),
        r"\sum_j": range(len(u)),
        r"\features^{(i)}": lambda at: x[at["i"]],
        r"\mathbf{u}": u,
        "S": np.cov(x.T, bias=True),
        "a_j": lambda at: a[at["j"]],
        r"\lambda_j": lambda at: values[at["j"]],
        r"\lambda_1": values[0],
        r"\lambda_d": values[-1],
        r"V(\mathbf{u})": np.var(x @ u),
        r"V(\mathbf{v}_1)": np.var(x @ pca.components_[0]),
    }


def principal_components(random):
    for _ in range(10):
        x, u = random.normal(size=(8, 3)) @ random.normal(size=(3, 3)) * 2, random.normal(size=3)
        yield projection(x - x.mean(axis=0), u / np.linalg.norm(u))


def backup(p, r, gamma, u, v):
    def notation(name, values):
        q = r + gamma * p @ values
        return {
            f"{name}(s)": lambda at: values[at["s"]],
            f"{name}(s')": lambda at: values[at["s'"]],
            f"Q_{name}(s, a)": lambda at: q[at["s"], at["a"]],
            f"(B{name})(s)": lambda at: q[at["s"]].max(),
        }

    return {
        **notation("W", u),
        **notation("V", v),
        r"\discount": gamma,
        r"\sum_{s'}": range(len(u)),
        r"\max_a": range(r.shape[1]),
        "r(s, a)": lambda at: r[at["s"], at["a"]],
        r"P(s' \mid s, a)": lambda at: p[at["s"], at["a"], at["s'"]],
        r"\|W - V\|_\infty": np.abs(u - v).max(),
        r"\|BW - BV\|_\infty": np.abs((r + gamma * p @ u).max(axis=1) - (r + gamma * p @ v).max(axis=1)).max(),
    }


def bellman(random):
    """Values that differ by a constant meet the bound exactly."""
    for count in range(20):
        p, r, (u, v) = random.dirichlet([0.5] * 4, (4, 3)), random.normal(size=(4, 3)), random.normal(size=(2, 4))
        yield backup(p, r, random.uniform(), u, v if count else u + 1) | {"at": {"s": count % 4, "a": count % 3}}


def kernel_pair(f, g):
    def notation(point, f, g):
        return {
            f"f_i({point})": lambda at: f[at["i"]],
            f"g_i({point})": lambda at: g[at["i"]],
            f"g_j({point})": lambda at: g[at["j"]],
            f"u({point})": np.concatenate([f, g]),
            f"v({point})": np.kron(f, g),
        }

    return {
        **notation(r"\features", f[0], g[0]),
        **notation(r"\mathbf{z}", f[1], g[1]),
        r"\sum_i": range(f.shape[1]),
        r"\sum_j": range(g.shape[1]),
        r"S(\features, \mathbf{z})": f[0] @ f[1] + g[0] @ g[1],
        r"P(\features, \mathbf{z})": (f[0] @ f[1]) * (g[0] @ g[1]),
    }


def kernels(random):
    for count in range(10):
        yield kernel_pair(random.normal(size=(2, 3)), random.normal(size=(2, 3 + count % 2)))


# By a word of the theorem's statement.
INSTANCES = {
    "Novikoff": perceptron,
    "$k$-means": k_means,
    "linearly independent": least_squares,
    "ridge": ridge,
    "covariance": principal_components,
    "Bellman": bellman,
    "kernels": kernels,
}


@cache
def worlds(statement):
    (instances,) = (each for word, each in INSTANCES.items() if word in statement)
    return list(instances(np.random.default_rng(0)))


def is_formula(text):
    return text.startswith("$")


@cache
def always_holds(text, statement):
    return all(holds(text.strip("$"), world) for world in worlds(statement))


def expected(data, conventions):
    lines = dict(zip(ascii_uppercase, data["lines"], strict=False))
    shown = {letter: line.get("false", [line])[0]["text"] for letter, line in lines.items()}
    false = (letter for letter, text in shown.items() if is_formula(text) and not always_holds(text, data["statement"]))

    def is_valid(order):
        ids = [lines[letter]["id"] for letter in order.split(", ")]
        needs = {line["id"]: set(line.get("needs", ())) for line in lines.values()}
        return sorted(ids) == sorted(needs) and all(needs[name] <= set(ids[:at]) for at, name in enumerate(ids))

    return {
        "false": "".join(false),
        "order": is_valid,
        **{f"reason.{each}": str(list(data["reasons"]).index(line["reason"]) + 1) for each, line in lines.items()},
    }
