"""Trace the perceptron algorithm visit by visit, and on until it converges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from autograder.core.errors import InputError
from autograder.core.formula.algorithms.perceptron import Visit, visits
from autograder.core.formula.build import any_of, differs, dot, given, item, result_of, total, vector, when
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.formula.values import Undefined
from autograder.core.problem.model import Mistake
from autograder.families.perceptron.trace_data import Conventions, Data, Options, draw
from autograder.families.perceptron.trace_text import explain, introduce
from autograder.families.points import point_symbol, signed
from autograder.solver.family import Family
from autograder.solver.work import Work

NO_LABEL = Mistake("no-label", "An update is multiplied by the label, so a negative point is subtracted.", True)
WRONG_WAY = Mistake("wrong-way", "You moved the wrong way. An update should pull the score towards the label.", True)
ALWAYS = Mistake("always-update", "You updated on a point that was already classified correctly.", True)
NO_BIAS = Mistake("score-without-bias", "The score includes the bias: add it before you check the sign.", True)
ZERO_SCORE = Mistake("zero-score", "The score here is exactly 0. Check what the conventions say about that.", True)
ONE_PASS = Mistake("one-pass", "You stopped after one pass. Go round again, as the question says.", True)

MOST_VISITS_ASKED = 120


def ask(data: Data, conventions: Conventions) -> list[str]:
    first_visits = range(1, min(len(data.x), 6) + 1)
    return [*(f"{name}.{visit}" for visit in first_visits for name in "wb"), "w", "b", "mistakes"]


@dataclass(frozen=True)
class State:
    w: Expr
    b: Expr | None

    def weights(self, features: int) -> Expr:
        return vector([*(item(self.w, index) for index in range(features)), *([] if self.b is None else [self.b])])


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    if data.b0 and not conventions.bias:
        raise InputError("data.b0 is given, but conventions.bias is false. Remove one of them.")
    w0 = data.w0 or [Fraction(0)] * data.features
    rows = [[*point, Fraction(1)] if conventions.bias else point for point in data.x]
    length = (data.passes or 0) * len(rows)
    try:
        start = [*w0, data.b0][: len(rows[0])]
        run = list(visits(start, rows, data.y, data.rate, conventions.zero_score, total=length))
    except Undefined as reason:
        through = "" if conventions.bias else " by a line through the origin"
        raise InputError(
            f"data: {reason}, so the points may not be separable{through}. Set passes to stop early."
        ) from None
    introduce(
        data.x, data.y, w0, data.b0 if conventions.bias else None, data.rate, data.passes, conventions.zero_score, work
    )

    first = State(given(w0, r"\mathbf{w}_0"), given(data.b0, "b_0") if conventions.bias else None)
    states, wrong = [first], []
    for number in range(1, _visits_asked(run, len(rows), data.passes, work) + 1):
        state, is_wrong = _visit(number, states[-1], data, conventions, work)
        states.append(state)
        wrong.append(is_wrong)
    _finish(states, wrong, rows, data, conventions, work)
    explain(data.x, data.y, run, conventions.bias, work)


def _visits_asked(run: Sequence[Visit], points: int, passes: int | None, work: Work) -> int:
    """A glob reaches to the end of the last pass. A visit that is named exists even after convergence."""
    whole_passes = -(-len(run) // points) * points
    for number in range(min(len(run), MOST_VISITS_ASKED) if passes else MOST_VISITS_ASKED, 0, -1):
        for name in (f"w.{number}", f"b.{number}"):
            if name in work.ask or (number <= whole_passes and work.asks(name)):
                return number
    return 0


def _is_wrong(score: Expr, label: Fraction, zero_is_wrong: bool) -> Expr:
    return label * score <= 0 if zero_is_wrong else label * score < 0


def _visit(number: int, before: State, data: Data, conventions: Conventions, work: Work) -> tuple[State, Expr]:
    row = (number - 1) % len(data.x)
    label = data.y[row]
    x, y = given(data.x[row], point_symbol(row)), given(label, f"y^{{({row + 1})}}")
    product = dot(before.w, x)
    score = work.aside(
        f"score.{number}",
        product if before.b is None else product + before.b,
        symbol=f"s_{{{number}}}",
        why=f"Visit {number} scores point {row + 1}, whose label is ${signed(label)}$.",
        mistakes={} if before.b is None else {NO_BIAS: product},
    )
    zero_is_wrong = conventions.zero_score in ("mistake", "negative" if label > 0 else "positive")
    wrong = _is_wrong(score, label, zero_is_wrong)
    why = (
        "The point is misclassified, so update."
        if work.value(wrong)
        else "The point is classified correctly: no change."
    )

    def update(name: str, symbol: str, old: Expr, feature: Expr | None, prompt: str, **more: Any) -> Expr:
        scaled = y if data.rate == 1 else given(data.rate, r"\eta") * y
        change = scaled if feature is None else scaled * feature
        mistakes: dict[Mistake, Like] = {
            NO_LABEL: when(wrong, old + label * change, old),
            WRONG_WAY: when(wrong, old - change, old),
            ZERO_SCORE: when(_is_wrong(score, label, not zero_is_wrong), old + change, old),
            ALWAYS: old + change,
        }
        formula = when(wrong, old + change, old)
        return work.step(
            f"{name}.{number}", formula, symbol=symbol, prompt=f"${symbol}$, {prompt}", mistakes=mistakes, **more
        )

    w = update("w", rf"\mathbf{{w}}_{{{number}}}", before.w, x, f"the weights after visit {number}", why=why, weight=2)
    if before.b is None:
        return State(w, None), wrong
    return State(w, update("b", f"b_{{{number}}}", before.b, None, f"the bias after visit {number}")), wrong


def _finish(
    states: list[State], wrong: list[Expr], rows: Sequence[Like], data: Data, conventions: Conventions, work: Work
) -> None:
    def run_from(done: int, until: int) -> Expr:
        weights = states[done].weights(data.features)
        return call("perceptron", weights, given(rows), data.y, data.rate, conventions.zero_score, done, until)

    done, points = len(wrong), len(rows)
    changes = [differs(a.weights(data.features), b.weights(data.features)) for a, b in pairwise(states)]
    onwards = run_from(done, (data.passes or 0) * points)
    if done >= points and not data.passes:
        # A student whose slip makes a pass look clean stops there, as the sheet says to.
        at_rest = run_from(done, done)
        onwards = any_of(onwards, when(total(changes[-points:]), onwards, at_rest))
    rest = work.aside("rest", onwards)
    first_pass = min(done, points)
    stopped = run_from(first_pass, points)
    ending = "when the algorithm stops"
    work.step(
        "w",
        result_of(vector(item(rest, index) for index in range(data.features))),
        symbol=r"\mathbf{w}",
        prompt=rf"$\mathbf{{w}}$, the weights {ending}",
        why="Carry on in the same way; the table below has every visit.",
        mistakes={ONE_PASS: vector(item(stopped, index) for index in range(data.features))},
        weight=4,
    )
    if conventions.bias:
        mistakes: dict[Mistake, Like] = {ONE_PASS: item(stopped, data.features)}
        work.step(
            "b", result_of(item(rest, data.features)), symbol="b", prompt=f"$b$, the bias {ending}", mistakes=mistakes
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
        prompt="The number of mistakes made in all",
        why="Count the visits that led to an update.",
        mistakes={ONE_PASS: total([*wrong[:first_pass], item(stopped, size)])},
        kind="count",
        weight=2,
    )


FAMILY = Family("Tracing the perceptron", Data, Conventions, Options, draw, solve, ask)
