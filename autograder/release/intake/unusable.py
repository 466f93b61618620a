"""Keep the files that `grade` could not use."""

from collections.abc import Sequence
from pathlib import Path

from autograder.files.text import MAX_FILE_BYTES
from autograder.release.intake import Collected
from autograder.release.intake.walking import Upload, walk
from autograder.release.records import Records


def record_unusable(records: Records, collected: Collected, paths: Sequence[Path | Upload]) -> None:
    """Store each unusable file. They are read again one at a time, since a class's scans would not fit in memory."""
    reasons = dict(collected.unusable)

    def keep(source: str, raw: bytes) -> None:
        for student in [each.id for each in collected.senders[source]] or [""]:
            records.store.add_refusal(student, source, reasons[source], raw, MAX_FILE_BYTES)

    rest = set(reasons)
    with records.writing():
        for found in (found for path in paths for found in walk(path)) if reasons else ():
            if found.source in reasons:
                keep(found.source, found.data)
                rest.discard(found.source)
        for source in sorted(rest):
            keep(source, collected.rows.get(source, b""))
