"""Let an instructor, inside the LMS, choose what a link opens: the course page or assignments."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.issued import IssuedAssignment
from autograder.lti import tickets
from autograder.lti.calls import origin_of
from autograder.lti.keys import sign
from autograder.lti.launching import STALE, Refused
from autograder.lti.line_items import TAG
from autograder.lti.messages import ASSIGNMENT, CLAIM, DEEP_LINKING, VERSION, ChoiceSettings, Launch
from autograder.lti.platforms import Platform, platform_numbered
from autograder.lti.staff_accounts import known_member
from autograder.release.records.links import new_token

COURSE_PAGE = "/"  # which no assignment can be named
_LINK = "ltiResourceLink"


class Chosen(NamedTuple):
    """What the browser is to post, and where."""

    address: str
    message: str


def begin_choice(course: Course, platform: Platform, launch: Launch) -> str:
    settings, member = launch.choice, known_member(course, platform.issuer, launch.user)
    if launch.user.role != "instructor":
        raise Refused("Only an instructor can add the course's pages to the LMS.")
    if settings is None or _LINK not in settings.accept_types or not origin_of(settings.deep_link_return_url):
        raise Refused("This part of the LMS cannot take a link to a tool. Add it as an assignment or a module's item.")
    who = member.signature if member else f"{launch.user.shown} (from the LMS)"
    details = {"platform": platform.number, "deployment": launch.deployment, "who": who}
    return tickets.issue(course, "choice", {**details, "settings": settings.model_dump()})


def choice_settings(course: Course, ticket: str) -> ChoiceSettings:
    begun = tickets.read(course, "choice", ticket)
    if begun is None:
        raise Refused(STALE)
    return ChoiceSettings(**begun["settings"])


def choose(course: Course, ticket: str, names: Sequence[str], launch_url: str) -> Chosen:
    """Sign the answer to the platform. With no names, it says that nothing was chosen."""
    settings, names = choice_settings(course, ticket), list(dict.fromkeys(names))
    if len(names) > 1 and not settings.accept_multiple:
        raise StaffError("The LMS takes only one link here. Choose one.")
    if not set(names) <= {COURSE_PAGE, *course.assignments}:
        raise StaffError("One of these is no longer in the course. Choose again.")
    items = [_item(course, course.assignments.get(name), launch_url, settings) for name in names]
    begun = tickets.take(course, "choice", ticket)
    platform = platform_numbered(course, begun["platform"]) if begun else None
    if platform is None:
        raise Refused(STALE)
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": new_token(),
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": VERSION,
        f"{CLAIM}deployment_id": begun["deployment"],
        f"{DEEP_LINKING}content_items": items,
        **({} if settings.data is None else {f"{DEEP_LINKING}data": settings.data}),
    }
    if items:
        course.log(begun["who"], f"Add to the LMS: {', '.join(item['title'] for item in items)}")
    return Chosen(settings.deep_link_return_url, sign(course, claims))


def points_of(assignment: IssuedAssignment) -> float:
    return float(sum(assignment.records.release.points))


def _item(course: Course, assignment: IssuedAssignment | None, url: str, settings: ChoiceSettings) -> dict[str, Any]:
    title = (assignment.title if assignment else course.file.title)[:255]
    item: dict[str, Any] = {"type": _LINK, "title": title, "url": url}
    if assignment:
        # By name, so that the LMS's copy for next term opens next term's assignment.
        item["custom"] = {ASSIGNMENT: assignment.name}
        if settings.accept_lineitem and (points := points_of(assignment)):
            item["lineItem"] = {"label": title, "scoreMaximum": points, "resourceId": assignment.name, "tag": TAG}
    return item
