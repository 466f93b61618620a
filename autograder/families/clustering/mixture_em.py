"""Fit a mixture of Gaussians in one dimension by expectation-maximisation."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Dataset, Dice, E, Expr, Family, Fields, Figure, Hint, Lesson, Like
from autograder.authoring import Mark, Mistake, Plot, Points, Polyline, Redraw, Reuse, Table, Topic, Vector, Work
from autograder.authoring import any_of, exp, given, item, largest, log, maths, named, number_text, numerically, parse
from autograder.authoring import product_of, ratio, sqrt, total, vector, worked

NO_WEIGHTS = Mistake("no-weights", "Multiply each density by its component's weight before you normalise.", True)
AS_DEVIATION = Mistake(
    "variance-as-deviation", "You used a variance as if it were a standard deviation. It is already squared.", True
)
NO_SCALE = Mistake(
    "no-scale", "The factor in front of the exponential does not cancel, because the variances differ.", True
)
NOT_NORMALISED = Mistake("not-normalised", "These are weighted densities. Divide each by their sum.")
HARD = Mistake(
    "hard-assignment",
    "You gave each point wholly to its likeliest component, as k-means would. Weight it by its responsibilities.",
    occasional=True,
)
SIZES = Mistake("sizes-for-weights", "These are the sums of the responsibilities. The weights must add up to 1.")
BY_ALL = Mistake(
    "divided-by-all", "You divided by the number of points. Divide by the sum of the component's responsibilities."
)
OLD_MEANS = Mistake("old-means", "You measured the spread round the old means. Use the means that you just updated.")
DEVIATIONS = Mistake("deviations", "These are standard deviations. The variances are their squares.")

MOST_POINTS, MOST_COMPONENTS = 30, 5
FAINTEST = -20  # an exponent below which a point's densities are rescaled, to keep them writable
STORIES = {
    "Wait": "A help desk records how many minutes some callers waited, but not which queue each was in.",
    "Length": "A biologist measures some fish, in centimetres, but cannot tell their species apart.",
    "Mass": "A packer weighs some parcels, in kilograms, without knowing which supplier sent each.",
    "Delay": "An engineer times some requests, in milliseconds, without knowing which server answered each.",
}
PI = parse("pi", {})


class Data(Dataset):
    weights: Vector
    means: Vector
    variances: Vector
    steps: int = Field(1, ge=1, le=3, strict=True)

    @model_validator(mode="after")
    def _a_mixture_on_a_line(self) -> Self:
        if self.features != 1:
            raise ValueError(f"each point has {self.features} numbers, but this mixture has one feature")
        if len(self.x) > MOST_POINTS or len(self.weights) > MOST_COMPONENTS:
            raise ValueError(f"use at most {MOST_POINTS} points and {MOST_COMPONENTS} components")
        for name in ("means", "variances"):
            self.check_length(name, len(self.weights), "one for each weight")
        for name in ("weights", "variances"):
            if (least := min(getattr(self, name))) <= 0:
                raise ValueError(f"{name} has {number_text(least)}, but each must be above 0")
        if (whole := sum(self.weights, Fraction(0))) != 1:
            raise ValueError(f'weights sums to {number_text(whole)}, not 1. Write a third as "1/3"')
        return self

    @property
    def values(self) -> list[Fraction]:
        return [point[0] for point in self.x]


class Conventions(Fields):
    pass


class Options(Lesson):
    points: int | None = Field(None, ge=3, le=6)
    components: int = Field(2, ge=2, le=3)
    goal: Literal["nearest-loses"] | None = None


class Mixture(NamedTuple):
    """A vector of each parameter, as formulas or as plain values."""

    weights: Any
    means: Any
    variances: Any


def _weighted_densities(x: float, mixture: Mixture) -> list[float]:
    return [
        weight * math.exp(-((x - mean) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
        for weight, mean, variance in zip(*mixture, strict=True)
    ]


def _shares(x: float, mixture: Mixture) -> list[float]:
    densities = _weighted_densities(x, mixture)
    return [each / (sum(densities) or 1) for each in densities]


def _nearest_loses(x: float, mixture: Mixture) -> bool:
    shares, gaps = _shares(x, mixture), [abs(x - mean) for mean in mixture.means]
    return bool(gaps[shares.index(max(shares))] > min(gaps))


def _is_clear(x: float, mixture: Mixture) -> bool:
    """Whether a point's responsibilities are far from 0, from a tie, and from what each mistake would give."""
    shares = _shares(x, mixture)
    *_, second, first = sorted(shares)
    if min(shares) < 0.02 or first - second < 0.06 or sum(_weighted_densities(x, mixture)) < 0.03:
        return False
    weights, _, variances = mixture
    slips = (
        mixture._replace(weights=[1] * len(weights)),
        mixture._replace(variances=[each**2 for each in variances]),
        mixture._replace(weights=[weight * math.sqrt(each) for weight, each in zip(weights, variances, strict=True)]),
    )
    return all(math.dist(shares, _shares(x, slip)) > 0.035 for slip in slips)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw the mixture, and then points that suit it."""
    count, components = options.points or max(options.sized(3, 4, 5), options.components + 1), options.components
    means = [dice.integer(3, 9)]
    for _ in range(components - 1):
        means.append(means[-1] + dice.integer(2, 7 - components))
    tenths = dice.shuffled(dice.choice([(2, 8), (3, 7), (4, 6)] if components == 2 else [(2, 3, 5), (2, 4, 4)]))
    variances = dice.sample(
        (1, 2, 4) if options.difficulty == "easy" and components == 2 else (2, 3, 4, 5, 9), components
    )
    mixture = Mixture([each / 10 for each in tenths], means, variances)
    usable = [x for x in range(max(1, means[0] - 4), means[-1] + 5) if _is_clear(x, mixture)]
    if len(usable) < count:
        raise Redraw
    x = sorted(dice.sample(usable, count))
    rows = [_shares(each, mixture) for each in x]
    if x[-1] - x[0] <= count or len({row.index(max(row)) for row in rows}) < components:
        raise Redraw
    if options.goal and not any(_nearest_loses(each, mixture) for each in x):
        raise Redraw
    for old, column in zip(means, zip(*rows, strict=True), strict=True):
        if abs(sum(share * each for share, each in zip(column, x, strict=True)) / sum(column) - old) < 0.25:
            raise Redraw  # or the old mean would pass for the new
    return Data.model_validate({"x": x, **mixture._asdict(), "headings": [dice.choice([*STORIES])]})


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["responsibility.*", "weights.*", "means.*", "variances.*"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _introduce(data, work)
    mixture = Mixture(given(data.weights, r"\pi"), given(data.means, r"\mu"), given(data.variances, r"\sigma^2"))
    for step in range(1, data.steps + 1):
        if min(work.value(mixture.variances)) < 1e-12:
            raise AuthorError(f"data.steps: a component shrinks onto one point in iteration {step - 1}. Stop there.")
        mixture = _maximise(data, step, _expect(data, step, mixture, work), mixture, work)
    fitted = Mixture(*map(work.value, mixture))
    if min(fitted.variances) > 1e-4 * max(fitted.variances):
        caption = f"The weighted density of each component after iteration {data.steps}."
        work.explain(Figure((_plot(data, fitted),), "The updated components, over the points.", caption))


def _introduce(data: Data, work: Work) -> None:
    start = Mixture(data.weights, data.means, data.variances)
    rows = tuple((str(k), *map(maths, row)) for k, row in enumerate(zip(*start, strict=True), 1))
    iterations = "one iteration" if data.steps == 1 else f"{data.steps} iterations"
    work.say(
        STORIES.get((data.headings or [""])[0], "Fit a mixture of Gaussians to the points below."),
        Table(("$i$", *map(str, range(1, len(data.x) + 1))), (("$x^{(i)}$", *map(maths, data.values)),)),
        f"Run {iterations} of EM for a mixture of Gaussians, starting from these parameters.",
        Table(("Component $k$", r"Weight $\pi_k$", r"Mean $\mu_k$", r"Variance $\sigma_k^2$"), rows),
    )
    work.state(
        r"The density of a Gaussian is $\mathcal{N}(x; \mu, \sigma^2) = "
        r"\exp\bigl(-(x - \mu)^2 / (2\sigma^2)\bigr) / \sqrt{2\pi\sigma^2}$.",
        "The responsibility $r_{ik}$ is the probability that point $i$ came from component $k$.",
    )


def _as_vector(data: Data, entry: str) -> str:
    """Name a vector's entries, where `entry` has # for the component's number."""
    return "$[" + ", ".join(entry.replace("#", str(k)) for k in range(1, len(data.weights) + 1)) + "]$"


def _densities(x: Expr, mixture: Mixture, shift: int, slip: Mistake | None = None) -> Expr:
    """Each component's weight times its density at x."""
    variances = mixture.variances**2 if slip is AS_DEVIATION else mixture.variances
    exponent = -((x - mixture.means) ** 2 / (2 * variances))
    bell = exp(exponent + shift if shift else exponent)
    factors = [mixture.weights] * (slip is not NO_WEIGHTS)
    factors += [worked(1 / sqrt(2 * PI * variances))] * (slip is not NO_SCALE)
    return product_of([*factors, worked(bell)])


