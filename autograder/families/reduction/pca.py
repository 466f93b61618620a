"""Principal component analysis: from points to their covariance, components and scores, or from singular values."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Dataset, Dice, Expr, Family, Fields, Figure, Hint, Lesson, Like
from autograder.authoring import Line, Mark, Mistake, NotNegative, Plot, Points, Polyline, Positive, Redraw, Reuse, Rows
from autograder.authoring import Table, Topic, Undefined, Work, any_of, ascending, descending, dot, drawings
from autograder.authoring import eigenvalues, eigenvector, equation, given, listing, maths, named, norm, outer, plots
from autograder.authoring import points_table, ratio, result_of, sign, sqrt, tex, total, transpose, variable, vector
from autograder.authoring import when, worked

NOT_CENTRED = Mistake("not-centred", "You used the points as they are. Subtract the mean from each point first.")
# The same error in a score alone, by a student who did centre the covariance.
RAW_POINT = Mistake("raw-point", "You projected the point as it is. Subtract the mean from it first.", occasional=True)
OTHER_DIVISOR = Mistake("other-divisor", "Check what the covariance is divided by here: n, or n - 1.")
NOT_DIVIDED = Mistake("not-divided", "That is the sum of the products. The covariance still needs its division.")
DIAGONAL = Mistake(
    "diagonal", "Those are the variances on the diagonal. They are the eigenvalues only if the other entries are 0."
)
SMALLEST_FIRST = Mistake("smallest-first", "The first component belongs to the largest eigenvalue, not the smallest.")
ROOTS = Mistake("roots", "You took square roots. The eigenvalues are already variances.", occasional=True)
NOT_SQUARED = Mistake(
    "not-squared", "Variance goes with the square of a singular value. Square them first.", occasional=True
)
ALONE = Mistake("one-component", "That is the share of one component. Add those that come before it.", occasional=True)
LEFT_OVER = Mistake("left-over", "That is the share of the variance that is lost, not kept.", occasional=True)

STORIES = {
    ("Algebra", "Statistics"): "A teacher wants one number that sums up each student's scores in two quizzes.",
    ("Length", "Width"): "A biologist wants one number that sums up the length and width of each shell.",
    ("Morning", "Evening"): "An engineer wants one number that sums up a sensor's two readings on each day.",
    ("Sweetness", "Acidity"): "A grower wants one number that sums up two tasting scores for each kind of apple.",
}
_MOST_SHOWN = 12  # points whose working a solution writes out


class Data(Dataset):
    x: Rows | None = None  # type: ignore[assignment]
    singular_values: list[NotNegative] | None = Field(None, min_length=1, max_length=50)
    keep: Positive | None = None  # the share of the variance that the kept components must explain

    @model_validator(mode="after")
    def _one_y_a_row(self) -> Self:
        """Replace a dataset's check, since there may be no points."""
        if (self.x is None) == (self.singular_values is None):
            raise ValueError("give either the points x or their singular_values")
        if self.keep and self.keep > 1:
            raise ValueError("keep is a share of the variance, such as 0.9, so it cannot be above 1")
        if self.x:
            self.check_length("headings", self.features, "one for each feature")
            if len(set(map(tuple, self.x))) < 2:
                raise ValueError("x needs two different points, or there is no variance to explain")
        elif self.singular_values and not any(self.singular_values):
            raise ValueError("every singular value is 0, so there is no variance to explain")
        elif any(first < second for first, second in pairwise(self.singular_values or ())):
            raise ValueError("list the singular values from the largest to the smallest")
        return self


class Conventions(Fields):
    variance: Literal["sample", "mle"] = "sample"
    components: Literal["unit", "any-length"] = "unit"


class Options(Lesson):
    points: int | None = Field(None, ge=4, le=8)
    goal: Literal["off-centre", "singular-values"] | None = None


def _divisor(points: int, conventions: Conventions) -> int:
    return points - (conventions.variance == "sample")


def _deviations(dice: Dice, count: int) -> list[int]:
    """Small whole numbers that add up to 0."""
    while True:
        first = [dice.integer(-4, 4) for _ in range(count - 1)]
        if abs(sum(first)) <= 4:
            return [*first, -sum(first)]


