"""Temporary folders for uploaded scans, which are large and private, so a killed server must not leave them behind."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

_PREFIX = "autograder-upload-"
_LOCK = ".in-use"


@contextmanager
def upload_folder() -> Iterator[Path]:
    """An empty folder, which is locked for as long as it is in use. Another thread may end the block."""
    with TemporaryDirectory(prefix=_PREFIX) as folder, FileLock(Path(folder, _LOCK), thread_local=False):
        yield Path(folder)


def remove_abandoned_uploads() -> None:
    """Remove the folders whose process has died. Those of other workers and other users stay."""
    for lock in Path(gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
        with suppress(OSError):  # a lock's timeout is one
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
