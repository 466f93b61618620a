"""Recover a support vector machine from its dual solution, and predict with it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, pairwise, product
from typing import Any, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Dataset, Dice, Exact, Expr, Family, Fields, Figure, Gap, Hint
from autograder.authoring import Lesson, Like, Mistake, Number, Plot, Point, Points, Polyline, Positive, Redraw, Reuse
from autograder.authoring import Sign, Table, Topic, Undefined, Vector, Word, Work, any_of, constant, dot, earlier
from autograder.authoring import feature_names, gap, given, has, item, largest, linalg, maths, mean, named, number_text
from autograder.authoring import parse, plots, point_numbers, points_table, result_of, set_of, signed_column, smallest
from autograder.authoring import tex, total, variable, vector, when, worked
from autograder.families.svm.shared import BIAS_SIGN, HALF_SQUARE, KERNEL_SYMBOLS, SEPARATOR_SYMBOLS, SUPPORT_PROMPT
from autograder.families.svm.shared import Conventions, Kernel, Lattice, Layout, Linear, Look, Polynomial, Rbf, Sigmoid
from autograder.families.svm.shared import W, boundary_step, draw_lines, draw_support, drawings_asked, figure_of, grid
from autograder.families.svm.shared import hard_margin, kernel_hint, margin_marks, margin_step, points_plot
from autograder.families.svm.shared import support_part

NO_LABELS = Mistake("no-labels", "Multiply each term of w by its label, so that the negative points are subtracted.")
REVERSED = Mistake("reversed", "Check the direction of w: it should point towards the positive class.")
UNMAPPED = Mistake("unmapped", "The SVM works in the feature space, so map each point before you use it.", True)
ALWAYS_MAPPED = Mistake("always-mapped", "Check the map's condition first: some points do not move.", occasional=True)
NO_LABELS_IN_SCORE = Mistake(
    "no-labels", "Multiply each term by its label, so that the negative points are subtracted.", True
)
NO_ALPHAS = Mistake("no-alphas", "Remember to weight each support vector by its multiplier.", occasional=True)
NOT_SUPPORT = Mistake("zero-alphas", "Those points contribute nothing to w. Look again at their multipliers.")
ONLY_FREE = Mistake("only-free", "A point whose multiplier equals C is a support vector too.", occasional=True)
BOUND_BIAS = Mistake(
    "bound-bias", "A point whose multiplier equals C need not lie on a margin line, so do not use it to find b.", True
)
UNCLIPPED = Mistake("negative-slack", "Slack is never negative: it is 0 on the correct side of the margin line.", True)
FROM_BOUNDARY = Mistake("slack-from-boundary", "Slack is measured from the margin line, not from the boundary.", True)
MEAN_LOSS = Mistake("mean-loss", "That is the mean over the points. This part asks for the total.", occasional=True)
NO_HALF = Mistake("no-half", "Remember the factor of 1/2 in front of the double sum.", occasional=True)
DUAL_SIGN = Mistake("dual-sign", "Check the signs: the quadratic term is subtracted from the sum of the multipliers.")
DUAL_NEGATED = Mistake(
    "dual-negated", "That is the form of the dual that is minimised. Use the definition given in the problem.", True
)
NO_BIAS = Mistake("no-bias", "Remember to add the bias to the score.")

NO_BOUNDARY = "data.alpha: these alphas give w = 0, so there is no boundary. Check them against the labels."
MOST_KERNEL_VALUES = 900
PENALTIES = (Fraction(1, 2), Fraction(1), Fraction(2), Fraction(3), Fraction(4), Fraction(5))
MOST_TRIES = 60
Support = tuple[tuple[Lattice, Lattice, Lattice], Fraction, Fraction]
SUM = r"\sum_i \alpha_i\, y^{{(i)}} K(\mathbf{{x}}^{{(i)}}, {})"
MOST_TABULATED = 8
MOST_IN_A_CELL = 3  # coordinates
FLOAT_PLAY = 1e-9
# An irrational kernel has irrational multipliers, which a file can only give rounded.
ROUNDED_PLAY = 0.005
CELLS = 36
Knot = tuple[int, int]
Edge = frozenset[Knot]
IN_FEATURE_SPACE = " in the feature space"
MAPPED_AXES: dict[str, Any] = {"x_label": "mapped $x_1$", "y_label": "mapped $x_2$"}


class FeatureMap(Fields):
    map: list[Word] = Field(min_length=1, max_length=20)
    when: str | None = None

    def check(self, features: int) -> None:
        if self.when is not None and len(self.map) != features:
            raise ValueError("feature_map: where `when` is false a point stays as it is, so map must keep its length")
        try:
            self.definition(features)
        except ValueError as reason:
            raise ValueError(f"feature_map: {reason} Its variables are {', '.join(feature_names(features))}") from None

    def formulas(self, features: int, point: Sequence[Fraction] = ()) -> tuple[Expr, Expr | None]:
        """The image and the condition, at a point or else in the variables."""
        names = feature_names(features)
        values = dict(zip(names, map(given, point) if point else map(variable, names), strict=True))
        image = vector(parse(entry, values) for entry in self.map)
        return image, None if self.when is None else parse(self.when, values, condition=True)

    def apply(self, point: Sequence[Fraction], always: bool = False) -> Expr:
        image, condition = self.formulas(len(point), point)
        mapped = named(tex.formula(self.formulas(len(point))[0]), image)
        return mapped if condition is None or always else when(condition, mapped, given(point))

    def definition(self, features: int) -> str:
        """The map as Markdown."""
        image, condition = self.formulas(features)
        mapped = rf"$\Phi(\mathbf{{x}}) = {tex.formula(image)}$"
        if condition is None:
            return mapped
        return rf"{mapped} if ${tex.formula(condition)}$, and $\Phi(\mathbf{{x}}) = \mathbf{{x}}$ otherwise"


class Data(Dataset):
    y: list[Sign]
    alpha: list[Exact]
    query: Vector | None = None
    feature_map: FeatureMap | None = None
    kernel: Kernel | None = None
    C: Positive | None = None

    @property
    def curved_kernel(self) -> Kernel | None:
        return None if isinstance(self.kernel, Linear) else self.kernel

    @property
    def support(self) -> list[int]:
        return [row for row, alpha in enumerate(self.alpha) if alpha]

    @property
    def bound(self) -> list[int]:
        """The support vectors whose alpha has reached C."""
        return [row for row in self.support if self.C is not None and self.alpha[row] >= self.C]

    @property
    def free(self) -> list[int]:
        return sorted(set(self.support) - set(self.bound))

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        self.check_length("alpha", len(self.x), "one for each row of x")
        self.check_length("query", self.features, "one for each feature")
        if not any(alpha > 0 for alpha in self.alpha):
            raise ValueError("alpha: at least one must be above 0, or there is no support vector")
        if self.feature_map:
            self.feature_map.check(self.features)
        if self.feature_map and self.curved_kernel:
            raise ValueError("a kernel takes the place of a feature_map. Remove one of them")
        if self.curved_kernel and len(self.x) * len(self.support) > MOST_KERNEL_VALUES:
            raise ValueError(f"points times support vectors may be at most {MOST_KERNEL_VALUES}. Use fewer points")
        return self


class Options(Lesson):
    points: int | None = Field(None, ge=4, le=14)
    feature_map: bool = False
    kernel: bool = False
    soft_margin: bool = False

    @model_validator(mode="after")
    def _one_sort(self) -> Self:
        if self.feature_map + self.kernel + self.soft_margin > 1:
            raise ValueError("set only one of feature_map, kernel and soft_margin")
        if self.soft_margin and self.points is not None and self.points < 6:
            raise ValueError("a soft margin needs points = 6 or more")
        return self


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    if options.kernel:
        count = options.points or options.sized(5, 6, 8)
        return _draw_quadratic(dice, count, options.sized(20, 50, 100) if options.calculator else 20)
    count, look, pool = options.points or options.sized(6, 8, 10), Look.of(options), grid(-5, 5)
    if options.feature_map:
        return _draw_mapped(dice, count, look)
    if options.soft_margin:
        layout, penalty = soft_margin(dice, pool, count, look)
    else:
        layout, penalty = hard_margin(dice, pool, pool, count, look), None
    return Data.model_validate(
        {"x": layout.x, "y": layout.y, "alpha": layout.alpha, "query": _query(dice, layout, pool), "C": penalty}
    )


def _query(dice: Dice, layout: Layout, pool: list[Lattice]) -> Lattice:
    query = dice.choice(pool)
    if query in layout.x or layout.score(query) == 0 or layout.b == 0:
        raise Redraw
    return query


def _draw_mapped(dice: Dice, points: int, look: Look) -> Data:
    """Draw data with a feature map: one class stays in a disc, and the other, round it, is mapped to one side."""
    radius_squared, across, up = dice.choice((4, 5, 8)), dice.integer(3, 6), dice.integer(3, 6)
    inner = [point for point in grid(-2, 2) if point[0] ** 2 + point[1] ** 2 <= radius_squared]
    origin_of = {(across - b, up - a): (a, b) for a, b in grid(-4, 4) if a * a + b * b > radius_squared}
    outer = [point for point in origin_of if point not in inner]
    outer_label = dice.choice((1, -1))
    layout = hard_margin(dice, *((outer, inner) if outer_label > 0 else (inner, outer)), points, look)
    x = [origin_of[point] if label == outer_label else point for point, label in zip(layout.x, layout.y, strict=True)]
    if isinstance(linalg.widest(x, layout.y), linalg.Separator):
        raise Redraw
    feature_map = {"map": [f"{across} - x2", f"{up} - x1"], "when": f"x1^2 + x2^2 > {radius_squared}"}
    query = origin_of[_query(dice, layout, outer)]
    return Data.model_validate(
        {"x": x, "y": layout.y, "alpha": layout.alpha, "query": query, "feature_map": feature_map}
    )


def soft_margin(dice: Dice, pool: Sequence[Lattice], count: int, look: Look) -> tuple[Layout, Fraction]:
    """A layout and its C. A point of each class breaks a hard margin, one of them on the wrong side of the boundary.

    Their alphas are C, and the three on the margin lines take up the difference, so that `w` and `b` stay.
    """
    hard = hard_margin(dice, pool, pool, count - 2, look)
    free = [row for row, alpha in enumerate(hard.alpha) if alpha]
    columns = [[hard.y[row] * entry for entry in (*hard.x[row], 1)] for row in free]
    # How the free alphas change to add a unit to each entry of w.
    changes = linalg.solve(list(zip(*columns, strict=True)), [[1, 0], [0, 1], [0, 0]])
    assert changes is not None
    scores = {point: hard.score(point) for point in dice.sample(pool, 60) if point not in hard.x}
    inside = [[point for point, score in scores.items() if score and -2 <= side * score < 1] for side in (1, -1)]
    for _ in range(MOST_TRIES if all(inside) else 0):
        up, down, penalty = dice.choice(inside[0]), dice.choice(inside[1]), dice.choice(PENALTIES)
        if up == down or (scores[up] > 0) != (scores[down] > 0):
            continue
        pull = [penalty * (b - a) for a, b in zip(up, down, strict=True)]
        moved = dict(zip(free, linalg.combination(pull, list(zip(*changes, strict=True))), strict=True))
        alpha = [each + moved.get(row, 0) for row, each in enumerate(hard.alpha)]
        if all(0 < alpha[row] < penalty and look.is_tidy(alpha[row]) for row in free):
            rows = [*zip(hard.x, hard.y, alpha, strict=True), (up, 1, penalty), (down, -1, penalty)]
            x, y, alpha = map(list, zip(*dice.shuffled(rows), strict=True))
            return Layout(hard.w, hard.b, alpha, x, y), penalty
    raise Redraw


def _kernel(x: Lattice, z: Lattice, c: int) -> int:
    return (x[0] * z[0] + x[1] * z[1] + c) ** 2


@cache
def _supports(c: int, largest_denominator: int) -> list[Support]:
    """A lone point and a pair of the other class, with the pair's multipliers, wherever those are simple."""
    pool, found = grid(-2, 2), []
    k = {(x, z): _kernel(x, z, c) for x in pool for z in pool}
    for p in pool:
        for q, r in combinations([point for point in pool if point != p], 2):
            if (q[0] - p[0]) * (r[1] - p[1]) == (q[1] - p[1]) * (r[0] - p[0]):
                continue  # three in a row can give a boundary of straight lines
            # Inner products of the steps from p to q and to r in feature space. The score changes by 2 along each.
            qq, qr, rr = (k[a, b] - k[a, p] - k[p, b] + k[p, p] for a, b in ((q, q), (q, r), (r, r)))
            if qr < min(qq, rr) and (determinant := qq * rr - qr**2):
                first, second = Fraction(2 * (rr - qr), determinant), Fraction(2 * (qq - qr), determinant)
                if max(each.denominator for each in (first, second, first + second)) <= largest_denominator:
                    found.append(((p, q, r), first, second))
    return found


