"""Bring the roster into line with the LMS's list of the class."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from autograder.core.errors import StaffError
from autograder.course.building import BuiltCourse
from autograder.course.course import Course
from autograder.course.people.rosters import load_roster
from autograder.course.people.students import Person
from autograder.course.schema import lti_identities
from autograder.lti import tickets
from autograder.lti.calls import LmsError
from autograder.lti.contexts import Context, linked_context
from autograder.lti.identities import Identity, Matcher, link_student, matched, store_identities, waiting_identity
from autograder.lti.messages import Membership, Message, User
from autograder.lti.platforms import Platform, platform_numbered
from autograder.lti.services import MEMBERS, Services
from autograder.release.roster import Roster, Student
from autograder.release.roster.students import name_key
from autograder.release.workers import Progress


class ClassList(NamedTuple):
    """The LMS's students, as they were when fetched."""

    platform: Platform
    context: Context
    users: list[User]


class Proposal(NamedTuple):
    roster: Roster
    doubtful: list[Identity]  # who may be on the roster already, and so wait for staff


class _Page(Message):
    members: tuple[Membership, ...] = ()


def fetch_class_list(course: Course, ticket: str) -> None:
    """Fetch the whole list, and keep it under this ticket for the preview."""
    platform, context = _linked(course)
    if not context.members_url:
        raise StaffError("The LMS does not share its class list. Allow that in its settings, and open the tool again.")
    try:
        with closing(Services(course, platform)) as services:
            pages = services.pages(
                context.members_url, MEMBERS, "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
            )
        if not all(isinstance(page, dict) and isinstance(page.get("members"), list) for page in pages):
            raise LmsError("One of its pages has no list of members.")
        members = [member for page in pages for member in _Page.read(page, "One of its pages").members]
    except LmsError as error:
        raise StaffError(f"The class list could not be fetched, so nothing was changed. {error}") from None
    users = {each.user_id: dict(each.user) for each in members if each.is_enrolled}
    if not users:
        raise StaffError("The LMS lists no active students, so nothing was changed. Is its course published?")
    tickets.issue(course, "roster", {"context": context.id, "users": list(users.values())}, ticket)


def fetched_class_list(course: Course, ticket: str) -> ClassList | None:
    kept, (platform, context) = tickets.read(course, "roster", ticket), _linked(course)
    if kept is None or kept["context"] != context.id:
        return None
    return ClassList(platform, context, [User(**each) for each in kept["users"]])


def propose(course: Course, listed: ClassList) -> Proposal:
    """The roster that the list stands for. Whoever a doubtful member may be stays as they are."""
    people, matcher = course.people, Matcher(course.people)
    found = matched(course, listed.platform.issuer, listed.context, listed.users)
    students = {each.person: _followed(people.by_number[each.person], each.user) for each in found if each.person}
    namesakes: dict[str, set[int]] = {}
    for person in people.enrolled:
        if person.number not in students and person.student.name:
            namesakes.setdefault(name_key(person.student.name), set()).add(person.number)
    joining, doubtful = [], []
    for each in (each for each in found if each.person is None):
        maybe = matcher.candidates(each) | namesakes.get(name_key(each.user.name), set())
        if maybe or each.by_hand:
            doubtful.append(each)
            staying = (people.by_number[number] for number in sorted(maybe) if number not in students)
            students |= {person.number: person.student for person in staying if not person.dropped}
        else:
            joining.append(each)
    shared = _sharing_an_identifier(joining)
    joined = [each.student for each in joining if each.digest not in shared]
    return Proposal(
        Roster([*students.values(), *joined]), doubtful + [each for each in joining if each.digest in shared]
    )


def apply_class_list(
    course: Course, listed: ClassList, who: str, progress: Progress, *, whole: bool, previewed: str
) -> BuiltCourse:
    """Load the roster as it was previewed, and record who is who. Unless it is `whole`, nobody is dropped."""
    built = load_roster(course, propose(course, listed).roster, who, progress, whole=whole, previewed=previewed)
    with course.database.writing():
        if _linked(course)[1].id == listed.context.id:
            course.database.update(lti_identities, context=None)  # no marks go to those who have left the LMS
            store_identities(course, matched(course, listed.platform.issuer, listed.context, listed.users))
    return built


def add_student(course: Course, digest: str, who: str, progress: Progress) -> BuiltCourse:
    """Put a waiting user on the roster, as a new student."""
    identity = waiting_identity(course, digest)
    if numbers := Matcher(course.people).candidates(identity):
        holder = course.people.by_number[min(numbers)]
        raise StaffError(f"{holder.name} has the same email or ID already. Link the two, or correct the roster first.")
    built = load_roster(course, Roster([identity.student]), who, progress, whole=False)
    for number in Matcher(course.people).candidates(identity):
        link_student(course, digest, course.people.by_number[number], who)
    return built


def _linked(course: Course) -> tuple[Platform, Context]:
    context = linked_context(course)
    platform = platform_numbered(course, context.platform) if context else None
    if context is None or platform is None:
        raise StaffError("The course is not linked to a course in an LMS.")
    return platform, context


def _followed(person: Person, user: User) -> Student:
    """Names follow the LMS. Identifiers are only filled in, since other systems know the student by the roster's."""
    student = person.student
    return replace(
        student, name=user.name or student.name, email=student.email or user.email, sid=student.sid or user.sid
    )


def _sharing_an_identifier(joining: Sequence[Identity]) -> set[str]:
    holders: dict[str, set[str]] = {}
    for each in joining:
        for identifier in each.student.identifiers:
            holders.setdefault(identifier, set()).add(each.digest)
    return {digest for digests in holders.values() if len(digests) > 1 for digest in digests}
