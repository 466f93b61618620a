"""The LMS tab: register a platform, link its course, and follow the marks that go to it."""

import re
from typing import Annotated, Any

from fastapi import HTTPException, Path, Response

from autograder.core.errors import StaffError
from autograder.core.formula.text import counted
from autograder.lti import contexts, outbox
from autograder.lti.platforms import Platform, platform_numbered, platforms, save_platform
from autograder.lti.registration import invite_platform
from autograder.lti.status import status_of
from autograder.web.lti_pages import addresses
from autograder.web.staff.access import HOME, Visit, Visiting, for_instructors

LMS = f"{HOME}/lms"
Number = Annotated[int, Path(ge=0, lt=2**31)]
_TEXTS = ("name", "issuer", "client_id", "auth_url", "token_url", "keys_url", "audience")


@for_instructors.get("/lms")
def lms(visit: Visiting) -> Response:
    course = visit.course
    linked, registered = contexts.linked_context(course), {each.number: each for each in platforms(course)}
    values = {"linked": linked, "platforms": registered, "offered": contexts.offered_contexts(course)}
    is_paused = linked and contexts.is_paused(course, linked)
    return _page(
        visit, "lms/platforms.html", status=linked and status_of(course, linked), is_paused=is_paused, **values
    )


@for_instructors.post("/lms/invitation")
def invite(visit: Visiting) -> Response:
    link = addresses(visit.request).registration(invite_platform(visit.course, visit.who))
    return _page(visit, "lms/invitation.html", link=link)


@for_instructors.get("/lms/platforms/new")
def new_platform(visit: Visiting) -> Response:
    return _page(visit, "lms/platform.html", platform=Platform("", "", "", "", "", ""))


@for_instructors.post("/lms/platforms/new")
def register(visit: Visiting) -> Response:
    return _save(visit, 0)


@for_instructors.get("/lms/platforms/{number}")
def platform_page(visit: Visiting, number: Number) -> Response:
    return _page(visit, "lms/platform.html", platform=_platform(visit, number))


@for_instructors.post("/lms/platforms/{number}")
def change_platform(visit: Visiting, number: Number) -> Response:
    return _save(visit, _platform(visit, number).number)


@for_instructors.post("/lms/platforms/{number}/remove")
def remove_platform(visit: Visiting, number: Number) -> Response:
    platform = _platform(visit, number)
    contexts.remove_platform(visit.course, platform, visit.who)
    return visit.done(LMS, f"{platform.name} is no longer registered.")


@for_instructors.post("/lms/link/{number}")
def link(visit: Visiting, number: Number) -> Response:
    context = contexts.link_context(visit.course, number, visit.who)
    return visit.done(LMS, f"The course is linked to {context.title}. Reload its page in the LMS to go on there.")


@for_instructors.post("/lms/unlink")
def unlink(visit: Visiting) -> Response:
    contexts.unlink_context(visit.course, visit.who)
    return visit.done(LMS, "The course is no longer linked. The marks that the LMS has stay there.")


@for_instructors.post("/lms/resume")
def resume(visit: Visiting) -> Response:
    contexts.resume(visit.course, visit.who)
    return visit.done(LMS, "Marks go to the LMS from here again.")


@for_instructors.post("/lms/retry")
def retry(visit: Visiting) -> Response:
    unsent = outbox.retry_now(visit.course)
    doing = f"{counted(unsent, 'mark')} will be tried again" if unsent else "The LMS will be asked for its columns"
    return visit.done(LMS, f"{doing} in a few seconds. Reload this page to see how it went.")


@for_instructors.post("/lms/keeping")
def keep_lms_marks(visit: Visiting) -> Response:
    contexts.keep_lms_marks(visit.course, bool(visit.text("keeps")), visit.who)
    return visit.done(LMS, "Saved. It applies to the marks that are sent from now on.")


def _save(visit: Visit, number: int) -> Response:
    lists = (tuple(re.findall(r"[^\s,]+", visit.text(name))) for name in ("deployments", "sites"))
    name, issuer, client_id, auth_url, token_url, keys_url, audience = map(visit.text, _TEXTS)
    given = Platform(name, issuer, client_id, auth_url, token_url, keys_url, audience, next(lists), next(lists), number)
    try:
        saved = save_platform(visit.course, given, visit.who)
    except StaffError as error:
        return _page(visit, "lms/platform.html", platform=given, trouble=error)
    return visit.done(LMS, f"{saved.name} is {'saved' if number else 'registered'}.")


def _platform(visit: Visit, number: int) -> Platform:
    if platform := platform_numbered(visit.course, number):
        return platform
    raise HTTPException(404, "No such LMS is registered.")


def _page(visit: Visit, template: str, **values: Any) -> Response:
    return visit.page(template, ours=addresses(visit.request), **values)
