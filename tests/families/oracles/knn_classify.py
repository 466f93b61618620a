from tests.families.oracles.neighbours import search_parts, valid_classes

SETTINGS = [
    {"conventions": {"distance": "manhattan"}, "draw": {"difficulty": "hard"}},
    {"draw": {"difficulty": "easy", "calculator": False}},
    {"data": {"x": [1, 3, 5, 8], "y": [1, -1, -1, 1], "query": 2, "k": [1, 2, 3]}},
]


def expected(data, conventions):
    distances, parts = search_parts(data, conventions)
    return parts | {f"predict.{k}": valid_classes(distances, data["y"], k, conventions).__contains__ for k in data["k"]}
