"""The list of staff, with their invitations, roles and password links."""

from typing import Any

from fastapi import HTTPException, Response

from autograder.core.errors import InputError, StaffError
from autograder.course.people import staff, team
from autograder.course.people.staff import Member, Role
from autograder.web.staff.access import HOME, Visit, Visiting, for_instructors
from autograder.web.staff.accounts.signing_in import signed_out

_STAFF = f"{HOME}/staff"


@for_instructors.get("/staff")
def staff_list(visit: Visiting) -> Response:
    return _page(visit)


@for_instructors.post("/staff/invite")
def invite(visit: Visiting) -> Response:
    try:
        token = team.invite_colleague(visit.course, visit.member, _role(visit), visit.text("label"))
    except InputError as error:
        return _page(visit, trouble=error)
    return _link_page(visit, token, visit.text("label"), role=_role(visit))


@for_instructors.post("/staff/cancel")
def cancel(visit: Visiting) -> Response:
    try:
        team.cancel(visit.course, visit.member, visit.text("digest"))
    except InputError as error:
        return _page(visit, trouble=error)
    return visit.done(_STAFF, "That link no longer works.")


@for_instructors.post("/staff/{number}/reset")
def reset(visit: Visiting, number: int) -> Response:
    member = _member(visit, number)
    try:
        token = team.reset_link(visit.course, visit.member, member)
    except InputError as error:
        return _page(visit, trouble=error)
    return _link_page(visit, token, member.name, role=None)


@for_instructors.post("/staff/{number}/role")
def set_role(visit: Visiting, number: int) -> Response:
    member = _member(visit, number)
    try:
        team.set_role(visit.course, visit.member, member, role := _role(visit))
    except InputError as error:
        return _page(visit, trouble=error)
    has_stepped_down = member == visit.member and role != "instructor"
    return visit.done(HOME if has_stepped_down else _STAFF, f"{member.name} is now an {role}.")


@for_instructors.post("/staff/{number}/deactivate")
def deactivate(visit: Visiting, number: int) -> Response:
    member = _member(visit, number)
    try:
        team.set_active(visit.course, visit.member, member, False)
    except InputError as error:
        return _page(visit, trouble=error)
    if member == visit.member:
        return signed_out(visit.course)
    return visit.done(_STAFF, f"{member.name} is signed out, and can no longer sign in. The marks they gave are kept.")


@for_instructors.post("/staff/{number}/reactivate")
def reactivate(visit: Visiting, number: int) -> Response:
    member = _member(visit, number)
    team.set_active(visit.course, visit.member, member, True)
    return visit.done(_STAFF, f"{member.name} can sign in again, as an {member.role}.")


def _page(visit: Visit, **values: Any) -> Response:
    members = sorted(
        staff.members(visit.course), key=lambda each: (not each.active, not each.is_instructor, each.name.casefold())
    )
    pending, longest = team.pending(visit.course), team.LONGEST_LABEL
    return visit.page("accounts/team.html", members=members, pending=pending, longest=longest, **values)


def _link_page(visit: Visit, token: str, whose: str, role: Role | None) -> Response:
    """This is not a notice after a redirect, since that would put the token in the database."""
    link, days = f"{visit.site}{HOME}/join/{token}", staff.INVITATION_LASTS.days
    return visit.page("accounts/team_link.html", link=link, whose=whose, role=role, days=days)


def _member(visit: Visit, number: int) -> Member:
    for member in staff.members(visit.course):
        if member.number == number:
            return member
    raise HTTPException(404, "The course has no such member of staff.")


def _role(visit: Visit) -> Role:
    match visit.text("role"):
        case "instructor":
            return "instructor"
        case "assistant":
            return "assistant"
    raise StaffError("Choose a role: instructor or assistant.")
