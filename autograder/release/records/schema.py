"""The tables. A change here needs a migration, and its id in `REVISION`.

Several releases can share a database. Times are ISO 8601 text, which keeps their offsets, and whatever a person
typed is inside ASCII JSON, which every database stores unchanged.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Column, Integer, LargeBinary, MetaData, String, Table, Text

REVISION = "0003"
VERSION_TABLE = "autograder_version"
metadata = MetaData()


@dataclass(frozen=True)
class Schema:
    """A set of tables that is versioned as one: the releases', or the courses'."""

    owners: Table  # a row for each release or course, which a writer locks
    version: Table
    revision: str
    migrations: Path

    @property
    def key(self) -> str:
        """The column, in every table, that says whose a row is."""
        return self.owners.c[0].name


def version_table(name: str) -> Table:
    """The table in which Alembic keeps a schema's revision."""
    return Table(name, MetaData(), Column("version_num", String(32), primary_key=True, nullable=False))


def _table(name: str, key: list[Column[Any]], *columns: Column[Any]) -> Table:
    for column in columns:
        column.nullable = False
    return Table(f"autograder_{name}", metadata, Column("release_key", String(32), primary_key=True), *key, *columns)


def _name(name: str) -> Column[str]:
    return Column(name, String(320), primary_key=True)


def _number(name: str) -> Column[int]:
    return Column(name, Integer, primary_key=True, autoincrement=False)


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
# Pages that were scanned or photographed. The picture comes last, so that reading the rest does not load it.
scans = _table(
    "scans",
    [_number("number")],
    Column("sha256", String(64), index=True),
    Column("sender", String(320)),
    Column("made_at", String(40)),
    Column("details", Text),
    Column("readings", Text),
    Column("image", LargeBinary),
)
scan_decisions = _table("scan_decisions", [_number("number")], Column("made_at", String(40)), Column("details", Text))
confirmations = _table(
    "confirmations",
    [_number("scan"), _name("label"), _number("version")],
    Column("how", String(16)),
    Column("made_at", String(40)),
    Column("details", Text),
)

RECORDS = Schema(releases, version_table(VERSION_TABLE), REVISION, Path(__file__).with_name("migrations") / "versions")
