"""Which student of the course each user of the LMS is. A name is never enough, and nobody is guessed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.people.students import People, Person
from autograder.course.schema import links, lti_identities
from autograder.lti.contexts import Context
from autograder.lti.messages import User
from autograder.release.records.database import batches
from autograder.release.roster.students import Student, without_zeros

_VOUCHED = ("sid", "email", "lms_id")


class Identity(NamedTuple):
    digest: str
    user: User
    context: int | None = None  # in which they are a student
    person: int | None = None
    account: int | None = None
    by_hand: bool = False  # whether staff said who they are, or are not

    @property
    def student(self) -> Student:
        """Their line of a roster. One of whom the LMS gives no identifier gets a made-up one."""
        user = self.user
        lms_id = user.lms_id or ("" if user.email or user.sid else _made_up_id(self.digest))
        return Student(user.email or user.sid or lms_id, user.name, user.email, user.sid, lms_id=lms_id)


class Matcher:
    """Finds the people who have an identifier that the platform vouches for."""

    def __init__(self, people: People) -> None:
        self._holders: dict[tuple[str, str], set[int]] = defaultdict(set)
        for person in people.by_number.values():
            for field in _VOUCHED:
                if value := getattr(person.student, field):
                    self._holders[field, without_zeros(value)].add(person.number)

    def candidates(self, identity: Identity) -> set[int]:
        keys = [(field, without_zeros(getattr(identity.user, field))) for field in _VOUCHED]
        keys.append(("lms_id", _made_up_id(identity.digest)))
        return {number for key in keys if key[1] for number in self._holders.get(key, ())}


def digest_of(issuer: str, subject: str) -> str:
    return hashlib.sha256(ascii((issuer, subject)).encode()).hexdigest()


def identities(course: Course, **equal: Any) -> list[Identity]:
    return [
        Identity(row.digest, User(**row.details), row.context, row.person, row.account, row.by_hand)
        for row in course.database.find(lti_identities, **equal)
    ]


def store_identities(course: Course, changed: Iterable[Identity]) -> None:
    with course.database.writing():
        for batch in batches(changed):
            course.database.delete(lti_identities, lti_identities.c.digest.in_([each.digest for each in batch]))
            rows = [{**each._asdict(), "details": dict(each.user)} for each in batch]
            course.database.insert(lti_identities, [{k: v for k, v in row.items() if k != "user"} for row in rows])


def matched(course: Course, issuer: str, context: Context, users: Sequence[User]) -> list[Identity]:
    """These students' identities, each with its person where that is beyond doubt. Nothing is stored."""
    stored = {each.digest: each for each in identities(course)}
    found = {}
    for user in users:
        digest = digest_of(issuer, user.subject)
        known = stored.get(digest, Identity(digest, user))
        told = known.user.model_copy(update={field: value for field, value in user if value})  # a list says less
        found[digest] = known._replace(user=told, context=context.number)
    taken = {each.person for each in (stored | found).values() if each.context == context.number}
    matcher, claims = Matcher(course.people), defaultdict(list)
    for each in found.values():
        if each.person is None and not each.by_hand and len(numbers := matcher.candidates(each)) == 1:
            claims[numbers.pop()].append(each)
    for number, (only, *rivals) in claims.items():
        if not rivals and number not in taken:
            found[only.digest] = only._replace(person=number)
    return list(found.values())


def student_for(course: Course, issuer: str, context: Context, user: User) -> Person | None:
    """Who has launched. One who is not known is left for staff to link or add."""
    known = next(iter(identities(course, digest=digest_of(issuer, user.subject))), None)
    if known is None or known.person is None or known.context != context.number:
        with course.database.writing():
            (known,) = matched(course, issuer, context, [user])
            store_identities(course, [known])
    return course.people.by_number.get(known.person or 0)


def waiting_identity(course: Course, digest: str) -> Identity:
    found = [each for each in identities(course, person=None) if each.digest == digest and each.context]
    if not found:
        raise StaffError("This LMS user is no longer waiting: someone may have just dealt with them.")
    return found[0]


def link_student(course: Course, digest: str, person: Person, who: str) -> None:
    """Say who a waiting user is. It takes the place of any other link to that student."""
    with course.database.writing():
        identity = waiting_identity(course, digest)
        for other in identities(course, person=person.number):
            unlink_student(course, other.digest, who)
        store_identities(course, [identity._replace(person=person.number, by_hand=True)])
        course.log(who, f"Link {identity.user.shown} in the LMS to {person.name} ({person.student.id})")


def unlink_student(course: Course, digest: str, who: str) -> None:
    """Take back a link, and end the visits that it began."""
    with course.database.writing():
        for identity in identities(course):
            if identity.digest == digest and (person := course.people.by_number.get(identity.person or 0)):
                store_identities(course, [identity._replace(person=None, by_hand=True)])
                course.database.delete(links, links.c.person == person.number, links.c.expires_at.is_not(None))
                course.log(who, f"Unlink {identity.user.shown} in the LMS from {person.name} ({person.student.id})")


def dismiss(course: Course, digest: str) -> None:
    """Take a user off the waiting list, until they next launch."""
    with course.database.writing():
        store_identities(course, [waiting_identity(course, digest)._replace(context=None)])


def _made_up_id(digest: str) -> str:
    return f"lti-{digest[:12]}"
