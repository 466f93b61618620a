"""Serve a release's `Portal` over HTTP: which threads do the work, and which status each refusal gets."""

import logging
import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Annotated, Any
from weakref import WeakKeyDictionary

from anyio import CapacityLimiter, Lock, to_thread
from cachetools import LRUCache, cached
from fastapi import Depends, HTTPException, Request

from autograder.core.errors import InputError, StudentError
from autograder.core.problem.model import Problem
from autograder.release.overlap import fingerprints
from autograder.release.records import Records
from autograder.release.records.store import now
from autograder.release.use_cases.handing_in import Closed, NotAgreed, Offer
from autograder.release.use_cases.portal import NotFound, NotShown, Portal
from autograder.release.use_cases.rush import MOST_TOGETHER, Waiting, hand_in_together
from autograder.web.issuing import Withheld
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


def withholding(portals: Callable[[], Iterable[Portal]]) -> Withheld:
    """Tells whether practising a problem would give away some of these releases."""

    def withheld(problem: Problem) -> bool:
        with refusals():
            own = _with_fingerprints(problem)[1]
            return any(not portal.fingerprints().isdisjoint(own) for portal in portals())

    return withheld


class Desk:
    """What a server needs besides the releases: a way to the one that a token is for, and queues for slow work."""

    def __init__(self, portal_for: Callable[[str], Portal]) -> None:
        self.portal_for = portal_for
        # Submissions wait for the database here, so that pages still load during the rush before a deadline.
        self._writers = CapacityLimiter(2)
        self._lines: WeakKeyDictionary[Portal, tuple[Lock, list[Waiting]]] = WeakKeyDictionary()
        self.photo_readers = CapacityLimiter(1)  # a photo takes much memory while it is read
        self._reporters = CapacityLimiter(1)  # reloads queue here, and not in the threads that students need
        self._reports: dict[tuple[str, str], LiveReport] = defaultdict(LiveReport)

    async def report(self, records: Records, back: str = "") -> bytes:
        report = self._reports[records.store.database.key, back]
        return await to_thread.run_sync(report.page, records, back, limiter=self._reporters)

    async def queued(self, hand_in: Callable[[datetime], dict[str, Any]]) -> dict[str, Any]:
        """Run a hand-in in its turn. Call this as soon as the whole request is in, since that sets its time."""
        with refusals(NOT_STORED):
            return await to_thread.run_sync(hand_in, now(), limiter=self._writers)

    async def together(self, portal: Portal, take: Callable[[datetime], Offer | dict[str, Any]]) -> dict[str, Any]:
        """As `queued`, but the request at the front of a release's line also stores those that wait behind it."""
        own = Waiting(partial(take, now()))
        front, line = self._lines.setdefault(portal, (Lock(), []))
        line.append(own)
        async with front:
            while own in line:
                batch, line[:] = line[:MOST_TOGETHER], line[MOST_TOGETHER:]
                await to_thread.run_sync(hand_in_together, portal, batch, limiter=self._writers)
        with refusals(NOT_STORED):
            return own.receipt.result(timeout=0)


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


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]


async def _served(request: Request, desk: AtDesk) -> AsyncIterator[Portal]:
    token = request.path_params.get("token") or request.headers.get("authorization", "").partition(" ")[2].strip()
    with refusals():
        yield await to_thread.run_sync(desk.portal_for, token)


Served = Annotated[Portal, Depends(_served)]
