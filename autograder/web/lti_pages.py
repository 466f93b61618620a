"""The pages that an LMS opens, under /lti. They work in its frame, where a browser may allow no cookie."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager
from functools import wraps
from typing import Annotated, Any, ParamSpec
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, FastAPI, Form, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.lti import deep_linking, launching, registration
from autograder.lti.arriving import arrive
from autograder.lti.calls import origin_of
from autograder.lti.contexts import linked_context
from autograder.lti.keys import public_keys
from autograder.lti.launching import Answer, Login, Refused
from autograder.lti.registration import Addresses
from autograder.lti.sender import sending
from autograder.release.records.database import StorageError
from autograder.web.framing import framed_by
from autograder.web.graded import refusals
from autograder.web.limits import POLICY
from autograder.web.pages import Json, page
from autograder.web.staff.access import InCourse

Given = ParamSpec("Given")
_COOKIE: dict[str, Any] = {"path": "/lti", "secure": True, "samesite": "none"}
_COOKIE_SECONDS = 600
_NEW_WINDOW = "new_window"
_UNPROVED = "This browser did not keep what it needs to open the course inside your LMS."


@asynccontextmanager
async def _with_sender(app: FastAPI) -> AsyncIterator[None]:
    running = ExitStack()
    running.enter_context(sending(app.state.course))
    try:
        yield
    finally:
        await run_in_threadpool(running.close)


def _course(request: Request) -> Iterator[Course]:
    """For the requests that a platform's own page sends. Those of our pages take `InCourse`, which refuses that."""
    course: Course = request.app.state.course
    with refusals():
        course.refresh()
        yield course


async def _sent(request: Request) -> dict[str, str]:
    async with request.form(max_files=0) as form:
        return {**request.query_params, **{name: str(value) for name, value in form.items()}}


FromLms = Annotated[Course, Depends(_course)]
Sent = Annotated[dict[str, str], Depends(_sent)]
Field = Annotated[str, Form()]
router = APIRouter(prefix="/lti", include_in_schema=False, lifespan=_with_sender)


def addresses(request: Request) -> Addresses:
    return Addresses(str(request.base_url).rstrip("/"))


def _explained(route: Callable[Given, Response]) -> Callable[Given, Response]:
    """Show a refusal on a page that names the course."""

    @wraps(route)
    def explained(*given: Given.args, **named: Given.kwargs) -> Response:
        try:
            return route(*given, **named)
        except Refused as refusal:
            return page("lti/refused.html", 422, course=named["course"], why=str(refusal))

    return explained


@router.get("/keys")
def keys(course: FromLms) -> Response:
    return Json(public_keys(course))


@router.api_route("/login", methods=["GET", "POST"])
@_explained
def login(request: Request, course: FromLms, sent: Sent) -> Response:
    begun, onward = launching.begin(course, sent, addresses(request).launch)
    if _NEW_WINDOW not in sent and request.headers.get("sec-fetch-dest") != "document":
        return _page("login.html", course, onward=onward, seconds=_COOKIE_SECONDS, **_proving(begun))
    response = RedirectResponse(onward, 303)
    response.set_cookie(_proof_name(begun), begun.proof, _COOKIE_SECONDS, httponly=True, **_COOKIE)
    return response


@router.post("/launch")
@_explained
def launch(request: Request, course: FromLms, sent: Sent) -> Response:
    answered = launching.answer(course, sent)
    name = _proof_name(answered.login)
    if answered.is_proved_by(request.cookies.get(name, "")):
        response = _arrival(course, answered)
        response.delete_cookie(name, **_COOKIE)
        return response
    if answered.login.storage:
        ticket = launching.set_aside(course, answered)
        return _page("proving.html", course, ticket=ticket, **_proving(answered.login) | {"proof": ""})
    return _unproved(course, answered)


@router.post("/proof")
@_explained
def prove(course: InCourse, ticket: Field = "", proof: Field = "") -> Response:
    answered = launching.take_up(course, ticket)
    return _arrival(course, answered) if answered.is_proved_by(proof) else _unproved(course, answered)


