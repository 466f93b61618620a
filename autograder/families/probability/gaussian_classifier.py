"""Fit a Gaussian to each class, classify a query by Bayes' rule, and find where the prediction changes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from operator import mul
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dataset, Dice, E, Expr, Family, Fields, Figure, Hint, Lesson, Like, Line
from autograder.authoring import Mark, Mistake, Plot, Points, Polyline, Redraw, Reuse, Table, Text, Topic, Undefined
from autograder.authoring import Vector, Work, algorithms, any_of, argmax, constant, decimal_text, dot, drawings
from autograder.authoring import equation, exp, feature_names, given, linalg, listing, literal, log, maths, named, parse
from autograder.authoring import plots, points_table, product_of, ratio, result_of, spelling, sqrt, tex, total, variable
from autograder.authoring import vector, when, worked
from autograder.families.probability.shared import NO_PRIOR, SMALLEST_DRAWN, SUBJECT, by_class, check_classes
from autograder.families.probability.shared import most_probable, posterior_steps, predict_step, prior_steps

OTHER_DIVISOR = Mistake("other-divisor", "You divided the squared deviations by the wrong count. See the conventions.")
DEVIATION = Mistake("deviation", "That is the standard deviation. The variance is its square.")
AS_DEVIATION = Mistake("as-deviation", "You used the variance as if it were the standard deviation, its square root.")
NO_HALF = Mistake("no-half", "The exponent of a Gaussian density has a factor of one half.")
NO_NORMALISER = Mistake("no-normaliser", "You left out the factor before the exponential, which depends on the spread.")
PRIORS_SWAPPED = Mistake("priors-swapped", "The priors are swapped. The commoner class should gain ground.", True)
SPREADS_SWAPPED = Mistake("spreads-swapped", "The class with the larger variance has the wider, flatter curve.", True)
MEANS_SWAPPED = Mistake("means-swapped", "Each class's curve peaks at that class's own mean.", True)
NOT_INVERTED = Mistake("not-inverted", "Multiply by the inverse of the covariance matrix, not by the matrix itself.")

MOST_CORRELATED = 4  # features, since the determinant is written out
MOST_WRITTEN = 16  # points whose terms a solution writes out one by one
LEAST_JOINT = 1e-80
PI = parse("pi", {})
Matrix = list[list[Fraction]]


class Conventions(Fields):
    variance: Literal["mle", "sample"] = "mle"
    covariance: Literal["diagonal", "shared", "full"] = "diagonal"


class Data(Dataset):
    story: str | None = None  # Markdown
    y: list[Text]
    query: Vector

    @cached_property
    def labels(self) -> list[str]:
        return spelling.one_spelling(self.y)

    @cached_property
    def groups(self) -> dict[str, Matrix]:
        """The points of each class."""
        rows = list(zip(self.x, self.labels, strict=True))
        return {name: [point for point, label in rows if label == name] for name in dict.fromkeys(self.labels)}

    @model_validator(mode="after")
    def _has_classes_and_a_query(self) -> Self:
        self.check_length("query", self.features, "one for each feature")
        check_classes(self.labels)
        return self


@dataclass(frozen=True)
class Bell:
    """One class's prior times its density along one feature, in floats."""

    prior: float
    mean: float
    variance: float

    def height(self, at: float) -> float:
        exponent = -((at - self.mean) ** 2) / (2 * self.variance)
        return self.prior * math.exp(exponent) / math.sqrt(2 * math.pi * self.variance)


def _centre(points: Matrix) -> list[Fraction]:
    return [sum(column, Fraction(0)) / len(points) for column in zip(*points, strict=True)]


def _pooled(data: Data, name: str, conventions: Conventions) -> list[str]:
    """The classes whose points go into this one's covariance."""
    return list(data.groups) if conventions.covariance == "shared" else [name]


def _covariance(data: Data, name: str, conventions: Conventions) -> Matrix:
    """A class's covariance matrix in plain numbers. Refuses one that has no inverse."""
    groups, places = [data.groups[each] for each in _pooled(data, name, conventions)], range(data.features)
    centred = [(points, _centre(points)) for points in groups]
    gaps = [[a - b for a, b in zip(point, centre, strict=True)] for points, centre in centred for point in points]
    divisor = max(1, len(gaps) - len(groups) * (conventions.variance == "sample"))

    def entry(i: int, j: int) -> Fraction:
        is_kept = i == j or conventions.covariance != "diagonal"
        return sum((gap[i] * gap[j] for gap in gaps if is_kept), Fraction(0)) / divisor

    matrix = [[entry(i, j) for j in places] for i in places]
    where = "any class" if len(groups) > 1 else f"class {name!r}"
    for at in places:
        if not matrix[at][at]:
            raise AuthorError(f"data: feature {at + 1} is constant within {where}, so its variance is 0. Add a point.")
    if linalg.solve(matrix, [[Fraction(1)] for _ in places]) is None:
        raise AuthorError(
            f"data: the features are linearly dependent within {'every class' if len(groups) > 1 else where}, so the "
            'covariance matrix has no inverse. Add points, or set covariance = "diagonal".'
        )
    return matrix


