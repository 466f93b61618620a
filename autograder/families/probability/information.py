"""Measure information: the entropies of a joint distribution, or how far one distribution is from another."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from autograder.authoring import AuthorError, Dice, E, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Redraw, Rows
from autograder.authoring import Table, Text, Topic, Vector, Work, any_of, given, literal, log, maths, named, ratio
from autograder.authoring import total, vector, when, worked
from autograder.families.probability.shared import SUBJECT, check_distribution

OTHER_BASES = {
    "e": Mistake("natural-log", "You used natural logarithms (ln). Check the base that the conventions give."),
    10: Mistake("log-ten", "You used base 10, as a calculator's log key does. To change base, divide by log(base)."),
    2: Mistake("log-two", "You used base 2. Check the base that the conventions give."),
}
NO_MINUS = Mistake("no-minus", "The logarithm of a probability is negative, so the sum needs its minus sign.")
AS_INDEPENDENT = Mistake(
    "as-independent", "Entropies add only for independent variables. Work from the table's own entries.", True
)
OTHER_WAY = Mistake("other-way", "You conditioned on the wrong variable. The one after the bar is known.", True)
UNWEIGHTED = Mistake("unweighted", "You took a plain average. Weight each known value by its probability.", True)
REMAINDER = Mistake("remainder", "That is the uncertainty that remains. Mutual information is what is removed.", True)
SWAPPED = Mistake("swapped", "The two distributions are swapped. The first one supplies the weights of the sum.")
CROSS_AS_KL = Mistake("cross-entropy", "That is the cross-entropy. The divergence is only its excess over the entropy.")

MOST_CELLS = 64
Base = Literal[2, "e", 10]
UNITS = {2: "base 2, so answers are in bits", "e": "natural, so answers are in nats", 10: "base 10"}
LOG_TEX = {2: r"\log_2", "e": r"\ln", 10: r"\log_{10}"}


class Conventions(Fields):
    log_base: Annotated[Base, BeforeValidator(lambda base: {"2": 2, "10": 10}.get(str(base), base))] = 2


class Data(Fields):
    story: str | None = None  # Markdown
    joint: Rows | None = None  # probabilities, or counts
    p: Vector | None = None
    q: Vector | None = None
    x_values: list[Text] | None = None  # the names of the rows, or of the outcomes of p and q
    y_values: list[Text] | None = None

    @property
    def cases(self) -> Fraction:
        """The sum of the joint table, which is 1 unless it holds counts."""
        return sum((cell for row in self.joint or () for cell in row), Fraction(0))

    @model_validator(mode="after")
    def _are_distributions(self) -> Self:
        if self.joint and not (self.p or self.q):
            cells, sizes = [cell for row in self.joint for cell in row], (len(self.joint), len(self.joint[0]))
            if len(cells) > MOST_CELLS:
                raise ValueError(f"joint has {len(cells)} entries. Use at most {MOST_CELLS}")
            are_counts = self.cases > 1 and all(cell.denominator == 1 and cell >= 0 for cell in cells)
            check_distribution("joint", [cell / self.cases for cell in cells] if are_counts else cells)
        elif self.p and self.q and not self.joint:
            sizes = (len(self.p), 0)
            if len(self.q) != len(self.p):
                raise ValueError(f"q has {len(self.q)} entries but needs {len(self.p)}, as p has")
            check_distribution("p", self.p)
            check_distribution("q", self.q)
            if any(p and not q for p, q in zip(self.p, self.q, strict=True)):
                raise ValueError("q is 0 where p is not, so the divergence is infinite. Make that entry of q positive")
        else:
            raise ValueError("give either joint, or both p and q")
        for name, size in zip(("x_values", "y_values"), sizes, strict=True):
            if (names := getattr(self, name)) is not None and len(names) != size:
                raise ValueError(f"{name} has {len(names)} entries but needs {size}")
        return self


class Options(Lesson):
    form: Literal["joint", "divergence"] = "joint"
    goal: Literal["independent", "determined"] | None = None


# A story, and the values of X and of Y.
PAIRS = (
    ("A commuter records how she travels, $X$, and the weather, $Y$.", "bus bike walk", "sun cloud rain"),
    ("A café records each customer's drink, $X$, and snack, $Y$.", "coffee tea juice", "cake toast fruit"),
    ("A radio link is sent a symbol $X$, and delivers a symbol $Y$.", "dot dash gap", "short long faint"),
    ("A ranger records each bird's species, $X$, and where it was seen, $Y$.", "wren finch crow", "wood field shore"),
)
# A story, and its outcomes.
MODELS = (
    ("A forecaster's model $q$ stands in for the true distribution $p$ of the weather.", "sun cloud rain fog snow"),
    ("A language model gives the next word the distribution $q$. Its true distribution is $p$.", "the a this my one"),
    ("A classifier outputs the distribution $q$ for a blurred photo whose soft label is $p$.", "cat dog fox wolf hare"),
)


def _shares(dice: Dice, count: int, parts: int) -> list[Fraction]:
    """A distribution with no zeros, in so many equal parts."""
    cuts = sorted(dice.sample(range(1, parts), count - 1))
    return [Fraction(high - low, parts) for low, high in pairwise([0, *cuts, parts])]


def _halves(dice: Dice, count: int) -> list[Fraction]:
    """A distribution of powers of a half, down to a sixteenth, whose logarithms need no calculator."""
    shares = [Fraction(1)]
    while len(shares) < count:
        shares.remove(whole := dice.choice([each for each in shares if each > Fraction(1, 16)]))
        shares += [whole / 2] * 2
    return dice.shuffled(shares)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    if not options.calculator and conventions.log_base != 2:
        raise AuthorError("draw: calculator = false needs log_base = 2.")
    if options.form == "joint":
        return _draw_joint(dice, options)
    if options.goal:
        raise AuthorError('draw: a goal is about a joint distribution. Remove it, or set form = "joint".')
    count = options.sized(3, 4, 5) if options.calculator else options.sized(4, 5, 5)
    p, q = (_shares(dice, count, 20) if options.calculator else _halves(dice, count) for _ in "pq")
    if sorted(p) == sorted(q):
        raise Redraw
    story, outcomes = dice.choice(MODELS)
    return Data(story=story, p=p, q=q, x_values=outcomes.split()[:count])


def _draw_joint(dice: Dice, options: Options) -> Data:
    height, width = options.sized((2, 2), (2, 3), (3, 3)) if options.calculator else (3, 3)

    def distribution(count: int, parts: int) -> list[Fraction]:
        return _shares(dice, count, parts) if options.calculator else _halves(dice, count)

    if options.goal == "independent":
        down, across = distribution(height, 10), distribution(width, 10)
        joint = [[a * b for b in across] for a in down]
    elif options.goal == "determined":
        height, width = 2, 3
        owners, across = dice.shuffled([0, 1, dice.integer(0, 1)]), distribution(width, 20)
        joint = [[share * (owner == row) for share, owner in zip(across, owners, strict=True)] for row in range(height)]
    else:
        zeros = options.sized(0, 1, 2) if options.calculator else dice.integer(2, 4)
        cells = dice.shuffled([*distribution(height * width - zeros, 20), *[Fraction(0)] * zeros])
        joint = [cells[start : start + width] for start in range(0, len(cells), width)]
    rows, columns = list(map(sum, joint)), list(map(sum, zip(*joint, strict=True)))
    if not all([*rows, *columns]) or not (options.calculator or all(each.numerator == 1 for each in rows + columns)):
        raise Redraw
    if options.calculator and (sorted(rows) == sorted(columns) or len(set(rows)) == 1):
        raise Redraw  # one entropy would give another away
    story, *names = dice.choice(PAIRS)
    return Data(story=story, joint=joint, x_values=names[0].split()[:height], y_values=names[1].split()[:width])


def fit(data: Data, options: Options, work: Work) -> None:
    if data.joint and not options.goal:
        work.prefer(work.valid["mutual"][0] > 0.05, "variables that clearly depend on each other")


def ask(data: Data, conventions: Conventions) -> list[str]:
    if not data.joint:
        return ["*"]
    return ["marginal.*", "entropy.x", "entropy.y", "entropy.joint", "entropy.x_given_y", "mutual"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    has_zero = any(0 in row for row in data.joint or [data.p or []])
    work.state(f"Logarithms are {UNITS[conventions.log_base]}." + r" Take $0 \log 0 = 0$." * has_zero)
    if data.joint:
        _solve_joint(data, data.joint, conventions.log_base, work)
    else:
        _solve_divergence(data, data.p or [], data.q or [], conventions.log_base, work)


def _names(names: list[str] | None, count: int) -> list[str]:
    return list(map(literal, names)) if names else [str(number) for number in range(1, count + 1)]


def _log(value: Like, base: Base) -> Expr:
    return log(value, E if base == "e" else base)


def _surprise(weights: Sequence[Expr], chances: Sequence[Expr], base: Base) -> Expr:
    """The mean of minus the logarithm of each chance: an entropy, where the weights are the chances."""
    return total(worked(-(weight * _log(chance, base))) for weight, chance in zip(weights, chances, strict=True))


def _in_other_bases(formula: Callable[[Base], Expr], base: Base) -> dict[Mistake, Like]:
    return {mistake: formula(other) for other, mistake in OTHER_BASES.items() if other != base}  # type: ignore[arg-type]


def _entropy_step(
    name: str,
    symbol: str,
    chances: Sequence[Expr],
    base: Base,
    work: Work,
    why: str,
    also: dict[Mistake, Like] | None = None,
) -> Expr:
    entropy, index = _surprise(chances, chances, base), "{ij}" if name == "entropy.joint" else "i"
    mistakes = _in_other_bases(lambda other: _surprise(chances, chances, other), base)
    return work.step(
        name,
        named(rf"-\sum_{index} p_{index} {LOG_TEX[base]} p_{index}", entropy),
        symbol=symbol,
        prompt=f"Compute the {'joint ' * (index != 'i')}entropy ${symbol}$.",
        why=why,
        mistakes={**mistakes, NO_MINUS: -entropy, **(also or {})},
        hint=Hint(),
    )


def _solve_joint(data: Data, joint: list[list[Fraction]], base: Base, work: Work) -> None:
    header = ("", *(f"$Y$ = {name}" for name in _names(data.y_values, len(joint[0]))))
    lines = zip(_names(data.x_values, len(joint)), joint, strict=True)
    work.say(
        data.story or "The random variables $X$ and $Y$ are observed together.",
        "The table gives their joint distribution."
        if data.cases == 1
        else f"The table counts {data.cases} cases. Take each count's share of them as its probability.",
        Table(header, tuple((f"$X$ = {name}", *map(maths, row)) for name, row in lines), "l" + "r" * len(joint[0])),
    )
    rows = [[given(cell) if data.cases == 1 else ratio(given(cell), data.cases) for cell in row] for row in joint]
    tables = {"X": rows, "Y": list(map(list, zip(*rows, strict=True)))}
    marginals, entropies = {}, {}
    for letter, line in (("X", "row"), ("Y", "column")):
        marginal = work.step(
            f"marginal.{letter.lower()}",
            vector(map(total, tables[letter])),
            symbol=f"P({letter})",
            prompt=f"Find the marginal distribution of ${letter}$, as a vector in the table's order.",
            why=f"Each value of ${letter}$ has a {line} of the table, so add up each {line}.",
            hint=f"To find the probability of a value of ${letter}$, add over every value of the other variable.",
        )
        marginals[letter] = [marginal[at] for at in range(len(tables[letter]))]
    for letter, chances in marginals.items():
        possible = [each for each in chances if work.value(each)]
        why = f"Sum over the marginal distribution of ${letter}$."
        entropies[letter] = _entropy_step(f"entropy.{letter.lower()}", f"H({letter})", possible, base, work, why)
    cells, added = [cell for row in rows for cell in row if work.value(cell)], total(entropies.values())
    why = "Treat each pair of values as one outcome, and sum over the entries of the table."
    both = _entropy_step("entropy.joint", "H(X, Y)", cells, base, work, why, {AS_INDEPENDENT: added})

    left = {}
    for hidden, known in ("XY", "YX"):
        # The chain rule is quicker, but a student may also average the entropies of the conditional distributions.
        within = {}
        for at, entries in enumerate(tables[known]):
            if chances := [cell / marginals[known][at] for cell in entries if work.value(cell)]:
                within[at] = _surprise(chances, chances, base)
        left[hidden] = work.step(
            f"entropy.{hidden.lower()}_given_{known.lower()}",
            any_of(both - entropies[known], total(marginals[known][at] * each for at, each in within.items())),
            symbol=rf"H({hidden} \mid {known})",
            prompt=rf"Compute the conditional entropy $H({hidden} \mid {known})$.",
            why=f"By the chain rule, this is the uncertainty in the pair that is left once ${known}$ is known.",
            mistakes={OTHER_WAY: both - entropies[hidden], UNWEIGHTED: total(within.values()) / len(within)},
            hint=Hint(),
        )
    ways = [entropies["X"] - left["X"], added - both]
    ways += [entropies["Y"] - left["Y"]] * work.asks("entropy.y_given_x")
    mutual = work.step(
        "mutual",
        any_of(*ways),
        symbol="I(X; Y)",
        prompt="Compute the mutual information $I(X; Y)$.",
        why="The mutual information is how much knowing $Y$ reduces the uncertainty in $X$.",
        mistakes={REMAINDER: left["X"]},
        hint=Hint(),
    )
    _independence_step(data, joint, mutual, work)


def _independence_step(data: Data, joint: list[list[Fraction]], mutual: Expr, work: Work) -> None:
    columns = list(map(sum, zip(*joint, strict=True)))
    holds = all(cell * data.cases == sum(row) * columns[at] for row in joint for at, cell in enumerate(row))
    answer = "yes" if holds else "no"
    work.step(
        "independent",
        # A mutual information that only rounding keeps from 0 does not settle it.
        any_of(answer, when(mutual > Fraction(5, 1000), "no", when(mutual == 0, "yes", answer))),
        symbol=r"\text{independent}",
        prompt="Are $X$ and $Y$ independent?",
        why="Two variables are independent exactly when their mutual information is 0.",
        options=["yes", "no"],
        hint="Independent variables tell nothing about each other: each joint probability is a product of marginals.",
    )


def _solve_divergence(data: Data, true: list[Fraction], model: list[Fraction], base: Base, work: Work) -> None:
    rows = (("$p$", *map(maths, true)), ("$q$", *map(maths, model)))
    work.say(
        data.story or "A model $q$ stands in for a true distribution $p$.",
        Table(("Outcome", *_names(data.x_values, len(true))), rows, "l" + "r" * len(true)),
    )
    p, q = ([given(each) for each, weight in zip(row, true, strict=True) if weight] for row in (true, model))
    is_finite_both_ways = len(p) == sum(map(bool, model))
    entropy = _entropy_step("entropy", "H(p)", p, base, work, "The entropy is the mean surprise of an outcome.")

    def divergence(first: list[Expr], second: list[Expr], unit: Base = base) -> Expr:
        return total(worked(a * _log(ratio(a, b), unit)) for a, b in zip(first, second, strict=True))

    def swapped(formula: Expr) -> dict[Mistake, Like]:
        return {SWAPPED: formula} if is_finite_both_ways else {}

    cross = work.step(
        "cross_entropy",
        named(rf"-\sum_i p_i {LOG_TEX[base]} q_i", _surprise(p, q, base)),
        symbol="H(p, q)",
        prompt="Compute $H(p, q)$, the cross-entropy of the model $q$ on outcomes drawn from $p$.",
        why="Outcomes occur as $p$ says, but their surprise is measured by $q$.",
        mistakes=_in_other_bases(lambda other: _surprise(p, q, other), base)
        | {NO_MINUS: -_surprise(p, q, base), **swapped(_surprise(q, p, base))},
        hint=Hint(),
    )
    work.step(
        "kl",
        any_of(cross - entropy, divergence(p, q)),
        symbol=r"\mathrm{KL}(p \parallel q)",
        prompt=r"Compute the Kullback–Leibler divergence $\mathrm{KL}(p \parallel q)$.",
        why="The divergence is the extra surprise that comes from using $q$ in place of $p$.",
        mistakes={CROSS_AS_KL: cross, **swapped(divergence(q, p))},
        hint=Hint(),
    )
    if is_finite_both_ways:
        work.step(
            "kl_reverse",
            named(rf"\sum_i q_i {LOG_TEX[base]} \frac{{q_i}}{{p_i}}", divergence(q, p)),
            symbol=r"\mathrm{KL}(q \parallel p)",
            prompt=r"Compute the divergence in the other direction, $\mathrm{KL}(q \parallel p)$.",
            why="Now $q$ supplies the weights. The two directions differ in general, so KL is not a distance.",
            mistakes=_in_other_bases(lambda other: divergence(q, p, other), base) | {SWAPPED: divergence(p, q)},
            hint=Hint(),
        )


TOPIC = Topic(SUBJECT, "Entropy and information", "Find entropies, mutual information and KL divergence.", order=1050)
FAMILY = Family("Entropy and information", Data, Conventions, Options, draw, solve, ask, fit, topic=TOPIC)
