"""A course's students: one row for each, which follows the roster through joins, drops and changes of name."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.core.errors import StaffError
from autograder.course import schema
from autograder.release.build.seating import seat_students
from autograder.release.manifest import Seat
from autograder.release.records.database import Database
from autograder.release.roster import Roster, Student


@dataclass(frozen=True)
class Person:
    """A student of the course. `number` never changes, and stands for them in tables and addresses."""

    number: int
    student: Student
    dropped: bool = False

    @property
    def name(self) -> str:
        return self.student.name or self.student.id


class People:
    """Everyone who was ever on the roster, in the order in which they joined."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.by_number = {person.number: person for person in people}
        self.by_id = {person.student.id: person for person in self.by_number.values()}
        self.enrolled = [person for person in self.by_number.values() if not person.dropped]

    @cached_property
    def roster(self) -> Roster:
        return Roster(person.student for person in self.by_number.values())

    def find(self, identifier: str) -> Person:
        student = self.roster.find(identifier)
        if student is None:
            raise StaffError(f"The course has no student {identifier!r}, or more than one. Give an email, id or login.")
        return self.by_id[student.id]


class Enrolment(NamedTuple):
    """What a roster would change."""

    joined: list[Person]
    changed: list[tuple[Person, Person]]  # before and after
    notes: tuple[str, ...]

    @property
    def left(self) -> list[Person]:
        return [new for old, new in self.changed if new.dropped and not old.dropped]

    @property
    def returned(self) -> list[Person]:
        return [new for old, new in self.changed if old.dropped and not new.dropped]

    @property
    def updated(self) -> list[tuple[Person, Person]]:
        return [(old, new) for old, new in self.changed if old.student != new.student]

    @property
    def summary(self) -> str:
        """Such as "2 joined, 1 dropped". Empty if nothing changes."""
        counts = len(self.joined), len(self.left), len(self.returned), len(self.updated)
        verbs = "joined", "dropped", "returned", "updated"
        return ", ".join(f"{count} {verb}" for count, verb in zip(counts, verbs, strict=True) if count)


def read_people(database: Database) -> People:
    return People(
        Person(row.number, Student.from_json(row.details), row.dropped) for row in database.find(schema.people)
    )


def plan_enrolment(people: People, roster: Roster) -> Enrolment:
    """Match a whole roster to the people, as a release matches one to its seats. Whoever it lacks has dropped."""
    known = list(people.by_number.values())
    seats = [Seat(each.student, str(each.number), str(each.number), dropped=each.dropped) for each in known]
    seating = seat_students(roster, seats, drop_absent=True)
    after = (Person(old.number, seat.student, seat.dropped) for old, seat in zip(known, seating.kept, strict=True))
    joined = [Person(number, seat.student) for number, seat in enumerate(seating.added, len(known) + 1)]
    changed = [(old, new) for old, new in zip(known, after, strict=True) if new != old]
    return Enrolment(joined, changed, (*roster.notes, *seating.notes))


def enrol(database: Database, enrolment: Enrolment) -> None:
    """Store a planned enrolment. Plan it and call this inside one `Course.changing`."""
    with database.writing():
        rows = [{"number": each.number, "details": asdict(each.student), "dropped": False} for each in enrolment.joined]
        database.insert(schema.people, rows)
        for _, person in enrolment.changed:
            theirs = schema.people.c.number == person.number
            database.update(schema.people, theirs, details=asdict(person.student), dropped=person.dropped)
