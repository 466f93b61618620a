from tests.families.oracles.neighbours import search, search_parts, valid_classes, vote

SETTINGS = [
    {
        "conventions": {"distance": "jaccard"},
        "data": {"x": [[0, 0], [0, 1], [1, 1]], "y": ["a", "b", "b"], "query": [0, 0], "k": [1, 3]},
    },
    {"conventions": {"distance": "manhattan"}, "draw": {"difficulty": "hard"}},
    {"draw": {"difficulty": "easy", "calculator": False}},
    {"data": {"x": [1, 3, 5, 8], "y": [1, -1, -1, 1], "query": 2, "k": [1, 2, 3]}},
]


def expected(data, conventions):
    distances, parts = search_parts(data, conventions)
    return parts | {f"predict.{k}": valid_classes(distances, data["y"], k, conventions).__contains__ for k in data["k"]}


def work(data, conventions, student):
    labels = list(map(str, data["y"]))
    for k, rows, distances in search(data, conventions, student):
        student.write(f"predict.{k}", vote(rows, labels, distances, conventions, student), sorted(set(labels)))
