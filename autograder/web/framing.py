"""Let a course's registered platforms, and no other site, show the students' pages in a frame."""

from collections.abc import Sequence
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.course.course import Course
from autograder.lti.platforms import framing_sites
from autograder.release.records.database import StorageError

_AREAS = ("", "lti", "my", "work", "practice")  # by the first part of the path; never the staff's


def framed_by(policy: str, sites: Sequence[str]) -> str:
    return policy.replace("frame-ancestors 'none'", f"frame-ancestors {' '.join(sites)}") if sites else policy


class Framing:
    """Middleware that widens the policy which `Guard` has set."""

    def __init__(self, app: ASGIApp, course: Course) -> None:
        self._app, self._course = app, course

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def widened(message: Message) -> None:
            if message["type"] == "http.response.start":
                with suppress(StorageError):
                    headers, sites = MutableHeaders(scope=message), await run_in_threadpool(framing_sites, self._course)
                    headers["Content-Security-Policy"] = framed_by(headers["Content-Security-Policy"], sites)
            await send(message)

        await self._app(scope, receive, widened if _may_be_framed(scope) else send)


def _may_be_framed(scope: Scope) -> bool:
    if scope["type"] != "http" or f"{scope['path']}/".split("/")[1] not in _AREAS:
        return False
    # Neither a window's own page nor a script's request is in a frame, so they cost no query.
    return Headers(scope=scope).get("sec-fetch-dest") not in ("document", "empty")
