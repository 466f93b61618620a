"""Recover a support vector machine from its dual solution, and predict with it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from autograder.core.errors import InputError
from autograder.core.formula.build import any_of, dot, given, named, total
from autograder.core.formula.tex import value_tex
from autograder.core.formula.tree import Expr, Like
from autograder.core.formula.values import Undefined
from autograder.core.problem.model import Mistake
from autograder.families.points import maths, point_tex, points_table, signed_column
from autograder.families.svm.alphas_data import Data, Options, draw
from autograder.families.svm.dual_steps import (
    bias_step,
    dual_step,
    over_own_support,
    prediction_steps,
    slack_steps,
    support_step,
)
from autograder.families.svm.mapping import FeatureMap
from autograder.families.svm.margin import Conventions, W, boundary_step, margin_marks, margin_step, scatter
from autograder.families.svm.optimum import check_optimum
from autograder.families.svm.through_kernel import NO_ALPHAS, SUM, solve_through_kernel
from autograder.solver.family import Family
from autograder.solver.work import Work

NO_LABELS = Mistake("no-labels", "Each term of w is multiplied by its label, so negative points are subtracted.")
REVERSED = Mistake("reversed", "This points the wrong way: w points towards the positive class.")
UNMAPPED = Mistake("unmapped", "w lives in the feature space, so map each point before you use it.", occasional=True)
ALWAYS_MAPPED = Mistake("always-mapped", "Check the map's condition: some points stay as they are.", occasional=True)


def ask(data: Data, conventions: Conventions) -> list[str]:
    # Only the first points' images or kernel values: asking for the support vectors' would name them.
    soft = ["slack", "hinge"]
    if data.curved_kernel:
        return ["support", "b", "margin", *soft, "dual", "k.1.query", "k.2.query", "score", "predict"]
    if data.feature_map:
        images = ["mapped.1", "mapped.2", "mapped.query"]
        return ["support", *images, "w", "b", "boundary", "margin", *soft, "score", "predict"]
    return ["*"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _introduce(data, work)
    if data.curved_kernel:
        solve_through_kernel(data, data.curved_kernel, conventions, work)
        return
    alpha, y, support = list(map(given, data.alpha)), list(map(given, data.y)), data.support
    x_tex = r"\Phi(\mathbf{x}^{(i)})" if data.feature_map else r"\mathbf{x}^{(i)}"

    # The key's own w comes first, to tell whether the alphas are optimal.
    images = _images(data, work)
    normal = work.value(total(alpha[row] * y[row] * given(images[row]) for row in support))
    if not any(normal):
        raise InputError("data.alpha: these alphas give w = 0, so there is no boundary. Check them against the labels.")
    optimum = check_optimum(data, [work.value(dot(normal, image)) for image in images], work)
    support_step(data, optimum, work)

    points = [_image(data.feature_map, str(row), point, work) for row, point in enumerate(data.x, 1)]
    mistakes: dict[Mistake, Like] = {
        NO_LABELS: total(alpha[row] * points[row] for row in support),
        NO_ALPHAS: total(y[row] * points[row] for row in support),
    }
    keeps_length = data.feature_map is not None and len(data.feature_map.map) == data.features
    if keeps_length:
        mistakes[UNMAPPED] = total(alpha[row] * y[row] * given(data.x[row]) for row in support)
    work.prefer(all(any(work.value(wrong)) for wrong in mistakes.values()), "mistakes that leave a boundary")
    terms = {row: alpha[row] * y[row] * points[row] for row in support}
    mistakes[REVERSED] = -total(terms.values())
    w = work.step(
        "w",
        any_of(named(rf"\sum_i \alpha_i\, y^{{(i)}} {x_tex}", total(terms.values())), over_own_support(terms, work)),
        symbol=W,
        prompt=f"The weight vector ${W}$",
        why="Only the support vectors contribute, since every other alpha is 0.",
        mistakes=mistakes,
        weight=2,
    )
    products = [dot(w, point) for point in points]
    b = bias_step(data, products, rf"{W} \cdot {x_tex.replace('(i)', '(s)')}", optimum, work)
    boundary_step(w, b, work, " in the feature space" if data.feature_map else "")
    margin_step(w, conventions.margin, work)
    hinge = None if data.C is None else slack_steps(data, [each + b for each in products], optimum, work)
    dual_step(data, dot(w, w), hinge, optimum, work)

    query = None
    if data.query is not None:
        query = _image(data.feature_map, "query", data.query, work)
        prediction_steps(dot(w, query), b, {UNMAPPED: dot(w, given(data.query)) + b} if keeps_length else {}, work)
    if len(normal) == 2:
        lines = margin_marks(normal, work.value(b), [images[row] for row in support])
        space = " in feature space" if data.feature_map else ""
        alt = f"The points{space}, with the boundary, the margin lines and the support vectors."
        work.explain(scatter(images, data.y, None if query is None else work.value(query), alt, lines))


def _introduce(data: Data, work: Work) -> None:
    task = r"The table gives each point's label and its multiplier $\alpha_i$ from the dual problem."
    if data.C is not None:
        task += f" The penalty on slack is $C = {value_tex(data.C)}$."
    if data.kernel:
        task += f" The machine uses {data.kernel.definition()}."
    if data.feature_map:
        task += f" Points are mapped before training: {data.feature_map.definition(data.features)}."
    if data.query is not None:
        task += rf" The new point is $\mathbf{{q}} = {point_tex(data.query)}$."
    work.say(
        f"A {'hard' if data.C is None else 'soft'}-margin support vector machine has been trained on the points below.",
        task,
        points_table(data.x, {**signed_column(data.y), r"$\alpha$": list(map(maths, data.alpha))}),
    )
    if data.features == 2:
        work.say(scatter(data.x, data.y, data.query, "The table's points in the plane, marked by label."))
    product = rf"{W} \cdot " + (r"\Phi(\mathbf{x})" if data.feature_map else r"\mathbf{x}")
    if data.curved_kernel:
        product = SUM.format(r"\mathbf{x}")
    work.state(rf"The score is $f(\mathbf{{x}}) = {product} + b$, and its sign is the class.")
    if data.curved_kernel and work.asks("margin"):
        work.state(f"The weight vector ${W}$ and the margin are in the kernel's feature space.")


def _images(data: Data, work: Work) -> list[Sequence[Fraction]]:
    try:
        return [work.value(data.feature_map.apply(point)) if data.feature_map else point for point in data.x]
    except Undefined as reason:
        raise InputError(f"data.feature_map has no value at one of the points: {reason}. Change it or x.") from None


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


FAMILY = Family("An SVM from its multipliers", Data, Conventions, Options, draw, solve, ask)
