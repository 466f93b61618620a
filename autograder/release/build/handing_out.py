"""Choosing whom to hand out to, and the tables for a mail merge."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.core.answers.format_check import FORMAT_FILE
from autograder.core.errors import StaffError
from autograder.files.safe_csv import write_csv
from autograder.release.destinations import check_class_file
from autograder.release.manifest import Release, Seat
from autograder.release.records import open_records

MERGE_FILE = "mail-merge.csv"
_MERGE_COLUMNS = ("email", "name", "student", "section", "title", "due", "variant", "worksheet", "answers", "format")


def chosen_seats(release: Release, students: Sequence[str] = (), sections: Sequence[str] = ()) -> list[Seat]:
    """The students named and those in the sections, or else all who are enrolled: by section, in roster order."""
    known = list(dict.fromkeys(seat.student.section for seat in release.seats))
    for section in sections:
        if section.casefold() not in map(str.casefold, known):
            listed = ", ".join(filter(None, known))
            fix = f"Its sections are: {listed}." if listed else "Its roster had no section column."
            raise StaffError(f"{release.folders.root} has no section {section!r}. {fix}")
    named, wanted = set(map(release.find, students)), set(map(str.casefold, sections))
    if gone := sorted(seat.student.id for seat in named if seat.dropped):
        raise StaffError(f"{gone[0]} has dropped the course. If they are back, list them on a roster and build again.")
    seats = [seat for seat in release.enrolled if seat in named or seat.student.section.casefold() in wanted]
    if not (chosen := seats if named or wanted else release.enrolled):
        raise StaffError("All of these students have dropped the course, so there is nobody to hand out to.")
    return sorted(chosen, key=lambda seat: known.index(seat.student.section))


def write_mail_merge(
    release: Release, seats: Sequence[Seat], path: Path, links: Mapping[str, str] | None = None
) -> list[Seat]:
    """Write a row for each student, with full paths to attach. Returns those left out for having no email."""
    if release.in_class:
        raise StaffError(
            f"{release.title} is written in class, and a mail merge would send students its questions. "
            "Use `autograder print` for the sheets, and `autograder links` for the links to their marks."
        )
    check_class_file(release.folders, path, ".csv")
    with open_records(release) as records:
        history = records.history()
    rows = [
        [*_merge_row(release, seat, history.due_text(seat.student.id)), *([links[seat.student.id]] if links else [])]
        for seat in seats
        if seat.student.email
    ]
    write_csv(path, [(*_MERGE_COLUMNS, "link") if links else _MERGE_COLUMNS, *rows])
    return [seat for seat in seats if not seat.student.email]


def write_links(release: Release, seats: Sequence[Seat], links: Mapping[str, str], path: Path | None) -> Path:
    """Write the links as CSV, by default among the release's private files. Returns the path."""
    own = release.folders.private / "links.csv"
    if path and path.resolve() != own.resolve():
        check_class_file(release.folders, path, ".csv")
    students = (seat.student for seat in seats)
    rows = [(each.email, each.name, each.id, each.section, links[each.id]) for each in students]
    write_csv(path or own, [("email", "name", "student", "section", "link"), *rows])
    return path or own


def _merge_row(release: Release, seat: Seat, moved_due: str | None) -> list[object]:
    student, folder = seat.student, release.folders.handout(seat).resolve()
    worksheet = "worksheet.pdf" if (folder / "worksheet.pdf").exists() else "worksheet.html"
    files = [folder / name for name in (worksheet, "answers.txt", FORMAT_FILE)]
    for file in files:
        if not file.is_file():
            raise StaffError(f"{file} is missing. Run the build again to restore it.")
    due = release.folders.sheet(seat.variant).due if moved_due is None else moved_due
    return [student.email, student.name, student.id, student.section, release.title, due, seat.variant, *files]
