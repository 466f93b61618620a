"""The steps of `svm-alphas` that are the same with a kernel and without."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from autograder.core.formula.build import (
    any_of,
    given,
    item,
    largest,
    mean,
    named,
    result_of,
    set_of,
    total,
    vector,
    when,
    worked,
)
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.problem.model import Mistake
from autograder.families.svm.alphas_data import Data
from autograder.families.svm.margin import BIAS_SIGN, W
from autograder.families.svm.optimum import Optimum, bias_range, biases
from autograder.solver.work import Work

NOT_SUPPORT = Mistake("zero-alphas", "Those points have no say in w. Which alphas put a point into the sum?")
ONLY_FREE = Mistake("only-free", "A point whose alpha equals C is a support vector too.", occasional=True)
BOUND_BIAS = Mistake(
    "bound-bias", "A point whose alpha equals C may lie inside the margin, so it cannot be used for b.", True
)
UNCLIPPED = Mistake("negative-slack", "A point beyond its margin line has no slack: slack is never negative.", True)
FROM_BOUNDARY = Mistake("slack-from-boundary", "Slack is measured from the margin line, not from the boundary.", True)
MEAN_LOSS = Mistake("mean-loss", "That is the mean over the points. This part asks for the total.", occasional=True)
NO_HALF = Mistake("no-half", "The quadratic term of the dual has a half in front.", occasional=True)
DUAL_SIGN = Mistake("dual-sign", "The quadratic term of the dual is subtracted from the sum of the alphas.")
NO_BIAS = Mistake("no-bias", "The score includes the bias.")


def support_step(data: Data, optimum: Optimum, work: Work) -> None:
    rows = [set_of(row + 1 for row in each) for each in (data.support, optimum.touching) if each]
    mistakes: dict[Mistake, Like] = {NOT_SUPPORT: set_of(row for row, alpha in enumerate(data.alpha, 1) if not alpha)}
    if data.bound:
        mistakes[ONLY_FREE] = set_of(row + 1 for row in data.free)
    work.step(
        "support",
        any_of(named(r"\{i : \alpha_i > 0\}", rows[0]), *rows[1:]),
        symbol=r"\mathrm{SV}",
        prompt="The support vectors, by their numbers $i$",
        why="A support vector is a point whose multiplier is not zero.",
        mistakes=mistakes,
    )


def bias_step(data: Data, products: Sequence[Expr], product_tex: str, optimum: Optimum, work: Work) -> Expr:
    """`products` are the points' scores without the bias, and `product_tex` writes that of point (s)."""
    each = biases(data, products)
    if not data.free:
        why = r"No support vector is free, so take any $b$ that keeps the points with $\alpha_i = C$ on or inside "
        why += "their margin lines, and the others on or outside."
        return work.step("b", result_of(bias_range(data, each)), symbol="b", prompt="The bias $b$", why=why, weight=2)

    first, formula = data.free[0], f"y^{{(s)}} - {product_tex}"
    average = mean([worked(each[row]) for row in data.free])
    valid = [average, *(each[row] for row in data.free)]
    if optimum.is_exact:
        shown = named(formula.replace("(s)", f"({first + 1})"), each[first])
    else:
        shown = named(rf"\operatorname{{mean}}_s \bigl({formula}\bigr)", average)
    mistakes: dict[Mistake, Like] = {BIAS_SIGN: any_of(*(-b for b in valid))}
    if data.bound:
        mistakes[BOUND_BIAS] = any_of(mean([each[row] for row in data.support]), *(each[row] for row in data.bound))
    which = "a support vector" if data.C is None else r"a free support vector, one with $0 < \alpha_i < C$,"
    return work.step(
        "b",
        any_of(shown, *valid),
        symbol="b",
        prompt="The bias $b$",
        why=f"On {which} the score equals the label. Any one of them will do, or their mean.",
        mistakes=mistakes,
        weight=2,
    )


def slack_steps(data: Data, scores: Sequence[Expr], optimum: Optimum, work: Work) -> Expr:
    """Returns the total hinge loss."""
    margins = [result_of(given(label) * score) for label, score in zip(data.y, scores, strict=True)]
    each = [largest([0, 1 - margin]) for margin in margins]
    # At the optimum only a point whose alpha is C has slack, so a student need not score the others.
    known = [slack if row in data.bound else 0 for row, slack in enumerate(each)]
    ways = [vector(known), vector(each)] if optimum.holds else [vector(each)]
    slack = work.step(
        "slack",
        any_of(named(r"\bigl[\max\bigl(0,\ 1 - y^{(i)} f(\mathbf{x}^{(i)})\bigr)\bigr]_i", ways[0]), *ways[1:]),
        symbol=r"\xi",
        prompt=r"The slacks $\xi_i$ of all the points, in the table's order",
        why="A slack is how far label times score falls short of 1."
        + r" Only a point with $\alpha_i = C$ can have any." * optimum.holds,
        mistakes={
            UNCLIPPED: vector(1 - margin for margin in margins),
            FROM_BOUNDARY: vector(largest([0, -margin]) for margin in margins),
        },
        weight=2,
    )
    loss = total(item(slack, row) for row in range(len(each)))
    return work.step(
        "hinge",
        named(r"\sum_i \xi_i", loss),
        symbol="L",
        prompt="The total hinge loss over the points, not multiplied by $C$",
        why="A point's hinge loss is its slack.",
        mistakes={MEAN_LOSS: loss / len(each)},
    )


def over_own_support(terms: Mapping[int, Expr], work: Work) -> Expr:
    """The sum of a term for each row, over the rows that the student named as support vectors."""
    if not work.asks("support"):
        return total(terms.values())
    return total(call("has", Expr(["ref", "support"]), row + 1) * term for row, term in terms.items())


def dual_step(data: Data, square: Expr, hinge: Expr | None, optimum: Optimum, work: Work) -> None:
    """`square` is the squared length of w."""
    alphas = {row: given(data.alpha[row]) for row in data.support}
    linear = named(r"\sum_i \alpha_i", total(alphas.values()))
    square = named(rf"\|{W}\|^2", square)
    value = worked(linear) - worked(square) / 2
    primal = square / 2 if hinge is None or data.C is None else square / 2 + data.C * hinge
    work.step(
        "dual",
        # At the optimum the dual equals the primal objective, so a student may use either.
        any_of(value, over_own_support(alphas, work) - square / 2, *([primal] if optimum.holds else [])),
        symbol="D",
        prompt="The value of the dual objective at these multipliers",
        why=rf"The dual's double sum over pairs of points is $\|{W}\|^2$.",
        mistakes={NO_HALF: linear - square, DUAL_SIGN: linear + square / 2},
    )


def prediction_steps(product: Expr, b: Expr, mistakes: Mapping[Mistake, Like], work: Work) -> None:
    score = work.step(
        "score",
        product + b,
        symbol=r"f(\mathbf{q})",
        prompt=r"The new point's score, $f(\mathbf{q})$",
        why="The score says on which side of the boundary the point lies.",
        mistakes={NO_BIAS: product, **mistakes},
    )
    side = when(score > 0, "+1", when(score < 0, "-1", any_of("+1", "-1")))
    work.step(
        "predict",
        named(r"\operatorname{sign} f(\mathbf{q})", side),
        symbol=r"\hat{y}",
        prompt="The new point's predicted class",
        why="The class is the sign of the score.",
        options=["+1", "-1"],
    )
    if len(work.valid["predict"]) > 1:
        work.warn("The query lies on the boundary, so either class is marked right.")
