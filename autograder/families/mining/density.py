"""Score each point by the density of the others round it, and find the likeliest outlier."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, combinations
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Dataset, Dice, Expr, Family, Fields, Figure, Hint, Lesson, Like
from autograder.authoring import Mistake, Plot, Points, Polyline, Positive, Redraw, Reuse, Topic, Work, any_of, argmax
from autograder.authoring import argmin, exp, given, mean, named, parse, plots, point_numbers, points_table, ratio, sqrt
from autograder.authoring import tex, total, worked

ITSELF = Mistake("itself", "You counted the point itself. Leave it out, and use only the other points.", True)
BY_ALL = Mistake("by-all", "You divided by the number of all the points. Average over the other points only.", True)
AS_VARIANCE = Mistake("as-variance", "The width is a standard deviation. Square it to get the variance.", True)
NO_CONSTANT = Mistake("no-constant", "The Gaussian's normalising constant is missing, so this is not a density.", True)
NOT_INVERTED = Mistake("not-inverted", "That is the mean distance. The density is 1 divided by it.", True)
SUMMED = Mistake("summed", "You inverted the sum of the distances. Take their mean first.", True)
UPSIDE_DOWN = Mistake("upside-down", "The ratio is upside down. The point's own density goes on top.", True)
ALL_OTHERS = Mistake("all-others", "You averaged over all the other points. Use only the neighbours.", True)
HIGHEST = Mistake("highest", "That point has the highest score. An outlier lies where the data is sparse.", True)
NOT_RELATIVE = Mistake(
    "not-relative", "That point has the lowest density. Compare each density with those of the neighbours.", True
)

MOST_POINTS = 30
MOST_TIE_BREAKS = 64
PI = parse("pi", {})
STORIES = {
    ("Amount",): "A bank looks for an unusual payment among those made with one card.",
    ("Delay",): "An engineer looks for an unusual delay among a server's replies.",
    ("Weight",): "A post office looks for an unusual parcel among those in one van.",
    ("Heat", "Noise"): "An engineer looks for a faulty pump, from the heat and the noise of each.",
    ("Length", "Width"): "A botanist looks for a leaf of another species, from the length and width of each.",
}
Coordinates = Sequence[Any]  # whole numbers or fractions


class Data(Dataset):
    sigma: Positive | None = None
    k: int | None = Field(None, ge=1, strict=True)

    @model_validator(mode="after")
    def _one_method(self) -> Self:
        if (self.sigma is None) == (self.k is None):
            raise ValueError("give either sigma, for a Gaussian kernel, or k, for nearest neighbours")
        if not 2 <= len(self.x) <= MOST_POINTS:
            raise ValueError(f"x needs from 2 to {MOST_POINTS} points, not {len(self.x)}")
        if self.k and self.k >= len(self.x):
            raise ValueError(f"k is {self.k}, but each point has only {len(self.x) - 1} others")
        return self


class Conventions(Fields):
    distance: Literal["euclidean", "manhattan"] = "euclidean"


class Options(Lesson):
    method: Literal["neighbours", "kernel"] = "neighbours"
    features: int | None = Field(None, ge=1, le=2)
    goal: Literal["local-outlier"] | None = None


def remoteness(x: Sequence[Coordinates], row: int, distance: str) -> dict[int, Any]:
    """From one point to each other, nearest first: the Manhattan distance, or the square of the Euclidean one."""
    power = 1 if distance == "manhattan" else 2
    gaps = {at: sum(abs(p - q) ** power for p, q in zip(x[row], x[at], strict=True)) for at in range(len(x))}
    return {at: gaps[at] for at in sorted(gaps, key=gaps.__getitem__) if at != row}


def _faults(x: Sequence[Coordinates], k: int | None, sigma: float, options: Options, distance: str) -> Iterator[str]:
    """What a draw still lacks. It is tried in floats, which is far quicker than solving it."""
    gaps = [remoteness(x, row, distance) for row in range(len(x))]
    if k is None:
        scale = (len(x) - 1) * (2 * math.pi * sigma**2) ** (len(x[0]) / 2)
        scores = densities = [sum(math.exp(-gap / (2 * sigma**2)) for gap in row.values()) / scale for row in gaps]
    else:
        nearest = [[gap if distance == "manhattan" else math.sqrt(gap) for gap in row.values()] for row in gaps]
        if not all(row[k - 1] for row in nearest):
            raise Redraw("points that do not coincide")
        if any(row[k - 1] in row[k:] for row in nearest):
            yield "no tie among the neighbours"
        densities = [k / sum(row[:k]) for row in nearest]
        scores = [
            k * own / sum(densities[at] for at in list(row)[:k]) for own, row in zip(densities, gaps, strict=True)
        ]
    if min(densities) < 0.006:
        yield "densities that are not tiny"
    if min(scores) > 0.9 * sorted(scores)[1]:
        yield "one clear outlier"
    if options.goal and densities[scores.index(min(scores))] < 1.1 * min(densities):
        yield "an outlier that does not have the lowest density"


def _settings(dice: Dice, options: Options, features: int) -> tuple[int | None, float]:
    """The number of neighbours, or else the kernel's width."""
    if options.method == "neighbours":
        return 2, 0
    if options.goal:
        raise AuthorError('draw: goal = "local-outlier" needs method = "neighbours". Remove one of them.')
    return None, dice.choice((2, 3, 4) if features == 1 else (1.5, 2))


