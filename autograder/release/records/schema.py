"""The tables. A change here needs a migration, and its id in `REVISION`.

Several releases can share a database. Times are ISO 8601 text, which keeps their offsets, and whatever a person
typed is inside ASCII JSON, which every database stores unchanged.
"""

from typing import Any

from sqlalchemy import Column, Integer, LargeBinary, MetaData, String, Table, Text

REVISION = "0002"
VERSION_TABLE = "autograder_version"
metadata = MetaData()


def _table(name: str, key: list[Column[Any]], *columns: Column[Any]) -> Table:
    for column in columns:
        column.nullable = False
    return Table(f"autograder_{name}", metadata, Column("release_key", String(32), primary_key=True), *key, *columns)


def _name(name: str) -> Column[str]:
    return Column(name, String(320), primary_key=True)


def _number(name: str) -> Column[int]:
    return Column(name, Integer, primary_key=True, autoincrement=False)


# A writer locks its release's row.
releases = _table("releases", [])
attempts = _table(
    "attempts",
    [_name("student"), _number("number")],
    Column("sha256", String(64)),
    Column("received_at", String(40)),
    Column("details", Text),
    Column("raw", LargeBinary),
)
marks = _table(
    "marks",
    [_name("student"), _number("attempt"), _number("version")],
    Column("after_change", Integer),
    Column("result", Text),
)
# Files that cost no attempt: unusable, or refused.
refusals = _table(
    "refusals",
    [_name("student"), _name("digest")],
    Column("received_at", String(40)),
    Column("details", Text),
    Column("raw", LargeBinary),
)
changes = _table("changes", [_number("number")], Column("made_at", String(40)), Column("details", Text))
# Problems solved under another convention are frozen too, so that an upgrade cannot change them.
solutions = _table("solutions", [_name("variant"), _number("regrade"), _number("problem")], Column("frozen", Text))
# A holder's newest link is the one that works.
links = _table(
    "links",
    [_name("holder"), _number("number")],
    Column("token", String(64), index=True),
    Column("made_at", String(40)),
)