def _draw_quadratic(dice: Dice, count: int, largest_denominator: int) -> Data:
    """Draw data for the kernel (x·z + c)²: three support vectors, and classes that no line separates."""
    c, label = dice.integer(1, 3), dice.choice((1, -1))
    support, first, second = dice.choice(_supports(c, largest_denominator))
    rows = list(zip(support, (label, -label, -label), (first + second, first, second), strict=True))

    def product(point: Lattice) -> Fraction:
        return sum((alpha * y * _kernel(x, point, c) for x, y, alpha in rows[:3]), Fraction(0))

    b = label - product(support[0])
    scores = {point: product(point) + b for point in dice.sample(grid(-3, 3), 24) if point not in support}
    for index in range(count - 3):
        side = -label if index % 2 else label
        outside = [point for point, score in scores.items() if side * score > 1]
        if not outside:
            raise Redraw
        rows.append((outside[0], side, Fraction(0)))
        del scores[outside[0]]
    x, y, alpha = map(list, zip(*dice.shuffled(rows), strict=True))
    queries = [point for point, score in scores.items() if score not in (0, b) and any(point)]
    if not b or not queries or isinstance(linalg.widest(x, y), linalg.Separator):
        raise Redraw
    kernel = {"type": "polynomial", "degree": 2, "c": c}
    return Data.model_validate({"x": x, "y": y, "alpha": alpha, "query": dice.choice(queries), "kernel": kernel})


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
        raise AuthorError(NO_BOUNDARY)
    optimum = check_optimum(data, [work.value(dot(normal, image)) for image in images], work)
    plot = _separator_plot(data, images, work)
    plotted = (plot, images) if plot and plot.marks else None
    support_step(data, optimum, work, plotted)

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
        prompt=f"Compute the weight vector ${W}$.",
        why="Only the support vectors contribute, since every other multiplier is 0.",
        mistakes=mistakes,
        weight=2,
        hint=Hint(),
    )
    products = [dot(w, point) for point in points]
    b = bias_step(data, products, rf"{W} \cdot {x_tex.replace('(i)', '(s)')}", optimum, work)
    space = IN_FEATURE_SPACE if data.feature_map else ""
    boundary_step(w, b, work, space)
    if plot:
        draw_lines(w, b, plot, work, space)
    margin_step(w, conventions.margin, work)
    objective_steps(data, dot(w, w), [each + b for each in products], optimum, work)

    query = None
    if data.query is not None:
        query = _image(data.feature_map, "query", data.query, work)
        prediction_steps([dot(w, query)], b, {UNMAPPED: dot(w, given(data.query)) + b} if keeps_length else {}, work)
    if plot and not (plotted and {"draw.boundary", "draw.margins"} <= set(drawings_asked(work))):
        lines = margin_marks(normal, work.value(b), [images[row] for row in support])
        alt = f"The training points{space}, with the decision boundary, the margin lines and the support vectors."
        shown = work.value(query) if query is not None and _uses_query(data, work) else None
        work.explain(figure_of(points_plot(images, data.y, shown, **MAPPED_AXES if space else {}), alt, lines))


