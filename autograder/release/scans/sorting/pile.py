"""Tell a student who wrote nothing from one whose paper may still be in the pile. Only a person can say which."""

from functools import cached_property
from weakref import WeakKeyDictionary

from autograder.release.manifest import Release
from autograder.release.records import Records
from autograder.release.records.history import History
from autograder.release.scans.sorting.kept_stack import kept_stack
from autograder.release.scans.sorting.stack import Stack

# Kept for each stack, by whether all paper is in, since a table of marks asks once for each student.
_known: WeakKeyDictionary[Stack, dict[bool, frozenset[str]]] = WeakKeyDictionary()


class Absent:
    """The students who are known to have no paper. The scans are read only once somebody is looked up."""

    def __init__(self, records: Records, history: History) -> None:
        self._records, self._history = records, history

    def __contains__(self, student: object) -> bool:
        return student in self.students

    @cached_property
    def students(self) -> frozenset[str]:
        release = self._records.release
        if not release.on_paper:
            return frozenset()
        stack, is_all_in = kept_stack(self._records), self._history.is_all_in
        if is_all_in not in (known := _known.setdefault(stack, {})):
            known[is_all_in] = _absent(release, stack, is_all_in)
        return known[is_all_in]


def _absent(release: Release, stack: Stack, is_all_in: bool) -> frozenset[str]:
    if is_all_in and not count_unclaimed(stack):
        said = set(release.seat_by_id)
    else:
        said = {each.named or each.outline.student for each in stack.scripts.values() if each.unused == "absent"}
    if not said:
        return frozenset()
    return frozenset(said - {each.student or each.outline.student for each in stack.in_use} - {""})


def count_unclaimed(stack: Stack) -> int:
    """How many scripts have no name, and pages no script. Any of them may be the work of someone with no mark."""
    pages = sum(scan.fault not in ("blank", "other-release") for scan in stack.waiting)
    return pages + sum(not script.student for script in stack.in_use)
