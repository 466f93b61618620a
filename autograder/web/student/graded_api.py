"""Graded work as JSON. The token of a private link goes in the Authorization header."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from autograder.practice.lone_problem import as_typed
from autograder.release.use_cases.handing_in import Offer
from autograder.release.use_cases.looking_up import grades
from autograder.render.blocks import html_blocks
from autograder.web.asking import ROOM, asked_problem
from autograder.web.graded import AtDesk, Served
from autograder.web.models import Reading, Refusal
from autograder.web.pages import Json
from autograder.web.student import graded_models as models

_REFUSALS = {
    400: "The body cannot be read.",
    401: "There is no token.",
    403: "The solution, or the sheet of in-class work, is not shown yet.",
    404: "The token is unknown, revoked, or of the wrong kind.",
    409: "The assignment has closed or is written in class, or no attempt is left.",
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
def sheet(token: Token, portal: Served) -> Json:
    """The student's own problems, with nothing of the key."""
    work = portal.work(portal.seat(token))
    own = work.open_sheet()
    problems = [{"number": each.number, **asked_problem(each, f"{each.number}.")} for each in own.problems]
    for problem in problems:
        text = own.passages_at(problem["number"], solution=False)
        problem |= {"before_html": html_blocks(text.before, ROOM), "after_html": html_blocks(text.after, ROOM)}
    return Json({**work.summary(), "problems": problems})


@router.post("/read", response_model=Reading, operation_id="graded_read")
def read(token: Token, portal: Served, body: models.Typing) -> Json:
    """How an answer will be read. It is not marked, and uses no attempt."""
    return Json(portal.read(portal.seat(token), body.part, body.text, body.answers))


@router.post("/submit", response_model=models.Receipt, operation_id="graded_submit")
async def submit(token: Token, portal: Served, desk: AtDesk, body: models.Submission) -> Json:
    """Hand in. The receipt comes only once the work is stored, and a retry gets the same one."""

    def take(at: datetime) -> Offer:
        typed = as_typed(body.answers)
        return portal.offer(portal.seat(token), typed, "The request", at, variant=body.variant, seen=body.after)

    return Json(await desk.together(portal, take))


@router.get("/marks", response_model=models.StudentMarks, operation_id="graded_marks")
def marks(token: Token, portal: Served) -> Json:
    """The student's receipts, and their marks once the instructor's policy shows them."""
    return Json(portal.marks(portal.work(portal.seat(token))))


@router.get("/solution", response_model=models.StudentSolution, operation_id="graded_solution")
def solution(token: Token, portal: Served) -> Json:
    """The student's key, once the instructor's policy shows it."""
    return Json({"parts": portal.work(portal.seat(token)).key()})


@router.get("/class", response_model=list[models.ClassMark], operation_id="graded_class")
def whole_class(token: Token, portal: Served) -> Json:
    """Every student's mark. It takes the instructor's token."""
    return Json(list(grades(portal.records_for_staff(token))))
