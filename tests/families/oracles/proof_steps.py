"""The false line is found by trying every line, as the sheet shows it, on real runs of the perceptron.

What a line needs and why it holds cannot be computed. For those, this only checks that the key follows the data
through the shuffle.
"""

import re
from functools import cache
from string import ascii_uppercase

import numpy as np

SETTINGS = [{"draw": {"difficulty": "easy", "false_line": False}}, {"draw": {"difficulty": "hard"}}]

_PYTHON = [
    (r"\weights^{(k+1)}", "new"),
    (r"\weights^{(k)}", "old"),
    (r"\weights^*", "best"),
    (r"\cdot", "@"),
    (r"\margin", " g"),
    (r"\features", "x"),
    (r"\label", "y"),
    (r"\,", ""),
    ("kR", "k R"),
    ("^", "**"),
]
_RELATIONS = {
    "=": lambda left, right: abs(left - right) < 1e-9,
    r"\leq": lambda left, right: left <= right + 1e-9,
    r"\geq": lambda left, right: left >= right - 1e-9,
}


@cache
def mistakes():
    """The quantities at each mistake of several runs. Orthogonal examples meet the bound exactly."""
    random = np.random.default_rng(0)
    datasets = [(3 * np.eye(5), np.ones(5) / np.sqrt(5))]
    datasets += [(random.uniform(-4, 4, (12, 2)), np.array([0.6, -0.8])) for _ in range(5)]
    found = []
    for points, best in datasets:
        bounds = {"best": best, "R": np.linalg.norm(points, axis=1).max(), "g": np.abs(points @ best).min()}
        old, k = 0 * best, 0
        for x in [*points] * 20:
            if (y := np.sign(x @ best)) * (old @ x) <= 0:
                k += 1
                found.append({**bounds, "old": old, "new": (old := old + y * x), "x": x, "y": y, "k": k})
    return found


@cache
def always_holds(tex):
    text = tex.strip("$").replace(r"\radius", "R").replace(r"R\sqrt", r"R*\sqrt")
    for written, python in _PYTHON:
        text = text.replace(written, python)
    text = re.sub(r"\\sqrt\{(.*?)\}", r"sqrt(\1)", re.sub(r"\\\|(\w+)\\\|", r"norm(\1)", text))
    text = re.sub(r"(?<=\by)(?=\()|(?<=[k)]) *(?=[gR]\b)", "*", text.replace("2y", "2*y"))
    left, relation, right = re.split(r" (=|\\leq|\\geq) ", text)
    functions = {"sqrt": np.sqrt, "norm": np.linalg.norm}
    return all(_RELATIONS[relation](eval(left, functions, at), eval(right, functions, at)) for at in mistakes())


def expected(data, conventions):
    lines = dict(zip(ascii_uppercase, data["lines"], strict=False))
    shown = {letter: line.get("false", [line])[0]["text"] for letter, line in lines.items()}

    def is_valid(order):
        ids = [lines[letter]["id"] for letter in order.split(", ")]
        needs = {line["id"]: set(line.get("needs", ())) for line in lines.values()}
        return sorted(ids) == sorted(needs) and all(needs[name] <= set(ids[:at]) for at, name in enumerate(ids))

    return {
        "false": "".join(letter for letter, tex in shown.items() if not always_holds(tex)),
        "order": is_valid,
        **{f"reason.{each}": str(list(data["reasons"]).index(line["reason"]) + 1) for each, line in lines.items()},
    }
