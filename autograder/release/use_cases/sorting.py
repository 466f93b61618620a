"""What staff decide about scanned pages that wait. Each decision is kept with its author, and can be undone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.core.errors import StaffError
from autograder.release.paper.copies import open_copy
from autograder.release.records import Records
from autograder.release.records.book import Outdated
from autograder.release.records.scans import Action, Decision, Scan, ScanStore
from autograder.release.scans.examining import placed_by_hand
from autograder.release.scans.stack import Script, Stack
from autograder.release.use_cases.confirming import settle

_CHANGED = "Somebody has dealt with this since the page was shown, so nothing was changed. Look at it again."


@dataclass(frozen=True)
class Sorter:
    """Sorts one release's scans in someone's name. Scans are given by number, and scripts by key."""

    records: Records
    who: str

    def set_aside(self, scans: Sequence[int]) -> Decision:
        """Leave pages out of everyone's work. They are kept. At least one scan of a page that is repeated stays."""

        def plan(stack: Stack) -> Mapping[str, Any]:
            for scan in _scans(stack, scans):
                script = stack.script_of(scan)
                others = script.scans.get(scan.page, []) if script and not scan.fault else []
                if scan in stack.aside or (others[1:] and all(each.number in scans for each in others)):
                    raise Outdated(_CHANGED)
            return {"scans": list(scans)}

        return self._decide("aside", plan)

    def place(self, scan: int, copy: str, page: int, quarter_turns: int = 0) -> Decision:
        """Say which page of which copy a waiting scan is."""
        store, printed = ScanStore(self.records.store.database), open_copy(self.records.release.folders, copy)
        if not 1 <= page <= printed.pages:
            raise StaffError(f"That sheet has pages 1 to {printed.pages}, and no page {page}.")
        (waiting,) = _waiting(Stack(self.records), [scan])
        if not (image := store.image(scan)):
            raise StaffError("This page could not be opened, so there is nothing to place. Scan it again.")
        examined = placed_by_hand(waiting._replace(by=self.who), image, printed, page, quarter_turns)

        def plan(stack: Stack) -> Mapping[str, Any]:
            _waiting(stack, [scan])
            return {"scan": scan, "as": store.add_scan(*examined).number}

        return self._decide("place", plan)

    def add_extra(self, scans: Sequence[int], script: str) -> Decision:
        """Keep sheets of working with a script."""
        return self._decide(
            "extra",
            lambda stack: {
                "scans": [each.number for each in _waiting(stack, scans)],
                "script": _scripts(stack, [script])[0].key,
            },
        )

    def move(self, scans: Sequence[int], script: str | None = None) -> Decision:
        """Give pages to another print of their copy, or to a new one, where two students wrote on the same sheet."""

        def plan(stack: Stack) -> Mapping[str, Any]:
            pages = _scans(stack, scans)
            codes = {each.copy for each in pages} | {
                each.copy.code for each in _scripts(stack, [script] if script else [])
            }
            if len(codes) != 1 or any(each.fault for each in pages):
                raise StaffError("Only pages of one printed sheet can be moved together, to another print of it.")
            return {"scans": list(scans), "script": script or f"{codes.pop()}-{len(stack.decisions) + 1}"}

        return self._decide("move", plan)

    def name(self, script: str, student: str) -> Decision:
        """Say whose a script is. It is marked against the variant that is printed on it."""
        seat = self.records.release.find(student)
        return self._decide("name", lambda stack: {"scripts": _keys(stack, [script]), "student": seat.student.id})

    def unused(self, scripts: Sequence[str]) -> Decision:
        """Give no mark for these scripts: the student was absent, or wrote on another."""
        return self._decide("unused", lambda stack: {"scripts": _keys(stack, scripts), "seen": max(stack.scans)})

    def present(self, scripts: Sequence[str]) -> Decision:
        """Mark these scripts, even if they are blank."""
        return self._decide("present", lambda stack: {"scripts": _keys(stack, scripts)})

    def do_without(self, pages: Mapping[str, Sequence[int]]) -> Decision:
        """Mark scripts without their missing pages, whose parts are then blank. A page that turns up is still used."""
        return self._decide("lost", lambda stack: {"scripts": _keys(stack, [*pages]), "pages": dict(pages)})

    def accept_unseen(self, on: bool) -> Decision:
        """Whether sure readings that earn full marks are accepted without a person. Turning it off takes those back."""
        return self._decide("unseen", lambda stack: {"on": on})

    def undo(self, number: int) -> Decision:
        def plan(stack: Stack) -> Mapping[str, Any]:
            decision = next((each for each in stack.decisions if each.number == number), None)
            if decision is None or decision.action in ("undo", "handed-in") or number in stack.undone:
                raise Outdated(_CHANGED)
            return {"number": number}

        return self._decide("undo", plan)

    def _decide(self, action: Action, plan: Callable[[Stack], Mapping[str, Any]]) -> Decision:
        """Record a decision, and in the same transaction bring the marks of the scripts that it changes up to date."""
        with self.records.writing():
            before = Stack(self.records)
            decision = ScanStore(self.records.store.database).add_decision(self.who, action, plan(before))
            after = Stack(self.records)
            reaches_all = after.accepts_unseen != before.accepts_unseen
            changed = [each for key, each in after.scripts.items() if reaches_all or each != before.scripts.get(key)]
            settle(self.records, after, changed, self.who)
        return decision


def _scans(stack: Stack, numbers: Sequence[int]) -> list[Scan]:
    if not numbers or not stack.scans.keys() >= set(numbers):
        raise Outdated(_CHANGED)
    return [stack.scans[number] for number in numbers]


def _waiting(stack: Stack, numbers: Sequence[int]) -> list[Scan]:
    if not {each.number for each in stack.waiting} >= set(numbers):
        raise Outdated(_CHANGED)
    return _scans(stack, numbers)


def _scripts(stack: Stack, keys: Sequence[str]) -> list[Script]:
    if not stack.scripts.keys() >= set(keys):
        raise Outdated(_CHANGED)
    return [stack.scripts[key] for key in keys]


def _keys(stack: Stack, keys: Sequence[str]) -> list[str]:
    return [script.key for script in _scripts(stack, keys)]
