"""Hold what another site says that it made of a student's uploads. Gradescope's download has files for only one."""

from __future__ import annotations

from datetime import datetime
from typing import Any, NamedTuple

LEDGER = "autograder_attempts"  # where the Gradescope bundle hands on the attempts so far, in a result's `extra_data`


class EarlierUpload(NamedTuple):
    at: datetime | None
    score: float | None  # the student's mark after it, which may be that of an upload before it


class Reported(NamedTuple):
    score: float | None  # the mark that the site gave in the end, after any late penalty
    earlier: tuple[EarlierUpload, ...] = ()

    def to_json(self) -> list[Any]:
        return [self.score, [[each.at and each.at.isoformat(), each.score] for each in self.earlier]]

    @staticmethod
    def from_json(stored: list[Any]) -> Reported:
        earlier = (EarlierUpload(at and datetime.fromisoformat(at), score) for at, score in stored[1])
        return Reported(stored[0], tuple(earlier))
