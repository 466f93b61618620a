"""Store one value that was derived from a release, and read it back only if this very code stored it."""

import hashlib
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course.schema import derived
from autograder.release.records.database import Database, StorageError


def _digest_of_source() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[2].rglob("[!.]*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


_CODE = _digest_of_source()  # taken on import, since an upgrade may replace the files under a running process


@dataclass(frozen=True)
class Shelf:
    """A row of the course's `derived` table. Whoever reads it must still check the value against the release."""

    database: Database
    release: str
    kind: str
    is_read_only: bool = False

    def load(self) -> Any:
        """The value, or None if it is absent, damaged or from another version of the program."""
        row = self.database.first(derived, release=self.release, kind=self.kind)
        if row is None or row.seal != self._seal(row.content):
            return None
        return json.loads(zlib.decompress(row.content))

    def store(self, value: Any) -> bool:
        """Say whether it was stored. It is not inside a transaction, which may roll back, nor if that means waiting."""
        database = self.database
        if self.is_read_only or database.is_writing:
            return False
        content = zlib.compress(json.dumps(value, separators=(",", ":")).encode("ascii"), 1)
        row = {"release": self.release, "kind": self.kind, "seal": self._seal(content), "content": content}
        with suppress(StorageError), database.transaction(is_patient=False):
            database.delete(derived, derived.c.release == self.release, derived.c.kind == self.kind)
            database.insert(derived, [row])
            return True
        return False

    def _seal(self, content: bytes) -> str:
        return hashlib.sha256(_CODE + f"{self.release} {self.kind} ".encode("ascii") + content).hexdigest()
