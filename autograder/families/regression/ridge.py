"""Fit a linear model with a penalty on its weights: ridge regression, or the lasso."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from operator import mul
from typing import Any, Literal

from pydantic import Field

from autograder.authoring import AuthorError, Dataset, Dice, Exact, Expr, Family, Fields, Figure, Hint, Lesson, Like
from autograder.authoring import Line, Mark, Mistake, NotNegative, Points, Redraw, Reuse, Table, Topic, Work, algorithms
from autograder.authoring import any_of, at, constant, dot, earlier, given, item, largest, linalg, listing, maths, named
from autograder.authoring import plots, points_table, result_of, sign, tex, total, variable, vector, when, worked
from autograder.families.regression.shared import LOSSES, MODEL_SYMBOLS, THETA, linear_tex, row_errors

NO_PENALTY = Mistake("no-penalty", "You left out the penalty, as in ordinary least squares.", True)
FACTOR_TWO = Mistake(
    "factor-two", "The penalty is out by a factor of 2. Check which terms are squared, since each of those gives a 2."
)
AVERAGED = Mistake("averaged", "You divided the squared error by the number of examples, but it is a sum.", True)
NOT_CENTRED = Mistake("not-centred", "You used the data as it is. Subtract each column's mean first.")
PENALISED_INTERCEPT = Mistake("penalised-intercept", "The penalty does not include the intercept.", True)
MEAN_INTERCEPT = Mistake(
    "mean-intercept", "The mean target is the intercept only for centred features. Correct it for their means.", True
)
OTHER_PENALTY = Mistake("other-penalty", "Check whether this penalty squares the weights or takes their sizes.", True)
PAST_ZERO = Mistake("past-zero", "The L1 penalty shrinks a weight towards 0, and stops there.", True)

MOST_LASSO_FEATURES = 6  # every pattern of signs is tried
LAMBDA = variable("lambda")
STORIES = {
    "sales": "a shop's weekly sales",
    "yield": "a field's yield",
    "rent": "the rent of a flat",
    "delay": "a train's delay",
}


class Data(Dataset):
    y: list[Exact]
    strength: NotNegative
    story: Literal["sales", "yield", "rent", "delay"] | None = None


class Conventions(Fields):
    penalty: Literal["l2", "l1"] = "l2"
    intercept: bool = True


class Options(Lesson):
    rows: int | None = Field(None, ge=3, le=8)
    features: int | None = Field(None, ge=1, le=2)
    goal: Literal["sparse", "collinear"] | None = None


def _summing_to_zero(dice: Dice, count: int, reach: int) -> list[int]:
    while True:
        entries = [dice.integer(-reach, reach) for _ in range(count - 1)]
        if abs(sum(entries)) <= reach and any(entries):
            return [*entries, -sum(entries)]


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw centred columns, shift them by whole means, and pick a strength that leaves the weights simple."""
    is_lasso = conventions.penalty == "l1"
    if options.goal and (options.goal == "sparse") != is_lasso:
        raise AuthorError(f'draw: the goal {options.goal} needs penalty = "{"l2" if is_lasso else "l1"}".')
    if options.goal and options.features == 1:
        raise AuthorError(f"draw: the goal {options.goal} needs two features.")
    features = 2 if options.goal else options.features or options.sized(1, 1, 2)
    count = options.rows or options.sized(3, 4, 4)
    columns = [_summing_to_zero(dice, count, 3 if features == 1 else 2) for _ in range(features)]
    if options.goal == "collinear":
        factor = dice.choice([-2, -1, 2])
        columns[1] = [factor * each for each in columns[0]]
    elif is_lasso and features == 2 and sum(map(mul, *columns)):
        raise Redraw  # perpendicular features can be solved one at a time
    slopes = [dice.choice([-2, -1, 1, 2, 3]) for _ in columns]
    noise = _summing_to_zero(dice, count, 2)
    targets = [sum(map(mul, slopes, point)) + error for *point, error in zip(*columns, noise, strict=True)]
    if len(set(zip(*columns, strict=True))) < count - (count > 6) * 2:
        raise Redraw
    moments = Moments.of(columns, targets)
    if not all(moments.xty) or (moments.solved(Fraction(0)) is None and not options.goal):
        raise Redraw
    fitting = (each for each in dice.shuffled(range(2, 21, 1 + is_lasso)) if _suits(moments, each, options, is_lasso))
    if (strength := next(fitting, None)) is None:
        raise Redraw
    shifts = [dice.integer(1, 4) * conventions.intercept for _ in columns]
    level = (dice.integer(1, 4) - min(targets)) * conventions.intercept
    table = sorted(
        zip(
            *([each + shift for each in column] for column, shift in zip(columns, shifts, strict=True)),
            targets,
            strict=True,
        )
    )
    story = dice.choice(list(STORIES)) if conventions.intercept else None  # a story's targets are positive
    x, y = [point for *point, _ in table], [target + level for *_, target in table]
    return Data.model_validate({"x": x, "y": y, "strength": strength, "story": story})