def _uses_query(data: Data, work: Work) -> bool:
    kernel_values = (f"k.{row + 1}.query" for row in range(len(data.x)))
    return data.query is not None and any(map(work.asks, ("score", "predict", "mapped.query", *kernel_values)))


def _data_plot(data: Data, work: Work) -> Plot:
    return points_plot(data.x, data.y, data.query if _uses_query(data, work) else None)


def _separator_plot(data: Data, images: Sequence[Sequence[Fraction]], work: Work) -> Plot | None:
    """The plane in which the boundary is a line, if any. It is an empty grid where its points would answer a part."""
    if len(images[0]) != 2:
        return None
    if not data.feature_map:
        return _data_plot(data, work)
    plot = points_plot(images, data.y, **MAPPED_AXES)
    return replace(plot, marks=()) if any(work.asks(f"mapped.{row + 1}") for row in range(len(images))) else plot


def _introduce(data: Data, work: Work) -> None:
    setup = []
    if data.kernel:
        setup.append(f"The SVM uses {data.kernel.definition()}.")
    if data.feature_map:
        setup.append(f"Each point is first mapped to a feature space by {data.feature_map.definition(data.features)}.")
    objective = f"${HALF_SQUARE}$"
    if data.C is not None:
        objective = rf"${HALF_SQUARE} + C \sum_i \xi_i$ with $C = {tex.value(data.C)}$"
    setup.append(
        rf"Training minimises {objective}, and the table gives the Lagrange multiplier $\alpha_i$ of each point."
    )
    if data.query is not None and _uses_query(data, work):
        setup.append(rf"We want to classify the new point $\mathbf{{q}} = {tex.point(data.query)}$.")
    kind = "hard" if data.C is None else "soft"
    work.say(
        f"A {kind}-margin support vector machine (SVM) has been trained on the points below.",
        " ".join(setup),
        points_table(data.x, {**signed_column(data.y), r"$\alpha$": list(map(maths, data.alpha))}),
    )
    if data.features == 2:
        work.say(figure_of(_data_plot(data, work), "A plot of the training points, marked by label."))
    _define_terms(data, work)