def _clusters(dice: Dice, features: int) -> list[tuple[int, ...]]:
    """A tight cluster with a stray point near it, and a loose cluster further off."""
    if features == 1:
        gaps = [*dice.sample(range(1, 5), 2), dice.integer(5, 9), dice.integer(16, 24), *dice.sample(range(6, 14), 2)]
        return [(each,) for each in accumulate(gaps[:: dice.choice((1, -1))], initial=dice.integer(1, 20))]
    spans = [(1, 3)] * 3 + [(1, 6)] + [(6, 14)] * 3
    return [(dice.integer(*span), dice.integer(*span)) for span in spans]


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    features = options.features or options.sized(1, 1, 2)
    k, sigma = _settings(dice, options, features)
    if k and (options.goal or options.difficulty != "easy"):
        x = _clusters(dice, features)
    else:
        low, span = dice.integer(1, 20 if features == 1 else 4), 20 if k else round(3.5 * sigma / features)
        count = 5 if k else options.sized(3, 4, 4)
        x = [tuple(dice.integer(low, low + span) for _ in range(features)) for _ in range(count)]
    if len(set(x)) < len(x) or any(_faults(x, k, sigma, options, conventions.distance)):
        raise Redraw
    headings = dice.choice([each for each in STORIES if len(each) == features])
    return Data.model_validate({"x": dice.shuffled(x), "k": k, "sigma": sigma or None, "headings": headings})


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    if data.sigma and conventions.distance == "manhattan" and data.features > 1:
        raise AuthorError('conventions: a Gaussian kernel uses Euclidean distance. Remove distance = "manhattan".')
    story = STORIES.get(tuple(data.headings or ()), "Look for an outlier among the points below.")
    work.say(story, points_table(data.x, {}))
    if data.features == 2 or (data.features == 1 and data.k):
        work.say(Figure((_points_plot(data),), "The points of the table, each with its number."))
    if data.sigma:
        scores = densities = _kernel_densities(data, data.sigma, work)
    else:
        densities, scores = _neighbour_densities(data, data.k or 1, conventions.distance, work)

    def by_point(formulas: list[Expr]) -> dict[str, Like]:
        return {str(number): each for number, each in enumerate(formulas, 1)}

    measure = "relative density" if data.k else "density"
    work.step(
        "outlier",
        argmin(by_point(scores)),
        symbol=r"\text{outlier}",
        prompt=f"Which point is the likeliest outlier, judged by its {measure}?",
        why=f"An outlier has a low {measure}.",
        mistakes={HIGHEST: argmax(by_point(scores))} | ({NOT_RELATIVE: argmin(by_point(densities))} if data.k else {}),
        options=list(by_point(scores)),
        units=["point"],
        hint=f"Ask whether a point that is far from the others gets a high or a low {measure}.",
    )
    if work.asks("outlier") and data.k:
        sparsest = work.values(argmin(by_point(densities)))
        if not {*sparsest} & {*work.valid["outlier"]}:
            work.explain(
                f"The density itself is lowest at {point_numbers(sparsest)}, but the neighbours there have low "
                "densities too. The relative density finds a point that is more isolated than its own neighbours."
            )
    if data.sigma and data.features == 1:
        work.explain(_kernel_figure(data, float(data.sigma), [float(work.value(each)) for each in densities]))


def _cell(row: int, column: str, instruction: str = "") -> Cell:
    return Cell("Densities", "Point $i$", str(row + 1), column, instruction)


