"""Third-party files that the bundle carries, since Gradescope's image installs nothing."""

from collections.abc import Iterator
from importlib.metadata import files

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
