import math

import numpy as np
from scipy.stats import entropy

from tests.families.oracles import floats
from tests.families.oracles.student import Stuck, numbers

SETTINGS = [
    {"ask": ["*"], "conventions": {"log_base": "e"}, "draw": {"goal": "independent"}},
    {"ask": ["*"], "draw": {"calculator": False}},
]


def _base(conventions):
    return math.e if conventions["log_base"] == "e" else conventions["log_base"]


def expected(data, conventions):
    base = _base(conventions)
    if "p" in data:
        p, q = floats(data["p"]), floats(data["q"])
        found = {"entropy": entropy(p, base=base), "kl": entropy(p, q, base), "kl_reverse": entropy(q, p, base)}
        return found | {"cross_entropy": -p[p > 0] @ np.log(q[p > 0]) / np.log(base)}
    joint = floats(data["joint"]) / floats(data["joint"]).sum()
    x, y = joint.sum(axis=1), joint.sum(axis=0)
    return {
        "marginal.x": x,
        "marginal.y": y,
        "entropy.x": entropy(x, base=base),
        "entropy.y": entropy(y, base=base),
        "entropy.joint": entropy(joint.ravel(), base=base),
        "entropy.x_given_y": y[y > 0] @ entropy(joint[:, y > 0], base=base, axis=0),
        "entropy.y_given_x": x[x > 0] @ entropy(joint[x > 0], base=base, axis=1),
        "mutual": entropy(joint.ravel(), np.outer(x, y).ravel(), base),
        "independent": "yes" if np.allclose(joint, np.outer(x, y)) else "no",
    }


def work(data, conventions, student):
    habits = {"natural-log": math.e, "log-ten": 10, "log-two": 2}
    base = next((each for name, each in habits.items() if student.believes(name)), _base(conventions))
    sign = 1 if student.believes("no-minus") else -1

    def mean_log(weights, chances):
        if any(chance <= 0 for weight, chance in zip(weights, chances, strict=True) if weight):
            raise Stuck
        return sum(w * math.log(chance, base) for w, chance in zip(weights, chances, strict=True) if w)

    if "p" in data:
        p, q = numbers(data["p"]), numbers(data["q"])
        own = student.write("entropy", sign * mean_log(p, p))
        p, q = (q, p) if student.believes("swapped") else (p, q)
        cross = student.write("cross_entropy", sign * mean_log(p, q))
        is_direct = student.misconception == "swapped" or (student.pick("direct", (1, 0)) and not student.misconception)
        divergence = mean_log(p, p) - mean_log(p, q) if is_direct else cross - own
        student.write("kl", cross if student.believes("cross-entropy") else divergence)
        student.write("kl_reverse", mean_log(q, q) - mean_log(q, p))
        return
    rows = numbers(data["joint"])
    lines = {"x": rows, "y": list(zip(*rows, strict=True))}
    marginals = {v: student.write(f"marginal.{v}", list(map(sum, lines[v]))) for v in "xy"}
    h = {v: student.write(f"entropy.{v}", sign * mean_log(marginals[v], marginals[v])) for v in "xy"}
    cells = [cell for row in rows for cell in row]
    both = h["x"] + h["y"] if student.believes("as-independent") else sign * mean_log(cells, cells)
    both, left = student.write("entropy.joint", both), {}
    for hidden, known in ("xy", "yx"):
        value = both - h[hidden if student.believes("other-way") else known]
        if student.believes("unweighted"):
            within = [[cell / sum(line) for cell in line] for line in lines[known]]
            value = -sum(mean_log(each, each) for each in within) / len(within)
        left[hidden] = student.write(f"entropy.{hidden}_given_{known}", value)
    mutual = student.pick("mutual", (h["x"] - left["x"], h["x"] + h["y"] - both))
    mutual = student.write("mutual", left["x"] if student.believes("remainder") else mutual)
    student.write("independent", "yes" if abs(mutual) < 0.003 else "no", ["yes", "no"])
