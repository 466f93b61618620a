"""The service as an ASGI application."""

import logging
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware

from autograder.core.errors import InputError, StudentError
from autograder.practice.library import MAX_SEED, NoSuchProblem
from autograder.web.issuing import Issuer, Withheld
from autograder.web.limits import LIMITS, Guard, Limits
from autograder.web.pages import Json, refusal, static_file
from autograder.web.practice import api as practice_api
from autograder.web.practice import pages as practice_pages


def create_app(withheld: Withheld | None = None, limits: Limits = LIMITS) -> FastAPI:
    """Make the app for practice and its API. `withheld` is asked, in a thread, before each use of a problem.

    Add other routes with `include_router`. They get the limits, the headers and the refusals: an `HTTPException`
    or a `StudentError` becomes a page for a person and `{"detail": ...}` for a program.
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
    async def static(name: str, v: str = "") -> Response:
        return static_file(name, is_versioned=bool(v))

    return app


def _description(limits: Limits) -> str:
    return (
        "Draws, solves and marks the problems of the bank. A problem is named by its bank name, never by a path. "
        f"A seed is a whole number within ±{MAX_SEED:,}. A JSON body holds at most {limits.body_bytes // 1024} KiB. "
        f"At each worker, an address may make {limits.requests_a_minute:,} requests a minute, of which "
        f"{limits.draws_a_minute:,} may draw a variant that is not cached."
    )


def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = HTTPException(422, " ".join(dict.fromkeys(map(_in_words, error.errors()[:3]))))
    elif isinstance(error, StudentError):
        error = HTTPException(404 if isinstance(error, NoSuchProblem) else 422, str(error))
    elif not isinstance(error, HTTPException):
        # Its message may quote a key or a path.
        logging.getLogger(__name__).warning("%s", error)
        error = HTTPException(500, "This could not be prepared. Try another problem, or tell your instructor.")
    return refusal(request, error)


def _in_words(fault: Mapping[str, Any]) -> str:
    match fault["loc"]:
        case ("path", *_):
            return "This address should end in a whole number. Check that you copied all of the link, and no more."
        case ("body", place) if fault["type"] == "json_invalid":
            return f"The body is not valid JSON, at character {place + 1}."
        case ("body",):
            return "Send a JSON object, with the header `Content-Type: application/json`."
        case ("body", "answers", part, "str" | "int" | "float"):
            return f'The answer to {str(part)[:60]!r} must be a string or a number. Send a vector as "[1, 2]".'
    return f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}."
