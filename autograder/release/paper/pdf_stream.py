"""Write a PDF page by page. pypdf's own writer holds every page until the end, which a large class has no room for."""

import hashlib
import io
from array import array
from collections.abc import Sequence
from typing import Any, BinaryIO

from pypdf import PageObject
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    IndirectObject,
    NullObject,
    PdfObject,
    StreamObject,
    TextStringObject,
)

_CATALOG, _PAGES, _OUTLINE, _DETAILS = range(1, 5)  # the numbers of the objects that are written last
_LEFT_BEHIND = ("/Parent", "/StructParents")  # through these, a page leads to the rest of the file that it was in


class PdfStream:
    """Copies pages into a file. Equal fonts and pictures are stored once: they are most of each sheet."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._length = file, 0
        self._offsets = array("Q", [0] * (_DETAILS + 1))  # by the object's number
        self._pages = array("Q")
        self._bookmarks: list[tuple[str, int]] = []
        self._resources: dict[bytes, int] = {}  # by the digest of each
        self._numbers: dict[int, int] = {}  # for the objects of the document in hand; 0 while one is being copied
        self._write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")

    @property
    def pages(self) -> int:
        return len(self._pages)

    def add(self, title: str, pages: Sequence[PageObject]) -> None:
        """Add one document's pages under a bookmark. They are changed, and cannot be used again."""
        numbers = [self._new_number() for _ in pages]
        places = (page.indirect_reference for page in pages)
        self._numbers = {place.idnum: number for place, number in zip(places, numbers, strict=True) if place}
        for page, number in zip(pages, numbers, strict=True):
            kept = {name: each for name, each in page.items() if name not in _LEFT_BEHIND}
            copied = {name: self._renumbered(each, name == "/Resources") for name, each in kept.items()}
            entries = (b"%b %b" % (_bytes(name), _bytes(each)) for name, each in copied.items())
            self._store(number, b"<< %b /Parent %d 0 R >>" % (b" ".join(entries), _PAGES))
        self._pages.extend(numbers)
        self._bookmarks += [(title, first) for first in numbers[:1]]

    def finish(self, title: str, *, duplex: bool) -> None:
        """End the file, with a hint for the printer's dialog."""
        kids = b" ".join(b"%d 0 R" % number for number in self._pages)
        self._store(_PAGES, b"<< /Type /Pages /Count %d /Kids [%b] >>" % (self.pages, kids))
        self._store_outline()
        self._store(_DETAILS, b"<< /Title %b >>" % _bytes(TextStringObject(title)))
        hint = b"/ViewerPreferences << /Duplex /%b >>" % (b"DuplexFlipLongEdge" if duplex else b"Simplex")
        self._store(_CATALOG, b"<< /Type /Catalog /Pages %d 0 R /Outlines %d 0 R %b >>" % (_PAGES, _OUTLINE, hint))
        start, size = self._length, len(self._offsets)
        self._write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
        for offset in self._offsets[1:]:
            self._write(b"%010d 00000 n \n" % offset)
        self._write(b"trailer\n<< /Size %d /Root %d 0 R /Info %d 0 R >>\n" % (size, _CATALOG, _DETAILS))
        self._write(b"startxref\n%d\n%%%%EOF\n" % start)

    def _store_outline(self) -> None:
        numbers = [self._new_number() for _ in self._bookmarks]
        for number, (title, page) in zip(numbers, self._bookmarks, strict=True):
            before = b"/Prev %d 0 R" % (number - 1) if number > numbers[0] else b""
            after = b"/Next %d 0 R" % (number + 1) if number < numbers[-1] else b""
            item = _bytes(TextStringObject(title)), page, _OUTLINE, before, after
            self._store(number, b"<< /Title %b /Dest [%d 0 R /Fit] /Parent %d 0 R %b %b >>" % item)
        ends = b"/First %d 0 R /Last %d 0 R" % (numbers[0], numbers[-1]) if numbers else b""
        self._store(_OUTLINE, b"<< /Type /Outlines /Count %d %b >>" % (len(numbers), ends))

    def _renumbered(self, item: Any, is_resource: bool) -> Any:
        """The item as it is to be written, once everything that it refers to has been."""
        if isinstance(item, IndirectObject):
            return item if item.pdf is None else IndirectObject(self._copy(item, is_resource), 0, None)
        if isinstance(item, StreamObject):  # one that was drawn in memory has no number yet
            self._store(number := self._new_number(), self._body(item, is_resource))
            return IndirectObject(number, 0, None)
        self._renumber_within(item, is_resource)
        return item

    def _renumber_within(self, item: Any, is_resource: bool) -> None:
        if isinstance(item, DictionaryObject):
            item.update({name: self._renumbered(each, is_resource) for name, each in item.items()})
        elif isinstance(item, ArrayObject):
            item[:] = [self._renumbered(each, is_resource) for each in item]

    def _body(self, item: PdfObject | None, is_resource: bool) -> bytes:
        self._renumber_within(item, is_resource)
        return _bytes(NullObject() if item is None else item)

    def _copy(self, reference: IndirectObject, is_resource: bool) -> int:
        """Write an object, unless it is there already. Gives its number."""
        numbers, old = self._numbers, reference.idnum
        if old in numbers:
            numbers[old] = numbers[old] or self._new_number()  # it refers to itself, by way of others
            return numbers[old]
        numbers[old] = 0
        body = self._body(reference.get_object(), is_resource)
        if is_resource and not numbers[old]:
            digest = hashlib.sha256(body).digest()
            if digest in self._resources:
                numbers[old] = self._resources[digest]
                return numbers[old]
            numbers[old] = self._resources[digest] = self._new_number()
        numbers[old] = numbers[old] or self._new_number()
        self._store(numbers[old], body)
        return numbers[old]

    def _new_number(self) -> int:
        self._offsets.append(0)
        return len(self._offsets) - 1

    def _store(self, number: int, body: bytes) -> None:
        self._offsets[number] = self._length
        self._write(b"%d 0 obj\n%b\nendobj\n" % (number, body))

    def _write(self, data: bytes) -> None:
        self._file.write(data)
        self._length += len(data)


def _bytes(item: PdfObject) -> bytes:
    item.write_to_stream(written := io.BytesIO())
    return written.getvalue()
