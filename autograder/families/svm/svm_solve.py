"""Find the maximum-margin separator from the points alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dataset, Dice, Expr, Family, Hint, Lesson, Like, Mistake, Redraw, Reuse
from autograder.authoring import Sign, Topic, Work, algorithms, any_of, constant, dot, earlier, given, has, linalg
from autograder.authoring import listing, maths, mean, norm, outer, parse, point_numbers, points_table, result_of
from autograder.authoring import set_of, signed_column, tex, vector, when
from autograder.families.svm.shared import BIAS_SIGN, DRAWINGS, HALF_SQUARE, SEPARATOR_SYMBOLS, SUPPORT_PROMPT
from autograder.families.svm.shared import Conventions, Look, W, boundary_step, draw_lines, draw_support, drawings_asked
from autograder.families.svm.shared import figure_of, grid, hard_margin, margin_marks, margin_step, points_plot
from autograder.families.svm.shared import support_part

ONE_CLASS = Mistake("one-class", "Both margin lines pass through a point, so look for support vectors in both classes.")
REVERSED = Mistake("reversed-w", "Check the direction of w: a positive point should get a positive score.")
HALVED = Mistake("halved-w", "The direction is right. From one margin line to the other, the score changes by 2.")
UNIT = Mistake("unit-w", "The direction is right. Now scale w so that the closest points score +1 and -1.", True)
SIGNED = Mistake("signed-alphas", "A multiplier is never negative. The sign of each term comes from the label.")

MOST_EQUATIONS_SHOWN = 5
MOST_FOLLOWED = 14  # points; following a wrong list of support vectors solves an equation for each
RIDGE = Fraction(1, 10**12)  # lets the equations of any list be solved


class Data(Dataset):
    y: list[Sign]

    @model_validator(mode="after")
    def _has_both_classes(self) -> Self:
        if len(set(self.y)) < 2:
            raise ValueError("y: a margin lies between two classes, so label some points 1 and some -1")
        return self


class Options(Lesson):
    points: int | None = Field(None, ge=4, le=14)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    pool = grid(-5, 5)
    layout = hard_margin(dice, pool, pool, options.points or options.sized(6, 8, 10), Look.of(options))
    if layout.b == 0:
        raise Redraw
    return Data.model_validate({"x": layout.x, "y": layout.y})


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    best = linalg.widest(data.x, data.y)
    if isinstance(best, linalg.Overlap):
        raise AuthorError(
            f"data: the classes are not linearly separable, so there is no hard margin: points {listing(best.points)} "
            "already overlap. Move or relabel one of them, or use svm-alphas with C or a kernel."
        )
    _introduce(data, work)
    support = [row for row, alpha in enumerate(best.alpha) if alpha]
    on_margin = [row for row, point in enumerate(data.x) if data.y[row] * best.score(point) == 1]
    # The multipliers weight these columns to give w, and then 0.
    columns = {row: [*(data.y[row] * entry for entry in data.x[row]), data.y[row]] for row in on_margin}
    is_unique = _inverse(list(columns.values())) is not None

    def any_optimum(kind: str) -> dict[str, Any]:
        optimum = algorithms.dual_optimum([row + 1 for row in on_margin], list(columns.values()), best.w)
        return {} if is_unique else {"kind": kind, "optimum": optimum}

    sets = [set_of(row + 1 for row in rows) for rows in (support, on_margin)]
    one_class = {ONE_CLASS: any_of(*(set_of(row + 1 for row in support if data.y[row] == y) for y in (1, -1)))}
    work.step(
        "support",
        any_of(*sets),
        symbol=r"\mathrm{SV}",
        prompt=SUPPORT_PROMPT,
        why=_closest_approach(data, support),
        mistakes=one_class,
        hint="Sketch the convex hull of each class, and find the shortest segment that joins the two hulls. "
        "Which points determine its ends?",
        **any_optimum("support"),
    )
    if data.features == 2:
        draw_support(
            sets,
            points_plot(data.x, data.y),
            data.x,
            work,
            why="The support vectors lie on the margin lines."
            if work.asks("support")
            else _closest_approach(data, support),
            mistakes=one_class,
            hint="Picture the widest band that fits between the two classes. Which points stop it from being wider?",
            **{name: each for name, each in any_optimum("").items() if name == "optimum"},
        )
    source = support_part(work)
    listed = Listed(data, support, source) if is_unique and source and len(data.x) <= MOST_FOLLOWED else None
    w = work.step(
        "w",
        any_of(vector(best.w), *([listed.w(vector(best.w))] if listed else [])),
        symbol=W,
        prompt=f"Find the weight vector ${W}$.",
        why=f"The score of each support vector equals its label{_solving_for_w(data, support)}",
        mistakes={REVERSED: -vector(best.w), HALVED: vector(best.w) / 2, UNIT: vector(best.w) / norm(best.w)},
        weight=2,
        rescale=UNIT.feedback,
        hint=Hint(
            "Write this equation for each support vector $s$, "
            r"and find the shortest $\mathbf{w}$ that solves them all.",
            r"\mathbf{w} \cdot \mathbf{x}^{(s)} + b = y^{(s)}",
        ),
    )
    biases = {
        row: given(data.y[row], f"y^{{({row + 1})}}") - dot(w, given(data.x[row], tex.point_symbol(row)))
        for row in range(len(data.x))
    }
    valid = [*(biases[row] for row in dict.fromkeys(support + on_margin)), mean([biases[row] for row in support])]
    if listed:
        valid += [when(listed.has(row), biases[row], valid[0]) for row in biases if row not in on_margin]
    b = work.step(
        "b",
        any_of(*valid),
        symbol="b",
        prompt="Find the bias $b$.",
        why=f"The score of any support vector equals its label. Here we use point {support[0] + 1}.",
        mistakes={BIAS_SIGN: any_of(*(-each for each in valid))},
        hint=Hint(
            "The score of any support vector $s$ equals its label.", r"b = y^{(s)} - \mathbf{w} \cdot \mathbf{x}^{(s)}"
        ),
    )
    alpha = _multipliers(best, {row: columns[row] for row in support}, w)
    work.step(
        "alpha",
        any_of(result_of(vector(alpha)), *([listed.alpha(w, vector(alpha))] if listed else [])),
        symbol=r"\boldsymbol{\alpha}",
        prompt=rf"Find the Lagrange multipliers $\alpha_1, \ldots, \alpha_{{{len(data.x)}}}$, in that order.",
        why=r"Only the support vectors have $\alpha_i > 0$. Their multipliers must satisfy "
        rf"$\sum_i \alpha_i\, y^{{(i)}} \mathbf{{x}}^{{(i)}} = {W}$ and $\sum_i \alpha_i\, y^{{(i)}} = 0$"
        + _balances({row: columns[row] for row in support}, best)
        + ("." if is_unique else ". There are several solutions, and any with no negative multiplier is correct."),
        mistakes={SIGNED: vector(label * each for label, each in zip(data.y, alpha, strict=True))},
        weight=2,
        hint=Hint(
            "A point that is not on a margin line has a multiplier of zero. Solve these equations for the others.",
            r"\sum_i \alpha_i\, y^{(i)} \mathbf{x}^{(i)} = \mathbf{w}, \quad \allowbreak \sum_i \alpha_i\, y^{(i)} = 0",
        ),
        **any_optimum("multipliers"),
    )
    if work.asks("alpha"):
        constraint = rf"y^{{(i)}} ({W} \cdot \mathbf{{x}}^{{(i)}} + b) \ge 1"
        work.state(
            rf"Training minimises ${HALF_SQUARE}$, with a multiplier $\alpha_i$ for each constraint ${constraint}$."
        )
    boundary_step(w, b, work)
    if data.features == 2:
        draw_lines(w, b, points_plot(data.x, data.y), work)
    margin_step(w, conventions.margin, work)
    _explain(data, best, support, work)


def _closest_approach(data: Data, support: list[int]) -> str:
    """Explain the support vectors by where the classes' convex hulls come closest."""

    def end(label: int) -> str:
        rows = [row + 1 for row in support if data.y[row] == label]
        return {1: "", 2: "the edge between "}.get(len(rows), "the face through ") + point_numbers(rows)

    start, finish = sorted((end(1), end(-1)), key=len)  # a lone point reads best first
    return (
        "The maximum-margin boundary is the perpendicular bisector of the shortest segment between the convex hulls "
        f"of the two classes. Here that segment runs from {start} to {finish}."
    )


