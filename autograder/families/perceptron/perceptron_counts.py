"""Recover a perceptron's weights from the number of mistakes that it made on each point."""

from collections import Counter
from fractions import Fraction
from itertools import islice
from typing import Self

from pydantic import Field, NonNegativeInt, model_validator

from autograder.authoring import AuthorError, Dataset, Dice, Exact, Expr, Family, Fields, Hint, Lesson, Like, Mistake
from autograder.authoring import Positive, Redraw, Sign, Topic, Vector, Work, algorithms, dot, given, linalg, named
from autograder.authoring import points_table, set_of, signed_column, tex, total, when, worked

NO_LABEL = Mistake("no-label", "Multiply each update by the label, so that a negative point is subtracted.", True)
ONCE_EACH = Mistake("once-each", "A point causes an update every time it is misclassified, not just once.", True)
NO_START = Mistake("no-start", "The updates are added to the initial values, which are not zero here.", True)
NO_BIAS = Mistake("score-without-bias", "The score includes the bias.")
USED = Mistake("used-points", "Those are the points that did cause updates, so removing one would change the run.")

MOST_TRIES = 200
MOST_PASSES = 6
W, X, Y = r"\mathbf{w}", r"\mathbf{x}", "y^{(i)}"


class Data(Dataset):
    y: list[Sign]
    counts: list[NonNegativeInt]
    w0: Vector | None = None
    b0: Exact = Fraction(0)
    rate: Positive = Fraction(1)
    query: Vector | None = None

    @model_validator(mode="after")
    def _has_matching_lengths(self) -> Self:
        self.check_length("counts", len(self.x), "one for each point")
        self.check_length("w0", self.features, "one for each feature")
        self.check_length("query", self.features, "one for each feature")
        if not any(self.counts):
            raise ValueError("counts: all are 0, so the perceptron never updated. Give some point a mistake")
        return self


class Conventions(Fields):
    bias: bool = True


