from collections import Counter

from tests.families.oracles.student import numbers

TIED = [[0, 1, 1, 2, 0], [1, 0, 2, 1, 1], [1, 2, 0, 1, 1], [2, 1, 1, 0, 2], [0, 1, 1, 2, 0]]
SETTINGS = [
    {"draw": {"k": [1, 4], "points": 6}},
    {"data": {"distances": TIED, "y": ["a", "b", "c", "b", "b"], "k": [1, 2, 3]}},
    {"conventions": {"evaluation": "training"}, "data": {"distances": TIED, "y": [1, -1, 1, -1, -1], "k": [1, 2]}},
]


def in_order(data, point, with_itself):
    row = numbers(data["distances"])[point - 1]
    others = sorted((distance, other) for other, distance in enumerate(row, 1) if other != point)
    return [point] * with_itself + [other for _, other in others]


def winner(data, voters):
    """`voters` come nearest first, and a Counter keeps equal counts in the order in which it met them."""
    return Counter(str(data["y"][voter - 1]) for voter in voters).most_common(1)[0][0]


def expected(data, conventions):
    parts = {}
    for k in data["k"]:
        wrong = 0
        for point, label in enumerate(data["y"], 1):
            voters = in_order(data, point, conventions["evaluation"] == "training")[:k]
            parts[f"neighbours.{k}.{point}"] = sorted(voters)
            parts[f"predict.{k}.{point}"] = lambda got, voters=voters: str(got) == winner(data, voters)
            wrong += winner(data, voters) != str(label)
        parts[f"error.{k}"] = wrong / len(data["y"])
    return parts


def work(data, conventions, student):
    labels, training = list(map(str, data["y"])), conventions["evaluation"] == "training"
    with_itself = training != student.believes("left-out" if training else "not-held-out")
    for k in data["k"]:
        wrong = 0
        for point, label in enumerate(labels, 1):
            order = in_order(data, point, with_itself)
            chosen = order[-k:] if student.believes("farthest") else order[:k]
            rows = student.write_rows(f"neighbours.{k}.{point}", set(chosen), len(labels), same_size=True)
            vote = winner(data, [other for other in in_order(data, point, True) if other in rows])
            wrong += student.write(f"predict.{k}.{point}", vote, sorted(set(labels))) != label
        count = len(labels) - wrong if student.believes("accuracy") else wrong
        student.write(f"error.{k}", count if student.believes("count") else count / len(labels))
