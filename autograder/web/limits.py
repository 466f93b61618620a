"""Limits on bodies and rates, and the headers that every response carries."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# The class report has its styles inside it, and no script.
REPORT_HEADERS = {
    "Content-Security-Policy": POLICY.replace("script-src 'self'; style-src 'self'", "style-src 'self' 'unsafe-inline'")
}
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",  # a private link is in the address
    "Cache-Control": "no-store",
}
# The one address that takes large files. `staff.access` reads none of them before it knows who is sending.
SCAN_UPLOAD = re.compile(r"/teach/assignments/[^/]+/paper/upload")
ATTACHING_BYTES = 40 * 1024 * 1024
SCAN_BYTES = 4 * 10**9


@dataclass(frozen=True)
class Limits:
    """Rates are for one address at one worker, and leave room for a hall of 500 behind that address."""

    body_bytes: int = 256 * 1024
    upload_bytes: int = 10 * 1024 * 1024  # a multipart body
    attaching_bytes: int = 0  # more for one to a sheet, so that too many photos get a page that keeps the answers
    scan_bytes: int = 0  # more for one to SCAN_UPLOAD
    requests_a_minute: int = 30_000
    draws_a_minute: int = 1_500  # variants that are not in the cache
    cached_problems: int = 1024


LIMITS = Limits()


class Rate:
    """Limits how often each address may do something, counted over a minute from its first request."""

    def __init__(self, a_minute: int, what: str) -> None:
        self._limit, self._what = RateLimitItemPerMinute(a_minute), what
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def spend(self, scope: Scope) -> None:
        """Count one more for the request's address. Raises a 429 if that is over the limit."""
        address = (scope.get("client") or ("",))[0]
        if not self._limiter.hit(self._limit, address):
            wait = max(1, math.ceil(self._limiter.get_window_stats(self._limit, address).reset_time - time.time()))
            said = f"This address has asked for more than {self._limit.amount:,} {self._what} a minute. Wait a moment."
            raise HTTPException(429, said, {"Retry-After": str(wait)})


class Guard:
    """Middleware that applies the limits. `refuse` writes the response to a request that breaks one."""

    def __init__(self, app: ASGIApp, limits: Limits, refuse: Callable[[Request, HTTPException], Response]) -> None:
        self._app, self._limits, self._refuse = app, limits, refuse
        self._requests = Rate(limits.requests_a_minute, "requests")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        is_upload = headers.get("content-type", "").lower().startswith("multipart/form-data")
        most = self._limits.upload_bytes if is_upload else self._limits.body_bytes
        most += self._limits.attaching_bytes if is_upload and scope["path"].startswith("/work/") else 0
        most += self._limits.scan_bytes if is_upload and SCAN_UPLOAD.fullmatch(scope["path"]) else 0
        too_large = HTTPException(413, f"What was sent is larger than {most // 1024:,} KiB. Send less.")
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise too_large
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    sent.setdefault(name, value)
            await send(message)

        try:
            self._requests.spend(scope)
            length = headers.get("content-length", "")
            if length.isdecimal() and (len(length) > 12 or int(length) > most):
                raise too_large
        except HTTPException as refusal:
            await self._refuse(Request(scope), refusal)(scope, receive, with_headers)
        else:
            await self._app(scope, counted, with_headers)
