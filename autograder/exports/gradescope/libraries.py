"""Third-party files that the bundle carries, since Gradescope's image installs nothing."""

from collections.abc import Iterator
from importlib import resources
from importlib.metadata import files
from pathlib import PurePosixPath

from autograder.core.errors import StaffError

# Each distribution's module. All run on Python 3.10 without their compiled parts, and their licences allow copying.
_LIBRARIES = {"chardet": "chardet", "filetype": "filetype", "python-dateutil": "dateutil", "six": "six.py"}


def library_files() -> Iterator[tuple[str, bytes]]:
    """Each file's path in the zip, and its content: the libraries' sources, chardet's models, and the licences."""
    for distribution, module in _LIBRARIES.items():
        installed = sorted(files(distribution) or ())
        if not any(path.parts[0] == module for path in installed):
            raise StaffError(
                f"The bundle needs the files of {distribution}, which are not listed. Install it with pip."
            )
        for path in installed:
            if path.parts[0] == module and path.suffix in (".py", ".bin"):
                yield path.as_posix(), path.read_binary()
            elif path.name.startswith("LICENSE"):
                yield f"licences/{distribution}/{path.name}", path.read_binary()


def zone_files(name: str | None) -> Iterator[tuple[str, bytes]]:
    """One time zone of the tzdata package, where `zoneinfo` looks on a machine with no zones of its own."""
    if name:
        rules, path = resources.files("tzdata") / "zoneinfo" / name, PurePosixPath("tzdata/zoneinfo", name)
        if not rules.is_file():
            raise StaffError(f'The bundle cannot carry the time zone {name!r}. Set one such as "America/New_York".')
        yield str(path), rules.read_bytes()
        yield from ((f"{package}/__init__.py", b"") for package in path.parents[:-1])
