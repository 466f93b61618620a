"""The two halves of a launch: send the browser to the platform, and check what it brings back.

The state and the nonce show that the platform answered our request, once. The proof, which the browser keeps in the
platform's storage or in a cookie, shows that the same browser asked, so that nobody can land a student on another's
sheet.
"""

import secrets
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from autograder.core.errors import StudentError
from autograder.course.course import Course
from autograder.lti import tickets
from autograder.lti.calls import LmsError
from autograder.lti.keys import signed_claims
from autograder.lti.messages import Launch
from autograder.lti.platforms import Platform, platform_numbered, platforms
from autograder.release.records.links import new_token

AGAIN = "Go back to your LMS, reload its page, and open the link again."
STALE = f"This page has been used already, or was left open for too long. {AGAIN}"
_ASKED = ("iss", "client_id", "login_hint", "lti_message_hint")
_LONGEST_HINT = 8000
_CLOCKS_DIFFER_SECONDS = 120


class Refused(StudentError):
    """A launch that goes no further. Anyone may read why."""


class Login(NamedTuple):
    platform: Platform
    state: str
    proof: str
    storage: str  # the platform's frame that keeps data for us, if it has one
    asked: dict[str, str]  # enough to begin again in a new window


class Answer(NamedTuple):
    """A launch that the platform has signed, of which the browser has yet to show the proof."""

    login: Login
    launch: Launch
    claims: object  # from which `launch` was read

    def is_proved_by(self, proof: str) -> bool:
        return secrets.compare_digest(proof.encode("utf-8", "replace"), self.login.proof.encode())


def begin(course: Course, sent: Mapping[str, str], launch_url: str) -> tuple[Login, str]:
    """Start a login. Also gives the address at the platform to which the browser goes next."""
    asked = {name: sent[name] for name in _ASKED if sent.get(name)}
    if not {"iss", "login_hint"} <= asked.keys() or max(map(len, asked.values())) > _LONGEST_HINT:
        raise Refused("This address works only when an LMS opens it. Open the course from your LMS.")
    platform, nonce = _platform_for(course, asked["iss"], asked.get("client_id")), new_token()
    kept = {"proof": new_token(), "storage": sent.get("lti_storage_target", "")[:200], "asked": asked}
    state = tickets.issue(course, "login", {"platform": platform.number, "nonce": nonce, **kept})
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": state,
        "nonce": nonce,
        **{name: value for name, value in asked.items() if name.endswith("_hint")},
    }
    address = f"{platform.auth_url}{'&' if '?' in platform.auth_url else '?'}{urlencode(query)}"
    return _login(course, state, {"platform": platform.number, **kept}), address


def answer(course: Course, sent: Mapping[str, str]) -> Answer:
    """Check the platform's answer to a login, and use up that login."""
    state = sent.get("state", "")
    begun = tickets.take(course, "login", state)
    login = _login(course, state, begun)
    if error := sent.get("error"):
        raise Refused(f"The LMS did not sign you in: {(sent.get('error_description') or error)[:200]}. {AGAIN}")
    try:
        claims = signed_claims(sent.get("id_token", ""), login.platform.keys_url)
        if fault := _fault(claims, login.platform, begun["nonce"]):
            raise LmsError(f"The LMS's message {fault}.")
        return Answer(login, Launch.read(claims, "The LMS's message"), claims)
    except LmsError as error:
        raise Refused(f"{error} {AGAIN} If this happens again, tell your instructor.") from None


def set_aside(course: Course, answered: Answer) -> str:
    """Keep an answer while the browser fetches its proof from the platform's storage."""
    login = answered.login._asdict() | {"platform": answered.login.platform.number}
    return tickets.issue(course, "launch", {**login, "claims": answered.claims})


def take_up(course: Course, ticket: str) -> Answer:
    kept = tickets.take(course, "launch", ticket)
    return Answer(_login(course, kept and kept["state"], kept), Launch.model_validate(kept["claims"]), kept["claims"])


def _login(course: Course, state: str, kept: Any) -> Login:
    platform = platform_numbered(course, kept["platform"]) if kept else None
    if platform is None:
        raise Refused(STALE)
    return Login(platform, state, kept["proof"], kept["storage"], kept["asked"])


def _platform_for(course: Course, issuer: str, client_id: str | None) -> Platform:
    fitting = [each for each in platforms(course) if each.issuer == issuer and client_id in (None, each.client_id)]
    if len(fitting) != 1:
        raise Refused(
            "This LMS is not registered with the course. An instructor can register it on the staff site, under "
            f"Settings. It gave the issuer {issuer[:200]} and the client ID {(client_id or '(none)')[:200]}."
        )
    return fitting[0]


def _fault(claims: dict[str, Any] | None, platform: Platform, nonce: str) -> str:
    if claims is None:
        return "is not signed with its registered key"
    audience, issued, expires = claims.get("aud"), claims.get("iat"), claims.get("exp")
    audiences = audience if isinstance(audience, list) else [audience]
    party = claims.get("azp") or (audiences[0] if len(audiences) == 1 else None)
    if claims.get("iss") != platform.issuer:
        return "names another issuer"
    if platform.client_id not in audiences or party != platform.client_id:
        return "is meant for another tool"
    if claims.get("nonce") != nonce:
        return "answers another request"
    if not (isinstance(issued, int | float) and isinstance(expires, int | float)):
        return "has no date"
    if not (issued <= time.time() + _CLOCKS_DIFFER_SECONDS and time.time() - _CLOCKS_DIFFER_SECONDS <= expires):
        return "is out of date, or one of the two servers has the wrong time"
    return ""