@dataclass(frozen=True)
class Moments:
    """The sums of products that the weights depend on."""

    xtx: list[list[Fraction]]
    xty: list[Fraction]

    @staticmethod
    def of(columns: Sequence[linalg.Row], targets: linalg.Row) -> "Moments":
        xtx = [[linalg.inner(a, b) for b in columns] for a in columns]
        return Moments(xtx, [linalg.inner(column, targets) for column in columns])

    @property
    def is_diagonal(self) -> bool:
        size = range(len(self.xty))
        return all(self.xtx[j][j] for j in size) and not any(self.xtx[i][j] for i, j in combinations(size, 2))

    def solved(self, strength: Fraction) -> list[Fraction] | None:
        """The ridge weights, where they are unique."""
        matrix = [[each + strength * (i == j) for j, each in enumerate(row)] for i, row in enumerate(self.xtx)]
        found = linalg.solve(matrix, [[each] for each in self.xty])
        return None if found is None else [weight for (weight,) in found]

    def lasso_signs(self, strength: Fraction) -> list[tuple[int, ...]]:
        """Each pattern of signs whose weights meet the lasso's conditions for a minimum."""
        found = []
        for signs in product((0, 1, -1), repeat=len(self.xty)):
            used = [j for j, each in enumerate(signs) if each]
            sides = [[self.xty[j] - strength * signs[j] / 2] for j in used]
            solved = linalg.solve([[self.xtx[i][j] for j in used] for i in used], sides)
            if solved is None or any(weight * signs[j] <= 0 for j, (weight,) in zip(used, solved, strict=True)):
                continue
            fitted = [linalg.inner([row[j] for j in used], [weight for (weight,) in solved]) for row in self.xtx]
            if all(2 * abs(a - b) <= strength for a, b in zip(self.xty, fitted, strict=True)):
                found.append(signs)
        return found


def _suits(moments: Moments, strength: int, options: Options, is_lasso: bool) -> bool:
    """Whether a strength shrinks the weights clearly, and leaves them simple."""
    if is_lasso:
        left = [abs(each) - Fraction(strength, 2) for each in moments.xty]
        weights = [size / moments.xtx[j][j] for j, size in enumerate(left) if size > 0]
        if 0 in left or left[0] < 0 or len(left) - len(weights) != (options.goal == "sparse"):
            return False
    else:
        weights = moments.solved(Fraction(strength)) or []
    denominators = (1, 2) if options.difficulty == "easy" or not options.calculator else (1, 2, 4, 5, 10)
    return all(abs(each) >= Fraction(1, 4) and abs(each) != 1 and each.denominator in denominators for each in weights)


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["*"] if data.features <= 3 else ["theta", "objective"]


