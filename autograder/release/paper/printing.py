"""A class's worksheets as one PDF for the printer."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.errors import PyPdfError
from pypdf.generic import DictionaryObject, IndirectObject, NameObject, StreamObject

from autograder.core.errors import StaffError
from autograder.files.paths import write_atomically
from autograder.release.destinations import check_class_file
from autograder.release.manifest import Release, Seat
from autograder.release.workers import Progress, no_progress

PRINT_FILE = "print.pdf"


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
    """Append a worksheet, reusing the writer's `fonts`: they are most of each file, and nearly all are shared."""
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
        raise StaffError(
            f"{path} is missing. Run the build again, without --no-pdf and with pdflatex installed."
        ) from None
    except PyPdfError:
        raise StaffError(f"{path} is damaged. Delete it and run the build again.") from None


def _contents(reference: Any) -> object:
    item = reference.get_object()
    if isinstance(item, StreamObject):
        return hashlib.sha256(item.get_data()).digest()
    if isinstance(item, dict):
        return [(name, _contents(each)) for name, each in item.items()]
    return list(map(_contents, item)) if isinstance(item, list) else item