class Options(Lesson):
    points: int | None = Field(None, ge=5, le=8)
    features: int | None = Field(None, ge=2, le=4)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Take the counts from a real run to convergence, in which one point is missed repeatedly and some never are."""
    count, features = options.points or options.sized(5, 6, 7), options.features or options.sized(2, 3, 3)
    size = features + conventions.bias
    for _ in range(MOST_TRIES):
        hidden = [dice.integer(-3, 3) for _ in range(size)]
        rows = [[*(dice.integer(-4, 4) for _ in range(features)), 1][:size] for _ in range(count)]
        sides = [sum(a * b for a, b in zip(hidden, row, strict=True)) for row in rows]
        y = [1 if side > 0 else -1 for side in sides]
        if 0 in sides or min(y.count(1), y.count(-1)) < 2 or len(set(map(tuple, rows))) < count:
            continue
        start = [dice.integer(-2, 2) if options.difficulty == "hard" else 0 for _ in range(size)]
        run = list(islice(algorithms.visits(start, rows, y, 1, "mistake"), MOST_PASSES * count))
        missed = Counter(visit.row for visit in run if visit.wrong)
        if len(run) == MOST_PASSES * count or not 3 <= len(missed) <= min(4, count - 2) or max(missed.values()) < 2:
            continue
        final, query = run[-1].weights, [dice.integer(-4, 4) for _ in range(features)]
        x, score = [row[:features] for row in rows], linalg.inner(final, [*query, 1][:size])
        if all(final) and score and query not in x and sum(map(bool, query)) > 1:
            counts, b0 = [missed[row] for row in range(count)], start[-1] * conventions.bias
            return Data.model_validate(
                {"x": x, "y": y, "counts": counts, "w0": start[:features], "b0": b0, "query": query}
            )
    raise Redraw(f"a short run on {count} points that misses one of them twice")


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    if data.b0 and not conventions.bias:
        raise AuthorError("data.b0 is given, but conventions.bias is false. Remove one of them.")
    w0 = data.w0 or [Fraction(0)] * data.features
    _introduce(data, w0, conventions.bias, work)
    formula, mistakes = _after_updates(data, w0, [given(point) for point in data.x])
    w = work.step(
        "w",
        formula,
        symbol=W,
        prompt=f"Compute the final weights ${W}$.",
        why=f"Every mistake on point $i$ adds the same vector, ${_eta(data)}{Y} {X}^{{(i)}}$. The order of the "
        "updates therefore does not affect their sum, and point $i$ contributes $m_i$ times.",
        mistakes=mistakes,
        weight=3,
        hint="Write down what one mistake on a point adds to the weights. How many times was that added?",
    )
    b = None
    if conventions.bias:
        formula, mistakes = _after_updates(data, data.b0, None)
        b = work.step(
            "b",
            formula,
            symbol="b",
            prompt="Compute the final bias $b$.",
            why=f"Every mistake on point $i$ adds ${_eta(data)}{Y}$ to the bias.",
            mistakes=mistakes,
            hint="Treat the bias as the weight of a feature that is always 1.",
        )
    if data.query is not None:
        _classify(data.query, w, b, work)
    unused = {row for row, count in enumerate(data.counts, 1) if not count}
    work.step(
        "removable",
        named(r"\{i : m_i = 0\}", set_of(unused)),
        prompt="Which points could have been left out of training without changing any update? List their numbers.",
        why="A visit to a correctly classified point changes nothing, so we can leave out exactly those points that "
        "were never misclassified.",
        mistakes={USED: set_of(set(range(1, len(data.x) + 1)) - unused)},
        hint="What does the perceptron do when it visits a point that it classifies correctly?",
    )


def _eta(data: Data) -> str:
    return "" if data.rate == 1 else r"\eta "


def _introduce(data: Data, w0: list[Fraction], bias: bool, work: Work) -> None:
    start = f"${W} = {tex.value(w0)}$" + f" and $b = {tex.value(data.b0)}$" * bias
    counts = {"Mistakes $m_i$": [f"${count}$" for count in data.counts]}
    work.say(
        "A perceptron was trained on the following points. The table shows how many times each was misclassified.",
        points_table(data.x, signed_column(data.y) | counts),
        f"Training started from {start}.",
    )
    score = rf"${W} \cdot {X} + b$" if bias else rf"${W} \cdot {X}$, with no bias"
    update = rf"${W} \leftarrow {W} + {_eta(data)}y\,{X}$" + rf" and $b \leftarrow b + {_eta(data)}y$" * bias
    update += rf", with learning rate $\eta = {tex.value(data.rate)}$" * (data.rate != 1)
    work.state(f"The perceptron predicts the sign of the score {score}.", f"After a mistake, it updates {update}.")


def _after_updates(
    data: Data, start: Fraction | list[Fraction], points: list[Expr] | None
) -> tuple[Expr, dict[Mistake, Like]]:
    """The final weights, or with no `points` the final bias, and what each mistake makes of them."""
    has_start = any(start) if isinstance(start, list) else bool(start)

    def summed(counts: list[int], labels: list[Fraction], from_start: bool = has_start) -> Expr:
        signed = {row: given(count * labels[row]) for row, count in enumerate(counts) if count}
        change = total(each * points[row] if points else each for row, each in signed.items())
        change = change if data.rate == 1 else given(data.rate) * change
        return given(start) + change if from_start else change

    mistakes: dict[Mistake, Like] = {
        NO_LABEL: summed(data.counts, [abs(label) for label in data.y]),
        ONCE_EACH: summed([min(count, 1) for count in data.counts], data.y),
    }
    if has_start:
        mistakes[NO_START] = summed(data.counts, data.y, from_start=False)
    symbol = (f"{W if points else 'b'}^{{(0)}} + " if has_start else "") + rf"{_eta(data)}\sum_i m_i {Y}"
    return named(symbol + f" {X}^{{(i)}}" * bool(points), summed(data.counts, data.y)), mistakes


def _classify(query: list[Fraction], w: Expr, b: Expr | None, work: Work) -> None:
    product = dot(w, given(query, X))
    score = work.step(
        "score",
        worked(product if b is None else product + b),
        symbol="s",
        prompt=f"Compute the trained perceptron's score for the new point ${X} = {tex.point(query)}$.",
        why="A new point is scored with the final weights.",
        mistakes={} if b is None else {NO_BIAS: product},
        weight=2,
        hint=Hint("Score the new point just as you would a training point."),
    )
    value = work.value(score)
    if not value and work.asks("predict"):
        work.state("A score of exactly 0 predicts $+1$.")
    work.step(
        "predict",
        when(score >= 0, "+1", "-1"),
        prompt="Which label does it predict for the new point?",
        why=f"The score is {'positive' if value > 0 else 'negative' if value else 'zero'}.",
        options=["+1", "-1"],
        weight=Fraction(1, 2),
        hint="Look at the sign of the score.",
    )


TOPIC = Topic(
    "The perceptron",
    "Weights from mistake counts",
    "Recover the final weights from how often each point was misclassified.",
    order=315,
)
SYMBOLS = {"weights": "w", "bias": "b", "rate": "eta", "features": "x", "label": "y"}
FAMILY = Family(
    "Perceptron weights from mistake counts", Data, Conventions, Options, draw, solve, topic=TOPIC, symbols=SYMBOLS
)
