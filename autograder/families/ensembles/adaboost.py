"""Run AdaBoost for a few rounds, on given weak classifiers or on the best decision stumps."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Dice, E, Expr, Family, Fields, Figure, Hint, Lesson, Like, Line, Mistake
from autograder.authoring import Number, Redraw, Reuse, Rows, Sign, Table, Topic, Word, Work, any_of, argmin
from autograder.authoring import decimal_text, exp, given, has, item, listing, log, maths, named, pick, plots
from autograder.authoring import point_numbers, points_table, ratio, result_of, signed_column, sqrt, tex, total
from autograder.authoring import variable, vector, when, worked

UNWEIGHTED = Mistake("unweighted", "Every point was counted equally. Use the weights from the previous round.")
NO_HALF = Mistake("no-half", "The factor of one half is missing. Check the formula on the sheet.")
EXTRA_HALF = Mistake(
    "extra-half", "This version of AdaBoost has no factor of one half. Check the formula on the sheet."
)
LOG_BASE = Mistake("log-base", "That uses a logarithm to base 10. Use the natural logarithm.")
INVERTED = Mistake("inverted", "The ratio is upside down. A classifier that beats chance gets a positive vote.")
NOT_NORMALISED = Mistake("not-normalised", "The new weights must sum to 1. Divide each by their total.")
WRONG_WAY = Mistake("wrong-way", "The weights moved the wrong way. Misclassified points should become heavier.")
RESTARTED = Mistake("restarted", "The update started again from equal weights. Start from the previous round's.")
MAJORITY = Mistake("majority", "That is a plain majority vote. Weight each classifier's vote.", occasional=True)

MOST_POINTS, MOST_FEATURES, MOST_ROUNDS = 24, 6, 8
ROUNDS = 3
STORIES = {
    "spam": "A mail filter boosts simple rules to tell spam ($+1$) from other mail ($-1$).",
    "fraud": "A bank boosts simple rules to tell fraudulent payments ($+1$) from honest ones ($-1$).",
    "faces": "A camera boosts simple rules to tell patches with a face ($+1$) from those without ($-1$).",
    "fruit": "A packing line boosts simple rules to tell ripe fruit ($+1$) from unripe fruit ($-1$).",
}
Missed = frozenset[int]  # the points that a classifier gets wrong, numbered from 1


def _as_rounds(value: Any) -> Any:
    """A flat list of predictions is one round."""
    return [value] if isinstance(value, list) and not any(isinstance(row, list) for row in value) else value


class Data(Fields):
    x: Rows | None = None
    y: list[Sign]
    predictions: Annotated[list[list[Sign]], BeforeValidator(_as_rounds)] | None = None
    rounds: int | None = Field(None, ge=1, le=MOST_ROUNDS)
    headings: list[Word] | None = None
    story: Literal["spam", "fraud", "faces", "fruit"] | None = None

    @model_validator(mode="after")
    def _a_classifier_for_each_round(self) -> Self:
        if not 2 <= len(self.y) <= MOST_POINTS:
            raise ValueError(f"y has {len(self.y)} entries, but there must be 2 to {MOST_POINTS} points")
        if self.x and len(self.x) != len(self.y):
            raise ValueError(f"y has {len(self.y)} entries but needs {len(self.x)}: one for each row of x")
        if self.x and len(self.x[0]) > MOST_FEATURES:
            raise ValueError(f"x has {len(self.x[0])} features, but may have at most {MOST_FEATURES}")
        if self.predictions is None:
            if not self.x or len(set(map(tuple, self.x))) == 1:
                raise ValueError("give each round's predictions, or points x that differ, for stumps to split")
            return self
        for number, row in enumerate(self.predictions, 1):
            if len(row) != len(self.y):
                raise ValueError(f"row {number} of predictions has {len(row)} entries, but y has {len(self.y)}")
        if len(self.predictions) > MOST_ROUNDS:
            raise ValueError(f"predictions has {len(self.predictions)} rows, but there may be at most {MOST_ROUNDS}")
        if self.rounds not in (None, len(self.predictions)):
            raise ValueError(f"rounds is {self.rounds}, but predictions has {len(self.predictions)} rows")
        return self

    @property
    def last_round(self) -> int:
        return len(self.predictions) if self.predictions else self.rounds or ROUNDS


class Conventions(Fields):
    alpha: Literal["half", "whole"] = "half"
    constant_stumps: bool = False


class Options(Lesson):
    classifiers: Literal["given", "stumps"] = "given"
    points: int | None = Field(None, ge=6, le=12)
    rounds: int | None = Field(None, ge=2, le=4)
    goal: Literal["outvoted", "tie"] | None = None


class Stump(NamedTuple):
    feature: int  # from 1, or 0 for a stump that predicts one class everywhere
    threshold: Fraction
    below: int  # the class that it predicts up to the threshold

    @property
    def words(self) -> str:
        if not self.feature:
            return f"${tex.signed(self.below)}$ everywhere"
        side = r"\leq" if self.below > 0 else ">"
        return f"$+1$ where $x_{{{self.feature}}} {side} {tex.value(self.threshold)}$"


def _stumps(x: Sequence[Sequence[Number]], y: Sequence[Number], conventions: Conventions) -> dict[Stump, Missed]:
    """Every stump, in order of feature and threshold, with the points that it misclassifies."""
    found = {}
    for feature, column in enumerate(zip(*x, strict=True), 1):
        for low, high in pairwise(sorted(set(column))):
            for below in (1, -1):
                predictions = [below if value <= low else -below for value in column]
                found[Stump(feature, Fraction(low + high) / 2, below)] = _missed(predictions, y)
    for label in (1, -1) if conventions.constant_stumps else ():
        found[Stump(0, Fraction(0), label)] = _missed([label] * len(y), y)
    return found


def _missed(predictions: Sequence[Number], y: Sequence[Number]) -> Missed:
    return frozenset(point for point, (a, b) in enumerate(zip(predictions, y, strict=True), 1) if a != b)


def _boosted(choices: Sequence[list[Missed]], points: int) -> Iterator[tuple[list[Missed], float]]:
    """Each round's best choices and their error, in floats, which is far quicker than solving a draw."""
    weights = dict.fromkeys(range(1, points + 1), 1 / points)
    for later, options in enumerate(choices):
        errors = {missed: math.fsum(map(weights.__getitem__, missed)) for missed in options}
        error = min(errors.values())
        if not 0.07 < error < 0.42:
            raise Redraw
        best = [missed for missed in errors if errors[missed] < error + 0.01]
        if max(map(errors.__getitem__, best)) > error + 1e-9:
            raise Redraw  # rounding could decide a near tie
        is_fewest = len(options) > 1 and len(best[0]) == min(map(len, options))
        if later and (is_fewest or abs(error - len(best[0]) / points) < 0.01):
            raise Redraw  # or ignoring the weights would go unnoticed
        yield best, error
        weights = {at: each / 2 / (error if at in best[0] else 1 - error) for at, each in weights.items()}


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    has_stumps = options.classifiers == "stumps" or options.goal == "tie"
    rounds = options.rounds or (3 if options.goal == "outvoted" else options.sized(2, 3, 3))
    fewest = options.sized(6, 6, 8) if has_stumps else options.sized(6, 7, 9)
    points = options.points or fewest + dice.integer(0, 2 if has_stumps else 3)
    if options.goal == "outvoted" and rounds == 2:
        raise AuthorError('draw: goal = "outvoted" needs at least 3 rounds.')
    y = dice.shuffled([1, -1] * (points // 2) + [dice.choice((1, -1))] * (points % 2))
    table: dict[str, Any] = {"y": y, "story": dice.choice(list(STORIES))}
    if has_stumps:
        x = sorted(dice.sample([(a, b) for a in range(1, 5) for b in range(1, 5)], points))
        if any(len(set(column)) < 4 for column in zip(*x, strict=True)):
            raise Redraw
        choices = [list(_stumps(x, y, conventions).values())] * rounds
        table |= {"x": list(map(list, x)), "rounds": rounds}
    else:
        sets = [frozenset(dice.sample(range(1, points + 1), dice.integer(1 + (not at), 3))) for at in range(rounds)]
        choices = [[each] for each in sets]
        table["predictions"] = [[-label if at in each else label for at, label in enumerate(y, 1)] for each in sets]
    history = list(_boosted(choices, points))
    if any(len(best) > 1 for best, _ in history) != (options.goal == "tie"):
        raise Redraw
    votes = [(best[0], math.log(1 / error - 1)) for best, error in history]
    if len({round(vote, 2) for _, vote in votes}) < rounds:
        raise Redraw
    margins = [[-vote if point in missed else vote for missed, vote in votes] for point in range(1, points + 1)]
    is_outvoted = any(sum(each) * sum(math.copysign(1, vote) for vote in each) < 0 for each in margins)
    if min(abs(sum(each)) for each in margins) < 0.1 or (options.goal == "outvoted" and not is_outvoted):
        raise Redraw
    if not has_stumps and min(map(sum, margins)) > 0:
        raise Redraw  # or copying the labels would give the final predictions
    return Data.model_validate(table)


def ask(data: Data, conventions: Conventions) -> list[str]:
    weights = [f"weights.{number}" for number in range(1, max(2, data.last_round))]
    return [*["stump.*"] * (not data.predictions), "error.*", "alpha.*", *weights, "predict"]


class Round(NamedTuple):
    is_missed: Expr  # 1 for each point that its classifier gets wrong, and otherwise 0
    alpha: Expr
    weights: Expr  # after it
    stump: Stump | None


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    rounds: list[Round] = []
    stumps = {} if data.predictions else _stumps(data.x or (), data.y, conventions)
    ties: list[str] = []  # the parts in which the student may choose among stumps
    weights = given([Fraction(1, len(data.y))] * len(data.y), "D_{0}")
    for number in range(1, data.last_round + 1):
        if data.predictions:
            stump, marks = None, given([a != b for a, b in zip(data.predictions[number - 1], data.y, strict=True)])
        else:
            missed, stump = _best_stump(number, stumps, weights, ties, work)
            marks = vector(has(missed, point) for point in range(1, len(data.y) + 1))
        is_missed = work.aside(f"missed.{number}", marks)
        error = _error(number, is_missed, weights, ties, data, work)
        alpha = _alpha(number, error, ties, conventions, work)
        weights = _reweighted(number, Round(is_missed, alpha, weights, stump), error, ties, conventions, work)
        rounds.append(Round(is_missed, alpha, weights, stump))
    _ensemble(rounds, ties, data, work)
    _normaliser(conventions, work)
    _introduce(data, conventions, work)


def _following(ties: list[str]) -> dict[str, Any]:
    return {"chosen": list(ties)} if ties else {}


def _best_stump(
    number: int, stumps: dict[Stump, Missed], weights: Expr, ties: list[str], work: Work
) -> tuple[Expr, Stump]:
    name, values = f"stump.{number}", work.value(weights)
    sets = {f"stump {at}": missed for at, missed in enumerate(dict.fromkeys(stumps.values()), 1)}
    errors: dict[str, Like] = {  # the first round's weights are equal, and counting is far quicker than adding them
        label: total(item(weights, point - 1) for point in sorted(missed)) if number > 1 else len(missed)
        for label, missed in sets.items()
    }
    choice = work.aside(f"choice.{number}", argmin(errors))
    best = [sets[label] for label in work.valid[f"choice.{number}"]]
    first, *others = (next(stump for stump in stumps if stumps[stump] == missed) for missed in best)
    if not best[0]:
        raise AuthorError(
            "data: one stump makes no errors, so its vote would be infinite. Use points that no single stump separates."
        )
    why = f"The table below has the weighted error of every stump. The best predicts {first.words}."
    if others:
        rivals = listing(
            [f"{each.words} (wrong on {point_numbers(sorted(stumps[each]))})" for each in others[:3]], "or"
        )
        why += f" It is just as good to predict {rivals}. This solution goes on with the first."
    fewest = min(map(len, sets.values()))
    missed = work.step(
        name,
        result_of(pick(choice, {label: given(each) for label, each in sets.items()})),
        symbol=f"M_{{{number}}}",
        prompt=f"Find the best stump $h_{{{number}}}$, and list the points $M_{{{number}}}$ that it misclassifies.",
        why=why,
        mistakes={UNWEIGHTED: any_of(*(each for each in sets.values() if len(each) == fewest))} if number > 1 else {},
        weight=3,
        hint="For each threshold, add up the weights of the points on the wrong side. Try both directions.",
        **_following(ties),
    )
    work.explain(_stump_table(stumps, values), under=name)
    if others or ties:
        ties.append(name)
    return missed, first


def _stump_table(stumps: dict[Stump, Missed], weights: Sequence[Number]) -> Table:
    def error(stump: Stump) -> str:
        return maths(float(sum(weights[point - 1] for point in stumps[stump])))

    rows = tuple(
        (
            rf"$x_{{{stump.feature}}} \leq {tex.value(stump.threshold)}$" if stump.feature else "always true",
            error(stump),
            error(stump._replace(below=-1)),
        )
        for stump in stumps
        if stump.below > 0
    )
    return Table(("Test", "Error with $+1$ if true", "Error with $-1$ if true"), rows, "lcc")


def _error(number: int, is_missed: Expr, weights: Expr, ties: list[str], data: Data, work: Work) -> Expr:
    missed = [point for point, mark in enumerate(work.value(is_missed), 1) if mark]
    weight = total(result_of(weights), where=is_missed)
    if len(missed) in (0, len(data.y)):
        raise AuthorError(
            f"data.predictions: the classifier of round {number} is {'wrong' if missed else 'right'} on "
            "every point, so its vote would be infinite. Change a prediction, or stop before that round."
        )
    return work.step(
        f"error.{number}",
        named(rf"\sum_{{i \in M_{{{number}}}}} D_{{{number - 1}}}(i)", weight),
        symbol=rf"\epsilon_{{{number}}}",
        prompt=rf"Compute the weighted error $\epsilon_{{{number}}}$ of $h_{{{number}}}$.",
        why=f"Add up the weights of the points $M_{{{number}}}$ that $h_{{{number}}}$ misclassifies: "
        f"{point_numbers(missed)}.",
        mistakes={UNWEIGHTED: total(is_missed) / len(data.y)} if number > 1 else {},
        hint=f"Find the points that $h_{{{number}}}$ misclassifies, and add up their weights $D_{{{number - 1}}}(i)$.",
        **_following(ties),
    )


def _alpha(number: int, error: Expr, ties: list[str], conventions: Conventions, work: Work) -> Expr:
    is_half, odds = conventions.alpha == "half", worked((1 - error) / error)

    def vote(logarithm: Expr, half: bool = is_half) -> Expr:
        return ratio(1, 2) * logarithm if half else logarithm

    return work.step(
        f"alpha.{number}",
        vote(log(odds, E)),
        symbol=rf"\alpha_{{{number}}}",
        prompt=rf"Compute the vote $\alpha_{{{number}}}$ of $h_{{{number}}}$.",
        why="The smaller a classifier's error, the larger its vote.",
        mistakes={
            NO_HALF if is_half else EXTRA_HALF: vote(log(odds, E), not is_half),
            LOG_BASE: vote(log(odds, 10)),
            INVERTED: -vote(log(odds, E)),
        },
        hint=Hint(),
        **_following(ties),
    )


def _reweighted(number: int, now: Round, error: Expr, ties: list[str], conventions: Conventions, work: Work) -> Expr:
    """The weights after a round. `now` holds those from before it."""
    is_missed, is_half = now.is_missed, conventions.alpha == "half"

    def factors(alpha: Expr) -> Expr:
        return when(is_missed, exp(alpha), exp(-alpha) if is_half else 1)

    def normalised(weights: Expr) -> Expr:
        return weights / total(weights)

    scaled = now.weights * factors(now.alpha)
    mistakes: dict[Mistake, Like] = {NOT_NORMALISED: scaled, WRONG_WAY: normalised(now.weights * factors(-now.alpha))}
    if number > 1:
        mistakes[RESTARTED] = normalised(factors(now.alpha))
    shortcut = now.weights / (2 * when(is_missed, error, 1 - error))
    up, down = (decimal_text(work.value(exp(each)), 3) for each in (now.alpha, -now.alpha))
    rest = rf", and each other weight by $e^{{-\alpha_{{{number}}}}} \approx {down}$" * is_half
    weights = work.step(
        f"weights.{number}",
        any_of(any_of(result_of(normalised(scaled)), shortcut)),  # the inner two both follow the student's tie-breaks
        symbol=f"D_{{{number}}}",
        prompt=f"Compute the weights $D_{{{number}}}$ after round {number}, as a vector with an entry for each point.",
        why=rf"Multiply the weight of each misclassified point by $e^{{\alpha_{{{number}}}}} \approx {up}$"
        rf"{rest}. Then divide by the total, $Z_{{{number}}} \approx {decimal_text(work.value(total(scaled)), 3)}$. "
        "As a check, the misclassified points now hold half of the weight.",
        mistakes=mistakes,
        weight=3,
        hint="Scale each weight by the factor for a right or a wrong prediction. Then divide by the total.",
        **_following(ties),
    )
    rows = {
        "Misclassified": ["yes" if each else "no" for each in work.value(is_missed)],
        f"$D_{{{number - 1}}}(i)$": _decimals(work.value(now.weights)),
        "Multiplied": _decimals(work.value(scaled)),
        f"$D_{{{number}}}(i)$": _decimals(work.value(weights)),
    }
    work.explain(_by_point(rows), under=f"weights.{number}")
    return weights


def _decimals(values: Sequence[Number], places: int = 4) -> list[str]:
    return [f"${decimal_text(value, places)}$" for value in values]


def _by_point(rows: dict[str, list[str]], most_across: int = 8) -> Table:
    """A table with a column for each point or, where that would be too wide, a row."""
    count = len(next(iter(rows.values())))
    lines = [("Point $i$", *map(str, range(1, count + 1))), *((name, *cells) for name, cells in rows.items())]
    header, *body = lines if count <= most_across else zip(*lines, strict=True)
    return Table(header, tuple(body), "l" + "r" * (len(header) - 1))


def _ensemble(rounds: list[Round], ties: list[str], data: Data, work: Work) -> None:
    labels = given(data.y)
    predictions = [when(each.is_missed, -labels, labels) for each in rounds]
    scores = total(each.alpha * predicted for each, predicted in zip(rounds, predictions, strict=True))
    predict = work.step(
        "predict",
        result_of(when(scores >= 0, 1, -1)),
        symbol="H",
        prompt="Find the class that the ensemble $H$ predicts for each point, as a vector of $+1$ and $-1$.",
        why="For each point, add the votes of the classifiers that predict $+1$, and subtract the others. "
        "The sign of the sum is the class.",
        mistakes={MAJORITY: when(total(predictions) >= 0, 1, -1)},
        hint=Hint(formula=""),
        **_following(ties),
    )
    rows = {
        rf"$\alpha_{{{number}}} h_{{{number}}}$": _decimals(work.value(each.alpha * predicted), 3)
        for number, (each, predicted) in enumerate(zip(rounds, predictions, strict=True), 1)
    }
    work.explain(_by_point({**rows, "Sum": _decimals(work.value(scores), 3)}), under="predict")
    if data.x and len(data.x[0]) == 2 and not data.predictions:
        work.explain(_plot(data, [each.stump for each in rounds]), under="predict")
    if work.asks("predict") and (ties or any(abs(score) < 0.01 for score in work.value(scores))):
        work.state("Where the weighted vote is exactly 0, the ensemble predicts $+1$.")
    work.step(
        "training_error",
        ratio(result_of(total(abs(predict - labels)) / 2), len(data.y)),
        symbol=r"\text{error}(H)",
        prompt="What fraction of the training points does the ensemble $H$ misclassify?",
        why="Compare the ensemble's predictions with the labels. Here every point counts equally.",
        hint=Hint(formula=""),
        **_following(ties),
    )


def _normaliser(conventions: Conventions, work: Work) -> None:
    error, is_half = variable("epsilon"), conventions.alpha == "half"
    odds = r"(1 - \epsilon)/\epsilon"
    shrunk, factor = (r" e^{-\alpha}", rf"\sqrt{{{odds}}}") if is_half else ("", odds)
    work.step(
        "normaliser",
        2 * sqrt(error * (1 - error)) if is_half else 2 * (1 - error),
        symbol="Z",
        prompt=r"Derive the normaliser $Z$ of a round as a formula in that round's weighted error $\epsilon$ alone.",
        why=r"The misclassified points have total weight $\epsilon$, and the others $1 - \epsilon$. So "
        rf"$Z = \epsilon e^{{\alpha}} + (1 - \epsilon){shrunk}$, where $e^{{\alpha}} = {factor}$.",
        weight=2,
        hint=r"Split the sum into the misclassified points and the others. Then put in the formula for $\alpha$.",
        variables=["epsilon"],
        domain=[[0, 1]],
        log_base="e",
    )


def _plot(data: Data, stumps: Sequence[Stump | None] = ()) -> Figure:
    x, marks = data.x or [], plots.signed_marks(data.x or [], data.y)
    strokes: tuple[Literal["solid", "dashed", "dotted"], ...] = ("solid", "dashed", "dotted")
    for at, stump in enumerate(stumps):
        if stump and stump.feature:
            across, legend = stump.feature == 1, f"$h_{{{at + 1}}}$: {stump.words}"
            marks.append(Line(float(across), float(not across), -float(stump.threshold), strokes[at % 3], legend))
    return Figure(
        (plots.around(x, marks),), "The training points" + ", and each stump's threshold" * bool(stumps) + "."
    )


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    count, last = len(data.y), data.last_round
    predicted = {
        f"$h_{{{number}}}$": [f"${tex.signed(each)}$" for each in row]
        for number, row in enumerate(data.predictions or (), 1)
    }
    columns = signed_column(data.y) | predicted
    task = f"Run AdaBoost for {last} round{'s' * (last > 1)} on these {count} points. "
    if data.predictions:
        task += "The table gives each label $y$, and the prediction of the weak classifier $h_t$ of each round $t$."
    else:
        task += (
            "In round $t$, the weak classifier $h_t$ is the decision stump with the least weighted error. A stump "
            "predicts $+1$ on one side of a threshold on one feature, and $-1$ on the other."
        )
    work.say(
        STORIES[data.story] if data.story else "AdaBoost combines weak classifiers into a stronger one.",
        task,
        points_table(data.x, columns) if data.x else _by_point(columns, most_across=14),
    )
    is_half = conventions.alpha == "half"
    vote = r"\frac{1}{2} " * is_half + r"\ln \frac{1 - \epsilon_t}{\epsilon_t}"
    work.say(
        f"The weights start equal: $D_0(i) = 1/{count}$. In round $t$, the classifier with weighted error "
        rf"$\epsilon_t$ gets the vote $\alpha_t = {vote}$. Each misclassified point's weight is multiplied by "
        + r"$e^{\alpha_t}$"
        + r", and each other weight by $e^{-\alpha_t}$" * is_half
        + ". The weights are then divided by their total $Z_t$, which gives $D_t$. "
        r"The ensemble $H$ predicts the sign of $\sum_t \alpha_t h_t$."
    )
    if data.x and len(data.x[0]) == 2 and not data.predictions:
        work.say(_plot(data))
    if not data.predictions:
        work.state(
            "A stump may also predict one class everywhere."
            if conventions.constant_stumps
            else "A threshold must have training points on both sides.",
            "If stumps tie, choose any of them, and keep to your choice.",
        )


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    return {} if data.predictions else {"rounds": options.rounds or options.sized(2, 3, 3)}


TOPIC = Topic("Boosting", "AdaBoost", "Weight the classifiers, reweight the points, and take the vote.", order=1310)
SYMBOLS = {"features": "x", "label": "y", "vote": "alpha", "weighted_error": "epsilon", "point_weights": "D"}
REUSE = Reuse("Use {data}.", complete)
FAMILY = Family("AdaBoost", Data, Conventions, Options, draw, solve, ask, topic=TOPIC, reuse=REUSE, symbols=SYMBOLS)
