"""Each student's one private link to the course."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from autograder.course.people.students import Person
from autograder.course.schema import links
from autograder.release.records import links as release_links
from autograder.release.records.database import batches
from autograder.release.records.links import is_token, new_token
from autograder.release.records.store import now
from autograder.release.use_cases.portal import NO_LINK, NotFound

if TYPE_CHECKING:
    from autograder.course.course import Course


def home_path(token: str) -> str:
    return f"/my/{token}"


def tokens(course: Course, people: Sequence[Person]) -> dict[int, str]:
    """Each person's token, by their number. Those who have none get one."""
    database = course.database
    with database.writing():
        held = {row.person: row.token for row in database.find(links, expires_at=None)}
        fresh = {person.number: new_token() for person in people if person.number not in held}
        database.insert(links, [{"token": token, "person": number} for number, token in fresh.items()])
    held |= fresh
    return {person.number: held[person.number] for person in people}


def held_token(course: Course, person: Person) -> str | None:
    """Their token, without making one."""
    row = course.database.first(links, person=person.number, expires_at=None)
    return row.token if row else None


def passing_token(course: Course, person: Person, lasts: timedelta) -> str:
    """A token that works as the student's own does, for a while."""
    token, database = new_token(), course.database
    with database.writing():
        database.delete(links, links.c.expires_at < now())
        database.insert(links, [{"token": token, "person": person.number, "expires_at": now() + lasts}])
    return token


def revoke(course: Course, people: Sequence[Person]) -> None:
    """Stop every link that these students hold, those to single releases included."""
    with course.database.writing():
        for batch in batches(person.number for person in people):
            course.database.delete(links, links.c.person.in_(batch))
        for assignment in course.assignments.values():
            students = set(filter(None, map(assignment.student_id, people)))
            release_links.tokens(assignment.records, (), students & release_links.holders(assignment.records))


def replace_links(course: Course, people: Sequence[Person], who: str, whose: str) -> None:
    """Give these students new links in place of all that they hold. `whose` names them in the log."""
    with course.database.writing():
        revoke(course, people)
        tokens(course, people)
        course.log(who, f"Replace the private link of {whose}")


def holder(course: Course, token: str) -> Person:
    """The enrolled student whose token this is."""
    row = course.database.first(links, token=token) if is_token(token) else None
    person = course.people.by_number.get(row.person) if row else None
    if row is None or person is None or person.dropped:
        raise NotFound(NO_LINK)
    if row.expires_at and row.expires_at < now():
        raise NotFound("This visit has ended. Open the course again from your LMS: any draft is still in this browser.")
    return person
