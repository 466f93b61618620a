"""Trace a ROC curve from a classifier's scores, and find the area under it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import Cell, Dice, Exact, Expr, Family, Fields, Figure, Hint, Lesson, Like, Line, Mark
from autograder.authoring import Mistake, Plot, Points, Polyline, Redraw, Region, Reuse, Roles, Topic, Work, constant
from autograder.authoring import drawings, given, item, maths, named, number_text, plots, ratio, total, vector, worked
from autograder.families.evaluation.shared import MOST_EXAMPLES, STORIES, SUBJECT, StoryName, examples_across, opening

AXES_SWAPPED = Mistake(
    "axes-swapped", "The rates are swapped. The false positive rate comes first, on the horizontal axis.", True
)
OVER_ALL = Mistake("over-all", "This divides by all the examples. Each rate is a share of one actual class.")
BY_PREDICTED = Mistake(
    "by-predicted", "This divides by the number predicted positive. Each rate is a share of one actual class.", True
)
STRICT = Mistake("strict", "An example whose score equals the threshold is predicted positive too.", True)
TIE_AS_STEP = Mistake(
    "tie-as-step", "Examples with the same score cross the threshold together, so a tie of both classes gives a slope."
)
UNSORTED = Mistake("unsorted", "This takes the examples in the order of the table. Sort them by score first.")
LOWEST_FIRST = Mistake("lowest-first", "This starts from the lowest score. The highest scores turn positive first.")

MOST_TICKS = 7
FIFTHS = tuple((at / 5, f"{at / 5:g}") for at in range(6))
ENDS = FIFTHS[0], FIFTHS[-1]

Corner = tuple[Fraction, Fraction]


def _unwrapped(score: object) -> object:
    """A CSV file gives each score as a row of one number."""
    return score[0] if isinstance(score, list) and len(score) == 1 else score


class Data(Fields):
    y: list[Exact] = Field(min_length=2, max_length=MOST_EXAMPLES)
    scores: list[Annotated[Exact, BeforeValidator(_unwrapped)]]
    story: StoryName | None = None

    @model_validator(mode="after")
    def _a_score_for_each_label(self) -> Self:
        if len(self.scores) != len(self.y):
            raise ValueError(f"scores has {len(self.scores)} entries but needs {len(self.y)}: one for each label in y")
        if others := set(self.y) - {0, 1}:
            raise ValueError(f"y has {number_text(min(others))}, but a label is 0 or 1")
        if len(set(self.y)) == 1:
            raise ValueError("y has only one class, but a ROC curve needs both positives and negatives")
        return self

    @property
    def thresholds(self) -> list[Fraction]:
        return sorted(set(self.scores), reverse=True)

    @property
    def groups(self) -> list[list[Fraction]]:
        """The labels of the examples with each distinct score, from the highest score down."""
        return [[y for y, score in zip(self.y, self.scores, strict=True) if score == each] for each in self.thresholds]

    @property
    def has_slope(self) -> bool:
        return any(len(set(group)) == 2 for group in self.groups)


class Options(Lesson):
    goal: Literal["ties", "no-ties"] | None = None


def _curve(groups: Sequence[Sequence[Fraction]]) -> list[Corner]:
    """The points reached from (0, 0) as each group of labels in turn is predicted positive."""
    false = list(accumulate((len(group) - int(sum(group)) for group in groups), initial=0))
    true = list(accumulate((int(sum(group)) for group in groups), initial=0))
    return [(Fraction(fp, false[-1]), Fraction(tp, true[-1])) for fp, tp in zip(false, true, strict=True)]


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    has_ties = options.goal == "ties" if options.goal else options.sized(False, True, True)
    count = options.sized(7, 9, 12) if has_ties else options.sized(6, 7, 9)
    positives = dice.choice([each for each in range(count // 3, count - count // 3 + 1) if 2 * each != count])
    labels = dice.shuffled([Fraction(at < positives) for at in range(count)])
    sizes = dice.shuffled([2, 2, *[1] * (count - 4)]) if has_ties else [1] * count
    groups = [labels[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
    area = sum((x - left) * (y + low) / 2 for (left, low), (x, y) in pairwise(_curve(groups)))
    if not 0.55 < area < 0.92 or has_ties != any(len(set(group)) == 2 for group in groups):
        raise Redraw
    scores = sorted(dice.sample(range(1, 20), len(groups)), reverse=True)
    pairs = dice.shuffled(
        [(y, Fraction(score, 20)) for group, score in zip(groups, scores, strict=True) for y in group]
    )
    data = Data(y=[y for y, _ in pairs], scores=[score for _, score in pairs], story=dice.choice(list(STORIES)))
    if len(_wrong_curves(data)) < 3:
        raise Redraw
    return data


def ask(data: Data, conventions: Fields) -> list[str]:
    # The lowest threshold always gives (1, 1).
    return [*(f"point.{rank}" for rank in range(1, len(data.thresholds))), "figure", "auc"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    meaning = f" ({STORIES[data.story].positive})" if data.story else ""
    work.say(
        opening(data.story),
        "The table gives the actual class of each example, and the score that the classifier gives it. The ROC curve "
        "plots the true positive rate (TPR) against the false positive rate (FPR) as the threshold $t$ falls.",
        *examples_across({"Class": list(map(maths, data.y)), "Score": list(map(maths, data.scores))}, 12),
    )
    work.state(
        f"The positive class is 1{meaning}.", "An example is predicted positive if its score is at least the threshold."
    )
    points = [_point(data, rank, work) for rank in range(1, len(data.thresholds) + 1)]
    if not work.asks(f"point.{len(points)}"):
        points[-1] = constant([1, 1])
    if drawings.asked(work, "draw.curve"):
        _drawing(data, points, work)
    _which_figure(data, work)
    _area(data, points, work)
    if any(map(work.asks, ("figure", "auc"))) or drawings.asked(work, "draw.curve"):
        work.state("The curve runs from $(0, 0)$ to $(1, 1)$, with straight lines between its points.")


def _point(data: Data, rank: int, work: Work) -> Expr:
    def passed(groups: int) -> tuple[Expr, Expr]:
        labels = [y for group in data.groups[:groups] for y in group]
        return given(len(labels) - sum(labels), r"\text{FP}"), given(sum(labels), r"\text{TP}")

    positives = int(sum(data.y))
    negatives, threshold = len(data.y) - positives, maths(data.thresholds[rank - 1]).strip("$")
    (fp, tp), (fp_above, tp_above) = passed(rank), passed(rank - 1)
    rates = [ratio(fp, given(negatives, r"\text{negatives}")), ratio(tp, given(positives, r"\text{positives}"))]

    def cell(column: str) -> Cell:
        instruction = "Find the point of the ROC curve at each threshold, as [FPR, TPR]."
        return Cell("ROC points", "Threshold $t$", f"${threshold}$", column, instruction)

    work.aside(f"fp.{rank}", fp, cell=cell("FP"))
    work.aside(f"tp.{rank}", tp, cell=cell("TP"))
    return work.step(
        f"point.{rank}",
        vector(rates),
        symbol=r"[\text{FPR}, \text{TPR}]",
        prompt=f"Find the point of the ROC curve at the threshold $t = {threshold}$, as [FPR, TPR].",
        why=f"Among the examples that score at least ${threshold}$, count the negatives (FP) and the positives (TP). "
        "Divide each count by the size of its class.",
        mistakes={
            AXES_SWAPPED: vector(rates[::-1]),
            OVER_ALL: vector([fp, tp]) / len(data.y),
            BY_PREDICTED: vector([fp, tp]) / (fp + tp),
            STRICT: vector([fp_above / negatives, tp_above / positives]),
        },
        hint=Hint("Count the negatives and positives that reach the threshold. Divide each by its class's size."),
        cell=cell("[FPR, TPR]"),
    )


def _ticks(examples: int) -> tuple[tuple[float, str], ...]:
    """A grid line for each example of a small class, so that the curve's points lie on the grid."""
    if examples > MOST_TICKS:
        return FIFTHS
    return tuple((at / examples, str(Fraction(at, examples))) for at in range(examples + 1))


