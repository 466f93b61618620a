"""Signing in and out, and making an account from an invitation."""

import re
from datetime import timedelta
from typing import Annotated

from fastapi import Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.people import guessing, staff
from autograder.course.people.staff import Member
from autograder.release.records.database import StorageError
from autograder.web.pages import page
from autograder.web.staff.access import HOME, InCourse, Visiting, cookie_name, for_anyone, for_staff

Field = Annotated[str, Form()]
Next = Annotated[str, Query(alias="next")]
_BROWSER_KNOWN_FOR = timedelta(days=365)
_OWN_PAGE = re.compile(rf"{HOME}([/?][^\\\x00-\x1f]*)?")


@for_anyone.get("/sign-in")
def sign_in_page(course: InCourse) -> Response:
    return page("staff/accounts/sign_in.html", course=course, email="", trouble="")


@for_anyone.post("/sign-in")
def sign_in(request: Request, course: InCourse, email: Field = "", password: Field = "", then: Next = "") -> Response:
    try:
        member = checked_password(request, course, email, password)
    except guessing.TooManyGuesses as error:
        return page("staff/accounts/sign_in.html", 429, course=course, email=email, trouble=str(error))
    if member:
        return signed_in(request, course, member, then)
    trouble = "That email address and password do not match an account."
    return page("staff/accounts/sign_in.html", 422, course=course, email=email, trouble=trouble)


@for_staff.post("/sign-out")
def sign_out(visit: Visiting) -> Response:
    staff.end_session(visit.course, visit.session)
    return signed_out(visit.course)


@for_anyone.get("/join/{token}")
def join_page(course: InCourse, token: str) -> Response:
    invited = _invitation(course, token)
    name, email = (invited.member.name, invited.member.email) if invited.member else ("", "")
    return _join_page(course, invited, name, email, "")


@for_anyone.post("/join/{token}")
def join(
    request: Request, course: InCourse, token: str, name: Field = "", email: Field = "", password: Field = ""
) -> Response:
    invited = _invitation(course, token)
    try:
        return signed_in(request, course, staff.accept(course, token, email, name, password))
    except StorageError:
        raise
    except StaffError as error:
        return _join_page(course, invited, name, email, str(error))


def signed_in(request: Request, course: Course, member: Member, then: str = "") -> Response:
    """Begin a session, and go to the page `then` if it is one of ours."""
    response = RedirectResponse(then if _OWN_PAGE.fullmatch(then) else HOME, 303)
    _set_cookie(request, response, cookie_name(course), staff.begin_session(course, member), staff.SESSION_LASTS)
    remember_browser(request, response, course, member)
    return response


def signed_out(course: Course) -> Response:
    response = RedirectResponse(f"{HOME}/sign-in", 303)
    response.delete_cookie(cookie_name(course), HOME)
    return response


def checked_password(request: Request, course: Course, email: str, password: str) -> Member | None:
    """The member with this email and password. Raises `TooManyGuesses` while the visitor must wait."""
    address, browser = request.client.host if request.client else "", request.cookies.get(_browser_cookie(course), "")
    return guessing.checked_password(course, email, password, address, browser)


def remember_browser(request: Request, response: Response, course: Course, member: Member) -> None:
    mark = guessing.browser_mark(course, member)
    _set_cookie(request, response, _browser_cookie(course), mark, _BROWSER_KNOWN_FOR)


def _browser_cookie(course: Course) -> str:
    return f"{cookie_name(course)}-browser"


def _set_cookie(request: Request, response: Response, name: str, value: str, lasts: timedelta) -> None:
    seconds, is_secure = int(lasts.total_seconds()), request.url.scheme == "https"
    response.set_cookie(name, value, seconds, path=HOME, secure=is_secure, httponly=True, samesite="lax")


def _invitation(course: Course, token: str) -> staff.Invitation:
    if invited := staff.invitation(course, token):
        return invited
    raise HTTPException(404, "This invitation has been used, or has expired. Ask an instructor for a new one.")


def _join_page(course: Course, invited: staff.Invitation, name: str, email: str, trouble: str) -> Response:
    values = {"invited": invited, "name": name, "email": email, "shortest": staff.SHORTEST_PASSWORD}
    return page("staff/accounts/join.html", 422 if trouble else 200, course=course, trouble=trouble, **values)
