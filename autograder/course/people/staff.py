"""Staff accounts: invitations, passwords and sessions."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any, Literal, NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.schema import accounts, invitations, sessions
from autograder.release.records.links import new_token
from autograder.release.records.store import now
from autograder.release.roster.students import EMAIL

Role = Literal["instructor", "assistant"]
SHORTEST_PASSWORD = 10
INVITATION_LASTS = timedelta(days=7)
SESSION_LASTS = timedelta(days=7)
SESSION_IDLES = timedelta(hours=12)
_SEEN_EVERY = timedelta(minutes=5)  # so that reading a page seldom writes
_hasher = PasswordHasher()


@dataclass(frozen=True)
class Member:
    """One of the staff."""

    number: int
    email: str
    name: str
    role: Role
    active: bool = True

    @property
    def is_instructor(self) -> bool:
        return self.role == "instructor"

    @property
    def signature(self) -> str:
        """How the log names them."""
        return f"{self.name} <{self.email}>" if self.email else self.name  # an LMS may withhold the address


class Invitation(NamedTuple):
    role: Role
    member: Member | None  # whose password it resets; None makes a new account


@dataclass(frozen=True)
class Session:
    token: str
    member: Member
    notices: list[list[str]]  # what the next page is to say: each a kind and a text

    @property
    def form_key(self) -> str:
        """What a form must carry to show that it came from one of our pages."""
        return hmac.new(self.token.encode("ascii"), b"form", "sha256").hexdigest()


def members(course: Course) -> list[Member]:
    return list(map(_member, course.database.find(accounts)))


def invite(
    course: Course, role: Role, member: Member | None = None, *, by: Member | None = None, label: str = ""
) -> str:
    """A token that makes one account, or sets a `member`'s password once, in place of any earlier one of theirs."""
    token = new_token()
    row = {"digest": _digest(token), "role": role, "account": member and member.number}
    row |= {"given_by": by and by.number, "label": label}
    with course.database.writing():
        if member:
            course.database.delete(invitations, invitations.c.account == member.number)
        course.database.insert(invitations, [{**row, "expires_at": now() + INVITATION_LASTS}])
    return token


def first_invitation(course: Course) -> str | None:
    """A token for the first instructor, which replaces any earlier one. None once the course has an instructor."""
    with course.database.writing():
        if any(member.is_instructor and member.active for member in members(course)):
            return None
        course.database.delete(invitations, invitations.c.role == "instructor")
        return invite(course, "instructor")


def invitation(course: Course, token: str) -> Invitation | None:
    row = course.database.first(invitations, digest=_digest(token))
    if row is None or row.expires_at < now():
        return None
    return Invitation(row.role, _member(course.database.first(accounts, number=row.account)) if row.account else None)


def accept(course: Course, token: str, email: str, name: str, password: str) -> Member:
    """Use up an invitation. An account whose password it resets is signed out everywhere."""
    database, email, name = course.database, email.strip(), _checked_name(name)
    if len(email) > 254 or not EMAIL.fullmatch(email):
        raise StaffError("Give your email address, such as name@example.edu. You will sign in with it.")
    details = {"email": email, "name": name, "password": _hashed(password)}
    with database.writing():
        invited, holder = invitation(course, token), _account(course, email)
        if invited is None:
            raise StaffError("This invitation has been used, or has expired. Ask an instructor for a new one.")
        number = invited.member.number if invited.member else database.next_number(accounts)
        if holder and holder.number != number:
            raise StaffError("There is already an account with this email address. Sign in with it.")
        if invited.member:
            database.update(accounts, accounts.c.number == number, **details)
            database.delete(sessions, sessions.c.account == number)
        else:
            database.insert(accounts, [{"number": number, "role": invited.role, "active": True, **details}])
        database.delete(invitations, invitations.c.digest == _digest(token))
        member = _member(database.first(accounts, number=number))
        course.log(member.signature, "Set a new password" if invited.member else f"Joined as an {member.role}")
    return member


def authenticated(course: Course, email: str, password: str) -> Member | None:
    """The member with this email and password. An unknown address takes as long as a known one."""
    row = _account(course, email)
    try:
        _hasher.verify(row.password if row and row.password else _decoy(), _bytes(password))
    except VerificationError:
        return None
    return _member(row) if row and row.active else None


def rename(course: Course, member: Member, name: str) -> None:
    if (name := _checked_name(name)) != member.name:
        with course.database.writing():
            course.database.update(accounts, accounts.c.number == member.number, name=name)
            course.log(member.signature, f"Change their name to {name}")


def has_password(course: Course, member: Member) -> bool:
    return bool(course.database.first(accounts, number=member.number).password)


def set_password(course: Course, current: Session, password: str) -> None:
    """Change one's own password. It ends every other session, and stops any link that would reset it."""
    database, number, hashed = course.database, current.member.number, _hashed(password)
    with database.writing():
        database.update(accounts, accounts.c.number == number, password=hashed)
        database.delete(sessions, sessions.c.account == number, sessions.c.digest != _digest(current.token))
        database.delete(invitations, invitations.c.account == number)
        course.log(current.member.signature, "Change their password")


def browser_seal(course: Course, email: str, browser: str) -> str:
    """What shows that a browser has signed in to this account before. A new password voids it."""
    row = _account(course, email)
    return hmac.new(_bytes(row.password if row and row.password else _decoy()), _bytes(browser), "sha256").hexdigest()


def begin_session(course: Course, member: Member) -> str:
    token, at = new_token(), now()
    row = {"digest": _digest(token), "account": member.number, "began_at": at, "seen_at": at, "notices": []}
    with course.database.writing():
        course.database.delete(sessions, sessions.c.began_at < at - SESSION_LASTS)
        course.database.insert(sessions, [row])
    return token


def session(course: Course, token: str) -> Session | None:
    """The session with this token, unless it has ended."""
    database, at = course.database, now()
    row = database.first(sessions, digest=_digest(token))
    if row is None or at > min(row.began_at + SESSION_LASTS, row.seen_at + SESSION_IDLES):
        return None
    if at > row.seen_at + _SEEN_EVERY:
        with database.writing():
            database.update(sessions, sessions.c.digest == row.digest, seen_at=at)
    member = _member(database.first(accounts, number=row.account))
    return Session(token, member, row.notices) if member.active else None


def set_notices(course: Course, current: Session, notices: list[list[str]]) -> None:
    with course.database.writing():
        course.database.update(sessions, sessions.c.digest == _digest(current.token), notices=notices)


def end_session(course: Course, current: Session) -> None:
    with course.database.writing():
        course.database.delete(sessions, sessions.c.digest == _digest(current.token))


def end_all_sessions(course: Course, member: Member) -> None:
    with course.database.writing():
        course.database.delete(sessions, sessions.c.account == member.number)
        course.log(member.signature, "Sign out everywhere")


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not name or len(name) > 100:
        raise StaffError("Give your name, in at most 100 characters. The log shows it beside your changes.")
    return name


def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise StaffError(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    return _hasher.hash(_bytes(password))


def _account(course: Course, email: str) -> Any:
    return next(
        (row for row in course.database.find(accounts) if row.email.casefold() == email.strip().casefold()), None
    )


def _member(row: Any) -> Member:
    return Member(row.number, row.email, row.name, row.role, row.active)


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _digest(token: str) -> str:
    return hashlib.sha256(_bytes(token)).hexdigest()


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_hex())
