import math
from itertools import product

import numpy as np
from scipy.optimize import brentq

from tests.families.oracles import floats, python_value
from tests.families.oracles.student import as_text, numbers

SETTINGS = [
    {"ask": ["*"], "draw": {"difficulty": "hard", "goal": "conflict"}},
    {"ask": ["*"], "draw": {"difficulty": "easy", "goal": "base-rate"}},
]


def _names(data, count):
    return data.get("hypotheses") or [f"H{h + 1}" for h in range(count)]


def _worlds(prior, rows):
    """The probability of every hypothesis with every way that the observations could turn out."""
    worlds = np.zeros((len(prior), *[2] * len(rows)))
    for h, *seen in product(*map(range, worlds.shape)):
        chances = (row[h] if s else 1 - row[h] for row, s in zip(rows, seen, strict=True))
        worlds[(h, *seen)] = prior[h] * math.prod(chances)
    return worlds


def expected(data, conventions):
    prior, rows = list(floats(data["prior"])), floats(data["likelihood"])
    prior += [1 - prior[0]] * (len(prior) == 1)
    worlds, found = _worlds(prior, rows), {}
    for k in range(1, len(rows) + 1):
        kept = worlds[(slice(None), *[1] * k)].reshape(len(prior), -1).sum(axis=1)
        found |= {f"evidence.{k}": kept.sum(), f"posterior.{k}": kept[0] / kept.sum()}
    best = [name for name, each in zip(_names(data, len(prior)), kept, strict=True) if np.isclose(each, kept.max())]

    def posterior(p):
        seen = _worlds([p, 1 - p], rows[:1])[:, 1]
        return seen[0] / seen.sum()

    found["formula"] = lambda text: all(np.isclose(python_value(text, p=p), posterior(p)) for p in (0.1, 0.45, 0.8))
    if len(prior) == 2 and rows[0].all():
        found["break_even"] = brentq(lambda p: posterior(p) - 0.5, 0, 1)
    return found | {"best": best.__contains__}


def work(data, conventions, student):
    prior, rows = numbers(data["prior"]), numbers(data["likelihood"])
    for at, opposite in enumerate(data.get("opposites", ())):
        if opposite and student.believes("no-complement"):
            rows[at] = [1 - each for each in rows[at]]
    weights = [1] * len(prior) if student.believes("no-prior") else prior
    is_stepwise = len(prior) == 2 and not student.misconception and student.pick("stepwise", (True, False))
    evidence = posterior = None
    for k in range(1, len(rows) + 1):
        used = rows[k - 1 : k] if k > 1 and student.believes("last-only") else rows[:k]
        likelihoods = [math.prod(column) for column in zip(*used, strict=True)]
        joints = [a * b for a, b in zip(weights, likelihoods, strict=True)]
        is_unconditional = k > 1 and student.believes("independent")
        if k > 1 and is_stepwise:
            terms = [posterior * rows[k - 1][0], (1 - posterior) * rows[k - 1][1]]
            evidence = student.write(f"evidence.{k}", evidence * sum(terms))
            posterior = student.write(f"posterior.{k}", terms[0] / sum(terms))
            continue
        evidence = joints[0] if student.believes("one-branch") else sum(joints)
        if is_unconditional:
            evidence = math.prod(np.dot(prior, row) for row in used)
        evidence = student.write(f"evidence.{k}", float(evidence))
        posterior = joints[0] if student.believes("joint-as-posterior") else joints[0] / evidence
        posterior = student.write(f"posterior.{k}", likelihoods[0] if student.believes("reversed") else posterior)
    names = _names(data, len(prior))
    student.write("best", student.best("best", dict(zip(names, joints, strict=True))), names)
    if len(prior) == 2:

        def text(chances):
            hit, alarm = (f"({as_text(each)})" for each in chances)
            return f"{hit}*p" if student.believes("joint-as-posterior") else f"{hit}*p/({hit}*p + {alarm}*(1 - p))"

        student.write("formula", text(rows[0]), [text(rows[0][::-1])])
        student.write("break_even", rows[0][1] / sum(rows[0]))
