"""Is this set linearly separable? The solution shows a separator, or why there is none."""

from __future__ import annotations

import math

from autograder.core.formula.build import named, set_of
from autograder.core.formula.linear_system import combination, inner, whole_multiple
from autograder.core.formula.tex import value_tex
from autograder.core.formula.text import listing
from autograder.core.problem.figure import Figure, Line, Mark, Path
from autograder.core.problem.model import Mistake
from autograder.families.perceptron.bound_data import Data
from autograder.families.points import plane, plot_around, point_tex, signed_marks
from autograder.families.separator import Overlap, Separator, widest
from autograder.solver.work import Work

NEGATIVE_SIDE = Mistake("negative-side", "Those have a negative score. Compare each score's sign with the label.", True)
ONE_LINE = Mistake("one-line", "A set is separable if any line works, even where the first ones tried fail.", True)
OFF_ORIGIN = Mistake("off-origin", "This line must pass through the origin, which leaves it less freedom.", True)


def separability_steps(data: Data, work: Work) -> None:
    if data.weights is not None:
        scores = [inner(data.weights, row) for row in data.rows]
        margins = [label * score for label, score in zip(data.y, scores, strict=True)]
        work.state("A score of exactly 0 counts as a mistake.")
        work.step(
            "wrong",
            named(
                r"\{i : y^{(i)}\, \mathbf{w} \cdot \mathbf{x}^{(i)} \leq 0\}",
                set_of(row for row, margin in enumerate(margins, 1) if margin <= 0),
            ),
            symbol="M",
            prompt=r"The points that $\mathbf{w}$ gets wrong, by their numbers $i$",
            why=f"Label times score is {listing([f'${value_tex(each)}$' for each in margins])}.",
            mistakes={NEGATIVE_SIDE: set_of(row for row, score in enumerate(scores, 1) if score < 0)},
            weight=2,
        )
    anywhere, origin = widest(data.x, data.y), widest(data.x, data.y, bias=False)
    is_separable, through_origin = isinstance(anywhere, Separator), isinstance(origin, Separator)
    work.step(
        "separable",
        "yes" if is_separable else "no",
        symbol=r"\text{separable}",
        prompt="Is the set linearly separable, if a bias is allowed?",
        why=_reason(data, anywhere, bias=True),
        mistakes={ONE_LINE: "no"},
        options=["yes", "no"],
    )
    work.step(
        "separable.origin",
        "yes" if through_origin else "no",
        symbol=r"\text{through the origin}",
        prompt="Is it linearly separable through the origin, with no bias?",
        why=_reason(data, origin, bias=False),
        mistakes={ONE_LINE: "no", OFF_ORIGIN: "yes" if is_separable else "no"},
        options=["yes", "no"],
    )
    if data.features == 2:
        marks = [*_evidence(data, origin if through_origin else anywhere), *signed_marks(data.x, data.y)]
        alt = "The points, with a separating line." if is_separable else "The points, and where the classes overlap."
        work.explain(Figure((plot_around([*data.x, [0 * data.y[0]] * 2], marks),), alt))


def _reason(data: Data, found: Separator | Overlap, bias: bool) -> str:
    if isinstance(found, Separator):
        whole = whole_multiple([*found.w, found.b])
        *w, b = (entry // math.gcd(*whole) for entry in whole)
        return rf"$\mathbf{{w}} = {value_tex(w)}$" + f" with $b = {b}$" * bias + " gets every point right."
    if bias:
        ups, downs = ([row for row in sorted(found.weights) if data.y[row] == side] for side in (1, -1))
        shared = combination([found.weights[row] for row in ups], [data.x[row] for row in ups])
        first, second = (", ".join(str(row + 1) for row in rows) for rows in (ups, downs))
        return (
            rf"${point_tex(shared)}$ is in the convex hull of the positive points $\{{{first}\}}$ and in that of the "
            rf"negative points $\{{{second}\}}$, so it would have to lie on both sides."
        )
    rows = sorted(found.weights)
    weights = whole_multiple([found.weights[row] for row in rows])
    terms = " + ".join(
        (rf"{weight}\," if weight > 1 else "") + rf"y^{{({row + 1})}} \mathbf{{x}}^{{({row + 1})}}"
        for row, weight in zip(rows, weights, strict=True)
    )
    return rf"${terms} = \mathbf{{0}}$, so no $\mathbf{{w}}$ has a positive dot product with every term."


def _evidence(data: Data, found: Separator | Overlap) -> list[Mark]:
    if isinstance(found, Separator):
        return [Line(*plane(found.w), float(found.b), legend="a separator")]
    hulls = [[plane(data.x[row]) for row in found.weights if data.y[row] == side] for side in (1, -1)]
    return [
        Path(tuple(hull + hull[:1] * (len(hull) > 2)), "dashed" if index else "solid", f"hull of {name} points")
        for index, (hull, name) in enumerate(zip(hulls, ("positive", "negative"), strict=True))
        if len(hull) > 1
    ]
