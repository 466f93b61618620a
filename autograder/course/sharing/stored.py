"""The database's copy of a course's files."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, tuple_

from autograder.course.schema import files
from autograder.course.sharing.contents import may_share
from autograder.release.records.database import Database, batches

_KEY = tuple_(files.c.release, files.c.path)


class Stored(NamedTuple):
    """One file. Every machine gives its copy the same time, so that it need not be read to know that it is the same."""

    release: str  # empty for the course's own files
    path: str
    version: int  # of the push that last changed it
    digest: str | None  # None once it is deleted
    size: int
    modified: int  # in nanoseconds

    def matches(self, path: Path) -> bool:
        """Whether the file at this path is as stored, or absent if it is stored as deleted."""
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return self.digest is None
        if self.digest is None or status.st_size != self.size:
            return False
        return status.st_mtime_ns == self.modified or digest_of(path.read_bytes()) == self.digest


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class StoredFiles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def version(self) -> int:
        query = self._database.select(files).with_only_columns(func.max(files.c.version)).order_by(None)
        return int(self._database.rows(query)[0][0] or 0)

    def after(self, version: int) -> list[Stored]:
        return self._listed(files.c.version > version)

    def of(self, release: str) -> dict[str, Stored]:
        """A release's files, or the course's own, by path. Deleted ones are left out."""
        return {each.path: each for each in self._listed(files.c.release == release, files.c.digest.is_not(None))}

    def at(self, path: str, release: str | None = None) -> dict[str, Stored]:
        """The file at this path in every release that has it, or in one, by release."""
        where = [] if release is None else [files.c.release == release]
        return {each.release: each for each in self._listed(files.c.path == path, files.c.digest.is_not(None), *where)}

    def read(self, release: str, path: str) -> bytes | None:
        row = self._database.first(files, release=release, path=path)
        return zlib.decompress(row.content) if row and row.digest else None

    def with_contents(self, wanted: Sequence[Stored]) -> Iterator[tuple[Stored, bytes]]:
        """The files, in order. One that has changed again since it was listed is left out."""
        for batch in batches(wanted):
            query = self._database.select(files, "release", "path", "version", "content")
            rows = self._database.rows(query.where(_KEY.in_([each[:2] for each in batch])))
            contents = {(row.release, row.path, row.version): row.content for row in rows}
            yield from ((each, zlib.decompress(contents[each[:3]])) for each in batch if each[:3] in contents)

    def put(self, release: str, paths: Sequence[tuple[str, Path | None]], version: int) -> None:
        """Store each path's file, or with None its deletion. Call this inside a transaction."""
        for batch in batches(paths):
            self._database.delete(files, files.c.release == release, files.c.path.in_([path for path, _ in batch]))
            rows = [{"release": release, "path": path, "version": version, **_columns(file)} for path, file in batch]
            self._database.insert(files, rows)

    def _listed(self, *where: ColumnElement[bool]) -> list[Stored]:
        rows = self._database.rows(self._database.select(files, *Stored._fields).where(*where))
        return [Stored(*row) for row in rows if may_share(row.release, row.path)]


def _columns(file: Path | None) -> dict[str, object]:
    modified, content = (file.stat().st_mtime_ns, file.read_bytes()) if file else (0, b"")
    digest = digest_of(content) if file else None
    return {"digest": digest, "size": len(content), "modified": modified, "content": zlib.compress(content)}
