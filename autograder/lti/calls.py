"""Make a request of an LMS: over https only, following no redirect, and bounded in time and size."""

import json
import re
import time
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from autograder.core.errors import StaffError

WAIT_SECONDS = 15.0
_MOST_BYTES = 20 * 1024 * 1024
_LONGEST_ADDRESS = 4000
_HOST = re.compile(r"([a-z0-9]([a-z0-9.-]*[a-z0-9])?)(:\d{1,5})?")
_NEXT = re.compile(r"""<([^>]*)>[^<]*?;\s*rel\s*=\s*"?next\b""", re.IGNORECASE)


class LmsError(StaffError):
    """The LMS could not be reached, or did not do as it was asked."""

    def __init__(self, message: str, status: int = 0, *, did_nothing: bool = True, wait: int = 0) -> None:
        super().__init__(message)
        self.status = status  # 0 if there was no answer
        self.did_nothing = did_nothing  # False if the request may have taken effect all the same
        self.wait = wait  # the seconds that it asks to be left alone

    @property
    def is_refusal(self) -> bool:
        """Whether it is likely to say the same again, until somebody changes something."""
        return 300 <= self.status < 500 and self.status not in (408, 409, 429)


class Reply(NamedTuple):
    body: Any  # None unless it is JSON
    next_page: str


def origin_of(address: str) -> str:
    """Such as "https://lms.example.edu". Empty unless this is an https address, and fit to stand in a header."""
    if len(address) > _LONGEST_ADDRESS or not address.isprintable() or " " in address:
        return ""
    try:
        parts = urlsplit(address)
        is_https = parts.scheme == "https" and parts.port != 0
    except ValueError:
        return ""
    host = parts.netloc.lower().removesuffix(":443")
    return f"https://{host}" if is_https and _HOST.fullmatch(host) else ""


def new_client() -> httpx.Client:
    """It heeds HTTPS_PROXY, and SSL_CERT_FILE for an LMS whose certificate is its university's own."""
    return httpx.Client(headers={"User-Agent": f"autograder/{version('autograder')}"}, timeout=WAIT_SECONDS)


def call(client: httpx.Client, method: str, address: str, **request: Any) -> Reply:
    if not origin_of(address):
        raise LmsError(f"The LMS gave the address {address[:100]!r}, which is not an https address.")
    host, deadline, content = urlsplit(address).netloc, time.monotonic() + WAIT_SECONDS, bytearray()
    try:
        with client.stream(method, address, follow_redirects=False, **request) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(content) > _MOST_BYTES:
                    raise LmsError(f"{host} sent a reply that is too large to read.", did_nothing=False)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, UnicodeError) as error:
        raise LmsError(f"{host} could not be reached: {str(error).rstrip('.') or 'no connection'}.") from None
    except httpx.TimeoutException:
        raise LmsError(f"{host} did not answer in time.", did_nothing=False) from None
    except httpx.HTTPError:
        raise LmsError(f"{host} broke off the connection.", did_nothing=False) from None
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        body = None
    if not response.is_success:
        status, wait = response.status_code, response.headers.get("retry-after", "")
        why = "it redirects to another address" if 300 <= status < 400 else _reason(body) or response.reason_phrase
        said = f"{host} answered {status}: {' '.join(why.split())[:200].rstrip('.')}."
        raise LmsError(said, status, did_nothing=status < 500, wait=int(wait[:6]) if wait.isdecimal() else 0)
    following = _NEXT.search(response.headers.get("link", ""))
    return Reply(body, following[1] if following else "")


def _reason(body: Any, depth: int = 4) -> str:
    """The sentence in an error's body, which each LMS nests in its own way."""
    if isinstance(body, list) and body and depth:
        return _reason(body[0], depth - 1)
    if isinstance(body, dict) and depth:
        fields = ("message", "error_description", "errors", "error", "reason", "detail")
        return next(filter(None, (_reason(body.get(field), depth - 1) for field in fields)), "")
    return body if isinstance(body, str) else ""
