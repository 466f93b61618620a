"""Graded work as JSON. The token of a private link goes in the Authorization header."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from autograder.core.marking.key import sheet_key
from autograder.core.problem.model import Problem, Sheet
from autograder.practice.lone_problem import as_typed
from autograder.release.manifest import Seat
from autograder.web import graded_models as models
from autograder.web.asking import asked_problem
from autograder.web.graded import Served, answer_file, by_label
from autograder.web.models import Reading, Refusal
from autograder.web.pages import Json

_REFUSALS = {
    400: "The body cannot be read.",
    401: "There is no token.",
    403: "The solution is not shown yet.",
    404: "The token is unknown, revoked, or of the wrong kind.",
    409: "The assignment has closed, or no attempt is left.",
    413: "The body is too large.",
    422: "A field is wrong, or no answer could be read. No attempt was used.",
    429: "Too many requests; see Retry-After.",
    503: "The records cannot be reached. Send the same request again.",
}
_bearer = HTTPBearer(auto_error=False, scheme_name="link", description="What follows the last / of a private link.")
router = APIRouter(
    prefix="/api/graded",
    tags=["graded"],
    responses={status: {"model": Refusal, "description": said} for status, said in _REFUSALS.items()},
)


async def _token(given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> str:
    if given is None:
        said = "Send the last part of the private link in the header `Authorization: Bearer TOKEN`."
        raise HTTPException(401, said, {"WWW-Authenticate": "Bearer"})
    return given.credentials


Token = Annotated[str, Depends(_token)]


@router.get("/sheet", response_model=models.StudentSheet, operation_id="graded_sheet")
def sheet(course: Served, token: Token) -> Json:
    """The student's own problems, with nothing of the key."""
    work = course.work(course.seat(token))
    return Json(
        {
            "student": work.seat.student.id,
            "name": work.seat.student.name,
            "title": work.sheet.title,
            "instructions": work.sheet.instructions,
            "variant": work.sheet.variant,
            "max_score": float(work.sheet.points),
            "due": work.due and work.due.isoformat(),
            "open": not work.closed,
            "attempts": len(work.attempts),
            "attempts_left": work.standing.attempts_left,
            "problems": list(map(_problem, work.sheet.problems)),
        }
    )


@router.post("/read", response_model=Reading, operation_id="graded_read")
def read(course: Served, token: Token, body: models.Typing) -> Json:
    """How an answer will be read. It is not marked, and uses no attempt."""
    return Json(course.read(token, body.part, body.text))


@router.post("/submit", response_model=models.Receipt, operation_id="graded_submit")
async def submit(course: Served, token: Token, body: models.Submission) -> Json:
    """Hand in. The receipt comes only once the work is stored, and a retry gets the same one."""
    typed = as_typed(body.answers)

    def file(seat: Seat, sheet: Sheet) -> bytes:
        # A part that is given by both its id and its label must reach the marker twice, to be refused.
        named = by_label(sheet, typed)
        return answer_file(seat, body.variant or seat.variant, named if len(named) == len(typed) else typed)

    return Json(await course.hand_in(token, "The request", file, body.after))


@router.get("/marks", response_model=models.StudentMarks, operation_id="graded_marks")
def marks(course: Served, token: Token) -> Json:
    """The student's receipts, and their marks once the instructor's policy shows them."""
    work = course.work(course.seat(token))
    standing, shown = work.standing, work.marks.shown
    return Json(
        {
            "shown": shown,
            "note": work.marks.note,
            "score": float(standing.score) if shown and standing.score is not None else None,
            "max_score": float(standing.max_score),
            "counted_attempt": standing.attempt.number if shown and standing.attempt else None,
            "remarks": standing.remarks if shown else [],
            "receipts": [course.receipt(work, each.number) for each in work.attempts],
        }
    )


@router.get("/solution", response_model=models.StudentSolution, operation_id="graded_solution")
def solution(course: Served, token: Token) -> Json:
    """The student's key, once the instructor's policy shows it."""
    work = course.work(course.seat(token))
    if not work.solution.shown:
        raise HTTPException(403, work.solution.note)
    key = sheet_key(work.sheet)
    parts = [{"id": name, "label": step.label, "answer": key.get(name, "")} for name, step in work.sheet.parts()]
    return Json({"parts": parts})


@router.get("/class", response_model=list[models.ClassMark], operation_id="graded_class")
def whole_class(course: Served, token: Token) -> Json:
    """Every student's mark. It takes the instructor's token."""
    with course.for_staff(token) as records:
        return Json(
            [
                {
                    "student": each.seat.student.id,
                    "name": each.seat.student.name,
                    "variant": each.variant,
                    "status": each.status,
                    "score": None if each.score is None else float(each.score),
                    "max_score": float(each.max_score),
                    "submitted_at": each.submitted_at and each.submitted_at.isoformat(),
                }
                for each in records.standings()
            ]
        )


def _problem(problem: Problem) -> dict[str, Any]:
    return {"number": problem.number, **asked_problem(problem, f"{problem.number}.")}
