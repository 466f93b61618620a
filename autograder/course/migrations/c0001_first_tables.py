"""A course's first tables."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, String, Text

revision = "0001"
down_revision = None

_KEY, _NAME, _TIME, _TOKEN = String(32), String(320), String(40), String(64)


def _create(name: str, key: dict[str, Any], required: dict[str, Any], optional: dict[str, Any] | None = None) -> None:
    op.create_table(
        f"autograder_course_{name}",
        Column("course_key", _KEY, primary_key=True),
        *(Column(column, kind, primary_key=True, autoincrement=False) for column, kind in key.items()),
        *(Column(column, kind, nullable=False) for column, kind in required.items()),
        *(Column(column, kind) for column, kind in (optional or {}).items()),
    )


def upgrade() -> None:
    _create("courses", {}, {}, {"version": Integer, "moved_to": Text})
    _create(
        "files",
        {"release": _NAME, "path": String(500)},
        {"version": Integer, "size": BigInteger, "modified": BigInteger, "content": LargeBinary},
        {"digest": _TOKEN},
    )
    op.create_index("autograder_course_files_by_path", "autograder_course_files", ["course_key", "path"])
    op.create_index("autograder_course_files_by_version", "autograder_course_files", ["course_key", "version"])
    _create("events", {"number": Integer}, {"at": _TIME, "who": Text, "what": Text})
    _create("jobs", {"number": Integer}, {"account": Integer, "state": String(16), "beat_at": _TIME, "details": Text})
    _create("derived", {"release": _KEY, "kind": String(16)}, {"seal": _TOKEN, "content": LargeBinary})
    _create("people", {"number": Integer}, {"details": Text, "dropped": Boolean})
    _create("seats", {"release": _KEY, "person": Integer}, {"student": _NAME})
    _create("links", {"token": _TOKEN}, {"person": Integer}, {"expires_at": _TIME})
    _create(
        "accounts",
        {"number": Integer},
        {"email": Text, "name": Text, "role": String(16), "password": Text, "active": Boolean},
    )
    _create(
        "invitations",
        {"digest": _TOKEN},
        {"role": String(16), "expires_at": _TIME},
        {"account": Integer, "given_by": Integer, "label": Text},
    )
    _create("sessions", {"digest": _TOKEN}, {"account": Integer, "began_at": _TIME, "seen_at": _TIME, "notices": Text})
    _create("guesses", {"counter": _TOKEN, "guess": _TOKEN}, {"at": _TIME})
    _create(
        "attachments",
        {"release": _KEY, "name": String(80), "student": _NAME},
        {"size": Integer, "content": LargeBinary},
    )
    _create(
        "rubric_items", {"number": Integer}, {"release": _KEY, "question": _TOKEN, "details": Text}, {"change": Integer}
    )
    _create("rubric_marks", {"release": _KEY, "change": Integer}, {"question": _TOKEN, "details": Text})
    _create("markers", {"account": Integer}, {"anonymous": Boolean}, {"answer": _TOKEN, "name": Text, "since": _TIME})
    _create(
        "requests",
        {"number": Integer},
        {"release": _KEY, "person": Integer, "asked_at": _TIME, "details": Text},
        {"answered_at": _TIME, "answer": Text},
    )
    _create("lti_keys", {"number": Integer}, {"pem": Text})
    _create("lti_platforms", {"number": Integer}, {"details": Text})
    _create("lti_contexts", {"number": Integer}, {"linked": Boolean, "details": Text})
    _create("lti_tickets", {"digest": _TOKEN}, {"expires_at": _TIME, "details": Text})
    _create(
        "lti_identities",
        {"digest": _TOKEN},
        {"details": Text, "by_hand": Boolean},
        {"context": Integer, "person": Integer, "account": Integer},
    )
    _create("lti_line_items", {"number": Integer}, {"assignment": Text, "address": Text, "was_listed": Boolean})
    _create(
        "lti_outbox",
        {"line_item": Integer, "identity": _TOKEN},
        {"mark": Text, "state": String(16), "tries": Integer, "next_at": _TIME, "trouble": Text, "announced": Boolean},
        {"stamped_at": _TIME},
    )
    _create("lti_sender", {}, {"holder": _TOKEN, "beat_at": _TIME, "trouble": Text}, {"listed_at": _TIME})
