from itertools import pairwise

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from tests.families.oracles import floats
from tests.families.oracles.student import as_text, numbers

SETTINGS = [
    {"ask": ["*", "draw.*"], "draw": {"difficulty": "easy"}},
    {"ask": ["figure", "auc"], "draw": {"difficulty": "hard"}},
]


def read_figure(panel):
    """A panel's letter and its curve."""
    return panel.title.strip("*"), panel.marks[0].through


def is_same_curve(one, other):
    """Whether two rising curves from (0, 0) to (1, 1) agree. Along each, FPR + TPR only grows."""
    along = np.linspace(0, 2, 201)
    heights = [np.interp(along, np.sum(curve, axis=1), np.array(curve)[:, 1]) for curve in (one, other)]
    return np.allclose(*heights, atol=0.002)


def expected(data, conventions):
    """The figure's letter is not in the data: test_evaluation.py checks it against the figures as drawn."""
    y, scores = floats(data["y"]), floats(data["scores"])
    points = np.column_stack(roc_curve(y, scores, drop_intermediate=False)[:2])
    parts = {f"point.{rank}": point for rank, point in enumerate(points)}
    return parts | {"auc": roc_auc_score(y, scores), "figure": "ABCD".__contains__, "draw.curve": points[1:-1]}


def walked(labels):
    """The staircase of some labels, taken one at a time."""
    seen = [labels[:count] for count in range(len(labels) + 1)]
    return [[each.count(0) / labels.count(0), each.count(1) / labels.count(1)] for each in seen]


def work(data, conventions, student):
    y, scores = numbers(data["y"]), numbers(data["scores"])
    thresholds, order = sorted(set(scores), reverse=True), -1 if student.believes("axes-swapped") else 1

    def point(threshold, is_faulty=lambda name: False):
        passed = [
            c for c, s in zip(y, scores, strict=True) if s > threshold or (s == threshold and not is_faulty("strict"))
        ]
        size = len(y) if is_faulty("over-all") else len(passed) if is_faulty("by-predicted") else 0
        return [passed.count(label) / (size or y.count(label)) for label in (0, 1)][::order]

    curve = [[0, 0]]
    for rank, threshold in enumerate(thresholds, 1):
        is_known = rank == len(thresholds) and f"point.{rank}" not in student.sheet["parts"]
        curve.append([1, 1] if is_known else student.write(f"point.{rank}", point(threshold, student.believes)))

    def is_near(points):
        return np.allclose(points, curve[1:-1], atol=0.05)

    def text(points):
        return ", ".join(f"({as_text(across)}, {as_text(up)})" for across, up in points)

    student.write("draw.curve", curve[1:-1], text=text, as_good=is_near)

    # For the figure, the student walks through the examples afresh.
    wanted = [[0, 0], *map(point, thresholds)]
    if student.believes("tie-as-step"):
        wanted = walked([label for _, label in sorted(zip(scores, y, strict=True), reverse=True)])
    if student.believes("unsorted"):
        wanted = walked(y)
    if student.believes("lowest-first"):
        wanted = [[1 - across, 1 - up] for across, up in wanted[::-1]]
    for letter, drawn in student.sheet["figures"]:
        if is_same_curve(drawn, wanted):
            student.write("figure", letter, "ABCD")

    lean = 1 if student.believes("tie-as-step") else 0.5
    student.write("auc", sum((b[0] - a[0]) * (a[1] + lean * (b[1] - a[1])) for a, b in pairwise(curve)))