@dataclass(frozen=True)
class Fit:
    """One problem's data, centred where it has an intercept, and its penalty."""

    data: Data
    is_lasso: bool
    has_intercept: bool
    means: list[Fraction]  # of each feature, and then of the target
    centred: list[list[Fraction]]  # the columns, in the same order
    moments: Moments

    @staticmethod
    def of(data: Data, conventions: Conventions) -> "Fit":
        columns = [*zip(*data.x, strict=True), data.y]
        means = [Fraction(sum(column), len(column)) * conventions.intercept for column in columns]
        centred = [[each - mean for each in column] for column, mean in zip(columns, means, strict=True)]
        moments = Moments.of(centred[:-1], centred[-1])
        return Fit(data, conventions.penalty == "l1", conventions.intercept, means, centred, moments)

    @property
    def names(self) -> list[str]:
        return [f"theta{index}" for index in range(1 - self.has_intercept, self.data.features + 1)]

    @property
    def rows(self) -> list[list[Fraction]]:
        return [[*[Fraction(1)] * self.has_intercept, *point] for point in self.data.x]

    def sums(self) -> tuple[list[list[Expr]], list[Expr]]:
        """The entries of the earlier parts `xtx` and `xty`, which are plain numbers where there is one feature."""
        xtx, xty, size = earlier("xtx"), earlier("xty"), range(self.data.features)
        if len(size) == 1:
            return [[xtx]], [xty]
        matrix = [[named(f"A_{{{i + 1}{j + 1}}}", item(item(xtx, i), j)) for j in size] for i in size]
        return matrix, [item(xty, j) for j in size]

    def strengths(self, strength: Expr) -> dict[Mistake, Expr]:
        """The strength that a student with each mistake has in effect used."""
        others = {FACTOR_TWO: 2 * strength if self.is_lasso else strength / 2}
        if self.moments.solved(Fraction(0)):  # or else there is no answer without the penalty
            others[NO_PENALTY] = constant(0)
        return others | {AVERAGED: len(self.data.x) * strength} if len(self.data.x) > 1 else others


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    fit = Fit.of(data, conventions)
    signs = _check_unique(fit)
    _introduce(fit, work)
    _formula(fit, work)
    _sums(fit, work)
    has_estimator = fit.moments.is_diagonal and bool(fit.moments.xty[0]) if fit.is_lasso else data.features <= 2
    if has_estimator:
        _estimator(fit, work)
    theta = _theta(fit, signs, has_estimator and (work.asks("estimator") or work.asks("formula")), work)
    _objective(fit, theta, work)
    if fit.is_lasso:
        _zero_strength(fit, work)
    if data.features == 1:
        work.explain(_scatter(fit, work.value(theta)))


def _check_unique(fit: Fit) -> tuple[int, ...]:
    """Refuse data with several best fits. For the lasso, return the signs of the weights."""
    if not fit.data.strength and fit.moments.solved(Fraction(0)) is None:
        raise AuthorError(
            "data: the features are linearly dependent, so with strength 0 there is no unique solution. "
            "Use a positive strength, or drop a feature."
        )
    if not fit.is_lasso:
        return ()
    if fit.data.features > MOST_LASSO_FEATURES:
        raise AuthorError(f"data.x: the L1 penalty is solved for at most {MOST_LASSO_FEATURES} features. Drop some.")
    first, *others = fit.moments.lasso_signs(fit.data.strength)
    if others:
        raise AuthorError(
            "data.x: the features are linearly dependent, and the L1 penalty has no unique solution for them. "
            'Drop a feature, or use penalty = "l2".'
        )
    return first


