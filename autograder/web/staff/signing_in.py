"""Signing in and out, and making an account from an invitation."""

import re
from typing import Annotated

from fastapi import Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.people import staff
from autograder.course.people.staff import Member
from autograder.release.records.database import StorageError
from autograder.web.pages import page
from autograder.web.staff.access import HOME, InCourse, Visiting, cookie_name, for_anyone, for_staff

Field = Annotated[str, Form()]
Next = Annotated[str, Query(alias="next")]
_OWN_PAGE = re.compile(rf"{HOME}([/?][^\\\x00-\x1f]*)?")


@for_anyone.get("/sign-in")
def sign_in_page(course: InCourse) -> Response:
    return page("staff/sign_in.html", course=course, email="", trouble="")


@for_anyone.post("/sign-in")
def sign_in(request: Request, course: InCourse, email: Field = "", password: Field = "", then: Next = "") -> Response:
    if member := staff.authenticated(course, email, password):
        return signed_in(request, course, member, then)
    trouble = "That email address and password do not match an account."
    return page("staff/sign_in.html", 422, course=course, email=email, trouble=trouble)


@for_staff.post("/sign-out")
def sign_out(visit: Visiting) -> Response:
    staff.end_session(visit.course, visit.session)
    response = RedirectResponse(f"{HOME}/sign-in", 303)
    response.delete_cookie(cookie_name(visit.course), HOME)
    return response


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
    lasts, is_secure = int(staff.SESSION_LASTS.total_seconds()), request.url.scheme == "https"
    token = staff.begin_session(course, member)
    response.set_cookie(cookie_name(course), token, lasts, path=HOME, secure=is_secure, httponly=True, samesite="lax")
    return response


def _invitation(course: Course, token: str) -> staff.Invitation:
    if invited := staff.invitation(course, token):
        return invited
    raise HTTPException(404, "This invitation has been used, or has expired. Ask an instructor for a new one.")


def _join_page(course: Course, invited: staff.Invitation, name: str, email: str, trouble: str) -> Response:
    values = {"invited": invited, "name": name, "email": email, "shortest": staff.SHORTEST_PASSWORD}
    return page("staff/join.html", 422 if trouble else 200, course=course, trouble=trouble, **values)
