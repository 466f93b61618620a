"""What an instructor does to the staff: invite, change a role, deactivate, and reset a password. All are logged."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.people import staff
from autograder.course.people.staff import Member, Role
from autograder.course.schema import accounts, invitations, sessions
from autograder.release.records.store import now

LONGEST_LABEL = 100


class Pending(NamedTuple):
    """An invitation or a password link that still works."""

    digest: str
    role: Role
    label: str  # whom it is for
    is_reset: bool
    given_by: Member | None
    expires_at: datetime

    @property
    def described(self) -> str:
        kind = "password link" if self.is_reset else f"{self.role} invitation"
        return f"the {kind} for {self.label}" if self.label else f"an {kind}"


def pending(course: Course) -> list[Pending]:
    """The oldest first."""
    known = {member.number: member for member in staff.members(course)}
    rows = sorted(course.database.find(invitations), key=lambda row: row.expires_at)
    return [
        Pending(
            row.digest,
            row.role,
            known[row.account].name if row.account else row.label or "",
            bool(row.account),
            known.get(row.given_by),
            row.expires_at,
        )
        for row in rows
        if row.expires_at >= now()
    ]


def invite_colleague(course: Course, by: Member, role: Role, label: str) -> str:
    label = " ".join(label.split())
    if not label or len(label) > LONGEST_LABEL:
        raise StaffError(f"Say whom the invitation is for, in at most {LONGEST_LABEL} characters.")
    with course.database.writing():
        course.log(by.signature, f"Invite {label} as an {role}")
        return staff.invite(course, role, by=by, label=label)


def reset_link(course: Course, by: Member, member: Member) -> str:
    """A token with which a member sets a new password. The old one works until then."""
    with course.database.writing():
        if not _current(course, member).active:
            raise StaffError(f"The account of {member.name} is deactivated. Reactivate it first.")
        course.log(by.signature, f"Make a password link for {member.signature}")
        return staff.invite(course, member.role, member, by=by)


def cancel(course: Course, by: Member, digest: str) -> None:
    with course.database.writing():
        found = next((each for each in pending(course) if each.digest == digest), None)
        if found is None:
            raise StaffError("That link has already been used, cancelled or replaced, or has expired.")
        course.database.delete(invitations, invitations.c.digest == digest)
        course.log(by.signature, f"Cancel {found.described}")


def set_role(course: Course, by: Member, member: Member, role: Role) -> None:
    with course.database.writing():
        _change(course, by, replace(_current(course, member), role=role), f"Make {member.signature} an {role}")


def set_active(course: Course, by: Member, member: Member, active: bool) -> None:
    what = f"{'Reactivate' if active else 'Deactivate'} {member.signature}"
    with course.database.writing():
        _change(course, by, replace(_current(course, member), active=active), what)


def _current(course: Course, member: Member) -> Member:
    return next(each for each in staff.members(course) if each.number == member.number)


def _change(course: Course, by: Member, changed: Member, what: str) -> None:
    database, number, everyone = course.database, changed.number, staff.members(course)
    if changed in everyone:
        return
    after = (changed if each.number == number else each for each in everyone)
    if not any(each.is_instructor and each.active for each in after):
        raise StaffError(f"{changed.name} is the course's only instructor. Make someone else an instructor first.")
    database.update(accounts, accounts.c.number == number, role=changed.role, active=changed.active)
    if not (changed.is_instructor and changed.active):  # or a link that they kept would let them back in
        database.delete(invitations, invitations.c.given_by == number)
    if not changed.active:
        database.delete(invitations, invitations.c.account == number)
        database.delete(sessions, sessions.c.account == number)
    course.log(by.signature, what)
