import math
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import numpy as np
from scipy.optimize import brentq

from tests.families.oracles import floats

SETTINGS = [
    {"conventions": {"case": "agnostic", "tails": "one"}, "draw": {"difficulty": "hard"}},
    {"draw": {"task": "vc", "difficulty": "hard", "goal": "some-not-all"}},
]
ON_A_LINE = ("thresholds", "intervals", "signed-intervals", "two-intervals")


def hypotheses_on(name, points):
    """The distinct rows of labels that a great many hypotheses of a class give to points with whole coordinates."""
    points = np.array(points, dtype=float).reshape(len(points), -1)

    def above(heights):
        return [heights > cut for cut in (heights.min() - 1, *heights)]

    def between(heights):
        return np.unique([low & ~high for low, high in product(above(heights), repeat=2)], axis=0)

    first, last = points[:, 0], points[:, -1]
    turns = np.linspace(0, 2 * np.pi, 360, endpoint=False) + 0.001
    rows = {
        "thresholds": lambda: above(first),
        "intervals": lambda: between(first),
        "signed-intervals": lambda: [row ^ flip for row in between(first) for flip in (False, True)],
        "two-intervals": lambda: [one | other for one, other in product(between(first), repeat=2)],
        "stumps": lambda: [row for heights in (first, -first, last, -last) for row in above(heights)],
        "half-planes": lambda: [row for turn in turns for row in above(first * np.cos(turn) + last * np.sin(turn))],
        "rectangles": lambda: [one & other for one, other in product(between(first), between(last))],
    }[name]()
    return np.unique(rows, axis=0)


def labellings(rows, columns):
    return len(np.unique(rows[:, list(columns)] @ 2 ** np.arange(len(columns))))


def largest_shattered(rows):
    size = 0
    while any(labellings(rows, each) == 2 ** (size + 1) for each in combinations(range(rows.shape[1]), size + 1)):
        size += 1
    return size


@cache
def dimension(name):
    """The largest shattered set among seven points on a line, or on a grid of four by four."""
    return largest_shattered(hypotheses_on(name, range(7) if name in ON_A_LINE else list(product(range(4), repeat=2))))


def shattering(data):
    """The labellings of each set, its size and whether all negative is among them; and the VC dimension."""
    if "table" not in data and "points" not in data:
        return [], dimension(data["shatter"])
    rows = np.array(data["table"]) if "table" in data else hypotheses_on(data["shatter"], floats(data["points"]))
    sets = [np.array(each) - 1 for each in data.get("sets", [range(1, rows.shape[1] + 1)])]
    counts = [(labellings(rows, each), len(each), not rows[:, each].any(axis=1).all()) for each in sets]
    return counts, largest_shattered(rows) if "table" in data else dimension(data["shatter"])


def choices(space):
    """What a hypothesis can do with each attribute."""
    if space["type"] == "conjunctions":
        return [("plain", "negated", "absent")] * space["sizes"][0]
    if space["type"] == "rules":
        return [(*range(size), "any") for size in space["sizes"]]
    return [list(combinations_with_replacement(range(size), 2)) for size in space["sizes"]]


def expected(data, conventions):
    if "epsilon" not in data:
        counts, vc = shattering(data)
        parts = {f"labellings.{at}": count for at, (count, _, _) in enumerate(counts, 1)}
        shattered = [letter for letter, (count, size, _) in zip("ABCDEF", counts, strict=False) if count == 2**size]
        return parts | {"shattered": shattered.__eq__, "vc": vc}
    size = data.get("hypotheses") or sum(1 for _ in product(*choices(data["space"])))
    epsilon, delta, is_agnostic = floats(data["epsilon"]), floats(data["delta"]), conventions["case"] == "agnostic"
    events = size * (2 if is_agnostic and conventions["tails"] == "two" else 1)

    def failure(examples, error):
        """The union bound on the chance that the guarantee fails."""
        return events * np.exp(-examples * (2 * error**2 if is_agnostic else error))

    def fewest(error):
        return int(np.argmax(failure(np.arange(100_000), error) <= delta))

    return {
        "hypotheses": size,
        "logarithms": math.log(events / delta),
        "examples": fewest(epsilon),
        "examples_halved": fewest(epsilon / 2),
        "epsilon": brentq(lambda error: failure(data.get("available", 1), error) - delta, 0, 1000, xtol=1e-13),
    }


def work(data, conventions, student):
    if "epsilon" in data:
        bound(data, conventions, student)
        return
    counts, vc = shattering(data)
    shattered = set()
    for at, (count, size, has_empty) in enumerate(counts):
        count = 2**size if student.believes("all-labellings") else count - (student.believes("no-empty") and has_empty)
        if student.write(f"labellings.{at + 1}", count) == 2**size:
            shattered.add("ABC"[at])
    student.write("shattered", shattered, [shattered ^ {letter} for letter in "ABC"])
    if "table" in data and student.believes("log-size"):
        vc = int(math.log2(len(data["table"])))
    student.write("vc", vc + student.believes("one-too-many"))


def bound(data, conventions, student):
    space, epsilon, delta = data["space"], floats(data["epsilon"]), floats(data["delta"])
    counts = list(map(len, choices(space)))
    if student.believes("choice-missed"):
        counts = (
            [math.comb(size, 2) for size in space["sizes"]] if space["type"] == "boxes" else [n - 1 for n in counts]
        )
    size = student.write("hypotheses", (sum if student.believes("added") else math.prod)(counts))
    if size <= 0:
        return
    is_agnostic = conventions["case"] == "agnostic"
    top, log = 1 + (is_agnostic and conventions["tails"] == "two"), math.log
    if student.believes("log-base"):
        log = student.pick("base", (math.log10, math.log2))
    delta = 1 - delta if student.believes("confidence") else delta
    logs = student.write("logarithms", student.jot(log(size)) + student.jot(log(top / delta)))
    power = 2 if is_agnostic and not student.believes("not-squared") else 1
    whole = math.floor if student.believes("rounded-down") else math.ceil
    least = logs / ((1 + is_agnostic) * epsilon**power)
    first = student.write("examples", whole(round(least, 9)))
    student.write(
        "examples_halved", whole(round((first if student.believes("rounded-early") else least) * 2**power, 9))
    )
    if logs > 0:
        student.write("epsilon", (logs / ((1 + is_agnostic) * data["available"])) ** (1 / power))
