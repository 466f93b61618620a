"""One assignment of a course, once it is built: an ordinary release, and who sits where in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from autograder.core.errors import InputError
from autograder.course import schema
from autograder.course.derived.overlaps import KeptOverlaps
from autograder.course.derived.scores import Scores
from autograder.course.derived.shelf import Shelf
from autograder.course.gradebook.book import free_days_to_show
from autograder.course.gradebook.scores import class_free_days, free_days_left
from autograder.course.people import links
from autograder.course.people.students import Person
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.records import Grade, Records, location
from autograder.release.records.grade import grade_of
from autograder.release.records.history import History
from autograder.release.records.store import now
from autograder.release.scans.sorting.pile import Absent
from autograder.release.use_cases.changing import Editor
from autograder.release.use_cases.portal import NO_LINK, NotFound, Portal

if TYPE_CHECKING:
    from autograder.course.course import Course

_CODE_LENGTH = 8


class IssuedAssignment(Portal):
    """A release's portal, with the course's links, opening date and free late days."""

    def __init__(self, course: Course, name: str) -> None:
        folders = Folders(course.release_folder(name))
        stamp, release = folders.manifest_stamp(), Release.open(folders.root)
        self.course, self.name, self.key = course, name, location.key_of(release.folders)
        self.kept_in = location.remembered(release.folders)
        is_inside = self.kept_in == location.COURSE  # the next build moves in one that is not
        database = course.database.beside(self.key) if is_inside else location.connect(release.folders, None)
        database.prepare()
        shelf = partial(Shelf, course.database, self.key, is_read_only=not course.follows)
        super().__init__(Records(release, database), KeptOverlaps(folders, shelf("fingerprints")), stamp)
        # Records in another database could be restored from a backup without what was derived from them.
        self.title, self.scores = release.title, Scores(shelf("scores") if is_inside else None)
        self._students: dict[int, str] = {}
        self._people: dict[str, int] = {}
        self._shared: tuple[bytes, Records] | None = None

    @property
    def records(self) -> Records:
        return self._shared[1] if self._shared else super().records

    def follow(self, manifest: bytes | None) -> None:
        """Serve by the manifest that every machine has. This folder's is ahead of it while a change is under way."""
        if manifest and not (self._shared and self._shared[0] == manifest):
            known = self.records
            self._shared = manifest, Records(Release.parse(known.release.folders, manifest), known.store.database)

    def is_ahead(self) -> bool:
        """Whether this folder's manifest has a change that is not shared yet."""
        return self._shared is not None and self._shared[0] != self.records.release.folders.manifest.read_bytes()

    def handout(self, seat: Seat, name: str) -> bytes | None:
        if self._shared and self.course.mirror:
            return self.course.mirror.stored.read(self.name, f"handouts/{seat.folder}/{name}")
        return super().handout(seat, name)

    @property
    def code(self) -> str:
        """What follows a student's token, in the address of their sheet."""
        return self.key[:_CODE_LENGTH]

    @property
    def opens(self) -> datetime | None:
        return self.course.file.opening(self.name)

    @property
    def has_opened(self) -> bool:
        opens = self.opens
        return opens is None or opens <= now()

    def has_ended_for_all(self) -> bool:
        """Whether nobody can still hand in, extensions included."""
        history, at = self.records.history(), now()
        policies = (history.policy, *map(history.policy_for, history.extended - history.excused))
        return all(policy.has_ended(at) for policy in policies)

    def is_kept_from_practice(self) -> bool:
        """Whether anyone may still answer it. Someone with no mark for in-class work may have a later sitting."""
        records = self.records
        if not self.has_ended_for_all():
            return True
        if not records.release.in_class:
            return False
        scores = (ladder[0] for ladder in self.scores.of_class(records).values())
        return records.policy().show_marks == "never" or any(each.status in ("missing", "pending") for each in scores)

    def end_for(self, seat: Seat, history: History) -> datetime | None:
        """When it ends for this student, or later if their marks wait for a classmate. None if it has no due date."""
        own = history.policy_for(seat.student.id)
        if own.last_chance is None or own.show_marks != "after-due":
            return own.last_chance or own.due
        classmates = self._classmates(seat, history, own.last_chance + timedelta(seconds=1))
        return max((each.last_chance for each in classmates if each.last_chance), default=own.last_chance)

    def read_seats(self) -> None:
        self._students = {row.person: row.student for row in self.course.database.find(schema.seats, release=self.key)}
        self._people = {student: person for person, student in self._students.items()}

    def student_id(self, person: Person) -> str | None:
        """What this release calls them. None if they have no sheet."""
        return self._students.get(person.number)

    def seat_of(self, person: Person) -> Seat | None:
        return self.records.release.seat_by_id.get(self.student_id(person) or "")

    def person_of(self, seat: Seat) -> Person | None:
        return self.course.people.by_number.get(self._people.get(seat.student.id, 0))

    def sheet_path(self, token: str) -> str:
        """Where the student with this course token finds their sheet."""
        return f"/work/{token}-{self.code}"

    def course_token(self, token: str) -> str:
        """The course token in the address of a sheet. A release's own link holds none, and must not lead to one."""
        own, _, code = token.partition("-")
        return own if code == self.code else ""

    def seat(self, token: str) -> Seat:
        """The student of a token from `sheet_path`, or of one of the release's own links."""
        self.course.refresh()
        own = self.course_token(token)
        seat = self.seat_of(links.holder(self.course, own)) if own else super().seat(token)
        person = seat and self.person_of(seat)
        if not seat or seat.dropped or (person and person.dropped) or self.name not in self.course.assignments:
            raise NotFound(NO_LINK)
        if not self.has_opened:
            raise NotFound("This assignment has not opened yet.")
        return seat

    def free_days(self, seat: Seat) -> int:
        person = self.person_of(seat)
        return free_days_left(self.course, person, before=self) if person else 0

    def free_days_shown(self, seat: Seat, free_days: int) -> int:
        return free_days_to_show(self, seat, free_days)

    def records_with_free_days(self) -> Records:
        """The records, giving every grade as the course counts it."""
        return self.records.with_free_days(class_free_days(self))

    def grade(self, seat: Seat) -> Grade:
        """The student's grade as the course counts it, with their free late days."""
        records, student = self.records, seat.student.id
        history = records.history().with_free_days(self.free_days(seat))
        unusable = records.store.refusals([student])[student]
        return grade_of(
            records.release, seat, records.attempts(student), unusable, history, self.sheet, Absent(records, history)
        )

    def editor(self, who: str, why: str, *, preview: bool = False) -> Editor:
        """Makes logged changes. Inside `course.database.writing()`, they are part of that transaction."""
        records = self.records
        return Editor(
            records.release.folders.root,
            why,
            who,
            preview,
            served=records,
            reprinting=self._reprinting,
            overlaps=self._overlaps,
            after_class_change=self._store_scores,
        )

    def _store_scores(self) -> None:
        """Work out the class's scores once, so that each worker's next page has only to load them."""
        with suppress(InputError):  # the change is made, and a page that meets the same fault says so
            self.scores.of_class(self.records)

    @contextmanager
    def _reprinting(self) -> Iterator[Records]:
        """Pages that are made again must reach the other machines, and be of the sheets as they are by then."""
        with self.course.changing() if self.course.mirror else nullcontext():
            yield self.records
