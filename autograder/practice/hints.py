"""A hint for a part: the formula in symbols, and why. It holds no result."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tex import Printer
from autograder.core.formula.values import Gap
from autograder.core.problem.model import Problem, Step
from autograder.files.text import read_toml
from autograder.resources import shipped

_LAST_RESORT = "Rule out what cannot be right, then try what is left on a small example."


@dataclass(frozen=True)
class Hint:
    why: str  # inline Markdown
    formula: str = ""  # TeX


@cache
def _written() -> dict[str, Any]:
    return read_toml(shipped("templates") / "hints.toml")


def hint(problem: Problem, part: Step) -> Hint:
    """A solution's words often tell the result, so hints.toml says which may be used, and what replaces the rest."""
    rules = _written().get(problem.family, {})
    stem, dot, _ = part.id.partition(".")
    rule = rules.get(f"{stem}.*" if dot else stem, rules.get(stem))
    if rule is None:
        return Hint(_authors_hint(problem, part) or _LAST_RESORT)
    why = rule.get("why") or _own_why(problem, part)
    return Hint(why, rule["formula"] if "formula" in rule else _in_symbols(problem, part))


def _authors_hint(problem: Problem, part: Step) -> str:
    questions = problem.data.get("questions", ())
    return next((str(each.get("hint", "")) for each in questions if each.get("id") == part.id), "")


def _own_why(problem: Problem, part: Step) -> str:
    """A solution gives the reason once for a run of like steps, such as distance.1 and distance.2."""
    shape = re.sub(r"\d+", "", part.id)
    return part.why or next(
        (step.why for step in problem.steps if step.why and re.sub(r"\d+", "", step.id) == shape), ""
    )


def _in_symbols(problem: Problem, part: Step) -> str:
    keys = {step.id: evaluate(step.key[0]) for step in problem.steps if step.key}
    values = {name: key.midpoint if isinstance(key, Gap) else key for name, key in keys.items()}
    formula = Printer("symbols", {step.id: step.symbol for step in problem.steps}, values).tex(part.formula)
    return f"{part.symbol} = {formula}" if part.symbol and part.kind != "line" else formula
