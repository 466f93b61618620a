"""The service as an ASGI application."""

from __future__ import annotations

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware

from autograder.errors import InputError
from autograder.practice.library import MAX_SEED, NoSuchProblem
from autograder.web import practice_api, practice_pages
from autograder.web.issuing import Issuer, Withheld
from autograder.web.limits import LIMITS, Guard, Limits
from autograder.web.pages import Json, refusal, static_file


def create_app(withheld: Withheld = lambda problem: False, limits: Limits = LIMITS) -> FastAPI:
    """Practice and its API. `withheld` is asked, in a thread, each time that a problem is about to be used.

    Add other routes with `include_router`. They get the limits, the headers and the refusals: an `HTTPException`
    or an `InputError` becomes a page for a person and `{"detail": ...}` for a program.
    """
    app = FastAPI(
        title="autograder",
        version=version("autograder"),
        description=_description(limits),
        default_response_class=Json,
        docs_url=None,  # both viewers load their script from another site
        redoc_url=None,
    )
    app.state.issuer = Issuer(withheld, limits)
    app.add_middleware(GZipMiddleware, compresslevel=3)
    app.add_middleware(Guard, limits=limits, refuse=refusal)
    for error in (HTTPException, InputError, RequestValidationError):
        app.add_exception_handler(error, _refused)
    app.include_router(practice_pages.router)
    app.include_router(practice_api.router)

    @app.get("/healthz", summary="Whether this worker is answering")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        return static_file(name)

    return app


def _description(limits: Limits) -> str:
    return (
        "Draws, solves and marks the problems of the bank. A problem is named by its bank name, never by a path. "
        f"A seed is a whole number within ±{MAX_SEED:,}. A JSON body holds at most {limits.body_bytes // 1024} KiB. "
        f"At each worker, an address may make {limits.requests_a_minute:,} requests a minute, of which "
        f"{limits.draws_a_minute:,} may draw a variant that is not cached."
    )


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}." for fault in error.errors()[:3])
        error = HTTPException(422, " ".join(faults))
    elif not isinstance(error, HTTPException):
        error = HTTPException(404 if isinstance(error, NoSuchProblem) else 422, str(error))
    return refusal(request, error)
