"""Read and add the rows that hold scanned pages, what staff decided about them, and the confirmed answers."""

import json
import sys
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypeAlias

from sqlalchemy import select

from autograder.release.records.database import Database, batches
from autograder.release.records.schema import confirmations, scan_decisions, scans
from autograder.release.records.store import now

Fault: TypeAlias = Literal["blank", "no-codes", "damaged", "several-pages", "other-release", "unreadable"]
# Each is made by a method of `Sorter`, but for "handed-in", which `settle` adds, and "refused", for a file.
Action: TypeAlias = Literal[
    "aside", "back", "place", "extra", "move", "name", "unused", "present", "lost", "unseen", "undo",
    "handed-in", "refused",
]  # fmt: skip
How: TypeAlias = Literal["accepted", "typed", "blank", "struck", "by-hand", "unseen", "withdrawn"]


class Scan(NamedTuple):
    """One page of a file, as it was taken in."""

    sha256: str  # of its pixels, so that the same page in another file is known again
    file: str
    file_page: int
    copy: str = ""  # the printed copy's code, and its page; a damaged page may have them too, as a suggestion
    page: int = 0
    fault: Fault | None = None  # why it could not be placed
    note: str = ""  # for another release's page, that release's tag; for an unreadable one, the cause
    inked: Sequence[str] = ()  # the labels of its fields that are not blank
    origin: int = 0  # the waiting scan that a person placed as this one
    sender: str = ""  # the student who handed it in as a photo; empty for what staff scanned
    by: str = ""  # who took it in
    number: int = 0  # from 1, once it is stored
    twin: int = 0  # an earlier scan of the same page, whose writing looks the same


class Reading(NamedTuple):
    """What the reader made of one field."""

    ink: Literal["blank", "written", "struck"]
    text: str = ""  # as it would be typed; empty where there is writing that was not read
    is_sure: bool = False


class Decision(NamedTuple):
    number: int
    at: datetime
    who: str
    action: Action
    details: Mapping[str, Any]


class Confirmation(NamedTuple):
    """What a part's answer is taken to be. A later one replaces it, and one that is "withdrawn" leaves none."""

    scan: int
    label: str
    how: How
    text: str = ""
    who: str = ""
    version: int = 0  # from 1, for each scan and label
    at: datetime | None = None

    @property
    def stands(self) -> bool:
        return self.how != "withdrawn"


class ScanStore:
    """Reads and adds a release's rows about paper. Whatever adds rows is called inside `database.writing()`."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def scans(self, *, among: Collection[int] | None = None, **equal: Any) -> list[Scan]:
        """The scans, or those with a `sender`, `sha256` or `number`, or `among` a few numbers. Oldest first."""
        query = self.database.select(scans, "number", "sha256", "sender", "details").filter_by(**equal)
        query = query if among is None else query.where(scans.c.number.in_(among))
        if "sha256" in equal:  # SQLite uses the index of digests only in a query that names no release
            alike = select(scans.c.number).where(scans.c.sha256 == equal["sha256"]).correlate(None)
            query = query.where(scans.c.number.in_(alike))
        rows = self.database.rows(query)
        return [Scan(row.sha256, number=row.number, sender=row.sender, **_details(row.details)) for row in rows]

    def times(self) -> dict[int, datetime]:
        """When each scan was taken in, by its number."""
        rows = self.database.rows(self.database.select(scans, "number", "made_at"))
        return {row.number: datetime.fromisoformat(row.made_at) for row in rows}

    def add_scan(self, scan: Scan, readings: Mapping[str, Reading], image: bytes) -> Scan:
        scan = scan._replace(number=self.database.next_number(scans))
        details = scan._asdict()
        row = {name: details.pop(name) for name in ("number", "sha256", "sender")}
        row |= {"made_at": now().isoformat(), "details": json.dumps(details), "readings": json.dumps(readings)}
        self.database.insert(scans, [{**row, "image": image}])
        return scan

    def image(self, number: int) -> bytes:
        """A scan's JPEG. It is empty for a page that could not be opened, and where there is no such scan."""
        rows = self.database.rows(self.database.select(scans, "image").where(scans.c.number == number))
        return bytes(rows[0].image) if rows else b""

    def readings(self, numbers: Sequence[int]) -> dict[int, dict[str, Reading]]:
        """Each scan's readings, by label."""
        query = self.database.select(scans, "number", "readings")
        return {
            row.number: {label: Reading(*each) for label, each in json.loads(row.readings).items()}
            for batch in batches(numbers)
            for row in self.database.rows(query.where(scans.c.number.in_(batch)))
        }

    def last_number(self) -> int:
        """The newest scan's number, or 0."""
        newest = self.database.select(scans, "number").order_by(None).order_by(scans.c.number.desc()).limit(1)
        return sum(row.number for row in self.database.rows(newest))

    def decisions(self, after: int = 0) -> list[Decision]:
        rows = self.database.rows(self.database.select(scan_decisions).where(scan_decisions.c.number > after))
        return [Decision(row.number, datetime.fromisoformat(row.made_at), **json.loads(row.details)) for row in rows]

    def add_decision(self, who: str, action: Action, details: Mapping[str, Any]) -> Decision:
        decision = Decision(self.database.next_number(scan_decisions), now(), who, action, details)
        stored = json.dumps({"who": who, "action": action, "details": details})
        row = {"number": decision.number, "made_at": decision.at.isoformat(), "details": stored}
        self.database.insert(scan_decisions, [row])
        return decision

    def confirmations(
        self, *, of_scans: Sequence[int] | None = None, label: str | None = None
    ) -> dict[tuple[int, str], Confirmation]:
        """The latest for each scan and label, even if it is withdrawn."""
        query = self.database.select(confirmations)
        query = query if of_scans is None else query.where(confirmations.c.scan.in_(of_scans))
        found = {}
        for row in self.database.rows(query if label is None else query.where(confirmations.c.label == label)):
            when = {"version": row.version, "at": datetime.fromisoformat(row.made_at)}
            found[row.scan, row.label] = Confirmation(row.scan, row.label, row.how, **json.loads(row.details), **when)
        return found

    def add_confirmations(self, added: Sequence[Confirmation]) -> None:
        """Add them, each with the version that it has."""
        rows = [
            {
                **{name: getattr(each, name) for name in ("scan", "label", "version", "how")},
                "made_at": now().isoformat(),
                "details": json.dumps({"text": each.text, "who": each.who}),
            }
            for each in added
        ]
        self.database.insert(confirmations, rows)


def _details(stored: str) -> dict[str, Any]:
    """A scan's details. Texts that many pages repeat are held once, since the whole class's are in memory at once."""
    details: dict[str, Any] = json.loads(stored)
    details |= {name: sys.intern(each) for name, each in details.items() if isinstance(each, str)}
    return details | {"inked": list(map(sys.intern, details["inked"]))}
