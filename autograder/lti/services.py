"""Call a platform's services for rosters and grades, with the access tokens that they need."""

import time
from typing import Any
from urllib.parse import urljoin

from pydantic import Field

from autograder.course.course import Course
from autograder.lti.calls import LmsError, Reply, call, new_client, origin_of
from autograder.lti.keys import sign
from autograder.lti.messages import Message
from autograder.lti.platforms import Platform

SCORES = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
LINE_ITEMS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
READ_LINE_ITEMS = f"{LINE_ITEMS}.readonly"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_MOST_PAGES = 1000


class NoToken(LmsError):
    """The platform gave no access token, so nothing else was asked of it."""


class _Granted(Message):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = 3600


class Services:
    """One platform's services, for one thread. Close it after use."""

    def __init__(self, course: Course, platform: Platform) -> None:
        self.platform, self._course, self._client = platform, course, new_client()
        self._tokens: dict[str, tuple[str, float]] = {}  # by scope, each with the time until which to use it

    def close(self) -> None:
        self._client.close()

    def token(self, scope: str) -> str:
        if scope not in self._tokens or self._tokens[scope][1] < time.monotonic():
            granted = self._ask_for_token(scope)
            self._tokens[scope] = granted.access_token, time.monotonic() + 0.8 * granted.expires_in
        return self._tokens[scope][0]

    def request(self, method: str, address: str, scope: str, headers: dict[str, str], **request: Any) -> Reply:
        def attempt() -> Reply:
            bearer = {"Authorization": f"Bearer {self.token(scope)}"}
            return call(self._client, method, address, headers=headers | bearer, **request)

        try:
            return attempt()
        except LmsError as error:
            if error.status != 401 or self._tokens.pop(scope, None) is None:
                raise
        return attempt()  # the token may have been withdrawn early

    def pages(self, address: str, scope: str, media: str) -> list[Any]:
        """Every page of a list, or an error: part of a list must never pass for the whole."""
        found: dict[str, Any] = {}
        origin = origin_of(address)
        while address:
            if address in found or len(found) == _MOST_PAGES:
                raise LmsError("The LMS's list goes on without end.")
            if origin_of(address) != origin:
                raise LmsError("The LMS's list continues at another site, which is not given our token.")
            found[address], following = self.request("GET", address, scope, {"Accept": media})
            address = urljoin(address, following) if following.startswith(("/", "?")) else following
        return list(found.values())

    def _ask_for_token(self, scope: str) -> _Granted:
        platform = self.platform
        claims = {"iss": platform.client_id, "sub": platform.client_id, "aud": platform.audience or platform.token_url}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": sign(self._course, claims),
            "scope": scope,
        }
        try:
            return _Granted.read(call(self._client, "POST", platform.token_url, data=form).body, "Its reply")
        except LmsError as error:
            raise NoToken(f"The LMS gave no access token. {error}", error.status, wait=error.wait) from None
