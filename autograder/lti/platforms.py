"""The platforms that are registered with a course. All hosted Canvases share an issuer, so the client id counts too."""

from dataclasses import asdict, dataclass, replace

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.schema import lti_platforms
from autograder.lti.calls import origin_of

_ADDRESSES = {"auth_url": "authorization address", "token_url": "token address", "keys_url": "key set address"}
_LONGEST = 500
_MOST_LISTED = 20


@dataclass(frozen=True)
class Platform:
    name: str
    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    keys_url: str
    audience: str = ""  # of a request for a token, where that is not `token_url`
    deployments: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()  # where its users open it, which may frame our pages
    number: int = 0  # until it is registered


def platforms(course: Course) -> list[Platform]:
    found = (Platform(**row.details) for row in course.database.find(lti_platforms))
    return [replace(each, deployments=tuple(each.deployments), sites=tuple(each.sites)) for each in found]


def platform_numbered(course: Course, number: int) -> Platform | None:
    return next((each for each in platforms(course) if each.number == number), None)


def framing_sites(course: Course) -> list[str]:
    return sorted({site for each in platforms(course) for site in each.sites})


def save_platform(course: Course, given: Platform, who: str) -> Platform:
    """Register a platform, or change the one with this number."""
    platform, database = _checked(given), course.database
    with database.writing():
        for other in platforms(course):
            if (other.issuer, other.client_id) == (given.issuer, given.client_id) and other.number != given.number:
                raise StaffError(f"This issuer and client ID are already registered, as {other.name}.")
        platform = replace(platform, number=given.number or database.next_number(lti_platforms))
        database.delete(lti_platforms, lti_platforms.c.number == platform.number)
        database.insert(lti_platforms, [{"number": platform.number, "details": asdict(platform)}])
        course.log(who, f"{'Change the registration of' if given.number else 'Register'} the LMS {platform.name}")
    return platform


def _checked(given: Platform) -> Platform:
    for text, called in ((given.issuer, "issuer"), (given.client_id, "client ID")):
        if not text:
            raise StaffError(f"Give the {called}, exactly as the LMS shows it.")
    for field, called in _ADDRESSES.items():
        if not origin_of(getattr(given, field)):
            raise StaffError(f"The {called} should be a whole address that begins with https://.")
    sites = [site if "://" in site else f"https://{site}" for site in given.sites]
    if odd := [site for site in sites if not origin_of(site)]:
        raise StaffError(f"{odd[0][:100]} is not an https address. Give one such as https://lms.example.edu.")
    texts = (given.name, given.issuer, given.client_id, given.audience, *given.deployments)
    if max(map(len, texts)) > _LONGEST or max(len(sites), len(given.deployments)) > _MOST_LISTED:
        raise StaffError(f"Keep each entry to {_LONGEST} characters, and each list to {_MOST_LISTED} entries.")
    origins = tuple(dict.fromkeys(map(origin_of, sites or [given.auth_url])))
    name = given.name or origins[0].removeprefix("https://")
    return replace(given, name=name, sites=origins, deployments=tuple(dict.fromkeys(given.deployments)))
