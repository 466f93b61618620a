import math

import numpy as np
from sklearn.cluster import DBSCAN

from tests.families.oracles import floats
from tests.families.oracles.student import numbers

SETTINGS = [
    {"conventions": {"distance": "manhattan"}, "draw": {"difficulty": "easy"}},
    {"ask": ["*", "draw.*"], "draw": {"goal": "shared-border"}},
]


def expected(data, conventions):
    x, eps, metric = floats(data["x"]), floats(data["eps"]) * (1 + 1e-9), conventions["distance"]
    found = DBSCAN(eps=eps, min_samples=data["min_points"], metric=metric).fit(x)
    is_core = np.isin(np.arange(len(x)), found.core_sample_indices_)

    def rows(holds):
        return [int(row) + 1 for row in np.flatnonzero(holds)]

    apart = np.linalg.norm(x[:, None] - x[None], ord=1 if metric == "manhattan" else 2, axis=2)
    return {
        **{f"count.{i}": count for i, count in enumerate((apart <= eps).sum(axis=1), 1)},
        "core": rows(is_core),
        "draw.core": lambda got: got == rows(is_core),
        "border": rows(~is_core & (found.labels_ >= 0)),
        "noise": rows(found.labels_ < 0),
        "clusters": found.labels_.max() + 1,
        "first_cluster": rows(found.labels_ == 0),
    }


def work(data, conventions, student):
    x, eps = dict(enumerate(numbers(data["x"]), 1)), numbers(data["eps"])
    eps += -1e-9 if student.believes("strict-radius") else 1e-9

    def apart(a, b):
        is_manhattan = conventions["distance"] == "manhattan"
        return sum(abs(p - q) for p, q in zip(a, b, strict=True)) if is_manhattan else math.dist(a, b)

    near = {i: {j for j in x if apart(x[i], x[j]) <= eps} for i in x}
    counts = {i: student.write(f"count.{i}", len(near[i]) - student.believes("self-left-out")) for i in x}
    core = {i for i in x if counts[i] >= data["min_points"] + student.believes("more-than")}
    if "core" in student.sheet["parts"]:
        core = student.write_rows("core", core, len(x))
        student.write_rows("draw.core", core, len(x))
    else:
        core = student.write_rows("draw.core", core, len(x))
    extends = set(x) if student.believes("border-extends") else core

    def grown(start):
        cluster, queue = {start}, [start]
        for point in queue:
            queue += sorted(near[point] - cluster) if point in extends else []
            cluster.update(queue)
        return frozenset(cluster)

    clusters = set(map(grown, core))
    border = student.write_rows("border", set().union(*clusters) - core, len(x))
    only_core = student.believes("border-as-noise")
    noise = student.write_rows("noise", set(x) - core - (set() if only_core else border), len(x))
    student.write("clusters", len(clusters) + (student.believes("noise-counted") and bool(noise)))
    first = set(grown(min(core))) if core else set()
    first = near[min(core)] if student.believes("one-step") and core else first
    student.write_rows("first_cluster", first & core if only_core else first, len(x))
