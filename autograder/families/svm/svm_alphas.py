"""Recover a support vector machine from its dual solution, and predict with it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from autograder.errors import InputError
from autograder.families.points import maths, point_tex, points_table, signed
from autograder.families.svm.alphas_data import Conventions, Data, Options, draw
from autograder.families.svm.mapping import FeatureMap
from autograder.families.svm.margin import boundary_step, margin_marks, margin_step, scatter
from autograder.formula.arithmetic import FAST
from autograder.formula.build import any_of, dot, given, mean, named, set_of, total, when, worked
from autograder.formula.text import listing
from autograder.formula.tree import Expr, Like
from autograder.formula.values import Number, number_text
from autograder.problem.model import Mistake
from autograder.solver.family import Family
from autograder.solver.work import Work

NOT_SUPPORT = Mistake("zero-alphas", "Those points have no say in w. Which alphas put a point into the sum?")
NO_LABELS = Mistake("no-labels", "Each term of w is multiplied by its label, so negative points are subtracted.")
NO_ALPHAS = Mistake("no-alphas", "Weight each support vector by its alpha.", occasional=True)
BIAS_SIGN = Mistake("bias-sign", "The sign of b is reversed. On a support vector, w·x + b equals the label.")
NO_HALF = Mistake("no-half", "The quadratic term of the dual has a half in front.", occasional=True)
DUAL_SIGN = Mistake("dual-sign", "The quadratic term of the dual is subtracted from the sum of the alphas.")
NO_BIAS = Mistake("no-bias", "The score includes the bias.")
UNMAPPED = Mistake("unmapped", "w lives in the feature space, so map each point before you use it.", occasional=True)
ALWAYS_MAPPED = Mistake("always-mapped", "Check the map's condition: some points stay as they are.", occasional=True)

W = r"\mathbf{w}"


def ask(data: Data, conventions: Conventions) -> list[str]:
    if data.feature_map is None:
        return ["*"]
    # Asking for the support vectors' images would name them.
    return ["mapped.1", "mapped.2", "support", "w", "b", "boundary", "margin", "mapped.query", "score", "predict"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _introduce(data, work)
    points = [_image(data.feature_map, str(row), point, work) for row, point in enumerate(data.x, 1)]
    alpha, y = list(map(given, data.alpha)), list(map(given, data.y))
    support = [row for row, each in enumerate(data.alpha) if each != 0]
    x_tex = r"\Phi(\mathbf{x}^{(i)})" if data.feature_map else r"\mathbf{x}^{(i)}"

    # The key's own w and b come first, to tell whether the alphas are optimal.
    weights = total(alpha[row] * y[row] * points[row] for row in support)
    if not any(work.value(weights)):
        raise InputError("data.alpha: these alphas give w = 0, so there is no boundary. Check them against the labels.")
    bias = work.value(mean([y[row] - dot(weights, points[row]) for row in support]))
    margins = [
        label * (work.value(dot(work.value(weights), point)) + bias)
        for point, label in zip(points, data.y, strict=True)
    ]
    optimal = _check_optimum(data, margins, work)
    _support_step(
        support, [row for row, each in enumerate(margins) if FAST.compare(each, 1) == 0 and optimal], data, work
    )

    mistakes: dict[Mistake, Like] = {
        NO_LABELS: total(alpha[row] * points[row] for row in support),
        NO_ALPHAS: total(y[row] * points[row] for row in support),
    }
    if data.feature_map and len(data.feature_map.map) == data.features:
        mistakes[UNMAPPED] = total(alpha[row] * y[row] * given(data.x[row]) for row in support)
    work.prefer(all(any(work.value(wrong)) for wrong in mistakes.values()), "mistakes that leave a boundary")
    w = work.step(
        "w",
        named(rf"\sum_i \alpha_i\, y^{{(i)}} {x_tex}", weights),
        symbol=W,
        prompt=f"The weight vector ${W}$",
        why="Only the support vectors contribute, since every other alpha is 0.",
        mistakes=mistakes,
        weight=2,
    )
    each_bias = [y[row] - dot(w, points[row]) for row in support]
    average = mean([worked(each) for each in each_bias])
    one_is_enough = named(
        rf"y^{{({support[0] + 1})}} - {W} \cdot {x_tex.replace('(i)', f'({support[0] + 1})')}", each_bias[0]
    )
    averaged = named(rf"\operatorname{{mean}}_i \bigl(y^{{(i)}} - {W} \cdot {x_tex}\bigr)", average)
    b = work.step(
        "b",
        any_of(one_is_enough if optimal else averaged, average, *each_bias),
        symbol="b",
        prompt="The bias $b$",
        why="On a support vector the score equals the label. Any one of them will do, or their mean.",
        mistakes={BIAS_SIGN: any_of(-average, *(-each for each in each_bias))},
        weight=2,
    )
    boundary_step(w, b, work, " in the feature space" if data.feature_map else "")
    margin_step(w, conventions.margin, work)
    _dual_step([alpha[row] for row in support], w, optimal, work)
    query = None if data.query is None else _predict(data.query, data.feature_map, w, b, work)

    if len(work.value(w)) == 2:
        images = [work.value(point) for point in points]
        lines = margin_marks(work.value(w), work.value(b), [images[row] for row in support])
        alt = "The points in feature space, with the boundary, the margin lines and the support vectors."
        work.explain(scatter(images, data.y, None if query is None else work.value(query), alt, lines))


def _introduce(data: Data, work: Work) -> None:
    task = r"The table gives each point's label and its multiplier $\alpha_i$ from the dual problem."
    if data.feature_map:
        task += f" Points are mapped before training: {data.feature_map.definition(data.features)}."
    if data.query is not None:
        task += rf" The new point is $\mathbf{{q}} = {point_tex(data.query)}$."
    labels = [f"${signed(label)}$" for label in data.y]
    work.say(
        "A hard-margin support vector machine has been trained on the points below.",
        task,
        points_table(data.x, {"$y$": labels, r"$\alpha$": list(map(maths, data.alpha))}),
    )
    if data.features == 2:
        work.say(scatter(data.x, data.y, data.query, "The table's points in the plane, marked by label."))
    features = r"\Phi(\mathbf{x})" if data.feature_map else r"\mathbf{x}"
    work.state(rf"The score is $f(\mathbf{{x}}) = {W} \cdot {features} + b$, and its sign is the class.")


def _image(feature_map: FeatureMap | None, name: str, point: Sequence[Fraction], work: Work) -> Expr:
    symbol = r"\mathbf{q}" if name == "query" else rf"\mathbf{{x}}^{{({name})}}"
    if feature_map is None:
        return given(point, symbol)
    image, forced = feature_map.apply(point), feature_map.apply(point, always=True)
    stays = feature_map.when is not None and not work.value(Expr(image.tree[1]))
    mistakes: dict[Mistake, Like] = {ALWAYS_MAPPED: forced} if stays else {}
    if len(feature_map.map) == len(point) and not stays:
        mistakes[UNMAPPED] = point
    return work.step(
        f"mapped.{name}",
        image,
        symbol=rf"\Phi({symbol})",
        prompt=rf"$\Phi({symbol})$, the image of {'the new point' if name == 'query' else f'point {name}'}",
        why=f"The point ${point_tex(point)}$ " + ("fails the map's condition, so it stays." if stays else "is mapped."),
        mistakes=mistakes,
    )


def _check_optimum(data: Data, margins: Sequence[Number], work: Work) -> bool:
    """The KKT conditions. `margins` holds each point's label times its score."""
    faults = []
    if balance := sum(alpha * label for alpha, label in zip(data.alpha, data.y, strict=True)):
        faults.append(f"the sum of alpha times y is {number_text(balance)}, not 0")
    rows = list(enumerate(zip(data.alpha, (FAST.compare(each, 1) for each in margins), strict=True), 1))
    for broken, fault in (
        ([row for row, (alpha, _) in rows if alpha < 0], "alpha is negative at"),
        ([row for row, (alpha, side) in rows if alpha > 0 and side], "alpha is positive off the margin line at"),
        ([row for row, (alpha, side) in rows if alpha == 0 and side < 0], "the margin is violated at"),
    ):
        if broken:
            faults.append(f"{fault} point{'s' * (len(broken) > 1)} {listing(list(map(str, broken)))}")
    if faults:
        work.warn(f"These alphas are not the optimum (the KKT conditions fail): {'; '.join(faults)}.")
    return not faults


