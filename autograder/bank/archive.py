"""Keep the bank as it was when work was issued, so that an upgrade which rewords it changes nobody's assignment."""

from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from autograder.bank.assignment import Assignment, load_assignment
from autograder.bank.finding import BANK
from autograder.core.errors import InputError, StaffError
from autograder.core.problem.model import CURRENT_RULES

_ARCHIVE = "bank.zip"
_BEFORE_ARCHIVES = BANK / "archive" / "0.1.0.zip"  # the bank of the one version whose releases kept no copy


def archive_bank(folder: Path) -> None:
    """Zip the bank into a folder. The zip's comment is the version of the marking rules."""
    paths = [*BANK.glob("*.*"), *BANK.glob("assignments/*")]
    (folder / _ARCHIVE).write_bytes(_zipped(frozenset((path, path.read_bytes()) for path in paths)))


@lru_cache(maxsize=1)  # each of a course's releases keeps the same copy
def _zipped(files: frozenset[tuple[Path, bytes]]) -> bytes:
    zipped = BytesIO()
    with ZipFile(zipped, "w", ZIP_DEFLATED) as archive:
        archive.comment = str(CURRENT_RULES).encode("ascii")
        for path, contents in sorted(files):
            archive.writestr(path.relative_to(BANK).as_posix(), contents)
    return zipped.getvalue()


def as_issued(assignment: Assignment, digest: str, folder: Path) -> Assignment | None:
    """Return the assignment with the bank and the marking rules archived in `folder`. None if it has been changed."""
    path = folder / _ARCHIVE if (folder / _ARCHIVE).exists() else _BEFORE_ARCHIVES
    try:
        with TemporaryDirectory() as bank, ZipFile(path) as archive:
            rules, issued = int(archive.comment or 1), assignment
            if assignment.digest != digest:
                archive.extractall(bank)
                issued = load_assignment(assignment.name, Path(bank), assignment.defaults)
    except BadZipFile:
        raise StaffError(f"{path} is damaged. Restore it from a copy.") from None
    except InputError:
        return None  # it now uses something that the bank did not have
    is_same_file = issued.text == assignment.text or not Path(assignment.name).is_file()  # or else it is the bank's
    sources = tuple(replace(source, recipe=replace(source.recipe, rules=rules)) for source in issued.sources)
    return replace(issued, sources=sources) if is_same_file and issued.digest == digest else None
