"""Estimate a distribution's parameter from a sample: by maximum likelihood, and with a prior."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Cell, Dice, E, Exact, Expr, Family, Fields, Figure, Hint, Lesson, Like
from autograder.authoring import Mistake, Plot, Polyline, Positive, Redraw, Roles, Table, Topic, Work, any_of, as_list
from autograder.authoring import at, check_distinct, constant, earlier, exp, given, item, largest, listing, log, maths
from autograder.authoring import named, parse, product_of, result_of, sqrt, tex, total, variable, vector, when, worked
from autograder.families.probability.shared import SUBJECT, check_distribution

NOT_LOGGED = Mistake("not-logged", "That is the likelihood itself. Take its logarithm.")
NEGATED = Mistake("negated", "That is the negative log-likelihood, which is minimised. Change its sign.")
COUNTED_ONCE = Mistake(
    "counted-once", "Every observation contributes each term of the log-density, not just one.", True
)
NO_FAILURES = Mistake("no-failures", "The observations that are 0 contribute to the likelihood too.", True)
NO_HALF = Mistake("no-half", "A factor of 1/2 is missing. Check the exponent of the density.")
INVERTED = Mistake("inverted", "That is upside down. Check whether the parameter is a mean or a rate.", True)
ODDS = Mistake("odds", "That is the odds of a 1 against a 0, not its probability.", True)
MOMENTS = Mistake(
    "moments", "That matches the sample mean. Ask instead which value makes the likelihood largest.", True
)
UNBIASED = Mistake("unbiased", "That is the unbiased sample variance. Maximum likelihood divides differently.")
DEVIATION = Mistake("deviation", "You used a standard deviation where a variance belongs.", True)
UNCENTRED = Mistake("uncentred", "A variance measures squared distances from the mean, not from 0.", True)
UPDATE_SWAPPED = Mistake(
    "update-swapped", "The data's two contributions have changed places. Compare the exponents.", True
)
ALL_TRIALS = Mistake("all-trials", "Only the observations that are 0 add to the second parameter.", True)
ONE_OBSERVATION = Mistake("one-observation", "You updated the prior as if there were only one observation.", True)
MEAN_FOR_MODE = Mistake("mean-for-mode", "That is the posterior's mean. The MAP estimate is where its density peaks.")
MODE_FOR_MEAN = Mistake("mode-for-mean", "That is where the posterior peaks. Its mean averages over all values.", True)
NO_PRIOR = Mistake("no-prior", "You left out the prior, which gives the maximum likelihood estimate.", True)
UNRESTRICTED = Mistake("unrestricted", "The parameter can take only the values in the table.", True)
NOT_NORMALISED = Mistake("not-normalised", "Posterior probabilities sum to 1. Divide each product by the sum of all.")

THETA, N, S, Q, M = map(variable, ("theta", "n", "S", "Q", "M"))
MLE, MAP = r"\hat{\theta}_{\text{MLE}}", r"\hat{\theta}_{\text{MAP}}"
SUMS = [["sum x", "S"], ["mean x", "S / n"]]
LEAST_LIKELIHOOD = 1e-20  # of the best value in a table
ModelName = Literal["bernoulli", "poisson", "exponential", "gaussian", "uniform"]
CONJUGATES = {
    "bernoulli": "beta",
    "poisson": "gamma",
    "exponential": "gamma",
    "gaussian": "gaussian",
    "uniform": "pareto",
}
STORIES = {
    "bernoulli": [
        "A bent coin is flipped several times, and each head is recorded as 1.",
        "A gardener plants some seeds, and records 1 for each seed that sprouts.",
        "A website shows an advert to some visitors, and records 1 for each who clicks.",
    ],
    "poisson": [
        "A help desk counts the calls that it receives in each of several hours.",
        "An editor counts the typos on each of several pages.",
    ],
    "exponential": [
        "A commuter records how many minutes she waits for a bus on several days.",
        "An engineer records how many months each of several batteries lasts.",
    ],
    "gaussian": [
        "A noisy thermometer measures one temperature several times.",
        "A courier weighs several parcels, in kilograms.",
    ],
    "uniform": ["A server waits a random number of seconds before each retry, and logs several waits."],
}


class Prior(Fields):
    type: Literal["beta", "gamma", "gaussian", "pareto", "table"]
    a: Positive | None = Field(None, validation_alias=AliasChoices("a", "alpha", "shape"))
    b: Positive | None = Field(None, validation_alias=AliasChoices("b", "beta", "rate"))
    mean: Exact | None = None
    variance: Positive | None = None
    values: list[Exact] | None = Field(None, min_length=2, max_length=10)
    p: list[Exact] | None = Field(None, validation_alias=AliasChoices("p", "probabilities"))

    @model_validator(mode="before")
    @classmethod
    def _other_spellings(cls, prior: Any) -> Any:
        if not isinstance(prior, dict):
            return prior
        if "table" in prior:
            rows = list(prior["table"].items()) if isinstance(prior["table"], dict) else as_list(prior["table"])
            if any(len(as_list(row)) != 2 for row in rows):
                raise ValueError("each row of table is a value and its probability, such as [0.3, 0.5]")
            others = {name: each for name, each in prior.items() if name != "table"}
            return {"type": "table", "values": [row[0] for row in rows], "p": [row[1] for row in rows], **others}
        return prior | {"type": "gaussian"} if prior.get("type") == "normal" else prior

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        needed = {"gaussian": ["mean", "variance"], "table": ["values", "p"]}.get(self.type, ["a", "b"])
        if [name for name, value in self if value is not None] != ["type", *needed]:
            raise ValueError(f"a {self.type} prior takes {listing(needed)}, and nothing else")
        if self.values and self.p is not None:
            if len(self.p) != len(self.values):
                raise ValueError(f"p has {len(self.p)} entries but needs {len(self.values)}: one for each value")
            check_distinct("the value", map(str, self.values))
            check_distribution("p", self.p)
        return self

    @property
    def pair(self) -> tuple[Fraction, ...]:
        """The two parameters of a conjugate prior."""
        return tuple(each for each in (self.a, self.b, self.mean, self.variance) if each is not None)


class Data(Fields):
    model: ModelName
    x: Annotated[list[Exact], BeforeValidator(as_list), Field(min_length=1, max_length=200)]
    variance: Positive | None = None  # of a Gaussian, where it is known
    prior: Prior | None = None
    story: str | None = None  # opens the statement

    @property
    def fits_variance(self) -> bool:
        return self.model == "gaussian" and not self.variance and not self.prior

    @property
    def noise(self) -> Fraction:
        return self.variance or Fraction(1)

    @model_validator(mode="after")
    def _suits_the_model(self) -> Self:
        model, prior = MODELS[self.model], self.prior
        for number, value in enumerate(self.x, 1):
            if not model.can_give(value):
                raise ValueError(f"entry {number} of x is {value}, but a {self.model} model gives {model.outcomes}")
        if self.model in ("exponential", "uniform") and not any(self.x):
            raise ValueError(f"every x is 0, so the {self.model} likelihood has no maximum. Add a positive value")
        if self.fits_variance and len(set(self.x)) == 1:
            raise ValueError("every x is the same, so the likelihood has no maximum. Add a value, or give variance")
        if self.variance and self.model != "gaussian":
            raise ValueError("variance is only for a gaussian model. Remove it")
        if prior and prior.type not in ("table", CONJUGATES[self.model]):
            raise ValueError(f"a {self.model} model takes a {CONJUGATES[self.model]} or table prior, not {prior.type}")
        for value in (prior and prior.values) or ():
            if not model.allows(value):
                raise ValueError(f"the prior has the value {value}, which no {self.model} model has as its parameter")
        return self


@dataclass(frozen=True)
class Model:
    """A distribution with one unknown parameter. Its formulas are over the parameter, the count and the statistic."""

    described: str  # completes "drawn independently from"
    outcomes: str
    can_give: Callable[[Fraction], bool]
    allows: Callable[[Fraction], bool]  # a value of the parameter
    expanded: str  # how the product of the densities becomes the log-likelihood
    estimator: Callable[[Expr, Expr], Expr]
    solved: str  # how the estimator follows from the log-likelihood


MODELS = {
    "bernoulli": Model(
        r"a Bernoulli distribution with $P(x = 1) = \theta$",
        "only 0 or 1",
        lambda x: x in (0, 1),
        lambda theta: 0 <= theta <= 1,
        r"Each 1 contributes a factor $\theta$ and each 0 a factor $1 - \theta$, so the likelihood is "
        r"$\theta^S (1 - \theta)^{n - S}$.",
        lambda n, s: s / n,
        r"Set the derivative to zero: $S / \theta - (n - S) / (1 - \theta) = 0$, so $S(1 - \theta) = (n - S)\theta$. "
        "The log-likelihood is concave, so this is its maximum.",
    ),
    "poisson": Model(
        r"a Poisson distribution, $P(x \mid \theta) = \theta^x e^{-\theta} / x!$",
        "only whole numbers from 0 up",
        lambda x: x >= 0 and x.denominator == 1,
        lambda theta: theta > 0,
        r"The likelihood is $\theta^S e^{-n\theta}$, divided by factorials that do not depend on $\theta$.",
        lambda n, s: s / n,
        r"Set the derivative to zero: $S / \theta - n = 0$. The log-likelihood is concave, so this is its maximum.",
    ),
    "exponential": Model(
        r"an exponential distribution with density $p(x \mid \theta) = \theta e^{-\theta x}$ for $x \ge 0$",
        "no negative values",
        lambda x: x >= 0,
        lambda theta: theta > 0,
        r"The likelihood is the product of the densities, $\theta^n e^{-\theta S}$.",
        lambda n, s: n / s,
        r"Set the derivative to zero: $n / \theta - S = 0$. The log-likelihood is concave, so this is its maximum.",
    ),
    "gaussian": Model(
        r"a Gaussian distribution with mean $\theta$",
        "any number",
        lambda x: True,
        lambda theta: True,
        r"The likelihood is proportional to $\exp(-\sum_i (x_i - \theta)^2 / (2\sigma^2))$. Expand the square, and "
        r"drop the terms without $\theta$.",
        lambda n, s: s / n,
        r"Set the derivative to zero: $(S - n\theta) / \sigma^2 = 0$. The log-likelihood is concave, so this is its "
        "maximum.",
    ),
    "uniform": Model(
        r"a uniform distribution on the interval $[0, \theta]$",
        "no negative values",
        lambda x: x >= 0,
        lambda theta: theta > 0,
        r"Each observation has density $1 / \theta$ as long as $\theta \ge M$, so the likelihood is $\theta^{-n}$.",
        lambda n, m: m,
        r"The derivative is never zero. The likelihood is 0 for $\theta < M$, and from there on it falls as $\theta$ "
        r"grows. So take the smallest $\theta$ that could have produced the data.",
    ),
}


class Options(Lesson):
    model: ModelName | None = None
    prior: Literal["conjugate", "table", "none"] = "conjugate"
    rows: int | None = Field(None, ge=3, le=20)
    goal: Literal["zero-count"] | None = None


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Draw a sample, and a prior that pulls the estimate clearly away from it."""
    if options.goal and (options.model not in (None, "bernoulli") or options.prior != "conjugate"):
        raise AuthorError("draw: the goal zero-count needs a bernoulli model and a conjugate prior.")
    usual = options.sized(
        ["bernoulli"], ["bernoulli", "poisson", "exponential"], ["exponential", "gaussian", "uniform"]
    )
    model = dice.choice(["bernoulli"] if options.goal or options.prior == "table" else usual)
    model = options.model or model
    is_table = options.prior == "table"
    count = options.rows or (dice.integer(7, 14) if model == "bernoulli" and not is_table else dice.integer(4, 6))
    if model == "bernoulli":
        ones = 0 if options.goal else dice.integer(1 + (count > 6), count - 1)
        x = dice.shuffled([1] * ones + [0] * (count - ones))
    elif is_table:  # few and close, so that the likelihoods are not tiny
        x = [dice.integer(1, 3) for _ in range(options.rows or 2)]
    else:
        low, high = {"poisson": (0, 7), "uniform": (1, 19)}.get(model, (1, 9))
        x = [dice.integer(low, high) for _ in range(count)]
    if not options.goal and (len(set(x)) < 2 or sum(x) * (1 + (model == "bernoulli")) == len(x)):
        raise Redraw
    table: dict[str, Any] = {"story": dice.choice(STORIES[model])}
    if is_table:
        table["prior"] = _drawn_table(dice, model)
    elif options.prior == "conjugate" and model == "gaussian":
        table["variance"] = dice.choice([2, 4, 5])
        table["prior"] = {"type": "gaussian", "mean": dice.integer(0, 9), "variance": dice.choice(["1/2", 2, 4])}
    elif options.prior == "conjugate":
        plausible = {"poisson": (1, 3), "exponential": (5, 20), "uniform": (max(1, max(x) - 3), max(x) + 3)}
        b = dice.integer(*plausible.get(model, (2, 7)))
        table["prior"] = {"type": CONJUGATES[model], "a": dice.integer(2, 7), "b": b}
    return Data.model_validate({"model": model, "x": x, **table})