def _formula(fit: Fit, work: Work) -> None:
    first = [point[0] for point in fit.data.x]
    sums = [linalg.inner(first, column) for column in zip(*fit.rows, strict=True)]
    with_y = linalg.inner(first, fit.data.y)
    errors = total(given(each) * variable(name) for each, name in zip(sums, fit.names, strict=True)) - given(with_y)
    weight = variable("theta1")

    def slope(strength: Expr, is_lasso: bool = fit.is_lasso) -> Expr:
        return strength * sign(weight) if is_lasso else 2 * strength * weight

    data_term = named(r"2\sum_i e_i\,x_1^{(i)}", 2 * errors)
    factors = [*[""] * fit.has_intercept, "^2", *(f" x_{{{j}}}" for j in range(2, fit.data.features + 1)), " y"]
    facts = [rf"$\sum x_1{name} = {tex.value(value)}$" for name, value in zip(factors, [*sums, with_y], strict=True)]
    letters = listing([*(rf"$\theta_{{{name.removeprefix('theta')}}}$" for name in fit.names), r"$\lambda$"])
    chain_rule = r"Differentiate each term of $J$, using $\partial e_i / \partial \theta_1 = x_1^{(i)}$."
    mistakes: dict[Mistake, Like] = {slip: data_term + slope(each) for slip, each in fit.strengths(LAMBDA).items()}
    if AVERAGED in mistakes:
        mistakes[AVERAGED] = data_term / len(first) + slope(LAMBDA)
    work.step(
        "formula",
        data_term + slope(LAMBDA),
        symbol=r"\partial J / \partial \theta_1",
        prompt=rf"Derive $\partial J / \partial \theta_1$ for this data, as a function of {letters}."
        + r" Assume that $\theta_1 \ne 0$, and write its sign as $\operatorname{sign}(\theta_1)$." * fit.is_lasso,
        why=f"{chain_rule} Expand $e_i$ and collect terms, with {listing(facts)}.",
        mistakes={**mistakes, OTHER_PENALTY: data_term + slope(LAMBDA, not fit.is_lasso)},
        kind="expression",
        variables=[*fit.names, "lambda"],
        weight=2,
        hint=chain_rule,
    )


def _sums(fit: Fit, work: Work) -> None:
    *columns, targets = fit.centred
    plain = Moments.of(list(zip(*fit.data.x, strict=True)), fit.data.y)
    x, y, design = (r"\tilde{x}_1", r"\tilde{y}", r"\tilde{X}") if fit.has_intercept else ("x_1", "y", "X")
    if len(columns) == 1:
        (column,) = columns
        formulas = [dot(given(column), given(column)), dot(given(column), given(targets))]
        symbols, meanings = ["A", "c"], [rf"\sum {x}^2", rf"\sum {x}\,{y}"]
        uncentred: list[Like] = [plain.xtx[0][0], plain.xty[0]]
    else:
        formulas = [vector(vector(result_of(dot(given(a), given(b))) for b in columns) for a in columns)]
        formulas.append(vector(result_of(dot(given(column), given(targets))) for column in columns))
        bold = r"\mathbf{y}_{\text{c}}" if fit.has_intercept else r"\mathbf{y}"
        design = r"X_{\text{c}}" if fit.has_intercept else design
        symbols, meanings = ["A", r"\mathbf{c}"], [rf"{design}^{{\top}} {design}", rf"{design}^{{\top}} {bold}"]
        uncentred = [plain.xtx, plain.xty]
    whys = ["Sum the squares of the feature.", "Sum the products of the feature and the target."]
    if len(columns) > 1:
        whys = [
            "Each entry is the dot product of two columns of features.",
            "Each entry is the dot product of a column of features with the targets.",
        ]
    nouns = ["", ""] if len(columns) == 1 else ["the matrix ", "the vector "]
    centring = "Subtract its mean from each column first. " * fit.has_intercept
    for index, name in enumerate(("xtx", "xty")):
        work.step(
            name,
            named(meanings[index], formulas[index]),
            symbol=symbols[index],
            prompt=f"Compute {nouns[index]}${symbols[index]} = {meanings[index]}$.",
            why=(f"The means are {_means_text(fit)}. The table below has the centred data. " * fit.has_intercept)
            * (index == 0)
            + whys[index],
            mistakes={NOT_CENTRED: uncentred[index]} if fit.has_intercept else {},
            hint=centring + whys[index],
        )
    if fit.has_intercept:
        header = ("$i$", *(rf"$x_{{{j}}} - \bar{{x}}_{{{j}}}$" for j in range(1, len(columns) + 1)), r"$y - \bar{y}$")
        rows = tuple((str(i), *map(maths, row)) for i, row in enumerate(zip(*fit.centred, strict=True), 1))
        work.explain(Table(header, rows, "c" + "r" * len(fit.centred)), under="xtx")