@dataclass(frozen=True)
class Listed:
    """What follows from the points that a student lists as support vectors, where they are not the right ones."""

    data: Data
    support: list[int]
    part: str  # the id of the part that lists them

    def has(self, row: int) -> Expr:
        return has(earlier(self.part), row + 1)

    def w(self, otherwise: Expr) -> Expr:
        """The shortest w that gives each listed point its label as its score."""
        x, y = self.data.x, self.data.y
        matrix = [[*(linalg.inner(a, b) for b in x), 1] for a in x] + [[1] * len(x) + [0]]
        weights = self._solved(matrix, [*y, 0])
        return self._unless_right(weights @ given([*x, [0] * len(x[0])]), otherwise)

    def alpha(self, w: Expr, otherwise: Expr) -> Expr:
        """The multipliers that make `w` out of the listed points."""
        x = self.data.x
        weights = self._solved([[linalg.inner(a, b) + 1 for b in x] for a in x], given(x) @ w)
        return self._unless_right(weights * vector(self.data.y), otherwise)

    def _solved(self, matrix: Sequence[Sequence[Any]], sides: Like) -> Expr:
        """Solve equations whose first unknowns go with the points. Those of points that are not listed are 0."""
        size = range(len(matrix))
        kept = vector(self.has(row) if row < len(self.data.x) else 1 for row in size)
        identity = [[int(i == j) for j in size] for i in size]
        diagonal = (outer(1 - kept, 1 - kept) + RIDGE) * identity
        return algorithms.inverse_times(outer(kept, kept) * matrix + diagonal, kept * sides)

    def _unless_right(self, formula: Expr, otherwise: Expr) -> Expr:
        rounded = parse("round(v * 10^6) / 10^6", {"v": formula})  # undoes the ridge, so that a 0 is 0
        return when(earlier(self.part) == set_of(row + 1 for row in self.support), otherwise, rounded)


