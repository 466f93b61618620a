"""The class report behind the instructor's link. It is costly, so reloading does not simply make it again."""

import time
from collections.abc import Callable

from autograder.release.records import Records

_STUDENTS_A_SECOND = 20  # a class of 600 has a new report at most every 30 seconds


class LiveReport:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._made_from: object = None
        self._page, self._stands_until = b"", 0.0

    def page(self, records: Records, back: str = "") -> bytes:
        """The report, made again only if it is out of date. Call this from one thread at a time."""
        from autograder.release.report import report_page  # it loads numpy

        if self._page and self._clock() < self._stands_until:
            return self._page
        state = records.release, len(records.history().changes), records.store.count_attempts(), records.free_days
        if state != self._made_from:
            self._page, self._made_from = report_page(records, back=back).encode("utf-8", "replace"), state
            self._stands_until = self._clock() + len(records.release.seats) // _STUDENTS_A_SECOND
        return self._page
