"""What the pages under /work share."""

from datetime import datetime
from typing import Any

from fastapi import HTTPException, Response
from starlette.datastructures import FormData

from autograder.course.issued import IssuedAssignment
from autograder.course.marking.regrade_requests import Asking
from autograder.course.people.links import home_path
from autograder.release.use_cases.portal import Portal, Work
from autograder.web.graded import DAYS_LATE
from autograder.web.pages import page


def work_page(template: str, portal: Portal, work: Work, token: str, status: int = 200, /, **values: Any) -> Response:
    """A template that extends graded.html."""
    policy = work.history.policy
    own = portal.course_token(token) if isinstance(portal, IssuedAssignment) else ""

    def when(moment: datetime | None) -> str:
        return policy.local_text(moment) if moment else "an unknown time"

    shared = {"work": work, "policy": policy, "home": f"/work/{token}", "my": own and home_path(own), "when": when}
    return page(template, status, **shared, **values)


def unsent_page(sent: FormData, status: int, trouble: str, *, again: bool) -> Response:
    """What was typed, where its own page cannot be shown. With `again`, a button sends it once more."""
    fields = [(name, value) for name, value in sent.multi_items() if isinstance(value, str) and value]
    return page("unsent.html", status, trouble=trouble, fields=fields, again=again)


def late_advice(refusal: HTTPException) -> str:
    """A sentence to add, where work was refused until its student agrees that it is late."""
    return " To hand in anyway, tick the box at the end of this page." if DAYS_LATE in (refusal.headers or ()) else ""


def asking_of(portal: Portal, work: Work) -> Asking | None:
    """The student's regrade requests, which only a course takes."""
    if isinstance(portal, IssuedAssignment) and work.marks.shown and (person := portal.person_of(work.seat)):
        return Asking(portal, person, work)
    return None


def whole_number(sent: FormData, name: str) -> int | None:
    text = str(sent.get(name, ""))
    return int(text[:9]) if text.isdecimal() else None
