"""Keep one machine's folder and the database's copy of it alike. The database's copy is the truth."""

import json
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock

from autograder.core.errors import InputError, StaffError
from autograder.course.course_file import CourseFile, read_course_file
from autograder.course.sharing.contents import MANIFEST, PAGES, SECRET, course_files, is_inside, release_files
from autograder.course.sharing.stored import Stored, StoredFiles, digest_of
from autograder.files.paths import write_atomically
from autograder.release.manifest import Folders
from autograder.release.records import location
from autograder.release.records.database import Database

_SETTLED_NANOSECONDS = 2 * 10**9  # some file systems keep times no more finely


@dataclass
class _Progress:
    """How far this folder has followed the database."""

    version: int = 0
    digests: dict[str, str] = field(default_factory=dict)  # of the course's own files, to tell an edit made here
    checked: dict[str, list[int]] = field(default_factory=dict)  # each release's stamp when it was found as stored
    conflicts: dict[str, str] = field(default_factory=dict)  # for each copy that was kept, the file that it was


class Mirror:
    """Any worker may `pull` at any time. Only the holder of the course's lock may `restore` and `push`."""

    def __init__(self, folders: Folders, database: Database) -> None:
        self.stored, self._root, self._private = StoredFiles(database), folders.root, folders.private
        self._note = folders.private / "shared.json"
        self._pulling = FileLock(folders.private / ".pulling")
        self._manifests: dict[str, tuple[Stored, bytes]] = {}

    def forget(self) -> None:
        """Have the next pull compare every file."""
        with self._pulling:
            self._note.unlink(missing_ok=True)

    def manifests(self) -> dict[str, bytes]:
        """Each release's manifest as it was shared. A pull that comes after this brings all that they name."""
        while True:
            listed, known = self.stored.at(MANIFEST), dict(self._manifests)
            changed = [each for name, each in listed.items() if name not in known or known[name][0] != each]
            fetched = {each.release: (each, content) for each, content in self.stored.with_contents(changed)}
            if len(fetched) == len(changed):
                self._manifests = {name: fetched.get(name) or known[name] for name in listed}
                return {name: content for name, (_, content) in self._manifests.items()}

    def conflicts(self) -> list[str]:
        """Point out each edit that another machine's took the place of, until its copy is deleted."""
        return [
            f"{path} was changed both on this machine and on another. The other's version is in use, and this one's "
            f"is kept as {copy}. Make its changes again in {path}, and then delete it."
            for copy, path in self._progress().conflicts.items()
            if (self._root / copy).exists()
        ]

    def pull(self) -> None:
        """Bring in what was pushed since the last pull. If this is interrupted, the next one finishes it."""
        with self._pulling:
            progress = self._progress()
            if self.stored.version() < progress.version:  # the database was restored from a backup
                progress = _Progress(conflicts=progress.conflicts)
            while changed := self.stored.after(progress.version):
                self._write(changed, progress)
                progress.version = max(each.version for each in changed)
                self._save(progress)

    def restore(self) -> bool:
        """Take back what an interrupted change did to a release, which no other machine has seen. Says if any had."""
        with self._pulling:
            progress, has_restored = self._progress(), False
            for name in self._unchecked(self.stored.at(MANIFEST), progress):
                stored, folder = self.stored.of(name), self._folder(name)
                differing = [each for each in stored.values() if not each.matches(folder / each.path)]
                self._write(differing, progress)
                has_restored |= bool(differing)
                for path in set(filter(PAGES.fullmatch, release_files(folder))) - stored.keys():
                    _delete(folder, path)
                self._note_checked(name)
        return has_restored

    def push(self, version: int, last_good: CourseFile) -> None:
        """Store what has changed here. Call this inside a transaction, and `pull` once that is committed."""
        self.stored.put("", list(self._own_changes(last_good)), version)
        here = (path.name for path in (self._root / location.RELEASES).glob("[!.]*"))
        for name in self._unchecked({*here, *self.stored.at(MANIFEST)}, self._progress()):
            self._push_release(name, version)

    def _own_changes(self, last_good: CourseFile) -> Iterator[tuple[str, Path | None]]:
        try:
            file, kept_back = read_course_file(self._root / location.COURSE_FILE), {SECRET}
        except InputError:  # a slip in an editor stays on its own machine
            file, kept_back = last_good, {SECRET, location.COURSE_FILE}
        stored = self.stored.of("")
        for path in sorted((course_files(self._root, file) | stored.keys()) - (kept_back & stored.keys())):
            place = self._root / path
            if (path not in stored or not stored[path].matches(place)) and is_inside(self._root, place):
                yield path, place if place.is_file() else None

    def _push_release(self, name: str, version: int) -> None:
        folder, stored = self._folder(name), self.stored.of(name)
        is_issued = (folder / MANIFEST).exists()
        if is_issued and location.remembered(Folders(folder)) != location.COURSE:
            return  # it is shared once a build has moved its records in
        here = set(release_files(folder)) if is_issued else set()
        is_same = is_issued and SECRET in stored and stored[SECRET].matches(folder / SECRET)
        changed = [path for path in here if not (is_same and path in stored and stored[path].matches(folder / path))]
        # A frozen file that one machine has lost is not deleted from the others. `restore` brings it back.
        deleted = [path for path in stored.keys() - here if PAGES.fullmatch(path) or not is_same]
        self.stored.put(
            name, [*((path, folder / path) for path in changed), *((path, None) for path in deleted)], version
        )
        if here == stored.keys() and not changed:
            self._note_checked(name)

    def _write(self, changed: Sequence[Stored], progress: _Progress) -> None:
        for each in changed:
            if each.release and each.path == SECRET:
                self._make_way(each)
        changed = sorted(changed, key=_turn)
        wanted = [each for each in changed if not each.matches(self._place(each))]
        for each, content in self.stored.with_contents(wanted):
            place, folder = self._place(each), self._folder(each.release)
            if not each.release:
                self._keep_edit(each, progress)
            if each.digest is None:
                _delete(folder, each.path)
            else:
                if each.release:
                    Folders(folder).private.mkdir(mode=0o700, parents=True, exist_ok=True)
                _drop_solution_pdf(folder, each.path)
                write_atomically(place, content)
                os.utime(place, ns=(each.modified, each.modified))
        for each in changed:
            if not each.release and each.matches(self._place(each)):
                progress.digests[each.path] = each.digest or ""

    def _make_way(self, secret: Stored) -> None:
        """Set aside a release that was withdrawn, or whose name another now has."""
        folder = self._folder(secret.release)
        if (folder / SECRET).exists() and not secret.matches(folder / SECRET):
            aside = self._private / "set-aside"
            aside.mkdir(exist_ok=True)
            folder.rename(aside / f"{secret.release}-{secrets.token_hex(4)}")

    def _keep_edit(self, incoming: Stored, progress: _Progress) -> None:
        """Before a file is replaced, keep a copy of it if it has an edit that was never shared."""
        place = self._place(incoming)
        if place.is_file() and (digest := digest_of(edited := place.read_bytes())) != progress.digests.get(
            incoming.path
        ):
            copy = f"{incoming.path}.conflict-{digest[:6]}"
            write_atomically(self._root / copy, edited)
            progress.conflicts[copy] = incoming.path
            self._save(progress)

    def _folder(self, release: str) -> Path:
        return self._root / location.RELEASES / release if release else self._root

    def _place(self, stored: Stored) -> Path:
        place = self._folder(stored.release) / stored.path
        if not is_inside(self._root, place.parent):
            raise StaffError(f"{place.parent} leads out of the course's folder. Put a real folder in the link's place.")
        return place

    def _unchecked(self, names: Iterable[str], progress: _Progress) -> list[str]:
        return [name for name in sorted(names) if progress.checked.get(name) != self._stamp(name)]

    def _note_checked(self, name: str) -> None:
        """Pass over a release that is as stored, until it is next changed."""
        stamp = self._stamp(name)
        if stamp and time.time_ns() - max(stamp) > _SETTLED_NANOSECONDS:
            with self._pulling:
                progress = self._progress()
                progress.checked[name] = stamp
                self._save(progress)

    def _stamp(self, name: str) -> list[int]:
        """Changes with the release, since every change is staged in one of these two folders."""
        folders = Folders(self._folder(name))
        return [each.stat().st_mtime_ns for each in (folders.root, folders.private) if each.is_dir()]

    def _progress(self) -> _Progress:
        try:
            return _Progress(**json.loads(self._note.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return _Progress()

    def _save(self, progress: _Progress) -> None:
        write_atomically(self._note, json.dumps(asdict(progress)).encode("ascii"))


def _turn(stored: Stored) -> int:
    """Files are written before whatever names them: variants, then manifests, then pages, then course.toml."""
    if not stored.release:
        return 4 if stored.path == location.COURSE_FILE else 3
    return 1 if stored.path == MANIFEST else 2 if PAGES.fullmatch(stored.path) else 0


def _drop_solution_pdf(folder: Path, path: str) -> None:
    """Solutions' PDFs are not shared, so this machine's goes when its source changes."""
    if PAGES.fullmatch(path) and path.endswith("/solution.tex"):
        (folder / path).with_suffix(".pdf").unlink(missing_ok=True)


def _delete(folder: Path, path: str) -> None:
    _drop_solution_pdf(folder, path)
    (folder / path).unlink(missing_ok=True)
    if "/" in path:
        with suppress(OSError):  # it holds other files
            (folder / path).parent.rmdir()
