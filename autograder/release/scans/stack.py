"""The pages that staff have scanned, sorted into scripts, and what waits for a person. It is a view of the records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from autograder.release.paper.copies import ID_BOX, Copy, Field, open_copy
from autograder.release.records import Records
from autograder.release.records.scans import Action, Decision, Scan, ScanStore

Hold: TypeAlias = Literal["blank", "unnamed", "doubtful-name", "second-script", "repeated", "missing"]


class HandedIn(NamedTuple):
    student: str
    attempt: int


@dataclass
class Script:
    """The pages that one student wrote on."""

    key: str  # the copy's code; with a dash and a number for another student's print of the same copy
    copy: Copy
    scans: dict[int, list[Scan]] = field(default_factory=dict)  # by page, oldest first
    extras: list[Scan] = field(default_factory=list)  # sheets with no codes, which a person says belong here
    named: str = ""  # whose a person says it is
    lost: set[int] = field(default_factory=set)  # the pages to do without
    is_unused: bool = False  # its student was absent, or wrote on another
    is_present: bool = False  # it counts even if it is blank
    handed_in: HandedIn | None = None
    has_rival: bool = False  # another script that is in use is the same student's

    @property
    def student(self) -> str:
        """Whose it is; empty until a person has said, if no name is printed on it or the printed one is in doubt."""
        return self.named or ("" if self.is_name_doubtful else self.copy.student)

    @property
    def is_name_doubtful(self) -> bool:
        is_second_print = self.key != self.copy.code
        return is_second_print or any(ID_BOX in scans[0].inked for scans in self.scans.values())

    @property
    def missing(self) -> list[int]:
        return [page for page in range(1, self.copy.pages + 1) if page not in self.scans and page not in self.lost]

    @property
    def repeated(self) -> list[int]:
        return sorted(page for page, scans in self.scans.items() if scans[1:])

    @property
    def is_blank(self) -> bool:
        """Whether no answer has any ink, on the pages that there are."""
        return not self.extras and not any(set(scan.inked) - {ID_BOX} for each in self.scans.values() for scan in each)

    @property
    def holds(self) -> list[Hold]:
        """What a person must settle before it is marked, in the order in which to ask."""
        if self.is_unused or not (self.scans or self.extras):
            return []
        if self.is_blank and not self.is_present:
            return ["blank"]
        waits: dict[Hold, object] = {
            "unnamed": not self.student and not self.copy.student,
            "doubtful-name": not self.student and self.copy.student,
            "second-script": self.has_rival,
            "repeated": self.repeated,
            "missing": self.missing,
        }
        return [hold for hold, applies in waits.items() if applies]

    def scan_of(self, page: int) -> Scan | None:
        """The scan that a page is read from. Of a repeated page it is the first, until a person chooses."""
        return self.scans[page][0] if page in self.scans else None

    def answered(self) -> Iterator[tuple[Field, Scan]]:
        """Each part whose page is here, with that page."""
        return ((part, scan) for part in self.copy.parts if (scan := self.scan_of(part.page)))


class Stack:
    """Every page that staff have scanned for a release, as the decisions in force leave it."""

    def __init__(self, records: Records) -> None:
        store, self._folders = ScanStore(records.store.database), records.release.folders
        self.decisions: Sequence[Decision] = store.decisions()  # read first, so that none names a scan that is unknown
        self.scans = {scan.number: scan for scan in store.scans(sender="")}
        self.undone = {each.details["number"] for each in self.decisions if each.action == "undo"}
        self.scripts: dict[str, Script] = {}
        self.aside: list[Scan] = []  # kept, but part of nobody's work
        self.waiting: list[Scan] = []  # not placed
        self.accepts_unseen = any(each["on"] for each in self._in_force("unseen")[-1:])
        self._sort_pages()
        self._follow_decisions()

    @property
    def in_use(self) -> list[Script]:
        """The scripts whose answers are to be confirmed: all but the unused, and blank ones that nobody has kept."""
        return [each for each in self.scripts.values() if not each.is_unused and each.holds != ["blank"] and each.scans]

    def script_of(self, scan: Scan) -> Script | None:
        return self.scripts.get(self._homes.get(scan.number, ""))

    def _in_force(self, action: Action) -> list[Mapping[str, Any]]:
        return [each.details for each in self.decisions if each.action == action and each.number not in self.undone]

    def _script(self, key: str) -> Script:
        if key not in self.scripts:
            self.scripts[key] = Script(key, open_copy(self._folders, key.partition("-")[0]))
        return self.scripts[key]

    def _sort_pages(self) -> None:
        aside = {number for each in self._in_force("aside") for number in each["scans"]}
        placed = {each["scan"]: each["as"] for each in self._in_force("place")}
        extras = {number: each["script"] for each in self._in_force("extra") for number in each["scans"]}
        moved = {number: each["script"] for each in self._in_force("move") for number in each["scans"]}
        self._homes: dict[int, str] = {}
        for number, scan in self.scans.items():
            if number in placed or (scan.origin and placed.get(scan.origin) != number):
                continue  # of a waiting scan and what a person made of it, one stands for both
            if number in aside:
                self.aside.append(scan)
            elif number in extras:
                self._homes[number] = extras[number]
                self._script(extras[number]).extras.append(scan)
            elif scan.fault:
                self.waiting.append(scan)
            else:
                self._homes[number] = moved.get(number, scan.copy)
                self._script(self._homes[number]).scans.setdefault(scan.page, []).append(scan)

    def _follow_decisions(self) -> None:
        for decision in self.decisions:
            details, action = decision.details, decision.action
            if decision.number in self.undone:
                continue
            if action == "handed-in" and details["script"]:
                student = details["student"]
                self._script(details["script"]).handed_in = HandedIn(student, details["attempt"]) if student else None
            for script in filter(None, map(self.scripts.get, details.get("scripts", ()))):
                if action == "name":
                    script.named = details["student"]
                elif action == "present":
                    script.is_unused, script.is_present = False, True
                elif action == "unused":  # writing that turns up later is not covered by it
                    later = (scan for each in script.scans.values() for scan in each if scan.number > details["seen"])
                    script.is_unused, script.is_present = not any(scan.inked for scan in later), False
                elif action == "lost":
                    script.lost.update(details["pages"][script.key])
        owners = Counter(script.student for script in self.in_use)
        for script in self.in_use:
            script.has_rival = bool(script.student) and owners[script.student] > 1