def _define_terms(data: Data, work: Work) -> None:
    """State the definitions that the asked parts rest on."""
    product = rf"{W} \cdot " + (r"\Phi(\mathbf{x})" if data.feature_map else r"\mathbf{x}")
    if data.curved_kernel:
        product = SUM.format(r"\mathbf{x}")
    has_margins = work.asks("margin") or "draw.margins" in drawings_asked(work)
    work.state(
        rf"The predicted class is the sign of the score $f(\mathbf{{x}}) = {product} + b$"
        + r", and the margin lines are $f(\mathbf{x}) = \pm 1$" * has_margins
        + "."
    )
    if (data.curved_kernel or data.feature_map) and work.asks("margin"):
        work.state(f"Distances and the weight vector ${W}$ are those of the feature space.")
    if data.C is not None:
        work.state(r"The slack of point $i$ is $\xi_i = \max\bigl(0,\ 1 - y^{(i)} f(\mathbf{x}^{(i)})\bigr)$.")


def _images(data: Data, work: Work) -> list[Sequence[Fraction]]:
    try:
        return [work.value(data.feature_map.apply(point)) if data.feature_map else point for point in data.x]
    except Undefined as reason:
        raise AuthorError(f"data.feature_map has no value at one of the points: {reason}. Change it or x.") from None


def _image(feature_map: FeatureMap | None, name: str, point: Sequence[Fraction], work: Work) -> Expr:
    symbol = r"\mathbf{q}" if name == "query" else rf"\mathbf{{x}}^{{({name})}}"
    if feature_map is None:
        return given(point, symbol)
    image, forced = feature_map.apply(point), feature_map.apply(point, always=True)
    _, condition = feature_map.formulas(len(point), point)
    stays = condition is not None and not work.value(condition)
    mistakes: dict[Mistake, Like] = {ALWAYS_MAPPED: forced} if stays else {}
    if len(feature_map.map) == len(point) and not stays:
        mistakes[UNMAPPED] = point
    why = f"Substitute the point ${tex.point(point)}$ into the map."
    if condition is not None:
        why = f"At ${tex.point(point)}$ the condition ${tex.formula(condition)}$ is "
        why += "false, so the point does not move." if stays else "true, so we apply the formula."
    instruction = "Compute the image of each of these points in the feature space."
    return work.step(
        f"mapped.{name}",
        image,
        symbol=rf"\Phi({symbol})",
        prompt=rf"Compute $\Phi({symbol})$, the image of {'the new point' if name == 'query' else f'point {name}'}.",
        why=why,
        mistakes=mistakes,
        hint="Substitute the point's coordinates into the map."
        if condition is None
        else "Check the map's condition at this point first. It tells you which of the two cases to use.",
        cell=None if name == "query" else _cell("Images", name, point, r"$\Phi(\mathbf{x}^{(i)})$", instruction),
    )


def _cell(table: str, row: str, point: Sequence[Fraction], column: str, instruction: str) -> Cell:
    position = ((r"$\mathbf{x}^{(i)}$", f"${tex.point(point)}$"),) if len(point) <= MOST_IN_A_CELL else ()
    return Cell(table, "Point $i$", row, column, instruction, position)


# With a kernel, w is never written down, and every score is a sum over the support vectors.


