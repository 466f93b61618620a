"""Serve a release's `Portal` over HTTP: which threads do the work, and which status each refusal gets."""

import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from cachetools import LRUCache, cached
from fastapi import Depends, HTTPException, Request

from autograder.core.errors import InputError, StudentError
from autograder.core.problem.model import Problem
from autograder.release.overlap import fingerprints
from autograder.release.records import Records
from autograder.release.records.store import now
from autograder.release.use_cases.handing_in import Closed, NotAgreed
from autograder.release.use_cases.portal import NotFound, NotShown, Portal
from autograder.web.live_report import LiveReport

NOT_STORED = (
    "There is no receipt: the server could not confirm that your work is stored. "
    "Try again in a moment. Sending the same answers again never uses a second attempt."
)
DAYS_LATE = "Days-Late"  # a header, by which the page's script knows to ask the student and send again
_UNAVAILABLE = "The records cannot be reached just now. Try again in a moment, or tell your instructor."
_STATUSES = {NotShown: 403, NotFound: 404, Closed: 409}
_log = logging.getLogger("uvicorn.error")


@cached(LRUCache(1024), key=id, lock=threading.Lock())
def _with_fingerprints(problem: Problem) -> tuple[Problem, frozenset[bytes]]:
    """The home page asks about the same problems on every visit. Keeping each one stops its id being reused."""
    return problem, fingerprints(problem)


class ServedRelease(Portal):
    """A portal with what only a server needs. Its async methods run in threads; the others block."""

    def __init__(self, records: Records) -> None:
        super().__init__(records)
        # Submissions wait for the database here, so that pages still load during the rush before a deadline.
        self._writers = CapacityLimiter(2)
        self._report = LiveReport()
        self.fingerprints()  # read every variant now, and not during the first request

    def withheld(self, problem: Problem) -> bool:
        """Whether practising this problem would give away some of the release."""
        with refusals():
            return not self.fingerprints().isdisjoint(_with_fingerprints(problem)[1])

    async def report(self, token: str) -> bytes:
        limiter = self._report.one_at_a_time
        return await to_thread.run_sync(lambda: self._report.page(self.records_for_staff(token)), limiter=limiter)

    async def queued(self, hand_in: Callable[[datetime], dict[str, Any]]) -> dict[str, Any]:
        """Run a hand-in in its turn. Call this as soon as the whole request is in, since that sets its time."""
        with refusals(NOT_STORED):
            return await to_thread.run_sync(hand_in, now(), limiter=self._writers)


@contextmanager
def refusals(unavailable: str = _UNAVAILABLE) -> Iterator[None]:
    """Turn errors into responses. Only a `StudentError` is shown: others may name the server's files and database."""
    try:
        yield
    except NotAgreed as error:
        raise HTTPException(409, str(error), {DAYS_LATE: str(error.days_late)}) from None
    except StudentError as error:
        raise HTTPException(_STATUSES.get(type(error), 422), str(error)) from None
    except (InputError, OSError) as error:
        _log.error("%s", error)
        raise HTTPException(503, unavailable, {"Retry-After": "5"}) from None


async def _served(request: Request) -> AsyncIterator[ServedRelease]:
    with refusals():
        yield request.app.state.course


Served = Annotated[ServedRelease, Depends(_served)]
