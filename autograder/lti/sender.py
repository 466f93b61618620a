"""Send the outbox to the LMS, in the background.

Every worker has a sender, and the one that holds the lease does all the sending. Each write renews the lease or
fails, so a sender that has been replaced changes nothing. A message of its own that is still on its way has an older
timestamp than any of its successor's, so the LMS refuses it.
"""

import json
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from autograder.course.course import Course
from autograder.course.schema import lti_sender
from autograder.lti import outbox
from autograder.lti.calls import LmsError
from autograder.lti.contexts import Context, is_paused, linked_context
from autograder.lti.identities import Identity, identities
from autograder.lti.line_items import LineItem, follow_line_items, line_items
from autograder.lti.marks import score_message, shown_marks
from autograder.lti.platforms import platform_numbered
from autograder.lti.services import SCORES, NoToken, Services
from autograder.release.records.database import StorageError, batches
from autograder.release.records.links import new_token
from autograder.release.records.store import now

PAUSE_SECONDS = 5.0
LEASE = timedelta(minutes=2)  # longer than the requests for one mark can take
_LIST_EVERY = timedelta(minutes=2)
_COMPARE_EVERY_SECONDS = 60  # even if nothing was recorded, since marks also appear as dates pass
_SENDING_SECONDS = 10  # after which the gradebook is read again, so that no stale mark goes out
_LONGEST_REST_SECONDS = 30
_STOPPING_SECONDS = 5


class _Replaced(Exception):
    """Another sender has the lease, or the course was unlinked."""


@contextmanager
def sending(course: Course) -> Iterator[None]:
    """Run a sender for as long as this block lasts."""
    sender = Sender(course)
    thread = threading.Thread(target=sender.run, name="lti-sender", daemon=True)
    thread.start()
    try:
        yield
    finally:
        sender.stopping.set()
        thread.join(_STOPPING_SECONDS)


def listing_trouble(course: Course) -> str:
    """Why the LMS's columns could not be listed, the last time that was tried."""
    row = course.database.first(lti_sender)
    return str(row.trouble) if row else ""


