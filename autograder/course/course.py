"""An open course: its file, its people, its issued assignments and its database."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import time_text
from autograder.course import schema
from autograder.course.course_file import CourseFile, edit_course_file, read_course_file
from autograder.course.issued import IssuedAssignment
from autograder.course.people.students import People, read_people
from autograder.files.paths import write_atomically
from autograder.release.build.building import new_secret
from autograder.release.manifest import Folders, damaged
from autograder.release.records import location
from autograder.release.records.database import Database
from autograder.release.records.store import now

_WAIT_SECONDS = 10


class Event(NamedTuple):
    """A change to the course as a whole. Each release has its own log of marks and deadlines."""

    at: datetime
    who: str
    what: str


def is_course(root: Path) -> bool:
    return (root / location.COURSE_FILE).is_file()


@contextmanager
def open_course(root: Path, url: str | None = None) -> Iterator[Course]:
    """Open the course in this folder. On first use it gets a database: at `url`, or else a SQLite file inside it."""
    if not is_course(root):
        raise StaffError(f"{root} is not a course: it has no course.toml. `autograder course init` starts one.")
    folders = Folders(root)
    read_course_file(root / location.COURSE_FILE)  # so that nothing is written beside a file with a fault
    _make_secret(folders)
    with closing(location.connect(folders, url)) as records:
        database = records.beside(records.key, schema.COURSES)
        database.prepare()
        location.remember(folders, location.remembered(folders) or location.BUILT_IN)
        yield Course(folders, database)


def _make_secret(folders: Folders) -> None:
    if folders.secret.exists():
        return
    folders.private.mkdir(mode=0o700, exist_ok=True)
    with FileLock(folders.private / ".lock"):
        if not folders.secret.exists():
            if location.remembered(folders):
                raise damaged(folders.secret)
            write_atomically(folders.secret, f"{new_secret()}\n".encode("ascii"))


class Course:
    """A course as it was at the last `refresh`. Safe to share between threads, and between processes."""

    def __init__(self, folders: Folders, database: Database) -> None:
        self.folders, self.root, self.database = folders, folders.root, database
        self.path = self.root / location.COURSE_FILE
        self.file: CourseFile = read_course_file(self.path)
        self.file_fault = ""  # why the file as it is now cannot be read; the last good one is then still in use
        self.people = People(())
        self.assignments: dict[str, IssuedAssignment] = {}  # those that are built, by name, in the file's order
        self._seen: object = None
        self._refreshing = threading.Lock()
        self._lock = FileLock(folders.private / ".lock", timeout=_WAIT_SECONDS)
        self.refresh()

    def release_folder(self, name: str) -> Path:
        return self.root / location.RELEASES / name

    def local_text(self, moment: datetime) -> str:
        return time_text(moment.astimezone(self.file.zone))

    def refresh(self) -> None:
        """Catch up with what other processes have changed. It costs one query where nothing has."""
        if self._stamp() == self._seen:
            return
        with self._refreshing:
            stamp = self._stamp()
            try:
                self.file, self.file_fault = read_course_file(self.path), ""
            except InputError as error:  # a slip in an editor must not stop students from handing in
                self.file_fault = str(error)
            self.people = read_people(self.database)
            built = (name for name in self.file.entries if Folders(self.release_folder(name)).manifest.exists())
            self.assignments = {name: self._reopened(name) for name in built}
            self._seen = stamp

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Change the course's files, people or seats, while nobody else does. Every worker then reads them again."""
        try:
            self._lock.acquire()
        except Timeout as error:
            raise StaffError("Another change to the course is under way. Try again when it ends.") from error
        try:
            self.refresh()
            yield
        finally:
            try:
                self.announce()
            finally:
                self._lock.release()

    def announce(self) -> None:
        """Have every worker, this one too, read what has been changed so far. Call this inside `changing`."""
        with self.database.writing():
            self.database.update(schema.courses, version=(self.database.first(schema.courses).version or 0) + 1)
        self.refresh()

    def edit_file(self, edit: Callable[[Any], object], who: str, what: str) -> None:
        """Change course.toml as `edit_course_file` does, and log it."""
        with self.changing():
            edit_course_file(self.path, edit)
            self.log(who, what)

    def log(self, who: str, what: str) -> None:
        with self.database.writing():
            number = self.database.next_number(schema.events)
            self.database.insert(schema.events, [{"number": number, "at": now(), "who": who, "what": what}])

    def events(self) -> list[Event]:
        return [Event(row.at, row.who, row.what) for row in self.database.find(schema.events)]

    def _stamp(self) -> object:
        status = self.path.stat() if self.path.exists() else None
        return self.database.first(schema.courses).version, status and (status.st_mtime_ns, status.st_size)

    def _reopened(self, name: str) -> IssuedAssignment:
        known, folders = self.assignments.get(name), Folders(self.release_folder(name))
        assignment = known if known and known.key == location.key_of(folders) else IssuedAssignment(self, name)
        assignment.read_seats()
        return assignment