def _inverse(columns: Sequence[linalg.Row]) -> list[Any] | None:
    """For each column, the row that gives its weight from a weighted sum of them; None where they are dependent."""
    if len(columns) > len(columns[0]):
        return None
    return linalg.solve([[linalg.inner(a, b) for b in columns] for a in columns], columns)


def _multipliers(best: linalg.Separator, columns: dict[int, Any], w: Expr) -> list[Expr]:
    """The multipliers, in terms of `w` where the support vectors settle them, so that a slip in `w` carries."""
    inverse = _inverse(list(columns.values()))
    rows = dict(zip(columns, inverse, strict=True)) if inverse else {}
    return [dot(given(rows[row][:-1]), w) if row in rows else constant(each) for row, each in enumerate(best.alpha)]


def _solving_for_w(data: Data, support: list[int]) -> str:
    if len(support) > MOST_EQUATIONS_SHOWN:
        return f". We take the shortest ${W}$ that satisfies these equations."
    names = linalg.weight_names(data.features)
    scores = [[*data.x[row], Fraction(1), data.y[row]] for row in support]
    first, *others = ([*data.x[row], data.y[row]] for row in support)
    differences = [[a - b for a, b in zip(each, first, strict=True)] for each in others]
    return (
        f", so {linalg.equations_text(scores, [*names, 'b'])}. "
        "Subtracting the first equation from the others eliminates $b$ and leaves "
        f"{linalg.equations_text(differences, names)}. {linalg.shortest_solution(differences)}"
    )


def _balances(columns: dict[int, Any], best: linalg.Separator) -> str:
    names = [f"alpha{row + 1}" for row in columns]
    sides = zip(zip(*columns.values(), strict=True), [*best.w, 0], strict=True)
    equations: list[list[Any]] = [[*left, right] for left, right in sides if any(left)]
    return f", that is, {linalg.equations_text(equations, names)}" if len(equations) <= MOST_EQUATIONS_SHOWN else ""


def _introduce(data: Data, work: Work) -> None:
    needs_grid = data.features == 2 and not drawings_asked(work)  # a part that is drawn brings its own
    work.say(
        "Consider a linear, hard-margin support vector machine (SVM) for the training points below.",
        *["It will help to sketch the decision boundary and the two margin lines on the plot first."] * needs_grid,
        points_table(data.x, signed_column(data.y)),
    )
    if needs_grid:
        work.say(figure_of(points_plot(data.x, data.y), "A plot of the training points, marked by label."))
    work.state(
        rf"The predicted class is the sign of the score ${W} \cdot \mathbf{{x}} + b$, "
        "which is $+1$ on one margin line and $-1$ on the other."
    )


def _explain(data: Data, best: linalg.Separator, support: list[int], work: Work) -> None:
    margins = [maths(label * best.score(point)) for point, label in zip(data.x, data.y, strict=True)]
    margin = rf"y\,({W} \cdot \mathbf{{x}} + b)"
    columns = {f"${margin}$": margins} | ({r"$\alpha$": [*map(maths, best.alpha)]} if work.asks("alpha") else {})
    work.explain(
        rf"As a check, every point satisfies ${margin} \ge 1$, with equality at the support vectors.",
        points_table(data.x, columns),
    )
    if data.features == 2 and drawings_asked(work) != DRAWINGS:
        lines = margin_marks(best.w, best.b, [data.x[row] for row in support])
        alt = "The training points, with the decision boundary, the margin lines and the support vectors."
        work.explain(figure_of(points_plot(data.x, data.y), alt, lines))


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    best = linalg.widest(data.x, data.y)
    if not isinstance(best, linalg.Separator):
        raise Redraw("linearly separable points")
    if best.b == 0:
        yield "a boundary that misses the origin"
    parts = max(each.denominator for each in (*best.w, best.b))
    yield from (f"w and b in fractions of at most {most} parts" for most in (10, 30) if parts > most)


TOPIC = Topic(
    "SVMs and kernels",
    "Finding the widest margin",
    "Find the support vectors and the maximum-margin boundary of a small dataset.",
    order=510,
)
REUSE = Reuse("Consider a linear, hard-margin support vector machine (SVM) for {data}.", screen=screen, drawn_on=True)
FAMILY = Family(
    "The maximum-margin separator",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    topic=TOPIC,
    reuse=REUSE,
    symbols=SEPARATOR_SYMBOLS,
)
