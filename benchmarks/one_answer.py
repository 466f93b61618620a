"""Read and compare one answer, beside other checkers.

Every checker has its key ready before the clock starts, and each answer is timed once.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from statistics import mean, median
from typing import Any

import sympy
from classes import Setting
from measuring import Line, expect, faster
from simulated import attempt

from autograder.core.formula.evaluate import evaluate
from autograder.core.kinds import KINDS
from autograder.core.marking.judge import best_match
from autograder.core.marking.key import key_answers
from autograder.core.problem.model import Step
from autograder.solver.dice import Dice

STUDENTS = 30
WARM_UP = 60  # answers that are checked first, and not counted
TURN = 100  # the checkers take turns, since a shared machine's speed drifts
NEAR = 0.002
POINTS = (0.37, 1.91, -0.83, 2.29, -1.57)  # where a checker without algebra compares formulas


@dataclass(frozen=True)
class Answer:
    text: str
    form: str
    key: str
    step: Step


Checker = Callable[[Answer], Callable[[], bool]]


def respelled(text: str, step: Step, dice: Dice) -> tuple[str, str]:
    """Of the numbers, 15% become fractions, 10% arithmetic and 5% Unicode, each with the same value."""
    if step.kind not in ("number", "count"):
        return text, step.kind
    (top, bottom), roll = Fraction(text).as_integer_ratio(), dice.integer(1, 100)
    if roll <= 15:
        return (f"{top}/{bottom}" if bottom > 1 else f"{2 * top}/2"), "fraction"
    if roll <= 25:
        return f"({top + 9} - 3^2)/sqrt({bottom**2})", "arithmetic"
    if roll <= 30:
        return f"({top + 9} − 3²)/√{bottom**2}", "Unicode"
    return text, "plain number"


def answer_mix(setting: Setting) -> Iterator[Answer]:
    for seat in setting.release.seats[:STUDENTS]:
        dice = Dice(seat.student.id)
        for problem in setting.release.folders.sheet(seat.variant).problems:
            typed, keys = attempt(problem, dice), key_answers(problem)
            for step in problem.parts:
                if step.id in typed and step.kind != "choice":
                    yield Answer(*respelled(typed[step.id], step, dice), keys[step.id], step)


def ours(answer: Answer) -> Callable[[], bool]:
    step, keys = answer.step, [evaluate(key) for key in answer.step.key]
    return lambda: best_match(KINDS[step.kind].read(answer.text, step), keys, step).right


def _entries(text: str) -> list[str]:
    """For checkers of single formulas: a vector's or a set's entries, or an equation as what equals zero."""
    if "=" in text:
        return ["{}-({})".format(*text.split("="))]
    return text[1:-1].split(",") if text[0] in "[{" else [text]


def with_sympy(answer: Answer, namespace: dict[str, Any] | None = None) -> Callable[[], bool]:
    """No `simplify`, and numbers are compared as floats, which is the quickest way."""

    def parse(text: str) -> list[Any]:
        text = _entries(text)[0] if "=" in text else text.replace("{", "[").replace("}", "]")
        value = sympy.parse_expr(text.replace("^", "**"), global_dict=namespace)
        return value if isinstance(value, list) else [value]

    def same(typed: Any, wanted: Any) -> bool:
        return abs(float(typed) - float(wanted)) <= NEAR if typed.is_number else sympy.expand(typed - wanted) == 0

    key = parse(answer.key)
    return lambda: len(typed := parse(answer.text)) == len(key) and all(map(same, typed, key))


def with_math_verify(answer: Answer) -> Callable[[], bool]:
    from math_verify import ExprExtractionConfig, LatexExtractionConfig, parse, verify

    def read(text: str) -> Any:
        if answer.form in ("plain number", "fraction"):
            return parse(text, [ExprExtractionConfig()])
        return parse("$" + text.replace("sqrt", r"\sqrt") + "$", [LatexExtractionConfig()])

    key = read(answer.key)
    return lambda: verify(key, read(answer.text), float_rounding=3)


def with_openedx_calc(answer: Answer) -> Callable[[], bool]:
    from calc import evaluator

    variables = dict(zip(answer.step.spec.get("variables", ()), POINTS, strict=False))

    def read(text: str) -> list[float]:
        return [evaluator(variables, {}, entry) for entry in _entries(text)]

    key, same = read(answer.key), partial(math.isclose, abs_tol=NEAR)
    return lambda: len(typed := read(answer.text)) == len(key) and all(map(same, typed, key))


def _timed(check: Callable[[], bool]) -> tuple[float, bool | None]:
    start = time.perf_counter()
    try:
        verdict = bool(check())
    except Exception:  # a checker that gives up is charged only until it does
        verdict = None
    return time.perf_counter() - start, verdict


def one_answer(setting: Setting) -> Iterator[Line]:
    checkers: dict[str, Checker] = {
        "autograder": ours,
        "sympy": with_sympy,
        "sympy, reusing one namespace": partial(with_sympy, namespace=dict(vars(sympy))),
        "math-verify": with_math_verify,
        "openedx-calc": with_openedx_calc,
    }
    mix, runs, absent = list(answer_mix(setting)), {}, []
    for name, checker in checkers.items():
        try:
            for answer in mix[:WARM_UP]:
                _timed(checker(answer))
            runs[name] = []
        except ImportError as error:
            absent.append(Line("", "", f"{name}: not measured ({error}); install the `bench` extra", ""))
    mix = mix[WARM_UP:]
    for start in range(0, len(mix), TURN):
        for name, run in runs.items():
            run += [_timed(checkers[name](answer)) for answer in mix[start : start + TURN]]
    own = runs.pop("autograder")
    expect(mix and all(verdict is not None for _, verdict in own), "autograder did not read every answer.")

    middle = median(seconds for seconds, _ in own)
    medians = {name: median(seconds for seconds, _ in run) for name, run in runs.items()}
    for rank, name in enumerate(sorted(medians, key=medians.__getitem__)):
        agreed = mean(theirs == verdict for (_, theirs), (_, verdict) in zip(runs[name], own, strict=True))
        work = "" if rank else f"read and compare one answer, median of {len(mix):,}"
        yield faster(work, middle, f"{name} (same verdict on {agreed:.0%})", medians[name], 0 if rank else 10)
    yield from absent
    fastest = min(medians, key=medians.__getitem__)
    for form, count in Counter(answer.form for answer in mix).most_common():
        mine, theirs = (
            median(seconds for (seconds, _), answer in zip(run, mix, strict=True) if answer.form == form)
            for run in (own, runs[fastest])
        )
        results = zip(own, runs[fastest], mix, strict=True)
        agreed = mean(verdict == other for (_, verdict), (_, other), answer in results if answer.form == form)
        beside = f"{fastest} (same verdict on {agreed:.0%})"
        yield faster(f"… {form}, {count / len(mix):.0%} of the mix", mine, beside, theirs, 1)