def _expect(data: Data, step: int, mixture: Mixture, work: Work) -> list[Expr]:
    key, components = Mixture(*map(work.value, mixture)), range(len(data.weights))
    during = f" in iteration {step}" * (data.steps > 1)
    instruction = f"E-step{during}: compute the responsibilities {_as_vector(data, 'r_{i#}')} for each point."
    slips = [NO_WEIGHTS] * (len(set(key.weights)) > 1) + [AS_DEVIATION] + [NO_SCALE] * (len(set(key.variances)) > 1)
    rows, logs = [], []
    for i, value in enumerate(data.values, 1):
        x, name = given(value, f"x^{{({i})}}"), f"{step}.{i}" if step > 1 else str(i)
        best = max(-((value - mean) ** 2) / (2 * spread) for mean, spread in zip(key.means, key.variances, strict=True))
        shift = int(-best) if best < FAINTEST else 0
        where, shown = (f"Responsibilities{during}", "$i$", str(i)), (("$x^{(i)}$", maths(value)),)
        parts = (Mixture(*(item(each, k) for each in mixture)) for k in components)
        formula = vector(numerically(_densities(x, part, shift)) for part in parts)
        joint = work.aside(
            f"densities.{name}",
            named(rf"\Bigl[\pi_k\, \mathcal{{N}}(x^{{({i})}}; \mu_k, \sigma_k^2)\Bigr]_k", formula),
            symbol=rf"\mathbf{{p}}_{{{i}}}",
            why="Multiply each component's density at the point by its weight."
            + f" All are tiny, so scale them by $e^{{{shift}}}$, which will cancel." * bool(shift),
            cell=Cell(*where, "Weighted densities", instruction, shown),
            places=5,  # dividing by their sum, which is small, magnifies any rounding
        )
        wrong = {slip: _densities(x, mixture, shift, slip) for slip in slips}
        rows.append(
            work.step(
                f"responsibility.{name}",
                named(rf"\mathbf{{p}}_{{{i}}} / \sum_k p_{{{i}k}}", joint / worked(total(joint))),
                symbol=rf"\mathbf{{r}}_{{{i}}}",
                prompt=f"Compute the responsibilities {_as_vector(data, f'r_{{{i},#}}')} for point {i}{during}.",
                why="Divide by their sum, so that the point's responsibilities add up to 1.",
                mistakes={**{slip: each / total(each) for slip, each in wrong.items()}, NOT_NORMALISED: joint},
                hint=Hint(
                    "Use Bayes' rule, with the weights as priors and the densities as likelihoods.",
                    r"r_{ik} \propto \pi_k\, \mathcal{N}(x^{(i)}; \mu_k, \sigma_k^2)",
                ),
                cell=Cell(*where, "Responsibilities", instruction, shown),
            )
        )
        logs.append(log(worked(total(joint)), E) - shift if shift else log(worked(total(joint)), E))
    if step == 1 and work.asks("log_likelihood"):
        work.step(
            "log_likelihood",
            named(r"\sum_i \ln \sum_k \pi_k\, \mathcal{N}(x^{(i)}; \mu_k, \sigma_k^2)", total(logs)),
            symbol=r"\ln L",
            prompt="Compute the log-likelihood of the starting parameters, with natural logarithms.",
            why="The density of the mixture at a point is the sum of the weighted densities. Add up their logarithms.",
            hint=Hint(),
        )
    return rows


