"""Python's own arithmetic on the instructor's formulas. It knows the forms that the bank and SETTINGS use."""

import math
import re

import numpy as np

from tests.families.oracles import is_line, python_value
from tests.families.oracles.student import combination, dot, numbers

SETTINGS = [
    {
        "data": {
            "statement": "Let $A = {{A}}$, $v = {{v}}$ and $n = {{n}}$.",
            "variables": {
                "A": {"min": 1, "max": 9, "length": 2, "rows": 2, "distinct": True},
                "v": {"min": 1, "max": 9, "length": 2},
                "n": {"min": 2, "max": 9},
                "r": "sqrt(n)",
            },
            "parts": [
                {"id": "u", "prompt": "$Av$.", "answer": "dot(A, v)"},
                {"id": "square", "prompt": "$AA$.", "answer": "dot(A, A)"},
                {"id": "scaled", "prompt": "$u_1$ over {{r}}.", "answer": "u1/r"},
                {"id": "line", "prompt": r"$u \cdot x = n$.", "kind": "line", "answer": "u1*x1 + u2*x2 - n = 0"},
                {"id": "comment", "prompt": "Comment.", "kind": "manual", "answer": "Anything sensible."},
            ],
        }
    }
]


def expected(data, conventions):
    names, wanted = {"dot": np.dot}, {}

    def define(name, value):
        names[name] = value
        if np.ndim(value):
            names.update({f"{name}{number}": entry for number, entry in enumerate(value, 1)})

    for name, written in data.get("variables", {}).items():
        define(name, python_value(written, **names) if isinstance(written, str) else np.array(written, dtype=float))
    for part in data["parts"]:
        if "options" in part:
            holding = (option for option, test in part.get("when", {}).items() if python_value(test, **names))
            wanted[part["id"]] = next(holding, part["answer"])
        elif part.get("kind") == "line":
            side = re.sub("= 0$", "", part["answer"])
            b, *ends = (python_value(side, **{**names, "x1": a, "x2": c}) for a, c in ((0, 0), (1, 0), (0, 1)))
            wanted[part["id"]] = is_line([end - b for end in ends], b)
        elif part.get("kind") != "manual":
            wanted[part["id"]] = python_value(part["answer"], **names)
            define(part["id"], wanted[part["id"]])
    return wanted


def work(data, conventions, student):
    """Work the bank's neuron, the one custom problem whose sheet the student has read."""
    w, b, x, y, eta = (numbers(data["variables"][name]) for name in ("w", "b", "x", "y", "eta"))
    z = student.write("z", dot(w, x) + (0 if student.believes("no-bias") else b))
    p = student.write("p", 1 / (1 + math.exp(z if student.believes("sign") else -z)))
    student.write("class", "1" if p >= 0.5 else "0", ["0", "1"])
    if (likelihood := p if y else 1 - p) > 0:
        student.write("loss", -math.log(likelihood, 2 if student.believes("log-base") else math.e))
    student.write("update", combination([1, eta * (p - y) * (1 if student.believes("ascent") else -1)], [w, x]))
