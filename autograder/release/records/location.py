"""Which database a release uses. The release remembers, but never with a password.

A course's folder has a `private` of the same layout, so all of this serves for a course too. A copy of a release is the
same release, but a copy of a course may be meant for another term, so a course also remembers which folder it is in.
"""

import hashlib
import json
import os
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Table, make_url, tuple_
from sqlalchemy.exc import ArgumentError

from autograder.core.errors import StaffError
from autograder.files.paths import write_atomically
from autograder.release.manifest import Folders, damaged
from autograder.release.records import schema
from autograder.release.records.database import BATCH, PASSWORD_VARIABLE, Database

BUILT_IN = "built-in"
COURSE = "course"  # the database of the course that the release is in, wherever that is
COURSE_FILE = "course.toml"
RELEASES = "releases"  # a course's folder of them
_PICTURES_AT_ONCE = 10
# A course's URL as this process was given it, with any password, so that its releases can connect too. By its key.
_given: dict[str, str] = {}


def course_around(folders: Folders) -> Folders | None:
    """The course in whose folder of releases this one is."""
    parent = folders.root.resolve().parent
    course = Folders(parent.parent)
    is_course = parent.name == RELEASES and (course.root / COURSE_FILE).is_file() and course.secret.is_file()
    return course if is_course else None


def shared_course_around(folders: Folders) -> Folders | None:
    """The course that this release is in, if that is on PostgreSQL, where other machines may serve it."""
    course = course_around(folders)
    return course if course and is_postgres(remembered(course) or BUILT_IN) else None


def is_postgres(url: str) -> bool:
    return url not in (BUILT_IN, COURSE) and _parsed(url).get_backend_name() == "postgresql"


def own_file(folders: Folders) -> Path:
    return folders.private / "records.sqlite"


def _note(folders: Folders) -> Path:
    return folders.private / "database.json"


def remembered(folders: Folders) -> str | None:
    """The URL that the release remembers. Outside a course, None until something has been recorded."""
    try:
        return str(json.loads(_note(folders).read_bytes())["url"])
    except FileNotFoundError:
        return BUILT_IN if own_file(folders).exists() else COURSE if course_around(folders) else None
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(_note(folders)) from error


def remember(folders: Folders, url: str) -> None:
    note = _note_for(folders, public(url))
    if not _note(folders).exists() or _note(folders).read_bytes() != note:
        write_atomically(_note(folders), note)


def _is_course(folders: Folders) -> bool:
    return (folders.root / COURSE_FILE).is_file() and not folders.manifest.exists()


def _note_for(folders: Folders, url: str) -> bytes:
    note: dict[str, object] = {"url": url}
    if url != BUILT_IN and _is_course(folders):
        # The inode tells a copy that was put in the original's place.
        note |= {"folder": str(folders.root.resolve()), "inode": folders.private.stat().st_ino}
    return json.dumps(note).encode("ascii")


def is_copied_course(folders: Folders) -> bool:
    """Whether this is another folder than the one that was set up for a course whose database is outside it."""
    url = remembered(folders)
    if url is None or url == BUILT_IN or not _is_course(folders):
        return False
    return bool(json.loads(_note(folders).read_bytes()) != json.loads(_note_for(folders, url)))


def _refuse_copied_course(folders: Folders, url: str) -> None:
    if is_copied_course(folders):
        rejoin = f"run `autograder course join {folders.root} {url}`" if is_postgres(url) else "use its first folder"
        raise StaffError(
            f"{folders.root} was copied or moved, and a change here would change the course that is in {url}. "
            f"To start another term from it, run `autograder course copy {folders.root} NEW`. "
            f"To serve the same course from here, {rejoin}."
        )


def connect(folders: Folders, url: str | None) -> Database:
    known = remembered(folders)
    if url and known and public(url) != known:
        command = "course database" if _is_course(folders) else "database"
        raise StaffError(
            f"{folders.root} keeps its records in the {known} database, not {public(url)}. "
            f"To move them, run `autograder {command} {folders.root} URL`."
        )
    file = own_file(folders)
    if known == BUILT_IN and _note(folders).exists() and not (file.exists() and file.stat().st_size):
        raise damaged(file)
    if known:
        _refuse_copied_course(folders, known)
    database = database_at(folders, url or known or BUILT_IN)
    if url and _is_course(folders):
        _given[database.key] = url
    if url and not known:
        database.prepare()
        remember(folders, url)
    return database


