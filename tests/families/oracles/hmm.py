from itertools import product

import numpy as np

from tests.families.oracles import floats
from tests.families.oracles.student import numbers

SETTINGS = [
    {"ask": ["*"], "conventions": {"first_emission": "after-move"}, "draw": {"difficulty": "easy"}},
    {"ask": ["alpha.*", "likelihood", "beta.*", "posterior.2"]},
    {"ask": ["delta.*", "path*"], "draw": {"goal": "trace-back"}},
    {"draw": {"difficulty": "hard"}},
]


def expected(data, conventions):
    """Every value is a sum or a maximum over whole paths, with no recursion."""
    moves, emission, first = floats(data["transition"]), floats(data["emission"]), floats(data["start"])
    first = first @ moves if conventions["first_emission"] == "after-move" else first
    seen, states = [data["symbols"].index(each) for each in data["observed"]], range(len(first))

    def onward(state, path, symbols):
        return np.prod([moves[a, b] * emission[b, o] for a, b, o in zip((state, *path), path, symbols, strict=False)])

    def joint(length):
        paths = product(states, repeat=length)
        return {(s, *rest): first[s] * emission[s, seen[0]] * onward(s, rest, seen[1:]) for s, *rest in paths}

    whole = joint(len(seen))
    top, likelihood = max(whole.values()), sum(whole.values())
    best = [[data["states"][s] for s in path] for path, p in whole.items() if np.isclose(p, top, rtol=1e-12, atol=0)]
    parts = {"likelihood": likelihood, "path_probability": top, "path": lambda path: path in best}
    for t in range(1, len(seen) + 1):
        ending = [[p for path, p in joint(t).items() if path[-1] == s] for s in states]
        futures = list(product(states, repeat=len(seen) - t))
        parts[f"alpha.{t}"], parts[f"delta.{t}"] = list(map(sum, ending)), list(map(max, ending))
        parts[f"beta.{t}"] = [sum(onward(s, future, seen[t:]) for future in futures) for s in states]
        parts[f"posterior.{t}"] = [sum(p for path, p in whole.items() if path[t - 1] == s) / likelihood for s in states]
    return parts


def work(data, conventions, student):
    names, first, moves = data["states"], numbers(data["start"]), numbers(data["transition"])
    emits = [[row[data["symbols"].index(each)] for row in numbers(data["emission"])] for each in data["observed"]]
    states, asked = range(len(names)), student.sheet["parts"]
    if conventions["first_emission"] == "after-move":
        first = [sum(first[i] * moves[i][j] for i in states) for j in states]
    read = list(zip(*moves, strict=True)) if student.believes("transposed") else moves
    used = [[1] * len(names)] * len(emits) if student.believes("no-emission") else emits
    start = [(1 if student.believes("no-start") else first[j]) * used[0][j] for j in states]

    def columns(letter, column, join):
        found = [student.write(f"{letter}.1", column)]
        for t in range(1, len(emits)):
            column = [used[t][j] * join(found[-1][i] * read[i][j] for i in states) for j in states]
            found.append(student.write(f"{letter}.{t + 1}", column))
        return found

    add = max if student.believes("max-for-sum") else sum
    alpha = columns("alpha", start, add)
    likelihood = student.write("likelihood", add(alpha[-1]))

    beta = [student.write(f"beta.{len(emits)}", [1] * len(names))]
    own = student.believes("own-emission")
    for t in range(len(emits) - 1, 0, -1):
        column = [
            sum(read[i][j] * (emits[t - 1][i] if own else emits[t][j]) * beta[0][j] for j in states) for i in states
        ]
        beta.insert(0, student.write(f"beta.{t}", column))
    for t, (before, after) in enumerate(zip(alpha, beta, strict=True), 1):
        joint = [a * b for a, b in zip(before, after, strict=True)]
        divisor = 1 if student.believes("not-normalised") else student.pick("divisor", (likelihood, sum(joint)))
        student.write(f"posterior.{t}", [each / divisor for each in joint])

    keep = sum if student.believes("sum-for-max") else max
    delta = columns("delta", alpha[0] if "alpha.1" in asked else start, keep)
    path = [student.best("end", dict(enumerate(delta[-1])))]
    for column in delta[-2::-1]:
        ways = {i: column[i] * (1 if student.believes("column-maxima") else read[i][path[0]]) for i in states}
        path.insert(0, student.best("before", ways))
    others = [[names[(s + (t == at)) % len(names)] for t, s in enumerate(path)] for at in range(len(path))]
    student.write("path", [names[s] for s in path], others, text=" -> ".join)
    student.write("path_probability", keep(delta[-1]))