def _drawn_table(dice: Dice, model: str) -> dict[str, Any]:
    grid = {
        "bernoulli": [Fraction(tenths, 10) for tenths in range(2, 9)],
        "exponential": [Fraction(tenths, 10) for tenths in range(2, 11)],
        "uniform": list(map(Fraction, range(2, 8))),
    }.get(model, [Fraction(halves, 2) for halves in range(2, 8)])
    low, high = sorted(dice.sample(range(1, 10), 2))
    shares = [Fraction(tenths, 10) for tenths in (low, high - low, 10 - high)]
    return {"type": "table", "values": sorted(dice.sample(grid, 3)), "p": shares}


def ask(data: Data, conventions: Fields) -> list[str]:
    if data.prior and data.prior.values:
        return ["log_likelihood", "likelihood.*", "mle", "posterior", "map", "posterior_mean"]
    return ["sum", "squares", "maximum", "log_likelihood", "estimator", "mle", "posterior", "map", "posterior_mean"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    _introduce(data, work)
    n, statistic = given(len(data.x), "n"), _statistic(data, work)
    if data.fits_variance:
        _mean_and_variance(data, n, statistic, work)
        return
    _log_likelihood(data, n, statistic, work)
    if data.prior and data.prior.values and data.prior.p:
        _with_table(data, data.prior.values, data.prior.p, n, statistic, work)
        return
    _maximum_likelihood(data, n, statistic, work)
    if data.prior:
        _with_conjugate(data, data.prior, n, statistic, work)


def _letter(data: Data) -> str:
    return "M" if data.model == "uniform" else "S"


def _statistic(data: Data, work: Work) -> Expr:
    """The one number, besides the count, that the likelihood depends on."""
    values = [given(each) for each in data.x]
    if data.model == "uniform":
        formula = named(r"\max_i x_i", result_of(largest(given(data.x))))
        return work.step(
            "maximum",
            formula,
            symbol="M",
            prompt="Find $M$ for this sample.",
            why="Take the largest observation.",
            hint=Hint(),
            weight=Fraction(1, 2),
        )
    is_count = data.model == "bernoulli"
    return work.step(
        "sum",
        named(r"\sum_i x_i", result_of(total(given(data.x))) if is_count or len(values) > 10 else total(values)),
        symbol="S",
        prompt="Compute $S$ for this sample.",
        why="Count the observations that are 1." if is_count else "Add up the observations.",
        weight=Fraction(1, 2),
        hint=Hint("Add up the observations."),
    )


def _shorthands(data: Data) -> list[list[str]]:
    """What students write for the statistics, and the letter that textbooks give this model's parameter."""
    usual = {"bernoulli": "p", "gaussian": "mu", "uniform": "b"}.get(data.model, "lambda")
    return [[usual, "theta"], *SUMS, *[["max x", "M"]] * (data.model == "uniform")]


def _log_likelihood(data: Data, n: Expr, s: Expr, work: Work) -> None:
    ln, mean, reach = log(THETA, E), float(sum(data.x) / len(data.x)), float(max(map(abs, data.x))) + 1
    mistakes: dict[Mistake, Like]
    shorthands = _shorthands(data)
    if data.model == "bernoulli":
        formula, domain = s * ln + (n - s) * log(1 - THETA, E), [0.0, 1.0]
        mistakes = {NOT_LOGGED: THETA**s * (1 - THETA) ** (n - s), NO_FAILURES: s * ln}
    elif data.model == "poisson":
        formula, domain = s * ln - n * THETA, [0, 3 * mean + 1]
        mistakes = {COUNTED_ONCE: s * ln - THETA}
        shorthands = [["sum ln(x!)", "0"], ["sum log(x!)", "0"], ["sum ln x!", "0"], *shorthands]
    elif data.model == "exponential":
        formula, domain = n * ln - s * THETA, [0, 3 / mean]
        mistakes = {NOT_LOGGED: THETA**n * exp(-s * THETA), COUNTED_ONCE: ln - s * THETA}
    elif data.model == "gaussian":
        squares, noise = 2 * s * THETA - n * THETA**2, given(data.noise, r"\sigma^2")
        formula, domain = squares / (2 * noise), [-reach, 2 * reach]
        mistakes = {NO_HALF: squares / noise, DEVIATION: squares / (2 * sqrt(noise))}
        shorthands.append(["sum (x - theta)^2", "n * theta ^ 2 - 2 * S * theta"])
    else:
        formula, domain = -n * ln, [reach - 1, 3 * (reach - 1)]
        mistakes = {NOT_LOGGED: 1 / THETA**n, COUNTED_ONCE: -ln}
    known = [[float(work.value(each))] * 2 for each in (n, s)]
    work.step(
        "log_likelihood",
        formula,
        symbol=r"\ell(\theta)",
        prompt=r"Write the log-likelihood $\ell(\theta)$ of this sample as a function of $\theta$"
        + r", for $\theta \ge M$" * (data.model == "uniform")
        + r". You may leave out terms that do not depend on $\theta$.",
        why=MODELS[data.model].expanded + " Take the logarithm." * (data.model != "gaussian"),
        mistakes={**mistakes, NEGATED: -formula},
        kind="expression",
        variables=["theta", "n", _letter(data)],
        domain=[domain, *known],
        up_to_constant=True,
        shorthands=shorthands,
        log_base="e",
        weight=2,
        hint="The observations are independent, so the likelihood is a product with a factor for each. The logarithm "
        "turns that product into a sum.",
    )


def _general_formula(name: str, formula: Expr, data: Data, work: Work, **settings: Any) -> Expr:
    """Ask for a formula that holds for any sample, in terms of its size and statistics."""
    ranges = {"n": [5, 9], "S": [1, 4]} | ({"M": [0.6, 1]} if data.model == "uniform" else {})
    ranges |= {"Q": [4, 9]} if data.fits_variance else {}
    settings = {"shorthands": _shorthands(data)[1:], **settings}
    return work.step(name, formula, kind="expression", variables=list(ranges), domain=list(ranges.values()), **settings)


def _maximum_likelihood(data: Data, n: Expr, s: Expr, work: Work) -> None:
    model, is_uniform = MODELS[data.model], data.model == "uniform"
    general = model.estimator(N, M if is_uniform else S)

    def mistakes(count: Expr, summed: Expr) -> dict[Mistake, Like]:
        if data.model == "bernoulli":
            return {ODDS: summed / (count - summed)}
        return {MOMENTS: 2 * summed / count} if is_uniform else {INVERTED: 1 / model.estimator(count, summed)}

    estimator = _general_formula(
        "estimator",
        general,
        data,
        work,
        symbol=MLE,
        prompt=f"Derive the maximum likelihood estimator ${MLE}$ for any sample, in terms of "
        + ("$n$, $S$ and $M$. You may not need all three." if is_uniform else "$n$ and $S$."),
        why=model.solved,
        mistakes=mistakes(N, S),
        hint=r"Sketch the likelihood against $\theta$. Which values of $\theta$ could not have produced the data?"
        if is_uniform
        else r"Write the log-likelihood in terms of $n$ and $S$, set its derivative to zero, and solve for $\theta$.",
    )
    summed = given(sum(data.x)) if is_uniform else s
    formula = model.estimator(n, s)
    if work.asks("estimator"):
        formula = any_of(formula, at(estimator, {"n": n, "S": summed, _letter(data): s}))
    work.step(
        "mle",
        formula,
        symbol=MLE,
        prompt=r"Compute the maximum likelihood estimate of $\theta$ for this sample.",
        why="Substitute this sample's numbers." if work.asks("estimator") else model.solved,
        mistakes=mistakes(n, summed),
        hint=r"Find the value of $\theta$ at which the log-likelihood is largest.",
    )


def _mean_and_variance(data: Data, n: Expr, s: Expr, work: Work) -> None:
    """A Gaussian with both of its parameters unknown."""
    mu, sigma, reach = variable("mu"), variable("sigma"), float(max(map(abs, data.x)))
    q = work.step(
        "squares",
        named(r"\sum_i x_i^2", total(given(each) ** 2 for each in data.x)),
        symbol="Q",
        prompt="Compute $Q$ for this sample.",
        why="Square each observation, and add up the squares.",
        weight=Fraction(1, 2),
        hint=Hint(),
    )
    squares, scale = q - 2 * s * mu + n * mu**2, -n * log(sigma, E)
    sums = [["sum x^2", "Q"], *SUMS]
    formula = scale - squares / (2 * sigma**2)
    work.step(
        "log_likelihood",
        formula,
        symbol=r"\ell(\mu, \sigma)",
        prompt=r"Write the log-likelihood $\ell(\mu, \sigma)$ of this sample as a function of $\mu$ and $\sigma$. "
        "You may leave out terms that depend on neither.",
        why=r"Apart from a constant, each observation contributes $-\ln \sigma - (x_i - \mu)^2 / (2\sigma^2)$. "
        "Expand the squares, and add up.",
        mistakes={
            NEGATED: -formula,
            NO_HALF: scale - squares / sigma**2,
            COUNTED_ONCE: -log(sigma, E) - squares / (2 * sigma**2),
        },
        kind="expression",
        variables=["mu", "sigma", "n", "S", "Q"],
        domain=[[-reach, 2 * reach], [reach / 2, 2 * reach], *([float(work.value(each))] * 2 for each in (n, s, q))],
        up_to_constant=True,
        shorthands=[["sum (x - mu)^2", "Q - 2 * S * mu + n * mu ^ 2"], *sums],
        log_base="e",
        weight=2,
        hint="Take the logarithm of one observation's density, and add this up over the sample.",
    )

    def variances(count: Expr, summed: Expr, squared: Expr) -> tuple[Expr, dict[Mistake, Expr]]:
        right = squared / count - (summed / count) ** 2
        return right, {UNBIASED: right * count / (count - 1), DEVIATION: sqrt(right), UNCENTRED: squared / count}

    general, slips = variances(N, S, Q)
    solved = (
        r"Setting $\partial \ell / \partial \mu = (S - n\mu) / \sigma^2$ to zero gives $\hat{\mu} = S / n$. Setting "
        r"$\partial \ell / \partial \sigma = -n / \sigma + \sum_i (x_i - \mu)^2 / \sigma^3$ to zero gives "
        r"$\hat{\sigma}^2 = \frac{1}{n} \sum_i (x_i - \hat{\mu})^2$. Expand the square."
    )
    estimator = _general_formula(
        "estimator",
        general,
        data,
        work,
        symbol=r"\hat{\sigma}^2",
        prompt=r"Derive the maximum likelihood estimator $\hat{\sigma}^2$ of the variance for any sample, in terms "
        "of $n$, $S$ and $Q$.",
        why=solved,
        mistakes=slips,
        shorthands=[
            *sums,
            ["mu", "S / n"],
            ["sum (x - (S / n))^2", "Q - S ^ 2 / n"],
            ["sum (x - S / n)^2", "Q - S ^ 2 / n"],
        ],
        hint="Set both partial derivatives of the log-likelihood to zero, and solve for the mean first.",
    )
    variance, slips = variances(n, s, q)
    estimates = vector([s / n, variance])
    if work.asks("estimator"):
        estimates = any_of(estimates, vector([s / n, at(estimator, {"n": n, "S": s, "Q": q})]))
    work.step(
        "mle",
        estimates,
        symbol=r"[\hat{\mu}, \hat{\sigma}^2]",
        prompt=r"Compute the maximum likelihood estimates of the mean and the variance, "
        r"as $[\hat{\mu}, \hat{\sigma}^2]$.",
        why="Substitute this sample's numbers." if work.asks("estimator") else solved,
        mistakes={slip: vector([s / n, each]) for slip, each in slips.items()},
        weight=2,
        hint="Set both partial derivatives of the log-likelihood to zero, and solve for the mean first.",
    )


def _updated(data: Data, prior: Prior, n: Expr, s: Expr) -> list[Expr]:
    """The posterior's two parameters."""
    if data.model == "gaussian":
        mean, spread = given(prior.pair[0], r"\mu_0"), given(prior.pair[1], r"\tau^2")
        noise = given(data.noise, r"\sigma^2")
        return [(noise * mean + spread * s) / (noise + n * spread), noise * spread / (noise + n * spread)]
    a, b = given(prior.pair[0], "a"), given(prior.pair[1], "b")
    if data.model == "uniform":
        return [a + n, largest([b, s]) if s is not M else (b + s + abs(b - s)) / 2]
    return {"bernoulli": [a + s, b + n - s], "poisson": [a + s, b + n], "exponential": [a + n, b + s]}[data.model]


def _mode_and_mean(kind: str, a: Expr, b: Expr) -> tuple[Expr, Expr]:
    """Of a conjugate distribution with these parameters, where its peak is not at an edge."""
    return {
        "beta": ((a - 1) / (a + b - 2), a / (a + b)),
        "gamma": ((a - 1) / b, a / b),
        "gaussian": (a, a),
        "pareto": (b, a * b / (a - 1)),
    }[kind]


POSTERIOR_REASONS = {
    "bernoulli": r"\theta^{a + S - 1} (1 - \theta)^{b + n - S - 1}",
    "poisson": r"\theta^{a + S - 1} e^{-(b + n)\theta}",
    "exponential": r"\theta^{a + n - 1} e^{-(b + S)\theta}",
    "gaussian": r"\exp(-\frac{1}{2}(\frac{n}{\sigma^2} + \frac{1}{\tau^2})\theta^2 "
    r"+ (\frac{S}{\sigma^2} + \frac{\mu_0}{\tau^2})\theta)",
    "uniform": r"\theta^{-(a + n + 1)} \text{ for } \theta \ge \max(b, M)",
}
MODE_REASONS = {
    "beta": r"Set the derivative of the log-posterior to zero: $(a' - 1) / \theta - (b' - 1) / (1 - \theta) = 0$.",
    "gamma": r"Set the derivative of the log-posterior to zero: $(a' - 1) / \theta - b' = 0$.",
    "gaussian": "A Gaussian density peaks at its mean.",
    "pareto": r"The posterior density falls as $\theta$ grows, so it peaks at the smallest value that it allows.",
}


def _with_conjugate(data: Data, prior: Prior, n: Expr, s: Expr, work: Work) -> None:
    updated, is_gaussian = _updated(data, prior, n, s), prior.type == "gaussian"
    letters = [r"\mu_n", r"\tau_n^2"] if is_gaussian else ["a'", "b'"]
    a, b = map(given, prior.pair)
    slips: dict[Mistake, Like] = {
        "bernoulli": {UPDATE_SWAPPED: vector([a + n - s, b + s]), ALL_TRIALS: vector([a + s, b + n])},
        "poisson": {UPDATE_SWAPPED: vector([a + n, b + s])},
        "exponential": {UPDATE_SWAPPED: vector([a + s, b + n])},
        "gaussian": {ONE_OBSERVATION: vector(_updated(data, prior, constant(1), s / n))},
        "uniform": {ONE_OBSERVATION: vector(_updated(data, prior, constant(1), s))},
    }[data.model]  # type: ignore[assignment]
    posterior = work.step(
        "posterior",
        vector(updated),
        symbol=f"[{', '.join(letters)}]",
        prompt=f"The posterior is also a {prior.type.title()} distribution. Find its "
        f"{'mean and variance' if is_gaussian else 'parameters'}, as $[{', '.join(letters)}]$.",
        why="Multiply the likelihood by the prior. The posterior is proportional to "
        f"${POSTERIOR_REASONS[data.model]}$. "
        + ("Complete the square." if is_gaussian else "Compare this with the form of the prior."),
        mistakes=slips,
        weight=2,
        hint=r"Multiply the likelihood by the prior's density, collect the factors that have $\theta$ in them, and "
        "compare the result with the form of the prior.",
    )
    first, second = (named(letter, item(posterior, index)) for index, letter in enumerate(letters))
    mode, mean = _mode_and_mean(prior.type, first, second)
    why, shape = MODE_REASONS[prior.type], work.value(posterior)
    if prior.type in ("beta", "gamma") and min(shape[: 1 + (prior.type == "beta")]) < 1:
        mode = constant(int(shape[0] >= 1))
        why = "The posterior density grows without bound towards one end of its range, so the estimate is that end."
    elif work.asks("map_estimator"):
        mode = any_of(mode, at(_map_estimator(data, prior, work), {"n": n, "S": s, _letter(data): s}))
    peak, plain = work.value(mode), earlier("mle")
    work.step(
        "map",
        mode,
        symbol=MAP,
        prompt=r"Compute the maximum a posteriori (MAP) estimate of $\theta$.",
        why=why,
        mistakes={NO_PRIOR: MODELS[data.model].estimator(n, s)} | ({} if is_gaussian else {MEAN_FOR_MODE: mean}),
        hint=r"Find the value of $\theta$ at which the posterior density, or its logarithm, is largest.",
    )
    work.step(
        "posterior_mean",
        mean,
        symbol=r"\mathbb{E}[\theta \mid \text{data}]",
        prompt=r"Compute the posterior mean of $\theta$.",
        why=f"Use the formula for the mean of a {prior.type.title()} distribution, with the posterior's parameters.",
        mistakes={} if is_gaussian else {MODE_FOR_MEAN: _mode_and_mean(prior.type, first, second)[0]},
        hint="The posterior has the same form as the prior, so its mean comes from the same formula.",
    )
    if data.model != "uniform":
        work.prefer(abs(peak - work.value(plain)) > max(peak, 0.5) / 20, "a prior that moves the estimate")
        work.explain(_densities(prior, shape, float(work.value(plain))))


def _map_estimator(data: Data, prior: Prior, work: Work) -> Expr:
    updated = _updated(data, prior, N, M if data.model == "uniform" else S)
    mode, mean = _mode_and_mean(prior.type, *updated)
    return _general_formula(
        "map_estimator",
        mode,
        data,
        work,
        symbol=MAP,
        prompt=f"Derive the MAP estimator ${MAP}$ for any sample and this prior, in terms of "
        + ("$M$." if data.model == "uniform" else "$n$ and $S$."),
        why=f"{MODE_REASONS[prior.type]} Write the posterior's parameters in terms of the sample.",
        mistakes={} if prior.type == "gaussian" else {MEAN_FOR_MODE: mean},
        hint="Add the logarithm of the prior's density to the log-likelihood, and maximise the sum.",
    )


def _densities(prior: Prior, posterior: Sequence[Fraction], estimate: float) -> Figure:
    """The prior and the posterior, each scaled to a peak of 1, with the maximum likelihood estimate."""
    pairs = [(float(a), float(b)) for a, b in (prior.pair, posterior)]
    low, high = 0.0, 1.0
    if prior.type == "gamma":
        high = max(1.1 * estimate, *((a + 2.5 * math.sqrt(a)) / b for a, b in pairs))
    elif prior.type == "gaussian":
        ends = [estimate - 1, estimate + 1, *(a + side * math.sqrt(b) for a, b in pairs for side in (-3, 3))]
        low, high = min(ends), max(ends)
    places = [low + (high - low) * (step + 0.5) / 80 for step in range(80)]

    def curve(a: float, b: float) -> tuple[tuple[float, float], ...]:
        if prior.type == "gaussian":
            heights = [-((t - a) ** 2) / (2 * b) for t in places]
        else:
            heights = [
                (a - 1) * math.log(t) + ((b - 1) * math.log(1 - t) if prior.type == "beta" else -b * t) for t in places
            ]
        top = max(heights)
        return tuple(
            (float(f"{t:.6g}"), round(math.exp(height - top), 3)) for t, height in zip(places, heights, strict=True)
        )

    marks = (
        Polyline(curve(*pairs[0]), "dashed", "prior"),
        Polyline(curve(*pairs[1]), "solid", "posterior"),
        Polyline(((estimate, 0), (estimate, 1.1)), "dotted", "MLE"),
    )
    plot = Plot((low, high), (0, 1.1), marks, r"$\theta$", "Relative density", equal_scale=False)
    alt = "The prior and posterior densities of the parameter, and a line at the maximum likelihood estimate."
    return Figure((plot,), alt, "The data moves the prior towards the MLE. Each density is scaled to a peak of 1.")


def _likelihood_at(value: Fraction, data: Data, n: Expr, s: Expr) -> Expr:
    theta = given(value, r"\theta")
    if data.model == "bernoulli":
        return theta**s * (1 - theta) ** (n - s)
    if data.model == "exponential":
        return theta**n * exp(-theta * s)
    if data.model == "uniform":
        return when(theta >= s, 1 / theta**n, 0)
    if data.model == "poisson":
        factorials = given(math.prod(math.factorial(int(each)) for each in data.x), r"\prod_i x_i!")
        return theta**s * exp(-n * theta) / factorials
    squares, noise = (
        given(sum((each - value) ** 2 for each in data.x), r"\sum_i (x_i - \theta)^2"),
        given(data.noise, r"\sigma^2"),
    )
    return exp(-squares / (2 * noise)) / (2 * parse("pi", {}) * noise) ** (n / 2)


def _likeliest(values: Sequence[Fraction], shares: Sequence[Expr]) -> Expr:
    """The value with the largest share. Where several tie, each is right."""
    wins = [each >= largest(shares) for each in shares]
    first = largest(values, where=wins)
    return any_of(result_of(first), *(when(won, value, first) for won, value in zip(wins, values, strict=True)))


def _with_table(data: Data, values: list[Fraction], chances: list[Fraction], n: Expr, s: Expr, work: Work) -> None:
    if data.model == "poisson" and sum(data.x) > 150:
        raise AuthorError("data.x: the counts are too large for a table of likelihoods. Use a gamma prior.")
    factors = "probabilities" if data.model in ("bernoulli", "poisson") else "densities"
    instruction = r"Compute the likelihood $L(\theta)$ of the sample, in its given order, for each value of $\theta$."
    likelihoods = [
        work.step(
            f"likelihood.{number}",
            _likelihood_at(value, data, n, s),
            symbol=f"L({tex.value(value)})",
            prompt=rf"Compute the likelihood $L(\theta)$ of the sample, in its given order, "
            rf"for $\theta = {tex.value(value)}$.",
            why=f"Multiply the {factors} of the observations."
            + r" An observation above $\theta$ has density 0." * (data.model == "uniform"),
            cell=Cell("Likelihoods", r"$\theta$", maths(value), r"$L(\theta)$", instruction),
            hint=f"The observations are independent, so multiply their {factors}.",
        )
        for number, value in enumerate(values, 1)
    ]
    joints = [product_of([given(chance), each]) for chance, each in zip(chances, likelihoods, strict=True)]
    if max(map(work.value, joints)) < LEAST_LIKELIHOOD:
        raise AuthorError(
            "data: the sample is impossible, or too unlikely to tabulate, for every value that the prior allows. "
            "Change the prior's values, or use fewer observations."
        )
    # Ratios to the largest are compared, since tiny floats would count as equal.
    best = _likeliest(values, [each / abs(largest(likelihoods)) for each in likelihoods])
    work.step(
        "mle",
        best,
        symbol=MLE,
        prompt=r"Find the maximum likelihood estimate of $\theta$.",
        why=r"Only the values in the table are possible, so take the one with the largest likelihood.",
        mistakes={UNRESTRICTED: MODELS[data.model].estimator(n, s)},
        weight=Fraction(1, 2),
        hint="Compare the likelihoods of the values in the table.",
    )
    products = work.aside(
        "joint",
        named(r"P(\theta)\,L(\theta)", vector(joints)),
        symbol=r"\mathbf{q}",
        why="Multiply each likelihood by its prior probability.",
    )
    posterior = work.step(
        "posterior",
        products / worked(total(products)),
        symbol=r"P(\theta \mid \text{data})",
        prompt=r"Compute the posterior probability of each value of $\theta$, in the order of the table.",
        why="Divide the products by their sum.",
        mistakes={NOT_NORMALISED: products, NO_PRIOR: vector(likelihoods) / total(likelihoods)},
        weight=2,
        hint="By Bayes' rule, the posterior is proportional to the prior times the likelihood.",
    )
    shares = [item(posterior, index) for index in range(len(values))]
    mode = _likeliest(values, shares)
    mean = named(
        r"\sum_\theta \theta\,P(\theta \mid \text{data})",
        total(given(v) * p for v, p in zip(values, shares, strict=True)),
    )
    work.step(
        "map",
        mode,
        symbol=MAP,
        prompt=r"Find the maximum a posteriori (MAP) estimate of $\theta$.",
        why="Take the value with the largest posterior probability.",
        mistakes={NO_PRIOR: best, MEAN_FOR_MODE: mean},
        weight=Fraction(1, 2),
        hint="Compare the posterior probabilities of the values in the table.",
    )
    work.step(
        "posterior_mean",
        mean,
        symbol=r"\mathbb{E}[\theta \mid \text{data}]",
        prompt=r"Compute the posterior mean of $\theta$.",
        why="Weight each value by its posterior probability.",
        mistakes={MODE_FOR_MEAN: mode},
        hint=Hint(),
    )
    for shown in (likelihoods, shares):
        second, top = sorted(map(work.value, shown))[-2:]
        work.prefer(top > 1.1 * second, "a clear best value")
    work.prefer(work.value(mode) != work.value(best), "a prior that changes the estimate")


PRIOR_DENSITIES = {
    "beta": (r"$p(\theta) \propto \theta^{a - 1} (1 - \theta)^{b - 1}$", "a / (a + b)"),
    "gamma": (r"$p(\theta) \propto \theta^{a - 1} e^{-b\theta}$", "a / b"),
    "pareto": (r"$p(\theta) \propto \theta^{-(a + 1)}$ for $\theta \ge b$", "ab / (a - 1)"),
}


def _introduce(data: Data, work: Work) -> None:
    described, prior = MODELS[data.model].described, data.prior
    if data.fits_variance:
        described = r"a Gaussian distribution with unknown mean $\mu$ and variance $\sigma^2$"
    elif data.model == "gaussian":
        described += rf" and known variance $\sigma^2 = {tex.value(data.noise)}$"
    sample = rf",\ {tex.BREAK}".join(map(tex.value, data.x))
    observed = f"The $n = {len(data.x)}$ observations are" if len(data.x) > 1 else "The only observation ($n = 1$) is"
    statistics = [
        r"$S = \sum_i x_i$",
        *[r"$Q = \sum_i x_i^2$"] * data.fits_variance,
        *[r"$M = \max_i x_i$"] * (data.model == "uniform"),
    ]
    work.say(
        data.story or "We want to estimate a distribution from a sample.",
        f"{observed} ${sample}$. Assume that each observation $x_i$ is drawn independently from {described}. "
        f"Let {listing(statistics)}.",
    )
    if prior and prior.values and prior.p:
        work.say(
            r"The parameter $\theta$ can take only the values below, with these prior probabilities.",
            Table(
                (r"$\theta$", *map(maths, prior.values)),
                ((r"$P(\theta)$", *map(maths, prior.p)),),
                "l" + "r" * len(prior.p),
            ),
        )
    elif prior and any(map(work.asks, ("posterior", "map_estimator", "map", "posterior_mean"))):
        first, second = map(tex.value, prior.pair)
        if prior.type == "gaussian":
            work.say(
                rf"The prior on $\theta$ is Gaussian, with mean $\mu_0 = {first}$ and variance $\tau^2 = {second}$."
            )
        else:
            density, mean = PRIOR_DENSITIES[prior.type]
            work.say(
                rf"The prior on $\theta$ is a {prior.type.title()} distribution with $a = {first}$ and $b = {second}$."
            )
            work.state(
                f"A {prior.type.title()} distribution has density {density}"
                + (f", and mean ${mean}$." if work.asks("posterior_mean") else ".")
            )
    if work.asks("log_likelihood"):
        work.state("Use natural logarithms.")


TOPIC = Topic(SUBJECT, "MLE and MAP", "Derive an estimator from the log-likelihood, and add a prior.", order=1020)
FAMILY = Family(
    "Estimating a parameter",
    Data,
    Fields,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    roles=Roles(features="", labels="", query=("prior",)),
    symbols={"unknown": "theta", "features": "x", "examples": "n"},
)