def move(folders: Folders, url: str) -> None:
    """Copy the records, and use the copy from now on. The old database is left as it is."""
    if url != COURSE and remembered(folders) == COURSE and (course := shared_course_around(folders)):
        raise StaffError(
            f"{folders.root} is part of a course that other machines may serve, so its records cannot move alone. "
            f"To move the whole course, run `autograder course database {course.root} URL`."
        )
    with closing(connect(folders, None)) as source, closing(database_at(folders, url)) as target:
        if public(url) != (remembered(folders) or BUILT_IN):
            with source.writing():
                with target.writing():
                    copy_records(source, target)
                remember(folders, url)


def copy_records(source: Database, target: Database) -> None:
    """Add the rows of a release that `target` lacks. Call this inside `writing` of both."""
    for table in schema.metadata.sorted_tables:
        key = [column.name for column in table.primary_key]
        # Two copies of a release can each have an attempt 2 or a change 5, so more than the key is compared.
        marks = [name for name in ("sha256", "made_at") if name in table.c]
        ours, theirs = ({tuple(row) for row in db.rows(db.select(table, *key, *marks))} for db in (source, target))
        if theirs - ours:
            raise StaffError(f"{target.name} has other records of this release. Give an empty database.")
        copy_rows(source, target, table, sorted(row[: len(key)] for row in ours - theirs))


def copy_rows(source: Database, target: Database, table: Table, keys: list[tuple[Any, ...]] | None = None) -> None:
    """Copy the rows that have these keys, or else all, a batch at a time."""
    if keys is None:
        keys = list(map(tuple, source.rows(source.select(table, *table.primary_key.columns.keys()))))
    size = _PICTURES_AT_ONCE if table is schema.scans else BATCH
    for start in range(0, len(keys), size):
        wanted = tuple_(*table.primary_key).in_(keys[start : start + size])
        target.insert(table, [row._asdict() for row in source.rows(source.select(table).where(wanted))])


def key_of(folders: Folders) -> str:
    """What tells a release's or a course's rows from the others in a database."""
    try:
        return hashlib.sha256(b"records " + folders.secret.read_bytes().strip()).hexdigest()[:32]
    except FileNotFoundError as error:
        raise damaged(folders.secret) from error


def database_at(folders: Folders, url: str) -> Database:
    key = key_of(folders)
    if url == COURSE:
        if course := course_around(folders):
            given = _given.get(key_of(course))
            return connect(course, given if given and public(given) == remembered(course) else None).beside(key)
        raise StaffError(
            f"{folders.root} keeps its records in its course's database, but is not in a course's folder. Put it back. "
            "To copy a release out with its records, first run `autograder database RELEASE built-in` in the course."
        )
    if url == BUILT_IN:
        return Database(URL.create("sqlite", database=str(own_file(folders).absolute())), key, str(own_file(folders)))
    return server_at(url, key)


def server_at(url: str, key: str) -> Database:
    parsed = _parsed(url)
    if parsed.password is None and parsed.get_backend_name() != "sqlite":
        parsed = parsed.set(password=os.environ.get(PASSWORD_VARIABLE))
    return Database(parsed, key, public(url))


def _parsed(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise StaffError("That is not a database URL. Give one such as postgresql://user@host/name.") from None
    if parsed.drivername in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() == "sqlite":
        if parsed.database in (None, "", ":memory:"):
            raise StaffError("A database in memory would lose the records. Give a file, as in sqlite:///marks.sqlite.")
        return parsed.set(database=str(Path(parsed.database or "").absolute()))
    return parsed


def public(url: str) -> str:
    """The URL as it is remembered and shown: in full, but with no password."""
    if url in (BUILT_IN, COURSE):
        return url
    full = _parsed(url)
    query = {name: value for name, value in full.query.items() if not _is_secret(name)}
    return URL.create(
        full.drivername, full.username, None, full.host, full.port, full.database, query
    ).render_as_string()


def _is_secret(name: str) -> bool:
    return name.lower().endswith(("password", "passwd", "pwd", "token", "secret", "odbc_connect"))
