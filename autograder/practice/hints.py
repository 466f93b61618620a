"""Fill in the hint that a part's family declared: the formula in symbols, and why. It holds no result."""

import re

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tex import Printer
from autograder.core.formula.values import single
from autograder.core.kinds import kind_of
from autograder.core.problem.model import Hint, Problem, Step

_LAST_RESORT = "Rule out what cannot be right, then try what is left on a small example."


def hint(problem: Problem, part: Step) -> Hint:
    """A part's hint. The solution often tells the result, so it is used only where the family says that it may be."""
    if part.hint is None:
        return Hint(_LAST_RESORT, "")
    formula = _in_symbols(problem, part) if part.hint.formula is None else part.hint.formula
    return Hint(part.hint.why or _own_why(problem, part), formula)


def _own_why(problem: Problem, part: Step) -> str:
    """The solution's reason, which it gives once for a run of like steps such as distance.1 and distance.2."""
    shape = re.sub(r"\d+", "", part.id)
    return part.why or next(
        (step.why for step in problem.steps if step.why and re.sub(r"\d+", "", step.id) == shape), ""
    )


def _in_symbols(problem: Problem, part: Step) -> str:
    values = {step.id: single(evaluate(step.key[0])) for step in problem.steps if step.key}
    printer = Printer("symbols", {step.id: step.symbol for step in problem.steps}, values)
    formula = printer.tex(part.formula)
    if printer.incomplete:
        return ""
    equates = kind_of(part).relation(first=True, approximate=False) == "="
    return f"{part.symbol} = {formula}" if part.symbol and equates else formula
