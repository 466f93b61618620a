"""Keep the bank as it was when work was issued, so that an upgrade which rewords it changes nobody's assignment."""

from dataclasses import replace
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
    with ZipFile(folder / _ARCHIVE, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = str(CURRENT_RULES).encode("ascii")
        for path in sorted([*BANK.glob("*.*"), *BANK.glob("assignments/*")]):
            archive.write(path, path.relative_to(BANK))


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
