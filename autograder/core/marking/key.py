"""A problem's key: as answers to type, and as JSON."""

from typing import Any

from autograder.core.formula.evaluate import evaluate
from autograder.core.kinds import kind_of
from autograder.core.problem.model import Problem, Sheet, Step


def key_answers(problem: Problem) -> dict[str, str]:
    """What a careful student would type, by part id. A part that a person marks has none."""
    marked = (part for part in problem.parts if not kind_of(part).by_hand)
    return {part.id: kind_of(part).write(evaluate(part.key[0]), part) for part in marked}


def sheet_key(sheet: Sheet) -> dict[str, str]:
    return {
        f"{problem.number}.{name}": answer
        for problem in sheet.problems
        for name, answer in key_answers(problem).items()
    }


def solution_json(problem: Problem, seed: int | None) -> dict[str, Any]:
    answers = key_answers(problem)
    return {
        "family": problem.family,
        "seed": seed,
        "data": problem.data,
        "conventions": problem.conventions,
        "warnings": list(problem.warnings),
        "parts": [_part_json(part, answers.get(part.id, "")) for part in problem.parts],
    }


def _part_json(part: Step, answer: str) -> dict[str, Any]:
    kind = kind_of(part)
    value, exact = (None, None) if kind.by_hand else (kind.to_json(evaluate(part.key[0]), part), kind.exact(part))
    return {"id": part.id, "label": part.label, "kind": part.kind, "value": value, "exact": exact, "answer": answer}
