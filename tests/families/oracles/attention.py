import math

import numpy as np
from scipy.special import softmax

from tests.families.oracles import floats
from tests.families.oracles.student import combination, dot, numbers

SETTINGS = [
    {"draw": {"difficulty": "easy"}, "conventions": {"scaled": False}},
    {"draw": {"difficulty": "hard", "goal": "looks-elsewhere"}},
]
PROJECTIONS = {"queries": "Wq", "keys": "Wk", "values": "Wv"}


def expected(data, conventions):
    x = floats(data["x"])
    parts = {name: x @ floats(data[field]) if field in data else x for name, field in PROJECTIONS.items()}
    queries, keys, values = parts.values()
    scores = queries @ keys.T / (np.sqrt(keys.shape[1]) if conventions["scaled"] else 1)
    weights = softmax(np.where(np.tri(len(x)) if conventions["causal"] else True, scores, -np.inf), axis=1)
    for name, rows in {"scores": scores, "weights": weights, "output": weights @ values}.items():
        parts |= {f"{name}.{number}": row for number, row in enumerate(rows, 1)}
    return parts


def work(data, conventions, student):
    x = numbers(data["x"])
    queries, keys, values = (
        student.write(name, [combination(row, numbers(data[field])) for row in x]) if field in data else x
        for name, field in PROJECTIONS.items()
    )
    is_scaled = conventions["scaled"] != student.believes("unscaled" if conventions["scaled"] else "scaled")
    divisor = len(keys[0]) ** (1 if student.believes("no-root") else 0.5 * is_scaled)
    left, right = (keys, queries) if student.believes("swapped") else (queries, keys)
    table = [[dot(one, other) / divisor for other in right] for one in left]
    for i, row in enumerate(table):
        scores = student.write(f"scores.{i + 1}", row)
        seen = [j <= i or not conventions["causal"] or student.believes("no-mask") for j in range(len(x))]
        powers = scores if student.believes("no-exp") else list(map(math.exp, scores))
        kept = [
            power if is_seen else student.believes("zero-mask") for power, is_seen in zip(powers, seen, strict=True)
        ]
        sums = [sum(powers if student.believes("late-mask") else kept)] * len(x)
        if student.believes("wrong-axis"):
            sums = [powers[j] + sum(math.exp(other[j]) for other in table if other is not row) for j in range(len(x))]
        weights = student.write(f"weights.{i + 1}", [each / whole for each, whole in zip(kept, sums, strict=True)])
        shares = scores if student.believes("scores-for-weights") else weights
        student.write(f"output.{i + 1}", combination(shares, keys if student.believes("keys-for-values") else values))
