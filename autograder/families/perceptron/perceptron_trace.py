"""Trace the perceptron algorithm visit by visit, and on until it converges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, pairwise
from operator import mul
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Cell, Dataset, Dice, Exact, Expr, Family, Fields, Figure, Hint, Lesson
from autograder.authoring import Like, Line, Mistake, Plot, Positive, Redraw, Reuse, Sign, Table, Topic, Undefined
from autograder.authoring import Vector, Work, algorithms, any_of, dot, drawings, equation, given, item, linalg, listing
from autograder.authoring import maths, plots, points_table, result_of, signed_column, tex, total, variable, vector
from autograder.authoring import when

NO_LABEL = Mistake("no-label", "Multiply the update by the label, so that a negative point is subtracted.", True)
WRONG_WAY = Mistake("wrong-way", "Check the sign of the update: it should move the score towards the label.", True)
ALWAYS = Mistake("always-update", "You updated on a point that was already classified correctly.", True)
NO_BIAS = Mistake("score-without-bias", "The score includes the bias: add it before you check the sign.", True)
ZERO_SCORE = Mistake("zero-score", "The score here is exactly 0. Check how the problem treats that case.", True)
BIAS_KEPT = Mistake("bias-not-updated", "The weights changed on this visit, so the bias changes too.", True)
ONE_PASS = Mistake("one-pass", "You stopped after one pass. Keep going until the stopping rule is met.", True)
ALONG_W = Mistake("along-w", "Your line runs along the weight vector. The boundary is perpendicular to it.", True)
BIAS_SIGN = Mistake("bias-sign", "The slope is right. Check the sign of the bias when you solve for a point.", True)

MOST_MOVES = 150
UNUSABLE = 1000
# Beyond these a search is slow, and finds a variant for only some of a class.
MOST_MISTAKES = 12
MOST_MISTAKES_A_POINT = 3
MOST_VISITS_ASKED = 120
MOST_VISITS_LISTED = 30
ZERO_RULES = {
    "mistake": "A score of exactly 0 counts as a mistake.",
    "positive": "A score of exactly 0 predicts $+1$.",
    "negative": "A score of exactly 0 predicts $-1$.",
}
_COLUMNS = {"w": r"Weights $\mathbf{w}$", "b": "Bias $b$"}
_W_HINT = Hint(
    "Compute the score with the current weights, and compare its sign with the label. Update only on a mistake.",
    r"\text{on a mistake, } \mathbf{w} \leftarrow \mathbf{w} + \text{learning rate} \times y\,\mathbf{x}",
)
_B_HINT = Hint(
    "Update the bias whenever you update the weights. It acts as the weight of a feature that is always 1.",
    r"\text{on a mistake, } b \leftarrow b + \text{learning rate} \times y",
)


class Data(Dataset):
    y: list[Sign]
    w0: Vector | None = None
    b0: Exact = Fraction(0)
    rate: Positive = Fraction(1)
    passes: int | None = Field(None, ge=1, le=algorithms.MAX_PASSES)

    @model_validator(mode="after")
    def _one_weight_a_feature(self) -> Self:
        self.check_length("w0", self.features, "one for each feature")
        return self


class Conventions(Fields):
    bias: bool = True
    zero_score: Literal["mistake", "positive", "negative"] = "mistake"


class Options(Lesson):
    points: int | None = Field(None, ge=3, le=12)
    features: int = Field(2, ge=2, le=4)
    mistakes: int | None = Field(None, ge=1)
    start: Literal["random", "zero"] = "random"

    @property
    def count(self) -> int:
        return self.points or self.sized(4, 5, 6)

    @model_validator(mode="after")
    def _is_within_reach(self) -> Self:
        most = min(MOST_MISTAKES, MOST_MISTAKES_A_POINT * self.count)
        if self.mistakes and self.mistakes > most:
            raise ValueError(f"a trace on {self.count} points can be drawn with at most {most} mistakes. Ask for fewer")
        return self


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Label points by a hidden line, so that they are separable, and move them until the run has the wanted length."""
    wanted = options.mistakes or dice.integer(*options.sized((2, 3), (3, 5), (6, 8)))
    count = options.count
    size = options.features + conventions.bias
    hidden = [dice.integer(-3, 3) for _ in range(size)]
    start = [dice.integer(-2, 2) if options.start == "random" else 0 for _ in range(size)]
    if not any(hidden[:2]) or (options.start == "random" and not any(start[:2])):
        raise Redraw

    def new_row() -> list[int]:
        return [*(dice.integer(-4, 4) for _ in range(options.features)), 1][:size]

    def labels(rows: list[list[int]]) -> list[int]:
        sides = [sum(map(mul, hidden, row)) for row in rows]
        return [(side > 0) - (side < 0) for side in sides]

    rows = [new_row() for _ in range(count)]
    distance = _distance(rows, labels(rows), start, wanted, conventions.zero_score)
    for _ in range(MOST_MOVES):
        if not distance:
            x, bias = [row[: options.features] for row in rows], start[-1] if conventions.bias else 0
            # Without its bias, a run from zero must not end on the first point, which would fill every box.
            if not any(start) and sum(each.wrong for each in _first_pass(x, labels(rows), conventions)) < min(
                wanted, 2
            ):
                raise Redraw
            return Data.model_validate({"x": x, "y": labels(rows), "w0": start[: options.features], "b0": bias})
        moved = list(rows)
        moved[dice.integer(0, count - 1)] = new_row()
        if (closer := _distance(moved, labels(moved), start, wanted, conventions.zero_score)) <= distance:
            rows, distance = moved, closer
    raise Redraw(f"exactly {wanted} mistakes on {count} points")