def _means_text(fit: Fit) -> str:
    names = [*(rf"\bar{{x}}_{{{j}}}" for j in range(1, len(fit.means))), r"\bar{y}"]
    return listing([f"${name} = {tex.value(mean)}$" for name, mean in zip(names, fit.means, strict=True)])


def _conditions_text(fit: Fit) -> str:
    """What setting the gradient to zero leads to."""
    several = fit.data.features > 1
    start = "Set the gradient to zero. This gives "
    if fit.has_intercept:
        sum_of = r"\sum_j \theta_j \bar{x}_j" if several else r"\theta_1 \bar{x}_1"
        start = rf"Setting $\partial J / \partial \theta_0 = 0$ gives $\theta_0 = \bar{{y}} - {sum_of}$. Substituting "
        start += f"this into the other derivative{'s' * several} centres the data, and leaves "
    if not several:
        penalty = r"\lambda \operatorname{sign}(\theta_1)" if fit.is_lasso else r"2\lambda\theta_1"
        return rf"{start}$2(A\theta_1 - c) + {penalty} = 0$."
    if fit.is_lasso:
        equation = r"2(\sum_k A_{jk}\theta_k - c_j) + \lambda \operatorname{sign}(\theta_j) = 0"
        return f"{start}${equation}$ for each weight that is not 0."
    return rf"{start}$\sum_k A_{{jk}}\theta_k + \lambda\theta_j = c_j$ for each weight."


def _estimator(fit: Fit, work: Work) -> None:
    xtx, xty = fit.sums()
    side, scale = 1 if fit.moments.xty[0] > 0 else -1, float(fit.moments.xtx[0][0]) or 1

    def first_weight(strength: Expr) -> Expr:
        if fit.is_lasso:
            return when(xty[0] > 0, xty[0] - strength / 2, xty[0] + strength / 2) / xtx[0][0]
        if len(xty) == 1:
            return xty[0] / (xtx[0][0] + strength)
        top = xty[0] * (xtx[1][1] + strength) - xtx[0][1] * xty[1]
        return top / ((xtx[0][0] + strength) * (xtx[1][1] + strength) - xtx[0][1] * xtx[1][0])

    formula, why = first_weight(LAMBDA), _conditions_text(fit)
    if len(xty) == 1 and work.asks("formula"):
        formula = any_of(formula, _root_of_own_formula(fit, side))
    if fit.is_lasso:
        why += " The matrix $A$ is diagonal, so each equation has one weight." * (len(xty) > 1)
        why += f" The weight has the sign of ${'c_1' if len(xty) > 1 else 'c'}$, "
        why += f"which is {'positive' if side > 0 else 'negative'}."
    elif len(xty) > 1:
        why += r" Eliminate $\theta_2$ from the two equations."
    work.step(
        "estimator",
        formula,
        symbol=r"\hat{\theta}_1(\lambda)",
        prompt=r"Find the weight $\hat{\theta}_1$ that minimises $J$ for this data, as a function of $\lambda$."
        + r" Assume that $\lambda$ is small enough that this weight is not 0." * fit.is_lasso,
        why=why,
        mistakes={slip: first_weight(each) for slip, each in fit.strengths(LAMBDA).items()},
        kind="expression",
        variables=["lambda"],
        domain=[[0, 2 * abs(float(fit.moments.xty[0])) if fit.is_lasso else 2 * scale]],
        weight=2,
        hint="Set each partial derivative to zero, and solve the equations together."
        + " Start with the intercept's." * fit.has_intercept,
    )


