import re
from itertools import product
from math import prod

import numpy as np

from tests.families.oracles.student import numbers

SETTINGS = [
    {"ask": ["*"], "draw": {"difficulty": "hard", "goal": "explaining-away"}},
    {"draw": {"probabilities": False, "goal": "descendant"}},
]


def joint_table(nodes, tables):
    """The whole joint distribution, with an axis for each node. Index 0 is true."""
    names, joint = [node["name"] for node in nodes], np.ones([2] * len(nodes))
    for case in np.ndindex(joint.shape):
        for node, table in zip(nodes, tables, strict=True):
            true = np.reshape(table, [2] * len(node["parents"]))[tuple(case[names.index(p)] for p in node["parents"])]
            joint[case] *= 1 - true if case[names.index(node["name"])] else true
    return joint


def expected(data, conventions):
    """Independences are measured on a random distribution over the graph, so no rule about paths is written twice."""
    nodes, random = data["nodes"], np.random.default_rng(0)
    names = [node["name"] for node in nodes]
    tables = [random.uniform(0.05, 0.95, 2 ** len(node["parents"])) for node in nodes]
    generic = joint_table(nodes, tables)

    def marginal(*kept):
        return generic.sum(axis=tuple(axis for axis, name in enumerate(names) if name not in kept), keepdims=True)

    def independent(a, b, given):
        one, other = marginal(*a, *b, *given) * marginal(*given), marginal(*a, *given) * marginal(*b, *given)
        return np.allclose(one, other, rtol=1e-10, atol=0)

    def is_the_joint(text):
        factors = [[side.split(", ") for side in each.split(" | ")] + [[]] for each in re.findall(r"P\((.*?)\)", text)]
        return np.allclose(prod(marginal(*head, *given) / marginal(*given) for head, given, *_ in factors), generic)

    parts = {"factorisation": is_the_joint, "parameters": sum(map(len, tables))}
    for name in names:
        others = set(names) - {name}
        parts[f"blanket.{name}"] = sorted(each for each in others if not independent([name], [each], others - {each}))
    for number, question in enumerate(data["independent"], 1):
        parts[f"independent.{number}"] = "yes" if independent(**question) else "no"
    if "query" in data:
        joint = joint_table(nodes, [numbers(node["p"]) for node in nodes])
        for value in (True, False):
            known = data["evidence"] | {data["query"]: value}
            where = tuple(int(not known[name]) if name in known else slice(None) for name in names)
            parts[f"joint.{str(value).lower()}"] = joint[where].sum()
        parts["posterior"] = parts["joint.true"] / (parts["joint.true"] + parts["joint.false"])
    return parts


def work(data, conventions, student):
    parents = {node["name"]: node["parents"] for node in data["nodes"]}
    children = {name: [child for child in parents if name in parents[child]] for name in parents}

    def above(names):
        return {*names, *(each for name in names for each in above(parents[name]))}

    def written(conditions):
        return "".join(f"P({name}|{','.join(sorted(on))})" if on else f"P({name})" for name, on in conditions.items())

    conditions = children if student.believes("arrows-reversed") else parents
    if student.believes("all-ancestors"):
        conditions = {name: above(on) for name, on in parents.items()}
    forgetful = [written(parents | {name: on[1:]}) for name, on in parents.items() if on]
    student.write("factorisation", written(conditions), forgetful)

    count = sum(2 ** len(on) for on in parents.values()) * (1 + student.believes("both-values"))
    student.write("parameters", 2 ** len(parents) - 1 if student.believes("full-joint") else count)
    for name in parents:
        spouses = [] if student.believes("no-co-parents") else [p for child in children[name] for p in parents[child]]
        blanket = {*parents[name], *children[name], *spouses} - {name}
        student.write(f"blanket.{name}", blanket, [blanket ^ {each} for each in parents if each != name])

    def is_open(path, goal, given):
        if len(path) > 2:
            before, middle, after = path[-3:]
            if {before, after} <= set(parents[middle]) and not student.believes("collider-as-chain"):
                if middle not in (given if student.believes("descendant-ignored") else above(given)):
                    return False
            elif middle in given:
                return False
        onward = (each for each in (*parents[path[-1]], *children[path[-1]]) if each not in path)
        return path[-1] == goal or any(is_open([*path, each], goal, given) for each in onward)

    student.considered |= {"collider-as-chain", "descendant-ignored"}
    for number, question in enumerate(data["independent"], 1):
        joined = any(is_open([a], b, question["given"]) for a, b in product(question["a"], question["b"]))
        student.write(f"independent.{number}", "no" if joined else "yes", ["yes", "no"])

    if "query" not in data:
        return
    nodes = [node for node in data["nodes"] if node["name"] in above([data["query"], *data["evidence"]])]
    hidden = [node["name"] for node in nodes if node["name"] not in (data["query"], *data["evidence"])]

    def factor(node, values):
        cases = list(product((True, False), repeat=len(node["parents"])))
        true = numbers(node["p"])[cases.index(tuple(values[each] for each in node["parents"]))]
        if student.believes("no-prior") and node["name"] == data["query"]:
            return 1
        return true if student.believes("no-complement") or values[node["name"]] else 1 - true

    joints = []
    for value in (True, False):
        guesses = product([True] if student.believes("not-summed") else [True, False], repeat=len(hidden))
        cases = [data["evidence"] | {data["query"]: value} | dict(zip(hidden, each, strict=True)) for each in guesses]
        terms = [student.jot(prod(factor(node, case) for node in nodes)) for case in cases]
        joints.append(student.write(f"joint.{str(value).lower()}", sum(terms)))
    student.write("posterior", joints[0] / (1 if student.believes("joint-for-posterior") else sum(joints)))