@router.post("/choose")
@_explained
def choose(
    request: Request,
    course: InCourse,
    ticket: Field = "",
    cancel: Field = "",
    chosen: Annotated[list[str] | None, Form()] = None,
) -> Response:
    try:
        if not (chosen or cancel):
            raise StaffError("Choose what to add first.")
        answer = deep_linking.choose(course, ticket, [] if cancel else chosen or [], addresses(request).launch)
    except StorageError:
        raise
    except StaffError as error:
        return _choice(course, ticket, str(error))
    response = _page("returning.html", course, answer=answer)
    # The LMS may send the form's answer on to another of its sites, which this rule governs too.
    response.headers["Content-Security-Policy"] = POLICY.replace("form-action 'self'", "form-action https:")
    return response


@router.get("/register/{token}")
def registration_page(request: Request, course: FromLms, token: str, sent: Sent) -> Response:
    sent = {**sent, "site": origin_of(request.headers.get("referer", ""))}
    return _registration(request, course, token, sent, is_confirmed=False)


@router.post("/register/{token}")
def register(request: Request, course: InCourse, token: str, sent: Sent) -> Response:
    return _registration(request, course, token, sent, is_confirmed=True)


def _registration(
    request: Request, course: Course, token: str, sent: dict[str, str], *, is_confirmed: bool
) -> Response:
    if not registration.is_invited(course, token):
        return _page("register.html", course, 404, trouble=registration.USED)
    fields = {name: sent.get(name, "") for name in ("openid_configuration", "registration_token", "site")}
    address, bearer, site = fields.values()
    try:
        registration.check_request(address, bearer)
        done = is_confirmed and registration.register(course, token, address, bearer, addresses(request), site)
        values = {"done": done, "fields": fields, "host": origin_of(address).removeprefix("https://")}
        response = _page("register.html", course, path=request.url.path, **values)
    except StorageError:
        raise
    except StaffError as error:
        is_spent = not registration.is_invited(course, token)
        response = _page("register.html", course, 422, trouble=str(error), is_spent=is_spent)
    # The platform is not registered yet: it is the instructor's token that lets it frame this one page.
    response.headers["Content-Security-Policy"] = framed_by(POLICY, list(filter(None, map(origin_of, (site, address)))))
    return response


def _arrival(course: Course, answered: Answer) -> Response:
    launched = answered.launch
    at, key = arrive(course, answered.login.platform, launched)
    if at == "student":
        return RedirectResponse(key, 303)
    if at == "choice":
        return _choice(course, key)
    values: dict[str, Any] = {"key": key, "user": launched.user, "context": launched.context}
    if at == "not_open":
        values["assignment"] = course.assignments.get(launched.assignment)
    if at == "unlinked":
        values["linked"] = linked_context(course)
    return _page(f"{at}.html", course, 403 if at in ("unknown", "unlinked") else 200, **values)


def _choice(course: Course, ticket: str, trouble: str = "") -> Response:
    values = {"settings": deep_linking.choice_settings(course, ticket), "course_page": deep_linking.COURSE_PAGE}
    status = 422 if trouble else 200
    return _page("choice.html", course, status, ticket=ticket, trouble=trouble, worth=deep_linking.points_of, **values)


def _unproved(course: Course, answered: Answer) -> Response:
    return _page("window.html", course, 403, why=_UNPROVED, again=_proving(answered.login)["again"])


def _proving(begun: Login) -> dict[str, str]:
    """What the page's script needs to keep the proof, or to fetch it, and the way to begin again in a new window."""
    return {
        "name": _proof_name(begun),
        "proof": begun.proof,
        "storage": begun.storage,
        "origin": origin_of(begun.platform.auth_url),
        "again": f"/lti/login?{urlencode({**begun.asked, _NEW_WINDOW: 1})}",
    }


def _proof_name(begun: Login) -> str:
    """One for each login, since a page of the LMS may hold several frames."""
    return f"lti-{begun.state[:16]}"


def _page(template: str, course: Course, status: int = 200, /, **values: Any) -> Response:
    return page(f"lti/{template}", status, course=course, when=course.local_text, **values)
