"""How much of an assignment's paper still waits for a person, for the pages that list assignments."""

from typing import NamedTuple

from autograder.course.console.scans import left_to_confirm
from autograder.course.issued import IssuedAssignment
from autograder.release.scans.sorting.kept_stack import kept_stack
from autograder.release.scans.sorting.pile import count_unclaimed
from autograder.release.scans.sorting.queues import Queues


class Backlog(NamedTuple):
    to_sort: int = 0  # what waits in the queues, as the Scans tab counts it
    to_confirm: int = 0  # answers
    unclaimed: int = 0  # scripts and pages that could be anybody's
    scanned: frozenset[str] = frozenset()  # the students who have a script in use

    @property
    def waits(self) -> bool:
        return bool(self.to_sort or self.to_confirm)


def backlog_of(assignment: IssuedAssignment) -> Backlog:
    records = assignment.records
    if not records.release.on_paper:
        return Backlog()
    stack = kept_stack(records)
    in_use = stack.in_use
    is_confirming = not all(each.handed_in for each in in_use)
    return Backlog(
        sum(len(queue.items) for queue in Queues(records.release, stack).waiting),
        sum(left_to_confirm(records).values()) if is_confirming else 0,  # or else they need not be read
        count_unclaimed(stack),
        frozenset(each.student for each in in_use),
    )
