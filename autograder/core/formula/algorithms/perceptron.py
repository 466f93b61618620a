"""Running a perceptron "until converged", as one bounded operation."""

from collections.abc import Iterator, Sequence
from operator import add, mul
from typing import NamedTuple

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.values import Undefined, Value, fraction

MAX_PASSES = 1000
_PASSES_BY_HAND = 100  # a mistaken run need never converge


class Visit(NamedTuple):
    row: int
    score: Value
    wrong: bool
    weights: tuple[Value, ...]


def is_mistake(score: Value, label: Value, zero_score: str) -> bool:
    if score == 0:
        return zero_score == "mistake" or bool((zero_score == "positive") != bool(label > 0))
    return bool(score * label < 0)


def visits(
    weights: Sequence[Value],
    rows: Sequence[Sequence[Value]],
    labels: Sequence[Value],
    rate: Value,
    zero_score: str,
    done: int = 0,
    total: int = 0,
) -> Iterator[Visit]:
    """The visits after the first `done`: up to `total`, or where that is 0, until every row in turn is right.

    A bias is the last weight, on a feature of 1.
    """
    current, clean = tuple(weights), 0
    if any(len(row) != len(current) for row in rows):
        raise ValueError("the weights and the rows differ in length")
    for number in range(done, total or done + MAX_PASSES * len(rows)):
        row = number % len(rows)
        score = sum(map(mul, current, rows[row]))
        wrong = is_mistake(score, labels[row], zero_score)
        if wrong:
            step = rate * labels[row]
            current = tuple([w + step * x for w, x in zip(current, rows[row], strict=True)])
        yield Visit(row, score, wrong, current)
        clean = 0 if wrong else clean + 1
        if clean == len(rows) and not total:
            return
    if not total:
        raise Undefined(f"the perceptron does not converge within {MAX_PASSES} passes")


def _mistaken_run(
    weights: Sequence[Value],
    rows: Sequence[Sequence[Value]],
    labels: Sequence[Value],
    rate: Value,
    zero_score: str,
    done: int,
    total: int,
    mistake: str,
) -> tuple[Sequence[Value], int]:
    """The final weights, and the count of wrong points, of a student who makes one named mistake throughout.

    They stop after a pass with no wrong point.
    """
    current, count, clean = tuple(weights), 0, 0
    scored = len(current) - (mistake == "score-without-bias")
    updated = len(current) - (mistake == "bias-not-updated")
    steps = [rate * {"no-label": 1, "wrong-way": -label}.get(mistake, label) for label in labels]
    moves = [
        [step * x for x in row[:updated]] + [0] * (len(current) - updated)
        for step, row in zip(steps, rows, strict=False)
    ]
    for number in range(done, total or done + _PASSES_BY_HAND * len(rows)):
        row = number % len(rows)
        score = sum(map(mul, current[:scored], rows[row]))
        wrong = is_mistake(score, labels[row], zero_score) != (mistake == "zero-score" and score == 0)
        if wrong or mistake == "always-update":
            current = tuple(map(add, current, moves[row]))
        count, clean = count + wrong, 0 if wrong else clean + 1
        if clean >= len(rows) and row == len(rows) - 1 and not total:
            break
    return current, count


def perceptron(
    maths: Arithmetic,
    weights: Value,
    rows: Value,
    labels: Value,
    rate: Value,
    zero_score: str,
    done: Value,
    total: Value,
    mistake: str = "",
) -> Value:
    """The final weights, followed by the number of further wrong points. A named `mistake` is made throughout."""
    # Python's integers are far quicker than fractions, and the data is nearly always whole.
    weights, labels, (rate,), rows = _whole(weights), _whole(labels), _whole([rate]), [_whole(row) for row in rows]
    run, mistakes = (tuple(weights), rows, labels, rate, zero_score, int(done), int(total)), 0
    if mistake:
        weights, mistakes = _mistaken_run(*run, mistake)
    else:
        for visit in visits(*run):
            weights, mistakes = visit.weights, mistakes + visit.wrong
    return tuple(maths.number(fraction(each)) if type(each) is int else each for each in (*weights, mistakes))


def _whole(numbers: Sequence[Value]) -> list[Value]:
    return [each.numerator if getattr(each, "denominator", 0) == 1 else each for each in numbers]
