"""The pages that staff have scanned, sorted into scripts, and what waits for a person. It is a view of the records."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from autograder.release.paper.copies import ID_BOX, Copy, Field, Outline
from autograder.release.records import Records
from autograder.release.records.scans import Action, Decision, Scan, ScanStore

Hold: TypeAlias = Literal["blank", "unnamed", "doubtful-name", "second-script", "repeated", "missing"]
Unused: TypeAlias = Literal["absent", "other-sheet", "spare", "left-out"]


class HandedIn(NamedTuple):
    student: str
    attempt: int


@dataclass(slots=True)
class Script:
    """The pages that one student wrote on."""

    key: str  # the copy's code; with a dash and a number for another student's print of the same copy
    outline: Outline = field(compare=False)  # of its copy, which its key names
    scans: dict[int, list[Scan]] = field(default_factory=dict)  # by page, oldest first
    extras: list[Scan] = field(default_factory=list)  # sheets with no codes, which a person says belong here
    named: str = ""  # whose a person says it is
    named_on: int = 0  # the scan of the page with the name on it that they saw; 0 if there was none
    lost: frozenset[int] = frozenset()  # the pages to do without
    unused: Unused | None = None  # why it is not to be marked
    is_present: bool = False  # it counts even if it is blank
    handed_in: HandedIn | None = None
    scans_handed_in: Sequence[int] = ()  # what `scans_to_read` was when it was handed in
    has_rival: bool = False  # another script that is in use is the same student's
    is_for_dropped: bool = False  # the student whose name is printed on it has left the course

    @property
    def copy(self) -> Copy:
        """Only its layout."""
        return self.outline.layout

    @property
    def student(self) -> str:
        """Whose it is; empty until a person has said, if no name is printed on it or the printed one is in doubt."""
        return "" if self.is_name_doubtful else self.named or self.outline.student

    @property
    def name_page(self) -> int:
        return self.outline.name_page

    @property
    def name_scan(self) -> Scan | None:
        return self.scan_of(self.name_page)

    @property
    def is_name_doubtful(self) -> bool:
        if self.named:  # what a person said of one page does not hold for another in its place
            return self.name_scan is not None and self.name_scan.number != self.named_on
        is_second_print = self.key != self.outline.code
        is_signed = any(ID_BOX in scans[0].inked for scans in self.scans.values())
        return is_second_print or is_signed or (self.is_for_dropped and not self.handed_in)

    @property
    def is_unused(self) -> bool:
        return self.unused is not None

    @property
    def pages(self) -> list[Scan]:
        """All its scans in the order of the pages, and then its extra sheets."""
        return [*(scan for page in sorted(self.scans) for scan in self.scans[page]), *self.extras]

    @property
    def scans_to_read(self) -> list[int]:
        """The number of the scan that each page is read from."""
        return [scans[0].number for scans in self.scans.values()]

    @property
    def stamp(self) -> str:
        """Changes with anything that a person who decides about it has seen."""
        seen = [each.number for each in self.pages], self.named, self.student, self.missing, self.unused, self.holds
        return hashlib.sha256(ascii(seen).encode()).hexdigest()[:8]

    @property
    def missing(self) -> list[int]:
        lost = self.lost if self.scans else ()  # there is no marking a script that has no page at all
        return [page for page in range(1, self.outline.pages + 1) if page not in self.scans and page not in lost]

    @property
    def repeated(self) -> list[int]:
        return sorted(page for page, scans in self.scans.items() if scans[1:])

    @property
    def twins(self) -> list[Scan]:
        """The later scans of its repeated pages, if every one of them looks the same as the first."""
        later = [(scan, scans[0]) for scans in self.scans.values() for scan in scans[1:]]
        are_alike = all((scan.twin or scan.number) == (first.twin or first.number) for scan, first in later)
        return [scan for scan, _ in later] if are_alike else []

    @property
    def is_blank(self) -> bool:
        """Whether no answer has any ink, on the pages that there are."""
        return not self.extras and not any(set(scan.inked) - {ID_BOX} for each in self.scans.values() for scan in each)

    @property
    def holds(self) -> list[Hold]:
        """What a person must settle before it is marked, in the order in which to ask."""
        if self.is_unused or not (self.scans or self.extras):
            return []
        if self.is_blank and not self.is_present and not self.missing:  # a missing page may have the writing
            return ["blank"]
        waits: dict[Hold, object] = {
            "unnamed": not self.student and not self.outline.student,
            "doubtful-name": not self.student and self.outline.student,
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
        self._compare_names({seat.student.id for seat in records.release.seats if seat.dropped})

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
            self.scripts[key] = Script(key, Outline(self._folders, key.partition("-")[0]))
        return self.scripts[key]

    def _sort_pages(self) -> None:
        aside: set[int] = set()
        placed: dict[int, int] = {}
        extras: dict[int, str] = {}
        moved: dict[int, str] = {}
        for decision in (each for each in self.decisions if each.number not in self.undone):
            details = decision.details
            if decision.action == "aside":
                aside.update(details["scans"])
            elif decision.action == "back":
                aside.difference_update(details["scans"])
                for number in details["scans"]:  # an extra sheet waits again, so that it can go to someone else
                    extras.pop(number, None)
            elif decision.action == "place":
                aside.discard(details["scan"])
                extras.pop(details["scan"], None)
                placed[details["scan"]], moved[details["as"]] = details["as"], details["script"]
            elif decision.action == "extra":
                aside.difference_update(details["scans"])
                placed |= {details["scan"]: details["as"]} if "as" in details else {}  # turned upright
                extras |= dict.fromkeys(details["scans"], details["script"])
            elif decision.action == "move":
                moved |= dict.fromkeys(details["scans"], details["script"])
        self._homes: dict[int, str] = {}
        unmade: set[int] = set()
        for number, scan in self.scans.items():
            if scan.origin and (placed.get(scan.origin) != number or scan.origin in unmade):
                unmade.add(number)
            if number in placed or number in unmade:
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
        for decision in (each for each in self.decisions if each.number not in self.undone):
            details, action = decision.details, decision.action
            if action == "handed-in" and details["script"]:
                script, student = self._script(details["script"]), details["student"]
                script.handed_in = HandedIn(student, details["attempt"]) if student else None
                script.scans_handed_in = details.get("scans", ())
            for script in filter(None, map(self.scripts.get, details.get("scripts", ()))):
                if action == "name":
                    script.named, script.named_on = details["student"], details["seen"]
                elif action == "present":
                    script.unused, script.is_present = None, True
                elif action == "unused":  # it does not cover writing that turns up later
                    unseen = (scan for scan in script.pages if scan.number not in details["seen"][script.key])
                    has_more = any(scan.inked or scan.fault for scan in unseen)
                    script.unused, script.is_present = None if has_more else details["why"], False
                elif action == "lost":
                    script.lost = script.lost.union(details["pages"][script.key])

    def _compare_names(self, dropped: set[str]) -> None:
        for script in self.scripts.values():
            script.is_for_dropped = script.outline.student in dropped
        owners = Counter(script.student for script in self.in_use)
        for script in self.in_use:
            script.has_rival = bool(script.student) and owners[script.student] > 1
