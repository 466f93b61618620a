"""Hand-built sheets that use every kind of block, mark and answer box."""

from dataclasses import replace
from fractions import Fraction

from autograder.core.formula.build import constant
from autograder.core.formula.text import literal, tex_text
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Circle, Figure, Label, Line, Node, Path, Plot, Points, Region
from autograder.core.problem.model import Problem, Sheet, Step

HOSTILE = [
    r"\input{secret} & 100% #1 $5_a ^~ {x",
    "<script>alert(1)</script> &amp;",
    "[x](javascript:alert(1)) ![y](z.png) *a* `b`",
    '"q" | a--b ?` [bold red]',
    "$$$",
]


def step(name, kind="number", value=1, label="1a", **more):
    tree = constant(value).tree
    return Step(name, kind, tree, [tree], tree, label=label, points=Fraction(bool(label)), **more)


def sheet_of(*blocks, steps=None, **more):
    steps = steps or (step("x", prompt="Find $x$.", symbol="x"),)
    return Sheet("Homework 3", "K7Q2-M4", (Problem("sample", "A sample", blocks, steps, **more),))


PLOT = Plot(
    (-1, 7),
    (-2, 6),
    (
        Region(((-9, -9), (14, -9), (-9, 14)), 0, "predicted $+1$"),
        Line(1, 1, -5, legend="boundary"),
        Line(1, 1, -3, "dashed", "margin"),
        Line(1, 1, -7, "dashed", "margin"),
        Circle((6, 1), 2, "dotted"),
        Path(((1, 4), (2, 5)), arrow=True),
        Points(((1, 2), (0, 1), (2, 1), (1, 1)), 0, "$y = +1$", ("$x_1$", "$x_2$", "$x_3$", "$x_4$")),
        Points(((4, 3), (5, 4), (5, 3)), 1, "$y = -1$", ("$x_5$", "$x_6$", "$x_7$")),
        Points(((1, 2), (4, 3)), legend="support vector", style="ring"),
        Points(((6, 1),), legend="query", labels=("$q$",), style="query"),
        Label((2, 5.5), "$\\mathbf{w}$"),
    ),
)
TREE = Node(
    "Weather",
    children=(
        Node("Humidity", "sunny", (Node("stay in", "high"), Node("go out", "normal"))),
        Node("go out", "overcast"),
        Node("", "rain", (Node("", "$w \\le 2.5$", blank=True), Node("", "$w > 2.5$", blank=True)), blank=True),
    ),
)


def gallery():
    points = Table(("$i$", "$x_1$", "$x_2$", "$y$"), tuple((str(i), f"${i}$", "$-2$", "$+1$") for i in range(1, 8)))
    series = Plot(
        (0, 0.7), (0, 2500), tuple(Points(((0.1 * n + 0.1, 400 * n + 100),), n, f"class {n}") for n in range(6))
    )
    first = Problem(
        "sample",
        "Every kind of answer",
        (
            'Some *emphasis*, **bold**, `code_1`, "quotes", $θ ≤ x² + \\hat y₁$, θ in words, and $5 or $6.\n\n'
            "- one\n- two\n  1. three\n  2. four\n\n$$\\begin{aligned} a &= \\frac{1}{2} \\\\ b + c &= "
            "\\lVert\\mathbf{w}\\rVert^2 - \\log_2 p\\end{aligned}$$\n\n```\nfor x in data:\n    w += x\n```",
            points,
            Figure((PLOT,), "Seven points"),
        ),
        (
            step("h", symbol="H(S)", prompt="The entropy $H(S)$.", why="Entropy measures mixture."),
            step("w", "vector", (1, -2), "1b", symbol="\\mathbf{w}", prompt="The weights.", tolerance={"decimals": 2}),
            step(
                "c",
                "choice",
                "A",
                "1c",
                prompt="Which holds?",
                spec={"options": ["A", "B"], "choices": ["$x<1$", "No"]},
            ),
            step("m", "manual", "Because.", "1d", prompt="Explain why, in two sentences."),
        ),
        stated=("Logs are to base 2.", "$0 \\log 0 = 0$."),
    )
    second = Problem(
        "sample",
        "Figures and tables",
        (
            Figure((TREE,), "A tree", "A tree to complete"),
            Figure(
                (replace(series, equal_scale=False, y_label="price in dollars"), Plot((-3, 3), (-3, 3))), "Two plots"
            ),
            Table(("Text", "In maths"), tuple((literal(text), f"$H({tex_text(text)})$") for text in HOSTILE), "ll"),
            Table(tuple(f"$x_{{{n}}}$" for n in range(24)), (tuple(f"{n}.25" for n in range(24)),) * 2),
            Table(("Case", "Story"), (("A", "many words that wrap " * 12), ("B", "short")), "cl", "Wrapped cells"),
            Table(("$n$", "Word"), tuple((str(n), "wide cell here" if n == 55 else "a") for n in range(60))),
        ),
        (step("n", "count", 3, "2a", prompt="How many?"),),
        number=2,
    )
    return Sheet(
        "Homework 3: trees & margins", "K7Q2-M4", (first, second), "CS 101", "3 March", "Show your **working**."
    )
