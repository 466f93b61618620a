import math

import numpy as np
from scipy.optimize import brentq
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from tests.families.oracles import floats, is_line
from tests.families.oracles.drawings import are_lines, draw_lines
from tests.families.oracles.posteriors import write_posteriors, write_prediction, write_priors
from tests.families.oracles.student import Stuck, line_text

SETTINGS = [
    {"ask": ["*"], "conventions": {"variance": "sample"}, "draw": {"goal": "spread-decides"}},
    {"ask": ["*", "draw.*"], "conventions": {"covariance": "shared", "variance": "sample"}},
]


def _bare(array):
    return array.item() if array.size == 1 else array.tolist()


def expected(data, conventions):
    """The figure's letter is not in the data: the student below reads it from the curves as they are drawn."""
    x, y, query = floats(data["x"]), np.array(data["y"]), floats(data["query"])
    classes, lost, form = list(dict.fromkeys(data["y"])), conventions["variance"] == "sample", conventions["covariance"]
    priors, means = {c: np.mean(y == c) for c in classes}, {c: x[y == c].mean(axis=0) for c in classes}
    if form == "shared":
        pooled = LinearDiscriminantAnalysis(solver="lsqr").fit(x, y).covariance_
        spreads = dict.fromkeys(classes, pooled * len(y) / (len(y) - lost * len(classes)))
    elif form == "full":
        spreads = {c: np.cov(x[y == c].T, ddof=lost) for c in classes}
    else:
        spreads = {c: x[y == c].var(axis=0, ddof=lost) for c in classes}

    def log_joint(c, at):
        return np.log(priors[c]) + multivariate_normal(means[c], spreads[c]).logpdf(at)

    joints = {c: np.exp(log_joint(c, query)) for c in classes}
    found = {"predict": max(joints, key=joints.get), "figure": ["A", "B", "C", "D"].__contains__}
    for c in classes:
        found |= {f"prior.{c}": priors[c], f"mean.{c}": _bare(means[c]), f"variance.{c}": _bare(spreads[c])}
        found |= {f"joint.{c}": joints[c], f"posterior.{c}": joints[c] / sum(joints.values())}

    def odds(at):
        return log_joint(classes[0], at) - log_joint(classes[1], at)

    b = odds(np.zeros(len(query)))
    w = np.array([odds(unit) - b for unit in np.eye(len(query))])
    found |= {"variance": _bare(spreads[classes[0]]), "w": w, "b": b, "boundary": is_line(w, b)}
    found["draw.boundary"] = are_lines([*w, 0][:2], b)
    if len(query) == 1:
        middle = (means[classes[0]] + means[classes[1]])[0] / 2
        grid = middle + np.linspace(-200, 200, 8001) + 1e-3
        roots = [brentq(odds, grid[at], grid[at + 1]) for at in np.flatnonzero(np.diff(np.sign(odds(grid))))]
        found["threshold"] = min(roots, key=lambda root: abs(root - middle), default=None)
    return found


def _fit(data, conventions, student):
    """The priors, means and covariance matrices as the student wrote them."""
    x, y, form = floats(data["x"]), np.array(data["y"]), conventions["covariance"]
    priors = write_priors(data["y"], student)
    means = {c: np.atleast_1d(student.write(f"mean.{c}", _bare(x[y == c].mean(axis=0)))) for c in priors}
    lost, spreads = (conventions["variance"] == "sample") != student.believes("other-divisor"), {}
    pools = {"variance": list(priors)} if form == "shared" else {f"variance.{c}": [c] for c in priors}
    for part, pool in pools.items():
        gaps = np.vstack([x[y == c] - means[c] for c in pool])
        matrix = gaps.T @ gaps / (len(gaps) - lost * len(pool))
        if form == "diagonal" or len(matrix) == 1:
            written = student.write(part, _bare(np.diag(matrix) ** (0.5 if student.believes("deviation") else 1)))
            matrix = np.diag(np.atleast_1d(written))
        else:
            matrix = np.array(student.write(part, matrix.tolist()))
        if abs(np.linalg.det(matrix)) < 1e-9 or (len(matrix) == 1 and matrix.item() < 0):
            raise Stuck
        spreads |= dict.fromkeys(pool, matrix)
    return priors, means, spreads


def work(data, conventions, student):
    (priors, means, spreads), query = _fit(data, conventions, student), floats(data["query"])
    one, other = priors
    if min(priors.values()) <= 0:
        raise Stuck
    odds = math.log(priors[one] / priors[other]) * (not student.believes("no-prior"))
    odds *= -1 if student.believes("priors-swapped") else 1
    if "w" in student.sheet["parts"]:
        matrix = spreads[one] if student.believes("not-inverted") else np.linalg.inv(spreads[one])
        w = student.write("w", (matrix @ (means[one] - means[other])).tolist())
        b = student.write("b", float(odds - np.dot(w, means[one] + means[other]) / 2))
        *normal, constant = student.write("boundary", [*w, b], text=line_text(len(w)))
        draw_lines("draw.boundary", student, normal, constant)
        write_prediction({one: np.dot(w, query) + b, other: 0}, student)
        return
    joints = {}
    for c, prior in priors.items():
        spread, gap = spreads[c] ** (2 if student.believes("as-deviation") else 1), query - means[c]
        density = math.exp(-gap @ np.linalg.solve(spread, gap) / (1 if student.believes("no-half") else 2))
        density /= 1 if student.believes("no-normaliser") else math.sqrt(np.linalg.det(2 * math.pi * spread))
        joints[c] = student.write(f"joint.{c}", density * (1 if student.believes("no-prior") else prior), noise=0)
    write_posteriors(joints, student)
    write_prediction({c: joint / max(map(abs, joints.values())) for c, joint in joints.items()}, student)
    if "threshold" in student.sheet["parts"]:
        m, n = means[one].item(), means[other].item()
        student.write("threshold", (m + n) / 2 - spreads[one].item() * odds / (m - n))
    if "figure" in student.sheet["parts"]:
        student.write("figure", figure_of(data, student), "ABCD")


def figure_of(data, student):
    """The figure whose curves have the areas, centres and widths of the data's classes."""
    x, y = floats(data["x"])[:, 0], np.array(data["y"])
    wanted = np.array([[np.mean(y == c), x[y == c].mean(), x[y == c].std()] for c in dict.fromkeys(data["y"])])
    for column, name in enumerate(("priors-swapped", "means-swapped", "spreads-swapped")):
        wanted[:, column] = wanted[:: -1 if student.believes(name) else 1, column].copy()
    figures = dict(student.sheet["figures"])
    return min(figures, key=lambda letter: abs(figures[letter] - wanted).sum())


def read_figure(panel):
    """A panel's letter, and the area, centre and width of each of its curves."""

    def moments(curve):
        at, height = np.array(curve.through).T
        area = np.trapezoid(height, at)
        centre = np.trapezoid(at * height, at) / area
        return area, centre, math.sqrt(np.trapezoid((at - centre) ** 2 * height, at) / area)

    return panel.title.strip("*"), np.array(list(map(moments, panel.marks)))
