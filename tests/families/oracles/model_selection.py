from itertools import permutations, product
from math import prod

from sklearn.model_selection import KFold, ParameterGrid

from tests.families.oracles import floats

SETTINGS = [
    {"draw": {"difficulty": "easy"}},
    {"ask": ["forward", "backward", "best"], "draw": {"difficulty": "hard", "goal": "greedy-misses"}},
]


def column(data, name):
    return {frozenset(row["features"]): floats(row[name]) for row in data["errors"]}


def greedy_paths(errors, start):
    """Try every order of the features, and keep each beginning of one that a greedy search could follow and end."""
    features, paths = frozenset().union(*errors), set()

    def error(chosen):
        return errors.get(chosen, float("inf"))

    for order in permutations(features):
        path = [start]
        for done in range(len(order) + 1):
            steps = [path[-1] ^ {feature} for feature in order[done:]]
            if not steps or min(map(error, steps)) >= error(path[-1]):
                paths.add(tuple(path))
            elif error(steps[0]) == min(map(error, steps)):
                path.append(steps[0])
                continue
            break
    return paths


def one_of(values):
    return [sorted(each) if isinstance(each, frozenset) else each for each in values].__contains__


def expected(data, conventions):
    if "errors" not in data:
        return counted(data)
    errors = column(data, "error")
    features = frozenset().union(*errors)
    parts = {"best": one_of(each for each in errors if errors[each] == min(errors.values()))}
    for name, start in (("forward", frozenset()), ("backward", features)):
        paths = greedy_paths(errors, start)
        parts[f"{name}.1"], parts[name] = one_of(path[:2][-1] for path in paths), one_of(path[-1] for path in paths)
        parts[f"{name}_error"] = one_of(errors[path[-1]] for path in paths)
        seen = ({start} | {chosen | {each} for chosen, each in product(path, features)} for path in paths)
        parts[f"{name}_models"] = one_of(map(len, seen))
    return parts


def counted(data):
    """Run the loops, and count."""
    candidates = len(ParameterGrid(data["grid"])) if "grid" in data else data["candidates"]
    parts = {"candidates": candidates, "fits": 0, "leave_one_out_fits": 0}
    for training, _ in KFold(data["outer"]).split(range(data.get("examples", 2 * data["outer"] * data["inner"]))):
        sizes = [len(rows) for rows, _ in KFold(data["inner"]).split(training) for _ in range(candidates)]
        parts |= {"outer_size": len(training), "inner_size": sizes[0], "inner_fits": len(sizes)}
        parts["fits"] += len([*sizes, "refit"])
        parts["leave_one_out_fits"] += len([*product(training, range(candidates)), "refit"])
    return parts


def work(data, conventions, student):
    (select if "errors" in data else count)(data, student)


def select(data, student):
    errors = column(data, "training" if student.believes("training-error") else "error")
    features, best = frozenset().union(*errors), min(errors, key=errors.get)

    for name, start in (("forward", frozenset()), ("backward", features)):

        def tried(chosen, name=name):
            return [chosen ^ {each} for each in sorted(features - chosen if name == "forward" else chosen)]

        def step(chosen):
            return min([chosen, *tried(chosen)], key=errors.get)

        first = start - step(start) if name == "backward" and student.believes("removed") else step(start)
        written = frozenset(student.write(f"{name}.1", set(first), map(set, tried(start))))
        chosen = written if first == step(start) else step(start)
        while step(chosen) != chosen and not student.believes("stops-early"):
            chosen = step(chosen)
        chosen = best if student.believes("global-best") else chosen
        chosen = frozenset(student.write(name, set(chosen), [set(chosen ^ {each}) for each in sorted(features)]))
        student.write(f"{name}_error", errors[chosen], [errors[each] for each in tried(chosen)])
        if name == "forward":
            rounds = len(chosen) + (not student.believes("last-round"))
            student.write("forward_models", 1 + sum(len(features) - done for done in range(rounds)))
    student.write("best", set(best), map(set, sorted(errors, key=errors.get)[1:3]))


def count(data, student):
    outer, inner, examples = data["outer"], data["inner"], data["examples"]
    candidates = student.write(
        "candidates", (sum if student.believes("added") else prod)(map(len, data["grid"].values()))
    )

    def trained_on(size, folds):
        return size / folds * (1 if student.believes("held-out") else folds - 1)

    def in_all(each):
        return outer * each + (0 if student.believes("no-refit") else 1 if student.believes("one-refit") else outer)

    training = student.write("outer_size", trained_on(examples, outer))
    student.write("inner_size", trained_on(examples if student.believes("whole-set") else training, inner))
    student.write("fits", in_all(student.write("inner_fits", inner * candidates)))
    student.write("leave_one_out_fits", in_all(training * candidates))
