"""What waits for a person among the scans, by the question that they must answer."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.core.formula.text import counted
from autograder.release.manifest import Release, Seat
from autograder.release.paper.copies import ID_BOX
from autograder.release.records.scans import Scan
from autograder.release.scans.sorting.stack import Script, Stack

_UNKNOWN = ("no-codes", "several-pages", "unreadable")
_NEAR = 3  # pages; a blank back or another loose sheet may lie between two of one student's


@dataclass(frozen=True)
class Queue:
    name: str
    title: str
    unit: str  # what it counts
    why: str
    items: list[Any]

    @property
    def count(self) -> str:
        return counted(len(self.items), self.unit)


class Queues:
    """The queues, in the order in which to empty them: a page that is placed may be one that a script is missing."""

    def __init__(self, release: Release, stack: Stack) -> None:
        self._release, self._stack = release, stack
        held: dict[str, list[Script]] = defaultdict(list)
        for script in stack.scripts.values():
            for hold in script.holds:
                held[hold].append(script)
        rivals: dict[str, list[Script]] = defaultdict(list)
        for script in held["second-script"]:
            rivals[script.student].append(script)
        # Whose a script is can be asked only once it is known which page with a name is its own.
        unnamed = [each for each in held["doubtful-name"] + held["unnamed"] if each.name_page not in each.repeated]
        queues = (
            ("damaged", "Damaged pages", "page", "Too few corner codes could be read.", self._pages("damaged")),
            ("unknown", "Unknown pages", "page", "No corner codes say whose they are.", self._pages(*_UNKNOWN)),
            ("backs", "Blank backs", "page", "They have no codes and no writing.", self._pages("blank")),
            ("foreign", "Another assignment", "page", "Not printed for this one.", self._pages("other-release")),
            ("repeated", "Repeated pages", "script", "A page was scanned more than once.", held["repeated"]),
            ("names", "Names", "script", "No name is printed, or it is in doubt.", unnamed),
            ("rivals", "Two scripts", "student", "Only one script can count.", list(rivals.values())),
            ("missing", "Missing pages", "script", "Not every page has been scanned.", held["missing"]),
            ("blank", "Blank sheets", "script", "Nothing is answered: was the student absent?", held["blank"]),
        )
        self.all = {each[0]: Queue(*each) for each in queues}
        self.waiting = [queue for queue in self.all.values() if queue.items]

    @cached_property
    def without_pages(self) -> list[Seat]:
        """The students who have no script, or only one that is not to be marked."""
        scripts = (each for each in self._stack.scripts.values() if each.pages and not each.is_unused)
        owners = {each.student or each.copy.student for each in scripts}
        return [seat for seat in self._release.enrolled if seat.student.id not in owners]

    @cached_property
    def unused_spares(self) -> list[Script]:
        """The blank scripts that have no name, printed or written."""
        nameless = (each for each in self.all["blank"].items if not each.copy.student and not each.named)
        return [each for each in nameless if not any(ID_BOX in scan.inked for scan in each.pages)]

    def neighbours(self, scan: Scan) -> dict[str, Script]:
        """The scripts of the nearest pages that were scanned "before" and "after" this one."""
        found: dict[str, Script] = {}
        for side, step in (("before", -1), ("after", 1)):
            near = (self._by_place.get(scan.number + step * distance) for distance in range(1, _NEAR + 1))
            script = next(filter(None, near), None)
            if script and script not in found.values():
                found[side] = script
        return found

    def other_prints(self, script: Script, page: int) -> list[Script]:
        """The other scripts on the same printed sheet that lack this page."""
        prints = (each for each in self._stack.scripts.values() if each.copy.code == script.copy.code)
        return [each for each in prints if each is not script and each.pages and page not in each.scans]

    @cached_property
    def _by_place(self) -> dict[int, Script]:
        return {scan.origin or scan.number: each for each in self._stack.scripts.values() for scan in each.pages}

    def _pages(self, *faults: str) -> list[Scan]:
        return [scan for scan in self._stack.waiting if scan.fault in faults]
