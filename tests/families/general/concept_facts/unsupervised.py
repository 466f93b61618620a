"""Clustering, PCA, association rules and similarity."""

import re
from itertools import combinations, permutations

import numpy as np
from scipy.spatial.distance import cdist, chebyshev, cityblock, cosine, euclidean, hamming, jaccard, sqeuclidean
from scipy.stats import norm, rankdata
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA
from sklearn.metrics.cluster import contingency_matrix

from tests.families.general.concept_facts.reading import (
    always,
    curves,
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


def _lloyd(x, centres):
    nearest = cdist(x, centres).argmin(axis=1)
    return nearest, np.array([x[nearest == each].mean(axis=0) for each in range(len(centres))])


def kmeans_step():
    return _lloyd(np.c_[[1, 2, 6, 11]], np.c_[[0, 10]])[1].ravel()


def kmeans_guarantees():
    x, runs = np.random.default_rng(0).normal(size=(30, 2)), []
    for centres in np.split(x[:15], 5):
        runs.append([])
        for _ in range(20):
            nearest, centres = _lloyd(x, centres)
            runs[-1].append(((x - centres[nearest]) ** 2).sum())
    steps, final = np.diff(runs), np.array(runs)[:, -1]
    alike = same(final, final.min())
    return [steps.max() < 1e-9, same(steps[:, -1], 0), alike, alike, same(np.bincount(nearest), 10)]


def kmeans_shapes():
    def is_settled(plot):
        x, signs, _ = labelled(plot)
        return same(cdist(x, [each.mean(axis=0) for each in groups(plot)]).argmin(axis=1), signs < 0)

    settled = {f"Plot {plot['title']}": is_settled(plot) for plot in plots("kmeans-shapes")}
    return [settled[text] for text in options("kmeans-shapes")]


def kmeans_elbow():
    k, objective = curves(plots("kmeans-elbow")[0])[0].T
    return k[1 + np.diff(objective, 2).argmax()]


def kmeans_plus_plus():
    squared = cdist([[0]], np.c_[[1, 2, 5]], "sqeuclidean")[0]
    return squared[2] / squared.sum()


def kmeans_outlier():
    x = np.array([1, 2, 3, 4, 40])
    return tuple(lowest(lambda centre, power=power: (abs(x - centre) ** power).sum(), 0, 40) for power in (2, 1))


def dendrogram_cut():
    (plot,) = plots("dendrogram-cut")
    clusters = {place: [name] for place, name in plot["x_ticks"]}
    for (left, _), (_, height), _, (right, _) in curves(plot):
        if height < 4:
            clusters[(left + right) / 2] = clusters.pop(left) + clusters.pop(right)
    written = ([re.findall("[P-T]", each) for each in text.split("}")[:-1]] for text in options("dendrogram-cut"))
    return [each == sorted(clusters.values()) for each in written]


def linkage_distances():
    between = cdist([(0, 0), (1, 6)], [(3, 1), (9, 3)], "cityblock")
    return [f"{each:g}" for each in (between.min(), between.max(), between.mean())]


def linkage_squared():
    def merges(distances, summary):
        clusters, order = [(each,) for each in range(len(distances))], []
        while len(clusters) > 1:
            order.append(min(combinations(clusters, 2), key=lambda pair: summary(distances[np.ix_(*pair)])))
            clusters = [*(each for each in clusters if each not in order[-1]), sum(order[-1], ())]
        return order

    def trial(rng):
        x = rng.normal(size=(7, 2))
        summaries = np.min, np.max, np.mean, lambda between: (between.min() + between.max()) / 2
        return [merges(cdist(x, x), each) == merges(cdist(x, x) ** 2, each) for each in summaries]

    return always(trial, 25)


def _roles(x, radius):
    model = DBSCAN(radius, min_samples=3).fit(np.c_[x])
    roles = np.where(model.labels_ < 0, "noise", "border")
    roles[model.core_sample_indices_] = "core"
    return roles, model.labels_.max() + 1


def dbscan_roles():
    x = [0, 1, 2, 3, 7]
    return [_roles(x, 1)[0][x.index(numbers(pair["item"])[0])] for pair in WRITTEN["dbscan-roles"]["pairs"]]


def dbscan_radius():
    def trial(rng):
        x = rng.uniform(0, 20, 16)
        (old, before), (new, after) = _roles(x, 1), _roles(x, 2)
        fewer = sum(new == "noise") <= sum(old == "noise")
        return [fewer, after <= before, after >= before, all(new[old == "border"] == "border")]

    return always(trial, 12)


def mixture_responsibility():
    joint = np.array([0.8, 0.2]) * [0.1, 0.4]
    return joint[0] / joint.sum()


def mixture_mean():
    return lowest(lambda mean: -norm.logpdf([0, 4, 8], mean) @ [1, 0.5, 0.5], 0, 8)


def mixture_collapse():
    x = np.c_[[0, 1, 2]]
    found = ((norm.pdf(x, 0, 10.0 ** -np.arange(3, 9)) + norm.pdf(x, 1, 1)) / 2).prod(axis=0)
    return [all(found[1:] > 9 * found[:-1]), found[-1] < found[0], found[-1] <= 1, np.isclose(*found[-2:])]


def purity_singletons():
    return contingency_matrix(np.repeat([0, 1], 50), range(100)).max(axis=0).sum() / 100


def _with_covariance(covariance, count=20):
    """Points whose covariance, dividing by their number, is exactly this."""
    white = PCA(whiten=True).fit_transform(np.random.default_rng(0).normal(size=(count, len(covariance))))
    return white / white.std(axis=0) @ np.linalg.cholesky(covariance).T


def pca_direction():
    first = PCA(1).fit(groups(plots("pca-direction")[0])[0]).components_[0]
    return first / first[0]


def pca_scree():
    eigenvalues = groups(plots("pca-scree")[0])[0][:, 1]
    return PCA(0.85).fit(_with_covariance(np.diag(eigenvalues))).n_components_


def pca_singular_values():
    x = _with_covariance(np.eye(2)) / 20**0.5 * [3, 1]
    assert same(np.linalg.svd(x, compute_uv=False), [3, 1])
    return 100 * PCA().fit(x).explained_variance_ratio_[0]


def pca_units():
    height, weight = abs(PCA(1).fit(_with_covariance([[0.01, 700], [700, 1e8]])).components_[0])
    share = np.arctan2(height, weight) / (np.pi / 2)
    return [abs(share - each) < 0.01 for each in (0, 1, 0.5, 0.7)]


def pca_labels():
    x, signs, _ = labelled(plots("pca-labels")[0])
    before, after = separable(x, signs > 0), separable(PCA(1).fit_transform(x), signs > 0)
    return [before and not after, after, after, not before]


def pca_facts():
    t = np.linspace(-1, 1, 21)
    x = np.c_[t, t**2] @ [[0.6, 0.8], [-0.8, 0.6]]
    model = PCA().fit(x)
    axes, scores = model.components_, model.transform(x)
    uncorrelated, squares_uncorrelated = (same(np.cov(each, scores[:, 1])[0, 1], 0) for each in (t, scores[:, 0] ** 2))
    kept = same(scores.var(axis=0).sum(), x.var(axis=0).sum())
    return [same(axes[0] @ axes[1], 0), uncorrelated, kept, squares_uncorrelated, same(abs(axes).max(axis=1), 1)]


def pca_score():
    return abs(PCA(1).fit(np.outer([-1, 1], [0.6, 0.8]) + np.array([1, 2])).transform([[6, 2]])[0])


def pca_reconstruction():
    x = _with_covariance(np.diag([10, 6, 3]))
    model = PCA(2).fit(x)
    return ((x - model.inverse_transform(model.transform(x))) ** 2).sum(axis=1).mean()


def pca_rank():
    return sum(PCA().fit(np.random.default_rng(0).random((10, 400))).explained_variance_ > 1e-12)


def pca_changes():
    x = _with_covariance([[3, 1], [1, 2]])
    changed = x + np.array([5, 0]), 3 * x, x @ [[0.6, 0.8], [-0.8, 0.6]], np.r_[x, x], np.r_[x, [[40, 0]]]
    return [same(*(PCA(1).fit(data).explained_variance_ratio_ for data in (x, each))) for each in changed]


def covariance_plots():
    def fits(match, plot):
        return np.allclose(np.cov(groups(plot)[0].T, ddof=0).ravel(), numbers(match), atol=0.3)

    matches = WRITTEN["covariance-plots"]["matches"]
    return [match for plot in plots("covariance-plots") for match in matches if fits(match, plot)]


def pca_circle():
    angles = np.arange(12) * np.pi / 6
    share = PCA(1).fit(np.c_[np.cos(angles), np.sin(angles)]).explained_variance_ratio_
    return [same(share, each) for each in (1 / 2, 1, 0, 1 / np.pi)]


def pca_loadings():
    component = numbers(" ".join(rows("pca-loadings")[0]))
    return [np.dot(numbers(text), component) > 0 for text in options("pca-loadings")]


def pca_dependent_feature():
    x = _with_covariance(np.diag([2, 1]))
    model = PCA().fit(np.c_[x, x.sum(axis=1)])
    shares = model.explained_variance_ratio_
    return [same(shares[:2].sum(), 1), same(shares[2], 0), same(model.components_[0, 2], 0), same(shares[0], 1)]


def _items(text):
    return set(re.findall(r"\w+", text))


def _count(items, baskets):
    return sum(set(items) <= set(basket) for basket in baskets)


def _confidence(left, right, baskets):
    return _count(left + right, baskets) / _count(left, baskets)


def _lift(left, right, baskets):
    return _confidence(left, right, baskets) * len(baskets) / _count(right, baskets)


def _baskets(rng):
    return ["pq", *("".join(item for item in "pqr" if rng.random() < 0.6) for _ in range(6))]


def basket_frequent():
    baskets = [_items(items) for _, items in rows("basket-frequent")]
    return [_count(_items(text), baskets) >= 3 for text in options("basket-frequent")]


def rule_confidence():
    return _confidence("t", "l", ["tl"] * 20 + ["t"] * 20 + ["l"] * 5 + [""] * 55)


def rule_lift():
    baskets = ["bc"] * 3 + ["b"] + ["c"] * 15 + [""]
    assert (_count("c", baskets) / len(baskets), _confidence("b", "c", baskets)) == (0.9, 0.75)
    return f"the lift is {('exactly', 'above', 'below')[int(np.sign(_lift('b', 'c', baskets) - 1))]} 1"


def apriori_principle():
    def trial(rng):
        baskets = _baskets(rng)
        p, q, r, pq, qr, pr, pqr = (_count(each, baskets) >= 3 for each in ("p", "q", "r", "pq", "qr", "pr", "pqr"))
        return [p, not pqr, q, not r, not pr] if pq and not qr else [True] * 5

    return always(trial, 100)


def apriori_candidates():
    frequent = set(map(tuple, ("pq", "pr", "ps", "qr")))
    kept = [set(each) for each in combinations("pqrs", 3) if set(combinations(each, 2)) <= frequent]
    return [list(map(_items, re.findall("{.*?}", text))) == kept for text in options("apriori-candidates")]


def rule_moving_item():
    def trial(rng):
        found = _confidence("p", "qr", ["pqr"] * 3 + ["pq"] * 2 + list(rng.choice(["p", "qr", "pr", "q"], 2)))
        return [found <= 0.6, found >= 0.6, found == 0.6, found <= 0.4]

    return always(trial)


def closed_itemsets():
    counts = {frozenset(_items(items)): count for items, count in rows("closed-itemsets")}

    def described(items):
        above = [count for other, count in counts.items() if other > items]
        return "Both" if not above else "Neither" if counts[items] in above else "Closed, but"

    return [described(frozenset(_items(pair["item"]))) for pair in WRITTEN["closed-itemsets"]["pairs"]]


def rule_symmetry():
    def trial(rng):
        baskets = _baskets(rng)
        forth, back = (
            [
                _count(a + b, baskets),
                _lift(a, b, baskets),
                _confidence(a, b, baskets),
                _count(a, baskets) - _count(a + b, baskets),
            ]
            for a, b in ("pq", "qp")
        )
        return np.isclose(forth, back)

    return always(trial)


def rule_null_baskets():
    baskets = ["tl", "tl", "t", "l", ""]
    change = [np.sign(each("t", "l", baskets + [""] * 100) - each("t", "l", baskets)) for each in (_confidence, _lift)]
    return [change == each for each in ([0, 1], [0, -1], [-1, 0], [0, 0])]


def jaccard_or_matching():
    first, second = (np.isin(range(1000), range(start, start + 5)) for start in (0, 3))
    return 1 - jaccard(first, second), 1 - hamming(first, second)


def cosine_plot():
    (plot,) = plots("cosine-plot")
    (x, query), names = groups(plot), plot["points"][0]["labels"]
    return "{} by cosine, and {} by".format(*(names[cdist(query, x, by).argmin()] for by in ("cosine", "euclidean")))


def document_doubled():
    counts = np.array([3, 0, 1, 2])
    apart = "positive" if euclidean(counts, 2 * counts) else "zero"
    return f"cosine is {1 - cosine(counts, 2 * counts):g}, and their Euclidean distance is {apart}"


def correlation_changes():
    first, second = (_with_covariance([[1, 0.6], [0.6, 1]]) + 3).T
    changed = first + 1, 2 * first, 6 - first, first**2, rankdata(first)
    return [same(np.corrcoef(each, second)[0, 1], 0.6) for each in changed]


def metric_triangle():
    points = np.random.default_rng(0).integers(5, size=(7, 2))
    measures = euclidean, cityblock, chebyshev, sqeuclidean, lambda a, b: abs(a - b).min()
    return [all(d(a, c) <= d(a, b) + d(b, c) + 1e-9 for a, b, c in permutations(points, 3)) for d in measures]


def tf_idf():
    return tuple(max(map(numbers, options("tf-idf")), key=lambda word: word[0] * np.log10(1000 / word[1])))


def local_outlier():
    (plot,) = plots("local-outlier")
    x = np.vstack(groups(plot))
    names = [*["another"] * (len(x) - 2), *plot["points"][1]["labels"]]
    distances = cdist(x, x) + np.diag([np.inf] * len(x))
    gaps = distances.min(axis=1)
    return f"{names[gaps.argmax()]} on the gap, and {names[(gaps / gaps[distances.argmin(axis=1)]).argmax()]} on"
