"""A member of staff's own name, password and sessions."""

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.course.people import staff
from autograder.web.staff.access import HOME, Visit, Visiting, for_staff
from autograder.web.staff.accounts.signing_in import checked_password, remember_browser, signed_out

_ACCOUNT = f"{HOME}/account"


@for_staff.get("/account")
def account(visit: Visiting) -> Response:
    return _page(visit)


@for_staff.post("/account/name")
def rename(visit: Visiting) -> Response:
    try:
        staff.rename(visit.course, visit.member, visit.text("name"))
    except InputError as error:
        return _page(visit, error)
    return visit.done(_ACCOUNT, "Your name is saved.")


@for_staff.post("/account/password")
def change_password(visit: Visiting) -> Response:
    current, new = (str(visit.form.get(field, "")) for field in ("current", "new"))  # a space is part of a password
    try:
        if checked_password(visit.request, visit.course, visit.member.email, current) != visit.member:
            raise StaffError("That is not your current password, so nothing was changed.")
        staff.set_password(visit.course, visit.session, new)
    except InputError as error:
        return _page(visit, error)
    response = visit.done(_ACCOUNT, "Your password is changed, and you are signed out everywhere else.")
    remember_browser(visit.request, response, visit.course, visit.member)
    return response


@for_staff.post("/account/sign-out")
def sign_out_everywhere(visit: Visiting) -> Response:
    staff.end_all_sessions(visit.course, visit.member)
    return signed_out(visit.course)


def _page(visit: Visit, trouble: InputError | None = None) -> Response:
    return visit.page(
        "accounts/account.html",
        has_password=staff.has_password(visit.course, visit.member),
        shortest=staff.SHORTEST_PASSWORD,
        days=staff.SESSION_LASTS.days,
        hours=staff.SESSION_IDLES.seconds // 3600,
        trouble=trouble,
    )
