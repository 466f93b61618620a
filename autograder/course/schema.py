"""A course's own tables, beside those of its releases. A change here needs a migration, and its id in `COURSES`."""

import json
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)

from autograder.release.records.schema import Schema, version_table

metadata = MetaData()
Name = String(320)
Token = String(64)


class Json(TypeDecorator[Any]):
    """Any value, as ASCII JSON. Whatever a person typed goes in one, since every database stores that unchanged."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return json.dumps(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class Moment(TypeDecorator[datetime]):
    """A time, as text in UTC, which sorts and compares alike in every database."""

    impl = String(40)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> str | None:
        return None if value is None else value.astimezone(timezone.utc).isoformat(timespec="microseconds")

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value)


def _table(name: str, key: dict[str, Any], /, optional: dict[str, Any] | None = None, **required: Any) -> Table:
    return Table(
        f"autograder_course_{name}",
        metadata,
        Column("course_key", String(32), primary_key=True),
        *(Column(column, kind, primary_key=True, autoincrement=False) for column, kind in key.items()),
        *(Column(column, kind, nullable=False) for column, kind in required.items()),
        *(Column(column, kind) for column, kind in (optional or {}).items()),
    )


# `version` counts the changes to people, seats and files, so that a worker knows when to read them again.
courses = _table("courses", {}, optional={"version": Integer, "moved_to": Text})
# On PostgreSQL, the files that machines share, compressed. A deleted one keeps its row, with no digest.
files = _table(
    "files",
    {"release": Name, "path": String(500)},
    version=Integer,
    size=BigInteger,
    modified=BigInteger,
    content=LargeBinary,
    optional={"digest": Token},
)
Index("autograder_course_files_by_version", files.c.course_key, files.c.version)
Index("autograder_course_files_by_path", files.c.course_key, files.c.path)
events = _table("events", {"number": Integer}, at=Moment, who=Json, what=Json)
jobs = _table("jobs", {"number": Integer}, account=Integer, state=String(16), beat_at=Moment, details=Json)
# What is slow to work out from a release. Any row may be deleted. `seal` is a digest of it and the code that made it.
derived = _table("derived", {"release": String(32), "kind": String(16)}, seal=Token, content=LargeBinary)

people = _table("people", {"number": Integer}, details=Json, dropped=Boolean)
# A release has its own id for each student, which an adopted one chose before the course did.
seats = _table("seats", {"release": String(32), "person": Integer}, student=Name)
# A link that never expires is the student's own. One that does was made by a launch from the LMS.
links = _table("links", {"token": Token}, person=Integer, optional={"expires_at": Moment})

# Invitations and sessions keep only a digest of their token.
accounts = _table(
    "accounts", {"number": Integer}, email=Json, name=Json, role=String(16), password=Text, active=Boolean
)
invitations = _table(
    "invitations",
    {"digest": Token},
    role=String(16),
    expires_at=Moment,
    optional={"account": Integer, "given_by": Integer, "label": Json},
)
sessions = _table("sessions", {"digest": Token}, account=Integer, began_at=Moment, seen_at=Moment, notices=Json)
# A recent password that was wrong, or is being checked. Each `counter` is a digest of what it is counted against.
guesses = _table("guesses", {"counter": Token, "guess": Token}, at=Moment)

attachments = _table(
    "attachments", {"release": String(32), "name": String(80), "student": Name}, size=Integer, content=LargeBinary
)
# `change` is an entry of the release's log: a row holds only while that is not undone.
rubric_items = _table(
    "rubric_items", {"number": Integer}, release=String(32), question=Token, details=Json, optional={"change": Integer}
)
rubric_marks = _table("rubric_marks", {"release": String(32), "change": Integer}, question=Token, details=Json)
# Whether a marker hides names, and the answer that they were last sent to.
markers = _table(
    "markers", {"account": Integer}, anonymous=Boolean, optional={"answer": Token, "name": Json, "since": Moment}
)
# The scanned answers that one signed-in browser was last sent to confirm.
confirmers = _table("confirmers", {"release": String(32), "holder": Token}, answers=Json, since=Moment)

# A student's request to have one part of an attempt marked again. It is open until it has `answered_at`.
requests = _table(
    "requests",
    {"number": Integer},
    release=String(32),
    person=Integer,
    asked_at=Moment,
    details=Json,
    optional={"answered_at": Moment, "answer": Json},
)

# LTI. A context is a course in an LMS, of which at most one is linked. A ticket is a short-lived secret, by its digest.
lti_keys = _table("lti_keys", {"number": Integer}, pem=Text)
lti_platforms = _table("lti_platforms", {"number": Integer}, details=Json)
lti_contexts = _table("lti_contexts", {"number": Integer}, linked=Boolean, details=Json)
lti_tickets = _table("lti_tickets", {"digest": Token}, expires_at=Moment, details=Json)
# A user of an LMS, by a digest of its issuer and their subject. `context` is where they were last seen as a student.
lti_identities = _table(
    "lti_identities",
    {"digest": Token},
    details=Json,
    by_hand=Boolean,
    optional={"context": Integer, "person": Integer, "account": Integer},
)
# A line item is a column of the LMS's gradebook. The outbox has the mark that each of its cells should hold.
lti_line_items = _table("lti_line_items", {"number": Integer}, assignment=Json, address=Json, was_listed=Boolean)
lti_outbox = _table(
    "lti_outbox",
    {"line_item": Integer, "identity": Token},
    mark=Json,
    state=String(16),
    tries=Integer,
    next_at=Moment,
    trouble=Json,
    announced=Boolean,
    optional={"stamped_at": Moment},
)
lti_sender = _table("lti_sender", {}, holder=Token, beat_at=Moment, trouble=Json, optional={"listed_at": Moment})

COURSES = Schema(courses, version_table("autograder_course_version"), "0002", Path(__file__).with_name("migrations"))
