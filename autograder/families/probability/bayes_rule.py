"""Update a belief by Bayes' rule, one observation after another."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Dice, Exact, Expr, Family, Fields, Figure, Hint, Lesson, Like, Mistake
from autograder.authoring import Node, Redraw, Rows, Table, Text, Topic, Word, Work, any_of, argmax, as_list
from autograder.authoring import check_distinct, earlier, given, listing, literal, maths, named, product_of, tex, total
from autograder.authoring import variable, worked
from autograder.families.probability.shared import JOINT_AS_POSTERIOR, NO_PRIOR, SMALLEST_DRAWN, SUBJECT
from autograder.families.probability.shared import check_distribution

ONE_BRANCH = Mistake("one-branch", "That covers only the first hypothesis. Add a term for each of the others.")
REVERSED = Mistake(
    "reversed", "That is the probability of the observations given the hypothesis. The question is the other way round."
)
INDEPENDENT = Mistake(
    "independent",
    "The observations are independent only once the hypothesis is known. Multiply within each hypothesis, then add.",
)
LAST_ONLY = Mistake("last-only", "You used only the latest observation. The earlier ones still count.")
NO_COMPLEMENT = Mistake(
    "no-complement", "The table gives the probability of the opposite of what was observed. Subtract it from 1."
)

MOST_HYPOTHESES = MOST_OBSERVATIONS = 8


def _as_rows(likelihood: Any) -> Any:
    is_flat = isinstance(likelihood, list) and likelihood and not any(isinstance(row, list) for row in likelihood)
    return [likelihood] if is_flat else likelihood


class Data(Fields):
    story: str | None = None  # Markdown
    prior: Annotated[list[Exact], BeforeValidator(as_list), Field(min_length=1, max_length=MOST_HYPOTHESES)]
    likelihood: Annotated[Rows, BeforeValidator(_as_rows)]
    hypotheses: list[Text] | None = None
    observations: list[Text] | None = None
    opposites: list[Word] | None = None  # where one is not empty, the sheet gives its probability instead

    @property
    def priors(self) -> list[Fraction]:
        """One for each hypothesis. A lone prior is that of the first of two."""
        return self.prior if len(self.prior) > 1 else [self.prior[0], 1 - self.prior[0]]

    def opposite(self, row: int) -> str:
        return self.opposites[row] if self.opposites else ""

    def joints(self, seen: int) -> list[Fraction]:
        """The probability of each hypothesis together with the first so many observations."""
        return [math.prod(column) for column in zip(self.priors, *self.likelihood[:seen], strict=True)]  # type: ignore[misc]

    @model_validator(mode="after")
    def _are_probabilities(self) -> Self:
        check_distribution("prior", self.priors)
        count, rows = len(self.priors), len(self.likelihood)
        if len(self.likelihood[0]) != count:
            raise ValueError(f"each row of likelihood needs {count} entries: one for each hypothesis")
        if rows > MOST_OBSERVATIONS:
            raise ValueError(f"likelihood has {rows} rows. Use at most {MOST_OBSERVATIONS} observations")
        for number, row in enumerate(self.likelihood, 1):
            if not all(0 <= each <= 1 for each in row):
                raise ValueError(f"row {number} of likelihood must hold probabilities, from 0 to 1")
            if not any(self.joints(number)):
                raise ValueError(f"no hypothesis allows the observations up to row {number}, so there is no posterior")
        for name, needed in (("hypotheses", count), ("observations", rows), ("opposites", rows)):
            if (names := getattr(self, name)) is not None and len(names) != needed:
                raise ValueError(f"{name} has {len(names)} entries but needs {needed}")
        if self.opposites and not self.observations:
            raise ValueError("opposites needs observations, to say what each is the opposite of")
        check_distinct("the hypothesis", self.hypotheses or ())
        return self


class Options(Lesson):
    hypotheses: int | None = Field(None, ge=2, le=3)
    observations: int | None = Field(None, ge=1, le=3)
    goal: Literal["base-rate", "conflict"] | None = None


@dataclass(frozen=True)
class Story:
    """A rare case, a middling one and the usual one; and signs of the rare case, each with its opposite."""

    text: str
    hypotheses: tuple[str, str, str]
    signs: tuple[tuple[str, str], ...]


STORIES = (
    Story(
        "A vet examines a calf from a herd in which an infection is going round.",
        ("infected", "recovering", "healthy"),
        (
            ("the swab is positive", "the swab is negative"),
            ("the blood test is positive", "the blood test is negative"),
            ("the calf has a fever", "the calf has no fever"),
        ),
    ),
    Story(
        "A mail server must decide what kind of message has just arrived.",
        ("phishing", "advertising", "personal"),
        (
            ("the sender is unknown", "the sender is known"),
            ("the message has a link", "the message has no link"),
            ("the subject is in capitals", "the subject is not in capitals"),
        ),
    ),
    Story(
        "A factory inspects a bicycle frame as it leaves the welding line.",
        ("cracked", "dented", "sound"),
        (
            ("the camera flags it", "the camera passes it"),
            ("the ultrasound scan flags it", "the ultrasound scan passes it"),
            ("it fails the load test", "it passes the load test"),
        ),
    ),
    Story(
        "A bank reviews a card payment before it lets the money go.",
        ("fraudulent", "mistaken", "genuine"),
        (
            ("the shop is new to the customer", "the shop is familiar"),
            ("the payment is made at night", "the payment is made by day"),
            ("the amount is large", "the amount is small"),
        ),
    ),
    Story(
        "A survey team studies the rock at a site where it might drill a well.",
        ("water-bearing", "damp", "dry"),
        (
            ("the echo is strong", "the echo is weak"),
            ("the ground conducts well", "the ground conducts poorly"),
            ("reeds grow nearby", "no reeds grow nearby"),
        ),
    ),
)


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Draw a rare first hypothesis, and signs that point to it. An observation may be the absence of a sign."""
    count = options.hypotheses or options.sized(2, 2, 3 if options.calculator else 2)
    seen = options.observations or options.sized(2 if options.goal == "conflict" else 1, 2, 2)
    if options.goal == "conflict" and seen < 2:
        raise AuthorError('draw: goal = "conflict" needs two observations or more.')
    unit = 5 if options.calculator else 10  # in hundredths

    def share(low: int, high: int) -> Fraction:
        return Fraction(unit * dice.integer(math.ceil(low / unit), high // unit), 100)

    rare = Fraction(dice.integer(2, 20), 100) if options.calculator else share(10, 40)
    prior = [rare, *[share(15, 35)] * (count - 2)]
    prior.append(1 - sum(prior, Fraction(0)))
    rows = [[share(60, 95), *[share(35, 55)] * (count - 2), share(5, 30)] for _ in range(seen)]
    absent = [row > 0 and (row == 1 if options.goal == "conflict" else dice.integer(0, 2) == 0) for row in range(seen)]
    if len(set(map(tuple, rows))) < seen or any(row[0] + row[-1] == 1 for row in rows):
        raise Redraw  # a student could use the wrong number and never know
    story = dice.choice(STORIES)
    signs = dice.sample(story.signs, seen)
    data = Data(
        story=story.text,
        prior=prior,
        likelihood=[[1 - each for each in row] if lacks else row for row, lacks in zip(rows, absent, strict=True)],
        hypotheses=[story.hypotheses[0], *story.hypotheses[4 - count :]],
        observations=[sign[lacks] for sign, lacks in zip(signs, absent, strict=True)],
        opposites=[sign[0] * lacks for sign, lacks in zip(signs, absent, strict=True)] if any(absent) else None,
    )
    first = data.joints(1)
    if options.goal == "base-rate" and (rows[0][0] < 4 * rows[0][-1] or 5 * first[0] > 2 * sum(first)):
        raise Redraw("strong evidence for a hypothesis that stays unlikely")
    if any(data.joints(each + 1)[0] < SMALLEST_DRAWN for each in range(seen)):
        raise Redraw
    return data


def ask(data: Data, conventions: Fields) -> list[str]:
    return ["evidence.*", "posterior.*", "formula" if len(data.priors) == 2 else "best"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    _introduce(data, work)
    priors = [given(each, f"P(H_{{{h}}})") for h, each in enumerate(data.priors, 1)]
    rows = []
    for row in range(len(data.likelihood)):
        rows.append(_likelihoods(data, row, work))
        _update(data, priors, rows, work)
    work.explain(_tree(data), under="evidence.1")
    _best_step(data, priors, rows, work)
    if len(priors) == 2:
        _prior_steps(data, rows[0], work)


def _names(data: Data) -> list[str]:
    """Each hypothesis as Markdown."""
    names = data.hypotheses or [""] * len(data.priors)
    return [f"$H_{{{h}}}$" + f" ({literal(name)})" * bool(name) for h, name in enumerate(names, 1)]


def _events(seen: int) -> str:
    return ", ".join(f"E_{{{number}}}" for number in range(1, seen + 1))


def _introduce(data: Data, work: Work) -> None:
    count, rows = len(data.likelihood), [("Prior probability", *map(maths, data.priors))]
    for row, values in enumerate(data.likelihood):
        event = data.opposite(row) or (data.observations[row] if data.observations else "")
        heading = f"Probability that {literal(event)}" if event else f"Probability of $E_{{{row + 1}}}$"
        rows.append((heading, *(maths(1 - each if data.opposite(row) else each) for each in values)))
    said = [
        f"{literal(data.observations[row])} ($E_{{{row + 1}}}$)" if data.observations else f"$E_{{{row + 1}}}$"
        for row in range(count)
    ]
    work.say(
        data.story or "Use Bayes' rule to weigh some hypotheses against what is observed.",
        "Exactly one of the hypotheses below is true. Each column gives a hypothesis's prior, and then the "
        f"probability of {'each' if count > 1 else 'an'} event if that hypothesis is true.",
        Table(("", *_names(data)), tuple(rows), "l" + "r" * len(data.priors)),
        f"You observe {'that ' * bool(data.observations)}"
        f"{(', and then ' + 'that ' * bool(data.observations)).join(said)}.",
    )
    if count > 1:
        work.state("The observations are conditionally independent, given the hypothesis.")


def _likelihoods(data: Data, row: int, work: Work) -> list[Expr]:
    """An observation's probability under each hypothesis, worked out where the sheet gives its opposite's."""
    symbols = [rf"P(E_{{{row + 1}}} \mid H_{{{h}}})" for h in range(1, len(data.priors) + 1)]
    if not data.opposite(row):
        return [given(each, symbol) for each, symbol in zip(data.likelihood[row], symbols, strict=True)]
    return [
        work.aside(
            f"likelihood.{row + 1}.{h}",
            1 - given(1 - each),
            symbol=symbol,
            why=f"The table gives the probability of the opposite of $E_{{{row + 1}}}$, so subtract it from 1.",
            mistakes={NO_COMPLEMENT: given(1 - each)},
        )
        for h, (each, symbol) in enumerate(zip(data.likelihood[row], symbols, strict=True), 1)
    ]


def _products(*rows: list[Expr]) -> list[Expr]:
    return [product_of(column) for column in zip(*rows, strict=True)]


def _update(data: Data, priors: list[Expr], rows: list[list[Expr]], work: Work) -> None:
    """Define the evidence and the posterior after these observations."""
    seen, events = len(rows), _events(len(rows))
    joints, likelihoods, latest = _products(priors, *rows), _products(*rows), _products(priors, rows[-1])
    factors = "".join(rf"\,P(E_{{{number}}} \mid H_i)" for number in range(1, seen + 1))
    factors = factors if seen < 3 else r"\prod_k P(E_k \mid H_i)"
    evidences = [named(rf"\sum_i P(H_i){factors}", total(map(worked, joints)))]
    wrong: dict[Mistake, Like] = {NO_PRIOR: total(likelihoods), ONE_BRANCH: joints[0]}
    stepwise = []
    if seen > 1:
        wrong |= {INDEPENDENT: product_of(total(_products(priors, row)) for row in rows), LAST_ONLY: total(latest)}
    if seen > 1 and len(priors) == 2:  # the last posterior may serve as the new prior
        before = earlier(f"posterior.{seen - 1}")
        terms = _products([before, 1 - before], rows[-1])
        evidences.append(earlier(f"evidence.{seen - 1}") * total(terms))
        stepwise.append(terms[0] / total(terms))
    what = listing([f"$E_{{{number}}}$" for number in range(1, seen + 1)])
    evidence = work.step(
        f"evidence.{seen}",
        any_of(*evidences),
        symbol=f"P({events})",
        prompt=f"Compute $P({events})$, the overall probability of observing {what}.",
        why="The observation can arise under any hypothesis, so add up the ways, each weighted by its prior."
        if seen == 1
        else "Under one hypothesis the observations are independent, so multiply. Then add over the hypotheses.",
        mistakes=wrong,
        hint=Hint(),
    )
    wrong = {JOINT_AS_POSTERIOR: joints[0], REVERSED: likelihoods[0], NO_PRIOR: likelihoods[0] / total(likelihoods)}
    share = "By Bayes' rule, the posterior is this hypothesis's share of the total."
    work.step(
        f"posterior.{seen}",
        any_of(worked(joints[0]) / evidence, *stepwise),
        symbol=rf"P(H_1 \mid {events})",
        prompt=rf"Compute $P(H_1 \mid {events})$, the posterior probability of {_names(data)[0]} after {what}.",
        why=f"{share} {_in_counts(data)}" if seen == 1 else share,
        mistakes=wrong | ({LAST_ONLY: latest[0] / total(latest)} if seen > 1 else {}),
        hint=Hint(share),
    )


def _best_step(data: Data, priors: list[Expr], rows: list[list[Expr]], work: Work) -> None:
    names = data.hypotheses or [f"H{h}" for h in range(1, len(priors) + 1)]
    joints = {
        name: work.aside(
            f"joint.{h}",
            joint,
            symbol=f"P(H_{{{h}}}, {_events(len(rows))})",
            why="Every posterior has the same denominator, so compare the numerators.",
        )
        for h, (name, joint) in enumerate(zip(names, _products(priors, *rows), strict=True), 1)
    }
    work.step(
        "best",
        argmax(joints),
        symbol=r"\text{hypothesis}",
        prompt=f"Which hypothesis is the most probable after {'every' if len(rows) > 1 else 'the'} observation?",
        options=names,
        hint="Multiply each hypothesis's prior by its likelihoods, and compare the products.",
    )
    work.prefer(len(work.valid["best"]) == 1, "one most probable hypothesis")


def _prior_steps(data: Data, row: list[Expr], work: Work) -> None:
    """Ask how the first posterior depends on the prior, where there are two hypotheses."""
    (hit, alarm), p = row, variable("p")

    def posterior(first: Like, second: Like) -> Expr:
        return product_of([first, p]) / (product_of([first, p]) + product_of([second, 1 - p]))

    work.step(
        "formula",
        posterior(hit, alarm),
        symbol=r"P(H_1 \mid E_1)",
        prompt=r"Suppose instead that the prior of $H_1$ is $p$. Write $P(H_1 \mid E_1)$ as a formula in $p$.",
        why="Apply Bayes' rule as before, with the priors $p$ and $1 - p$.",
        mistakes={JOINT_AS_POSTERIOR: hit * p},
        kind="expression",
        variables=["p"],
        tex=tex.formula(posterior(*data.likelihood[0])),
        hint="If one of two hypotheses has the prior $p$, the other has $1 - p$. Put both into Bayes' rule.",
    )
    if all(data.likelihood[0]):
        work.step(
            "break_even",
            alarm / (hit + alarm),
            symbol="p",
            prompt="Find the prior of $H_1$ that would make the two hypotheses equally probable after $E_1$.",
            why=r"They are equally probable where $p\,P(E_1 \mid H_1) = (1 - p)\,P(E_1 \mid H_2)$. Solve for $p$.",
            hint="Call the prior $p$, and set the two joint probabilities equal to each other.",
        )


def _tree(data: Data) -> Figure:
    branches = []
    for h, (prior, chance) in enumerate(zip(data.priors, data.likelihood[0], strict=True), 1):
        leaves = (
            Node(f"$E_1$: {maths(prior * chance)}", maths(chance)),
            Node("not $E_1$", maths(1 - chance)),
        )
        branches.append(Node(f"$H_{{{h}}}$", maths(prior), leaves))
    alt = "A probability tree that branches on the hypothesis, and then on whether the first observation is made."
    return Figure((Node("start", children=tuple(branches)),), alt, "Multiply along each path that ends in $E_1$.")


def _in_counts(data: Data) -> str:
    """The first update as counts of cases, which is how most people see why the prior matters."""
    joints = data.joints(1)
    cases = math.lcm(*(each.denominator for each in joints))
    cases = next((10**power for power in range(2, 9) if 10**power % cases == 0), cases)
    own, others = (int(cases * each) for each in (joints[0], sum(joints[1:], Fraction(0))))
    return f"In {cases:,} cases, you would observe $E_1$ in {own:,} where $H_1$ is true, and in {others:,} others."


TOPIC = Topic(SUBJECT, "Bayes' rule", "Update a prior as one observation follows another.", order=1010)
FAMILY = Family("Bayes' rule", Data, Fields, Options, draw, solve, ask, topic=TOPIC)