def _support_step(support: list[int], on_margin: list[int], data: Data, work: Work) -> None:
    rows = [set_of(row + 1 for row in each) for each in (support, on_margin) if each]
    work.step(
        "support",
        any_of(named(r"\{i : \alpha_i > 0\}", rows[0]), *rows[1:]),
        symbol=r"\mathrm{SV}",
        prompt="The support vectors, by their numbers $i$",
        why="A support vector is a point whose multiplier is not zero.",
        mistakes={NOT_SUPPORT: set_of(row + 1 for row in range(len(data.x)) if row not in support)},
    )


def _dual_step(alphas: list[Expr], w: Expr, optimal: bool, work: Work) -> None:
    linear, square = named(r"\sum_i \alpha_i", total(alphas)), named(rf"\|{W}\|^2", dot(w, w))
    value = worked(linear) - worked(square) / 2
    work.step(
        "dual",
        # At the optimum the dual equals the primal objective, so a student may use either.
        any_of(value, square / 2) if optimal else value,
        symbol="D",
        prompt="The value of the dual objective at these multipliers",
        why=rf"The dual's double sum over pairs of points is $\|{W}\|^2$.",
        mistakes={NO_HALF: linear - square, DUAL_SIGN: linear + square / 2},
    )


def _predict(point: Sequence[Fraction], feature_map: FeatureMap | None, w: Expr, b: Expr, work: Work) -> Expr:
    query = _image(feature_map, "query", point, work)
    mistakes: dict[Mistake, Like] = {NO_BIAS: dot(w, query)}
    if feature_map and len(feature_map.map) == len(point):
        mistakes[UNMAPPED] = dot(w, given(point)) + b
    score = work.step(
        "score",
        dot(w, query) + b,
        symbol=r"f(\mathbf{q})",
        prompt=r"The new point's score, $f(\mathbf{q})$",
        why="The score says on which side of the boundary the point lies.",
        mistakes=mistakes,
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
    return query


FAMILY = Family("An SVM from its multipliers", Data, Conventions, Options, draw, solve, ask)
