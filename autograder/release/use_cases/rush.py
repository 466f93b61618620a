"""Store the hand-ins that are waiting in one transaction, since each commit must wait for the disk."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from autograder.release.records.database import StorageError
from autograder.release.use_cases.handing_in import Offer
from autograder.release.use_cases.portal import Portal

MOST_TOGETHER = 16  # the first waits for the last to be marked


@dataclass(frozen=True, eq=False)
class Waiting:
    """A hand-in that waits its turn. `take` marks it, or gives the receipt of work that it has stored by itself."""

    take: Callable[[], Offer | dict[str, Any]]
    receipt: Future[dict[str, Any]] = field(default_factory=Future)

    @contextmanager
    def failing_alone(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # it is raised again in the request that it belongs to
            self.receipt.set_exception(error)


def hand_in_together(portal: Portal, batch: Sequence[Waiting]) -> None:
    """Give each a receipt or an error, as if they were handed in one by one. No receipt comes before the commit."""
    offers = []
    for each in batch:
        with each.failing_alone():
            taken = each.take()
            if isinstance(taken, Offer):
                offers.append((each, taken))
            else:
                each.receipt.set_result(taken)
    if offers:
        _store(portal, offers)


def _store(portal: Portal, offers: Sequence[tuple[Waiting, Offer]]) -> None:
    try:
        with portal.records.writing():
            outcomes = [offer.store() for _, offer in offers]
    except Exception as error:
        if isinstance(error, StorageError) or len(offers) == 1:
            for each, _ in offers:
                each.receipt.set_exception(error)
        else:  # a fault in one student's work must not turn the others away
            for alone in offers:
                _store(portal, [alone])
        return
    for (each, offer), outcome in zip(offers, outcomes, strict=True):
        with each.failing_alone():
            if isinstance(outcome, Exception):
                raise outcome
            each.receipt.set_result(portal.receipt(portal.work(offer.seat), outcome.number))