def _root_of_own_formula(fit: Fit, side: int) -> Expr:
    """The weight at which the student's own derivative is 0. On one side of 0, that derivative is a straight line."""

    def slope(weight: int) -> Expr:
        intercept = {"theta0": fit.means[1] - weight * fit.means[0]} if fit.has_intercept else {}
        return at(earlier("formula"), {**intercept, "theta1": weight})

    return side - side * slope(side) / (slope(2 * side) - slope(side))


def _weights(fit: Fit, signs: tuple[int, ...], strength: Expr, stops: bool = True) -> list[Expr]:
    """The best weights for a strength. Unless it `stops`, the L1 penalty carries a weight past 0."""
    (xtx, xty), size = fit.sums(), range(fit.data.features)
    if fit.is_lasso and fit.moments.is_diagonal:
        shrunk = [when(xty[j] > 0, xty[j] - strength / 2, xty[j] + strength / 2) / xtx[j][j] for j in size]
        return [when(2 * abs(xty[j]) > strength, shrunk[j], 0) for j in size] if stops else shrunk
    if fit.is_lasso:
        used = [j for j in size if signs[j]]
        sides = [xty[j] - signs[j] * strength / 2 for j in used]
        solved = algorithms.inverse_times([[xtx[i][j] for j in used] for i in used], sides)
        return [item(solved, used.index(j)) if signs[j] else constant(0) for j in size]
    if len(size) == 1:
        return [xty[0] / (xtx[0][0] + strength)]
    matrix = [[xtx[i][j] + strength if i == j else xtx[i][j] for j in size] for i in size]
    return [item(algorithms.inverse_times(matrix, xty), j) for j in size]


def _theta(fit: Fit, signs: tuple[int, ...], has_estimator: bool, work: Work) -> Expr:
    strength, size = given(fit.data.strength, r"\lambda"), range(fit.data.features)

    def with_intercept(weights: Sequence[Expr]) -> Expr:
        shifts = [each * given(fit.means[j], rf"\bar{{x}}_{{{j + 1}}}") for j, each in enumerate(weights)]
        return vector([*[given(fit.means[-1], r"\bar{y}") - total(shifts)] * fit.has_intercept, *weights])

    weights = []
    for j, formula in enumerate(_weights(fit, signs, strength)):
        if len(size) > 1 and not (fit.is_lasso and fit.moments.is_diagonal):
            formula = result_of(formula)
        if j == 0 and has_estimator and (not fit.is_lasso or signs[0]):
            formula = any_of(formula, at(earlier("estimator"), {"lambda": strength}))
        why = ("" if has_estimator else _conditions_text(fit) + " ") + _solving_text(fit, signs)
        others = {slip: _weights(fit, signs, each)[j] for slip, each in fit.strengths(strength).items()}
        if fit.is_lasso and fit.moments.is_diagonal:
            others[PAST_ZERO] = _weights(fit, signs, strength, stops=False)[j]
        weights.append(
            work.aside(f"weight.{j + 1}", formula, symbol=rf"\theta_{{{j + 1}}}", why=why * (j == 0), mistakes=others)
        )
    mistakes: dict[Mistake, Like] = {MEAN_INTERCEPT: vector([fit.means[-1], *weights])} if fit.has_intercept else {}
    if fit.has_intercept and not fit.is_lasso:
        whole = Moments.of(list(zip(*fit.rows, strict=True)), fit.data.y)
        mistakes[PENALISED_INTERCEPT] = vector(whole.solved(fit.data.strength) or ())
    return work.step(
        "theta",
        with_intercept(weights),
        symbol=THETA,
        from_zero=fit.has_intercept,
        prompt=rf"Find the parameters ${THETA}$ that minimise $J$ for $\lambda = {tex.value(fit.data.strength)}$."
        + " Give the intercept first." * fit.has_intercept,
        why="The intercept makes the fit pass through the mean of the data."
        if fit.has_intercept
        else "Collect the weights.",
        mistakes=mistakes,
        weight=2,
        hint="Set each partial derivative to zero, and solve for the weights."
        + " A weight is 0 if its equation has no solution of the sign that you assumed." * fit.is_lasso
        + " Then choose the intercept so that the fit passes through the mean of the data." * fit.has_intercept,
    )