def _suits(across: Sequence[int], up: Sequence[int], options: Options) -> bool:
    """Whether centred points have a clear first axis, a tidy covariance and, unless hard, rational eigenvalues."""
    a, b, d = (sum(map(math.prod, zip(*pair, strict=True))) for pair in ((across, across), (across, up), (up, up)))
    square = (a - d) ** 2 + 4 * b * b
    is_clear = 0.45 * (a + d) < math.sqrt(square) < 0.9 * (a + d) and 5 * abs(b) > a + d
    if not is_clear or b % 2 or (a == d) != (options.difficulty == "easy"):
        return False
    is_rational = math.isqrt(square) ** 2 == square
    return is_rational == (options.difficulty != "hard" or not options.calculator) and (
        len(set(zip(across, up, strict=True))) == len(up)
    )


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw centred points with a tidy covariance, and then move them to a whole-numbered mean."""
    if options.goal == "singular-values":
        values = sorted(dice.sample(range(1, options.sized(10, 16, 30)), options.sized(3, 5, 6)), reverse=True)
        return Data.model_validate({"singular_values": values, "keep": dice.choice(["0.7", "0.8", "0.9", "0.95"])})
    count = options.points or 5
    columns = [_deviations(dice, count) for _ in range(12)]
    pairs = ((across, up) for at, across in enumerate(columns) for up in columns[:at])
    across, up = next((pair for pair in pairs if _suits(*pair, options)), ([], []))
    if not across:
        raise Redraw("points with a tidy covariance")
    middle = [dice.integer(5, 9), dice.integer(5, 9)]
    if options.goal == "off-centre" and sum(map(math.prod, zip(across, up, strict=True))) > 0:
        up = [-each for each in up]  # the mean then lies across the first axis, so uncentred data points the wrong way
    x = [[middle[0] + a, middle[1] + b] for a, b in zip(across, up, strict=True)]
    if not all(x[0][at] != middle[at] for at in (0, 1)):
        raise Redraw
    return Data.model_validate({"x": x, "headings": dice.choice([*STORIES])})


def ask(data: Data, conventions: Conventions) -> list[str]:
    if data.singular_values:
        return [
            *(f"share.{k}" for k in range(1, min(max(len(data.singular_values), 2), 4))),
            *["keep"] * bool(data.keep),
        ]
    return ["mean", "covariance", "eigenvalues", "component.1", "share.1", "score.1", *["keep"] * bool(data.keep)]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    if data.singular_values:
        shown = listing([rf"$\sigma_{{{k}}} = {tex.value(each)}$" for k, each in enumerate(data.singular_values, 1)])
        work.say(
            "Principal component analysis (PCA) is applied to a dataset.",
            f"After the mean is subtracted from each point, the data matrix has the singular values {shown}.",
        )
        values = [given(each, rf"\sigma_{{{k}}}") for k, each in enumerate(data.singular_values, 1)]
        _shares([each**2 for each in values], (NOT_SQUARED, values), data, work)
        return

    x, count = _points(data), len(_points(data))
    opening = STORIES.get(tuple(data.headings or ()), "")  # type: ignore[arg-type]
    work.say(f"{opening} Apply principal component analysis (PCA) to the points below.".strip(), points_table(x, {}))
    if data.features == 2:
        work.say(Figure((_plot(x),), "The table's points on a grid."))
    divisor = "$n - 1$" if conventions.variance == "sample" else "$n$"
    work.state(f"In the covariance matrix, divide by {divisor}, where $n$ is the number of points.")

    middle = work.step(
        "mean",
        named(
            r"\frac{1}{n} \textstyle\sum_i \mathbf{x}^{(i)}",
            [ratio(total(map(given, column)), count) for column in zip(*x, strict=True)],
        ),
        symbol=r"\boldsymbol{\mu}",
        prompt=r"Compute the mean $\boldsymbol{\mu}$ of the points.",
        why="Average each feature.",
        hint=Hint(),
    )
    covariance = _covariance(x, middle, conventions, work)
    variances = _eigenvalues(covariance, data.features, work)
    components = {k: _component(k, covariance, variances, conventions, work) for k in range(1, data.features + 1)}
    each = [named(rf"\lambda_{{{k + 1}}}", result_of(variances[k])) for k in range(data.features)]
    _shares(each, (ROOTS, [sqrt(abs(value)) for value in each]), data, work)
    if components[1] is not None:
        _scores(x, middle, covariance, components[1], conventions, work)
        if data.features == 2:
            _axes(x, middle, components, work)


def _points(data: Data) -> list[list[Fraction]]:
    assert data.x
    return data.x


def _covariance(x: list[list[Fraction]], middle: Expr, conventions: Conventions, work: Work) -> Expr:
    points, divisor = given(x), _divisor(len(x), conventions)
    centred = points - outer([1] * len(x), middle)
    products = result_of(transpose(centred) @ centred)
    below = "n - 1" if conventions.variance == "sample" else "n"
    deviation = r"(\mathbf{x}^{(i)} - \boldsymbol{\mu})"
    covariance = work.step(
        "covariance",
        named(rf"\frac{{1}}{{{below}}} \textstyle\sum_i {deviation}{deviation}^\top", products / divisor),
        symbol="C",
        prompt="Compute the covariance matrix $C$.",
        why="Subtract the mean from each point. Then add up the products of the centred features, and divide.",
        mistakes={
            NOT_CENTRED: transpose(points) @ points / divisor,
            OTHER_DIVISOR: products / (2 * len(x) - 1 - divisor),
            **({NOT_DIVIDED: products} if len(x) > 2 else {}),
        },
        hint=Hint(),
    )
    if len(x) <= _MOST_SHOWN and len(x[0]) == 2:
        rows = [(a, b, a * a, a * b, b * b) for a, b in work.value(centred)]
        cells = [(str(at), *map(maths, row)) for at, row in enumerate(rows, 1)]
        cells.append(("Sum", *(maths(sum(column)) for column in zip(*rows, strict=True))))
        heads = ("$i$", r"$d_1 = x_1 - \mu_1$", r"$d_2 = x_2 - \mu_2$", "$d_1^2$", "$d_1 d_2$", "$d_2^2$")
        work.explain(Table(heads, tuple(cells), "crrrrr"), under="covariance")
    return covariance


def _eigenvalues(covariance: Expr, features: int, work: Work) -> Expr:
    formula: Like = eigenvalues(covariance)
    why = r"They are the roots of $\det(C - \lambda I) = 0$."
    if features == 2:
        trace = result_of(covariance[0, 0] + covariance[1, 1])
        determinant = result_of(covariance[0, 0] * covariance[1, 1] - covariance[0, 1] * covariance[1, 0])
        root = worked(sqrt(trace**2 - 4 * determinant))
        formula = named(r"\frac{T \pm \sqrt{T^2 - 4D}}{2}", [(trace + root) / 2, (trace - root) / 2])
        why = (
            rf"They solve $\det(C - \lambda I) = \lambda^2 - T\lambda + D = 0$, where "
            f"$T = {tex.value(work.value(trace))}$ is the trace of $C$ and "
            f"$D = {tex.value(work.value(determinant))}$ is its determinant."
        )
    elif features > 2:
        why += " With more than two features, they are found by computer."
    diagonal = descending([covariance[at, at] for at in range(features)])
    return work.step(
        "eigenvalues",
        formula,
        symbol=r"\boldsymbol{\lambda}",
        prompt="Find the eigenvalues of the covariance matrix $C$, with the largest first.",
        why=why,
        mistakes={DIAGONAL: diagonal, SMALLEST_FIRST: ascending(formula)} if features > 1 else {},
        hint=r"Solve $\det(C - \lambda I) = 0$. As a check, the eigenvalues add up to the sum of the diagonal of $C$.",
    )


def _component(k: int, covariance: Expr, variances: Expr, conventions: Conventions, work: Work) -> Expr | None:
    """Ask for an eigenvector, unless its eigenvalue is repeated and so it has no one direction."""
    name, features, formula = f"component.{k}", len(work.value(variances)), eigenvector(covariance, k)
    try:
        work.value(formula)
    except Undefined:
        said = f"Eigenvalue {k} is repeated, so component {k} has no one direction"
        if work.asks(name, exactly=True):
            raise AuthorError(f"data: {said}. Change a point, or leave {name} out of `ask`.") from None
        if work.asks(name):
            work.warn(f"{said}, and it is not asked.")
        return None
    value, any_length = rf"\lambda_{{{k}}}", conventions.components == "any-length"
    why = rf"Solve $(C - {value} I)\,\mathbf{{v}} = \mathbf{{0}}$."
    rank = {1: "largest", 2: "second largest", 3: "third largest"}.get(k, f"{k}th largest")
    mistakes: dict[Mistake, Like] = {}
    if features == 2:
        # A student solves either row with their own eigenvalue. The rows agree only where that is exact.
        (a, b), (c, d) = ([covariance[row, column] for column in (0, 1)] for row in (0, 1))
        rows = [vector([b, variances[k - 1] - a]), vector([variances[k - 1] - d, c])]
        is_settled = (variances[k - 1] == eigenvalues(covariance)[k - 1]) | (b * c == 0)
        formula = when(is_settled, formula, any_of(*(row / norm(row) for row in rows), formula))
        if work.value(b):
            along = work.value(rows[0] * sign(b))
            row = equation(work.value(a - variances[k - 1]) * variable("p") + work.value(b) * variable("q"), 0)
            why += (
                rf" With $\mathbf{{v}} = [p, q]$, the first row says ${tex.formula(row)}$, "
                rf"so $\mathbf{{v}}$ is a multiple of ${tex.value(along)}$."
            )
    if 2 * k != features + 1:
        mistakes[SMALLEST_FIRST] = eigenvector(covariance, features + 1 - k)
    return work.step(
        name,
        formula,
        kind="direction",
        any_scale=any_length,
        symbol=rf"\mathbf{{v}}_{{{k}}}",
        prompt=rf"Find the principal component $\mathbf{{v}}_{{{k}}}$: "
        f"{'an' if any_length else 'a unit'} eigenvector of the covariance matrix for its {rank} eigenvalue.",
        why=why
        + (" Any multiple is right." if any_length else " Divide by its length. The opposite sign is right too."),
        mistakes=mistakes,
        hint=rf"Put your ${value}$ into $(C - {value} I)\,\mathbf{{v}} = \mathbf{{0}}$. Choose one entry of "
        r"$\mathbf{v}$, and solve for the rest." + " Then scale the vector to length 1." * (not any_length),
    )


def _shares(variances: list[Expr], unsquared: tuple[Mistake, list[Expr]], data: Data, work: Work) -> None:
    """Ask for the share of the variance in the first components. `unsquared` is the mistake that uses spreads."""
    slip, spreads = unsquared

    def share(terms: list[Expr], k: int) -> Expr:
        return worked(total(terms[:k])) / worked(total(terms))

    is_squared = bool(data.singular_values)
    reason = "the square of its singular value, up to a factor that cancels" if is_squared else "its eigenvalue"
    shares = []
    for k in range(1, len(variances) + 1):
        first = "the first component" if k == 1 else f"the first {k} components together"
        mistakes = {slip: share(spreads, k), LEFT_OVER: 1 - share(variances, k)} if k < len(variances) else {}
        shares.append(
            work.step(
                f"share.{k}",
                share(variances, k),
                symbol=f"R_{{{k}}}",
                prompt=f"Compute the fraction of the total variance that is explained by {first}.",
                why=f"The variance along a component is {reason}.",
                mistakes={**mistakes, **({ALONE: variances[k - 1] / total(variances)} if k > 1 else {})},
                hint=Hint(),
            )
        )
    if data.keep:
        needed = sum(work.value(each < data.keep) for each in shares) + 1
        fewer = rf", but $R_{{{needed - 1}}} \approx {float(work.value(shares[int(needed) - 2])):.3f}$ is not" * (
            needed > 1
        )
        work.step(
            "keep",
            result_of(total(each < data.keep for each in shares) + 1),
            kind="count",
            prompt="Find the smallest number of components that explain at least "
            f"{maths(100 * data.keep)}% of the variance.",
            why=f"With $R_k$ for the share of the first $k$ components, $R_{{{needed}}} \\approx "
            f"{float(work.value(shares[int(needed) - 1])):.3f}$ is enough{fewer}.",
            hint="Add one component at a time, largest first, until their share of the variance is large enough.",
        )


def _scores(
    x: list[list[Fraction]], middle: Expr, covariance: Expr, component: Expr, conventions: Conventions, work: Work
) -> None:
    """Ask for each point's score. Its sign is that of the student's own component, or else of their first score."""
    unit = component / norm(component) if conventions.components == "any-length" else component
    unrounded = work.aside("unrounded", eigenvector(covariance, 1))
    side, chosen = sign(dot(unrounded, component)), ["component.1"]
    scaled = " scaled to length 1" * (conventions.components == "any-length")
    meaning = rf"its coordinate along the first principal component $\mathbf{{v}}_1${scaled}, measured from the mean"
    flip: Expr | None = None
    for row, point in enumerate(x, 1):
        centred = given(point, tex.point_symbol(row - 1)) - middle
        ways = [dot(worked(centred), named(r"\mathbf{v}_1", unit)), side * dot(centred, unrounded)]
        own = ways if flip is None else [when(flip, -way, way) for way in ways]
        score = work.step(
            f"score.{row}",
            any_of(any_of(*own), -ways[0]),
            symbol=f"z_{{{row}}}",
            prompt=rf"Compute the score $z_{{{row}}}$ of point {row}: {meaning}.",
            why=r"Project the centred point onto the unit vector. The opposite $\mathbf{v}_1$ gives the opposite sign.",
            mistakes=dict.fromkeys((NOT_CENTRED, RAW_POINT), dot(given(point), unit)),
            chosen=list(chosen),
            hint=Hint("Subtract the mean from the point, and take the dot product with the unit component."),
            cell=Cell(
                "Scores",
                "Point $i$",
                str(row),
                "$z_i$",
                f"Compute each point's score $z_i$: {meaning}.",
            ),
        )
        if flip is None and not work.asks("component.1") and work.asks(f"score.{row}") and work.value(score):
            flip, chosen = score * ways[0] < 0, [f"score.{row}"]


def _plot(x: list[list[Fraction]], marks: Sequence[Mark] = ()) -> Plot:
    numbers = tuple(str(at + 1) for at in range(len(x))) if len(x) <= _MOST_SHOWN else ()
    return plots.around(x, [*marks, Points(tuple(map(plots.plane, x)), labels=numbers)])


def _axes(x: list[list[Fraction]], middle: Expr, components: dict[int, Expr | None], work: Work) -> None:
    across, up = variable("x1"), variable("x2")
    centre = plots.plane(work.value(middle))
    marks: list[Mark] = []
    for k, along in components.items():
        assert along is not None
        ordinal, name = ("first", "second")[k - 1], f"draw.axis.{k}"
        if drawings.asked(work, name):
            drawings.lines(
                work,
                name,
                when(
                    along[0] == 0,
                    equation(across, middle[0]),
                    equation(up - middle[1], along[1] / along[0] * (across - middle[0])),
                ),
                _plot(x),
                prompt=f"Draw the {ordinal} principal axis.",
                why=rf"The axis is the line through the mean in the direction of $\mathbf{{v}}_{{{k}}}$.",
                legend=f"{ordinal} axis",
                hint="A principal axis passes through the mean. Step along its component to find a second point.",
            )
        run, rise = plots.plane(work.value(along))
        stroke: Literal["solid", "dashed"] = "solid" if k == 1 else "dashed"
        marks.append(Line(rise, -run, run * centre[1] - rise * centre[0], stroke, f"{ordinal} axis"))
    run, rise = plots.plane(work.value(components[1]))  # type: ignore[arg-type]
    for point in map(plots.plane, x[: _MOST_SHOWN * (len(x) <= _MOST_SHOWN)]):
        score = (point[0] - centre[0]) * run + (point[1] - centre[1]) * rise
        marks.append(Polyline((point, (centre[0] + score * run, centre[1] + score * rise)), "dotted"))
    marks.append(Points((centre,), legend="mean", style="query"))
    alt = "The points, their two principal axes, and their projections onto the first."
    work.explain(Figure((_plot(x, marks),), alt, "The principal axes cross at the mean, at right angles."))


FAMILY = Family(
    "Principal component analysis",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=Topic("Dimension reduction", "PCA", "Find the principal components, and project onto them.", order=1610),
    reuse=Reuse("Apply principal component analysis (PCA) to {data}."),
    symbols={"features": "x"},
)