class Sender:
    def __init__(self, course: Course) -> None:
        self.stopping = threading.Event()
        self._course, self._name = course, new_token()
        self._services: Services | None = None
        self._compared: object = None

    def run(self) -> None:
        pause = PAUSE_SECONDS
        while not self.stopping.wait(pause):
            try:
                pause = self.round()
            except Exception:  # whatever it was, the marks are still in the gradebook for the next round
                logging.getLogger("uvicorn.error").exception("Marks could not be sent to the LMS")
                pause = 12 * PAUSE_SECONDS
        self.close()

    def round(self) -> float:
        """Bring the outbox up to date, and send what is due. Gives the seconds to wait before the next round."""
        course = self._course
        context = linked_context(course)
        platform = platform_numbered(course, context.platform) if context else None
        if context is None or platform is None or is_paused(course, context) or not self._take_lease():
            self._compared = None
            return PAUSE_SECONDS
        if self._services is None or self._services.platform != platform:
            if self._services:
                self._services.close()
            self._services = Services(course, platform)
        try:
            course.refresh()
            self._list_columns(context, self._services)
            items = {each.number: each for each in line_items(course)}
            students = {each.digest: each for each in identities(course, context=context.number)}
            began = time.thread_time()
            self._fill(items, students)
            # A large class's gradebook changes all the time before a deadline, when students need this worker most.
            rest = min(10 * (time.thread_time() - began), _LONGEST_REST_SECONDS)
            pause = self._send_due(context, self._services, items, students)
            return pause and max(pause, rest)
        except _Replaced:
            self._compared = None
            return PAUSE_SECONDS

    def close(self) -> None:
        """Give up the lease, so that the next sender need not wait for it to run out."""
        if self._services:
            self._services.close()
            self._services = None
            with suppress(StorageError), self._course.database.writing():
                self._course.database.update(lti_sender, lti_sender.c.holder == self._name, holder="")

    def _take_lease(self) -> bool:
        database = self._course.database

        def is_free() -> bool:
            row = database.first(lti_sender)
            return row is None or row.holder in ("", self._name) or now() - row.beat_at >= LEASE

        if not is_free():  # those who wait write nothing
            return False
        with database.writing():
            if not is_free():
                return False
            if not database.update(lti_sender, lti_sender.c.holder == self._name, beat_at=now()):
                self._compared = None
                database.delete(lti_sender)
                database.insert(lti_sender, [{"holder": self._name, "beat_at": now(), "trouble": ""}])
        return True

    @contextmanager
    def _holding(self) -> Iterator[None]:
        """A transaction that renews the lease, or else does not happen."""
        with self._course.database.writing():
            if not self._course.database.update(lti_sender, lti_sender.c.holder == self._name, beat_at=now()):
                raise _Replaced
            yield

    def _list_columns(self, context: Context, services: Services) -> None:
        database, trouble = self._course.database, ""
        row = database.first(lti_sender)
        if row and row.listed_at and now() - row.listed_at < _LIST_EVERY:
            return
        try:
            follow_line_items(self._course, context, services)
        except LmsError as error:
            trouble = str(error)
        with self._holding():
            database.update(lti_sender, listed_at=now(), trouble=trouble)

    def _fill(self, items: dict[int, LineItem], students: dict[str, Identity]) -> None:
        course = self._course
        scores = [each.scores.of_class(each.records) for each in course.assignments.values()] if items else []
        changes = [len(each.records.history().changes) for each in course.assignments.values()]
        minute = time.monotonic() // _COMPARE_EVERY_SECONDS
        state = minute, items, students, course.people, course.file, changes, scores
        if state == self._compared:
            return
        enrolled = {person.number: person for person in course.people.enrolled}
        present = [each for each in students.values() if each.person is None or each.person in enrolled]
        people = [enrolled[each.person] for each in present if each.person]
        marks = {(person, name): mark for person, name, mark in shown_marks(course, people)} if items else {}
        wanted = {
            (item.number, each.digest): marks.get((each.person or 0, item.assignment))
            for item in items.values()
            if item.assignment in course.assignments
            for each in present
        }
        for batch in batches(outbox.differences(course, wanted)):
            with self._holding():
                for entry, is_new in batch:
                    outbox.store(course, entry, is_new)
        self._compared = state

    def _send_due(
        self, context: Context, services: Services, items: dict[int, LineItem], students: dict[str, Identity]
    ) -> float:
        """Gives the seconds to wait: none if more is due."""
        until, unwell = time.monotonic() + _SENDING_SECONDS, set[int]()
        for entry in outbox.due_entries(self._course, unwell):
            if self.stopping.is_set():
                break
            if time.monotonic() > until:
                return 0
            error = self._send(entry, context, services, items[entry.line_item], students[entry.identity])
            if error and (isinstance(error, NoToken) or error.status in (0, 429)):  # the rest would fare no better
                return max(PAUSE_SECONDS, min(error.wait, LEASE.total_seconds() / 2))
            if error and error.status >= 500:
                unwell.add(entry.line_item)
        return PAUSE_SECONDS

    def _send(
        self, entry: outbox.Entry, context: Context, services: Services, item: LineItem, student: Identity
    ) -> LmsError | None:
        stamp, failure = outbox.next_stamp(entry), None
        flags = {"is_new": entry.is_new_submission, "keeps": context.keeps_lms_marks}
        message = json.dumps(score_message(student.user.subject, entry.mark, stamp, **flags))
        tried = outbox.about_to_send(entry, stamp)
        with self._holding():
            outbox.store(self._course, tried)
        try:
            media = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
            services.request("POST", item.scores_url, SCORES, media, content=message)
            outcome = outbox.after_success(tried)
        except LmsError as error:
            # A 409 may be the answer to a second copy of a message that did arrive.
            is_undone = error.did_nothing and error.status != 409
            failure, outcome = error, outbox.after_failure(entry if is_undone else tried, error)
        with self._holding():
            outbox.store(self._course, outcome)
        return failure
