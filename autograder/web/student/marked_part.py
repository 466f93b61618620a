"""One marked part, shown without the rest of its sheet. templates/web/regrade_request.html draws it."""

from typing import NamedTuple

from autograder.core.marking.key import key_answers
from autograder.core.marking.result import PartResult
from autograder.core.problem.model import Problem, Step
from autograder.render.board import Board, board_of
from autograder.render.views import ShownPart, ShownProblem, show_problem, verdict


class MarkedPart(NamedTuple):
    problem: ShownProblem
    part: ShownPart
    mark: PartResult
    verdict: tuple[str, str]
    board: Board | None
    key: str  # empty without `with_key`, and for a part that a person marks
    worked: ShownPart | None


def marked_part(problem: Problem, step: Step, mark: PartResult, *, with_key: bool) -> MarkedPart:
    def view(*, solution: bool) -> tuple[ShownProblem, ShownPart]:
        shown = show_problem(problem.alone, solution=solution)
        return shown, next(part for part in shown.parts if part.id == step.id)

    key, worked = (key_answers(problem).get(step.id, ""), view(solution=True)[1]) if with_key else ("", None)
    board = board_of(step, mark.typed, with_key=with_key)
    return MarkedPart(*view(solution=False), mark, verdict(mark.status, mark.score), board, key, worked)