def _plot(data: Data, *marks: Mark) -> Plot:
    """The unit square, with a margin so that a curve along its edge can be seen."""
    across, up = (_ticks(data.y.count(Fraction(label))) for label in (0, 1))
    return Plot((-0.05, 1.05), (-0.05, 1.05), marks, "FPR", "TPR", x_ticks=across, y_ticks=up)


def _corners(curve: Sequence[Corner]) -> list[Corner]:
    """A curve without the points that lie on a straight stretch, so that curves that look alike are equal."""
    turns = (
        b
        for a, b, c in zip(curve, curve[1:], curve[2:], strict=False)
        if (b[0] - a[0]) * (c[1] - b[1]) != (b[1] - a[1]) * (c[0] - b[0])
    )
    return [curve[0], *turns, curve[-1]]


def _line(curve: Iterable[Corner]) -> Polyline:
    return Polyline(tuple(map(plots.plane, curve)))


def _described(curve: Sequence[Corner]) -> str:
    return "a curve through " + ", ".join(f"({number_text(x)}, {number_text(y)})" for x, y in _corners(curve))


def _outlined(curve: Sequence[Corner]) -> str:
    """Describe a curve's shape, without its coordinates."""

    def move(across: Fraction, up: Fraction) -> str:
        direction = "up a slope" if across and up else "right" if across else "up"
        length = max(across, up)
        return f"far {direction}" if 2 * length > 1 else f"a little {direction}" if 3 * length <= 1 else direction

    moves = (move(x - left, y - low) for (left, low), (x, y) in pairwise(_corners(curve)))
    return "a curve that goes " + ", then ".join(moves)