def solve_through_kernel(data: Data, kernel: Kernel, conventions: Conventions, work: Work) -> None:
    points = [given(point, tex.point_symbol(row)) for row, point in enumerate(data.x)]
    alpha, y, support = list(map(given, data.alpha)), list(map(given, data.y)), data.support

    @cache
    def gram(i: int, j: int) -> Expr:
        """The kernel on two points, as a step of its own so that a student may round it."""
        if i > j:
            return gram(j, i)
        pair = points[i], points[j]
        return work.aside(f"gram.{i + 1}.{j + 1}", kernel.of(*pair), mistakes=kernel.mistakes(*pair))

    # What each support vector's kernel value is multiplied by: rightly, and by mistake.
    right = {row: alpha[row] * y[row] for row in support}
    mistaken = {NO_LABELS_IN_SCORE: {row: alpha[row] for row in support}, NO_ALPHAS: {row: y[row] for row in support}}

    def weighted(values: Sequence[Expr] | Mapping[int, Expr], weights: Mapping[int, Expr] = right) -> Expr:
        return total(weights[row] * values[row] for row in support)

    def scored(other: int, weights: Mapping[int, Expr]) -> Expr:
        return weighted({row: gram(row, other) for row in support}, weights)

    def squared(weights: Mapping[int, Expr]) -> Expr:
        return weighted({row: result_of(scored(row, weights)) for row in support}, weights)

    products = [scored(other, right) for other in range(len(points))]
    optimum = check_optimum(data, list(map(work.value, products)), work, rounded=not isinstance(kernel, Polynomial))
    support_step(data, optimum, work)
    listed = {row: is_listed(row, work) * right[row] for row in support}
    others = [scored(row, listed) for row in range(len(points))]
    slips = {mistake: any_of(*(y[row] - scored(row, each) for row in data.free)) for mistake, each in mistaken.items()}
    b = bias_step(data, products, SUM.format(r"\mathbf{x}^{(s)}"), optimum, work, others, slips if data.free else {})

    double_sum = r"\sum_j \alpha_j\, y^{(j)} " + SUM.format(r"\mathbf{x}^{(j)}")
    square = work.aside(
        "square",
        any_of(named(double_sum, squared(right)), squared(listed)),
        mistakes={mistake: squared(each) for mistake, each in mistaken.items()},
        symbol=rf"\|{W}\|^2",
        why=f"The kernel gives us the length of ${W}$ without ${W}$ itself. "
        "Each inner sum is the score of a support vector minus the bias.",
    )
    if len(support) <= MOST_TABULATED:
        rows = tuple((f"${tex.point_symbol(i)}$", *(maths(work.value(gram(i, j))) for j in support)) for i in support)
        header = ("$K$", *(f"${tex.point_symbol(row)}$" for row in support))
        table = Table(header, rows, "c" + "r" * len(support), "Kernel values between the support vectors.")
        work.explain(table, under=["b", "square"])
    if work.value(square) > 0:
        margin_step(square, conventions.margin, work, is_squared=True)
    elif isinstance(kernel, Polynomial) and kernel.c >= 0:
        raise AuthorError(NO_BOUNDARY)
    else:
        work.warn("With this kernel the squared length of w is not positive, so there is no margin to ask for.")
    objective_steps(data, square, [each + b for each in products], optimum, work)

    if data.query is not None:
        query, every = given(data.query, r"\mathbf{q}"), []
        column, instruction = r"$K(\mathbf{x}^{(i)}, \mathbf{q})$", "Compute the kernel between each of these points"
        for row, point in enumerate(points):
            symbol = rf"K({tex.point_symbol(row)}, \mathbf{{q}})"
            value = work.step(
                f"k.{row + 1}.query",
                kernel.of(point, query),
                symbol=symbol,
                prompt=f"Compute ${symbol}$.",
                mistakes=kernel.mistakes(point, query),
                hint=kernel_hint(kernel),
                cell=_cell("Kernel values", str(row + 1), data.x[row], column, rf"{instruction} and $\mathbf{{q}}$."),
            )
            every.append(value)
        mistakes = {mistake: weighted(every, each) + b for mistake, each in mistaken.items()}
        prediction_steps(
            [named(SUM.format(r"\mathbf{q}"), weighted(every)), weighted(every, listed)], b, mistakes, work
        )

    if data.features == 2:
        rings = Points(tuple(plots.plane(data.x[row]) for row in support), legend="support vector", style="ring")
        figure = figure_of(_data_plot(data, work), "The points, with the curved boundary and margins.", [rings])
        terms = [(float(data.alpha[row] * data.y[row]), plots.plane(data.x[row])) for row in support]
        work.explain(with_contours(figure, kernel, terms, float(work.value(b))))


@dataclass(frozen=True)
class Optimum:
    holds: bool
    is_exact: bool  # it holds, and not only to within rounding
    touching: list[int]  # the rows on the margin lines or inside them


def biases(data: Data, products: Sequence[Expr]) -> list[Expr]:
    """For each point, the bias that would put it on its margin line. `products` are the scores without a bias."""
    return [given(label) - product for label, product in zip(data.y, products, strict=True)]


def bias_range(data: Data, each: Sequence[Expr]) -> Expr:
    """The valid biases where no support vector is free, so that every point limits the bias from one side only."""
    is_floor = [(label > 0) == (alpha == 0) for label, alpha in zip(data.y, data.alpha, strict=True)]
    floors, ceilings = ([b for b, floor in zip(each, is_floor, strict=True) if floor == side] for side in (True, False))
    if not floors or not ceilings:
        return mean([each[row] for row in data.support])
    low, high = largest(floors), smallest(ceilings)
    return when(low < high, any_of(gap(low, high), high), (low + high) / 2)


