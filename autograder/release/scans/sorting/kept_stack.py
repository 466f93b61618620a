"""A release's stack, kept between requests. Sorting 8,000 pages again would be most of the cost of a confirmation."""

import copy
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from autograder.release.manifest import Release
from autograder.release.records import Records
from autograder.release.records.database import Database
from autograder.release.records.scans import ScanStore
from autograder.release.scans.sorting.stack import HandedIn, Stack


class _Kept(NamedTuple):
    stack: Stack
    release: Release
    last_scan: int


_kept: WeakKeyDictionary[Database, _Kept] = WeakKeyDictionary()


def kept_stack(records: Records) -> Stack:
    """The stack as it is now. Threads share it, so copy a script before anything changes it."""
    database, store = records.store.database, ScanStore(records.store.database)
    kept, last_scan, stack = _kept.get(database), store.last_number(), None
    if kept and kept.release is records.release and kept.last_scan == last_scan:
        stack = _caught_up(kept.stack, store)
    stack = stack or Stack(records)
    if not database.is_writing:  # what a transaction reads may be rolled back
        _kept[database] = _Kept(stack, records.release, last_scan)
    return stack


def _caught_up(kept: Stack, store: ScanStore) -> Stack | None:
    """The stack with the scripts that were handed in since. None if anything else has been decided."""
    later = store.decisions(after=len(kept.decisions))
    if not later:
        return kept
    stack = copy.copy(kept)
    stack.decisions, stack.scripts = [*kept.decisions, *later], dict(kept.scripts)
    for _, _, _, action, details in later:
        script = stack.scripts.get(details["script"]) if action == "handed-in" else None
        if not script or script.is_for_dropped:  # whose such a script is depends on whether it was handed in
            return None
        handed_in = HandedIn(details["student"], details["attempt"]) if details["student"] else None
        stack.scripts[script.key] = replace(script, handed_in=handed_in, scans_handed_in=details.get("scans", ()))
    return stack