def _maximise(data: Data, step: int, rows: Sequence[Expr], old: Mixture, work: Work) -> Mixture:
    x, count, components = list(map(given, data.values)), len(data.x), range(len(data.weights))
    after = f" after iteration {step}" * (data.steps > 1)
    new_weights, new_means, new_variances = (_as_vector(data, each) for each in (r"\pi_#", r"\mu_#", r"\sigma_#^2"))
    hard = [row >= largest(row) for row in rows]
    sizes = work.aside(
        f"sizes.{step}",
        named(r"\Bigl[\sum_i r_{ik}\Bigr]_k", vector(total(item(row, k) for row in rows) for k in components)),
        symbol=r"\mathbf{N}",
        why="Add up each component's responsibilities. The sum $N_k$ is its share of the points.",
        places=4,
    )
    if (least := min(work.value(sizes))) < 1e-250:
        empty = work.value(sizes).index(least) + 1
        raise AuthorError(f"data: component {empty} is so far from every point that it gets none. Move its mean.")

    def summed(terms: Sequence[Like], shares: Sequence[Expr] = rows) -> Expr:
        return total(share * term for share, term in zip(shares, terms, strict=True))

    def averaged(name: str, letter: str, term: str, terms: Sequence[Sequence[Expr]], why: str) -> Expr:
        """A weighted mean for each component. The solution shows the weighted sums first, on lines of their own."""
        each = (total(item(row, k) * one for row, one in zip(rows, terms[k], strict=True)) for k in components)
        formula = named(rf"\Bigl[\sum_i r_{{ik}}\, {term}\Bigr]_k", vector(each))
        sums = work.aside(f"{name}.{step}", formula, symbol=rf"\mathbf{{{letter}}}", why=why, places=4)
        return named(rf"\Bigl[{letter}_k / N_k\Bigr]_k", vector(item(sums, k) / item(sizes, k) for k in components))

    def squares(means: Expr) -> list[Expr]:
        return [(each - means) ** 2 for each in x]

    weights = work.step(
        f"weights.{step}",
        named(rf"\Bigl[N_k / {count}\Bigr]_k", ratio(sizes, count)),
        symbol=r"\boldsymbol{\pi}",
        prompt=f"M-step: compute the new weights {new_weights}{after}.",
        why="Each weight is the component's share of the points, as a fraction of them all.",
        mistakes={HARD: total(hard) / count, SIZES: sizes},
        hint=Hint("Average each component's responsibilities over the points.", r"\pi_k = \frac{1}{n} \sum_i r_{ik}"),
    )
    why = "For each component, weight every point by its responsibility, and add up."
    centres = averaged("sums", "S", "x^{(i)}", [x] * len(components), why)
    means = work.step(
        f"means.{step}",
        any_of(centres, summed(x) / (count * weights)),
        symbol=r"\boldsymbol{\mu}",
        prompt=f"Compute the new means {new_means}{after}.",
        why="Divide by $N_k$, so that each mean is a weighted average of all the points.",
        mistakes={HARD: summed(x, hard) / total(hard), BY_ALL: summed(x) / count},
        hint=Hint("Weight each point by its responsibility.", r"\mu_k = \frac{\sum_i r_{ik}\, x^{(i)}}{\sum_i r_{ik}}"),
    )
    spread = summed(squares(means))
    why = "Weight every squared distance from a component's new mean by its responsibility, and add up."
    spreads = averaged("squares", "T", r"(x^{(i)} - \mu_k)^2", [squares(item(means, k)) for k in components], why)
    variances = work.step(
        f"variances.{step}",
        any_of(spreads, spread / (count * weights), summed([each**2 for each in x]) / sizes - means**2),
        symbol=r"\boldsymbol{\sigma}^2",
        prompt=f"Compute the new variances {new_variances}{after}.",
        why="Divide by $N_k$, so that each variance is a weighted average of the squared distances.",
        mistakes={
            HARD: summed(squares(means), hard) / total(hard),
            BY_ALL: spread / count,
            OLD_MEANS: summed(squares(old.means)) / sizes,
            DEVIATIONS: sqrt(spread / sizes),
        },
        hint=Hint(
            "Weight each squared distance from the new mean by the point's responsibility.",
            r"\sigma_k^2 = \frac{\sum_i r_{ik} (x^{(i)} - \mu_k)^2}{\sum_i r_{ik}}",
        ),
    )
    return Mixture(weights, means, variances)


