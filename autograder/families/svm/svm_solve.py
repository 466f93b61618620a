"""Find the maximum-margin separator from the points alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dataset, Dice, Expr, Family, Hint, Lesson, Like, Mistake, Plot, Redraw
from autograder.authoring import Reuse, Sign, Topic, Work, algorithms, any_of, constant, dot, drawings, earlier
from autograder.authoring import equation, given, has, linalg, listing, maths, mean, norm, outer, parse, plots
from autograder.authoring import points_table, result_of, set_of, signed_column, tex, variable, vector, when
from autograder.families.svm.shared import BIAS_SIGN, Conventions, Look, W, boundary_step, grid, hard_margin
from autograder.families.svm.shared import BIAS_SIDE, SEPARATOR_SYMBOLS, margin_marks, margin_step, scatter

ONE_CLASS = Mistake("one-class", "Each margin line rests on at least one point, so look at both classes.")
REVERSED = Mistake("reversed-w", "w points towards the positive class. Check the sign of a positive point's score.")
HALVED = Mistake("halved-w", "The direction is right. From one margin line to the other, the score changes by 2.")
UNIT = Mistake("unit-w", "The direction is right. Scale w so that the nearest points score +1 and -1.", True)
SIGNED = Mistake("signed-alphas", "A multiplier is never negative: the label carries the sign.")
HALF_AS_FAR = Mistake("half-as-far", "Each margin line passes through the nearest points of its class, not halfway.")

DRAWINGS = ("draw.support", "draw.boundary", "draw.margins")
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
        prompt="The support vectors, by their numbers $i$",
        why="The widest band between the classes is square to the shortest gap between their convex hulls, "
        "and these points hold it in place.",
        mistakes=one_class,
        hint="Sketch the points. The widest band between the classes is square to the shortest gap between their "
        "convex hulls; find the points that hold it in place.",
        **any_optimum("support"),
    )
    drawn = _drawings(data, work)
    if "draw.support" in drawn:
        drawings.circled(
            work,
            "draw.support",
            any_of(*sets, *[earlier("support")] * work.asks("support")),
            _plot(data),
            data.x,
            prompt="Circle the support vectors.",
            why="These points touch the widest band that fits between the classes, and hold it in place.",
            legend="support vector",
            mistakes=one_class,
            hint="Slide and turn a band between the classes until it is as wide as it can be. Which points stop it?",
            **{name: each for name, each in any_optimum("").items() if name == "optimum"},
        )
    source = "support" if work.asks("support") else "draw.support" * ("draw.support" in drawn)
    listed = Listed(data, support, source) if is_unique and source and len(data.x) <= MOST_FOLLOWED else None
    w = work.step(
        "w",
        any_of(vector(best.w), *([listed.w(vector(best.w))] if listed else [])),
        symbol=W,
        prompt=f"The weight vector ${W}$",
        why=f"A support vector's score is its label{_solving_for_w(data, support)}",
        mistakes={REVERSED: -vector(best.w), HALVED: vector(best.w) / 2, UNIT: vector(best.w) / norm(best.w)},
        weight=2,
        rescale=UNIT.feedback,
        hint=Hint(
            r"Write this equation for each support vector $s$, and take the shortest $\mathbf{w}$ that fits.",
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
        prompt="The bias $b$",
        why="Any support vector will do.",
        mistakes={BIAS_SIGN: any_of(*(-each for each in valid))},
        hint=Hint(
            "The score of any support vector $s$ is its label.", r"b = y^{(s)} - \mathbf{w} \cdot \mathbf{x}^{(s)}"
        ),
    )
    alpha = _multipliers(best, {row: columns[row] for row in support}, w)
    work.step(
        "alpha",
        any_of(result_of(vector(alpha)), *([listed.alpha(w, vector(alpha))] if listed else [])),
        symbol=r"\boldsymbol{\alpha}",
        prompt=r"The multipliers $\alpha_i$ of all the points, in the table's order",
        why=rf"Solve $\sum_i \alpha_i\, y^{{(i)}} \mathbf{{x}}^{{(i)}} = {W}$ and $\sum_i \alpha_i\, y^{{(i)}} = 0$, "
        r"with $\alpha_i = 0$ off the margin lines"
        + _balances({row: columns[row] for row in support}, best)
        + ("." if is_unique else ". Any solution with no negative multiplier is right."),
        mistakes={SIGNED: vector(label * each for label, each in zip(data.y, alpha, strict=True))},
        weight=2,
        hint=Hint(
            "A point off the margin lines has a multiplier of zero. Solve these for the rest.",
            r"\sum_i \alpha_i\, y^{(i)} \mathbf{x}^{(i)} = \mathbf{w}, \quad \allowbreak \sum_i \alpha_i\, y^{(i)} = 0",
        ),
        **any_optimum("multipliers"),
    )
    boundary_step(w, b, work)
    _draw_lines(data, w, b, work)
    margin_step(w, conventions.margin, work)
    _explain(data, best, support, work)


def _drawings(data: Data, work: Work) -> list[str]:
    return [name for name in DRAWINGS if data.features == 2 and drawings.asked(work, name)]


def _plot(data: Data) -> Plot:
    return plots.around(data.x, plots.signed_marks(data.x, data.y))


def _draw_lines(data: Data, w: Expr, b: Expr, work: Work) -> None:
    """Ask for the boundary and the margin lines. They follow from the student's own w and b."""

    def where(score: Like) -> Expr:
        return equation(dot(w, vector(map(variable, ("x1", "x2")))) + b, score)

    if "draw.boundary" in _drawings(data, work):
        drawings.lines(
            work,
            "draw.boundary",
            any_of(where(0), *[earlier("boundary")] * work.asks("boundary")),
            _plot(data),
            prompt="Draw the decision boundary.",
            why=f"The boundary is where the score is 0. It is perpendicular to ${W}$, and midway between the classes.",
            legend="boundary",
            mistakes={BIAS_SIDE: where(2 * b)},
            hint="Find two points at which the score is 0, and join them.",
        )
    if "draw.margins" in _drawings(data, work):
        drawings.lines(
            work,
            "draw.margins",
            [where(1), where(-1)],
            _plot(data),
            prompt="Draw the two margin lines.",
            why="They are where the score is $+1$ and $-1$: parallel to the boundary, through the support vectors.",
            legend="margin",
            stroke="dashed",
            mistakes={
                HALF_AS_FAR: [where(Fraction(1, 2)), where(Fraction(-1, 2))],
                BIAS_SIDE: [where(2 * b + 1), where(2 * b - 1)],
            },
            hint="Each margin line is parallel to the boundary, and touches the nearest points of one class.",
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
        return f". Take the shortest ${W}$ that fits."
    names = linalg.weight_names(data.features)
    scores = [[*data.x[row], Fraction(1), data.y[row]] for row in support]
    first, *others = ([*data.x[row], data.y[row]] for row in support)
    differences = [[a - b for a, b in zip(each, first, strict=True)] for each in others]
    return (
        f": {linalg.equations_text(scores, [*names, 'b'])}. Subtracting the first removes $b$: "
        f"{linalg.equations_text(differences, names)}. {linalg.shortest_solution(differences)}"
    )


def _balances(columns: dict[int, Any], best: linalg.Separator) -> str:
    names = [f"alpha{row + 1}" for row in columns]
    sides = zip(zip(*columns.values(), strict=True), [*best.w, 0], strict=True)
    equations: list[list[Any]] = [[*left, right] for left, right in sides if any(left)]
    return f": {linalg.equations_text(equations, names)}" if len(equations) <= MOST_EQUATIONS_SHOWN else ""


def _introduce(data: Data, work: Work) -> None:
    needs_grid = data.features == 2 and not _drawings(data, work)  # a part that is drawn brings its own
    work.say(
        "Find the hard-margin support vector machine for the points below.",
        *["Start by drawing the boundary and the two margin lines on the grid."] * needs_grid,
        points_table(data.x, signed_column(data.y)),
    )
    if needs_grid:
        work.say(scatter(data.x, data.y, None, "The table's points on a grid, marked by label."))
    work.state(rf"The score ${W} \cdot \mathbf{{x}} + b$ is $+1$ on one margin line and $-1$ on the other.")


def _explain(data: Data, best: linalg.Separator, support: list[int], work: Work) -> None:
    margins = [maths(label * best.score(point)) for point, label in zip(data.x, data.y, strict=True)]
    work.explain(
        "This is the optimum: label times score is never below 1, and is 1 at each support vector.",
        points_table(data.x, {rf"$y\,({W} \cdot \mathbf{{x}} + b)$": margins, r"$\alpha$": [*map(maths, best.alpha)]}),
    )
    if data.features == 2 and _drawings(data, work) != list(DRAWINGS):
        lines = margin_marks(best.w, best.b, [data.x[row] for row in support])
        alt = "The points, with the boundary, the margin lines and the support vectors."
        work.explain(scatter(data.x, data.y, None, alt, lines))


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
    "Find the maximum-margin separator from the points alone.",
    order=510,
)
REUSE = Reuse("Find the hard-margin support vector machine for {data}.", screen=screen, drawn_on=True)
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
