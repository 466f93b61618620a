"""Give some students their pages in large print, or in ordinary print again. Their variants stay as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.core.errors import StaffError
from autograder.release.build.due_dates import reprint_pages
from autograder.release.manifest import Release, Seat
from autograder.release.records import open_records
from autograder.release.staging import locked


@dataclass(frozen=True)
class Resized:
    release: Release
    seats: tuple[Seat, ...]
    warnings: tuple[str, ...]


def set_large_print(root: Path, students: Sequence[str], *, on: bool = True) -> Resized:
    """Record the choice and remake the students' pages. If it is interrupted, running it again finishes it."""
    Release.open(root)  # so that nothing is written in a folder that is not a release
    if not students:
        raise StaffError("Name at least one student, by email, id or login.")
    with locked(root):
        before = Release.open(root)
        if before.large_print:
            raise StaffError(f"{root} is in large print for the whole class, so it cannot be set for one student.")
        named = {before.find(student) for student in students}
        seats = {seat: replace(seat, large_print=on) for seat in before.seats if seat in named}
        release = replace(before, seats=tuple(seats.get(seat, seat) for seat in before.seats))
        release.save()
        with open_records(release) as records:
            warnings = reprint_pages(records, seats.values())
    return Resized(release, tuple(seats.values()), tuple(warnings))