def _plot(data: Data, mixture: Mixture) -> Plot:
    mixture = Mixture(*(list(map(float, each)) for each in mixture))
    reach = 2 * math.sqrt(max(mixture.variances))
    low, high = float(min(data.values)) - reach, float(max(data.values)) + reach
    places = sorted([*mixture.means, *(low + (high - low) * at / 80 for at in range(81))])
    curves = list(zip(*(_weighted_densities(x, mixture) for x in places), strict=True))
    strokes: tuple[Any, ...] = ("solid", "dashed", "dotted")
    marks: list[Mark] = [
        Polyline(
            tuple((round(x, 6), round(y, 6)) for x, y in zip(places, curve, strict=True)),
            strokes[k % 3],
            f"component {k + 1}",
        )
        for k, curve in enumerate(curves)
    ]
    marks.append(Points(tuple((float(x), 0.0) for x in data.values), legend="points"))
    top = round(1.15 * max(map(max, curves)), 6) or 1.0
    return Plot((round(low, 6), round(high, 6)), (0.0, top), tuple(marks), "$x$", "Density", equal_scale=False)


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    """Start from equal weights, means at some of the points, and a variance of the data's own scale."""
    places = sorted({point[0] for point in data.x})
    means = sorted(dice.sample(places, min(options.components, len(places))))
    variance = Fraction(f"{float(places[-1] - places[0]) ** 2 / 6 or 1:.1g}")
    return {"weights": [Fraction(1, len(means))] * len(means), "means": means, "variances": [variance] * len(means)}


FAMILY = Family(
    "EM for a mixture of Gaussians",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=Topic("Clustering", "Gaussian mixtures", "Compute responsibilities, and update the parameters.", order=1540),
    reuse=Reuse("Fit a mixture of Gaussians to {data}.", complete),
    symbols={"features": "x", "responsibility": "r"},
)
