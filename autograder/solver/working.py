"""The worked solution of each step: the formula, the numbers put in, and the result."""

from dataclasses import dataclass

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tex import BREAK, Printer, is_rounded, value_tex
from autograder.core.formula.values import Value, numbers_in, single
from autograder.core.kinds import kind_of
from autograder.core.problem.model import Problem, Step
from autograder.core.problem.tolerance import places_needed

_LONGEST_CLOSED_FORM = 70


@dataclass(frozen=True)
class Line:
    relation: str
    tex: str


@dataclass(frozen=True)
class Worked:
    step: Step
    lines: list[Line]
    answer: str  # TeX


def worked_steps(problem: Problem) -> list[Worked]:
    """Every step that is asked or has a symbol. One with neither only carries a value between others."""
    symbols = {step.id: step.symbol for step in problem.steps}
    values: dict[str, Value] = {}
    shown = []
    for step in problem.steps:
        if kind_of(step).by_hand:
            shown.append(Worked(step, [], ""))
            continue
        key = evaluate(step.key[0])
        if step.label or step.symbol:
            shown.append(Worked(step, _lines(step, symbols, values), _answer(step)))
        values[step.id] = single(key)
    return shown


def _result(step: Step, index: int = 0) -> str:
    """One valid value as TeX. A step whose values do not print well as they are brings its own."""
    if "tex" in step.spec:
        return str(step.spec["tex"])
    value = evaluate(step.key[index])
    if step.tolerance.get("rule") != "relative":
        return value_tex(value)
    needed = (places_needed(number, step.tolerance) for number in numbers_in(value) if is_rounded(number))
    return value_tex(value, max(needed, default=3))


def _answer(step: Step) -> str:
    if step.tolerance.get("exact") and not kind_of(step).guessable and "tex" not in step.spec and len(step.key) == 1:
        return Printer().tex(step.exact)
    return rf"\text{{ or }}{BREAK}".join(dict.fromkeys(_result(step, index) for index in range(min(len(step.key), 4))))


def _lines(step: Step, symbols: dict[str, str], values: dict[str, Value]) -> list[Line]:
    stages = []
    for printer in (Printer(mode, symbols, values) for mode in ("symbols", "numbers", "worked")):
        if "tex" not in step.spec:
            stages.append((printer.tex(step.formula), printer.rounded))
    rounded = any(map(is_rounded, numbers_in(evaluate(step.key[0]))))
    closed_form = Printer().tex(step.exact) if rounded else ""
    was_rounded = any(approximate for _, approximate in stages)
    if closed_form and not was_rounded and r"\log" not in closed_form and len(closed_form) < _LONGEST_CLOSED_FORM:
        stages.append((closed_form, False))
    stages.append((_result(step), rounded or was_rounded))

    lines: list[Line] = []
    for tex, approximate in stages:
        if tex != step.symbol and all(tex != line.tex for line in lines):
            lines.append(Line(kind_of(step).relation(first=not lines, approximate=approximate), tex))
    return lines