def _first_pass(x: list[list[int]], y: list[int], conventions: Conventions) -> Iterator[algorithms.Visit]:
    return algorithms.visits([0] * len(x[0]), x, y, 1, conventions.zero_score, total=len(x))


def _distance(rows: list[list[int]], y: list[int], start: list[int], wanted: int, zero_score: str) -> int:
    """How far a dataset is from being fit: 0 where it is."""
    count = len(rows)
    if 0 in y or min(y.count(1), y.count(-1)) < max(1, 2 * count // 5):
        return UNUSABLE
    if len(set(map(tuple, rows))) < count or not all(any(row[:2]) for row in rows):
        return UNUSABLE
    # Updates end by a set pass, so that every student makes about as many visits.
    passes = 2 if wanted <= 5 and wanted <= count else (wanted + 1) // 2 + (count < 5)
    run = list(islice(algorithms.visits(start, rows, y, 1, zero_score), (passes + 1) * count))
    wrong = [number for number, visit in enumerate(run) if visit.wrong]
    if not wrong:
        return wanted
    too_long, too_short = wrong[-1] >= passes * count, wanted > 2 and wrong[-1] < count
    zeros = any(visit.score == 0 for visit in run[1:]) or not all(any(visit.weights[:2]) for visit in run[wrong[0] :])
    # With one update in the first pass, copying the starting weights into every box would earn half the marks.
    too_quiet = wanted > 2 and (wrong[0] > 1 or sum(number < count for number in wrong) < 2)
    return abs(len(wrong) - wanted) + too_quiet + too_long + too_short + zeros


def ask(data: Data, conventions: Conventions) -> list[str]:
    first_visits = range(1, min(len(data.x), 6) + 1)
    return [*(f"{name}.{visit}" for visit in first_visits for name in "wb"), "w", "b", "mistakes"]


@dataclass(frozen=True, eq=False)
class State:
    w: Expr
    b: Expr | None

    def weights(self, features: int) -> Expr:
        return vector([*(item(self.w, index) for index in range(features)), *([] if self.b is None else [self.b])])


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    if data.b0 and not conventions.bias:
        raise AuthorError("data.b0 is given, but conventions.bias is false. Remove one of them.")
    w0 = data.w0 or [Fraction(0)] * data.features
    rows = [[*point, Fraction(1)] if conventions.bias else point for point in data.x]
    length = (data.passes or 0) * len(rows)
    try:
        start = [*w0, data.b0][: len(rows[0])]
        run = list(algorithms.visits(start, rows, data.y, data.rate, conventions.zero_score, total=length))
    except Undefined as reason:
        through = "" if conventions.bias else " by a line through the origin"
        raise AuthorError(
            f"data: {reason}, so the points may not be separable{through}. Set passes to stop early."
        ) from None
    _introduce(data, conventions, w0, work)

    first = State(given(w0, r"\mathbf{w}^{(0)}"), given(data.b0, "b^{(0)}") if conventions.bias else None)
    states, wrong = [first], []
    for number in range(1, _visits_asked(run, len(rows), data.passes, work) + 1):
        state, is_wrong = _visit(number, states[-1], data, conventions, work)
        states.append(state)
        wrong.append(is_wrong)
    final = _finish(states, wrong, rows, run, data, conventions, work)
    _explain(data, run, len(wrong), conventions.bias, work)
    _boundary(data, final, work)


def _visits_asked(run: Sequence[algorithms.Visit], points: int, passes: int | None, work: Work) -> int:
    """The number of the last visit asked. A glob ends with the last pass; a named visit may follow convergence."""
    whole_passes = -(-len(run) // points) * points
    for number in range(min(len(run), MOST_VISITS_ASKED) if passes else MOST_VISITS_ASKED, 0, -1):
        for name in (f"w.{number}", f"b.{number}"):
            if work.asks(name, exactly=True) or (number <= whole_passes and work.asks(name)):
                return number
    return 0


def _is_wrong(score: Expr, label: Fraction, zero_is_wrong: bool) -> Expr:
    return label * score <= 0 if zero_is_wrong else label * score < 0


def _visit(number: int, before: State, data: Data, conventions: Conventions, work: Work) -> tuple[State, Expr]:
    row = (number - 1) % len(data.x)
    label = data.y[row]
    x, y = given(data.x[row], tex.point_symbol(row)), given(label, f"y^{{({row + 1})}}")
    product = dot(before.w, x)

    def cell(column: str) -> Cell:
        shown = ("Point", f"${tex.point(data.x[row])}$"), ("Label", f"${tex.signed(label)}$")
        instruction = f"Fill in the {'weights' if before.b is None else 'weights and the bias'} after each visit."
        return Cell("Trace", "Visit", str(number), column, instruction, shown)

    score = work.aside(
        f"score.{number}",
        product if before.b is None else product + before.b,
        symbol=f"s_{{{number}}}",
        why=f"On visit {number}, compute the score of point {row + 1}, whose label is ${tex.signed(label)}$.",
        mistakes={} if before.b is None else {NO_BIAS: product},
        cell=cell("Score"),
    )
    zero_is_wrong = conventions.zero_score in ("mistake", "negative" if label > 0 else "positive")
    wrong = _is_wrong(score, label, zero_is_wrong)
    work.aside(f"is-mistake.{number}", when(wrong, "yes", "no"), cell=cell("Mistake?"))
    why = (
        "This is a mistake, so the perceptron updates."
        if work.value(wrong)
        else "The point is classified correctly, so nothing changes."
    )

    def update(name: str, symbol: str, old: Expr, noun: str, moved: Expr | None = None, **more: Any) -> Expr:
        """Define the weights, or with `moved`, which says whether the student's weights changed, the bias."""
        scaled = y if data.rate == 1 else given(data.rate, r"\eta") * y
        change = scaled * x if moved is None else scaled
        mistakes: dict[Mistake, Like] = {
            NO_LABEL: when(wrong, old + label * change, old),
            WRONG_WAY: when(wrong, old - change, old),
            ZERO_SCORE: when(_is_wrong(score, label, not zero_is_wrong), old + change, old),
            ALWAYS: old + change,
        }
        formula = when(wrong, old + change, old)
        if moved is not None and work.value(moved) == work.value(wrong):
            # One wrong decision to update, or not to, is one slip and not two.
            mistakes[BIAS_KEPT] = when(moved, old, formula)
            formula = any_of(formula, when(moved, old + change, old))
        more["cell"] = cell(_COLUMNS[name])
        more["hint"] = _W_HINT if name == "w" else _B_HINT
        prompt = f"Compute the {noun} ${symbol}$ after visit {number}."
        return work.step(f"{name}.{number}", formula, symbol=symbol, prompt=prompt, mistakes=mistakes, **more)

    w = update("w", rf"\mathbf{{w}}^{{({number})}}", before.w, "weights", why=why, weight=2)
    if before.b is None:
        return State(w, None), wrong
    return State(w, update("b", f"b^{{({number})}}", before.b, "bias", w != before.w)), wrong


def _finish(
    states: list[State],
    wrong: list[Expr],
    rows: Sequence[Like],
    run: Sequence[algorithms.Visit],
    data: Data,
    conventions: Conventions,
    work: Work,
) -> State:
    """Ask for the end of the run, and return the final weights and bias."""

    def run_from(done: int, until: int, mistake: str = "") -> Expr:
        start, zero_score = states[done].weights(data.features), conventions.zero_score
        return algorithms.perceptron(start, given(rows), data.y, data.rate, zero_score, done, until, mistake)

    done, points = len(wrong), len(rows)
    changes = [a.weights(data.features) != b.weights(data.features) for a, b in pairwise(states)]
    # A student keeps a misconception through the visits that have no boxes.
    habits = [NO_LABEL, WRONG_WAY, ZERO_SCORE, ALWAYS, *[NO_BIAS, BIAS_KEPT] * conventions.bias]
    last = (data.passes or 0) * points
    rest = work.aside("rest", run_from(done, last), mistakes={each: run_from(done, last, each.id) for each in habits})
    first_pass = min(done, points)
    stopped = run_from(first_pass, points)
    # One who updates on every visit adds the same amount in each further pass, and may give up after any of them.
    a_pass = dot([data.rate * label for label in data.y], rows)
    always = [states[-1].weights(data.features) + count * a_pass for count in range(1, 7) if done % points == 0]

    def final_mistakes(index: int | slice) -> dict[Mistake, Like]:
        mistakes: dict[Mistake, Like] = {ONE_PASS: stopped[index]}
        return mistakes | {ALWAYS: any_of(*(each[index] for each in (*always, rest)))} if always and done else mistakes

    w = work.step(
        "w",
        result_of(vector(item(rest, index) for index in range(data.features))),
        symbol=r"\mathbf{w}",
        prompt=r"Run the algorithm until it stops, and give the final weights $\mathbf{w}$.",
        why=f"The table below {'continues' if done else 'follows'} the run until it stops. "
        "The final weights are in its last row.",
        mistakes=final_mistakes(slice(data.features)),
        weight=4,
        hint="Keep cycling through the points in order until the stopping rule is met.",
    )
    b = None
    if conventions.bias:
        b = work.step(
            "b",
            result_of(item(rest, data.features)),
            symbol="b",
            prompt="Give the final bias $b$.",
            why="The final bias is in the last row of the run.",
            mistakes=final_mistakes(data.features),
            hint="Keep updating the bias along with the weights until the stopping rule is met.",
        )

    # A student whose slip was to update, or not to, counts the updates on their own sheet.
    size = data.features + conventions.bias
    further = item(rest, size)
    counted = total([*wrong, further])
    updates = total([*changes, further])
    formula = any_of(counted, updates) if work.value(counted) == work.value(updates) else counted
    work.step(
        "mistakes",
        result_of(formula),
        symbol="k",
        prompt="How many mistakes does the perceptron make in total?",
        units=["mistakes"],
        measures_work=True,
        why=_mistakes_in_words(run),
        mistakes={ONE_PASS: total([*wrong[:first_pass], item(stopped, size)])},
        kind="count",
        weight=2,
        hint="Count the visits that led to an update, over all the passes.",
    )
    return State(w, b)


def _mistakes_in_words(run: Sequence[algorithms.Visit]) -> str:
    visits = [str(number) for number, visit in enumerate(run, 1) if visit.wrong]
    if not 0 < len(visits) <= MOST_VISITS_LISTED:
        return "Count the visits that led to an update."
    return f"The perceptron makes a mistake on visit{'s' * (len(visits) > 1)} {listing(visits)}."


def _introduce(data: Data, conventions: Conventions, w0: Sequence[Fraction], work: Work) -> None:
    x, y, rate, passes, b0 = data.x, data.y, data.rate, data.passes, data.b0 if conventions.bias else None
    start = rf"$\mathbf{{w}}^{{(0)}} = {tex.value(w0)}$" + ("" if b0 is None else f" and $b^{{(0)}} = {tex.value(b0)}$")
    if passes:
        order = f"Make {passes} pass{'es' * (passes > 1)} through the points, visiting them in the order listed."
    else:
        order = "Visit the points in the order listed, and repeat until a full pass makes no mistakes."
    work.say(
        "Train a perceptron on the following points.",
        f"Start from {start}. {order} The superscript $(t)$ marks the values after $t$ visits, counting those that "
        "make no update.",
        points_table(x, signed_column(y)),
    )
    if data.features == 2 and not drawings.asked(work, "draw.boundary"):
        work.say(Figure((_plot(data),), "The training points in the plane, marked by label."))
    eta = "" if rate == 1 else r"\eta "
    score = r"$\mathbf{w} \cdot \mathbf{x}$, with no bias" if b0 is None else r"$\mathbf{w} \cdot \mathbf{x} + b$"
    update = rf"$\mathbf{{w}} \leftarrow \mathbf{{w}} + {eta}y\,\mathbf{{x}}$"
    update += "" if b0 is None else rf" and $b \leftarrow b + {eta}y$"
    update += "" if rate == 1 else rf", with learning rate $\eta = {tex.value(rate)}$"
    work.state(
        f"The perceptron predicts the sign of the score {score}.",
        ZERO_RULES[conventions.zero_score],
        f"After a mistake, it updates {update}.",
    )


def _plot(data: Data, *marks: Line) -> Plot:
    return plots.around(data.x, [*marks, *plots.signed_marks(data.x, data.y)])


def _boundary(data: Data, final: State, work: Work) -> None:
    """Ask for the final boundary on the plot, or else show it in the solution."""
    is_asked = drawings.asked(work, "draw.boundary")
    w, b = work.value(final.w), Fraction(0) if final.b is None else work.value(final.b)
    if data.features != 2 or not any(w):
        if work.asks("draw.boundary", exactly=True):
            raise AuthorError("ask: draw.boundary needs two features, and final weights that are not both zero.")
        return
    if not is_asked:
        plot = _plot(data, Line(*plots.plane(w), float(b), legend="final boundary"))
        work.explain(Figure((plot,), "The training points, with the final decision boundary."))
        return

    def line(first: Expr, second: Expr, sign: int = 1) -> Expr:
        score = first * variable("x1") + second * variable("x2")
        return equation(score if final.b is None else score + final.b if sign > 0 else score - final.b, 0)

    first, second = item(final.w, 0), item(final.w, 1)
    mistakes: dict[Mistake, Like] = {ALONG_W: line(second, -first)}
    if final.b is not None:
        mistakes[BIAS_SIGN] = line(first, second, -1)
    # A run that is stopped early may leave its boundary far from the points.
    nearest = [-b * entry / linalg.inner(w, w) for entry in w]
    drawings.lines(
        work,
        "draw.boundary",
        line(first, second),
        plots.around([*data.x, nearest], plots.signed_marks(data.x, data.y)),
        prompt="Draw the final decision boundary.",
        why=r"The boundary is the line on which the score is zero. It is perpendicular to $\mathbf{w}$.",
        legend="final boundary",
        mistakes=mistakes,
        weight=2,
        hint="Set the score to zero, using your final weights. Find two points that satisfy this equation, and join "
        "them.",
    )


def _explain(data: Data, run: Sequence[algorithms.Visit], done: int, bias: bool, work: Work) -> None:
    x, y, features = data.x, data.y, data.features
    listed = list(enumerate(run, 1))[done:] or [(len(run), run[-1])]
    caption = "The rest of the run." if done else "The whole run."
    if len(listed) > MOST_VISITS_LISTED:
        updates = [entry for entry in listed if entry[1].wrong] or listed[-1:]
        listed = updates if len(updates) <= MOST_VISITS_LISTED else updates[: MOST_VISITS_LISTED - 1] + updates[-1:]
        caption = "The visits that make an update." if listed == updates else "The first updates, and the last."
    rows = tuple(
        (
            str(number),
            f"${tex.point(x[visit.row])}$",
            f"${tex.signed(y[visit.row])}$",
            maths(visit.score),
            "yes" if visit.wrong else "no",
            *map(maths, (visit.weights[:features], *visit.weights[features:])),
        )
        for number, visit in listed
    )
    header = ("Visit", "Point", "Label", "Score", "Mistake?", _COLUMNS["w"], *[_COLUMNS["b"]] * bias)
    work.explain(Table(header, rows, "c" * len(header), caption), under=["w", *["b"] * bias, "mistakes"])


def complete(dice: Dice, data: Data, options: Options, conventions: Conventions) -> dict[str, Any]:
    if options.start == "zero" or data.w0 is not None:
        return {}
    return {"w0": [dice.integer(-2, 2) for _ in data.x[0]], "b0": dice.integer(-2, 2) * conventions.bias}


def screen(data: Data, options: Options, conventions: Conventions) -> Iterator[str]:
    """Wish for a run that is short enough to do by hand, and not over at once."""
    is_mixed = len(set(data.y)) > 1
    if is_mixed and not data.passes and isinstance(linalg.widest(data.x, data.y, conventions.bias), linalg.Overlap):
        raise Redraw("points that a perceptron can separate, or else a number of passes under [data]")
    rows = [[*point, *[1] * conventions.bias] for point in data.x]
    start = [*(data.w0 or [Fraction(0)] * data.features), *[data.b0] * conventions.bias]
    run = algorithms.visits(start, rows, data.y, data.rate, conventions.zero_score, 0, (data.passes or 0) * len(rows))
    mistakes = sum(visit.wrong for visit in islice(run, 40 * len(rows)))
    if not mistakes or mistakes != (options.mistakes or mistakes):
        raise Redraw(f"exactly {options.mistakes} mistakes" if options.mistakes else "a run with some mistakes")
    if not options.mistakes:
        fewest, most = options.sized((2, 3), (3, 5), (6, 8))
        yield from (f"at least {count} mistakes" for count in range(mistakes + 1, fewest + 1))
        yield from (f"at most {most * times} mistakes" for times in (1, 2, 3, 5, 8) if mistakes > most * times)


TOPIC = Topic("The perceptron", "Tracing the perceptron", "Run the perceptron by hand, one point at a time.", order=310)
SYMBOLS = {"weights": "w", "bias": "b", "rate": "eta", "features": "x", "label": "y"}
REUSE = Reuse("Train a perceptron on {data}.", complete, screen)
FAMILY = Family(
    "Tracing the perceptron", Data, Conventions, Options, draw, solve, ask, topic=TOPIC, reuse=REUSE, symbols=SYMBOLS
)