def _kernel_densities(data: Data, sigma: Fraction, work: Work) -> list[Expr]:
    count, width = len(data.x), given(sigma, r"\sigma")
    work.say(
        rf"Estimate the density $p_i$ at each point with a Gaussian kernel whose standard deviation is $\sigma = "
        f"{tex.value(sigma)}${' in every direction' * (data.features > 1)}."
    )
    work.state("Leave the point itself out: $p_i$ is the mean of the Gaussian densities centred on the other points.")

    def peak(variance: Expr) -> Expr:
        area = 2 * PI * variance
        return 1 / (sqrt(area) if data.features == 1 else area if data.features == 2 else sqrt(area) ** data.features)

    height = work.aside(
        "height",
        peak(width**2),
        symbol="c",
        why=r"At a distance $d$ from its centre, each Gaussian has the density $c \exp(-d^2 / (2\sigma^2))$.",
        mistakes={AS_VARIANCE: peak(width), NO_CONSTANT: 1},
    )
    densities = []
    for row in range(count):
        squares = [square for _, square in sorted(remoteness(data.x, row, "euclidean").items())]
        work.aside(f"squares.{row + 1}", squares, cell=_cell(row, "Squared distances to the others"))
        bumps = work.aside(
            f"sum.{row + 1}",
            named(
                rf"\sum_{{j \neq {row + 1}}} \exp(-d_{{{row + 1},j}}^2 / (2\sigma^2))",
                total(worked(exp(-ratio(given(square), given(2 * sigma**2)))) for square in squares),
            ),
            symbol=f"S_{{{row + 1}}}",
            why="Add the exponential over the other points.",
            mistakes={AS_VARIANCE: total(exp(-given(square) / (2 * width)) for square in squares)},
            cell=_cell(row, "$S_i$"),
        )
        densities.append(
            work.step(
                f"density.{row + 1}",
                ratio(height * bumps, count - 1),
                symbol=f"p_{{{row + 1}}}",
                prompt=f"Compute the density $p_{{{row + 1}}}$ at point {row + 1}.",
                why="Multiply by the constant, and divide by the number of other points.",
                mistakes={ITSELF: height * (bumps + 1) / count, BY_ALL: height * bumps / count},
                cell=_cell(row, "Density $p_i$", "Compute the density at each point."),
                hint="Centre a Gaussian on each of the other points, find its density at this point, and average.",
            )
        )
    return densities


def _neighbour_sets(gaps: dict[int, Any], k: int, row: int) -> list[list[int]]:
    """Every valid choice of the k nearest points."""
    furthest = list(gaps.values())[k - 1]
    sure, tied = [at for at in gaps if gaps[at] < furthest], [at for at in gaps if gaps[at] == furthest]
    if not furthest:
        raise AuthorError(f"data: point {row + 1} and its neighbours coincide, so its density is infinite. Raise k.")
    if math.comb(len(tied), k - len(sure)) > MOST_TIE_BREAKS:
        raise AuthorError(f"data: too many points tie as the neighbours of point {row + 1}. Change k, or move some.")
    return [[*sure, *chosen] for chosen in combinations(tied, k - len(sure))]


