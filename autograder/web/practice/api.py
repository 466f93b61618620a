"""Practice as JSON."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from autograder.core.answers.reading import how_read, how_read_among
from autograder.core.marking.key import solution_json
from autograder.core.problem.model import Problem
from autograder.practice.hints import hint
from autograder.practice.library import Variant
from autograder.practice.lone_problem import check_answers, part_named
from autograder.render.blocks import html_blocks
from autograder.render.views import show_problem
from autograder.web import models
from autograder.web.asking import ROOM, asked_problem
from autograder.web.issuing import Issuing
from autograder.web.pages import Json

_REFUSALS = {
    400: "The body cannot be read.",
    403: "The problem is not available at the moment.",
    404: "The bank has no such problem.",
    413: "The body is too large.",
    422: "A field is missing or wrong.",
    429: "Too many requests; see Retry-After.",
}
router = APIRouter(
    prefix="/api",
    tags=["practice"],
    responses={status: {"model": models.Refusal, "description": said} for status, said in _REFUSALS.items()},
)


@router.get("/topics", response_model=list[models.Topic], operation_id="topics")
async def topics(issuer: Issuing) -> Json:
    """The bank, grouped as on the home page."""
    return Json([asdict(topic) for topic in await issuer.topics()])


@router.post("/issue", response_model=models.Issued, operation_id="issue")
async def issue(request: Request, issuer: Issuing, body: models.IssueRequest) -> Json:
    """A variant's statement and parts, with nothing of its key."""
    if body.seed is None:
        variant = await issuer.fresh(request, body.problem)
    else:
        variant = await issuer.variant(request, body.problem, body.seed)
    return Json(await run_in_threadpool(_issued, variant))


@router.post("/read", response_model=models.Reading, operation_id="read")
async def read(request: Request, issuer: Issuing, body: models.ReadRequest) -> Json:
    """How an answer will be read. It is not marked."""
    problem = (await issuer.variant(request, body.problem, body.seed)).problem
    part = part_named(problem, body.part)
    if body.answers is None:
        return Json(await run_in_threadpool(how_read, part, body.text))
    return Json(await run_in_threadpool(how_read_among, problem, part, body.answers | {part.id: body.text}))


@router.post("/check", response_model=models.Marked, operation_id="check")
async def check(request: Request, issuer: Issuing, body: models.CheckRequest) -> Json:
    """Mark some or all of the answers, as `autograder check --json` does."""
    problem = (await issuer.variant(request, body.problem, body.seed)).problem
    return Json((await run_in_threadpool(check_answers, problem, body.answers)).to_json())


@router.post("/hint", response_model=models.Hint, operation_id="hint")
async def give_hint(request: Request, issuer: Issuing, body: models.HintRequest) -> Json:
    """A part's formula in symbols, and why, with no result."""
    problem = (await issuer.variant(request, body.problem, body.seed)).problem
    return Json(asdict(await run_in_threadpool(hint, problem, part_named(problem, body.part))))


@router.post("/solve", response_model=models.Solved, operation_id="solve")
async def solve(request: Request, issuer: Issuing, body: models.VariantRequest) -> Json:
    """What `autograder solve --json` prints, and the working."""
    problem = (await issuer.variant(request, body.problem, body.seed)).problem
    return Json(await run_in_threadpool(_solved, problem, body.seed))


def _issued(variant: Variant) -> dict[str, Any]:
    named = {"problem": variant.entry.name, "seed": variant.seed, "link": f"/practice/{variant.id}"}
    return {**named, "family": variant.problem.family, **asked_problem(variant.problem)}


def _solved(problem: Problem, seed: int) -> dict[str, Any]:
    shown = show_problem(problem, solution=True)
    steps = (step for part in shown.parts for step in (*part.earlier, part))
    return solution_json(problem, seed) | {
        "working": [{name: getattr(step, name) for name in models.WorkedStep.model_fields} for step in steps],
        "explanation_html": html_blocks(shown.explanation, ROOM),
    }
