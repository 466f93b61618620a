import re
from itertools import product

from tests.families.oracles.student import numbers

SETTINGS = [{"draw": {"difficulty": "easy"}}, {"draw": {"difficulty": "hard", "given": "regions"}}]


def predict(node, point, believes=lambda mistake: False):
    point, at_root = point[::-1] if believes("swapped-axes") else point, True
    while "predict" not in node:
        value, threshold = point[node["feature"] - 1], numbers(node["threshold"])
        passes = value < threshold if believes("on-the-point") else value <= threshold
        passes ^= believes("wrong-half") and at_root
        passes ^= believes("swapped-leaves") and "predict" in node["yes"] and "predict" in node["no"]
        node, at_root = node["yes" if passes else "no"], False
    return numbers(node["predict"])


def expected(data, conventions):
    """The figure's letter is not in the data: test_matching.py checks it against the figures as drawn."""
    queries = enumerate(numbers(data["queries"]), 1)
    return {"figure": list("ABCD").__contains__, **{f"predict.{n}": predict(data["tree"], at) for n, at in queries}}


def read_figure(panel):
    """A panel's letter, and what a reader takes it to predict at a point."""

    def from_tree(point, node=panel):
        if not node.children:
            return float(node.text.strip("$"))
        feature, threshold = re.fullmatch(r"\$x_(\d) \\le (.*)\$", node.text).groups()
        edge = "yes" if point[int(feature) - 1] <= float(threshold) else "no"
        return from_tree(point, next(child for child in node.children if child.edge == edge))

    def from_plot(point):
        def holds(outline, place):
            sides = zip(*outline.through, strict=True)
            return all(min(side) < at <= max(side) for side, at in zip(sides, place, strict=True))

        (outline,) = (mark for mark in panel.marks if not hasattr(mark, "text") and holds(mark, point))
        (label,) = (mark for mark in panel.marks if hasattr(mark, "text") and holds(outline, mark.at))
        return float(label.text.strip("$"))

    is_plot = hasattr(panel, "marks")
    return (panel.title if is_plot else panel.edge).strip("*"), from_plot if is_plot else from_tree


PLACES = list(product([step + 0.5 for step in range(10)], repeat=2))


def work(data, conventions, student):
    def own(point):
        return predict(data["tree"], point, student.believes)

    figures = {letter: read for letter, read in student.sheet["figures"] if letter}
    # A student whose reading is not on offer looks again, and finds the right one.
    for reading in (own, lambda point: predict(data["tree"], point)):
        if fitting := [letter for letter, read in figures.items() if all(read(at) == reading(at) for at in PLACES)]:
            break
    (letter,) = fitting
    written = student.write("figure", letter, figures)
    for number, query in enumerate(numbers(data["queries"]), 1):
        student.write(f"predict.{number}", (own if written == letter else figures[written])(query), map(own, PLACES))
