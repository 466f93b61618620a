"""A class's worksheets as one PDF for the printer."""

import io
from typing import BinaryIO

from pypdf import PageObject, PdfReader
from pypdf.errors import PyPdfError

from autograder.core.errors import StaffError
from autograder.release.manifest import Release, Seat
from autograder.release.paper.copies import Copy, release_tag
from autograder.release.paper.pdf_stream import PdfStream
from autograder.release.paper.stamping import add_back, copy_in


class PrintFile:
    """Joins sheets as they were issued. For `duplex`, each starts on the front of a sheet of paper."""

    def __init__(self, release: Release, file: BinaryIO, *, duplex: bool) -> None:
        self._release, self._duplex, self._stream = release, duplex, PdfStream(file)

    @property
    def pages(self) -> int:
        return self._stream.pages

    def add_named(self, seat: Seat) -> None:
        folders = self._release.folders
        path = folders.handout(seat) / "worksheet.pdf"
        try:
            pdf = path.read_bytes()
        except FileNotFoundError:
            raise StaffError(
                f"{path} is missing. Run the build again, without --no-pdf and with pdflatex installed."
            ) from None
        except OSError as error:  # or else it would be taken for a fault in writing the joined file
            raise StaffError(f"{path} could not be read: {error.strerror}. Check its permissions.") from None
        try:
            with PdfReader(io.BytesIO(pdf)) as reader:
                copy = copy_in(reader, folders) if self._release.on_paper else None
                self._add(reader, seat.student.name or seat.student.id, copy)
        except PyPdfError:
            raise StaffError(f"{path} is damaged. Delete it and run the build again.") from None
        except KeyError:
            raise StaffError(
                f"{path} has no codes, so it cannot be scanned. Delete it and run the build again."
            ) from None

    def add_unnamed(self, copy: Copy, pdf: bytes) -> None:
        with PdfReader(io.BytesIO(pdf)) as reader:
            self._add(reader, f"Copy {copy.serial}", copy)

    def finish(self) -> None:
        self._stream.finish(self._release.title, duplex=self._duplex)

    def _add(self, reader: PdfReader, name: str, copy: Copy | None) -> None:
        pages = list(reader.pages)
        if self._duplex and len(pages) % 2:
            size = pages[-1].mediabox
            pages.append(back := PageObject.create_blank_page(None, size.width, size.height))
            if copy:
                add_back(back, copy, release_tag(self._release.folders), name)
        self._stream.add(name, pages)
