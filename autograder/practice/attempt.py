"""The grader's verdicts, as practice shows them."""

from collections.abc import Mapping

from autograder.core.marking.marker import mark_problem
from autograder.core.marking.result import PartResult, Result
from autograder.core.problem.model import Problem
from autograder.render.views import verdict


def mark_practice(problem: Problem, answers: Mapping[str, str]) -> Result:
    """Mark with all follow-through trusted. Only graded work has to ask whether a sheet was copied."""
    return mark_problem(problem, answers, trusting=True)


def sign_and_words(part: PartResult) -> tuple[str, str]:
    sign, words = verdict(part.status, part.score)
    return sign, "Carried forward" if part.status == "follow_through" else words


def all_right(result: Result) -> bool:
    """Whether nothing is left to put right. A step carried forward leaves an earlier one."""
    return all(part.status in ("correct", "manual") for part in result.parts)
