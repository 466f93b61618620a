"""An open course: its file, its people, its issued assignments and its database."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import time_text
from autograder.course import schema
from autograder.course.course_file import CourseFile, edit_course_file, read_course_file
from autograder.course.issued import IssuedAssignment
from autograder.course.people.students import People, read_people
from autograder.course.sharing.mirror import Mirror
from autograder.files.paths import write_atomically
from autograder.release.build.building import new_secret
from autograder.release.manifest import Folders, damaged
from autograder.release.records import location
from autograder.release.records.database import Database, StorageError
from autograder.release.records.store import now

_WAIT_SECONDS = 10
_BUSY = "Another change to the course is under way. Try again when it ends."


class Event(NamedTuple):
    """A change to the course as a whole. Each release has its own log of marks and deadlines."""

    at: datetime
    who: str
    what: str


def is_course(root: Path) -> bool:
    return (root / location.COURSE_FILE).is_file()


def check_is_course(root: Path) -> None:
    if not is_course(root):
        raise StaffError(f"{root} is not a course: it has no course.toml. `autograder course init` starts one.")


@contextmanager
def open_course(root: Path, url: str | None = None) -> Iterator[Course]:
    """Open the course in this folder. On first use it gets a database: at `url`, or else a SQLite file inside it."""
    check_is_course(root)
    folders = Folders(root)
    read_course_file(root / location.COURSE_FILE)  # so that nothing is written beside a file with a fault
    _make_secret(folders)
    with closing(location.connect(folders, url)) as records:
        database = records.beside(records.key, schema.COURSES)
        database.prepare()
        location.remember(folders, location.remembered(folders) or location.BUILT_IN)
        course = Course(folders, database)
        if course.mirror and not course.mirror.stored.version():
            with course.changing():  # its files are shared from the start
                pass
        yield course


@contextmanager
def read_course(root: Path) -> Iterator[Course]:
    """Open a course only to read it, which a copy of its folder may do too. Its files are then left as they are."""
    folders = Folders(root)
    if not location.is_copied_course(folders):
        with open_course(root) as course:
            yield course
        return
    with closing(location.database_at(folders, location.remembered(folders) or location.BUILT_IN)) as records:
        yield Course(folders, records.beside(records.key, schema.COURSES), follows=False)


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
    """A course as it was at the last `refresh`. Safe to share between threads, and between processes.

    On PostgreSQL its folder mirrors the database's copy, so that the processes may be on several machines.
    """

    def __init__(self, folders: Folders, database: Database, *, follows: bool = True) -> None:
        self.folders, self.root, self.database = folders, folders.root, database
        self.follows = follows  # False for a copy of a course, which is only read
        self.path = self.root / location.COURSE_FILE
        self.file: CourseFile = read_course_file(self.path)
        self.file_fault = ""  # why the file as it is now cannot be read; the last good one is then still in use
        self.people = People(())
        self.assignments: dict[str, IssuedAssignment] = {}  # those that are built, by name, in the file's order
        self.mirror = Mirror(folders, database) if follows and database.is_postgres else None
        self._held = threading.local()  # `check` raises if this thread has lost the lock across machines
        self._seen: object = None
        self._refreshing = threading.Lock()
        self._lock = FileLock(folders.private / ".lock", timeout=_WAIT_SECONDS)
        self.refresh()

    @property
    def roster_files(self) -> list[Path]:
        return [self.root / file for file in self.file.roster]

    @property
    def unbuilt(self) -> list[str]:
        """The names of the assignments that its file lists, and that have no sheets yet."""
        return [name for name in self.file.entries if name not in self.assignments]

    def release_folder(self, name: str) -> Path:
        return self.root / location.RELEASES / name

    def local_text(self, moment: datetime) -> str:
        return time_text(moment.astimezone(self.file.zone))

    def refresh(self) -> None:
        """Catch up with what other processes have changed. It costs one query where nothing has."""
        if self._stamp() == self._seen:
            return
        with self._refreshing:
            stamp, shared = self._stamp(), {}
            if self.mirror:
                shared = self.mirror.manifests()
                self.mirror.pull()
            try:
                self.file, self.file_fault = read_course_file(self.path), ""
            except InputError as error:  # a slip in an editor must not stop students from handing in
                self.file_fault = str(error)
            self.people = read_people(self.database)
            built = (name for name in self.file.entries if self._is_built(name, name in shared))
            self.assignments = {name: self._reopened(name, shared.get(name)) for name in built}
            self._seen = stamp

    def check_file(self) -> None:
        """Refuse to go on by the last good course.toml, where the one on disk has a fault."""
        if self.file_fault:
            raise StaffError(self.file_fault)

    def conflicts(self) -> list[str]:
        """Warnings of edits made on this machine that another machine's took the place of."""
        return self.mirror.conflicts() if self.mirror else []

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other thread, process and machine from changing the course. Students can still hand in."""
        with ExitStack() as held:
            try:
                held.enter_context(self._lock.acquire())
                is_outermost = self._lock.lock_counter == 1
                if self.mirror and is_outermost:
                    self._held.check = held.enter_context(self.database.lock_across_machines(_WAIT_SECONDS))
            except TimeoutError as error:
                raise StaffError(_BUSY) from error
            self.refresh()
            if self.mirror and is_outermost and self.mirror.restore():
                self._seen = None
                self.refresh()
            yield

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Change the course's files, people or seats, while nobody else does. Every worker then reads them again."""
        with ExitStack() as held:
            held.enter_context(self.locked())
            held.callback(self.announce)
            try:
                yield
            finally:
                if self.mirror and self._lock.lock_counter == 1:  # files are shared whatever becomes of a transaction
                    self.database.afterwards(held.pop_all().close)

    def announce(self) -> None:
        """Have every worker, this one too, read what has been changed so far. Call this inside `changing`."""
        if self.mirror and not self.database.is_writing:
            # The course's row is locked only at the end, since storing the files may take a while.
            with self.locked(), self.database.transaction():
                self.mirror.push(self._next_version(), self.file)
                self.database.update(schema.courses, version=self._next_version())
                self._held.check()
        else:
            with self.database.writing():
                self.database.update(schema.courses, version=self._next_version())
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

    def _next_version(self) -> int:
        return int(self.database.first(schema.courses).version or 0) + 1

    def _stamp(self) -> object:
        row, status = self.database.first(schema.courses), self.path.stat() if self.path.exists() else None
        if row.moved_to:
            raise StorageError(
                f"The course has moved from {self.database.name} to the {row.moved_to} database. Start the service "
                "again on the machine that moved it, and run `autograder course join` on any other."
            )
        return row.version, status and (status.st_mtime_ns, status.st_size)

    def _is_built(self, name: str, is_shared: bool) -> bool:
        """Whether an assignment can be served. One that a killed build left on this machine alone cannot."""
        folders = Folders(self.release_folder(name))
        if not folders.manifest.exists():
            return False
        return is_shared or not self.mirror or location.remembered(folders) != location.COURSE

    def _reopened(self, name: str, shared_manifest: bytes | None) -> IssuedAssignment:
        known, folders = self.assignments.get(name), Folders(self.release_folder(name))
        is_same = known and known.key == location.key_of(folders) and known.kept_in == location.remembered(folders)
        assignment = known if known and is_same else IssuedAssignment(self, name)
        assignment.follow(shared_manifest)
        assignment.read_seats()
        return assignment