def _drawing(data: Data, points: list[Expr], work: Work) -> None:
    drawings.placed(
        work,
        "draw.curve",
        vector(points[:-1] or points),
        _plot(data, Points(((0, 0), (1, 1)))),
        prompt="Draw the ROC curve: mark its point for each threshold. Its two ends are already marked.",
        why="Plot each point with its FPR across and its TPR up, and join the points in order.",
        mistakes={AXES_SWAPPED: vector(_curve(data.groups)[rank][::-1] for rank in range(1, max(2, len(points))))},
        hint="As the threshold falls, a positive example moves the curve up, and a negative one moves it right.",
        variables=["FPR", "TPR"],
        joined=True,
    )


def _wrong_curves(data: Data) -> dict[Mistake, list[Corner]]:
    """The curve of each mistake, where it differs from the right one and from those before it."""
    right = _corners(_curve(data.groups))
    curves = {
        TIE_AS_STEP: _curve([[y] for group in data.groups for y in sorted(group, reverse=True)]),
        AXES_SWAPPED: [(y, x) for x, y in right],
        UNSORTED: _curve([[y] for y in data.y]),
        LOWEST_FIRST: _curve(data.groups[::-1]),
    }
    wrong: dict[Mistake, list[Corner]] = {}
    for mistake, curve in curves.items():
        if _corners(curve) not in (right, *wrong.values()):
            wrong[mistake] = _corners(curve)
    return wrong


def _which_figure(data: Data, work: Work) -> None:
    right, wrong = _curve(data.groups), _wrong_curves(data)
    # Where the points are asked too, the right figure must not be there to read them from.
    hides_points = any(name.startswith(("point.", "draw.")) for name in work.asked())
    ticks = ENDS if hides_points else FIFTHS  # on a grid of the classes' sizes, swapped axes would stand out
    is_told_by_shape = _outlined(right) not in map(_outlined, wrong.values())
    in_words = _outlined if hides_points and is_told_by_shape else _described

    def panel(curve: Sequence[Corner]) -> tuple[Plot, str]:
        return replace(_plot(data, _line(_corners(curve))), x_ticks=ticks, y_ticks=ticks), in_words(curve)

    slope = " A tie of both classes moves it up and right at once, along a slope." * data.has_slope
    plots.which_figure(
        work,
        "figure",
        panel(right),
        [(mistake, *panel(curve)) for mistake, curve in wrong.items()],
        prompt="Which figure shows the ROC curve?",
        why="From the highest score down, each positive moves the curve up and each negative moves it right."
        f"{slope} This gives figure {{letter}}.",
        hint="Start at the origin, and take the examples from the highest score down. Which way does each move you?",
    )


def _area(data: Data, points: list[Expr], work: Work) -> None:
    ends = [(constant(0), constant(0)), *((item(point, 0), item(point, 1)) for point in points)]
    strips = [(x - left, low, y) for (left, low), (x, y) in pairwise(ends)]
    has_width = [width != 0 for width, _, _ in strips]
    areas = (worked(worked(width) * worked((low + high) / 2)) for width, low, high in strips)
    steps: dict[Mistake, Like] = {TIE_AS_STEP: total(width * high for width, _, high in strips)}
    work.step(
        "auc",
        named(r"\sum \text{width} \times \text{mean height}", total(areas, where=has_width)),
        symbol=r"\text{AUC}",
        prompt="Compute the area under the ROC curve (AUC).",
        why="Cut the area into a strip for each move to the right, and add the areas of the strips.",
        mistakes=steps if data.has_slope else {},
        weight=2,
        hint=Hint(),
    )
    curve = _curve(data.groups)
    outline = tuple(map(plots.plane, (*curve, (Fraction(1), Fraction(0)))))
    marks = Region(outline), Line(1, -1, 0, "dashed", "random scores"), _line(curve), Points(outline[:-1])
    work.explain(Figure((_plot(data, *marks),), f"The area under {_described(curve)}."), under="auc")

    ranked = list(zip(data.y, data.scores, strict=True))
    leads = [one - other for y, one in ranked if y for z, other in ranked if not z]
    wins, ties = sum(lead > 0 for lead in leads), leads.count(Fraction(0))
    tied = f", and the scores tie in {ties}. A tie counts as half, which gives" if ties else ", which gives"
    if work.asks("auc"):
        work.explain(
            "As a check, the AUC is the chance that a random positive scores higher than a random negative. The "
            f"positive scores higher in {wins} of the {len(leads)} pairs{tied} ${wins + ties / 2:g}/{len(leads)}$."
        )


TOPIC = Topic(SUBJECT, "ROC curves", "Trace a ROC curve from scores, and find the area under it.", order=1420)
ROLES = Roles(features="scores")
REUSE = Reuse("Use {data}.")
FAMILY = Family("A ROC curve", Data, Fields, Options, draw, solve, ask, topic=TOPIC, roles=ROLES, reuse=REUSE)