def check_optimum(data: Data, products: Sequence[Number], work: Work, rounded: bool = False) -> Optimum:
    """Warn where the KKT conditions fail."""
    each = biases(data, list(map(given, products)))
    bias = work.value(mean([each[row] for row in data.free]) if data.free else bias_range(data, each))
    if isinstance(bias, Gap):
        work.warn(
            f"No alpha lies strictly between 0 and C, so any b from {number_text(bias.low)} to "
            f"{number_text(bias.high)} is marked right. Ask for b, so that later parts follow the student's choice."
        )
        bias = bias.midpoint
    excess = [label * (product + bias) - 1 for product, label in zip(products, data.y, strict=True)]
    strict = FLOAT_PLAY if any(isinstance(each, float) for each in excess) else 0
    play = ROUNDED_PLAY if rounded else strict
    if faults := _faults(data, excess, play):
        work.warn(f"These alphas are not the optimum (the KKT conditions fail): {'; '.join(faults)}.")
    touching = [row for row, each in enumerate(excess) if each <= play]
    return Optimum(not faults, not _faults(data, excess, strict), [] if faults else touching)


def _faults(data: Data, excess: Sequence[Number], play: float) -> list[str]:
    faults = []
    if abs(balance := linalg.inner(data.alpha, data.y)) > play:
        faults.append(f"the sum of alpha times y is {number_text(balance)}, not 0")
    rows = list(enumerate(data.alpha))
    for broken, fault in (
        ([row for row, alpha in rows if alpha < 0], "alpha is negative at"),
        ([row for row, alpha in rows if data.C is not None and alpha > data.C], "alpha is above C at"),
        (
            [row for row in data.free if not -play <= excess[row] <= play and data.alpha[row] > 0],
            f"alpha is {'positive' if data.C is None else 'between 0 and C'} off the margin line at",
        ),
        ([row for row in data.bound if excess[row] > play], "alpha is C outside the margin at"),
        ([row for row, alpha in rows if alpha == 0 and excess[row] < -play], "the margin is violated at"),
    ):
        if broken:
            faults.append(f"{fault} {point_numbers(row + 1 for row in broken)}")
    return faults


# The steps that are the same with a kernel and without.


def support_step(
    data: Data, optimum: Optimum, work: Work, plotted: tuple[Plot, Sequence[Sequence[Fraction]]] | None = None
) -> None:
    """Ask for the support vectors. They are circled on a `plotted` plot of the points, or else on the statement's."""
    rows = [set_of(row + 1 for row in each) for each in (data.support, optimum.touching) if each]
    mistakes: dict[Mistake, Like] = {NOT_SUPPORT: set_of(row for row, alpha in enumerate(data.alpha, 1) if not alpha)}
    if data.bound:
        mistakes[ONLY_FREE] = set_of(row + 1 for row in data.free)
    why = "The support vectors are the points with a positive multiplier."
    hint = f"Look at the multipliers. Which points contribute to ${W}$?"
    work.step(
        "support",
        any_of(named(r"\{i : \alpha_i > 0\}", rows[0]), *rows[1:]),
        symbol=r"\mathrm{SV}",
        prompt=SUPPORT_PROMPT,
        why=why,
        mistakes=mistakes,
        hint=hint,
    )
    if plotted or data.features == 2:
        plot, points = plotted or (_data_plot(data, work), data.x)
        space = IN_FEATURE_SPACE if plotted and data.feature_map else ""
        draw_support(rows, plot, points, work, space, why=why, mistakes=mistakes, hint=hint)


def bias_step(
    data: Data,
    products: Sequence[Expr],
    product_tex: str,
    optimum: Optimum,
    work: Work,
    listed: Sequence[Expr] = (),
    slips: Mapping[Mistake, Like] | None = None,
) -> Expr:
    """Ask for the bias. `products` are the points' scores without it, and `product_tex` writes that of point (s).

    `listed` are the same scores, summed over only the support vectors that the student listed.
    """
    each = biases(data, products)
    formula = f"y^{{(s)}} - {product_tex}"
    step = partial(work.step, "b", symbol="b", prompt="Compute the bias $b$.", weight=2)
    if not data.free:
        why = r"No multiplier lies strictly between 0 and $C$, so we may take any $b$ that keeps the points with "
        why += r"$\alpha_i = C$ on or inside their margin lines, and the others on or outside."
        return step(result_of(bias_range(data, each)), why=why, hint=why)

    first = data.free[0]
    average = mean([worked(each[row]) for row in data.free])
    valid = [average, *(each[row] for row in data.free)]
    if optimum.is_exact:
        shown = named(formula.replace("(s)", f"({first + 1})"), each[first])
    else:
        shown = named(rf"\operatorname{{mean}}_s \bigl({formula}\bigr)", average)
    mistakes: dict[Mistake, Like] = {BIAS_SIGN: any_of(*(-b for b in valid))}
    mistakes |= slips or {}
    if support_part(work):
        # A student may use any point that they listed, even one that is no support vector.
        own = biases(data, listed or products)
        valid += [when(is_listed(row, work), own[row], each[first]) for row in range(len(own)) if row not in data.bound]
    if data.bound:
        mistakes[BOUND_BIAS] = any_of(mean([each[row] for row in data.support]), *(each[row] for row in data.bound))
    why = "Any support vector" + r" with $0 < \alpha_i < C$" * (data.C is not None)
    why += " lies on a margin line, so its score equals its label."
    used = f"Here we use point {first + 1}." if optimum.is_exact else "We average over all such points $s$."
    hint = Hint(f"{why} Choose one, and call it $s$.", f"b = {formula}")
    return step(any_of(shown, *valid), why=f"{why} {used}", mistakes=mistakes, hint=hint)


