"""One of each figure that a course draws, from the general primitives."""

from itertools import product

from autograder.core.problem.figure import Diagram, Edge, Figure, Label, Path, Plot, Points, Region, Vertex


def network(*sizes):
    vertices = [
        Vertex(
            f"{layer}.{unit}", (layer, size / 2 - unit), f"${'xhy'[layer]}_{unit + 1}$", note="$b = -1$" * bool(layer)
        )
        for layer, size in enumerate(sizes)
        for unit in range(size)
    ]
    pairs = [(one, other) for one, other in product(vertices, repeat=2) if other.at[0] == one.at[0] + 1]
    edges = [Edge(one.name, other.name, f"${(index - 4.5) / 5:g}$") for index, (one, other) in enumerate(pairs)]
    return Diagram(tuple(vertices), tuple(edges), unit=(150, 62))


BAYES_NET = Diagram(
    tuple(
        Vertex(name, at, f"${name}$", shaded=name == "C")
        for name, at in zip("ABCDE", ((0, 2), (2, 2), (1, 1), (0, 0), (2, 0)), strict=True)
    ),
    tuple(Edge(*pair) for pair in ("AC", "BC", "CD", "CE", "AE")),
    unit=(36, 40),
)
PATH = ("Hot 1", "Hot 2", "Cold 3")
TRELLIS = Diagram(
    (
        *(
            Vertex(f"{state} {t}", (t, -row), f"{state}\n$0.0{t}2$", "box", bold=f"{state} {t}" in PATH)
            for t in (1, 2, 3)
            for row, state in enumerate(("Hot", "Cold"))
        ),
        *(Vertex(f"time {t}", (t, 0.6), f"$t = {t}$", "text") for t in (1, 2, 3)),
    ),
    tuple(
        Edge(f"{a} {t}", f"{b} {t + 1}", "$0.4$", bold={f"{a} {t}", f"{b} {t + 1}"} <= set(PATH))
        for t, a, b in product((1, 2), ("Hot", "Cold"), ("Hot", "Cold"))
    ),
    unit=(105, 55),
)
MDP = Diagram(
    (Vertex("A", (0, 0), "$s_A$"), Vertex("B", (1, 0), "$s_B$"), Vertex("end", (2, 0), "end", doubled=True)),
    (
        Edge("A", "A", "stay, $+1$"),
        Edge("A", "B", "go, $0$"),
        Edge("B", "A", "back, $-1$"),
        Edge("B", "B", "stay, $+2$"),
        Edge("B", "end", "go, $+10$", bold=True),
        Edge("A", "end", "jump, $0.2$", stroke="dashed", bend=-0.25),
    ),
    unit=(115, 60),
)
GRID_WORLD = Diagram(
    (
        Vertex("a", (0, 1), "$0.81$", "cell", arrows=("right",)),
        Vertex("b", (1, 1), shape="cell", arrows=("right",)),
        Vertex("c", (2, 1), "$+1$", "cell", doubled=True),
        Vertex("d", (0, 0), "D\n$0.73$", "cell", arrows=("up", "right")),
        Vertex("e", (1, 0), shape="wall"),
        Vertex("f", (2, 0), shape="cell", shaded=True, arrows=("up", "left")),
    ),
    unit=(40, 40),
)
DENDROGRAM = Plot(
    (0.5, 4.5),
    (0, 5),
    (
        Path(((1, 0), (1, 1), (2, 1), (2, 0))),
        Path(((3, 0), (3, 2), (4, 2), (4, 0))),
        Path(((1.5, 1), (1.5, 4.5), (3.5, 4.5), (3.5, 2))),
    ),
    "point",
    "height",
    equal_scale=False,
    x_ticks=((1, "A"), (2, "D"), (3, "B"), (4, "C")),
    grid=False,
)
_CORNERS = ((0, 0), (0, 0.5), (1 / 3, 0.5), (1 / 3, 1), (1, 1))
ROC = Plot(
    (-0.05, 1.05),
    (-0.05, 1.05),
    (Region((*_CORNERS, (1, 0))), Path(((0, 0), (1, 1)), "dotted"), Path(_CORNERS), Points(_CORNERS)),
    "false positive rate",
    "true positive rate",
    x_ticks=((0, "0"), (1 / 3, "1/3"), (2 / 3, "2/3"), (1, "1")),
)
CLUSTERS = Plot(
    (0, 8),
    (0, 7),
    (
        Points(((1, 1), (2, 3), (3, 2), (2, 2)), 0, "cluster 1"),
        Points(((5, 5), (7, 4), (6, 6)), 1, "cluster 2"),
        Points(((2, 2),), 0, "centre 1", (r"$\mu_1$",), "centre"),
        Points(((6, 5),), 1, "centre 2", (r"$\mu_2$",), "centre"),
    ),
)
AXES = Plot(
    (-4, 4),
    (-4, 4),
    (
        Points(((-3, -2), (-1, -2), (1, 2), (3, 2))),
        Path(((0, 0), (2.4, 2.1)), arrow=True),
        Path(((0, 0), (-0.9, 1)), arrow=True),
        Label((2.7, 2.7), r"$\mathbf{v}_1$"),
        Label((-1.3, 1.4), r"$\mathbf{v}_2$"),
    ),
)
DIAGRAMS = (network(2, 2, 1), network(3, 3, 2), BAYES_NET, TRELLIS, MDP, GRID_WORLD)
FIGURES = tuple(Figure((panel,), "A sample.") for panel in (*DIAGRAMS, DENDROGRAM, ROC, CLUSTERS, AXES))
