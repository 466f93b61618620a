"""The pages that an attempt was handed in on, whether staff scanned them or the student sent photos."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.core.marking.on_paper import scan_named
from autograder.release.manifest import Folders
from autograder.release.paper.copies import Field, open_copy
from autograder.release.records import Attempt, Records
from autograder.release.records.scans import Scan, ScanStore
from autograder.release.scans.sorting.kept_stack import kept_stack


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


def pages_of(records: Records, student: str, attempt: Attempt | None) -> AttemptPages:
    """An attempt's pages. One that was withdrawn has none. They are all the student's own, whatever its answers say."""
    if not (records.release.on_paper and attempt and records.history().standing(student, [attempt])):
        return AttemptPages()
    stack, folders = kept_stack(records), records.release.folders
    for script in stack.scripts.values():
        if script.handed_in == (student, attempt.number):
            return arranged(folders, [*(stack.scans[number] for number in script.scans_handed_in), *script.extras])
    own = ScanStore(records.store.database).scans(sender=student)
    for details in (each.details for each in stack.decisions if own and each.action == "handed-in"):
        if (details["student"], details.get("attempt")) == (student, attempt.number):
            return arranged(folders, [each for each in own if each.number in details["scans"]])
    # Answers that were typed later may keep the prose or the drawing of an earlier photo.
    named = {part.label: scan_named(part.typed) for part in attempt.result.parts}
    kept = arranged(folders, [each for each in own if each.number in named.values() and not each.fault])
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
