"""Refused work uses no attempt, so without a limit of its own one link could fill the disk."""

from __future__ import annotations

from autograder.core.answers.answer_file import MAX_FILE_BYTES
from autograder.release.manifest import Release
from autograder.release.records import Records
from autograder.release.records.database import Database
from autograder.release.records.store import Store

MOST_KEPT = 20  # for each student


class _CappedStore(Store):
    def add_refusal(self, student: str, source: str, reason: str, raw: bytes, most: int = MAX_FILE_BYTES) -> None:
        if len(self.refusals([student]).get(student, ())) < MOST_KEPT:
            super().add_refusal(student, source, reason, raw, most)


def capped_records(release: Release, database: Database) -> Records:
    records = Records(release, database)
    records.store = _CappedStore(database, release.other_variants.replaced)
    return records