def _bells(data: Data, conventions: Conventions) -> list[Bell]:
    return [
        Bell(
            len(points) / len(data.x),
            float(_centre(points)[0]),
            float(_covariance(data, name, conventions)[0][0]),
        )
        for name, points in data.groups.items()
    ]


def _is_linear(data: Data, conventions: Conventions) -> bool:
    """Whether there are two classes with one covariance and different means, so that the boundary is flat."""
    if len(data.groups) != 2:
        return False
    (one, points), (other, others) = data.groups.items()
    is_alike = _covariance(data, one, conventions) == _covariance(data, other, conventions)
    return is_alike and _centre(points) != _centre(others)


class Options(Lesson):
    features: int = Field(1, ge=1, le=2)
    goal: Literal["prior-decides", "spread-decides"] | None = None


# A story, its two classes, its feature, and a typical value of that.
STORIES = (
    ("A packing line tells two kinds of fruit apart.", "lime plum", "length in mm", 45),
    ("A bird ringer tells two small birds apart.", "chiffchaff wren", "wing length in mm", 52),
    ("A botanist tells two trees apart by their leaves.", "birch elm", "length in mm", 60),
    ("A fishery sorts its catch into two species.", "herring mackerel", "length in cm", 26),
)


def _deviations(dice: Dice, count: int, reach: int) -> list[int]:
    """Whole numbers that sum to 0, so that a class's mean is whole."""
    while True:
        found = [dice.integer(-reach, reach) for _ in range(count - 1)]
        if abs(sum(found)) <= reach and any(found):
            return [*found, -sum(found)]


