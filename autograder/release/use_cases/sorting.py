"""What staff decide about scanned pages that wait. Each decision is kept with its author, and can be undone."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image

from autograder.core.errors import StaffError
from autograder.release.paper.copies import Copy, is_printed, open_copy
from autograder.release.records import Records
from autograder.release.records.book import Outdated
from autograder.release.records.scans import Action, Decision, Scan, ScanStore
from autograder.release.scans.reading.examining import jpeg_of, placed_by_hand
from autograder.release.scans.sorting.stack import Script, Stack, Unused
from autograder.release.use_cases.confirming import settle, settle_all

FINAL = ("undo", "handed-in", "refused")  # the actions that cannot be undone
_CHANGED = "Somebody has dealt with this since the page was shown, so nothing was changed. Look at it again."


@dataclass(frozen=True)
class Sorter:
    """Sorts one release's scans in someone's name. Scans are given by number, and scripts by key."""

    records: Records
    who: str
    # The stamp of each script that the person was shown, by key. With it, a decision about any other is refused.
    shown: Mapping[str, str] | None = None

    def set_aside(self, scans: Sequence[int]) -> Decision:
        """Leave pages out of everyone's work. They are kept. At least one scan of a page that is repeated stays."""

        def plan(stack: Stack) -> Mapping[str, Any]:
            chosen, waiting = set(scans), {each.number for each in stack.waiting}
            for scan in (each for each in _scans(stack, scans) if each.number not in waiting):
                script = self._home(stack, scan)
                others = [] if scan.fault else script.scans[scan.page]
                if others[1:] and all(each.number in chosen for each in others):
                    raise Outdated(_CHANGED)
            return {"scans": list(scans)}

        return self._decide("aside", plan)

    def set_twins_aside(self, scans: Sequence[int]) -> Decision:
        """Set aside pages that were fed twice, so long as each still looks the same as the scan that stays."""

        def plan(stack: Stack) -> Mapping[str, Any]:
            if not scans or set(scans) - {each.number for script in stack.scripts.values() for each in script.twins}:
                raise Outdated(_CHANGED)
            return {"scans": list(scans)}

        return self._decide("aside", plan)

    def bring_back(self, scans: Sequence[int]) -> Decision:
        """Return pages that were set aside to their scripts. One with no codes waits to be placed again."""

        def plan(stack: Stack) -> Mapping[str, Any]:
            if not scans or set(scans) - {each.number for each in stack.aside}:
                raise Outdated(_CHANGED)
            return {"scans": list(scans)}

        return self._decide("back", plan)

    def place(self, scan: int, script: str, page: int, quarter_turns: int = 0) -> Decision:
        """Say which page of which script a waiting scan is. A copy that has no script yet is given by its code."""
        store, stack = ScanStore(self.records.store.database), Stack(self.records)
        printed, (waiting,) = self._copy(stack, script), _waiting(stack, [scan])
        if not 1 <= page <= printed.pages:
            raise StaffError(f"That sheet has pages 1 to {printed.pages}, and no page {page}.")
        if waiting.fault == "other-release":
            raise StaffError("This page has another assignment's questions, so it cannot be marked here.")
        if not (image := store.image(scan)):
            raise StaffError("This page could not be opened, so there is nothing to place. Scan it again.")
        examined = placed_by_hand(waiting._replace(by=self.who), image, printed, page, quarter_turns)

        def plan(stack: Stack) -> Mapping[str, Any]:
            _waiting(stack, [scan])
            self._copy(stack, script)
            return {"scan": scan, "as": store.add_scan(*examined).number, "script": script}

        return self._decide("place", plan)

    def add_extra(self, scans: Sequence[int], script: str, quarter_turns: int = 0) -> Decision:
        """Keep sheets of working with a script. One at a time can be turned clockwise."""
        store = ScanStore(self.records.store.database)

        def plan(stack: Stack) -> Mapping[str, Any]:
            self._copy(stack, script)
            first, *others = _waiting(stack, scans)
            if others or not quarter_turns or not (image := store.image(first.number)):
                return {"scans": list(scans), "script": script}
            upright = jpeg_of(Image.open(io.BytesIO(image)).rotate(-90 * quarter_turns, expand=True))
            turned = store.add_scan(first._replace(origin=first.number, by=self.who), {}, upright).number
            return {"scans": [turned], "script": script, "scan": first.number, "as": turned}

        return self._decide("extra", plan)

    def move(self, scans: Sequence[int], script: str | None = None) -> Decision:
        """Give pages to another print of their copy, or to a new one, where two students wrote on the same sheet."""

        def plan(stack: Stack) -> Mapping[str, Any]:
            pages = _scans(stack, scans)
            codes = {self._home(stack, each).copy.code for each in pages}
            codes |= {self._copy(stack, script).code} if script else set()
            if len(codes) != 1 or any(each.fault for each in pages):
                raise StaffError("Only pages of one printed sheet can be moved together, to another print of it.")
            return {"scans": list(scans), "script": script or f"{codes.pop()}-{len(stack.decisions) + 1}"}

        return self._decide("move", plan)

    def name(self, script: str, student: str) -> Decision:
        """Say whose a script is. It is marked against the variant that is printed on it."""
        seat = self.records.release.find(student)

        def plan(stack: Stack) -> Mapping[str, Any]:
            seen = _scripts(stack, [script])[0].name_scan
            return {"scripts": [script], "student": seat.student.id, "seen": seen.number if seen else 0}

        return self._decide("name", plan)

    def unused(self, scripts: Sequence[str], why: Unused = "left-out") -> Decision:
        """Give no mark for these scripts. Their pages are kept."""

        def plan(stack: Stack) -> Mapping[str, Any]:
            seen = {script.key: [each.number for each in script.pages] for script in _scripts(stack, scripts)}
            return {"scripts": list(seen), "seen": seen, "why": why}

        return self._decide("unused", plan)

    def present(self, scripts: Sequence[str]) -> Decision:
        """Mark these scripts, even if they are blank."""
        return self._decide("present", lambda stack: {"scripts": _keys(stack, scripts)})

    def do_without(self, pages: Mapping[str, Sequence[int]]) -> Decision:
        """Mark scripts without their missing pages, whose parts are then blank. A page that turns up is still used."""

        def plan(stack: Stack) -> Mapping[str, Any]:
            for script in _scripts(stack, [*pages]):
                if not (script.scans and set(pages[script.key]) & set(script.missing)):
                    raise Outdated(_CHANGED)
            lost = {key: [page for page in stack.scripts[key].missing if page in pages[key]] for key in pages}
            return {"scripts": list(lost), "pages": lost}

        return self._decide("lost", plan)

    def accept_unseen(self, on: bool) -> Decision:
        """Whether sure readings that earn full marks are accepted without a person. Turning it off takes those back."""
        decision = self._decide("unseen", lambda stack: {"on": on})
        settle_all(self.records, self.who)
        return decision

    def undo(self, number: int) -> Decision:
        def plan(stack: Stack) -> Mapping[str, Any]:
            decision = next((each for each in stack.decisions if each.number == number), None)
            if decision is None or decision.action in FINAL or number in stack.undone:
                raise Outdated(_CHANGED)
            if decision.action == "unseen":
                raise StaffError("Accepting answers unseen is a setting. An instructor changes it under Confirm.")
            return {"number": number}

        return self._decide("undo", plan)

    def _home(self, stack: Stack, scan: Scan) -> Script:
        script = stack.script_of(scan)
        if script is None or (self.shown is not None and script.key not in self.shown):
            raise Outdated(_CHANGED)
        return script

    def _copy(self, stack: Stack, key: str) -> Copy:
        folders = self.records.release.folders
        if key in stack.scripts:
            return open_copy(folders, stack.scripts[key].copy.code)
        if not is_printed(folders, key):
            raise Outdated(_CHANGED)
        return open_copy(folders, key)

    def _decide(self, action: Action, plan: Callable[[Stack], Mapping[str, Any]]) -> Decision:
        """Record a decision, and in the same transaction bring the marks of the scripts that it changes up to date."""
        with self.records.writing():
            before, shown = Stack(self.records), self.shown or {}
            if any(key not in before.scripts or before.scripts[key].stamp != stamp for key, stamp in shown.items()):
                raise Outdated(_CHANGED)
            decision = ScanStore(self.records.store.database).add_decision(self.who, action, plan(before))
            after = Stack(self.records)
            changed = [each for key, each in after.scripts.items() if each != before.scripts.get(key)]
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
    if not keys or not stack.scripts.keys() >= set(keys):
        raise Outdated(_CHANGED)
    return [stack.scripts[key] for key in keys]


def _keys(stack: Stack, keys: Sequence[str]) -> list[str]:
    return [script.key for script in _scripts(stack, keys)]
