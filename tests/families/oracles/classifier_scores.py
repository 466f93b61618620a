from sklearn import metrics

SETTINGS = [
    {"ask": ["*"], "conventions": {"rows": "predicted"}, "draw": {"difficulty": "easy"}},
    {"conventions": {"rows": "predicted"}, "draw": {"given": "counts"}},
]
CELLS = ("tp", "fn", "fp", "tn")


def examples(data):
    """Actual classes, predicted classes and how many examples have each pair."""
    if "y" not in data:
        return [1, 1, 0, 0], [1, 0, 1, 0], [data[cell] for cell in CELLS]
    positive = str(data.get("positive", 1))
    return *([int(each == positive) for each in data[name]] for name in ("y", "predictions")), [1] * len(data["y"])


def expected(data, conventions):
    y, predicted, weights = examples(data)
    matrix = metrics.confusion_matrix(y, predicted, labels=[1, 0], sample_weight=weights)
    settings = {"sample_weight": weights, "zero_division": float("nan")}
    return dict(zip(CELLS, matrix.ravel(), strict=True)) | {
        "accuracy": metrics.accuracy_score(y, predicted, sample_weight=weights),
        "precision": metrics.precision_score(y, predicted, **settings),
        "recall": metrics.recall_score(y, predicted, **settings),
        "specificity": metrics.recall_score(y, predicted, pos_label=0, **settings),
        "f1": metrics.f1_score(y, predicted, **settings),
        "baseline": matrix.sum(axis=1).max() / matrix.sum(),
    }


def work(data, conventions, student):
    rows = list(zip(*examples(data), strict=True))
    counts = [sum(count for y, p, count in rows if (y, p) == pair) for pair in ((1, 1), (1, 0), (0, 1), (0, 0))]
    if "y" in data and student.believes("errors-swapped"):
        counts[1:3] = counts[2], counts[1]
    tp, fn, fp, tn = (student.write(cell, count) for cell, count in zip(CELLS, counts, strict=True))
    size = student.pick("size", (sum(counts), tp + fn + fp + tn))
    student.write("accuracy", (tp + tn * (not student.believes("positives-only"))) / size)

    def whole(right, wrong, other):
        return size if student.believes("over-all") else right + (other if student.believes("wrong-total") else wrong)

    p, r = student.write("precision", tp / whole(tp, fp, fn)), student.write("recall", tp / whole(tp, fn, fp))
    student.write("specificity", (fp if student.believes("false-positive-rate") else tn) / whole(tn, fp, fn))
    f1 = student.pick("f1", (2 * p * r / (p + r), 2 * tp / (2 * tp + fp + fn)))
    student.write("f1", (p + r) / 2 if student.believes("plain-mean") else f1 / (1 + student.believes("no-two")))
    classes = (tp + fp, fn + tn) if student.believes("wrong-total") else (tp + fn, fp + tn)
    student.write("baseline", max(classes) / size)