def _solving_text(fit: Fit, signs: tuple[int, ...]) -> str:
    strength, several = fit.data.strength, fit.data.features > 1
    given_strength = rf"$\lambda = {tex.value(strength)}$"
    if fit.is_lasso and fit.moments.is_diagonal:
        moment = "c_j" if several else "c"
        return (
            rf"Substitute {given_strength}. A weight is exactly 0 where $2|{moment}| \le \lambda$, since the penalty "
            "then outweighs any gain in fit."
        )
    if fit.is_lasso:
        pattern = listing([{1: "positive", 0: "zero", -1: "negative"}[each] for each in signs])
        return (
            rf"A weight may be 0 only where $2|\sum_k A_{{jk}}\theta_k - c_j| \le \lambda$. With {given_strength}, "
            f"these conditions hold only if the weights are, in order, {pattern}."
        )
    if not several:
        return f"Substitute {given_strength}."
    matrix = tuple(
        tuple(each + strength * (i == j) for j, each in enumerate(row)) for i, row in enumerate(fit.moments.xtx)
    )
    rescue = " The features are linearly dependent, so $A$ alone has no inverse." * (
        fit.moments.solved(Fraction(0)) is None
    )
    shown = f" = {tex.value(matrix)}" * (len(matrix) <= 4)
    system = rf"matrix $A + \lambda I{shown}$ and right side $\mathbf{{c}}$"
    return f"With {given_strength}, solve the system with {system}.{rescue}"


def _objective(fit: Fit, theta: Expr, work: Work) -> None:
    why = "First find the errors: each prediction minus its target."
    errors = row_errors("errors", theta, fit.data.x, fit.data.y, why, work, intercept=fit.has_intercept)
    entries, strength = [item(theta, j) for j in range(len(fit.names))], given(fit.data.strength)
    weights, squares = entries[fit.has_intercept :], LOSSES["sse"].of(errors)

    def penalty(of: Sequence[Expr], is_lasso: bool = fit.is_lasso) -> Expr:
        return named(_penalty_tex(fit), worked(strength * total(abs(each) if is_lasso else each**2 for each in of)))

    mistakes: dict[Mistake, Like] = {
        NO_PENALTY: squares,
        OTHER_PENALTY: squares + penalty(weights, not fit.is_lasso),
        AVERAGED: squares / len(errors) + penalty(weights),
    }
    work.step(
        "objective",
        squares + penalty(weights),
        symbol=f"J({THETA})",
        prompt=f"Compute the objective $J({THETA})$ at these parameters.",
        why="Then add the penalty to the sum of their squares.",
        mistakes={**mistakes, PENALISED_INTERCEPT: squares + penalty(entries)} if fit.has_intercept else mistakes,
        hint=Hint("Compute each example's prediction with your parameters, and subtract its target to get $e_i$."),
    )


def _zero_strength(fit: Fit, work: Work) -> None:
    sizes = [abs(each) for each in fit.sums()[1]]
    steepest = largest(sizes) if len(sizes) > 1 else sizes[0]
    moment = "c_j" if len(sizes) > 1 else "c"
    work.step(
        "zero_strength",
        2 * steepest,
        symbol=r"\lambda_{\max}",
        prompt=rf"Find the smallest $\lambda$ for which {'every' if len(sizes) > 1 else 'the'} fitted weight is 0.",
        why=rf"With no weight in use, the squared error has slope $-2{moment}$ along a weight. Moving that weight "
        r"away from 0 helps only if this is steeper than the penalty's slope, $\lambda$.",
        mistakes={FACTOR_TWO: steepest, AVERAGED: 2 * steepest / len(fit.data.x)},
        bound="lower",
        hint="Start with every weight at 0. Compare how fast a weight can lower the squared error with how fast it "
        "raises the penalty.",
    )


