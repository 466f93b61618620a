"""Dynamic registration: the LMS and the course exchange their details, with nothing to copy by hand.

The caller names an address that our server then fetches. So it takes an instructor's one-time token, and https.
"""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import Field

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.lti import tickets
from autograder.lti.calls import LmsError, call, new_client, origin_of
from autograder.lti.messages import CANVAS_ID, Message
from autograder.lti.platforms import Platform, save_platform
from autograder.lti.services import LINE_ITEMS, MEMBERS, SCORES

USED = "This registration address has been used, or has expired. An instructor can make a new one on the staff site."
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_CANVAS = "https://canvas.instructure.com/lti/"


class Addresses(NamedTuple):
    """Where an LMS finds us."""

    site: str

    @property
    def login(self) -> str:
        return f"{self.site}/lti/login"

    @property
    def launch(self) -> str:
        return f"{self.site}/lti/launch"

    @property
    def keys(self) -> str:
        return f"{self.site}/lti/keys"

    def registration(self, token: str) -> str:
        return f"{self.site}/lti/register/{token}"


class _Product(Message):
    product_family_code: str = ""


class _Configuration(Message):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str = ""
    scopes_supported: tuple[str, ...] = (SCORES, LINE_ITEMS, MEMBERS)
    product: _Product = Field(_Product(), validation_alias="https://purl.imsglobal.org/spec/lti-platform-configuration")


class _Deployment(Message):
    deployment_id: str = ""


class _Registered(_Deployment):
    client_id: str
    tool: _Deployment = Field(_Deployment(), validation_alias=_TOOL)


def invite_platform(course: Course, who: str) -> str:
    """A token with which one platform can register itself."""
    course.log(who, "Make an address for an LMS to register at")
    return tickets.issue(course, "registration", who)


def is_invited(course: Course, token: str) -> bool:
    return tickets.read(course, "registration", token) is not None


def check_request(address: str, bearer: str) -> None:
    if not address:
        raise StaffError("Paste this address into your LMS, where it asks for a tool's registration address.")
    if not origin_of(address):
        raise StaffError("The LMS's configuration must be at an https address.")
    if not (bearer.isascii() and bearer.isprintable()):
        raise StaffError("The LMS's registration token cannot be read.")


def register(course: Course, token: str, address: str, bearer: str, ours: Addresses, site: str = "") -> Platform:
    """Register with the platform whose configuration is at `address`, and whose page at `site` has framed us."""
    check_request(address, bearer)
    who = tickets.take(course, "registration", token)
    if who is None:
        raise StaffError(USED)
    headers = {"Accept": "application/json", **({"Authorization": f"Bearer {bearer}"} if bearer else {})}
    with new_client() as client:
        theirs = _Configuration.read(call(client, "GET", address, headers=headers).body, "The LMS's configuration")
        _check_configuration(theirs, address)
        reply = call(client, "POST", theirs.registration_endpoint, headers=headers, json=_tool(course, ours, theirs))
    registered = _Registered.read(reply.body, "The LMS's answer")
    deployment = registered.tool.deployment_id or registered.deployment_id
    platform = Platform(
        theirs.product.product_family_code[:50].title(),
        theirs.issuer,
        registered.client_id,
        theirs.authorization_endpoint,
        theirs.token_endpoint,
        theirs.jwks_uri,
        theirs.authorization_server,
        (deployment,) if deployment else (),
        tuple(filter(None, map(origin_of, (site, address)))),
    )
    return save_platform(course, platform, who)


def _check_configuration(theirs: _Configuration, address: str) -> None:
    """One site must not register in the name of another."""
    is_within = origin_of(theirs.issuer) == origin_of(address) and f"{urlsplit(address).path}/".startswith(
        f"{urlsplit(theirs.issuer).path.rstrip('/')}/"
    )
    if not is_within:
        raise LmsError(
            f"The configuration at {origin_of(address)} is in the name of another issuer, {theirs.issuer[:200]}. "
            "Register this LMS by hand."
        )
    endpoints = (theirs.authorization_endpoint, theirs.token_endpoint, theirs.jwks_uri, theirs.registration_endpoint)
    if not all(map(origin_of, endpoints)):
        raise LmsError("The LMS's configuration has an address that is not https.")


def _tool(course: Course, ours: Addresses, theirs: _Configuration) -> dict[str, Any]:
    title = course.file.title
    choosing = {"type": "LtiDeepLinkingRequest", "target_link_uri": ours.launch, "label": title}
    tool: dict[str, Any] = {
        "domain": urlsplit(ours.site).netloc,
        "target_link_uri": ours.launch,
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "messages": [choosing],
    }
    if theirs.product.product_family_code == "canvas":  # it shows a tool only where it is placed
        opening = {**choosing, "type": "LtiResourceLinkRequest", "placements": [f"{_CANVAS}course_navigation"]}
        places = [f"{_CANVAS}assignment_selection", f"{_CANVAS}link_selection"]
        tool["messages"] = [{**choosing, "placements": places}, opening]
        tool |= {"custom_parameters": {CANVAS_ID: "$Canvas.user.id"}, f"{_CANVAS}privacy_level": "public"}
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": title,
        "initiate_login_uri": ours.login,
        "redirect_uris": [ours.launch],
        "jwks_uri": ours.keys,
        "scope": " ".join(each for each in (SCORES, LINE_ITEMS, MEMBERS) if each in theirs.scopes_supported),
        _TOOL: tool,
    }
