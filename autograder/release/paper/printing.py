"""A class's worksheets as one PDF for the printer."""

import hashlib
import io
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.errors import PyPdfError
from pypdf.generic import DictionaryObject, IndirectObject, NameObject, StreamObject

from autograder.core.errors import StaffError
from autograder.release.manifest import Release, Seat
from autograder.release.paper.copies import Copy, release_tag
from autograder.release.paper.stamping import add_back, copy_in


class PrintFile:
    """Joins sheets as they were issued. For `duplex`, each starts on the front of a sheet of paper."""

    def __init__(self, release: Release, *, duplex: bool) -> None:
        self._release, self._duplex = release, duplex
        self._writer = PdfWriter()
        self._fonts: dict[str, object] = {}

    @property
    def pages(self) -> int:
        return len(self._writer.pages)

    def add_named(self, seat: Seat) -> None:
        folders = self._release.folders
        path, first = folders.handout(seat) / "worksheet.pdf", self.pages
        try:
            reader = PdfReader(path)
            copy = copy_in(reader, folders) if self._release.on_paper else None
            self._append(reader)
        except FileNotFoundError:
            raise StaffError(
                f"{path} is missing. Run the build again, without --no-pdf and with pdflatex installed."
            ) from None
        except PyPdfError:
            raise StaffError(f"{path} is damaged. Delete it and run the build again.") from None
        except KeyError:
            raise StaffError(
                f"{path} has no codes, so it cannot be scanned. Delete it and run the build again."
            ) from None
        self._finish(first, seat.student.name or seat.student.id, copy)

    def add_unnamed(self, copy: Copy, pdf: bytes) -> None:
        first = self.pages
        self._append(PdfReader(io.BytesIO(pdf)))
        self._finish(first, f"Copy {copy.serial}", copy)

    def written(self) -> bytes:
        self._writer.add_metadata({"/Title": self._release.title})
        preferences = self._writer.create_viewer_preferences()
        preferences[NameObject("/Duplex")] = NameObject("/DuplexFlipLongEdge" if self._duplex else "/Simplex")
        self._writer.write(written := io.BytesIO())
        return written.getvalue()

    def _finish(self, first: int, name: str, copy: Copy | None) -> None:
        self._writer.add_outline_item(title=name, page_number=first)
        if self._duplex and self.pages % 2:
            back = self._writer.add_blank_page()
            if copy:
                add_back(back, copy, release_tag(self._release.folders), name)

    def _append(self, reader: PdfReader) -> None:
        """Append a sheet, reusing the fonts so far: they are most of each file, and nearly all are shared."""
        writer, fonts = self._writer, self._fonts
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


def _contents(reference: Any) -> object:
    item = reference.get_object()
    if isinstance(item, StreamObject):
        return hashlib.sha256(item.get_data()).digest()
    if isinstance(item, dict):
        return [(name, _contents(each)) for name, each in item.items()]
    return list(map(_contents, item)) if isinstance(item, list) else item
