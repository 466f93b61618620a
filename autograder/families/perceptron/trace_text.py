"""What a perceptron trace's sheet and solution say and show."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from autograder.core.formula.algorithms.perceptron import Visit
from autograder.core.formula.tex import value_tex
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure, Line
from autograder.families.points import maths, plot_around, points_table, signed, signed_column, signed_marks
from autograder.solver.work import Work

Points = Sequence[Sequence[Fraction]]
MOST_VISITS_LISTED = 30
ZERO_RULES = {
    "mistake": "A score of exactly 0 counts as a mistake.",
    "positive": "A score of exactly 0 predicts $+1$.",
    "negative": "A score of exactly 0 predicts $-1$.",
}


def introduce(
    x: Points,
    y: Sequence[Fraction],
    w0: Sequence[Fraction],
    b0: Fraction | None,
    rate: Fraction,
    passes: int | None,
    zero_score: str,
    work: Work,
) -> None:
    start = rf"$\mathbf{{w}}_0 = {value_tex(w0)}$" + ("" if b0 is None else f" and $b_0 = {value_tex(b0)}$")
    stop = f"after {passes} pass{'es' * (passes > 1)}" if passes else "after a whole pass with no mistake"
    work.say(
        "Train a perceptron on the labelled points below.",
        f"Start from {start}. Visit the points in order, going back to point 1 after point {len(x)}, and stop {stop}. "
        "Every visit counts, whether or not it changes anything.",
        points_table(x, signed_column(y)),
    )
    if len(x[0]) == 2:
        work.say(Figure((plot_around(x, signed_marks(x, y)),), "The table's points in the plane, marked by label."))
    eta = "" if rate == 1 else r"\eta "
    score = r"$\mathbf{w} \cdot \mathbf{x}$, with no bias" if b0 is None else r"$\mathbf{w} \cdot \mathbf{x} + b$"
    update = rf"$\mathbf{{w}} \leftarrow \mathbf{{w}} + {eta}y\,\mathbf{{x}}$"
    update += "" if b0 is None else rf" and $b \leftarrow b + {eta}y$"
    update += "" if rate == 1 else rf", with $\eta = {value_tex(rate)}$"
    work.state(f"The score is {score}.", ZERO_RULES[zero_score], f"On a mistake, {update}.")


def explain(x: Points, y: Sequence[Fraction], run: Sequence[Visit], bias: bool, work: Work) -> None:
    features = len(x[0])
    listed = list(enumerate(run, 1))
    caption = "The whole run."
    if len(listed) > MOST_VISITS_LISTED:
        updates = [entry for entry in listed if entry[1].wrong]
        listed = updates if len(updates) <= MOST_VISITS_LISTED else updates[: MOST_VISITS_LISTED - 1] + updates[-1:]
        caption = "The visits that make an update." if listed == updates else "The first updates, and the last."
    rows = tuple(
        (
            str(number),
            str(visit.row + 1),
            f"${signed(y[visit.row])}$",
            maths(visit.score),
            "yes" if visit.wrong else "no",
            *map(maths, (visit.weights[:features], *visit.weights[features:])),
        )
        for number, visit in listed
    )
    header = ("Visit", "Point", "$y$", "Score", "Mistake", r"$\mathbf{w}$", *["$b$"] * bias)
    work.explain(Table(header, rows, "rrrrcc" + "r" * bias, caption))

    final = run[-1].weights
    if features == 2 and any(final[:2]):
        boundary = Line(float(final[0]), float(final[1]), float(final[2]) if bias else 0.0, legend="final boundary")
        plot = plot_around(x, [boundary, *signed_marks(x, y)])
        work.explain(Figure((plot,), "The points, with the line where the final score is zero."))
