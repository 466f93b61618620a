"""The pages that an attempt was handed in on, whether staff scanned them or the student sent photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import cached

from autograder.core.marking.on_paper import scan_named
from autograder.release.manifest import Folders
from autograder.release.paper.copies import Field, open_copy
from autograder.release.records import Attempt, Records
from autograder.release.records.scans import Scan, ScanStore
from autograder.release.scans.sorting.kept_stack import kept_stack
from autograder.release.scans.sorting.stack import HandedIn, Script, Stack


@dataclass(frozen=True)
class AttemptPages:
    pages: Sequence[Scan] = ()  # in the sheet's order
    extras: Sequence[Scan] = ()  # sheets with no codes
    parts: Sequence[tuple[Field, Scan]] = ()  # each part that was answered on one of the pages

    def __bool__(self) -> bool:
        return bool(self.pages or self.extras)

    @property
    def scans(self) -> list[Scan]:
        return [*self.pages, *self.extras]

    def scan_of(self, label: str) -> Scan | None:
        return next((scan for field, scan in self.parts if field.label == label), None)


class _HandIns(NamedTuple):
    scripts: dict[HandedIn, Script]
    scans: dict[HandedIn, Sequence[int]]  # as the decisions have them, which for photos is the only record


@cached(WeakKeyDictionary(), key=lambda stack: stack)
def _hand_ins(stack: Stack) -> _HandIns:
    """What a stack has handed in, by attempt. It is kept, since writing feedback asks for each student's."""
    decided = (each.details for each in reversed(stack.decisions) if each.action == "handed-in")
    return _HandIns(
        {each.handed_in: each for each in reversed(stack.scripts.values()) if each.handed_in},
        {HandedIn(each["student"], each["attempt"]): each["scans"] for each in decided if "attempt" in each},
    )


def pages_of(records: Records, student: str, attempt: Attempt | None) -> AttemptPages:
    """An attempt's pages. One that was withdrawn has none. They are all the student's own, whatever its answers say."""
    if not (records.release.on_paper and attempt and records.history().standing(student, [attempt])):
        return AttemptPages()
    stack, folders = kept_stack(records), records.release.folders
    store, hand_ins, whose = ScanStore(records.store.database), _hand_ins(stack), HandedIn(student, attempt.number)
    if script := hand_ins.scripts.get(whose):
        return arranged(folders, [*(stack.scans[number] for number in script.scans_handed_in), *script.extras])
    if whose in hand_ins.scans:
        return arranged(folders, store.scans(among=hand_ins.scans[whose], sender=student))
    # Answers that were typed later may keep the prose or the drawing of an earlier photo.
    named = {part.label: scan_named(part.typed) for part in attempt.result.parts}
    own = store.scans(among=set(filter(None, named.values())), sender=student)
    kept = arranged(folders, [each for each in own if not each.fault])
    fields = ((field, scan) for scan in kept.pages for field in open_copy(folders, scan.copy).fields_on(scan.page))
    return AttemptPages(
        kept.pages, (), [(field, scan) for field, scan in fields if named.get(field.label) == scan.number]
    )


def arranged(folders: Folders, scans: Sequence[Scan]) -> AttemptPages:
    """Scans as one script. Each part is taken from the newest that has it, even if the sheet was printed twice."""
    pages: dict[tuple[str, int], Scan] = {}
    parts: dict[str, tuple[Field, Scan]] = {}
    for scan in sorted((each for each in scans if not each.fault), key=lambda each: -each.number):
        fields = [each for each in open_copy(folders, scan.copy).parts if each.page == scan.page]
        new = {each.label: (each, scan) for each in fields if each.label not in parts}
        if new or not fields:
            pages.setdefault((scan.copy, scan.page), scan)
            parts |= new
    in_order = sorted(pages.values(), key=lambda each: (each.page, each.number))
    return AttemptPages(in_order, [each for each in scans if each.fault], list(parts.values()))
