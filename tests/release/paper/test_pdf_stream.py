"""Joining PDFs page by page. PDFium, which shares no code with the writer, reads the result."""

import io

import pypdfium2
from PIL import Image
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Popup, Text
from pypdf.generic import NameObject

from autograder.release.paper.pdf_stream import PdfStream


def pictures(*shades):
    pages = [Image.new("L", (40, 60), shade) for shade in shades]
    pages[0].save(pdf := io.BytesIO(), "PDF", save_all=True, append_images=pages[1:])
    return pdf


def joined(documents):
    stream = PdfStream(file := io.BytesIO())
    for title, pdf in documents.items():
        before = file.tell()
        stream.add(title, list(PdfReader(pdf).pages))
        assert file.tell() > before  # it does not wait for the end
    stream.finish("Sample (1) \\ 例", duplex=True)
    return file.getvalue()


def test_pages_keep_their_order_and_an_equal_picture_is_stored_once():
    pdf = joined({"Sample Öne)": pictures(0, 128), "例 (": pictures(128), "": pictures(255)})
    document = pypdfium2.PdfDocument(pdf)
    assert [page.render().to_pil().convert("L").getpixel((20, 30)) for page in document] == [0, 128, 128, 255]
    bookmarks = [(each.get_title(), each.get_dest().get_index()) for each in document.get_toc()]
    assert bookmarks == [("Sample Öne)", 0), ("例 (", 2), ("", 3)]
    assert document.get_metadata_value("Title") == "Sample (1) \\ 例"
    assert pdf.count(b"/Subtype /Image") == 3
    assert PdfReader(io.BytesIO(pdf), strict=True).viewer_preferences.duplex == "/DuplexFlipLongEdge"


def test_objects_that_refer_to_each_other_still_do():
    writer = PdfWriter(clone_from=pictures(0))
    note = writer.add_annotation(0, Text(rect=(0, 0, 9, 9), text="A note"))
    popup = writer.add_annotation(0, Popup(rect=(0, 0, 9, 9), parent=note))
    note[NameObject("/Popup")] = popup.indirect_reference
    writer.write(annotated := io.BytesIO())
    pages = PdfReader(io.BytesIO(joined({"first": annotated, "second": annotated})), strict=True).pages
    assert len(pages) == 2
    for page in pages:
        note, popup = (each.get_object() for each in page["/Annots"])
        assert note["/Popup"] is popup
        assert popup["/Parent"] is note
        assert note.raw_get("/P") == page.indirect_reference
