"""The perceptron's mistake bound, from a set's radius and margin."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Circle, Dataset, Dice, Exact, Expr, Family, Fields, Figure, Hint
from autograder.authoring import Lesson, Like, Line, Mark, Mistake, Polyline, Redraw, Reuse, Sign, Topic, Vector, Work
from autograder.authoring import any_of, dot, given, largest, linalg, listing, named, norm, parse, plots, point_numbers
from autograder.authoring import points_table, result_of, set_of, signed_column, smallest, sqrt, tex, vector, worked

SQUARED_RADIUS = Mistake("squared-radius", "That is the squared length of the farthest point. Take the square root.")
NO_ONE = Mistake("no-bias-feature", "The bias adds a constant feature 1 to every point. Include it in the length.")
UNNORMALISED = Mistake("unnormalised", "That is a score, not a distance: it would double if you doubled w.", True)
NO_ROOT = Mistake("no-root", "You divided by the squared length of w. Take the square root first.", True)
FULL_WIDTH = Mistake(
    "full-width", "The margin here is measured on one side only, from the separator to the nearest point.", True
)
FARTHEST = Mistake("farthest", "The margin of a dataset is set by its nearest point, not its farthest.", True)
UNSQUARED = Mistake("unsquared", "The bound is the square of that ratio.")
INVERTED = Mistake("inverted", "The ratio is upside down: a wider margin should mean fewer mistakes.", True)
ROUNDED_DOWN = Mistake(
    "rounded-down", "The number of mistakes is a whole number, but this part asks for the bound before rounding.", True
)
REVERSED = Mistake("reversed-w", "w should point towards the positive class. Check a positive point's score.")
UNIT = Mistake("unit-w", "The direction is right. Scale w so that the nearest points score +1 or -1.", True)
NEGATIVE_SIDE = Mistake(
    "negative-side", "Those are the points with a negative score. Compare each score's sign with the label.", True
)
ONE_LINE = Mistake("one-line", "One line that fails proves nothing: the data is separable if any line works.", True)
OFF_ORIGIN = Mistake("off-origin", "With no bias, the line must pass through the origin. Does yours?", True)

MOST_TRIES = 200
_TRIAL_SIZES = [3] * 30 + [5] * 60  # the largest entry of each line that is tried on a given dataset
LARGEST_BOUND = 250
W = r"\mathbf{w}"
MOST_EQUATIONS_SHOWN = 5
ORIGIN = [Fraction(0), Fraction(0)]


class Data(Dataset):
    y: list[Sign]
    w: Vector | None = None
    b: Exact | None = None
    question: Literal["bound", "separable"] = "bound"

    @property
    def rows(self) -> list[list[Fraction]]:
        """The points as the perceptron sees them: a bias is the weight of one more feature, which is always 1."""
        return self.x if self.b is None else [[*point, Fraction(1)] for point in self.x]

    @property
    def weights(self) -> list[Fraction] | None:
        return self.w if self.w is None or self.b is None else [*self.w, self.b]

    @model_validator(mode="after")
    def _is_a_separator(self) -> Self:
        self.check_length("w", self.features, "one for each feature")
        if self.w is not None and not any(self.w):
            raise ValueError("w is all zeros, so it gives no line. Change it, or leave it out to use the best one")
        if self.b is not None and self.w is None:
            raise ValueError("b needs a w. For the best separator with a bias, add a feature of 1 to each row of x")
        if self.question == "separable" and len(set(self.y)) < 2:
            raise ValueError("y: there is nothing to separate. Label some points 1 and some -1")
        return self


class Options(Lesson):
    question: Literal["bound", "separable"] = "bound"
    separator: Literal["given", "best"] = "given"
    bias: bool = False
    points: int | None = Field(None, ge=3, le=10)
    goal: Literal["separable", "needs-bias", "inseparable"] | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.question == "separable" and (self.bias or self.separator == "best" or self.points == 3):
            raise ValueError('question = "separable" needs 4 points or more, and takes no bias or separator')
        if self.goal and self.question != "separable":
            raise ValueError('a goal needs question = "separable"')
        if self.bias and self.separator == "best":
            raise ValueError('the best separator goes through the origin. Remove bias, or set separator = "given"')
        return self


def _points(dice: Dice, count: int, size: int) -> list[list[int]]:
    pool = [[a, b] for a in range(-size, size + 1) for b in range(-size, size + 1) if a or b]
    return dice.sample(pool, count)


def _line(dice: Dice, size: int) -> list[int]:
    return [dice.choice((1, -1)) * dice.integer(1, size) for _ in range(2)]


def _labels(x: list[list[int]], w: list[int], b: int) -> list[int] | None:
    """Label the points by a line; None where a point is on it, or the classes are lopsided."""
    scores = [w[0] * point[0] + w[1] * point[1] + b for point in x]
    y = [1 if score > 0 else -1 for score in scores]
    return y if 0 not in scores and min(y.count(1), y.count(-1)) >= max(1, 2 * len(x) // 5) else None


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    if options.question == "separable":
        return _draw_of_a_sort(dice, options)
    x = _points(dice, options.points or options.sized(3, 4, 6), options.sized(5, 6, 6))
    w, b = _line(dice, options.sized(2, 4, 5)), dice.choice((-3, -2, -1, 1, 2, 3)) if options.bias else 0
    if (y := _labels(x, w, b)) is None or math.gcd(*w, b) > 1:
        raise Redraw
    data = Data.model_validate({"x": x, "y": y, "w": w, "b": b or None})
    weights = data.weights or []
    if options.separator == "best":
        best = linalg.widest(x, y, bias=False)
        assert isinstance(best, linalg.Separator)
        # Two points hold the separator, so it is not simply square to the nearest one.
        if sum(map(bool, best.alpha)) < 2 or any(not each or 20 % each.denominator for each in best.w):
            raise Redraw
        data, weights = data.model_copy(update={"w": None}), best.w
    nearest = min(abs(linalg.inner(weights, row)) for row in data.rows)
    bound = max(linalg.inner(row, row) for row in data.rows) * linalg.inner(weights, weights) / nearest**2
    if not 2 < bound <= LARGEST_BOUND or (not options.calculator and bound.denominator > 1):
        raise Redraw
    return data


def _draw_of_a_sort(dice: Dice, options: Options) -> Data:
    """Draw a set that is separable, needs a bias, or is neither. Each of the three is as likely."""
    sort = options.goal or dice.choice(("separable", "needs-bias", "inseparable"))
    count = options.points or options.sized(5, 6, 8)
    for _ in range(MOST_TRIES):
        x, hidden = _points(dice, count, dice.integer(5, 9)), _line(dice, 4)
        y = _labels(x, hidden, 0 if sort == "separable" else dice.integer(-9, 9))
        trial = _line(dice, 3)
        if y is None or (guesses := _labels(x, trial, 0)) is None:
            continue
        if sort == "inseparable":
            i, j = dice.sample(range(count), 2)
            y[i], y[j] = y[j], y[i]
        # The trial line fails on every sheet, so it says nothing about the answer. A lone error could be guessed.
        if not 1 < sum(a != b for a, b in zip(y, guesses, strict=True)) <= count // 2:
            continue
        found = [isinstance(linalg.widest(x, y, bias), linalg.Separator) for bias in (False, True)]
        if found == [sort == "separable", sort != "inseparable"]:
            return Data.model_validate({"x": x, "y": y, "w": trial, "question": "separable"})
    raise Redraw(f"{count} points of the sort {sort}")


def ask(data: Data, conventions: Fields) -> list[str]:
    return ["*"] if data.question == "separable" else ["radius", "w", "margin.1", "margin", "bound"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    _introduce(data, work)
    points = [given(point, tex.point_symbol(row)) for row, point in enumerate(data.rows)]
    radius = _radius(data, points, work)
    if data.question == "separable":
        separability_steps(data, work)
        return

    w = _best(data, work) if data.weights is None else _given(data, data.weights, work)
    scores = [abs(dot(w, point)) for point in points]
    distances = [
        work.step(
            f"margin.{number}",
            worked(score) / norm(w),
            symbol=rf"\gamma_{{{number}}}",
            prompt=rf"Compute the margin $\gamma_{{{number}}}$ of point {number}.",
            why=rf"A point's distance from the separator is its absolute score divided by the length of ${W}$.",
            mistakes={UNNORMALISED: score, NO_ROOT: score / dot(w, w)},
            cell=_margin_cell(data, number),
            hint=Hint(),
        )
        for number, score in enumerate(scores, 1)
    ]
    least = named(r"\min_i \gamma_i", result_of(smallest(distances)))
    weights = work.value(w)
    signed = [label * linalg.inner(weights, row) for row, label in zip(data.rows, data.y, strict=True)]
    lowest, squared_length = min(map(abs, signed)), linalg.inner(weights, weights)
    nearest = [number for number, score in enumerate(signed, 1) if abs(score) == lowest]
    rule = "The separator's margin is its distance from the nearest point."
    margin = work.step(
        "margin",
        any_of(least, 1 / norm(w)) if data.weights is None else least,
        symbol=r"\gamma",
        prompt=r"Compute the margin $\gamma$ of the separator.",
        why=f"{rule} {point_numbers(nearest).capitalize()} {'is' if len(nearest) == 1 else 'are'} nearest, at exactly "
        rf"${tex.value(lowest)} / \sqrt{{{tex.value(squared_length)}}}$.",
        mistakes={
            UNNORMALISED: smallest(scores),
            NO_ROOT: smallest(scores) / dot(w, w),
            FULL_WIDTH: 2 * least,
            FARTHEST: largest(distances),
        },
        weight=2,
        hint=Hint(rule),
    )
    whole = parse("floor(bound)", {"bound": (radius / margin) ** 2})
    work.step(
        "bound",
        (radius / margin) ** 2,
        symbol=r"k_{\max}",
        bound="upper",
        prompt=r"Use $R$ and $\gamma$ to bound the number of mistakes. Do not round the bound to a whole number.",
        why="The perceptron convergence theorem bounds the number of mistakes, whatever the order of the points.",
        mistakes={UNSQUARED: radius / margin, INVERTED: (margin / radius) ** 2, ROUNDED_DOWN: whole},
        weight=2,
        hint=Hint(),
    )
    if work.asks("bound") and min(signed) > 0:
        most = max(linalg.inner(row, row) for row in data.rows) * squared_length // lowest**2
        work.explain(f"A count is a whole number, so the perceptron makes at most {most} mistake{'s' * (most > 1)}.")
    if data.features == 2:
        _explain(data, weights, float(work.value(radius)), float(work.value(margin)), work)


def _margin_cell(data: Data, number: int) -> Cell:
    shown = (("Point", f"${tex.point(data.x[number - 1])}$"),)
    return Cell("Margins", "$i$", str(number), r"Margin $\gamma_i$", "Compute the margin of each point.", shown)


def _introduce(data: Data, work: Work) -> None:
    separator = f"${W} = {tex.value(data.w)}$" if data.w else ""
    separator += "" if data.b is None else f" and $b = {tex.value(data.b)}$"
    if data.question == "separable":
        work.say("The perceptron converges only if its training data is linearly separable. Consider these points.")
        if separator:
            score = rf"{W} \cdot \mathbf{{x}}" + " + b" * (data.b is not None)
            work.say(f"As a first attempt, we classify them by the sign of ${score}$, with {separator}.")
    else:
        work.say("We want to bound the number of mistakes that a perceptron can make on the following points.")
        line = rf"${W} \cdot \mathbf{{x}}{' + b' * (data.b is not None)} = 0$"
        which = f"with {separator}" if separator else "through the origin that has the largest margin"
        work.say(f"Use the separator {line} {which}.")
        if work.asks("bound"):
            work.state(
                "The perceptron has no bias, and its weights start at zero."
                if data.b is None
                else "The perceptron's weights and bias start at zero."
            )
        work.state(
            "A point's margin is its distance from the separator, and the separator's margin is the smallest of these "
            "distances."
        )
    if data.b is not None:
        work.state(
            f"Treat the bias as one more weight: append 1 to every point and $b$ to ${W}$ before you compute any "
            "length or distance."
        )
    work.say(points_table(data.x, signed_column(data.y)))
    if data.features == 2:
        plot = plots.around([*data.x, ORIGIN], plots.signed_marks(data.x, data.y))
        work.say(Figure((plot,), "The training points in the plane, marked by label."))


def _radius(data: Data, points: list[Expr], work: Work) -> Expr:
    square = largest(result_of(dot(point, point)) for point in points)
    mistakes: dict[Mistake, Like] = {SQUARED_RADIUS: square}
    if data.b is not None:
        mistakes[NO_ONE] = sqrt(square - 1)
    return work.step(
        "radius",
        named(r"\max_i \|\mathbf{x}^{(i)}\|", sqrt(square)),
        symbol="R",
        prompt="Compute the radius $R$ of the data: the largest distance from the origin to a point.",
        why="Compare the points' squared lengths, and take the square root of the largest.",
        mistakes=mistakes,
        weight=2,
        hint=Hint(),
    )


def _best(data: Data, work: Work) -> Expr:
    best = linalg.widest(data.x, data.y, bias=False)
    if isinstance(best, linalg.Overlap):
        raise AuthorError(
            "data: the points are not linearly separable through the origin, so there is no margin and no bound "
            f"(see {point_numbers(best.points)}). "
            'Give w and b, or set question = "separable".'
        )
    nearest = [row for row, alpha in enumerate(best.alpha, 1) if alpha]
    equations = [[*(data.y[row - 1] * entry for entry in data.x[row - 1]), Fraction(1)] for row in nearest]
    solving = "."
    if len(equations) <= MOST_EQUATIONS_SHOWN:
        names = linalg.weight_names(data.features)
        solving = f": {linalg.equations_text(equations, names)}. {linalg.shortest_solution(equations)}"
    return work.step(
        "w",
        vector(best.w),
        symbol=W,
        prompt=rf"Find ${W}$, scaled so that the smallest value of $y\,({W} \cdot \mathbf{{x}})$ is 1.",
        why=rf"Plot the vectors $y\,\mathbf{{x}}$. The best ${W}$ points towards the part of their convex hull that is "
        rf"closest to the origin. That makes it the shortest solution of $y\,({W} \cdot \mathbf{{x}}) = 1$ at "
        f"{point_numbers(nearest)}{solving}",
        mistakes={REVERSED: -vector(best.w), UNIT: vector(best.w) / norm(best.w)},
        weight=2,
        rescale=UNIT.feedback,
        hint=r"Reflect the negative points through the origin. The best $\mathbf{w}$ points towards the part of the "
        "points' convex hull that is closest to the origin.",
    )


def _given(data: Data, weights: list[Fraction], work: Work) -> Expr:
    margins = [label * linalg.inner(weights, row) for row, label in zip(data.rows, data.y, strict=True)]
    if 0 in margins:
        raise AuthorError(
            f"data.w: point {margins.index(Fraction(0)) + 1} lies on the line, so w does not separate the points: "
            "the margin is 0 and there is no bound. Change w, or leave it out to use the best separator."
        )
    wrong = [row for row, margin in enumerate(margins, 1) if margin < 0]
    if len(wrong) == len(margins):
        work.warn(
            "The separator is reversed: it misclassifies every point. Change the sign of "
            f"{'w' if data.b is None else 'w and b'}; the margin and the bound stay the same."
        )
    elif wrong:
        work.warn(
            f"w does not separate the points: it misclassifies {point_numbers(wrong)}. "
            "The key uses plain distances, but the bound does not hold."
        )
    return given(weights, W)


def _explain(data: Data, w: list[Fraction], radius: float, margin: float, work: Work) -> None:
    across, up = plots.plane(w)
    marks: list[Mark] = [Line(across, up, float(data.b or 0), legend="separator")]
    corners = [*data.x, ORIGIN]
    # With a bias, the radius and the margin are lengths in three dimensions.
    if data.b is None:
        reach = margin * float(work.value(norm(w)))
        marks += [Line(across, up, reach, "dashed", "margin"), Line(across, up, -reach, "dashed")]
        marks.append(Circle((0.0, 0.0), radius, "dotted", "radius $R$"))
        corners = [[Fraction(side * radius)] * 2 for side in (1, -1)]
    plot = plots.around(corners, [*marks, *plots.signed_marks(data.x, data.y)])
    work.explain(
        Figure((plot,), "The points and the separator" + ", with the margin and the radius" * (data.b is None))
    )


def separability_steps(data: Data, work: Work) -> None:
    if data.weights is not None:
        scores = [linalg.inner(data.weights, row) for row in data.rows]
        margins = [label * score for label, score in zip(data.y, scores, strict=True)]
        if work.asks("wrong"):
            work.state("A score of exactly 0 counts as a mistake.")
        work.step(
            "wrong",
            named(
                r"\{i : y^{(i)}\, \mathbf{w} \cdot \mathbf{x}^{(i)} \leq 0\}",
                set_of(row for row, margin in enumerate(margins, 1) if margin <= 0),
            ),
            symbol="M",
            prompt="Which points does this first attempt misclassify? List their numbers.",
            why="A point is classified correctly when its label times its score is positive. In order, these products "
            f"are {listing([f'${tex.value(each)}$' for each in margins])}.",
            mistakes={NEGATIVE_SIDE: set_of(row for row, score in enumerate(scores, 1) if score < 0)},
            weight=2,
            hint=Hint(
                "Multiply each point's score by its label. The point is classified correctly only if this is positive."
            ),
        )
    anywhere, origin = linalg.widest(data.x, data.y), linalg.widest(data.x, data.y, bias=False)
    is_separable, through_origin = isinstance(anywhere, linalg.Separator), isinstance(origin, linalg.Separator)
    work.step(
        "separable",
        "yes" if is_separable else "no",
        symbol=r"\text{separable}",
        prompt="Are the points linearly separable if a bias is allowed?",
        why=_reason(data, anywhere, bias=True),
        mistakes={ONE_LINE: "no"},
        options=["yes", "no"],
        hint="Sketch the points. A line separates the classes exactly when their convex hulls do not meet.",
    )
    work.step(
        "separable.origin",
        "yes" if through_origin else "no",
        symbol=r"\text{through the origin}",
        prompt="Are the points linearly separable with no bias, that is, through the origin?",
        why=_reason(data, origin, bias=False),
        mistakes={ONE_LINE: "no", OFF_ORIGIN: "yes" if is_separable else "no"},
        options=["yes", "no"],
        hint="Reflect the negative points through the origin. Is there a line through the origin with every point "
        "strictly on one side?",
    )
    if data.features == 2:
        marks = [*_evidence(data, origin if through_origin else anywhere), *plots.signed_marks(data.x, data.y)]
        alt = "The points, with a separating line." if is_separable else "The points, and where the classes overlap."
        work.explain(Figure((plots.around([*data.x, ORIGIN], marks),), alt))


def _reason(data: Data, found: linalg.Separator | linalg.Overlap, bias: bool) -> str:
    if isinstance(found, linalg.Separator):
        whole = linalg.whole_multiple([*found.w, found.b])
        *w, b = (entry // math.gcd(*whole) for entry in whole)
        example = f"${W} = {tex.value(w)}$" + f" with $b = {b}$" * bias
        return f"For example, {example} classifies every point correctly."
    if bias:
        ups, downs = ([row for row in sorted(found.weights) if data.y[row] == side] for side in (1, -1))
        shared = linalg.combination([found.weights[row] for row in ups], [data.x[row] for row in ups])
        first, second = (point_numbers([row + 1 for row in rows]) for rows in (ups, downs))
        return (
            f"The convex hulls of the two classes meet at ${tex.point(shared)}$: see {first} (positive) and {second} "
            "(negative). That point would have to lie on both sides of any separator."
        )
    rows = sorted(found.weights)
    weights = linalg.whole_multiple([found.weights[row] for row in rows])
    terms = " + ".join(
        (rf"{weight}\," if weight > 1 else "") + rf"y^{{({row + 1})}} \mathbf{{x}}^{{({row + 1})}}"
        for row, weight in zip(rows, weights, strict=True)
    )
    return (
        rf"A separator needs $y\,({W} \cdot \mathbf{{x}}) > 0$ at every point. But ${terms} = \mathbf{{0}}$, so no "
        f"${W}$ has a positive dot product with every term of this sum."
    )


def _evidence(data: Data, found: linalg.Separator | linalg.Overlap) -> list[Mark]:
    if isinstance(found, linalg.Separator):
        return [Line(*plots.plane(found.w), float(found.b), legend="a separator")]
    hulls = [[plots.plane(data.x[row]) for row in found.weights if data.y[row] == side] for side in (1, -1)]
    return [
        Polyline(tuple(hull + hull[:1] * (len(hull) > 2)), "dashed" if index else "solid", f"hull of {name} points")
        for index, (hull, name) in enumerate(zip(hulls, ("positive", "negative"), strict=True))
        if len(hull) > 1
    ]


def complete(dice: Dice, data: Data, options: Options, conventions: Fields) -> dict[str, Any]:
    """Add a line to try, or else a separator in whole numbers, as small as can be found."""
    lines = ([dice.integer(-size, size) for _ in range(data.features + options.bias)] for size in _TRIAL_SIZES)
    if (data.question or options.question) == "separable":
        return {"question": "separable", "w": next(filter(any, lines))[: data.features]}
    if options.separator == "best" or data.w is not None:
        return {}
    rows = [[*point, Fraction(1)] if options.bias else point for point in data.x]
    best = linalg.widest(rows, data.y, bias=False)
    if not isinstance(best, linalg.Separator):
        raise Redraw("separable points" + " through the origin, or else bias = true under [draw]" * (not options.bias))
    top = max(map(abs, best.w))
    rounded = ([round(each * size / top) for each in best.w] for size in range(1, 200))
    exact = [int(each * math.lcm(*(entry.denominator for entry in best.w))) for each in best.w]
    w = next(
        line
        for line in chain(lines, rounded, [exact])
        if all(label * linalg.inner(line, row) > 0 for row, label in zip(rows, data.y, strict=True))
    )
    w = [each // math.gcd(*w) for each in w]
    return {"w": w[: data.features], "b": w[-1] if options.bias else None}


def screen(data: Data, options: Options, conventions: Fields) -> Iterator[str]:
    if data.question == "separable":
        found = [isinstance(linalg.widest(data.x, data.y, bias), linalg.Separator) for bias in (False, True)]
        if options.goal and found != [options.goal == "separable", options.goal != "inseparable"]:
            raise Redraw(f"points of the sort {options.goal}")
    elif weights := data.weights:
        nearest = min(linalg.inner(weights, row) ** 2 for row in data.rows)
        reach = max(linalg.inner(row, row) for row in data.rows) * linalg.inner(weights, weights)
        if not 2 * nearest < reach <= LARGEST_BOUND * nearest:
            yield f"a bound between 2 and {LARGEST_BOUND}"
        if not all(weights):
            yield "a separator with no zero in it"


TOPIC = Topic(
    "The perceptron",
    "Margins and the mistake bound",
    "Find the radius, the margin and the bound on the perceptron's mistakes.",
    order=320,
)
SYMBOLS = {"weights": "w", "bias": "b", "radius": "R", "margin": "gamma", "features": "x", "label": "y"}
REUSE = Reuse("Analyse the perceptron on {data}.", complete, screen)
FAMILY = Family(
    "The perceptron's mistake bound", Data, Fields, Options, draw, solve, ask, topic=TOPIC, reuse=REUSE, symbols=SYMBOLS
)
