"""Itemsets by brute force: every combination of the items is counted."""

from itertools import combinations

SETTINGS = [
    {"draw": {"difficulty": "hard", "goal": "misleading-rule"}},
    {
        "ask": ["*"],
        "data": {
            "baskets": [list("ACD"), list("BCE"), list("ABCE"), list("BE"), list("ABCE")],
            "min_count": 2,
            "rules": [{"if": ["B", "C"], "then": ["A", "E"]}, {"if": "E", "then": "A"}],
        },
    },
]


def counter(data):
    return lambda items: sum(set(items) <= set(basket) for basket in data["baskets"])


def items_of(data):
    return sorted({each for basket in data["baskets"] for each in basket})


def are(itemsets):
    return lambda got: [list(map(str, each)) for each in got] == list(map(list, itemsets))


def expected(data, conventions):
    count, least, parts = counter(data), data["min_count"], {}
    for size in range(1, len(items_of(data)) + 2):
        every = list(combinations(items_of(data), size))
        kept = [each for each in every if size == 1 or min(map(count, combinations(each, size - 1))) >= least]
        parts[f"candidates.{size}"] = are(kept)
        parts[f"frequent.{size}"] = are([each for each in every if count(each) >= least])
    for number, rule in enumerate(data["rules"], 1):
        both, left, right = (count(each) / count([]) for each in (rule["if"] + rule["then"], rule["if"], rule["then"]))
        parts |= {f"support.{number}": both, f"confidence.{number}": both / left, f"lift.{number}": both / left / right}
    return parts


def write_sets(part, itemsets, size, data, student):
    """A slip misses one itemset, or adds one."""
    others = [itemsets ^ {each} for each in combinations(items_of(data), size)]

    def text(value):
        return ", ".join("{" + ", ".join(each) + "}" for each in sorted(value)) or "none"

    return student.write(part, frozenset(itemsets), list(map(frozenset, others)), text=text)


def work(data, conventions, student):
    count, least = counter(data), data["min_count"] + student.believes("more-than")
    candidates = {(each,) for each in items_of(data)}
    for size in range(1, 5):
        candidates = write_sets(f"candidates.{size}", candidates, size, data, student)
        frequent = {each for each in candidates if student.believes("not-counted") or count(each) >= least}
        frequent = write_sets(f"frequent.{size}", frequent, size, data, student)
        known = {(each,) for each in items_of(data)} if size == 1 and student.believes("all-items") else frequent
        candidates = {(*a, b[-1]) for a, b in combinations(sorted(known), 2) if a[:-1] == b[:-1]}
        if not student.believes("not-pruned"):
            candidates = {each for each in candidates if set(combinations(each, size)) <= known}
    for number, rule in enumerate(data["rules"], 1):
        both, left, right, baskets = map(count, (rule["if"] + rule["then"], rule["if"], rule["then"], []))
        student.write(f"support.{number}", both / baskets)
        below = right if student.believes("reversed") else baskets if student.believes("support") else left
        confidence = student.write(f"confidence.{number}", both / below)
        usual = (left if student.believes("by-left-side") else right) / (1 if student.believes("by-count") else baskets)
        student.write(f"lift.{number}", confidence / usual)