def slack_steps(data: Data, scores: Sequence[Expr], optimum: Optimum, work: Work) -> Expr:
    """Ask for the slacks, and return the total hinge loss."""
    margins = [result_of(given(label) * score) for label, score in zip(data.y, scores, strict=True)]
    each = [largest([0, 1 - margin]) for margin in margins]
    # At the optimum only a point whose alpha is C has slack, so a student need not score the others.
    known = [slack if row in data.bound else 0 for row, slack in enumerate(each)]
    ways = [vector(known), vector(each)] if optimum.holds else [vector(each)]
    slack = work.step(
        "slack",
        any_of(named(r"\bigl[\max\bigl(0,\ 1 - y^{(i)} f(\mathbf{x}^{(i)})\bigr)\bigr]_i", ways[0]), *ways[1:]),
        symbol=r"\boldsymbol{\xi}",
        prompt=rf"Compute the slacks $\xi_1, \ldots, \xi_{{{len(each)}}}$, in that order.",
        why=r"Only a point with $\alpha_i = C$ can have a positive slack, so we need only those points' scores."
        if optimum.holds
        else r"A point's slack is the amount by which $y^{(i)} f(\mathbf{x}^{(i)})$ falls short of 1.",
        mistakes={
            UNCLIPPED: vector(1 - margin for margin in margins),
            FROM_BOUNDARY: vector(largest([0, -margin]) for margin in margins),
        },
        weight=2,
        hint=Hint(),
    )
    if rows := data.bound if optimum.holds else range(len(each)):
        header = ("$i$", "$y^{(i)}$", r"$f(\mathbf{x}^{(i)})$", r"$y^{(i)} f(\mathbf{x}^{(i)})$")
        cells = (
            (str(row + 1), f"${tex.signed(data.y[row])}$", *(maths(work.value(by[row])) for by in (scores, margins)))
            for row in rows
        )
        work.explain(Table(header, tuple(cells), "crrr"), under="slack")
    loss = total(item(slack, row) for row in range(len(each)))
    return work.step(
        "hinge",
        named(r"\sum_i \xi_i", loss),
        symbol="L",
        prompt=r"Compute the total hinge loss $L = \sum_i \xi_i$.",
        why="The hinge loss of a point is its slack, so we add up the slacks.",
        mistakes={MEAN_LOSS: loss / len(each)},
        hint=Hint(),
    )


def is_listed(row: int, work: Work) -> Expr:
    """Whether the student named a row as a support vector. It is 1 where they are not asked to."""
    return has(earlier(part), row + 1) if (part := support_part(work)) else constant(1)


def over_own_support(terms: Mapping[int, Expr], work: Work) -> Expr:
    """The sum of a term for each row, over the rows that the student named as support vectors."""
    return total(is_listed(row, work) * term for row, term in terms.items())


def objective_steps(data: Data, square: Expr, scores: Sequence[Expr], optimum: Optimum, work: Work) -> None:
    """Ask for any slacks, and for the dual objective. `square` is the squared length of w."""
    alphas = {row: given(data.alpha[row]) for row in data.support}
    linear = named(r"\sum_i \alpha_i", total(alphas.values()))
    square = named(rf"\|{W}\|^2", square)
    value = worked(linear) - worked(square) / 2
    primal = square / 2 if data.C is None else square / 2 + data.C * slack_steps(data, scores, optimum, work)
    work.step(
        "dual",
        # At the optimum the dual equals the primal objective, so a student may use either.
        any_of(value, over_own_support(alphas, work) - square / 2, *([primal] if optimum.holds else [])),
        symbol="D",
        prompt="Evaluate the dual objective $D$ at these multipliers.",
        why=rf"The double sum in the dual objective is equal to $\|{W}\|^2$.",
        mistakes={NO_HALF: linear - square, DUAL_SIGN: linear + square / 2, DUAL_NEGATED: square / 2 - linear},
        hint=Hint(),
    )
    if work.asks("dual"):
        pair = r"\mathbf{x}^{(i)}", r"\mathbf{x}^{(j)}"
        product = r" \cdot ".join(rf"\Phi({each})" if data.feature_map else each for each in pair)
        term = r"\alpha_i \alpha_j\, y^{(i)} y^{(j)}\, " + (f"K({', '.join(pair)})" if data.curved_kernel else product)
        work.state(rf"The dual objective is $D = \sum_i \alpha_i - \frac{{1}}{{2}} \sum_i \sum_j {term}$.")


def prediction_steps(products: Sequence[Expr], b: Expr, mistakes: Mapping[Mistake, Like], work: Work) -> None:
    """Ask for the query's score and class. `products` are the ways to work out the score without the bias."""
    score = work.step(
        "score",
        any_of(*(product + b for product in products)),
        symbol=r"f(\mathbf{q})",
        prompt=r"Compute the score $f(\mathbf{q})$ of the new point.",
        why="Evaluate the score at the new point.",
        mistakes={NO_BIAS: products[0], **mistakes},
        hint=Hint(),
    )
    side = when(score > 0, "+1", when(score < 0, "-1", any_of("+1", "-1")))
    sign = "positive" if work.value(score) > 0 else "negative"
    verdict = f"{sign}, so the point lies on the {sign} side of the boundary"
    if len(work.values(side)) > 1:
        verdict = "zero, so the point lies on the boundary and either class is correct"
        work.warn("The query lies on the boundary, so either class is marked right.")
    work.step(
        "predict",
        named(r"\operatorname{sign} f(\mathbf{q})", side),
        symbol=r"\hat{y}",
        prompt=r"Which class does the SVM predict for $\mathbf{q}$?",
        why=f"The score is {verdict}.",
        options=["+1", "-1"],
        hint="The sign of the score tells you on which side of the boundary the point lies.",
    )


