"""Mark stored attempts again for a change. It is slow, so most of it is done before the write lock is taken."""

from collections.abc import Callable
from dataclasses import replace

from autograder.core.problem.model import Sheet
from autograder.release.records.attempts import Attempt
from autograder.release.records.history import History


class Remarking:
    """Marks each attempt once, and again only if the regrades or its student's marks by hand have changed since."""

    def __init__(self) -> None:
        self._marks: dict[tuple[str, int], tuple[object, str]] = {}

    def marked(self, student: str, attempt: Attempt, history: History, sheet: Callable[[str], Sheet]) -> Attempt:
        """The attempt as marked under this history. `sheet` gives a variant with that history's regrades."""
        awards = history.awards(student)
        under = list(history.regrades.values()), awards
        known = self._marks.get((student, attempt.number))
        if not known or known[0] != under:
            known = self._marks[student, attempt.number] = under, attempt.marked(sheet(attempt.variant), awards).marks
        return replace(attempt, marks=known[1])
