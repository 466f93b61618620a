"""Which database a release uses. The release remembers, but never with a password.

A course's folder has a `private` of the same layout, so all of this serves for a course too.
"""

import hashlib
import json
import os
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, make_url, tuple_
from sqlalchemy.exc import ArgumentError

from autograder.core.errors import StaffError
from autograder.files.paths import write_atomically
from autograder.release.manifest import Folders, damaged
from autograder.release.records import schema
from autograder.release.records.database import PASSWORD_VARIABLE, Database, batches

BUILT_IN = "built-in"
COURSE = "course"  # the database of the course that the release is in, wherever that is
COURSE_FILE = "course.toml"
RELEASES = "releases"  # a course's folder of them


def course_around(folders: Folders) -> Folders | None:
    """The course in whose folder of releases this one is."""
    parent = folders.root.resolve().parent
    course = Folders(parent.parent)
    is_course = parent.name == RELEASES and (course.root / COURSE_FILE).is_file() and course.secret.is_file()
    return course if is_course else None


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
    if not _note(folders).exists() or remembered(folders) != _public(url):
        write_atomically(_note(folders), json.dumps({"url": _public(url)}).encode("ascii"))


def connect(folders: Folders, url: str | None) -> Database:
    known = remembered(folders)
    if url and known and _public(url) != known:
        raise StaffError(
            f"{folders.root} keeps its records in the {known} database, not {_public(url)}. "
            f"To move them, run `autograder database {folders.root} URL`."
        )
    file = own_file(folders)
    if known == BUILT_IN and _note(folders).exists() and not (file.exists() and file.stat().st_size):
        raise damaged(file)
    database = _database(folders, url or known or BUILT_IN)
    if url and not known:
        database.prepare()
        remember(folders, url)
    return database


def move(folders: Folders, url: str) -> None:
    """Copy the records, and use the copy from now on. The old database is left as it is."""
    with closing(connect(folders, None)) as source, closing(_database(folders, url)) as target:
        if _public(url) != (remembered(folders) or BUILT_IN):
            with source.writing():
                with target.writing():
                    _copy(source, target)
                remember(folders, url)


def _copy(source: Database, target: Database) -> None:
    for table in schema.metadata.sorted_tables:
        key = [column.name for column in table.primary_key]
        # Two copies of a release can each have an attempt 2 or a change 5, so more than the key is compared.
        marks = [name for name in ("sha256", "made_at") if name in table.c]
        ours, theirs = ({tuple(row) for row in db.rows(db.select(table, *key, *marks))} for db in (source, target))
        if theirs - ours:
            raise StaffError(f"{target.name} has other records of this release. Give an empty database.")
        lacking = sorted(row[: len(key)] for row in ours - theirs)
        for batch in batches(lacking):
            wanted = tuple_(*table.primary_key).in_(batch)
            target.insert(table, [row._asdict() for row in source.rows(source.select(table).where(wanted))])


def key_of(folders: Folders) -> str:
    """What tells a release's or a course's rows from the others in a database."""
    try:
        return hashlib.sha256(b"records " + folders.secret.read_bytes().strip()).hexdigest()[:32]
    except FileNotFoundError as error:
        raise damaged(folders.secret) from error


def _database(folders: Folders, url: str) -> Database:
    key = key_of(folders)
    if url == COURSE:
        if course := course_around(folders):
            return connect(course, None).beside(key)
        raise StaffError(
            f"{folders.root} keeps its records in its course's database, but is not in a course's folder. Put it back. "
            "To copy a release out with its records, first run `autograder database RELEASE built-in` in the course."
        )
    if url == BUILT_IN:
        return Database(URL.create("sqlite", database=str(own_file(folders).absolute())), key, str(own_file(folders)))
    parsed = _parsed(url)
    if parsed.password is None and parsed.get_backend_name() != "sqlite":
        parsed = parsed.set(password=os.environ.get(PASSWORD_VARIABLE))
    return Database(parsed, key, _public(url))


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


def _public(url: str) -> str:
    if url in (BUILT_IN, COURSE):
        return url
    full = _parsed(url)
    query = {name: value for name, value in full.query.items() if not _is_secret(name)}
    return URL.create(
        full.drivername, full.username, None, full.host, full.port, full.database, query
    ).render_as_string()


def _is_secret(name: str) -> bool:
    return name.lower().endswith(("password", "passwd", "pwd", "token", "secret", "odbc_connect"))
