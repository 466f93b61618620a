"""Change a release all at once: one writer at a time, and new files made aside and then moved in."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.core.errors import StaffError
from autograder.release.manifest import Folders

_LOCK = ".lock"
_STAGING = ".staging"
_LITTER = {_LOCK, _STAGING, ".DS_Store", "Thumbs.db", "desktop.ini"}


def is_unused(folder: Path) -> bool:
    """Whether the folder is absent, or holds only what a file browser or an interrupted build leaves."""
    return not folder.exists() or (folder.is_dir() and all(path.name in _LITTER for path in folder.iterdir()))


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Keep other commands from changing the release. The system frees the lock when a process dies."""
    lock = FileLock(root / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise StaffError(f"Another autograder command is changing {root}. Try again when it ends.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def staged(root: Path) -> Iterator[Folders]:
    """Give an empty release to fill and `publish`. Whatever is not published is thrown away."""
    stage = Folders(root / _STAGING)
    is_new = not root.exists()
    root.mkdir(parents=True, exist_ok=True)
    try:
        with locked(root):
            shutil.rmtree(stage.root, ignore_errors=True)
            stage.root.mkdir(mode=0o700)
            stage.private.mkdir(mode=0o700)
            try:
                yield stage
            finally:
                shutil.rmtree(stage.root, ignore_errors=True)
    finally:
        if is_new and not stage.root.exists() and is_unused(root):
            with suppress(OSError):
                (root / _LOCK).unlink(missing_ok=True)
                root.rmdir()


def publish(stage: Folders, folders: Folders) -> None:
    """Move staged files in: variants, the manifest, then handouts. Wherever this stops, every handout can be marked."""
    _move_missing(stage.private, folders.private)
    if stage.manifest.exists():
        stage.manifest.replace(folders.manifest)
    _move_missing(stage.root, folders.root)


def _move_missing(source: Path, target: Path) -> None:
    if not target.exists():
        source.rename(target)
    elif source.is_dir():
        for path in list(source.iterdir()):
            _move_missing(path, target / path.name)
