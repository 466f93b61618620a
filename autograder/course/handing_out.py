"""A class's handouts as one PDF for the printer, and as a table for a mail merge."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.errors import PyPdfError
from pypdf.generic import DictionaryObject, IndirectObject, NameObject, StreamObject

from autograder.course.destinations import check_class_file
from autograder.course.format_check import FORMAT_FILE
from autograder.course.release import Release, Seat
from autograder.course.workers import Progress, no_progress
from autograder.errors import InputError
from autograder.files.paths import write_atomically
from autograder.files.tables import write_csv

PRINT_FILE = "print.pdf"
MERGE_FILE = "mail-merge.csv"
_MERGE_COLUMNS = ("email", "name", "student", "section", "title", "due", "variant", "worksheet", "answers", "format")


def chosen_seats(release: Release, students: Sequence[str] = (), sections: Sequence[str] = ()) -> list[Seat]:
    """Those named and those in the sections, or else everyone: a section at a time, in the roster's order."""
    known = list(dict.fromkeys(seat.student.section for seat in release.seats))
    for section in sections:
        if section.casefold() not in map(str.casefold, known):
            listed = ", ".join(filter(None, known))
            fix = f"Its sections are: {listed}." if listed else "Its roster had no section column."
            raise InputError(f"{release.folders.root} has no section {section!r}. {fix}")
    named, wanted = set(map(release.find, students)), set(map(str.casefold, sections))
    seats = [seat for seat in release.seats if seat in named or seat.student.section.casefold() in wanted]
    return sorted(seats or release.seats, key=lambda seat: known.index(seat.student.section))


def write_print_file(
    release: Release, seats: Sequence[Seat], path: Path, *, duplex: bool = True, progress: Progress = no_progress
) -> int:
    """Join the worksheets as issued. For `duplex`, each starts on the front of a sheet. Returns the page count."""
    check_class_file(release.folders, path, ".pdf")
    writer = PdfWriter()
    fonts: dict[str, object] = {}
    for done, seat in enumerate(seats, 1):
        first = len(writer.pages)
        _add_worksheet(writer, release.folders.handout(seat) / "worksheet.pdf", fonts)
        writer.add_outline_item(title=seat.student.name or seat.student.id, page_number=first)
        if duplex and len(writer.pages) % 2:
            writer.add_blank_page()
        progress("Joining", done, len(seats))
    writer.add_metadata({"/Title": release.title})
    sides = NameObject("/DuplexFlipLongEdge" if duplex else "/Simplex")
    writer.create_viewer_preferences()[NameObject("/Duplex")] = sides
    writer.write(written := io.BytesIO())
    write_atomically(path, written.getvalue())
    return len(writer.pages)


def _add_worksheet(writer: PdfWriter, path: Path, fonts: dict[str, object]) -> None:
    """`fonts` has the writer's, by their contents: they are most of each file, and nearly all are shared."""
    try:
        reader = PdfReader(path)
        seen: dict[int, object] = {}
        for page in reader.pages:
            used: Any = page.get("/Resources", DictionaryObject()).get_object().get("/Font", DictionaryObject())
            for name, font in list(used.get_object().items()):
                if isinstance(font, IndirectObject) and font.pdf is reader:
                    if font.idnum not in seen:
                        digest = hashlib.sha256(repr(_contents(font)).encode()).hexdigest()
                        seen[font.idnum] = fonts[digest] = fonts.get(digest) or font.clone(writer)
                    used.get_object()[name] = seen[font.idnum]
            writer.add_page(page)
        writer.reset_translation(reader)
        reader.close()  # the writer would keep all that it had read in memory
    except FileNotFoundError:
        raise InputError(
            f"{path} is missing. Run the build again, without --no-pdf and with pdflatex installed."
        ) from None
    except PyPdfError:
        raise InputError(f"{path} is damaged. Delete it and run the build again.") from None


def _contents(reference: Any) -> object:
    item = reference.get_object()
    if isinstance(item, StreamObject):
        return hashlib.sha256(item.get_data()).digest()
    if isinstance(item, dict):
        return [(name, _contents(each)) for name, each in item.items()]
    return list(map(_contents, item)) if isinstance(item, list) else item


def write_mail_merge(
    release: Release, seats: Sequence[Seat], path: Path, links: Mapping[str, str] | None = None
) -> list[Seat]:
    """A row for each student, with full paths to attach. Returns those left out for having no email."""
    check_class_file(release.folders, path, ".csv")
    rows = [
        [*_merge_row(release, seat), *([links[seat.student.id]] if links else [])]
        for seat in seats
        if seat.student.email
    ]
    write_csv(path, [(*_MERGE_COLUMNS, "link") if links else _MERGE_COLUMNS, *rows])
    return [seat for seat in seats if not seat.student.email]


def write_links(release: Release, seats: Sequence[Seat], links: Mapping[str, str], path: Path | None) -> Path:
    """Returns where they are: by default, among the release's private files."""
    own = release.folders.private / "links.csv"
    if path and path.resolve() != own.resolve():
        check_class_file(release.folders, path, ".csv")
    students = (seat.student for seat in seats)
    rows = [(each.email, each.name, each.id, each.section, links[each.id]) for each in students]
    write_csv(path or own, [("email", "name", "student", "section", "link"), *rows])
    return path or own


def _merge_row(release: Release, seat: Seat) -> list[object]:
    student, folder = seat.student, release.folders.handout(seat).resolve()
    worksheet = "worksheet.pdf" if (folder / "worksheet.pdf").exists() else "worksheet.html"
    files = [folder / name for name in (worksheet, "answers.txt", FORMAT_FILE)]
    for file in files:
        if not file.is_file():
            raise InputError(f"{file} is missing. Run the build again to restore it.")
    due = release.folders.sheet(seat.variant).due
    return [student.email, student.name, student.id, student.section, release.title, due, seat.variant, *files]
