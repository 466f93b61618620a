"""Where a command may write what is for staff alone."""

from collections.abc import Container
from pathlib import Path

from autograder.core.errors import StaffError
from autograder.release.manifest import Folders

_FOR_STUDENTS = ("handouts", "feedback")
_ISSUED = ("variants", "solutions", "replaced", "templates")


def check_destination(folders: Folders, path: Path, holding: str, kinds: Container[str] = (".csv", ".zip")) -> None:
    """Refuse a place that students see, or that the release needs. `kinds` of private file may be written over."""
    place, private = path.resolve(), folders.private.resolve()
    if any(place.is_relative_to((folders.root / name).resolve()) for name in _FOR_STUDENTS):
        raise StaffError(
            f"{path} is among the files that students are given, and would let students see {holding}. "
            "Give -o a place that never goes to students."
        )
    if place.is_dir():
        raise StaffError(f"{path} is a folder. Give -o the name of a file.")
    is_needed = place.is_relative_to(private) and place.exists() and place.suffix.lower() not in kinds
    if is_needed or place == folders.grades.resolve() or any(place.is_relative_to(private / name) for name in _ISSUED):
        raise StaffError(f"{path} is one of the release's own files. Give -o another name.")


def check_class_file(folders: Folders, path: Path, suffix: str) -> None:
    """Check the place for a file that goes on to a printer or a mail program, and so must not be private."""
    if path.suffix.lower() != suffix:
        raise StaffError(f"{path}: give -o a file name that ends in {suffix}.")
    check_destination(folders, path, "the whole class's details")
    if path.resolve().is_relative_to(folders.private.resolve()):
        raise StaffError(f"{path} is one of the release's own places. Give -o another.")
