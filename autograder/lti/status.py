"""What staff are told of the link to the LMS: which marks have gone, which have not and why, and who is unknown."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from autograder.course.course import Course
from autograder.course.people.students import Person
from autograder.lti import outbox
from autograder.lti.contexts import Context
from autograder.lti.identities import Identity, identities
from autograder.lti.line_items import line_items
from autograder.lti.sender import listing_trouble


class Passback(NamedTuple):
    """One assignment's marks."""

    title: str
    columns: int  # that it has in the LMS
    sent: int
    waiting: int
    failed: int


class Trouble(NamedTuple):
    """The marks of one assignment that did not go, for one reason."""

    title: str
    why: str
    students: list[str]
    next_at: datetime
    has_failed: bool  # and is not merely waiting out an outage


class Status(NamedTuple):
    passbacks: list[Passback]
    troubles: list[Trouble]
    listing_trouble: str
    waiting: list[Identity]  # LMS users who are nobody on the roster
    linked_by_hand: list[tuple[Identity, Person]]
    unseen: list[Person]  # enrolled students of whom the LMS has not told us, and who so get no marks there


def status_of(course: Course, context: Context) -> Status:
    students = {each.digest: each for each in identities(course, context=context.number)}
    people = {digest: course.people.by_number.get(each.person or 0) for digest, each in students.items()}
    items, counts = line_items(course), outbox.counts(course)
    passbacks = []
    titles: dict[int, str] = {}
    for name, assignment in course.assignments.items():
        numbers = [item.number for item in items if item.assignment == name]
        titles |= dict.fromkeys(numbers, assignment.title)
        states: tuple[outbox.State, ...] = ("sent", "waiting", "failed")
        tallies = (sum(counts[number, state] for number in numbers) for state in states)
        passbacks.append(Passback(assignment.title, len(numbers), *tallies))
    stuck = defaultdict(list)
    for entry in outbox.troubled(course):
        if entry.line_item in titles and entry.identity in students:
            stuck[titles[entry.line_item], entry.trouble].append(entry)

    def name_of(digest: str) -> str:
        return person.name if (person := people[digest]) else students[digest].user.shown

    troubles = [
        Trouble(
            *key,
            sorted(name_of(each.identity) for each in entries),
            min(each.next_at for each in entries),
            any(each.state == "failed" for each in entries),
        )
        for key, entries in stuck.items()
    ]
    by_name, seen = sorted(students.values(), key=lambda each: each.user.shown), {e.person for e in students.values()}
    return Status(
        passbacks,
        troubles,
        listing_trouble(course),
        [each for each in by_name if each.person is None],
        [(each, person) for each in by_name if each.by_hand and (person := people[each.digest])],
        [person for person in course.people.enrolled if person.number not in seen],
    )
