"""Move a course to another database, and start another machine on the one that it has."""

from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import select

from autograder.core.answers.decoding import decode
from autograder.core.errors import StaffError
from autograder.course import schema
from autograder.course.course import Course, open_course
from autograder.course.sharing.contents import SECRET
from autograder.course.sharing.mirror import Mirror
from autograder.course.sharing.stored import StoredFiles
from autograder.files.paths import write_atomically
from autograder.files.text import parse_toml
from autograder.release.manifest import Folders
from autograder.release.records import location
from autograder.release.records.database import Database
from autograder.release.staging import is_unused

_CODE_LENGTH = 8


def move_course(root: Path, url: str) -> None:
    """Copy the course's rows and its releases' to `url`, and use that from now on. The old copy is kept, but closed."""
    if url == location.COURSE:
        raise StaffError("That is not a database URL. Give built-in, or one such as postgresql://user@host/name.")
    with open_course(root) as course, closing(location.database_at(course.folders, url)) as records:
        if location.public(url) == location.remembered(course.folders):
            return
        source, target = course.database, records.beside(records.key, schema.COURSES)
        target.prepare()
        with course.locked(), source.writing(), ExitStack() as releases:
            with target.writing():
                _copy_own_rows(source, target)
                for key in sorted(_release_keys(course)):
                    ours, theirs = source.beside(key), target.beside(key)
                    releases.enter_context(ours.writing())
                    with theirs.writing():
                        location.copy_records(ours, theirs)
            Mirror(course.folders, target).forget()
            location.remember(course.folders, url)
            source.update(schema.courses, moved_to=location.public(url))
    with open_course(root, url):  # on PostgreSQL, this shares the files
        pass


def join_course(root: Path, url: str, name: str | None = None) -> None:
    """Fill an empty folder with a course from the database, or let a moved or copied folder serve its course again."""
    folders = Folders(root)
    if not location.is_postgres(url):
        raise StaffError(
            "Only a course on PostgreSQL can be joined. Give a URL such as postgresql://user@host/name. "
            "To move a course there, run `autograder course database DIR URL` on its machine."
        )
    own = location.key_of(folders) if folders.secret.exists() else None
    if not own and not is_unused(root):
        raise StaffError(f"{root} already has files in it. Give a new or empty folder.")
    with closing(location.server_at(url, "")) as server:
        titles = _titles(server)
        if own and own not in titles:
            raise StaffError(f"{root} holds a course that {server.name} does not have. Give a new or empty folder.")
        key = _chosen(titles, name, server.name) if name or not own else own
        if own and key != own:
            raise StaffError(f"{root} holds another course than {name!r}. Give a new or empty folder.")
        mirror = Mirror(folders, server.beside(key, schema.COURSES))
        folders.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folders.secret, mirror.stored.read("", SECRET) or b"")
        mirror.forget()
        mirror.pull()
        location.remember(folders, url)


def _release_keys(course: Course) -> set[str]:
    """The keys of every release whose records the course's database has, even of one that is no longer listed."""
    seated = course.database.select(schema.seats, "release").order_by(None).distinct()
    found = (Folders(path) for path in (course.root / location.RELEASES).glob("*"))
    inside = (each for each in found if each.secret.exists() and location.remembered(each) == location.COURSE)
    return {row.release for row in course.database.rows(seated)} | set(map(location.key_of, inside))


def _copy_own_rows(source: Database, target: Database) -> None:
    """Replace what the target has of the course, unless it has a history that the source lacks."""
    ours, theirs = ({(row.number, row.at) for row in each.find(schema.events)} for each in (source, target))
    if theirs - ours:
        raise StaffError(f"{target.name} has other records of this course. Give an empty database.")
    target.update(schema.courses, version=(source.first(schema.courses).version or 0) + 1, moved_to=None)
    for table in schema.metadata.sorted_tables:
        if table is not schema.courses:
            target.delete(table)
            if table is not schema.files:  # the folder has them all
                location.copy_rows(source, target, table)


def _titles(server: Database) -> dict[str, str]:
    """The title of each course that can be joined, by its key."""
    if not server.has_table(schema.files):
        return {}
    titles = {}
    for (key,) in server.rows_of_all(select(schema.courses.c.course_key).where(schema.courses.c.moved_to.is_(None))):
        if content := StoredFiles(server.beside(key, schema.COURSES)).read("", location.COURSE_FILE):
            titles[key] = str(parse_toml(decode(content, location.COURSE_FILE), location.COURSE_FILE).get("title"))
    return titles


def _chosen(titles: dict[str, str], name: str | None, database: str) -> str:
    if not titles:
        raise StaffError(f"{database} has no course. Run `autograder course database DIR URL` on the course's machine.")
    fitting = [
        key
        for key, title in titles.items()
        if name is None or name.casefold() in (title.casefold(), key[:_CODE_LENGTH])
    ]
    if len(fitting) == 1:
        return fitting[0]
    fault = "has several courses" if name is None else f"has no course {name!r}, or more than one"
    listed = "".join(f"\n  {key[:_CODE_LENGTH]}  {title}" for key, title in sorted(titles.items(), key=lambda x: x[1]))
    raise StaffError(f"{database} {fault}. Add --course with a code or a title:{listed}")
