"""Find the files that assignments use. Nothing is loaded, so it also works for one that has a fault."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.bank.images import images_named
from autograder.core.errors import InputError
from autograder.files.text import read_toml

_NAMING_FILES = ("use", "csv", "include")


def files_used(assignments: Iterable[Path], root: Path) -> set[Path]:
    """These files, what they name in turn, and the families beside them, as far as those are within `root`."""
    used, waiting, top = set[Path](), list(assignments), os.path.abspath(root)  # noqa: PTH100 - it follows no link
    while waiting:
        path = Path(os.path.normpath(waiting.pop()))
        if path in used or not is_file(path) or not Path(os.path.abspath(path)).is_relative_to(top):  # noqa: PTH100
            continue
        used.add(path)
        if path.suffix.lower() == ".toml":
            waiting += path.parent.glob("families/*.py")
            with suppress(InputError):  # the build names the fault
                waiting += _files_named(read_toml(path), path.parent)
    return used


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - pathlib's raises for a name that is too long


def _files_named(value: Any, folder: Path, key: str = "") -> Iterator[Path]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _files_named(each, folder, name)
    elif isinstance(value, list):
        for each in value:
            yield from _files_named(each, folder, key)
    elif isinstance(value, str):
        yield from [folder / value.replace("\\", "/")] if key in _NAMING_FILES else images_named(value, folder)