def _spreads(dice: Dice, sizes: Sequence[int], options: Options, conventions: Conventions) -> list[list[list[int]]]:
    """For each class and feature, the deviations. They are drawn until the variances are in halves or quarters."""
    pools = [sizes] if conventions.covariance == "shared" else [[size] for size in sizes]
    narrow = 1 if options.goal == "spread-decides" else 2
    reaches = dice.shuffled([narrow, 4]) if len(pools) > options.features else [4 // options.features] * 2
    parts, spreads = options.sized(options.features, 2, 4), []
    for pool, reach in zip(pools, reaches, strict=False):
        divisor = sum(pool) - len(pool) * (conventions.variance == "sample")
        for _ in range(200):
            drawn = [[_deviations(dice, size, reach) for _ in range(options.features)] for size in pool]
            pairs = product(range(options.features), repeat=2)
            sums = [sum(a * b for each in drawn for a, b in zip(each[i], each[j], strict=True)) for i, j in pairs]
            if all(each and each != divisor and (reach == 1 or parts * each % divisor == 0) for each in sums):
                break
        else:
            raise Redraw
        spreads += drawn
    return spreads


def _apart(dice: Dice, spreads: list[list[list[int]]], conventions: Conventions) -> Sequence[int]:
    """How far apart two means are in the plane. A shared covariance then gives weights that are simple fractions."""
    steps = list(product((-3, -2, -1, 1, 2, 3), repeat=2))
    if conventions.covariance != "shared":
        return dice.choice(steps)
    across, up = ([gap for spread in spreads for gap in spread[feature]] for feature in range(2))
    divisor = len(across) - 2 * (conventions.variance == "sample")
    a, b, c = (sum(map(mul, *pair)) for pair in ((across, across), (across, up), (up, up)))
    for i, j in dice.shuffled(steps) if a * c > b * b else ():
        w = [Fraction(divisor * top, a * c - b * b) for top in (c * i - b * j, a * j - b * i)]
        if all(each and each.denominator <= 5 for each in w) and 2 < w[0] * i + w[1] * j < 12:
            return i, j
    raise Redraw


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw whole means and round variances, and then a query that both classes could have produced."""
    if options.goal == "spread-decides" and (conventions.covariance == "shared" or options.features > 1):
        raise AuthorError('draw: goal = "spread-decides" needs one feature, and classes with their own variances.')
    if not options.calculator:
        raise AuthorError("draw: a Gaussian density needs a calculator. Remove calculator = false.")
    story, classes, feature, typical = dice.choice(STORIES)
    if options.features == 1:
        sizes = dice.shuffled(dice.choice(options.sized([(3, 4), (3, 5)], [(3, 6), (4, 6), (3, 7)], [(4, 8), (5, 7)])))
        first = [typical + dice.integer(-8, 8)]
    else:  # near the origin, so that the boundary has small coefficients
        sizes, first = dice.shuffled(dice.choice([(3, 4), (3, 5), (3, 6), (4, 5), (4, 6)])), dice.sample(range(1, 7), 2)
    spreads = _spreads(dice, sizes, options, conventions)
    apart = [dice.choice([-1, 1]) * dice.integer(3, 6)] if options.features == 1 else _apart(dice, spreads, conventions)
    second = [each + step for each, step in zip(first, apart, strict=True)]
    rows = [
        ([centre + gap for centre, gap in zip(mean, gaps, strict=True)], name)
        for name, mean, spread in zip(dice.shuffled(classes.split()), (first, second), spreads, strict=True)
        for gaps in sorted(zip(*spread, strict=True))
    ]
    queries = list(product(*(range(min(pair) - 1, max(pair) + 2) for pair in zip(first, second, strict=True))))
    table: dict[str, Any] = {"x": [point for point, _ in rows], "y": [name for _, name in rows], "query": first}
    if options.features == 1:
        table["story"] = f"{story} The feature $x$ is the {feature}."
    else:
        table["story"] = f"{story} Each example has two scaled measurements."
        if len({tuple(point) for point, _ in rows}) < len(rows):
            raise Redraw
    data = Data.model_validate(table)
    for query in dice.sample(queries, min(len(queries), 12)):
        data = data.model_copy(update={"query": list(map(Fraction, query))})
        if not any(screen(data, options, conventions)):
            return data
    raise Redraw


def _rough_joints(data: Data, conventions: Conventions) -> dict[str, float]:
    """Each class's joint in floats, by conditioning on one feature after another."""
    joints = {}
    for name, points in data.groups.items():
        matrix = [list(map(float, row)) for row in _covariance(data, name, conventions)]
        gaps = [float(a - b) for a, b in zip(data.query, _centre(points), strict=True)]
        joints[name] = len(points) / len(data.x)
        while gaps:
            (variance, *links), *rest = matrix
            joints[name] *= Bell(1, 0, variance).height(gaps[0])
            gaps = [gap - link * gaps[0] / variance for gap, link in zip(gaps[1:], links, strict=True)]
            matrix = [[a - row[0] * link / variance for a, link in zip(row[1:], links, strict=True)] for row in rest]
    return joints


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    try:
        joints = _rough_joints(data, conventions)
    except AuthorError:
        raise Redraw("classes whose points vary in every direction") from None
    centres = {name: _centre(points) for name, points in data.groups.items()}
    best = max(joints, key=lambda name: joints[name])
    likeliest = max(joints, key=lambda name: joints[name] / len(data.groups[name]))
    distances = {name: math.dist(data.query, centre) for name, centre in centres.items()}
    if data.query in centres.values():
        yield "a query that is not a class's mean"
    if min(joints.values()) < SMALLEST_DRAWN and (data.features == 1 or conventions.covariance != "shared"):
        yield "a query that either class could have produced"
    if not 0.55 * sum(joints.values()) < joints[best] < 0.95 * sum(joints.values()):
        yield "a query that is neither a toss-up nor a certainty"
    if options.goal == "prior-decides" and likeliest == best:
        yield "a class that wins only because of its prior"
    if options.goal == "spread-decides" and (likeliest != best or distances[best] == min(distances.values())):
        yield "a class that wins although its mean is farther away"
    if data.features == 1 and conventions.covariance != "shared":
        variances = sorted(bell.variance for bell in _bells(data, conventions))
        if variances[-1] < 2 * variances[0]:
            yield "variances that differ clearly"


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    return {"query": data.new_point(dice)}


def ask(data: Data, conventions: Conventions) -> list[str]:
    first, is_linear = data.labels[0], _is_linear(data, conventions)
    fitted = ["prior.*", "mean.*", "variance" if conventions.covariance == "shared" else "variance.*"]
    if is_linear and data.features > 1:
        return [*fitted, "w", "b", "boundary", "predict"]
    return [*fitted, "joint.*", f"posterior.{first}", "predict", "threshold" if is_linear else "figure"]


@dataclass(frozen=True)
class Fitted:
    """One class's steps. With one feature, the mean and the variance are numbers."""

    name: str
    prior: Expr
    mean: Expr
    variance: Expr

    @property
    def below(self) -> str:
        return f"_{{{tex.text(self.name)}}}"


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    is_matrix = data.features > 1 and conventions.covariance != "diagonal"
    if is_matrix and data.features > MOST_CORRELATED:
        raise AuthorError(f'data: with more than {MOST_CORRELATED} features, set covariance = "diagonal".')
    for name in data.groups:
        _covariance(data, name, conventions)
    _introduce(data, conventions, work)
    classes = _fit_steps(data, conventions, is_matrix, work)
    is_linear = _is_linear(data, conventions)
    joints = {each.name: _joint_step(data, each, is_matrix, work) for each in classes}
    if (largest := max(map(work.value, joints.values()))) < LEAST_JOINT:
        raise AuthorError("data.query: it is so far from every class that each density is all but 0. Move it nearer.")
    by_posterior = most_probable(posterior_steps(joints, _query_tex(data), work, "densities"))
    ways = [argmax(joints), by_posterior] if largest > 1e-6 else [by_posterior]
    why = "The posteriors share a denominator, so the largest joint density wins."
    if is_linear and data.features > 1:
        by_side = _linear_steps(data, classes, is_matrix, work)
        if any(name.startswith(("joint", "posterior")) for name in work.asked()):
            ways += [by_side] * work.asks("w")
        else:
            ways, why = [by_side], "Positive log odds predict {}, and negative ones {}.".format(*map(literal, joints))
    predict_step(ways, joints, why, work)
    if len(classes) == 2 and data.features == 1:
        _threshold_steps(data, classes, is_linear, work)
        _figure_step(data, conventions, work)
        work.explain(_solved_curves(data, conventions))


def _query_tex(data: Data) -> str:
    return "q" if data.features == 1 else r"\mathbf{q}"


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    table = points_table(data.x, {"class": list(map(literal, data.labels))})
    if data.features == 1 and max(map(len, data.groups.values())) <= 15 and not data.headings:
        rows = ((literal(name), ", ".join(maths(x) for (x,) in points)) for name, points in data.groups.items())
        table = Table(("Class", "Training values of $x$"), tuple(rows), "ll")
    work.say(
        data.story or "Each training point below is labelled with its class.",
        "Model each class with a Gaussian, and classify by Bayes' rule. "
        f"The query is ${_query_tex(data)} = {tex.point(data.query)}$.",
        table,
    )
    spread, is_sample = "variance" if data.features == 1 else "covariance matrix", conventions.variance == "sample"
    summed = "the squared deviations" if data.features == 1 else "the outer products of the deviations"
    work.state("A class's prior is its share of the training points.")
    if conventions.covariance == "shared":
        work.state(
            f"The classes share one {spread}: add up {summed} of all points from their own class's mean, and divide "
            f"by the number of points{' minus the number of classes' * is_sample}."
        )
        return
    if data.features > 1 and conventions.covariance == "diagonal":
        work.state("The features are independent within a class, so a class has one variance for each feature.")
        summed = "the squared deviations"
    else:
        work.state(f"Each class has its own {spread}.")
    work.state(f"Divide the sum of {summed} by the number of points in the class{', minus 1' * is_sample}.")


def _entries(data: Data, formula: Expr) -> list[Expr]:
    return [formula] if data.features == 1 else [formula[at] for at in range(data.features)]


def _packed(entries: Sequence[Like]) -> Expr:
    return constant(entries[0]) if len(entries) == 1 else vector(entries)


def _fit_steps(data: Data, conventions: Conventions, is_matrix: bool, work: Work) -> list[Fitted]:
    is_shared, is_plain = conventions.covariance == "shared", data.features == 1
    mu, x = (r"\mu", "x^{(i)}") if is_plain else (r"\boldsymbol{\mu}", r"\mathbf{x}^{(i)}")
    sigma = r"\Sigma" if is_matrix else r"\sigma^2" if is_plain else r"\boldsymbol{\sigma}^2"
    has_column = is_plain and not is_shared
    tabled = ["prior", *["mean"] * is_plain, *["variance"] * has_column]
    asked = [each for each in tabled if any(work.asks(f"{each}.{name}") for name in data.groups)]
    instruction = f"Estimate each class's {listing(asked or tabled)}."
    priors = prior_steps(data.labels, "points", by_class("Parameters", "Prior", instruction), work)
    means = {}
    for name, points in data.groups.items():
        columns = zip(*points, strict=True)
        sums = [total(map(given, each)) if len(each) <= MOST_WRITTEN else given(sum(each)) for each in columns]
        means[name] = work.step(
            f"mean.{name}",
            named(rf"\frac{{1}}{{N}} \sum_i {x}", _packed([ratio(each, len(points)) for each in sums])),
            symbol=f"{mu}_{{{tex.text(name)}}}",
            prompt=f"Estimate the mean{' vector' * (not is_plain)} of class {literal(name)}.",
            why=f"Average the $N = {len(points)}$ points of class {literal(name)}.",
            hint="Average the points of this class only, one feature at a time.",
            cell=by_class("Parameters", "Mean", instruction)(name) if is_plain else None,
        )
    what = "covariance matrix" if is_matrix else "variance" if is_plain else "vector of variances"
    variances: dict[str, Expr] = {}
    is_asked_once = is_shared and work.asks("variance", exactly=True)
    for name in data.groups:
        if is_shared and variances:
            shared = variances[name] = next(iter(variances.values()))
            prompt = f"Give the {what} that the model uses for class {literal(name)}."
            if not is_asked_once:
                hint = "See the conventions for what the classes share."
                work.step(f"variance.{name}", shared, prompt=prompt, why="Every class has the same one.", hint=hint)
            continue
        pool = _pooled(data, name, conventions)
        count, scatter, deviations = _scatter(data, {each: means[each] for each in pool}, is_matrix, work)
        divisor, other = (count, count - len(pool))[:: 1 if conventions.variance == "mle" else -1]
        estimate = _divided(scatter, divisor)
        rooted = {} if is_matrix else {DEVIATION: sqrt(estimate)}
        variances[name] = work.step(
            "variance" if is_asked_once else f"variance.{name}",
            estimate,
            symbol=sigma if is_shared else f"{sigma}_{{{tex.text(name)}}}",
            prompt=f"Estimate the shared {what}." if is_shared else f"Estimate the {what} of class {literal(name)}.",
            why=f"Take the deviations from {'each class' if is_shared else 'the class'}'s mean{deviations}. "
            f"Add up their {'outer products' if is_matrix else 'squares'}, and divide by {divisor}.",
            mistakes={OTHER_DIVISOR: _divided(scatter, other), **rooted},
            hint="Subtract the mean of its own class from each point. Then follow the conventions.",
            cell=by_class("Parameters", "Variance", instruction)(name) if has_column else None,
        )
    return [Fitted(name, priors[name], means[name], variances[name]) for name in data.groups]


def _scatter(data: Data, means: dict[str, Expr], is_matrix: bool, work: Work) -> tuple[int, Expr | list[Expr], str]:
    """The number of points, their deviations' summed outer products or squares, and those deviations in words."""
    count, places = sum(len(data.groups[name]) for name in means), range(data.features)

    def gap(point: Sequence[Fraction], name: str) -> list[Expr]:
        return [given(value) - centre for value, centre in zip(point, _entries(data, means[name]), strict=True)]

    gaps = [gap(point, name) for name in means for point in data.groups[name]] if count <= MOST_WRITTEN else []

    def entry(i: int, j: int) -> Expr:
        if gaps:
            return total(result_of(each[i] ** 2 if i == j else each[i] * each[j]) for each in gaps)
        # The scatter about any point is that about the true mean, plus the count times the offset's square.
        terms = []
        for name in means:
            points = data.groups[name]
            centre = _centre(points)
            own, offset = sum((each[i] - centre[i]) * (each[j] - centre[j]) for each in points), gap(centre, name)
            terms.append(given(own) + len(points) * offset[i] * offset[j])
        return result_of(total(terms))

    said = ": " + listing([f"${tex.point(work.value(vector(each)))}$" for each in gaps]) if gaps else ""
    if is_matrix:
        return count, result_of(vector(vector(entry(i, j) for j in places) for i in places)), said
    return count, [entry(at, at) for at in places], said


def _divided(sums: Expr | list[Expr], divisor: int) -> Expr:
    return _packed([ratio(each, divisor) for each in sums]) if isinstance(sums, list) else ratio(1, divisor) * sums


def _determinant(rows: list[list[Expr]]) -> Expr:
    if len(rows) == 1:
        return rows[0][0]
    minors = ([[*row[:at], *row[at + 1 :]] for row in rows[1:]] for at in range(len(rows)))
    terms = [entry * _determinant(minor) for entry, minor in zip(rows[0], minors, strict=True)]
    return total(terms[::2]) - total(terms[1::2])


def _joint_step(data: Data, fitted: Fitted, is_matrix: bool, work: Work) -> Expr:
    query, name = _query_tex(data), fitted.name
    mistakes: dict[Mistake, Like] = {}
    if is_matrix:
        gap = given(data.query, query) - fitted.mean
        size = result_of(_determinant([_entries(data, row) for row in _entries(data, fitted.variance)]))
        far = result_of(dot(gap, algorithms.inverse_times(fitted.variance, gap)))
        root = sqrt((2 * PI) ** data.features * named(r"|\Sigma|", size))
        power = named(r"(\mathbf{q} - \boldsymbol{\mu})^\top \Sigma^{-1} (\mathbf{q} - \boldsymbol{\mu})", far) / 2
    else:
        columns = zip(data.query, _entries(data, fitted.mean), _entries(data, fitted.variance), strict=True)
        terms = [
            ((given(value, "q" if data.features == 1 else f"q_{{{at}}}") - centre) ** 2, spread)
            for at, (value, centre, spread) in enumerate(columns, 1)
        ]
        root = product_of(sqrt(2 * PI * spread) for _, spread in terms)
        power = total(square / (2 * spread) for square, spread in terms)
        misread = (exp(-square / (2 * spread**2)) / (sqrt(2 * PI) * spread) for square, spread in terms)
        mistakes[AS_DEVIATION] = product_of([fitted.prior, *misread])
    mistakes |= {NO_PRIOR: exp(-power) / root, NO_HALF: fitted.prior * exp(-2 * power) / root}
    instruction = "Compute each class's prior times its density at the query."
    return work.step(
        f"joint.{name}",
        fitted.prior * worked(1 / root) * worked(exp(-power)),
        symbol=f"p({tex.text(name)}, {query})",
        prompt=f"Compute the prior of class {literal(name)} times its density at the query.",
        why="Put the query into the class's Gaussian density, and multiply by the prior.",
        mistakes=mistakes | {NO_NORMALISER: fitted.prior * exp(-power)},
        hint=Hint(),
        cell=by_class("Joints", rf"$P(c)\,p({query} \mid c)$", instruction)(name),
    )


def _linear_steps(data: Data, classes: list[Fitted], is_matrix: bool, work: Work) -> Expr:
    """Define the weights, the bias and the boundary. Returns the class on the query's side of it."""
    one, other = classes
    gap, odds, names = one.mean - other.mean, log(one.prior / other.prior, E), feature_names(data.features)
    means = rf"(\boldsymbol{{\mu}}{one.below} - \boldsymbol{{\mu}}{other.below})"
    solved = algorithms.inverse_times(one.variance, worked(gap)) if is_matrix else gap / one.variance
    w = work.step(
        "w",
        named(rf"\Sigma^{{-1}} {means}", solved),
        symbol=r"\mathbf{w}",
        prompt=rf"The log odds, $\ln P({tex.text(one.name)} \mid \mathbf{{x}}) - \ln P({tex.text(other.name)} \mid "
        r"\mathbf{x})$, have the form $\mathbf{w} \cdot \mathbf{x} + b$. Find $\mathbf{w}$.",
        why="The classes have the same covariance, so the quadratic terms of their log densities cancel.",
        mistakes={NOT_INVERTED: dot(one.variance, gap) if is_matrix else gap * one.variance},
        hint=Hint(),
    )
    middle = -(ratio(1, 2) * dot(w, worked(one.mean + other.mean)))
    b = work.step(
        "b",
        worked(middle) + worked(odds),
        symbol="b",
        prompt=r"Find the constant $b$ in the log odds $\mathbf{w} \cdot \mathbf{x} + b$"
        f" of {literal(one.name)} against {literal(other.name)}.",
        why="Halfway between the means the densities are equal, so the log odds there are those of the priors.",
        mistakes={NO_PRIOR: middle, PRIORS_SWAPPED: middle - odds},
        hint=Hint(),
    )
    line = total([*(w[at] * variable(name) for at, name in enumerate(names)), b])
    terms = [weight * variable(name) for weight, name in zip(work.value(w), names, strict=True) if weight]
    terms.append(constant(Fraction(decimal_text(work.value(b), 3))))  # one number, in place of its logarithms
    boundary = work.step(
        "boundary",
        equation(named(r"\mathbf{w} \cdot \mathbf{x} + b", line), 0),
        symbol=r"\text{boundary}",
        prompt="Find the equation of the decision boundary.",
        why=r"The classes are equally probable where the log odds are 0: $\mathbf{w} \cdot \mathbf{x} + b = 0$.",
        variables=names,
        tex=tex.formula(equation(total(terms), 0)),
        hint=Hint(),
    )
    if data.features == 2:
        marks = [*plots.class_marks(data.x, list(map(literal, data.labels))), _query_mark(data.query)]
        plot = plots.around([*data.x, data.query], marks)
        if drawings.asked(work, "draw.boundary"):
            drawings.lines(
                work,
                "draw.boundary",
                boundary,
                plot,
                prompt="Draw the decision boundary.",
                why="Find two points that satisfy the equation, and join them.",
                legend="boundary",
                hint="Choose two values of one feature, solve for the other, and join the two points.",
            )
        elif work.asks("boundary"):
            drawn = Line(float(work.value(w[0])), float(work.value(w[1])), float(work.value(b)), legend="boundary")
            alt = "The two classes, the query, and the straight boundary between the classes."
            work.explain(Figure((replace(plot, marks=(*marks, drawn)),), alt))
    odds_there = dot(w, given(data.query, r"\mathbf{q}")) + b
    score = work.aside("score", odds_there, symbol=r"\text{log odds}", why="Put the query into the log odds.")
    return when(score > 0, one.name, when(score < 0, other.name, any_of(one.name, other.name)))


def _query_mark(at: Sequence[Fraction]) -> Mark:
    return Points((plots.plane(at),), legend="query", style="query")


def _crossing(one: Fitted, other: Fitted, odds: Like) -> Expr:
    """Where the two joints are equal, given the log of the second prior over the first.

    With unequal variances, this is the root of a quadratic that is nearer to the midpoint of the means.
    """
    (m, u), (n, v) = (one.mean, one.variance), (other.mean, other.variance)
    square, linear = result_of(1 / v - 1 / u), result_of(2 * (m / u - n / v))
    rest = result_of(n**2 / v - m**2 / u + log(v / u, E) - 2 * constant(odds))
    root = sqrt(worked(linear**2 - 4 * square * rest))
    quadratic = when(m > n, (-linear + root) / (2 * square), (-linear - root) / (2 * square))
    formula = r"\frac{-k_1 \pm \sqrt{k_1^2 - 4 k_2 k_0}}{2 k_2}"
    return when(u == v, worked((m + n) / 2) + worked(u / (m - n) * odds), named(formula, quadratic))


def _threshold_steps(data: Data, classes: list[Fitted], is_linear: bool, work: Work) -> None:
    one, other = classes
    odds = log(other.prior / one.prior, E)
    try:
        work.value(crossing := _crossing(one, other, odds))
    except Undefined:
        return  # one class wins everywhere
    if work.value(one.mean) == work.value(other.mean):
        return  # neither crossing lies between the classes
    threshold = work.step(
        "threshold",
        crossing,
        symbol="t",
        prompt="Find the threshold $t$: the value of $x$ at which the two classes are equally probable."
        + " There are two such values, so give the one nearer to the midpoint of the means." * (not is_linear),
        why="Set the logarithms of the two joint densities equal. "
        + (
            "The squares of $x$ cancel, which leaves the midpoint of the means, shifted towards the rarer class."
            if is_linear
            else "Doubling their difference gives a quadratic, $k_2 x^2 + k_1 x + k_0 = 0$."
        ),
        mistakes={NO_PRIOR: _crossing(one, other, 0), PRIORS_SWAPPED: _crossing(one, other, -odds)},
        hint="Set prior times density equal for the two classes, take logarithms, and solve for $x$.",
    )
    if not is_linear:
        return
    line = equation(variable("x1"), threshold)
    work.step(
        "boundary",
        line,
        symbol=r"\text{boundary}",
        prompt="Write the decision boundary as an equation in the feature $x_1$.",
        why="With one feature, the boundary is the threshold.",
        variables=["x1"],
        tex=f"x_1 = {tex.value(work.value(threshold))}",
        hint="The boundary is where the two classes are equally probable.",
    )
    if drawings.asked(work, "draw.boundary"):
        x = [(point[0], Fraction(1 + (label == one.name))) for point, label in zip(data.x, data.labels, strict=True)]
        marks = tuple(Points(tuple(plots.plane(at) for at in x if at[1] == 2 - series), series) for series in range(2))
        ticks = ((1.0, literal(other.name)), (2.0, literal(one.name)))
        plot = plots.around([*x, (work.value(one.mean), 0), (work.value(other.mean), 3)], marks)
        plot = replace(plot, y_range=(0, 3), x_label="$x$", y_label="", y_ticks=ticks, equal_scale=False)
        drawings.lines(
            work,
            "draw.boundary",
            line,
            plot,
            prompt="Draw the threshold as a vertical line.",
            why="The line crosses the axis at the threshold.",
            legend="threshold",
            hint="Find the threshold on the horizontal axis.",
        )


def _curves(data: Data, bells: Sequence[Bell], frame: Sequence[Bell]) -> Plot:
    """Each class's curve, on axes that would hold all the curves in `frame`."""
    reach = 2.5 * math.sqrt(max(each.variance for each in frame))
    low, high = min(each.mean for each in frame) - reach, max(each.mean for each in frame) + reach
    marks = []
    for name, bell, stroke in zip(data.groups, bells, ("solid", "dashed"), strict=True):
        near = (bell.mean + step / 5 * math.sqrt(bell.variance) for step in range(-18, 19))
        across = [low, *(at for at in near if low < at < high), high]
        through = tuple((float(f"{at:.8g}"), float(f"{bell.height(at):.4g}")) for at in across)
        marks.append(Polyline(through, stroke, literal(name)))  # type: ignore[arg-type]
    top = 1.1 * max(each.height(each.mean) for each in frame)
    return Plot((low, high), (0, top), tuple(marks), x_label="$x$", y_label="", equal_scale=False)


def _solved_curves(data: Data, conventions: Conventions) -> Figure:
    bells = _bells(data, conventions)
    plot = _curves(data, bells, bells)
    query = Line(1, 0, -float(data.query[0]), "dotted", "query")
    caption = "Each class's prior times its density. The higher curve gives the prediction."
    return Figure((replace(plot, marks=(*plot.marks, query)),), "Two bell curves, and a line at the query.", caption)


def _compared(one: float, other: float, less: str, same: str, more: str) -> str:
    return less if one < other else more if one > other else same


def _figure_step(data: Data, conventions: Conventions, work: Work) -> None:
    """Offer the right curves, two mistakes, and both mistakes at once, so that no figure is the odd one out."""

    def swapped(bells: list[Bell], field: str) -> list[Bell]:
        return [replace(each, **{field: getattr(rival, field)}) for each, rival in zip(bells, bells[::-1], strict=True)]

    right = _bells(data, conventions)
    ratios = {field: getattr(right[0], field) / getattr(right[1], field) for field in ("variance", "prior")}
    changes = [
        (mistake, field)
        for mistake, field in ((SPREADS_SWAPPED, "variance"), (PRIORS_SWAPPED, "prior"))
        if not 0.8 < ratios[field] < 1.25
    ]
    if abs(right[0].mean - right[1].mean) > math.sqrt(right[0].variance) / 4:
        changes.append((MEANS_SWAPPED, "mean"))
    wrong: list[tuple[Mistake, list[Bell]]] = []
    for mistake, field in changes[:2]:
        wrong += [(mistake, swapped(right, field)), *((first, swapped(bells, field)) for first, bells in wrong)]
    if not wrong:
        return
    frame = [*right, *(bell for _, bells in wrong for bell in bells)]

    def shown(bells: list[Bell]) -> tuple[Plot, str]:
        """Neither the axis nor the words place the peaks or measure the widths, since other parts ask for those."""
        words = (
            f"the curve of {name} peaks "
            f"{_compared(bell.mean, rival.mean, 'left of', 'at the same place as', 'right of')} the other, "
            f"with height {bell.height(bell.mean):.2g}, and is "
            f"{_compared(bell.variance, rival.variance, 'narrower', 'just as wide', 'wider')}"
            for name, bell, rival in zip(data.groups, bells, bells[::-1], strict=True)
        )
        plot = _curves(data, bells, frame)
        return replace(plot, x_ticks=((plot.x_range[0], ""),)), "; ".join(words)

    peaks = (f"{maths(each.height(each.mean))} for {literal(c)}" for c, each in zip(data.groups, right, strict=True))
    plots.which_figure(
        work,
        "figure",
        shown(right),
        [(mistake, *shown(bells)) for mistake, bells in wrong],
        "One of these figures shows each class's prior times its density. All have the same axes.",
        prompt="Which figure shows each class's prior times its density?",
        why="Each curve is centred on its class's mean, and a larger variance makes it wider. Its peak is "
        rf"$P(c) / \sqrt{{2\,\pi\,\sigma_c^2}}$, which is {listing(list(peaks))}. Only figure {{letter}} fits.",
        hint="Which class has the larger mean, and which the larger variance? A curve's area is its prior.",
    )


TOPIC = Topic(SUBJECT, "Gaussian classifiers", "Fit a Gaussian to each class, and find the boundary.", order=1040)
FAMILY = Family(
    "A Gaussian classifier",
    Data,
    Conventions,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    reuse=Reuse("Use {data}.", complete, screen),
    symbols={"features": "x", "weights": "w", "bias": "b"},
)
