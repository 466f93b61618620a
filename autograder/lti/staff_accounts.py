"""Sign staff in from the LMS.

A first launch makes an account with no password. If its email address already has an account, that account's password
joins the two: an address that an LMS gives may be one that its user typed.
"""

from dataclasses import replace
from typing import NamedTuple

from autograder.course.course import Course
from autograder.course.people import staff, team
from autograder.course.people.staff import Member, Role
from autograder.course.schema import accounts
from autograder.lti import tickets
from autograder.lti.identities import Identity, digest_of, identities, store_identities
from autograder.lti.launching import STALE, Refused
from autograder.lti.messages import Launch, User
from autograder.lti.platforms import Platform


class Entry(NamedTuple):
    """A member of the LMS course's staff, on their way in."""

    issuer: str
    user: User
    assignment: str  # that their link opens
    namesake: Member | None  # an account with their email address, which they have not shown to be theirs


def known_member(course: Course, issuer: str, user: User) -> Member | None:
    """The account of this user of the LMS. A deactivated one is refused."""
    number = _identity(course, issuer, user).account
    member = next((each for each in staff.members(course) if each.number == number), None)
    if member and not member.active:
        raise Refused("Your account on the staff site has been deactivated. An instructor can reactivate it.")
    return member


def begin_entry(course: Course, platform: Platform, launch: Launch) -> str:
    known_member(course, platform.issuer, launch.user)
    details = {"issuer": platform.issuer, "user": dict(launch.user), "assignment": launch.assignment}
    return tickets.issue(course, "staff", details)


def entry_for(course: Course, ticket: str) -> Entry:
    begun = tickets.read(course, "staff", ticket)
    if begun is None:
        raise Refused(STALE)
    issuer, user, namesake = begun["issuer"], User(**begun["user"]), None
    if user.email and not known_member(course, issuer, user):
        namesake = next(
            (each for each in staff.members(course) if each.email.casefold() == user.email.casefold()), None
        )
    return Entry(issuer, user, begun["assignment"], namesake)


def enter(course: Course, ticket: str, proved: Member | None = None) -> Member:
    """Use up the ticket, and give the account to sign in to. `proved` is one whose password was just given."""
    with course.database.writing():
        issuer, user, _, namesake = entry_for(course, ticket)
        if namesake and namesake != proved:
            raise Refused("This email address already has an account. Give its password to sign in to it.")
        tickets.take(course, "staff", ticket)
        identity, member = _identity(course, issuer, user), known_member(course, issuer, user)
        role: Role = "instructor" if user.role == "instructor" else "assistant"
        if member is None:
            member = namesake or _new_member(course, user, role)
        elif identity.user.role != user.role and not staff.has_password(course, member):
            team.set_role(course, replace(member, name=f"The LMS, for {member.name}"), member, role)
            member = replace(member, role=role)
        store_identities(course, [identity._replace(user=user, account=member.number, context=None)])
        course.log(member.signature, "Connect their account to the LMS" if namesake else "Sign in from the LMS")
    return member


def _identity(course: Course, issuer: str, user: User) -> Identity:
    digest = digest_of(issuer, user.subject)
    return next(iter(identities(course, digest=digest)), Identity(digest, user))


def _new_member(course: Course, user: User, role: Role) -> Member:
    member = Member(course.database.next_number(accounts), user.email, user.shown[:100], role)
    course.database.insert(accounts, [{**vars(member), "password": ""}])
    course.log(member.signature, f"Joined as an {role}, from the LMS")
    return member
