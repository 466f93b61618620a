"""The outbox: for each cell of the LMS's gradebook, the mark that it should hold, and whether it does yet.

It is filled by comparing the gradebook with what was sent. So no change to a mark has to know of it, and none can
be lost between the two.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta, timezone
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, Text, func, type_coerce

from autograder.course.course import Course
from autograder.course.schema import lti_outbox, lti_sender
from autograder.lti.calls import LmsError
from autograder.lti.marks import LmsMark
from autograder.release.records.store import now

# A "failed" one is tried again too, but seldom. A "held" one is of a student or an assignment that has left.
State = Literal["waiting", "failed", "sent", "held"]
Place = tuple[int, str]  # a line item's number and an identity's digest
FIRST_PAUSE = timedelta(seconds=15)
_PAUSE_AFTER_REFUSAL = timedelta(minutes=10)
_LONGEST_PAUSE = timedelta(hours=1)
_TRIES_BEFORE_FAILED = 6
_FOUND_AT_ONCE = 1000  # more than a sender gets through before it reads the gradebook again
_UNSENT = lti_outbox.c.state.in_(["waiting", "failed"])


class Entry(NamedTuple):
    line_item: int
    identity: str
    mark: LmsMark | None  # None clears the cell
    state: State
    tries: int
    next_at: datetime
    trouble: str
    announced: bool  # whether Canvas may have been told of a submission
    stamped_at: datetime | None  # the timestamp of the last message, whether or not it arrived

    @property
    def place(self) -> Place:
        return self.line_item, self.identity

    @property
    def is_new_submission(self) -> bool:
        """Canvas counts an attempt for each message that says so. At most one that may have arrived ever does."""
        return bool(self.mark and self.mark.submitted_at) and not self.announced


def differences(course: Course, wanted: Mapping[Place, LmsMark | None]) -> list[tuple[Entry, bool]]:
    """The entries that must change for the outbox to hold these marks, each with whether it is a new one."""
    stored = {entry.place: entry for entry in map(_entry, course.database.find(lti_outbox))}
    at, changed = now(), []
    for place, mark in wanted.items():
        entry = stored.get(place)
        if entry is None and mark is not None:
            changed.append((Entry(*place, mark, "waiting", 0, at, "", False, None), True))
        elif entry and (entry.mark != mark or entry.state == "held"):
            state: State = "waiting" if mark or entry.stamped_at else "sent"  # with nothing sent, nothing is cleared
            changed.append((entry._replace(mark=mark, state=state, tries=0, next_at=at, trouble=""), False))
    left = (entry for place, entry in stored.items() if place not in wanted and entry.state in ("waiting", "failed"))
    return changed + [(entry._replace(state="held"), False) for entry in left]


def store(course: Course, entry: Entry, is_new: bool = False) -> None:
    """Call this inside a transaction."""
    if is_new:
        course.database.insert(lti_outbox, [entry._asdict()])
    else:
        here = lti_outbox.c.line_item == entry.line_item, lti_outbox.c.identity == entry.identity
        course.database.update(lti_outbox, *here, **entry._asdict())


def due_entries(course: Course, but_for: Collection[int]) -> Iterator[Entry]:
    """The entries that are due, longest first, until none is. `but_for` has line items to skip, and may grow meanwhile.

    The outbox is searched once for many entries, and each is read only when its turn comes.
    """
    database = course.database

    def due(*columns: str) -> Select[Any]:
        is_due = lti_outbox.c.next_at <= now(), lti_outbox.c.line_item.not_in(but_for)
        return database.select(lti_outbox, *columns).where(_UNSENT, *is_due).order_by(None)

    while places := database.rows(due("line_item", "identity").order_by(lti_outbox.c.next_at).limit(_FOUND_AT_ONCE)):
        for item, identity in places:
            yield from map(_entry, database.rows(due().filter_by(line_item=item, identity=identity)))


def about_to_send(entry: Entry, stamp: datetime) -> Entry:
    """What must be on record before a message goes, in case nothing more is ever recorded of it."""
    return entry._replace(stamped_at=stamp, announced=entry.announced or entry.is_new_submission)


def next_stamp(entry: Entry) -> datetime:
    """Canvas refuses an older timestamp. Moodle refuses one in the same second as well."""
    at = datetime.now(timezone.utc)  # with its fraction of a second, which `now` drops
    return max(at, entry.stamped_at + timedelta(seconds=1)) if entry.stamped_at else at


def after_success(entry: Entry) -> Entry:
    return entry._replace(state="sent", tries=0, trouble="")


def after_failure(entry: Entry, error: LmsError) -> Entry:
    pause = (_PAUSE_AFTER_REFUSAL if error.is_refusal else FIRST_PAUSE) * 2 ** min(entry.tries, 10)
    pause = min(max(pause, timedelta(seconds=error.wait)), _LONGEST_PAUSE)
    state: State = "failed" if error.is_refusal or entry.tries + 1 >= _TRIES_BEFORE_FAILED else "waiting"
    return entry._replace(state=state, tries=entry.tries + 1, next_at=now() + pause, trouble=str(error))


def retry_now(course: Course) -> int:
    """Make everything that is unsent due, and have the LMS's columns looked for again. Says how many marks that is."""
    with course.database.writing():
        course.database.update(lti_sender, listed_at=None)
        return course.database.update(lti_outbox, _UNSENT, state="waiting", tries=0, next_at=now())


def counts(course: Course) -> Counter[tuple[int, State]]:
    """How many entries each line item has in each state. A cell that was cleared is no mark."""
    keys, is_cleared = (
        ("line_item", "state"),
        (lti_outbox.c.state == "sent") & (type_coerce(lti_outbox.c.mark, Text) == "null"),
    )
    query = course.database.select(lti_outbox, *keys).where(~is_cleared).add_columns(func.count()).order_by(None)
    return Counter({(item, state): count for item, state, count in course.database.rows(query.group_by(*keys))})


def troubled(course: Course) -> list[Entry]:
    """The unsent entries whose last try failed."""
    query = course.database.select(lti_outbox).where(_UNSENT, lti_outbox.c.trouble != "")
    return list(map(_entry, course.database.rows(query)))


def _entry(row: Any) -> Entry:
    entry = Entry(*(getattr(row, field) for field in Entry._fields))
    return entry._replace(mark=row.mark and LmsMark(*row.mark))