def _neighbour_densities(data: Data, k: int, distance: str, work: Work) -> tuple[list[Expr], list[Expr]]:
    rows = range(len(data.x))
    distance = "manhattan" if data.features == 1 else distance  # they agree, and this needs no root
    gaps = [remoteness(data.x, row, distance) for row in rows]
    choices = [_neighbour_sets(gaps[row], k, row) for row in rows]
    definition = (
        f"The density $p_i$ of a point is 1 divided by the mean distance to its $k = {k}$ nearest "
        f"neighbour{'s' * (k > 1)}."
    )
    work.state("A point is not its own neighbour.")
    if data.features > 1:
        work.state(f"Use {distance.title()} distance.")
    if work.asks("outlier") or any(work.asks(f"relative.{row + 1}") for row in rows):
        definition += " Its relative density $r_i$ is $p_i$ divided by the mean density of the same neighbours."
        if any(len(each) > 1 for each in choices):
            work.state("Where points tie as the last neighbour, take any of them.")
    work.say(definition)

    densities = []
    for row in rows:
        near = choices[row][0]
        lengths = [given(gaps[row][at]) if distance == "manhattan" else sqrt(given(gaps[row][at])) for at in near]
        mistakes: dict[Mistake, Like] = {NOT_INVERTED: total(lengths) / k}
        if k > 1:
            mistakes |= {SUMMED: 1 / total(lengths), ITSELF: k / total(lengths[:-1])}
        work.aside(f"near.{row + 1}", ", ".join(str(at + 1) for at in near), cell=_cell(row, "Neighbours"))
        work.aside(f"lengths.{row + 1}", lengths, cell=_cell(row, "Distances"))
        spread = work.aside(
            f"spread.{row + 1}",
            mean(lengths),
            symbol=rf"\bar{{d}}_{{{row + 1}}}",
            why=f"The nearest to point {row + 1} {'are' if k > 1 else 'is'} {point_numbers(at + 1 for at in near)}.",
            cell=_cell(row, "Mean distance"),
        )
        densities.append(
            work.step(
                f"density.{row + 1}",
                1 / spread,
                symbol=f"p_{{{row + 1}}}",
                prompt=f"Compute the density $p_{{{row + 1}}}$ of point {row + 1}.",
                why="The density is the inverse of the mean distance.",
                mistakes=mistakes,
                cell=_cell(row, "Density $p_i$", "Compute the density of each point."),
                hint="Find the nearest other points, average the distances to them, and divide 1 by the result.",
            )
        )

    relatives = []
    for row, own in enumerate(densities):
        means = [mean([densities[at] for at in near]) for near in choices[row]]
        means[0] = work.aside(
            f"around.{row + 1}",
            means[0],
            symbol=f"m_{{{row + 1}}}",
            why="Average the densities of the neighbours.",
            cell=_relative_cell(row, "Neighbours' mean density $m_i$"),
        )
        relatives.append(
            work.step(
                f"relative.{row + 1}",
                any_of(*(own / each for each in means)),
                symbol=f"r_{{{row + 1}}}",
                prompt=f"Compute the relative density $r_{{{row + 1}}}$ of point {row + 1}.",
                why="Divide the point's density by the mean density of its neighbours.",
                mistakes={
                    UPSIDE_DOWN: any_of(*(each / own for each in means)),
                    ALL_OTHERS: own / mean([densities[at] for at in gaps[row]]),
                },
                cell=_relative_cell(row, "$r_i$"),
                hint=Hint(formula=""),
            )
        )
    return densities, relatives


def _relative_cell(row: int, column: str) -> Cell:
    return Cell("Relative densities", "Point $i$", str(row + 1), column, "Compute the relative density of each point.")


def _points_plot(data: Data) -> Plot:
    numbers = tuple(str(row + 1) for row in range(len(data.x)))
    if data.features == 2:
        return plots.around(data.x, [Points(tuple(map(plots.plane, data.x)), labels=numbers)])
    places = tuple((float(point[0]), 0.0) for point in data.x)
    low, high = plots.around(places, []).x_range
    room = (high - low) / 16
    marks = (Points(places, labels=numbers),)
    return Plot((low, high), (-room, room), marks, y_label="", y_ticks=((0, ""),), equal_scale=True)


def _kernel_figure(data: Data, sigma: float, densities: list[float]) -> Figure:
    centres = [float(point[0]) for point in data.x]
    low, high = min(centres) - 2 * sigma, max(centres) + 2 * sigma
    places = sorted({*centres, *(low + (high - low) * at / 60 for at in range(61))})
    scale = len(centres) * sigma * math.sqrt(2 * math.pi)
    heights = [sum(math.exp(-(((at - each) / sigma) ** 2) / 2) for each in centres) / scale for at in places]
    numbers = tuple(str(row + 1) for row in range(len(centres)))
    marks = (
        Polyline(tuple(zip(places, heights, strict=True)), legend="estimate from all the points"),
        Points(tuple(zip(centres, densities, strict=True)), legend="with the point left out", labels=numbers),
    )
    plot = Plot((low, high), (0, 1.2 * max(heights)), marks, y_label="Density", equal_scale=False)
    caption = "A point's own Gaussian raises the curve there. Leaving it out shows how isolated the point is."
    return Figure((plot,), "The kernel density estimate, and each point's leave-one-out density below it.", caption)


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    if data.k or data.sigma:
        return {}
    k, sigma = _settings(dice, options, data.features)
    return {"k": min(k, len(data.x) - 1)} if k else {"sigma": sigma}


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    return _faults(data.x, data.k, float(data.sigma or 0), options, conventions.distance)


FAMILY = Family(
    "Finding outliers by density",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    topic=Topic("Data mining", "Density and outliers", "Score each point by its density, and find the outlier.", 1730),
    reuse=Reuse("Look for an outlier in {data}.", complete, screen),
    symbols={"features": "x"},
)