def _scatter(fit: Fit, theta: Sequence[Fraction]) -> Figure:
    points = [(row[0], target) for row, target in zip(fit.data.x, fit.data.y, strict=True)]
    lines = [(theta[-1], "solid", "lasso" if fit.is_lasso else "ridge")]
    lines += [(weight, "dashed", "least squares") for weight in fit.moments.solved(Fraction(0)) or ()]
    marks: list[Mark] = [Points(tuple(map(plots.plane, points)))]
    for slope, stroke, legend in lines:
        marks.append(Line(float(slope), -1, float(fit.means[1] - slope * fit.means[0]), stroke, legend))  # type: ignore[arg-type]
    alt = "The training points, the penalised fit, and the line that least squares alone would give."
    caption = "The penalty shrinks the slope towards 0." if fit.data.strength else ""
    return Figure((plots.around(points, marks, y_label="$y$", equal_scale=False),), alt, caption)


def _penalty_tex(fit: Fit) -> str:
    index, summed = ("1", r"\,") if fit.data.features == 1 else ("j", r" \sum_{j \ge 1} ")
    return r"\lambda" + summed + (rf"|\theta_{index}|" if fit.is_lasso else rf"\theta_{index}^2")


def _introduce(fit: Fit, work: Work) -> None:
    data, several = fit.data, fit.data.features > 1
    model = linear_tex(data.features).removeprefix("" if fit.has_intercept else r"\theta_0 + ")
    method = "the lasso (an L1 penalty)" if fit.is_lasso else "ridge regression (an L2 penalty)"
    purpose = f" to predict {STORIES[data.story]}" if data.story else ""
    work.say(
        f"We fit a linear model to the data below{purpose}, with a penalty that keeps its weights small.",
        rf"The model is $\hat{{y}} = {model}$. Use {method}, which minimises "
        rf"$J({THETA}) = \sum_i e_i^2 + {_penalty_tex(fit)}$, where $e_i = \hat{{y}}^{{(i)}} - y^{{(i)}}$. "
        rf"Where a number is asked for, take $\lambda = {tex.value(data.strength)}$.",
        points_table(data.x, {"$y$": list(map(maths, data.y))}),
    )
    if fit.has_intercept:
        work.state("The intercept is not penalised.")
    if not (work.asks("xtx") or work.asks("xty")):
        return
    if several:
        design, targets = (r"X_{\text{c}}", r"\mathbf{y}_{\text{c}}") if fit.has_intercept else ("X", r"\mathbf{y}")
        centred = " Centre both first, by subtracting from each column its mean." * fit.has_intercept
        work.state(
            f"The matrix ${design}$ has a row of features for each example, and ${targets}$ holds the targets.{centred}"
        )
    elif fit.has_intercept:
        work.state(r"The centred values $\tilde{x}_1$ and $\tilde{y}$ have had their column means subtracted.")


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    """Add a round strength that shrinks the weights clearly, and leaves some of them."""
    moments = Fit.of(data, conventions).moments
    scale = max(map(abs, moments.xty)) if conventions.penalty == "l1" else moments.xtx[0][0]
    strengths = [digit * Fraction(10) ** power for power in range(-3, 9) for digit in (1, 2, 5)]
    return {"strength": dice.choice([each for each in strengths if each <= scale][-2:] or [1])}


TOPIC = Topic("Regression", "Ridge and lasso", "Derive a penalised fit, and see how it shrinks the weights.", order=450)
SYMBOLS = {**MODEL_SYMBOLS, "design_matrix": "X", "loss": "J", "strength": "lambda"}
REUSE = Reuse("We fit a linear model to {data}, with a penalty that keeps its weights small.", complete)
FAMILY = Family(
    "Regularised regression", Data, Conventions, Options, draw, solve, ask, topic=TOPIC, reuse=REUSE, symbols=SYMBOLS
)