# The curves on which a kernel machine's score is 0 and ±1.


def with_contours(figure: Figure, kernel: Kernel, terms: Sequence[tuple[float, Point]], b: float) -> Figure:
    """Add the boundary and margins to a figure. `terms` pairs each alpha times label with its support vector."""
    (plot,) = figure.panels
    assert isinstance(plot, Plot)
    across, up = (
        [low + (high - low) * step / CELLS for step in range(CELLS + 1)] for low, high in (plot.x_range, plot.y_range)
    )
    places = {(i, j): (across[i], up[j]) for i, j in product(range(CELLS + 1), repeat=2)}
    scores = dict.fromkeys(places, b)
    for weight, point in terms:
        for knot, value in zip(places, _kernel_values(kernel, point, list(places.values())), strict=True):
            scores[knot] += weight * value
    boundary = _curves(places, scores, 0)
    margins = [*_curves(places, scores, 1), *_curves(places, scores, -1)]
    paths = [
        *(Polyline(curve, legend="" if index else "boundary") for index, curve in enumerate(boundary)),
        *(Polyline(curve, "dashed", "" if index else "margin") for index, curve in enumerate(margins)),
    ]
    return replace(figure, panels=(replace(plot, marks=(*paths, *plot.marks)),))


def _kernel_values(kernel: Kernel, point: Point, places: list[Point]) -> list[float]:
    """The kernel between a point and each place, in floats, since formulas are too slow for a picture."""
    if isinstance(kernel, Rbf):
        width = float(2 * kernel.sigma**2)
        return [math.exp(-(math.dist(point, place) ** 2) / width) for place in places]
    dots = [point[0] * across + point[1] * up for across, up in places]
    if isinstance(kernel, Sigmoid):
        kappa, delta = float(kernel.kappa), float(kernel.delta)
        return [math.tanh(kappa * each - delta) for each in dots]
    c, degree = (float(kernel.c), kernel.degree) if isinstance(kernel, Polynomial) else (0.0, 1)
    return [math.prod([each + c] * degree) for each in dots]


def _curves(places: Mapping[Knot, Point], scores: Mapping[Knot, float], level: int) -> Iterator[tuple[Point, ...]]:
    """Trace a level's curves by marching squares: join the crossed edges of each cell, then follow the joins."""
    above = {knot for knot, score in scores.items() if score > level}
    joins: dict[Edge, list[Edge]] = defaultdict(list)
    for i, j in product(range(CELLS), repeat=2):
        ring = (i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1), (i, j)
        if above.isdisjoint(ring) or above.issuperset(ring):
            continue
        crossed = [frozenset(ends) for ends in pairwise(ring) if (ends[0] in above) != (ends[1] in above)]
        for first, second in zip(crossed[::2], crossed[1::2], strict=True):
            joins[first].append(second)
            joins[second].append(first)

    def crossing(edge: Edge) -> Point:
        start, end = sorted(edge)
        share = (level - scores[start]) / (scores[end] - scores[start])
        across, up = (round(a + share * (b - a), 4) for a, b in zip(places[start], places[end], strict=True))
        return across, up

    for start in sorted(joins, key=lambda edge: len(joins[edge])):  # open curves first, from their ends
        trail = [start]
        while joins[trail[-1]]:
            trail.append(joins[trail[-1]].pop())
            joins[trail[-1]].remove(trail[-2])
        if len(trail) > 1:
            yield tuple(map(crossing, trail))


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    """Add a new point, and the multipliers of the linear hard-margin machine."""
    if data.alpha is not None:
        return {"query": data.new_point(dice)}
    if any((data.C, data.kernel, data.feature_map, options.soft_margin, options.kernel, options.feature_map)):
        raise AuthorError("data.alpha is missing. It is worked out only for a linear machine with a hard margin.")
    best = linalg.widest(data.x, data.y) if len(set(data.y)) > 1 else None
    if not isinstance(best, linalg.Separator):
        raise Redraw("two linearly separable classes")
    return {"alpha": best.alpha, "query": data.new_point(dice)}


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    if data.query in data.x:
        yield "a new point that is not in the table"
    if max(alpha.denominator for alpha in data.alpha) > 100:
        yield "simple multipliers"


TOPIC = Topic(
    "SVMs and kernels",
    "An SVM from its multipliers",
    "Recover an SVM from its Lagrange multipliers, and use it to classify a new point.",
    order=520,
)
SYMBOLS = {**SEPARATOR_SYMBOLS, **KERNEL_SYMBOLS, "feature_map": "Phi", "slack": "xi", "penalty": "C", "loss": "L"}
REUSE = Reuse("A support vector machine (SVM) has been trained on {data}.", complete, screen, by_row=("alpha",))
FAMILY = Family(
    "An SVM from its multipliers",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    reuse=REUSE,
    symbols=SYMBOLS,
)
